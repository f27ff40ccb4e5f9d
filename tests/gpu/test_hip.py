"""The HIP back end and the fail-safe, on a stand-in for rocprofiler-sdk. No AMD GPU is involved."""

import shutil
from pathlib import Path

import pytest
from made_up import assert_fenced, check_declarations, given, play, remarks
from support import HIP, Profile, frames_of, write_stream

RELEASES = {"6.2": 400, "6.3": 500, "6.4": 600, "7.0": 10000}
FULL = ("--tools", "profile,hip-api")


@pytest.fixture
def hip(ks):
    ks.plugin("rocprofiler")
    folder = ks.program("gpu/rocm-7").parent

    def command(version=10000):
        sdk = folder / ("rocm-6" if version < 500 else "rocm-7") / "librocprofiler-sdk.so"
        return [folder / "hip_script", sdk, HIP]

    def run(script, *flags, version=10000, before=(), **env):
        words = [*before, *command(version)]
        return play(ks, words, script, flags, {"MADE_UP_VERSION": version} | env)

    run.command, run.lib = command, folder / "rocm-7"
    return run


@pytest.mark.parametrize("release", RELEASES)
def test_kernels_and_copies_get_device_time_with_one_fence(ks, hip, release):
    played = hip(
        "for a 300 5; for b 200 3 1; copy 4096 70; memset",
        *("--tools", "profile,trace", "--trace-output", "t.trace"),
        version=RELEASES[release],
    )
    profile = played.profile
    assert (profile["timing"], played.fences, played.lines) == ("device", 1, [])
    assert [profile.node(name)["device_time"] for name in "ab"] == pytest.approx([1500e-6, 600e-6])
    (copy,) = (node for node in profile["nodes"] if node["name"] == "Memcpy HtoD")
    assert (copy["device_time"], copy["bytes"]) == (pytest.approx(70e-6), 4096)
    assert profile.node("Memset")["kind"] == "gpu-copy"
    assert profile["device_busy"] == pytest.approx(2175e-6, rel=0.02)
    work = [e for e in frames_of(ks.timeline()) if round(e["dur"], 3) in (300, 200)]
    assert len({(event["name"], event["tid"]) for event in work}) == 2
    assert len({event["tid"] for event in work}) == 2


@pytest.mark.parametrize("fault", ["late", "reversed"])
def test_records_may_come_late_and_in_any_order(hip, fault):
    played = hip(f"fault {fault}; for a 30 40; for b 20 40; for a 30 20")
    assert (played.profile["timing"], played.lines) == ("device", [])
    times = [played.profile.node(name)["device_time"] for name in "ab"]
    assert times == pytest.approx([1800e-6, 800e-6])


def test_an_exit_without_finalize_keeps_the_records(hip):
    assert hip("for k 100 4; exit").profile.node("k")["device_time"] == pytest.approx(400e-6)


def test_a_kernel_that_launches_nothing_is_no_failure(hip):
    played = hip("for empty 0 5; for k 100 9")
    assert (played.profile["timing"], played.fences) == ("device", 6)


@pytest.mark.parametrize("release", ["6.2", "7.0"])
def test_calls_hold_their_work_and_count_allocations(hip, release):
    profile = hip("for k 50; malloc; free", *FULL, version=RELEASES[release]).profile
    metrics = profile.node("k", "hipLaunchKernel", "axpy_kernel")["metrics"]
    shape = {"grid": 100, "block": 256, "registers": 104, "shared": 1024, "local": 48}
    assert metrics.items() >= shape.items()
    counters = {counter["name"]: counter for counter in profile["counters"]}
    assert counters["GPU: Bytes Allocated"]["max"] == counters["GPU: Bytes Freed"]["max"] == 4096


@pytest.mark.parametrize(
    ("target", "registers", "shared", "occupancy", "limit"),
    [
        (90402, 20, 1024, 1, ""),
        (90402, 92, 1024, 4 / 8, "registers"),  # with 12 for matrices, 4 of 104 fit into 512
        (90010, 20, 20000, 3 / 8, "shared memory"),  # 3 blocks, of 4 waves, for 32 slots
        (90008, 92, 1024, 2 / 8, "registers"),  # a file of 256, and one of its own for matrices
        (110000, 92, 1024, 0, ""),
    ],
)
def test_occupancy(hip, target, registers, shared, occupancy, limit):
    settings = {"TARGET": target, "REGISTERS": registers, "SHARED": shared}
    profile = hip("for k 50", **{f"MADE_UP_{name}": n for name, n in settings.items()}).profile
    (kernel,) = profile.table("gpu_kernels")
    assert (kernel["occupancy"], kernel["limit"], kernel["local"]) == (occupancy, limit, 48)
    assert [gpu["name"] for gpu in profile.table("gpu_devices")] == ["Made-up MI300"]


def apex(ks, hip, flag, *steps, **env):
    launcher = ks.build / "bin/apex_exec"
    variables = {"KSCOPE_OUTPUT": "p.json"} | env
    return ks.execute(launcher, f"--apex:{flag}", *hip.command(), *steps, env=variables).stdout


def test_apex_flags(ks, hip):
    plain = apex(ks, hip, "hip", "for k 50")
    assert "hipLaunchKernel" in plain
    assert "axpy_kernel" in plain
    assert "hsa_" not in plain
    assert "hsa_signal_store_screlease" in apex(ks, hip, "hip_driver", "for k 50")
    for flag in ("hip_details", "hip_counters"):
        assert "registers" in apex(ks, hip, flag, "for k 50")
    assert "SQ_WAVES" in apex(ks, hip, "hip_metrics", "for k 50")
    chosen = apex(ks, hip, "hip_metrics", "for k 50", APEX_ROCPROF_METRICS="VALUUtilization")
    assert "VALUUtilization" in chosen
    assert "SQ_WAVES" not in chosen


@pytest.mark.parametrize("release", RELEASES)
def test_counters_are_means_of_a_launch_and_the_report_says_what_they_cost(hip, release):
    flag = "--hip-metrics=SQ_WAVES,valuutilization"
    played = hip("for k 50 3", flag, version=RELEASES[release])
    metrics = played.profile.node("k")["metrics"]
    assert (metrics["SQ_WAVES/launch"], metrics["valuutilization/launch"]) == (800, 75)
    assert "counters serialized the GPU's kernels" in " ".join(played.report.split())


@pytest.mark.parametrize(
    ("names", "fault", "reason"),
    [
        ("SQ_WAVES,NONSENSE", "", "this GPU has no NONSENSE"),
        ("SQ_WAVES", "rocprofiler_create_counter_config", "as the script says"),
        ("SQ_WAVES", "rocprofiler_configure_callback_dispatch_counting_service", "script says"),
    ],
)
def test_counters_that_fail_leave_the_timing_alone(hip, names, fault, reason):
    played = hip("for k 50 3", "--hip-metrics", names, MADE_UP_FAULT=fault)
    (line,) = played.lines
    assert reason in line
    assert played.profile.node("k")["device_time"] == pytest.approx(150e-6)


@pytest.mark.parametrize("version", [300, 700, 20000])
def test_an_unknown_version_gets_fences(hip, version):
    assert_fenced(hip("for k 500 4", version=version), "kscope knows 0.4 to 0.6 and 1.x", 2000)


@pytest.mark.parametrize(
    "function",
    [
        "query_available_agents",
        "create_context",
        "configure_callback_tracing_service",
        "start_context",
        "create_buffer",
        "configure_buffer_tracing_service",
        "configure_external_correlation_id_request_service",
        "flush_buffer",
    ],
)
def test_any_error_gets_fences(hip, function):
    played = hip("for k 500 4", MADE_UP_FAULT=f"rocprofiler_{function}")
    assert_fenced(played, f"rocprofiler_{function}: as the script says", 2000)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("lost", "no usable records"),
        ("deaf", "it sees no launch"),
        ("short", "a layout that kscope does not know"),
    ],
)
def test_launches_without_records_get_fences_from_the_first_kernel_on(hip, fault, reason):
    played = hip(f"fault {fault}; for k 200 40")
    assert_fenced(played, reason, 8000)
    assert "device_time" not in played.profile.node("k")


def test_impossible_times_are_not_believed_and_later_kernels_keep_their_time(hip):
    played = hip(
        "for k 100 10; fault absurd; for gap 100; fault zero; until-fenced gap 5000; for k 2000 5"
    )
    assert_fenced(played, "no usable records", 11000)
    assert played.profile.node("gap").get("device_time", 0) < played.profile["elapsed"]
    assert played.profile["device_unresolved"] == played.profile.node("gap")["calls"] - 1


def test_dropped_records_are_counted(hip):
    played = hip("for k 1; fault dropped; copy 8 1; fault none; for k 1; copy 8 1")
    assert played.profile["timing"] == "device"
    assert played.profile.warnings()["gpu-records-dropped", ""] == 1


def test_behind_a_script_the_sdk_must_be_on_the_library_path(hip):
    script = ("sh", "-c", '"$@"', "sh")
    assert hip("for k 5", before=script, LD_LIBRARY_PATH=hip.lib).profile["timing"] == "device"
    assert_fenced(hip("for k 500", before=script, LD_LIBRARY_PATH=""), "LD_LIBRARY_PATH", 500)


def test_other_tools_of_the_sdk_stay_and_an_unwanted_one_is_not_offered(ks, hip):
    def offered(*flags, **env):
        words = ("sh", "-c", "echo $ROCP_TOOL_LIBRARIES")
        return ks.run(*flags, *words, env={"LD_LIBRARY_PATH": hip.lib} | env).stdout.strip()

    assert offered(ROCP_TOOL_LIBRARIES="/other.so") == f"{ks.plugin('rocprofiler')}:/other.so:"
    assert offered("--timing=fence") == offered("--tools=log") == ""


def test_without_the_launcher_there_are_fences(ks, hip):
    done = ks.execute(*hip.command(), "for k 100")
    (line,) = remarks(done)
    assert "takes kscope run" in line
    assert "fence timing" in done.stderr


def doctor(ks, hip, status, fault=""):
    """The lines about HIP."""
    Path("rocm/lib").mkdir(parents=True, exist_ok=True)
    shutil.copy(hip.lib / "librocprofiler-sdk.so", "rocm/lib")
    for name in ("libamdhip64.so", "libhiprtc.so", "librocprofiler-sdk.so.1"):
        Path("rocm/lib", name).unlink(missing_ok=True)
        Path("rocm/lib", name).symlink_to("librocprofiler-sdk.so")
    variables = {"LD_LIBRARY_PATH": Path("rocm/lib").resolve(), "MADE_UP_FAULT": fault}
    done = ks("doctor", "--gpu", env=variables | {"CUDA_VISIBLE_DEVICES": ""}, status=status)
    return [" ".join(line.split()) for line in done.stdout.splitlines() if " HIP " in line[:20]]


def test_doctor_compares_device_and_fence_timing(ks, hip):
    lines = doctor(ks, hip, 0)
    assert lines[0] == "note HIP Made-up MI300"
    assert lines[-3].startswith("ok HIP the median kernel took 400.0 us by the device")
    assert lines[-2] == "ok HIP 21 of 21 unfenced kernels found their label, at 400.0 us each"
    assert lines[-1] == "ok HIP a copy of 16 MiB took 400.0 us by the device"


@pytest.mark.parametrize(
    ("fault", "line"),
    [
        ("slow-wait", "PROBLEM HIP the median kernel took 400.0 us"),
        ("deaf", "PROBLEM HIP there is no device timing"),
        ("crash", "PROBLEM HIP the check ended with status 134"),
        ("hipMalloc", "note HIP hipMalloc gives status 1"),
        ("hipInit", "note HIP hipInit gives status 1"),
    ],
)
def test_doctor_tells_what_is_wrong(ks, hip, fault, line):
    assert any(told.startswith(line) for told in doctor(ks, hip, 1, fault))


@pytest.mark.parametrize(
    ("variables", "watts", "degrees"), [({}, 550, 62), ({"MADE_UP_MI200": 1}, 300, 45)]
)
def test_the_monitor_reads_power_and_temperature(ks, hip, variables, watts, degrees):
    ks.plugin("rocm_smi")
    if ks.sanitizers:
        pytest.skip("nothing may be preloaded before a sanitizer")
    if Path("/dev/nvidiactl").exists():
        pytest.skip("gpu-monitor would take the NVIDIA GPU")
    flags = ("--tools", "profile,gpu-monitor", "--preload", hip.lib / "libmade_up_smi.so")
    ks.replay("for|1|k;/for", *flags, env=variables)
    counters = {counter["name"]: counter["max"] for counter in Profile()["counters"]}
    assert (counters["GPU 0 power"], counters["GPU 0 temperature"]) == (watts, degrees)


def test_the_declarations_agree_with_the_real_headers(ks):
    for prefix in given("TEST_ROCM_SDK", "ROCm folders with include/rocprofiler-sdk"):
        check_declarations(
            ks, "sdk_layout.cpp", "-D__HIP_PLATFORM_AMD__", f"-isystem{prefix}/include"
        )


def test_beside_the_real_hip_runtime(ks):
    (prefix, *_) = given("TEST_HIP_RUNTIME", "a folder with lib/libamdhip64.so")
    if ks.sanitizers or Path("/dev/kfd").exists():
        pytest.skip("this is for a build without sanitizers, on a machine without an AMD GPU")
    libraries = f"{prefix}/lib/libamdhip64.so:{ks.plugin('rocprofiler')}"
    stream = write_stream(f"for|{HIP}|k;queue|1000;/for")
    (line,) = remarks(ks.replay(stream, "--preload", libraries))
    assert "timing with fences instead" in line
    variables = {"ROCM_PATH": prefix, "ROCP_TOOL_LIBRARIES": ks.plugin("rocprofiler")}
    assert "hipInit gives status" in ks("doctor", "--gpu", env=variables, status=None).stdout
