"""kscope assert."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import ODD_LABELS, table, write_profile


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
        ("typical 5us", "needs a path"),
        ("share 0.1 kernels", "such as 10%"),
        ("share 10% kernel", "'kernels'"),
        ("share 10%", "needs a part"),
    ],
)
def test_a_limit_that_cannot_be_checked_is_an_error(check, line, cause):
    said = check(f"kernels 99\n{line}\n", 2)
    assert cause in said
    assert "limits:2" in said.replace(", line ", ":")


def test_an_empty_file_is_no_pass(check):
    assert "has no limits" in check("# nothing\n", 2)


def verdict(ks, line, *flags, status):
    Path("limits").write_text(line, errors="surrogateescape")
    return ks("assert", "p.json", "limits", *flags, status=status)


@pytest.mark.parametrize("on_device", [0, 1])
def test_a_few_long_calls_do_not_move_the_typical_one(ks, on_device):
    calls = table(
        on_device=[on_device] * 2,
        duration_class=[79, 119],
        node=[0, 0],
        time=[0.098, 2],
        calls=[98, 2],
    )
    seconds = {"device_time": 2.098} if on_device else {}
    node = (None, "for", "k", 100, 0.001 if on_device else 2.098, 0, seconds)
    write_profile("p.json", [node], complete=True, tables={"durations": calls})
    verdict(ks, "typical 1.01ms k", status=0)
    said = verdict(ks, "typical 990us k", status=1).stdout
    assert said.startswith("typical of k: 1.00 ms, over the limit of 990 us")


def test_shares_add_up_and_may_have_a_floor(ks):
    nodes = [(None, "for", "k", 1, 6, 6), (None, "fence", "f", 1, 1, 1)]
    write_profile("p.json", nodes, complete=True)
    verdict(ks, "share >= 59% kernels\nshare 71 % kernels + fences", status=0)
    assert verdict(
        ks, "share >=61% kernels\nshare 69% kernels+fences", status=1
    ).stdout.splitlines() == [
        "share of kernels: 60.0%, under the limit of 61.0%",
        "share of kernels+fences: 70.0%, over the limit of 69.0%",
        "0 of 2 limits kept",
    ]


@pytest.mark.parametrize(("part", "tool"), [("host", "stacks"), ("mpi_wait", "mpi")])
def test_a_share_that_was_not_measured_is_no_pass(ks, part, tool):
    write_profile("p.json", [(None, "for", "k", 1, 6, 6)], complete=True, world_size=2)
    assert f"the tool {tool} recorded" in verdict(ks, f"share 5% {part}", status=2).stderr


def test_junit_has_a_case_for_each_limit_and_for_the_profile(ks):
    labels = ODD_LABELS[:5]
    write_profile("p.json", [(None, "for", label, 3, 1, 1) for label in labels], complete=False)
    limits = "kernels 15\n" + "".join(f"calls 2 {label}\n" for label in labels)
    done = verdict(ks, limits, "--format=junit", "-o", "junit.xml", status=1)
    assert "1 of 6 limits kept" in done.stdout
    piped = verdict(ks, limits, "--format=junit", "-o", "/dev/stdout", status=1).stdout
    assert piped == Path("junit.xml").read_text()
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("7", "6")
    assert [(case.get("name"), case.find("failure") is not None) for case in suite] == [
        ("the profile is whole", True),
        ("kernels of the run", False),
        *((f"calls of {label}".replace("\x07", "\\x07"), True) for label in labels),
    ]
