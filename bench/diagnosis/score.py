#!/usr/bin/env python3
"""Scores the default report's findings on programs with one known fault, and on their twins.

With --programs it first runs the cases that are built there. Without, it scores saved runs again.
"""

import argparse
import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import CASES, Case
from runs import VARIANTS, RunError, output_of, record

TOLERANCE = 0.25
Finding = dict[str, Any]


@dataclass
class Score:
    case: Case
    first: str = "nothing"
    is_named: bool = False
    is_twin_clear: bool = True
    in_twin: tuple[str, ...] = ()
    gains: str = ""
    is_bound: bool = False
    is_close: bool = False
    is_gain_right: bool | None = None  # unknown without a named cause, or without timed runs


def findings_of(kscope: Path, profile: Path) -> list[Finding]:
    answers = output_of([str(kscope), "report", str(profile), "--format", "answers"])
    return list(json.loads(answers)["findings"])


def peak_of(profile: Path) -> float:
    return float(sum(space["peak"] for space in json.loads(profile.read_text())["memory"]))


def judge_gain(score: Score, first: Finding, costs: dict[str, list[float]]) -> None:
    """A bound fails if the gain exceeds it however the runs are paired, its own run included."""
    faulty, mended = costs["faulty"], costs["mended"]
    least = min(faulty + costs.get("faulty, profiled", [])) - max(mended)
    stated, scale, unit = (
        (first["bytes"], 1e-6, "MB") if "bytes" in first else (first["gain"], 1e3, "ms")
    )
    real = statistics.median(faulty) - statistics.median(mended)
    score.is_bound = first["gain_is_upper_bound"]
    score.is_close = abs(stated - real) <= TOLERANCE * real
    score.is_gain_right = least <= stated if score.is_bound else score.is_close
    word = "up to" if score.is_bound else "about"
    score.gains = f"{word} {stated * scale:.0f} {unit} | {real * scale:.0f} {unit}"


def score_of(case: Case, kscope: Path, folder: Path, ignored: set[str]) -> Score:
    saved = json.loads((folder / f"{case.name}.json").read_text())
    profiles = [folder / f"{case.name}.{variant}.json" for variant in VARIANTS]
    found, in_twin = (
        [one for one in findings_of(kscope, profile) if one["code"] not in ignored]
        for profile in profiles
    )
    causes = case.causes.split()
    score = Score(case, in_twin=tuple(one["code"] for one in in_twin))
    score.is_twin_clear = not set(score.in_twin) & {*causes, *(one["code"] for one in found[:1])}
    if not found:
        return score
    first = found[0]
    site = first["sites"][0] if first["sites"] else {}
    file, line = Path(site.get("file", "")).name, site.get("line")
    is_there = not saved["lines"] or (file == f"{case.name}.cpp" and line in saved["lines"])
    score.first = f"`{first['code']}`" + (
        "" if is_there else f" at {file}:{line}" if line else ", no line"
    )
    score.is_named = first["code"] in causes and is_there
    if score.is_named and "bytes" in first:
        judge_gain(
            score, first, {"faulty": [peak_of(profiles[0])], "mended": [peak_of(profiles[1])]}
        )
    elif score.is_named and saved.get("faulty"):
        judge_gain(score, first, saved)
    return score


def misses_of(score: Score) -> list[str]:
    checks = {"name": score.is_named, "twin": score.is_twin_clear, "gain": score.is_gain_right}
    return [check for check, holds in checks.items() if holds is False]


def print_scores(scores: list[Score]) -> None:
    print("| Case | Area | First finding | Stated gain | Real gain | In the twin | Missed |")
    print("|---|---|---|---|---|---|---|")
    for one in scores:
        print(
            f"| `{one.case.name}` | {one.case.area} | {one.first} | {one.gains or ' | '} "
            f"| {', '.join(f'`{code}`' for code in one.in_twin)} | {', '.join(misses_of(one))} |"
        )
    count = len(scores)
    print(f"\nCause and line named first: {sum(one.is_named for one in scores)} of {count}")
    print(f"Twins without that finding: {sum(one.is_twin_clear for one in scores)} of {count}")
    for is_bound, title in ((False, "Estimates within 25%"), (True, "Upper bounds that hold")):
        gains = [one for one in scores if one.gains and one.is_bound == is_bound]
        close = f"; {sum(one.is_close for one in gains)} are within 25%" if is_bound else ""
        if gains:
            print(
                f"{title}: {sum(bool(one.is_gain_right) for one in gains)} of {len(gains)}{close}"
            )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, help="a build folder of bench/diagnosis")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each, without kscope")
    parser.add_argument(
        "--check",
        action="store_true",
        help="only the quick cases, untimed and allowing for other load; exits with 1 on a miss",
    )
    parser.add_argument("kscope", type=Path)
    parser.add_argument("folder", type=Path, help="for the runs")
    parser.add_argument("names", nargs="*", metavar="CASE")
    given = parser.parse_args()
    if unknown := set(given.names) - {case.name for case in CASES}:
        parser.error(f"there is no case {min(unknown)}")
    if given.repeats < 0:
        parser.error("--repeats cannot be negative")
    if not given.kscope.is_file():
        parser.error(f"there is no command {given.kscope}")
    return given


def main() -> int:
    given = parse_arguments()
    kscope, folder = given.kscope.resolve(), given.folder.resolve()
    cases = [case for case in CASES if not given.names or case.name in given.names]
    if given.check:
        cases = [case for case in cases if case.is_quick]
    elif not given.names:
        cases = [
            case
            for case in cases
            if (
                given.programs / case.name if given.programs else folder / f"{case.name}.json"
            ).exists()
        ]
    if not cases:
        print(f"score.py: no case was found in {given.programs or folder}", file=sys.stderr)
        return 2
    scores = []
    for case in cases:
        try:
            if given.programs:
                folder.mkdir(parents=True, exist_ok=True)
                repeats = 0 if given.check else given.repeats
                record(case, kscope, given.programs.resolve(), folder, repeats)
            scores.append(score_of(case, kscope, folder, {"descheduled"} if given.check else set()))
        except (RunError, OSError) as error:
            print(f"score.py: {case.name}: {error}", file=sys.stderr)
    print_scores(scores)
    if len(scores) < len(cases):
        return 2
    return int(given.check and any(misses_of(one) for one in scores))


if __name__ == "__main__":
    sys.exit(main())
