"""Each finding where its fault is planted, and its silence in a program that is nearly the same."""

import re

import pytest
from support import ROOT, Profile, rows, table, write_profile

MB = 10**6
WORK = (None, "for", "work", 100, 6, 6)
ON_GPU = {"timing": "device", "device_span": 10}


def titles(text):
    return re.findall(r"^\d\. ([^:]+):", text.partition("\nFindings\n")[2], re.M)


def on_gpu(name, calls, seconds, device):
    times = {"device_time": device, "device_self": device, "device_calls": calls}
    return (None, "for", name, calls, seconds, seconds, times)


def copy(to, source, calls, size, seconds=3):
    route = {"to_space": "Host", "to_label": to, "from_space": "Host", "from_label": source}
    return (
        None,
        "copy",
        f"{to}<-{source}",
        calls,
        seconds,
        seconds,
        route | {"bytes": calls * size},
    )


def uneven(most):
    spread = {"rank_time": {"min": (36 - most) / 3, "max": most, "max_rank": 2}}
    job = {"ranks": 4, "rank_ids": "0-3", "world_size": 4, "elapsed": 18, "elapsed_sum": 40}
    return [(None, "for", "work", 400, 36, 36, spread)], job


def fill(seconds):
    return [
        WORK,
        (None, "for", "Kokkos::View::initialization [big] via memset", 3, seconds, seconds),
    ]


# The title, a word of the evidence, the faulty run and the sound one.
CASES = {
    "Launch-bound kernels": (
        "'tiny'",
        ([WORK, (None, "for", "tiny", 10**6, 3, 3)], {"timing": "host", "workers": 8}),
        ([WORK, (None, "for", "tiny", 10**4, 3, 3)], {"timing": "host", "workers": 8}),
    ),
    "The GPU is mostly idle": (
        "20.0%",
        ([on_gpu("k", 100, 0.01, 2)], ON_GPU | {"device_busy": 2}),
        ([on_gpu("k", 100, 0.01, 9)], ON_GPU | {"device_busy": 9}),
    ),
    "The ranks are out of balance": ("Rank 2", uneven(18), uneven(9.5)),
    "New Views are filled with zeros": ("'big'", (fill(3), {}), (fill(0.1), {})),
    "Many small copies": (
        "8 B each",
        ([WORK, copy("a", "b", 10**5, 8)], {}),
        ([WORK, copy("a", "b", 10**5, MB, 0.3)], {}),
    ),
    "Data goes back and forth": (
        "200 MB",
        ([WORK, copy("a", "b", 100, MB, 1), copy("b", "a", 100, MB, 1)], {}),
        ([WORK, copy("a", "b", 1, MB, 1), copy("b", "a", 1, MB, 1)], {}),
    ),
    "The same View is copied again and again": (
        "copied 100 times, 1.00 MB each, and never back",
        ([WORK, copy("a", "b", 100, MB, 1), copy("b", "a", 1, MB, 1)], {}),
        ([WORK, copy("a", "b", 100, MB, 0.1)], {}),
    ),
    "The host waits in fences": (
        "'wait'",
        (
            [on_gpu("k", 10**5, 1, 7), (None, "fence", "wait", 10**5, 8, 8)],
            ON_GPU | {"device_busy": 7},
        ),
        (
            [on_gpu("k", 1000, 1, 9.9), (None, "fence", "wait", 1000, 8, 8)],
            ON_GPU | {"device_busy": 9.9},
        ),
    ),
    "Most time is outside kernels": (
        "'read mesh'",
        ([(None, "for", "work", 9, 2, 2), (None, "region", "read mesh", 1, 7, 7)], {}),
        ([WORK, (None, "region", "read mesh", 1, 3, 3)], {}),
    ),
}


@pytest.mark.parametrize("title", CASES)
def test_a_loss_of_time(ks, title):
    evidence, faulty, sound = CASES[title]
    text = ks("report", write_profile("bad.json", faulty[0], **faulty[1])).stdout
    assert titles(text) == [title]
    assert evidence in text.partition("\nFindings\n")[2]
    assert "Findings" not in ks("report", write_profile("good.json", sound[0], **sound[1])).stdout


def test_launches_are_free_while_the_gpu_is_busy(ks):
    def found(busy):
        nodes = [on_gpu("tiny", 10**6, 5, 2), on_gpu("large", 10, 0.1, busy - 2)]
        write_profile("p.json", nodes, **ON_GPU, device_busy=busy)
        return titles(ks("report", "p.json").stdout)

    assert found(6) == ["Launch-bound kernels"]
    assert found(9.9) == []
    assert "Launch-bound" not in ks("report", ROOT / "tests/stored/profile-1-gpu.json").stdout


def view(verb, place, size, label):
    return f"{verb}|Host|{place}|{size}|{label};"


def found_in(ks, stream, **options):
    printed = ks.replay(stream, **options).stderr
    assert titles(ks("report", "p.json").stdout) == titles(printed)
    return printed.partition("\nFindings\n")[2]


def test_views_made_in_a_loop(ks):
    zeros = "for|1|Kokkos::View::initialization [tmp];sleep|1000;/for;"
    made, freed = view("alloc", 64, MB, "tmp"), view("free", 64, MB, "tmp")
    found = found_in(ks, f"region|step;{made}{zeros}{freed}/region", repeats=50)
    assert found.startswith("1. Views are allocated and freed in a loop")
    assert "'tmp' is made 50 times in step" in found
    assert "zeros" not in found
    assert "in a loop" not in found_in(ks, made + zeros + freed, repeats=5)


@pytest.mark.parametrize(("own_time", "is_found"), [(3, True), (0.1, False)])
def test_large_gpu_allocations_count_as_far_as_time_was_lost(ks, own_time, is_found):
    made = [{"name": "tmp", "node": 1, "bytes": 10**4 * MB, "count": 10**4}]
    space = {"space": "Cuda", "peak": MB, "live": 0, "remade": made}
    write_profile("p.json", [WORK, (None, "region", "step", 1, own_time, own_time)], memory=[space])
    assert ("in a loop: 1.00 s" in ks("report", "p.json").stdout) == is_found


@pytest.mark.parametrize(("zeroing", "named"), [(0.001, "total"), (2, "keys")])
def test_of_views_made_in_a_loop_the_costliest_is_named(ks, zeroing, named):
    made = [
        {"name": "keys", "node": None, "bytes": 22 * 10**5, "count": 22},
        {"name": "total", "node": None, "bytes": 8 * 10**5, "count": 10**5},
    ]
    zeros = (None, "for", "Kokkos::View::initialization [keys]", 22, zeroing, zeroing)
    space = {"space": "Cuda", "peak": MB, "live": 0, "remade": made}
    write_profile("p.json", [WORK, zeros], memory=[space])
    assert f"'{named}' is made" in ks("report", "p.json").stdout


def test_a_resize_at_the_peak(ks):
    old, new = (64, 40 * MB, "particles"), (128, 60 * MB, "particles")
    resize = view("alloc", *old) + view("alloc", *new) + view("free", *old) + view("free", *new)
    found = found_in(ks, resize)
    assert "holds two copies of a View: 40.0 MB, 40.0% of the peak" in found
    realloc = view("alloc", *old) + view("free", *old) + view("alloc", *new) + view("free", *new)
    assert not found_in(ks, realloc)
    assert not found_in(
        ks, resize + view("alloc", 8, 990 * MB, "x") + view("free", 8, 990 * MB, "x")
    )
    twins = view("alloc", *old) + view("alloc", 128, *old[1:]) + view("free", 128, *old[1:])
    assert not found_in(ks, twins + view("free", *old))


def test_leaks(ks):
    assert "never freed: 3.00 MB" in found_in(ks, view("alloc", 64, 3 * MB, "lost"))
    assert not found_in(ks, view("alloc", 64, 100, "lost"))
    assert not found_in(ks, view("alloc", 64, 3 * MB, "Kokkos::thread_scratch"))
    assert not found_in(ks, view("alloc", 64, 3 * MB, "in use") + "raise|9", status=137)


def test_at_most_five_by_what_is_at_stake(ks):
    nodes = [
        (None, "for", "tiny", 10**6, 1.5, 1.5),
        (None, "for", "Kokkos::View::initialization [big]", 1, 2, 2),
        copy("a", "b", 10**4, 8, 1),
        copy("c", "d", 100, MB, 0.4),
        copy("d", "c", 100, MB, 0.4),
        (None, "fence", "wait", 1000, 0.6, 0.6),
    ]
    space = {
        "space": "Host",
        "peak": 10 * MB,
        "live": 9 * MB,
        "left_live": [{"name": "x", "bytes": 9 * MB, "count": 1}],
    }
    write_profile("p.json", nodes, timing="host", workers=2, complete=True, memory=[space])
    first_words = [title.split()[0] for title in titles(ks("report", "p.json").stdout)]
    assert first_words == ["New", "Launch-bound", "Many", "Data", "The"]  # time before memory


def test_the_examples_temporary_is_found(ks):
    ks.run(ks.built("examples/cg_solve", "a C++ compiler and Kokkos"), 20)
    (made,) = [one for one in Profile().space("Host")["remade"] if one["name"] == "scaled residual"]
    assert made["count"] == Profile().node("solve", "precondition")["calls"]


def test_one_step_of_sparta(ks):
    ks.replay(ROOT / "bench/streams/sparta.0.events")
    text = ks("report", "p.json", "--per=CollideVSSKokkos/TagCollideCollisionsOne*").stdout
    kernels, copies, _, _, fences, allocations = rows(text, "Each of 200 steps")[0].split()[2:8]
    measured = [float(figure) for figure in (kernels, copies, fences, allocations)]
    assert measured == pytest.approx([8, 13, 34, 6], rel=0.3)


def test_a_step_that_is_a_region(ks):
    step = "region|step;for|1|k;/for;for|1|k;/for;copy|Host|Host|500|a|b;fence|1|f;/fence;/copy;/region;"
    text = ks.replay(
        "for|1|set up;/for;" + 40 * (step + "for|1|between;/for;"), "--per=step"
    ).stderr
    whole, inside = (row.split(" ", 2)[2] for row in rows(text, "Each of 40 steps")[:2])
    assert (whole, inside) == (
        "3 1 500 B 1 0 the run, without its set-up",
        "2 1 500 B 1 0 inside step",
    )
    done = ks("report", "p.json", "--per=stpe", status=2)
    assert "did you mean 'step'" in done.stderr


@pytest.mark.parametrize(("worker", "codes"), [(1, ["idle-threads"]), (8.5, [])])
def test_threads_that_idle_in_a_kernel(ks, worker, codes):
    samples = table(
        node=[0, 0],
        thread=["main", "worker"],
        state=["running"] * 2,
        stack=[None] * 2,
        seconds=[9, worker],
    )
    tables = {"ranks": table(rank=[0], ranks=[1], elapsed=[10], cpu=[10]), "samples": samples}
    kernel = (None, "for", "uneven", 10, 9, 9, {"host_time": 9})
    write_profile("p.json", [kernel], timing="host", workers=2, tables=tables)
    assert [found["code"] for found in ks.answers()["findings"]] == codes


def test_a_job_that_spawns_says_which_ranks_it_has(ks):
    write_profile("p.json", [WORK, (None, "mpi", "MPI_Comm_spawn", 1, 0.1, 0.1)])
    assert "ranks that it spawned are not in" in ks("report", "p.json").stdout
