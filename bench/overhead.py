#!/usr/bin/env python3
"""Measures kscope's cost per event, its scaling, its memory and its merge, as ratios in one run."""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

STREAMS = Path(__file__).parent / "streams"
REPEATS = {"kernels": 3000, "sparta.0": 200, "muelu.0": 600}
MERGED_RANKS = 4096
METERS = ["trip-count", "timers", "faults", "rss", "io", "page-faults", "page-faults,task-clock"]


@dataclass
class Tool:
    name: str
    library: Path
    variables: dict[str, str] = field(default_factory=dict)
    launcher: list[str] = field(default_factory=list)


@dataclass
class Replay:
    nanoseconds_per_pair: float
    seconds: float  # from init to the end of the report
    peak_megabytes: float


def replay(build: Path, tool: Tool, stream: Path, repeats: int) -> Replay:
    command = [
        *tool.launcher,
        str(build / "bench/replay"),
        str(tool.library),
        str(stream),
        str(repeats),
    ]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        # time(1) is a small parent; a child of Python would inherit Python's peak.
        subprocess.run(
            ["/usr/bin/time", "-f", "peak_kb=%M", *command],
            cwd=folder,
            env=os.environ | tool.variables,
            stdout=subprocess.DEVNULL,
            stderr=log,
            check=True,
        )
        log.seek(0)
        text = log.read().decode(errors="replace")
    figure = {
        key: float(value)
        for key, value in re.findall(r"(\w+)=([\d.]+)", text[text.rindex("replay: ") :])
    }
    playing = figure["pairs"] * figure["ns_per_pair"] * 1e-9
    seconds = playing + (figure["init_ms"] + figure["finalize_ms"]) * 1e-3
    return Replay(figure["ns_per_pair"], seconds, figure["peak_kb"] / 1000)


def measure_pairs(build: Path, tools: list[Tool], rounds: int) -> None:
    """The tools take turns, so that a slow spell of the machine hits them all."""
    print(
        f"Nanoseconds per begin/end pair, and the ratio to the floor (medians of {rounds} rounds)"
    )
    print(f"{'':24}" + "".join(f"{stream:>18}" for stream in REPEATS))
    runs = {
        stream: [
            [replay(build, tool, STREAMS / f"{stream}.events", repeats) for tool in tools]
            for _ in range(rounds)
        ]
        for stream, repeats in REPEATS.items()
    }
    for index, tool in enumerate(tools):
        row = f"{tool.name:24}"
        for turns in runs.values():
            cost = statistics.median(turn[index].nanoseconds_per_pair for turn in turns)
            ratio = statistics.median(
                turn[index].nanoseconds_per_pair / turn[0].nanoseconds_per_pair for turn in turns
            )
            row += f"{cost:11.1f} {ratio:5.2f}x"
        print(row)
    extra = [
        max(turn[1].peak_megabytes - turn[0].peak_megabytes for turn in turns)
        for turns in runs.values()
    ]
    print(f"{'extra peak memory, MB':24}" + "".join(f"{megabytes:18.1f}" for megabytes in extra))


def measure_meters(build: Path, floor: Tool, library: Path, rounds: int) -> None:
    print("\nNanoseconds per pair on kernels with each meter, and the ratio to the floor")
    stream = STREAMS / "kernels.events"
    for meters in METERS:
        tool = Tool(meters, library, {"KSCOPE_METERS": meters})
        turns = [
            [
                replay(build, one, stream, repeats).nanoseconds_per_pair
                for one, repeats in ((floor, 1000), (tool, 50))
            ]
            for _ in range(rounds)
        ]
        cost = statistics.median(metered for _, metered in turns)
        ratio = statistics.median(metered / bare for bare, metered in turns)
        print(f"{meters:24}{cost:11.0f} {ratio:6.1f}x")


def many_labels(count: int) -> str:
    return "".join(f"for\t1\tkernel number {i}\n/for\n" for i in range(count))


def many_peaks(count: int) -> str:
    return "".join(f"alloc\tHost\t{4096 + 64 * i}\t64\tview {i}\n" for i in range(count))


def deep_regions(count: int) -> str:
    return "region\tlevel\n" * count + "/region\n" * count


def measure_scaling(build: Path, kscope: Tool, folder: Path, rounds: int) -> None:
    shapes: list[tuple[str, Callable[[int], str], int]] = [
        ("labels", many_labels, 100_000),
        ("live allocations", many_peaks, 200_000),
        ("depth", deep_regions, 10_000),
    ]
    saving = Tool(kscope.name, kscope.library, {"KSCOPE_OUTPUT": "profile.json"})
    print("\nTen times the size, with the report and the saved profile (best of the rounds)")
    for name, make, size in shapes:
        seconds = []
        for count in (size // 10, size):
            stream = folder / "scaling.events"
            stream.write_text(make(count))
            seconds.append(min(replay(build, saving, stream, 1).seconds for _ in range(rounds)))
        print(
            f"{name:24}{size:8}{seconds[0] * 1e3:9.1f} ms ->{seconds[1] * 1e3:8.1f} ms {seconds[1] / seconds[0]:6.1f}x"
        )


def measure_merge(build: Path, kscope: Tool, folder: Path) -> None:
    sample = folder / "sample.json"
    replay(
        build,
        Tool(kscope.name, kscope.library, {"KSCOPE_OUTPUT": str(sample)}),
        STREAMS / "sparta.0.events",
        1,
    )
    profile = json.loads(sample.read_text())
    parts = folder / "parts"
    parts.mkdir()
    for rank in range(MERGED_RANKS):
        own = {"rank_ids": str(rank), "world_size": MERGED_RANKS}
        (parts / f"rank{rank}.json").write_text(json.dumps(profile | own))
    started = time.monotonic()
    subprocess.run([build / "bin/kscope", "report", parts], stdout=subprocess.DEVNULL, check=True)
    seconds = time.monotonic() - started
    print(
        f"\nMerging {MERGED_RANKS} profiles of {len(profile['nodes'])} nodes each: {seconds:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with KSCOPE_BUILD_TESTS=ON")
    parser.add_argument(
        "--peer", type=Path, action="append", default=[], help="another tool library to compare"
    )
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--pairs-only", action="store_true")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    library = build / "lib/libkscope.so"
    for needed in (build / "bench/replay", *arguments.peer):
        if not needed.exists():
            parser.error(f"{needed} does not exist")
    kscope = Tool("kscope", library)
    tools = [
        Tool("floor", build / "bench/libfloor.so"),
        kscope,
        Tool("kscope run", library, launcher=[str(build / "bin/kscope"), "run"]),
        Tool("kscope with trace", library, {"KSCOPE_TOOLS": "profile,trace"}),
        Tool("kscope, all filtered out", library, {"KSCOPE_FILTER": "no such kernel"}),
        *(Tool(peer.name, peer.resolve()) for peer in arguments.peer),
    ]
    measure_pairs(build, tools, arguments.rounds)
    if not arguments.pairs_only:
        measure_meters(build, tools[0], library, arguments.rounds)
        with tempfile.TemporaryDirectory() as folder:
            measure_scaling(build, kscope, Path(folder), arguments.rounds)
            measure_merge(build, kscope, Path(folder))


if __name__ == "__main__":
    main()
