"""The record of an equation's own tests, and how calibration and comparison use it."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.builders import code_beams, development_lengths

from symfrp import Equation, InputError, read_table
from symfrp.assess.calibration import calibrate as calibrate_ratios
from symfrp.catalogue import find_equation
from symfrp.catalogue.overlap import find_overlap
from symfrp.datasets import load_alkali_ageing
from symfrp.equation import convert_units
from symfrp.export import to_latex
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.calibrate import calibrate
from symfrp.workflows.compare import compare
from symfrp.workflows.derive import derive

pytestmark = pytest.mark.usefixtures("without_pictures", "few_starts", "short_workbooks")

BEAMS, LENGTHS = code_beams(), development_lengths()
STORED = Path(__file__).parent / "stored"
FORMAT_1 = STORED / "fitted-format-1.toml"
POWER_LAW = ("--target", "V (kN)", "--method", "power-law")
BAR = {"db (mm)": 16, "fc (MPa)": 40, "ff (MPa)": 600, "C/db": 3}


@pytest.fixture(scope="module")
def derived():
    return derive(BEAMS, "V (kN)", PowerLawRegressor())


@pytest.fixture(params=["format 1", "format 2"])
def stored(request, derived, save):
    """The text of a power law's file, beside its tests."""
    save(BEAMS)
    derived.equation.save("derived.toml")
    return (FORMAT_1 if request.param == "format 1" else Path("derived.toml")).read_text(encoding="utf-8")


def with_formula(text, change):
    Path("mine.toml").write_text(re.sub(r'formula = "(.*)"', lambda old: f'formula = "{change(old[1])}"', text))
    return "mine.toml"


def summary(folder="out"):
    return json.loads(Path(folder, "calibration.json").read_text(encoding="utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [lambda old: old, lambda old: f"1.5 * {old}", lambda _: "0.00182 * b * d * rho^(1 / 3) / (a/d)^0.56"],
    ids=["as derived", "raised by half", "a shorter formula"],
)
def test_the_formula_in_the_file_is_the_one_calibrated(symfrp, stored, derived, change):
    assert symfrp("calibrate", with_formula(stored, change), "tests.csv", "--out", "out").status == 0
    written, found = Equation.load("mine.toml").predict(BEAMS), summary()
    in_sample = calibrate_ratios(BEAMS["V (kN)"], written, BEAMS["study"])
    assert found["geometric_bias"] == pytest.approx(in_sample.geometric_bias)
    assert found["log_deviation"] == pytest.approx(max(in_sample.log_deviation, derived.calibration.log_deviation))
    below = [
        (BEAMS["V (kN)"] < Equation.load(f"out/{k}.toml").predict(BEAMS)).sum() for k in ("characteristic", "design")
    ]
    assert below == [each["below"] for each in found["tails"]] and below[0] <= 4 and below[1] == 0


def test_an_edited_formula_shows_no_score(symfrp, save, derived):
    derived.equation.save("derived.toml")
    edited = with_formula(Path("derived.toml").read_text(), lambda old: f"1.5 * {old}")
    assert "log error on unseen" in to_latex(convert_units(derived.equation, "us"))
    assert "log error" not in (text := to_latex(Equation.load(edited))) and "was edited" in text
    assert "log error" not in symfrp("calibrate", edited, save(BEAMS), "--out", "out").out


def test_a_design_equation_that_was_edited_gives_no_numbers(symfrp, save, derived):
    design = calibrate(derived.equation, BEAMS).design
    convert_units(design, "us").save("us.toml")
    assert symfrp("predict", "us.toml", save(BEAMS)).status == 0
    design.save("design.toml")
    Path("design.toml").write_text(Path("design.toml").read_text().replace('formula = "0.000', 'formula = "0.00'))
    assert symfrp("predict", "design.toml", "tests.csv").refused("edited after it was calibrated")
    assert symfrp("export", "design.toml", "--out", "a.xlsx").refused("edited after it was calibrated")


def test_its_own_tests_are_never_new(symfrp, stored):
    own = with_formula(stored, str)
    assert symfrp("calibrate", own, "tests.csv", "--new-tests", "--out", "out").refused("fitted to 60 of these tests")


def test_format_1_is_calibrated_safely_on_some_of_its_tests_called_new(save):
    found = calibrate(Equation.load(FORMAT_1), BEAMS[:30], new_tests=True).calibration
    assert found.log_deviation >= Equation.load(FORMAT_1).origin.fit.score.error


def test_tests_are_recognised_in_any_order_and_units(derived):
    us = BEAMS.assign(**{"d (in)": (BEAMS["d (mm)"] / 25.4).round(3), "load (kip)": BEAMS["V (kN)"] / 4.4482216})
    us = us.drop(columns=["d (mm)", "V (kN)"])[::-1]
    for equation in (derived.equation, convert_units(derived.equation, "us")):
        assert find_overlap(equation, us, "load (kip)", {}).seen.all()
    assert not find_overlap(derived.equation, code_beams(5000, seed=1), "V (kN)", {}).seen.any()
    ratios = find_overlap(derived.equation, BEAMS[7:20], "V (kN)", {}).held_out_ratios
    assert ratios == pytest.approx((BEAMS["V (kN)"] / derived.held_out["derived equation"].predicted)[7:20], rel=1e-6)


def test_an_estimators_equation_is_derived_again_for_its_scatter(derived):
    fitted = PowerLawRegressor().fit(BEAMS.iloc[:, 1:-1], BEAMS["V (kN)"]).equation_
    found = calibrate(convert_units(fitted, "us"), BEAMS).calibration
    assert found.characteristic == pytest.approx(derived.calibration.characteristic)


def test_a_comparison_never_shows_a_training_error_as_held_out(symfrp, save, derived):
    derived.equation.save("derived.toml")
    command = ("compare", save(BEAMS), "--target", "V (kN)", "--model", "linear", "--jobs", 1, "--out", "out", "--code")
    edited = with_formula(Path("derived.toml").read_text(), lambda old: f"1.01 * {old}")
    for file in (FORMAT_1, edited):
        assert symfrp(*command, file).refused("fitted to 60 of these 60 tests")
    assert symfrp(*command, "derived.toml").status == 0
    errors = read_table("out/comparison.csv").set_index("model")["log error, by study"]
    assert set(errors.index) == {"linear", "derived, derived again"}
    assert errors["derived, derived again"] == pytest.approx(derived.scores["derived equation"].log_error)


@pytest.mark.slow
def test_a_fitted_equation_is_scored_as_it_is_only_on_other_tests(save, derived):
    derived.equation.save("derived.toml")
    mixed = code_beams(120, seed=1)
    mixed.iloc[:5] = BEAMS.iloc[:5]
    clauses = compare(mixed, "V (kN)", ["linear"], codes=["derived.toml"]).clauses
    assert clauses.parts["derived"].rows.tolist() == [False] * 5 + [True] * 115
    with pytest.raises(InputError, match="new_tests=True"):
        compare(mixed, "V (kN)", ["linear"], codes=[str(FORMAT_1)])
    assert compare(mixed, "V (kN)", ["linear"], codes=[str(FORMAT_1)], new_tests=True).clauses.bound


def test_a_published_fit_and_a_calibrated_clause_know_their_tests(save):
    lacking = compare(load_alkali_ageing(), "fu (MPa)", ["linear"]).clauses.lacking
    assert "fitted to 14 of these 30 tests" in lacking["kim-oh-2021-bfrp-linear"]
    calibrate(find_equation("csa-s806-12-shear"), BEAMS, "V (kN)").design.save("csa.toml")
    with pytest.raises(InputError, match="fitted to 60 of these 60"):
        compare(BEAMS, "V (kN)", ["linear"], codes=["csa.toml"])


@pytest.mark.parametrize(("job", "option"), [("derive", "--correct"), ("compare", "--refit")])
def test_a_form_that_was_fitted_to_the_tests_is_refused(symfrp, stored, job, option):
    done = symfrp(job, "tests.csv", "--target", "V (kN)", option, with_formula(stored, str), "--out", "out")
    assert done.refused("itself fitted to these tests")


def test_a_format_1_fit_has_no_parent_to_be_refitted_beside(symfrp, save):
    done = symfrp("derive", save(BEAMS), "--target", "V (kN)", "--refit", FORMAT_1, "--out", "out")
    assert done.refused("itself fitted to these tests", "Derive it again")


def test_derive_and_calibrate_use_the_same_folds(symfrp, save):
    save(BEAMS.assign(fold=np.arange(60) // 30))
    derived = symfrp("derive", "tests.csv", *POWER_LAW, "--folds", 4, "--out", "out")
    assert symfrp("calibrate", "out/equation.toml", "tests.csv", "--out", "out").status == 0
    rows = read_table("out/predictions.csv")
    expected = calibrate_ratios(rows["V (kN)"], rows["predicted"], rows["study"], held_out=rows["held_out"])
    assert summary()["characteristic"] == pytest.approx(expected.characteristic) and rows["fold"].nunique() == 4
    assert f"characteristic value {summary()['printed']['characteristic']:g};" in derived.out


def test_a_length_is_calibrated_upward(symfrp, save):
    command = ("calibrate", "aci-440-1r-15-development-length", save(LENGTHS), "--target", "ld (mm)", "--out", "out")
    done = symfrp(*command)
    characteristic, design = (Equation.load(f"out/{kind}.toml") for kind in ("characteristic", "design"))
    assert 1.2 * 774 < characteristic.predict(BAR)[0] < 1.5 * 774 < design.predict(BAR)[0] < 2 * 774
    assert (LENGTHS["ld (mm)"] > characteristic.predict(LENGTHS)).sum() == summary()["tails"][0]["above"] <= 2
    assert "upper fractile" in to_latex(characteristic) and "resistance factor on" not in done.out
    assert symfrp(*command, "--safe-side", "lower", "--force").refused("says that a higher value is safe")


def test_a_safe_side_is_never_guessed(symfrp, save):
    save(LENGTHS.rename(columns={"ld (mm)": "L (mm)"}))
    command = ("derive", "tests.csv", "--target", "L (mm)", "--method", "power-law", "--out", "out", "--force")
    assert "No characteristic value is given" in symfrp(*command).out
    again = ("calibrate", "out/equation.toml", "tests.csv", "--out", "out")
    assert symfrp(*again).refused("--safe-side higher")
    assert symfrp(*command, "--safe-side", "higher").status == symfrp(*again).status == 0
    assert summary()["characteristic"] > 1
    unstated = replace(find_equation("jsce-1997-development-length"), safe_side=None)  # as in a format 1 file
    assert calibrate(unstated, LENGTHS.rename(columns={"C/db": "c/db"}), "ld (mm)").design.safe_side == "higher"


def test_a_length_that_format_1_shortened_opens_but_gives_no_numbers(symfrp, save):
    file = STORED / "shortened-length-format-1.toml"
    assert Equation.load(file).predict(BAR)[0] < 774
    assert symfrp("predict", file, save(BAR)).refused("margin is on the wrong side")


def test_conditions_become_scope_levels_or_notes(symfrp, save):
    table = code_beams(120).assign(shape=["R", "R", "R", "T"] * 30, Year=np.arange(120) % 20 + 2000)
    where = ["b / d <= 1", "shape == R", "Year > 2001", "slender > 1.2"]
    options = [each for text in where for each in ("--where", text)]
    inputs = [each for header in table.columns[1:7] for each in ("--inputs", header)]
    assert (
        symfrp(
            "derive", save(table), *POWER_LAW, *options, *inputs, "--define", "slender = d / b", "--out", "out"
        ).status
        == 0
    )
    wide = {"b (mm)": 380, "d (mm)": 280, "a/d": 3, "fc (MPa)": 40, "rho (%)": 1, "Ef (GPa)": 60, "shape": "T"}
    flag = symfrp("predict", "out/equation.toml", save(wide, "wide.csv")).table["flag"][0]
    assert flag == "shape is a new level; outside the scope b / d <= 1; outside the scope d / b > 1.2"
    equation = Equation.load("out/equation.toml")
    assert "It rests only on tests where Year > 2001." in equation.notes
    assert calibrate(equation, table).calibration.tests == equation.provenance["tests"]


def test_a_calibrated_clause_holds_over_its_tests_only(symfrp, save):
    command = ("calibrate", "csa-s806-12-shear", "tests.csv", "--target", "V (kN)", "--out", "out", "--force")
    save(BEAMS)
    assert symfrp(*command, "--where", "a/d >= 2.5").status == 0
    slender, design = BEAMS[BEAMS["a/d"] >= 2.5], Equation.load("out/design.toml")
    assert {v.header: v.range for v in design.variables} == {
        h: (c.min(), c.max()) for h, c in slender.iloc[:, 1:7].items()
    }
    deep = {"b (mm)": 200, "d (mm)": 3000, "a/d": 0.5, "fc (MPa)": 40, "rho (%)": 1, "Ef (GPa)": 60}
    assert "d (mm) is above" in design.flags(deep)[0] and "a/d is below" in design.flags(deep)[0]

    save(BEAMS.assign(**{"a (mm)": BEAMS["a/d"] * BEAMS["d (mm)"]}).drop(columns="a/d"))
    assert symfrp(*command).status == 0
    short_span = {**deep, "d (mm)": 550, "a (mm)": 400}
    assert Equation.load("out/design.toml").flags(short_span)[0].startswith("outside the scope a_d >= 1")


def test_a_clause_needs_only_four_tests_and_accounts_for_the_rest(symfrp, save):
    command = ("calibrate", "csa-s806-12-shear", "tests.csv", "--target", "V (kN)", "--out", "out", "--force")
    save(BEAMS[::12])
    assert "Calibrated on 5 tests" in symfrp(*command).out
    save(BEAMS.assign(**{"Ef (GPa)": BEAMS["Ef (GPa)"].mask(BEAMS.index % 8 == 0)}))
    assert 'Dropped 8 rows for missing values: row 2 ("Ef (GPa)"), 10' in symfrp(*command).out
    assert [each["row"] for each in summary()["data"]["dropped_rows"]] == list(range(2, 62, 8))


def test_a_damaged_record_is_refused_by_name(save, derived):
    derived.equation.save("derived.toml")
    Path("bad.toml").write_text(Path("derived.toml").read_text().replace('held_out = "', 'held_out = "AAAAAAAA'))
    with pytest.raises(InputError, match=r"bad\.toml.*origin is damaged"):
        Equation.load("bad.toml")
