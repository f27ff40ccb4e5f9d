"""The tuner: through its hooks, and through a real Kokkos where that was built with tuning."""

import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from support import ROOT, Profile, rows

CACHE = Path("kscope-asks.tuning")


@pytest.fixture
def asks(ks):
    def run(case, launches, *flags, **options):
        run.done = ks.run(
            "--tools=tune", "--seed=1", *flags, ks.program("asks"), case, launches, **options
        )
        return run.done.stdout.splitlines()

    return run


@pytest.fixture
def real(ks):
    program = ks.built("bench/tuned_kernels", "a Kokkos with Kokkos_ENABLE_TUNING=ON")

    def run(*words, **options):
        return ks.run("--tools=tune", program, *words, "--kokkos-tune-internals", **options)

    return run


def choices():
    return {tuning["context"]: tuning["choice"] for tuning in Profile()["tuning"]}


def test_the_targets_are_met_in_nine_seeds_of_ten(ks):
    text = ks.execute(ks.build / "bench/tuning", "--seeds", 50, env={"KSCOPE_SEED": 1}).stdout
    passed = [int(count) for count in re.findall(r"(\d+) of 50", text)]
    assert len(passed) == 12
    assert min(passed) >= 45


@pytest.mark.parametrize("strategy", ["adaptive", "simulated-annealing", "exhaustive", "random"])
def test_each_strategy_finds_the_optimum(asks, strategy):
    served = asks("bowl", 800, f"--tune-strategy={strategy}", "--tune-window=2")
    assert served[0] == "0,0"
    assert set(served[-10:]) == {"13,4"}
    looks = Counter(served)
    assert (len(looks) == 19 * 19) == (strategy in ("exhaustive", "random"))
    assert Counter(looks.values()).most_common(1)[0][0] == (1 if strategy == "adaptive" else 2)


def test_a_seed_repeats(asks):
    first, again, other = (
        asks("bowl", 50, "--tune-cache=/dev/null", f"--seed={seed}") for seed in (1, 1, 2)
    )
    assert first == again != other


def test_only_legal_values_of_every_type(asks):
    served = [line.split() for line in asks("kinds", 2200)]
    word, size, weight, opened, smooth, vast, free = (
        set(column) for column in zip(*served, strict=True)
    )
    assert (word, size, weight) == ({"red", "green", "blue"}, {"8", "64", "512"}, {"0.5", "-2"})
    assert (opened, free) == ({"0.25", "0.5", "0.75"}, {"0"})
    assert all(1 <= float(value) < 2 for value in smooth)
    assert all(int(value) >= 3 and int(value) % 7 == 3 for value in vast)
    assert served[-1][:4] == ["blue", "512", "-2", "0.5"]
    assert (float(served[-1][4]), int(served[-1][5])) == (
        pytest.approx(1.7, abs=0.02),
        pytest.approx(1e6, rel=0.3),
    )


def test_contexts_are_keyed_by_names_and_fixed_bins(asks):
    assert asks("bins", 120)[-4:] == ["1", "4", "1", "4"]
    name = 'say "hi"\\x09:' + 63 * "k"
    assert choices() == {f"[n:~1024,{name}]:x": "1", f"[n:~98304,{name}]:x": "4"}
    assert asks("bins", 4) == ["1", "4", "1", "4"]


def test_kokkoss_unbalanced_contexts_and_a_kernel_that_throws(asks):
    served = asks("timed", 60)
    assert (served[-1], served.count("5")) == ("3", 1)
    (tuning,) = Profile()["tuning"]
    assert (tuning["failures"], tuning["requests"]) == (1, 60)
    assert tuning["default_cost"] >= 2e-3
    assert 50e-6 <= tuning["tuned_cost"] < tuning["default_cost"]


def test_a_failure_never_wins(asks):
    assert asks("caught", 60)[-1] == "3"
    assert Profile()["tuning"][0]["failures"] == 2


def test_a_late_failure_and_a_repeated_request(asks):
    served = asks("flaky", 40)
    assert served[-1] == "2 2"
    assert all(line[0] == line[2] for line in served)


def test_a_point_that_ended_the_program_is_not_tried_again(asks):
    asks("fatal", 40, status=3)
    asks("fatal", 40)
    assert Profile()["tuning"][0]["choice"] == "5"


def test_nested_contexts(asks):
    assert asks("nested", 100)[-1] == "2,6"


def test_a_child_forked_while_a_thread_holds_the_lock_gets_the_defaults(asks):
    assert asks("forked", 40) == ["before 3", "child, older 0", "child, newer 0", "after 3"]
    assert choices() == {"[]:first": "3", "[]:older": "3"}


def test_noise_is_no_gain(asks):
    kept = [
        asks("flat", 200, "--tune-cache=/dev/null", env={"KSCOPE_SEED": seed})[-1]
        for seed in range(30)
    ]
    assert kept.count("17") >= 26


def test_a_goal_may_be_maximised(asks):
    assert asks("bowl", 200, env={"MAXIMIZE": 1})[-1] == "13,4"
    assert rows(asks.done.stderr, "Tuning")[0].startswith("-95 90 200 ")
    asks("bowl", 1, env={"MAXIMIZE": 1})
    assert rows(asks.done.stderr, "Tuning")[0] == "-95 90 1 0 x,y = 13, 4 (from the cache)"
    assert asks("bowl", 1) == ["0,0"]


def test_a_second_run_starts_at_the_best_value(asks):
    asks("bowl", 200)
    before = CACHE.stat().st_ino
    assert asks("bowl", 3) == 3 * ["13,4"]
    assert CACHE.stat().st_ino == before
    assert asks("bowl", 1, env={"TALLER": 1}) == ["0,0"]  # other candidates
    CACHE.write_text(CACHE.read_text().replace(" threads;", "0 threads;"))
    assert asks("bowl", 1) == ["0,0"]  # other hardware


def test_an_unfinished_search_resumes(asks):
    first = asks("bowl", 90)
    assert "(still searching)" in asks.done.stderr
    second = asks("bowl", 90)
    assert set(second[-10:]) == {"13,4"}
    assert "unsettled" not in Profile()["tuning"][0]
    assert len(set(first) & set(second)) < 6


def test_ranks_merge_their_searches(ks, mpi):
    command = mpi.profiled(4, "--tools=tune", "--seed=1", ks.program("asks"), "bowl", 20)
    served = set(ks.execute(*command).stdout.split())
    assert len(served) > 40
    assert len(served) - 4 <= CACHE.read_text().count("\npoint\t") <= len(served)
    assert sum(tuning["ranks"] for tuning in Profile()["tuning"]) == 4
    assert [path.name for path in Path().glob("kscope-*")] == [CACHE.name]


def test_a_running_rank_takes_over_anothers_answer(ks, asks):
    with subprocess.Popen(
        [ks.program("asks"), "bowl", "60"], env={"PAUSE": "1"}, stdout=subprocess.PIPE, text=True
    ) as slow:
        assert slow.stdout.readline() == "0,0\n"
        asks("bowl", 200)
        deadline, seen = time.monotonic() + 30, []
        while seen[-8:] != 8 * ["13,4\n"] and time.monotonic() < deadline and seen[-1:] != [""]:
            seen.append(slow.stdout.readline())
        slow.kill()
    assert seen[-8:] == 8 * ["13,4\n"]


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:-20], lambda text: text.replace("13,4", "13;4"), lambda text: "\0" + text],
)
def test_a_damaged_cache_is_set_aside(asks, damage):
    asks("bowl", 200)
    damaged = damage(CACHE.read_text())
    CACHE.write_text(damaged)
    assert asks("bowl", 200)[::199] == ["0,0", "13,4"]
    assert f"set aside as {CACHE}.damaged" in asks.done.stderr
    assert Path(f"{CACHE}.damaged").read_text() == damaged


def test_a_cache_that_was_saved_again_or_edited(asks):
    asks("bowl", 200)
    text = CACHE.read_text()
    CACHE.write_text("\ufeff" + text.replace("\n", " \r\n"))
    assert asks("bowl", 1) == ["13,4"]
    CACHE.write_text(text.replace("13,4", "13,400"))
    assert asks("bowl", 200)[0] == "0,0"
    assert asks("bowl", 1) == ["13,4"]


def test_a_later_version_or_a_missing_folder_costs_one_line(asks):
    CACHE.write_text("kscope-tuning 2\nnew things\n")
    Path("apex.yaml").write_text("Input_1:\n")
    for flags in ([], ["--tune-cache=no/such"], ["--tune-cache=."], ["--tune-cache=apex.yaml"]):
        assert asks("bowl", 200, *flags)[-1] == "13,4"
        assert asks.done.stderr.count("will not be remembered") == 1
    assert CACHE.read_text() == "kscope-tuning 2\nnew things\n"


def test_the_stored_cache_opens(asks):
    asks("bowl", 5)
    hardware = CACHE.read_text().split("\t")[1]
    stored = (ROOT / "tests/stored/tuning-1.txt").read_text()
    CACHE.write_text(stored.replace(stored.split("\t")[1], hardware))
    assert asks("bowl", 1) == ["13,4"]
    assert asks("flat", 60, env={"KSCOPE_SEED": 1})
    assert "unsettled" not in Profile()["tuning"][0]


def test_the_course_can_be_plotted(ks, asks):
    asks("bowl", 200, "--tools=tune,trace", "--trace-output=t.trace")
    ks("timeline", "t.trace", "-o", "t.plots")
    assert sorted(path.name for path in Path("t.plots").iterdir()) == [
        "xy_cost.svg",
        "xy_x.svg",
        "xy_y.svg",
    ]


def test_apex_exec(ks):
    env = {
        "APEX_KOKKOS_TUNING_POLICY": "simulated_annealing",
        "APEX_KOKKOS_TUNING_WINDOW": 3,
        "APEX_KOKKOS_VERBOSE": 1,
        "APEX_KOKKOS_COUNTERS": 1,
    }
    done = ks.execute(
        ks.build / "bin/apex_exec", "--apex:kokkos_tuning", ks.program("asks"), "bowl", 600, env=env
    )
    assert (
        Counter(Counter(re.findall(r"^\d+,\d+$", done.stdout, re.M)).values()).most_common(1)[0][0]
        == 3
    )
    assert "[]:x,y cost :" in done.stdout
    assert "; settled on 13, 4" in done.stderr


def test_only_its_own_library_has_the_hooks(ks):
    play = ks.program("play")
    assert "nothing asked to be tuned" in ks.run("--tools=tune", play, "everything").stderr
    assert (
        "tune is off: it must start before Kokkos"
        in ks.load_into("libkscope.so", play, "leak", env={"KSCOPE_TOOLS": "tune"}).stderr
    )
    done = ks.load_into("libkscope_tune.so;libkp_hwm.so", play, "everything")
    assert "Call tree" in done.stderr
    assert "High water mark" in done.stdout
    shown = ks.run(
        "printenv",
        "KOKKOS_TOOLS_LIBS",
        env={"KOKKOS_TOOLS_LIBS": ks.libraries("libkscope_tune.so")},
    ).stdout
    assert shown.strip() == ks.libraries("libkscope_tune.so")


@pytest.mark.parametrize(
    ("case", "is_safe"), [("host-tiles", False), ("gpu-reduce-tiles", False), ("gpu-tiles", True)]
)
def test_the_program_is_stopped_before_a_wrong_result(asks, case, is_safe):
    assert asks(case, 1, "--timing=launch", status=0 if is_safe else 1) == ["ran"] * is_safe
    assert is_safe != all(
        word in asks.done.stderr
        for word in ("'my kernel'", "explicit tile sizes", "KSCOPE_TUNE_TILES")
    )
    assert asks(case, 1, "--timing=launch", "--tune-tiles") == ["ran"]


def test_kokkoss_own_copies_are_slow_but_safe(asks):
    assert asks("host-tiles", 1, env={"TILE": "Kokkos::ViewCopy-2D_tile_size_0"}) == ["ran"]
    assert "right, but slow" in asks.done.stderr


@pytest.mark.parametrize("kernel", ["open-tiles-for", "open-tiles-reduce"])
def test_real_kokkos_is_stopped_exactly_where_it_would_be_wrong(real, kernel):
    is_right = "result=1\n" in real(kernel, 3, env={"KSCOPE_TUNE_TILES": "on"}).stdout
    done = real(kernel, 3, status=0 if is_right else 1)
    assert is_right == ("stopping before" not in done.stderr)
    assert is_right == (kernel.endswith("for") and bool(shutil.which("nvidia-smi")))


@pytest.mark.parametrize(("kernel", "result"), [("matvec", 1024), ("stencil", 6)])
def test_real_kokkos_settles_and_remembers(real, kernel, result):
    assert f"result={result}\n" in real(kernel, 300).stdout
    first = choices()
    assert len(first) == 1
    assert not {"unsettled", "failures"} & set(Profile()["tuning"][0])
    assert "(from the cache)" in real(kernel, 2).stderr
    assert choices() == first
