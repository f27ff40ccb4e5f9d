"""The caliper, likwid and gperftools tools."""

import ctypes
import re
from collections import Counter
from pathlib import Path

import pytest
from support import installed, said, strict_json

OPENMP = 1 << 24 | 1
FILES = {"caliper": "libcaliper.so", "likwid": "liblikwid.so.5", "gperftools": "libprofiler.so.0"}


def need_library(file):
    try:
        ctypes.CDLL(file)
    except OSError:
        pytest.skip(f"{file} is not on the library path")


def forward(ks, tool, stream, **env):
    return ks.replay_into("libkscope.so", stream, env={"KSCOPE_TOOLS": tool} | env)


@pytest.mark.parametrize(
    ("tool", "remedy"),
    [("caliper", "LD_LIBRARY_PATH"), ("likwid", "likwid-perfctr"), ("gperftools", "install")],
)
def test_unusable_library_costs_one_line(ks, tool, remedy):
    if tool == "caliper" and ks.found_caliper():
        pytest.skip("this build has found a real Caliper")
    # The loader gives up at an empty file, and so does not reach an installed one.
    for name in (FILES[tool], FILES[tool].split(".")[0] + ".so", "libcaliper.so.2"):
        Path(name).touch()
    done = forward(ks, tool, "for|1|k;/for;say|ran on", LD_LIBRARY_PATH=Path.cwd())
    (line,) = said(done)
    assert line.startswith(f"kscope: {tool} is off: ")
    assert remedy in line
    assert "ran on" in done.stdout


@pytest.fixture
def caliper(ks):
    if not ks.found_caliper():
        need_library(FILES["caliper"])
    return {
        "CALI_SERVICES_ENABLE": "event,trace,report",
        "CALI_REPORT_CONFIG": "select *,count() where event.end#region group by path format json",
        "CALI_REPORT_FILENAME": "cali.json",
    }


def regions():
    return {row["path"]: row["count"] for row in strict_json(Path("cali.json").read_text())}


def test_caliper_sees_a_real_program(ks, caliper):
    ks.run("--tools=caliper", ks.program("forwarding/burner"), env=caliper)
    assert regions().items() >= {"step": 1, "step/own": 1, "step/shared": 1}.items()


@pytest.mark.parametrize("ending", ["", ";exit|0"])
def test_caliper_gets_nested_regions_only(ks, caliper, ending):
    stream = "section|s;region|r;start|0;for|1|k;/for;for|1|k;/region;stop|0;fence|1|f;/fence"
    done = forward(ks, "caliper", stream + ";/region;for|1|;/for" + ending, **caliper)
    assert regions() == {"r": 1, "r/k": 2, "f": 1, "(empty label)": 1}
    assert "CALIPER" not in done.stderr


def test_real_likwid_loads_and_wants_its_launcher(ks):
    need_library(FILES["likwid"])
    assert said(forward(ks, "likwid", "for|1|k;/for")) == [
        "kscope: likwid is off: start the job with likwid-perfctr -m -C CPUS -g GROUP"
    ]


def test_real_likwid_counts(ks):
    perfctr = (installed("likwid-perfctr"), "-C", "N:0", "-g", "CLOCK")
    trial = ks.execute(*perfctr, "true", status=None)
    if ks.sanitizers or trial.returncode or "Runtime" not in trial.stdout:
        pytest.skip(f"likwid-perfctr cannot count here: {trial.stderr.strip() or 'sanitizers'}")
    done = ks.execute(
        *perfctr, "-m", ks.command, "run", "--tools=likwid", ks.program("forwarding/burner")
    )
    assert "Region for.own" in done.stdout


@pytest.fixture
def likwid(ks):
    Path(FILES["likwid"]).symlink_to(ks.program("forwarding/libmade_up_likwid.so"))
    return {"LD_LIBRARY_PATH": Path.cwd(), "LIKWID_FILEPATH": "unused"}


def markers():
    return [tuple(line.split()) for line in Path("calls.txt").read_text().splitlines()]


@pytest.mark.parametrize("ending", ["", ";exit|0"])
def test_likwid_markers(ks, likwid, ending):
    forward(ks, "likwid", "region|r;region|r;reduce|1|k;/reduce;/region;/region" + ending, **likwid)
    assert [f"{call} {tag}" for call, tag, _ in markers()] == [
        *("init -", "thread -", "start region.r", "start reduce.k"),
        *("stop reduce.k", "stop region.r", "close -"),
    ]


def test_likwid_tags_are_safe_and_distinct(ks, likwid):
    labels = ["a b", "a,b", "a_b", "x" * 200, "x" * 201, "Lib::Fill", "refused", "refused"]
    done = forward(ks, "likwid", ";".join(f"for|1|{label};/for" for label in labels), **likwid)
    tags = {tag for call, tag, _ in markers() if call == "start"}
    assert len(tags) == len(set(labels))
    assert any(tag.startswith("for.Lib__Fill.") for tag in tags)
    assert all(re.fullmatch(r"for\.[\w.]{1,90}", tag) for tag in tags)
    assert len(said(done)) == 1


@pytest.mark.parametrize("runtime", ["libgomp.so.1", "libomp.so.5"])
def test_likwid_marks_openmp_workers(ks, likwid, runtime):
    need_library(runtime)
    stream = f"region|r;for|{OPENMP}|team;/for;for|1|serial;/for;/region"
    preloaded = {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
    forward(ks, "likwid", stream, OMP_NUM_THREADS=3, **likwid, **preloaded)
    starts, stops, threads = (
        {mark[1:] for mark in markers() if mark[0] == call} for call in ("start", "stop", "thread")
    )
    assert starts == stops
    assert Counter(tag for tag, _ in starts) == {"region.r": 3, "for.team": 3, "for.serial": 1}
    assert len(threads) == 3


def test_gperftools_samples_only_inside_kernels(ks):
    need_library(FILES["gperftools"])
    pprof, burner = installed("google-pprof"), ks.program("forwarding/burner")
    done = ks.run("--tools=gperftools", "--run-id=r", burner, env={"CPUPROFILE_FREQUENCY": 250})
    assert "samples as kscope-burner-r.prof" in done.stderr
    listing = ks.execute(pprof, "--text", burner, "kscope-burner-r.prof").stdout
    assert set(re.findall(r"\bburn_\w+", listing)) == {"burn_in_kernel", "burn_on_worker"}


def test_gperftools_files(ks):
    need_library(FILES["gperftools"])
    rank = {"OMPI_COMM_WORLD_RANK": 1, "OMPI_COMM_WORLD_SIZE": 2}
    for ending, env in (("", {}), (";exit|0", {}), ("", rank)):
        forward(ks, "gperftools", "for|1|k;/for" + ending, KSCOPE_RUN_ID="r", **env)
    for name in ("r", "r-2", "r.1"):
        assert b"libprofiler" in Path(f"kscope-replay-{name}.prof").read_bytes()  # its last part
    assert "unset CPUPROFILE" in forward(ks, "gperftools", "for|1|k;/for", CPUPROFILE="x").stderr
