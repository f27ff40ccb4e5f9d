#!/usr/bin/env python3
"""Runs real Kokkos under one of timemory's library names, and checks its values or why there are none."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TOUCHED_MB = 4096 * os.sysconf("SC_PAGESIZE") / 1e6
# The kernel that moves each component, and the least and the most that it can show.
KNOWN = {
    "wall": ("nap", 0.02, 60),
    "cpu": ("burn", 0.04, 0.08),
    "cpu_util": ("nap", 0, 99),
    "trip_count": ("burn", 1, 1),
    "peak_rss": ("touch", 0.8 * TOUCHED_MB, 1.3 * TOUCHED_MB),
    "page_rss": ("touch", 0.8 * TOUCHED_MB, 1.3 * TOUCHED_MB),
    "virtual_memory": ("touch", TOUCHED_MB, 1.1 * TOUCHED_MB),
    "current_peak_rss": ("touch", TOUCHED_MB, 2000),
    "vol_cxt_swch": ("nap", 20, 60),
    "prio_cxt_swch": ("burn", 0, 1000),
    "page-faults": ("touch", 4096, 4800),
}
TIMERS, MEMORY = "cpu cpu_util", "peak_rss page_rss virtual_memory"
COMPONENTS = {
    "": "peak_rss",
    "filter": "",
    "trip_count": "trip_count",
    "timers": TIMERS,
    "memory": f"{MEMORY} current_peak_rss",
    "timers_memory": f"{TIMERS} {MEMORY}",
    "context_switch": "vol_cxt_swch prio_cxt_swch",
    "papi": "page-faults",
}
EVENTS = {
    "flops": "DP_OPS SP_OPS",
    "roofline": "DP_OPS SP_OPS L3_TCM",
    "instructions": "TOT_INS LD_INS SR_INS",
    "cache_misses": "L1_TCM L2_TCM L3_TCM",
    "tlb": "TLB_DM TLB_IM TLB_TL TLB_SD",
    "branching": "BR_UCN BR_CN BR_TKN BR_NTK BR_MSP BR_PRC BR_INS",
    "stalls": "MEM_SCY MEM_RCY MEM_WCY RES_STL FP_STAL",
    **{f"l{n}_misses": f"L{n}_DCM L{n}_ICM L{n}_TCM L{n}_LDM L{n}_STM" for n in (1, 2, 3)},
    **{f"l{n}_total": f"L{n}_TCM L{n}_TCH L{n}_TCA L{n}_TCR L{n}_TCW" for n in (1, 2, 3)},
}
# What a forwarding tool leaves behind or prints, or else says.
FORWARDED = {
    "ompt": r"openmp is off: .*OMP_TOOL_LIBRARIES",
    "caliper": r"burn|caliper is off: .+",
    "likwid": r"likwid is off: .*likwid-perfctr",
    "gperftools": r"saved the kernels' CPU samples|gperftools is off: .+",
}


def sums(folder, label):
    """By kernel, from the JSON file, which the text table must agree with."""
    (component,) = json.loads((folder / f"{label}.json").read_text())["timemory"].values()
    found = {
        row["prefix"].split("/")[-1]: row["stats"]["sum"] for row in component["ranks"][0]["graph"]
    }
    rows = [
        line.split("|")
        for line in (folder / f"{label}.txt").read_text().splitlines()
        if ">>>" in line
    ]
    assert {row[1].strip().split("/")[-1] for row in rows} == set(found)
    assert all(
        abs(float(row[6]) - found[row[1].strip().split("/")[-1]]) <= 1e-6 * (1 + float(row[6]))
        for row in rows
    )
    return found


def is_explained(name, errors):
    return re.search(rf"^Not measured: (.*, )?{name}(, .*)?: .+; .+", errors, re.M)


def check_counters(folder, suffix, errors):
    for event in EVENTS[suffix.removeprefix("cpu_").removesuffix("_wall_rate")].split():
        name = f"PAPI_{event}"
        if is_explained(name, errors):
            assert not (folder / f"{name}.txt").exists()
            continue
        count = sums(folder, name)["burn"]
        assert count > 1e6 or event not in ("TOT_INS", "LD_INS", "BR_INS")
        if suffix.endswith("_wall_rate"):
            rate, wall = sums(folder, f"{name}_per_sec")["burn"], sums(folder, "wall")["burn"]
            assert abs(rate * wall - count) <= 1e-6 * abs(count)


def check(build, library, scratch):
    suffix = library.removesuffix(".so").partition("timemory")[2].lstrip("_")
    path = str(build / "lib" / library)
    env = {
        name: value
        for name, value in os.environ.items()
        if not re.match("KSCOPE|KOKKOS|PAPI|TIMEMORY", name)
    }
    env |= {
        "KOKKOS_TOOLS_LIBS": path,
        "KOKKOS_PROFILE_LIBRARY": path,
        "OMP_WAIT_POLICY": "passive",
        "XDG_CACHE_HOME": str(scratch),
    }
    env |= {
        "papi": {"PAPI_EVENTS": "page-faults"},
        "caliper": {"CALI_CONFIG": "runtime-report"},
    }.get(suffix, {})
    command = [build / "tests/programs/known_work", "burn", "touch", "nap", "_hidden"]
    done = subprocess.run(
        command, env=env, cwd=scratch, capture_output=True, text=True, timeout=100
    )
    print(done.stderr)
    assert done.returncode == 0
    (folder,) = scratch.glob("timemory-*-output/*")
    assert ("_hidden" in sums(folder, "wall")) == (suffix != "filter")
    if suffix.startswith("cpu_"):
        check_counters(folder, suffix, done.stderr)
        assert suffix != "cpu_roofline" or re.search(
            "saved the roofline|no roofline plot: .+", done.stderr
        )
    elif suffix in FORWARDED:
        assert re.search(FORWARDED[suffix], done.stderr)
    labels = COMPONENTS[suffix] if suffix not in FORWARDED and not suffix.startswith("cpu_") else ""
    for label in ["wall", *labels.split()]:
        kernel, least, most = KNOWN[label]
        assert is_explained(label, done.stderr) or least <= sums(folder, label)[kernel] <= most, (
            label
        )


if __name__ == "__main__":
    if not Path(sys.argv[1], "tests/programs/known_work").exists():
        print("SKIPPED: known_work was not built: it needs Kokkos and OpenMP")
        sys.exit(77)
    with tempfile.TemporaryDirectory() as temporary:
        check(Path(sys.argv[1]).resolve(), sys.argv[2], Path(temporary))
