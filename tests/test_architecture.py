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
    "tools/tools.def": "tools/tool.c",
    "tools/meters/probes.def": "tools/meters/probes.c",
    "report/formats.def": "report/formats.c",
}


def folders_by_page():
    """For each folder of the page's table, those that it may include."""
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", PAGE, re.MULTILINE)
    order = [folder for folder, _ in rows]
    allowed = {}
    for place, (folder, words) in enumerate(rows):
        named = set(re.findall(r"\w+", words)) & set(order)
        above = set(order[:place])
        is_inverse = words.strip().startswith(("The above", "All but"))
        allowed[folder] = {folder} | (above - named if is_inverse else named)
    return allowed


def test_includes_point_one_way():
    allowed = folders_by_page()
    assert set(allowed) == {path.name for path in SOURCE.iterdir() if path.is_dir()}
    wrong = [
        (path.relative_to(SOURCE), folder)
        for path in SOURCE.rglob("*.[ch]")
        for folder in re.findall(r'#include "(\w+)/', path.read_text())
        if folder not in allowed[path.relative_to(SOURCE).parts[0]]
    ]
    assert wrong == []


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
        shutil.copy(SOURCE / table, table)
        with Path(table).open("a") as rows:
            rows.write(f"{row}\n")
    ks.execute(
        *("cc", "-shared", "-fPIC", "-Wall", "-Werror", "-D_GNU_SOURCE", "-I.", f"-I{SOURCE}"),
        *(
            '-DKS_CHOSEN_TOOLS="tools/tools.def"',
            "-Wl,-u,kokkosp_init_library",
            "-o",
            "libkscope.so",
        ),
        *(name for _, name, _, _ in EXAMPLES),
        *(SOURCE / reader for reader in READERS.values()),
        *(SOURCE / "tools/linked_plugins.c", ks.build / "lib/libkscope.a", "-lm"),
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
