"""Ranks that end one by one, with no MPI, and the one profile that their launchers make."""

import os
import shutil
from pathlib import Path

import pytest
from support import Profile


@pytest.fixture
def end(ks):
    def rank(number, label, *flags):
        words = ["--run-id=x", "--merge-timeout=0.05", *flags]
        return ks.replay(
            f"for|1|{label};/for", *words, env={"PMI_RANK": number, "PMI_SIZE": 2}
        ).stderr

    return rank


def test_a_later_job_takes_nothing_from_the_parts_of_an_earlier_one(ks, end):
    assert "PARTIAL" in end(0, "first")
    assert "PARTIAL" in end(0, "second")
    assert "p.2.json now holds them" in end(1, "second")
    assert [(node["name"], node["calls"]) for node in Profile("p.2.json")["nodes"]] == [
        ("second", 2)
    ]
    (aside,) = Path().glob("p-x-before-*.parts")
    assert "first" in ks("report", aside, "--threshold=0").stdout


def test_a_folder_gives_each_ranks_newest_word(ks, end):
    end(1, "interim")
    interim = Path("p-x.parts/rank1.json").read_text()
    shutil.rmtree("p-x.parts")
    end(0, "own")
    stale = Path("p-x.parts/rank0.json").read_text().replace('"own"', '"stale"')
    os.mkdir("p-x.parts/interim3")
    Path("p-x.parts/interim3/n.json-seq").write_text(f"\x1e{stale}\x1e{interim}")
    Path("p-x.parts/interim3/cut.json-seq").write_text(f"\x1e{interim[:200]}")
    done = ks("report", "p-x.parts", "--format=json", "-o", "all.json")
    assert "left out p-x.parts/interim3/cut.json-seq: truncated" in done.stderr
    assert {node["name"] for node in Profile("all.json")["nodes"]} == {"own", "interim"}
    assert Profile("all.json").warnings()["interim", "1"] == 1


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_last_rank_updates_the_profile_with_no_second_report(end, order):
    assert "".join(end(rank, "k") for rank in order).count(" ran for ") == 1
    assert (Profile()["ranks"], sorted(os.listdir())) == (2, ["p.json", "test.events"])
