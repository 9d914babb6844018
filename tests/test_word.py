"""Equations in Word: pandoc reads them back, and they give the same numbers."""

import subprocess
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import docx
import numpy as np
import pytest
from docx.oxml.ns import qn
from support.builders import HOSTILE, equation, random_equation
from support.machine import program
from support.word_files import fields_in, formula_from, nodes, pandoc_blocks, plain_rows, table_rows, tex_in

from symfrp import Equation
from symfrp.algebra.operators import evaluate
from symfrp.catalogue import catalogue
from symfrp.equation import Lookup, Step, Variable
from symfrp.equation.labels import latex_labels
from symfrp.equation.shown import as_shown
from symfrp.export import to_word
from symfrp.export.layout import Math, column_widths
from symfrp.export.tables import rounded_text
from symfrp.export.word import add_equation
from symfrp.export.word_file import WordFile

EQUATION_NUMBER = r"SEQ Equation \* ARABIC"


def read_back(equations, file):
    """For each equation, its formulas as pandoc finds them. A table of its labels says which TeX is which symbol."""
    word = WordFile("Equations")
    for each in equations:
        word.heading("Next", 1)
        word.table(None, [[Math([label])] for label in latex_labels(each).values()])
        add_equation(word, each)
    word.save(file)
    tables = []
    for block in pandoc_blocks(file):
        tables += [[]] if block["t"] == "Header" else []
        tables[-1:] = [tables[-1] + nodes(block, "Table")] if tables else []
    for each, (labels, steps, *_) in zip(equations, tables, strict=True):
        symbols = dict(zip(tex_in(labels), latex_labels(each), strict=True))
        sides = [" ".join(tex_in(cells[0])).split(" = ", 1) for cells in table_rows(steps)]
        yield {symbols[left]: formula_from(right, symbols) for left, right in sides}


def assert_same_numbers(original, formulas):
    """Check each step separately, with its symbols over four decades, so that every branch and cap is reached."""
    rng, steps = (
        np.random.default_rng(0),
        [each for each in as_shown(original).equation.steps if isinstance(each, Step)],
    )
    assert list(formulas) == [each.symbol for each in steps]
    for step in steps:
        values = {name: 10 ** rng.uniform(-1.5, 2.5, 300) for name in step.uses}
        expected = evaluate(step.formula, values)
        np.testing.assert_allclose(evaluate(formulas[step.symbol], values), expected, 1e-9, err_msg=original.name)


def test_every_entry_of_the_catalogue_reads_back_from_word(tmp_path):
    entries = list(catalogue().values())
    for entry, formulas in zip(entries, read_back(entries, tmp_path / "all.docx"), strict=True):
        assert_same_numbers(entry, formulas)


def test_random_formulas_read_back_from_word(tmp_path):
    rng = np.random.default_rng(1)
    long_ones = [
        equation(" + ".join(f"{n}.5 * x^{n} / (y1 + {n})" for n in range(2, 14)), x=(1, 2), y1=(1, 2)),
        equation(f"2 * min({' - '.join(['1.25 * x * y1'] * 9)}, x) / y1", x=(1, 2), y1=(1, 2)),
    ]
    drawn = [*(random_equation(rng) for _ in range(25)), *long_ones]
    for each, formulas in zip(drawn, read_back(drawn, tmp_path / "all.docx"), strict=True):
        assert_same_numbers(each, formulas)


def test_the_export_states_the_kind_the_units_the_factors_and_the_scope(symfrp, tmp_path):
    assert symfrp("export", "aci-440-1r-15-shear", "--out", tmp_path / "clause.docx").status == 0
    said = [each.text for each in docx.Document(tmp_path / "clause.docx").paragraphs]
    assert any(text.startswith("This is a nominal equation") for text in said) and "Status: confirmed" in said
    assert any(text.startswith("It applies where") for text in said)
    assert {"MPa", "mm", "N"} <= {row[2] for row in plain_rows(tmp_path / "clause.docx")}

    drawn = random_equation(np.random.default_rng(0))
    to_word(drawn, tmp_path / "drawn.docx")
    rows = plain_rows(tmp_path / "drawn.docx")
    shown = {row[0]: row[1] for row in rows}
    assert all(float(shown[level]) == pytest.approx(value, rel=5e-4) for level, value in drawn.steps[0].table)


@pytest.mark.parametrize("text", [*HOSTILE, "</w:t><w:fldSimple w:instr='DDE x'/>", "{ INCLUDETEXT x }", "a\x00b\x1bc"])
def test_users_text_stays_text(tmp_path, text):
    base, shown = equation("2 * x", x=(1, 2)), text.replace("\x00", " ").replace("\x1b", " ")
    variables = (replace(base.variables[0], header=text), Variable(symbol="kind", header="kind", levels=(text,)))
    steps = (Lookup(symbol="k", by="kind", table=((text, 1.5),)), *base.steps)
    named = Equation(result=base.result, variables=variables, steps=steps, kind="mean", name=text, notes=(text,))
    to_word(named, tmp_path / "named.docx")
    assert [each.text for each in docx.Document(tmp_path / "named.docx").paragraphs].count(shown) == 2
    assert [shown, "1.5", ""] in plain_rows(tmp_path / "named.docx")
    assert fields_in(tmp_path / "named.docx") == [(EQUATION_NUMBER, "1")]


def test_the_file_has_the_current_format_and_date_and_consecutive_equation_number_fields(tmp_path):
    word, clause = WordFile("Two clauses"), Equation.load("aci-440-1r-15-shear")
    for _ in range(2):
        add_equation(word, clause)
    word.save(file := tmp_path / "two.docx")
    assert fields_in(file) == [(EQUATION_NUMBER, str(number + 1)) for number in range(2 * len(clause.steps))]
    document = docx.Document(file)
    options = document.settings.element.iter(qn("w:compatSetting"))
    assert {each.get(qn("w:name")): each.get(qn("w:val")) for each in options}["compatibilityMode"] == "15"
    for date in (document.core_properties.created, document.core_properties.modified):
        assert abs(datetime.now(UTC) - date.replace(tzinfo=UTC)) < timedelta(minutes=10)


@pytest.mark.slow
def test_no_heading_breaks_inside_a_word(tmp_path):
    roomy = ["Input", "Sobol first", "Sobol total", "Mean |SHAP|", "Permutation"]
    tight = [*roomy, "Characteristic", "Unconservative", "MAXIMUM", "Reinforcement", "Recommended", "Measurements"]
    word = WordFile("Tables")
    for heads in (roomy, tight):
        word.table(heads, [["1"] * len(heads)])
    word.save(tmp_path / "tables.docx")
    office = [program("soffice", "libreoffice-writer-nogui"), f"-env:UserInstallation={tmp_path.as_uri()}/profile"]
    subprocess.run([*office, "--convert-to", "pdf", "tables.docx"], cwd=tmp_path, check=True, capture_output=True)
    reader = [program("pdftotext", "poppler-utils"), "-raw", tmp_path / "tables.pdf", "-"]
    words = subprocess.run(reader, check=True, capture_output=True, text=True).stdout.split()
    assert [each for each in words if each != "1"][1:-5] == " ".join([*roomy, *tight]).split()


def test_many_symbols_are_listed_in_two_halves_with_none_lost(tmp_path):
    ranges = {f"x{number}": (1, number + 2) for number in range(10)}
    to_word(equation(" + ".join(ranges), **ranges), tmp_path / "long.docx")
    symbols = docx.Document(tmp_path / "long.docx").tables[-1].rows[1:]
    cells = [row.cells[place] for place in (3, 7) for row in symbols]
    limits = [each.text or "".join(each._tc.xpath(".//m:t/text()")) for each in cells]
    assert len(symbols) == 6
    assert limits == ["the result", *(f"1≤{name}≤{high}" for name, (_, high) in ranges.items()), ""]


def test_in_a_tight_table_a_long_name_wraps_before_an_interval_does():
    heads = ["Model", "Log error", "Gap to the best", "Verdict", "Largest specimens", "Mean ratio", "CoV", "Status"]
    row = [
        "aashto-gfrp-2018-shear, bias removed",
        "0.630",
        "-0.195 to 0.334",
        "worse",
        "0.861",
        "1.2",
        "0.825",
        "one source",
    ]
    widths = column_widths([heads, row])
    assert widths[2] == pytest.approx(column_widths([[row[2]]])[0]) and sum(widths) == pytest.approx(17)


def test_numbers_under_a_million_are_written_out():
    shown = [rounded_text(each, ".4g") for each in (59364.0, -12345.6, 0.12345, 2.5e7, 3e-6)]
    assert shown == ["59360", "-12350", "0.1235", "2.5e+07", "3e-06"]
