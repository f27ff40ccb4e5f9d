"""Estimates against full timing, and counters against Nsight Compute, on a real NVIDIA GPU."""

import csv
import json
import os
import shutil

import pytest
from support import Profile

METRICS = {
    "dram_bytes": ("dram__bytes.sum", 1),
    "bandwidth_share": ("dram__throughput.avg.pct_of_peak_sustained_elapsed", 0.01),
    "achieved_occupancy": ("sm__warps_active.avg.pct_of_peak_sustained_active", 0.01),
    "occupancy": ("sm__maximum_warps_per_active_cycle_pct", 0.01),
}


@pytest.fixture
def faults(ks):
    if not shutil.which("nvidia-smi") or not shutil.which("ncu"):
        pytest.skip("this needs an NVIDIA GPU and Nsight Compute")
    return ks.program("gpu/gpu_faults", "a Kokkos with CUDA")


def gpu_answers(ks):
    return json.loads(ks("report", "p.json", "--format", "answers").stdout)["gpu"]


def test_bursts_agree_with_timing_everything(ks, faults):
    def run(*flags):
        done = ks.run(*flags, ks.built("bench/gpu_steps", "a Kokkos with CUDA"), 640000, 1500)
        profile = Profile()
        counts = [(node.get("device_calls"), node.get("bytes")) for node in profile["nodes"]]
        return done.stderr, dict(zip(profile.paths, counts, strict=True)), profile["device_busy"]

    text, counts, busy = run()
    assert "estimated from bursts" in text
    assert (counts, pytest.approx(busy, rel=0.02)) == run("--timing=device")[1:]


def test_counters_agree_with_nsight_compute(ks, faults):
    ks.run("--tools=+gpu-counters", faults, "lengths")
    ours = {label["name"]: label for label in gpu_answers(ks)["labels"]}
    assert ours["short"]["verdict"] == "not measured: too short"
    names = ",".join(name for name, _ in METRICS.values())
    flags = ["--clock-control=none", "--cache-control=none", "--csv", "--metrics", names]
    lines = ks.execute("ncu", *flags, faults, "lengths", "briefly").stdout.splitlines()
    table = list(csv.DictReader(line for line in lines if line.startswith('"')))
    ratios = {}
    for key, (name, scale) in METRICS.items():
        values = [row["Metric Value"] for row in table if row["Metric Name"] == name][-5:]
        labels = ("long", "medium", "short", "strided", "arithmetic")
        for label, value in zip(labels, values, strict=True):
            if label != "short":
                ratios[label, key] = ours[label][key] / (scale * float(value.replace(",", "")))
    print(ratios)
    # The sampled count of warps runs high for the kernels whose warps are shortest.
    allowed = {key: 0.15 if key[1] == "achieved_occupancy" else 0.1 for key in ratios}
    assert {key: ratio for key, ratio in ratios.items() if abs(ratio - 1) > allowed[key]} == {}


@pytest.mark.parametrize(("scene", "grid"), [("lengths briefly", 524288), ("small-grid", 16)])
def test_the_ncu_command_profiles_one_launch_of_the_top_label(ks, faults, scene, grid):
    ks.run(faults, *scene.split())
    command = gpu_answers(ks)["ncu"].replace("--set full", "--clock-control none --set basic")
    path = f"{ks.command.parent}:{os.environ['PATH']}"
    output = ks.execute("sh", "-c", command, env={"PATH": path}).stdout
    sizes = [line.split()[-1] for line in output.splitlines() if "Grid Size" in line]
    assert [int(size.replace(",", "")) for size in sizes] == [grid]
