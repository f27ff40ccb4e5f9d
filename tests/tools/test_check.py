"""The check tool: each fault planted, and each near miss silent."""

import signal
import subprocess

import pytest
from support import CUDA, STREAMS, Profile

CLEAN = "kscope: check found no faults"
FREE_FENCE = "fence|1|HostSpace::impl_deallocate before free;/fence"


def faults():
    return {
        (code.removeprefix("check-"), name): count
        for (code, name), count in Profile().warnings().items()
        if code.startswith("check-")
    }


def check(ks, stream, *flags, **options):
    return ks.replay(stream, "--tools", "check", *flags, **options).stderr


def test_memory_in_a_kernel_is_told_once_and_counted(ks):
    stream = "region|A;for|1|k;alloc|Host|4096|8|v;free|Host|4096|8|v;/for;/region"
    said = check(ks, stream, repeats=3)
    assert faults() == {
        ("allocation-in-kernel", "v in A > k"): 3,
        ("free-in-kernel", "v in A > k"): 3,
    }
    assert said.count("kscope: check-allocation-in-kernel: ") == 1
    assert "check found 6 faults: 3 allocation-in-kernel, 3 free-in-kernel" in said


def test_a_kernel_that_the_filter_leaves_out_is_checked(ks):
    check(ks, "for|1|k;alloc|Host|4096|8|v;/for;free|Host|4096|8|v", "--filter", "other")
    assert faults() == {("allocation-in-kernel", "v in k"): 1}


@pytest.mark.parametrize(("version", "count"), [("4.3.1", 0), ("4.4.0", 1), ("5.0.2", 1)])
def test_the_fence_before_a_free_is_a_fault_where_it_hangs(ks, version, count):
    check(ks, f"meta|Kokkos Version|{version};{FREE_FENCE};for|1|k;{FREE_FENCE};/for")
    assert [code for code, _ in faults()] == ["free-in-kernel"] * count


def test_a_flood_is_cut_short_and_hides_no_other_kind(ks):
    flood = "".join(f"modify|0|d{i};modify|1|d{i};" for i in range(300))
    said = check(ks, flood + "for|1|k;alloc|Host|4096|8|v;raise|9", status=137)
    assert said.count("kscope: check-dual-view: ") == 6
    assert "further places are only counted" in said
    assert "Kokkos 4.4 on: v in k\n" in said
    assert "check found 301 faults before the run ended early" in said


@pytest.mark.parametrize(
    ("stream", "found"),
    [
        ("region|A;alloc|Host|4096|8|v;/region", ("alive-at-finalize", "v in A")),
        ("region|A;for|1|k;region|B;/for;/region", ("unclosed-region", "B in A > k")),
        ("region|A;region|B;/region", ("unclosed-region", "A at the top level")),
        ("region|A;/region;/region", ("extra-pop", "after A at the top level")),
        ("region|A;modify|0|x_mirror;modify|1|x;/region", ("dual-view", "x in A")),
    ],
)
def test_a_planted_fault_names_label_and_path(ks, stream, found):
    said = check(ks, stream)
    assert faults() == {found: 1}
    assert f": {found[1]}\n" in said
    assert f"check found 1 fault: 1 {found[0]}" in said


@pytest.mark.parametrize(
    "stream",
    [
        "for|1|k;alloc|Host|4096|8|Kokkos::Serial::scratch_mem;free|Host|4096|8|[unlabeled];/for",
        f"reduce|{CUDA}|k;alloc|Cuda|4096|8|Kokkos::InternalScratchSpace;/reduce",
        f"for|{CUDA}|k;alloc|Cuda|4096|8|Kokkos::CudaSpace::TeamScratchMemory;/for",
        "region|A;alloc|Host|4096|8|v;for|1|k;/for;free|Host|4096|8|v;/region",
        "region|A;for|1|throws;/region",
        "modify|0|x_mirror;modify|0|x_mirror;sync|1|x;modify|1|x;modify|0|y",
        "alloc|Host|4096|8|x;modify|0|x;free|Host|4096|8|x;modify|1|x",
        "region|A;alloc|Host|4096|8|v;exit|0",
    ],
)
def test_a_near_miss_is_silent(ks, stream):
    assert CLEAN in check(ks, stream)


@pytest.mark.parametrize("name", ["muelu.0", "muelu.1", "kernels"])
def test_a_clean_run_says_so_in_one_line(ks, name):
    done = ks.replay_into("libkscope.so", STREAMS / f"{name}.events", env={"KSCOPE_TOOLS": "check"})
    assert done.stderr.splitlines()[:-1] == [CLEAN]  # the last is the replayer's


@pytest.mark.parametrize("rank", [0, 1])
def test_sparta_has_only_the_view_that_it_never_frees(ks, rank):
    check(ks, STREAMS / f"sparta.{rank}.events")
    assert faults() == {("alive-at-finalize", "particle:species at the top level"): 1}


def test_the_report_explains_a_fault_and_labels_stay_text(ks):
    said = ks.replay("alloc|Host|4096|8|a\x1b[2J", "--tools", "profile,check").stderr
    assert said.count("Warning check-alive-at-finalize (1 time): still allocated") == 1
    assert "\x1b" not in said


def test_real_programs_that_behave_are_clean(ks):
    for words in [ks.program("checks/mistakes")], [ks.built("examples/cg_solve", "Kokkos"), 8]:
        assert CLEAN + "\n" in ks.run("--tools", "check", *words).stderr


def test_a_real_view_alive_at_finalize(ks):
    program = ks.program("checks/mistakes")
    ks.run("--tools", "check", program, "leak", env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert faults() == {("alive-at-finalize", "kept in step"): 1}


def test_a_real_overlap_is_on_record_when_kokkos_ends_the_program(ks):
    done = ks.run("--tools", "check", ks.program("checks/mistakes"), "overlap", status=134)
    assert faults() == {("overlapping-copy", "line [Host] <- line [Host] in step"): 1}
    assert "line [Host] <- line [Host] in step" in done.stderr


def test_the_flags_of_a_dual_view_confirm_a_fault(ks):
    ks.run("--tools", "check", ks.program("checks/mistakes"), "dual")
    assert faults() == {("dual-view", "field in step"): 1}


@pytest.mark.parametrize(("mistake", "code"), [("allocate", "allocation"), ("free", "free")])
def test_the_message_comes_before_a_real_hang(ks, mistake, code):
    words = [ks.command, "run", "--tools", "check", ks.program("checks/mistakes"), mistake]
    with subprocess.Popen(words, stderr=subprocess.PIPE, encoding="utf-8") as job:
        try:
            message = next(line for line in job.stderr if line.startswith("kscope: check"))
        finally:
            job.send_signal(signal.SIGTERM)
            job.communicate(timeout=60)
    assert message.startswith(f"kscope: check-{code}-in-kernel: ")
    assert message.endswith(" in step > body\n")
