"""Six ranks on three nodes give one report and one profile, however they end. See scripts/cluster."""

import os
import time
from pathlib import Path

import pytest
from slurm import Cluster
from support import Profile, until

REPEATS = range(int(os.environ.get("REPEATS", 2)))
SRUN = ["srun", "-N3", "--ntasks-per-node=2"]
USUAL = "mpi kokkos work /kokkos /mpi"
LONG = "mpi kokkos work barrier 0:ready sleep sleep sleep /kokkos /mpi"


@pytest.fixture(scope="module")
def cluster():
    made = Cluster()
    try:
        made.start()
        yield made
    finally:
        made.stop()


@pytest.fixture
def job(ks, cluster):
    def words(form, steps, *flags, launcher=SRUN):
        kscope = [ks.command, "run", "-o", "p.json", *flags]
        front = [*launcher, *kscope] if form == "inside" else [*kscope, *launcher]
        return " ".join(map(str, [*front, ks.program("ranks_ompi-c"), steps]))

    class Job:
        def start(self, *arguments, **options):
            self.submit(words(*arguments, **options))
            return self

        def submit(self, script):
            self.id = cluster.on(
                "head",
                "sbatch",
                "--parsable",
                *SRUN[1:],
                "-o",
                "log",
                "--open-mode=append",
                "--wrap",
                script,
            ).stdout.strip()

        def await_ready(self):
            until(lambda: Path("log").exists() and "ready" in Path("log").read_text())

        def kill_step(self):
            cluster.on("head", "scancel", "--signal=KILL", f"{self.id}.0")

        def output(self):
            deadline = time.monotonic() + 120
            while cluster.on("head", "squeue", "-h", "-j", self.id).stdout:
                assert time.monotonic() < deadline, Path("log").read_text()
                time.sleep(0.2)
            return Path("log").read_text()

    return Job()


def check_whole(output, complete, files=("log", "p.json")):
    assert output.count(" ran for ") == 1, output
    profile = Profile()
    assert (profile["ranks"], profile["complete"]) == (6, complete), output
    assert profile.node("step", "common")["calls"] == 6
    assert [
        name for name in sorted(os.listdir()) if complete or not name.endswith(".parts")
    ] == list(files)
    return profile


FORMS = pytest.mark.parametrize("form", ["inside", "outside"])


@FORMS
def test_a_healthy_job_leaves_none_of_its_periodic_saves(job, form):
    job.start(form, "mpi kokkos work sleep sleep /kokkos /mpi")
    until(lambda: len(list(Path().glob("*.parts/interim*/*.json-seq"))) == 3)
    check_whole(job.output(), True)


@FORMS
@pytest.mark.parametrize("repeat", REPEATS)
def test_scancel(cluster, job, form, repeat):
    job.start(form, LONG).await_ready()
    cluster.on("head", "scancel", job.id)
    check_whole(job.output(), False)


@FORMS
@pytest.mark.parametrize("failure", ["segv", "abort"])
def test_one_rank_fails(job, form, failure):
    job.start(
        form,
        f"mpi kokkos work barrier sleep 3:{failure} barrier",
        launcher=[*SRUN, "--kill-on-bad-exit"],
    )
    check_whole(job.output(), False)


def test_a_node_dies(cluster, job):
    job.start("inside", LONG, launcher=[*SRUN, "--kill-on-bad-exit"])
    until(lambda: list(Path().glob("*.parts/interim*/n3.json-seq")))
    cluster.kill("n3", "kscope")
    check_whole(job.output(), False)


def test_mpirun_inside_sbatch_has_one_run_id(job):
    job.start("inside", USUAL, "--merge=files", launcher=["mpirun.openmpi"])
    check_whole(job.output(), True)


def test_bcast_still_runs_the_program(job):
    job.start("outside", USUAL, launcher=[*SRUN, "--bcast=/var/tmp/sent"])
    check_whole(job.output(), True)


def test_a_late_rank_0(job):
    job.start("inside", "mpi kokkos work /kokkos 0:sleep /mpi", "--merge-timeout=0.5")
    check_whole(job.output(), True)


def test_a_program_that_catches_sigterm_and_finishes(cluster, job):
    job.start("inside", "mpi kokkos catch work barrier 0:ready sleep /kokkos /mpi").await_ready()
    cluster.on("head", "scancel", "--signal=TERM", job.id)
    check_whole(job.output(), True)


@pytest.mark.parametrize("ending", ["/kokkos /mpi", "sleep 3:segv barrier"])
def test_a_script_under_kscope_gets_launchers_on_every_node(ks, job, ending):
    program = ks.program("ranks_ompi-c")
    Path("job.sh").write_text(
        f"#!/bin/sh\nsrun --version\nsrun -K {program} mpi kokkos work barrier {ending}\n"
    )
    Path("job.sh").chmod(0o755)
    job.submit(f"{ks.command} run -o p.json --tag study=one ./job.sh")
    output = job.output()
    assert output.startswith("slurm")
    assert "no Kokkos event" not in output
    profile = check_whole(output, "segv" not in ending, ("job.sh", "log", "p.json"))
    assert "one" in str(profile["origin"]["tags"])


def test_a_requeued_job_does_not_mix_its_attempts(ks, job):
    """The first attempt is killed whole, and leaves only its periodic saves."""
    run = f"{' '.join(SRUN)} {ks.command} run -o p.json --run-id same --merge files {ks.program('ranks_ompi-c')}"
    job.submit(f"{run} mpi kokkos work work barrier sleep 0:ready sleep sleep")
    job.await_ready()
    job.kill_step()
    job.output()
    job.submit(f"SLURM_RESTART_COUNT=1 {run} {USUAL}")
    check_whole(job.output(), True, ("log", "p-same.parts", "p.json"))
    assert "6 ranks" in ks("report", "p-same.parts").stdout


@pytest.mark.skipif(
    "REPEATS" not in os.environ, reason="Slurm's shortest limit is a minute; set REPEATS"
)
def test_a_time_limit(job):
    job.start("inside", "mpi kokkos work" + " sleep" * 60, launcher=[*SRUN, "--time=1"])
    check_whole(job.output(), False)
