#!/usr/bin/env python3
"""Measures the ceilings with kscope and with likwid-bench in turns, and prints their ratios."""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

# likwid-bench's names for the vectors that kscope chose: for moving data, and for arithmetic.
SUFFIXES = {
    "AVX-512": ("_avx512", "_avx512_fma"),
    "AVX2+FMA": ("_avx", "_avx_fma"),
    "SSE2": ("_sse", "_sse"),
}
PEAK_TESTS = {"FP64": "peakflops", "FP32": "peakflops_sp"}
LEAST_RATIO = 0.9
LONGEST_SECONDS = 5


@dataclass
class Ceilings:
    vectors: str = ""
    threads: int = 0
    seconds: float = 0
    rates: dict[str, float] = field(default_factory=dict)
    working_sets: dict[str, int] = field(default_factory=dict)


def run_kscope(kscope: Path) -> Ceilings:
    """From the cache file, which has all the digits."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.monotonic()
        subprocess.run(
            [kscope, "roofline"],
            env=os.environ | {"XDG_CACHE_HOME": cache},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        found = Ceilings(seconds=time.monotonic() - start)
        (file,) = Path(cache, "kscope").iterdir()
        lines = dict(line.split(" ", 1) for line in file.read_text().splitlines())
    found.vectors, found.threads = lines["vectors"], int(lines["threads"])
    for roof in filter(str.isupper, lines):
        rate, *working_set = lines[roof].split()
        found.rates[roof] = float(rate)
        if working_set:
            found.working_sets[roof] = int(working_set[0])
    return found


def tests_for(roof: str, vectors: str) -> list[str]:
    moving, computing = SUFFIXES.get(vectors, ("", ""))
    if roof in PEAK_TESTS:
        return [PEAK_TESTS[roof] + computing]
    return ["load" + moving, "update" + moving, "daxpy" + computing]


def run_likwid(likwid: Path, test: str, roof: str, ours: Ceilings, seconds: float) -> float:
    # Its flops tests read data too, which must stay in L1.
    size = ours.working_sets.get(roof) or min(ours.working_sets.values())
    is_peak = roof in PEAK_TESTS
    per_iteration = size * (4 if is_peak else 2)  # roughly, in flops or bytes
    iterations = max(round(seconds * ours.rates[roof] / per_iteration), 10)
    amount = f"{size}B" if size < 1 << 31 else f"{size // 1000}kB"  # it reads an int
    # -W has each thread touch its own part first, as kscope does.
    command = ["-t", test, "-W", f"N:{amount}:{ours.threads}", "-i", str(iterations)]
    done = subprocess.run([likwid, *command], capture_output=True, text=True, check=False)
    found = re.search(rf"^{'MFlops' if is_peak else 'MByte'}/s:\s+([\d.]+)", done.stdout, re.M)
    if not found:
        raise SystemExit(f"likwid-bench {' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return float(found[1]) * 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kscope", type=Path)
    parser.add_argument("likwid_bench", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.5, help="of each likwid-bench test")
    given = parser.parse_args()

    runs: list[Ceilings] = []
    theirs: dict[str, list[tuple[float, str]]] = {}
    for _ in range(given.rounds):
        runs.append(ours := run_kscope(given.kscope))
        for roof in ours.rates:
            results = [
                (run_likwid(given.likwid_bench, test, roof, ours, given.seconds), test)
                for test in tests_for(roof, ours.vectors)
            ]
            theirs.setdefault(roof, []).append(max(results))

    slowest = max(run.seconds for run in runs)
    print(f"{runs[0].threads} threads, {runs[0].vectors}; kscope took at most {slowest:.2f} s")
    print(f"Medians of {given.rounds} rounds, in GFLOP/s or GB/s\n")
    print("| Roof | kscope | likwid-bench | Ratio | Its best test |\n|---|---|---|---|---|")
    ratios = []
    for roof, results in theirs.items():
        own = statistics.median_low(run.rates[roof] for run in runs)
        other, test = sorted(results)[(len(results) - 1) // 2]
        ratios.append(own / other)
        print(f"| {roof} | {own / 1e9:.1f} | {other / 1e9:.1f} | {own / other:.2f} | `{test}` |")
    return 0 if min(ratios) >= LEAST_RATIO and slowest < LONGEST_SECONDS else 1


if __name__ == "__main__":
    raise SystemExit(main())
