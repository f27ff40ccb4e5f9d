"""A profile whose folder is gone by the end of the run."""

from pathlib import Path

import pytest
from support import Profile


def run_in_vanishing_folder(ks, temporary, ending="true", **options):
    Path("gone").mkdir()
    env = {"HELPER": f"rmdir {Path('gone').resolve()}; {ending}", "TMPDIR": temporary}
    return ks.run(ks.program("opener"), "kernel", "helper", env=env, cwd="gone", **options)


def test_it_goes_to_the_working_folder(ks):
    Path("gone").mkdir()
    env = {"HELPER": "rmdir gone"}
    done = ks("run", "-q", "-o", "gone/p.json", ks.program("opener"), "kernel", "helper", env=env)
    (path,) = Path().glob("kscope-opener-*.json")
    assert f"saved the profile as {path.resolve()}" in done.stderr
    assert Profile(path).calls() == {"work": 1}


def test_or_else_to_the_temporary_folder(ks):
    done = run_in_vanishing_folder(ks, Path.cwd())
    (path,) = Path().glob("kscope-opener-*.json")
    assert f"saved the profile as {path.resolve()}" in done.stderr


@pytest.mark.parametrize(("ending", "status"), [("true", 0), ("kill -9 $PPID", 137)])
def test_or_else_the_arena_is_kept(ks, ending, status):
    done = run_in_vanishing_folder(ks, Path("absent").resolve(), ending, status=status)
    assert "kscope report recovers it" in done.stderr
    ks("report")
    assert Profile().calls() == {"work": 1}
    assert Profile()["complete"] == (status == 0)
    ks("report", status=2)
