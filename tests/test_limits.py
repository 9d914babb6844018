"""A valid range is printed rounded inward in every output format, and checked at its exact ends."""

import io
import math
import sys
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from rich.console import Console
from support.builders import equation

from symfrp.equation import Variable, convert_units
from symfrp.equation.limits import limits_text, printed_ends
from symfrp.equation.symbols import symbol_table
from symfrp.equation.wording import idle_inputs_note
from symfrp.export import to_excel, to_latex
from symfrp.report.document import Document, Formula, Section
from symfrp.report.terminal import Terminal, as_plain_text

SPAN = Variable(symbol="a_d", header="a/d", range=(1.5961, 2.7049))
IDLE = (
    Variable(symbol="Ef", header="Ef (GPa)", unit="GPa", range=(40.04, 147.96)),
    Variable(symbol="surface", levels=("ribbed", "sanded")),
)
SHEAR = replace(equation("2 / a_d", a_d=(1, 3)), variables=(SPAN, *IDLE))


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ((1.5961, 2.7049), "1.6 ≤ x ≤ 2.7"),
        ((1.6, 2.7), "1.6 ≤ x ≤ 2.7"),
        ((73, 1111), "73 ≤ x ≤ 1110"),
        ((0, 0.012345), "0 ≤ x ≤ 0.0123"),
        ((-20.46, -0.0), "-20.4 ≤ x ≤ 0"),
        ((-1.7e-5, 60.0001), "0 ≤ x ≤ 60"),
        ((199_512.3, 200_487.6), "199520 ≤ x ≤ 200480"),
        ((2.4951, math.inf), "x ≥ 2.5"),
        ((-math.inf, 68.9476), "x ≤ 68.9"),
        ((152.4, 152.4), "x = 152.4"),
        ((0, 0), "x = 0"),
        ((1 / 3, 1 / 3), "x is about 0.333"),
        ((-math.inf, math.inf), ""),
    ],
)
def test_each_kind_of_range_reads_well(ends, text):
    assert limits_text("x", ends) == text


def test_printed_limits_are_never_wider_and_lose_little():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        low = rng.choice([-1, 1]) * 10 ** rng.uniform(-8, 8)
        high = low + abs(low) * 10 ** rng.uniform(-12, 6)
        least, greatest = printed_ends((low, high))
        assert low <= least <= greatest <= high
        assert greatest - least >= 0.95 * (high - low) or high - low < 2e-5 * abs(high)


@pytest.mark.parametrize(
    ("ends", "in_inches", "back"),
    [((152.4, 1000), "6 ≤ d ≤ 39.3", "153 ≤ d ≤ 1000"), ((152.4, 152.4), "d = 6", "d = 152.4")],
)
def test_limits_stay_short_in_other_units(ends, in_inches, back):
    depth = Variable(symbol="d", header="d (mm)", unit="mm", range=ends)
    us = convert_units(replace(equation("2 * d", d=ends), variables=(depth,)), {"d (mm)": "in"})
    assert symbol_table(us)[1].limits == in_inches
    assert symbol_table(convert_units(us, {"d (in)": "mm"}))[1].limits == back


def test_the_exact_ends_decide_and_the_message_quotes_the_printed_ones():
    assert SHEAR.flags({"a/d": [1.596, 1.5961, 2.7049, 2.705]}) == ["a/d is below 1.6", "", "", "a/d is above 2.7"]


def test_the_note_on_unused_inputs_gives_limits_and_levels():
    assert idle_inputs_note(SHEAR)[0].endswith("only for: 40.1 ≤ Ef (GPa) ≤ 147; surface: ribbed, sanded.")


def test_latex_typesets_the_limits(pdflatex):
    source = to_latex(SHEAR)
    assert r"$1.6 \le a/d \le 2.7$" in source and "U+" not in source
    assert "Output written" in pdflatex(source)


def test_the_calculator_prints_the_limits_and_keeps_the_exact_ends(tmp_path):
    to_excel(SHEAR, tmp_path / "shear.xlsx")
    rows = {row[0]: row for row in openpyxl.load_workbook(tmp_path / "shear.xlsx")["Calculator"].values}
    assert rows["a/d"][4] == "1.6 ≤ a/d ≤ 2.7" and rows["Ends of a_d"][4:6] == SPAN.range


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("utf-8", "1.6 ≤ a/d ≤ 2.7"), ("cp1252", "1.6 <= a/d <= 2.7"), ("ascii", "1.6 <= a/d <= 2.7")],
)
def test_a_terminal_gets_the_signs_that_it_can_print(encoding, text, monkeypatch):
    document = Document("Shear", [Section("Equation", [Formula(SHEAR)])])
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    Terminal(Console(file=stream)).document(document)
    print(as_plain_text(document))
    assert stream.buffer.getvalue().decode(encoding).count(text) == 2
