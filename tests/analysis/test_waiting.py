"""Waiting in MPI and its causes: real jobs with planted faults, and profiles with known figures."""

import pytest
from support import Profile, csv_rows, marked_line, table, write_profile

MB = 10**6


@pytest.fixture
def plant(ks, mpi):
    if ks.sanitizers:
        pytest.skip("a sanitizer's frames would stand in for the program's")
    ks.plugin("dw")
    program = ks.program(mpi.program.name.replace("ranks", "planted"))

    def run(fault, way, steps=60):
        ks.run(*mpi.job(2, program, fault, way, steps))
        answers = ks.answers()
        if answers["account"]["descheduled"] > 0.35 * answers["account"]["elapsed"]:
            pytest.skip("other processes took the cores, and so made the ranks wait")
        return answers

    return run


def finding(answers, code):
    (found,) = (one for one in answers["findings"] if one["code"] == code)
    return found


def codes(ks, path):
    return [found["code"] for found in ks.answers(path)["findings"]]


REFINE = ("refine", marked_line("mpi/planted.c", "refine"))


def site(found):
    return found["sites"][0]["function"], found["sites"][0]["line"]


@pytest.mark.parametrize("way", ["receive", "poll"])
def test_the_late_rank_and_its_line_are_named_and_not_the_victim(ks, plant, way):
    answers = plant("host", way)
    found = finding(answers, "late-rank")
    assert (found["ranks"], site(found)) == ([1], REFINE)
    assert "host-code" not in [one["code"] for one in answers["findings"]]
    assert answers["account"]["mpi_wait"] > 5 * answers["account"]["mpi_transfer"]
    assert [one.get("region") for one in answers["efficiencies"]] == [None, "solve"]
    assert "refine [host]" in ks("report", "p.json", "--rank", 1).stdout
    victim = ks("report", "p.json", "--rank", 0).stdout
    assert "refine" not in victim
    assert "No usual fault" not in victim
    assert "1 -> 0" in ks("report", "p.json", "--format=ranks").stdout
    assert " in exchange at planted.c:" in ks("report", "p.json", "--format=mpi").stdout


def test_ranks_that_take_turns(plant):
    found = finding(plant("turns", "allreduce", 100), "late-rank")
    assert (found["ranks"], site(found)) == ([0, 1], REFINE)
    assert found["title"] == "Ranks take turns at being late"


def job(calls, mpi=(4, 0), kernels=(6, 10), nodes=(), hosts=None, **tables):
    """`calls` has rows of (function, bytes of one, seconds of one, count); a poll has -1 bytes."""
    names = list(dict.fromkeys(row[0] for row in calls))
    ranks, total = range(len(mpi)), sum(kernels)
    rows = [(None, "for", "push", 100 * len(mpi), total, total), *nodes]
    for name in names:
        own = [row for row in calls if row[0] == name]
        seconds = sum(row[2] * row[3] for row in own)
        rows.append((None, "mpi", name, sum(row[3] for row in own), seconds, seconds))
    count = len(mpi)
    tables["ranks"] = table(
        rank=ranks,
        elapsed=[10] * count,
        ranks=[1] * count,
        cpu=[10] * count,
        mpi=mpi,
        kernels=kernels,
        host=hosts or ["n"] * count,
    )
    tables["rank_nodes"] = table(
        rank=ranks, node=[0] * count, cost=kernels, time=kernels, calls=[100] * count
    )
    tables["mpi_calls"] = table(
        node=[1 + len(nodes) + names.index(row[0]) for row in calls],
        stack=[None] * len(calls),
        size_class=[-1 if row[1] < 0 else row[1].bit_length() for row in calls],
        duration_class=range(len(calls)),
        time=[row[2] * row[3] for row in calls],
        calls=[row[3] for row in calls],
        bytes=[max(row[1], 0) * row[3] for row in calls],
    )
    place = {"ranks": count, "rank_ids": f"0-{count - 1}", "world_size": count}
    return write_profile("p.json", rows, elapsed_sum=10 * count, tables=tables, **place)


ONE_IS_LATE = [("MPI_Allreduce", 8, 0.04, 100), ("MPI_Allreduce", 8, 1e-6, 100)]


@pytest.mark.parametrize(
    ("calls", "share"),
    [
        (ONE_IS_LATE, 1),
        ([("MPI_Recv", 8, 0.04, 100), ("MPI_Send", 8, 1e-6, 100)], 1),
        ([("MPI_Recv", 50 * MB, 0.03, 100), ("MPI_Send", 50 * MB, 0.005, 100)], 2.5 / 3.5),
        ([("MPI_Sendrecv", 50 * MB, 0.015, 100), ("MPI_Sendrecv", 50 * MB, 0.025, 100)], 0),
        ([("MPI_Wait", 50 * MB, 0.04, 100), ("MPI_Isend", 50 * MB, 1e-6, 100)], 0),
        ([("MPI_Recv", 50 * MB, 0.04, 100), ("MPI_Wait", 50 * MB, 1e-6, 100)], 0),
        ([("MPI_Test", -1, 1e-7, 3 * 10**7), ("MPI_Test", MB, 0.01, 100)], 0.75),
        ([("MPI_File_write", MB, 0.04, 100), ("MPI_File_write", MB, 1e-4, 100)], 0),
    ],
    ids=[
        "collective",
        "always late",
        "late and large",
        "noise",
        "posted",
        "overlapped",
        "polls",
        "I/O",
    ],
)
def test_waiting_is_told_from_transfer(ks, calls, share):
    account = ks.answers(job(calls))["account"]
    assert account["mpi_wait"] == pytest.approx(2 * share, abs=0.01)
    assert account["mpi_wait"] + account["mpi_transfer"] == pytest.approx(2)


def test_a_steady_imbalance_and_its_efficiencies(ks):
    answers = ks.answers(job(ONE_IS_LATE, mpi=(5, 1), kernels=(5, 9)))
    (found,) = answers["findings"]
    assert (found["code"], found["ranks"], found["gain"]) == ("late-rank", [1], pytest.approx(2))
    assert "100% in 'push'" in found["evidence"]
    expected = {"parallel": 0.7, "load_balance": 7 / 9, "communication": 0.9}
    assert answers["efficiencies"] == [pytest.approx(expected)]


@pytest.mark.parametrize(("gpus", "cure"), [("00", "Ranks share a GPU"), ("01", "Repartition")])
def test_a_rank_on_a_shared_gpu_may_be_late_by_no_fault_of_its_work(ks, gpus, cure):
    facts = {"host": "n", "world_size": 2, "threads": 1, "ranks": 1, "node_cpus": 2}
    facts |= {"node_cores": 2, "usable_cpus": "0-1", "reachable_gpus": f"0-{max(gpus)}"}
    shared = {key: [value] * 2 for key, value in facts.items()}
    placement = table(rank=[0, 1], cpus=["0", "1"], gpus=list(gpus), **shared)
    answers = ks.answers(job(ONE_IS_LATE, mpi=(5, 1), kernels=(5, 9), placement=placement))
    assert finding(answers, "late-rank")["cure"].startswith(cure)


def test_waiting_with_no_late_rank_blames_none(ks):
    (found,) = ks.answers(job(ONE_IS_LATE, mpi=(4, 4), kernels=(6, 6)))["findings"]
    assert (found["code"], found["ranks"]) == ("mpi-waiting", [])


@pytest.mark.parametrize(
    ("hosts", "expected"), [("aabb", "slow-node"), ("abab", "late-rank"), ("aaaa", "late-rank")]
)
def test_a_slow_node_has_only_slow_ranks(ks, hosts, expected):
    assert codes(ks, job(ONE_IS_LATE, (4, 4, 0, 0), (6, 6, 10, 10), hosts=list(hosts))) == [
        expected
    ]


@pytest.mark.parametrize(("messages", "expected"), [(10**6, ["small-messages"]), (500, [])])
def test_many_small_messages(ks, messages, expected):
    peers = table(rank=[0], offset=[1], messages=[messages], small_messages=[messages])
    path = job([("MPI_Send", 8, 4 / messages, messages)], (2, 2), (8, 8), mpi_peers=peers)
    assert codes(ks, path) == expected


@pytest.mark.parametrize(
    ("size", "calls", "expected"),
    [(8, 10**6, ["small-collectives"]), (8, 500, []), (MB, 10**6, [])],
)
def test_many_small_collectives(ks, size, calls, expected):
    assert codes(ks, job([("MPI_Allreduce", size, 4 / calls, calls)], (2, 2), (8, 8))) == expected


@pytest.mark.parametrize(
    ("space", "label", "expected"),
    [
        ("CudaUVM", "halo", ["unified-buffers"]),
        ("Host", "halo_mirror", ["host-staging"]),
        ("Cuda", "halo", ["repeated-copy"]),
        ("Host", "other", ["repeated-copy"]),
    ],
)
def test_where_the_buffers_are(ks, space, label, expected):
    route = {
        "to_space": "Host",
        "to_label": "halo_mirror",
        "from_space": "Cuda",
        "from_label": "halo",
    }
    copies = (
        [] if "UVM" in space else [(None, "copy", "out", 200, 4, 4, route | {"bytes": 200 * MB})]
    )
    buffers = table(node=[1 + len(copies)], space=[space], label=[label], bytes=[200 * MB])
    path = job([("MPI_Send", MB, 0.02, 200)], (2, 2), (6, 6), copies, mpi_buffers=buffers)
    assert codes(ks, path) == expected


def test_one_rank_in_any_format_and_a_rank_that_is_not_there(ks):
    job(ONE_IS_LATE)
    accounts = [ks.answers("p.json", "--rank", rank)["account"] for rank in (0, 1)]
    assert [(one["kernels"], round(one["mpi_wait"])) for one in accounts] == [(6, 4), (10, 0)]
    (row,) = csv_rows(ks("report", "p.json", "--rank=1", "--table=rank-nodes").stdout)
    assert (row["rank"], row["name"], row["cost"]) == ("1", "push", "10")
    assert (
        "--format answers" in ks("report", "p.json", "--rank=1", "--format=json", status=2).stderr
    )
    Profile().write("died.json", complete=False, world_size=3)
    assert "INCOMPLETE" in ks("report", "died.json", "--rank=1").stdout
    assert "late-rank" not in codes(ks, "died.json")
    assert "no rank 2, only 0-1" in ks("report", "p.json", "--rank=2", status=2).stderr


def test_a_large_job_keeps_groups_and_extremes(ks):
    ks.replay("for|1|push;sleep|20000;/for", "--tools=profile")
    one = Profile()
    columns, (row,) = one["tables"]["ranks"].values()
    row[columns.index("elapsed")], row[columns.index("mpi")] = 2 * one["elapsed"], one["elapsed"]
    one["tables"] |= {
        "stacks": table(caller=[None], location=[None]),
        "rounds": table(rank=[0], site=[0], late=[1]),
    }
    one.write("one.json", elapsed=2 * one["elapsed"], elapsed_sum=2 * one["elapsed"])
    ks.execute(ks.built("bench/many_ranks", "Jansson"), "one.json", "all.json", 3000)
    rows = Profile("all.json").table("ranks")
    assert (len(rows) <= 192, sum(row["ranks"] for row in rows)) == (True, 3000)
    assert sum(row["calls"] for row in Profile("all.json").table("rank_nodes")) == 3000
    assert sum(row["late"] for row in Profile("all.json").table("rounds")) == 3000
    assert finding(ks.answers("all.json"), "slow-node")["ranks"] == list(range(192, 256))
    slow, usual = (
        ks.answers("all.json", "--rank", rank)["account"]["kernels"] for rank in (200, 70)
    )
    assert slow / usual == pytest.approx(1.5, rel=0.12)
    assert "as the mean of its group" in ks("report", "all.json", "--rank", 70).stdout
