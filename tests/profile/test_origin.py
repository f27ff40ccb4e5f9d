"""What a profile says was run."""

import re
import socket

from support import Profile, write_profile


def test_a_profile_says_what_was_run(ks):
    variables = {"OMP_NUM_THREADS": 3, "SLURM_JOB_ID": 4711, "SECRET": "x", "KSCOPE_ROWS": 7}
    done = ks.replay("for|1|k;/for", "--tag", "size=40", "--tag", "note=a;b=c; d", env=variables)
    origin = Profile()["origin"]
    assert origin["kscope"] == ks("--version").stdout.split()[1]
    assert origin["command"] == done.args[-4:]
    assert origin["tags"] == {"size": "40", "note": "a", "b": "c; d"}
    assert origin["options"]["rows"] == "7"
    assert "live-prefix" not in origin["options"]
    assert origin["variables"] == {"OMP_NUM_THREADS": "3", "OMP_PROC_BIND": "false"}
    assert (origin["hosts"], origin["job"]) == ([socket.gethostname()], "Slurm 4711")
    notes = ks.execute("readelf", "-n", ks.replayer).stdout
    assert origin["build_id"] == re.search(r"Build ID: (\w+)", notes)[1]
    assert f"on {socket.gethostname()}, Slurm 4711; size=40, note=a" in done.stderr
    ks("report", "p.json", "--format", "json", "-o", "again.json")
    assert Profile("again.json")["origin"] == origin


def test_a_tag_needs_a_key(ks):
    assert "'40' is not KEY=VALUE" in ks("run", "--tag", "40", "true", status=125).stderr


def test_ranks_unite_their_hosts_and_take_the_rest_from_the_lowest(ks):
    for rank, host in enumerate(["n10", "n9", "n10"]):
        origin = {"hosts": [host], "command": ["app", *"x" * rank]}
        write_profile(f"{rank}.json", [], rank_ids=str(rank), world_size=3, origin=origin)
    ks("report", "2.json", "0.json", "1.json", "--format", "json", "-o", "p.json")
    assert Profile()["origin"] == {"hosts": ["n9", "n10"], "command": ["app"]}


def test_the_mpi_library_is_named(ks, mpi):
    ks.execute(*mpi.profiled(2, mpi.program, "mpi", "kokkos", "/kokkos", "/mpi"))
    assert re.match("Open MPI|MPICH", Profile()["origin"]["mpi"])
    assert sorted(row["rank"] for row in Profile().table("ranks")) == [0, 1]
