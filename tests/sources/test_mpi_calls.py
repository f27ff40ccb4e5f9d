"""The tool mpi, with real MPI libraries.

MORE_MPIS may list further compiler wrappers, such as /opt/mpich/bin/mpicc_abi, with ':' between.
Each needs an mpirun beside it.
"""

import functools
import os
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from mpi_support import VARIABLES
from support import ROOT, Profile, csv_rows, frames_of, installed, said, until, write_profile
from timeline_support import otf2_print, perfetto_events

SOURCES = ROOT / "tests/programs/mpi"
COMPILERS = ["mpicc.openmpi", "mpicc.mpich", *os.environ.get("MORE_MPIS", "").split(":")]
# For each step of calls.c, the calls and the bytes sent of both ranks together.
EXPECTED = {
    "blocking": {
        "Send": (3, 3600), "Recv": (3, 0), "Sendrecv": (2, 16), "Sendrecv_replace": (2, 24),
        "Ssend": (2, 0),
    },
    "requests": {
        "Irecv": (6, 0), "Test": (2, 0), "Testsome": (2, 0), "Iprobe": (2, 0), "Barrier": (2, 0),
        "Issend": (2, 800), "Waitall": (2, 0), "Send": (3, 60), "Waitany": (2, 0), "Wait": (2, 0),
        "Mprobe": (1, 0), "Mrecv": (1, 0),
    },
    "persistent": {
        "Recv_init": (2, 0), "Send_init": (2, 0), "Startall": (8, 320), "Waitall": (8, 0),
        "Wait": (2, 0),
    },
    "collectives": {
        "Bcast": (2, 40), "Reduce": (2, 40), "Allreduce": (2, 16), "Gather": (2, 24),
        "Scatterv": (2, 16), "Allgatherv": (2, 16), "Alltoall": (2, 96), "Alltoallw": (2, 56),
        "Reduce_scatter": (2, 32), "Iallreduce": (2, 72), "Wait": (2, 0), "Cart_create": (2, 0),
        "Neighbor_alltoall": (2, 80),
    },
    "handles": {
        "Comm_split": (4, 0), "Sendrecv": (4, 808), "Intercomm_create": (2, 0), "Send": (1, 4),
        "Recv": (1, 0), "Gather": (2, 8),
    },
    "windows": {
        "Win_allocate": (2, 0), "Win_fence": (6, 0), "Put": (2, 64), "Get": (2, 0),
        "Fetch_and_op": (2, 8), "Get_accumulate": (2, 0), "Win_free": (2, 0),
    },
    "files": {
        "File_open": (2, 0), "File_set_view": (2, 0), "File_write_at_all": (2, 160),
        "File_read_at": (2, 0), "File_close": (2, 0),
    },
    "large-counts": {"Allgatherv": (2, 12)},
    "views": {"Bcast": (18, 18)},
    "errors": {"Comm_dup": (2, 0), "Send": (6, 0), "Barrier": (2, 0)},
}  # fmt: skip


@functools.cache
def compiled(folder, compiler, source, *flags):
    path = folder / f"{Path(source).stem}-{abs(hash((compiler, flags)))}"
    system_compilers = {"OMPI_CC": "cc", "MPICH_CC": "cc", "I_MPI_CC": "cc"} | {
        name: "gfortran" for name in ("OMPI_FC", "MPICH_FC", "I_MPI_F90")
    }
    words = [compiler, "-D_GNU_SOURCE", "-w", "-g", SOURCES / source, *flags, "-o", path]
    subprocess.run(words, check=True, env=system_compilers | os.environ)
    return path


@dataclass
class Library:
    ks: object
    folder: Path
    compiler: str

    def beside(self, name):
        path = Path(self.compiler)
        return installed(str(path.with_name(name + path.suffix)))

    def build(self, source, *flags, compiler=None):
        sanitizers = [f"-fsanitize={self.ks.sanitizers}"] if self.ks.sanitizers else []
        return compiled(self.folder, compiler or self.compiler, source, *flags, *sanitizers)

    def job(self, *words):
        return [self.beside("mpirun"), "-np", 2, self.ks.command, "run", "-o", "p.json", *words]

    def run(self, *words, **options):
        return self.ks.execute(*self.job(*words), **options)

    def play(self, *steps, flags=(), **options):
        return self.run(*flags, self.build("calls.c", "-pthread", "-ldl"), *steps, **options)


@pytest.fixture
def library_of(ks, monkeypatch, tmp_path_factory):
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    return lambda compiler: Library(ks, tmp_path_factory.getbasetemp(), installed(compiler))


@pytest.fixture(params=filter(None, COMPILERS))
def each(library_of, request):
    return library_of(request.param)


@pytest.fixture
def mpich(library_of):
    """For what does not depend on the MPI, since its jobs start fastest."""
    return library_of("mpicc.mpich")


def calls_in(profile, *path):
    return {
        node["name"].removeprefix("MPI_"): (node["calls"], node.get("bytes", 0))
        for node, at in zip(profile["nodes"], profile.paths, strict=True)
        if node["kind"] == "mpi" and at[:-1] == path
    }


def rows_of(profile, table, *path):
    return [row for row in profile.table(table) if profile.paths[row["node"]] == path]


def sizes_of(profile, step, name):
    """Calls and bytes by size class."""
    rows = rows_of(profile, "mpi_calls", step, f"MPI_{name}")
    return {
        size: tuple(sum(r[v] for r in rows if r["size_class"] == size) for v in ("calls", "bytes"))
        for size in {row["size_class"] for row in rows}
    }


def check_tables(profile):
    for node, path in zip(profile["nodes"], profile.paths, strict=True):
        rows = rows_of(profile, "mpi_calls", *path)
        assert sum(row["calls"] for row in rows) == node["calls"] * (node["kind"] == "mpi") or (
            path == ("errors", "MPI_Send")  # one of which never returned
        )
        if rows and path[0] != "errors":
            assert sum(row["time"] for row in rows) == pytest.approx(node["time"], rel=1e-4)
    assert sizes_of(profile, "blocking", "Recv") == {12: (3, 12000)}
    assert sizes_of(profile, "blocking", "Ssend") == {0: (2, 0)}
    for poll in ("Test", "Testsome", "Iprobe"):
        assert sizes_of(profile, "requests", poll) == {-1: (2, 0)}
    assert sizes_of(profile, "requests", "Waitall") == {12: (2, 4800)}
    assert sizes_of(profile, "requests", "Waitany") == {5: (2, 56)}
    assert sizes_of(profile, "persistent", "Waitall") == {7: (8, 640)}
    assert sizes_of(profile, "collectives", "Bcast") == {6: (2, 80)}
    assert sizes_of(profile, "collectives", "Wait") == {6: (2, 72)}
    buffers = rows_of(profile, "mpi_buffers", "views", "MPI_Bcast")
    assert {(row["space"], row["label"]): (row["calls"], row["bytes"]) for row in buffers} == {
        ("Host", "u"): (4, 4),
        ("Host", "w"): (2, 2),
        ("CudaUVM", "v"): (6, 12),
        ("", ""): (6, 18),
    }
    assert sorted(tuple(row.values()) for row in profile.table("mpi_peers")) == [
        (0, 1, 4656, 18, 15),
        (1, -1, 1048, 13, 13),
    ]


def test_every_pattern_has_exact_calls_and_bytes(each):
    done = each.play(*EXPECTED)
    profile = Profile()
    assert {step: calls_in(profile, step) for step in EXPECTED} == EXPECTED
    assert calls_in(profile) == {}, "kscope's own merge"
    assert profile["complete"]
    assert profile["ranks"] == 2
    assert {code for code, _ in profile.warnings()} <= {"no-lines", "no-symbols"}
    assert len(said(done)) == 2
    check_tables(profile)


def test_threads_call_at_once(each):
    each.play("threads")
    assert calls_in(Profile()) == {"Sendrecv": (16000, 64000)}
    assert [tuple(row.values())[1:] for row in Profile().table("mpi_peers")] == 2 * [
        (0, 32000, 8000, 8000)
    ]


def test_fortran_has_the_names_of_c_in_all_three_bindings(each):
    if each.compiler.endswith("_abi"):
        pytest.skip("MPICH has no Fortran bindings for the standard ABI")
    installed("gfortran")
    flags = ("-ffree-line-length-none", "-fallow-argument-mismatch")
    each.run(each.build("bindings.F90", *flags, compiler=each.beside("mpif90")))
    assert calls_in(Profile()) == {
        "Irecv": (6, 0),
        "Send": (6, 96),
        "Wait": (6, 0),
        "Allreduce": (6, 48),
        "Barrier": (6, 0),
    }


def test_mpi4py_keeps_its_library_to_itself(library_of, ks):
    if ks.sanitizers:
        pytest.skip("Python cannot load a library that was built with a sanitizer")
    if ks.execute("/usr/bin/python3", "-c", "import mpi4py", status=None).returncode:
        pytest.skip("python3-mpi4py is not installed")
    script = "from mpi4py import MPI; MPI.COMM_WORLD.Bcast(bytearray(12))"
    library_of("mpicc.openmpi").run("/usr/bin/python3", "-c", script)
    assert calls_in(Profile()) == {"Bcast": (2, 12)}


@pytest.mark.parametrize("place", ["before", "after"])
def test_another_tool_sees_the_same_calls(mpich, place):
    tool = compiled(mpich.folder, mpich.compiler, "other_tool.c", "-shared", "-fPIC", "-ldl")
    order = f"{tool}:$LD_PRELOAD" if place == "before" else f"$LD_PRELOAD:{tool}"
    script = f'LD_PRELOAD={order} exec "$@"'
    done = mpich.play("blocking", "blocking", flags=("sh", "-c", script, "sh"))
    assert done.stdout == 2 * "the other tool saw 6 sends\n"
    assert sum(n["calls"] for n in Profile()["nodes"] if n["name"] == "MPI_Send") == 6
    # The other tool's own call, which comes before kscope's MPI_Finalize only if that tool does.
    assert ("Allreduce" in calls_in(Profile())) == (place == "before")


@pytest.fixture
def plain(ks, tmp_path_factory):
    """Compiles without MPI."""
    if ks.sanitizers:
        pytest.skip("these programs choose their own sanitizer, or none")
    return functools.partial(compiled, tmp_path_factory.getbasetemp(), "cc")


@pytest.mark.parametrize("flags", [("-pie", "-Wl,-z,now"), ("-fPIC", "-no-pie")])
def test_a_serial_program_that_looks_for_mpi_finds_none(ks, plain, flags):
    done = ks.run(plain("optional.c", *flags, "-ldl"), "KOKKOS_TOOLS_LIBS")
    assert done.stdout == "sum 0, not found by dlsym\n"
    assert "mpi is off" not in done.stderr


@pytest.mark.parametrize("linkage", ["shared", "static"])
def test_a_stub_runs_as_before_with_one_line(ks, plain, linkage):
    stub = plain("stub.c", "-shared", "-fPIC") if linkage == "shared" else SOURCES / "stub.c"
    program = plain("optional.c", "-Wl,--no-as-needed", stub, "-ldl")
    done = ks.run(program, "KOKKOS_TOOLS_LIBS")
    assert done.stdout == ks.execute(program).stdout
    assert done.stdout.startswith("sum 11111")
    (line,) = (line for line in said(done) if "mpi is off" in line)
    assert "stub" in line
    assert Profile().calls() == {"here": 1}


@pytest.mark.parametrize(
    ("flag", "script"), [("-DOWN_OPTIONS", '"$@"'), ("-O0", 'ASAN_OPTIONS=detect_leaks=0 "$@"')]
)
def test_a_sanitized_program_runs_behind_a_script(ks, plain, flag, script):
    stub = plain("stub.c", "-shared", "-fPIC")
    program = plain("optional.c", "-fsanitize=address", flag, "-Wl,--no-as-needed", stub, "-ldl")
    # GCC's sanitizers fail to start, now and then, where the kernel randomises many address bits.
    fixed = ("setarch", "-R") if shutil.which("setarch") else ()
    done = ks.run(*fixed, "sh", "-c", script, "sh", program, "KOKKOS_TOOLS_LIBS")
    assert done.stdout == "sum 11111, found by dlsym\n"
    assert [line for line in said(done) if "mpi is off" in line] == [
        "kscope: mpi is off: the program was built with a sanitizer"
    ]


def test_kokkos_alone_starts_kscope(mpich, ks):
    steps = ("mpi", "barrier", "kokkos", "barrier", "work", "/kokkos", "barrier", "/mpi")
    done = mpich.run(ks.program("ranks_mpich"), *steps)
    assert calls_in(Profile()) == {"Barrier": (2, 0)}
    assert len(said(done)) == 2


def test_timelines_join_each_send_to_its_receive(each, ks):
    steps = ("blocking", "requests", "persistent", "handles")
    each.play(*steps, flags=("--tools", "mpi,trace", "--trace-output", "t.trace"))
    assert {step: calls_in(Profile(), step) for step in steps} == {s: EXPECTED[s] for s in steps}
    traces = sorted(Path().glob("t*.trace"))
    events = ks.timeline(*traces)
    sends, receives = ({e["id"]: e for e in events if e["ph"] == phase} for phase in "sf")
    assert len(sends) == 25
    assert sends.keys() == receives.keys()

    def call_around(end):
        (name,) = (
            f["name"].removeprefix("MPI_")
            for f in frames_of(events)
            if (f["cat"], f["pid"]) == ("mpi", end["pid"])
            and 0 <= round(end["ts"] - f["ts"], 3) < f["dur"]
        )
        return name

    for number, send in sends.items():
        receive = receives[number]
        assert receive["args"] == send["args"] | {"peer": send["pid"]}
        assert receive["pid"] == send["args"]["peer"]
    assert Counter((call_around(sends[n]), call_around(receives[n])) for n in sends) == {
        ("Send", "Recv"): 4,
        ("Sendrecv", "Sendrecv"): 6,
        ("Sendrecv_replace", "Sendrecv_replace"): 2,
        ("Issend", "Waitall"): 2,
        ("Send", "Waitany"): 2,
        ("Send", "Mprobe"): 1,
        ("Startall", "Waitall"): 8,
    }

    ks.plugin("otf2")
    ks("timeline", *traces, "-o", "t.otf2")
    text = otf2_print(ks, "-A", "t.otf2")
    assert len(re.findall(r"^MPI_SEND .*Receiver: 1 .*Length: 1200$", text, re.M)) == 3
    assert len(re.findall(r"^MPI_RECV ", text, re.M)) == len(sends)
    assert re.search(r'^REGION .*"MPI_Waitall".*Paradigm: "?MPI', text, re.M)

    ks("timeline", *traces, "-o", "t.pftrace")
    found = [packet.track_event for *_, packet in perfetto_events("t.pftrace")]
    assert {flow for event in found for flow in event.flow_ids} == sends.keys()
    assert {flow for event in found for flow in event.terminating_flow_ids} == sends.keys()


def test_top_and_the_crash_report_name_the_call_and_its_peer(mpich, ks):
    words = mpich.job(mpich.build("calls.c", "-pthread", "-ldl"), "stuck")
    with subprocess.Popen(
        map(str, words), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as job:
        try:
            screen = until(lambda: "where" in (s := ks("top", "--once", status=None).stdout) and s)
        finally:
            Path("end").touch()
        report = job.communicate(timeout=60)[1].decode()
    assert re.search(r"MPI_Wait.*\n +where rank 1 waits for rank 0\n", screen)
    assert re.search("on rank 1: stuck > MPI_Wait.*\n  where rank 1 waits for rank 0\n", report)


def test_what_stands_in_for_other_tools_shows_no_mpi(mpich, ks):
    tools = "mpi,log,chrome-tracing,space-time-stack"
    done = mpich.play("blocking", flags=("--tools", tools))
    assert calls_in(Profile(), "blocking") == EXPECTED["blocking"]
    texts = [done.stdout + done.stderr, *(p.read_text() for p in Path().glob("*-*.json"))]
    assert len(texts) == 3
    for layout in ("apex", "tau", "tasktree", "timemory", "kernel-timer"):
        texts.append(ks("report", "p.json", "--format", layout).stdout)
    for text in texts:
        assert "blocking" in text
        assert "MPI_S" not in text


@pytest.mark.parametrize(
    ("budget", "status"),
    [
        ("calls 5 solve > *", 0),
        ("calls 5 *reduce*", 0),
        ("bytes 0 solve", 0),
        ("calls 5 solve > MPI_*", 1),
        ("calls 5 *Allreduce", 1),
        ("calls 5 halo > *", 2),
    ],
)
def test_budgets_mean_mpi_only_where_they_say_so(ks, budget, status):
    call = ("mpi", "MPI_Allreduce", 100, 1, 1, {"bytes": 800})
    solve = [(None, "region", "solve", 1, 3, 1), (0, "reduce", "reduce all", 5, 1, 1), (0, *call)]
    write_profile("p.json", [*solve, (None, "region", "halo", 1, 1, 0), (3, *call)])
    Path("budgets.txt").write_text(budget + "\n")
    ks("assert", "p.json", "budgets.txt", status=status)


def test_it_can_be_turned_off_after_the_launcher_has_loaded_it(mpich):
    mpich.play("blocking", flags=("env", "KSCOPE_TOOLS=-mpi"))
    assert Profile().calls() == {"blocking": 2}


def test_each_call_site_has_its_own_stack(mpich, ks):
    ks.plugin("dw")
    mpich.play("requests")
    rows = csv_rows(ks("report", "p.json", "--table", "mpi_calls").stdout)
    assert len({row["stack"] for row in rows if row["name"] == "MPI_Irecv"} - {""}) >= 3
