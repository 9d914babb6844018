"""Formulas in a narrow pane, and how a trend that nobody stated is reported."""

import re

import numpy as np
import pytest
from support.builders import equation, random_formula
from support.word_files import formula_from

from symfrp.algebra.expression import Call, walk
from symfrp.algebra.latex import as_latex_lines, as_narrow_lines
from symfrp.algebra.operators import evaluate
from symfrp.algebra.parser import parse_formula
from symfrp.catalogue import catalogue
from symfrp.equation import check, convert_units, trends
from symfrp.errors import as_option
from symfrp.report.document import Formula, Section
from symfrp.report.equation_sections import proofs_in_full, proofs_in_short
from symfrp.report.page import page_styles, render_sections
from symfrp.workflows.use.calculate import calculation, example_member

NAMES = {"u": "u", "v": "v"}
PANE = ".document .formula { font-size: 17px; padding: 6px 14px; } .document .working { font-size: 14px; }"
FAULTS = """[...document.querySelectorAll('.formula')].filter(box => {
    const steps = [...box.children], isShown = step => step.offsetHeight > 0;
    const lines = [...box.querySelectorAll('math')].map(line => line.getBoundingClientRect()).filter(line => line.height);
    return box.scrollWidth > box.clientWidth
        || steps.filter(isShown).length != steps.filter(step => step.matches('.fit-wide')).length
        || lines.some((line, place) => place && line.top - lines[place - 1].bottom < 4);
}).map(box => box.closest('.document').id)"""


@pytest.mark.parametrize("proofs", [proofs_in_full, proofs_in_short])
def test_only_a_stated_trend_can_fail(proofs):
    turning = equation("z * (5 + (x - 3)^2)", x=(1, 10), z=(1, 2))
    free, stated = trends(turning), trends(turning, {"x": 1})
    assert free["x"].is_free_reversal and not free["z"].is_free_reversal and not stated["x"].is_free_reversal
    assert "bad" not in {block.tone for block in proofs(check(turning), free).blocks}
    assert "bad" in {block.tone for block in proofs(check(turning), stated).blocks}


@pytest.mark.parametrize("in_lines", [as_latex_lines, as_narrow_lines])
def test_broken_lines_are_the_same_formula(in_lines):
    rng, broken = np.random.default_rng(0), 0
    for _ in range(400):
        formula = random_formula(rng, list(NAMES), 4)
        if any(isinstance(each, Call) and each.operator in ("if", "abs") for each in walk(formula)):
            continue
        lines = in_lines(formula, NAMES, 12)
        tex = re.sub(r"\\(?:Big[lr]|left|right)|\{\}", "", " ".join(lines).replace(r"{\Bigr)}", ")")).replace(
            r"\log_{10}", "log10"
        )
        tex = re.sub(r"\\(exp|ln|sin|cos|min|max)", r"\1", tex.replace(r"\div", "/").replace(r"\,", r"\cdot"))
        point = {name: rng.uniform(0.5, 2, 5) for name in NAMES}
        assert evaluate(formula_from(tex, NAMES), point) == pytest.approx(
            evaluate(formula, point), rel=1e-6, nan_ok=True
        )
        broken += len(lines) > 1
    assert broken > 30


def test_a_broken_quotient_among_factors_has_brackets():
    text = " ".join(as_narrow_lines(parse_formula("(1.25 * u + 2.75 * v) / u * v"), NAMES, 8))
    assert re.search(r"\\div (\{\} )?u\\Bigr\) \\times", text)


@pytest.mark.slow
def test_no_catalogue_formula_is_cut_off_or_touches_its_neighbour(browser):
    panes = []
    for name, entry in catalogue().items():
        for each in (entry, convert_units(entry, "us")):
            sections = [Section("", [Formula(each)]), calculation(each, example_member(each)).section]
            panes.append(f'<div class="document" id="{name}">{render_sections(sections, as_option)}</div>')
    page = browser.new_page()
    page.set_content(f"<!doctype html><style>.document {{ {page_styles()} }} {PANE}</style>{''.join(panes)}")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width in (730, 560, 420):
        page.evaluate(f"document.body.style.width = '{width}px'")
        assert page.evaluate(FAULTS) == [], width
    page.close()
