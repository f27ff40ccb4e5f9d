"""Real Kokkos on a real NVIDIA GPU. Build with Kokkos_ROOT at a Kokkos that has CUDA."""

import os
import shutil

import pytest
from mpi_support import find_mpi
from support import Profile, frames_of


@pytest.fixture
def play(ks):
    if not shutil.which("nvidia-smi"):
        pytest.skip("there is no NVIDIA GPU")
    ks.program("has-cuda", "a Kokkos with CUDA")

    def run(*scenes, flags=(), **options):
        done = ks.run(*flags, ks.program("play"), *scenes, **options)
        return Profile(), done

    return run


def beneath(profile, *path):
    pairs = zip(profile["nodes"], profile.paths, strict=True)
    return [node for node, own in pairs if own[: len(path)] == path and own != path]


def close_to(seconds):
    return pytest.approx(seconds, rel=0.02, abs=5e-5)


def test_device_time_without_fences(play):
    profile, done = play("long-then-short")
    assert (profile["timing"], profile["warnings"]) == ("device", [])
    assert profile.node("step", "long")["device_time"] == close_to(0.1)
    assert profile.node("step", "short")["device_time"] == close_to(0.0005)
    assert profile.node("step")["device_time"] == close_to(0.1005)
    assert profile.node("wait for step")["time"] > 0.07
    assert "device_time" not in profile.node("wait for step")
    assert "device_unresolved" not in profile
    assert "GPU busy" in done.stderr


def test_fence_timing_on_request(play):
    profile, _ = play("long-then-short", flags=["--timing=fence"])
    assert profile.node("step", "long")["time"] >= 0.1
    assert not any("device_time" in node or "Tool" in node["name"] for node in profile["nodes"])


def test_agreement_with_cuda_events(play):
    profile, done = play("against-events")
    assert profile.node("sweep")["device_time"] == pytest.approx(float(done.stdout), rel=0.02)


def test_two_threads_on_overlapping_streams(play):
    profile, _ = play("two-streams")
    assert profile.node("first", "work")["device_time"] == close_to(0.05)
    assert profile.node("second", "work")["device_time"] == close_to(0.1)
    assert 0.099 < profile["device_busy"] < 0.14


def test_copies_and_memsets(play):
    profile, done = play("transfers")
    moved = {node["name"]: node for node in beneath(profile, "move") if node["kind"] == "gpu-copy"}
    sizes = {name: node["bytes"] for name, node in moved.items()}
    assert sizes == {f"Memcpy {way}": 1 << 26 for way in ("HtoD", "DtoD", "DtoH")} | {
        "Memset": 1 << 20
    }
    assert (
        profile["nodes"][moved["Memcpy DtoD"]["parent"]]["name"] == "twin [Cuda] <- device [Cuda]"
    )
    assert "Memcpy HtoD, pinned" in done.stderr


def test_a_graph_is_billed_where_it_is_launched(play):
    profile, _ = play("graph")
    (kernel,) = beneath(profile, "replay")
    assert (kernel["calls"], kernel["device_time"]) == (12, close_to(0.024))
    assert "device_time" not in profile.node("capture")
    assert "device_unresolved" not in profile


def test_kernels_launched_outside_kokkos(play):
    profile, done = play("outside-kokkos", flags=["--threshold=0"])
    assert (
        sum(node["calls"] for node in beneath(profile, "multiply") if "gemm" in node["name"]) == 3
    )
    assert profile.node("by hand")["device_time"] == close_to(0.001)
    assert " plain_cuda_kernel [gpu-kernel]" in done.stderr
    assert not [code for code, _ in profile.warnings() if code.startswith("gpu-")]
    assert "device_unresolved" not in profile


@pytest.mark.parametrize("scenes", [["unfenced"], ["atexit", "unfenced"]])
def test_work_that_is_still_running_at_the_end(play, scenes):
    profile, _ = play(*scenes)
    assert (profile["complete"], profile.node("unfenced")["device_time"]) == (True, close_to(0.3))


def test_exit_with_a_kernel_that_never_ends(play):
    profile, _ = play("exit-hung", status=5)
    assert (profile["complete"], profile["device_unresolved"]) == (False, 1)


def test_a_crash_keeps_device_time_and_counts_the_rest(play):
    profile, done = play("crash-queued", status=137)
    assert profile.node("finished")["device_time"] == close_to(0.03)
    assert "2 of 5 launches were left unresolved" in done.stderr


def test_a_crash_while_the_gpu_is_never_idle(play):
    profile, _ = play("crash-busy", status=137)
    resolved = 4000 - profile["device_unresolved"]
    assert resolved > 1000
    assert profile.node("steady")["device_time"] == close_to(resolved * 500e-6)


def test_memory_is_bounded_over_ten_million_launches(play):
    few, _ = play("million")
    many, _ = play("ten-million", timeout=300)
    assert many.node("tiny")["device_calls"] >= many["device_launches"] == 10_000_000
    assert (many["warnings"], many.get("device_unresolved")) == ([], None)
    print("peak RSS", few["peak_rss"]["max"], many["peak_rss"]["max"])
    assert many["peak_rss"]["max"] < few["peak_rss"]["max"] + 10e6


def test_cuda_api(play):
    profile, done = play(
        "long-then-short", "outside-kokkos", "transfers", flags=["--tools=profile,cuda-api"]
    )
    (kernel,) = beneath(profile, "step", "long", "cudaLaunchKernel")
    assert (kernel["kind"], kernel["calls"], kernel["device_time"]) == (
        "gpu-kernel",
        5,
        close_to(0.1),
    )
    assert profile.node("step", "long")["device_time"] == close_to(0.1)
    (by_hand,) = (node for node in beneath(profile, "by hand") if node["kind"] == "gpu-kernel")
    assert [by_hand["metrics"][key] for key in ("grid", "block", "shared", "local")] == [
        6,
        64,
        4096,
        0,
    ]
    assert by_hand["metrics"]["registers"] > 0
    counters = {counter["name"]: counter for counter in profile["counters"]}
    assert counters["GPU: Bytes Allocated"]["max"] >= 1 << 26
    assert counters["GPU: Total Bytes Occupied on Device"]["max"] >= 1 << 27
    assert counters["Host: Page-locked Bytes Allocated"]["max"] >= 1 << 26
    assert not any(node["name"] == "cuLaunchKernel" for node in profile["nodes"])
    assert "registers" in done.stderr


def test_cuda_api_with_the_driver_and_with_fences(play):
    profile, _ = play(
        "long-then-short", flags=["--tools=cuda-api", "--cuda-driver", "--timing=fence"]
    )
    assert profile.node("step", "long", "cudaLaunchKernel", "cuLaunchKernel")[
        "device_time"
    ] == close_to(0.1)
    assert not any("Synchronize" in node["name"] for node in beneath(profile, "step"))


def test_gpu_monitor(ks, play):
    ks.plugin("nvml")
    profile, _ = play("burn", flags=["--tools=profile,gpu-monitor"])
    counters = {counter["name"]: counter for counter in profile["counters"]}
    assert {f"GPU 0 {what}" for what in ("clock", "memory clock", "temperature")} <= set(counters)
    assert counters["GPU 0 utilisation"]["max"] > 90
    assert counters["GPU 0 memory used"]["max"] > 1 << 31
    burn, power = profile.node("burn"), counters["GPU 0 power"]
    assert power["min"] < burn["metrics"]["energy"] / burn["time"] < 1.2 * power["max"]
    assert profile["run_metrics"]["energy"] > 0.9 * burn["metrics"]["energy"]


def test_under_nsight_compute(ks, play):
    if not shutil.which("ncu"):
        pytest.skip("Nsight Compute is not installed")
    done = ks.load_into(
        "libkscope.so", "ncu", "--launch-count=1", ks.program("play"), "long-then-short"
    )
    output = done.stdout + done.stderr
    assert output.count("another profiler, such as Nsight, holds it); timing with fences") == 1
    assert "fence timing" in output


def test_two_ranks(ks, play, monkeypatch):
    mpi = find_mpi(ks, monkeypatch, "openmpi")
    steps = ["mpi", "kokkos", "long-then-short", "1:long-then-short", "unfenced", "/mpi", "/kokkos"]
    ks.run(mpi.launcher, "-np", 2, mpi.program, *steps)
    profile = Profile()
    # Two processes take turns on one GPU, and a kernel's time includes the other's turns.
    assert profile.node("step", "long")["device_time"] >= 0.3
    assert profile.node("step", "long")["rank_device_time"]["max_rank"] == 1
    assert profile.node("unfenced")["device_time"] >= 0.59
    assert os.listdir() == ["p.json"]


def test_trace_has_streams_and_arrows(ks, play):
    profile, _ = play("two-streams", "transfers", flags=["--tools=trace", "--trace-output=t.trace"])
    events = ks.timeline()
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    on_gpu = [
        frame for frame in frames_of(events) if tracks[frame["tid"]].startswith("GPU 0 stream")
    ]
    work = [frame for frame in on_gpu if frame["name"] == "work"]
    assert len({frame["tid"] for frame in work}) == 2
    assert sum(frame["dur"] for frame in work) * 1e-6 == close_to(0.15)
    assert any(frame["name"] == "Memcpy HtoD" and frame["args"]["bytes"] for frame in on_gpu)
    launched = {e["id"]: e["ts"] for e in events if e["ph"] == "s"}
    delays = [e["ts"] - launched[e["id"]] for e in events if e["ph"] == "f"]
    assert len(delays) == len(on_gpu)
    assert 0 < min(delays) < 100  # microseconds: the two clocks agree


def test_apex_exec_shows_cuda(ks, play):
    flags = [
        "--apex:kokkos",
        "--apex:cuda",
        "--apex:cuda-details",
        "--apex:monitor_gpu",
        "--apex:tasktree",
    ]
    screen = ks.execute(
        ks.build / "bin/apex_exec", *flags, ks.program("play"), "long-then-short", "transfers"
    ).stdout
    assert "Kokkos::parallel_for [Type:Cuda, Device: 0] long :" in screen
    words = ["cudaLaunchKernel :", "GPU: Bytes Allocated :", "registers", "(W) :"]
    assert [word for word in words if word not in screen] == []
    tree = ks.execute(ks.build / "bin/apex-treesummary.py", "--keep", "] long").stdout.splitlines()
    (launch,) = (i for i, line in enumerate(tree) if line.endswith("} cudaLaunchKernel"))
    assert "} GPU: " in tree[launch + 1]
    assert float(tree[launch + 1].split("|-> ")[1].split()[0]) == close_to(0.1)
