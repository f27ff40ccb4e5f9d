#!/usr/bin/env python3
"""Shows that memory does not follow a run's length: the peak after few events and after many."""

import argparse
import sys
from pathlib import Path

from overhead import STREAMS, Tool, replay

FEW_EVENTS = 10**7
# The peak of one and the same run varies by a few hundred kilobytes.
TOLERANCE_IN_MEGABYTES = 1.0


def count_events(stream: Path) -> int:
    return sum(line[:1] not in ("", "#") for line in stream.read_text().splitlines())


def peak_after(build: Path, stream: Path, events: int) -> float:
    each_time = count_events(stream)
    repeats = -(-events // each_time)
    run = replay(build, Tool("kscope", build / "lib/libkscope.so"), stream, repeats)
    print(
        f"{repeats * each_time:>15,} events  {run.seconds:7.1f} s  peak {run.peak_megabytes:.2f} MB"
    )
    return run.peak_megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with KSCOPE_BUILD_TESTS=ON")
    parser.add_argument("--stream", type=Path, default=STREAMS / "sparta.0.events")
    parser.add_argument("--events", type=int, default=10**9, help="of the long run")
    arguments = parser.parse_args()
    build, stream = arguments.build.resolve(), arguments.stream.resolve()
    short, long = (peak_after(build, stream, events) for events in (FEW_EVENTS, arguments.events))
    if long > short + TOLERANCE_IN_MEGABYTES:
        sys.exit(f"the peak grew by {long - short:.2f} MB")


if __name__ == "__main__":
    main()
