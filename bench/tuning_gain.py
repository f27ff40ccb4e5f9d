#!/usr/bin/env python3
"""Runs real Kokkos kernels untuned, tuned, and tuned again from the cache, in turns."""

import argparse
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

LAUNCHES = {"stencil": 6000, "matvec": 2000}


def figures(command: list[str], folder: str) -> dict[str, float]:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return {key: float(value) for key, value in re.findall(r"(\w+)=(\S+)", done.stdout)}


def measure(build: Path, kernel: str, rounds: int) -> None:
    plain = [str(build / "bench/tuned_kernels"), kernel, str(LAUNCHES[kernel])]
    tuned = [str(build / "bin/kscope"), "run", "--tools=tune", *plain, "--kokkos-tune-internals"]
    turns = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            turns.append([figures(command, folder) for command in (plain, tuned, tuned)])
    if len({run["result"] for turn in turns for run in turn}) > 1:
        raise SystemExit(f"{kernel}: the results differ")
    untuned = statistics.median(turn[0]["late"] for turn in turns)
    print(f"{kernel}, {LAUNCHES[kernel]} launches of {untuned * 1e6:.1f} us untuned. Against that:")
    for title, run, key in [
        ("first run", 1, "total"),
        ("its last tenth", 1, "late"),
        ("second run", 2, "total"),
    ]:
        ratios = sorted(turn[run][key] / turn[0][key] for turn in turns)
        print(
            f"  {title:16}{statistics.median(ratios):6.3f}x   "
            + " ".join(f"{ratio:.2f}" for ratio in ratios)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "build", type=Path, help="built against a Kokkos with Kokkos_ENABLE_TUNING=ON"
    )
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    for kernel in LAUNCHES:
        measure(arguments.build.resolve(), kernel, arguments.rounds)


if __name__ == "__main__":
    main()
