"""What scripts/demo shows a newcomer."""

import pytest
from support import ROOT


def test_the_first_finding_is_the_examples_fault_and_the_flag_mends_it(ks):
    ks.plugin("unwind")
    ks.plugin("dw")
    if ks.sanitizers:
        pytest.skip("the sanitizers change the shares of the run")
    example = ks.built("examples/cg_solve", "a C++ compiler and Kokkos")
    faulty = ks.run(example, 64)
    assert "Account" in faulty.stderr
    # A loaded machine adds a true finding of its own, which has no line.
    first = next(one for one in ks.answers()["findings"] if one["sites"])
    site = first["sites"][0]
    assert (first["code"], site["function"]) == ("io", "save_plane")
    source = (ROOT / "examples/cg_solve.cpp").read_text().splitlines()
    assert "fprintf(file" in source[site["line"] - 1]

    assert ks.run(example, 64, "--mended").stdout == faulty.stdout
    assert "io" not in [one["code"] for one in ks.answers()["findings"]]


@pytest.mark.parametrize("words", ["1", "8x", "--mend", "8 9", "--mended 8"])
def test_the_example_refuses_bad_arguments(ks, words):
    example = ks.built("examples/cg_solve", "a C++ compiler and Kokkos")
    assert "usage: cg_solve" in ks.execute(example, *words.split(), status=2).stderr
