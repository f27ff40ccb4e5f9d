"""What is recorded, against plain reference models and real Kokkos."""

import collections
import itertools
import random
import re

import pytest
from support import HIP, STREAMS, TELL_WAITS, Profile


def expected_from(stream):
    """Calls by path, and each space's peak with its holders, worked out the slow way."""
    calls, stack, live, peaks = collections.Counter(), [], collections.defaultdict(dict), {}
    for word, *fields in (line.split("\t") for line in stream.read_text().splitlines()):
        if word in ("for", "reduce", "scan", "fence", "region", "copy"):
            copy = "{3} [{0}] <- {4} [{1}]"
            stack.append(copy.format(*fields) if word == "copy" else fields[-1])
            calls[" > ".join(stack)] += 1
        elif word.startswith("/"):
            stack.pop()
        elif word == "free":
            live[fields[0]].pop(fields[1], None)
        elif word == "alloc":
            blocks = live[fields[0]]
            blocks[fields[1]] = (fields[3], int(fields[2]))
            total = sum(size for _, size in blocks.values())
            if total > peaks.get(fields[0], (0,))[0]:
                peaks[fields[0]] = (total, by_label(blocks.values()))
    return calls, peaks, {space: by_label(blocks.values()) for space, blocks in live.items()}


def by_label(pairs):
    sizes = collections.Counter()
    for label, size in pairs:
        sizes[label] += size
    return sizes


def check_against_model(stream):
    calls, peaks, live = expected_from(stream)
    profile = Profile()
    assert profile.calls() == calls
    for name, (peak, holders) in peaks.items():
        space = profile.space(name)
        assert space["peak"] == peak == max(space["timeline"])
        assert len(space["timeline"]) <= 128
        assert by_label((h["name"], h["bytes"]) for h in space["at_peak"]) == holders
        assert by_label((h["name"], h["bytes"]) for h in space["left_live"]) == live[name]
    assert profile["warnings"] == []


@pytest.mark.parametrize("name", ["kernels", "sparta.0", "sparta.1", "muelu.0", "muelu.1"])
def test_real_streams_match_the_model(ks, name):
    ks.replay(STREAMS / f"{name}.events")
    check_against_model(STREAMS / f"{name}.events")


@pytest.mark.parametrize("seed", range(5))
def test_random_streams_match_the_model(ks, seed, tmp_path):
    draw, lines, depth, used = random.Random(seed), [], 0, set()
    for _ in range(5000):
        choice, label = draw.random(), draw.choice(["a", "ab", "b", "c"])
        block = (draw.choice(["Host", "Cuda"]), draw.randrange(1, 40))
        if choice < 0.15 and depth < 5:
            lines, depth = [*lines, f"region|r{label}"], depth + 1
        elif choice < 0.3 and depth:
            lines, depth = [*lines, "/region"], depth - 1
        elif choice < 0.6:
            lines += [f"for|1|{label}", "/for"]
        else:
            lines.append(
                f"{'free' if block in used else 'alloc'}|{block[0]}|{block[1]}|{draw.randrange(1, 999)}|{label}"
            )
            used ^= {block}
    ks.replay(";".join(lines + ["/region"] * depth))
    check_against_model(tmp_path / "test.events")


def test_times_add_up(ks):
    ks.replay("region|A;sleep|10000;for|1|k;sleep|10000;/for;for|1|k;sleep|30000;/for;/region")
    profile = Profile()
    region, kernel = profile.node("A"), profile.node("A", "k")
    assert 0.01 <= kernel["min"] <= kernel["max"]
    assert kernel["max"] >= 0.03
    assert kernel["time"] == pytest.approx(kernel["min"] + kernel["max"])
    assert kernel["stddev"] == pytest.approx((kernel["max"] - kernel["min"]) / 2, rel=1e-4)
    assert region["self"] == pytest.approx(region["time"] - kernel["time"])
    assert 0.05 <= region["time"] <= profile["elapsed"]


def test_peak_and_net_memory_per_region(ks):
    ks.replay(
        "alloc|Host|1|50|base;region|A;alloc|Host|2|100|kept;region|B;alloc|Host|3|1000|temp;"
        "free|Host|3|1000|temp;/region;/region;region|C;free|Host|1|50|base;/region"
    )
    profile = Profile()
    figures = [
        (n.get("peak_bytes"), n.get("net_bytes"), n.get("allocations")) for n in profile["nodes"]
    ]
    assert figures == [(1150, 100, 2), (1150, None, 1), (None, -50, None)]
    assert profile.paths[profile.space("Host")["peak_node"]] == ("A", "B")


def test_every_kind_of_event(ks):
    done = ks.replay("meta|k|old;meta|k|new;single|1|s;/single;mark|m;mark|m;sync|1|dv;modify|0|dv")
    kinds = [(node["kind"], node["name"], node["calls"]) for node in Profile()["nodes"]]
    assert kinds == [("single", "s", 1), ("mark", "m", 2), ("sync", "dv", 1), ("modify", "dv", 1)]
    assert Profile()["metadata"] == {"k": "new"}
    assert "Events: dv [modify] x1, dv [sync] x1, m [mark] x2" in done.stderr


ASYNCHRONOUS = (
    f"for|{HIP}|slow;queue|20000;/for;say|between;for|{HIP}|quick;/for;fence|{HIP}|own;/fence"
)


@pytest.mark.parametrize("mode", ["auto", "fence"])
def test_fence_timing_waits_for_the_work_and_hides_its_fences(ks, mode):
    done = ks.replay(ASYNCHRONOUS, "--timing", mode, env=TELL_WAITS)
    profile = Profile()
    assert profile.calls() == {"slow": 1, "quick": 1, "own": 1}
    assert profile.node("slow")["time"] >= 0.02
    assert done.stdout.split() == ["waited", "between"]
    assert (profile["timing"], profile["backends"]) == ("fence", ["HIP"])
    assert "fence timing" in done.stderr


@pytest.mark.parametrize("mode", ["launch", "host"])
def test_a_launch_is_never_passed_off_as_the_work(ks, mode):
    done = ks.replay(ASYNCHRONOUS, "--timing", mode, env=TELL_WAITS)
    assert "waited" not in done.stdout
    assert Profile()["timing"] == "launch"
    assert "launch timing" in done.stderr


def test_a_label_that_moves_to_a_device_starts_fence_timing(ks):
    ks.replay("for|1|k;/for;" * 20 + f"for|{HIP}|k;queue|50000;/for")
    assert Profile().node("k")["time"] >= 0.05


def test_the_fences_that_kokkos_adds_for_tools_are_hidden(ks):
    ks.replay(
        "for|1|k;fence|1|Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence;/fence;/for",
        repeats=9,
    )
    assert (Profile().calls(), Profile()["warnings"]) == ({"k": 9}, [])


@pytest.mark.parametrize("timing", ["auto", "fence"])
def test_real_kokkos(ks, timing):
    done = ks.run("--timing", timing, ks.program("play"), "everything")
    profile = Profile()
    assert done.stdout == "sum 81000\n"
    assert profile["complete"] is True
    assert profile["timing"] == ("host" if timing == "auto" else "fence")
    assert re.fullmatch(r"\d+\.\d+\.\d+", profile["metadata"]["Kokkos Version"])
    for name, kind, calls in [
        ("AXPB", "for", 5),
        ("Dot", "reduce", 5),
        ("prefix", "scan", 1),
        ("halfway", "mark", 1),
    ]:
        assert (profile.node("outer", name)["kind"], profile.node("outer", name)["calls"]) == (
            kind,
            calls,
        )
    assert profile.node("outer", "b [Host] <- a [Host]")["bytes"] == 8000
    assert profile.node("whole")["kind"] == "section"
    assert {"a", "b"} <= {holder["name"] for holder in profile.space("Host")["at_peak"]}
    assert not any("Tool" in node["name"] for node in profile["nodes"])
    assert "scalar fill -> Host" in ks("report", "p.json", "--format=tree").stdout
    assert "left live" not in done.stderr
    assert "deprecated" not in done.stderr


def test_unnamed_kernels_of_real_kokkos_are_readable(ks):
    report = ks.run("--threshold=0", ks.program("play"), "unnamed").stderr
    assert all(
        f"  {name} [for]" in report
        for name in ("Fluid/TagAdvect<1>", "Fluid/TagAdvect<2>", "unnamed::lambda")
    )
    assert (
        "physics::Fluid/physics::TagAdvect<1>"
        in ks("report", "p.json", "--threshold=0", "--full-names").stdout
    )


def test_an_exception_in_a_real_kernel(ks):
    ks.run(ks.program("play"), "throwing-kernel")
    assert Profile().node("after")["calls"] == 1
    assert Profile().warnings() == {("unclosed-kernel", "thrower"): 1}


def test_fence_timing_does_not_hang_inside_a_host_kernel(ks):
    ks.run("--timing=fence", ks.program("play"), "regions-in-kernel", env={"OMP_NUM_THREADS": 2})
    assert sum(node["calls"] for node in Profile()["nodes"] if node["name"] == "body") == 8


def test_a_leak_is_named(ks):
    assert (
        "4.00 kB  forgotten"
        in ks.run(ks.program("play"), "leak").stderr.split("left live at finalize")[1]
    )


def test_finalize_from_an_exit_handler_is_complete(ks):
    ks.run(ks.program("play"), "atexit", "everything")
    assert Profile()["complete"] is True


def test_the_example_shows_its_planted_inefficiency(ks):
    done = ks.run(ks.built("examples/cg_solve", "Kokkos"), 12)
    iterations = int(done.stdout.split()[0])
    assert Profile().node("solve", "dot")["calls"] == 3 * iterations
    assert Profile().node("solve", "precondition")["allocations"] >= iterations
    assert (
        "scaled residual in solve > precondition" in ks("report", "p.json", "--format=tree").stdout
    )


def test_a_device_kernel_that_could_not_be_fenced_is_named(ks):
    ks.replay(f"for|1|host;for|{HIP}|inner;queue|1000;/for;/for")
    assert Profile().warnings() == {("unfenced-kernel", "inner"): 1}


def test_the_timeline_shows_when_memory_was_held(ks):
    ks.replay(
        "sleep|50000;alloc|Host|1|1000|v;sleep|50000;free|Host|1|1000|v;sleep|50000;alloc|Host|1|100|w"
    )
    host = Profile().space("Host")
    levels = [
        (size, len(list(steps)) * host["timeline_step"])
        for size, steps in itertools.groupby(host["timeline"])
    ]
    assert [size for size, _ in levels] == [0, 1000, 0, 100]
    assert all(seconds > 0.04 for _, seconds in levels[:3])
