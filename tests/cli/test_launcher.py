"""kscope run and kscope doctor."""

import os
import pty
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, Profile, fresh_run_id, live_folders, until, write_stream

ONE_KERNEL = "for|1|k;/for"


def start_hanging(ks, run_id, scene="hang", **options):
    words = [ks.command, "run", "-o", "p.json", "--run-id", run_id, ks.program("play"), scene]
    job = subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )
    assert job.stdout.readline() == "hanging\n"
    return job


def check_crash_report(report, name):
    assert Profile()["complete"] is False
    assert Profile().node("solve", "healthy")["calls"] == 3
    assert "Running: solve > last" in report
    assert name in report


def test_arguments_streams_and_status_pass_through(ks):
    script = 'cat; printf "[%s]" "$@"; echo oops >&2; exit 42'
    done = ks("run", "sh", "-c", script, "sh", "a b", "", "--help", "-o", input="in", status=42)
    assert done.stdout == "in[a b][][--help][-o]"
    assert done.stderr.startswith("oops\n")


def test_the_launchers_own_failures(ks):
    Path("plain").write_text("")
    assert "No such file" in ks("run", "./absent", status=127).stderr
    assert "Permission denied" in ks("run", "./plain", status=126).stderr
    assert "no program" in ks("run", status=125).stderr


@pytest.mark.parametrize(
    ("flags", "variables", "message"),
    [
        (["--treshold", "1"], {}, "did you mean 'threshold'"),
        (["--timing", "fense"], {}, "did you mean 'fence'"),
        (["--tools", "profile,space-time-stak"], {}, "did you mean 'space-time-stack'"),
        (["--format", "falt"], {}, "did you mean 'flat'"),
        (["--threshold", "nan"], {}, "not a number from 0 to 100"),
        (["--run-id", "../x"], {}, "letters, digits"),
        (
            [],
            {"KSCOPE_TIMMING": "host"},
            "KSCOPE_TIMMING: unknown option 'TIMMING'; did you mean 'timing'",
        ),
        ([], {"KSCOPE_QUIET": "maybe"}, "KSCOPE_QUIET"),
        (["-o", "missing/p.json"], {}, "cannot write missing/p.json: No such file"),
        (["-o", "."], {}, "Is a directory"),
    ],
)
def test_mistakes_are_refused_before_the_job_starts(ks, flags, variables, message):
    assert message in ks("run", *flags, "touch", "started", env=variables, status=125).stderr
    assert os.listdir() == []


def test_mistakes_in_a_running_job_are_warnings(ks):
    variables = {"KSCOPE_TOOLS": "profil", "KOKKOS_TOOLS_ARGS": "--timing=fense"}
    report = ks.replay_into("libkscope.so", ONE_KERNEL, env=variables).stderr
    assert all(
        text in report for text in ("did you mean 'profile'", "did you mean 'fence'", "ran for")
    )


def test_a_flag_beats_the_tools_args_which_beat_a_variable(ks):
    variables = {"KSCOPE_TIMING": "Launch"}
    for flags, arguments, expected in [
        ([], "", "launch"),
        ([], "timing=fence", "fence"),
        (["--TIMING=host"], "--timing fence", "host"),
    ]:
        ks.replay(ONE_KERNEL, *flags, env=variables | {"KOKKOS_TOOLS_ARGS": arguments})
        assert Profile()["timing"] == expected


def test_tools_args_through_real_kokkos(ks):
    done = ks.load_into(
        "libkscope.so", ks.program("play"), "--kokkos-tools-args=output=p.json quiet", "everything"
    )
    assert Profile()["complete"] is True
    assert "kscope" not in done.stderr
    helped = ks.load_into("libkscope.so", ks.program("play"), "--kokkos-tools-help", status=None)
    assert "--merge-timeout" in helped.stdout
    assert "ran for" not in helped.stderr


def test_without_the_launcher_only_the_report_is_made(ks):
    assert (
        "AXPB"
        in ks.load_into(
            "libkscope.so", ks.program("play"), "everything", env={"KSCOPE_THRESHOLD": 0}
        ).stderr
    )
    assert os.listdir() == []


def test_default_names_never_overwrite(ks):
    for _ in range(2):
        ks("run", "--run-id", "same", ks.replayer, "-", write_stream(ONE_KERNEL))
    assert sorted(path.name for path in Path().glob("*.json")) == [
        "kscope-replay-same.2.json",
        "kscope-replay-same.json",
    ]


def test_a_script_with_two_programs_keeps_both_profiles(ks):
    Path("elsewhere").mkdir()
    ks.run(
        "sh", "-c", f"cd elsewhere; {ks.program('play')} everything; {ks.program('play')} unnamed"
    )
    assert "outer" in Profile().calls()
    assert "outer" not in Profile("p.2.json").calls()


def test_an_output_that_fails_at_the_end_still_leaves_the_report(ks):
    Path("gone").mkdir()
    script = f"rmdir gone; {ks.replayer} - {write_stream(ONE_KERNEL)}"
    done = ks("run", "-q", "-o", "gone/p.json", "sh", "-c", script)
    assert "ran for" in done.stderr
    assert "cannot write gone/p.json" in done.stderr


def test_variables_are_set_to_suit_the_program(ks):
    seen = ks("run", "sh", "-c", "echo $KOKKOS_TOOLS_LIBS $KOKKOS_PROFILE_LIBRARY").stdout.split()
    assert seen == [str(ks.library)]
    # The replayer, like Kokkos 3.7 and later, has the new name among its constants.
    ks.replay(ONE_KERNEL, env={"KOKKOS_PROFILE_LIBRARY": ""})
    assert "reads KOKKOS_TOOLS_LIBS" in ks("doctor", ks.replayer).stdout


def test_silence_is_explained(ks):
    Path("script").write_text("#!/bin/sh\n")
    Path("script").chmod(0o755)
    assert "no Kokkos event arrived from true: neither it nor" in ks("run", "true").stderr
    assert "it is a script" in ks("run", "./script").stderr
    assert "ended before Kokkos::initialize" in ks("run", ks.replayer, status=2).stderr


@pytest.mark.parametrize(("scene", "number"), [("segv", signal.SIGSEGV), ("abort", signal.SIGABRT)])
def test_a_crash_under_real_kokkos(ks, scene, number):
    run_id = fresh_run_id()
    check_crash_report(
        ks.run("--run-id", run_id, ks.program("play"), scene, status=128 + number).stderr,
        number.name,
    )
    assert live_folders(run_id) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_a_signal_to_the_launcher_reaches_the_program(ks, number):
    run_id = fresh_run_id()
    job = start_hanging(ks, run_id)
    (folder,) = live_folders(run_id)
    assert all(
        stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in [folder, *folder.iterdir()]
    )
    job.send_signal(number)
    report = job.communicate(timeout=30)[1]
    assert job.returncode == 128 + number
    check_crash_report(report, number.name)
    assert (os.listdir(), live_folders(run_id)) == (["p.json"], [])


def test_ctrl_c_in_a_real_terminal(ks):
    program = ks.program("play")
    pid, terminal = pty.fork()
    if pid == 0:
        os.execve(
            ks.command,
            ["kscope", "run", "-o", "p.json", program, "hang"],
            os.environ | {"TERM": "xterm"},
        )
    screen = b""
    while b"hanging" not in screen:
        screen += os.read(terminal, 4096)
    os.write(terminal, b"\x03")
    while b"saved the profile" not in screen:
        screen += os.read(terminal, 4096)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 130
    check_crash_report(screen.decode(), "SIGINT")
    assert b"\x1b[1m" in screen


def test_a_launcher_told_to_terminate_saves_before_it_is_killed(ks):
    run_id = fresh_run_id()
    job = start_hanging(ks, run_id, "stubborn")
    job.terminate()
    until(Path("p.json").exists)
    job.kill()
    job.communicate(timeout=30)
    assert Profile().node("solve", "last")["open"] is True
    shutil.rmtree(live_folders(run_id)[0])


def test_report_recovers_a_run_whose_launcher_was_killed(ks):
    run_id = fresh_run_id()
    job = start_hanging(ks, run_id)
    ks("report", status=None)
    assert live_folders(run_id), "a running job is not an orphan"
    job.kill()
    job.communicate(timeout=30)
    until(lambda: ks("report", status=None).returncode == 0)  # once the kernel has ended them all
    assert not live_folders(run_id)
    assert Profile()["run_id"] == run_id
    assert "Running: solve > last" in ks("report", "p.json").stdout


def test_doctor(ks):
    assert "PROBLEM" not in ks("doctor", ks.program("play")).stdout
    assert "neither it nor its libraries" in ks("doctor", "true", status=1).stdout
    assert "not an executable" in ks("doctor", "./absent", status=1).stdout
    clash = {"KOKKOS_TOOLS_LIBS": "a.so", "KOKKOS_PROFILE_LIBRARY": "b.so"}
    assert "differ" in ks("doctor", env=clash, status=1).stdout


def test_an_installation_can_be_moved(ks, tmp_path):
    ks.execute("cmake", "--install", ks.build, "--prefix", "first")
    Path("first").rename("second")
    stream = write_stream(ONE_KERNEL)
    ks.execute("second/bin/kscope", "run", "-o", "p.json", ks.replayer, "-", stream)
    assert Profile().calls() == {"k": 1}
    assert (
        "BEGIN KOKKOS"
        in ks.replay_into(tmp_path / "second/lib/kp_space_time_stack.so", stream).stdout
    )


def test_the_options_page_is_current(ks):
    assert ks("help", "reference").stdout == (ROOT / "docs/options.md").read_text()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_exactly_once(ks, send):
    counter = (
        "import signal as s; s.pthread_sigmask(s.SIG_BLOCK, [s.SIGTERM]); print(flush=True);"
        "s.sigwait([s.SIGTERM]); print('again' if s.sigtimedwait([s.SIGTERM], 0.5) else 'once')"
    )
    words = [ks.command, "run", sys.executable, "-c", counter]
    job = subprocess.Popen(words, stdout=subprocess.PIPE, text=True, start_new_session=True)
    job.stdout.readline()
    send(job.pid, signal.SIGTERM)
    assert job.communicate(timeout=30)[0] == "once\n"


def test_saving_to_standard_output_keeps_a_redirected_log(ks):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        ks.replay("say|own;for|1|k;/for", "-o", "/dev/stdout", capture_output=False, stdout=log)
    assert Path("log").read_text().startswith('earlier\nown\n{"format"')


def test_a_bad_output_in_the_tools_args_falls_back_to_the_launchers(ks):
    done = ks(
        "run",
        ks.replayer,
        "-",
        write_stream(ONE_KERNEL),
        env={"KOKKOS_TOOLS_ARGS": "output=no/p.json"},
    )
    assert "cannot write no/p.json" in done.stderr
    assert len(list(Path().glob("kscope-replay-*.json"))) == 1


def test_a_page_is_saved_and_not_printed_on_a_terminal(ks):
    master, terminal = os.openpty()
    try:
        ks.replay("for|1|k;/for", "--format=html", capture_output=False, stderr=terminal)
        shown = os.read(master, 1 << 16).decode()
    finally:
        os.close(master)
        os.close(terminal)
    (page,) = Path().glob("kscope-replay-*.html")
    assert f"saved the page as {page}" in shown
    assert "<html" not in shown
    assert page.read_text().startswith("<!DOCTYPE html>")
    assert "<!DOCTYPE html>" in ks.replay("for|1|k;/for", "--format=html").stderr
