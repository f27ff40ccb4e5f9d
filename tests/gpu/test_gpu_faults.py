"""Planted faults and their mended twins, on a real NVIDIA GPU."""

import json
import shutil

import pytest


@pytest.mark.parametrize(
    ("fault", "code", "named"),
    [
        ("layout", "uncoalesced", "'rows'"),
        ("spills", "register-spills", "'mix'"),
        ("small-grid", "small-grid", "'stride'"),
        ("pageable", "pageable-copies", "result [Host] <- x [Cuda]"),
        ("thrashing", "unified-thrashing", "'field'"),
        ("read-back", "read-back", "'norm'"),
        ("allocation", "gpu-waits-for-allocation", "'scratch'"),
        ("host-code", "gpu-waits-for-host", "tabulate_source"),
    ],
)
def test_the_fault_comes_first_and_its_twin_gets_no_finding(ks, fault, code, named):
    if not shutil.which("nvidia-smi"):
        pytest.skip("there is no NVIDIA GPU")
    program = ks.program("gpu/gpu_faults", "a Kokkos with CUDA")

    def findings(*words):
        ks.run(*(["--tools=+gpu-counters"] if fault == "layout" else []), program, fault, *words)
        return json.loads(ks("report", "p.json", "--format", "answers").stdout)["findings"]

    first = findings()[0]
    assert (first["code"], named in first["evidence"]) == (code, True)
    assert findings("mended") == []
