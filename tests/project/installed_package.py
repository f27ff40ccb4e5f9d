"""Run by test_python.py, in the environment into which pip has installed the package."""

import os
import re
import sys
from pathlib import Path

import kscope
import pandas as pd
import pytest
import thicket
from study_support import write_history, write_run
from support import ROOT, STREAMS, Profile, write_profile


@pytest.fixture(autouse=True)
def _in_an_empty_folder(ks):
    pass


def write_scaling():
    return [
        write_run(
            f"{size}-{n}.json", {"good": size / n}, n, host={"renumber": 2}, tags={"size": size}
        )
        for size in (8, 16)
        for n in (1, 2, 8)
    ]


def test_pip_installs_the_same_from_the_root(ks):
    ks.execute(
        sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target=to", ROOT
    )
    assert [name for name in os.listdir("to") if not name.endswith("-info")] == ["kscope"]
    assert set(os.listdir("to/kscope")) == set(os.listdir(Path(kscope.__file__).parent)) - {
        "__pycache__"
    }


def test_pip_installed_the_package_and_its_types():
    folder = Path(kscope.__file__).parent
    assert folder.is_relative_to(sys.prefix)
    source = {path.name for path in (ROOT / "python/kscope").iterdir() if path.is_file()}
    assert {path.name for path in folder.iterdir() if path.is_file()} == source >= {"py.typed"}


def test_a_real_runs_frames_agree_with_its_file(ks):
    ks.replay(STREAMS / "sparta.0.events")
    stored, profile = Profile(), kscope.Profile("p.json")
    os.chdir("/")
    assert list(profile.nodes["path"]) == stored.paths
    assert list(profile.nodes["calls"]) == [node["calls"] for node in stored["nodes"]]
    assert profile.nodes["parent"].isna().sum() == sum(len(path) == 1 for path in stored.paths)
    assert profile.account.sum() == pytest.approx(profile.ranks.loc[0, "elapsed"])
    assert list(profile.windows["time"]) == [row["time"] for row in stored.table("windows")]
    assert profile.labels["seconds"].is_monotonic_decreasing
    for name, table in stored["tables"].items():
        assert set(table["columns"]) <= set(profile.table(name))
        assert len(profile.table(name)) == len(table["rows"])


def test_functions_ranks_and_findings():
    profile = kscope.Profile(write_run("p.json", {"k": 1}, 4, host={"renumber": 3}, late=1))
    assert profile.functions.loc[0, ["name", "file", "line"]].tolist() == [
        "renumber",
        "app.cpp",
        10,
    ]
    assert profile.functions.loc[0, "seconds"] == pytest.approx(3)
    assert profile.ranks["kernels"].to_dict() == {0: 1, 1: 1, 2: 1, 3: 2}
    assert profile.findings.set_index("code").loc["host-code", "line"] == 10


def test_labels_stay_text_and_empty_frames_have_columns():
    labels = ["NA", "12", "=1+1", "'=1", 'a "b", c', "line\nbreak", "\u2028", ""]
    profile = kscope.Profile(write_profile("-p.json", [(None, "for", x, 1, 1, 1) for x in labels]))
    assert list(profile.nodes["name"]) == labels
    assert list(profile.nodes["display_name"][:3]) == labels[:3]
    assert profile.windows.empty
    assert profile.functions["seconds"].sum() == profile.windows["time"].sum() == 0
    assert kscope.Profile(write_profile("none.json", [])).nodes.empty


def test_a_scaling_study():
    write_scaling()
    study = kscope.Study("*.json")
    table = study.points.pivot(index="ranks", columns="size", values="efficiency")
    assert table.loc[8].to_dict() == pytest.approx({8: 10 / 24, 16: 18 / 32})
    assert set(study.labels.query("name == 'good'")["efficiency"]) == {1}
    assert list(study.accounts["host"]) == pytest.approx([2] * 6)
    assert set(zip(study.limits["code"], study.limits["line"], strict=True)) == {("host-code", 10)}
    assert (study.kind, len(study.runs), study.changes.empty) == ("strong", 6, True)
    weak = kscope.Study(Path().glob("*.json"), scaling="weak", ignore=["size"])
    assert (weak.kind, list(weak.points["repeats"])) == ("weak", [2, 2, 2])
    assert weak.report("html").count("<svg") == 4


def test_a_history():
    study = kscope.Study(write_history([{"k": 1}] * 4 + [{"k": 3}] * 4))
    change = study.changes.set_index("name").loc["k"]
    assert (change["point"], change["before"], change["after"]) == ("c4", 1, 3)
    assert change["date"] == pd.Timestamp("2023-11-18 22:13:20", tz="UTC")
    assert study.points["efficiency"].dtype == float


def test_a_tag_is_a_number_only_if_it_is_written_as_one():
    for i, commit in enumerate(("0123", "1e10")):
        tags = {"commit": commit, "dt": ("1e-3", "1.5")[i], "lib": f"1.{9 + i}", "seconds": i}
        write_run(f"{i}.json", {"k": 1}, tags=tags)
    runs = kscope.Study(".").runs
    assert (list(runs["commit"]), list(runs["dt"])) == (["0123", "1e10"], [0.001, 1.5])
    assert list(runs["lib"]) == ["1.9", "1.10"]
    assert (list(runs["seconds"]), list(runs["setup seconds"])) == ([1, 1], [0, 1])


def test_errors_and_warnings_are_the_commands():
    Path("cut.json").write_text('{"format": ')
    with pytest.raises(kscope.KscopeError, match="^cut.json: truncated"):
        kscope.Profile("cut.json")
    paths = write_scaling()
    with pytest.raises(kscope.KscopeError, match="did you mean 'windows'"):
        kscope.Profile(paths[0]).table("window")
    with pytest.raises(kscope.KscopeError, match="2 different programs"):
        kscope.Study(paths, write_run("other.json", {"k": 1}, program="lmp"))
    with pytest.raises(kscope.KscopeError, match="on PATH"):
        kscope.Profile(paths[0], command="./no-such-kscope")
    with pytest.warns(kscope.KscopeWarning, match="killed.json is left out"):
        kscope.Study(paths, write_run("killed.json", {"k": 1}, complete=False))
    with pytest.warns(kscope.KscopeWarning, match="merged as if they were ranks"):
        assert kscope.Profile(paths[:2]).data["ranks"] == 3


def test_hatchet(ks, monkeypatch):
    ks.replay("region|solve;for|1|a;/for;for|1|b;/for;/region", repeats=3)
    profile = kscope.Profile("p.json")
    graph = profile.to_hatchet()
    times = graph.dataframe.set_index("name")["time (inc)"].to_dict()
    assert times == pytest.approx(profile.nodes.set_index("name")["time"].to_dict())
    assert [child.frame["name"] for child in sorted(graph.graph.roots[0].children, key=str)] == [
        "a",
        "b",
    ]
    assert "solve" in graph.tree()
    monkeypatch.setitem(sys.modules, "hatchet", None)
    with pytest.raises(ModuleNotFoundError, match="pip install llnl-hatchet"):
        profile.to_hatchet()


def test_thicket():

    paths = write_scaling()
    for runs in (kscope.Study(paths).to_thicket(), kscope.to_thicket(map(kscope.Profile, paths))):
        assert sorted(runs.metadata["ranks"]) == [1, 1, 2, 2, 8, 8]
        assert len(runs.groupby("size")) == 2
        thicket.stats.maximum(runs, columns=["time"])
        assert runs.statsframe.dataframe.set_index("name").loc["good", "time_max"] == 16
        eight = runs.filter_metadata(lambda run: run["ranks"] == 8).dataframe
        assert sorted(eight[eight["name"] == "good"]["time"]) == [1, 2]


def test_the_manuals_examples_run():
    os.mkdir("runs")
    for path in write_scaling():
        os.rename(path, f"runs/{path}")
    write_run("run.json", {"k": 1}, 2, host={"f": 1})
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)
    assert len(names["study"].points) == 6
