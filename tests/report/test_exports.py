"""Layouts for other people's tools."""

from xml.etree import ElementTree

import pytest
from support import STREAMS, installed, strict_json, write_profile

ODD = ['say "hi" \\N', "a;b", "&lt;x> =1", "\x1b"]
SHOWN = ['say "hi" \\N', "a;b", "&lt;x> =1", "\\x1b"]
TREE = [
    (None, "region", "solve", 2, 8, 1),
    (0, "for", "axpy", 20, 4, 4),
    (0, "region", "inner", 4, 3, 2.996),
    (2, "fence", "tiny", 2, 0.004, 0.004),
    (None, "section", "all", 2, 9, 9),
]


def export(ks, layout, nodes=TREE):
    return ks("report", write_profile("p.json", nodes, ranks=2), "--format", layout).stdout


def odd_kernels():
    return [(None, "for", name, 1, 4 - index, 4 - index) for index, name in enumerate(ODD)]


def test_folded_stacks_add_up_to_the_mean_rank(ks):
    assert (
        export(ks, "folded") == "solve 500000000\nsolve;axpy 2000000000\nsolve;inner 1500000000\n"
    )
    assert "a\\x3bb 1500000000\n" in export(ks, "folded", odd_kernels())


def test_a_very_deep_tree_keeps_its_time(ks):
    chain = [
        (index - 1 if index else None, "region", "r", 1, 8, 8 * (index == 999))
        for index in range(1000)
    ]
    assert export(ks, "folded", chain) == ";".join(["r"] * 256) + " 4000000000\n"


def test_graphviz_draws_the_tree_with_labels_as_text(ks):
    installed("dot")

    def drawn(nodes):
        picture = ElementTree.fromstring(
            ks.execute("dot", "-Tsvg", input=export(ks, "dot", nodes)).stdout
        )
        return [text.text for text in picture.iterfind(".//{*}text")], len(
            picture.findall(".//{*}g[@class='edge']")
        )

    texts, edges = drawn(TREE)
    assert (texts[:3], edges) == (["solve", "region, 2 calls", "4.00 s, 40.0%"], 2)
    assert drawn(odd_kernels())[0][::3] == SHOWN


def test_the_layout_for_hatchet(ks):
    (solve,) = strict_json(export(ks, "hatchet"))
    assert solve["metrics"] == {"time": 0.5, "time (inc)": 4, "calls": 2}
    assert [(child["frame"], child["children"]) for child in solve["children"]] == [
        ({"name": "axpy", "type": "for"}, []),
        ({"name": "inner", "type": "region"}, []),
    ]
    assert [
        node["frame"]["name"] for node in strict_json(export(ks, "hatchet", odd_kernels()))
    ] == SHOWN


def test_hatchet_loads_it(ks):
    hatchet = pytest.importorskip("hatchet", reason="Hatchet (llnl-hatchet) is not installed")
    ks.replay(STREAMS / "muelu.0.events")
    roots = strict_json(ks("report", "p.json", "--format=hatchet", "--threshold=0").stdout)
    table = hatchet.GraphFrame.from_literal(roots).dataframe
    assert len(table) == 192
    assert table["time"].sum() == pytest.approx(
        sum(root["metrics"]["time (inc)"] for root in roots)
    )
