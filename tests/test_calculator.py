"""The calculator: what a field takes, impossible sizes, and a member carried to another form of its equation."""

from dataclasses import replace

import numpy as np
import pytest
import sympy

from symfrp import Equation
from symfrp.catalogue import catalogue
from symfrp.equation import Variable, convert_units
from symfrp.equation.geometry import size_limits
from symfrp.errors import InputError
from symfrp.report.document import Working
from symfrp.units import conversion
from symfrp.workflows.use.calculate import calculation, example_member, restated_member
from symfrp.workflows.use.typed_values import read_number

ENTRIES = catalogue()


def typed_example(equation):
    parameters = {each.headers[0]: each.value for each in equation.settable}
    return {header: str(value) for header, value in {**example_member(equation), **parameters}.items()}


def result_of(equation, typed):
    section, problems = calculation(equation, typed)
    assert not problems
    (working,) = (block for block in section.blocks if isinstance(block, Working))
    return working.values[equation.result.symbol]


def field(header, unit=""):
    return Variable(symbol="x", header=f"{header} ({unit})" if unit else header, unit=unit)


def sum_of(ranges=None, **units):
    total = sum(map(sympy.Symbol, units))
    return Equation.from_sympy(total, units={name: unit for name, unit in units.items() if unit}, ranges=ranges)


@pytest.mark.parametrize(
    ("header", "unit", "text", "value"),
    [
        ("d", "mm", " 300 ", 300),
        ("d", "mm", "0,5", 0.5),
        ("d", "mm", "0,125", 0.125),
        ("d", "mm", "1200,500", 1200.5),
        ("d", "mm", "1.200", 1.2),
        ("d", "mm", "12 in", 304.8),
        ("d", "mm", "1,5e-1m", 150),
        ("Ef", "MPa", "50 GPa", 50_000),
        ("Ef", "MPa", "2x10^5 N/mm²", 200_000),
        ("rho", "fraction", "1%", 0.01),
        ("rho", "", "1 %", 0.01),
        ("rho", "%", "1%", 1),
        ("rho", "%", "0.01 fraction", 1),
        ("beta", "deg", "45°", 45),
        ("T", "°C", "104 °F", 40),
        ("T", "°C", "−5", -5),
        ("ΔT", "°C", "72 °F", 40),
        ("x", "Δ°F", "40 °C", 72),
        ("t", "day", "48 h", 2),
    ],
)
def test_what_a_field_takes(header, unit, text, value):
    assert read_number(field(header, unit), text) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(
    ("header", "unit", "texts"),
    [
        (
            "d",
            "mm",
            ["", "deep", "1,200", "1,200 mm", "1,200.5", "1.2.3", "50 GPa", "1%", "1 1/2 in", "1 200", "nan", "1e999"],
        ),
        ("a/d", "", ["3 mm", "1/2", "2 1", "5 -", "10^3", "2-3"]),
        ("depth", "", ["1%", "12 in"]),
        ("T", "°C", ["10 Δ°F", "40°"]),
        ("x", "°C", ["104 °F"]),
    ],
)
def test_what_a_field_refuses(header, unit, texts):
    for text in texts:
        with pytest.raises(InputError):
            read_number(field(header, unit), text)


def test_every_field_at_fault_is_named_and_there_is_no_result():
    clause = ENTRIES["aci-440-2r-17-sheet-share"]
    faults = {"fc (MPa)": "1,200", "Ef (MPa)": "230", "scheme": "X", "dfv (mm)": "", "wf/sf": "2"}
    section, problems = calculation(clause, typed_example(clause) | faults)
    assert problems.keys() == faults.keys() and all(header in text for header, text in problems.items())
    assert [block.tone for block in section.blocks] == ["bad"]


@pytest.mark.parametrize(
    ("name", "sizes", "at_fault"),
    [
        ("csa-s806-12-shear", {"d (mm)": "4000", "h (mm)": "450"}, ["d (mm)"]),
        ("csa-s806-12-shear", {"d (mm)": "18 in", "h (mm)": "450"}, ["d (mm)"]),
        ("csa-s806-12-shear", {"d (mm)": "17 in", "h (mm)": "450"}, []),
        ("en-1994-2004-circular-tube", {"t (mm)": "60", "D (mm)": "100"}, ["t (mm)"]),
        ("aisc-360-22-rectangular-tube", {"t (mm)": "60", "B (mm)": "100"}, ["t (mm)"]),
        ("chen-teng-2001-mean", {"bf (mm)": "200", "b (mm)": "150"}, ["bf (mm)"]),
        ("chen-teng-2001-mean", {"bf (mm)": "150", "b (mm)": "150"}, []),
    ],
)
def test_impossible_sizes(name, sizes, at_fault):
    assert list(calculation(ENTRIES[name], typed_example(ENTRIES[name]) | sizes).problems) == at_fault


def test_size_limits_follow_kinds_and_units_and_are_overridden_by_the_tests():
    (limit,) = size_limits(sum_of(d="mm", h="m"))
    assert limit.is_broken({"d": np.array([400, 500, np.nan]), "h": np.full(3, 0.45)}).tolist() == [False, True, False]
    named = sum_of(x1="mm", x2="mm")
    kinds = zip(named.variables, ("strip width", "strip spacing"), strict=True)
    assert not size_limits(named)
    assert size_limits(replace(named, variables=tuple(replace(each, kind=kind) for each, kind in kinds)))
    assert not size_limits(sum_of(d="", h=""))
    assert not size_limits(sum_of({"t": (100, 200), "D": (8, 25)}, t="mm", D="mm"))


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_gives_one_result_in_both_systems(name):
    given = ENTRIES[name]
    typed = typed_example(given)
    result = result_of(given, typed)
    for system in ("us", "si"):
        other = convert_units(given, system)
        carried = restated_member(typed, given, other)
        expected = conversion(given.result.unit, other.result.unit).apply(result)
        assert len(carried) == len(typed) and result_of(other, carried) == pytest.approx(expected, rel=1e-9)
        assert restated_member(carried, other, given) == typed


def test_safety_factors_take_the_new_forms_values():
    nominal = ENTRIES["csa-s806-12-shear"]
    design, typed = nominal.factored(), typed_example(nominal) | {"lambda": "0,75"}
    carried = restated_member(typed, nominal, design)
    assert carried == typed and result_of(design, carried) == pytest.approx(0.65 * result_of(nominal, typed))
    assert restated_member(carried | {"phi_c": "0.6"}, design, nominal) == typed
    assert restated_member(carried | {"phi_c": "0.6"}, design, convert_units(design, "us"))["phi_c"] == "0.6"


def test_a_member_follows_new_symbols_and_a_temperature_rise_stays_a_difference():
    before = sum_of(Ef_GPa="GPa", dT="°C", T="°C")
    after = convert_units(before, "us")
    typed = {"Ef_GPa (GPa)": "50", "dT (°C)": "40", "T (°C)": "20,5"}
    carried = restated_member(typed, before, after)
    assert carried.keys() == {each.header for each in after.inputs} and not carried.keys() & typed.keys()
    assert result_of(after, carried) == pytest.approx(110.5)
