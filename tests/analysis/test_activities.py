"""Findings that come from the library function in which samples land."""

import pytest
from support import Profile, table, write_profile

KERNEL = 0


def first_finding(ks, samples, workers=1, kernel_seconds=5, descheduled=0, states=None):
    """Of a 10 s run, from samples of (node, thread, line in `work`, callee, seconds)."""
    places = [("work", line, 0) for _, _, line, _, _ in samples]
    places += [(callee or "unused", 0, 1) for *_, callee, _ in samples]
    functions, lines, in_library = zip(*places, strict=True)
    count = len(samples)
    tables = {
        "ranks": table(
            rank=[0],
            ranks=[1],
            elapsed=[10],
            cpu=[10],
            kernels=[kernel_seconds],
            descheduled=[descheduled],
        ),
        "locations": table(
            function=functions,
            file=["work.cpp"] * count + [""] * count,
            line=lines,
            is_library=in_library,
        ),
        "stacks": table(caller=[None] * count + list(range(count)), location=range(2 * count)),
        "samples": table(
            node=[sample[0] for sample in samples],
            thread=[sample[1] for sample in samples],
            state=states or ["running"] * count,
            stack=[i + count * bool(sample[3]) for i, sample in enumerate(samples)],
            seconds=[sample[4] for sample in samples],
        ),
    }
    kernel = (None, "for", "deposit", 10, *[kernel_seconds] * 2, {"host_time": kernel_seconds})
    write_profile("p.json", [kernel], timing="host", workers=workers, tables=tables)
    found = [one for one in ks.answers()["findings"] if one["code"] != "descheduled"]
    return found and (found[0]["code"], found[0]["sites"][0]["line"], round(found[0]["gain"], 6))


def test_atomics_take_their_part_of_the_kernel_and_not_the_sum_over_threads(ks):
    samples = [
        (KERNEL, "main", 7, "Kokkos::atomic_add", 4),
        (KERNEL, "worker", 8, "Kokkos::atomic_add", 2),
        (KERNEL, "worker", 9, None, 4),
    ]
    assert first_finding(ks, samples, workers=2) == ("atomics", 7, 5)
    assert ": 3.00 s, 30.0% of the run; a fix gains up to 5.00 s" in ks("report", "p.json").stdout


@pytest.mark.parametrize(("callee", "code"), [("fsync", "io"), ("usleep", "sleep")])
def test_a_kernels_blocked_time_is_not_charged_to_its_few_running_samples(ks, callee, code):
    samples = [(KERNEL, "main", 7, "malloc", 0.004), (KERNEL, "main", 8, callee, 4.996)]
    assert first_finding(ks, samples, states=["running", "blocked"]) == (code, 8, 5)


def test_one_thread_has_no_finding_on_atomics(ks):
    assert not first_finding(ks, [(KERNEL, "main", 7, "Kokkos::atomic_add", 5)])


@pytest.mark.parametrize("node", [KERNEL, None])
def test_the_allocator_is_charged_to_the_line_that_allocates(ks, node):
    samples = [
        (node, "main", 7, "operator new", 1),
        (node, "main", 7, None, 0.5),
        (node, "main", 9, "free", 2),
        (KERNEL, "main", 8, None, 5 if node is None else 1.5),
    ]
    assert first_finding(ks, samples) == ("host-allocation", 7, 3.5 if node is None else 5)


def test_reference_counts_are_not_taken_for_host_code(ks):
    counting = (None, "main", 7, "Kokkos::Impl::SharedAllocationRecord::increment", 4)
    assert first_finding(ks, [counting]) == ("reference-counting", 7, 4)


@pytest.mark.parametrize(("descheduled", "expected"), [(0, []), (9, ("io", 7, 0.4))])
def test_a_busy_machine_does_not_hide_a_fault(ks, descheduled, expected):
    writing = (None, "main", 7, "fwrite", 0.4)
    assert first_finding(ks, [writing], kernel_seconds=0.6, descheduled=descheduled) == expected


def test_what_another_package_does_inside_is_not_the_users_to_change(ks):
    functions = ["assemble", "Matrix::insert", "Kokkos::Impl::SharedAllocationRecord::increment"]
    view = "Matrix::values"
    tables = {
        "ranks": table(rank=[0], ranks=[1], elapsed=[10], cpu=[10]),
        "locations": table(function=functions, file=["a.cpp", "", ""], is_library=[0, 0, 1]),
        "stacks": table(caller=[None, 0, 1], location=range(3)),
        "samples": table(node=[None], thread=["main"], state=["running"], stack=[2], seconds=[6]),
        "allocation_sites": table(node=[None], label=[view], stack=[1], bytes=[1e9], count=[9]),
    }
    fill = (None, "for", f"Kokkos::View::initialization [{view}]", 9, 2, 2)
    write_profile("p.json", [fill], timing="host", tables=tables)
    code, zeros = ks.answers()["findings"]
    assert code["cure"].startswith("Call Matrix::insert less often")
    assert zeros["cure"].startswith("Matrix::insert makes that View")


@pytest.mark.parametrize(("by_worker", "cure"), [(0, "Only the first thread"), (1, "uneven")])
def test_all_kernels_in_which_threads_idle_are_at_stake(ks, by_worker, cure):
    samples = table(
        node=[0, 0, 1],
        thread=["main", "worker", "main"],
        state=["running"] * 3,
        stack=[None] * 3,
        seconds=[6, by_worker, 4],
    )
    kernels = [
        (None, "for", name, 10, t, t, {"host_time": t, "device_id": 1 << 24})
        for name, t in (("a", 6), ("b", 4))
    ]
    tables = {"ranks": table(rank=[0], ranks=[1], elapsed=[10], cpu=[10]), "samples": samples}
    write_profile("p.json", kernels, timing="host", workers=2, tables=tables)
    (found,) = ks.answers()["findings"]
    assert found["gain"] == pytest.approx(5 - by_worker / 2)
    assert "work in 'a'" in found["evidence"]
    assert cure in found["cure"]


@pytest.mark.parametrize(("node", "code"), [(KERNEL, "blocked"), (None, "host-code")])
def test_taking_a_lock_is_a_fault_in_a_kernel(ks, node, code):
    assert first_finding(ks, [(node, "main", 7, "pthread_mutex_lock", 4)])[:2] == (code, 7)


@pytest.mark.parametrize(
    ("callee", "code"),
    [("fread", "io"), ("_gfortran_spread", "host-code"), ("cudaThreadSynchronize", "host-code")],
)
def test_a_name_with_read_in_it_need_not_read(ks, callee, code):
    assert first_finding(ks, [(None, "main", 7, callee, 4)])[0] == code


def test_no_fault_is_ruled_out_where_none_was_looked_for(ks):
    assert not first_finding(ks, [(KERNEL, "main", 7, None, 5)])
    Profile().write("p.json", complete=True)
    assert "start with 'deposit', which takes 50.0%" in ks("report", "p.json").stdout
    Profile().write("p.json", metadata={"kscope filter": "dep*"})
    assert "No usual fault" not in ks("report", "p.json").stdout
