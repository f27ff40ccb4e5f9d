#!/usr/bin/env python3
"""Measures what device timing adds to a CUDA launch, as ratios to no tool in one run."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

# Elements and regions. On an H100 the kernels take about 1.3, 6 and 110 microseconds.
CASES = [(1_000, 10_000), (1_100_000, 8_000), (16_000_000, 600)]


def per_launch(command: list[str], variables: dict[str, str], folder: str) -> float:
    done = subprocess.run(
        command, env=os.environ | variables, cwd=folder, capture_output=True, text=True, check=True
    )
    return float(re.findall(r"microseconds=([\d.]+)", done.stdout)[0])


def kernel_microseconds(profile: Path) -> float:
    nodes = [
        n for n in json.loads(profile.read_text())["nodes"] if n["name"] in ("stencil", "axpy")
    ]
    return float(1e6 * sum(n["device_time"] for n in nodes) / sum(n["calls"] for n in nodes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="built with tests, against a Kokkos with CUDA")
    parser.add_argument(
        "--peer", type=Path, action="append", default=[], help="another tool library"
    )
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    program = arguments.build.resolve() / "bench/launches"
    if not program.exists() or not shutil.which("nvidia-smi"):
        print("Skipped: this needs an NVIDIA GPU, and a build whose Kokkos_ROOT has CUDA.")
        return
    library = str(arguments.build.resolve() / "lib/libkscope.so")
    tools = {
        "no tool": {},
        "kscope": {"KOKKOS_TOOLS_LIBS": library, "KSCOPE_OUTPUT": "profile.json"},
        **{peer.name: {"KOKKOS_TOOLS_LIBS": str(peer.resolve())} for peer in arguments.peer},
    }
    print(
        f"Microseconds per launch, and the ratio to no tool (medians of {arguments.rounds} rounds)"
    )
    print(f"{'kernel':>8}" + "".join(f"{name:>20}" for name in tools))
    for elements, regions in CASES:
        command = [str(program), str(elements), str(regions)]
        with tempfile.TemporaryDirectory() as folder:
            turns = [
                [per_launch(command, variables, folder) for variables in tools.values()]
                for _ in range(arguments.rounds)
            ]
            row = f"{kernel_microseconds(Path(folder, 'profile.json')):8.1f}"
        for index in range(len(tools)):
            cost = statistics.median(turn[index] for turn in turns)
            row += (
                f"{cost:12.2f} {statistics.median(turn[index] / turn[0] for turn in turns):6.3f}x"
            )
        print(row, flush=True)


if __name__ == "__main__":
    main()
