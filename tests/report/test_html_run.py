"""--format html: the overview, the run over time, and the views of ranks, MPI and GPUs."""

import pytest
from page_support import SHIFT, write_known_run
from support import rows, table, write_profile


@pytest.fixture
def known(page):
    page.open(write_known_run())
    return page


def costliest(page):
    return [(row["Name"], row["Share"], row["Time"]) for row in page.rows("Costliest")]


def test_it_opens_on_the_account_and_the_findings_of_the_text_report(ks, known):
    assert known.view() == "Overview"
    assert known.text("#summary") == "Longest rank 10.0 s In kernels 50.0% In MPI 30.0%"
    account = rows(ks("report", "p.json").stdout, "Account")
    expected = [
        f"{name} {share} {time} {unit}"
        for share, time, unit, name in (
            row.split(" ", 3) for row in account if not row.startswith("Efficiency")
        )
    ]
    assert known.texts(".account .part") == expected
    findings = ks.answers()["findings"]
    assert known.texts(".finding h3") == [found["title"] for found in findings] != []
    assert "a fix gains" in known.text(".finding")
    assert costliest(known) == [
        ("push for", "50.0%", "5.00 s"),
        ("MPI_Allreduce mpi", "30.0%", "3.00 s"),
        ("setup host code", "15.0%", "1.50 s"),
        ("setup blocked, in fwrite", "5.0%", "500 ms"),
    ]


def test_links_lead_to_the_evidence_and_back_returns(known):
    known.click("app.cpp:8", within=".finding")
    assert (known.view(), known.text(".details b")) == ("Source", "app.cpp:8")
    known("history.back()")
    known.browser.wait_for("report.current == 0")
    known.click("MPI, waiting for other ranks")
    assert known.view() == "Ranks"
    known.press("1", "Home", "Enter")
    assert known.text(".row[aria-selected=true]").startswith("push")
    known.press("1", "ArrowDown", "s")
    assert known.text(".details b") == "app.cpp:16"


def test_a_drag_chooses_a_part_of_the_run_for_every_view(known):
    known.drag(".plot", 0.35, 0.15)
    assert known.text(".readout") == (
        "1.00 s to 4.00 s kernels 41.7% · host code 16.7% · blocked 16.7% · MPI 25.0% · RSS 400 MB"
    )
    assert known.texts(".account .part")[0] == "kernels 41.7% 1.25 s"
    assert costliest(known)[0] == ("push for", "41.7%", "1.25 s")
    known.click("Source")
    assert {row["Line"]: row["Time"] for row in known.rows("Source")}["5"] == "2.00 s"
    known.drag(".plot", 0.5, 0.5)
    assert {row["Line"]: row["Time"] for row in known.rows("Source")}["5"] == "8.00 s"


def test_the_keyboard_chooses_a_part_of_the_run(known):
    known("document.querySelector('.plot').focus()")
    known.press("ArrowRight")
    known.press("ArrowRight", modifiers=SHIFT)
    assert known.text(".readout").startswith("0 to 2.00 s host code 75.0% · blocked 25.0%")
    assert [share for _, share, _ in costliest(known)] == ["75.0%", "25.0%"]
    known.press("Escape")
    assert len(costliest(known)) == 4


def test_the_timeline_is_drawn_to_scale(known):
    def color_at(across, down):
        return known(f"""(box => document.elementFromPoint(box.x + {across} * box.width,
            box.y + {down} * box.height).style.color)(
            document.querySelector('.plot .main').getBoundingClientRect())""")

    assert [color_at(0.19, down) for down in (0.45, 0.55)] == ["var(--blocked)", "var(--host)"]
    assert [color_at(0.21, down) for down in (0.35, 0.4)] == ["var(--mpi)", "var(--kernels)"]


def test_the_heat_map_shows_who_waits_when(known):
    def cells():
        return [known.opacity(".cells canvas", x, y) for y in (0.25, 0.75) for x in (0.1, 0.6)]

    known.click("Ranks")
    assert cells() == [0, 0, 0, 1]
    known.mouse("mouseMoved", ".cells", 0.65, 0.75)
    assert known.text(".readout").startswith("Rank 1 on node1 6.00 s to 7.00 s kernels 25.0% · MPI")
    known.click("Most first")
    assert (cells(), known.texts(".names div")) == ([0, 1, 0, 0], ["1", "0"])
    known.click("kernels")
    assert cells() == pytest.approx([0, 1, 0, 0.25], abs=0.01)
    assert known.rows("Efficiency")[0]["Parallel"] == "70.0%"


def test_one_late_rank_among_a_thousand_shows(page):
    ranks, late = range(1000), 777
    each = [(window, rank) for rank in ranks for window in range(4)]
    windows = table(
        window=[window for window, _ in each],
        rank=[rank for _, rank in each],
        elapsed=[1] * len(each),
        mpi=[0.5 * (rank != late) for _, rank in each],
    )
    run = {"ranks": 1000, "rank_ids": "0-999", "world_size": 1000, "elapsed": 4, "window": 1}
    page.open(write_profile("p.json", [], tables={"rank_windows": windows}, **run))
    page.click("Ranks")
    shades = [page.opacity(".cells canvas", 0.5, (late + step + 0.5) / 1000) for step in (-1, 0, 1)]
    assert shades == [1, 0, 1]
    assert page("document.querySelectorAll('*').length") < 1000


def test_mpi_calls_lead_to_their_lines(known):
    known.click("MPI", within="#tabs")
    (call,) = known.rows("MPI calls")
    assert (call["Share"], call["Waiting"], call["Transfer"]) == ("30.0%", "2.90 s", "100 ms")
    assert known.names("Buffers") == ["energy [Host]"]
    known("document.querySelector('.cells').focus()")
    known.press("ArrowRight")
    assert known.text(".readout") == "0 → 1 4.00 MB in 40 messages"
    known.click("app.cpp:16")
    assert "MPI, waiting for other ranks 29.0% 2.90 s" in known.texts(".details .part")


def test_the_tree_by_function(known):
    known.click("Functions")
    assert [(row["Name"], row["Total"], row["Line"]) for row in known.rows("Functions")] == [
        ("main", "10.0 s", "app.cpp:5"),
        ("step", "8.00 s", "app.cpp:12"),
        ("push for", "5.00 s", "app.cpp:12"),
        ("MPI_Allreduce mpi", "3.00 s", "app.cpp:16"),
        ("setup", "2.00 s", "app.cpp:8"),
        ("fwrite", "500 ms", "app.cpp:9"),
    ]
    assert known.frames()["step"]["share"] == pytest.approx(0.8)


def test_a_gpu_reads_as_in_the_text_report(ks, page):
    ks.run(ks.program("gpu/gpu_model"), "bursts", env={"KSCOPE_GPU_PLUGIN": "scripted"})
    gpu = ks.answers()["gpu"]
    page.open("p.json")
    assert f"GPU busy {100 - 100 * gpu['idle'] / gpu['elapsed']:.1f}%" in page.text("#summary")
    assert "In kernels" not in page.text("#summary")
    assert "GPU busy" in page.text(".titles")
    assert "idle: " in page.visit_every_view()["GPU"]
    shapes = page.rows("Kernels on Model GPU")
    assert [(row["Name"], row["Regs"]) for row in shapes] == [
        (f"{label['name']} [for]", str(label["registers"])) for label in gpu["labels"]
    ]


def test_gpu_work_that_is_reported_late_shows_where_it_was_launched(page):
    nodes = [(None, "for", "k", 40, 1, 1, {"device_time": 2, "device_self": 2})]
    tables = {
        "rank_windows": table(window=range(10), rank=[0] * 10, elapsed=[1] * 10),
        "windows": table(window=[2, 3, 9], node=[0] * 3, calls=[30, 10, 0], device_time=[0, 0, 2]),
    }
    run = {"window": 1, "device_span": 10, "device_busy": 2, "tables": tables}
    page.open(write_profile("p.json", nodes, **run))
    busy = []
    for window in (1, 2, 3, 9):
        page.mouse("mouseMoved", ".plot", (window + 0.5) / 10)
        busy.append(page.text(".readout").split("GPU busy ")[1])
    assert busy == ["0.0%", "100.0%", "100.0%", "0.0%"]


def test_openmp_alone_is_not_told_as_no_kernels(ks, page):
    program = ks.program("runtimes/openmp_gcc", "GCC and LLVM's libomp")
    threads = {"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive"}
    ks.run("--tools=profile,openmp", "--openmp-runtime=libomp", program, "tasks", env=threads)
    page.open("p.json")
    assert "In OpenMP" in page.text("#summary")
    assert "In kernels" not in page.text("#summary")
    assert "Parallel Region: tasks" in page.visit_every_view()["Kernels"]
