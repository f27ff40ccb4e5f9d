"""Starting jobs with each real MPI, on this machine's loopback alone."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

VARIABLES = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_odls_base_sigkill_timeout": "1",
    "HYDRA_IFACE": "lo",
    "HYDRA_LAUNCHER": "fork",
    "UCX_TLS": "self,posix",
    "OMP_NUM_THREADS": "1",
    "ASAN_OPTIONS": "detect_leaks=0",  # the MPI libraries' own
}


@dataclass
class Mpi:
    launcher: str
    program: Path
    kscope: Path

    def job(self, ranks, *words):
        return [self.launcher, "-np", ranks, *words]

    def profiled(self, ranks, *words):
        """A kscope run on each rank, saving p.json."""
        return self.job(ranks, self.kscope, "run", "-o", "p.json", *words)


def find_mpi(ks, monkeypatch, flavour):
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    launcher = shutil.which(f"mpirun.{flavour}")
    if not launcher:
        pytest.skip(f"mpirun.{flavour} is not installed")
    package = "ompi-c" if flavour == "openmpi" else flavour
    return Mpi(launcher, ks.program(f"ranks_{package}", f"Kokkos and {flavour}"), ks.command)
