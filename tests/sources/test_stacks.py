"""The tool stacks, on real Kokkos in optimized code. Work is measured in CPU time, so that the
machine's load changes only the time in which the program is descheduled."""

import re
import subprocess

import pytest
from support import Profile, csv_rows, marked_line, named, rows, until

PARTS = "kernels copies fences mpi_wait mpi_transfer host blocked descheduled kscope unexplained"


def line(mark):
    return marked_line("stacks/code_scenes.cpp", mark)


def near(seconds):
    return pytest.approx(seconds, rel=0.2, abs=0.02)


@pytest.fixture
def play(ks):
    ks.plugin("unwind")
    ks.plugin("dw")

    def run(scene, *flags, **options):
        run.report = ks.run(
            *flags, ks.program("stacks/code_scenes"), *scene.split(), **options
        ).stderr
        return ks.answers()

    return run


def finding(answers, code):
    return named(answers["findings"], code, "code")


def test_host_code_and_kernels_get_their_functions_and_lines(ks, play):
    answers = play("mixed")
    account = answers["account"]
    assert sum(account[part] for part in PARTS.split()) == pytest.approx(account["elapsed"])
    assert account["host"] + account["kernels"] == near(0.8)
    assert account["unexplained"] < 0.05 * account["elapsed"]
    inlined, outer = (named(answers["functions"], f"Grid::{n}") for n in ("renumber", "balance"))
    assert (inlined["line"], inlined["seconds"]) == (line("renumber"), near(0.3))
    assert (outer["line"], outer["seconds"]) == (line("balance"), near(0.1))
    assert inlined["file"].endswith("code_scenes.cpp")

    push = named(answers["labels"], "push")
    assert [site["line"] for site in push["sites"]] == [line("long launch"), line("short launch")]
    assert push["sites"][0]["share"] == pytest.approx(0.75, abs=0.15)
    assert [hot["line"] for hot in push["hot_lines"][:2]] == [line("hot"), line("warm")]
    assert f"Grid::renumber [host] code_scenes.cpp:{line('renumber')}" in play.report
    assert f"code_scenes.cpp:{line('long launch')}, " in play.report
    assert len(play.report.splitlines()) < 45

    tree = rows(ks("report", "p.json", "--format", "functions").stdout, "Functions")
    names = [row.split()[-1] for row in tree]
    assert names[names.index("Solver::step") + 1] == "[for]"
    assert names[names.index("Grid::balance") + 1] == "Grid::renumber"

    folded = ks("report", "p.json", "--format", "folded").stdout.splitlines()
    assert sum(int(row.split()[-1]) for row in folded) / 1e9 == pytest.approx(account["elapsed"])
    assert any("Grid::balance;Grid::renumber " in row for row in folded)

    windows = csv_rows(ks("report", "p.json", "--table", "windows").stdout)
    assert sum(float(row["calls"]) for row in windows if row["name"] == "push") == near(50)


def test_a_library_without_lines_counts_for_the_line_that_called_it(ks, play):
    first = play("package")["host_functions"][0]
    assert (first["name"], first["line"]) == ("sim::assemble", line("package"))
    assert (first["calls"], first["seconds"]) == ("package_insert", near(0.4))
    lines = rf"hot lines: \d+% code_scenes.cpp:{line('package')} \(package_insert\), \d+% line "
    assert re.search(lines + str(line("beside package")), play.report)
    assert re.search(r"inside: \d+% package_search$", play.report, re.MULTILINE)
    assert "package_search" in ks("report", "p.json", "--format=functions").stdout


def test_a_sleep_gets_the_function_that_slept(play):
    answers = play("sleep")
    assert answers["account"]["blocked"] > 0.25
    found = finding(answers, "sleep")
    assert (found["sites"][0]["function"], found["sites"][0]["line"]) == (
        "sim::rest",
        line("sleep"),
    )


def test_a_sleep_in_code_that_keeps_frame_pointers_gets_its_line(play):
    first = play("wait")["blocked_functions"][0]
    assert (first["name"], first["line"]) == ("sim::wait_in_package", line("wait in package"))


def test_a_lock_gets_its_line_and_its_holder_is_sampled_too(ks, play):
    first = play("lock")["blocked_functions"][0]
    assert (first["line"], "mutex" in first["calls"]) == (line("lock"), True)
    samples = csv_rows(ks("report", "p.json", "--table", "samples").stdout)
    others = [row for row in samples if row["thread"] == "other"]
    assert sum(float(r["seconds"]) for r in others if r["line"] == str(line("other thread"))) > 0.1


def test_output_is_told_from_computing(play):
    answers = play("dump")
    assert finding(answers, "io")["sites"][0]["line"] == line("dump")
    assert "host-code" not in [found["code"] for found in answers["findings"]]


def test_calls_too_short_for_any_sample_still_get_their_sites(ks, play):
    labels = play("quick")["labels"]
    assert named(labels, "b [Host] <- a [Host]")["sites"][0]["line"] == line("copy")
    sites = csv_rows(ks("report", "p.json", "--table", "allocation-sites").stdout)
    assert named(sites, "a", "label")["line"] == str(line("allocate"))


def test_a_program_that_takes_the_allocation_callback_is_told_why_views_are_missing(play):
    for scene, is_told in ("callback", True), ("quick", False):
        play(scene)
        assert ("set_allocate_data_callback" in play.report) == is_told


def test_views_that_pile_up_are_not_called_churn(play):
    answers = play("hoard")
    assert answers["findings"][0]["code"] == "hoarded-views"
    assert answers["findings"][0]["sites"][0]["line"] == line("hoard")
    assert "churn" not in [found["code"] for found in answers["findings"]]


def test_a_healthy_run_gets_no_finding_of_its_own_making(play):
    assert {found["code"] for found in play("healthy", env={"OMP_NUM_THREADS": 1})["findings"]} <= {
        "descheduled"
    }


def test_start_up_and_shutdown_stand_beside_the_account(play):
    answers = play("quick then-linger")
    assert answers["shutdown"] >= 0.4
    assert answers["account"]["elapsed"] == Profile()["elapsed"]
    assert "to shut down" in play.report


@pytest.mark.parametrize(
    ("flags", "title", "mark"),
    [([], "at the last sample", "before crash"), (["--catch-crashes"], "at the crash", "crash")],
)
def test_a_crash_report_has_the_native_stack(ks, play, flags, title, mark):
    if ks.sanitizers:
        pytest.skip("the sanitizer takes the fault for itself")
    play("crash", *flags, status=139)
    stack = play.report.split(f"Stack {title}")[1].splitlines()
    assert stack[1] == f"  sim::crash at code_scenes.cpp:{line(mark)}"
    assert stack[2].startswith("  main at ")


def test_top_shows_where_a_hung_program_sleeps(ks, play):
    words = [ks.command, "run", "-q", "-o", "p.json", ks.program("stacks/code_scenes"), "hang"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        try:
            job.stdout.readline()
            until(lambda: f"sim::hang at code_scenes.cpp:{line('hang')}" in ks("top").stdout)
        finally:
            job.terminate()


def test_without_samples_one_line_says_why_and_the_rest_goes_on(play):
    answers = play("sleep", "--stacks-clock=none")
    assert play.report.count("Some time has no samples: --stacks-clock is none") == 1
    assert answers["blocked_functions"][0]["name"] == "sim::rest"


@pytest.mark.parametrize(
    ("flags", "variables", "present", "absent"),
    [
        ([], {}, "profile stacks", "hwm"),
        (["--tools", "profile"], {}, "profile", "stacks"),
        (["--tools", "+hwm"], {}, "profile stacks hwm", "log"),
        (["--tools=-stacks,+hwm"], {}, "profile hwm", "stacks"),
        ([], {"KSCOPE_TOOLS": "-STACKS"}, "profile", "stacks"),
    ],
)
def test_the_list_of_tools_adjusts_the_default(ks, flags, variables, present, absent):
    report = ks.replay("for|1|k;/for", *flags, env=variables).stderr
    tools = Profile()["origin"]["options"]["tools"].split(",")
    assert set(present.split()) <= set(tools)
    assert absent not in tools
    assert ("  Account\n" in report) == ("stacks" in tools)


def test_a_typo_after_a_sign_is_refused_and_the_library_alone_samples_nothing(ks):
    assert "did you mean 'stacks'" in ks("run", "--tools=-stakcs", "true", status=125).stderr
    ks.replay_into("libkscope.so", "for|1|k;/for", env={"KSCOPE_OUTPUT": "p.json"})
    assert Profile()["origin"]["options"]["tools"] == "profile"


@pytest.mark.parametrize("clock", ["timer", "perf"])
@pytest.mark.parametrize(
    "scene",
    [
        "system-calls",
        "loader",
        "fork",
        "own-sigprof",
        "resets-handlers",
        "small-stack",
        "fiber",
        "sigwait",
        "descriptors",
        "short-threads",
    ],
)
def test_the_program_is_never_disturbed(ks, scene, clock):
    if ks.sanitizers and scene in ("small-stack", "fiber", "resets-handlers"):
        pytest.skip("a sanitizer needs larger stacks and its own handlers")
    program = ks.program("stacks/sampled_hard", "a C++ compiler")
    report = ks.run("--stacks-clock", clock, "--stacks-period=0.0002", program, scene).stderr
    if "perf_event_open says" in report:
        pytest.skip("perf_event_open is forbidden here")
    assert sum(row["count"] for row in Profile().table("samples") if row["state"] == "running") > 2


def test_a_program_that_takes_the_signal_keeps_it(ks):
    report = ks.run(ks.program("stacks/sampled_hard", "a C++ compiler"), "own-sigurg").stderr
    assert "the program took SIGURG for itself" in report
    assert ks.answers()["account"]["unexplained"] > 0.2
