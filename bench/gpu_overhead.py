#!/usr/bin/env python3
"""Measures what kscope costs a CUDA program, as ratios to no tool in one run.

It also compares the GPU times that the default estimates with those of --timing device.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

# On an H100 the launches' kernels take about 1.2, 6 and 110 microseconds.
CASES = [
    "launches 1000 10000",
    "launches 1100000 6000",
    "launches 16000000 400",
    "gpu_steps 10000 2000",
    "gpu_steps 640000 1500",
]
OWN_PATTERN = r"microseconds=([\d.]+)"
SIGNIFICANT = 0.05  # a label's share of the GPU's time

Tool = tuple[list[str], dict[str, str]]  # what goes before the program, and variables


def measure(command: list[str], variables: dict[str, str], pattern: str) -> float:
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=True, timeout=600
    )
    return float(re.findall(pattern, done.stdout)[-1])


def gpu_times(profile: Path) -> dict[str, float]:
    times: Counter[str] = Counter()
    for node in json.loads(profile.read_text())["nodes"]:
        times[node["name"]] += node.get("device_self", 0)
    return dict(times)


def disagreement(estimated: list[dict[str, float]], timed: list[dict[str, float]]) -> str:
    def error(labels: list[str]) -> float:
        ours, theirs = (
            statistics.median(sum(run.get(label, 0) for label in labels) for run in runs)
            for runs in (estimated, timed)
        )
        return ours / theirs - 1

    large = [
        label for label, time in timed[0].items() if time > SIGNIFICANT * sum(timed[0].values())
    ]
    worst = max((error([label]) for label in large), key=abs, default=0)
    return f"in all {error(list(timed[0])):+.1%}, of the worst large label {worst:+.1%}"


def compare(command: list[str], pattern: str, tools: dict[str, Tool], rounds: int) -> None:
    costs: dict[str, list[float]] = {name: [] for name in tools}
    times: dict[str, list[dict[str, float]]] = {name: [] for name in tools}
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "profile.json")
        for _ in range(rounds):
            for name in random.sample(list(tools), len(tools)):
                before, variables = tools[name]
                output = {"KSCOPE_OUTPUT": str(profile)}
                costs[name].append(measure(before + command, variables | output, pattern))
                if before:
                    times[name].append(gpu_times(profile))
    print(shlex.join([Path(command[0]).name, *command[1:]]))
    bare = statistics.median(costs["no tool"])
    for name, values in costs.items():
        middle = statistics.median(values)
        spread = f"{min(values) / bare:.3f} to {max(values) / bare:.3f}"
        print(f"  {name:<28}{middle:10.4g} {middle / bare:6.3f}x  ({spread})")
    if "--timing=device" in tools:
        print("  estimated GPU time:", disagreement(times["kscope run"], times["--timing=device"]))
    print(end="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="built with tests, against a Kokkos with CUDA")
    parser.add_argument("--peer", type=Path, action="append", default=[], help="a tool library")
    parser.add_argument("--flag", action="append", help="of kscope run, for a further row")
    parser.add_argument("--program", action="append", help="a command, in place of the usual ones")
    parser.add_argument("--pattern", default=OWN_PATTERN, help="whose last match is its time")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    own = [f"{shlex.quote(str(build / 'bench'))}/{case}" for case in CASES]
    commands = [shlex.split(line) for line in arguments.program or own]
    if not shutil.which(commands[0][0]) or not shutil.which("nvidia-smi"):
        print("Skipped: this needs an NVIDIA GPU, and a build whose Kokkos_ROOT has CUDA.")
        return
    run = [str(build / "bin/kscope"), "run"]
    tools: dict[str, Tool] = {"no tool": ([], {}), "kscope run": (run, {})}
    for flag in filter(None, arguments.flag or ["--timing=device"]):
        tools[flag] = ([*run, flag], {})
    for peer in arguments.peer:
        tools[peer.name] = ([], {"KOKKOS_TOOLS_LIBS": str(peer.resolve())})
    print(f"Medians of {arguments.rounds} rounds, their ratio to no tool, and the rounds' range")
    for command in commands:
        compare(command, arguments.pattern, tools, arguments.rounds)


if __name__ == "__main__":
    main()
