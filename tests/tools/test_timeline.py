"""The trace, and its conversions as other people's readers see them."""

import gzip
import json
import random
import re
import resource
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import (
    ODD_SHOWN,
    ROOT,
    STREAMS,
    Profile,
    frames_of,
    installed,
    limited,
    odd_stream,
    strict_json,
)
from timeline_support import otf2_print, perfetto_events

TRACE = ["--tools=trace", "--trace-output=t.trace"]
SCENE = """section|whole; section|whole; start|0; region|step; alloc|Host|64|1000|a; start|1
for|1|sleeper; sleep|20000; /for; mark|halfway; stop|0; copy|Host|Host|800|b|a; /copy
fence|1|wait; /fence; free|Host|64|1000|a; /region; stop|1"""
FRAMES = {"whole": 2, "step": 1, "sleeper": 1, "b [Host] <- a [Host]": 1, "wait": 1}


def names_of(frames):
    return Counter(frame["name"] for frame in frames)


def entered(text):
    return Counter(re.findall(r'^ENTER .* Region: "(.*)" <\d+>$', text, re.M))


@pytest.fixture
def otf2(ks):
    ks.plugin("otf2")


def test_every_kind_of_event(ks):
    ks.replay(SCENE, *TRACE)
    events = ks.timeline()
    frames = {frame["name"]: frame for frame in frames_of(events)}
    assert names_of(frames_of(events)) == FRAMES
    step, sleeper = frames["step"], frames["sleeper"]
    assert step["ts"] < sleeper["ts"] < sleeper["ts"] + sleeper["dur"] < step["ts"] + step["dur"]
    assert sleeper["dur"] * 1e-6 == pytest.approx(
        Profile().node("step", "sleeper")["time"], rel=1e-3
    )
    assert frames["b [Host] <- a [Host]"]["args"] == {"bytes": 800}
    assert len({frame["tid"] for frame in frames_of(events) if frame["name"] == "whole"}) == 2
    assert [e["name"] for e in events if e["ph"] == "I"] == ["halfway"]
    assert [(e["name"], e["args"]["value"]) for e in events if e["ph"] == "C"] == [
        ("Host memory", 1000),
        ("Host memory", 0),
    ]


@pytest.mark.parametrize("tools", ["system,trace", "trace,system"])
def test_counters_have_all_their_samples(ks, tools):
    ks.replay(
        "for|1|k; sleep|50000; /for", f"--tools={tools}", "--trace-output=t.trace", "--period=0.01"
    )
    (counter,) = (c for c in Profile()["counters"] if c["name"] == "status:VmRSS")
    samples = [e["args"]["value"] for e in ks.timeline() if e["name"] == "status:VmRSS"]
    assert (len(samples), max(samples)) == (counter["count"], counter["max"])


def test_the_trace_is_small_and_agrees_with_the_profile(ks):
    ks.replay(STREAMS / "kernels.events", *TRACE, repeats=50)
    calls = {node["name"]: node["calls"] for node in Profile()["nodes"]}
    assert names_of(frames_of(ks.timeline())) == calls
    assert Path("t.trace").stat().st_size < 16 * sum(calls.values())


def test_memory_does_not_follow_the_length(ks):
    if ks.sanitizers:
        pytest.skip("the sanitizers' own memory would hide it")
    peaks = []
    for repeats in (100, 1000):
        ks.replay(STREAMS / "kernels.events", *TRACE, repeats=repeats)
        convert = ks.execute(
            installed("time"), "-f%M", ks.command, "timeline", "t.trace", "-o", "/dev/null"
        )
        peaks.append((Profile()["rss_sum"], 1024 * int(convert.stderr)))
    assert all(long - short < 1e6 for short, long in zip(*peaks, strict=True))


def test_a_filtered_kernel_is_not_traced(ks):
    ks.replay(
        "region|r; for|1|in; /for; for|1|out; /for; /region", *TRACE, "--filter=in", repeats=5
    )
    assert names_of(frames_of(ks.timeline())) == {"r": 5, "in": 5}


def test_a_killed_run_keeps_its_last_event(ks):
    ks.replay("region|r; for|1|fine; /for; for|1|fatal; raise|9", *TRACE, status=137)
    assert "ends before its run did" in ks("timeline", "t.trace").stderr
    unfinished = {frame["name"]: "args" in frame for frame in frames_of(ks.timeline())}
    assert unfinished == {"fine": False, "fatal": True, "r": True}


def test_without_the_launcher_a_crash_loses_only_moments(ks):
    env = {"KSCOPE_TOOLS": "trace", "KSCOPE_TRACE_OUTPUT": "t.trace"}
    ks.replay_into("libkscope.so", "for|1|early; /for; sleep|1000000; raise|9", env=env, status=-9)
    assert names_of(frames_of(ks.timeline())) == {"early": 1}


def test_a_full_disk_stops_the_trace_and_not_the_job(ks):
    done = ks.replay(
        STREAMS / "kernels.events",
        *TRACE,
        repeats=200,
        preexec_fn=limited(resource.RLIMIT_FSIZE, 400_000),
    )
    assert done.stderr.count("the trace ends here") == 1
    assert ("trace-cut", "") in Profile().warnings()
    assert sum(Profile().calls().values()) == 210_000
    assert 40_000 < len(frames_of(ks.timeline())) < 200_000
    assert "No space left" in ks.replay(SCENE, "--tools=trace", "--trace-output=/dev/full").stderr


def test_the_programs_own_file_is_never_written_to(ks):
    ks.run(*TRACE, ks.program("hostile"), "close-all")
    assert Path("own.txt").read_text() == "mine"
    assert names_of(frames_of(ks.timeline())) == {"before": 1, "after": 1}


def test_ranks_share_a_clock(ks, mpi, otf2):
    steps = ["mpi", "1:sleep", "kokkos", "barrier", "work", "/kokkos", "/mpi"]
    ks.execute(*mpi.profiled(2, *TRACE, mpi.program, *steps))
    common = {
        frame["pid"]: frame["ts"] for frame in frames_of(ks.timeline()) if frame["name"] == "common"
    }
    assert (
        min(common.values()) > 1e6
    )  # both waited for rank 1, whose own clock has only just started
    assert abs(common[0] - common[1]) < 1e6
    ks("timeline", "t.0.trace", "t.1.trace", "-o", "both", "--format=otf2")
    assert entered(otf2_print(ks, "both/traces.otf2")) == {
        "step": 4,
        "common": 2,
        "only on 0": 1,
        "only on 1": 1,
    }


def test_a_cancelled_thread_holds_no_lock(ks):
    ks.run(*TRACE, ks.program("hostile"), "cancel", timeout=20)
    assert Profile().node("k")["calls"] == 100000


def test_background_threads_do_not_outlive_the_program(ks):
    ks.run(
        "--tools=trace,system",
        "--period=1000",
        ks.program("hostile"),
        "leave-main",
        timeout=20,
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    assert Profile().calls() == {"k": 1}


def test_a_name_stands_for_its_last_run(ks):
    ks.replay("for|1|old; /for", *TRACE)
    for rank in (0, 2):
        ks.replay(
            "for|1|new; /for",
            *TRACE,
            "--run-id=job",
            "--merge-timeout=0",
            env={"PMI_RANK": rank, "PMI_SIZE": 3},
        )
    assert names_of(frames_of(ks.timeline())) == {"new": 2}
    notes = ks("timeline", "t.trace").stderr
    assert "leaving out 1 from earlier runs" in notes
    assert "only 2 of 3 ranks" in notes


def test_the_trace_spares_other_files(ks):
    assert (
        "cannot both be"
        in ks.replay(SCENE, "--tools=trace", "--trace-output=p.json", status=125).stderr
    )
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        ks.replay(
            SCENE, "--tools=trace", "--trace-output=/dev/stdout", capture_output=False, stdout=log
        )
    assert Path("log").read_bytes().startswith(b"earlier\nkscope-trace")


def test_otf2_on_a_full_disk(ks, otf2):
    flags = ["--tools=apex-report", "--apex-outputs=otf2"]
    done = ks.replay(
        STREAMS / "kernels.events",
        *flags,
        repeats=400,
        preexec_fn=limited(resource.RLIMIT_FSIZE, 3_000_000),
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    assert "cannot write OTF2_archive/APEX.otf2" in done.stderr
    assert Profile()["complete"]
    assert not list(Path("OTF2_archive").iterdir())


def test_gzip(ks):
    ks.plugin("zlib")
    ks.replay(STREAMS / "kernels.events", *TRACE, repeats=10)
    ks("timeline", "t.trace", "-o", "t.json.gz")
    assert (
        json.loads(gzip.decompress(Path("t.json.gz").read_bytes()))["traceEvents"] == ks.timeline()
    )


def test_perfetto(ks):
    ks.replay(SCENE, *TRACE)
    ks("timeline", "t.trace", "-o", "t.pftrace")
    events = perfetto_events("t.pftrace")
    assert Counter(name for kind, _, name, *_ in events if kind == "SLICE_BEGIN") == FRAMES
    assert Counter(kind for kind, *_ in events) == {
        "SLICE_BEGIN": 6,
        "SLICE_END": 6,
        "INSTANT": 1,
        "COUNTER": 2,
    }
    assert [
        p.track_event.double_counter_value for _, track, *_, p in events if track == "Host memory"
    ] == [1000, 0]
    begin, end = [packet.timestamp for _, track, *_, packet in events if track == "Thread 0"][1:3]
    assert end - begin >= 20e6


def test_otf2(ks, otf2):
    ks.replay(SCENE, *TRACE)
    ks("timeline", "t.trace", "-o", "deep/er/run.otf2")
    text = otf2_print(ks, "-A", "deep/er/run.otf2")
    assert entered(text) == FRAMES | {"halfway": 1}
    assert '"Host memory" <0>; DOUBLE; 1000' in text


def test_otf2_beyond_one_chunk(ks, otf2):
    ks.replay(STREAMS / "kernels.events", *TRACE, repeats=50)
    ks("timeline", "t.trace", "-o", "t.otf2")
    assert sum(entered(otf2_print(ks, "t.otf2")).values()) == 52500


def test_otf2_replaces_nothing(ks, otf2):
    ks.replay(SCENE, *TRACE)
    Path("out/traces").mkdir(parents=True)
    Path("out/traces/thesis.tex").write_text("mine")
    assert (
        "out/traces is in the way"
        in ks("timeline", "t.trace", "--format=otf2", "-o", "out", status=2).stderr
    )
    ks("timeline", "t.trace", "-o", "out/beside.otf2")
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "beside",
        "beside.def",
        "beside.otf2",
        "traces",
    ]
    assert Path("out/traces/thesis.tex").read_text() == "mine"


def test_chromium_shows_it(ks, browser):
    ks.replay(SCENE, *TRACE)
    ks.timeline()
    browser.open("devtools://devtools/bundled/devtools_app.html?panel=timeline")
    browser(
        "import('./panels/timeline/timeline.js').then(m => window.Panel = m.TimelinePanel.TimelinePanel) && 0"
    )
    browser.wait_for("(() => { try { return Panel.instance() } catch { return false } })()")
    browser(
        f"Panel.instance().loadFromFile(new File([{json.dumps(Path('timeline.json').read_text())}], 't.json'))"
    )
    chart = "Panel.instance().getFlameChart().getMainDataProvider()"
    browser.wait_for(
        f"Panel.instance().hasActiveTrace() && {chart}.timelineData().entryLevels.length"
    )
    drawn = browser(
        f"Array.from({chart}.timelineData().entryLevels, (level, i) => [{chart}.entryTitle(i), level])"
    )
    assert Counter(title for title, _ in drawn) == FRAMES | {"halfway": 1}
    assert dict(drawn)["sleeper"] == dict(drawn)["step"] + 1


def test_labels_stay_text(ks, otf2):
    ks.replay(odd_stream(), *TRACE)
    assert [frame["name"] for frame in frames_of(ks.timeline())] == ODD_SHOWN
    for output in ("t.otf2", "t.plots", "t.pftrace"):
        ks("timeline", "t.trace", "-o", output)
    assert list(entered(otf2_print(ks, "t.otf2"))) == ODD_SHOWN
    legend = [
        text.split(": mean")[0]
        for text in ElementTree.parse("t.plots/top_task_scatterplot.svg").getroot().itertext()
    ]
    assert set(ODD_SHOWN) <= set(legend)
    assert [name for _, _, name, *_ in perfetto_events("t.pftrace") if name] == ODD_SHOWN


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name a trace"),
        (["none.trace"], "cannot read none.trace"),
        (["p.json"], "p.json is a profile; kscope report reads it"),
        (["/bin/true"], "/bin/true is not a kscope trace"),
        (["t.trace", "t.trace"], "both traces of rank 0"),
        (["t.trace", "-o", "t.trace"], "both an input and the output"),
        (["t.trace", "--format=perfeto"], "did you mean 'perfetto'"),
        (["t.trace", "-o", "no/such.json"], "cannot write no/such.json"),
        (["t.trace", "-o", "p.json"], "p.json is a profile"),
        (["later.trace"], "a trace of version 9"),
    ],
)
def test_bad_input(ks, words, message):
    ks.replay(SCENE, *TRACE)
    whole = Path("t.trace").read_bytes()
    Path("later.trace").write_bytes(whole[:16] + b"\x09" + whole[17:])
    assert message in ks("timeline", *words, status=2).stderr


def test_a_damaged_trace_gives_what_it_can(ks):
    ks.replay(SCENE, *TRACE)
    whole, dice = Path("t.trace").read_bytes(), random.Random(1)
    for _ in range(40):
        damaged = bytearray(whole[: dice.choice([len(whole), dice.randrange(289, len(whole))])])
        damaged[dice.randrange(288, len(damaged))] = dice.randrange(256)
        Path("d.trace").write_bytes(damaged)
        assert ks.timeline("d.trace")[0]["name"] == "process_name"


@pytest.mark.parametrize("start", [288, 8192])  # over a block's own header; among records
def test_a_zeroed_page_is_told_and_invents_nothing(ks, start):
    ks.replay("for|1|work; /for", *TRACE, repeats=20_000)
    whole = Path("t.trace").read_bytes()
    Path("t.trace").write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
    assert "is damaged after byte" in ks("timeline", "t.trace", "-o", "t.json").stderr
    assert set(names_of(frames_of(ks.timeline()))) <= {"work"}


def test_one_changed_bit_is_told(ks):
    stored = (ROOT / "tests/stored/trace-2.trace").read_bytes()
    for place, status, message in [(120, 2, "header of t.trace"), (400, 0, "damaged after")]:
        Path("t.trace").write_bytes(
            stored[:place] + bytes([stored[place] ^ 4]) + stored[place + 1 :]
        )
        assert message in ks("timeline", "t.trace", status=status).stderr


def test_zeros_in_a_trace_of_version_1_are_told(ks):
    stored = (ROOT / "tests/stored/trace-1-gpu.trace").read_bytes()
    Path("t.trace").write_bytes(stored[:-100] + bytes(100))
    assert "is damaged after byte" in ks("timeline", "t.trace").stderr


@pytest.mark.parametrize("name", ["trace-1-gpu.trace", "trace-2.trace"])
def test_stored_traces_open_whole(ks, name):
    done = ks("timeline", ROOT / "tests/stored" / name, "-o", "t.json")
    assert "damaged" not in done.stderr
    assert "ends before" not in done.stderr
    assert frames_of(json.loads(Path("t.json").read_text())["traceEvents"])


def test_default_names_never_overwrite(ks):
    ks.replay(SCENE, *TRACE)
    assert "t.timeline.json" in ks("timeline", "t.trace").stderr
    assert "t.timeline2.json" in ks("timeline", "t.trace").stderr


def test_the_stored_trace_of_a_gpu_opens(ks):
    shutil.copy(ROOT / "tests/stored/trace-1-gpu.trace", "t.trace")
    events = ks.timeline()
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    work = [
        f for f in frames_of(events) if f["name"] == "work" and tracks[f["tid"]].startswith("GPU")
    ]
    assert sum(frame["dur"] for frame in work) == pytest.approx(150e3, rel=0.01)
    assert {e["id"] for e in events if e["ph"] == "f"} <= {
        e["id"] for e in events if e["ph"] == "s"
    }
    ks("timeline", "t.trace", "-o", "t.pftrace")
    flows = [
        (track[:3], flow)
        for _, track, *_, packet in perfetto_events("t.pftrace")
        for flow in packet.track_event.flow_ids
    ]
    assert {flow for track, flow in flows if track == "GPU"} == {
        e["id"] for e in events if e["ph"] == "f"
    }


def test_kp_chrome_tracing(ks):
    ks.load_into("libkp_chrome_tracing.so", ks.program("play"), "everything")
    (path,) = Path().iterdir()
    assert re.fullmatch(r".+-\d+-0\.json", path.name)
    frames = strict_json(path.read_text())
    assert Counter(f["cat"] for f in frames if f["name"] in ("outer", "AXPB", "Dot")) == {
        "[region]": 1,
        "[for]": 5,
        "[reduce]": 5,
    }


def test_kp_perfetto_connector(ks):
    env = {"KOKKOSP_PERFETTO_OUTPUT_FILE": "out.pftrace"}
    done = ks.load_into(
        "libkp_perfetto_connector.so;libkp_chrome_tracing.so",
        ks.program("play"),
        "everything",
        env=env,
    )
    assert "Writing 'out.pftrace'... Done" in done.stdout
    assert sorted(path.suffix for path in Path().iterdir()) == [".json", ".pftrace"]
    labelled = Counter(
        (name, category) for _, _, name, category, _ in perfetto_events("out.pftrace")
    )
    assert (
        labelled["AXPB", "kokkos.parallel_for"],
        labelled["halfway", "kokkos.profile_event"],
    ) == (5, 1)


def test_a_drop_in_converts_after_a_crash(ks):
    ks.run("--tools=chrome-tracing", ks.program("play"), "segv", status=139)
    (path,) = Path().glob("*-0.json")
    assert names_of(strict_json(path.read_text())) == {"healthy": 3, "last": 1, "solve": 1}
