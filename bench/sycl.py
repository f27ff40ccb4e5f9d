#!/usr/bin/env python3
"""Measures SYCL's device timing: its cost against no tool, and its times against fenced ones."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

# Steps and elements. On two cores the kernels take about 0.2, 2 and 20 milliseconds.
CASES = [(500, 20_000), (50, 200_000), (5, 2_000_000)]


def loop_seconds(command: list[str]) -> float:
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def mean_kernel(profile: Path, key: str) -> float:
    nodes = [n for n in json.loads(profile.read_text())["nodes"] if n["name"] in ("light", "heavy")]
    return float(sum(node[key] for node in nodes) / sum(node["calls"] for node in nodes))


def ratios(above: list[float], below: list[float]) -> str:
    """The median of the pairs, and that of the fastest tenths, which a busy machine disturbs less."""
    median = statistics.median(a / b for a, b in zip(above, below, strict=True))
    fastest = [statistics.mean(sorted(each)[: len(each) // 10 + 1]) for each in (above, below)]
    return f"{median:.3f}, {fastest[0] / fastest[1]:.3f}"


def measure(kscope: str, command: list[str], rounds: int, profile: Path) -> str:
    run = [kscope, "run", "--quiet", "-o", str(profile)]
    alone, timed, fenced, device_times, fenced_times = [], [], [], [], []
    for _ in range(rounds):
        alone.append(loop_seconds(command))
        timed.append(loop_seconds([*run, *command]))
        device_times.append(mean_kernel(profile, "device_time"))
        fenced.append(loop_seconds([*run, "--timing=fence", *command]))
        fenced_times.append(mean_kernel(profile, "time"))
    pairs = ((timed, alone), (fenced, alone), (device_times, fenced_times))
    columns = "".join(f"{ratios(*pair):>24}" for pair in pairs)
    return f"{1e6 * min(device_times):7.0f} us{columns}{os.getloadavg()[0]:7.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kscope")
    parser.add_argument("program", help="tests/programs/gpu/sycl/kokkos_sycl, built")
    parser.add_argument("--rounds", type=int, default=49)
    arguments = parser.parse_args()
    os.environ.setdefault("SYCL_CACHE_PERSISTENT", "1")  # or compiling takes most of the time
    print(
        f"Of {arguments.rounds} interleaved rounds: the median ratio, and that of the fastest tenths"
    )
    titles = ("device / no tool", "fence / no tool", "device / fenced time")
    print(f"{'kernel':>10}{''.join(f'{title:>24}' for title in titles)}{'load':>7}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("SYCL_CACHE_DIR", folder)
        for steps, elements in CASES:
            command = [arguments.program, str(steps), str(elements), "100"]
            print(measure(arguments.kscope, command, arguments.rounds, Path(folder, "p.json")))


if __name__ == "__main__":
    main()
