"""Monotonic trends, removal of negligible terms, and ageing. Every table here is simulated, unless it is a shared one."""

import importlib
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.builders import equation as written
from support.machine import ROOT

from symfrp import Equation, GEPRegressor, InputError
from symfrp.algebra.parser import parse_formula
from symfrp.datasets import load_alkali_ageing
from symfrp.equation import convert_units, trends

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "examples" / "benchmarks")
    rules = importlib.import_module("clause_rules")

STUDIES = np.repeat(np.arange(20), 10)
BEAMS = {"b (mm)": (150, 500), "d (mm)": (150, 800), "fc (MPa)": (20, 90)}


def simulated(ranges, law, result="V (kN)", scatter=0.06):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({header: rng.uniform(*ends, len(STUDIES)) for header, ends in ranges.items()})
    return table, (law(*(table[each] for each in table)) * rng.lognormal(0, scatter, len(table))).rename(result)


def derived(table, y, studies=STUDIES, **settings):
    return GEPRegressor(**settings).fit(table, y, groups=studies).equation_


def verdicts(equation, wanted=None):
    return {header: each.verdict.status for header, each in trends(equation, wanted).items()}


def test_a_resistance_never_falls_with_a_strength_unless_that_input_is_freed():
    table, y = simulated(
        BEAMS | {"fy (MPa)": (250, 700)}, lambda b, d, fc, fy: b * d * fc**0.5 * (400 / fy) ** 0.4 / 5000
    )
    model = GEPRegressor().fit(table, y, groups=STUDIES)
    for member in model.front_["equation"]:
        assert verdicts(member, {"fy": 1, "fc": 1})["fy (MPa)"] == "proved", str(member)
    assert verdicts(derived(table, y, free_inputs=["fy"]), {"fy": 1})["fy (MPa)"] == "violated"


@pytest.fixture(scope="module")
def columns():
    """The resistance is greatest at an axial load ratio of 0.4."""
    return simulated(
        BEAMS | {"n": (0.02, 0.9)},
        lambda b, d, fc, n: b * d * fc**0.5 * (0.1 + n) * np.exp(-2 * n) / 1000,
        scatter=0.03,
    )


def test_a_reversal_that_recurs_stays_and_is_described_with_its_turn(columns):
    table, y = columns
    equation = derived(table, y)
    found = trends(equation)
    assert [header for header, each in found.items() if each.is_free_reversal] == ["n"], str(equation)
    turn = re.search(r"the result rises until n = ([\d.]+), and falls beyond", found["n"].turn)
    assert 0.3 < float(turn[1]) < 0.5
    assert any('"n" is not held to one direction' in note for note in equation.notes)


def test_a_reversal_in_one_fold_of_the_studies_is_not_printed(columns):
    table, _ = columns
    table = table.assign(n=np.where(STUDIES < 1, 0.6 + table["n"] / 3, table["n"] * 0.6))
    rise = np.where(STUDIES < 1, 0.5, 1.0) * (0.1 + table["n"]) ** 0.4
    y = (table["b (mm)"] * table["d (mm)"] * table["fc (MPa)"] ** 0.5 * rise / 1000).rename("V (kN)")
    y *= np.random.default_rng(1).lognormal(0, 0.05, len(y))
    assert set(verdicts(derived(table, y)).values()) == {"proved"}


def test_a_turn_is_found_where_the_formula_has_it():
    peak = trends(written("b * x * (10 - x)", b=(1, 4), x=(1, 9)))["x"]
    assert peak.turn == "As x grows, the result rises until x = 5, and falls beyond that. That is for b = 2."
    saddle = trends(written("20 + x * z", x=(1, 2), z=(-1, 2)))["x"]
    assert saddle.turn == "Its direction depends on the other inputs."


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures")
def test_free_reaches_the_command_and_the_study_file(columns, symfrp, tmp_path):
    table, y = columns
    table.assign(study=STUDIES.astype(str), **{y.name: y}).to_csv(file := tmp_path / "tests.csv", index=False)
    asked = ["derive", file, "--target", y.name, "--group", "study", "--free", "n"]
    done = symfrp(*asked, "--out", tmp_path / "out")
    assert done.status == 0 and "rises until n = " in " ".join(done.out.split())
    assert "rises until" in json.loads((tmp_path / "out" / "summary.json").read_text())["reversals"]["n"]
    assert Equation.load(tmp_path / "out" / "equation.toml").provenance["settings"]["free_inputs"] == ["n"]
    assert re.search(r'free = \[\s*"n"', (tmp_path / "out" / "study.toml").read_text())
    assert symfrp(*asked, "--increasing", "n", "--out", tmp_path / "other").refused("both free and increasing")


def test_a_free_input_must_exist(columns):
    with pytest.raises(InputError, match='no numeric input "m"'):
        derived(*columns, free_inputs=["m"])


def test_a_modifier_that_moves_the_tests_by_under_three_per_cent_is_not_printed():
    table, y = simulated(BEAMS | {"r": (1, 2)}, lambda b, d, fc, r: b * d * fc**0.5 * r**0.035 / 5000, scatter=0.01)
    assert "r" not in [each.symbol for each in derived(table, y).inputs]
    assert "r" in [each.symbol for each in derived(table, y, required_inputs=["r"]).inputs]


def test_powers_of_a_strength_are_printed_as_one():
    equation = derived(*simulated(BEAMS, lambda b, d, fc: b * d * fc**0.4 / 2000, scatter=0))
    assert str(equation) == "V = 0.5 * b * d * fc^0.4 / 1000"


def test_a_pair_shares_a_cap_and_its_modifier_is_near_one():
    ranges = BEAMS | {"rho (%)": (0.3, 3), "Ef (GPa)": (35, 200)}
    table, y = simulated(ranges, lambda b, d, fc, rho, Ef: b * d * fc**0.5 * np.minimum(rho * Ef, 300) ** 0.6 / 1e5)
    equation = derived(table, y)
    assert re.search(r"k_rho_Ef = 1\.\d \* min\(1, rho \* Ef / [23]\d\d\)\^0\.[56]", str(equation)), str(equation)
    assert rules.broken_rules(equation, table, STUDIES) == []


def test_the_rules_notice_each_fault():
    table, y = simulated(BEAMS, lambda b, d, fc: b * d * fc**0.5 * (300 / d) ** 0.2 / 5000)
    clause = derived(table, y)

    def broken(formula):
        steps = [
            replace(each, formula=parse_formula(formula)) if each.symbol == "k_d" else each for each in clause.steps
        ]
        return rules.broken_rules(replace(clause, steps=tuple(steps)), table, STUDIES)

    assert broken("(300 / d)^0.2") == []
    assert broken("(300 / d)^0.01") == ["k_d does nothing"] and broken("(9000 / d)^0.2") == ["k_d is far from 1"]
    assert broken("(400 / d)^0.9") == ["the mechanism in d (mm) is undone"]
    assert broken("(50 / fc)^0.1") == ["powers of fc (MPa) are not merged"]
    assert "the trend in d (mm)" in broken("exp(1 - d / 400)")


def test_the_deflection_of_a_beam_is_recovered_with_its_fourth_power():
    ranges = {"L (mm)": (2000, 8000), "q (kN/m)": (5, 40), "EI (kN*m^2)": (2000, 40_000)}
    equation = derived(*simulated(ranges, lambda L, q, EI: 5 * q * L**4 / (384e9 * EI), "delta (mm)"))
    assert re.fullmatch(r"delta = 0\.013\d* \* L\^4 \* q / \(EI \* 1e\+09\)", str(equation))


@pytest.mark.slow
def test_a_law_of_fracture_is_a_plain_product_and_corrosion_only_weakens(shared):
    bond = pd.read_csv(shared.parent / "faults" / "fracture-law.csv")
    equation = derived(bond.iloc[:, 1:-1], bond["P (kN)"], bond["study"])
    assert re.search(r"\nP_0 = [\d.]+\n", str(equation)) and "sqrt(Ef * tf)" in str(equation)
    assert set(verdicts(equation).values()) == {"proved"}
    bars = pd.read_csv(shared / "corroded_rebar_yield.csv")
    equation = derived(bars.iloc[:, 2:-1], bars["Fy (kN)"], bars["study"], random_state=21)
    assert [step.symbol for step in equation.steps] == ["k_mass_loss", "Fy_0", "Fy"]
    assert verdicts(equation, {"mass_loss": -1})["mass_loss (%)"] == "proved"


@pytest.mark.parametrize("header", ["fpc (MPa)", "fprimec (MPa)"])
def test_a_concrete_strength_keeps_its_root_under_other_names(header):
    table, y = simulated(BEAMS, lambda b, d, fc: b * d * fc**0.5 / 5000, scatter=0)
    assert f"sqrt({header.split()[0]})" in str(derived(table.rename(columns={"fc (MPa)": header}), y))


@pytest.fixture(scope="module")
def aged():
    tests = load_alkali_ageing()
    return tests.iloc[:, :-1], tests.iloc[:, -1], derived(tests.iloc[:, :-1], tests.iloc[:, -1], None)


def test_an_unaged_bar_does_not_depend_on_the_bath(aged):
    table, _, equation = aged
    unaged = equation.predict(table.iloc[[0] * 3].assign(**{"t (day)": 0.0, "T (°C)": [0.0, 20.0, 60.0]}))
    assert np.isfinite(unaged).all() and np.ptp(unaged) == 0 and "T + 273.15" in str(equation)
    assert set(verdicts(equation, {"T": -1, "t": -1}).values()) == {"proved"}


@pytest.mark.parametrize(("header", "factor", "offset"), [("T (°F)", 1.8, 32), ("T (K)", 1, 273.15)])
def test_the_scale_of_temperature_changes_nothing(aged, header, factor, offset):
    table, y, equation = aged
    other = table.assign(**{"T (°C)": factor * table["T (°C)"] + offset}).rename(columns={"T (°C)": header})
    assert derived(other, y, None).predict(other) == pytest.approx(equation.predict(table), rel=1e-9)


def test_an_ageing_equation_converts_to_fahrenheit(aged):
    table, _, equation = aged
    us = convert_units(equation, "us")
    converted = us.predict({"T (°F)": 1.8 * table["T (°C)"] + 32, "t (day)": table["t (day)"]})
    assert np.ptp(converted / equation.predict(table)) < 1e-9


def test_an_arrhenius_law_is_recovered_with_its_activation_temperature():
    def retained(T, t):
        return 100 * np.exp(-0.02 * np.sqrt(t * np.exp(4000 * (1 / 293.15 - 1 / (T + 273.15)))))

    equation = derived(*simulated({"T (°C)": (0, 70), "t (day)": (1, 365)}, retained, "retention (%)", scatter=0.02))
    assert "t_eq = t * exp(4000 * (1 / 293.15 - 1 / (T + 273.15)))" in str(equation) and "sqrt(t_eq" in str(equation)


def test_a_temperature_with_no_time_enters_in_kelvin():
    table, y = simulated({"T (°C)": (-20, 500)}, lambda T: 900 * 293 / (T + 273.15), "fu (MPa)", scatter=0.02)
    equation = derived(table, y)
    assert str(equation).startswith("T_K = T + 273.15\n") and equation.predict({"T (°C)": [0.0]}) == pytest.approx(
        965, rel=0.02
    )
