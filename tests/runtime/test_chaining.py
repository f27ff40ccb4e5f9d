"""Several tools at once, ours and others', and the filter and sampler that govern them."""

import re
import shutil
from pathlib import Path

import pytest
from support import HIP, TELL_WAITS, Profile

KERNELS = "".join(f"for|1|{label};/for;" for label in ("AXPB", "Dot", "Dots", "other"))
FILTER = "libkp_kernel_filter.so"
SAVE = {"KSCOPE_OUTPUT": "p.json"}


@pytest.fixture
def other(ks):
    return lambda name: ks.program(f"libtool_{name}.so")


def heard(done, name):
    return [
        line.removeprefix(f"{name} ")
        for line in done.stdout.splitlines()
        if line.startswith(f"{name} ")
    ]


def kernels_heard(done, name):
    return [line.split()[1] for line in heard(done, name) if line.startswith("for ")]


def test_every_event_reaches_each_tool_with_its_own_ids(ks, other):
    stream = (
        "section|s;start|0;region|R;for|1|out;for|1|in;/for;/for;alloc|Cuda|64|8|v;"
        "copy|Cuda|Host|8|to|from;/copy;mark|m;sync|1|dv;/region;stop|0;destroy|0"
    )
    done = ks.replay_into(
        f"libkscope.so;{other('a')};{other('b')}", stream, env={"KOKKOS_TOOLS_ARGS": "-x theirs"}
    )
    for name, place, first in [("a", 1, 100), ("b", 2, 200)]:
        assert "; ".join(heard(done, name)) == (
            f"init {place}; last argument theirs; region R; for out {first}; for in {first + 1}; /for {first + 1}; "
            f"/for {first}; alloc Cuda v 8; copy Cuda to Host from 8; mark m; sync dv 1; /region; "
            f"stop {first + 50}; destroy {first + 50}; finalize"
        )
    assert done.stderr.count("kscope:") == 1


def test_a_tools_call_to_its_own_hook_stays_in_that_tool(ks, other):
    done = ks.replay_into(
        f"libkscope.so;{other('a')};{other('b')}", "reduce|1|sum;/reduce", env=SAVE
    )
    assert heard(done, "a")[1:3] == heard(done, "b")[1:3] == ["region sum", "/region"]
    assert [node["kind"] for node in Profile()["nodes"]] == ["reduce"]


@pytest.mark.parametrize(("name", "fenced"), [("a", False), ("fencing", True)])
def test_each_tools_need_for_fences(ks, other, name, fenced):
    done = ks.replay(
        f"for|{HIP}|k;queue|1;/for", "--tools=hwm", "--with", other(name), env=TELL_WAITS
    )
    assert ("waited" in done.stdout) == fenced


def test_our_names_combine_under_real_kokkos(ks, other):
    libraries = f"kp_hwm.so;{other('a')};libkp_kernel_timer.so;kp_space_time_stack.so;libkscope.so"
    done = ks.load_into(libraries, ks.program("play"), "everything")
    assert "Timer Library Initialized (sequence is 2," in done.stdout
    assert all(
        done.stdout.count(text) == 1 for text in ("High water mark", "Summary:", "BEGIN KOKKOS")
    )
    assert kernels_heard(done, "a").count("AXPB") == 5
    assert "ran for" in done.stderr


def test_a_list_on_the_command_line(ks, other):
    option = "--kokkos-tools-library=" + ks.libraries(f"libkp_hwm.so;{other('a')}")
    done = ks.execute(ks.program("play"), option, "everything")
    assert "High water mark" in done.stdout
    assert "AXPB" in kernels_heard(done, "a")


def test_bare_names_and_another_copy_of_kscope(ks, tmp_path):
    copy = shutil.copy(ks.library, tmp_path / "libkp_kernel_timer.so")
    variables = {
        "LD_LIBRARY_PATH": ks.build / "lib",
        "KOKKOS_TOOLS_LIBS": f"kp_hwm.so;libkp_space_time_stack.so;{copy}",
    }
    Path("e").write_text("for\t1\tk\n/for\n")
    text = ks.execute(
        ks.replayer, "-", "e", env=variables | {"ASAN_OPTIONS": "detect_odr_violation=0"}
    ).stdout
    assert all(text.count(part) == 1 for part in ("High water mark", "Summary:", "BEGIN KOKKOS"))


def test_a_vendors_library_under_one_of_our_names_is_the_vendors(ks, other, tmp_path):
    theirs = shutil.copy(other("a"), tmp_path / "libkp_kernel_timer.so")
    done = ks.replay_into(f"libkscope.so;{theirs}", KERNELS)
    assert (len(kernels_heard(done, "a")), "Summary" in done.stdout) == (4, False)


def test_with_and_the_environments_own_tool(ks, other):
    done = ks.replay(
        KERNELS,
        "--with",
        other("a"),
        "--with",
        "libkp_hwm.so",
        env={"KOKKOS_TOOLS_LIBS": other("b")},
    )
    assert (
        len(kernels_heard(done, "a"))
        == len(kernels_heard(done, "b"))
        == len(Profile().calls())
        == 4
    )
    assert "High water mark" in done.stdout


def test_a_library_that_is_missing_or_no_tool(ks, other):
    assert "cannot read ./absent.so" in ks.replay(KERNELS, "--with=./absent.so", status=125).stderr
    done = ks.replay(KERNELS, "--with=libabsent.so;libm.so.6", "--with", other("a"))
    assert "cannot load libabsent.so" in done.stderr
    assert "libm.so.6 is not a Kokkos tool" in done.stderr
    assert len(kernels_heard(done, "a")) == 4


def test_help_reaches_every_tool(ks, other):
    done = ks.load_into(
        f"libkscope.so;{other('a')}", ks.program("play"), "--kokkos-tools-help", status=None
    )
    assert heard(done, "a") == ["help"]


def test_the_filter_matches_whole_labels_and_spares_other_events(ks):
    done = ks.replay(
        f"region|R;{KERNELS}for|1|skipped;fence|1|f;/fence;/for;/region",
        "--filter",
        "AX.*|Dot",
        repeats=3,
    )
    assert Profile().calls() == {"R": 3, "R > AXPB": 3, "R > Dot": 3, "R > f": 3}
    assert Profile()["warnings"] == []
    assert "Only kernels that match: AX.*|Dot" in done.stderr


@pytest.mark.parametrize(
    "content",
    [
        b"AX(.*)\nDot\n",
        b"\xef\xbb\xbfAX(.*)\r\n\r\nDot\r\n",
        b"AX(.*)  \t\rDot",
        b"\n \nAX(.*)\fDot \n\n",
    ],
)
def test_filter_files_as_people_save_them(ks, content):
    Path("kernels.lst").write_bytes(content)
    done = ks.replay_into(
        f"{FILTER};libkscope.so",
        KERNELS + "for|1|;/for",
        env=SAVE | {"KOKKOSP_KERNEL_FILTER": "kernels.lst"},
    )
    assert list(Profile().calls()) == ["AXPB", "Dot"]
    assert (
        "KokkosP: Filter [AX(.*)]\nKokkosP: Filter [Dot]\nKokkosP: Kernel Filtering is enabled\n"
        in done.stdout
    )


def test_a_bad_pattern_names_file_and_line_and_the_job_runs_on(ks):
    Path("kernels.lst").write_bytes(b"Dot\r\n\r\nAX(\r\n" + b"x" * 70000 + b"\nother")
    done = ks.replay(KERNELS, "--filter-file=kernels.lst")
    assert "kernels.lst:3: missing closing parenthesis" in done.stderr
    assert list(Profile().calls()) == ["Dot", "other"]
    assert "--filter: missing closing" in ks.replay(KERNELS, "--filter=AX(", status=125).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "cannot read kernels.lst"), ("Dot".encode("utf-16"), "UTF-16"), (b"\n", "")],
)
def test_an_unusable_filter_file_passes_everything(ks, content, message):
    if content:
        Path("kernels.lst").write_bytes(content)
    done = ks.replay_into(
        f"{FILTER};libkscope.so", KERNELS, env=SAVE | {"KOKKOSP_KERNEL_FILTER": "kernels.lst"}
    )
    assert message in done.stderr
    assert len(Profile().calls()) == 4


def test_a_filter_governs_all_our_tools_and_the_others_that_follow_it(ks, other):
    Path("kernels.lst").write_text("AX(.*)\nDot\n")
    libraries = f"libkp_kernel_logger.so;{other('a')};{FILTER};{other('b')}"
    done = ks.load_into(
        libraries, ks.program("play"), "everything", env={"KOKKOSP_KERNEL_FILTER": "kernels.lst"}
    )
    assert len(set(kernels_heard(done, "a"))) > 1
    assert set(kernels_heard(done, "b")) == {"AXPB"}
    assert done.stdout.count("Executing parallel-") == 10
    assert "region outer" in heard(done, "b")


def test_a_rejected_kernel_is_not_fenced(ks):
    stream = f"for|{HIP}|k;queue|1;/for;region|R;for|{HIP}|no;queue|1;/for;mark|m;exit|0"
    assert ks.replay(stream, "--filter=k", env=TELL_WAITS).stdout.split() == ["waited"]


@pytest.mark.parametrize("library", ["libkp_kokkos_sampler.so", "kp_sampler.so"])
def test_the_sampler_skips_within_each_label(ks, other, library):
    done = ks.load_into(
        f"{library};{other('a')}",
        ks.program("play"),
        "everything",
        env=SAVE | {"KOKKOS_TOOLS_SAMPLER_SKIP": 1},
    )
    assert kernels_heard(done, "a").count("AXPB") == 3
    assert Profile().node("outer", "Dot")["calls"] == 3


def test_a_negative_skip_passes_everything(ks):
    ks.replay_into(
        "kp_sampler.so;libkscope.so", KERNELS, env=SAVE | {"KOKKOS_TOOLS_SAMPLER_SKIP": -1}
    )
    assert len(Profile().calls()) == 4


def test_random_sampling_repeats_with_its_seed(ks):
    def sampled(**variables):
        done = ks.replay_into(
            "kp_sampler.so;libkscope.so", KERNELS, repeats=4000, env=SAVE | variables
        )
        return list(Profile().calls().values()), done.stderr

    first, report = sampled(
        KOKKOS_TOOLS_SAMPLER_PROB=25, KOKKOS_TOOLS_SAMPLER_SKIP=7, KOKKOS_TOOLS_RANDOM_SEED=5
    )
    assert all(900 < calls < 1100 for calls in first)
    assert "25% at random, seed 5" in report
    assert (
        sampled(KSCOPE_SAMPLE_PERCENT=25, KSCOPE_SEED=5)[0]
        == first
        != sampled(KSCOPE_SAMPLE_PERCENT=25, KSCOPE_SEED=6)[0]
    )
    assert re.search(r"10% at random, seed \d+", sampled()[1])


def test_the_sampler_leaves_the_programs_random_numbers_alone(ks):
    ks.execute(
        ks.program("hostile"), "manners", env={"KSCOPE_SAMPLE_PERCENT": 50, "KSCOPE_SEED": 1}
    )


def test_our_filter_stands_in_for_upstreams(ks, other, tmp_path):
    theirs = shutil.copy(other("b"), tmp_path / FILTER)
    Path("kernels.lst").write_text("Dot\n")
    variables = {
        "KOKKOS_TOOLS_LIBS": f"{theirs};{other('a')}",
        "KOKKOSP_KERNEL_FILTER": "kernels.lst",
    }
    assert kernels_heard(ks.replay(KERNELS, env=variables), "a") == ["Dot"]


def test_relative_paths_survive_a_change_of_directory(ks, other):
    shutil.copy(other("a"), "mine.so")
    Path("kernels.lst").write_text("AXPB\n")
    done = ks.run(
        "--with=./mine.so",
        "--filter-file=kernels.lst",
        "sh",
        "-c",
        f"cd /; {ks.program('play')} everything",
    )
    assert set(kernels_heard(done, "a")) == {"AXPB"}


def test_the_launcher_adopts_a_tool_on_the_programs_command_line(ks, other):
    done = ks.run(ks.program("play"), f"--kokkos-tools-library={other('a')}", "everything")
    assert kernels_heard(done, "a").count("AXPB") == Profile().node("outer", "AXPB")["calls"] == 5


def test_labels_survive_the_fences_when_no_tree_is_kept(ks, other):
    done = ks.replay_into(f"libkp_hwm.so;{other('fencing')}", "region|R;for|1|k;/for;/region")
    assert heard(done, "fencing")[1:-1] == ["region R", "for k 300", "/for 300", "/region"]


def test_the_sampler_misses_no_rare_kernel(ks):
    ks.replay("for|1|once; /for" + "; for|1|often; /for" * 12, "--sample-skip=10")
    assert Profile().calls() == {"once": 1, "often": 2}
