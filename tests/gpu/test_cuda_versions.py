"""One plug-in for every CUDA, from made-up libraries whose CUPTI only tells which one it is."""

import re
import shutil
from pathlib import Path

import pytest
from support import CUDA, ROOT, said

NEEDED = re.findall(r"X\((\w+)\)", (ROOT / "src/gpu/cuda/cuda_plugin.h").read_text())


def build(ks, path, prefix, **bodies):
    """The functions with the prefix that have no body fail."""
    failing = {name: "() { return 1; }" for name in NEEDED if re.match(prefix, name)}
    functions = [f"int {name}{body}" for name, body in (failing | bodies).items()]
    Path("f.c").write_text("\n".join(["#include <stdlib.h>", *functions]))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    ks.execute("cc", "-shared", "-fPIC", "f.c", "-o", path, f"-Wl,-soname,{Path(path).name}")


def giving(value):
    return f"(int *out) {{ *out = {value}; return 0; }}"


def test_the_programs_own_cupti_is_opened(ks):
    ks.plugin("cupti")
    if ks.sanitizers or shutil.which("nvidia-smi"):
        pytest.skip("made-up libraries cannot come before a sanitizer or a real driver")
    from_variable = giving('atoi(getenv("VERSION"))')
    build(ks, "driver/libcuda.so.1", "cu[A-Z]", cuDriverGetVersion=giving(12040))
    build(ks, "toolkit/lib64/libcudart.so", "none", cudaRuntimeGetVersion=from_variable)
    for version in ("11.8", "12", "13"):
        tells = f'(int code, char **out) {{ *out = "I am {version}"; return 0; }}'
        path = f"toolkit/extras/CUPTI/lib64/libcupti.so.{version}"
        build(ks, path, "cupti", cuptiGetResultString=tells)

    def opened(**variables):
        variables["LD_LIBRARY_PATH"] = Path("driver").resolve()
        lines = said(ks.replay_into(ks.library, f"for|{CUDA}|k;/for", env=variables))
        return re.findall(r"CUPTI is not available \(I am (.*)\); timing", "\n".join(lines))

    runtime = Path("toolkit/lib64/libcudart.so").resolve()
    found = [opened(LD_PRELOAD=runtime, VERSION=version) for version in (11080, 12000, 13000)]
    assert found == [["11.8"], ["12"], ["13"]]
    assert opened(CUDA_HOME=Path("toolkit").resolve()) == ["12"]  # a static runtime: the driver's
