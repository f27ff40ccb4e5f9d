"""kscope diff: matching labels, the gate, and the layouts."""

import pytest
from support import ROOT, csv_rows, rows, strict_json, table, write_profile

MANGLED = "N9SPARTA_NS16CollideVSSKokkosE/N9SPARTA_NS23TagCollideCollisionsOneILi0ELi0ELi1EEE"
SPELLED = "SPARTA_NS::CollideVSSKokkos/SPARTA_NS::TagCollideCollisionsOne<0, 0, {}>"


def kernel(name, seconds, kind="for", **more):
    return (None, kind, name, 100, seconds, seconds, more)


@pytest.fixture
def diff(ks):
    def run(before, after, *flags, status=0, members=({}, {})):
        write_profile("a.json", before, **{"complete": True} | members[0])
        write_profile("b.json", after, **{"complete": True} | members[1])
        run.done = ks("diff", "a.json", "b.json", *flags, status=status)
        return rows(run.done.stdout, "Label")[1:]

    return run


def test_rows_by_change(diff):
    before = [kernel("same", 2), kernel("up", 1), kernel("down", 4), kernel("old", 0.5)]
    after = [kernel("same", 2.02), kernel("up", 2), kernel("down", 1), kernel("new", 0.25)]
    assert diff(before, after) == [
        "4.00 s 1.00 s -3.00 s 0.25x 0.25-0.26 faster 100 down [for]",
        "1.00 s 2.00 s +1.00 s 2.00x 1.96-2.04 slower 100 up [for]",
        "500 ms -500 ms gone 100 old [for]",
        "250 ms +250 ms new 100 new [for]",
        "2.00 s 2.02 s +20.0 ms 1.01x 0.99-1.03 noise 100 same [for]",
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (kernel(MANGLED, 1), kernel(SPELLED.format(1), 2)),
        (kernel(SPELLED.format(0), 1), kernel(SPELLED.format(-1), 2, "reduce")),
        (kernel("Scan<Kokkos::OpenMP, double>", 1), kernel("Scan<Kokkos::Cuda, double>", 2)),
        (kernel("dot", 1), kernel("dot", 2, "reduce")),
        (
            kernel("Kokkos::View::initialization [x]", 1),
            kernel("Kokkos::View::initialization [x] via memset", 2),
        ),
    ],
)
def test_like_labels_are_matched_and_marked(diff, before, after):
    assert diff([before], [after])[0].startswith(
        "1.00 s 2.00 s +1.00 s 2.00x 1.96-2.04 slower 100 ~ "
    )


def test_unlike_labels_stay_apart(diff):
    shown = diff(
        [kernel("phase 1", 1), kernel("a", 1)], [kernel("phase 2", 1), kernel("a", 1, "region")]
    )
    assert len(shown) == 4
    assert not any("~" in row for row in shown)
    both = [kernel(SPELLED.format(0), 1), kernel(SPELLED.format(1), 3)]
    assert ["~" not in row and "noise" in row for row in diff(both, both)] == [True, True]


def test_the_gate(diff):
    def peak(size):
        return {"memory": [{"space": "Cuda", "peak": size, "live": 0}]}

    gate = "--fail-above=5%"
    diff([kernel("k", 5)], [kernel("k", 5.2)], gate)
    diff([kernel("k", 5)], [kernel("k", 5.3)], gate, status=1)
    assert "k went from 5.00 s to 5.30 s" in diff.done.stderr
    diff([kernel("tiny", 0.001)], [kernel("tiny", 0.05)], gate)
    same = [kernel("k", 5)]
    diff(same, same, gate, members=({}, {"elapsed": 11}), status=1)
    diff(same, same, gate, members=(peak(100), peak(110)), status=1)
    assert rows(diff.done.stdout, "Peak memory") == ["100 B 110 B +10 B 1.10x Cuda"]
    diff(same, same, gate, members=({}, {"complete": False}), status=1)
    assert "b.json is of a run that ended early" in diff.done.stderr


def test_bad_input_is_no_slowdown(ks):
    write_profile("a.json", [kernel("k", 1)])
    for words in (
        ["a.json"],
        ["a.json", "none.json"],
        ["a.json", "a.json", "-o", "a.json"],
        ["a.json", "--vs"],
        ["--vs", "a.json", "a.json"],
        ["a.json"] * 3,
        ["a.json", "./a.json", "--vs", "a.json"],
    ):
        assert ks("diff", *words, status=2).stderr.startswith("kscope: ")


def test_odd_labels_stay_text(ks):
    label = "a\x1b[2J\x07b"
    write_profile("a.json", [kernel(label, 1), (None, "region", label, 1, 8, 8)], complete=True)
    write_profile("b.json", [kernel(label, 2)], complete=True)

    for words in (["diff", "a.json", "b.json", "--fail-above=1"], ["report", "a.json", "--per=a*"]):
        done = ks(*words, status=None)
        assert "a\\x1b[2J" in done.stdout
        assert "\x1b" not in done.stdout + done.stderr


def test_stored_profiles_can_be_compared(ks):
    for sample in (ROOT / "tests/stored").glob("profile-*.json"):
        shown = rows(ks("diff", sample, sample).stdout, "Label")
        assert all("noise" in row or "undecided" in row for row in shown if "hidden" not in row)


def test_the_setup_comes_first(ks):
    same = {"command": ["app", "-n", "5"], "processor": "X", "options": {"output": "a.json"}}
    before = same | {"build_id": "aa", "variables": {"OMP_PLACES": "cores"}}
    after = same | {"build_id": "bb", "tags": {"commit": "12ab"}, "options": {"output": "b.json"}}
    write_profile("a.json", [kernel("k", 1)], origin=before, metadata={"Kokkos Version": "4.6"})
    write_profile("b.json", [kernel("k", 1)], origin=after, metadata={"Kokkos Version": "5.0"})
    text = ks("diff", "a.json", "b.json").stdout
    assert text.split("What differs\n")[1].split("\n\n")[0].splitlines() == [
        "  tag commit: none -> 12ab",
        "  OMP_PLACES: cores -> none",
        "  build id: aa -> bb",
        "  Kokkos Version: 4.6 -> 5.0",
    ]
    assert "are the same" in ks("diff", "a.json", "a.json").stdout


def test_the_order_of_a_sides_runs_is_no_difference(ks):
    paths = [write_profile(f"{h}.json", [kernel("k", 1)], origin={"hosts": [h]}) for h in "ab"]
    assert "What differs" not in ks("diff", *paths, "--vs", *reversed(paths)).stdout


def test_repeats_may_come_through_pipes(ks):
    write_profile("a.json", [kernel("k", 1)])
    ks.execute("bash", "-c", '"$0" diff <(cat a.json) <(cat a.json) --vs a.json', ks.command)


def with_host_code(path, seconds, line, state="running"):
    """Six seconds in a kernel, and the rest in two functions."""
    tables = {
        "ranks": table(
            rank=[0],
            ranks=[1],
            elapsed=[7 + seconds],
            kernels=[6],
            cpu=[7 + seconds],
            sampled=[7 + seconds],
        ),
        "locations": table(function=["sort", "read"], file=["a.c"] * 2, line=[line, 90]),
        "stacks": table(caller=[None, None], location=[0, 1]),
        "samples": table(
            node=[None] * 2,
            thread=["main"] * 2,
            state=[state, "running"],
            stack=[0, 1],
            seconds=[seconds, 1],
        ),
    }
    return write_profile(path, [kernel("k", 6)], elapsed=7 + seconds, tables=tables, complete=True)


def test_the_change_is_split_down_to_functions_whose_lines_have_moved(ks):
    paths = with_host_code("a.json", 1, 10), with_host_code("b.json", 3, 12)
    shown = [row.split() for row in rows(ks("diff", *paths).stdout, "Account")]
    assert [(row[4], *row[-3:]) for row in shown[1:]] == [
        ("+2.00", "slower", "host", "code"),
        ("+2.00", "sort", "at", "a.c:12"),
    ]
    diff = strict_json(ks("diff", *paths, "--format=json", "--fail-above=5", status=1).stdout)
    parts = [row for row in diff["account"] if row["kind"] == "account"]
    assert sum(row["after"]["time"] - row["before"]["time"] for row in parts) == pytest.approx(2)
    assert diff["run"]["over_limit"]
    assert diff["run"]["low"] < diff["run"]["ratio"] == pytest.approx(1.25)
    found = csv_rows(ks("diff", *paths, "--format=csv").stdout)
    assert [(r["table"], r["name"], r["verdict"], r["over_ranks"]) for r in found] == [
        ("run", "the run", "slower", "mean"),
        ("account", "kernels", "noise", "mean"),
        ("account", "host code", "slower", "mean"),
        ("account", "sort at a.c:12", "slower", "mean"),
        ("account", "read at a.c:90", "undecided", "mean"),
        ("labels", "k", "noise", "mean"),
    ]


@pytest.mark.parametrize(("seconds", "is_slower"), [(0.009, False), (0.2, True)])
def test_a_sample_or_two_make_no_part_of_the_account_slower(ks, seconds, is_slower):
    before = [with_host_code(f"a{run}.json", 1e-4, 10, "kscope") for run in range(2)]
    after = [with_host_code(f"b{run}.json", seconds, 10, "kscope") for run in range(2)]
    found = csv_rows(ks("diff", *before, "--vs", *after, "--format=csv").stdout)
    (verdict,) = (row["verdict"] for row in found if row["name"] == "kscope")
    assert (verdict == "slower") == is_slower


def test_markdown_keeps_labels_as_text(ks):
    markdown_it = pytest.importorskip("markdown_it")
    labels = ["a|b <i>c</i> `d` *e* [f](g) ~~h~~", "@team #12 https://example.org &amp; \\"]
    write_profile("a.json", [kernel(label, 1, "region") for label in labels], complete=True)
    write_profile("b.json", [kernel(label, 2, "region") for label in labels], complete=True)
    text = ks("diff", "a.json", "b.json", "--format=markdown", "--fail-above=5", status=1).stdout
    tokens = markdown_it.MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for parts in inline for part in parts} == {
        "text",
        "strong_open",
        "strong_close",
    }
    shown = ["".join(part.content for part in parts) for parts in inline]
    assert set(labels) <= {cell.replace("\u2060", "") for cell in shown}
    assert not any(start in cell for cell in shown for start in ("@team", "#12", "https://"))
