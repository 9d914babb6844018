"""A limit holds to rounding in any units, and a value that is truly outside it is still flagged. Tests are simulated."""

import numpy as np
import pandas as pd
import pytest
from support.builders import python_module
from support.interpreters import in_basic, in_octave

import symfrp as api
from symfrp import Equation
from symfrp.algebra.parser import parse_condition, parse_formula
from symfrp.catalogue import bind
from symfrp.equation import Quantity, Step, Variable
from symfrp.export import to_excel
from symfrp.export.cell_formulas import INSIDE as SHOWN_INSIDE
from symfrp.regression import PowerLawRegressor

LIMITED = Equation(
    kind="mean",
    result=Quantity(symbol="y"),
    variables=(
        Variable(symbol="b", header="b (mm)", unit="mm", range=(150, 700), possible=(150, 1000)),
        Variable(symbol="d", header="d (mm)", unit="mm"),
        Variable(symbol="T", header="T (°C)", unit="°C", range=(-20, 60)),
    ),
    steps=(Step(symbol="y", formula=parse_formula("b * d + T")),),
    scope=tuple(map(parse_condition, ["100 < d <= 3 * b", "T >= 0 or b >= 500"])),
)
USUAL = {"b (mm)": 200.0, "d (mm)": 300.0, "T (°C)": 20.0}
CASES = [
    ({"b (mm)": 5.90551 * 25.4}, True),
    ({"b (mm)": 27.5591 * 25.4}, True),
    ({"b (mm)": 149.99}, False),
    ({"b (mm)": 700.1}, False),
    ({"d (mm)": 600.003}, True),
    ({"d (mm)": 600.1}, False),
    ({"d (mm)": 100.0005}, False),
    ({"d (mm)": 100.01}, True),
    ({"T (°C)": -1e-13}, True),
    ({"T (°C)": -0.001}, False),
    ({"b (mm)": 500 - 1e-3, "T (°C)": -20.00001}, True),
    ({"b (mm)": 500, "T (°C)": -20.01}, False),
]
ROWS, INSIDE = pd.DataFrame([{**USUAL, **changes} for changes, _ in CASES]), [inside for _, inside in CASES]


def test_flags_and_the_python_export_allow_for_rounding_and_no_more():
    assert [not flag for flag in LIMITED.flags(ROWS)] == INSIDE
    assert python_module(LIMITED)["in_range"](ROWS).tolist() == INSIDE


@pytest.mark.slow
@pytest.mark.parametrize("run", [in_octave, in_basic])
def test_the_matlab_and_vba_functions_agree(run, tmp_path):
    ((results, inside),) = run([(LIMITED, ROWS)], tmp_path)
    assert inside.tolist() == INSIDE
    np.testing.assert_allclose(results, LIMITED.predict(ROWS), rtol=1e-9)


@pytest.mark.slow
def test_the_workbook_agrees(recalculate, tmp_path):
    to_excel(LIMITED, tmp_path / "limited.xlsx", data=ROWS)
    (book,) = recalculate([tmp_path / "limited.xlsx"])
    heads, *rows = book["Data"].values
    assert [row[heads.index("Range check")] == SHOWN_INSIDE for row in rows] == INSIDE


def test_the_same_rows_are_inside_in_other_units():
    us = pd.DataFrame({"b (in)": ROWS["b (mm)"] / 25.4, "d (ft)": ROWS["d (mm)"] / 304.8})
    us["T (°F)"] = ROWS["T (°C)"] * 1.8 + 32
    bound = bind(LIMITED, us.drop(index=2)).equation  # that row is impossible, and would be refused
    assert [not flag for flag in bound.flags(us)] == INSIDE


@pytest.mark.parametrize(("psi", "figures"), [(145.0377, 17), (145.04, 17), (145.0377377, 6)])
def test_an_equation_keeps_all_its_own_tests_in_us_units(psi, figures):
    rng = np.random.default_rng(0)
    beams = pd.DataFrame({"b (mm)": rng.choice([150, 300, 440], 40), "fc (MPa)": rng.choice([19.2, 40, 63.3], 40)})
    beams["V (kN)"] = beams["b (mm)"] * beams["fc (MPa)"] ** 0.5 * rng.lognormal(0, 0.1, 40) / 20
    fitted = PowerLawRegressor().fit(beams.iloc[:, :2], beams["V (kN)"]).equation_
    us = pd.DataFrame({"b (in)": beams["b (mm)"] / 25.4, "fc (psi)": beams["fc (MPa)"] * psi})
    us = us.assign(**{"V (kip)": beams["V (kN)"] / 4.448222}).map(lambda value: float(f"{value:.{figures}g}"))
    assert not any(bind(fitted, us).equation.flags(us))
    assert api.calibrate(fitted, us, "V (kip)", safe_side="lower").calibration.tests == 40
