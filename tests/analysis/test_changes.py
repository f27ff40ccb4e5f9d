"""How a run changes over time, from profiles whose windows are known."""

import pytest
from support import table, write_profile

WINDOWS = range(100)


def changes(ks, kernel, host=lambda w: 0, calls=None, descheduled=0):
    """`kernel` gives the seconds of a call in each window of 0.1 s, and `host` those of host code."""
    busy = [0.1 - host(w) for w in WINDOWS]
    counts = [calls(w) if calls else busy[w] / kernel(w) for w in WINDOWS]
    tables = {
        "ranks": table(rank=[0], elapsed=[10], ranks=[1], cpu=[10], descheduled=[descheduled]),
        "locations": table(function=["Dump::write"], file=["dump.cpp"], line=[9]),
        "stacks": table(caller=[None], location=[0]),
        "rank_windows": table(window=WINDOWS, elapsed=[0.1] * 100, kernels=busy),
        "windows": table(window=WINDOWS, node=[0] * 100, time=busy, calls=counts),
        "stack_windows": table(window=WINDOWS, stack=[0] * 100, seconds=[host(w) for w in WINDOWS]),
    }
    node = (None, "for", "push", sum(counts), sum(busy), sum(busy))
    return ks.answers(write_profile("p.json", [node], window=0.1, tables=tables))["changes"]


def test_a_kernel_that_grows_slower(ks):
    (found,) = changes(ks, lambda w: 0.001 + 0.00004 * w)
    assert found["code"] == "slowdown"
    assert "'push' grows slower: 1.64 ms a call" in ks("report", "p.json").stdout


def test_a_slow_first_call(ks):
    (found,) = changes(ks, None, calls=lambda w: 0 if w < 20 else 100)
    assert (found["code"], found["seconds"]) == ("slow-start", pytest.approx(2, rel=0.05))


def test_a_periodic_spike_in_host_code_is_named(ks):
    (found,) = changes(ks, lambda w: 0.001, host=lambda w: 0.09 if w % 10 == 5 else 0)
    assert "spikes every 1.00 s: 10 times, by 90.0 ms each" in found["text"]
    assert found["sites"] == [{"function": "Dump::write", "file": "dump.cpp", "line": 9}]


def test_a_periodic_spike_in_a_kernel(ks):
    (found,) = changes(ks, lambda w: 0.02 if w % 8 == 4 else 0.001)
    assert found["text"].startswith("'push' spikes every 800 ms")


@pytest.mark.parametrize(
    "run",
    [
        {"kernel": lambda w: 0.001 * (1 + w * 7 % 5 / 20)},
        {"kernel": lambda w: 0.003 - 0.00002 * w},
        {"kernel": lambda w: 0.001, "host": lambda w: 0.09 if w in (3, 11, 40, 46, 77, 99) else 0},
        {"kernel": None, "calls": lambda w: w % 5 == 4, "host": lambda w: 0.09 * (w % 5 == 0)},
        {"kernel": lambda w: 0.001 + 0.00004 * w, "descheduled": 3},
    ],
    ids=["noise", "speeding up", "irregular", "long steps", "a loaded machine"],
)
def test_what_is_no_change(ks, run):
    calls = run.get("calls")
    assert changes(ks, **run | {"calls": calls and (lambda w: int(calls(w)))}) == []


@pytest.mark.parametrize(
    ("rss", "codes"),
    [(lambda w: 1e8 + 1e7 * w, ["memory-growth"]), (lambda w: 1e8 + 1e8 * min(w, 9), [])],
)
def test_memory_that_keeps_growing(ks, rss, codes):
    tables = {"rank_windows": table(window=WINDOWS, rss=[rss(w) for w in WINDOWS])}
    peak = {"min": rss(99), "max": rss(99)}
    write_profile("p.json", [], window=0.1, tables=tables, peak_rss=peak)
    assert [found["code"] for found in ks.answers()["findings"]] == codes
