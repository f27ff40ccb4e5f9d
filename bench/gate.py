#!/usr/bin/env python3
"""Measures how often kscope diff's gate raises a false alarm, and how often it catches a slowdown.

Rounds of gate_steps are profiled, unchanged and with one kernel slowed, while other processes load
the machine in random bursts. Each trial then compares runs of nearby rounds.
"""

import argparse
import json
import multiprocessing
import os
import random
import shlex
import subprocess
import time
from collections import Counter
from pathlib import Path

# The work added to each kernel's calls, so that its label takes 15% longer.
CASES = {"same": 0, "all": 15, "even": 15, "longer": 17, "growing": 15, "long": 15}


def disturb() -> None:
    """Computes and streams through memory for up to 3 s, and rests for up to 2 s."""
    block = bytearray(1 << 25)
    while True:
        until = time.monotonic() + random.uniform(0, 3)
        while time.monotonic() < until:
            block.reverse()
        time.sleep(random.uniform(0, 2))


def record(build: Path, folder: Path, rounds: int, loaders: int, program: str | None) -> None:
    others = [multiprocessing.Process(target=disturb, daemon=True) for _ in range(loaders)]
    for other in others:
        other.start()
    steps = [f"{build}/bench/gate_steps", "100"]
    commands = {case: [*steps, case, str(percent)] for case, percent in CASES.items()}
    if program:
        commands = {"same": shlex.split(program)}
    for number in range(rounds):
        for case, command in commands.items():
            launch = [f"{build}/bin/kscope", "run", "-q", "-o", f"{folder}/{case}.{number}.json"]
            subprocess.run([*launch, *command], check=True, capture_output=True, timeout=600)
    for other in others:
        other.terminate()


def outcome(build: Path, before: list[Path], after: list[Path], gate: str) -> str:
    words = [f"{build}/bin/kscope", "diff", "--format=json", "--fail-above", gate]
    done = subprocess.run([*words, *before, "--vs", *after], capture_output=True, check=False)
    diff = json.loads(done.stdout)
    return "failed" if done.returncode else "undecided" if diff["undecided"] else "passed"


def score(build: Path, folder: Path, runs: int, takes_turns: bool, gate: str) -> None:
    rounds = len(list(folder.glob("same.*.json")))
    print(f"{runs} a side, {'in turns' if takes_turns else 'one side after the other'}:")
    for case in (case for case in CASES if (folder / f"{case}.0.json").exists()):
        counts: Counter[str] = Counter()
        for first in range(rounds - 2 * runs + 1):
            span = range(first, first + 2 * runs)
            sides = (span[::2], span[1::2]) if takes_turns else (span[:runs], span[runs:])
            for before, after in (sides, sides[::-1]):
                paths = [folder / f"same.{number}.json" for number in before]
                others = [folder / f"{case}.{number}.json" for number in after]
                counts[outcome(build, paths, others, gate)] += 1
        shares = (
            f"{name} {counts[name] / counts.total():4.0%}"
            for name in ("failed", "undecided", "passed")
        )
        print(f"  {case:8}", *shares, f"of {counts.total()}", sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path, help="for the profiles; if it exists, those are used")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--loaders", type=int, default=2 * len(os.sched_getaffinity(0)))
    parser.add_argument("--gate", default="8%")
    parser.add_argument("--program", help="a command in place of gate_steps, for its false alarms")
    given = parser.parse_args()
    if not given.folder.exists():
        given.folder.mkdir(parents=True)
        record(given.build, given.folder, given.rounds, given.loaders, given.program)
    for runs, takes_turns in ((5, True), (5, False), (1, True)):
        score(given.build, given.folder, runs, takes_turns, given.gate)


if __name__ == "__main__":
    main()
