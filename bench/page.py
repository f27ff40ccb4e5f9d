#!/usr/bin/python3
"""Times the HTML report of a large made-up profile in headless Chromium."""

import argparse
import importlib
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 7
TABLE = "report.view.tables[0]"
FLAME = "report.view.flame()"
RANGE = "report.views[0].range"
WINDOWS = 128
PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"

# What is timed: a script that prepares, and one that acts.
ACTIONS = {
    "unfold every node": (
        "report.go('Call tree')",
        f"{TABLE}.rows.unfolded.fill(1); {TABLE}.refresh()",
    ),
    "zoom out to the whole run": (f"{FLAME}.zoom(0)", f"{FLAME}.zoom({FLAME}.tree.root)"),
    "scroll": ("", f"{TABLE}.element.scrollTop += 100000"),
    "sort the tree by calls": ("", f"{TABLE}.sortBy(4)"),
    "search, every node matching": (
        "report.box.value = 'x'; report.search()",
        "report.box.value = 'e'; report.search()",
    ),
    "sort the kernels by name": ("report.go('Kernels')", f"{TABLE}.sortBy(0)"),
    "draw the heat map": (
        "report.go('Ranks')",
        "document.querySelector('.choices button').click()",
    ),
    "choose a part of the run": (f"{RANGE}.clear()", f"{RANGE}.choose(10, 90)"),
}


def rank_windows(ranks: int, window: float) -> dict[str, object]:
    chance = random.Random(2)
    rows = [
        [at, rank, window, *(window * most * chance.random() for most in (0.5, 0.1, 0.3)), 1e9 + at]
        for rank in range(ranks)
        for at in range(WINDOWS)
    ]
    columns = ["window", "rank", "elapsed", "kernels", "copies", "mpi", "rss"]
    return {"columns": columns, "rows": rows}


def write_profile(path: Path, count: int, ranks: int) -> None:
    """A random tree whose leaves are kernels, with every label different."""
    chance = random.Random(1)
    parents = [chance.randrange(at // 8 + 1) if at else None for at in range(count)]
    callers = set(parents)
    own = [chance.paretovariate(1.1) * 1e-4 for _ in parents]
    total = own.copy()
    for at in reversed(range(count)):
        if (parent := parents[at]) is not None:
            total[parent] += total[at]
    nodes = [
        {
            "parent": parents[at],
            "kind": "region" if at in callers else "for",
            "name": f"Solver::level{chance.randrange(100)}::step{at}",
            "calls": chance.randrange(1, 1000),
            "time": total[at],
            "self": own[at],
        }
        for at in range(count)
    ]
    elapsed = total[0] / ranks
    heading = {"format": "kscope-profile", "version": 1, "run_id": "r", "elapsed": elapsed}
    job = {
        "ranks": ranks,
        "rank_ids": f"0-{ranks - 1}",
        "world_size": ranks,
        "elapsed_sum": total[0],
    }
    window = elapsed / WINDOWS
    tables = {"window": window, "tables": {"rank_windows": rank_windows(ranks, window)}}
    path.write_text(json.dumps(heading | job | tables | {"nodes": nodes}))


def print_times(what: str, milliseconds: list[float]) -> None:
    print(f"{statistics.median(milliseconds):7.0f} {max(milliseconds):7.0f}  {what}")


def measure(page: Path) -> None:
    """Each time runs until the next frame has been painted."""
    sys.path.insert(0, str(ROOT / "tests"))
    browser = importlib.import_module("browser").Browser(page.parent / "chromium")
    try:
        loads = []
        for _ in range(ROUNDS):
            browser.open(page.as_uri())
            loads.append(browser(f"(async () => {{ {PAINTED}; return performance.now() }})()"))
        print(" median slowest  milliseconds")
        print_times("load", loads)
        for what, (prepare, act) in ACTIONS.items():
            script = f"""(async () => {{ {prepare}; {PAINTED}; const start = performance.now();
                {act}; {PAINTED}; return performance.now() - start }})()"""
            print_times(what, [browser(script) for _ in range(ROUNDS)])
    finally:
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--ranks", type=int, default=1024, help="two or more")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        profile, page = Path(folder, "profile.json"), Path(folder, "page.html")
        write_profile(profile, options.nodes, options.ranks)
        start = time.monotonic()
        command = [options.build / "bin/kscope", "report", "--format", "html", "-o", page, profile]
        subprocess.run(command, check=True)
        seconds, megabytes = time.monotonic() - start, page.stat().st_size / 1e6
        print(f"{options.nodes} nodes, {options.ranks} ranks")
        print(f"{megabytes:.1f} MB, written in {seconds:.1f} s")
        measure(page)


if __name__ == "__main__":
    main()
