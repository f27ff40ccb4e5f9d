"""Addresses to names, for programs that were built in many ways."""

import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT, Profile, csv_rows, installed, marked_line, named

SOURCES = ROOT / "tests/programs/stacks"


@pytest.fixture
def build(ks):
    if ks.sanitizers:
        pytest.skip("the programs that this builds would need the sanitizer's flags")
    ks.plugin("unwind")
    ks.plugin("dw")
    library = ks.build / "lib"

    def compile_(*flags, compiler="cc", source=SOURCES / "plain.c"):
        ks.execute(
            installed(compiler),
            "-O2",
            *flags,
            source,
            "-o",
            "app",
            f"-L{library}",
            "-lkscope",
            f"-Wl,-rpath,{library}",
            "-ldl",
        )
        return "./app"

    return compile_


def hottest(ks):
    first = ks.answers()["functions"][0]
    return first["name"], Path(first["file"]).name, first["line"]


INLINED = ("inlined", "plain.c", marked_line("stacks/plain.c", "inlined"))


@pytest.mark.parametrize(
    "flags",
    [
        "-g",
        "-g1",
        "-g -gdwarf-4",
        "-g -gz",
        "-g -gsplit-dwarf",
        "-g -no-pie",
        "-g -Wl,--build-id=none",
        "-g -flto",
    ],
)
def test_debug_information_of_any_form(ks, build, flags):
    assert "with -g" not in ks.run(build(*flags.split())).stderr
    assert hottest(ks) == INLINED
    assert "main;outer;inlined " in ks("report", "p.json", "--format", "folded").stdout


def test_clang(ks, build):
    ks.run(build("-g", compiler="clang-14"))
    assert hottest(ks) == INLINED


def test_a_separate_debug_file_counts_only_if_it_is_of_this_build(ks, build):
    build("-g")
    ks.execute("objcopy", "--only-keep-debug", "app", "app.debug")
    ks.execute("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app", "stripped")
    ks.run("./stripped")
    assert hottest(ks) == INLINED
    shutil.copy(build("-g", "-O1"), "app.debug")
    ks.run("./stripped")
    assert hottest(ks)[0].startswith("stripped+0x")


def test_without_debug_information_there_are_names_and_one_hint(ks, build):
    assert ks.run(build()).stderr.count("build with -g, which costs no speed: app") == 1
    assert hottest(ks) == ("outer", "", 0)


def test_a_stripped_program_gets_its_functions_offsets(ks, build):
    start = next(
        int(row.split()[0], 16)
        for row in ks.execute("nm", build()).stdout.splitlines()
        if row.endswith(" outer")
    )
    ks.execute("strip", "app")
    assert "No symbols could be read" in ks.run("./app").stderr
    assert hottest(ks)[0] == f"app+{start:#x}"


@pytest.mark.parametrize("identity", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_program_that_was_rebuilt_is_never_misread(ks, build, identity):
    rank = {"PMI_RANK": 0, "PMI_SIZE": 2, "KSCOPE_MERGE": "files", "KSCOPE_OUTPUT": "p.json"}
    ks.execute(build("-g", identity), env=rank | {"KSCOPE_TOOLS": "+stacks"})
    (parts,) = Path().glob("*.parts")
    assert ks.answers(parts)["functions"][0]["name"] == "inlined"
    build("-g", "-O1", identity)
    assert ks.answers(parts)["functions"][0]["name"].startswith("app+0x")
    assert "Rebuilt or removed since it ran" in ks("report", parts).stdout


def test_a_profile_reads_the_same_without_its_program(ks, build):
    ks.run(build("-g"))
    Path("app").unlink()
    assert hottest(ks) == INLINED


def test_libraries_that_come_and_go_at_one_address(ks, build):
    for name in ("first", "second"):
        Path(f"{name}.c").write_text((SOURCES / "opened_late.c").read_text())
        ks.execute(
            "cc", "-O2", "-g", "-shared", "-fPIC", f"-I{SOURCES}", f"{name}.c", "-o", f"{name}.so"
        )
    ks.run(build("-g"), "./first.so", "./second.so")
    seconds = {"first.c": 0, "second.c": 0}
    for row in csv_rows(ks("report", "p.json", "--table", "samples").stdout):
        if row["function"] == "work_in_library":
            seconds[Path(row["file"]).name] += float(row["seconds"])
    assert list(seconds.values()) == 2 * [pytest.approx(0.15, rel=0.35)]


def test_a_fortran_main(ks, build):
    Path("main.f90").write_text("""module mesh
contains
subroutine smooth(x)
  real(8), volatile :: x
  do i = 1, 30000000; x = x * 0.5 + 1; end do
end subroutine
end module
program sim
  use mesh
  interface
    subroutine event(label) bind(c, name="kokkosp_profile_event"); character :: label; end
    subroutine finish() bind(c, name="kokkosp_finalize_library"); end
  end interface
  real(8) :: x = 1
  call event(char(0)); call smooth(x); call finish()
end program
""")
    ks.run(build("-g", compiler="gfortran", source="main.f90"))
    assert hottest(ks) == ("mesh::smooth", "main.f90", 5)


def test_a_python_main(ks, build):
    script = f"""import ctypes
hooks = ctypes.CDLL("{ks.library}")
hooks.kokkosp_profile_event(b"start")
ctypes.CDLL("{ks.program("stacks/libopened_late.so")}").work_in_library(ctypes.c_double(0.15))
hooks.kokkosp_finalize_library()"""
    ks.run(sys.executable, "-c", script)
    assert hottest(ks) == (
        "work_in_library",
        "opened_late.c",
        marked_line("stacks/opened_late.c", "library"),
    )


def test_openmp_workers_serve_the_kernel_and_their_idling_is_not_work(ks, build):
    ks.run(
        build("-g", "-fopenmp"), "uneven", env={"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "active"}
    )
    profile = Profile()
    seconds = {"running": 0, "idle": 0}
    for row in profile.table("samples"):
        if row["thread"] == "worker" and row["node"] is not None:
            assert profile["nodes"][row["node"]]["name"] == "uneven"
            seconds[row["state"]] += row["seconds"]
    assert seconds["running"] == pytest.approx(0.1, rel=0.4)
    assert seconds["idle"] > 0
    hot = named(ks.answers()["labels"], "uneven")["hot_lines"][0]
    assert hot["function"] == "uneven_kernel"
    assert hot["line"] == marked_line("stacks/plain.c", "worker")
    assert hot["share"] > 0.9
