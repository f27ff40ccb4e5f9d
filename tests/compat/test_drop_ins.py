"""The Kokkos Tools logger, timer and memory tools, under their own names."""

import os
import re
import resource
import socket
import struct
from pathlib import Path

import pytest
from support import FAULTS, HIP, STREAMS, Profile, limited, strict_json

TIMED = "region|R;for|1|slow;sleep|20000;/for;reduce|1|N2ns3SumE;/reduce;scan|1|slow;/scan;/region"
BINARY = {"KOKKOS_TOOLS_TIMER_BINARY": "1"}


def only(pattern):
    (path,) = Path().glob(pattern)
    assert re.match(rf"{re.escape(socket.gethostname())}-\d+", path.name)
    return path


def test_the_loggers_lines(ks):
    stream = (
        "region|A;region|B;scan|7|k;fence|0|f;/fence;/scan;/region;/region;/region;"
        "alloc|Cuda|4096|8|v;free|Cuda|4096|8|v"
    )
    expected = """\
Kernel Logger Library Initialized (sequence is 0, version: 20240906)
Entering profiling region: A
Entering profiling region: B
Executing parallel-scan kernel on device 7 with unique execution identifier 0
A
  B
        k
Executing fence on device 0 with unique execution identifier 1
A
  B
        f
Execution of fence 1 is completed.
Execution of kernel 0 is completed.
Exiting profiling region: B
Exiting profiling region: A
Allocate<Cuda> name: v pointer: 0x1000 size: 8
Deallocate<Cuda> name: v pointer: 0x1000 size: 8
Kokkos library finalization called.
"""
    log = ks.replay_into("libkp_kernel_logger.so", stream).stdout
    assert log.splitlines() == [f"KokkosP: {line}" for line in expected.splitlines()]


def test_the_log_is_complete_up_to_a_kill(ks):
    log = ks.replay_into("kp_kernel_logger.so", FAULTS / "killed.events", status=-9).stdout
    assert log.endswith("identifier 3\nKokkosP: A\nKokkosP:       fatal\n")


def test_the_log_waits_for_a_device_and_hides_that(ks):
    done = ks.replay(f"for|{HIP}|k;queue|30000;/for", "--tools=log")
    assert Profile().node("k")["time"] >= 0.03
    assert "fence" not in done.stdout


def test_log_lines_from_several_threads_are_whole(ks):
    lines = ks.execute(
        ks.program("hostile"), "threads", env={"KSCOPE_TOOLS": "log"}
    ).stdout.splitlines()
    assert all(line.startswith("KokkosP: ") and line.count("KokkosP") == 1 for line in lines)
    begun = [at for at, line in enumerate(lines) if "Executing" in line]
    assert {int(lines[at].split()[-1]) for at in begun} == set(range(20000))
    assert all(lines[at + 1] == "KokkosP: region" and " kernel " in lines[at + 2] for at in begun)


def test_two_diffable_logs_of_real_kokkos_are_equal(ks):
    words = ["libkp_kernel_logger.so", ks.program("play"), "everything"]
    first, second = (ks.load_into(*words, env={"KSCOPE_LOG_DIFFABLE": 1}).stdout for _ in range(2))
    assert first == second
    assert (
        "DeepCopy<Host,Host> DST(name: b pointer: (nil)) SRC(name: a pointer (nil)) Size: 8000"
        in first
    )
    assert first.count("KokkosP:       Dot\n") == 5
    assert (
        first.index("Exiting profiling region: outer")
        < first.index("sum 81000")
        < first.index("finalization")
    )


def test_log_lines_carry_the_rank(ks, mpi):
    steps = ["mpi", "kokkos", "work", "/kokkos", "/mpi"]
    log = ks.load_into("libkp_kernel_logger.so", mpi.launcher, "-np", 2, mpi.program, *steps).stdout
    assert all(f"[{rank}] KokkosP:       only on {rank}" in log for rank in (0, 1))


def test_the_timer_prints_its_table_by_default(ks):
    text = ks.load_into(
        "libkp_kernel_timer.so", ks.program("play"), "everything", env={"KOKKOSP_OUTPUT_DELIM": ","}
    ).stdout
    assert text.startswith(
        "KokkosP: Simple Kernel Timer Library Initialized (sequence is 0, version: 20"
    )
    assert re.search(r"- Dot\n \(ParRed\)  ,[\d.]+,5,", text)
    assert re.search(r"Regions: \n\n- outer\n \(Region\)  ,", text)
    assert os.listdir() == []


def dat_bytes(elapsed, *records):
    parts = [
        struct.pack("=II", 32 + len(label), len(label)) + label + struct.pack("=QddI", *rest)
        for label, *rest in records
    ]
    return struct.pack("=d", elapsed) + b"".join(parts)


def test_the_timers_dat_file_has_upstreams_layout(ks):
    done = ks.replay_into("kp_kernel_timer.so", TIMED, repeats=2, env=BINARY)
    data, records = only("*.dat").read_bytes(), []
    assert done.stdout.endswith(f"KokkosP: Kernel timing written to {only('*.dat').resolve()} \n")
    at = 8
    while at < len(data):
        size = struct.unpack_from("=I", data, at + 4)[0]
        records.append(
            (data[at + 8 : at + 8 + size], *struct.unpack_from("=QddI", data, at + 8 + size))
        )
        at += size + 36
    assert data == dat_bytes(struct.unpack_from("=d", data)[0], *records)
    assert [(r[0], r[1], r[4]) for r in records] == [
        (b"N2ns3SumE", 2, 1),
        (b"R", 2, 3),
        (b"slow", 2, 0),
        (b"slow", 2, 2),
    ]
    _, _, seconds, squares, _ = records[2]
    assert seconds >= 0.04
    assert seconds**2 / 2 <= squares * (1 + 1e-6) < seconds**2


def write_two_ranks():
    Path("a.dat").write_bytes(
        dat_bytes(10, (b"N2ns3SumE", 4, 2, 1, 1), (b"R", 1, 8, 64, 3), (b"i", 2, 4, 8, 0))
    )
    Path("b.dat").write_bytes(dat_bytes(10, (b"ns::Sum", 4, 4, 4, 1)))
    return "a.dat", "b.dat"


def test_kp_reader(ks):
    rule = "-" * 73
    assert (
        ks.execute(ks.build / "bin/kp_reader", "--delimiter", ";", *write_two_ranks()).stdout
        == f"""\
 (Type)   Total Time, Call Count, Avg. Time per Call, %Total Time in Kernels, %Total Program Time
{rule}

Regions:{" "}

- R
 (REGION)  ;8.000000;1;8.000000;80.000000;40.000000

{rule}
Kernels:{" "}

- ns::Sum
 (ParRed)  ;6.000000;8;0.750000;60.000000;30.000000
- i
 (ParFor)  ;4.000000;2;2.000000;40.000000;20.000000

{rule}
Summary:

Total Execution Time (incl. Kokkos + non-Kokkos):                  10.00000 seconds
Total Time in Kokkos kernels:                                       5.00000 seconds
   -> Time outside Kokkos kernels:                                  5.00000 seconds
   -> Percentage in Kokkos kernels:                                   50.00 %
Total Calls to Kokkos Kernels:                                           10

{rule}
"""
    )
    fixed = ks.execute(ks.build / "bin/kp_reader", "--fixed-width", 1, "a.dat").stdout
    assert (
        f"- {'R':>100}\n (Region)           8.00000            1         8.00000 133.333  80.000\n"
        in fixed
    )


def test_kp_json_writer_and_kscope_report_read_dat_files(ks):
    written = strict_json(ks.execute(ks.build / "bin/kp_json_writer", *write_two_ranks()).stdout)
    assert (written["total-app-time"], written["unique-kernel-calls"]) == (10, 10)
    assert written["kernel-data"][0] == {
        "kernel-name": "ns::Sum",
        "call-count": 8,
        "total-time": 6,
        "time-per-call": 0.75,
        "kernel-type": "PARALLEL_REDUCE",
    }
    done = ks("report", "a.dat", "b.dat")
    assert ("2 ranks" in done.stdout, " i [for]" in done.stdout, done.stderr) == (True, True, "")


def test_bad_input_to_the_readers(ks):
    whole = dat_bytes(1, (b"label", 1, 1, 1, 0))
    Path("cut.dat").write_bytes(whole[:-3])
    Path("huge.dat").write_bytes(whole[:8] + struct.pack("=II", 31, 0xFFFFFFFF) + whole[16:])
    Path("type.dat").write_bytes(dat_bytes(1, (b"label", 1, 1, 1, 9)))
    for words, message in [
        ([], "Did you specify any data files"),
        (["--delimiter"], "--delimiter needs a value"),
        (["absent.dat"], "cannot read absent.dat"),
        (["cut.dat"], "cut.dat: truncated"),
        (["huge.dat"], "huge.dat: not a kernel timer file"),
        (["type.dat"], "unknown type"),
    ]:
        assert message in ks.execute(ks.build / "bin/kp_reader", *words, status=255).stderr


@pytest.mark.parametrize(
    ("library", "variables"),
    [
        ("libkp_kernel_timer.so", BINARY | {"KOKKOS_TOOLS_TIMER_JSON": "true"}),
        ("libkp_kernel_timer_json.so", {}),
    ],
)
def test_the_timers_json_file_serves_old_and_new_readers(ks, library, variables):
    ks.load_into(library, ks.program("play"), "everything", env=variables)
    newer = strict_json(only("*.json").read_text())
    older = newer["kokkos-kernel-data"]
    assert [row["region-name"] for row in newer["region-data"]] == ["outer"]
    assert {
        "kernel-name": "Dot",
        "call-count": 5,
        "kernel-type": "PARALLEL-REDUCE",
    }.items() <= older["kernel-perf-info"][1].items()
    assert older["total-kernel-times"] == newer["total-kernel-time"] <= newer["total-app-time"]
    assert len(list(Path().glob("*.dat"))) == len(variables) // 2


def test_each_rank_writes_its_own_dat_file_even_after_a_crash(ks, mpi):
    steps = ["mpi", "kokkos", "work", "/kokkos", "/mpi"]
    ks.load_into("libkp_kernel_timer.so", mpi.launcher, "-np", 2, mpi.program, *steps, env=BINARY)
    assert len(list(Path().glob("*.dat"))) == 2
    ks.replay(FAULTS / "killed.events", "--tools=kernel-timer", env=BINARY, status=137)
    assert "- fatal\n" in ks.execute(ks.build / "bin/kp_reader", *Path().glob("*.dat")).stdout


def without_times(path):
    return [re.sub(r"^\d+\.\d{6} ", "", line) for line in path.read_text().splitlines()]


def test_memory_events_up_to_a_kill(ks):
    stream = "free|Host|1|99|early;region|R;alloc|Host|4096|2097152|v;/region;free|Host|4096|2097152|v;raise|9"
    done = ks.replay_into("libkp_memory_events.so", stream, status=-9)
    assert done.stdout == "KokkosP: MemoryEvents loaded (sequence: 0, version: 20240906)\n"
    assert without_times(only("*.mem_events")) == [
        "# Memory Events",
        "# Time     Ptr                  Size        MemSpace      Op         Name",
        f"{'0x1':>16} {-99:14} {'Host':>16} DeAllocate early",
        "PushRegion R {",
        f"{'0x1000':>16} {2097152:14} {'Host':>16} Allocate   v",
        "} PopRegion ",
        f"{'0x1000':>16} {-2097152:14} {'Host':>16} DeAllocate v",
    ]
    title, heading, *rows = without_times(only("*-Host.memspace_usage"))
    assert (title, heading) == (
        "# Space Host",
        "# Time(s)  Size(MB)   HighWater(MB)   HighWater-Process(MB)",
    )
    assert [row.split()[:2] for row in rows] == [["2.0", "2.0"], ["0.0", "2.0"]]


@pytest.mark.parametrize(
    ("library", "files"), [("kp_memory_usage.so", 1), ("kp_memory_events.so", 2)]
)
def test_memory_tools_under_real_kokkos(ks, library, files):
    ks.load_into(library, ks.built("examples/cg_solve", "Kokkos"), 51)
    assert len(os.listdir()) == files
    assert only("*-Host.memspace_usage").read_text().splitlines()[-1].split()[1:3] == ["0.0", "6.1"]


def test_memory_usage_takes_any_number_of_spaces(ks):
    assert ks.replay_into("libkp_memory_usage.so", FAULTS / "many-spaces.events").stdout == ""
    assert len(os.listdir()) == 22


def test_memory_events_hold_nothing_in_memory(ks):
    if ks.sanitizers:
        pytest.skip("sanitizers have memory of their own")
    peaks = []
    for repeats in (1, 60):
        ks.replay(STREAMS / "sparta.0.events", "--tools=memory-events", repeats=repeats)
        peaks.append(Profile()["peak_rss"]["max"])
    assert peaks[1] < peaks[0] + 500_000


def test_memory_tools_in_a_folder_that_is_gone(ks):
    Path("gone").mkdir()
    script = f"cd gone; rmdir ../gone; exec {ks.program('play')} everything"
    done = ks.load_into("libkp_memory_events.so", "sh", "-c", script)
    assert (done.stdout.splitlines()[-1], done.stderr.count("cannot write")) == ("sum 81000", 2)


FINAL_MARK = r"\nKokkosP: Finalization of profiling library.\nKokkosP: High water mark memory consumption: (\d+) kB\n"


def test_hwm(ks):
    text = ks.load_into("libkp_hwm.so", ks.built("examples/cg_solve", "Kokkos"), 51).stdout
    assert text.startswith("KokkosP: High Water Mark Library Initialized (sequence is 0")
    assert int(re.search(FINAL_MARK + r"\n$", text)[1]) > 6000


@pytest.mark.parametrize("steps", ["mpi kokkos work /kokkos /mpi", "kokkos mpi work /mpi /kokkos"])
def test_hwm_mpi(ks, mpi, steps):
    text = ks.load_into(
        "libkp_hwm_mpi.so", mpi.launcher, "-np", 3, mpi.program, *steps.split()
    ).stdout
    ((peak, most, least, mean),) = re.findall(
        FINAL_MARK + r"  Max: (\d+), Min: (\d+), Ave: (\d+) kB\n\n", text
    )
    assert int(peak) == int(most) >= int(mean) >= int(least) > 1000


def test_streaming_tools_do_not_grow_with_labels(ks):
    if ks.sanitizers:
        pytest.skip("sanitizers have memory of their own")
    peaks = []
    for steps in (10, 30000):
        variables = {"KSCOPE_TOOLS": "hwm,log,memory-events", "STEPS": steps}
        # A child of Python would start from Python's peak.
        text = ks.execute("/usr/bin/time", ks.program("hostile"), "steps", env=variables).stdout
        assert text.count("Exiting profiling region: step") == steps
        peaks.append(int(re.search(FINAL_MARK, text)[1]))
    assert peaks[1] < peaks[0] + 500


def test_the_log_goes_on_when_the_recorder_is_full(ks):
    if ks.sanitizers:
        pytest.skip("sanitizers need more addresses than the limit")

    done = ks.run(
        "--tools=log",
        ks.program("hostile"),
        "steps",
        env={"STEPS": 20000},
        preexec_fn=limited(resource.RLIMIT_AS, 100 << 20),
    )
    assert (
        done.stdout.count("Exiting profiling region") == done.stdout.count("is completed") == 20000
    )
    assert [code for code, _ in Profile().warnings()] == ["dropped-events"]


def test_kernels_after_mpi_finalize(ks, mpi):
    job = [mpi.launcher, "-np", 2, mpi.program, "mpi", "kokkos", "work", "/mpi", "work", "/kokkos"]
    assert (
        "2 kernels ran on rank 0 after MPI_Finalize"
        in ks.load_into("kp_kernel_timer.so", *job).stderr
    )
    ks.load_into("kp_kernel_timer.so;libkscope.so", *job, env=BINARY)
    table = ks.execute(ks.build / "bin/kp_reader", *Path().glob("*.dat")).stdout
    assert re.search(r"- common\n \(ParFor\) +[\d.]+ 4 ", table)
