#!/usr/bin/env python3
"""Measures what kscope's defaults cost a real program, and how much of its run they explain.

Each round runs the program bare and under kscope, in a random order.
"""

import argparse
import json
import math
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path


def run(command: list[str], pattern: str) -> tuple[float, float]:
    """The time that the program reports, and that of the whole command."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=600)
    return sum(map(float, re.findall(pattern, done.stdout))), time.perf_counter() - start


def summary(ratios: list[float]) -> str:
    """The geometric mean, with about a 95% interval."""
    logs = [math.log(ratio) for ratio in ratios]
    mean, margin = statistics.mean(logs), 2.1 * statistics.stdev(logs) / math.sqrt(len(logs))
    return f"{math.exp(mean):.3f} ({math.exp(mean - margin):.3f} to {math.exp(mean + margin):.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pattern", default=r"Loop time of ([\d.]+)", help="finds its own time")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--floor", help="a tool that does nothing, for what Kokkos itself adds")
    parser.add_argument("kscope")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    given = parser.parse_args()

    ratios: dict[str, list[float]] = defaultdict(list)
    added, unexplained = [], []
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "p.json")
        ways = {"bare": [], "kscope": [given.kscope, "run", "-o", str(profile)]}
        if given.floor:
            ways["floor"] = ["env", f"KOKKOS_TOOLS_LIBS={given.floor}"]
        for _ in range(given.rounds):
            order = random.sample(list(ways), len(ways))
            times = {way: run(ways[way] + given.command, given.pattern) for way in order}
            (bare, bare_whole), (ours, our_whole) = times.pop("bare"), times["kscope"]
            for way, (seconds, _) in times.items():
                ratios[way].append(seconds / bare)
            added.append(our_whole - ours - (bare_whole - bare))
            report = subprocess.check_output([given.kscope, "report", profile, "--format=answers"])
            answers = json.loads(report)
            unexplained.append(answers["account"]["unexplained"] / answers["account"]["elapsed"])
        size = profile.stat().st_size

    print(f"bare {bare:.2f} s;", *(f"{way} {summary(ratios[way])};" for way in sorted(ratios)))
    print(f"start and end {statistics.median(added):+.2f} s;", end=" ")
    print(f"unexplained at most {max(unexplained):.2%}; profile {size / 1e3:.0f} kB;", end=" ")
    print("findings:", " ".join(found["code"] for found in answers["findings"]) or "none")


if __name__ == "__main__":
    main()
