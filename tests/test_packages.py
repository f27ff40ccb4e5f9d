"""The packages, unpacked and moved; their man pages, completion and module file; the Spack recipe."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from support import ROOT, STREAMS, Profile, installed


def output_of(*words, **options):
    done = subprocess.run(
        words, capture_output=True, encoding="utf-8", timeout=300, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pack(request, folder, generator, pattern):
    if request.config.getoption("--sanitize"):
        pytest.skip("packages are made without sanitizers")
    build = request.config.invocation_params.dir / request.config.getoption("--build")
    config = build / "CPackConfig.cmake"
    output_of("cpack", "--config", config, "-G", generator, "-B", folder, umask=0o077)
    shutil.rmtree(folder / "_CPack_Packages")
    (package,) = folder.glob(pattern)
    return package


@pytest.fixture(scope="module")
def deb(request, tmp_path_factory):
    installed("dpkg-shlibdeps")
    return pack(request, tmp_path_factory.mktemp("deb"), "DEB", "kscope_*.deb")


@pytest.fixture(scope="module")
def deb_prefix(deb):
    output_of("dpkg", "-x", deb, deb.parent)
    return (deb.parent / "usr").rename(deb.parent / "moved")


@pytest.fixture(scope="module")
def tarball_prefix(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    tarball = pack(request, folder, "TGZ", "kscope-*.tar.gz")
    output_of("tar", "-xpf", tarball, "-C", folder)
    return (folder / tarball.name.removesuffix(".tar.gz")).rename(folder / "moved")


@pytest.mark.parametrize("package", ["deb", "tarball"])
def test_a_moved_package_profiles_a_real_program(ks, request, package):
    prefix = request.getfixturevalue(f"{package}_prefix")
    program = ks.built("examples/cg_solve", "a C++ compiler and Kokkos")
    ks.execute(prefix / "bin/kscope", "run", "-o", "p.json", program, 8)
    assert Profile().node("solve", "laplacian")["calls"] > 1
    assert f"{prefix}/lib/libkscope.so" in ks.execute(prefix / "bin/kscope", "doctor").stdout
    for link in filter(Path.is_symlink, prefix.rglob("*")):
        assert link.resolve(strict=True).is_relative_to(prefix)


@pytest.mark.parametrize("package", ["deb", "tarball"])
def test_a_package_is_open_to_all_whatever_the_umask(request, package):
    prefix = request.getfixturevalue(f"{package}_prefix")
    assert {path.stat().st_mode & 0o777 for path in prefix.rglob("*")} == {0o644, 0o755}


def test_a_moved_package_finds_its_plugins(ks, tarball_prefix):
    ks.built("lib/kscope/pcre2.so", "PCRE2")
    run = (tarball_prefix / "bin/kscope", "run", "-o", "p.json", "--filter", ".*Stage07.*")
    ks.execute(*run, ks.replayer, "-", STREAMS / "kernels.events")
    assert [node["name"] for node in Profile()["nodes"] if "Stage" in node["name"]] == [
        "Solver::Stage07::apply_operator"
    ]


def test_the_deb_only_recommends_the_plugins_libraries(ks, deb):
    def packages_in(field):
        return {entry.split()[0] for entry in output_of("dpkg", "-f", deb, field).split(",")}

    runtimes = {"libgcc-s1", "libstdc++6"}
    assert packages_in("Depends") - runtimes == {"libc6", "libjansson4"}
    ks.built("lib/kscope/pcre2.so", "PCRE2")
    assert "libpcre2-8-0" in packages_in("Recommends")


def test_the_deb_states_its_true_size(deb, deb_prefix):
    on_disk = int(output_of("du", "--summarize", "--apparent-size", "-k", deb_prefix).split()[0])
    assert int(output_of("dpkg", "-f", deb, "Installed-Size")) == pytest.approx(on_disk, rel=0.1)


def test_the_packaged_archive_is_stripped_and_can_still_be_linked(tarball_prefix):
    archive = tarball_prefix / "lib/libkscope.a"
    assert ".debug_info" not in output_of("readelf", "--section-headers", "--wide", archive)
    assert "kscope_initialize in " in output_of("nm", "--print-armap", archive)


def test_the_deb_keeps_to_debians_policy(deb, deb_prefix):
    assert (deb_prefix / "share/doc/kscope/copyright").read_text() == (ROOT / "LICENSE").read_text()
    assert {page.suffix for page in (deb_prefix / "share/man/man1").iterdir()} == {".gz"}
    assert "ldconfig" in output_of("dpkg", "--info", deb, "triggers")
    owners = {line.split()[1] for line in output_of("dpkg", "--contents", deb).splitlines()}
    assert owners == {"root/root"}


def entries_of(help_text):
    """The verbs, flags, tools or formats that start the lines of a help text."""
    return re.findall(r"^  (?:-\w, )?(\S+)", help_text, re.MULTILINE)


def test_the_man_pages_say_all_that_help_does(ks, tarball_prefix):
    installed("man")
    verbs = entries_of(ks("help").stdout)
    assert "run" in verbs
    for verb in [[], *([verb] for verb in verbs)]:
        page = "-".join(["kscope", *verb])
        env = {"MANPATH": tarball_prefix / "share/man", "MANWIDTH": 80, "LC_ALL": "C.UTF-8"}
        shown = ks.execute("man", "--warnings=w", page, env=env)
        assert shown.stderr == ""
        assert set(entries_of(ks("help", *verb).stdout)) <= set(shown.stdout.split())


def test_man_pages_into_a_missing_folder_are_refused(ks):
    assert "missing/kscope.1" in ks("help", "man", "missing", status=2).stderr


# What is typed before a tab, and the line that bash makes of it.
COMPLETIONS = {
    "kscope ru": "kscope run ",
    "kscope --v": "kscope --version ",
    "kscope help ti": "kscope help timeline ",
    "kscope run --thr": "kscope run --threshold ",
    "kscope run -q --timing de": "kscope run -q --timing device ",
    "kscope run --timing=f": "kscope run --timing=fence ",
    "kscope run --quiet=": "kscope run --quiet=o",
    "kscope run --tools=log,space-t": "kscope run --tools=log,space-time-stack ",
    "kscope report --format fol": "kscope report --format folded ",
    "kscope timeline --format pe": "kscope timeline --format perfetto ",
    "kscope report --format pe": "kscope report --format pe",
    "kscope report --timi": "kscope report --timi",
    "kscope report sav": "kscope report saved.json ",
    "kscope run -o sav": "kscope run -o saved.json ",
    "kscope run --output=sav": "kscope run --output=saved.json ",
    "kscope run --rows sav": "kscope run --rows sav",
    "kscope run --rows 5 kp_rea": "kscope run --rows 5 kp_reader ",
    "kscope run ./my-a": "kscope run ./my-app ",
    "kscope run ./my-app --thr": "kscope run ./my-app --thr",
    "kscope nonsense --thr": "kscope nonsense --thr",
}


def test_completion_in_an_interactive_bash(ks, tarball_prefix):
    Path("saved.json").touch()
    Path("my-app").touch(mode=0o755)
    Path("rc").write_text(f"source {tarball_prefix}/share/bash-completion/completions/kscope")
    # After the tab: close a quote, go to the start of the line, and make it a command that prints.
    keys = "".join(f"{typed}\t'\x01echo '\n" for typed in COMPLETIONS)
    env = {"PATH": f"{tarball_prefix}/bin:{os.environ['PATH']}", "TERM": "dumb"}
    env |= {"INPUTRC": os.devnull, "HISTFILE": os.devnull}
    bash = ("bash", "--rcfile", "rc", "-i")
    done = ks.execute(*bash, input=keys, env=env, start_new_session=True)
    assert done.stdout.splitlines()[-len(COMPLETIONS) :] == list(COMPLETIONS.values())


@pytest.mark.parametrize("is_linked_to", [False, True])
def test_the_module_file_follows_its_prefix(ks, tarball_prefix, is_linked_to):
    modules = tarball_prefix / "share/modulefiles"
    if is_linked_to:
        (file,) = (modules / "kscope").iterdir()
        modules = Path("site").resolve()
        (modules / "kscope").mkdir(parents=True)
        (modules / "kscope" / file.name).symlink_to(file)
    script = f"""module() {{ eval "$({installed("modulecmd")} bash "$@")"; }}
        module load kscope; command -v kscope; echo "$MANPATH"; kscope doctor >&2 || exit
        module unload kscope; echo "$PATH" """
    done = ks.execute("bash", "-c", script, env={"MODULEPATH": modules, "MANPATH": "/usr/man"})
    assert done.stdout.splitlines() == [
        f"{tarball_prefix}/bin/kscope",
        f"{tarball_prefix}/share/man:/usr/man",
        os.environ["PATH"],
    ]


class StandInSpec:
    """A Spack spec with these variants on, whose CUDA is under `prefix` and whose RAJA is C++20."""

    def __init__(self, chosen, prefix):
        self.chosen, self.prefix = set(chosen), prefix

    def satisfies(self, condition):
        return condition == "cxxstd=20" or condition.removeprefix("+") in self.chosen

    def __contains__(self, package):
        return package == "cuda" and "cupti" in self.chosen

    def __getitem__(self, package):
        return self


class StandInCMakePackage:
    def __init__(self, chosen, prefix=None):
        self.spec = StandInSpec(chosen, prefix)

    def define(self, option, value):
        return f"-D{option}={('OFF', 'ON')[value] if isinstance(value, bool) else value}"

    def define_from_variant(self, option, variant):
        return self.define(option, variant in self.spec.chosen)


@pytest.fixture
def recipe(ks, monkeypatch):
    """The Spack recipe, run with stand-ins for Spack: its class, and its variants' descriptions."""
    if ks.sanitizers:
        pytest.skip("the recipe does not depend on the build")
    directives = Mock(["depends_on", "license", "requires", "variant", "version"])
    monkeypatch.setitem(sys.modules, "spack.package", directives)
    cmake = SimpleNamespace(CMakePackage=StandInCMakePackage)
    monkeypatch.setitem(sys.modules, "spack_repo.builtin.build_systems.cmake", cmake)
    names = runpy.run_path(str(ROOT / "packaging/spack_repo/kscope/packages/kscope/package.py"))
    calls = directives.variant.call_args_list
    return names["Kscope"], {call.args[0]: call.kwargs["description"] for call in calls}


# What Spack would install, as far as CMake looks.
STAND_IN_FILES = """cuda/include/cuda.h cuda/include/cupti.h cuda/lib64/libcupti.so
    cuda/include/nvml.h cuda/lib64/stubs/libnvidia-ml.so cuda/include/nvtx3/nvToolsExt.h
    rest/include/pcre2.h rest/lib/libpcre2-8.so rest/include/zlib.h rest/lib/libz.so
    rest/include/elfutils/libdwfl.h rest/lib/libdw.so rest/include/otf2/otf2.h rest/lib/libotf2.so
    rest/include/papi.h rest/lib/libpapi.so rest/lib/libcaliper.so
    rest/include/rocm_smi/rocm_smi.h rest/lib/librocm_smi64.so rest/include/camp/camp.hpp
    rest/include/RAJA/config.hpp rest/include/RAJA/util/PluginStrategy.hpp"""


def test_each_spack_variant_switches_the_part_that_it_describes(ks, recipe):
    package, variants = recipe
    assert package.git == ROOT.as_uri()
    for file in map(Path, STAND_IN_FILES.split()):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    cuda = Path("cuda").resolve()

    def configure(chosen):
        words = [
            f"-DCMAKE_PREFIX_PATH={Path('rest').resolve()}",
            *package(chosen, cuda).cmake_args(),
        ]
        done = ks.execute(
            "cmake", "-S", ROOT, "-B", "b", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *words
        )
        assert "not used" not in done.stderr
        return done.stdout

    with_none, with_all = configure([]), configure(variants)
    parts = {option: part for part, option in re.findall(r"off  (.*): (\w+) is OFF", with_none)}
    assert len(variants) > 5
    for variant, description in variants.items():
        changes = set(package([variant], cuda).cmake_args()) - set(package([]).cmake_args())
        (option,) = re.findall(r"-D(\w+)=ON", " ".join(changes))
        assert parts[option].lower() in description.lower()
        assert f"  on   {parts[option]}\n" in with_all

    cache = Path("b/CMakeCache.txt").read_text()
    assert f"KSCOPE_CUPTI_LIBRARY:FILEPATH={cuda}/" in cache
    assert re.search(r"\+\+2[0a] .*raja\.library", Path("b/compile_commands.json").read_text())
    # Only these may come from outside Spack, since they need just a compiler's header.
    assert set(re.findall(r"KSCOPE_ENABLE_(\w+):\w+=AUTO", cache)) == {"OPENMP", "OPENACC"}
    assert set(re.findall(r"(KSCOPE_\w+)=", " ".join(package([]).cmake_args()))) == set(parts)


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
    assert f"KSCOPE_CUPTI_LIBRARY:FILEPATH={toolkit / library}\n" in cache
