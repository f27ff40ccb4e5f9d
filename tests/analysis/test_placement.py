"""Placement and build: each fault beside its mended twin, for real where a machine allows."""

import os
import re
from pathlib import Path

import pytest
from support import CUDA, HIP, Profile, installed, table, write_profile

CPUS = sorted(os.sched_getaffinity(0))
LONG, SHORT = 0.52, 0.02  # either side of the shortest run that is judged
OPENMP = 1 << 24 | 1
THREADS_SHARE = "Threads share a core while others idle"
RANKS_SHARE = "Ranks share a core while others idle"
TOO_MANY = "More threads than cores"
UNBOUND = "Threads are not bound"
QUOTA = "A CPU quota throttles the run"
GPU = "Ranks share a GPU while another idles"
UNOPTIMIZED = "Built without optimization"
BOUNDS, DEBUG = "Kokkos checks bounds", "Kokkos is a debug build"
OURS = [THREADS_SHARE, RANKS_SHARE, TOO_MANY, "More ranks than cores", UNBOUND, QUOTA, GPU]
OURS += [UNOPTIMIZED, BOUNDS, DEBUG]


def all_findings(ks, path="p.json"):
    """Each title with its text, in the report's order."""
    listed = ks("report", path).stdout.partition("\nFindings\n")[2]
    items = re.split(r"^\d\. ", listed, flags=re.M)[1:]
    return {re.split("[:\n]", item)[0]: " ".join(item.split()) for item in items}


def findings(ks, path="p.json"):
    return {title: text for title, text in all_findings(ks, path).items() if title in OURS}


def at_its_worst(profile):
    """A short run's facts, as if it had been long and had waited all the time."""
    factor = 10 / profile["elapsed"]
    for node in profile["nodes"]:
        node.update(time=node["time"] * factor, self=node["self"] * factor)
    placement = profile["tables"]["placement"]
    for row in placement["rows"]:
        row[placement["columns"].index("waited")] = 9
    return profile.write("long.json", elapsed=10, elapsed_sum=10 * profile["ranks"])


@pytest.fixture
def team(ks):
    return ks.program("placement/team", "OpenMP")


def core_of(cpu):
    return Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()


@pytest.fixture
def two_cores():
    others = [cpu for cpu in CPUS if core_of(cpu) != core_of(CPUS[0])]
    return (CPUS[0], others[0]) if others else pytest.skip("this needs two cores")


def threads_on(*places):
    listed = ",".join(f"{{{cpus}}}" for cpus in places)
    return {"OMP_NUM_THREADS": len(places), "OMP_PROC_BIND": "close", "OMP_PLACES": listed}


def test_threads_on_one_core(ks, team, two_cores):
    first, second = two_cores
    ks.run(team, "spin", LONG, env=threads_on(first, first))
    assert Profile().table("placement")[0]["thread_cpus"] == f"{{{first}}}:2:0"
    assert f"2 threads are bound to CPU {first}," in findings(ks)[THREADS_SHARE]

    ks.run(team, "spin", SHORT, env=threads_on(first, second))
    assert Profile().table("placement")[0]["thread_cpus"] == f"{{{first}}}:2:{second - first}"
    assert findings(ks, at_its_worst(Profile())).keys() <= {QUOTA}


def test_ranks_on_one_core_and_the_launchers_cure(ks, mpi, team, two_cores):
    def run(*flags, command):
        ks.execute(mpi.launcher, *flags, *mpi.profiled(2, *command)[1:])

    run(command=[installed("taskset"), "-c", two_cores[0], team, "spin", LONG])
    found = findings(ks)[RANKS_SHARE]
    assert "Ranks: 0-1." in found
    program, *flags = re.search(r"its own: (.*?)\. ", found)[1].split()
    assert program == ("mpirun" if "openmpi" in mpi.launcher else "mpiexec")

    run(*flags, command=[team, "spin", SHORT])
    assert len({row["cpus"] for row in Profile().table("placement")}) == 2
    assert findings(ks, at_its_worst(Profile())).keys() <= {QUOTA}


def test_more_threads_than_cores_even_after_a_crash(ks, team):
    threads = 2 * os.cpu_count() + 1
    for ending, status in [("spin", 0), ("crash", 137)]:
        ks.run(team, ending, LONG, env={"OMP_NUM_THREADS": threads}, status=status)
        assert f" {threads} threads have " in findings(ks)[TOO_MANY]
        assert UNBOUND not in findings(ks)


def test_unbound_threads_but_not_one_thread_or_a_short_run(ks, team, two_cores):
    ks.run(team, "spin", SHORT, env={"OMP_NUM_THREADS": 2})
    assert "OMP_PROC_BIND=spread OMP_PLACES=cores" in findings(ks, at_its_worst(Profile()))[UNBOUND]
    ks.run(team, "spin", SHORT, env={"OMP_NUM_THREADS": 1})
    assert findings(ks, at_its_worst(Profile())).keys() <= {QUOTA}
    assert findings(ks, job([{"threads": 8, "cpus": "0"}], seconds=0.4)) == {}


def test_a_crash_leaves_the_cpus_of_bound_threads(ks, team, two_cores):
    ks.run(team, "crash", SHORT, env=threads_on(*two_cores), status=137)
    (row,) = Profile().table("placement")
    assert re.split("[,-]", row["cpus"]) == [str(cpu) for cpu in two_cores]
    assert findings(ks, at_its_worst(Profile())).keys() <= {QUOTA}


@pytest.fixture
def cgroup():
    """A new one of version 1, inside this process's own."""
    own = re.search(r"^\d+:(?:\w+,)*cpu(?:,\w+)*:(.*)", Path("/proc/self/cgroup").read_text(), re.M)
    if not own:
        pytest.skip("the CPU controller is not of version 1")
    folder = Path(f"/sys/fs/cgroup/cpu{own[1]}/kscope-test-{os.getpid()}")
    try:
        folder.mkdir()
    except OSError as error:
        pytest.skip(f"cannot make a cgroup: {error}")
    yield folder
    folder.rmdir()


def test_a_quota_that_throttles(ks, team, cgroup):
    inside = ["sh", "-c", f'echo $$ > {cgroup}/cgroup.procs && exec "$@"', "sh", team]
    (cgroup / "cpu.cfs_period_us").write_text("20000")
    (cgroup / "cpu.cfs_quota_us").write_text("2000")
    ks.run(*inside, "spin", LONG, env={"OMP_NUM_THREADS": 1})
    assert "allows 0.1 CPUs for 1 " in findings(ks)[QUOTA]
    assert (
        "allows 0.1 CPUs, which throttles" in ks.execute(*inside[:-1], ks.command, "doctor").stdout
    )

    (cgroup / "cpu.cfs_quota_us").write_text("-1")
    ks.run(*inside, "spin", SHORT, env={"OMP_NUM_THREADS": 1})
    assert Profile().table("placement")[0]["quota"] != 0.1
    assert findings(ks, at_its_worst(Profile())) == {}


@pytest.mark.parametrize(
    ("device", "variables", "gpu"),
    [
        (CUDA | 2 << 17, {}, "2"),
        (CUDA | 1 << 17, {"CUDA_VISIBLE_DEVICES": "GPU-a,GPU-b"}, "GPU-b"),
        (HIP, {"HIP_VISIBLE_DEVICES": "1", "ROCR_VISIBLE_DEVICES": "4,5"}, "5"),
        (7 << 24, {"ZE_AFFINITY_MASK": "3.1"}, "3.1"),
        (7 << 24, {"ONEAPI_DEVICE_SELECTOR": "level_zero:1"}, ""),
    ],
)
def test_the_gpu_behind_a_device_id(ks, team, monkeypatch, device, variables, gpu):
    for name in [name for name in os.environ if "VISIBLE_DEVICES" in name]:
        monkeypatch.delenv(name)
    ks.run("--timing", "launch", team, "spin", 0, device, env=variables)
    assert [row["gpus"] for row in Profile().table("placement")] == [gpu]


def test_a_large_job_records_a_sample_of_its_nodes(ks, team):
    def rows(size):
        place = {"PMI_RANK": 0, "PMI_SIZE": size, "KSCOPE_OUTPUT": f"{size}/p.json"}
        Path(str(size)).mkdir()
        ks.execute(team, "spin", 0, env=place)
        (part,) = (path for path in Path(str(size)).rglob("*.json") if path.is_file())
        return len(Profile(part).table("placement"))

    assert (rows(2048), rows(10**9)) == (1, 0)


def weighted(**seconds):
    """The last run, as if each kernel with one of these labels had taken so long, of 10 s."""
    profile = Profile()
    for node in profile["nodes"]:
        node["time"] = node["self"] = seconds.get(node["name"], 0)
    return profile.write("long.json", elapsed=10, elapsed_sum=10)


def test_only_unoptimized_kernels_that_matter(ks):
    program = ks.program("placement/mixed_build")
    if ks.back_end() != ks.back_end(on_host=True):
        pytest.skip("kernels on a GPU are optimized in any case")
    ks.plugin("units")
    ks.run(program)
    found = findings(ks, weighted(unoptimized=3))[UNOPTIMIZED]
    assert "2 of 6 kernels" in found
    assert "The costliest is 'unoptimized', from kernel.cpp." in found
    assert UNOPTIMIZED not in findings(ks, weighted(optimized=3, unoptimized=1))

    def marked():
        profile = Profile()
        return {profile["nodes"][row["node"]]["name"] for row in profile.table("unoptimized")}

    assert marked() == {"unoptimized"}
    assert "without optimization, as in kernel.cpp" in ks("doctor", program).stdout

    ks.execute(installed("strip"), "--strip-debug", "-o", "plain", program)
    ks.run("./plain")
    assert marked() == {"unoptimized", "not_inlined"}
    ks.execute("strip", "plain")
    assert "the program is stripped" in ks("doctor", "./plain").stdout


def test_the_doctor_on_threads(ks):
    def threads(count, binding):
        env = {"OMP_NUM_THREADS": count, "OMP_PROC_BIND": binding}
        return re.findall(r"^note +threads +(.*)", ks("doctor", env=env).stdout, re.M)

    assert f"is more than the {len(CPUS)} CPU" in threads(len(CPUS) + 1, "spread")[0]
    assert threads(len(CPUS), "spread") == threads(1, "false") == []
    assert len(threads(len(CPUS), "false")) == (len(CPUS) > 1)


def job(ranks, launcher="srun", seconds=10, nodes=None, device=OPENMP, **members):
    """A profile of ranks with these facts, by default on a node of 8 cores with 2 CPUs each."""
    count = len(ranks)
    usual = {"host": "n1", "world_size": count, "cpus": "0-15", "threads": 1, "thread_cpus": ""}
    usual |= {"usable_cpus": "0-15", "node_cpus": 16, "node_cores": 8, "sibling_stride": 8}
    usual |= {"gpus": "", "reachable_gpus": "", "ranks": 1, "ran": 5, "waited": 5}
    usual |= {"quota": 0, "throttled": 0, "rank": None}
    rows = [usual | {"rank": rank} | facts for rank, facts in enumerate(ranks)]
    work = 0.9 * seconds * count
    whole = {"ranks": count, "rank_ids": f"0-{count - 1}", "world_size": count}
    whole |= {"elapsed": seconds, "elapsed_sum": seconds * count, "origin": {"launcher": launcher}}
    whole |= {"backends": ["OpenMP" if device == OPENMP else "Cuda"]}
    whole["tables"] = {"placement": table(**{key: [row[key] for row in rows] for key in usual})}
    nodes = nodes or [(None, "for", "work", 100, work, work, {"device_id": device})]
    return write_profile("job.json", nodes, **whole | members)


def on_cpus(*cpus, **facts):
    return [{"cpus": str(one)} | facts for one in cpus]


@pytest.mark.parametrize(
    ("launcher", "cure"),
    [
        ("srun", "srun --cpus-per-task=4 --threads-per-core=1 --cpu-bind=cores"),
        ("Open MPI", "mpirun --map-by ppr:2:node:PE=4 --bind-to core"),
        ("Hydra", "mpiexec -bind-to core:4"),
        ("Flux", "flux run --cores-per-task=4 -o cpu-affinity=per-task"),
        ("PALS", "mpiexec --ppn 2 --depth 4 --cpu-bind depth"),
        ("jsrun", "jsrun --tasks_per_rs 1 --cpu_per_rs 4 --bind rs"),
        ("unheard of", "the launcher's option for binding each rank"),
    ],
)
def test_the_cure_is_in_the_launchers_words(ks, launcher, cure):
    found = findings(ks, job(on_cpus(0, 1, threads=4), launcher))[THREADS_SHARE]
    assert f"{cure}, with OMP_PROC_BIND=spread OMP_PLACES=cores." in found


def gpu_job(*gpus, reachable=None, **members):
    reachable = reachable or ["0-3"] * len(gpus)
    facts = enumerate(zip(gpus, reachable, strict=True))
    ranks = [{"cpus": str(i), "gpus": gpu, "reachable_gpus": files} for i, (gpu, files) in facts]
    return job(ranks, device=CUDA, timing="fence", **members)


SIBLINGS = {"threads": 4, "cpus": "0-1,8-9", "thread_cpus": "{0}:2:1 {8}:2:1", "waited": 0}
CASES = {
    "hardware threads": (lambda: job([SIBLINGS]), THREADS_SHARE, "threads of 2 cores, and the"),
    "adjacent hardware threads": (
        lambda: job(on_cpus(2, 3, sibling_stride=1)),
        RANKS_SHARE,
        "leaves 7 cores unused",
    ),
    "killed ranks that were outside kernels": (
        lambda: job(on_cpus(0, 0, ran=0, waited=0), nodes=[(None, "for", "work", 1, 0.1, 0.1)]),
        RANKS_SHARE,
        "5.00 s",
    ),
    "one node of two": (
        lambda: job([*on_cpus(0, 1), *on_cpus(0, 1, 1, host="n2")]),
        RANKS_SHARE,
        "1 of the 2 nodes checked (ranks: 3-4)",
    ),
    "a small allocation": (
        lambda: job(on_cpus(0, 1, threads=4, usable_cpus="0-1")),
        TOO_MANY,
        "Or ask for more CPUs: srun --cpus-per-task=4",
    ),
    "a full node": (lambda: job([{"threads": 16}] * 2), TOO_MANY, "Run 4 threads a rank"),
    "too many ranks": (lambda: job([{}] * 20), "More ranks than cores", "--ntasks-per-node=8"),
    "a shared quota": (lambda: job([{"quota": 2, "throttled": 3}]), QUOTA, "use the same quota"),
    "one GPU of four": (lambda: gpu_job("0", "0", "1"), GPU, "srun --gpus-per-task=1"),
    "more ranks than GPUs": (
        lambda: gpu_job(*"00000000", launcher="Open MPI"),
        GPU,
        "CUDA_VISIBLE_DEVICES=$((OMPI_COMM_WORLD_LOCAL_RANK % 4))",
    ),
    "bounds checks": (
        lambda: job([{}], metadata={"KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK": "yes"}),
        BOUNDS,
        "with -DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=OFF.",
    ),
    "debug": (lambda: job([{}], origin={"kokkos_debug": "yes"}), DEBUG, "ENABLE_DEBUG=OFF"),
}
HEALTHY = {
    "a core each": lambda: job(on_cpus(0, 1, 2)),
    "all hardware threads": lambda: job(on_cpus(*range(16))),
    "unbound ranks": lambda: job([{}] * 8),
    "one bound rank and one free": lambda: job(on_cpus("0-1", 0)),
    "threads bound to sockets": lambda: job([{"threads": 2, "thread_cpus": "{0-3,8-11}:2:4"}]),
    "ranks that sleep on one core": lambda: job(on_cpus(0, 0, waited=0.1)),
    "one CPU number on two nodes": lambda: job([*on_cpus(0), *on_cpus(0, host="n2")]),
    "separate runs": lambda: job(on_cpus(0, 0, world_size=1)),
    "missing ranks": lambda: job(on_cpus(0, 0, world_size=9), world_size=9),
    "a quota that is not reached": lambda: job([{"quota": 0.5, "throttled": 0.1}]),
    "a GPU each": lambda: gpu_job("0", "1"),
    "all GPUs shared": lambda: gpu_job(*"01230123"),
    "a cgroup for each GPU": lambda: gpu_job("0", "0", reachable=["0", "1"]),
    "one GPU in the allocation": lambda: gpu_job("0", "0", reachable=["2", "2"]),
    "a rank on an unknown GPU": lambda: gpu_job("0", "0", ""),
    "a GPU with little to do": lambda: gpu_job("0", "0", device_span=20, device_busy=0.2),
    "no bounds checks": lambda: job([{}], metadata={"KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK": "no"}),
    "damaged facts": lambda: job([{"cpus": "9-x", "threads": -1, "node_cores": 0}] * 2),
}


@pytest.mark.parametrize("case", CASES)
def test_written_faults(ks, case):
    write, title, words = CASES[case]
    found = findings(ks, write())
    assert list(found) == [title]
    assert words in found[title]


@pytest.mark.parametrize("case", HEALTHY)
def test_written_healthy_runs(ks, case):
    assert findings(ks, HEALTHY[case]()) == {}


def test_a_cause_absorbs_its_symptom_and_a_mere_fact_comes_last(ks):
    spread = {"rank_time": {"min": 6, "max": 10, "max_rank": 2}, "device_id": OPENMP}
    uneven = [(None, "for", "work", 300, 22, 22, spread)]
    assert list(all_findings(ks, job(on_cpus(0, 1, 1), nodes=uneven))) == [RANKS_SHARE]
    loose = [{"threads": 2, "cpus": cpus, "thread_cpus": f"{{{cpus}}}:2:0"} for cpus in ["0-7"] * 3]
    found = list(all_findings(ks, job(loose, nodes=uneven)))
    assert found[0] != UNBOUND == found[-1]
