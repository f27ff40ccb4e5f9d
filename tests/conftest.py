import os
from pathlib import Path

import pytest
from browser import Browser
from mpi_support import find_mpi
from page_support import Page
from support import Session


def pytest_addoption(parser):
    parser.addoption("--build", required=True, help="a build folder with KSCOPE_BUILD_TESTS=ON")
    parser.addoption("--sanitize", default="", help="the sanitizers that it was built with")


@pytest.fixture
def ks(request, tmp_path, tmp_path_factory, monkeypatch):
    """A clean environment in an empty working directory."""
    for name in list(os.environ):
        if name.startswith(("KSCOPE_", "KOKKOS", "SLURM_")) or name in ("COLUMNS", "NO_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OMP_PROC_BIND", "false")  # or Kokkos's OpenMP back end warns
    # GCC's LeakSanitizer crashes on some thread-local blocks of libraries that were opened late.
    if request.config.getoption("--sanitize"):
        monkeypatch.setenv("ASAN_OPTIONS", "intercept_tls_get_addr=0")
    # Or one test would recover the killed runs of another, and list its running ones.
    monkeypatch.setenv("KSCOPE_LIVE_DIR", str(tmp_path_factory.mktemp("live")))
    build = Path(request.config.getoption("--build")).resolve()
    monkeypatch.chdir(tmp_path)
    return Session(build, request.config.getoption("--sanitize"))


@pytest.fixture(params=["openmpi", "mpich"])
def mpi(request, ks, monkeypatch):
    return find_mpi(ks, monkeypatch, request.param)


@pytest.fixture(scope="module")
def browser(request, tmp_path_factory):
    if request.config.getoption("--sanitize"):
        pytest.skip("Chromium sees the same files in the build without sanitizers")
    opened = Browser(tmp_path_factory.mktemp("chromium"))
    yield opened
    opened.close()


@pytest.fixture
def page(ks, browser):
    browser.send("Network.enable")
    browser.send("Log.enable")
    opened = Page(ks, browser)
    yield opened
    assert opened.complaints() == []


@pytest.fixture
def apex(ks):
    def run(flags, *words, **options):
        flags = [
            f"--apex:{flag}" if flag[0].isalpha() else flag.lstrip("=") for flag in flags.split()
        ]
        return ks.execute(ks.build / "bin/apex_exec", *flags, *words, **options)

    return run
