"""APEX's layouts, and its scripts."""

import csv
import gzip
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import (
    CUDA,
    HIP,
    ODD_SHOWN,
    Profile,
    frames_of,
    installed,
    odd_stream,
    write_profile,
    write_stream,
)

FILES = ["csv", "tau", "taskgraph", "tasktree", "gtrace", "scatter"]
TREE = [
    (None, "region", "solve", 2, 8, 1, {"min": 3, "max": 5, "stddev": 1}),
    (0, "for", "axpy", 20, 4, 4, {"device_id": CUDA, "device_time": 6, "device_self": 6}),
    (0, "region", "inner", 4, 3, 2),
    (2, "for", "axpy", 2, 1, 1, {"device_id": CUDA}),
]
AXPY = "Kokkos::parallel_for [Type:Cuda, Device: 0] axpy"


@pytest.fixture
def axpb(ks):
    return f"Kokkos::parallel_for [Type:{ks.back_end()}, Device: 0] AXPB"


def script(ks, name, *words, **options):
    return ks.execute(ks.build / "bin" / name, *words, **options)


def screen_rows(text):
    pairs = (line.rsplit(" : ", 1) for line in text.splitlines() if " : " in line)
    return {name.strip(): figures.split() for name, figures in pairs}


def table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def layout(ks, name):
    return ks("report", write_profile("p.json", TREE, threads=1, cores=8), "--format", name).stdout


def drawn_texts(ks, path):
    svg = ks.execute(installed("dot"), "-Tsvg", path).stdout
    return [
        text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    ]


def test_the_screen_is_the_pages(ks, apex, axpb):
    text = apex("kokkos", ks.program("play"), "everything").stdout
    starts = [
        "Program to run : ",
        "sum ",
        "Elapsed time: ",
        "Total processes detected: 1",
        "Cores detected on rank 0: ",
        "Worker Threads observed on rank 0: 1",
        "Available CPU time on rank 0: ",
        "Available CPU time on all ranks: ",
    ]
    assert all(map(str.startswith, filter(None, text.splitlines()), starts))
    rows = screen_rows(text)
    assert " ".join(rows["Counter"]) == "#samples | minimum | mean | maximum | stddev"
    assert (
        " ".join(rows["CPU Timers"])
        == " ".join(rows["GPU Timers"])
        == "#calls | mean | total | % total"
    )
    assert rows[axpb][0] == "5"
    assert float(rows[axpb][1]) > 0
    assert {
        "Kokkos region, outer",
        "Kokkos deep copy: Host a -> Host b",
        "whole",
        "APEX Idle",
        "status:VmRSS",
    } <= set(rows)
    assert 1e3 < float(rows["status:VmRSS"][1]) < 1e6  # kilobytes


def test_the_screens_figures(ks):
    rows = screen_rows(layout(ks, "apex"))
    assert rows[AXPY] == ["22", "0.227", "5.000", "50.000"]
    assert rows[f"GPU: {AXPY}"] == ["20", "0.300", "6.000", "60.000"]
    assert (rows["APEX Idle"], rows["Total timers"]) == (["2.000", "20.000"], ["48"])


def test_tasktree_text(ks):
    lines = layout(ks, "tasktree").splitlines()
    assert (
        lines[1]
        == "| |-> 8.00000 - 80.0000% [2] {min=3.0000, max=5.0000, mean=4.0000, var=1.0000, std dev=1.0000} Kokkos region, solve"
    )
    assert [line for line in lines if "Remainder" in line] == [
        "| | | Remainder: 4.0000 - 50.0000%",
        "| | | Remainder: 2.0000 - 25.0000%",
        "| | Remainder: 1.0000 - 10.0000%",
        "| Remainder: 2.0000 - 20.0000%",
    ]


def test_tau(ks):
    lines = layout(ks, "tau").splitlines()
    assert lines[0] == f"{len(lines) - 3} templated_functions_MULTI_TIME"
    assert lines[2] == '".TAU application" 1 2 2000000 10000000 0 GROUP="TAU_DEFAULT"'
    assert f'"{AXPY}" 22 20 5000000.000 5000000.000 0 GROUP="TAU_USER"' in lines
    assert (
        '".TAU application => Kokkos region, solve" 2 24 1000000.000 8000000.000 0 GROUP="TAU_CALLPATH|TAU_USER"'
        in lines
    )
    assert lines[-1] == "0 aggregates"


def test_hatchet_reads_the_tau_profile(ks):
    hatchet = pytest.importorskip("hatchet", reason="Hatchet is not installed")
    Path("tau").mkdir()
    Path("tau/profile.0.0.0").write_text(layout(ks, "tau"))
    frame = hatchet.GraphFrame.from_tau("tau").dataframe
    assert sorted(frame[frame["name"] == AXPY]["Calls"]) == [2, 20]


def test_every_file_at_once(ks, apex, axpb):
    ks.plugin("zlib")
    assert (
        apex(
            " ".join(FILES) + " quiet",
            ks.program("play"),
            "everything",
            env={"APEX_OUTPUT_FILE_PATH": "out"},
        ).stdout
        == "sum 81000\n"
    )
    (saved,) = Path("out").glob("kscope-*")
    assert sorted(path.name for path in Path("out").iterdir() if path != saved) == [
        "apex_counter_samples.0.csv",
        "apex_profiles.csv",
        "apex_task_samples.0.csv",
        "apex_tasktree.csv",
        "profile.0.0.0",
        "taskgraph.0.dot",
        "trace_events.0.json.gz",
    ]
    assert list(Path().iterdir()) == [Path("out")]
    (flat,) = (row for row in table("out/apex_profiles.csv") if row["name"] == axpb)
    assert (flat["type"], flat["num samples/calls"], flat["num threads"]) == ("timer", "5", "1")
    assert int(flat["total"]) == pytest.approx(
        1e9 * Profile(saved).node("outer", "AXPB")["time"], abs=1
    )
    tree = {row["name"]: row for row in table("out/apex_tasktree.csv")}
    assert (tree["APEX MAIN"]["parent index"], tree[axpb]["depth"]) == ("[]", "2")
    assert tree[axpb]["parent index"] == f"[{tree['Kokkos region, outer']['node index']}]"
    assert (
        f'"Kokkos region, outer" -> "{axpb}" [ label="  count: 5" ];'
        in Path("out/taskgraph.0.dot").read_text()
    )
    events = json.loads(gzip.decompress(Path("out/trace_events.0.json.gz").read_bytes()))[
        "traceEvents"
    ]
    assert [frame["cat"] for frame in frames_of(events) if frame["name"] == axpb] == 5 * ["CPU"]
    assert re.search(
        rf"^\d+ \d+ '{re.escape(axpb)}'$", Path("out/apex_task_samples.0.csv").read_text(), re.M
    )


@pytest.mark.parametrize("order", ["mpi kokkos work /kokkos /mpi", "mpi kokkos work /mpi /kokkos"])
def test_ranks_share_the_tables_and_the_archive(ks, mpi, order):
    ks.plugin("otf2")
    words = [
        ks.build / "bin/apex_exec",
        "--apex:csv",
        "--apex:tasktree",
        "--apex:otf2",
        "--apex:tau",
    ]
    rows = screen_rows(
        ks.execute(mpi.launcher, "-np", 3, *words, mpi.program, *order.split()).stdout
    )
    assert [figures[0] for name, figures in rows.items() if name.endswith("common")] == ["3"]
    assert [
        row["rank"] for row in table("apex_profiles.csv") if row["name"].endswith("common")
    ] == ["0", "1", "2"]
    tree = script(ks, "apex-treesummary.py", "--ascii").stdout
    assert "only on 2" in tree
    assert re.search(r"\[3\] .* common", tree)
    assert ks.execute(installed("otf2-print"), "OTF2_archive/APEX.otf2").stdout.count("common") == 6
    assert len(list(Path().glob("profile.?.0.0"))) == 3
    assert not [*Path().glob("*.trace"), *Path().glob(".k*")]


@pytest.mark.parametrize(
    ("steps", "ranks"),
    [
        ("mpi kokkos work barrier 1:segv barrier", ["0", "1"]),
        ("mpi 1:kokkos 1:work 1:/kokkos /mpi", ["1"]),
    ],
)
def test_the_table_has_every_rank_that_recorded(ks, mpi, steps, ranks):
    words = [ks.build / "bin/apex_exec", "--apex:csv", mpi.program, *steps.split()]
    ks.execute(mpi.launcher, "-np", 2, *words, status=None, env={"KSCOPE_MERGE_TIMEOUT": 0.5})
    assert [
        row["rank"] for row in table("apex_profiles.csv") if row["name"].endswith("common")
    ] == ranks


def test_a_recursive_timers_mean_is_that_of_a_call(ks):
    write_profile("p.json", [(None, "region", "r", 1, 4, 2), (0, "region", "r", 1, 2, 2)])
    assert screen_rows(ks("report", "p.json", "--format=apex").stdout)["Kokkos region, r"][:3] == [
        "2",
        "3.000",
        "4.000",
    ]


def test_samples_of_an_earlier_job_are_set_aside(ks, apex):
    Path("apex_task_samples.1.csv").write_text("1 2 'old'\n")
    apex("scatter", ks.program("play"), "everything")
    assert sorted(path.name for path in Path().glob("apex_task*")) == [
        "apex_task_samples.0.csv",
        "apex_task_samples.1.csv.old",
    ]


def test_an_earlier_archive_is_kept(ks, apex):
    ks.plugin("otf2")
    apex("otf2", ks.program("play"), "everything")
    assert "OTF2_archive/run2/APEX.otf2" in apex("otf2", ks.program("play"), "leak").stderr
    assert "AXPB" in ks.execute(installed("otf2-print"), "OTF2_archive/APEX.otf2").stdout


def test_a_crash_still_gives_the_files(ks, apex):
    done = apex("csv", ks.program("play"), "segv", status=139)
    assert "SIGSEGV" in done.stderr
    assert [
        row["num samples/calls"] for row in table("apex_profiles.csv") if "healthy" in row["name"]
    ] == ["3"]


def test_labels_stay_text(ks, apex):
    apex(" ".join(FILES), ks.replayer, "-", odd_stream(), 1)
    names = [f"Kokkos::parallel_for [Type:Serial, Device: 0] {label}" for label in ODD_SHOWN]
    for path in ("apex_profiles.csv", "apex_tasktree.csv"):
        assert set(names) <= {row["name"] for row in table(path)}
    lines = script(ks, "apex-treesummary.py").stdout.splitlines()
    assert set(names) <= {line.split("} ", 1)[-1] for line in lines}
    for path in ("taskgraph.0.dot", "APEX-MAIN-tasktree.dot"):
        assert set(names) <= set(drawn_texts(ks, path))
    tau = [line for line in Path("profile.0.0.0").read_text().splitlines() if "GROUP=" in line]
    assert all(line.count('"') == 4 and line.count("=>") == ("CALLPATH" in line) for line in tau)
    script(ks, "task_scatterplot.py")
    assert set(names) <= {
        text.split(": mean")[0]
        for text in ElementTree.parse("top_task_scatterplot.svg").getroot().itertext()
    }


def test_a_section_is_no_formula(ks, apex):
    apex("tasktree", ks.replayer, "-", write_stream("section|=1+1; start|0; stop|0"), 1)
    assert table("apex_tasktree.csv")[1]["name"] == "'=1+1"
    assert "} =1+1\n" in script(ks, "apex-treesummary.py").stdout


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ([], 6),
        (["--dlimit", "1"], 2),
        (["--tlimit=3.5"], 4),
        (["--drop", "inner,GPU"], 3),
        (["--keep", "inner"], 4),
        (["--qlimit", "1"], 1),
    ],
)
def test_the_tree_summarys_filters(ks, words, count):
    Path("saved.csv").write_text("\ufeff" + layout(ks, "apex-tasktree-csv").replace("\n", "\r\n"))
    text = script(ks, "apex-treesummary.py", "--filename", "saved.csv", *words).stdout
    assert (text.count("|->"), Path("tasktree.txt").read_text()) == (count, text)
    assert words or text == layout(ks, "tasktree")


def test_counter_plots(ks, apex):
    apex(
        "scatter period =10000",
        ks.replayer,
        "-",
        write_stream("alloc|Host|64|1000|a; sleep|50000; free|Host|64|1000|a"),
        1,
    )
    script(ks, "counter_scatterplot.py")
    assert "rank 0: mean 500 of 2" in ElementTree.parse("Host_memory_B.svg").getroot().itertext()
    assert Path("statusVmRSS_kB.svg").exists()


def test_a_sample_that_no_axis_can_hold_is_left_out(ks):
    Path("apex_counter_samples.0.csv").write_text("0 1 5 'x'\n1 2 1.7e308 'x'\n")
    script(ks, "counter_scatterplot.py")
    assert "rank 0: mean 5 of 1" in ElementTree.parse("x.svg").getroot().itertext()


def test_the_scripts_name_bad_input(ks):
    assert "cannot read apex_tasktree.csv" in script(ks, "apex-treesummary.py", status=1).stderr
    assert "--apex:scatter" in script(ks, "counter_scatterplot.py", status=1).stderr
    Path("apex_tasktree.csv").write_text(layout(ks, "apex-tasktree-csv") + "0,9\n")
    assert "line 8: this is not a row" in script(ks, "apex-treesummary.py", status=1).stderr
    for row in ("1 2 3", "1 2 'x'"):
        Path("apex_counter_samples.0.csv").write_text(f"1 2 3 'x'\n{row}\n")
        assert "line 2: expected 3 numbers" in script(ks, "counter_scatterplot.py", status=1).stderr


def test_hip_without_its_profiler_gets_fences_and_one_line(ks, apex):
    done = apex(
        "hip hip-details", ks.replayer, "-", write_stream(f"for|{HIP}|k; queue|30000; /for"), 1
    )
    assert done.stderr.count("timing with fences instead") == 1
    assert (
        float(screen_rows(done.stdout)["Kokkos::parallel_for [Type:HIP, Device: 0] k"][2]) >= 0.03
    )


def test_kokkos_counters_and_leaks(ks, apex):
    done = apex("kokkos-counters", ks.program("play"), "everything", "leak")
    assert screen_rows(done.stdout)["Kokkos deep copy: Host a -> Host b: Bytes"][:2] == [
        "1",
        "8000.000",
    ]
    assert "Rank: 0, Kokkos allocation Leak: Kokkos Host data, forgotten: Bytes" in done.stderr


def test_the_main_thread_of_a_trace_is_thread_zero(ks):
    stream = write_stream("for|1|solve; /for")
    ks.execute(ks.build / "bin/apex_exec", "--apex:gtrace", ks.replayer, "-", stream)
    with gzip.open("trace_events.0.json.gz") as trace:
        assert [e["tid"] for e in json.load(trace)["traceEvents"] if e["ph"] == "X"] == [0]


def test_a_thing_has_one_name_in_all_files(ks, apex):
    alike = "for|1|N1a4PushE;/for;for|1|N1b4PushE;/for;"
    stream = write_stream(f"region|r;{alike}copy|Host|Host|8|to|from;/copy;sleep|20000;/region")
    apex("csv gtrace status", ks.replayer, "-", stream)
    with gzip.open("trace_events.0.json.gz") as trace:
        events = json.load(trace)["traceEvents"]
    timers, counters = ({e["name"] for e in events if e["ph"] == phase} for phase in "XC")
    assert (len(timers), "status:VmRSS kB" in counters) == (4, True)
    assert timers | counters <= {row["name"] for row in table("apex_profiles.csv")}


def test_memory_in_the_debugger(ks, apex):
    installed("gdb")
    if ks.sanitizers:
        pytest.skip("the sanitizers work neither under gdb nor with heap")
    done = apex(
        "debug memory", ks.program("play"), "everything", input="run\n", env={"DEBUGINFOD_URLS": ""}
    )
    assert "exited normally" in done.stdout
    assert done.stdout.count("Elapsed time") == 1
    assert "heap allocations" in " ".join(screen_rows(done.stdout)["CPU Timers"])
    assert Path("memory_report.0.txt").exists()
