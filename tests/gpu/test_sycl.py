"""The SYCL back end: on a stand-in for the Unified Runtime, and under scripts/test-sycl for real."""

import pytest
from made_up import assert_fenced, check_declarations, given, play, remarks
from support import SYCL, Profile, frames_of

FIRST = "hQueue hKernel workDim pGlobalWorkOffset pGlobalWorkSize pLocalWorkSize"
LAST = "numEventsInWaitList phEventWaitList phEvent"
# Every list of parameters that the launch has had since version 0.10.
LAUNCHES = [
    f"urEnqueueKernelLaunch {FIRST} {LAST}",
    f"urEnqueueKernelLaunch {FIRST} numPropsInLaunchPropList launchPropList {LAST}",
    f"urEnqueueKernelLaunch {FIRST} launchPropList {LAST}",
    f"urEnqueueKernelLaunchWithArgsExp {FIRST} numArgs pArgs numProps launchPropList {LAST}",
    f"urEnqueueKernelLaunchWithArgsExp {FIRST} numArgs pArgs launchPropList {LAST}",
]
TRACED = ("--tools", "profile,trace", "--trace-output", "t.trace")


@pytest.fixture
def sycl(ks):
    ks.plugin("xpti")

    def run(script, *flags, before=(), library="libur_loader.so.0", **env):
        words = [
            *before,
            ks.program("gpu/runtime_script"),
            ks.program(f"gpu/oneapi/{library}"),
            SYCL,
        ]
        return play(ks, words, script, flags, {"MADE_UP_LAUNCH": LAUNCHES[0]} | env)

    return run


@pytest.mark.parametrize("launch", LAUNCHES)
@pytest.mark.parametrize("events", ["own", "no-event"])
def test_every_layout_of_the_launch_gives_device_time(sycl, launch, events):
    played = sycl(
        f"fault {events}; for a 300 5; for b 200 3 1; copy 4096 70", MADE_UP_LAUNCH=launch
    )
    profile = played.profile
    assert (profile["timing"], played.fences, played.lines) == ("device", 0, [])
    assert [profile.node(name)["device_time"] for name in "ab"] == pytest.approx([1500e-6, 600e-6])
    (copy,) = (node for node in profile["nodes"] if node["name"] == "Memcpy HtoD")
    assert (copy["device_time"], copy["bytes"]) == (pytest.approx(70e-6), 4096)


@pytest.mark.parametrize("clock", ["true", "wrapped", "urDeviceGetGlobalTimestamps"])
def test_queues_are_tracks_and_work_follows_its_launch(ks, sycl, clock):
    profile = sycl(f"for a 300; fault {clock}; for a 300; for b 200 1 1", *TRACED).profile
    frames = frames_of(ks.timeline())
    work = [e for e in frames if round(e["dur"], 3) in (300, 200)]
    assert len({event["tid"] for event in work}) == 2
    launches = [event for event in frames if event not in work]
    for launch, done in zip(launches, sorted(work, key=lambda e: e["ts"]), strict=True):
        assert launch["ts"] - 50 < done["ts"] < launches[0]["ts"] + 1e6 * profile["elapsed"]


def test_calls_and_kernel_details(sycl):
    profile = sycl("for k 50", "--tools", "profile,cuda-api").profile
    metrics = profile.node("k", "urEnqueueKernelLaunch", "axpy_kernel")["metrics"]
    assert metrics == {"grid": 200, "block": 128, "registers": 128, "shared": 2048, "local": 16}


def test_the_calls_of_libsycl_need_no_subscription(sycl):
    profile = sycl("for k 50 3", library="libsycl.so.8", MADE_UP_LAUNCH=LAUNCHES[1]).profile
    assert profile.node("k")["device_time"] == pytest.approx(150e-6)
    (kernel,) = profile.table("gpu_kernels")
    assert (kernel["block"], kernel["blocks"]) == (64, 3 * 64)


def test_frequent_kernels_are_timed_in_bursts_unless_all_are_asked_for(sycl):
    for timing, has_estimates in (("auto", True), ("device", False)):
        played = sycl("for k 10 5000", "--timing", timing)
        assert (played.lines, played.fences) == ([], 0)
        assert played.profile.node("k")["device_time"] == pytest.approx(0.05)
        assert bool(played.profile.table("gpu_estimates")) == has_estimates


def test_a_refused_launch_is_not_waited_for(sycl):
    played = sycl("for k 50; fault refused; for k 50")
    assert (played.profile["timing"], played.lines) == ("device", [])
    assert "device_unresolved" not in played.profile


def test_kokkos_may_have_lost_its_device_number(ks):
    ks.replay(f"for|{SYCL - (1 << 17)}|k;queue|1000;/for")
    assert (Profile()["backends"], Profile()["timing"]) == (["SYCL"], "fence")


def test_behind_a_script(sycl):
    assert sycl("for k 50", before=("sh", "-c", '"$@"', "sh")).profile["timing"] == "device"


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        ({"MADE_UP_VERSION": 9}, "and this is 0.9"),
        ({"MADE_UP_VERSION": 13}, "and this is 0.13"),
        ({"XPTI_TRACE_ENABLE": 0}, "did not load it"),
        ({"XPTI_FRAMEWORK_DISPATCHER": "other.so"}, "other.so is not loaded"),
        ({"MADE_UP_LAUNCH": f"urEnqueueKernelLaunch {FIRST} phOut"}, "does not know"),
        ({"MADE_UP_FAULT": "urPrintFunctionParams"}, "does not know"),
        ({"MADE_UP_FAULT": "urQueueGetInfo"}, "it sees no launch"),
    ],
)
def test_what_is_unknown_or_fails_gets_fences(sycl, variables, reason):
    assert_fenced(sycl("for k 100 40", **variables), reason, 4000)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("urEventGetInfo", "urEventGetInfo gives an error"),
        ("urEventGetProfilingInfo", "a queue gives no times"),
        ("zero", "times are zero"),
    ],
)
def test_a_bad_first_event_gets_fences(sycl, fault, reason):
    assert_fenced(sycl(f"fault {fault}; for first 10; sleep 50; for k 100 40"), reason, 4000)


def real(name):
    (folder,) = given("TEST_SYCL_PROGRAMS", "the programs that scripts/test-sycl builds")
    return folder / name if (folder / name).exists() else pytest.skip("Kokkos_ROOT was not given")


def test_the_declarations_agree_with_the_real_headers(ks):
    for prefix in given("TEST_ONEAPI", "folders with include/ur_api.h"):
        check_declarations(ks, "ur_layout.cpp", f"-idirafter{prefix}/include")


@pytest.mark.parametrize("name", ["plain_sycl", "kokkos_sycl"])
def test_real_kernels_and_copies(ks, name):
    done = ks.run(*TRACED, "sh", "-c", '"$@"', "sh", real(name))
    profile = Profile()
    assert (profile["timing"], remarks(done)) == ("device", [])
    assert "device_unresolved" not in profile
    for label in ("light", "heavy", "other queue"):
        assert profile.node(label)["device_time"] > 0
    assert 0 < profile["device_busy"] < profile["elapsed"]
    copies = {n["name"]: n["bytes"] for n in profile["nodes"] if n["kind"] == "gpu-copy"}
    assert {"Memcpy HtoD", "Memcpy DtoH"} <= copies.keys()
    tracks = {e["name"]: e["tid"] for e in frames_of(ks.timeline()) if e["cat"] == "gpu-kernel"}
    assert tracks["light"] == tracks["heavy"] != tracks["other queue"]


@pytest.mark.parametrize("name", ["plain_sycl", "kokkos_sycl"])
def test_a_real_program_without_the_launcher_gets_fences(ks, name):
    done = ks.load_into(ks.library, real(name))
    (line,) = remarks(done)
    assert "timing with fences instead" in line


def test_memory_does_not_grow_with_real_launches(ks):
    def peak(steps):
        done = ks.execute("time", "-f", "%M", ks.command, "run", real("kokkos_sycl"), steps, 16)
        return 1024 * int(done.stderr.split()[-1])

    # By then the ring of launches is full.
    assert peak(300_000) - peak(150_000) < 300_000 * 500


def test_doctor_on_the_real_runtime(ks):
    lines = ks("doctor", "--gpu", real("plain_sycl"), status=None).stdout
    assert "21 of 21 unfenced kernels found their label" in lines
    assert "a copy of 16 MiB took" in lines
