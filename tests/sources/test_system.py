"""The tool that samples /proc."""

import os
import re
from pathlib import Path

import pytest
from support import Profile, rows

SAMPLING = ["--tools=profile,system", "--period=0.02"]


def counters():
    return {counter["name"]: counter for counter in Profile()["counters"]}


def test_the_default_sources(ks):
    report = ks.replay("for|1|k;sleep|300000;/for", *SAMPLING).stderr
    found = counters()
    assert 3 <= found["1 Minute Load average"]["count"] <= Profile()["elapsed"] / 0.02 + 2
    shares = [counter for name, counter in found.items() if name.startswith("CPU ")]
    assert sum(share["sum"] / share["count"] for share in shares) == pytest.approx(100)
    assert (found["status:Threads"]["min"], found["status:Threads"]["max"]) == (1, 2)
    assert 500_000 < found["status:VmRSS"]["max"] <= found["status:VmHWM"]["max"]
    assert not any(name.startswith("meminfo") for name in found)
    assert any(
        re.search(r"\d[ k]*/s .* status:voluntary_ctxt_switches$", row)
        for row in rows(report, "Counters")
    )


def test_the_other_sources(ks):
    ks.replay("for|1|k;sleep|100000;/for", *SAMPLING, "--system-sources=meminfo,cpuinfo,net")
    found = counters()
    assert found["meminfo:MemTotal"]["max"] == os.sysconf("SC_PHYS_PAGES") * os.sysconf(
        "SC_PAGE_SIZE"
    )
    assert (found["lo.transmit.bytes"]["unit"], found["lo.receive.packets"]["unit"]) == (
        "B/s",
        "/s",
    )
    clocks = [counter["max"] for name, counter in found.items() if name.endswith(":clock")]
    assert len(clocks) == Path("/proc/cpuinfo").read_text().count("cpu MHz")
    assert all(1e8 < hertz < 1e10 for hertz in clocks)


def test_a_running_total_becomes_a_rate(ks):
    if not Path("/proc/self/io").exists():
        pytest.skip("this kernel does not count I/O")
    stream = f"mark|m;say|{'x' * 9999};sleep|2000;" * 100 + "sleep|200000"
    ks.replay(stream, *SAMPLING, "--system-sources=io")
    written = counters()["io:wchar"]
    # A total would never come back to zero. Samples are at least a period apart.
    assert written["min"] == 0 < written["max"] <= 1e6 / 0.02


def test_a_typo_is_refused(ks):
    assert (
        "did you mean 'meminfo'"
        in ks.replay("mark|m", *SAMPLING, "--system-sources=meminf", status=125).stderr
    )


def test_one_rank_samples_the_node(ks, mpi):
    steps = ["mpi", "kokkos", "work", "/kokkos", "/mpi"]
    ks.run("--tools=system", "--period=1000", mpi.launcher, "-np", 3, mpi.program, *steps)
    assert (counters()["1 Minute Load average"]["count"], counters()["status:VmRSS"]["count"]) == (
        1,
        3,
    )
