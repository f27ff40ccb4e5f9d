"""The drop-in for the Kokkos Tools profiler."""

import os
import re
from pathlib import Path

import pytest
from support import FAULTS, strict_json, write_profile

LIBRARY = "libkp_space_time_stack.so"
STEPS = "region|A;for|1|slow;sleep|50000;/for;for|1|quick;/for;/region"
COLUMNS = "<average time> <percent of total time> <percent time in Kokkos> <percent MPI imbalance>"
RULE = "=" * 19


def test_the_whole_layout(ks):
    route = {"to_space": "Cuda", "to_label": "d", "from_space": "Host", "from_label": "h"}
    nodes = [
        (None, "region", "A", 2, 8, 1.5),
        (0, "reduce", "N2ns3SumE", 10, 4, 4),
        (0, "copy", "d [Cuda] <- h [Host]", 5, 2, 1, route),
        (2, "for", "Dot", 5, 1, 1),
        (0, "fence", "wait", 1, 0.5, 0.5),
        (None, "scan", "late", 1, 0.25, 0.25),
    ]
    held = [{"name": "x", "node": 0, "bytes": 1536}, {"name": "y", "node": None, "bytes": 512}]
    memory = [
        {"space": "Host", "peak": 2048, "live": 0, "at_peak": held},
        {"space": "CudaHostPinned", "peak": 1024, "live": 0},
    ]
    write_profile("p.json", nodes, memory=memory, peak_rss={"min": 0, "max": 5120})

    def block(title, kilobytes, holders=""):
        return f"KOKKOS {title} SPACE:\n{RULE}\nMAX MEMORY ALLOCATED: {kilobytes} kB\nALLOCATIONS AT TIME OF HIGH WATER MARK:\n{holders}\n"

    blocks = block("HOST", "2.0", "  75.0% A/x\n  25.0% y\n")
    blocks += "".join(block(title, "0.0") for title in ("CUDA", "HIP", "SYCL", "OpenMPTarget"))
    blocks += block("CudaHostPinned", "1.0")
    assert (
        ks("report", "p.json", "--format=space-time-stack").stdout
        == f"""
BEGIN KOKKOS PROFILING REPORT:
TOTAL TIME: 10 seconds
TOP-DOWN TIME TREE:
{COLUMNS} <remainder> <kernels per second> <number of calls> <name> [type]
{RULE}
|-> 8.00e+00 sec 80.0% 75.0% 0.0% 25.0% 2.50e+00 2 A [region]
|   |-> 4.00e+00 sec 40.0% 100.0% 0.0% ------ 10 ns::Sum [reduce]
|   |-> 2.00e+00 sec 20.0% 100.0% 0.0% ------ 5 "d"="h" (HOST->CUDA) [copy]
|       |-> 1.00e+00 sec 10.0% 100.0% 0.0% ------ 5 Dot [for]
|-> 2.50e-01 sec 2.5% 100.0% 0.0% ------ 1 late [scan]

BOTTOM-UP TIME TREE:
{COLUMNS} <number of calls> <name> [type]
{RULE}
|-> 4.00e+00 sec 40.0% 100.0% 0.0% ------ 10 ns::Sum [reduce]
|   |-> 4.00e+00 sec 40.0% 100.0% 0.0% ------ 10 A [region]
|-> 2.00e+00 sec 20.0% 0.0% 0.0% ------ 2 A [region]
|-> 1.00e+00 sec 10.0% 100.0% 0.0% ------ 5 "d"="h" (HOST->CUDA) [copy]
|   |-> 1.00e+00 sec 10.0% 100.0% 0.0% ------ 5 A [region]
|-> 1.00e+00 sec 10.0% 100.0% 0.0% ------ 5 Dot [for]
|   |-> 1.00e+00 sec 10.0% 100.0% 0.0% ------ 5 "d"="h" (HOST->CUDA) [copy]
|       |-> 1.00e+00 sec 10.0% 100.0% 0.0% ------ 5 A [region]
|-> 2.50e-01 sec 2.5% 100.0% 0.0% ------ 1 late [scan]

{blocks}Host process high water mark memory consumption: 5 kB

END KOKKOS PROFILING REPORT.
"""
    )


@pytest.mark.parametrize("library", [LIBRARY, "kp_space_time_stack.so"])
def test_under_real_kokkos(ks, library):
    done = ks.load_into(library, ks.program("play"), "--kokkos-tools-args=0", "everything")
    assert done.stdout.startswith("sum 81000\n\nBEGIN KOKKOS PROFILING REPORT:\n")
    assert re.search(r"------ 5 Dot \[reduce\]", done.stdout)
    assert "% outer/a\n" in done.stdout
    assert "kscope" not in done.stderr
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("arguments", "shown"), [("", False), ("0", True), ("./app 0", True), ("5", False)]
)
def test_the_threshold_argument(ks, arguments, shown):
    report = ks.replay_into(
        LIBRARY, STEPS.replace("50000", "300000"), env={"KOKKOS_TOOLS_ARGS": arguments}
    ).stdout
    assert " slow [for]" in report
    assert (" quick [for]" in report) == shown


def test_the_json_export_replaces_the_report(ks):
    assert (
        ks.replay_into(
            LIBRARY, STEPS, env={"KOKKOS_PROFILE_EXPORT_JSON": "", "KOKKOS_TOOLS_ARGS": 5}
        ).stdout
        == ""
    )
    region, kernel = strict_json(Path("noname.json").read_text())["space-time-stack-data"]
    assert (region["name"], region["kernel-type"], region["number-of-calls"]) == ("A", "region", 1)
    assert (kernel["name"], kernel["parent-id"], kernel["remainder"]) == (
        "slow",
        region["id"],
        "N/A",
    )
    assert kernel["average-time"] >= 0.05


def test_a_link_from_another_folder_under_another_name(ks, tmp_path):
    Path("mine.so").symlink_to(ks.build / "lib" / LIBRARY)
    assert "BEGIN KOKKOS" in ks.replay_into(tmp_path / "mine.so", STEPS).stdout


def test_faults_go_to_standard_error_and_a_crash_still_reports(ks):
    done = ks.replay_into(LIBRARY, FAULTS / "unclosed-region.events")
    assert "END KOKKOS" in done.stdout
    assert "unclosed-region" in done.stderr
    crashed = ks.replay(FAULTS / "killed.events", "--tools=space_time_stack", status=137)
    assert "100.0% A/big" in crashed.stdout
    assert "Running: A > fatal" in crashed.stderr
