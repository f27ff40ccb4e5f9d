"""Runs a case and its twin, and saves what the scorer needs."""

import json
import math
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from cases import Case

VARIANTS = ("faulty", "mended")
LONGEST_RUN = 120
# Every case runs on one machine.
LOCAL_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "HYDRA_IFACE": "lo",
}


class RunError(Exception):
    pass


def output_of(command: list[str], **variables: str) -> str:
    """In an empty folder, and with none of the caller's settings for kscope or OpenMP."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("KSCOPE_", "OMP_"))}
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                ["timeout", "-k", "5", str(LONGEST_RUN), *command],
                cwd=folder,
                env=LOCAL_MPI | inherited | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
        except OSError as error:
            raise RunError(str(error)) from error
    if done.returncode:
        raise RunError(f"{' '.join(command)} ended with {done.returncode}: {done.stderr[-1000:]}")
    return done.stdout


def run(case: Case, variant: str, programs: Path, profiler: list[str]) -> tuple[float, float]:
    """The seconds and the result that the program prints."""
    cpus = len(os.sched_getaffinity(0))
    workers = min(cpus, 4)
    start = case.start[VARIANTS.index(variant)].format(
        workers=workers, cpus=cpus, half=max(cpus // 2, 1)
    )
    own = programs / f"{case.name}-{variant}"
    program = own if own.exists() else programs / case.name
    threads = {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false"}
    if case.name.startswith("threads_"):
        threads = {
            "OMP_NUM_THREADS": str(workers),
            "OMP_PROC_BIND": "spread",
            "OMP_PLACES": "cores",
        }
    seconds, result = output_of(
        [*start.split(), *profiler, str(program), variant], **threads
    ).split()
    return float(seconds), float(result)


def marked_lines(case: Case) -> list[int]:
    lines = (Path(__file__).parent / "cases" / f"{case.name}.cpp").read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if line.endswith("// FAULT")]


def record(case: Case, kscope: Path, programs: Path, folder: Path, repeats: int) -> None:
    """The twins take turns, so that a drift in the machine's speed hits both."""
    seconds: dict[str, list[float]] = defaultdict(list)
    results = []
    (folder / f"{case.name}.json").unlink(missing_ok=True)
    for turn in range(repeats + 1):
        for variant in VARIANTS:
            profile = folder / f"{case.name}.{variant}.json"
            is_profiled = turn == (repeats + 1) // 2
            profiler = [str(kscope), "run", "-o", str(profile)] if is_profiled else []
            taken, result = run(case, variant, programs, profiler)
            results.append(result)
            seconds[f"{variant}, profiled" if is_profiled else variant].append(taken)
    if not math.isclose(min(results), max(results), rel_tol=1e-9):
        raise RunError(f"the twins' results differ: {results}")
    (folder / f"{case.name}.json").write_text(json.dumps({"lines": marked_lines(case), **seconds}))
