"""--format html: what every page has, and the call tree."""

from pathlib import Path

import pytest
from page_support import FLAME, write_known_run
from support import ODD_LABELS, ODD_SHOWN, ROOT, STREAMS, rows, write_profile

SOLVER = [
    (None, "region", "solve", 1, 8, 1),
    (0, "for", "spmv", 100, 4, 4, {"max": 0.05}),
    (0, "region", "smooth", 10, 3, 0.5),
    (2, "reduce", "dot", 500, 2.45, 2.45),
    (2, "region", "rare", 1, 0.05, 0.01),
    (4, "for", "needle", 1, 0.04, 0.04),
    (None, "for", "spmv", 25, 1, 1),
    (None, "section", "overlap", 1, 9, 9),
]


@pytest.fixture
def solver(page):
    page.open(write_profile("p.json", SOLVER, program="solver"))
    page.click("Call tree")
    return page


def test_figures_are_those_of_the_profile(solver):
    assert solver.text("#summary") == "Run time 10.0 s In kernels 74.9%"
    assert list(solver.rows("Call tree")[1].values()) == [
        *("spmv for", "40.0%", "4.00 s", "4.00 s", "100", "40.0 ms", "50.0 ms")
    ]
    frames = solver.frames()
    assert frames["solve"]["share"] == pytest.approx(0.8)
    assert "overlap" not in frames
    solver.click("Kernels")
    assert [(row["Name"], row["Total"], row["Calls"]) for row in solver.rows("Kernels")] == [
        ("spmv for", "5.00 s", "125"),
        ("dot reduce", "2.45 s", "500"),
        ("needle for", "40.0 ms", "1"),
    ]


def test_a_real_run_reads_as_in_the_text_report(ks, page):
    ks.replay(STREAMS / "sparta.0.events", "--tools", "profile,system", "--meters", "timers")
    text = ks("report", "p.json", "--width", "400", "--threshold", "0").stdout
    page.open("p.json")
    page.click("Call tree")
    assert len(page.rows("Call tree")[0]) > 7  # the meters' columns
    views = page.visit_every_view()
    assert list(views) == ["Overview", "Call tree", "Kernels", "Memory", "Counters", "Run"]
    assert "replay - " in views["Run"]
    page.press("3", "Home")
    costliest, *_ = page.rows("Kernels")
    name, kind = costliest["Name"].rsplit(" ", 1)
    assert rows(text, "Top kernels")[0].endswith(f"{name} [{kind}]")
    assert rows(text, "Top kernels")[0].split()[3] == costliest["Calls"]
    peak = text.split("Host: peak ")[1].split("B")[0]
    assert f"Peak {peak}B" in views["Memory"]
    assert page("document.querySelectorAll('.steps div').length") > 1


def test_a_click_zooms_in_and_out(solver):
    solver.click_frame("smooth")
    assert solver.frames()["dot"]["share"] == pytest.approx(2.45 / 3)
    assert solver.text(".row[aria-selected=true]").startswith("smooth")
    solver.click_frame("smooth")
    assert solver.top() == "solve"
    solver.click("whole run")
    assert solver.top() == "whole run"


def test_callees_that_outlast_their_caller_shrink_to_fit(page):
    threads = [(0, "for", "left", 1, 6, 6), (0, "for", "right", 1, 2, 2)]
    page.open(write_profile("p.json", [(None, "region", "team", 1, 4, 0), *threads]))
    page.click("Call tree")
    shares = {name: frame["share"] for name, frame in page.frames().items()}
    assert shares == pytest.approx({"whole run": 1, "team": 0.4, "left": 0.3, "right": 0.1})


def test_sorting_keeps_children_beneath_their_parent_and_sections_last(solver):
    solver.click("Calls")
    assert solver.names()[:3] == ["spmv for", "solve", "spmv for"]
    solver.click("Calls")
    assert solver.names() == [
        *("solve", "smooth", "rare", "dot reduce", "spmv for", "spmv for", "overlap section")
    ]


def test_search_finds_what_is_folded_and_then_restores_the_view(solver):
    before, bright = solver.names(), solver.frames()["dot"]["color"]
    solver.press("/", *"NEEDLE")
    assert solver.names() == ["solve", "smooth", "rare", "needle for"]
    assert solver.frames()["dot"]["color"][3] < bright[3]
    solver.press(*"12t")
    assert "No name matches" in solver.text(".body")
    solver.press("Escape")
    assert solver.names() == before


def test_the_keyboard_reaches_everything(solver):
    solver.press("2", "ArrowDown", "ArrowLeft")
    assert solver.names() == ["solve", "spmv for", "overlap section"]
    solver.press("*", "ArrowRight", "ArrowDown", "Enter")
    assert "needle for" in solver.names()
    assert solver.top() == "smooth"
    solver.press("Escape")
    solver(f"{FLAME}.canvas.focus()")
    solver.press("ArrowLeft", "ArrowRight", "ArrowDown", "Enter")
    assert solver.top() == "dot"
    solver.press("Backspace")
    assert solver.top() == "smooth"
    solver.press("3", "End", "Enter")
    assert solver.text(".readout").endswith("in solve › smooth › rare")
    solver.press("?")
    assert solver("document.querySelector('dialog').open")


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_the_colours_follow_the_system_until_switched(page, scheme):
    wish = {"name": "prefers-color-scheme", "value": scheme}
    page.browser.send("Emulation.setEmulatedMedia", features=[wish])
    page.open(write_profile("p.json", SOLVER))
    page.click("Call tree")
    for is_dark in (scheme == "dark", scheme != "dark"):
        background = page("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(background) < 128) == is_dark
        assert (page.frames()["solve"]["color"][0] < 128) == is_dark
        page.press("t")


def test_labels_stay_text(ks, page):
    markup = ["</script><img src=x>", "<!--<script>", "@DATA@", "__proto__"]
    kernels = "".join(f"for\t1\t{label}\n/for\n" for label in ODD_LABELS + markup)
    stream = Path("odd.events").resolve()
    stream.write_text(kernels, errors="surrogateescape")
    ks.replay(stream, "--tools=profile")
    page.open("p.json")
    page.click("Call tree")
    assert sorted(page.names()) == sorted(f"{name} for" for name in ODD_SHOWN + markup)

    label = markup[0]
    space = {"space": label, "peak": 1, "peak_rank": 0, "live": 0, "peak_node": None}
    space["at_peak"] = [{"name": label, "node": 0, "bytes": 1, "count": 1}]
    everywhere = {"program": label, "metadata": {label: label}, "memory": [space]}
    everywhere["warnings"] = [{"code": label, "name": label, "count": 1}]
    write_profile("q.json", [(None, label, label, 1, 1, 1)], **everywhere)
    for words, verb in ((["q.json"], "report"), (["p.json", "q.json"], "diff")):
        page.open(*words, verb=verb)
        assert label in page.visit_every_view()["Memory"]
        assert label in page.text("#notices")
        assert page("[document.images.length, document.scripts.length]") == [0, 2]


@pytest.mark.parametrize("word", ["</script><img src=x>", "__proto__"])
def test_functions_files_and_hosts_stay_text(page, word):
    page.open(write_known_run(file=word, word=word))
    views = page.visit_every_view()
    assert all(
        word in views[title] for title in ("Overview", "Source", "Functions", "Ranks", "MPI")
    )
    assert page("[document.images.length, document.scripts.length]") == [0, 2]


def test_the_policy_refuses_requests(solver):
    assert solver("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    assert "Content Security Policy" in str(solver.complaints())


def test_ranks_and_a_run_that_ended_early(page):
    for rank, time in enumerate([1, 3]):
        nodes = [(None, "for", "uneven", 1, time, time), (None, "for", "even", 1, 5, 5)]
        nodes.append((None, "mpi", "MPI_Barrier", 1, 6 - 2 * time, 6 - 2 * time))
        write_profile(f"{rank}.json", nodes, rank_ids=str(rank), world_size=3, complete=rank == 0)
    page.open("0.json", "1.json")
    assert "PARTIAL: 2 of 3 ranks" in page.text("#notices")
    assert "INCOMPLETE" in page.text("#notices")
    page.click("Ranks")
    assert list(page.rows("Rank imbalance")[0].values())[:6] == [
        *("uneven", "1.00 s", "50%r1", "1.00 s", "2.00 s", "3.00 s")
    ]


def test_findings_lead_to_their_node_and_tables_of_the_text_report_show(page):
    churn = {"allocations": 1000, "allocated": 1e9}
    nodes = [
        (None, "region", "step", 1000, 9, 4, churn),
        (0, "for", "Kokkos::View::initialization [scratch]", 1000, 5, 5),
    ]
    tuning = {"context": "tile", "choice": "8", "ranks": 1, "default_cost": 2, "tuned_cost": 1}
    page.open(write_profile("p.json", nodes, tuning=[tuning]), "--per", "step")
    page.click(page.text(".finding h3"))
    assert page.text(".row[aria-selected=true]")
    assert "Each of 1000 steps" in page.visit_every_view()["Steps"]
    assert page.rows("Tuning")[0]["Speedup"] == "2"


def test_100_000_nodes_60_000_deep(page):
    deep = [(at - 1 if at else None, "region", f"d{at}", 1, 6, 0) for at in range(60_000)]
    wide = [(None, "for", f"w{at}", at + 1, 1e-4, 1e-4) for at in range(40_000)]
    page.open(write_profile("p.json", deep + wide))
    assert len(page.names("Costliest")) < 60
    page.press("2", "Home", "*")
    assert page.text(".tally") == "100000 rows"
    assert page("document.querySelectorAll('*').length") < 2000
    page.click("Calls")
    assert page.names()[0] == "w39999 for"
    page.press("/", *"d59999", "Enter", "End")
    assert page.names()[-1] == "d59999"
    assert "d59999" in page.frames()


def test_an_empty_profile(page):
    page.open(write_profile("p.json", [], elapsed=0))
    assert "Nothing was recorded" in page.visit_every_view()["Call tree"]
    page.open("p.json", "p.json", verb="diff")
    page.visit_every_view()


@pytest.mark.parametrize("name", ["profile-1.json", "profile-1-gpu.json"])
def test_stored_profiles(page, name):
    page.open(ROOT / "tests/stored" / name)
    assert "no stack samples" in page.text(".account")
    assert page.rows("Costliest")
    assert ("GPU" in page.visit_every_view()) == ("gpu" in name)
    assert ("GPU" in page.rows("Call tree")[0]) == ("gpu" in name)
