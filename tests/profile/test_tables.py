"""The tables beside a profile's nodes, through the file, the merge and CSV."""

import pytest
from support import Profile, csv_rows, table, write_profile

A, B = (None, "for", "a", 1, 1, 1), (None, "for", "b", 1, 1, 1)


def stacks_of(*functions):
    """Each function calls the next."""
    places = list(range(len(functions)))
    return {
        "locations": table(function=functions, file=["f.c"] * len(places), line=[7] * len(places)),
        "stacks": table(caller=[None, *places[:-1]], location=places),
    }


def rank(number, nodes, tables, **members):
    path = f"{number}.json"
    return write_profile(path, nodes, rank_ids=str(number), world_size=2, tables=tables, **members)


def merged_csv(ks, name, *paths):
    return csv_rows(ks("report", *paths, "--table", name).stdout)


def test_windows_merge_at_the_longer_length_and_follow_their_nodes(ks):
    short = table(window=[0, 1, 2, 5], node=[0, 0, 0, 1], time=[1, 2, 4, 8])
    paths = [
        rank(0, [A, B], {"windows": short}, window=0.5),
        rank(1, [B, A], {"windows": table(window=[0], node=[1], time=[16])}, window=1),
    ]
    for order in (paths, paths[::-1]):
        found = merged_csv(ks, "windows", *order)
        assert sorted((r["name"], r["start"], r["end"], r["time"]) for r in found) == [
            ("a", "0", "1", "19"),
            ("a", "1", "2", "4"),
            ("b", "2", "3", "8"),
        ]


def test_stacks_merge_by_their_frames(ks):
    samples = table(node=[0], stack=[1], seconds=[2])
    rank(0, [A], stacks_of("main", "solve") | {"samples": samples})
    both = table(node=[1, 1], stack=[1, 2], seconds=[3, 5])
    rank(1, [B, A], stacks_of("main", "solve", "=inner") | {"samples": both})
    found = merged_csv(ks, "samples", "0.json", "1.json")
    assert [(r["name"], r["function"], r["line"], r["seconds"]) for r in found] == [
        ("a", "solve", "7", "5"),
        ("a", "'=inner", "7", "5"),
    ]


def test_a_run_keeps_its_rank_and_its_costliest_nodes(ks):
    ks.replay("".join(f"for|1|k{i};/for;" for i in range(50)))
    profile = Profile()
    (own,) = profile.table("ranks")
    assert own["elapsed"] == profile["elapsed"]
    assert own["kernels"] == pytest.approx(sum(node["time"] for node in profile["nodes"]))
    kept = sorted(row["time"] for row in profile.table("rank_nodes"))
    assert kept == sorted(node["time"] for node in profile["nodes"])[-32:]


def test_separate_runs_get_ranks_of_their_own_and_the_report_says_so(ks):
    for name in ("one.json", "two.json"):
        ks.replay("for|1|k;/for", "-o", name)
    assert [row["rank"] for row in merged_csv(ks, "ranks", "one.json", "two.json")] == ["0", "1"]
    done = ks("report", "one.json", "two.json")
    assert "2 separate runs were merged as if they were ranks" in done.stdout
    assert "separate runs" not in ks("report", "one.json").stdout


def test_a_later_release_may_add_tables_and_columns(ks):
    tables = {"novel": 1, "windows": table(novel=["x"], time=[2], node=[0], window=[3])}
    (row,) = merged_csv(ks, "windows", rank(0, [A], tables, window=1))
    assert (row["window"], row["time"], row["calls"]) == ("3", "2", "0")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"windows": table(window=[128])}, 'windows[0]: "window" is out of range'),
        ({"windows": table(node=[0, 1])}, 'windows[1]: "node" is out of range'),
        ({"stacks": table(caller=[0])}, 'stacks[0]: "caller" is out of range'),
        ({"samples": table(stack=[0])}, 'samples[0]: "stack" is out of range'),
        ({"samples": table(seconds=["1"])}, '"seconds" must be a number'),
        ({"samples": table(seconds=[-1])}, '"seconds" must not be negative'),
        ({"ranks": {"columns": ["rank"], "rows": [[]]}}, "must each have a value for every column"),
    ],
)
def test_a_bad_table_is_refused_by_name(ks, tables, message):
    assert message in ks("report", rank(0, [A], tables), status=2).stderr


def test_a_table_needs_a_known_name_and_csv(ks):
    path = rank(0, [A], {})
    assert "did you mean 'windows'" in ks("report", path, "--table", "window", status=2).stderr
    refused = ks("report", path, "--table", "windows", "--format", "dot", status=2)
    assert "--table needs --format csv" in refused.stderr
