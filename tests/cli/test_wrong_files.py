"""A file that is given to the wrong command gets the right one's name."""

from pathlib import Path

import pytest
from support import ROOT, write_profile

STORED = ROOT / "tests/stored"
PROFILE, TRACE, CACHE = (min(STORED.glob(f"{kind}-1*")) for kind in ("profile", "trace", "tuning"))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["report", TRACE], "kscope timeline"),
        (["diff", PROFILE, TRACE], "kscope timeline"),
        (["study", PROFILE, TRACE], "kscope timeline"),
        (["assert", TRACE, "limits"], "kscope timeline"),
        (["assert", "limits", PROFILE], "the budgets come second"),
        (["timeline", PROFILE], "kscope report"),
        (["top", PROFILE], "kscope report"),
        ([PROFILE], "kscope report"),
        (["report", CACHE], "--tune-cache"),
    ],
)
def test_stored_files(ks, words, advice):
    (said,) = ks(*words, status=2).stderr.splitlines()
    assert advice in said


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["timeline", TRACE], "is a timeline"),
        (["report", PROFILE, "--format=html"], "is a page"),
        (["report", PROFILE, "--format=answers"], "give the profile"),
        (["diff", PROFILE, PROFILE, "--format=json"], "output of kscope diff"),
        (["study", "a.json", "b.json", "--format=json"], "output of kscope study"),
    ],
)
def test_outputs(ks, words, advice):
    for name, threads in (("a", 1), ("b", 2)):
        write_profile(
            f"{name}.json",
            [(None, "for", "k", 1, 5, 5)],
            run_id=name,
            workers=threads,
            complete=True,
        )
    ks(*words, "-o", "out.json")
    assert advice in ks("report", "out.json", status=2).stderr


def test_a_pipe_is_not_read_twice(ks):
    assert "ran for" in ks("report", "/dev/stdin", input=Path(PROFILE).read_text()).stdout
