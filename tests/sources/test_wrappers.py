"""The tools that stand in front of the C library: heap and threads."""

import ctypes.util
import re
from pathlib import Path

import pytest
from support import ROOT, Profile

COLUMNS = ("heap allocations", "heap allocated", "heap frees", "heap freed")
FAMILY = (11, 9951, 11, 9951)
LEAK = re.compile(r"(\d+) bytes leaked at 0x\w+ from task (.*) on tid (\d+) with backtrace:\n")
SAVED = "kscope: saved the profile as p.json\n"


@pytest.fixture(autouse=True)
def before_the_sanitizer(ks, monkeypatch):
    # Taking down a signal stack trips over the guards that a cancelled thread has left behind.
    options = "verify_asan_link_order=0:detect_leaks=0:use_sigaltstack=0"
    monkeypatch.setenv("ASAN_OPTIONS", options)


@pytest.fixture
def heap_user(ks):
    if "address" in ks.sanitizers:
        pytest.skip("AddressSanitizer has its own strdup and new, and refuses bad sizes")
    return ks.program("wrappers/heap_user", "a C compiler")


@pytest.fixture
def thread_user(ks):
    return ks.program("wrappers/thread_user", "a C compiler")


@pytest.fixture
def kokkos_user(ks):
    return ks.program("wrappers/kokkos_user")


@pytest.fixture
def symbols(ks):
    ks.plugin("dw")


def columns(metrics):
    return tuple(metrics[name] for name in COLUMNS)


def whole_run():
    return columns(Profile()["run_metrics"])


def leaks(path="leaks.txt"):
    """(bytes, task, the lines beneath) for each entry."""
    entries = Path(path).read_text().split("\n\n")[:-1]
    return [
        (int(LEAK.match(entry)[1]), LEAK.match(entry)[2], entry.split("\n\t")[1:])
        for entry in entries
    ]


def place(name, text):
    source = ROOT / "tests/programs/wrappers" / name
    lines = source.read_text().splitlines()
    return source, next(number for number, line in enumerate(lines, 1) if text in line)


def test_every_allocator_is_counted_once_in_a_plain_c_program(ks, heap_user):
    assert ks.run("--tools=heap", heap_user, "family").stderr == SAVED
    profile = Profile()
    assert (whole_run(), profile["complete"], profile["memory"]) == (FAMILY, True, [])
    assert [(m["name"], m["unit"]) for m in profile["metrics"]] == list(
        zip(COLUMNS, ("", "B", "", "B"), strict=True)
    )
    assert {c["name"]: (c["count"], c["min"], c["max"]) for c in profile["counters"]} == {
        "Memory: Bytes Allocated": (11, 1, 4096),
        "Memory: Bytes Freed": (11, 1, 4096),
        "Memory: Total Bytes Occupied": (22, 0, 9940),
    }


def test_over_another_allocator(ks, heap_user):
    tcmalloc = ctypes.util.find_library("tcmalloc_minimal")
    if not tcmalloc:
        pytest.skip("tcmalloc is not installed")
    ks.run("--tools=heap", heap_user, "family", env={"LD_PRELOAD": tcmalloc})
    assert whole_run() == FAMILY


def test_kscopes_own_blocks_and_threads_are_left_out(ks, kokkos_user):
    if "address" in ks.sanitizers:
        pytest.skip("AddressSanitizer allocates as each thread starts")
    ks.run("--tools=heap,threads", kokkos_user)
    alone, calls = whole_run(), Profile().calls()
    ks.run("--tools=heap,threads,profile,system,hwm", "--period=0.001", kokkos_user)
    assert (whole_run(), Profile().calls()) == (alone, calls)


def test_leaks_are_grouped_by_stack(ks, heap_user, symbols):
    done = ks.run("--tools=heap", "--heap-report=leaks.txt", heap_user, "leak", "lasting", "chdir")
    source, line = place("heap_user.c", "void allocate(")
    left, right, copied = leaks()
    assert (left[0], right[0], copied[0]) == (3000, 30, 13)
    assert left[2][0] == right[2][0] == f"allocate [{{{source}}} {{{line},0}}]"
    assert (left[2][1].split()[0], right[2][1].split()[0]) == ("from_left", "from_right")
    assert left[2][-1].startswith("(3 blocks")
    assert (
        f"at exit: 3.04 kB in 7 blocks\n  3.00 kB in 3 blocks\n      allocate  {source}:{line}\n"
        in done.stderr
    )
    assert done.stderr.splitlines()[-1].startswith("  Not listed: ")


def test_what_libraries_keep_or_free_late_is_no_leak(ks, heap_user):
    done = ks.run("--tools=heap", "--heap-report=leaks.txt", heap_user, "lasting")
    assert (done.stdout, done.stderr) == ("buffered\n", SAVED)
    assert Path("leaks.txt").read_text().startswith("Leaked: 0 B in 0 blocks.\nNot listed: ")


def test_blocks_pass_between_threads(ks, heap_user, symbols):
    flags = ["--heap-report=leaks.txt", "--source-lines=off", "--quiet"]
    assert ks.run("--tools=heap,threads", *flags, heap_user, "crowd").stderr == ""
    in_threads = columns(Profile().node("replace_blocks")["metrics"])
    assert in_threads == (80004, 80000 * 24 + 2000, 80000, 80000 * 24)
    ((size, task, frames),) = leaks()
    assert (size, task, frames[:2]) == (2000, "replace_blocks", ["allocate", "replace_blocks"])


@pytest.mark.parametrize("step", ["helpers", "children"])
def test_other_processes_stay_silent(ks, heap_user, step):
    errors = ks.run("--tools=heap,threads", heap_user, step).stderr
    assert errors.count(SAVED) == 1
    assert not re.search("from_left|xmalloc", errors)
    assert Profile()["program"] == "heap_user"


def test_without_the_launcher(ks, heap_user):
    preload = {"LD_PRELOAD": ks.libraries("libkscope_heap.so")}
    errors = ks.execute(heap_user, "helpers", "leak", env=preload).stderr
    assert errors.count(" ran for ") == errors.count("heap leaks at exit") == 1
    assert "heap_user ran for " in errors
    assert "3.04 kB in 7 blocks" in errors


def test_a_tool_that_comes_too_late_gives_the_remedy(ks, kokkos_user):
    errors = ks.load_into("libkscope.so", kokkos_user, env={"KSCOPE_TOOLS": "heap"}).stderr
    assert "use kscope run, or name libkscope_heap.so in LD_PRELOAD" in errors


def test_a_list_that_cannot_be_written_is_refused(ks):
    done = ks.run("--tools=heap", "--heap-report=missing/leaks.txt", "true", status=125)
    assert "missing" in done.stderr


def test_bytes_per_region(ks, kokkos_user):
    assert ks.run("--tools=heap", kokkos_user).stderr == SAVED
    profile = Profile()
    assert columns(profile.node("outer")["metrics"]) == (1, 300, 0, 0)
    assert columns(profile.node("outer", "inner")["metrics"]) == (1, 50, 2, 350)
    assert columns(profile.node("in thread")["metrics"]) == (4, 32, 4, 32)
    assert "allocations" not in profile.node("outer")
    assert [holder["name"] for holder in profile.space("Host")["at_peak"]] == ["view"]


@pytest.mark.parametrize("front", [["./script.sh"], ["env", "A=1"], ["timeout", "100"]])
def test_the_real_program_is_profiled_behind_another(ks, heap_user, kokkos_user, symbols, front):
    Path("script.sh").write_text('#!/bin/bash\nls > /dev/null\n"$@"\nls > /dev/null\n')
    Path("script.sh").chmod(0o755)
    done = ks.run("--tools=heap,threads", "--heap-report=leaks.txt", *front, kokkos_user, "leak")
    source, line = place("kokkos_user.cpp", "void forget(")
    assert done.stderr.count("kscope: ") == 2
    assert Profile()["program"] == "kokkos_user"
    assert f"1 block, under outer > inner\n      forget()  {source}:{line}\n" in done.stderr
    assert [leak[:2] for leak in leaks()] == [(800, "outer > inner")]


def test_a_plain_program_behind_env(ks, heap_user):
    assert ks.run("--tools=heap", "env", "A=1", heap_user, "family").stderr == SAVED
    assert whole_run() == FAMILY


def test_under_mpi(ks, mpi):
    if "address" in ks.sanitizers:
        pytest.skip("the C library's blocks then come from AddressSanitizer's functions")
    flags = ["--tools=heap,threads", "--heap-report=leaks.%r.txt"]
    steps = ["mpi", "kokkos", "work", "/kokkos", "/mpi"]
    done = ks.execute(*mpi.profiled(2, *flags, mpi.program, *steps))
    profile = Profile()
    assert (done.stderr, profile["ranks"], profile.warnings()) == (SAVED, 2, {})
    assert profile.node("step", "common")["calls"] == 2
    assert leaks("leaks.0.txt") == leaks("leaks.1.txt") == []


THREAD_CALLS = {
    "pthread_create": 8,
    "pthread_join": 6,
    "pthread_detach": 1,
    "returns": 3,
    "exits": 1,
    "nests": 1,
    "nests > pthread_create": 1,
    "nests > pthread_join": 1,
    "nests > returns": 1,
    "stays": 2,
    "joins": 1,
    "joins > pthread_join": 1,
}


def test_threads_end_in_every_way_with_no_warning(ks, thread_user, symbols):
    assert ks.run("--tools=threads", "--source-lines=off", thread_user).stderr == SAVED
    profile = Profile()
    assert (profile.calls(), profile.warnings(), profile["complete"]) == (THREAD_CALLS, {}, True)
    assert {node["kind"] for node in profile["nodes"]} == {"thread"}


def test_a_thread_ends_the_process(ks, thread_user, symbols):
    ks.run("--tools=threads", thread_user, "exit")
    source, line = place("thread_user.c", "*ends_process(")
    assert Profile().node(f"ends_process [{{{source}}} {{{line},0}}]")["calls"] == 1
    assert Profile().warnings() == {}


def test_a_threads_kernels_are_beneath_its_creator(ks, kokkos_user, symbols):
    ks.run("--tools=threads", "--source-lines=off", kokkos_user)
    calls = Profile().calls()
    for path in ("pthread_create", "pthread_join", "worker(void*)", "worker(void*) > in thread"):
        assert calls[f"spawn > {path}"] == 1
    assert Profile().warnings() == {}


def test_the_columns_outlive_a_killed_program(ks):
    if "address" in ks.sanitizers:
        pytest.skip("AddressSanitizer's allocator comes before the wrapper")
    ks.replay("region|r;sleep|1000000;raise|9", "--tools=heap", status=137)
    allocations, allocated, frees, freed = whole_run()
    assert not Profile()["complete"]
    assert allocations > frees
    assert allocated > freed
