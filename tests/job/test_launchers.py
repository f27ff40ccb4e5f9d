"""Who is a rank, by each launcher's variables, and who gets which output name."""

import os
import pty
import subprocess
from pathlib import Path

import pytest
from support import Profile, until


@pytest.mark.parametrize(
    ("rank", "others"),
    [
        ("FLUX_TASK_RANK", {"FLUX_JOB_SIZE": 2, "FLUX_JOB_ID": "f1"}),
        ("PALS_RANKID", {"PMI_SIZE": 2, "PALS_APID": "a1"}),
        ("ALPS_APP_PE", {"PMI_SIZE": 2, "ALPS_APP_ID": 7}),
        ("JSM_NAMESPACE_RANK", {"JSM_NAMESPACE_SIZE": 2, "LSB_JOBID": 7, "PMIX_NAMESPACE": 1}),
    ],
)
def test_ranks_find_each_other(ks, rank, others):
    for number in range(2):
        # Each under a parent of its own, as on two nodes.
        words = [ks.command, "run", "-o", "p.json", "--merge-timeout=0.01", ks.program("opener")]
        ks.execute("sh", "-c", '"$@"; true', "sh", *words, "kernel", env=others | {rank: number})
    assert Profile()["rank_ids"] == "0-1"


@pytest.mark.parametrize(
    "launch",
    [
        "flux run -n 2 --job-name test",
        "aprun -n 2 -e env",
        "jsrun -n 2 -E env",
        "ibrun -n 2 -o 0",
        "mpiexec --ppn 2 --env A=1",
        "mpirun -env A true",
    ],
)
def test_kscope_goes_in_front_of_the_program(ks, launch):
    name, *options = launch.split()
    Path(name).write_text('#!/bin/sh\nprintf "%s " "$@"\n')
    Path(name).chmod(0o755)
    words = ks.run(f"./{name}", *options, ks.program("opener"), "true").stdout.split()
    assert words[: len(options) + 2] == [*options, str(ks.command), "run"]
    assert words[-2:] == [str(ks.program("opener")), "true"]


STEP = {"SLURM_JOB_ID": "9", "SLURM_STEP_ID": "0", "SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "2"}


@pytest.mark.parametrize(("shell", "world_size"), [("set -m; {}; true", 1), ("exec {}", 2)])
def test_a_command_in_the_shell_of_srun_pty_is_no_rank(ks, shell, world_size):
    command = (
        f"{ks.command} run -o p.json --merge-timeout=0.01 {ks.program('opener')} kernel >log 2>&1"
    )
    child, terminal = pty.fork()
    if child == 0:
        env = os.environ | STEP | {"SLURM_PTY_PORT": "1"}
        os.execvpe("bash", ["bash", "-c", shell.format(command)], env)
    assert os.waitpid(child, 0)[1] == 0
    os.close(terminal)
    assert Profile()["world_size"] == world_size


def test_a_helper_of_a_rank_is_no_rank(ks):
    opener = ks.program("opener")
    env = STEP | {"HELPER": f"{opener} kernel kernel"}
    ks.run("--merge-timeout=0.01", opener, "helper", "kernel", env=env)
    (helper,) = map(Profile, Path().glob("p.helper-*.json"))
    assert (helper["world_size"], helper.calls()) == (1, {"work": 2})
    assert (Profile()["world_size"], Profile().calls()) == (2, {"work": 1})


def test_processes_that_run_together_keep_their_profiles(ks):
    env = os.environ | {"KOKKOS_TOOLS_LIBS": str(ks.library), "KSCOPE_OUTPUT": "p.json"}
    env["HELPER"] = "touch started.$$; cat"
    reading, writing = os.pipe()
    words = [ks.program("opener"), "kernel", "helper"]
    workers = [subprocess.Popen(words, env=env, stdin=reading) for _ in range(6)]
    until(lambda: len(list(Path().glob("started.*"))) == 6)
    # File times are coarse; this one shows when they have passed the last start.
    latest = max(path.stat().st_mtime for path in Path().glob("started.*"))
    until(lambda: Path("now").touch() or Path("now").stat().st_mtime > latest + 0.01)
    os.close(writing)
    os.close(reading)
    assert [worker.wait(60) for worker in workers] == [0] * 6
    assert {Profile(path)["pid"] for path in Path().glob("p*.json")} == {w.pid for w in workers}


def test_tasks_of_an_array_keep_their_profiles_and_a_new_array_replaces_them(ks):
    for array, task in [(4, 1), (4, 2), (4, 2), (5, 1), (5, 2)]:
        env = {"SLURM_ARRAY_JOB_ID": array, "SLURM_ARRAY_TASK_ID": task}
        ks.run(ks.program("opener"), "kernel", env=env)
    tasks = {path.name: Profile(path)["origin"]["array_task"] for path in Path().glob("*.json")}
    assert tasks == {"p.json": "5_1", "p.2.json": "5_2"}


@pytest.mark.parametrize("programs", [1, 2])
def test_two_programs_under_one_apex_exec_are_told_of(ks, programs):
    script = f"{ks.program('opener')} kernel;" * programs
    done = ks.execute(ks.build / "bin/apex_exec", "--apex:csv", "sh", "-c", script)
    assert done.stderr.count("replace each other's APEX files") == programs - 1
    assert len(list(Path().glob("kscope-*.json"))) == programs
