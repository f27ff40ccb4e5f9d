"""The whole path of GPU records, from a back end that the test drives."""

import pytest
from support import CUDA, HIP, ROOT, Profile, csv_rows, frames_of, rows, said

BEYOND_32_BITS = 1 << 40


def play(ks, script, *flags):
    steps = [step.strip() for step in script.split(";")]
    program = ks.program("gpu/gpu_script")
    return ks.run(*flags, program, *steps, env={"KSCOPE_GPU_PLUGIN": "scripted"})


def test_a_back_end_starts_before_kokkos_and_its_records_find_their_labels(ks):
    first, second = BEYOND_32_BITS, BEYOND_32_BITS + (1 << 32)
    done = play(
        ks,
        f"region r; for {HIP} a; launch {first}; end; for {HIP} b; launch {second}; end; end;"
        f"kernel {second} 500 300; kernel {first} 100 200; sleep 2000",
        *("--tools", "profile,trace", "--trace-output", "t.trace"),
    )
    profile = Profile()
    assert profile["timing"] == "device"
    assert "device timing" in done.stderr
    times = [profile.node("r", *path)["device_time"] for path in (["a"], ["b"], [])]
    assert times == pytest.approx([200e-6, 300e-6, 500e-6])
    assert profile["device_busy"] == pytest.approx(500e-6)
    lengths = {(e["name"], round(e["dur"])) for e in frames_of(ks.timeline())}
    assert {("a", 200), ("b", 300)} <= lengths


def test_a_back_end_that_cannot_start_leaves_fences_and_one_line(ks):
    done = play(ks, f"refuse; for {CUDA} a; end; for {CUDA} b; end")
    assert Profile()["timing"] == "fence"
    assert [line for line in said(done) if "fences" in line] == [
        "kscope: scripted is not available (the script says so); timing with fences instead"
    ]


def test_failed_and_dropped_records_are_told_apart(ks):
    play(ks, f"for {CUDA} a; launch 1; fail 1; end; dropped 7; kernel 99 1 1")
    assert "device_unresolved" not in Profile()
    assert Profile().warnings() == {
        ("gpu-records-dropped", ""): 7,
        ("gpu-records-unmatched", ""): 1,
    }


def test_calls_of_the_runtime_hold_their_work(ks):
    script = f"for {CUDA} a; call launchKernel; launch 1; end; end; kernel 1 0 40"
    play(ks, script, "--tools", "profile,cuda-api")
    work = Profile().node("a", "launchKernel", "symbol")
    assert (work["device_time"], work["metrics"]["registers"]) == (pytest.approx(40e-6), 32)


@pytest.mark.parametrize("between", ["", "region elsewhere;"])
def test_a_label_on_the_host_and_on_a_gpu_keeps_both_times(ks, between):
    play(
        ks,
        f"for 1 both; sleep 20000; end; {between} for {CUDA} both; launch 1; end; kernel 1 0 5000",
    )
    host_time = Profile().node("both")["host_time"]
    assert host_time >= 0.02
    ks("report", "p.json", "--format", "kernel-timer-json", "-o", "timer.json")
    (kernel,) = Profile.read("timer.json")["kernel-data"]
    assert kernel["total-time"] == pytest.approx(host_time + 0.005, abs=2e-6)


def test_the_longest_call_has_all_its_operations(ks):
    scan = f"for {CUDA} scan; launch %d; launch %d; launch %d; end"
    records = "kernel 1 0 4; kernel 4 20 1; kernel 2 4 3; kernel 5 21 1; copy 3 7 2; copy 6 22 1"
    done = play(ks, f"{scan % (1, 2, 3)}; {scan % (4, 5, 6)}; {records}", "--threshold", "0")
    assert Profile().node("scan")["device_max"] == pytest.approx(9e-6)
    assert Profile().node("scan", "Memset")["device_max"] == pytest.approx(2e-6)
    assert rows(done.stderr, "Top kernels")[0].endswith("2 6.00 us 9.00 us scan [for]")


def test_a_stored_maximum_of_single_operations_is_not_shown_as_that_of_a_call(ks):
    stored = Profile(ROOT / "tests/stored/profile-1-gpu.json")
    scan = {"parent": None, "kind": "scan", "name": "ExclScan", "calls": 10, "time": 1, "self": 1}
    scan |= {"device_time": 60e-6, "device_self": 60e-6, "device_max": 4.2e-6}
    stored.write("old.json", nodes=[scan], memory=[])
    text = ks("report", "old.json", "--threshold", "0").stdout
    assert rows(text, "Top kernels")[0].endswith("10 6.00 us ExclScan [scan]")
    (row,) = csv_rows(ks("report", "old.json", "--format", "csv").stdout)
    assert float(row["device_max"]) == 4.2e-6


def test_a_call_counts_once_in_the_durations_with_all_its_operations(ks):
    scan = f"for {CUDA} scan; launch %d; launch %d; end"
    play(
        ks,
        f"{scan % (1, 2)}; {scan % (3, 4)}; kernel 1 0 4; kernel 3 20 50; kernel 2 4 3; kernel 4 70 40",
    )
    found = [row for row in Profile().table("durations") if row["on_device"]]
    assert [(row["time"], row["calls"]) for row in found] == [
        pytest.approx((7e-6, 1)),
        pytest.approx((90e-6, 1)),
    ]
