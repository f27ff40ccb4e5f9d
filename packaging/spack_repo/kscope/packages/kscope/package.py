from pathlib import Path

from spack.package import depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage

# Each variant, named as its KSCOPE_ENABLE_ option: its default, what it gives and what it needs.
PARTS = {
    "pcre2": (True, "The kernel filter", "pcre2"),
    "zlib": (True, "Compressed timelines", "zlib-api"),
    "dw": (True, "Source lines for addresses", "elfutils"),
    "units": (True, "The compiler's flags of unoptimized kernels", "elfutils"),
    "unwind": (True, "Call stacks", "libunwind"),
    "otf2": (False, "OTF2 timelines", "otf2@3:"),
    "papi": (False, "The PAPI connector", "papi@6: +shared"),
    "cupti": (False, "CUDA device timing and cuda-api", "cuda@12:"),
    "nvml": (False, "gpu-monitor for NVIDIA", "cuda@12:"),
    "nvtx": (False, "The nvtx and nvtx-focused connectors", "cuda@12:"),
    "rocm_smi": (False, "gpu-monitor for AMD", "rocm-smi-lib +shared"),
    "raja": (False, "RAJA kernels", "raja +plugins"),
    "caliper": (False, "The library behind --with caliper", "caliper +shared +kokkos"),
}
# Left to itself, CMake would take these from the system, where Spack does not track them.
WITHOUT_VARIANT = ("ITT", "EVENTS", "SYSTEMTAP", "APEX")


class Kscope(CMakePackage):
    """The profiler, debugger and autotuner for Kokkos programs."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")
    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("jansson")
    requires("platform=linux")

    for part, (default, description, needs) in PARTS.items():
        variant(part, default=default, description=description)
        depends_on(needs, when=f"+{part}")

    def cmake_args(self) -> "list[str]":  # quoted, since Spack also runs on Python 3.6
        chosen = [self.define_from_variant(f"KSCOPE_ENABLE_{part.upper()}", part) for part in PARTS]
        off = [self.define(f"KSCOPE_ENABLE_{part}", False) for part in WITHOUT_VARIANT]
        if "cuda" in self.spec:
            chosen.append(self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix))
        if self.spec.satisfies("+raja") and self.spec["raja"].satisfies("cxxstd=20"):
            chosen.append(self.define("CMAKE_CXX_STANDARD", 20))  # the plug-in includes its headers
        return chosen + off
