"""Profiles with known figures, for studies."""

from support import strict_json, table, write_profile

DAY = 86400


def write_run(path, kernels, ranks=1, *, host=(), account=(), tags=(), words=(), late=0, **members):
    """A sampled run. Seconds are each rank's, and the last rank's first kernel takes `late` more.

    `kernels` and `host` give the seconds of each kernel and function. `account` may have "mpi" (all
    transfer), "wait" and "descheduled". The function "kscope" stands for its own time."""
    host, account = dict(host), dict(account)
    transfer, wait, lost = (account.get(part, 0) for part in ("mpi", "wait", "descheduled"))
    calls = members.pop("calls", 100)
    own = [late * (rank == ranks - 1) for rank in range(ranks)]
    elapsed = sum(kernels.values()) + sum(host.values()) + transfer + wait + lost + late
    nodes = []
    for name, seconds in kernels.items():
        more = 0 if nodes else late
        spread = {"rank_time": {"min": seconds, "max": seconds + more, "max_rank": ranks - 1}}
        nodes.append((None, "for", name, calls * ranks, *[seconds * ranks + more] * 2, spread))
    waited, functions = wait * ranks + late * (ranks - 1), range(len(host))
    tables = {
        "ranks": table(
            rank=range(ranks),
            elapsed=[elapsed] * ranks,
            ranks=[1] * ranks,
            kernels=[sum(kernels.values()) + more for more in own],
            mpi=[transfer + wait + late - more for more in own],
            descheduled=[lost] * ranks,
            cpu=[elapsed] * ranks,
            sampled=[elapsed] * ranks,
        ),
        "rank_nodes": table(
            rank=range(ranks),
            node=[0] * ranks,
            cost=[nodes[0][6]["rank_time"]["min"] + x for x in own],
        ),
        "locations": table(
            function=[*host, "exchange"],
            file=["app.cpp"] * (len(host) + 1),
            line=[*(10 + i for i in functions), 99],
        ),
        "stacks": table(location=range(len(host) + 1)),
        "samples": table(
            thread=["main"] * len(host),
            state=["kscope" if name == "kscope" else "running" for name in host],
            stack=functions,
            seconds=[seconds * ranks for seconds in host.values()],
        ),
    }
    if ranks > 1:
        quick = max(transfer, 1e-6) * ranks
        nodes.append((None, "mpi", "MPI_Allreduce", 1001 * ranks, *[quick + waited] * 2))
        tables["mpi_calls"] = table(
            node=[len(kernels)] * 2,
            stack=[len(host)] * 2,
            size_class=[4, 4],
            duration_class=[10, 60],
            time=[quick, waited],
            calls=[1000 * ranks, ranks * (waited > 0)],
            bytes=[8000 * ranks, 8 * ranks],
        )
    origin = {
        "command": ["./app", *map(str, words)],
        "tags": {k: str(v) for k, v in dict(tags).items()},
    }
    facts = {
        "program": "app",
        "run_id": str(path),
        "ranks": ranks,
        "elapsed": elapsed,
        "date": 1.7e9,
        "origin": origin | members.pop("origin", {}),
        "tables": tables,
    }
    return write_profile(path, nodes, **facts | members)


def write_history(times, repeats=1, **members):
    """A commit a day, from the seconds of each kernel in each."""
    return [
        write_run(
            f"{day}-{repeat}.json",
            kernels,
            tags={"commit": f"c{day}"},
            date=1.7e9 + day * DAY + repeat,
            **members,
        )
        for day, kernels in enumerate(times)
        for repeat in range(repeats)
    ]


def study(ks, *words):
    return strict_json(ks("study", "--format", "json", *words).stdout)
