#!/usr/bin/python3
"""Measures kscope study: its time for many profiles, and how its change points fare in noise."""

import argparse
import json
import math
import random
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DAY = 86400
LABELS = 20
Profile = dict[str, Any]
Noise = Callable[[random.Random], Iterator[list[float]]]


def write(path: Path, profile: Profile, night: int, **tags: str) -> None:
    origin = profile.get("origin", {}) | {"tags": tags}
    changes = {"run_id": path.stem, "date": 1.7e9 + night * DAY, "origin": origin}
    path.write_text(json.dumps(profile | changes, separators=(",", ":")))


def study(kscope: Path, folder: str, *flags: str) -> str:
    return subprocess.check_output([kscope, "study", folder, *flags], text=True)


def speed(kscope: Path, paths: list[Path], count: int) -> None:
    """The profiles in turn, as repeats of a scaling study and as nights of a history."""
    profiles = [json.loads(path.read_text()) for path in paths]
    with tempfile.TemporaryDirectory() as folder:
        for i in range(count):
            night = i // len(profiles)
            write(Path(folder, f"{i}.json"), profiles[i % len(profiles)], night, commit=f"c{night}")
        megabytes = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
        print(f"{count} profiles, {megabytes:.0f} MB")
        kinds = {"history": ["--by", "commit"], "scaling": ["--ignore", "commit", "--by", "ranks"]}
        if len({profile["ranks"] for profile in profiles}) == 1:
            del kinds["scaling"]
        for kind, flags in kinds.items():
            for layout in ("html", "json"):
                before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
                study(kscope, folder, "--format", layout, *flags)
                seconds, used = (
                    time.monotonic() - start,
                    resource.getrusage(resource.RUSAGE_CHILDREN),
                )
                cpu = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
                print(
                    f"{seconds:5.1f} s, {cpu:5.1f} s of CPU, {used.ru_maxrss / 1e3:4.0f} MB  {kind} as {layout}"
                )


def plain(deviation: float) -> Noise:
    def factors(chance: random.Random) -> Iterator[list[float]]:
        while True:
            yield [chance.lognormvariate(0, deviation) for _ in range(LABELS)]

    return factors


def with_outliers(chance: random.Random) -> Iterator[list[float]]:
    """One run in ten is slow as a whole, and one label in twenty by itself."""
    for factors in plain(0.03)(chance):
        whole = chance.uniform(1.1, 2) if chance.random() < 0.1 else 1
        yield [
            f * whole * (chance.uniform(1.1, 2) if chance.random() < 0.05 else 1) for f in factors
        ]


def drifting(chance: random.Random) -> Iterator[list[float]]:
    """The machine's speed wanders by 4%, and remembers 70% of the run before."""
    drift = chance.gauss(0, 0.04)
    for factors in plain(0.02)(chance):
        drift = 0.7 * drift + chance.gauss(0, 0.04 * math.sqrt(1 - 0.7**2))
        yield [factor * math.exp(drift) for factor in factors]


def made_up(factors: list[float]) -> Profile:
    times = [factor / (1 + i) for i, factor in enumerate(factors)]
    nodes = [
        {"parent": None, "kind": "for", "name": f"k{i}", "calls": 100, "time": t, "self": t}
        for i, t in enumerate(times)
    ]
    return {"format": "kscope-profile", "version": 1, "elapsed": sum(times), "nodes": nodes}


def slowed(profile: Profile, label: str, factor: float) -> Profile:
    """With every call of one label longer, and the time without a core growing with the run."""
    copy: Profile = json.loads(json.dumps(profile))
    durations = copy.get("tables", {}).get("durations", {"columns": [], "rows": []})
    for row in durations["rows"]:
        if copy["nodes"][row[durations["columns"].index("node")]]["name"] == label:
            row[durations["columns"].index("time")] *= factor
    for rank in (ranks := copy.get("tables", {}).get("ranks", {"rows": []}))["rows"]:
        share = (
            sum(node["time"] for node in copy["nodes"] if node["name"] == label)
            / copy["elapsed_sum"]
        )
        for column in ("elapsed", "kernels", "descheduled"):
            rank[ranks["columns"].index(column)] *= 1 + share * (factor - 1)
    for node in copy["nodes"]:
        if node["name"] != label:
            continue
        more = node["time"] * (factor - 1)
        node["self"] += more
        copy["elapsed"] += more / copy.get("ranks", 1)
        while node:
            node["time"] += more
            node = node["parent"] is not None and copy["nodes"][node["parent"]]
    return copy


def changes_in(kscope: Path, histories: list[list[Profile]]) -> list[list[Profile]]:
    with tempfile.TemporaryDirectory() as folder:
        for number, history in enumerate(histories):
            for night, profile in enumerate(history):
                path = Path(folder, f"{number}-{night}.json")
                write(path, profile, night, history=str(number), commit=f"c{night}")
        flags = ("--by", "commit", "--format", "json", "--threshold", "100")
        found = json.loads(study(kscope, folder, *flags))
    assert len(found["series"]) == len(histories)
    return [series["changes"] for series in found["series"]]


def score(kscope: Path, title: str, histories: list[list[Profile]], label: str) -> None:
    """Each history as it is, and with one label slower from its middle on."""
    found, middle = changes_in(kscope, histories), len(histories[0]) // 2
    counts = [
        sum(any(change["confirmed"] == sort for change in changes) for changes in found)
        for sort in (True, False)
    ]
    for factor in (1.15, 1.5):
        planted = [h[:middle] + [slowed(p, label, factor) for p in h[middle:]] for h in histories]
        places = [
            {
                change["point"]
                for change in changes
                if change["name"] == label and change["confirmed"]
            }
            for changes in changes_in(kscope, planted)
        ]
        counts += [sum(bool(at) for at in places), sum(f"c{middle}" in at for at in places)]
    print("".join(f"{count:9}" for count in (len(histories), len(histories[0]), *counts)), title)


def change_points(kscope: Path, paths: list[Path], count: int) -> None:
    titles = ("studies", "runs", "alarms", "hints", "15%", "at run", "50%", "at run")
    print("".join(f"{title:>9}" for title in titles))
    noises = {"2%": plain(0.02), "10%": plain(0.1), "outliers": with_outliers, "drift": drifting}
    chance = random.Random(1)
    for title, noise in {} if paths else noises.items():
        for length in (8, 30, 100):
            streams = [noise(chance) for _ in range(count)]
            score(kscope, title, [[made_up(next(s)) for _ in range(length)] for s in streams], "k1")
    if not paths:
        return
    runs = sorted((json.loads(path.read_text()) for path in paths), key=lambda run: run["date"])
    label = max(runs[0]["nodes"], key=lambda node: node["self"])["name"]
    low, middle, high = statistics.quantiles([run["elapsed"] for run in runs])
    title = f"real runs, with quartiles {low / middle - 1:+.0%} and {high / middle - 1:+.0%}"
    for length in (8, 30, 100):
        starts = range(0, len(runs) - length + 1, length)
        if starts:
            score(kscope, title, [runs[start : start + length] for start in starts], label)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "changes"])
    parser.add_argument(
        "profiles", nargs="*", type=Path, help="for changes: runs of one unchanged program"
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument(
        "--count", type=int, help="of profiles (1000), or of made-up histories (100)"
    )
    options = parser.parse_args()
    kscope = options.build / "bin/kscope"
    if options.what == "changes":
        change_points(kscope, options.profiles, options.count or 100)
    elif options.profiles:
        speed(kscope, options.profiles, options.count or 1000)
    else:
        parser.error("speed needs real profiles to copy")


if __name__ == "__main__":
    main()
