import numpy as np
import pytest
from support.builders import HOSTILE, random_equation, random_rows, simulated_beams
from support.equations import STORED

from symfrp import Equation, derive
from symfrp.report.document import Calculator, Document, Formula, Section
from symfrp.report.page import render_page


@pytest.fixture
def visit(browser):
    """Open a file, then assert that it raised no error, opened no dialog and fetched nothing."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
    page.on(
        "request",
        lambda request: (
            request.is_navigation_request() or request.url.startswith("data:") or trouble.append(request.url)
        ),
    )
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert trouble == []


def type_in(page, equation, row):
    for each in equation.inputs:
        field = page.locator(f'[name="{each.symbol}_"]')
        field.select_option(label=row[each.header]) if each.levels else field.fill(repr(float(row[each.header])))
    return float(page.locator("#result").get_attribute("data-exact") or "nan")


@pytest.mark.slow
@pytest.mark.usefixtures("two_folds")
def test_the_report_calculates_and_keeps_users_text_as_text(symfrp, visit, tmp_path):
    beams = simulated_beams().replace({"ribbed": HOSTILE[2], "sanded": "$x^$", "lab 1": "</svg>\\x{"})
    beams = beams.rename(columns={"b (mm)": "</script><img src=x> (mm)", "d (mm)": '"$\\input{x}$ 梁'})
    beams.to_csv(tmp_path / "tests.csv", index=False)
    done = symfrp(
        "derive", tmp_path / "tests.csv", "--target", "V (kN)", "--max-evaluations", 4000, "--out", tmp_path, "--report"
    )
    page, equation = visit(tmp_path / "report.html"), Equation.load(tmp_path / "equation.toml")
    assert done.status == 0 and len(equation.inputs) == 4
    assert type_in(page, equation, beams.iloc[7]) == pytest.approx(equation.predict(beams.iloc[7])[0], rel=1e-12)
    assert page.inner_text("#flag") == ""
    type_in(page, equation, {**beams.iloc[7], "f'c (MPa)": 500})
    assert page.inner_text("#flag") == "Outside the valid range: f'c (MPa)"
    for phrase in (
        HOSTILE[2],
        "</script><img src=x> (mm)",
        "This is a mean equation",
        "Proved: Finite; Positive",
        "power law",
    ):
        assert phrase in page.inner_text("body")
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth > 0).length") == 10
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.slow
def test_the_calculator_agrees_with_predict_on_random_equations(visit, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(25):
        equation = random_equation(rng)
        (path := tmp_path / f"{number}.html").write_text(
            render_page(Document("", [Section("", [Formula(equation), Calculator(equation)])]), {}), encoding="utf-8"
        )
        page, row = visit(path), random_rows(rng, equation, 1).iloc[0]
        assert type_in(page, equation, row) == pytest.approx(equation.predict(row)[0], rel=1e-9, nan_ok=True)
        assert "\\" not in "".join(page.locator("math").all_text_contents())


@pytest.mark.slow
def test_the_report_of_a_comparison(symfrp, visit, tmp_path):
    simulated_beams().to_csv(tmp_path / "tests.csv", index=False)
    options = ("--target", "V (kN)", "--model", "power-law,linear,tree", "--jobs", 1, "--out", tmp_path, "--report")
    assert symfrp("compare", tmp_path / "tests.csv", *options).status == 0
    assert "The equation above is power-law" in visit(tmp_path / "report.html").inner_text("body")


def test_an_equation_is_typeset_in_a_notebook():
    typeset = Equation.load(STORED)._repr_latex_()
    assert typeset.startswith("$$") and r"\sqrt{f'_{c}}" in typeset and "design equation" in typeset


def test_a_report_is_drawn_though_the_equation_ignores_a_category_of_numbered_levels():
    beams = simulated_beams().drop(columns="fibre", errors="ignore")
    beams["mould"] = np.random.default_rng(0).integers(1, 4, len(beams))
    result = derive(beams, "V (kN)", categorical="mould", max_evaluations=1500, folds=2, max_size=8, codes=[])
    assert "mould" not in [each.header for each in result.equation.inputs] and "trends" in result.plots
