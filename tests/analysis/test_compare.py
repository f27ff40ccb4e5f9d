"""kscope diff and kscope assert."""

from pathlib import Path

import pytest
from support import ROOT, rows, write_profile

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
        "4.00 s 1.00 s -3.00 s 0.25x faster 100 down [for]",
        "1.00 s 2.00 s +1.00 s 2.00x slower 100 up [for]",
        "500 ms -500 ms gone 100 old [for]",
        "250 ms +250 ms new 100 new [for]",
        "2.00 s 2.02 s +20.0 ms 1.01x noise 100 same [for]",
    ]


def test_calls_that_scatter_make_more_noise(diff):
    assert "slower" in diff([kernel("k", 1)], [kernel("k", 1.1)])[0]
    assert "noise" in diff([kernel("k", 1, stddev=0.005)], [kernel("k", 1.1, stddev=0.005)])[0]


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
    assert diff([before], [after])[0].startswith("1.00 s 2.00 s +1.00 s 2.00x slower 100 ~ ")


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
    for words in (["a.json"], ["a.json", "none.json"], ["a.json", "a.json", "-o", "a.json"]):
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
        assert all("noise" in row for row in shown if "hidden" not in row)


@pytest.fixture
def check(ks):
    step = """region|step;alloc|Host|64|3000|t;for|1|k;sleep|2000;/for;region|halo
              copy|Host|Host|500|a|b;fence|1|f;/fence;/copy;/region;free|Host|64|3000|t;/region;"""
    ks.replay("for|1|k;/for;" + 10 * step)

    def run(limits, status):
        Path("limits").write_text(limits, newline="")
        done = ks("assert", "p.json", "limits", status=status)
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    ("measure", "value", "path"),
    [
        ("calls", 11, "k"),
        ("calls", 10, "step > k"),
        ("kernels", 11, ""),
        ("copies", 10, "st*"),
        ("fences", 10, "step > halo"),
        ("allocations", 10, "step"),
        ("bytes", 5000, "halo"),
        ("peak", 3000, ""),
    ],
)
def test_a_limit_is_exact(check, measure, value, path):
    assert check(f"{measure} {value} {path}", 0) == "1 of 1 limit kept\n"
    assert check(f"{measure} {value - 1} {path}", 1).startswith(
        f"{measure} of {path or 'the run'}: "
    )


def test_every_breach_is_named(check):
    said = check("\ufeff# mine\r\n\r\ntime 1 ms step \r\ntime\t5min\r\nbytes 4KiB\r\npeak 1 MB", 1)
    assert [line.split(":")[0] for line in said.splitlines()] == [
        "time of step",
        "bytes of the run",
        "2 of 4 limits kept",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("calls 5 stpe", "'step'"),
        ("calls 5 halo > k", "no node has the path"),
        ("fence 5", "'fences'"),
        ("time 5kB", "no limit on time"),
        ("copies nan", "no limit on copies"),
        ("calls 5", "needs a path"),
    ],
)
def test_a_limit_that_cannot_be_checked_is_an_error(check, line, cause):
    said = check(f"kernels 99\n{line}\n", 2)
    assert cause in said
    assert "limits:2" in said.replace(", line ", ":")


def test_an_empty_file_is_no_pass(check):
    assert "has no limits" in check("# nothing\n", 2)
