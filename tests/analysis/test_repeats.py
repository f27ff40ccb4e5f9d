"""The statistics of kscope diff, on runs that are drawn from a model of a busy machine."""

import math
import random
from collections import Counter, defaultdict

import pytest
from support import Profile, named, strict_json, table, write_profile

TWO_SIZES = [1e-5] * 900 + [1e-3] * 100


def profile_of(path, calls, lost=0.0, pace=1.0, sharing=1.0):
    """One region round one kernel, whose calls took these seconds."""
    bins = defaultdict(list)
    for seconds in calls:
        bins[math.floor(4 * math.log2(seconds * 1e9))].append(seconds)
    time, count = sum(calls), len(bins)
    tables = {
        "durations": table(
            on_device=[0] * count,
            duration_class=list(bins),
            node=[1] * count,
            time=[sum(some) for some in bins.values()],
            calls=[len(some) for some in bins.values()],
        ),
        "ranks": table(
            rank=[0],
            ranks=[1],
            elapsed=[time],
            cpu=[time - lost],
            kernels=[time - lost],
            descheduled=[lost],
            paces=[100],
            serial_pace=[pace * 1e-4],
            wide_pace=[pace * sharing * 1e-4],
        ),
    }
    nodes = [(None, "region", "solve", 1, time, 0), (0, "for", "k", len(calls), time, time)]
    return write_profile(path, nodes, elapsed=time, complete=True, tables=tables)


def busy_run(path, work, draw):
    """The clock varies, a neighbour slows some calls by half, and some lose their core."""
    clock, shared, load = draw.gauss(1, 0.015), draw.uniform(0, 0.6), draw.uniform(0, 100)
    calls = [s * clock * draw.gauss(1, 0.01) * (1.5 if draw.random() < shared else 1) for s in work]
    waits = [draw.uniform(3e-3, 9e-3) * (draw.random() < load * seconds) for seconds in calls]
    return profile_of(path, [a + b for a, b in zip(calls, waits, strict=True)], sum(waits))


def compare(ks, before, after):
    done = ks("diff", *before, "--vs", *after, "--format=json", "--fail-above=8%", status=None)
    return done, strict_json(done.stdout)


@pytest.mark.parametrize(
    ("short", "long", "least", "most"),
    [(1, 1, 0, 1), (1.15, 1.15, 19, 20), (1, 1.17, 19, 20), (1.3, 1, 0, 1)],
)
def test_five_runs_a_side_on_a_busy_machine(ks, short, long, least, most):
    draw, statuses, covered = random.Random(20), Counter(), 0
    changed = [seconds * (long if seconds > 1e-4 else short) for seconds in TWO_SIZES]
    for _ in range(20):
        before = [busy_run(f"a{i}.json", TWO_SIZES, draw) for i in range(5)]
        after = [busy_run(f"b{i}.json", changed, draw) for i in range(5)]
        done, diff = compare(ks, before, after)
        statuses[done.returncode] += 1
        kernel = named(diff["labels"], "k")
        covered += kernel["low"] <= sum(changed) / sum(TWO_SIZES) <= kernel["high"]
    assert least <= statuses[1] <= most
    assert statuses[0] + statuses[1] == 20
    assert covered >= 18


def test_one_run_each_sees_through_two_sizes_and_lost_cores(ks):
    calm = profile_of("a.json", TWO_SIZES)
    slower = profile_of("b.json", [seconds * 1.24 for seconds in TWO_SIZES])
    done, diff = compare(ks, [calm], [slower])
    assert (done.returncode, named(diff["labels"], "k")["ratio"]) == (1, pytest.approx(1.24))
    disturbed = profile_of("c.json", TWO_SIZES[:-10] + [11e-3] * 10, lost=0.1)
    assert compare(ks, [calm], [disturbed])[0].returncode == 0
    crowded = Profile(disturbed).write("d.json", workers=4)
    assert compare(ks, [calm], [crowded])[0].returncode == 1


def test_time_without_a_core_stays_in_unless_every_run_has_measured_it(ks):
    sampled = [profile_of(f"a{i}.json", [1.0], lost=0.2) for i in range(3)]
    unsampled = [Profile(path).write(f"un{path}", tables={}) for path in sampled]
    done, diff = compare(ks, sampled, unsampled)
    assert (done.returncode, diff["run"]["ratio"]) == (0, 1)
    assert "descheduled" not in [row["part"] for row in diff["account"]]


def test_a_run_that_was_cut_short_is_named_in_place_of_advice(ks):
    before = [profile_of(f"a{i}.json", [1.0]) for i in range(3)]
    after = [profile_of(f"b{i}.json", [seconds]) for i, seconds in enumerate([1, 1, 0.1])]
    Profile(after[2]).write(after[2], complete=False)
    done, diff = compare(ks, before, after)
    flaw = "1 of the 6 runs ended early or lacked ranks"
    assert (done.returncode, diff["breaches"]) == (1, [flaw])
    done = ks("diff", *before, "--vs", *after, "--format=markdown")
    assert flaw in done.stdout
    assert "Undecided" not in done.stdout
    assert "b2.json is of a run that ended early" in done.stderr


def test_no_few_runs_are_promised_to_rule_out_any_growth_at_all(ks):
    path = profile_of("a.json", [1.0])
    assert "100 runs and more" in ks("diff", path, path, "--fail-above=0").stderr


@pytest.mark.parametrize("runs", [1, 3])
def test_rare_long_calls_count_if_no_core_was_lost(ks, runs):
    before = [profile_of(f"a{i}.json", [1e-4] * 1000) for i in range(runs)]
    after = [profile_of(f"b{i}.json", [1e-4] * 995 + [0.04] * 5) for i in range(runs)]
    assert compare(ks, before, after)[0].returncode == 1


def test_one_wild_run_in_five_decides_nothing(ks):
    before = [
        profile_of(f"a{i}.json", [seconds]) for i, seconds in enumerate([1, 1.01, 0.99, 1, 3])
    ]
    after = [
        profile_of(f"b{i}.json", [seconds])
        for i, seconds in enumerate([1.15, 1.16, 1.14, 1.15, 1.15])
    ]
    assert compare(ks, before, after)[1]["run"]["ratio"] == pytest.approx(1.15, abs=0.005)
    assert compare(ks, after, before)[1]["run"]["verdict"] == "faster"


def test_a_slow_run_before_shows_what_the_machine_can_do_by_itself(ks):
    before = [profile_of(f"a{i}.json", [s]) for i, s in enumerate([1, 1.02, 1.06, 1.1, 1.55])]
    after = [profile_of(f"b{i}.json", [s]) for i, s in enumerate([1.2, 1.25, 1.3, 1.35, 1.4])]
    done, diff = compare(ks, before, after)
    assert (done.returncode, diff["run"]["verdict"]) == (0, "undecided")


def test_slow_calls_decide_where_few_runs_ever_have_the_core_alone(ks):
    def side(name, code, alone):
        return [
            profile_of(f"{name}{i}.json", [code * 4e-5] * n + [code * 6.4e-5] * (1000 - n))
            for i, n in enumerate(alone)
        ]

    before = side("a", 1, (0, 600, 0, 300, 500))
    for code, status in ((1, 0), (1.15, 1)):
        done, diff = compare(ks, before, side("b", code, (500, 0, 650, 100, 0)))
        ratio = named(diff["labels"], "k")["ratio"]
        assert (done.returncode, ratio) == (status, pytest.approx(code))


def test_short_calls_that_kept_their_core_in_one_crowded_run_are_not_taken_for_waiting(ks):
    def side(name, code, waits):
        calls = [code * 2.5e-5] * 1000
        paths = [profile_of(f"{name}{i}.json", calls[n:] + [4e-3] * n) for i, n in enumerate(waits)]
        ranks = table(rank=[0], ranks=[1], elapsed=[1], cpu=[0.5], descheduled=[0.5])
        for path in paths:
            Profile(path).write(path, elapsed=1, tables=Profile(path)["tables"] | {"ranks": ranks})
        return paths

    diff = compare(ks, side("a", 1, (7, 0, 9, 2, 14)), side("b", 1.15, (5, 1, 12, 8, 3)))[1]
    assert named(diff["labels"], "k")["ratio"] == pytest.approx(1.15, abs=0.01)
    assert named(diff["labels"], "k")["verdict"] == "slower"


def test_one_pair_on_a_crowded_machine_decides_only_a_large_change(ks):
    def run(name, code):
        calls = [code * 1e-4 * (1 + i / 1000) for i in range(1000)]
        return [profile_of(name, [*calls, *[0.01] * 15], lost=0.15)]

    assert compare(ks, run("a.json", 1), run("b.json", 1.25))[0].returncode == 0
    assert compare(ks, run("a.json", 1), run("b.json", 1.8))[0].returncode == 1


def test_an_open_question_passes_and_the_advised_runs_settle_it(ks):
    def side(name, count, factor):
        return [
            profile_of(f"{name}{i}.json", [factor * (0.9, 1, 1.1)[i % 3]]) for i in range(count)
        ]

    done, diff = compare(ks, side("a", 3, 1), side("b", 3, 1.12))
    runs = diff["run"]["runs_to_decide"]
    assert (done.returncode, diff["run"]["verdict"], diff["undecided"]) == (0, "undecided", True)
    assert f"About {runs} runs on each side" in done.stderr
    assert compare(ks, side("a", runs, 1), side("b", runs, 1.12))[0].returncode == 1


def test_a_real_run_keeps_all_its_calls_by_duration(ks):
    ks.replay("for|1|k;sleep|300;/for;for|1|k;sleep|5000;/for;", repeats=4)
    profile = Profile()
    kernel, found = profile.node("k"), profile.table("durations")
    assert {row["node"] for row in found} == {profile["nodes"].index(kernel)}
    assert sum(row["calls"] for row in found) == 8
    assert sum(row["time"] for row in found) == pytest.approx(kernel["time"], rel=1e-5)
    # A delayed short call may share the long calls' bin, which is up to a quarter wide.
    assert sum(row["calls"] for row in found if row["time"] / row["calls"] >= 5e-3 / 1.25) >= 4
    for row in found:
        assert 0 <= 4 * math.log2(1e9 * row["time"] / row["calls"]) - row["duration_class"] < 1


def test_a_slower_clock_is_no_slowdown_of_the_code(ks):
    def side(name, code, clock):
        paces = [clock * drift for drift in (0.97, 1, 1.03)]
        return [
            profile_of(f"{name}{pace}.json", [1e-3 * code * pace] * 100, pace=pace)
            for pace in paces
        ]

    before = side("a", 1, 1)
    assert compare(ks, before, side("b", 1, 1.15))[1]["run"]["verdict"] == "noise"
    assert "was 13.0% lower after" in ks("diff", *before, "--vs", *side("b", 1, 1.15)).stdout
    assert compare(ks, before, side("c", 1.15, 0.9))[1]["run"]["ratio"] == pytest.approx(1.15)
    assert compare(ks, before[:1], side("b", 1, 1.15)[:1])[1]["run"]["verdict"] == "undecided"


@pytest.mark.parametrize("felt", [0.5, 2])
def test_a_busier_second_thread_on_the_core_is_allowed_for_as_far_as_the_code_feels_it(ks, felt):
    def side(name, code, sharings):
        return [profile_of(f"{name}{s}.json", [code * s**felt], sharing=s) for s in sharings]

    before = side("a", 1, (1, 1.1, 1.2, 1.3, 1.4))
    for code in (1, 1.15):
        run = compare(ks, before, side("b", code, (1.4, 1.5, 1.6, 1.7, 1.8)))[1]["run"]
        assert (run["ratio"], run["high"] / run["low"]) == pytest.approx((code, 1.02), abs=0.005)
