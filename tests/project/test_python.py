"""The Python package, installed with pip beside the real pandas, Hatchet and Thicket."""

import os
import re

import pytest
from support import ROOT


def test_the_package_has_the_commands_version(ks):
    (version,) = re.findall(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.M)
    assert ks("--version").stdout == f"kscope {version}\n"


def test_as_installed(ks):
    python = os.environ.get("PYTHON_WITH_KSCOPE")
    if not python or ks.sanitizers:
        pytest.skip(
            "pandas, Hatchet and Thicket are large: scripts/test --all tests with them once"
        )
    done = ks.execute(
        *(
            python,
            "-B",
            "-m",
            "pytest",
            "-q",
            "--tb=short",
            "--disable-warnings",
            "-p",
            "no:cacheprovider",
        ),
        *(ROOT / "tests/project/installed_package.py", f"--build={ks.build}"),
        env={"PYTHONPATH": "", "PATH": f"{ks.command.parent}:{os.environ['PATH']}"},
        status=None,
    )
    assert done.returncode == 0, done.stdout
