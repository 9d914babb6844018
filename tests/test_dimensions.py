"""The verdict on dimensions."""

from dataclasses import replace

import pytest
from support.builders import equation

from symfrp import Equation
from symfrp.equation import check
from symfrp.units.dimensions import AREA, FORCE, LENGTH, STRESS, dimension_of

UNITS = {"b": "mm", "d": "in", "t": "mm", "As": "mm^2", "fc": "MPa", "fy": "psi", "Ef": "GPa", "N": "kN"}
UNITS |= {"rho": "%", "a_d": "", "age": "day", "odd": "widgets", "other": "gadgets"}


def verdict(formula, **step_units):
    made = equation(formula, **dict.fromkeys(UNITS, (1, 2)))
    variables = tuple(replace(each, unit=UNITS[each.symbol]) for each in made.variables)
    steps = tuple(replace(each, unit=step_units.get(each.symbol, "")) for each in made.steps)
    return check(replace(made, variables=variables, steps=steps), 1).dimensions


def test_the_named_dimensions_are_those_of_their_units():
    assert pytest.approx([dimension_of(each) for each in ("ft", "in2", "kip", "kgf/cm2")]) == [
        LENGTH,
        AREA,
        FORCE,
        STRESS,
    ]


@pytest.mark.parametrize(
    "formula",
    [
        "b^0.9 * d^0.8 * fc^0.2",
        "b + 0.8*d - t",
        "750 * b / (450 + d) + t",
        "min(fc, 60) + rho*fy",
        "0.17*sqrt(fc)*b*d/1000 + As*fy/1000 + 0.2*N",
        "(rho*Ef*fc)^(1/3)*b*d + N",
        "Ef^(1/3)*fc^(1/3)*b*d + N",
        "(300/d)^0.2*sqrt(fc)*b*d + N",
        "min(1, 2.5/a_d)*max(1, N/100)*b*d*fc + N/(1 + (b/d/40)^2)",
        "exp(-0.01*age)*b + ln(fc)*d",
        "b if b > 2*d else 300",
        "odd + 2*odd",
    ],
)
def test_like_quantities_pass(formula):
    assert verdict(formula).status == "proved"


@pytest.mark.parametrize(
    ("formula", "joined"),
    [
        ("(t + 0.00042*d*fc)^0.9", "t is joined to 0.00042 * d * fc"),
        ("max(a_d/d, 0.00039*b)", "a_d / d is joined to 0.00039 * b"),
        ("max(d, 2.6*N)", "d is joined to 2.6 * N"),
        ("fc + 700/sqrt(age)", "fc is joined to 700 / sqrt(age)"),
        ("b*d*fc/1000 + b*fc/1000", "b * d * fc / 1000 is joined to b * fc / 1000"),
        ("fc^1.37*b*d + N", "fc^1.37 * b * d is joined to N"),
        ("sqrt(d)*b*fc + N", "sqrt(d) * b * fc is joined to N"),
        ("12 + 3*b + 0.1*fc", "3 * b is joined to 0.1 * fc"),
        ("exp(b + fc)", "b is joined to fc"),
        ("1 if b > fc else 2", "b is joined to fc"),
        ("odd + other", "odd is joined to other"),
    ],
)
def test_unlike_quantities_are_named(formula, joined):
    found = verdict(formula)
    assert (found.status, [each.what for each in found.violations]) == (
        "violated",
        [f"unlike quantities: in step y, {joined}"],
    )


def test_a_step_is_read_by_its_stated_unit_or_else_by_its_formula():
    steps = {"Le": "sqrt(Ef*t/sqrt(fc))", "y": "min(b, Le)"}
    assert (verdict(steps).status, verdict(steps, Le="mm").status) == ("violated", "proved")
    assert verdict(steps, Le="kN").status == "violated"


def test_without_units_nothing_is_claimed():
    assert check(equation("a + b", a=(1, 2), b=(1, 2))).dimensions.status == "undecided"


def test_the_command_gives_the_verdict_for_a_clause_and_for_a_published_equation(symfrp):
    assert check(Equation.load("csa-s806-12-shear")).dimensions.status == "proved"
    assert "Consistent in dimensions: proved" in symfrp("check", "aci-440-1r-15-shear").out
    assert "unlike quantities: in step D, db is joined to fc" in symfrp("check", "bar-bond-gep-printed").out
