import numpy as np
import pytest
from support.builders import equation, random_equation, random_rows
from support.equations import PRINTED

from symfrp import Equation
from symfrp.equation import check


def test_the_printed_bond_equation_is_transcribed_right():
    means = {"db (mm)": 14.80, "fc (MPa)": 40.09, "c/d": 3.60, "l/d": 30.31}
    predicted = Equation.load(PRINTED).predict({**means, "position": [1, 1, 1, 2, 2, 2], "surface": [1, 2, 3] * 2})
    assert predicted == pytest.approx([6.096, 3.690, 1.288, 4.731, -0.084, -4.897], abs=5e-4)


def test_both_of_its_poles_are_found():
    report = check(Equation.load(PRINTED))
    in_d, in_e = report.defined.violations
    assert report.defined.status == report.positive.status == "violated"
    assert in_d.what.startswith("pole in step D") and in_e.what.startswith("pole in step E")
    db, fc = in_d.inputs["db (mm)"], in_d.inputs["fc (MPa)"]
    assert db**3 == pytest.approx(12.48 * (db + fc), rel=1e-9)
    assert in_e.inputs["db (mm)"] == pytest.approx(
        {"1": 8.794, "2": 10.050, "3": 11.305}[in_e.inputs["surface"]], abs=1e-3
    )


@pytest.mark.parametrize(
    ("formula", "low", "high"),
    [
        ("sqrt(x - 5)", 1, 5),
        ("ln(x - 5)", 1, 5),
        ("1/(x - 5)", 5, 5),
        ("1/(x - 4.321)^2", 4.321, 4.321),
        ("(x - 4.321)^-2", 4.321, 4.321),
        ("ln(abs(x - 4.321))", 4.321, 4.321),
        ("1/(x*x - 2)", 2**0.5, 2**0.5),
        ("min(1/(x - 5), 3)", 5, 5),
        ("(x - 5)/(x - 5)", 5, 5),
        ("sqrt(x - 5)^2", 1, 5),
        ("sqrt((x - 4.321)^2 - 1e-12)", 4.320999, 4.321001),
        ("exp(x^3)", 8.9, 10),
        ("1/(x - 1)", 1, 1),
        ({"k": "x - 4.321", "y": "1/k^2"}, 4.321, 4.321),
    ],
)
def test_a_fault_is_located(formula, low, high):
    verdict = check(equation(formula, x=(1, 10))).defined
    assert verdict.status == "violated"
    assert low - 1e-9 <= verdict.violations[0].inputs["x"] <= high + 1e-9


@pytest.mark.parametrize(
    ("formula", "scope"),
    [
        ("sqrt(x - 1)", ()),
        ("sqrt(x^2 - 1)", ()),
        ("ln(x)^0.5", ()),
        ("1/(x^2 - 10*x + 25.5)", ()),
        ("sqrt(x - 5) if x > 5 else sqrt(5 - x)", ()),
        ("1/(1 if x > 5 else -1) if x > 6 or x < 4 else 0", ()),
        ("ln(x - 5)", ["x >= 5.5"]),
        ({"k": "x - 5", "y": "sqrt(k)"}, ["x >= 5"]),
        ({"short": "sqrt(4 - x)", "y": "short if x < 3 else 1"}, ()),
    ],
)
def test_what_is_defined_is_proved(formula, scope):
    assert check(equation(formula, scope, x=(1, 10))).defined.status == "proved"


def test_a_jump_across_zero_is_not_called_a_pole():
    assert check(equation("1/(1 if x > 5.1 else -1)", x=(1, 10)), max_boxes=300).defined.status != "violated"


def test_what_cannot_be_proved_or_disproved_is_undecided():
    assert check(equation("1/(x - x + 1e-12)", x=(1, 10)), max_boxes=300).defined.status == "undecided"
    assert "no finite range" in check(equation("1/x", x=(1, np.inf))).defined.reason


def test_positivity_needs_splitting_and_gives_a_counter_example():
    assert check(equation("x^2 - 10*x + 25.5", x=(1, 10))).positive.status == "proved"
    (violation,) = check(equation("x^2 - 10*x + 24.999", x=(1, 10))).positive.violations
    assert abs(violation.inputs["x"] - 5) < 0.032


@pytest.mark.slow
def test_a_proof_is_never_contradicted_by_sampling():
    rng, seen = np.random.default_rng(0), []
    for _ in range(150):
        candidate = random_equation(rng)
        report, rows = check(candidate, max_boxes=100), random_rows(rng, candidate, 1000)
        in_scope = np.array(["outside the scope" not in flag for flag in candidate.flags(rows)])
        values = candidate.predict(rows)[in_scope]
        assert report.defined.status != "proved" or np.isfinite(values).all()
        assert report.positive.status != "proved" or (values > 0).all()
        for violation in report.defined.violations:
            assert "pole" in violation.what or np.isnan(candidate.predict(violation.inputs))
        seen.append(report.defined.status)
    assert min(seen.count("proved"), seen.count("violated")) > 30
