"""Misbehaving programs: the streams in faults/, and others of their kinds."""

import csv
import io

import pytest
from support import FAULTS, Profile, strict_json


def play(ks, name, status=0):
    done = ks.replay(FAULTS / f"{name}.events", status=status)
    return Profile(), done.stderr


@pytest.mark.parametrize(
    ("name", "status", "signal"), [("abort-in-kernel", 134, "SIGABRT"), ("killed", 137, "SIGKILL")]
)
def test_a_crash_names_what_was_running(ks, name, status, signal):
    profile, report = play(ks, name, status)
    assert profile["complete"] is False
    assert profile.calls() == {"A": 1, "A > k": 3, "A > fatal": 1}
    assert [node["name"] for node in profile["nodes"] if node.get("open")] == ["A", "fatal"]
    assert "Running: A > fatal" in report
    assert signal in report


def test_the_killed_run_shows_what_held_the_memory(ks):
    profile, report = play(ks, "killed", 137)
    assert profile.space("Host")["peak"] == 4_000_000_000
    assert [holder["name"] for holder in profile.space("Host")["at_peak"]] == ["big"]
    assert "4.00 GB  big in A" in report


def test_exit_without_finalize(ks):
    profile, report = play(ks, "exit-without-finalize", 7)
    assert (profile["complete"], profile.calls()) == (False, {"A": 1, "A > k": 3})
    assert report.count("INCOMPLETE") == 1
    alone = ks.replay_into("libkscope.so", FAULTS / "exit-without-finalize.events", status=7)
    assert "INCOMPLETE" in alone.stderr
    assert "k [for]" in alone.stderr


@pytest.mark.parametrize(
    ("name", "calls", "warnings"),
    [
        ("extra-pop", {"A": 1, "k": 1}, {("extra-pop", ""): 2}),
        (
            "missing-copy-end",
            {"A": 1, "A > b [Host] <- a [Host]": 1, "after": 1},
            {("unclosed-copy", "b [Host] <- a [Host]"): 1},
        ),
        ("missing-kernel-end", {"A": 1, "A > k": 1, "after": 1}, {("unclosed-kernel", "k"): 1}),
        ("nested-kernels", {"outer": 1, "outer > inner": 2}, {}),
        ("unclosed-region", {"A": 1, "A > k": 1}, {("unclosed-region", "A"): 1}),
    ],
)
def test_nesting(ks, name, calls, warnings):
    profile, report = play(ks, name)
    assert (profile["complete"], profile.calls(), profile.warnings()) == (True, calls, warnings)
    assert not any(node.get("open") for node in profile["nodes"])
    assert report.count("Warning") == len(warnings)


@pytest.mark.parametrize(
    ("name", "space", "peak"),
    [
        ("double-announce", "SYCLDeviceUSM", 100),
        ("free-mismatch", "Host", 8192),
        ("null-allocations", "Cuda", 100),
    ],
)
def test_odd_memory_events(ks, name, space, peak):
    profile, _ = play(ks, name)
    assert (profile.space(space)["peak"], profile.space(space)["live"]) == (peak, 0)
    assert profile["warnings"] == []


def test_many_spaces(ks):
    profile, report = play(ks, "many-spaces")
    assert [space["peak"] for space in profile["memory"]] == [100] * 22
    assert report.count(": peak 100 B") == 22


def test_overlapping_sections(ks):
    profile, _ = play(ks, "overlapping-sections")
    assert profile.calls() == {"A": 1, "B": 1}
    assert all(node["kind"] == "section" and node["time"] >= 0.02 for node in profile["nodes"])


def test_odd_labels_stay_as_typed_in_every_format(ks):
    lines = (FAULTS / "odd-labels.events").read_text().splitlines()
    labels = [line.split("\t")[2] for line in lines if line.startswith("for")]
    profile, _ = play(ks, "odd-labels")
    assert len(labels) == 8
    assert [node["name"] for node in profile["nodes"]] == labels

    def report(layout):
        return ks("report", "p.json", "--threshold=0", "--format", layout).stdout

    for layout in ("text", "flat", "bottom-up", "space-time-stack"):
        text = report(layout)
        assert all(f" {label} [for]" in text for label in labels if label), layout
    assert [node["name"] for node in strict_json(report("json"))["nodes"]] == labels
    exported = strict_json(report("space-time-stack-json"))["space-time-stack-data"]
    assert sorted(row["name"] for row in exported) == sorted(labels)
    cells = [row["name"] for row in csv.DictReader(io.StringIO(report("csv")))]
    assert cells == [f"'{label}" if label.startswith("=") else label for label in labels]


def test_invalid_utf8_and_control_bytes_survive_a_round_trip(ks):
    done = ks.replay("for|1|a\udcff;/for;for|1|a\udcfe;/for;for|1|\x1b[2J;/for", "--threshold=0")
    assert [node.get("name_hex") for node in Profile()["nodes"]] == ["61ff", "61fe", None]
    assert all(shown in done.stderr for shown in ("a\\xff", "a\\xfe", "\\x1b[2J"))
    assert strict_json(ks("report", "p.json", "--format=json").stdout) == Profile()


def test_a_copy_that_threw_in_a_loop_does_not_swallow_what_follows(ks):
    ks.replay("copy|Host|Host|8|b|a;" * 3 + "region|after;/region")
    assert Profile().calls() == {"b [Host] <- a [Host]": 3, "after": 1}


def test_a_kernel_end_closes_the_region_that_its_body_left_open(ks):
    ks.replay("for|1|k;region|inner;/for;for|1|next;/for")
    assert Profile().calls() == {"k": 1, "k > inner": 1, "next": 1}
    assert Profile().warnings() == {("unclosed-region", "inner"): 1}


def test_an_address_reused_without_a_free_replaces_its_block(ks):
    ks.replay("alloc|Host|64|100|old;alloc|Host|64|30|new")
    assert (Profile().space("Host")["peak"], Profile().space("Host")["live"]) == (100, 30)


def test_unbalanced_sections(ks):
    ks.replay("section|s;stop|0;start|0;start|0;destroy|0;start|0;section|t;start|1")
    assert Profile().calls() == {"s": 1, "t": 1}
    assert Profile().warnings() == {
        ("unbalanced-section", "s"): 2,
        ("unknown-section", ""): 1,
        ("unclosed-section", "t"): 1,
    }


def test_frames_past_the_depth_limit_are_counted_and_nesting_recovers(ks):
    depth = (1 << 16) + 10
    ks.replay("region|r;" * depth + "/region;" * depth + "for|1|after;/for")
    profile = Profile()
    assert len(profile["nodes"]) == (1 << 16) + 1
    assert profile.node("after")["calls"] == 1
    assert profile.warnings() == {("dropped-events", ""): 10}
    for layout in ("flat", "bottom-up", "csv", "space-time-stack"):
        assert ks("report", "p.json", "--format", layout).stdout


def test_a_huge_label_is_cut_and_still_counted(ks):
    ks.replay(f"for|1|{'x' * 20000};/for", repeats=3)
    assert Profile().calls() == {"x" * 16384: 3}
    assert Profile().warnings() == {("label-cut", ""): 1}
