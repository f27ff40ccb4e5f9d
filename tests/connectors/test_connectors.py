"""The vendor connectors, seen from the vendor's side."""

import ctypes.util
import re
import shutil
import socket
from collections import Counter
from pathlib import Path

import pytest
from support import CUDA, Profile, installed, said, strict_json

RULE = "-" * 59
NESTED = "for|1|outer;reduce|1|inner;/reduce;/for"
PROBES = {"init_library", "finalize_library", "profile_event"} | {
    *(f"{edge}_parallel_{kind}" for edge in ("begin", "end") for kind in ("for", "reduce", "scan")),
    *("push_profile_region", "pop_profile_region", "allocate_data", "deallocate_data"),
    *("begin_deep_copy", "end_deep_copy"),
    *(f"{verb}_profile_section" for verb in ("create", "start", "stop", "destroy")),
}


def calls(*verbs):
    lines = Path("calls.txt").read_text().splitlines()
    return [line for line in lines if not verbs or line.split()[0] in verbs]


def has_run(lines, *run):
    return any(tuple(lines[i : i + len(run)]) == run for i in range(len(lines)))


def play(ks, library, env, scene="everything", **options):
    return ks.load_into(library, ks.program("play"), scene, env=env, **options)


def assert_banners(done, first, last):
    greeting = rf"{RULE}\nKokkosP: {first} \(sequence is 0, version: \d+\)\n{RULE}\n"
    assert re.search(greeting, done.stdout)
    assert done.stdout.endswith(f"{RULE}\nKokkosP: Finalization of {last}. Complete.\n{RULE}\n")


def observer(ks, name):
    return ks.program(f"lib{name}.so", "its vendor's header")


def proxy(ks, name, file):
    Path(file).symlink_to(observer(ks, name))
    return {"LD_LIBRARY_PATH": Path.cwd()}


@pytest.fixture
def itt(ks):
    ks.plugin("itt")
    return {"INTEL_LIBITTNOTIFY64": observer(ks, "itt_collector"), "INTEL_ITTNOTIFY_GROUPS": "all"}


@pytest.fixture
def nvtx(ks):
    ks.plugin("nvtx")
    driver = proxy(ks, "made_up_cuda", "libcuda.so.1")
    return driver | {"NVTX_INJECTION64_PATH": observer(ks, "nvtx_injection")}


@pytest.fixture
def roctx(ks):
    return proxy(ks, "made_up_roctx", "libroctx64.so.4")


@pytest.fixture
def variorum(ks):
    return proxy(ks, "made_up_variorum", "libvariorum.so")


@pytest.fixture
def papi(ks):
    ks.plugin("papi")
    # A software event, as virtual machines seldom have counters. PAPI frees little at exit.
    env = {"PAPI_EVENTS": "perf::TASK-CLOCK", "ASAN_OPTIONS": "detect_leaks=0"}
    done = ks.replay_into("kp_papi_connector.so", "for|1|k;/for", env=env)
    if "PAPI cannot count" in done.stderr:
        pytest.skip("PAPI cannot open perf events on this machine")
    shutil.rmtree("papi_hl_output")
    return env


def test_vtune(ks, itt):
    done = play(ks, "libkp_vtune_connector.so", itt)
    assert_banners(done, "VTune Analyzer Connector", "VTune Connector")
    seen = Counter(calls())
    for name, count in {"For.AXPB": 5, "Reduce.Dot": 5, "Scan.prefix": 1}.items():
        counts = [seen[f"{verb} Parallel{name}"] for verb in ("domain", "begin", "end")]
        assert counts == [1, count, count]
    assert calls("push", "pop", "mark", "pause", "resume", "detach") == [
        "mark Kokkos Initialization Complete",
        "push outer",
        "pop",
        "mark Kokkos Finalize Complete",
    ]


def test_a_label_has_one_domain_for_each_kind(ks, itt):
    stream = "for|1|k;/for;scan|1|k;/scan;region|r;for|1|k;/for;/region"
    ks.replay_into("kp_vtune_connector.so", stream, env=itt)
    assert [call for call in calls("domain") if call.endswith(".k")] == [
        "domain ParallelFor.k",
        "domain ParallelScan.k",
    ]


def test_vtune_focused(ks, itt):
    done = play(ks, "libkp_vtune_focused_connector.so", itt)
    assert_banners(done, "VTune Analyzer Connector", "VTune Connector")
    seen = calls()
    assert (seen[0], seen[-1], calls("mark")) == ("pause", "detach", [])
    assert has_run(seen, "resume", "begin ParallelReduce.Dot", "end ParallelReduce.Dot", "pause")


def test_vtune_focused_behind_the_filter(ks, itt):
    Path("kernels.lst").write_text("AX(.*)\nDot\n")
    libraries = "libkp_kernel_filter.so;libkp_vtune_focused_connector.so"
    play(ks, libraries, itt | {"KOKKOSP_KERNEL_FILTER": "kernels.lst"})
    step = [
        call
        for name in ("ParallelFor.AXPB", "ParallelReduce.Dot")
        for call in ("resume", f"begin {name}", f"end {name}", "pause")
    ]
    assert calls("pause", "resume", "begin", "end") == ["pause", *step * 5]


def test_collection_lasts_until_the_outermost_kernel_ends(ks, itt):
    ks.replay_into("kp_vtune_focused_connector.so", NESTED, env=itt)
    verbs = [call.split()[0] for call in calls("pause", "resume", "begin", "end")]
    assert verbs == ["pause", "resume", "begin", "begin", "end", "end", "pause"]


def test_no_thread_pauses_the_kernel_of_another(ks, itt):
    ks.execute(ks.program("hostile"), "threads", env=itt | {"KSCOPE_TOOLS": "vtune-focused"})
    collecting, running = True, 0
    for call in calls("pause", "resume", "begin", "end"):
        if call in ("pause", "resume"):
            assert (running, collecting) == (0, call == "pause")
            collecting = not collecting
        else:
            assert collecting
            running += 1 if call.startswith("begin") else -1
    assert len(calls("begin")) == 20000


@pytest.mark.parametrize("name", ["vtune", "vtune_focused", "nvtx", "nvtx_focused"])
def test_without_a_collector_the_program_just_runs(ks, name):
    ks.plugin("itt" if "vtune" in name else "nvtx")
    done = play(ks, f"kp_{name}_connector.so", {"ASAN_OPTIONS": "detect_leaks=0"})
    assert "sum 81000\n" in done.stdout


def assert_ranges_of_everything():
    seen = calls("mark", "push", "pop", "start", "stop")
    assert seen[0] == "mark Kokkos::Initialization Complete"
    assert seen[-1] == "mark Kokkos::Finalization Complete"
    assert has_run(seen, "start whole", "push outer")
    assert has_run(seen, "mark halfway", "pop", "stop whole")
    assert [seen.count(f"push {name}") for name in ("AXPB", "Dot", "prefix")] == [5, 5, 1]
    assert len(calls("push")) == len(calls("pop"))


@pytest.mark.parametrize("name", ["nvtx", "nvprof"])
def test_nvtx(ks, nvtx, name):
    done = play(ks, f"libkp_{name}_connector.so", nvtx)
    assert_banners(done, "NVTX Analyzer Connector", "NVTX Connector")
    assert calls("name") == ["name this thread: Application Main Thread"]
    assert_ranges_of_everything()


@pytest.mark.parametrize("name", ["nvtx", "nvprof"])
def test_nvtx_focused(ks, nvtx, name):
    done = play(ks, f"libkp_{name}_focused_connector.so", nvtx)
    assert_banners(done, *["NVTX Analyzer Focused Connector"] * 2)
    assert calls().count("domain ParallelFor.AXPB") == 1
    assert calls("mark", "push") == ["mark Kokkos::Initialization Complete", "push outer"]
    frame = [f"{edge} ParallelFor.AXPB as AXPB" for edge in ("begin", "end")]
    assert has_run(calls(), *frame)
    if not (ks.build / "tests/programs/has-cuda").exists():  # else the real runtime gets these
        assert has_run(calls(), "resume", *frame, "pause")


def test_roctx(ks, roctx):
    done = play(ks, "libkp_roctx_connector.so", roctx)
    assert_banners(done, *["ROC Tracer Connector"] * 2)
    assert_ranges_of_everything()


def test_sections_overlap_and_tool_fences_stay_hidden(ks, roctx):
    stream = """section|a;section|b;start|0;start|1;stop|0;fence|1|wait;/fence;stop|1;stop|1
        fence|1|Kokkos Profile Tool Fence;/fence"""
    ks.replay_into("kp_roctx_connector.so", stream, env=roctx)
    assert calls()[1:-1] == ["start a", "start b", "stop a", "start wait", "stop wait", "stop b"]


def test_roctx_is_found_under_rocm_path(ks):
    Path("lib").mkdir()
    proxy(ks, "made_up_roctx", "lib/librocprofiler-sdk-roctx.so.1")
    if ctypes.util.find_library("roctx64"):
        pytest.skip("this machine has a ROCTx of its own")
    ks.replay_into("kp_roctx_connector.so", "mark|here", env={"ROCM_PATH": Path.cwd()})
    assert "mark here" in calls()


@pytest.mark.parametrize(
    ("tool", "value", "timing"),
    [
        ("nvtx", "", "launch"),
        ("nvtx", "1", "fence"),
        ("nvtx-focused", "", "fence"),
        ("nvtx-focused", "0", "launch"),
    ],
)
def test_global_fences(ks, nvtx, tool, value, timing):
    env = nvtx | {"KOKKOS_TOOLS_GLOBALFENCES": value, "ASAN_OPTIONS": "detect_leaks=0"}
    ks.replay(f"for|{CUDA}|k;/for", f"--tools={tool}", env=env)
    assert Profile()["timing"] == timing


def papi_regions():
    (file,) = Path("papi_hl_output").iterdir()
    threads = strict_json(file.read_text())["threads"].values()
    return [region for thread in threads for region in thread["regions"].values()]


def papi_names():
    return [region["name"] for region in papi_regions()]


def test_papi(ks, papi):
    assert_banners(play(ks, "libkp_papi_connector.so", papi), *["PAPI Connector"] * 2)
    names = Counter(papi_names())
    assert names["kokkosp_parallel_for:AXPB"] == names["kokkosp_parallel_reduce:Dot"] == 5
    assert names["kokkosp_parallel_scan:prefix"] == names["whole:0"] == 1
    assert names["kokkosp_deep_copy"] == 2
    (outer,) = (r for r in papi_regions() if r["name"] == "kokkosp_profile_region:outer")
    counts = outer["perf::TASK-CLOCK"]
    assert 0 < int(counts["read_1"]) <= int(counts["region_value"])


def test_papi_splits_what_outlives_a_section(ks, papi):
    stream = 'section|s;section|s;start|1;region|a"b\\;stop|1;/region'
    ks.replay_into("kp_papi_connector.so", stream, env=papi)
    assert papi_names() == ["s:1", *['kokkosp_profile_region:a"b\\'] * 2]


def test_papi_survives_deep_nesting(ks, papi):
    stream = "region|r;" * 30 + "/region;" * 30 + "for|1|k;/for"
    assert len(said(ks.replay_into("kp_papi_connector.so", stream, env=papi))) == 1
    assert papi_names() == ["kokkosp_profile_region:r"] * 10 + ["kokkosp_parallel_for:k"]


def test_papi_keeps_its_results_without_finalize(ks, papi):
    ks.replay_into("kp_papi_connector.so", "region|r;for|1|k;exit|3", env=papi, status=3)
    assert papi_names() == ["kokkosp_profile_region:r", "kokkosp_parallel_for:k"]


def test_papi_on_several_threads(ks, papi):
    play(ks, "libkp_papi_connector.so", papi | {"OMP_NUM_THREADS": 4}, "regions-in-kernel")
    assert papi_names().count("kokkosp_profile_region:body") == 8


def test_papi_says_once_that_it_cannot_count(ks, papi):
    done = ks.replay_into("kp_papi_connector.so", NESTED, env=papi | {"PAPI_EVENTS": "NONE"})
    (line,) = said(done)
    assert "PAPI cannot count" in line


@pytest.fixture
def notes(ks):
    listing = ks.execute("readelf", "-n", ks.build / "lib/kp_systemtap_connector.so").stdout
    if "stapsdt" not in listing:
        pytest.skip("kscope was built without sys/sdt.h")
    return listing


def test_each_probe_has_its_own_semaphore(notes):
    found = set(re.findall(r"Provider: kokkos\s+Name: (\w+)\s.*Semaphore: (\w+)", notes))
    assert {name for name, _ in found} == PROBES
    assert len({address for _, address in found if int(address, 16)}) == len(PROBES) == 19


def test_probes_under_gdb(ks, notes):
    installed("gdb")
    formats = dict.fromkeys(PROBES, ("", ""))
    formats |= {
        "begin_parallel_for": ("%s %lu", ", $_probe_arg0, *(unsigned long *)$_probe_arg2"),
        "end_parallel_for": ("%lu", ", $_probe_arg0"),
        "create_profile_section": ("%s %u", ", $_probe_arg0, *(unsigned *)$_probe_arg1"),
        "allocate_data": ("%s %lu", ", $_probe_arg1, $_probe_arg3"),
        "begin_deep_copy": ("%s %s %lu", ", $_probe_arg1, $_probe_arg4, $_probe_arg6"),
        "profile_event": ("%s", ", $_probe_arg0"),
    }
    script = ["set breakpoint pending on", "set language c"]
    for name, (text, values) in formats.items():
        script += [f"break -probe-stap kokkos:{name}", "commands", "silent"]
        script += [f'printf "probe {name} {text}\\n"{values}', "continue", "end"]
    Path("script").write_text("\n".join([*script, "run\n"]))
    words = ["gdb", "-nx", "-batch", "-readnever", "-x", "script", "--args", ks.program("play")]
    env = {"ASAN_OPTIONS": "detect_leaks=0", "DEBUGINFOD_URLS": ""}
    done = ks.load_into("kp_systemtap_connector.so", *words, "everything", env=env, status=None)
    if "ptrace" in done.stderr:
        pytest.skip("this machine does not let gdb trace a program")
    seen = re.findall(r"^probe (.*?) ?$", done.stdout, re.MULTILINE)
    assert {line.split()[0] for line in seen} == PROBES, done.stderr
    assert (seen[0], seen[-1]) == ("init_library", "finalize_library")
    assert {"create_profile_section whole 0", "begin_deep_copy b a 8000"} <= set(seen)
    assert "profile_event halfway" in seen
    assert any(re.fullmatch(r"allocate_data a 8\d\d\d", line) for line in seen)
    ids = [line.split()[-1] for line in seen if line.startswith("begin_parallel_for AXPB")]
    assert len(set(ids)) == 5
    assert all(f"end_parallel_for {number}" in seen for number in ids)


@pytest.mark.parametrize("library", ["libkp_variorum_connector.so", "variorum_connector.so"])
def test_variorum(ks, variorum, library):
    text = play(ks, library, variorum).stdout
    samples = re.findall(r"Kernel begin: Dot\nDevice ID: \d+\n(.*)\n(.*)\n\n", text)
    assert len(samples) == text.count("Kernel end: Dot\n") == 5
    assert strict_json(samples[0][0])["node"]["power_node_watts"] == 400.5
    assert samples[0][1] == f"{socket.gethostname()}: 400.500000"
    assert text.startswith("Start Time: ")
    ending = r"\n\nEnd Time: \d+\nStart Time: \d+\nThe kokkos library was alive for \d+ seconds.\n$"
    assert re.search(ending, text)


@pytest.mark.parametrize("release", ["made_up_variorum", "made_up_flat_variorum"])
def test_variorum_lists_every_socket(ks, release):
    env = proxy(ks, release, "libvariorum.so")
    env |= {"VERBOSE": "true", "KOKKOS_VARIORUM_FUNC_TYPE": "ppower"}
    text = ks.replay_into("variorum_connector.so", "for|1|k;/for", env=env).stdout
    first = " CPU Socket 1: 100.000000\n Mem Socket 1: 10.000000\n GPU Socket 1: 70.000000\n"
    assert text.count(f"Total Node Power: 400.500000\n Socket 1 Power\n{first}") == 3
    assert " CPU Socket 3: 102.000000\n" in text
    assert "{" not in text


def test_variorum_under_mpi(ks, variorum):
    env = variorum | {"VARIORUM_USING_MPI": "true"}
    assert ks.replay_into("variorum_connector.so", NESTED, env=env).stdout.count("Rank 0\n") == 5
    env |= {"RANKED_OUTPUT": "true", "VARIORUM_OUTPUT_PATH": "run-"}
    assert "400.5" not in ks.replay_into("variorum_connector.so", NESTED, env=env).stdout
    assert Path("run-variorum-output-mpi-rank-0.txt").read_text().count(": 400.500000\n") == 5
    lines = Path("run-variorum-output-mpi-rank-0-json.txt").read_text().splitlines()
    assert [strict_json(line)["node"]["timestamp"] for line in lines] == [1] * 5
    env |= {"VARIORUM_OUTPUT_PATH": "absent/"}
    assert len(said(ks.replay_into("variorum_connector.so", NESTED, env=env))) == 1


@pytest.mark.parametrize(
    ("variable", "reason"),
    [("UNKNOWN_MACHINE", "cannot read this node's power"), ("KOKKOS_VARIORUM_FUNC_TYPE", "'odd'")],
)
def test_variorum_does_not_end_the_job(ks, variorum, variable, reason):
    done = play(ks, "variorum_connector.so", variorum | {variable: "odd"})
    (line,) = said(done)
    assert reason in line
    assert done.stdout == "sum 81000\n"


@pytest.mark.parametrize(("tool", "library"), [("roctx", "roctx64"), ("variorum", "variorum")])
def test_an_absent_library_is_named(ks, tool, library):
    if ctypes.util.find_library(library):
        pytest.skip(f"this machine has lib{library}")
    done = play(ks, f"libkp_{tool}_connector.so", {"ROCM_PATH": Path.cwd()})
    (line,) = said(done)
    assert line.startswith(f"kscope: {tool} is off: lib{library}.so")
    assert done.stdout == "sum 81000\n"


@pytest.mark.parametrize(("tool", "plugin"), [("vtune", "itt"), ("nvtx", "nvtx"), ("papi", "papi")])
def test_an_absent_plugin_is_named(ks, tool, plugin):
    alone = Path(shutil.copy(ks.library, f"kp_{tool}_connector.so")).resolve()
    (line,) = said(ks.replay_into(alone, NESTED))
    assert line == f"kscope: {tool} is off: kscope was built without its {plugin} plug-in"
