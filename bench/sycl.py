#!/usr/bin/env python3
"""Measures SYCL's device timing: its cost against no tool, and its times against fenced ones."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

# Steps and elements. On two cores the kernels take about 0.1, 1 and 10 milliseconds.
CASES = [(1500, 8_000), (150, 80_000), (15, 800_000)]


def loop_seconds(command: list[str]) -> float:
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def mean_kernel(profile: Path, key: str) -> float:
    nodes = [n for n in json.loads(profile.read_text())["nodes"] if n["name"] in ("light", "heavy")]
    return float(sum(node[key] for node in nodes) / sum(node["calls"] for node in nodes))


def spread(values: list[float]) -> str:
    low, median, high = statistics.quantiles(values, n=4)
    return f"{median:.3f} ({low:.3f}-{high:.3f})"


def measure(kscope: str, command: list[str], rounds: int, profile: Path) -> str:
    run = [kscope, "run", "--quiet", "-o", str(profile)]
    kernels, costs, fence_costs, agreements = [], [], [], []
    for _ in range(rounds):
        alone = loop_seconds(command)
        costs.append(loop_seconds([*run, *command]) / alone)
        kernels.append(mean_kernel(profile, "device_time"))
        fence_costs.append(loop_seconds([*run, "--timing=fence", *command]) / alone)
        agreements.append(kernels[-1] / mean_kernel(profile, "time"))
    columns = "".join(f"{spread(values):>24}" for values in (costs, fence_costs, agreements))
    return f"{1e6 * statistics.median(kernels):7.0f} us{columns}{os.getloadavg()[0]:7.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kscope")
    parser.add_argument("program", help="tests/programs/gpu/sycl/kokkos_sycl, built")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    print(f"Medians and quartiles of {arguments.rounds} interleaved rounds")
    titles = ("device / no tool", "fence / no tool", "device / fenced time")
    print(f"{'kernel':>10}{''.join(f'{title:>24}' for title in titles)}{'load':>7}")
    with tempfile.TemporaryDirectory() as folder:
        for steps, elements in CASES:
            command = [arguments.program, str(steps), str(elements), "100"]
            print(measure(arguments.kscope, command, arguments.rounds, Path(folder, "p.json")))


if __name__ == "__main__":
    main()
