"""Concurrent callbacks. CI also runs these under ThreadSanitizer."""

import pytest
from support import Profile, frames_of


@pytest.mark.parametrize("timing", ["host", "fence"])
def test_counts_are_exact(ks, timing):
    ks.run("--timing", timing, ks.program("hostile"), "threads")
    profile = Profile()
    kernels = {f"region > kernel {i}": 2000 for i in range(10)}
    each_round = dict.fromkeys(
        ["section", "region", "region > to [Host] <- from [Host]", "mark"], 20000
    )
    assert profile.calls() == kernels | each_round
    host = profile.space("Host")
    assert (host["allocations"], host["live"]) == (20000, 0)
    assert host["peak"] in (100, 200, 300, 400)
    assert [holder["bytes"] for holder in host["at_peak"]] == [host["peak"]]
    assert (profile["threads"], profile["warnings"]) == (4, [])


def test_finalize_while_another_thread_goes_on(ks):
    ks.run(ks.program("hostile"), "straggle")
    assert Profile().node("never popped", "endless")["calls"] >= 990
    assert ("unclosed-region", "never popped") in Profile().warnings()


def test_a_thread_for_each_task(ks):
    ks.run(ks.program("hostile"), "churn")
    assert (Profile().calls(), Profile()["threads"]) == ({"task": 1000}, 1000)


def test_the_trace_has_every_thread(ks):
    ks.run("--tools=trace", "--trace-output=t.trace", ks.program("hostile"), "threads")
    frames = frames_of(ks.timeline())
    assert sum(frame["name"] == "section" for frame in frames) == 20000
    assert sum(frame["name"].startswith("kernel") for frame in frames) == 20000


def test_untied_frames_end_on_another_thread(ks):
    ks.run("--untied", ks.program("hostile"), "migrate")
    assert (Profile().calls(), Profile().warnings()) == ({"task": 4, "task > handed over": 4}, {})
    assert Profile().node("task", "handed over")["min"] >= 0.01
    ks.run(ks.program("hostile"), "migrate")
    assert Profile().warnings()["extra-pop", ""] == 4


def test_untied_counts_are_exact(ks):
    ks.run("--untied", ks.program("hostile"), "threads")
    assert (Profile().node("region")["calls"], Profile().warnings()) == (20000, {})


def test_threads_share_a_search(ks):
    ks.run("--tools=tune", ks.program("asks"), "threads", 2000)
    assert [(tuning["choice"], tuning["requests"]) for tuning in Profile()["tuning"]] == [
        ("23", 8000)
    ]
