"""The Spack recipe, run with stand-ins for Spack."""

import platform
import re
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from support import ROOT


class StandInSpec:
    """A Spack spec with these variants on, whose CUDA is under `prefix` and whose RAJA is C++20."""

    def __init__(self, chosen, prefix):
        self.chosen, self.prefix = set(chosen), prefix

    def satisfies(self, condition):
        return condition == "cxxstd=20" or condition.removeprefix("+") in self.chosen

    def __contains__(self, package):
        return package == "cuda" and "cupti" in self.chosen

    def __getitem__(self, package):
        return self


class StandInCMakePackage:
    def __init__(self, chosen, prefix=None):
        self.spec = StandInSpec(chosen, prefix)

    def define(self, option, value):
        return f"-D{option}={('OFF', 'ON')[value] if isinstance(value, bool) else value}"

    def define_from_variant(self, option, variant):
        return self.define(option, variant in self.spec.chosen)


@pytest.fixture
def recipe(ks, monkeypatch):
    """Its class, and its variants' descriptions."""
    if ks.sanitizers:
        pytest.skip("the recipe does not depend on the build")
    directives = Mock(["depends_on", "license", "requires", "variant", "version"])
    monkeypatch.setitem(sys.modules, "spack.package", directives)
    cmake = SimpleNamespace(CMakePackage=StandInCMakePackage)
    monkeypatch.setitem(sys.modules, "spack_repo.builtin.build_systems.cmake", cmake)
    names = runpy.run_path(str(ROOT / "packaging/spack_repo/kscope/packages/kscope/package.py"))
    calls = directives.variant.call_args_list
    return names["Kscope"], {call.args[0]: call.kwargs["description"] for call in calls}


# What Spack would install, as far as CMake looks.
STAND_IN_FILES = f"""cuda/include/cuda.h cuda/include/cupti.h cuda/lib64/libcupti.so
    cuda/include/nvml.h cuda/lib64/stubs/libnvidia-ml.so cuda/include/nvtx3/nvToolsExt.h
    rest/include/pcre2.h rest/lib/libpcre2-8.so rest/include/zlib.h rest/lib/libz.so
    rest/include/elfutils/libdwfl.h rest/lib/libdw.so rest/include/otf2/otf2.h rest/lib/libotf2.so
    rest/include/elfutils/libdw.h rest/include/libunwind.h rest/lib/libunwind-{platform.machine()}.so
    rest/include/papi.h rest/lib/libpapi.so rest/lib/libcaliper.so
    rest/include/rocm_smi/rocm_smi.h rest/lib/librocm_smi64.so rest/include/camp/camp.hpp
    rest/include/RAJA/config.hpp rest/include/RAJA/util/PluginStrategy.hpp"""


def test_each_spack_variant_switches_the_part_that_it_describes(ks, recipe):
    package, variants = recipe
    assert package.git == ROOT.as_uri()
    for file in map(Path, STAND_IN_FILES.split()):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    cuda = Path("cuda").resolve()

    def configure(chosen):
        words = [
            f"-DCMAKE_PREFIX_PATH={Path('rest').resolve()}",
            *package(chosen, cuda).cmake_args(),
        ]
        done = ks.execute(
            "cmake", "-S", ROOT, "-B", "b", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *words
        )
        assert "not used" not in done.stderr
        return done.stdout

    with_none, with_all = configure([]), configure(variants)
    parts = {option: part for part, option in re.findall(r"off  (.*): (\w+) is OFF", with_none)}
    assert len(variants) > 5
    for variant, description in variants.items():
        changes = set(package([variant], cuda).cmake_args()) - set(package([]).cmake_args())
        (option,) = re.findall(r"-D(\w+)=ON", " ".join(changes))
        assert parts[option].lower() in description.lower()
        assert f"  on   {parts[option]}\n" in with_all

    cache = Path("b/CMakeCache.txt").read_text()
    assert f"KSCOPE_CUPTI_INCLUDE:PATH={cuda}/" in cache
    assert re.search(r"\+\+2[0a] .*raja\.library", Path("b/compile_commands.json").read_text())
    # Only these may come from outside Spack, since they need at most a compiler's header.
    unasked = set(re.findall(r"KSCOPE_ENABLE_(\w+):\w+=AUTO", cache))
    assert unasked == {"OPENMP", "OPENACC", "ROCPROFILER", "XPTI"}
    assert set(re.findall(r"(KSCOPE_\w+)=", " ".join(package([]).cmake_args()))) == set(parts)
