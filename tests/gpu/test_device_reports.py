"""Device time and GPU monitoring, as far as they can be checked without a GPU."""

import shutil
import time
from pathlib import Path

import pytest
from support import CUDA, HIP, Profile, rows, said, strict_json, write_profile, write_stream


def on_gpu(seconds, calls, own=None, **more):
    return {
        "device_time": seconds,
        "device_self": seconds if own is None else own,
        "device_calls": calls,
    } | more


def write_gpu_rank(rank, scale=1):
    nodes = [
        (None, "region", "step", 1, 0.3, 0.1, on_gpu(7 * scale, 12, 0)),
        (
            0,
            "for",
            "heavy",
            10,
            0.05,
            0.05,
            on_gpu(6 * scale, 10, device_max=0.7, metrics={"grid": 8 + rank}),
        ),
        (0, "for", "light", 1, 0.15, 0.15, on_gpu(0.5 * scale, 1)),
        (0, "gpu-copy", "Memcpy HtoD", 1, 0, 0, on_gpu(0.5 * scale, 1, bytes=1e9)),
        (None, "fence", "sync", 1, 6.5, 6.5),
    ]
    run = {
        "device_busy": 7 * scale,
        "device_span": 10,
        "device_launches": 13,
        "device_unresolved": 1,
    }
    metrics = [{"name": "grid", "unit": "", "group": "Shapes", "merge": "max"}]
    counters = [
        {
            "name": "power",
            "unit": "W",
            "count": 1,
            "sum": 100 * scale,
            "min": 100 * scale,
            "max": 100 * scale,
        }
    ]
    return write_profile(
        f"{rank}.json",
        nodes,
        timing="device",
        rank_ids=str(rank),
        metrics=metrics,
        counters=counters,
        **run,
    )


def test_reports_rank_by_device_time_and_show_waiting(ks):
    text = ks("report", write_gpu_rank(0)).stdout
    assert "65.0% of it in kernels" in text
    assert "GPU busy 70.0%, idle 30.0%; the host waited in fences for 65.0%" in text
    assert "1 of 13 launches were left unresolved" in text
    assert rows(text, "Call tree") == [
        "70.0% 7.00 s 300 ms 100 ms 1 7.00 s step",
        "60.0% 6.00 s 50.0 ms 50.0 ms 10 600 ms heavy [for]",
        "5.0% 500 ms 1 500 ms Memcpy HtoD [gpu-copy]",
        "5.0% 500 ms 150 ms 150 ms 1 500 ms light [for]",
        "65.0% 6.50 s 6.50 s 1 6.50 s sync [waiting]",
    ]
    assert rows(text, "Top kernels")[0] == "60.0% 6.00 s 10 600 ms 700 ms heavy [for]"
    assert rows(text, "Copies") == [
        "5.0% 500 ms 1 1.00 GB 2.00 GB/s as the GPU saw it: Memcpy HtoD"
    ]
    assert rows(text, "Shapes") == ["8 step > heavy"]
    assert (
        "|-> 6.00e+00 sec 60.0% 100.0% 0.0% ------ 10 heavy"
        in ks("report", "0.json", "--format=space-time-stack").stdout
    )


def test_merging_carries_device_time_metrics_and_counters(ks):
    ks("report", write_gpu_rank(0), write_gpu_rank(1, 0.5), "--format=json", "-o", "p.json")
    profile = Profile()
    heavy = profile.node("step", "heavy")
    assert (heavy["device_time"], heavy["metrics"]) == (9, {"grid": 9})
    assert heavy["rank_device_time"] == {"min": 3, "max": 6, "max_rank": 0}
    assert (profile["device_unresolved"], profile["device_span"]) == (2, 20)
    assert [profile["counters"][0][key] for key in ("count", "min", "max", "stddev")] == [
        2,
        50,
        100,
        25,
    ]
    assert strict_json(ks("report", "p.json", "--format=json").stdout) == profile
    assert "33% r0    heavy" in ks("report", "p.json").stdout


def copy_of_library(ks, **plugins):
    Path("lib/kscope").mkdir(parents=True)
    for name, path in plugins.items():
        shutil.copy(path, f"lib/kscope/{name}.so")
    return Path(shutil.copy(ks.library, "lib")).resolve()


def remarks(done):
    return [line for line in said(done) if " ran for " not in line]


QUEUED = f"for|{CUDA}|k;queue|20000;/for;for|{CUDA}|j;/for"


def test_without_the_plugin_one_line_and_fence_timing(ks):
    done = ks.replay_into(copy_of_library(ks), QUEUED)
    assert remarks(done) == [
        "kscope: CUPTI is not available (kscope was built without its cupti plug-in); timing with fences instead"
    ]
    assert "fence timing" in done.stderr


def test_without_a_driver_one_line_and_fence_timing(ks):
    ks.plugin("cupti")
    if shutil.which("nvidia-smi"):
        pytest.skip("this machine has a driver")
    (line,) = remarks(ks.replay_into(ks.library, QUEUED, env={"ASAN_OPTIONS": "detect_leaks=0"}))
    assert "no usable CUDA driver); timing with fences instead" in line


def test_a_program_of_another_cuda_version(ks):
    ks.plugin("cupti")
    if ks.sanitizers:
        pytest.skip("nothing may be preloaded before a sanitizer")
    Path("old.c").write_text("int cudaRuntimeGetVersion(int *v) { *v = 10020; return 0; }\n")
    ks.execute("cc", "-shared", "-fPIC", "old.c", "-o", "old.so")
    (line,) = remarks(ks.replay_into(ks.library, QUEUED, env={"LD_PRELOAD": "./old.so"}))
    assert "this program uses CUDA 10); timing with fences instead" in line


@pytest.mark.parametrize(("device", "loads"), [(1, False), (HIP, False), (CUDA, True)])
def test_only_a_cuda_event_loads_cupti(ks, device, loads):
    ks.plugin("cupti")
    variables = {"LD_DEBUG": "files", "KSCOPE_TOOLS": "cuda-api", "ASAN_OPTIONS": "detect_leaks=0"}
    assert (
        "cupti.so" in ks.replay_into(ks.library, f"for|{device}|k;/for", env=variables).stderr
    ) == loads


def test_a_missing_gpu_monitor_leaves_the_profile_alone(ks):
    done = ks.replay_into(
        copy_of_library(ks), "for|1|k;/for", env={"KSCOPE_TOOLS": "profile,gpu-monitor"}
    )
    (line,) = remarks(done)
    assert line.startswith("kscope: gpu-monitor is off: NVML: ")
    assert "host timing" in done.stderr


def test_energy_for_the_run_and_for_long_regions(ks):
    library = copy_of_library(ks, nvml=ks.program("libmade_up_sensors.so"))
    stream = write_stream("region|long;sleep|300000;/region;region|short;/region")
    variables = {
        "KSCOPE_TOOLS": "profile,gpu-monitor",
        "KSCOPE_PERIOD": 0.02,
        "KSCOPE_OUTPUT": "p.json",
    }
    before = time.monotonic()
    report = ks.replay_into(library, stream, env=variables).stderr
    profile = Profile()
    # Two GPUs of 100 W each. A busy machine can only make the sleep longer.
    assert (
        200 * 0.29 < profile.node("long")["metrics"]["energy"] <= profile["run_metrics"]["energy"]
    )
    assert profile["run_metrics"]["energy"] < 200 * (time.monotonic() - before)
    short = profile.node("short")
    assert "metrics" not in short or short["time"] > 0.02
    assert [counter["name"] for counter in profile["counters"]] == [
        f"GPU {i} {what}" for i in (0, 1) for what in ("clock", "power")
    ]
    assert rows(report, "Counters")[0].endswith("1.98 GHz 1.98 GHz 1.98 GHz 0 Hz GPU 0 clock")


def test_a_host_kernel_keeps_its_time_when_it_uses_the_gpu(ks):
    nodes = [(None, "for", "k", 1, 8, 8, on_gpu(0.001, 1, 0, on_host=1))]
    assert "80.0% of it in kernels" in ks("report", write_profile("p.json", nodes)).stdout


def test_the_device_ids_of_kokkos_3_6_0(ks):
    """That one release has the back end seven bits lower."""
    ks.replay(f"meta|Kokkos Version|3.6.0;for|{2 << 17 | 1}|k;/for", "--timing=fence")
    assert (Profile()["backends"], Profile().node("k")["device_id"]) == (["Cuda"], CUDA)
    assert "[Type:Cuda, Device: 0] k" in ks("report", "--format=apex", "p.json").stdout


def test_another_runtimes_work_is_not_said_to_be_outside_kernels(ks):
    write_profile("raja.json", [(None, "raja", "RAJA host kernel", 1, 9, 9)])
    assert ks("report", "raja.json").stdout.startswith("kscope: the program ran for 10.0 s\n")
