"""kscope report: layouts, merging and bad files."""

import csv
import io
import itertools
import json
import statistics
from pathlib import Path

import pytest
from support import ROOT, STREAMS, Profile, rows, strict_json, write_profile

TREE = [
    (None, "region", "solve", 1, 8, 1),
    (0, "for", "axpy", 10, 4, 4),
    (0, "region", "inner", 2, 3, 0.995),
    (2, "for", "axpy", 10, 2, 2),
    (2, "fence", "tiny", 1, 0.005, 0.005),
    (None, "section", "all", 1, 9, 9),
]


def test_text(ks):
    text = ks("report", write_profile("p.json", TREE)).stdout
    assert "ran for 10.0 s, 60.0% of it in kernels" in text
    assert rows(text, "Call tree") == [
        "80.0% 8.00 s 1.00 s 1 8.00 s solve",
        "40.0% 4.00 s 4.00 s 10 400 ms axpy [for]",
        "30.0% 3.00 s 995 ms 2 1.50 s inner",
        "20.0% 2.00 s 2.00 s 10 200 ms axpy [for]",
        "90.0% 9.00 s 9.00 s 1 9.00 s all [section]",
        "1 node below 0.1% hidden, 0.1% in all; --threshold 0 shows them",
    ]
    assert rows(text, "Top kernels") == ["60.0% 6.00 s 20 300 ms 0 axpy [for]"]
    assert "\x1b" not in text
    assert "\x1b" in ks("report", "p.json", "--color=always").stdout


def test_bottom_up(ks):
    text = ks(
        "report", write_profile("p.json", TREE), "--format=bottom-up", "--threshold=15"
    ).stdout
    assert [
        row.split(" ms ")[-1] + " " + row.split()[0]
        for row in rows(text, "Self time, and its callers")[:-1]
    ] == [
        "axpy [for] 60.0%",
        "solve 40.0%",
        "inner 20.0%",
        "solve 20.0%",
    ]


def test_flat_counts_recursion_once(ks):
    nodes = [
        (None, "region", "r", 1, 8, 2),
        (0, "region", "r", 1, 6, 6),
        (None, "region", "q", 1, 2, 1),
        (2, "region", "r", 1, 1, 1),
    ]
    text = ks("report", write_profile("p.json", nodes), "--format=flat").stdout
    assert rows(text, "Label")[0].startswith("90.0% 9.00 s 9.00 s 3 ")


def test_csv(ks):
    table = list(
        csv.DictReader(
            io.StringIO(ks("report", write_profile("p.json", TREE), "--format=csv").stdout)
        )
    )
    assert [(row["parent"], row["name"], float(row["time"])) for row in table[:2]] == [
        ("", "solve", 8),
        ("0", "axpy", 4),
    ]
    assert len(table) == len(TREE)


def test_the_threshold_judges_by_the_worst_rank(ks):
    one_slow_rank = {"rank_time": {"min": 0, "max": 0.5, "max_rank": 77}}
    nodes = [
        (None, "for", "lopsided", 1, 0.5, 0.5, one_slow_rank),
        (None, "for", "even", 100, 0.5, 0.5),
    ]
    text = ks("report", write_profile("p.json", nodes, ranks=100), "--threshold=1").stdout
    assert "9900% r77  lopsided" in text
    assert "even" not in text


@pytest.mark.parametrize("layout", ["text", "flat", "bottom-up"])
@pytest.mark.parametrize("width", [50, 80, 120])
def test_lines_fit_the_width_and_names_stay_distinct(ks, layout, width):
    ks.replay(STREAMS / "muelu.0.events")
    text = ks(
        "report", "p.json", "--format", layout, "--threshold=0", env={"COLUMNS": width}
    ).stdout
    assert max(len(line) for line in text.splitlines()) <= width
    if layout == "flat":
        title, *table = text.split("\n\n")[1].splitlines()
        names = [line[title.index("Label") :] for line in table]
        assert len(set(names)) == len(names) > 100


def test_a_large_profile_fits_one_screen(ks):
    report = ks.replay(STREAMS / "muelu.0.events", repeats=50).stderr
    assert len(rows(report, "Call tree")) <= 21
    assert len(report.splitlines()) <= 60


def test_spartas_names(ks):
    ks.replay(STREAMS / "sparta.0.events")
    assert (
        "  CollideVSSKokkos/TagCollideCollisionsOne<0,0,-1> [reduce]"
        in ks("report", "p.json", "--threshold=0").stdout
    )
    assert (
        "CombinedFunctorReducer<" in ks("report", "p.json", "--threshold=0", "--full-names").stdout
    )


def test_variables_do_not_configure_reading(ks):
    assert (
        "axpy"
        in ks(
            "report", write_profile("p.json", TREE), env={"KSCOPE_THRESHOLD": 99, "KSCOPE_BAD": 1}
        ).stdout
    )


def write_rank(rank, durations, peak):
    own = {"min": min(durations), "max": max(durations), "stddev": statistics.pstdev(durations)}
    nodes = [
        (None, "for", "all", len(durations), sum(durations), sum(durations), own),
        (None, "for", f"only {rank}", 1, 1, 1),
    ]
    holder = {"name": f"view {rank}", "node": 1, "bytes": peak, "count": 1}
    memory = [{"space": "Host", "peak": peak, "live": 1, "at_peak": [holder]}]
    return write_profile(
        f"{rank}.json", nodes, rank_ids=str(rank), world_size=3, elapsed=20 + rank, memory=memory
    )


def test_merging_in_any_order(ks):
    samples = [[1, 2], [3, 5, 7], [4]]
    files = [write_rank(rank, samples[rank], peak) for rank, peak in enumerate([10, 30, 30])]
    for order in itertools.permutations(files):
        ks("report", *order, "--format=json", "-o", "p.json")
        profile = Profile()
        node = profile.node("all")
        assert (profile["ranks"], profile["rank_ids"], profile["elapsed"]) == (3, "0-2", 22)
        assert (node["calls"], node["time"], node["min"], node["max"]) == (6, 22, 1, 7)
        assert node["stddev"] == pytest.approx(statistics.pstdev(sum(samples, [])))
        assert node["rank_time"] == {"min": 3, "max": 15, "max_rank": 1}
        assert profile.node("only 2")["rank_time"] == {"min": 0, "max": 1, "max_rank": 2}
        host = profile.space("Host")
        assert (host["peak"], host["peak_rank"], host["live"]) == (30, 1, 3)
        assert profile.paths[host["at_peak"][0]["node"]] == ("only 1",)


def test_a_rank_is_never_merged_twice(ks):
    first, second = write_rank(0, [1], 1), write_rank(1, [1], 1)
    ks("report", first, second, "--format=json", "-o", "both.json")
    assert (
        "1.json: rank 1 would be merged twice" in ks("report", "both.json", second, status=2).stderr
    )
    assert "PARTIAL: 2 of 3 ranks; missing: 2" in ks("report", "both.json").stdout


def test_separate_runs_merge_as_ranks(ks):
    files = [write_profile(f"{name}.json", TREE, run_id=name) for name in "ab"]
    assert strict_json(ks("report", *files, "--format=json").stdout)["rank_ids"] == "0-1"
    assert "merged twice" in ks("report", *files, files[1], status=2).stderr


def test_load_then_save_changes_nothing(ks):
    ks.replay(STREAMS / "muelu.0.events")
    assert ks("report", "p.json", "--format=json").stdout == Path("p.json").read_text()


def test_stored_profiles_of_every_release_open_whole(ks):
    samples = sorted((ROOT / "tests/stored").glob("profile-*.json"))
    assert samples
    for sample in samples:
        stored, reread = Profile(sample), strict_json(ks("report", sample, "--format=json").stdout)
        assert all(reread[key] == stored[key] for key in stored if key != "version")


@pytest.mark.parametrize(
    ("name", "shown"), [("gpu", "gpu_steps.cpp:"), ("ranks", "MPI, waiting for other ranks")]
)
def test_stored_tables_are_still_understood(ks, name, shown):
    sample = ROOT / f"tests/stored/profile-1-tables-{name}.json"
    assert shown in ks("report", sample).stdout
    account = strict_json(ks("report", sample, "--format=answers").stdout)["account"]
    assert account["host"] + account["kscope"] > account["unexplained"]


def test_a_resaved_file_and_unknown_keys_are_fine(ks):
    nodes = [(None, "future-kind", "x", 1, 5, 5, {"later": [1]})]
    text = json.dumps(
        json.loads(Path(write_profile("p.json", nodes, more={})).read_text()), indent=1
    )
    Path("p.json").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert "x [future-kind]" in ks("report", "p.json").stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2 is newer"),
        ({"format": "other"}, "not a kscope profile"),
        ({"elapsed": "long"}, '"elapsed" must be a number'),
        ({"rank_ids": "3-1"}, '"rank_ids" must read like'),
        ({"ranks": 2, "rank_ids": "0"}, "does not agree"),
        (
            {"nodes": [(0, "for", "k", 1, 1, 1)]},
            'nodes[0]: "parent" must be the index of an earlier node',
        ),
        ({"nodes": [(None, "for", "k", 1, -1, 1)]}, '"time" must not be negative'),
        ({"nodes": [(None, "for", None, 1, 1, 1)]}, '"name" is missing'),
        (
            {"memory": [{"space": "Host", "live": 0, "peak": 1, "peak_node": 99}]},
            'memory[0]: "peak_node"',
        ),
    ],
)
def test_a_broken_profile_names_file_and_cause(ks, change, cause):
    message = ks("report", write_profile("bad.json", **{"nodes": TREE} | change), status=2).stderr
    assert message.startswith("kscope: bad.json: ")
    assert cause in message


def test_a_truncated_profile(ks):
    whole = Path(write_profile("p.json", TREE)).read_text()
    for size in range(1, len(whole), 7):
        Path("cut.json").write_text(whole[:size])
        assert "cut.json: truncated" in ks("report", "cut.json", status=2).stderr


def test_unreadable_inputs_and_unwritable_outputs(ks):
    Path("empty.json").write_text("")
    Path("text.json").write_text("hello\n")
    write_profile("p.json", TREE)
    for words, message in [
        (["absent.json"], "cannot read absent.json: No such file"),
        (["empty.json"], "empty.json: the file is empty"),
        (["text.json"], "text.json: not valid JSON"),
        (["."], "no rank*.json parts"),
        (["p.json", "-o", "/dev/full"], "No space left"),
        (["p.json", "-o", "./p.json"], "both an input and the output"),
        (["p.json", "--timing=host"], "does not apply"),
    ]:
        assert message in ks("report", *words, status=2).stderr


def test_only_kokkos_own_words_are_abbreviated(ks):
    nodes = [
        (None, "for", "FixKokkos::" + "x" * 60, 1, 5, 5),
        (None, "for", "Kokkos::View::initialization [my view] via memset", 1, 4, 4),
    ]
    text = ks("report", write_profile("p.json", nodes), "--width=80").stdout
    assert "  FixKokkos::x" in text
    assert "  View init [my view]" in text


def test_a_label_from_several_regions_is_placed_round_them_all(ks):
    inner = "region|{0};alloc|Host|{0}|1000|tmp;/region;"
    report = ks.replay("region|outer;" + inner.format(1) + inner.format(2) + "/region").stderr
    assert "2.00 kB  tmp x2 in outer at replay.c:" in report
