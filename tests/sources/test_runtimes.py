"""The openmp, openacc and raja tools, against the real runtimes."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest
from support import ROOT, Profile, frames_of

ON_LIBOMP = ["--tools=profile,openmp", "--openmp-runtime=libomp"]
LEVELS = ["simple", "default", "details"]
REGION, MEMBER = "Parallel Region", "Parallel Region > Implicit Task"


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OMP_", "KMP_", "GOMP_", "ACC_", "RAJA_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setenv("OMP_MAX_ACTIVE_LEVELS", "2")
    monkeypatch.setenv("OMP_CANCELLATION", "true")
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")


@pytest.fixture
def by_gcc(ks):
    return ks.program("runtimes/openmp_gcc", "GCC and LLVM's libomp")


@pytest.fixture
def by_clang(ks):
    return ks.program("runtimes/openmp_clang", "clang, LLVM's libomp and no sanitizer")


@pytest.fixture(params=["by_gcc", "by_clang"])
def scenes(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def with_kokkos(ks):
    return ks.program("runtimes/openmp_in_kokkos", "GCC, LLVM's libomp and Kokkos")


@pytest.fixture
def openacc(ks):
    return ks.program("runtimes/openacc_scenes", "GCC's OpenACC")


def clean_profile():
    profile = Profile()
    assert profile["complete"]
    assert not profile.warnings()
    assert not any(node.get("open") for node in profile["nodes"])
    return profile


def construct(name):
    return name.removeprefix("OpenMP ").split(":")[0]


def play(ks, level, *words, **options):
    """The calls along each path of constructs, whatever their places."""
    ks.run(*ON_LIBOMP, f"--openmp-level={level}", *words, **options)
    profile, calls = clean_profile(), Counter()
    for node, path in zip(profile["nodes"], profile.paths, strict=True):
        calls[" > ".join(map(construct, path))] += node["calls"]
    return calls


def total(calls, name):
    return sum(count for path, count in calls.items() if path.split(" > ")[-1] == name)


def has_own_team(ks):
    """Whether Kokkos runs a kernel's body in a parallel region of its own."""
    return ks.back_end(on_host=True) == "OpenMP"


def programs_roots(ks):
    """The calls at the top level, but for the regions in which Kokkos starts its back end."""
    roots = [node for node in Profile()["nodes"] if node["parent"] is None]
    if has_own_team(ks):
        ks.plugin("dw")
        roots = [node for node in roots if f"{REGION}: Kokkos::" not in node["name"]]
    return [(construct(node["name"]), node["calls"]) for node in roots]


def test_the_levels(ks, scenes):
    assert play(ks, "simple", scenes, "loops") == {REGION: 3}
    assert play(ks, "default", scenes, "loops") == {REGION: 3, f"{REGION} > Work Loop": 6}
    assert {node["kind"] for node in Profile()["nodes"]} == {"openmp"}
    assert play(ks, "details", scenes, "idle") == {
        REGION: 2,
        MEMBER: 4,
        f"{MEMBER} > Implicit Barrier": 4,
        f"{MEMBER} > Implicit Barrier > Implicit Barrier Wait": 4,
    }


def test_a_region_is_named_by_its_function_and_line(ks, scenes):
    play(ks, "simple", "--source-lines=off", scenes, "loops")
    ks.plugin("dw")
    assert Profile().calls() == {"OpenMP Parallel Region: loops": 3}
    play(ks, "simple", scenes, "loops")
    (name,) = Profile().calls()
    file, line = re.fullmatch(r"OpenMP Parallel Region: loops \[{(.*)} {(\d+),0}]", name).groups()
    source = ROOT / "tests/programs/runtimes/openmp_scenes.c"
    assert Path(file).name == source.name
    first = source.read_text().splitlines().index("static void loops(void) {") + 1
    assert first <= int(line) <= first + 2


def test_the_constructs_of_clang(ks, by_clang):
    assert play(ks, "default", by_clang, "constructs") == {
        REGION: 1,
        f"{REGION} > Work Single Executor": 2,
        f"{REGION} > Work Single Other": 2,
        f"{REGION} > Master": 1,
        f"{REGION} > Work Sections": 2,
    }
    calls = play(ks, "details", by_clang, "constructs", "reduction", "cancel")
    assert calls[f"{MEMBER} > Explicit Barrier > Explicit Barrier Wait"] == 4
    assert calls[f"{MEMBER} > Reduction"] == 1
    counts = {counter["name"]: counter["count"] for counter in Profile()["counters"]}
    assert counts == {"OpenMP Flush": 2, "OpenMP Cancel": 1}


def test_a_single_of_gcc_swallows_nothing_that_follows(ks, by_gcc):
    assert play(ks, "default", by_gcc, "constructs") == {
        REGION: 1,
        f"{REGION} > Work Single Executor": 2,
        f"{REGION} > Work Single Other": 2,
        f"{REGION} > Work Loop": 2,
    }


def test_nested_regions(ks, scenes):
    assert play(ks, "default", scenes, "nested") == {
        REGION: 5,
        f"{REGION} > {REGION}": 10,
        f"{REGION} > {REGION} > Work Loop": 20,
    }
    assert play(ks, "details", scenes, "nested")[f"{MEMBER} > {MEMBER} > Work Loop"] == 20


def test_recursive_tasks_are_all_counted_in_a_small_tree(ks, scenes):
    calls = play(ks, "details", scenes, "tasks")
    assert (total(calls, "Explicit Task"), total(calls, "Task Wait")) == (8190, 4095)
    assert len(Profile()["nodes"]) < 40
    assert all(path.startswith(REGION) for path in calls)


def test_a_taskloop(ks, scenes):
    calls = play(ks, "details", scenes, "taskloop")
    assert (total(calls, "Work Taskloop"), total(calls, "Explicit Task")) == (1, 8)
    assert not any("libomp" in node["name"] for node in Profile()["nodes"])


def test_untied_tasks(ks, scenes):
    calls = play(ks, "details", scenes, "untied", "loops")
    parts = 4 if scenes.name == "openmp_clang" else 1
    assert total(calls, "Explicit Task") == 2000 * (parts + 1)
    assert total(calls, "Task Group") == 2000
    assert calls[f"{MEMBER} > Work Loop"] == 6


@pytest.mark.parametrize("level", LEVELS)
def test_teams_and_cancelling_leave_the_tree_whole(ks, scenes, level):
    # libomp 14 aborts, with no tool too, in a dynamic loop that follows a cancelled one.
    assert play(ks, level, scenes, "teams", "cancel", "constructs")[REGION] == 3


@pytest.mark.parametrize("level", LEVELS[1:])
def test_idle_workers_are_charged_to_no_region(ks, scenes, level):
    ks.run(*ON_LIBOMP, f"--openmp-level={level}", scenes, "killed", status=3)
    nodes = Profile()["nodes"]
    assert len(nodes) > 2
    assert not any(node.get("open") for node in nodes)
    for node in nodes:
        region = node
        while region["parent"] is not None:
            region = nodes[region["parent"]]
        assert node["max"] <= region["max"]


@pytest.mark.parametrize("level", LEVELS)
def test_regions_nest_with_kokkos_both_ways(ks, with_kokkos, level):
    calls = play(ks, level, with_kokkos)
    inside = MEMBER if level == "details" else REGION
    body = f"kernel > {inside}" if has_own_team(ks) else "kernel"
    assert calls[f"{body} > {REGION}"] == 3
    assert calls[f"{body} > {inside} > piece"] == 12
    assert programs_roots(ks) == [("kernel", 1)]


def test_a_region_before_kokkos_starts(ks, with_kokkos):
    calls = play(ks, "details", with_kokkos, "early")
    body = f"kernel > {MEMBER}" if has_own_team(ks) else "kernel"
    assert calls[f"{body} > {REGION}"] == 3
    assert programs_roots(ks) == [(REGION, 1), ("kernel", 1)]


def test_threads_forks_and_errno(ks, scenes):
    assert play(ks, "default", scenes, "threads") == {REGION: 12, f"{REGION} > Work Loop": 24}
    assert play(ks, "details", scenes, "errors")[REGION] == 4
    assert play(ks, "details", scenes, "forked")[REGION] == 3


def test_a_region_inside_dlopen_does_not_hang(ks, by_gcc):
    library = ks.program("runtimes/libopenmp_constructor.so")
    calls = play(ks, "details", by_gcc, "library", env={"LIBRARY": library}, timeout=30)
    assert total(calls, "Explicit Task") == 2
    assert Profile().paths[0][0].startswith(f"OpenMP {REGION}: {library.name}+0x")


def test_listeners_hear_workers(ks, by_gcc):
    tracing = ["--tools=profile,openmp,trace", "--trace-output=t.trace"]
    calls = play(ks, "details", *tracing, by_gcc, "nested")
    assert calls[f"{MEMBER} > {MEMBER}"] == 20
    heard = Counter(construct(frame["name"]) for frame in frames_of(ks.timeline()))
    assert (heard["Implicit Task"], heard["Work Loop"]) == (30, 20)


def test_libgomp_does_not_bind_every_thread_to_one_cpu(ks, by_gcc):
    done = ks.run(
        *ON_LIBOMP, by_gcc, "cpus", env={"OMP_PLACES": "threads", "OMP_PROC_BIND": "true"}
    )
    assert int(done.stdout) == min(len(os.sched_getaffinity(0)), 2)


def test_libgomp_is_explained_once(ks, with_kokkos):
    for words in ([with_kokkos], ["sh", "-c", with_kokkos]):
        said = ks.run("--tools=profile,openmp", *words).stderr.splitlines()
        (line,) = (line for line in said if "libgomp has no OMPT" in line)
        assert "--openmp-runtime libomp" in line
        assert Profile().calls()["kernel"] == 1


def test_the_launcher_refuses_what_cannot_work(ks, by_gcc):
    for name in ("libomp.so.5", "libomp.so", "libiomp5.so"):
        Path(name).symlink_to(ks.program("libmade_up_sensors.so"))
    hidden = {"LD_LIBRARY_PATH": Path.cwd()}
    done = ks.run(*ON_LIBOMP, by_gcc, "cpus", env=hidden, status=125)
    assert "there is no libomp" in done.stderr
    assert not done.stdout
    assert "is not installed" in ks.run(ON_LIBOMP[0], by_gcc, "loops", env=hidden).stderr
    assert "OMP_TOOL" in ks.run(*ON_LIBOMP, by_gcc, env={"OMP_TOOL": "disabled"}, status=125).stderr


def test_openmp_without_the_launcher(ks, with_kokkos):
    done = ks.load_into("libkscope.so", with_kokkos, env={"KSCOPE_TOOLS": "profile,openmp"})
    assert "name libkscope_openmp.so in OMP_TOOL_LIBRARIES" in done.stderr
    variables = {
        "LD_PRELOAD": "libomp.so.5",
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        "OMP_TOOL_LIBRARIES": ks.libraries("libkscope_openmp.so"),
        "KSCOPE_OUTPUT": "p.json",
    }
    ks.load_into("libkscope.so", with_kokkos, env=variables)
    body = ["kernel", REGION] if has_own_team(ks) else ["kernel"]
    assert [construct(name) for name in clean_profile().paths[-1]] == [*body, REGION, "piece"]


def test_openacc_on_the_host(ks, openacc):
    ks.run("--tools=profile,openacc", openacc)
    assert clean_profile().calls() == {
        "OpenACC device init": 1,
        "OpenACC enter data": 1,
        "OpenACC compute construct": 3,
        "OpenACC update": 3,
        "OpenACC exit data": 1,
    }
    assert {node["kind"] for node in Profile()["nodes"]} == {"openacc"}


def test_openacc_launches_and_transfers(ks, openacc):
    ks.run("--tools=profile,openacc", openacc, "device")
    place = ": solve [{a.c} {7,9}]"
    outer = f"OpenACC compute construct{place}"
    assert clean_profile().calls() == {
        "OpenACC device init": 1,
        outer: 2,
        f"{outer} > OpenACC enqueue data transfer (HtoD) x (implicit){place}": 2,
        f"{outer} > OpenACC enqueue launch: axpy{place}": 2,
        f"{outer} > OpenACC enqueue data transfer (DtoH) (implicit){place}": 2,
    }
    assert {counter["name"]: counter["sum"] for counter in Profile()["counters"]} == {
        "OpenACC Gangs": 40,
        "OpenACC Workers": 4,
        "OpenACC Vector Lanes": 64,
        "OpenACC alloc x Bytes": 800,
        "OpenACC enqueue data transfer (HtoD) x Bytes": 800,
    }


def test_openacc_alone_and_in_a_list(ks, openacc):
    library = ks.libraries("libkscope_openacc.so")
    assert (
        "OpenACC compute construct"
        in ks.execute(openacc, env={"ACC_PROFLIB": library, "KSCOPE_THRESHOLD": 0}).stderr
    )
    Path("again.so").symlink_to(library)
    done = ks.run("--tools=profile,openacc", openacc, env={"ACC_PROFLIB": "./again.so"})
    assert "libgomp" not in done.stderr
    assert Profile().calls()["OpenACC compute construct"] == 3


def test_raja(ks):
    program = ks.program("runtimes/raja_scenes", "RAJA (set RAJA_ROOT)")
    abilities = ks.execute(program).stdout
    if "loads plug-ins" not in abilities:
        pytest.skip("this RAJA was built without RAJA_ENABLE_RUNTIME_PLUGINS")
    ks.run("--tools=profile,raja", program)
    named = {"RAJA host kernel: axpy": 1} if "names kernels" in abilities else {}
    assert clean_profile().calls() == named | {
        "RAJA host capture": 3 + len(named),
        "RAJA host kernel": 3,
        "RAJA host kernel > RAJA host capture": 12,
        "RAJA host kernel > RAJA host kernel": 12,
    }
    taken = ks.run("--tools=raja", program, env={"RAJA_PLUGINS": "other.so"}, status=125)
    assert "RAJA_PLUGINS is set" in taken.stderr
    Path("plugins").mkdir()
    Path("plugins/libkscope_raja.so").symlink_to(ks.libraries("libkscope_raja.so"))
    ks.run(program, env={"RAJA_PLUGINS": "plugins"})
    assert Profile().calls()["RAJA host kernel"] == 3
