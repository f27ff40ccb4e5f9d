"""Meters, against kernels that use known amounts."""

import csv
import io
import json
import os
import resource
from pathlib import Path

import pytest
from support import ODD_SHOWN, Profile, limited, odd_stream, rows, write_profile

PAGES = 4096
TOUCHED = PAGES * os.sysconf("SC_PAGESIZE")
METRICS = [
    {"name": "ops", "group": "Meters", "merge": "sum", "inclusive": True},
    {"name": "ticks", "group": "Meters", "merge": "sum", "inclusive": True},
    {"name": "IPC", "group": "Meters", "inclusive": True, "dividend": "ops", "divisor": "ticks"},
    {
        "name": "ops/s",
        "unit": "/s",
        "group": "Meters",
        "inclusive": True,
        "dividend": "ops",
        "divisor": "time",
    },
]


@pytest.fixture
def measure(ks):
    def run(meters, *kernels, env=None, **options):
        program = ks.program("known_work", "Kokkos and OpenMP")
        run.report = ks.run(
            "--meters",
            meters,
            program,
            *kernels,
            env={"OMP_WAIT_POLICY": "passive"} | (env or {}),
            **options,
        ).stderr
        if any(code == "meter-forbidden" for code, _ in Profile().warnings()):
            pytest.skip("perf_event_open is forbidden here")
        return [Profile().node(kernel).get("metrics", {}) for kernel in kernels]

    return run


def near(value, slack=0.15):
    return pytest.approx(value, rel=slack)


def test_cpu_time(measure):
    burn, nap = measure("timers,user-time,system-time,trip-count", "burn", "nap")
    assert burn["cpu-time"] == near(0.04)
    assert burn["user-time"] + burn["system-time"] == near(0.04)
    assert burn["cpu-util"] == near(100 * burn["cpu-time"] / Profile().node("burn")["time"])
    assert nap["cpu-time"] < 0.01
    assert nap["trip-count"] == 1
    assert "metered-time" not in measure.report


def test_memory_faults_switches_and_io(measure):
    touch, nap, copy = measure("memory,faults,switches,context-switches,io", "touch", "nap", "io")
    assert [touch[name] for name in ("peak-rss", "rss", "virtual-memory")] == 3 * [near(TOUCHED)]
    assert touch["minor-faults"] == near(PAGES)
    assert nap["high-water"] > TOUCHED
    assert 20 <= nap["voluntary-switches"] == nap["context-switches"] - nap["involuntary-switches"]
    assert (copy["bytes-read"], copy["bytes-written"]) == (
        near(1 << 20, 0.001),
        near(1 << 19, 0.001),
    )
    assert (nap["rss"], nap["bytes-written"]) == (pytest.approx(0, abs=1e6), 0)
    assert abs(nap["bytes-read"]) < 10


def test_four_threads_give_four_times_one(measure):
    one, pool, new = measure("task-clock,page-faults,cpu-time", "one", "pool", "new")
    assert one["page-faults"] == near(PAGES)
    assert one["task-clock"] > 0.04
    for four in (pool, new):
        assert four["page-faults"] == near(4 * PAGES)
        assert four["task-clock"] > 4 * 0.039
        assert four["cpu-time"] > 4 * 0.035


@pytest.fixture
def busy(ks):
    return {
        "LD_PRELOAD": ks.program("libbusy_counters.so", "a C compiler"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }


def test_a_call_whose_counters_cannot_be_read_is_left_out(ks, measure, busy):
    measure("page-faults", "touch")  # which skips where there are no counters
    ks.replay("for|1|k;/for", "--meters=page-faults", env=busy | {"ALWAYS_BUSY": 1})
    assert Profile().warnings() == {("counters-unread", ""): 1}
    assert "metrics" not in Profile().node("k")


def test_a_group_that_is_busy_with_a_new_thread_is_read_again(measure, busy):
    touch, new = measure("page-faults", "touch", "new", env=busy)
    assert "refused" in Path("calls.txt").read_text()
    assert (touch, new) == ({"page-faults": near(PAGES)}, {"page-faults": near(4 * PAGES)})


def test_rates_and_ratios(measure):
    (touch,) = measure("Page_Faults/s,page-faults/task-clock,faults/s", "touch")
    assert touch["page-faults/s"] == near(
        touch["page-faults"] / Profile().node("touch")["time"], 1e-6
    )
    assert touch["page-faults/task-clock"] == near(touch["page-faults"] / touch["task-clock"], 1e-6)
    assert {"minor-faults/s", "major-faults/s"} <= set(touch)


def test_a_native_name_through_libpfm(ks, measure):
    ks.plugin("events")
    (touch,) = measure("perf::PAGE-FAULTS,NO_SUCH_EVENT", "touch")
    assert touch == {"perf::PAGE-FAULTS": near(PAGES)}
    assert ("meter-unknown", "NO_SUCH_EVENT") in Profile().warnings()


def test_hardware_counters(measure):
    one, pool = measure("ipc,PAPI_TOT_INS", "one", "pool")
    if ("meter-no-hardware", "instructions") in Profile().warnings():
        pytest.skip("this machine has no hardware counters")
    assert 0.05 < one["IPC"] < 10
    assert one["PAPI_TOT_INS"] == near(one["instructions"])
    assert pool["instructions"] > 1.5 * one["instructions"]


def test_what_is_absent_is_named_and_never_zero(measure):
    (burn,) = measure(
        "flops/s,rffffffff,energy,trip-count", "burn", env={"KSCOPE_POWERCAP": "/no/such"}
    )
    absent = {name for code, name in Profile().warnings() if code != "meter-multiplexed"}
    assert "cpu-energy" in absent
    assert "Not measured: cpu-energy: there is no RAPL zone" in measure.report
    assert all(
        (name in absent) != (name in burn) for name in ("PAPI_DP_OPS", "rffffffff", "trip-count")
    )
    assert ("PAPI_DP_OPS/s" in burn) == ("PAPI_DP_OPS" in burn)


def test_too_many_events_leave_the_program_its_files(measure):
    (copy,) = measure(
        "task-clock,page-faults,cpu-clock", "io", preexec_fn=limited(resource.RLIMIT_NOFILE, 20)
    )
    assert set(copy) == {"task-clock", "page-faults"}
    assert Profile().warnings() == {("meter-too-many", "cpu-clock"): 1}


def test_energy_wraps_round(measure):
    for zone, name in [
        ("intel-rapl:0", "package-0"),
        ("intel-rapl:0:0", "core"),
        ("intel-rapl:0:1", "dram"),
    ]:
        Path("powercap", zone).mkdir(parents=True)
        for file, text in [
            ("name", name),
            ("energy_uj", 9_000_000),
            ("max_energy_range_uj", 10_000_000),
        ]:
            Path("powercap", zone, file).write_text(f"{text}\n")
    used, idle = measure("energy/s", "energy", "nap", env={"KSCOPE_POWERCAP": "powercap"})
    assert (used["cpu-energy"], idle["cpu-energy"]) == (3, 0)


def test_a_typo_stops_the_launcher(ks):
    assert (
        "did you mean 'page-faults'"
        in ks.run("--meters=timers,page-fault", "true", status=125).stderr
    )


def test_ranks_add_up(ks, mpi):
    steps = ["mpi", "kokkos", "work", "/kokkos", "/mpi"]
    done = ks.execute(*mpi.profiled(2, "--meters=trip-count/s", mpi.program, *steps))
    common = Profile().node("step", "common")
    assert common["metrics"] == {"trip-count": 2, "trip-count/s": near(2 / common["time"], 1e-6)}
    assert "Meters, of all ranks" in done.stderr


def test_a_crash_keeps_them(ks):
    ks.run("--meters=trip-count", ks.program("play"), "segv", status=139)
    assert Profile().node("solve", "healthy")["metrics"] == {"trip-count": 3}


def metered(path, rank, ops, ticks):
    def of(share):
        return {"metrics": {"ops": ops * share, "ticks": ticks * share, "IPC": 99}}

    nodes = [
        (None, "region", "r", 1, 4, 1, of(4)),
        (0, "region", "r", 1, 3, 1, of(3)),
        (1, "for", "k", 1, 2, 2, of(2)),
    ]
    return write_profile(path, nodes, metrics=METRICS, rank_ids=str(rank), world_size=2)


def test_every_report_has_them(ks):
    files = [metered("a.json", 0, 10, 10), metered("b.json", 1, 50, 20)]

    def report(layout):
        return ks("report", *files, f"--format={layout}").stdout

    title = "Meters, of all ranks"
    assert rows(report("text"), title) == [
        "240 120 2 30 /s r",
        "180 90 2 30 /s r",
        "120 60 2 30 /s k [for]",
    ]
    assert rows(report("flat"), title) == ["240 120 2 30 /s r", "120 60 2 30 /s k [for]"]
    assert sorted(rows(report("bottom-up"), title)) == [
        "120 60 2 30 /s k [for]",
        "120 60 2 30 /s r",
    ]
    assert [row["IPC"] for row in csv.DictReader(io.StringIO(report("csv")))] == ["2"] * 3
    assert json.loads(report("hatchet"))[0]["metrics"]["ops (inc)"] == 240
    assert "IPC: 2\\l" in report("dot")
    assert "ops/s" in report("apex")
    assert "| ops per sec |" in report("timemory")
    graph = json.loads(report("timemory-json"))["timemory"]["ops"]["ranks"][0]["graph"]
    assert [(row["prefix"], row["stats"]["mean"]) for row in graph] == [
        (">>> r", 120),
        (">>> |_r", 90),
        (">>>   |_kokkos/dev0/k", 60),
    ]


def timemory(ks, library, *kernels, **variables):
    program = ks.program("known_work", "Kokkos and OpenMP")
    done = ks.load_into(
        library,
        program,
        *kernels,
        env={"TIMEMORY_OUTPUT_PATH": "out", "TIMEMORY_TIME_OUTPUT": "off"} | variables,
    )
    return {path.stem for path in Path("out").glob("*.txt")} - {"wall", "kokkos_memory"}, done


def test_timemorys_components(ks):
    components = "wall_clock, num_minor_page_faults;TRIP_COUNT cpu_clok"
    files, done = timemory(
        ks,
        "libtimemory.so",
        "touch",
        "touch",
        TIMEMORY_KOKKOS_COMPONENTS=components,
        PAPI_EVENTS="major-faults",
        TIMEMORY_COUT_OUTPUT="ON",
    )
    assert files == {"minor_page_flts", "trip_count", "major_page_flts"}
    assert "unknown meter 'cpu_clok'" in done.stderr
    assert "REAL-CLOCK TIMER" in done.stdout
    (row,) = (
        line.split("|")
        for line in Path("out/minor_page_flts.txt").read_text().splitlines()
        if ">>>" in line
    )
    assert [float(cell) for cell in row[6:10]] == [
        near(2 * PAGES),
        near(PAGES),
        near(PAGES),
        near(PAGES),
    ]


def test_timemorys_filter_searches(ks):
    ks.plugin("pcre2")
    timemory(ks, "kp_timemory_filter.so", "touch", "nap", "io", KOKKOS_PROFILE_REGEX="uc|^i")
    table = Path("out/wall.txt").read_text()
    assert ["touch" in table, "nap" in table, "/io" in table] == [True, False, True]


def test_timemorys_folder_is_never_reused(ks):
    for _ in range(2):
        ks.replay_into("kp_timemory.so", odd_stream())
    first, _ = sorted(Path("timemory-kp_timemory-output").iterdir())
    graph = json.loads((first / "wall.json").read_text())["timemory"]["wall_clock"]["ranks"][0][
        "graph"
    ]
    assert {row["prefix"] for row in graph} == {f">>> kokkos/dev1/{label}" for label in ODD_SHOWN}
