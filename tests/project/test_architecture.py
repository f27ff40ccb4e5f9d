"""What docs/architecture.md says about the source."""

import re
import shutil
from pathlib import Path

import pytest
from support import ROOT, Profile, write_stream

SOURCE = ROOT / "src"
PAGE = (ROOT / "docs/architecture.md").read_text()
EXAMPLES = re.findall(r"```c\n(// (\S+), and in (\S+): ([^\n]*)\n.*?)```", PAGE, re.DOTALL)
# The file that expands each table.
READERS = {
    "toolkit/tools.def": "toolkit/tool.c",
    "tools/meters/probes.def": "tools/meters/probes.c",
    "report/formats.def": "report/formats.c",
}


def includes():
    for path in SOURCE.rglob("*.[ch]*"):
        for header in re.findall(r'#include "(\w+/[^"]+)"', path.read_text()):
            yield path.relative_to(SOURCE), header


def test_includes_point_one_way():
    order = re.findall(r"^\| `(\w+)` \|", PAGE.split("\n## ")[0], re.MULTILINE)
    assert sorted(order) == sorted(path.name for path in SOURCE.iterdir() if path.is_dir())
    upwards = [
        (path, header)
        for path, header in includes()
        if order.index(header.split("/")[0]) > order.index(path.parts[0])
    ]
    assert upwards == []


def test_the_recorders_state_is_private():
    users = {path for path, header in includes() if header == "record/state.h"}
    assert {(path.parts[0], path.suffix) for path in users} == {("record", ".c")}


def test_tests_follow_the_layout():
    folders = {path.parent.name for path in (ROOT / "tests").rglob("test_*.py")}
    assert folders - {path.name for path in SOURCE.iterdir()} == {"project"}


def test_the_tables_that_the_page_names_exist():
    tables = re.findall(r"`([\w/]+\.def)`", PAGE)
    assert {SOURCE / table for table in tables} == set(SOURCE.rglob("*.def"))


def test_a_tool_a_meter_and_a_format_take_a_file_and_a_row_each(ks):
    if ks.sanitizers:
        pytest.skip("the library that this links would need the sanitizer's flags")
    assert {table for _, _, table, _ in EXAMPLES} == set(READERS)
    for text, name, table, row in EXAMPLES:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Path(table).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SOURCE / table, table)
        with Path(table).open("a") as rows:
            rows.write(f"{row}\n")
    ks.execute(
        *("cc", "-shared", "-fPIC", "-Wall", "-Werror", "-D_GNU_SOURCE", "-I.", f"-I{SOURCE}"),
        *(
            '-DKS_CHOSEN_TOOLS="toolkit/tools.def"',
            "-Wl,-u,kokkosp_init_library",
            "-o",
            "libkscope.so",
        ),
        *(name for _, name, _, _ in EXAMPLES),
        *(SOURCE / reader for reader in READERS.values()),
        *(SOURCE / "base/linked_plugins.c", ks.build / "lib/libkscope.a", "-lm"),
    )
    done = ks.execute(
        *(ks.replayer, "./libkscope.so", write_stream("region|r;fence|1|f;/fence;/region"), 3),
        env={
            "KSCOPE_TOOLS": "profile,fences",
            "KSCOPE_METERS": "thread-time",
            "KSCOPE_FORMAT": "calls",
            "KSCOPE_OUTPUT": "p.json",
        },
    )
    assert done.stderr.startswith("3 r\n3 f\n")
    assert Profile().node("r")["metrics"]["fences"] == 3
    assert Profile().node("r")["metrics"]["thread-time"] > 0
