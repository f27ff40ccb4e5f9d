"""What the tests share: running the build's programs, and reading profiles by path."""

import csv
import io
import json
import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
STREAMS = ROOT / "bench/streams"
FAULTS = ROOT / "tests/faults"
CUDA, HIP, SYCL = 2 << 24 | 1, 3 << 24 | 1, 7 << 24 | 1
# Makes the replayer print "waited" whenever a fence of the tool finds queued work.
TELL_WAITS = {"REPLAY_TELLS_WAITS": 1}
PLUGINS_NEED = {
    "cupti": "the CUDA toolkit",
    "dw": "elfutils",
    "events": "PAPI and libpfm",
    "itt": "ittnotify, from VTune or conda-forge's ittapi-static",
    "nvml": "nvml.h",
    "nvtx": "NVTX 3, from the CUDA toolkit or conda-forge's cuda-nvtx-dev",
    "otf2": "OTF2",
    "papi": "PAPI 6 or later",
    "pcre2": "PCRE2",
    "units": "elfutils",
    "rocm_smi": "ROCm SMI",
    "rocprofiler": "KSCOPE_ENABLE_ROCPROFILER",
    "xpti": "KSCOPE_ENABLE_XPTI",
    "unwind": "libunwind",
    "zlib": "zlib",
}


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def strict_json(text):
    return json.loads(text, parse_constant=refuse_constant)


class Profile(dict):
    def __init__(self, path="p.json"):
        super().__init__(strict_json(Path(path).read_text(encoding="utf-8")))
        self.paths = []
        for node in self["nodes"]:
            above = () if node["parent"] is None else self.paths[node["parent"]]
            self.paths.append((*above, node["name"]) if len(above) < 50 else above)

    @staticmethod
    def read(path):
        return strict_json(Path(path).read_text(encoding="utf-8"))

    def write(self, path, **changes):
        Path(path).write_text(json.dumps(self | changes))
        return path

    def table(self, name):
        table = self["tables"].get(name, {"columns": [], "rows": []})
        return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]

    def node(self, *path):
        (found,) = (n for n, p in zip(self["nodes"], self.paths, strict=True) if p == path)
        return found

    def calls(self):
        return {" > ".join(p): n["calls"] for n, p in zip(self["nodes"], self.paths, strict=True)}

    def space(self, name):
        (found,) = (space for space in self["memory"] if space["space"] == name)
        return found

    def warnings(self):
        return {(w["code"], w["name"]): w["count"] for w in self["warnings"]}


def write_stream(text, name="test.events"):
    """Events as in the stream files, but with '|' for a tab and ';' for a line break."""
    lines = (line.strip().replace("|", "\t") for line in text.replace(";", "\n").splitlines())
    Path(name).write_text("\n".join(lines) + "\n", errors="surrogateescape")
    return Path(name).resolve()


def write_profile(path, nodes, **members):
    """A profile from rows of (parent, kind, name, calls, time, self, other members)."""
    keys = ("parent", "kind", "name", "calls", "time", "self")
    rows = [dict(zip(keys, row, strict=False)) | (row[6] if row[6:] else {}) for row in nodes]
    base = {"format": "kscope-profile", "version": 1, "run_id": "r", "elapsed": 10, "nodes": rows}
    Path(path).write_text(json.dumps(base | members))
    return path


def table(**columns):
    """A profile's table from its columns."""
    return {"columns": list(columns), "rows": list(zip(*columns.values(), strict=True))}


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def rows(text, title):
    """The rows of a report's table with this title, with runs of spaces as one."""
    table = text.split(f"  {title}\n")[1].split("\n\n")[0]
    return [" ".join(line.split()) for line in table.splitlines()]


class Session:
    def __init__(self, build, sanitizers):
        self.build = build
        self.sanitizers = sanitizers
        self.command = build / "bin/kscope"
        self.library = build / "lib/libkscope.so"
        self.replayer = build / "bench/replay"

    def built(self, path, needs):
        if not (self.build / path).exists():
            pytest.skip(f"{path} was not built: it needs {needs}")
        return self.build / path

    def found_caliper(self):
        return "KSCOPE_CALIPER_LIBRARY:FILEPATH=/" in (self.build / "CMakeCache.txt").read_text()

    def plugin(self, name):
        return self.built(f"lib/kscope/{name}.so", PLUGINS_NEED[name])

    def program(self, name, needs="a C++ compiler and Kokkos"):
        return self.built(f"tests/programs/{name}", needs)

    def back_end(self, on_host=False):
        """Kokkos's own name for the execution space that the test programs use."""
        default, host = self.execute(self.program("play"), "back-ends").stdout.split()
        return host if on_host else default

    def execute(self, *words, status=0, env=None, **options):
        done = subprocess.run(
            [str(word) for word in words],
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            **{"capture_output": True, "encoding": "utf-8", "timeout": 120} | options,
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def __call__(self, *words, **options):
        return self.execute(self.command, *words, **options)

    def run(self, *words, **options):
        """kscope run, saving p.json."""
        return self("run", "-o", "p.json", *words, **options)

    def replay(self, stream, *flags, repeats=1, **options):
        stream = stream if isinstance(stream, Path) else write_stream(stream)
        return self.run(*flags, self.replayer, "-", stream, repeats, **options)

    def replay_into(self, libraries, stream, repeats=1, **options):
        """Without the launcher. Bare library names are those of the build."""
        stream = stream if isinstance(stream, Path) else write_stream(stream)
        return self.execute(self.replayer, self.libraries(libraries), stream, repeats, **options)

    def answers(self, *paths):
        return strict_json(self("report", *(paths or ["p.json"]), "--format", "answers").stdout)

    def timeline(self, *traces):
        """The events of the traces, by way of Chrome's format."""
        self("timeline", *(traces or ["t.trace"]), "-o", "timeline.json")
        return strict_json(Path("timeline.json").read_text(encoding="utf-8"))["traceEvents"]

    def libraries(self, names):
        return ";".join(str(self.build / "lib" / name) for name in str(names).split(";"))

    def load_into(self, libraries, *words, env=None, **options):
        """A real Kokkos program without the launcher."""
        value = self.libraries(libraries)
        both = {"KOKKOS_TOOLS_LIBS": value, "KOKKOS_PROFILE_LIBRARY": value}
        return self.execute(*words, env=both | (env or {}), **options)


def marked_line(source, mark):
    """The number of the line of a test program whose comment is "line: MARK"."""
    lines = (ROOT / "tests/programs" / source).read_text().splitlines()
    (number,) = (i + 1 for i, line in enumerate(lines) if line.endswith(f"line: {mark}"))
    return number


def named(items, name, key="name"):
    (found,) = (item for item in items if item[key] == name)
    return found


def said(done):
    """kscope's own lines on standard error."""
    return [line for line in done.stderr.splitlines() if line.startswith("kscope:")]


def until(condition):
    """Its first true value. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def limited(what, most):
    """A preexec_fn that puts a resource limit on the child."""
    return lambda: resource.setrlimit(what, (most, most))


def live_folders(run_id):
    return list(Path(os.environ["KSCOPE_LIVE_DIR"]).glob(f"kscope-{os.geteuid()}-{run_id}"))


def fresh_run_id():
    return os.urandom(4).hex()


# Labels that some format would take for its own syntax, and how they are shown.
ODD_LABELS = ['say "hi", \\N', "=1+1", "a => b's", "</svg>&amp;", "bell\x07", "bad\udcff"]
ODD_SHOWN = [*ODD_LABELS[:4], "bell\\x07", "bad\\xff"]


def odd_stream():
    text = "".join(f"for\t1\t{label}\n/for\n" for label in ODD_LABELS)
    Path("odd.events").write_text(text, errors="surrogateescape")
    return Path("odd.events").resolve()


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def frames_of(events):
    return [event for event in events if event["ph"] == "X"]
