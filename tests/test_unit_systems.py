"""An equation rewritten in SI or US units: its compound units, its names, and the figures that documents show."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams, shape_table

from symfrp import Equation, InputError
from symfrp.algebra.parser import parse_formula
from symfrp.equation import Quantity, Step, Variable, convert_units
from symfrp.equation.shown import as_shown
from symfrp.export import to_latex
from symfrp.units import conversion, counterpart


def one_step(formula, unit, *variables, **fields):
    result = Quantity(symbol="y", header=f"y ({unit})", unit=unit)
    steps = (Step(symbol="y", formula=parse_formula(formula)),)
    return Equation(result=result, variables=variables, steps=steps, kind="mean", **fields)


def variable(symbol, unit, ends=(100, 900), **fields):
    return Variable(**{"symbol": symbol, "header": f"{symbol} ({unit})", "unit": unit, "range": ends, **fields})


@pytest.mark.parametrize(
    ("si", "us"),
    [
        ("mm/year", "in/year"),
        ("mm/min", "in/min"),
        ("m/s^2", "ft/s^2"),
        ("mm^2/s", "in^2/s"),
        ("mm/cycle", "in/cycle"),
        ("mm/year^0.5", "in/year^0.5"),
        ("1/mm", "1/in"),
        ("kN/s", "kip/s"),
        ("kN/m", "kip/ft"),
        ("kN/mm", "kip/in"),
        ("N/mm^3", "lbf/in^3"),
        ("N*mm^2", "lbf*in^2"),
        ("kN*m/rad", "kip*ft/rad"),
        ("MPa/day", "psi/day"),
        ("MPa*mm^0.5", "psi*in^0.5"),
        ("kg/m", "lbm/ft"),
        ("1/°C", "1/°F"),
        ("°C/min", "°F/min"),
        ("ppm/°C", "ppm/°F"),
        ("Δ°C", "Δ°F"),
        ("%/day", "%/day"),
    ],
)
def test_a_compound_unit_keeps_its_form(si, us):
    assert (counterpart(si, "us"), counterpart(us, "si")) == (us, si)
    assert conversion(si, us).offset == 0


def test_no_name_contradicts_its_unit_after_an_export(symfrp, save):
    beams = code_beams()
    assert symfrp("calibrate", "csa-s806-12-shear", save(beams), "--target", "V (kN)", "--out", "out").status == 0
    for file in ("f.m", "f.toml", "f.tex"):
        assert symfrp("export", "out/design.toml", "--units", "us", "--out", file).status == 0
    assert "Ef_ksi" in Path("f.m").read_text("utf-8") and "Ef_GPa" not in Path("f.m").read_text("utf-8")
    assert not re.search(r"[1-9]\.?\d{6}", Path("f.tex").read_text("utf-8"))
    si, us = (symfrp("predict", file, "tests.csv").table["predicted"] for file in ("out/design.toml", "f.toml"))
    assert (us * 4.4482216152605).tolist() == pytest.approx(si.tolist(), rel=1e-10)
    assert not Equation.load("f.toml").is_edited


def test_labels_descriptions_and_notes_follow_the_units():
    strength = variable("fc_MPa", "N/mm2", label=r"f_{c,\mathrm{MPa}}", description="strength (MPa), at most 90 MPa")
    depth = variable("d", "mm", label="d_{v}", description="depth in millimetres")
    notes = ('The ratio drifts with "d (mm)".', "Only tests with d > 300 were used.")
    si = one_step("fc_MPa * d * V_k", "kN", strength, depth, variable("V_k", "kip"), notes=notes)
    us = convert_units(si, "us")
    assert [(each.symbol, each.header, each.label, each.description) for each in us.variables[:2]] == [
        ("fc_psi", "fc_psi (psi)", "", "strength (psi), at most 90 MPa"),
        ("d", "d (in)", "d_{v}", "depth in inches"),
    ]
    assert us.notes[:2] == ('The ratio drifts with "d (in)".', notes[1]) and us.notes[2].endswith("for d in mm.")
    back = convert_units(us, "si")
    assert [each.symbol for each in back.variables] == ["fc_MPa", "d", "V_k"] and back.notes == (*notes, us.notes[2])


def test_a_renamed_input_keeps_its_tested_region_and_its_place_in_a_definition(symfrp, save):
    rng = np.random.default_rng(0)
    width = rng.uniform(100, 900, 60)
    table = pd.DataFrame({"x_mm (mm)": width, "x_k (mm)": width**2 / 100, "h (mm)": rng.uniform(100, 900, 60)})
    table["V (kN)"] = width**2 * table["h (mm)"] ** 0.5 * rng.lognormal(0, 0.02, 60) / 1e4
    options = ("--target", "V (kN)", "--method", "power-law", "--define", "r = h / x_mm + 1", "--out", "fit")
    assert symfrp("derive", save(table), *options).status == 0
    si = Equation.load("fit/equation.toml")
    us = convert_units(si, "us")
    old, new = (each.origin.tested_region for each in (si, us))
    assert (new.points(["x_in", "x_k"]) == old.points(["x_mm", "x_k"])).all()
    definition = next(each.definition for each in us.variables if each.symbol == "r")
    assert definition.values(pd.DataFrame({"x_in (in)": [10], "h (mm)": [508]})) == pytest.approx([3])


def test_a_document_keeps_the_figures_that_the_result_needs():
    plain = as_shown(one_step("66.92913385827 * d + 459.67", "kN", variable("d", "mm")))
    assert str(plain.equation) == "y = 66.93 * d + 459.67"
    close = one_step("d - 99.98765432101", "kN", variable("d", "mm", (100, 100.1)))
    assert as_shown(close).equation.predict({"d (mm)": 100.01}) == pytest.approx(0.02234567899, rel=5e-4)
    assert "are shown to" in to_latex(close) and "are shown to" not in to_latex(Equation.load("csa-s806-12-shear"))


def test_a_bare_k_is_converted_only_when_the_user_says_what_it_is(symfrp, save):
    equation = one_step("0.5 * d", "K", variable("d", "in"))
    equation.save("k.toml")
    for system in ("si", "us"):
        outcome = symfrp("export", "k.toml", "--units", system, "--out", "new.toml")
        assert outcome.refused("kips or kelvin", '--unit "y (K)=kip"') and not Path("new.toml").exists()
    force, heat = (convert_units(equation, "si", stated={"y (K)": unit}) for unit in ("kip", "kelvin"))
    assert (force.result.header, force.predict({"d (mm)": 5080})) == ("y (kN)", pytest.approx([444.822]))
    assert (heat.result.header, heat.predict({"d (mm)": 5080})) == ("y (K)", pytest.approx([100]))
    assert convert_units(equation, "us", stated={"y (K)": "kip"}).result.header == "y (kip)"
    table = pd.DataFrame({"V (K)": [10.0], "A (in2)": [5.0]})
    assert shape_table(table, ["v (ksi) = V / A"])["v (ksi)"][0] == 2
    with pytest.raises(InputError, match="kips or kelvin"):
        shape_table(table, ["v (MPa) = V / A"])
