"""The flags, variables and configuration file of apex_exec."""

from pathlib import Path

import pytest

FILES = ["csv", "tau", "taskgraph", "tasktree", "gtrace", "scatter"]
# Each flag of the page "Using APEX with Kokkos", and what it must come to.
PAGE_FLAGS = {
    "screen": "--apex-outputs=screen",
    "quiet": "--quiet=on",
    **{name: f"--apex-outputs=screen,{name}" for name in [*FILES, "otf2"]},
    "otf2path there": "there/APEX.otf2",
    "otf2name mine": "OTF2_archive/mine.otf2",
    "openacc": ",openacc",
    "kokkos": "--tools=apex-report",
    "kokkos_tuning": ",tune",
    "kokkos_fence": "--timing=fence",
    "raja": ",raja",
    "pthread": ",threads",
    "memory": ",heap",
    "untied": "--untied=on",
    "cuda": ",cuda-api",
    "cuda_counters": ",details",
    "cuda_driver": "--cuda-driver=on",
    "cuda_details": ",details",
    "hip": ",hip-api",
    "hip_counters": ",details",
    "hip_driver": "--hip-driver=on",
    "hip_details": ",details",
    "hip_metrics": "--hip-metrics=SQ_WAVES",
    "monitor_gpu": ",gpu-monitor",
    **{name: f",{name}" for name in ["cpuinfo", "meminfo", "net", "status", "io"]},
    "period 2500": "--period=0.0025",
    "ompt": ",openmp",
    "ompt_simple": "--openmp-level=simple",
    "ompt_details": "--openmp-level=details",
    "source": "--source-lines=on",
    "preload libm.so.6": "--preload=libm.so.6",
}


@pytest.mark.parametrize("flag", PAGE_FLAGS)
def test_each_flag_in_both_spellings(ks, flag):
    for spelling in {flag, flag.replace("_", "-")}:
        words = ["--apex:verbose", *f"--apex:{spelling}".split(), "/no/such/program"]
        done = ks.execute(ks.build / "bin/apex_exec", *words, status=None)
        assert PAGE_FLAGS[flag] in done.stdout
        assert done.returncode == 127 or "built without" in done.stderr


def test_arguments_and_status_pass_through(apex):
    done = apex(
        "quiet",
        "sh",
        "-c",
        'printf "%s|" "$@"; exit 7',
        "-",
        "a b",
        "$(x)",
        "--apex:help",
        status=7,
    )
    assert done.stdout == "a b|$(x)|--apex:help|"


def test_bad_flags(apex):
    assert "did you mean 'tasktree'" in apex("tasktre", "true", status=1).stderr
    assert "needs a value" in apex("period", status=1).stderr
    assert "APEX_PROC_PERIOD: 'soon'" in apex("period =soon", "true", status=1).stderr
    assert "cannot read ./no.so" in apex("preload =./no.so", "true", status=125).stderr
    assert "--apex:taskgraph" in apex("help", status=1).stdout == apex("", status=1).stdout


def test_flag_beats_variable_beats_file(apex):
    Path("apex.conf").write_text(
        "\ufeffAPEX_CSV_OUTPUT=1 APEX_OTF2_ARCHIVE_NAME=file # note\r\nAPEX_PROC_PERIOD=1\r\n"
    )
    env = {
        "APEX_OTF2_ARCHIVE_NAME": "variable",
        "APEX_PROC_PERIOD": "2",
        "APEX_TASKTREE_OUTPUT": "true",
    }
    command = apex("verbose period =3000000", "true", env=env).stdout
    assert all(
        word in command for word in ("screen,csv,tasktree ", "/variable.otf2", "--period=3 ")
    )


def test_preload_order(ks, apex):
    if ks.sanitizers:
        pytest.skip("the sanitizers' runtime must be loaded first")
    order = apex(
        "quiet pthread preload =libm.so.6",
        "printenv",
        "LD_PRELOAD",
        env={"LD_PRELOAD": "libdl.so.2"},
    ).stdout
    assert [Path(path).name for path in order.strip().split(":")] == [
        "libm.so.6",
        "libkscope_variables.so",
        "libkscope_threads.so",
        "libdl.so.2",
    ]


def test_the_flags_that_kscope_has_no_use_for_get_a_note(ks, apex):
    flags = """hatchet postprocess final-output-only delay-memory level0 python python-filter =f.json
        concur concur-max =5 concur_period =10 throttle throttle-calls =9 throttle_per =1 gprofiler
        no-async-counters"""
    done = apex(flags, ks.program("opener"), "kernel")
    assert done.stderr.count("has no effect") == 15
    assert "work" in done.stdout


def test_the_newer_flags_for_traces(ks, apex):
    apex("gtrace-tasks pftrace screen-detail", ks.program("opener"), "kernel")
    assert Path("trace_events.0.json.gz").exists()
    assert Path("kokkosp-perfetto.pftrace").exists()


@pytest.mark.parametrize(
    ("policy", "strategy"),
    [("genetic_search", None), ("nelder_mead", None), ("automatic", None), ("exh", "exhaustive")],
)
def test_every_tuning_policy_starts_the_program(ks, apex, policy, strategy):
    env = {"APEX_KOKKOS_TUNING_POLICY": policy}
    done = apex("verbose kokkos-tuning", ks.program("opener"), "kernel", env=env)
    assert (f"--tune-strategy={strategy}" in done.stdout) == bool(strategy)
    assert ("searches adaptively" in done.stderr) != bool(strategy)
