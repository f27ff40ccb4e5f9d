"""Which line a label gets, from profiles whose stacks are known."""

import pytest
from support import named, table, write_profile


def profile(nodes, paths, **tables):
    """Each path is the lines of a stack, the outermost first. A table names a stack by its path."""
    stacks = list(dict.fromkeys(path[: i + 1] for path in paths for i in range(len(path))))
    places = list(dict.fromkeys(stack[-1] for stack in stacks))
    files, lines = zip(*(place.split(":") for place in places), strict=True)
    for columns in tables.values():
        columns["stack"] = [stacks.index(path) for path in columns.get("stack", paths)]
    tables |= {
        "ranks": {"rank": [0], "elapsed": [10], "ranks": [1], "cpu": [10]},
        "locations": {"function": files, "file": files, "line": list(map(int, lines))},
        "stacks": {
            "caller": [stacks.index(stack[:-1]) if stack[:-1] else None for stack in stacks],
            "location": [places.index(stack[-1]) for stack in stacks],
        },
    }
    return {"nodes": nodes, "tables": {name: table(**one) for name, one in tables.items()}}


def sites(ks, name):
    label = named(ks.answers()["labels"], name)
    return {f"{site['file']}:{site['line']}": site["share"] for site in label["sites"]}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("main.cpp:5 hydro.cpp:{} loop.hpp:80", "hydro.cpp:2"),
        ("main.cpp:5 hydro.cpp:{} loop.hpp:20 loop.hpp:80", "hydro.cpp:2"),
        ("main.cpp:5 hydro.cpp:9 fields.cpp:7", "fields.cpp:7"),  # a loop over labels
        ("main.cpp:5 hydro.cpp:{} /usr/include/blas.hpp:30", "hydro.cpp:2"),
    ],
)
def test_a_kernel_gets_the_line_that_chose_its_label(ks, path, expected):
    nodes = [(None, "for", name, 1, 2, 2) for name in "abc"]
    paths = [tuple(path.format(line).split()) for line in (1, 2, 3)]
    calls = {"node": [0, 1, 2], "time": [2] * 3, "calls": [1] * 3}
    write_profile("p.json", **profile(nodes, paths, call_sites=calls))
    assert sites(ks, "b") == {expected: 1}


def test_a_view_gets_the_line_that_chose_its_label(ks):
    paths = [(f"grid.cpp:{line}", "memory.h:50") for line in (1, 2, 3)]
    made = {"node": [None] * 3, "label": list("abc"), "bytes": [1, 8e6, 1], "count": [1] * 3}
    view = {"name": "b", "bytes": 8e6, "count": 1}
    space = {"space": "Host", "peak": 8e6, "live": 0, "at_peak": [view]}
    nodes = [(None, "for", "push", 1, 9, 9)]
    write_profile("p.json", **profile(nodes, paths, allocation_sites=made), memory=[space])
    assert "'b' at grid.cpp:2" in ks("report", "p.json").stdout


def test_the_lines_of_an_mpi_call_get_their_exact_times(ks):
    paths = [("setup.cpp:1",), ("step.cpp:2",)]
    sampled = {"node": [0, 0], "time": [0.009, 0.001], "calls": [9, 1]}  # of the first calls alone
    exact = {"node": [0, 0], "time": [1, 4], "calls": [10, 990]}
    nodes = [(None, "mpi", "MPI_Wait", 1000, 5, 5)]
    write_profile("p.json", **profile(nodes, paths, call_sites=sampled, mpi_calls=exact))
    assert sites(ks, "MPI_Wait") == pytest.approx({"step.cpp:2": 0.8, "setup.cpp:1": 0.2})


def test_a_report_without_findings_says_where_to_start(ks):
    nodes = [(None, "for", "flux", 10, 6, 6), (None, "for", "update", 10, 4, 4)]
    write_profile("p.json", **profile(nodes, [("main.cpp:1",)]), complete=True)
    last = ks("report", "p.json").stdout.splitlines()[-1]
    assert last.endswith("start with 'flux', which takes 60.0% of the run.")


def test_a_stack_of_unknown_places_is_unexplained(ks):
    tables = {
        "ranks": table(rank=[0], elapsed=[10], ranks=[1], cpu=[10]),
        "stacks": table(caller=[None], location=[None]),
        "samples": table(node=[None], thread=["main"], state=["running"], stack=[0], seconds=[10]),
    }
    write_profile("p.json", [], tables=tables)
    assert "(unexplained)" in ks("report", "p.json", "--format=functions").stdout
