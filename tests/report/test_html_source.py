"""--format html: the source pane, and which files --source lets into a page."""

import json
import os
from pathlib import Path

import pytest
from page_support import SOURCE, write_known_run
from support import ROOT, Profile, marked_line, said, table

TIMES = {4: "2.00 s", 5: "8.00 s", 8: "1.50 s", 9: "500 ms", 12: "5.00 s"}
TIMES |= {13: "3.50 s", 14: "1.00 s", 16: "3.00 s"}


def write(path, text=SOURCE):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, errors="surrogateescape", newline="")
    return str(Path(path).resolve())


def times(page):
    """By line. A finding's number stands before the line's."""
    numbers = page.texts(".source .body .row > :nth-last-child(2) .faint")
    return {int(n): row["Time"] for n, row in zip(numbers, page.rows("Source"), strict=True)}


def code(ks, *flags):
    page = ks("report", "p.json", "--format=html", *flags).stdout
    return json.loads(page.split('type="application/json">')[1].split("</script>")[0])["code"]


def files(ks, *flags):
    """What the page says of each file."""
    return {file["name"]: file for file in code(ks, *flags)["files"]}


def totals(ks):
    return {line["line"]: line["total"] for line in code(ks)["lines"]}


def test_without_the_option_lines_have_times_and_no_text(page):
    page.open(write_known_run(file=write("src/app.cpp")))
    page.click("Source", within="#tabs")
    assert times(page) == TIMES
    assert "--source FOLDER" in page.text(".remark")
    assert page.rows("Source")[3]["Code"] == "setup → fwrite"
    assert "read_mesh" not in Path("page.html").read_text()


def test_the_text_has_the_time_beside_each_line(page):
    done = page.open(write_known_run(file=write("src/app.cpp")), "--source", ".")
    assert said(done) == [
        "kscope: the page holds the whole text of 1 source file; the profile names 1"
    ]
    page.click("Source", within="#tabs")
    assert times(page) == {line: TIMES.get(line, "") for line in range(1, 18)}
    shown = page("[...document.querySelectorAll('.source code')].map(one => one.textContent)")
    assert shown == SOURCE.expandtabs().splitlines()
    assert page.texts(".comment") == ["/* Two", "phases */"]
    own = [(row["Line"], row["Own"]) for row in page.rows("Costliest lines")]
    assert own[:2] == [("app.cpp:13 lambda", "35.0%"), ("app.cpp:16 step", "30.0%")]
    assert sum(float(share[:-1]) for _, share in own) == 100


def test_a_line_is_broken_down_and_leads_to_its_callers_and_callees(page):
    page.open(write_known_run(file=write("src/app.cpp")), "--source", ".")
    page.press("2", "p")
    assert page.texts(".details .part") == [
        "kernels 50.0% 5.00 s",
        "its own, in no line further in 5.0% 500 ms",
        "push 50.0% 5.00 s",
        "app.cpp:13lambda 35.0% 3.50 s",
        "app.cpp:14lambda 10.0% 1.00 s",
        "app.cpp:5main 50.0% 5.00 s",
    ]
    page.click("app.cpp:5")
    assert page.texts(".details .part")[:2] == [
        *("kernels 50.0% 5.00 s", "MPI, waiting for other ranks 29.0% 2.90 s")
    ]
    page.press("Enter", "n")
    assert page.text(".details b") == "app.cpp:13"
    page.press("/", *"MESH")
    assert list(times(page)) == [8]


def test_a_recursive_line_counts_once(ks):
    profile = Profile(write_known_run())
    profile["tables"]["stacks"]["rows"].append([2, 2])
    profile["tables"]["samples"]["rows"][0][3] = 10
    profile.write("p.json")
    assert totals(ks)[8] == 1.5


def test_an_openmp_construct_counts_where_it_starts_and_its_body_by_all_threads(ks):
    profile = Profile(write_known_run())
    profile["nodes"][1]["kind"] = "openmp"
    sites = table(node=[1] * 3, stack=[4, 5, 6], time=[10, 0, 0], sampled=[2, 4, 4])
    profile["tables"]["call_sites"] = sites
    profile.write("p.json")
    assert [totals(ks)[line] for line in (12, 13, 14)] == [5, 3.5, 1]


def test_a_real_program_has_its_finding_at_its_line(ks, page):
    ks.plugin("dw")
    ks.run(ks.program("stacks/code_scenes"), "sleep")
    page.open("p.json", "--source", ROOT / "tests")
    page.click(next(title for title in page.texts(".finding h3") if "sleeps" in title))
    line = marked_line("stacks/code_scenes.cpp", "sleep")
    assert page.text(".details b") == f"code_scenes.cpp:{line}"
    assert page.text(".source [aria-selected=true]").endswith("// line: sleep")
    assert page.texts(".details .part")[0].startswith("blocked")


def test_source_text_stays_text(page):
    lines = [
        "</script><img src=x>",
        "<!--<script>",
        "@DATA@ \\",
        "\x1b[2J\u202e bad\udcff",
        '"' * 9999,
    ]
    text = "\r\n".join(lines) + "\r\n" + "/*\n" * 20
    page.open(write_known_run(file=write("<img src=x>.cpp", text)), "--source", ".")
    page.press("2", "Home")
    shown = page.texts(".source code")
    assert shown[:3] == lines[:3]
    assert shown[3] == "\\x1b[2J\\xe2\\x80\\xae bad\\xff"
    assert page("[document.images.length, document.scripts.length]") == [0, 2]


def test_moved_files_are_found_by_the_longest_end_of_their_path(ks):
    write("a/app.cpp", "\n" * 20)
    write("b/src/app.cpp")
    write_known_run(date=1)
    (file,) = files(ks, "--source", "a:b").values()
    assert (file["movedTo"], file["text"][0], file["isNewer"]) == ("src/app.cpp", "int main() {", 1)


def test_a_library_does_not_get_the_text_of_its_namesake(ks):
    own = write("src/app.cpp")
    profile = Profile(write_known_run(file=own))
    profile["tables"]["locations"]["rows"][2][1] = "/opt/library/app.cpp"
    profile.write("p.json")
    found = files(ks, "--source", "src")
    assert "text" in found[own]
    assert "text" not in found["/opt/library/app.cpp"]


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("private/notes", "in no folder"),
        ("src/../private/notes", "in no folder"),
        ("src-private/notes", "in no folder"),
        ("src/link.cpp", "in no folder"),
        ("src/.git/config", "in no folder"),
        ("src/pipe.cpp", "in no folder"),
        ("src", "in no folder"),
        ("src/large.cpp", "over 1 MiB"),
        ("src/binary.cpp", "no text file"),
        ("src/short.cpp", "has no line 16"),
    ],
)
def test_only_text_files_in_the_folder_are_read(ks, name, refusal):
    for path in ("private/notes", "src-private/notes", "src/.git/config"):
        write(path)
    write("src/large.cpp", SOURCE + " " * 2**20)
    write("src/binary.cpp", SOURCE + "\0")
    write("src/short.cpp", "int main() {}\n")
    Path("src/link.cpp").symlink_to("../private/notes")
    os.mkfifo("src/pipe.cpp")
    write_known_run(file=f"{Path.cwd()}/{name}")
    (file,) = files(ks, "--source", "src").values()
    assert refusal in file["refusal"]
    assert "text" not in file


def test_the_costliest_files_come_first_when_there_is_too_much(ks):
    profile = Profile(write_known_run(file=write("hot.cpp", SOURCE.ljust(2**20))))
    for number in range(16):
        path = write(f"cold{number}.cpp", "x" * 2**20)
        profile["tables"]["locations"]["rows"].append(["f", path, 1, 0])
        profile["tables"]["stacks"]["rows"].append([None, 9 + number])
    profile.write("p.json")
    first, *_, last = found = files(ks, "--source", ".").values()
    assert first["name"].endswith("hot.cpp")
    assert sum("text" in file for file in found) == 16
    assert "limited to 16 MiB" in last["refusal"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--source", "."], "--source needs --format html"),
        (["--format=html", "--source", ".:absent"], "--source: absent is no folder"),
        (["--format=html", "--source", ":"], "--source needs a folder"),
    ],
)
def test_a_wrong_source_option_is_refused(ks, flags, complaint):
    assert complaint in ks("report", write_known_run(), *flags, status=2).stderr
