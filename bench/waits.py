#!/usr/bin/env python3
"""Compares the waiting that kscope finds with what the planted program measures itself.

It needs an idle core for each rank.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

CASES = [
    "host allreduce",
    "host receive",
    "host waitall",
    "host poll",
    "host large",
    "kernels allreduce",
    "turns allreduce",
    "turns waitall",
    "kernel-turns allreduce",
    "none allreduce",
    "none large",
    "none small",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launcher", default="mpirun -np 4")
    parser.add_argument("--steps", default="200")
    parser.add_argument("kscope")
    parser.add_argument("planted", help="tests/programs/planted_ompi-c or planted_mpich of a build")
    given = parser.parse_args()
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            profile = Path(folder, "p.json")
            program = [*shlex.split(given.launcher), given.planted, *case.split(), given.steps]
            printed = subprocess.check_output(
                [given.kscope, "run", "-q", "-o", profile, *program], timeout=120
            )
            report = subprocess.check_output([given.kscope, "report", profile, "--format=answers"])
        answers = json.loads(report)
        true = statistics.mean(map(float, printed.split())) / answers["account"]["elapsed"]
        found = answers["account"]["mpi_wait"] / answers["account"]["elapsed"]
        findings = [
            f"{one['code']} {one['ranks']} {[site['function'] for site in one['sites']]}"
            for one in answers["findings"]
        ]
        print(f"{case:24} true {true:6.1%}  found {found:6.1%}  {'; '.join(findings)}")


if __name__ == "__main__":
    main()
