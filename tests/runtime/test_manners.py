"""The library leaves the program as it was."""

import os
import re
import resource
import shutil
import subprocess

import pytest
from support import ROOT, STREAMS, Profile, limited


def test_errno_signals_and_random_state_are_kept(ks):
    ks.execute(ks.program("hostile"), "manners", env={"KSCOPE_OUTPUT": "missing/p.json"})


def test_a_decimal_comma_stays_in_the_program_and_out_of_the_profile(ks, tmp_path):
    if not shutil.which("localedef") or not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("needs localedef and the locales package")
    ks.execute("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de")
    done = ks.run(
        ks.program("hostile"),
        "manners",
        env={"LOCPATH": tmp_path, "LC_ALL": "de", "KSCOPE_THRESHOLD": "0.5"},
    )
    assert done.stdout == "decimal point ,\n"
    assert 0 < Profile()["elapsed"] < 100
    assert not re.search(r"\d,\d", done.stderr)


def test_events_before_init_count_and_those_after_finalize_do_no_harm(ks):
    done = ks.run(ks.program("hostile"), "early")
    assert Profile().calls() == {"before init": 1, "between": 1}
    assert done.stderr.count("ran for") == 1


def test_a_forked_child_is_quiet(ks):
    done = ks.run(ks.program("hostile"), "fork")
    assert Profile().calls() == {"shared label": 5}
    assert done.stderr.count("ran for") == 1


def test_null_labels_and_wild_ids(ks):
    ks.run(ks.program("hostile"), "garbage")
    assert Profile().warnings() == {("extra-end", ""): 2, ("unknown-section", ""): 1}
    assert Profile().space("x" * 63)["live"] == 10


def test_a_closed_pipe_does_not_kill_the_program(ks):
    reader, writer = os.pipe()
    os.close(reader)
    ks.execute(
        ks.program("hostile"),
        "early",
        env={"KSCOPE_OUTPUT": "p.json"},
        capture_output=False,
        stderr=writer,
    )
    os.close(writer)
    assert Profile()["complete"] is True


def test_a_file_size_limit_costs_the_file_and_not_the_report(ks):
    done = ks.replay(STREAMS / "muelu.0.events", preexec_fn=limited(resource.RLIMIT_FSIZE, 1000))
    assert "MueLu setup time" in done.stderr
    assert "cannot write p.json: File too large" in done.stderr
    assert os.listdir() == []


def test_an_address_space_limit(ks):
    if ks.sanitizers:
        pytest.skip("sanitizers need more addresses than the limit")

    ks.replay(STREAMS / "muelu.0.events", preexec_fn=limited(resource.RLIMIT_AS, 200 << 20))
    assert Profile()["warnings"] == []


def test_memory_does_not_grow_with_events(ks):
    if ks.sanitizers:
        pytest.skip("sanitizers have memory of their own")
    peaks = []
    for repeats in (100, 1000):  # by the first, the frequent labels have their histograms
        ks.replay(STREAMS / "sparta.0.events", repeats=repeats)
        peaks.append(Profile()["peak_rss"]["max"])
    assert peaks[1] < peaks[0] + 500_000


def test_the_library_exports_the_listed_symbols_alone(ks):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", ks.library], text=True)
    exported = sorted(line.split()[-1] for line in listing.splitlines())
    assert exported == (ROOT / "tests/exports.txt").read_text().split()


def test_the_library_needs_only_the_c_library(ks):
    needed = re.findall(
        r"NEEDED.*\[(\w+)", subprocess.check_output(["readelf", "-d", ks.library], text=True)
    )
    assert "libc" in needed
    assert set(needed) <= {
        "libc",
        "libm",
        "libdl",
        "libpthread",
        "ld",
        "libasan",
        "libubsan",
        "libtsan",
    }


def test_a_crash_report_says_when_its_file_could_not_grow(ks):
    stream = "".join(f"for|1|k{i};/for;" for i in range(3000)) + "raise|9"
    ks.replay(stream, preexec_fn=limited(resource.RLIMIT_FSIZE, 256 << 10), status=137)
    assert ("crash-data-cut", "") in Profile().warnings()


def test_thread_local_storage_fits_a_library_that_is_opened_late(ks):
    """glibc keeps about 1,600 bytes for all such libraries, and dlopen fails beyond that."""
    headers = ks.execute("readelf", "-lW", ks.library).stdout
    (segment,) = (line.split() for line in headers.splitlines() if line.split()[:1] == ["TLS"])
    assert int(segment[5], 16) <= 256
