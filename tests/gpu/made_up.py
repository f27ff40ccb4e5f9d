"""Running tests/programs/gpu/runtime_script on the stand-in for a vendor's runtime."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import ROOT, Profile, said

SOURCES = ROOT / "tests/programs/gpu"


@dataclass
class Played:
    profile: Profile
    report: str
    lines: list  # kscope's own, but for those that every run has
    fences: int
    kernels: int


def remarks(done):
    return [line for line in said(done) if " ran for " not in line and "saved" not in line]


def play(ks, command, script, flags, env):
    done = ks.run(*flags, *command, *(step.strip() for step in script.split(";")), env=env)
    fences, kernels = map(int, (done.stdout or "0 0").split())
    return Played(Profile(), done.stderr, remarks(done), fences, kernels)


def assert_fenced(played, reason, microseconds, label="k"):
    """One line gives the reason, and the label has at least the time that its kernels took."""
    (line,) = played.lines
    assert reason in line
    assert "timing with fences" in line
    assert played.profile["timing"] == "fence"
    node = played.profile.node(label)
    assert node.get("device_time", node["time"]) > 0.999e-6 * microseconds


def given(variable, what):
    """The folders in a variable, for the tests that need a vendor's real files."""
    folders = [Path(folder) for folder in os.environ.get(variable, "").split(":") if folder]
    return folders or pytest.skip(f"{variable} does not name {what}")


def check_declarations(ks, source, *flags):
    ks.execute("c++", "-std=c++2b", "-fsyntax-only", f"-I{ROOT}/src", *flags, SOURCES / source)
