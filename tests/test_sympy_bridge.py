"""`Equation.sympy` and `Equation.from_sympy`, each against `predict`."""

import numpy as np
import pandas as pd
import pytest
import sympy
from support.builders import equation, random_equation, random_rows

from symfrp import Equation, InputError
from symfrp.catalogue import catalogue
from symfrp.equation import check, trends

x, z = sympy.symbols("x z")
CLAUSES = catalogue()


def by_sympy(expression, columns):
    """Evaluate with SymPy. A category and its levels are given numbers, so that Eq can compare them."""
    levels = sorted({level for column in columns.values() if column.dtype == object for level in column})
    codes = {level: float(code) for code, level in enumerate(levels)}
    arguments = dict(codes)
    for name, column in columns.items():
        arguments[name] = np.array([codes[level] for level in column]) if column.dtype == object else column
    function = sympy.lambdify([sympy.Symbol(name) for name in arguments], expression, "numpy")
    with np.errstate(all="ignore"):
        return function(*arguments.values())


def compare_both_ways(original, rows):
    """Compare both conversions where the original is defined (SymPy may cancel a pole). Return the number of rows."""
    values = original.evaluate(rows)
    expected, columns = values[original.result.symbol], {each.symbol: values[each.symbol] for each in original.inputs}
    defined, expression = np.isfinite(expected), original.sympy()
    wanted = pytest.approx(expected[defined], rel=1e-8, abs=1e-12)
    assert np.broadcast_to(by_sympy(expression, columns), len(rows))[defined] == wanted
    returned = Equation.from_sympy(expression, original.kind, result=original.result.symbol)
    assert returned.predict(pd.DataFrame(columns, index=range(len(rows))))[defined] == wanted
    return defined.sum()


@pytest.mark.slow
@pytest.mark.parametrize("name", CLAUSES)
def test_every_clause_converts_to_sympy_and_back(name):
    clause, rng = CLAUSES[name], np.random.default_rng(0)

    def draw(variable):
        if variable.levels:
            return rng.choice(variable.levels, 60)
        if np.isfinite(variable.range).all():
            return rng.uniform(*variable.range, 60)
        return np.clip((variable.example or 1.0) * rng.lognormal(0, 0.7, 60), *variable.possible)

    assert compare_both_ways(clause, pd.DataFrame({each.header: draw(each) for each in clause.inputs})) >= 10


@pytest.mark.slow
def test_random_equations_convert_to_sympy_and_back():
    rng, compared = np.random.default_rng(0), 0
    for _ in range(40):
        original = random_equation(rng)
        rows = random_rows(rng, original, 40)
        if np.isfinite(original.predict(rows)).any():
            compared += compare_both_ways(original, rows)
    assert compared > 400


def random_expression(rng, depth):
    if depth == 0:
        return [x, z, x, z, sympy.Rational(-2, 3), sympy.Float(1.7), sympy.pi, sympy.E][rng.integers(8)]
    a, b = random_expression(rng, depth - 1), random_expression(rng, depth - 1)
    forms = [
        lambda: a + b,
        lambda: a - 2 * b,
        lambda: a * b / 3,
        lambda: a / (1 + b**2),
        lambda: (1 + a**2) ** sympy.Rational(-1, 3),
        lambda: sympy.log(2 + a**2, 10) * sympy.sign(x - 1),
        lambda: sympy.exp(-sympy.sin(a)) - sympy.cos(b),
        lambda: sympy.Min(a, b, evaluate=False) - sympy.Max(a, 1, evaluate=False),
        lambda: sympy.Piecewise((a, (x < 1) & (z >= 0.5)), (b, ~((x > 2) & (z < 2))), (3, True)),
    ]
    return forms[rng.integers(len(forms))]()


@pytest.mark.slow
def test_random_expressions_predict_what_sympy_computes(tmp_path):
    rng = np.random.default_rng(0)
    columns = {"x": rng.uniform(-1, 3, 40), "z": rng.uniform(-1, 3, 40)}
    for _ in range(40):
        expression = random_expression(rng, 3)
        made = Equation.from_sympy(expression)
        expected = pytest.approx(np.broadcast_to(by_sympy(expression, columns), 40), rel=1e-9, abs=1e-12)
        assert made.predict(columns) == expected
        assert np.broadcast_to(by_sympy(made.sympy(), columns), 40) == expected
        made.save(tmp_path / "made.toml")
        assert Equation.load(tmp_path / "made.toml") == made


def test_names_units_and_ranges_make_an_equation_that_can_be_proved():
    fc, rho, depth = sympy.Symbol("f'c"), sympy.Symbol("ρ"), sympy.Symbol("d (mm)")
    made = Equation.from_sympy(
        sympy.sqrt(fc) * rho * depth / 6,
        "nominal",
        result="v",
        units={"f'c": "MPa", "v": "kN/m"},
        ranges={"f'c": (20, 60), "ρ": (0.5, 2), "d (mm)": (100, 900)},
    )
    assert [(each.symbol, each.header, each.unit) for each in (made.result, *made.variables)] == [
        ("v", "v (kN/m)", "kN/m"),
        ("d", "d (mm)", "mm"),
        ("fc", "f'c (MPa)", "MPa"),
        ("rho", "ρ", ""),
    ]
    assert made.kind == "nominal" and check(made).positive.status == "proved"
    assert made.predict({"f'c (MPa)": 36, "ρ": 2, "d (mm)": 400}) == pytest.approx([800])


def test_a_cube_root_converts_back_exactly():
    made = Equation.from_sympy(equation("2 * cbrt(x)", x=(1, 8)).sympy(), ranges={"x": (1, 8)})
    assert "cbrt(x)" in str(made) and trends(made)["x"].verdict.status == "proved"
    assert made.predict({"x": -8}) == pytest.approx([-4])


@pytest.mark.parametrize("category", ["a_surface", "surface", "z_surface"])
def test_a_lookup_is_recognised_whichever_way_sympy_orders_it(category):
    cases = [(value, sympy.Eq(*sympy.symbols([category, level]))) for value, level in ((2, "p"), (2, "t"), (3, "x"))]
    made = Equation.from_sympy(x * sympy.Piecewise(*cases))
    assert made.predict({"x": [5, 5, 5], category: ["p", "t", "x"]}).tolist() == [10, 10, 15]


def test_a_sign_that_sympy_assumed_is_kept():
    made = Equation.from_sympy(sympy.sqrt(sympy.Symbol("x", positive=True) ** 2))
    assert made.predict({"x": [2, -2]}) == pytest.approx([2, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("expression", "settings", "message"),
    [
        ("2 * x", {}, "Text is not accepted"),
        (sympy.Eq(z, x), {}, "right-hand side"),
        (sympy.gamma(x), {}, r'"gamma\(x\)". Use real numbers'),
        (sympy.Function("exp")(x), {}, "Use real numbers"),
        (sympy.Integral(x, (x, 0, z)), {}, "Use real numbers"),
        (x + sympy.I, {}, "real and finite"),
        (x + sympy.oo, {}, "real and finite"),
        (x * 10**400, {}, "real and finite"),
        (sympy.Piecewise((1, x < 0), (2, x > 1)), {}, "always has a value"),
        (sympy.Piecewise((1, sympy.Eq(x, 2)), (2, True)), {}, "A condition compares"),
        (x + sympy.Symbol("x", positive=True), {}, "two things"),
        (x, {"result": "x"}, "two things"),
        (x, {"kind": "safe"}, "not one of"),
        (x, {"units": {"X": "mm"}}, 'Did you mean "x"'),
        (x, {"units": {"x": "zork"}}, "not known"),
        (sympy.Symbol("d (mm)"), {"units": {"d (mm)": "in"}}, "disagree"),
        (x, {"ranges": {x: (0, 1)}}, "as text"),
        (x, {"ranges": {"x": 3}}, "two numbers"),
        (x, {"ranges": {"x": (3, 1)}}, "least value to its greatest"),
    ],
)
def test_what_cannot_be_converted_is_refused(expression, settings, message):
    with pytest.raises(InputError, match=message):
        Equation.from_sympy(expression, **settings)
