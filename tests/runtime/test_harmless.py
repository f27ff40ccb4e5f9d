"""Programs and scripts of an unusual make run as they do without kscope."""

from pathlib import Path

import pytest
from support import Profile, said


@pytest.mark.parametrize("library", ["libkscope.so", "libkscope_tune.so", "kp_kernel_logger.so"])
def test_a_static_program_finishes_and_is_told_why_it_has_no_profile(ks, library):
    program = ks.program("static_opener", "a static C library and no sanitizer")
    done = ks.load_into(library, program, "kernel", "allocate", "print")
    assert done.stdout == "printed\n"
    (line,) = said(done)
    assert "linked statically" in line
    assert ks.run(program, "kernel", "print").stdout == "printed\n"


@pytest.mark.parametrize("program", ["opener", "old_opener"])
def test_behind_a_wrapper_each_kokkos_gets_only_its_own_variable(ks, program):
    done = ks.run("--tools=profile", "env", "A=1", ks.program(program), "kernel")
    assert "deprecated" not in done.stderr
    assert Profile().calls() == {"work": 1}


@pytest.mark.parametrize("program", ["opener", "old_opener"])
@pytest.mark.parametrize("variable", ["KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"])
def test_a_script_may_name_its_own_tool(ks, program, variable):
    script = (
        f"export {variable}={ks.libraries('kp_kernel_logger.so')}; {ks.program(program)} kernel"
    )
    assert "Executing parallel-for" in ks.run("sh", "-c", script).stdout


def test_rows_follow_their_files_when_the_program_reuses_descriptors(ks):
    ks.load_into("kp_memory_events.so", ks.program("opener"), "allocate", "reuse", "allocate")
    assert Path("own.txt").read_text() == ""
    (events,), (usage,) = Path().glob("*.mem_events"), Path().glob("*.memspace_usage")
    assert events.read_text().count("Allocate") == 2
    assert len(usage.read_text().splitlines()) == 4


def test_gperftools_spares_a_reused_descriptor(ks):
    if ks.sanitizers:
        pytest.skip("gperftools does not run under the sanitizers")
    done = ks.run("--tools=gperftools", ks.program("opener"), "kernel", "reuse", "kernel")
    if "gperftools is off" in done.stderr:
        pytest.skip("gperftools is not installed")
    assert Path("own.txt").read_bytes() == b""
    (samples,) = Path().glob("*.prof")
    assert samples.stat().st_size > 0


def test_no_file_takes_the_place_of_a_closed_stream(ks):
    script = f"exec {ks.program('opener')} allocate print >&-"
    assert "no output" in ks.load_into("kp_memory_usage.so", "sh", "-c", script).stderr


@pytest.mark.parametrize("steps", [["finalize", "initialize"], ["initialize", "finalize"]])
def test_the_loss_of_a_second_kokkos_is_told(ks, steps):
    done = ks.load_into("libkscope.so", ks.program("opener"), "kernel", *steps, "kernel")
    assert done.stderr.count("initialized more than once") == 1
