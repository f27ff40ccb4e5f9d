"""kscope linked into programs, and the choices that its build offers."""

import os
import shutil
from pathlib import Path

import pytest
from support import ROOT, Profile

CONSUMER = ROOT / "tests/consumer"


@pytest.fixture
def plain(ks):
    if ks.sanitizers:
        pytest.skip("this builds without sanitizers")


@pytest.fixture
def prefix(ks, plain, tmp_path):
    ks.execute("cmake", "--install", ks.build, "--prefix", "first")
    return Path("first").rename(tmp_path / "moved")


@pytest.mark.parametrize("library", ["kscope", "static"])
@pytest.mark.parametrize("route", ["initialize", "event-set", "c"])
def test_under_real_kokkos(ks, library, route):
    done = ks.execute(ks.program(f"linked_to_{library}"), route, "space_time_stack", "0")
    assert "------ 5 Dot [reduce]" in done.stdout
    assert '1 "b"="a" (HOST->HOST) [copy]' in done.stdout
    assert "INCOMPLETE" not in done.stderr


@pytest.mark.parametrize(
    ("name", "status", "text"),
    [
        ("kernel-timer", 0, "Total Calls to Kokkos Kernels"),
        ("highwater-mark", 0, "High water mark"),
        ("memory-events", 0, "MemoryEvents loaded"),
        ("kernel-logger", 0, "Executing parallel-reduce"),
        ("", 0, "sum 81000"),
        ("nope", 1, "Profiler not supported: nope (unknown tool)"),
    ],
)
def test_upstreams_names(ks, name, status, text):
    assert (
        text in ks.execute(ks.program("linked_to_kscope"), "event-set", name, status=status).stdout
    )


def test_caliper_by_name_gets_the_options(ks, tmp_path):
    if ks.found_caliper():
        pytest.skip("this build has found a real Caliper")
    shutil.copy(ks.program("libtool_a.so"), "libcaliper.so")
    done = ks.execute(
        ks.program("linked_to_static"),
        "initialize",
        "caliper",
        "runtime-report",
        env={"LD_LIBRARY_PATH": tmp_path},
    )
    assert "a last argument runtime-report\n" in done.stdout
    assert "a for AXPB" in done.stdout


def build_consumer(ks, *options):
    ks.execute("cmake", "-S", CONSUMER, "-B", "b", *options)
    ks.execute(
        "cmake", "--build", "b", "--parallel", 2, "--target", "shared", "static", timeout=500
    )


def test_find_package(ks, prefix):
    build_consumer(ks, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert all(
        "- second" in ks.execute(f"b/{name}", "kernel-timer").stdout
        for name in ("shared", "static")
    )


def test_add_subdirectory_with_a_choice_of_tools(ks, plain):
    build_consumer(
        ks, f"-DKSCOPE_SOURCE={ROOT}", "-DKSCOPE_TOOLS=kernel-timer", "-DKokkos_ENABLE_CUDA=OFF"
    )
    assert "- second" in ks.execute("b/static", "kernel-timer").stdout
    assert "not supported" in ks.execute("b/shared", "log", status=1).stdout
    assert sorted(path.name for path in Path("b/kscope/lib").glob("*kp_*")) == [
        "kp_kernel_timer.so",
        "libkp_kernel_timer.so",
    ]
    assert b"Kernel Logger" not in Path("b/static").read_bytes()


def test_pkg_config_and_a_program_that_cannot_use_dlopen(ks, prefix):
    flags = ks.execute(
        "pkg-config",
        "--static",
        "--cflags",
        "--libs",
        "kscope",
        env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"},
    )
    ks.execute("cc", "-static", CONSUMER / "without_kokkos.c", *flags.stdout.split(), "-o", "app")
    shutil.rmtree(prefix)
    text = ks.execute("./app", "kernel-timer", "filter=f.*").stdout
    assert ("- first" in text, "- second" in text) == (True, False)


def test_upstreams_symbol_for_programs_that_are_linked_already(ks, prefix):
    ks.built("lib/libkokkostools.so", "a C++ compiler")
    Path("old.cpp").write_text(
        "struct Set { void (*slots[275])(); };"
        "namespace KokkosTools { Set get_event_set(const char *, const char *); }"
        'int main() { KokkosTools::get_event_set("highwater-mark", "").slots[1](); }'
    )
    ks.execute(
        "c++",
        "old.cpp",
        f"-L{prefix}/lib",
        f"-Wl,-rpath,{prefix}/lib",
        "-lkokkostools",
        "-o",
        "old",
    )
    assert "High water mark" in ks.execute("./old").stdout


def configure(ks, *options, status=0):
    done = ks.execute("cmake", "-S", ROOT, "-B", "b", *options, status=status)
    return " ".join((done.stdout + done.stderr).split())


def test_the_build_says_why_a_part_is_off_and_fails_if_it_was_asked_for(ks, plain):
    Path("k/lib/cmake/Kokkos").mkdir(parents=True)
    Path("k/lib/cmake/Kokkos/KokkosConfigCommon.cmake").write_text(
        "set(Kokkos_DEVICES OPENMP;HIP)\n"
    )
    text = configure(ks, f"-DKokkos_ROOT={os.getcwd()}/k", "-DKSCOPE_ENABLE_PCRE2=OFF")
    assert "cuda-api: Kokkos_ENABLE_CUDA is off in your Kokkos" in text
    assert "Kokkos_ENABLE_HIP is off" not in text
    assert "off the kernel filter: KSCOPE_ENABLE_PCRE2 is OFF" in text
    assert "AMD: APEX_WITH_HIP is OFF" in configure(ks, "-DAPEX_WITH_HIP=FALSE")
    assert "names 'nope'" in configure(ks, "-DKSCOPE_TOOLS=nope", status=1)
    hidden = [
        "-DKSCOPE_TOOLS=all",
        "-UKSCOPE_APEX_LIBRARY",
        "-DCMAKE_FIND_ROOT_PATH=/absent",
        "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY",
    ]
    assert "APEX was asked for" in configure(ks, "-DKokkosTools_ENABLE_APEX=ON", *hidden, status=1)
    Path("k/lib/libapex.so").write_text("")
    assert "on --with apex" in configure(
        ks, f"-DAPEX_ROOT={os.getcwd()}/k", "-UCMAKE_FIND_ROOT_PATH*"
    )


def test_a_library_that_is_too_old_costs_only_its_plugin(ks, plain):
    headers = {
        "cupti.h": "",
        "cupti_version.h": "#define CUPTI_API_VERSION 18",
        "papi.h": "#define PAPI_VERSION  \t\tPAPI_VERSION_NUMBER(5,7,0,0)",
        "otf2/otf2.h": "",
        "otf2/OTF2_GeneralDefinitions.h": "#define OTF2_VERSION_MAJOR  2",
    }
    Path("old/otf2").mkdir(parents=True)
    for name, text in headers.items():
        Path("old", name).write_text(text + "\n")
    parts = ["CUPTI", "PAPI", "OTF2"]
    found = [
        f"-DKSCOPE_{p}_{what}={Path.cwd()}/old" for p in parts for what in ("INCLUDE", "LIBRARY")
    ]
    text = configure(ks, *found)
    assert "off CUDA device timing and cuda-api: it needs CUDA 12 or later" in text
    assert "off papi: it needs PAPI 6 or later" in text
    assert "off OTF2 timelines: it needs OTF2 3 or later" in text


def test_the_event_set_follows_a_kokkos_that_has_moved_its_slots(ks):
    ks.execute(ks.program("moved_slots"), env={"KSCOPE_OUTPUT": "p.json"})
    assert Profile().calls() == {"step": 1, "step > work": 1, "step > wait": 1}


def test_make_wraps_cmake(ks):
    assert (
        "cmake --install b --prefix /p"
        in ks.execute(
            "make", "-n", "-C", ROOT, "install", "BUILD=b", "PREFIX=/p", "-o", "all"
        ).stdout
    )


def test_cupti_comes_from_the_toolkit_that_is_named(ks):
    """And not from another one that has CUPTI beside its own headers."""
    header, library = "extras/CUPTI/include/cupti.h", "extras/CUPTI/lib64/libcupti.so"
    named = [f"named/{name}" for name in ("include/cuda.h", header, library)]
    for path in map(Path, [*named, "other/include/cupti.h", "other/lib/libcupti.so"]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    toolkit, other = Path("named").resolve(), Path("other").resolve()
    root = f"-DCUDAToolkit_ROOT={toolkit}"
    ks.execute("cmake", "-S", ROOT, "-B", "b", root, env={"CUDA_HOME": other})
    cache = Path("b/CMakeCache.txt").read_text()
    assert f"KSCOPE_CUPTI_INCLUDE:PATH={(toolkit / header).parent}\n" in cache
