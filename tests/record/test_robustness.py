"""Input past the limits, and surroundings that fail."""

import os
import resource
import shutil
from pathlib import Path

import pytest
from support import ROOT, STREAMS, Profile, fresh_run_id, live_folders, write_profile

ONE_KERNEL = "for|1|k;/for;say|went on"
NODES = [(None, "for", "k", 1, 1, 1)]


@pytest.fixture
def capped(ks):
    """Options that leave a process too little memory and CPU time to take in a huge input."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if not ks.sanitizers:  # they need more addresses than the cap
            resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

    return {"preexec_fn": limit}


def write_sparse(name, start, size):
    Path(name).write_bytes(start)
    os.truncate(name, size)
    return name


@pytest.mark.parametrize(("name", "start"), [("p.json", b'{"format": "kscope'), ("p.dat", b"")])
def test_a_profile_past_the_limit_is_refused_unread(ks, capped, name, start):
    done = ks("report", write_sparse(name, start, (1 << 30) + 1), status=2, **capped)
    assert f"{name} is larger than the limit of 1024 MiB" in done.stderr


def test_json_that_nests_without_end(ks, capped):
    Path("p.json").write_text("[" * 1_000_000)
    assert "maximum parsing depth" in ks("report", "p.json", status=2, **capped).stderr


def test_a_timer_record_that_claims_gigabytes(ks, capped):
    Path("p.dat").write_bytes(bytes(8) + b"\x20\0\0\xf0" + b"\0\0\0\xf0")
    assert "runs past the end" in ks("report", "p.dat", status=2, **capped).stderr


def test_a_trace_block_that_claims_gigabytes(ks, capped):
    header = (ROOT / "tests/stored/trace-1-gpu.trace").read_bytes()[:280]
    write_sparse("t.trace", header + bytes(4) + b"\0\0\0\xf0", 5 << 30)
    assert "is damaged after byte 280" in ks("timeline", "t.trace", "-o", "t.json", **capped).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x" * (2 << 20), "line 1: this is not UTF-8 text in lines of up to a megabyte"),
        (b"time 1s\n" * 10001, "line 10001: there are more than 10000 limits"),
    ],
    ids=["long", "many"],
)
def test_budgets_past_the_limits(ks, capped, content, message):
    budgets = write_sparse("budgets", content, 1 << 32)
    assert (
        message in ks("assert", write_profile("p.json", NODES), budgets, status=2, **capped).stderr
    )


@pytest.mark.parametrize("path", ["huge", "/dev/zero"])
def test_a_filter_file_past_the_limit_costs_only_the_filter(ks, capped, path):
    write_sparse("huge", b"other\n", 1 << 32)
    done = ks.replay(ONE_KERNEL, "--filter-file", path, **capped)
    assert f"{path} is larger than the limit of 16 MiB" in done.stderr
    assert Profile().calls() == {"k": 1}


def test_warnings_past_the_limit_are_counted_by_code(ks):
    ks.replay("".join(f"region|r{i};" for i in range(150)))
    warnings = Profile().warnings()
    assert (len(warnings), warnings["unclosed-region", ""]) == (101, 50)


def test_a_resaved_profile_reads_as_the_clean_one(ks):
    for sample in (ROOT / "tests/stored").glob("profile-*.json"):
        Path("p.json").write_bytes(b"\xef\xbb\xbf" + sample.read_bytes().replace(b"\n", b"\r\n"))
        clean, resaved = (ks("report", path, "--format=json").stdout for path in (sample, "p.json"))
        assert resaved == clean


@pytest.mark.parametrize("tools", ["profile", "profile,trace,system"])
def test_exec_inherits_nothing_and_what_came_before_is_reported(ks, tools):
    run_id = fresh_run_id()
    done = ks.run("--run-id", run_id, "--tools", tools, ks.program("hostile"), "exec")
    plain = ks.execute(
        "sh", "-c", "ls /proc/self/fd; exec grep -E 'Sig(Blk|Ign)' /proc/self/status"
    )
    assert done.stdout == plain.stdout
    assert Profile().calls() == {"before exec": 1}
    assert live_folders(run_id) == []


def test_a_forked_child_stays_out_of_the_trace(ks):
    ks.run("--tools=trace", "--trace-output=t.trace", ks.program("hostile"), "fork")
    assert [event["name"] for event in ks.timeline() if event["ph"] == "X"] == ["shared label"] * 5


def on_own_volume(ks, folder, options, setup, *words, **more):
    """Runs a command that alone sees a small empty volume at the folder."""
    private = ["unshare", "--map-root-user", "--mount"]
    mount = f"mount -t tmpfs -o size=256k,{options} none {folder}"
    if not shutil.which("unshare") or ks.execute(*private, *mount.split(), status=None).returncode:
        pytest.skip("this user may not mount a volume in a namespace of its own")
    return ks.execute(*private, "sh", "-c", f'{mount} && {setup}; exec "$@"', "sh", *words, **more)


@pytest.mark.parametrize(
    ("options", "setup", "cause"),
    [
        ("rw", "cd out && cat /dev/zero >filler 2>&-", "No space left on device"),
        ("ro", "cd out", "Read-only file system"),
    ],
    ids=["full", "read-only"],
)
def test_a_folder_that_takes_no_file_costs_the_files_alone(ks, options, setup, cause):
    Path("out").mkdir()
    tools = "profile,trace,kernel-timer,memory-events,memory-usage"
    done = on_own_volume(
        ks,
        "out",
        options,
        setup,
        ks.replayer,
        ks.library,
        STREAMS / "muelu.0.events",
        env={"KSCOPE_TOOLS": tools, "KSCOPE_OUTPUT": "p.json", "TMPDIR": Path.cwd()},
    )
    assert f"p.json: {cause}" in done.stderr
    assert len(list(Path().glob("kscope-replay-*.json"))) == 1
    assert "MueLu setup time" in done.stderr


@pytest.mark.parametrize("filler", ["0", "200k", "256k"])
def test_shared_memory_that_fills_up_does_not_kill_the_program(ks, filler):
    """A store into a mapped file that has no room is a SIGBUS."""
    on_own_volume(
        ks,
        "/dev/shm",
        "rw",
        f"head -c {filler} /dev/zero >/dev/shm/filler",
        ks.command,
        "run",
        "-o",
        "p.json",
        ks.program("hostile"),
        "steps",
        env={"STEPS": 2000, "KSCOPE_LIVE_DIR": "/dev/shm"},
    )
    assert (len(Profile()["nodes"]), Profile()["complete"]) == (4000, True)


def test_with_shared_memory_full_a_crash_is_still_reported(ks):
    words = [ks.command, "run", "-o", "p.json", ks.program("opener"), "kernel", "helper"]
    env = {"KSCOPE_LIVE_DIR": "", "TMPDIR": Path.cwd(), "HELPER": "kill -9 $PPID"}
    fill = "cat /dev/zero >/dev/shm/filler 2>&-"
    on_own_volume(ks, "/dev/shm", "rw", fill, *words, env=env, status=137)
    assert Profile().calls() == {"work": 1}


def test_a_trace_that_fills_the_disk_does_not_cost_the_profile(ks):
    Path("out").mkdir()
    flags = ["--tools=trace", "--trace-output=out/t.trace", "-o", "out/p.json"]
    program = [ks.replayer, "-", STREAMS / "kernels.events", 200]
    done = on_own_volume(ks, "out", "rw", "true", ks.command, "run", *flags, *program)
    (path,) = Path().glob("kscope-replay-*.json")
    assert f"No space left on device; saved the profile as {path.resolve()}" in done.stderr
    assert sum(Profile(path).calls().values()) == 210_000


def test_live_files_are_private_under_any_umask_and_gone_after_a_normal_run(ks):
    run_id = fresh_run_id()
    script = '"$@" && find $KSCOPE_LIVE_DIR/kscope-*-"$0" -printf "%m %f\\n"'
    done = ks.run(
        "--run-id",
        run_id,
        "--tools=profile,trace",
        "--trace-output=t.trace",
        "sh",
        "-c",
        script,
        run_id,
        ks.program("hostile"),
        "threads",
        umask=0,
    )
    modes = {name: mode for mode, name in map(str.split, done.stdout.splitlines())}
    assert any(name.endswith(".arena") for name in modes)
    assert set(modes.values()) == {"700", "600"}
    assert (sorted(os.listdir()), live_folders(run_id)) == (["p.json", "t.trace"], [])
