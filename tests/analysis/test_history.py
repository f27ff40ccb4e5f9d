"""The run at which a label changed, and that noise alone changes nothing."""

import random
from pathlib import Path

import pytest
from study_support import DAY, study, write_history, write_run
from support import Profile, table


def noisy(times, seed=1, deviation=0.02):
    chance = random.Random(seed)
    return [{k: t * chance.lognormvariate(0, deviation) for k, t in one.items()} for one in times]


def changes(found, confirmed=True):
    (series,) = found["series"]
    return [(c["name"], c["point"]) for c in series["changes"] if c["confirmed"] == confirmed]


def test_each_label_changes_at_its_own_commit(ks):
    times = [
        {"steady": 9, "dot": 1 if day < 12 else 1.3, "spmv": 3 if 20 <= day < 26 else 1.5}
        | ({"added": 0.2} if day >= 33 else {})
        for day in range(40)
    ]
    times[5]["steady"] = times[30]["dot"] = 20
    paths = write_history(noisy(times))
    found = study(ks, *reversed(paths))
    assert (found["kind"], found["axis"]) == ("history", "commit")
    assert [change for change in changes(found) if change[0] != "the run"] == [
        ("dot", "c12"), ("spmv", "c20"), ("spmv", "c26"), ("added", "c33")
    ]  # fmt: skip
    dot = found["series"][0]["changes"][0]
    assert (dot["previous_file"], dot["file"]) == ("11-0.json", "12-0.json")
    assert (dot["before"], dot["after"]) == pytest.approx((1, 1.3), rel=0.02)
    text = ks("study", *paths).stdout
    assert "Changed at commit c12 (12-0.json, 2023-11-26 22:13)" in text
    assert "kscope diff 11-0.json 12-0.json" in text
    Path("12-0.json").rename("Ann's run.json")
    assert (
        r"kscope diff 11-0.json 'Ann'\''s run.json'" in ks("study", *Path().glob("*.json")).stdout
    )


@pytest.mark.parametrize(("count", "repeats", "at"), [(6, 1, 3), (8, 1, 5), (2, 3, 1), (12, 2, 3)])
def test_short_histories_and_repeats(ks, count, repeats, at):
    times = noisy([{"a": 9, "b": 0.2 + 0.1 * (day >= at)} for day in range(count)], deviation=0.01)
    assert changes(study(ks, *write_history(times, repeats))) == [("b", f"c{at}")]


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_outliers_raise_no_alarm(ks, seed):
    chance = random.Random(seed)
    times = noisy([{f"k{i}": 1 for i in range(10)}] * 40, seed, 0.08)
    for one in chance.sample(times, 5):
        one.update((name, seconds * chance.uniform(1.2, 3)) for name, seconds in one.items())
    assert changes(study(ks, *write_history(times))) == []


def test_nights_without_a_core_are_no_change(ks):
    for day, one in enumerate(noisy([{"k": 1}] * 20)):
        lost = 1.0 * (day >= 10)
        write_run(f"{day}.json", one, account={"descheduled": lost}, date=1.7e9 + day * DAY)
    assert "Nothing changed by more than its noise." in ks("study", *Path().glob("*.json")).stdout


def test_a_slow_last_run_is_only_a_hint(ks):
    paths = write_history(noisy([{"a": 50, "b": 1}] * 11 + [{"a": 50, "b": 2}]))
    found = study(ks, *paths)
    assert (changes(found), changes(found, confirmed=False)) == ([], [("b", "c11")])
    assert "It takes 6 runs" in ks("study", *paths[-3:]).stdout


def test_build_ids_are_versions_and_what_else_differs_is_named(ks):
    for day, one in enumerate(noisy([{"k": 1}] * 8 + [{"k": 2}] * 8)):
        origin = {"build_id": f"{day // 4:x}" * 40, "mpi": "old" if day < 8 else "new"}
        write_run(f"{day}.json", one, origin=origin, date=1.7e9 + day * DAY)
    found = study(ks, ".")
    assert (found["axis"], changes(found)) == ("build id", [("the run", "2" * 10), ("k", "2" * 10)])
    assert found["series"][0]["changes"][0]["also"] == "MPI went from old to new"


def test_setups_that_alternate_have_their_own_histories(ks):
    for day in range(12):
        for size in (1, 5):
            tags = {"commit": f"c{day}", "message": f"m{day}", "size": size}
            seconds = size * (2 if size == 5 and day >= 7 else 1)
            write_run(f"{day}-{size}.json", {"k": seconds}, tags=tags, date=1.7e9 + day * DAY)
    small, large = study(ks, ".")["series"]
    assert (small["name"], small["changes"]) == ("size=1", [])
    assert {change["point"] for change in large["changes"]} == {"c7"}


def test_a_date_tag_puts_commits_in_order(ks):
    for day in range(8):
        tags = {"commit": f"c{day}", "date": f"2026-01-0{day + 1}"}
        write_run(f"{day}.json", {"k": 1 + (day >= 3)}, tags=tags, date=1.7e9 - day)
    change = study(ks, ".")["series"][0]["changes"][0]
    assert (change["point"], change["before"], change["after"]) == ("c3", 1, 2)


def test_real_runs_with_tags(ks):
    for commit in ("def", "abc"):
        ks.replay("for|1|k;/for", "--tag", f"commit={commit}", "-o", f"{commit}.json", repeats=3)
    found = study(ks, "abc.json", "def.json")
    assert [factor["name"] for factor in found["varies"]] == ["commit"]
    assert [point["name"] for point in found["series"][0]["points"]] == ["def", "abc"]


def test_time_without_a_core_is_taken_from_the_calls_that_it_stretched(ks):
    """Half of each run is lost, all in one kernel or the other, and `a` gets 20% slower."""
    for day in range(24):
        own, victim = [1.2 if day >= 12 else 1, 1], day * 7 % 3 % 2
        path = write_run(
            f"{day}.json",
            dict(zip("ab", own, strict=True)),
            account={"descheduled": 2},
            date=1.7e9 + day * DAY,
        )
        profile = Profile(path)
        profile["nodes"][victim]["time"] += 2
        profile["tables"]["durations"] = table(
            node=[0, 1, victim], duration_class=[1, 1, 2], time=[*own, 2], calls=[100, 100, 1]
        )
        profile.write(path)
    assert [change for change in changes(study(ks, ".")) if change[0] != "the run"] == [
        ("a", "2023-11-26 22:13")
    ]


def test_an_argument_is_named_even_if_every_commit_has_another(ks):
    for day in range(8):
        setup = {"tags": {"commit": f"c{day}"}, "words": ["-n", day], "origin": {"build_id": "a"}}
        write_run(f"{day}.json", {"k": 1 + day // 4}, **setup)
    change = study(ks, ".")["series"][0]["changes"][0]
    assert change["also"] == "-n went from 3 to 4; the executable is the same"
    change = study(ks, ".", "--ignore", "n")["series"][0]["changes"][0]
    assert change["also"].startswith("the executable is the same, so look at its libraries")
