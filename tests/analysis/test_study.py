"""What a study takes a set of runs for, its scaling, and what it says stops that."""

import shutil
from pathlib import Path

import pytest
from mpi_support import find_mpi
from study_support import DAY, study, write_run
from support import ROOT, Profile, named, table, write_profile


def roles(found):
    return {factor["name"]: factor["role"] for factor in found["varies"]}


def shape(found):
    return {s["name"]: [(p["name"], p["repeats"]) for p in s["points"]] for s in found["series"]}


def points(found):
    (series,) = found["series"]
    return series["points"]


def column(items, key):
    return [item[key] for item in items]


def limits(found):
    return [(limit["code"], limit.get("name")) for limit in points(found)[-1]["limits"]]


def test_strong_scaling_of_the_run_and_each_label_from_medians(ks):
    paths = [
        write_run(f"{n}-{noise}.json", {"good": 16 / n * noise, "stuck": 2 * noise}, n)
        for n in (16, 1, 4)
        for noise in (1, 0.99, 1.01, 3, 0.5)
    ]
    found = study(ks, *paths)
    assert (found["kind"], found["axis"], found["program"]) == ("strong", "ranks", "app")
    assert shape(found) == {"": [("1 rank", 5), ("4 ranks", 5), ("16 ranks", 5)]}
    first, _, last = points(found)
    assert column(points(found), "speedup") == pytest.approx([1, 3, 6])
    assert column(points(found), "efficiency") == pytest.approx([1, 0.75, 0.375])
    assert (first["min"], first["max"]) == (9, 54)
    assert first["spread"] == pytest.approx(0.18 * 1.4826, rel=1e-3)
    assert named(last["labels"], "good")["efficiency"] == pytest.approx(1)
    assert named(last["labels"], "stuck")["efficiency"] == pytest.approx(1 / 16)
    (limit,) = last["limits"]
    assert (limit["code"], limit["name"]) == ("kernel", "stuck")
    assert limit["seconds"] == pytest.approx(2 - 2 / 16)
    assert "Each rank seems to do all of it" in limit["evidence"]


def test_good_scaling_has_no_limits(ks):
    paths = [write_run(f"{n}.json", {"k": 8 / n}, n, host={"f": 0.01}) for n in (2, 4, 8)]
    assert limits(study(ks, *paths)) == []
    assert "With 8 ranks nothing stops the scaling yet." in ks("study", *paths).stdout


@pytest.mark.parametrize(
    ("fault", "code", "line", "words"),
    [
        ({"host": {"renumber": 1}}, "host-code", 10, "More ranks do not shorten it"),
        ({"account": {"mpi": 1}}, "mpi-transfer", 99, "of 8 B, so the cost is latency"),
        ({"account": {"wait": 1}}, "mpi-wait", 99, "Most of all in MPI_Allreduce"),
        ({"account": {"descheduled": 1}}, "lost-cores", None, "more threads than cores"),
        ({"host": {"kscope": 1}}, "kscope", None, "That is 50.0% of the run, and was 11.1%"),
        ({"late": 0.45, "account": {"wait": 0.6}}, "imbalance", None, "accounts for 394 ms of"),
        ({"late": 1}, "imbalance", None, "The largest difference is in k."),
    ],
)
def test_names_what_stops_the_scaling(ks, fault, code, line, words):
    write_run("1.json", {"k": 8}, host=fault.get("host", {}))
    write_run("8.json", {"k": 1}, 8, **fault)
    first = points(study(ks, "1.json", "8.json"))[-1]["limits"][0]
    assert (first["code"], first.get("site", {}).get("line")) == (code, line)
    assert words in first["evidence"]
    assert first["seconds"] == pytest.approx(1, abs=0.13)


@pytest.mark.parametrize(("period", "line"), [("0.004", 10), ("0.5", None)])
def test_a_function_is_blamed_only_on_enough_samples(ks, period, line):
    same = {"host": {"renumber": 1}, "origin": {"options": {"stacks-period": period}}}
    write_run("1.json", {"k": 8}, **same)
    write_run("8.json", {"k": 1}, 8, **same)
    first = points(study(ks, "1.json", "8.json"))[-1]["limits"][0]
    assert (first["code"], first.get("site", {}).get("line")) == ("host-code", line)


def test_a_label_is_as_slow_as_its_slowest_rank(ks):
    write_run("1.json", {"root's": 2, "k": 8})
    write_run("4.json", {"root's": 0, "k": 2}, 4, late=2)
    last = points(study(ks, "1.json", "4.json"))[-1]
    label = named(last["labels"], "root's")
    assert (label["speedup"], label["mean_rank_seconds"]) == (1, 0.5)
    assert last["limits"][0]["title"] == "Imbalance: rank 3 is late"


def test_lost_cores_are_not_charged_to_the_kernels_that_they_stretch(ks):
    write_run("1.json", {"k": 8})
    crowded = Profile(write_run("4.json", {"k": 2}, 4, account={"descheduled": 2}))
    crowded["nodes"][0] |= {"time": 16, "self": 16}
    assert limits(study(ks, "1.json", crowded.write("4.json"))) == [("lost-cores", None)]


def test_weak_scaling_when_told_and_a_hint_when_not(ks):
    paths = [
        write_run(f"{n}.json", {"k": 2}, n, host={"f": n / 4}, tags={"size": 10 * n})
        for n in (1, 2, 8)
    ]
    assert "size changes with the ranks" in study(ks, *paths)["notes"][0]
    found = study(ks, *paths, "--scaling", "weak")
    assert (found["kind"], found["notes"], roles(found)["size"]) == ("weak", [], "follows-axis")
    assert column(points(found), "efficiency") == pytest.approx([1, 0.9, 2.25 / 4])
    assert points(found)[-1]["speedup"] == pytest.approx(8 * 2.25 / 4)
    assert limits(found) == [("host-code", "f")]


@pytest.mark.parametrize(
    ("size", "flags", "names"),
    [
        (lambda base, n: base, [], ["size=5", "size=10"]),
        (lambda base, n: base, ["--scaling=weak"], ["size=5", "size=10"]),
        (lambda base, n: base * n, ["--scaling=weak"], ["size/ranks=5", "size/ranks=10"]),
    ],
)
def test_a_size_beside_the_ranks_makes_series(ks, size, flags, names):
    paths = [
        write_run(f"{base}-{n}.json", {"k": size(base, n) / n}, n, tags={"size": size(base, n)},
                  words=["-n", size(base, n), f"--all={size(base, n) * n}"], calls=base)
        for base in (10, 5)
        for n in (1, 2, 4)
    ]  # fmt: skip
    three = [("1 rank", 1), ("2 ranks", 1), ("4 ranks", 1)]
    assert list(shape(study(ks, *paths, *flags)).items()) == [(name, three) for name in names]


def test_steps_in_a_size_make_series_but_those_of_a_grid_do_not(ks):
    grid = {1: (1, 1), 2: (2, 1), 4: (2, 2), 8: (4, 2)}
    paths = [
        write_run(f"{n}.json", {"k": 1}, n, words=["-x", x, "-y", y]) for n, (x, y) in grid.items()
    ]
    assert len(points(study(ks, *paths))) == 4
    paths = [
        write_run(f"{n}.json", {"k": 1}, n, words=["-var", "n", 10 if n < 4 else 99]) for n in grid
    ]
    assert list(shape(study(ks, *paths))) == ["-var n 10", "-var n 99"]


def test_what_only_names_a_run_or_follows_the_ranks_makes_no_series(ks):
    paths = [
        write_run(f"{n}-{i}.json", {"k": (4 + i) / n}, n, tags={"np": n, "rep": i, "id": f"x{n}{i}"},
                  words=["-log", "abc"[i], f"--dump=d{i}.h5", f"out/{n}-{i}"], origin={"hosts": [f"n{i}"]})
        for n in (1, 2)
        for i in range(3)
    ]  # fmt: skip
    found = study(ks, *paths)
    assert shape(found) == {"": [("1 rank", 3), ("2 ranks", 3)]}
    assert (roles(found)["np"], found["notes"]) == ("follows-axis", [])
    assert len(study(ks, *paths, "--by", "dump", "--ignore", "np")["series"]) == 2


def test_an_input_file_is_told_from_an_output_by_the_work(ks):
    paths = [
        write_run(f"{n}-{i}.json", {"k": i / n}, n, words=[f"in.{i}"], calls=100 * i)
        for n in (1, 2)
        for i in (1, 2)
    ]
    assert list(shape(study(ks, *paths))) == ["argument 1=in.1", "argument 1=in.2"]
    assert list(shape(study(ks, *paths, "--ignore", "argument 1"))) == [""]


@pytest.mark.parametrize("files", [("in.100", "in.400"), ("small.in", "large.in")])
def test_an_input_that_changes_with_the_ranks_is_pointed_out(ks, files):
    for n, file in zip((1, 4), files, strict=True):
        for repeat in range(2):
            write_run(f"{n}-{repeat}.json", {"k": 4}, n, words=["-in", file])
    assert study(ks, ".")["notes"][0].startswith("-in changes with the ranks")


def test_runs_without_kernels_are_not_taken_for_the_same_work(ks):
    for file, seconds in (("small.in", 1), ("large.in", 9)):
        write_run(f"{file}.json", {"k": 0}, host={"f": seconds}, calls=0, words=[file])
    assert roles(study(ks, ".")) == {"argument 1": "axis"}


def test_flags_that_differ_in_case_are_told_apart(ks):
    for n, big in ((1, 1), (1, 2), (2, 1)):
        write_run(f"{n}{big}.json", {"k": 1}, words=["-n", n, "-N", big, "--Size", n + big])
    axes = [study(ks, ".", f"--by={name}")["axis"] for name in ("n", "N", "-n", "-N", "size")]
    assert axes == ["-n", "-N", "-n", "-N", "--Size"]


def test_builds_that_tags_tell_apart_are_series_and_no_history(ks):
    for compiler in "ab":
        for level in "23":
            for n in (1, 2, 4):
                tags, origin = {"cc": compiler, "opt": level}, {"build_id": compiler + level}
                write_run(f"{compiler}{level}-{n}.json", {"k": 4 / n}, n, tags=tags, origin=origin)
    found = study(ks, ".")
    assert found["kind"] == "strong"
    assert [len(series["points"]) for series in found["series"]] == [3] * 4
    assert study(ks, *Path().glob("*-1.json"))["kind"] == "sweep"


def test_splits_of_one_number_of_cores(ks):
    for n, threads in ((1, 4), (4, 1)):
        write_run(f"serial{n}.json", {"k": 4}, n, workers=threads, host={"f": 2 / n})
        write_run(f"mpi{n}.json", {"k": 4}, n, workers=threads, account={"mpi": n - 1})
    (limit,) = points(study(ks, "serial1.json", "serial4.json"))[-1]["limits"]
    assert limit["evidence"].endswith("It runs on one thread, outside all kernels.")
    assert "stops the scaling" not in ks("study", "mpi1.json", "mpi4.json").stdout


def test_ranks_by_threads(ks):
    paths = [
        write_run(f"{n}x{t}.json", {"k": 8 / n / t}, n, host={"f": 2 / n}, workers=t,
                  account={"mpi": 0.5 * (n > 1)}, origin={"variables": {"OMP_NUM_THREADS": str(t)}})
        for n in (1, 4)
        for t in (1, 4)
    ]  # fmt: skip
    found = study(ks, *paths)
    assert found["series"][0]["unit"] == "cores"
    assert [(p["ranks"], p["threads"]) for p in points(found)] == [(1, 1), (4, 1), (1, 4), (4, 4)]
    assert column(points(found), "efficiency") == pytest.approx([1, 10 / 12, 10 / 16, 10 / 24])
    text = ks("study", *paths).stdout
    for point, cause in (
        ("4 ranks, 1 thread,", "MPI transfer"),
        ("1 rank, 4 threads,", "Serial host"),
    ):
        assert text.split(f"scaling with {point}")[1].splitlines()[1].startswith(f"  1. {cause}")
    assert list(shape(study(ks, *paths, "--by", "threads"))) == ["1 rank", "4 ranks"]


def test_on_gpus_the_limits_are_the_gpus(ks):
    def write_gpu_run(n):
        kernel, elapsed = 8 / n, 8 / n + 1
        idle = {"state": ["running"], "stack": [0], "seconds": [n]}
        profile = Profile(write_run(f"{n}.json", {"k": 0.01}, n, host={"hidden": elapsed - 0.01}))
        profile["nodes"][0] |= {"device_time": 8, "device_self": 8}
        profile["tables"]["gpu_idle"] = table(cause=["host"], seconds=[n])
        profile["tables"]["gpu_idle_samples"] = table(**idle)
        return profile.write(
            f"{n}.json", timing="device", device_busy=kernel * n, device_span=elapsed * n
        )

    found = study(ks, write_gpu_run(1), write_gpu_run(4))
    last = points(found)[-1]
    assert (found["series"][0]["unit"], last["gpus"]) == ("GPUs", 4)
    assert named(last["labels"], "k")["efficiency"] == pytest.approx(1)
    assert limits(found) == [("host-code", "hidden")]
    assert last["limits"][0]["seconds"] == pytest.approx(0.75)

    on_cpus = [write_run(f"cpu{n}.json", {"k": 80 / n}, workers=n) for n in (8, 16)]
    on_gpu, on_cpu = study(ks, "1.json", "4.json", *on_cpus)["series"]
    assert (on_gpu["name"], on_gpu["unit"], on_cpu["unit"]) == ("timing=device", "GPUs", "threads")
    assert column(on_cpu["points"], "efficiency") == [1, 1]

    shared = Profile("4.json")
    shared["tables"]["placement"] = table(rank=range(4), gpus=["0", "0", "1", "1"], ranks=[1] * 4)
    last = points(study(ks, "1.json", shared.write("4.json")))[-1]
    assert (last["gpus"], last["efficiency"]) == (2, 1.5)


def test_a_parameter_alone_is_a_sweep_unless_it_is_to_be_scaled_by(ks):
    paths = [write_run(f"{n}.json", {"k": n**2}, tags={"n": n}) for n in (10, 2, 4)]
    found = study(ks, *paths)
    assert (found["kind"], column(points(found), "name")) == ("sweep", ["n=2", "n=4", "n=10"])
    assert "efficiency" not in points(found)[0]
    assert "the time goes as n to the power of 2.00." in ks("study", *paths).stdout
    assert points(study(ks, *paths, "--by", "n", "--scaling", "weak"))[1]["efficiency"] == 0.25
    assert "these differ in n" in ks("study", *paths, "--scaling", "strong", status=2).stderr


def test_nightly_scaling_runs_are_a_history_unless_told(ks):
    paths = [
        write_run(f"{n}-{day}.json", {"k": 4 / n}, n, date=1.7e9 + day * DAY)
        for n in (1, 2)
        for day in range(6)
    ]
    found = study(ks, *paths)
    assert (found["kind"], list(shape(found))) == ("history", ["1 rank", "2 ranks"])
    assert shape(study(ks, *paths, "--scaling", "strong")) == {"": [("1 rank", 6), ("2 ranks", 6)]}


def test_labels_are_matched_by_likeness_within_a_series(ks):
    write_run("1.json", {"App::Push<Kokkos::Serial>": 4})
    write_run("2.json", {"App::Push<Kokkos::OpenMP>": 2}, workers=2)
    (label,) = points(study(ks, "1.json", "2.json"))[-1]["labels"]
    assert label["efficiency"] == 1


def test_runs_that_cannot_be_compared_are_left_out_by_name(ks):
    good = [write_run(f"{n}.json", {"k": 4 / n}, n) for n in (1, 2)]
    write_run("killed.json", {"k": 0.1}, 2, complete=False)
    write_run("part.json", {"k": 0.1}, 2, world_size=4)
    shutil.copy("1.json", "copy.json")
    found = study(ks, *good, "killed.json", "part.json", "copy.json")
    assert column(points(found), "seconds") == [4, 2]
    assert [(one["file"], one["reason"][:21]) for one in found["left_out"]] == [
        ("killed.json", "the run did not finis"),
        ("part.json", "it holds 2 of 4 ranks"),
        ("copy.json", "it is the same run as"),
    ]
    for layout in ("text", "html", "csv"):
        done = ks("study", ".", "--format", layout)
        assert "killed.json is left out" in done.stdout + done.stderr
    assert "killed.json is left out" in ks("study", "1.json", "killed.json", status=2).stderr


def test_old_profiles_without_origin_or_stacks(ks):
    for n in (1, 4):
        nodes = [(None, "region", "step", n, 8 + n, n), (0, "for", "k", n, 8, 8)]
        write_profile(f"{n}.json", nodes, ranks=n, elapsed=8 / n + 1)
    found = study(ks, "1.json", "4.json")
    assert limits(found) == [("outside", "step")]
    assert "do not record their arguments" in found["notes"][0]
    write_run("2.json", {"k": 4}, 2, host={"f": 1}, tags={"size": 1})
    assert column(points(study(ks, ".")), "ranks") == [1, 2, 4]
    stored = Profile(ROOT / "tests/stored/profile-1.json")
    assert (
        study(ks, stored.write("a.json"), stored.write("b.json", run_id="b"))["kind"] == "history"
    )


def test_different_programs_are_named(ks):
    write_run("a.json", {"k": 4})
    write_run("b.json", {"other": 2}, 2, program="lmp")
    done = ks("study", "a.json", "b.json", status=2)
    assert "2 different programs: app in a.json; lmp in b.json." in done.stderr
    assert study(ks, "a.json", "b.json", "--by", "program")["kind"] == "sweep"
    (note,) = study(ks, "a.json", "b.json", "--ignore", "program")["notes"]
    assert note.startswith("a.json and b.json have hardly a kernel in common")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "usage: kscope study"),
        ("1.json", "needs two profiles"),
        ("1.json none.json", "none.json"),
        ("1.json cut.json", "cut.json: truncated"),
        ("1.json empty", "empty is a folder with no"),
        (
            "1.json 2.json --by size",
            "'size' does not vary between these profiles; what does is ranks",
        ),
        ("1.json 2.json --ignore size", "--ignore: 'size'"),
        ("1.json 2.json --scaling weak --by date", "gives a history"),
        ("1.json 2.json --scaling week", "weak"),
        ("1.json 2.json --format dot", "unknown format 'dot'"),
        ("1.json 2.json -o 2.json", "both an input and the output"),
    ],
)
def test_bad_input(ks, words, message):
    for n in (1, 2):
        write_run(f"{n}.json", {"k": 1}, n)
    Path("cut.json").write_text(Path("2.json").read_text()[:-40])
    Path("empty").mkdir()
    assert message in ks("study", *words.split(), status=2).stderr


def test_a_folder_stands_for_its_profiles(ks):
    Path("runs").mkdir()
    paths = [write_run(f"runs/{n}.json", {"k": 1}, n) for n in (1, 2)]
    assert column(study(ks, "runs/")["runs"], "file") == list(map(str, paths))


def test_a_lone_ranks_sleep_in_mpi_finalize_is_no_part_of_the_speed_up(ks):
    lone = Profile(write_run("1.json", {"k": 0.4}))
    lone["tables"] |= {
        "ranks": table(rank=[0], ranks=[1], elapsed=[0.5], kernels=[0.4], blocked=[0.1], cpu=[0.4]),
        "locations": table(
            function=["main", "ompi_mpi_finalize", "fwrite"],
            file=["app.cpp", "", ""],
            is_library=[0, 1, 1],
        ),
        "stacks": table(location=range(3), caller=[None, 0, 0]),
        "samples": table(
            thread=["main"] * 2, state=["blocked"] * 2, stack=[1, 2], seconds=[0.04, 0.06]
        ),
    }
    found = study(ks, lone.write("1.json", elapsed=0.5), write_run("2.json", {"k": 0.23}, 2))
    first, last = points(found)
    assert (first["seconds"], last["efficiency"]) == pytest.approx((0.46, 1))
    assert named(first["labels"], "main")["seconds"] == pytest.approx(0.06)
    assert (first["account"]["blocked"], sum(first["account"].values())) == pytest.approx(
        (0.06, 0.46)
    )


def test_real_jobs(ks, monkeypatch):
    mpi = find_mpi(ks, monkeypatch, "openmpi")
    program = ks.program(mpi.program.name.replace("ranks", "planted"))
    for n in (1, 2):
        ks.execute(
            *mpi.job(n, ks.command, "run", "-o", f"{n}.json", program, "kernels", "allreduce", 40)
        )
    found = study(ks, "1.json", "2.json", "--scaling", "weak")
    assert roles(found)["ranks"] == "axis"
    for point, path in zip(points(found), ("1.json", "2.json"), strict=True):
        assert point["seconds"] == Profile(path)["elapsed"]
        assert sum(point["account"].values()) == pytest.approx(point["seconds"])
        assert point["account"]["kernels"] == pytest.approx(ks.answers(path)["account"]["kernels"])
        assert named(point["labels"], "MPI_Allreduce")["calls"] == 40


@pytest.mark.parametrize(
    ("seconds", "more", "words"),
    [
        (19, {"workers": 4}, "contend for atomics"),
        (9, {"ranks": 4}, "its work seems to grow"),
        (2, {"workers": 4, "calls": 1e6}, "Each rank calls it 1000000 times, and no longer 500000"),
        (2, {"workers": 4}, "A call takes only 4.00 us"),
        (2, {"ranks": 4}, "A part of it is not divided"),
    ],
)
def test_why_a_kernel_does_not_scale(ks, seconds, more, words):
    write_run("1.json", {"k": 4}, calls=5e5)
    write_run("4.json", {"k": seconds}, **{"calls": 5e5} | more)
    (limit,) = points(study(ks, "1.json", "4.json"))[-1]["limits"]
    assert words in limit["evidence"]
