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
    Path("f.c").write_text("".join(f"int {n}{body}\n" for n, body in (failing | bodies).items()))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    ks.execute("cc", "-shared", "-fPIC", "f.c", "-o", path, f"-Wl,-soname,{Path(path).name}")


def giving(value, kind="int"):
    return f"({kind} *out) {{ *out = {value}; return 0; }}"


@pytest.mark.parametrize(
    ("runtime", "driver", "outcome"),
    [
        (11080, 13000, "I am 11.8"),
        (12000, 13000, "I am 12"),
        (13000, 13000, "I am 13"),
        (None, 12040, "I am 12"),  # a static runtime
    ],
)
def test_the_programs_own_cupti_is_opened(ks, runtime, driver, outcome):
    ks.plugin("cupti")
    if ks.sanitizers or shutil.which("nvidia-smi"):
        pytest.skip("made-up libraries cannot come before a sanitizer or a real driver")
    build(ks, "driver/libcuda.so.1", "cu[A-Z]", cuDriverGetVersion=giving(driver))
    for version in ("11.8", "12", "13"):
        tells = f'(int code, char **out) {{ *out = "I am {version}"; return 0; }}'
        path = f"toolkit/extras/CUPTI/lib64/libcupti.so.{version}"
        build(ks, path, "cupti", cuptiGetResultString=tells)
    variables = {"LD_LIBRARY_PATH": Path("driver").resolve()}
    if runtime:
        build(ks, "toolkit/lib64/libcudart.so", "none", cudaRuntimeGetVersion=giving(runtime))
        variables["LD_PRELOAD"] = Path("toolkit/lib64/libcudart.so").resolve()
    else:
        variables["CUDA_HOME"] = Path("toolkit").resolve()
    done = ks.replay_into(ks.library, f"for|{CUDA}|k;/for", env=variables)
    assert f"kscope: CUPTI is not available ({outcome}); timing with fences instead" in said(done)
