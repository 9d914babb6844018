"""Recognising a column's kind, and extending the glossary."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest
from support.machine import ROOT

from symfrp import InputError
from symfrp.catalogue import catalogue
from symfrp.catalogue.members import MEMBERS, STEEL
from symfrp.equation.kinds import kind_of
from symfrp.glossary import all_kinds, recognise
from symfrp.glossary.loading import glossary
from symfrp.units import conversion


def test_no_header_gets_the_wrong_safe_side():
    headers = runpy.run_path(ROOT / "examples" / "benchmarks" / "header_kinds.py")["judged"]()
    assert len(headers) == 200 and (headers["side found"] == "right").sum() >= 43
    assert headers[headers["side found"] == "wrong"]["header"].tolist() == []
    assert (headers["kind found"] == "right").sum() >= 146 and (headers["kind found"] == "wrong").sum() <= 8


@pytest.mark.parametrize(
    ("header", "side"),
    [
        ("Residual capacity after section loss (kN)", "lower"),
        ("Strength after moisture uptake (MPa)", "lower"),
        ("Loss of strength (%)", "higher"),
        ("Capacity loss (kN)", "higher"),
        ("Shear demand (kN)", "higher"),
        ("Required shear strength Vu (kips)", "higher"),
        ("Tragfähigkeitsverlust (%)", "higher"),
        ("Perdita di resistenza (%)", "higher"),
        ("Allowable crack width (mm)", None),
        ("Mass loss at failure (%)", None),
        ("Lost strength (%)", None),
        ("Water absorption capacity (%)", None),
        ("Probable moment strength (kN*m)", None),
        ("Demand to capacity ratio", None),
        ("Load at 0.5 mm crack width (kN)", None),
        ("Impact V (kN)", None),
        ("Pu with mass loss (kN)", None),
        ("Fy corrosion loss (kN)", None),
        ("Target strength (MPa)", None),
        ("Pile driving resistance (kN)", None),
        ("Réduction résistance (%)", None),
        ("Strength red (%)", None),
        ("Capacity req'd (kN)", None),
        ("Residual capacity following section loss (kN)", "lower"),
        ("Capacity considering section loss", "lower"),
        ("Capacity, 10% mass loss (kN)", None),
        ("Capacity (section loss) (kN)", None),
        ("Load carried despite mass loss (kN)", None),
        ("Load post mass loss (kN)", None),
        ("Strength, loss (%)", None),
        ("Collapse snow load (kPa)", None),
        ("Passive earth pressure (kPa)", None),
        ("Verlust an Festigkeit (%)", "higher"),
        ("Benötigte Tragfähigkeit (kN)", None),
        ("Deflection @ ultimate strength (mm)", None),
        ("Slip reached near bond strength (mm)", None),
        ("Load carrying capacity (kN)", "lower"),
        ("Displacement capacity (mm)", "lower"),
        ("Shear bond strength (MPa)", "lower"),
        ("Force (kN)", None),
        ("Stress (MPa)", None),
        ("f", None),
    ],
)
def test_a_result_has_the_side_of_its_main_word_unless_another_word_contradicts_it(header, side):
    assert recognise(header, is_result=True).safe_side == side


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        ("d (mm)", [250, 400], "effective depth"),
        ("d (in)", [0.5, 0.625], "bar diameter"),
        ("ft (MPa)", [900, 1200], "bar strength"),
        ("t (day)", [30, 90], "exposure time"),
        ("t", [30, 90], "unknown"),
        ("Vf (%)", [0.5, 1], "fibre volume"),
        ("Flange width, b (mm)", [600, 900], "flange width"),
        ("Width bf (mm)", [600, 900], "dimension"),
        ("Reinforcement ratio ρv (%)", [0.2, 0.4], "bar ratio"),
        ("Concrete strength ft (MPa)", [2, 3], "strength"),
        ("Yield strength fyv (MPa)", [400, 500], "stirrup yield stress"),
        ("lf (mm)", [13, 13], "fibre length"),
        ("Delta temperature (°C)", [20, 40], "temperature rise"),
        ("μ", [0.3, 0.5], "unknown"),
        ("delta (deg)", [20, 30], "unknown"),
        ("rho", [350, 700], "bar ratio"),
        ("Number", [1, 2, 3, 4] * 5, "unknown"),
        ("Observed failure", ["shear", "flexure"], "observation"),
        ("Plate width (mm)", [50, 100], "dimension"),
        ("Compressive strength fc (MPa)", [30, 40], "concrete strength"),
        ("Rib-spacing-to-diameter ratio", [0.5, 1.3], "ratio"),
        ("Year", [1993, 2010], "date"),
        ("Year", [1, 20], "unknown"),
        ("Specimen", [f"B{number}" for number in range(20)], "test label"),
        ("Specimen", ["bare", "embedded"] * 10, "unknown"),
        ("Index", [0.12, 0.3], "unknown"),
        ("Author (year)", ["A (2001)", "B (2004)"], "study"),
        ("Position (mm)", [100, 200], "unknown"),
        ("Energy at failure (J)", [10.5, 20], "test result"),
    ],
)
def test_the_unit_and_the_values_choose_between_readings(header, cells, kind):
    assert recognise(header, cells=pd.Series(cells)).name == kind


def test_every_whole_name_and_translation_gives_a_kind_that_lists_it():
    names = [each for each in glossary().names if "*" not in each.text]
    assert len(names) > 700
    for text, kind in names:
        header = f"{text} ({kind.unit})" if kind.unit else text
        assert recognise(header) in [other for own, other in names if own == text], header


def test_every_sign_of_a_member_is_shown_by_a_kind_and_the_other_way_round():
    signs = {STEEL, *(sign for member in MEMBERS.values() for sign in member.without)}
    assert signs == {sign for kind in all_kinds().values() for sign in kind.shows}


def test_each_clause_states_its_kinds_and_allows_no_value_that_they_rule_out():
    for name, clause in catalogue().items():
        for variable in clause.variables if clause.origin.fit is None else ():
            kind = kind_of(variable)
            assert kind.name == variable.kind and kind.fits_unit(variable.unit), (name, variable.symbol)
            if variable.unit and kind.unit and np.isfinite(variable.possible).all():
                ends = conversion(variable.unit, kind.unit).apply(np.array(variable.possible))
                assert not kind.impossible(ends, kind.unit).any(), (name, variable.symbol)


def test_the_manuals_example_extends_the_glossary(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    (tmp_path / "own.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8-sig")
    assert not recognise("Rb (MPa)").is_known
    monkeypatch.setenv("SYMFRP_GLOSSARY", str(tmp_path / "own.toml"))
    assert recognise("Rb (MPa)").name == recognise("fc (MPa)").name == "concrete strength"
    anchor = recognise("Anchor load (kip)", is_result=True)
    assert (anchor.meaning, anchor.safe_side) == ("anchor pull-out resistance", "lower")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[kinds.x]\nis_a = "y"', '"x" cannot be a "y"'),
        ('[kinds.x]\nis_a = "x"', '"x" cannot be a "x"'),
        ('[kinds.x]\nsafe_side = "low"', "safe_side"),
        ('[kinds.x]\nname = ["a"]', "name"),
        ('[kinds.x]\nunit = "furlongs a week"', "is not known"),
        ("[kinds.x]\ntypeset = '\\input{x}'", "not plain LaTeX"),
        ('[x]\nnames = ["a"]', "Begin each kind"),
        ("[kinds", "cannot be read"),
    ],
)
def test_a_faulty_glossary_is_refused_with_the_cause(tmp_path, monkeypatch, text, cause):
    (tmp_path / "own.toml").write_text(text)
    monkeypatch.setenv("SYMFRP_GLOSSARY", str(tmp_path / "own.toml"))
    with pytest.raises(InputError, match=cause):
        recognise("b (mm)")
