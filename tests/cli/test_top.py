"""kscope top: snapshots through a pipe, and the live view through a pty and through tmux."""

import contextlib
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
from pathlib import Path

import pytest
from support import fresh_run_id, installed, live_folders, rows, until, write_stream

HANG = "say|ready;sleep|100000000"
STUCK = (
    "alloc|Host|4096|3000000|gone;free|Host|4096|3000000|gone;alloc|Host|4096|1000|field;"
    f"region|solve;for|1|warm;/for;for|1|warm;/for;reduce|1|stuck;{HANG}"
)
RETURN_SCREEN = b"\033[?25h\033[?1049l"


@pytest.fixture
def cleanup(ks):
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def start(ks, cleanup):
    """Starts a command, and waits until this many of its programs have said that they hang."""

    def started(*words, ready=1, env=None):
        job = subprocess.Popen(
            [str(word) for word in words],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | (env or {}),
        )
        cleanup.enter_context(job)
        cleanup.callback(job.terminate)
        for _ in range(ready):
            assert job.stdout.readline() == b"ready\n"
        return job

    return started


def replaying(ks, stream, *flags, repeats=1):
    path = write_stream(stream, f"{fresh_run_id()}.events")
    return [ks.command, "run", *flags, ks.replayer, "-", path, repeats]


def names(text, title):
    """The rows of a table of open frames, without their times."""
    return [
        " ".join(word for word in row.split() if not word[0].isdigit() and word[-1] != "s")
        for row in rows(text, title)
    ]


def program_of(launcher):
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
    (program,) = (
        pid
        for pid in children
        if Path(f"/proc/{pid}/comm").read_text().strip() in ("replay", "sh", "sleep")
    )
    return program


def test_a_snapshot_says_where_the_job_hangs(ks, start):
    run_id = fresh_run_id()
    job = start(*replaying(ks, STUCK, "--run-id", run_id, "--tools=profile"))
    (arena,) = live_folders(run_id)[0].glob("*.arena")
    before = arena.read_bytes()
    for words in ["--once", job.pid], [program_of(job)]:
        text = ks("top", *words).stdout
        assert names(text, f"PID {program_of(job)}, thread 0") == ["solve", "stuck [reduce]"]
        assert rows(text, "Hottest kernels")[1].endswith(" 2 warm [for]")
        assert [row.split()[-1] for row in rows(text, "Memory")] == ["Host", "field"]
        assert "MiB" in rows(text, "Memory")[0] or "MB" in rows(text, "Memory")[0]
        assert "\033" not in text
    assert arena.read_bytes() == before
    assert job.poll() is None


def test_ranks_in_the_same_place_are_one_group_and_the_odd_one_is_first(ks, start, mpi):
    waits, strays = (replaying(ks, f"region|step;{s};{HANG}") for s in ("fence|1|halo", "/region"))
    job = start(mpi.launcher, "-np", 2, *waits, ":", "-np", 1, *strays, ready=3)
    text = ks("top", job.pid).stdout
    assert "3 of 3 ranks" in text
    assert names(text, "Ranks 0-1") == ["step", "halo [fence]"]
    assert rows(text, "Rank 2, thread 0") == ["- (outside any region or kernel)"]
    assert text.index("Rank 2") < text.index("Ranks 0-1")


def test_several_runs_are_listed(ks, start):
    jobs = [start(*replaying(ks, STUCK)) for _ in range(2)]
    for words in [], [os.getpid()]:
        said = ks("top", *words, status=2).stderr
        assert all(f"kscope top {program_of(job)} " in said for job in jobs)


def test_a_job_without_the_launcher_gets_the_remedy(ks, start):
    job = start(ks.replayer, ks.library, write_stream(STUCK))
    assert "start it with: kscope run" in ks("top", job.pid, status=2).stderr


def test_a_job_before_its_first_event_is_awaited(ks, start):
    job = start(ks.command, "run", "sh", "-c", "echo ready; exec sleep 100")
    assert "waiting for a Kokkos event" in ks("top", program_of(job)).stdout


@pytest.mark.parametrize("words", [["x"], ["0"], ["1", "2"], ["99999999999"], ["99999999"]])
def test_a_bad_pid_is_refused(ks, words):
    assert "process" in ks("top", *words, status=2).stderr


def test_labels_stay_text(ks, start):
    label = "a\x1b[2J%n\udcff"
    job = start(*replaying(ks, f"alloc|{label}|4096|8|{label};for|1|{label};{HANG}"))
    assert ks("top", job.pid).stdout.count("a\\x1b[2J%n\\xff") == 4


class Terminal:
    def __init__(self, cleanup, *words):
        self.master, self.slave = pty.openpty()
        cleanup.callback(os.close, self.master)
        cleanup.callback(os.close, self.slave)
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.modes = termios.tcgetattr(self.slave)
        self.seen = b""
        self.top = subprocess.Popen(
            [installed("setsid"), "--ctty", *(str(word) for word in words)],
            env=os.environ | {"TERM": "xterm"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.slave),
        )
        cleanup.enter_context(self.top)
        cleanup.callback(self.top.kill)

    def expect(self, wanted):
        def has_come():
            while wanted not in self.seen and select.select([self.master], [], [], 0)[0]:
                self.seen += os.read(self.master, 1 << 16)
            return wanted in self.seen

        until(has_come)
        self.seen = self.seen.partition(wanted)[2]

    def is_restored(self):
        return termios.tcgetattr(self.slave) == self.modes


@pytest.mark.parametrize("way", [b"q", b"\x03", signal.SIGTERM, signal.SIGHUP])
def test_every_way_out_restores_the_terminal(ks, start, cleanup, way):
    job = start(*replaying(ks, STUCK))
    terminal = Terminal(cleanup, ks.command, "top", job.pid)
    terminal.expect(b"stuck")
    assert not terminal.is_restored()
    if isinstance(way, bytes):
        os.write(terminal.master, way)
    else:
        terminal.top.send_signal(way)
    terminal.expect(RETURN_SCREEN)
    assert terminal.top.wait(60) == (0 if isinstance(way, bytes) else -way)
    assert terminal.is_restored()
    assert job.poll() is None


def test_it_can_be_suspended_and_says_when_the_job_has_ended(ks, start, cleanup):
    job = start(*replaying(ks, STUCK))
    terminal = Terminal(cleanup, ks.command, "top", "--refresh", 0.05, job.pid)
    terminal.expect(b"stuck")
    os.write(terminal.master, b"\x1a")
    terminal.expect(RETURN_SCREEN)
    os.waitpid(terminal.top.pid, os.WUNTRACED)
    assert terminal.is_restored()
    terminal.top.send_signal(signal.SIGCONT)
    terminal.expect(b"stuck")
    job.terminate()
    terminal.expect(RETURN_SCREEN)
    terminal.expect(b"the job has ended")
    assert terminal.top.wait(60) == 0
    assert terminal.is_restored()


def test_the_view_fits_tmux_and_follows_a_resize(ks, start, cleanup):
    deep = "".join(f"region|level{i};" for i in range(12))
    job = start(*replaying(ks, f"alloc|Host|4096|8|v;for|1|early;/for;{deep}for|1|stuck;{HANG}"))

    def tmux(*words, status=0):
        server = [installed("tmux"), "-S", "socket", "-f", "/dev/null"]
        return ks.execute(*server, *words, status=status).stdout

    def screen_with(text):
        return until(lambda: text in (screen := tmux("capture-pane", "-p")) and screen)

    tmux("new-session", "-d", "-x", 100, "-y", 40, ks.command, "top", "--refresh", 0.05, job.pid)
    cleanup.callback(tmux, "kill-server", status=None)
    screen = screen_with("calls/s")
    assert "level0" in screen
    hottest, finished = rows(screen, "Hottest kernels")
    assert "stuck" in hottest
    assert float(finished.split("%")[0]) == 0

    tmux("resize-window", "-x", 50, "-y", 16)
    screen = screen_with("outer frames")
    assert all(part in screen for part in ("kscope top", "stuck [for]", "Memory", "q quits"))
