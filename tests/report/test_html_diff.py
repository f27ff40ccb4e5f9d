"""kscope diff --format html."""

import json
from pathlib import Path

from page_support import write_known_run
from support import Profile, write_profile


def test_a_diff_is_coloured_by_change(page):
    def kernels(times):
        return [(None, "for", name, 100, time, time) for name, time in times.items()]

    before = {"worse": 1, "better": 3, "same": 2, "old": 0.5, "Pack<float>": 1}
    after = {"worse": 4, "better": 1, "same": 2.001, "fresh": 0.7, "Pack<double>": 1}
    paths = write_profile("a.json", kernels(before)), write_profile("b.json", kernels(after))
    page.open(*paths, verb="diff")
    page.click("Labels")
    changes = page.rows("Changes")
    assert [row["Verdict"] for row in changes[:5]] == [
        *("slower", "faster", "new", "gone", "within noise")
    ]
    assert (changes[0]["Change"], changes[0]["Relative"]) == ("+3.00 s", "+300.0%")
    assert "≈ was Pack<" in changes[5]["Name"]
    frames = page.frames()
    warmth = {name: frame["color"][0] - frame["color"][2] for name, frame in frames.items()}
    assert warmth["better"] < -50 < warmth["same"] < 50 < warmth["worse"]
    page.click("Before")
    page.settle()
    assert "old" in page.frames()


def test_it_opens_on_the_conclusion_the_setup_and_the_account(ks, page):
    write_known_run("a.json", origin={"tags": {"mesh": "<b>coarse"}})
    slower = Profile(write_known_run("b.json", origin={"tags": {"mesh": "fine"}}))
    for row in slower["tables"]["ranks"]["rows"]:
        row[2] += 3  # elapsed, all of it in host code
        row[6] = row[7] = row[6] + 3
    slower["nodes"][0] |= {"time": 26, "self": 10}
    slower.write("b.json", elapsed=13, elapsed_sum=26)
    words = ["a.json", "b.json", "--fail-above", "5%"]
    text = " ".join(ks("diff", *words, status=None).stdout.split())
    ks("diff", *words, "--format=html", "-o", "gate.html", status=None)
    assert "Over the limit" in text
    assert "Over the limit" in Path("gate.html").read_text()
    page.open(*words[:2], verb="diff")
    conclusion, setup = page.texts(".sentences")
    assert conclusion.startswith("The run is slower")
    assert conclusion in text
    assert setup.endswith("mesh: <b>coarse -> fine")
    part, function, *_ = page.rows("Account")
    assert (part["Name"], part["Change"], part["Verdict"]) == ("host code", "+3.00 s", "slower")
    assert (function["Name"], function["Change"]) == ("setup at app.cpp:8", "+3.00 s")
    page.press("/", *"allreduce")
    assert "MPI_Allreduce in step at app.cpp:16" in page.names("Account")


def test_repeated_runs_have_intervals_and_may_be_undecided(ks, page):
    def runs(side, *times):
        return [
            write_profile(f"{side}{at}.json", [(None, "for", "k", 1, time, time)], elapsed=time)
            for at, time in enumerate(times)
        ]

    words = [*runs("a", 9, 10, 11), "--vs", *runs("b", 9.5, 11, 12.5), "--fail-above", "8%"]
    (label,) = json.loads(ks("diff", *words, "--format=json").stdout)["labels"]
    page.open(*words, verb="diff")
    assert "Before, 3 runs" in page.text("#identity")
    assert "Change: undecided" in page.text("#summary")
    assert "would decide" in page.text(".sentences")
    page.visit_every_view()
    (row,) = page.rows("Changes")
    low, high = (f"{100 * (label[end] - 1):+.1f}%" for end in ("low", "high"))
    assert row["98% interval"] == f"{low} to {high}"
    assert row["Verdict"] == f"undecided{label['runs_to_decide']} runs"
    assert [run["Time"] for run in page.rows("Runs")][3:] == ["9.50 s", "11.0 s", "12.5 s"]
