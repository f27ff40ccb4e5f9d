"""The packages, unpacked and moved; their man pages, completion and module file."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from mpi_support import find_mpi
from support import ROOT, STREAMS, Profile, installed, marked_line, named, strict_json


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


@pytest.fixture(scope="module")
def clone_prefix(request, tmp_path_factory):
    """The README's commands, in a clone of what is committed."""
    if request.config.getoption("--sanitize") or not os.environ.get("BUILD_A_CLONE"):
        pytest.skip("a clone is built once, by scripts/test --all")
    folder = tmp_path_factory.mktemp("clone")
    output_of("git", "clone", "--depth=1", f"file://{ROOT}", folder)
    output_of("cmake", "-S", ".", "-B", "build", cwd=folder)
    output_of("cmake", "--build", "build", "--parallel", str(os.cpu_count()), cwd=folder)
    output_of("cmake", "--install", "build", "--prefix", "installed", cwd=folder)
    shutil.rmtree(folder / "build")
    return folder / "installed"


@pytest.mark.parametrize("package", ["deb", "tarball", "clone"])
def test_an_installation_explains_a_job_with_stacks_and_mpi(ks, request, monkeypatch, package):
    kscope = request.getfixturevalue(f"{package}_prefix") / "bin/kscope"
    mpi = find_mpi(ks, monkeypatch, "openmpi")
    ks.plugin("dw")
    program = ks.program(mpi.program.name.replace("ranks", "planted"))
    ks.execute(*mpi.job(2, kscope, "run", "-o", "p.json", program, "host", "allreduce", 40))
    answers = strict_json(ks.execute(kscope, "report", "p.json", "--format=answers").stdout)
    assert named(answers["host_functions"], "refine")["line"] == marked_line(
        "mpi/planted.c", "refine"
    )
    sites = named(answers["labels"], "MPI_Allreduce")["sites"]
    assert marked_line("mpi/planted.c", "allreduce") in [site["line"] for site in sites]
    assert answers["account"]["mpi_wait"] > 0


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
    ks.plugin("pcre2")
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
    ks.plugin("pcre2")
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
