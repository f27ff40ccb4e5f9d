"""Bursts, shapes, counters and the causes of idle time, from a model of a GPU."""

import json
import shlex
from pathlib import Path

import pytest
from support import Profile, rows, said, table


def play(ks, scene, *flags):
    program = ks.program("gpu/gpu_model")
    return ks.run(*flags, program, *scene.split(), env={"KSCOPE_GPU_PLUGIN": "scripted"})


def answers(ks):
    return json.loads(ks("report", "p.json", "--format", "answers").stdout)


def codes(ks):
    """Whether the host keeps up with the model depends on the machine."""
    return [f["code"] for f in answers(ks)["findings"] if f["code"] in OF_KERNELS_AND_DATA]


OF_KERNELS_AND_DATA = {
    "small-grid",
    "register-spills",
    "uncoalesced",
    "pageable-copies",
    "unified-thrashing",
}


def test_bursts_keep_counts_exact_and_totals_close(ks):
    done = play(ks, "bursts")
    *totals, size, timed = map(int, done.stdout.split())
    profile = Profile()
    copy = profile.node("mirror [Host] <- field [Cuda]", "Memcpy DtoH")
    nodes = [profile.node(label) for label in ("growing", "levels", "wild")] + [copy]
    assert [node["device_calls"] for node in nodes] == [30000, 30000, 3000, 30000]
    assert (copy["calls"], copy["bytes"]) == (30000, size)
    assert [node["device_time"] * 1e9 for node in nodes] == pytest.approx(totals, rel=0.02)
    assert profile["device_busy"] * 1e9 == pytest.approx(sum(totals), rel=0.02)
    assert "device_unresolved" not in profile
    assert timed < 93000 / 3
    assert "is estimated from bursts" in done.stderr


@pytest.mark.parametrize("flag", ["--timing=device", "--tools=profile,kernel-timer"])
def test_every_operation_is_timed_on_request_and_for_tools_that_cannot_say_otherwise(ks, flag):
    done = play(ks, "bursts", flag)
    (line,) = (line for line in done.stdout.splitlines() if line[:1].isdigit())
    growing, *_, timed = map(int, line.split())
    assert timed == 93000
    assert Profile().node("growing")["device_time"] == pytest.approx(growing * 1e-9)
    assert "estimated" not in done.stderr


# The occupancies are those of NVIDIA's calculator for compute capability 9.0.
@pytest.mark.parametrize(
    ("shape", "occupancy", "limit", "findings"),
    [
        ("1e5 256 32 0 0", 1, "", []),
        ("1e5 128 33 0 0", 0.75, "registers", []),
        ("1e5 96 104 0 0", 15 / 64, "registers", []),
        ("1e5 32 16 0 0", 0.5, "block size", []),
        ("1e5 128 32 46000 0", 0.25, "shared memory", []),
        ("1e5 256 32 0 400", 1, "", ["register-spills"]),
        ("1e5 128 255 0 400", 0.125, "registers", ["register-spills"]),
        ("1e5 128 44 0 400", 0.625, "registers", []),  # an array, with registers to spare
        ("16 128 32 0 0", 1, "", ["small-grid"]),
        ("132 128 32 0 0", 1, "", []),
    ],
)
def test_shape_occupancy_and_limit(ks, shape, occupancy, limit, findings):
    play(ks, f"shaped {shape}")
    (label,) = answers(ks)["gpu"]["labels"]
    facts = [label[key] for key in ("grid", "block", "registers", "shared", "local")]
    assert facts == [float(word) for word in shape.split()]
    assert (label["occupancy"], label["limit"], codes(ks)) == (occupancy, limit, findings)


def test_the_report_and_the_diff_show_shapes(ks):
    play(ks, "shaped 1e5 256 32 0 0")
    Path("p.json").rename("before.json")
    done = play(ks, "shaped 264 256 64 0 48")
    (row,) = rows(done.stderr, "Kernels on Model GPU")[:1]
    assert row.endswith("264 256 64 48 B 50.0% registers 50.0% work [for]")
    changes = " ".join(ks("diff", "before.json", "p.json").stdout.split())
    assert "registers 32 -> 64, spills 0 B -> 48 B, occupancy 100.0% -> 50.0%" in changes
    assert "GPU kernels" not in ks("diff", "p.json", "p.json").stdout


def test_the_ncu_command_picks_only_the_top_kernel(ks):
    done = play(ks, "symbols 0")
    command = answers(ks)["gpu"]["ncu"]
    assert f"  {command}\n" in done.stderr
    words = shlex.split(command)
    pattern = words[words.index("-k") + 1].removeprefix("regex:")
    symbols = sorted(row["symbol"] for row in Profile().table("gpu_kernels"))
    assert [pattern in symbol for symbol in symbols] == [True, False]
    assert words[-2:] == ["symbols", "0"]


def test_the_ncu_command_goes_by_label_if_labels_share_a_kernel(ks):
    play(ks, "symbols 1")
    words = shlex.split(answers(ks)["gpu"]["ncu"])
    assert words[words.index("--nvtx-include") + 1] == r"top\, \[1\]/"


@pytest.mark.parametrize(
    ("scene", "memory", "findings"),
    [
        ("2e9 0 20", "pageable", ["pageable-copies"]),
        ("2e9 0 2", "pageable", []),  # too few to pay for pinning
        ("50e9 0 20", "pageable", []),
        ("50e9 1 20", "pinned", []),
    ],
)
def test_copies_against_the_link(ks, scene, memory, findings):
    done = play(ks, f"copies {scene}")
    share = float(scene.split()[0]) / 64e9
    assert rows(done.stderr, "Large copies")[0].endswith(f"{share:.1%} Memcpy DtoH, {memory}")
    assert codes(ks) == findings


@pytest.mark.parametrize(
    ("scene", "cause", "code", "evidence"),
    [
        ("host-code", "host", "gpu-waits-for-host", "in slow_host_code"),
        ("allocation", "allocation", "gpu-waits-for-allocation", "'scratch' is made 40 times"),
        ("blocking-copy", "blocking_copies", "gpu-waits-for-copies", "mirror [Host] <- field"),
        ("latency", "launch", "gpu-waits-for-launches", "stands still"),
        ("latency 1", "launch", "read-back", "above all 'norm'"),
    ],
)
def test_idle_time_goes_to_its_cause(ks, scene, cause, code, evidence):
    play(ks, scene)
    found = answers(ks)
    gpu, causes = found["gpu"], found["gpu"]["idle_by_cause"]
    assert gpu["kernels"] + gpu["copies"] + sum(causes.values()) == pytest.approx(gpu["elapsed"])
    assert max(causes, key=causes.get) == cause
    (finding,) = (finding for finding in found["findings"] if finding["code"] == code)
    assert evidence in finding["evidence"]
    assert not {"idle-gpu", "short-kernels", "churn"} & {f["code"] for f in found["findings"]}


def test_samples_in_an_mpi_call_charge_the_gap_to_mpi(ks):
    play(ks, "host-code")
    profile = Profile()
    wait = {"parent": None, "kind": "mpi", "name": "MPI_Wait", "calls": 1, "time": 0.1, "self": 0.1}
    samples = profile.table("gpu_idle_samples")
    columns = {key: [sample[key] for sample in samples] for key in samples[0]}
    moved = table(**columns | {"node": [len(profile["nodes"])] * len(samples)})
    tables = profile["tables"] | {"gpu_idle_samples": moved}
    profile.write("p.json", nodes=[*profile["nodes"], wait], tables=tables)
    found = answers(ks)
    assert found["gpu"]["idle_by_cause"]["host"] == 0
    assert "gpu-waits-for-mpi" in [finding["code"] for finding in found["findings"]]


def test_host_code_that_overlaps_the_gpu_is_not_charged(ks):
    play(ks, "host-code 1")
    gpu = answers(ks)["gpu"]
    assert "slow_host_code" not in [function["name"] for function in gpu["idle_functions"]]
    assert gpu["idle_by_cause"]["host"] < gpu["kernels"]


def test_unified_memory_goes_to_the_kernel_and_the_view(ks):
    done = play(ks, "unified 1")
    assert rows(done.stderr, "Unified memory")[0].endswith("164 kB 164 kB 120 40 field, in relax")
    assert codes(ks) == ["unified-thrashing"]
    play(ks, "unified 0")
    assert codes(ks) == []


@pytest.mark.parametrize(
    ("scene", "verdict"),
    [
        ("0.85 0.9 0 8 1e5", "at the bandwidth limit"),
        ("0.2 0.9 0 32 1e5", "uncoalesced accesses"),
        ("0.1 0.9 0.9 8 1e5", "compute-bound"),
        ("0.1 0.06 0 8 132", "too little parallelism"),
        ("0.1 0.9 0 8 1e5", "latency-bound"),
    ],
)
def test_counters_give_a_verdict(ks, scene, verdict):
    done = play(ks, f"counters {scene}", "--tools=profile,gpu-counters")
    work, brief = answers(ks)["gpu"]["labels"]
    measured = [work["bandwidth_share"], work["achieved_occupancy"]]
    assert measured == pytest.approx([float(word) for word in scene.split()[:2]], rel=1e-3)
    assert (work["verdict"], brief["verdict"]) == (verdict, "not measured: too short")
    assert verdict in done.stderr
    assert codes(ks) == (["uncoalesced"] if "uncoalesced" in verdict else [])


def test_counted_kernels_stand_under_the_gpus_roofs(ks):
    play(ks, "counters 0.85 0.9 0.1 8 1e5", "--tools=profile,gpu-counters")
    text = ks("roofline", "p.json", "-o", "r.svg").stdout
    assert "Ceilings of Model GPU" in text
    assert rows(text, "Label")[0].endswith("1.18 3000 2550 DRAM 85.0% counted work")
    assert ">work<" in Path("r.svg").read_text()


def test_counters_that_cannot_be_read_cost_one_line(ks):
    done = play(ks, "counters -1 0 0 0 1e5", "--tools=profile,gpu-counters")
    assert [line for line in said(done) if "counters" in line] == [
        "kscope: gpu-counters is off: the model says so"
    ]
    assert Profile().node("work")["device_time"] > 0


def test_views_that_were_alive_together_are_not_blamed_for_waits_in_allocation(ks):
    play(ks, "allocation")
    profile = json.loads(Path("p.json").read_text())
    (space,) = profile["memory"]
    pools = {"name": "pool", "node": None, "bytes": 60 << 21, "count": 60}
    space["remade"].append(pools)
    space["at_peak"].append(pools)
    Path("p.json").write_text(json.dumps(profile))
    found = {one["code"]: one for one in answers(ks)["findings"]}
    assert "'scratch' is made 40 times" in found["gpu-waits-for-allocation"]["evidence"]
