"""Real Open MPI and real MPICH, from the same binary."""

import os
from pathlib import Path

import pytest
from mpi_support import find_mpi
from support import Profile, fresh_run_id, live_folders

USUAL = "mpi kokkos work /kokkos /mpi"


def inside(ks, mpi, ranks, steps, *flags):
    """mpirun kscope run PROGRAM"""
    return mpi.profiled(ranks, *flags, mpi.program, *steps.split())


def outside(ks, mpi, ranks, steps, *flags):
    """kscope run mpirun PROGRAM"""
    return [ks.command, "run", "-o", "p.json", *flags, *mpi.job(ranks, mpi.program, *steps.split())]


def check_merged(done, ranks):
    profile = Profile()
    assert (profile["ranks"], profile["world_size"], profile["complete"]) == (ranks, ranks, True)
    assert profile.node("step", "common")["calls"] == ranks
    assert done.stderr.count("ran for") == 1
    assert os.listdir() == ["p.json"]
    return profile


@pytest.mark.parametrize("launch", [inside, outside])
def test_ranks_with_different_trees(ks, mpi, launch):
    done = ks.execute(*launch(ks, mpi, 5, USUAL))
    profile = check_merged(done, 5)
    assert profile.node("step", "common")["rank_time"]["max"] >= 0.1
    for rank in range(5):
        spread = profile.node("step", f"only on {rank}")["rank_time"]
        assert (spread["min"], spread["max_rank"]) == (0, rank)
    assert "400% r3    only on 3" in done.stderr
    assert profile["warnings"] == []


@pytest.mark.parametrize(
    "steps",
    [
        "mpi kokkos work leak /mpi /kokkos",
        "kokkos mpi work leak /mpi /kokkos",
        "kokkos mpi work leak /kokkos /mpi",
    ],
)
def test_any_order_of_starting_and_finalizing(ks, mpi, steps):
    done = ks.load_into(
        "libkscope.so", *mpi.job(2, mpi.program, *steps.split()), env={"KSCOPE_OUTPUT": "p.json"}
    )
    profile = check_merged(done, 2)
    mpi_first = steps.endswith("/kokkos")
    assert (("mpi-finalized-first", "") in profile.warnings()) == mpi_first
    assert ("MPI was finalized before Kokkos" in done.stderr) == mpi_first
    assert ("left live" in done.stderr) == (not mpi_first)


@pytest.mark.parametrize("launch", [inside, outside])
@pytest.mark.parametrize(
    ("steps", "flags"), [("kokkos work /kokkos", []), (USUAL, ["--merge=files"])]
)
def test_merging_through_files(ks, mpi, launch, steps, flags):
    check_merged(ks.execute(*launch(ks, mpi, 3, steps, *flags)), 3)


def test_mpi_never_started_and_no_launcher(ks, mpi):
    done = ks.load_into(
        "libkscope.so", mpi.launcher, "-np", 2, mpi.program, "kokkos", "work", "/kokkos"
    )
    assert done.stderr.count("ran for") == 2
    assert os.listdir() == []


def test_nothing_reaches_the_programs_wildcard_receive(ks, mpi):
    check_merged(
        ks.execute(*inside(ks, mpi, 2, "mpi kokkos work 0:listen /kokkos 0:sleep 0:/listen /mpi")),
        2,
    )


@pytest.mark.parametrize("absent", [0, 2])
def test_one_rank_never_loads_the_tool(ks, mpi, absent):
    bare = ["-np", 1, mpi.program, *USUAL.split()]
    watched = inside(ks, mpi, 2, USUAL, "--merge-timeout=1000")[1:]
    done = ks.execute(
        mpi.launcher, *([*bare, ":", *watched] if absent == 0 else [*watched, ":", *bare])
    )
    assert f"PARTIAL: 2 of 3 ranks; missing: {absent}" in done.stderr
    assert Profile().node("step", "common")["calls"] == 2
    assert os.listdir() == ["p.json"]


def test_a_rank_that_is_still_starting_is_not_taken_for_absent(ks, mpi):
    steps, flags = "mpi 1:nap kokkos work /kokkos /mpi", ["--tools=-mpi", "--merge-timeout=1000"]
    check_merged(ks.execute(*inside(ks, mpi, 2, steps, *flags)), 2)


def test_a_late_rank_is_not_lost(ks, mpi):
    check_merged(
        ks.execute(
            *inside(ks, mpi, 3, "mpi kokkos work /kokkos 1:sleep /mpi", "--merge-timeout=0.3")
        ),
        3,
    )


def test_without_a_launcher_the_parts_are_left_to_merge(ks, mpi):
    variables = {"KSCOPE_MERGE": "files", "KSCOPE_OUTPUT": "p.json"}
    done = ks.load_into(
        "libkscope.so", mpi.launcher, "-np", 2, mpi.program, *USUAL.split(), env=variables
    )
    (folder,) = Path().glob("p-*.parts")
    assert f"kscope report {folder}" in done.stderr
    assert "2 ranks" in ks("report", folder).stdout


@pytest.mark.parametrize("launch", [inside, outside])
@pytest.mark.parametrize("failure", ["segv", "exit"])
def test_one_rank_fails_while_the_others_wait(ks, mpi, launch, failure):
    run_id = fresh_run_id()
    steps = f"mpi kokkos work barrier 1:{failure} barrier /kokkos /mpi"
    done = ks.execute(*launch(ks, mpi, 3, steps, "--run-id", run_id), status=None)
    assert done.returncode != 0
    assert "Running on rank 1: solve > last" in done.stderr
    assert ("SIGSEGV on rank 1" in done.stderr) == (failure == "segv")
    profile = Profile()
    assert (profile["ranks"], profile["complete"]) == (3, False)
    assert profile.node("step", "common")["calls"] == 3
    assert done.stderr.count("ran for") == 1
    assert os.listdir() == ["p.json"]
    if launch is outside:
        assert live_folders(run_id) == []


def test_two_programs_in_one_job(ks, mpi):
    part = ["-np", 1, mpi.program, *USUAL.split()]
    check_merged(ks.run(mpi.launcher, *part, ":", *part), 2)


def test_a_job_whose_program_cannot_be_found_gets_a_warning(ks):
    Path("mpirun").write_text("#!/bin/sh\necho $KOKKOS_TOOLS_LIBS\n")
    Path("mpirun").chmod(0o755)
    done = ks.run("./mpirun", "--app", "sh")
    assert "ranks on other nodes may be missed" in done.stderr
    assert done.stdout.strip() == str(ks.library)


def test_space_time_stack_on_two_ranks(ks, mpi):
    steps = ["mpi", "kokkos", "work", "/mpi", "/kokkos"]
    report = ks.load_into(
        "libkp_space_time_stack.so", mpi.launcher, "-np", 2, mpi.program, *steps
    ).stdout
    assert report.count("BEGIN KOKKOS") == 1
    assert "100.0% ------ 1 only on 1 [for]" in report
    assert "MPI RANK WITH MAX MEMORY: 0" in report


def test_a_tpetra_and_belos_solve_on_two_ranks(ks, monkeypatch):
    mpi = find_mpi(ks, monkeypatch, "openmpi")
    program = ks.program("belos_solve", "Debian's Tpetra and Belos, and a build without sanitizers")
    done = ks.run(mpi.launcher, "-np", 2, program)
    iterations, profile = int(done.stdout.split()[0]), Profile()
    assert (profile["ranks"], profile["complete"]) == (2, True)
    assert {code for code, _ in profile.warnings()} <= {"no-lines"}  # Debian strips its libraries
    in_solve = [
        n for n, path in zip(profile["nodes"], profile.paths, strict=True) if path[0] == "solve"
    ]
    assert (
        sum(node["calls"] for node in in_solve if node["kind"] == "reduce")
        >= 2 * 2 * iterations
        > 100
    )
    assert any(
        holder["name"].startswith("Tpetra::CrsMatrix")
        for holder in profile.space("Host")["at_peak"]
    )
    assert "N6Tpetra" not in ks("report", "p.json", "--threshold=0").stdout


def test_the_launcher_never_lands_among_the_programs_arguments(ks, mpi):
    Path("sub").mkdir()
    Path("sub/app").write_text('#!/bin/sh\necho "$@" $KSCOPE_OUTPUT\n')
    Path("sub/app").chmod(0o755)
    done = ks.run(mpi.launcher, "-np", 1, "-wdir", "sub", "./app", "--mode", "test")
    assert done.stdout == f"--mode test {Path('p.json').resolve()}\n"


def test_both_forms_at_once(ks, mpi):
    inner = [ks.command, "run", mpi.program, *USUAL.split()]
    check_merged(ks.run(mpi.launcher, "-np", 2, *inner), 2)


def test_a_wrapper_script_round_each_launcher(ks, mpi):
    launch = inside(ks, mpi, 2, USUAL, "--merge=files")
    check_merged(ks.execute(*launch[:3], "sh", "-c", '"$@"; true', "sh", *launch[3:]), 2)


def test_every_rank_refuses_an_unwritable_output(ks, mpi):
    done = ks.execute(*inside(ks, mpi, 2, USUAL, "-o", "missing/p.json"), status=125)
    assert done.stderr.count("cannot write") <= 1


@pytest.mark.parametrize(
    ("wait", "flags"), [("", []), ("1:nap", ["--merge-timeout=0.05"])], ids=["by MPI", "by parts"]
)
def test_a_crash_between_the_two_finalizes(ks, mpi, wait, flags):
    steps = f"mpi kokkos work {wait} /mpi 1:segv /kokkos"
    done = ks.execute(*outside(ks, mpi, 2, steps, *flags), status=None)
    assert "rank 1 died after MPI_Finalize" in done.stderr
    assert "Running: solve > last" in done.stderr
    assert (Profile()["ranks"], Profile()["complete"]) == (2, False)


def test_a_crash_marks_only_its_own_jobs_profile(ks, mpi):
    for steps in ("mpi kokkos work /mpi /kokkos", "mpi kokkos work /mpi 1:segv /kokkos"):
        ks.execute(*outside(ks, mpi, 2, steps, "--run-id=same"), status=None)
    assert (Profile()["complete"], Profile("p.2.json")["complete"]) == (True, False)
