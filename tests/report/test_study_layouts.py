"""A study as text, CSV and HTML."""

import re
import urllib.parse
from pathlib import Path
from xml.etree import ElementTree

import pytest
from study_support import write_history, write_run
from support import csv_rows, rows

ODD = '</svg><script>"&=1\x07'
SHOWN = ODD.replace("\x07", "\\x07")


def write_scaling(label="good", **members):
    return [
        write_run(f"{n}.json", {label: 8 / n}, n, host={"renumber": 2}, **members)
        for n in (1, 2, 8)
    ]


def test_text(ks):
    text = ks("study", *write_scaling()).stdout
    assert text.startswith("Strong scaling of app, from 3 runs\n  ranks: 1, 2, 8\n")
    assert rows(text, "The run") == [
        "10.0 s 1 1.00x 100% 1 rank",
        "6.00 s 1 1.67x 83% 2 ranks",
        "3.00 s 1 3.33x 42% 8 ranks",
        "Efficiency is at least 70% up to 2 ranks.",
    ]
    assert "  1. Serial host code in renumber, at app.cpp:10: 1.75 s lost\n" in text
    assert rows(text, "Label, on its slowest rank") == [
        "8.00 s 1.00 s 8.00x 100% 100% good [for]",
        "2.00 s 2.00 s 1.00x 50% 12% renumber [function] app.cpp:10",
    ]
    assert max(map(len, ks("study", ".", "--width", 60).stdout.splitlines())) <= 60


def test_the_verdict_does_not_pass_over_a_dip(ks):
    for n, seconds in ((1, 8), (2, 8), (4, 2.5), (8, 2.5)):
        write_run(f"{n}.json", {"k": seconds}, n)
    assert "Efficiency is at least 70% with 4 ranks." in ks("study", ".").stdout


def test_csv(ks):
    for size in ("=1", "2"):
        for n in (1, 4):
            write_run(f"{size}{n}.json", {"=k": 8 / n + 1}, n, tags={"size": size, "name": size})
    ks("study", ".", "-o", "study.csv")
    found = csv_rows(Path("study.csv").read_text())
    last = [row for row in found if row["ranks"] == "4" and row["size"] == "'=1"]
    assert {(row["series"], row["setup name"]) for row in last} == {("name==1", "'=1")}
    run, label = (row for row in last if row["kind"] in ("run", "for"))
    assert (run["seconds"], run["speedup"], run["efficiency"]) == ("3", "3", "0.75")
    assert {(row["kind"], row["over_ranks"]) for row in last} == {
        ("run", "max"),
        ("for", "max"),
        ("mpi", "max"),
        ("account", "mean"),
    }
    assert (label["name"], label["calls"], label["efficiency"]) == ("'=k", "100", "0.75")
    assert sum(float(row["seconds"]) for row in last if row["kind"] == "account") == pytest.approx(
        3
    )


def test_csv_marks_the_changes_of_a_history(ks):
    paths = write_history([{"k": 1}] * 4 + [{"k": 3}] * 4)
    found = csv_rows(ks("study", *paths, "--format", "csv").stdout)
    assert [(row["commit"], row["name"], row["change"]) for row in found if row["change"]] == [
        ("c4", "the run", "2"),
        ("c4", "k", "2"),
    ]


def saved_plots(page):
    links = re.findall(r'href="data:image/svg\+xml,([^"]*)"', page)
    return [ElementTree.fromstring(urllib.parse.unquote(link)) for link in links]


def texts_of(plot):
    return [text.text for text in plot.iter("{http://www.w3.org/2000/svg}text")]


def test_the_ideal_speed_up_is_a_straight_line_above_the_measured_one(ks):
    speedup, *others = saved_plots(ks("study", *write_scaling(), "--format", "html").stdout)
    assert len(others) == 3
    assert {"Strong scaling of app: speed-up", "ranks", "ideal", "8"} <= set(texts_of(speedup))
    lines = speedup.findall(".//{*}g/{*}path[@stroke-width='2.5']")
    ideal, measured = ([float(x) for x in re.findall(r"[\d.]+", line.get("d"))] for line in lines)
    assert (ideal[3] - ideal[1]) * 3 == pytest.approx(ideal[5] - ideal[1], abs=0.5)
    assert (measured[5] - measured[1]) / (ideal[5] - ideal[1]) == pytest.approx(0.579, abs=0.002)


@pytest.mark.parametrize("kind", ["scaling", "history", "sweep"])
def test_the_page_is_static_and_users_text_stays_text(ks, browser, kind):
    if kind == "scaling":
        write_scaling(ODD, program=ODD)
    elif kind == "history":
        write_history([{ODD: 1}] * 4 + [{ODD: 3}] * 4, program=ODD)
    else:
        for i in (1, 2):
            write_run(
                f"{i}.json", {ODD: i}, tags={ODD: f"{ODD[:9]}{'ab'[i - 1]}"}, program=ODD, calls=i
            )
    ks("study", ".", "-o", "study.html")
    page = Path("study.html").read_text()
    assert any(SHOWN in text for plot in saved_plots(page) for text in texts_of(plot))
    assert not re.search("nan|inf", re.sub("<style>.*</style>", "", page, flags=re.DOTALL))
    browser.open(Path("study.html").resolve().as_uri())
    assert browser("document.querySelectorAll('script, link, img').length") == 0
    assert SHOWN in browser("document.querySelector('h1').textContent")
    assert f"{SHOWN} [for]" in browser(
        "[...document.querySelectorAll('td')].map(td => td.textContent)"
    )
    assert browser("""[...document.querySelectorAll('svg')].every(svg => {
        const all = svg.getBoundingClientRect();
        return all.width > 400 && [...svg.querySelectorAll('text')].every(text => {
            const box = text.getBoundingClientRect();
            return box.left >= all.left && box.right <= all.right && box.bottom <= all.bottom }) })""")
