"""What a GPU's gaps are blamed on, and what closing them would gain, in runs of 10 s."""

import pytest
from support import table, write_profile


def on_gpu(kind, name, calls, device, **members):
    times = {"device_time": device, "device_self": device, "device_calls": calls}
    return (None, kind, name, calls, 0.5 if kind == "for" else 9, 0.5, times | members)


def findings(ks, nodes, gaps, ranks=1, **tables):
    """`gaps` has rows of (cause, node, after, seconds, count)."""
    columns = ("cause", "node", "after", "seconds", "gaps")
    tables["gpu_idle"] = table(**dict(zip(columns, zip(*gaps, strict=True), strict=True)))
    span = 10 * ranks
    job = {"ranks": ranks, "rank_ids": f"0-{ranks - 1}", "world_size": ranks, "elapsed_sum": span}
    busy = span - sum(gap[3] for gap in gaps)
    write_profile(
        "p.json", nodes, timing="device", device_span=span, device_busy=busy, tables=tables, **job
    )
    return {found["code"]: found for found in ks.answers()["findings"]}


def line_of(found):
    return found["sites"][0]["line"]


def lines(*numbers):
    count = len(numbers)
    return {
        "locations": table(function=["step"] * count, file=["a.cpp"] * count, line=numbers),
        "stacks": table(caller=[None] * count, location=range(count)),
    }


@pytest.mark.parametrize(("fences", "line"), [(10**5, 8), (200, 7)])
def test_a_late_launch_is_blamed_on_the_fence_before_it(ks, fences, line):
    nodes = [on_gpu("for", "k", 10**5, 7), (None, "fence", "step done", fences, 8, 8)]
    gaps = [("launch", 0, 0, 2.5, 10**5), ("host", None, 0, 0.5, 10**5)]
    sites = table(node=[0, 1], stack=[0, 1], calls=[1, 1], time=[1, 1])
    found = findings(ks, nodes, gaps, call_sites=sites, **lines(7, 8))["gpu-waits-for-launches"]
    assert (line_of(found), found["gain"]) == (line, pytest.approx(3))


def test_fusing_gains_the_short_kernels_own_time_too(ks):
    found = findings(ks, [on_gpu("for", "pack", 10**6, 2)], [("launch", 0, 0, 3, 10**6)])
    assert found["gpu-waits-for-launches"]["gain"] == pytest.approx(5)


@pytest.mark.parametrize(("gpus", "codes"), [("00", []), ("01", ["gpu-waits-for-launches"])])
def test_another_ranks_turn_on_the_gpu_is_no_launch_latency(ks, gpus, codes):
    placement = table(
        rank=[0, 1], host=["n"] * 2, world_size=[2, 2], cpus=["0", "1"], gpus=list(gpus)
    )
    nodes, gaps = [on_gpu("for", "k", 10**4, 14)], [("launch", 0, 0, 6, 10**4)]
    assert list(findings(ks, nodes, gaps, ranks=2, placement=placement)) == codes


def test_overlap_hides_no_more_of_an_exchange_than_the_kernels_take(ks):
    nodes = [on_gpu("for", "k", 100, 2), (None, "mpi", "MPI_Wait", 100, 8, 8)]
    samples = table(node=[1], state=["running"], stack=[0], seconds=[8])
    found = findings(ks, nodes, [("host", None, 0, 8, 100)], gpu_idle_samples=samples, **lines(7))
    assert (found["gpu-waits-for-mpi"]["seconds"], found["gpu-waits-for-mpi"]["gain"]) == (8, 2)


@pytest.mark.parametrize(("launches", "codes"), [(5000, ["small-copies"]), (50000, [])])
def test_one_small_copy_in_a_step_is_not_told_to_pack(ks, launches, codes):
    nodes = [on_gpu("for", "k", launches, 9), on_gpu("copy", "count", 50000, 0.1, bytes=400000)]
    assert list(findings(ks, nodes, [("copy", 1, 0, 0.6, 50000)])) == codes


@pytest.mark.parametrize(("faults", "line"), [(8, 9), (2, 7)])
def test_thrashing_names_the_hosts_line_if_the_faults_explain_its_time(ks, faults, line):
    tables = {
        "gpu_migrations": table(node=[0], view=["field"], seconds=[faults], turns=[100]),
        "gpu_idle_samples": table(node=[None], state=["running"], stack=[1], seconds=[4]),
        "call_sites": table(node=[0], stack=[0], calls=[1]),
    } | lines(7, 9)
    found = findings(ks, [on_gpu("for", "k", 50, 6)], [("host", None, 0, 4, 50)], **tables)
    assert line_of(found["unified-thrashing"]) == line


@pytest.mark.parametrize(("name", "is_found"), [("wall", True), ("Kokkos::ViewFill-1D", False)])
def test_the_gpu_waits_for_a_kernel_on_the_host(ks, name, is_found):
    nodes = [on_gpu("for", "k", 100, 6), (None, "for", name, 100, 4, 4, {"host_time": 4})]
    samples = table(node=[1], state=["running"], stack=[None], seconds=[4])
    found = findings(ks, nodes, [("host", None, 0, 4, 100)], gpu_idle_samples=samples)
    expected = [(4, "Most of that is in 'wall'.")] if is_found else []
    assert [(one["gain"], one["evidence"]) for one in found.values()] == expected
