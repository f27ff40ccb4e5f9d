"""kscope roofline and the roofline tool. Sums are checked under ceilings with round figures."""

import os
import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import CUDA, ODD_LABELS, ODD_SHOWN, odd_stream, rows, write_profile

SVG = "{http://www.w3.org/2000/svg}"
ROUND_ROOFS = "percent-lost 0\nFP64 100000000000\nFP32 200000000000\n" + (
    "L1 400000000000 32768\nL2 100000000000 262144\nDRAM 10000000000 300000000\n"
)
COUNTERS = ("PAPI_DP_OPS", "PAPI_SP_OPS", "PAPI_L3_TCM", "cache-misses")
METRICS = [{"name": name, "unit": "", "group": "counters", "merge": "sum"} for name in COUNTERS]
RANK_OF_TWO = {"OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 2}
measured = {}


@pytest.fixture(autouse=True)
def cache(ks, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    return Path("cache/kscope")


@pytest.fixture
def ceilings(ks, cache):
    """The cache file with this machine's own figures, which are measured only once."""
    if not measured:
        output = ks("roofline").stdout
        (file,) = cache.iterdir()
        measured.update(name=file.name, text=file.read_text(), output=output)
    cache.mkdir(parents=True, exist_ok=True)
    (cache / measured["name"]).write_text(measured["text"])
    return cache / measured["name"]


@pytest.fixture
def roofs(ceilings):
    ceilings.write_text(ceilings.read_text().split("percent-lost")[0] + ROUND_ROOFS)
    return ceilings


def kernel(name, seconds=1, calls=1, parent=None, kind="for", **members):
    return (parent, kind, name, calls, seconds, seconds, members)


def roofline(ks, nodes, work=None, *flags, status=0, **members):
    write_profile("p.json", nodes, complete=True, metrics=METRICS, **members)
    if work is not None:
        Path("work.txt").write_text(work)
        flags = (*flags, "--work", "work.txt")
    return ks("roofline", "p.json", "-o", "plot.svg", *flags, status=status)


def drawn(tag, path="plot.svg"):
    return list(ElementTree.parse(path).iter(SVG + tag))


def labels(path="plot.svg"):
    return [text for text in drawn("text", path) if text.get("class") == "kernel"]


def test_measures_once_and_then_reads_the_cache(ks, ceilings):
    assert f", {len(os.sched_getaffinity(0))} thread" in measured["output"]
    names = [row.split()[-1] for row in rows(measured["output"], "Roof")]
    assert names[:2] == ["FP64", "FP32"]
    assert names[-1] == "DRAM"
    assert ks("roofline").stdout == measured["output"]
    assert ceilings.read_text() == measured["text"]


def test_measures_again_when_asked(ks, roofs, cache):
    assert rows(ks("roofline").stdout, "Roof")[-1] == "10 10 300 MB DRAM"
    ks("roofline", "--remeasure")
    assert "FP64 100000000000" not in roofs.read_text()
    assert list(cache.iterdir()) == [roofs]


def test_tells_of_a_busy_machine(ks, roofs):
    roofs.write_text(roofs.read_text().replace("percent-lost 0", "percent-lost 40"))
    assert "Other work took up to 40% of the CPUs" in ks("roofline").stdout


def test_declared_kernels_and_their_roofs(ks, roofs):
    nodes = [
        kernel("step", 9, kind="region"),
        kernel("stream", 3, 30, parent=0),
        kernel("stream", 2, 20),
        kernel("dense", 4),
        kernel("cached", 3),
        kernel("floats", 2),
        kernel("copy", 1),
        kernel("unknown"),
    ]
    work = "# flops bytes label\n\n1e8 8e8 stream\n2e11\t1e9  dense\r\n"
    done = roofline(ks, nodes, work + "3e10 1.5e11 cached\n3e11 1e9 floats\n0 5e9 copy")
    assert rows(done.stdout, "Label") == [
        "5.00 s 0.125 1 8 DRAM 80.0% declared stream",
        "4.00 s 200 50 0.25 FP64 50.0% declared dense",
        "3.00 s 0.2 10 50 L2 50.0% declared cached",
        "2.00 s 300 150 0.5 FP32 75.0% declared floats",
        "1.00 s 0 0 5 DRAM 50.0% declared copy",
    ]
    assert "1 label had no flops and bytes" in done.stdout
    assert [text.text for text in labels()] == ["stream", "dense", "cached", "floats"]


def test_dots_stand_where_the_axes_say(ks, roofs):
    roofline(ks, [kernel("k")], "1e10 1e9 k")
    across, up = (text for text in drawn("text") if text.text == "10")
    (dot,) = drawn("circle")
    assert dot.get("cx") == across.get("x")
    assert float(dot.get("cy")) == pytest.approx(float(up.get("y")), abs=5)


def test_counters(ks, roofs):
    both = {"PAPI_DP_OPS": 5e10, "PAPI_SP_OPS": 1e11, "PAPI_L3_TCM": 1e7, "cache-misses": 1}
    nodes = [
        kernel("mixed", 4, metrics=both),
        kernel("perf", 2, metrics={"PAPI_SP_OPS": 3.2e9, "cache-misses": 1e8}),
        kernel("beaten", 1, metrics=both),
        kernel("no flops", metrics={"cache-misses": 5}),
    ]
    assert rows(roofline(ks, nodes, "1e9 1e9 beaten").stdout, "Label") == [
        "4.00 s 234 37.5 0.16 FP32 25.0% counted mixed",
        "2.00 s 0.5 1.6 3.2 DRAM 32.0% counted perf",
        "1.00 s 1 1 1 DRAM 10.0% declared beaten",
    ]


@pytest.mark.parametrize(
    ("cores", "flags", "rate", "nodes"),
    [(4, (), "2", "1 node"), (2, (), "1", "2 nodes"), (4, ("--nodes", 4), "0.5", "4 nodes")],
)
def test_ranks_work_side_by_side(ks, roofs, cores, flags, rate, nodes):
    spread = {"min": 1, "max": 2, "max_rank": 3}
    job = {"ranks": 4, "rank_ids": "0-3", "world_size": 4, "cores": cores}
    done = roofline(ks, [kernel("k", 5, 4, rank_time=spread)], "1e9 1e9 k", *flags, **job)
    assert rows(done.stdout, "Label")[0].startswith(f"2.00 s 1 {rate} {rate} DRAM")
    assert f"4 ranks in the time of the slowest, on {nodes}" in done.stdout


@pytest.mark.parametrize(
    ("timing", "members", "row"),
    [
        ("device", {"device_time": 0.5}, "500 ms 1 2000 2000 (GPU) declared k"),
        ("fence", {}, "1.00 s 1 1000 1000 (GPU) declared k"),
        ("launch", {}, "1 (GPU) declared k"),
    ],
)
def test_gpu_kernels_are_not_drawn(ks, roofs, timing, members, row):
    done = roofline(ks, [kernel("k", device_id=CUDA, **members)], "1e12 1e12 k", timing=timing)
    assert rows(done.stdout, "Label") == [row]
    assert not drawn("circle")
    assert all("ran on a GPU" in text for text in (done.stdout, Path("plot.svg").read_text()))


def test_labels_raw_or_as_shown(ks, roofs):
    nodes = [kernel("N3app4AxpyE", 3), kernel("N3app3DotE", 2), kernel("a #1", kind="region")]
    first = rows(roofline(ks, nodes, "1 1 N3app4AxpyE\n1 1 N3app3DotE").stdout, "Label")
    shown = first[1].split("declared ")[1]
    assert shown != "N3app3DotE"
    second = rows(roofline(ks, nodes, f"1 1 N3app4AxpyE\n1 1 {shown}\n1 1 a #1").stdout, "Label")
    assert second[:2] == first
    assert second[2].endswith("a #1 [region]")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2 Dott", "unknown label 'Dott'; did you mean 'Dot'?"),
        ("1 Dot", "'Dot' is not a number of bytes"),
        ("-1 2 Dot", "'-1' is not a number of flops"),
        ("nan 2 Dot", "'nan' is not a number of flops"),
        ("1", "the bytes are missing"),
        ("1 2", "the label is missing"),
        ("0 0 Dot", "flops and bytes are both zero"),
        ("3 4 Axpy", "line 2 has declared this label already"),
    ],
)
def test_bad_work_files(ks, cache, line, message):
    done = roofline(ks, [kernel("Dot"), kernel("Axpy")], f"#\n1 2 Axpy\n{line}\n", status=2)
    assert f"work.txt, line 3: {message}" in done.stderr
    assert not cache.exists()


def test_says_what_is_missing(ks):
    assert "--work FILE" in roofline(ks, [kernel("k")], status=2).stderr
    assert "name a profile" in ks("roofline", "-o", "plot.svg", status=2).stderr
    Path("w").write_text("1 1 k")
    for spared in ("p.json", "w"):
        ks("roofline", "p.json", "--work", "w", "-o", spared, status=2)
    assert Path("w").read_text() == "1 1 k"


def box_of(label):
    width, x, y = 7 * len(label.text), float(label.get("x")), float(label.get("y"))
    left = x - width * {"start": 0, "middle": 0.5, "end": 1}[label.get("text-anchor")]
    return left, left + width, y - 10, y + 2


def test_labels_do_not_pile_up(ks, roofs):
    names = [f"kernel number {i}" for i in range(25)]
    work = "".join(f"1e9 {2e9 + i * 1e7} {name}\n" for i, name in enumerate(names))
    assert "5 labels took less time" in roofline(ks, map(kernel, names), work).stdout
    assert len(drawn("circle")) == 20
    assert len(labels()) >= 15
    for a, b in combinations(map(box_of, labels()), 2):
        assert a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2]


def test_tool_reports_and_never_overwrites(ks, roofs):
    lines = "".join(f"{i + 1} 8 {label}\n" for i, label in enumerate(ODD_LABELS))
    Path("work.txt").write_text(lines + "1 1 absent\n", errors="surrogateescape")
    for name in ("kscope-replay-r.roofline.svg", "kscope-replay-r-2.roofline.svg"):
        done = ks.replay(odd_stream(), "--tools=roofline", "--work=work.txt", "--run-id=r")
        assert len(rows(done.stderr.replace("kscope:", "\n"), "Label")) == len(ODD_LABELS)
        assert "line 7: unknown label 'absent'" in done.stderr
        assert f"saved the roofline as {name}" in done.stderr
        assert {text.text for text in labels(name)} == set(ODD_SHOWN)


def test_launcher_checks_the_work_file(ks):
    assert "cannot read" in ks.run("--tools=roofline", "--work=no", "true", status=125).stderr


def replay_alone(ks, stream="for|1|k;/for", **env):
    Path("work.txt").write_text("1 8 k")
    env |= {"KSCOPE_TOOLS": "roofline", "KSCOPE_WORK": "work.txt"}
    return ks.replay_into("libkscope.so", stream, env=env).stderr


def test_job_of_one_process_replaces_a_damaged_cache(ks, roofs):
    roofs.write_text(roofs.read_text()[:-3])
    assert "saved the roofline" in replay_alone(ks)
    assert "FP64 100000000000" not in roofs.read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [("ceilings 1", "ceilings 2"), ("model ", "model X"), ("100000000000", "nan"), ("DRAM", "")],
)
def test_rank_never_measures(ks, roofs, old, new):
    roofs.write_text(damaged := roofs.read_text().replace(old, new))
    assert "run `kscope roofline`" in replay_alone(ks, **RANK_OF_TWO)
    assert roofs.read_text() == damaged


def test_run_that_ended_early_never_measures(ks, cache):
    assert "run `kscope roofline`" in replay_alone(ks, "for|1|k;/for;exit|0")
    assert not cache.exists()


def test_rank_takes_the_ceilings_of_the_whole_node(ks, roofs):
    wider = roofs.with_name(re.sub(r"\d+\.txt", "9000.txt", roofs.name))
    wider.write_text(re.sub(r"threads \d+", "threads 9000", roofs.read_text()))
    assert ", 9000 threads," in replay_alone(ks, **RANK_OF_TWO)
