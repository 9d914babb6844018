import math

import numpy as np
import pytest
import sympy
from support.builders import random_formula

from symfrp import InputError
from symfrp.algebra.enclosure import enclose
from symfrp.algebra.monomials import product_of, sum_of
from symfrp.algebra.naming import safe_symbol
from symfrp.algebra.operators import OPERATORS, evaluate
from symfrp.algebra.parser import is_symbol, parse_condition, parse_formula
from symfrp.algebra.printers import as_text
from symfrp.algebra.symbolic import as_sympy, size_of
from symfrp.algebra.tidy import Tidier


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2", -9),
        ("2^x^2", 512),
        ("2**-1", 0.5),
        ("12 / x / 2", 2),
        ("10 - x - 1", 6),
        ("cbrt(-8)", -2),
        ("min(5, x, 4) + max(1, x)", 6),
        ("sin(pi / 2) + log10(100) + ln(exp(x))", 6),
        ("1 if 2 < x <= 3 else 2", 1),
        ("1 if x < 3 or x > 3 else 2", 2),
        ("1 if x >= 3 else sqrt(-1)", 1),
        ("1.e3 + 1e-3 + .5", 1000.501),
    ],
)
def test_formulas_follow_mathematical_convention(text, value):
    assert evaluate(parse_formula(text), {"x": 3.0}) == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(
    "text", ["1/(x-3)", "min(1/(x-3), 5)", "1/(1/(x-3))", "ln(x-3)", "sqrt(-x)^0", "(-x)^0.5", "1 if ln(-x) < 1 else 2"]
)
def test_an_undefined_value_propagates_as_nan(text):
    assert math.isnan(evaluate(parse_formula(text), {"x": 3.0}))


@pytest.mark.parametrize(
    "text",
    [
        *("__import__('os')", "x.real", "x[0]", "lambda: 1", "(x := 1)", "open(x)", "x if y else z", "x < 1", "True"),
        *("", "2x", "0x10", "1_000", "x % 2", "x // 2", "sqrt(x, 2)", "min(x)", "sqrt", "log(x)", "1e999", "x # y"),
        *("1j", "(x, y)", "min(*x)", "min(x, y=1)", "9" * 5000, "(" * 500 + "x" + ")" * 500, "-" * 5000 + "x"),
        *("x+" * 9000 + "x", "x" * 30000),
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_parser_refuses_everything_but_arithmetic(text):
    with pytest.raises(InputError, match="Cannot read the formula"):
        parse_formula(text)


def test_a_condition_must_be_a_comparison():
    with pytest.raises(InputError, match="not a comparison"):
        parse_condition("x + 1")


def test_random_text_is_read_or_refused_plainly():
    rng, read = np.random.default_rng(0), 0
    for _ in range(3000):
        text = "".join(rng.choice([*"xy12.e+-*/^(),< ", "min", " if ", " else "], rng.integers(1, 9)))
        try:
            tree = parse_formula(text)
        except InputError:
            continue
        read += 1
        assert parse_formula(as_text(tree)) == tree
    assert read > 100


@pytest.mark.slow
def test_printed_formulas_read_back_equal():
    rng = np.random.default_rng(1)
    for _ in range(2000):
        tree = random_formula(rng, ["x", "y"], 4)
        assert parse_formula(as_text(tree)) == tree


def test_enclosures_hold_every_value():
    rng, enclosed = np.random.default_rng(2), 0
    for _ in range(2000):
        tree = random_formula(rng, ["x", "y"], 3)
        box = {name: tuple(np.sort(rng.normal(1, 2, 2)).tolist()) for name in "xy"}
        if isinstance(bounds := enclose(tree, box), tuple):
            enclosed += 1
            values = evaluate(
                tree, {name: rng.permutation([*ends, *rng.uniform(*ends, 200)]) for name, ends in box.items()}
            )
            assert bounds[0] <= values.min() and values.max() <= bounds[1], as_text(tree)
    assert enclosed > 700


def test_sympy_form_has_the_same_values():
    rng, compared = np.random.default_rng(3), 0
    for _ in range(200):
        tree = random_formula(rng, ["x", "y"], 2)
        point = {name: rng.uniform(0.2, 3) for name in "xy"}
        if isinstance(enclose(tree, dict.fromkeys("xy", (0.2, 3.0))), tuple):
            compared += 1
            value = as_sympy(tree).subs({sympy.Symbol(name): x for name, x in point.items()})
            assert float(value) == pytest.approx(float(evaluate(tree, point)), rel=1e-9, abs=1e-12), as_text(tree)
    assert compared > 100


@pytest.mark.parametrize(
    ("text", "size"), [("x", 1), ("0.4*b*sqrt(fc)", 6), ("b/d", 5), ("x^(1/3)", 3), ("9^9^9^9*x", 1)]
)
def test_size_counts_sympy_nodes(text, size):
    assert size_of(parse_formula(text)) == size


@pytest.mark.slow
def test_tidying_keeps_the_value():
    rng, box, compared = np.random.default_rng(4), {"x": (0.5, 2.0), "y": (-1.0, 3.0)}, 0
    points = {name: rng.uniform(*ends, 30) for name, ends in box.items()}
    for _ in range(2500):
        tree = random_formula(rng, ["x", "y"], 3)
        bounds = enclose(tree, box)
        if isinstance(bounds, tuple) and max(map(abs, bounds)) < 1e3 and "1234.5" not in as_text(tree):
            compared += 1
            for tidy in (product_of(Tidier(box).factors(tree)), sum_of(Tidier(box).terms(tree))):
                np.testing.assert_allclose(
                    evaluate(tidy, points), evaluate(tree, points), 1e-6, 1e-6, err_msg=as_text(tree)
                )
    assert compared > 700


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("(2*x) * sqrt(4*x) / y * y", "4 * x^1.5"),
        ("x / x", "1"),
        ("x + 3*x - y + y", "4 * x"),
        ("min(2, 0.5*x)", "0.5 * min(x, 4)"),
        ("min(x, 50)", "x"),
        ("0.5*x + 2", "0.5 * (4 + x)"),
    ],
)
def test_tidying_gives_the_conventional_form(text, tidy):
    assert as_text(product_of(Tidier({"x": (1.0, 10.0), "y": (1.0, 2.0)}).factors(parse_formula(text)))) == tidy


def test_every_header_gets_its_own_legal_symbol():
    taken = []
    for name in ["b w", "b_w", "a/d", "f'c", "ρf", "lambda", "min", "pi", "2x", "梁宽", "高", "", "d", "D", "_a", "Δ"]:
        taken.append(safe_symbol(name, taken))
    assert taken[:6] == ["b_w", "b_w_2", "a_d", "fc", "rho_f", "lambda_"]
    assert all(map(is_symbol, taken)) and len(set(taken)) == len(taken)


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_sin_and_cos_are_bounded_over_an_infinite_range(name):
    assert OPERATORS[name].interval((0.0, np.inf)) == OPERATORS[name].interval((-np.inf, np.inf)) == (-1.0, 1.0)
