"""Amending a clause: what it finds in simulated tests, what it keeps, and how its result is used afterwards."""

import importlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.machine import ROOT

import symfrp as package
from symfrp import Equation, InputError
from symfrp.algebra.expression import Number, walk
from symfrp.catalogue import bind, catalogue
from symfrp.catalogue.overlap import find_overlap
from symfrp.equation import Step
from symfrp.equation.parent import clause_amended_by
from symfrp.equation.safety_factors import safety_factors, without_factors
from symfrp.fitting.coefficient import rescaled
from symfrp.regression import AmendRegressor

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "examples" / "benchmarks")
    amending = importlib.import_module("amending")

pytestmark = pytest.mark.usefixtures("without_pictures", "short_workbooks")
V, ACI, FLAWS = "V (kN)", "aci-440-1r-15-shear", amending.FLAWS
BEAMS = amending.simulated(FLAWS["no size effect"], seed=100)
QUICK = {"folds": 2, "report": False}


@pytest.fixture(scope="module")
def amended(tmp_path_factory):
    file = tmp_path_factory.mktemp("amend") / "beams.csv"
    deep = BEAMS.head(16).assign(**{"a/d": 1.5, V: BEAMS[V].head(16) * 2.5})
    pd.concat([BEAMS.assign(**{V: 1.5 * BEAMS[V]}), deep]).to_csv(file, index=False)
    return package.amend(ACI, file, V, folds=3, out=file.parent / "out")


def fit(clause, table):
    form = bind(clause if isinstance(clause, Equation) else Equation.load(clause), table, target=V).equation
    return AmendRegressor(form).fit(table.drop(columns=[V, "study"]), table[V], groups=table["study"])


def examples_of(clause):
    return {each.header: each.levels[0] if each.levels else each.example for each in clause.inputs}


@pytest.mark.parametrize("name", FLAWS)
def test_a_planted_flaw_is_corrected_first_and_a_sound_clause_is_left(name):
    (change,) = amending.first_changes(FLAWS[name], seed=100, is_planted=True)
    assert re.match(FLAWS[name].corrected_by, change)
    assert amending.first_changes(FLAWS[name], seed=100, is_planted=False) == []


def test_it_finds_the_size_effect_in_the_tests_with_an_uneven_margin(shared):
    found = package.amend(ACI, shared.parent / "faults" / "size-effect-uneven-margin.csv", V, **QUICK)
    before, after = found.drifts.set_index("input").loc["d (mm)", ["change before", "change after"]]
    assert found.changes[0].startswith("add the factor k_d") and before < 0.8 and abs(np.log(after)) < 0.1


def test_a_clause_that_fits_is_left_as_it_is():
    found = package.amend(ACI, amending.simulated(FLAWS["no size effect"], 100, is_planted=False), V, **QUICK)
    assert found.changes == [] and "Leave the clause as it is" in str(found)
    assert found.equation.steps == Equation.load(ACI).steps


def test_the_result_is_a_mean_equation_in_the_clauses_own_symbols_that_names_its_parent(amended):
    clause, saved = Equation.load(ACI), Equation.load(f"{amended.spec.out}/equation.toml")
    assert saved == amended.equation and clause_amended_by(saved) == clause and saved.origin.fit.parent == clause.name
    assert [(each.symbol, each.unit) for each in saved.variables] == [(e.symbol, e.unit) for e in clause.variables]
    assert (saved.scope, saved.result, saved.kind, saved.is_edited) == (clause.scope, clause.result, "mean", False)
    assert amended.changes == ["add the factor k_d = (400 / d)^0.2", "change the coefficient 0.4 to 0.57"]
    member = examples_of(clause)
    assert saved.predict(member) == pytest.approx(0.57 / 0.4 * clause.predict(member))
    assert len(amended.tests.rows) == len(BEAMS)


def test_the_clauses_factor_cannot_be_put_on_the_mean_equation(amended):
    with pytest.raises(InputError, match="no safety factors"):
        amended.equation.factored()
    plain = bind(amended.equation, BEAMS).equation.predict(BEAMS)
    table = BEAMS.assign(phi=0.75)
    assert bind(amended.equation, table).equation.predict(table) == pytest.approx(plain)


def test_every_amendment_has_round_constants_and_its_own_file_and_score(amended):
    folder = amended.spec.out
    rows, predictions = pd.read_csv(f"{folder}/amendments.csv"), pd.read_csv(f"{folder}/predictions.csv")
    assert {"none", "rescale", "factor"} <= set(rows["sort"])
    for rank, file, error in rows[["rank", "file", "error"]].to_numpy():
        saved = Equation.load(f"{folder}/{file}")
        nodes = [node for step in saved.steps if isinstance(step, Step) for node in walk(step.formula)]
        assert all(float(f"{each.value:.3g}") == each.value for each in nodes if isinstance(each, Number))
        misses = np.log(predictions[V] / predictions[f"amendment {rank}"])
        assert error == pytest.approx(np.sqrt(np.mean(misses**2))) == pytest.approx(saved.origin.fit.score.error)
    summary = json.loads(Path(folder, "summary.json").read_bytes())
    assert summary["errors"]["amended"] == pytest.approx(amended.error) and amended.difference.verdict == "better"


def test_a_folds_own_results_change_neither_its_choice_nor_its_predictions():
    table = BEAMS.assign(fold=np.arange(len(BEAMS)) // 8 % 2 + 1)
    is_held_out = (table["fold"] == 1).to_numpy()
    spoilt = table.assign(**{V: table[V] * np.where(is_held_out, (table["fc (MPa)"] / 45) ** 0.7, 1)})
    first, second = (package.amend(ACI, each, V, report=False) for each in (table, spoilt))
    assert first.changes != second.changes
    assert second.held_out[is_held_out] == pytest.approx(first.held_out[is_held_out], rel=1e-12)


def test_it_is_calibrated_and_compared_on_its_held_out_predictions(amended):
    calibrated = package.calibrate(amended.spec.out, report=False)
    assert calibrated.calibration.tests == len(BEAMS) and "held-out folds" in calibrated.notes[0]
    settings = {"equation": amended.equation, "codes": [], "report": False}
    compared = package.compare(amended.spec.file, V, ["power-law"], folds=3, **settings)
    assert compared.rankings[0].scores["your equation"].log_error == pytest.approx(amended.error, rel=1e-5)
    with pytest.raises(InputError, match="fitted to 240 of these"):
        package.compare(amended.spec.file, V, ["power-law"], codes=[amended.equation], report=False)


def test_it_takes_another_tables_columns_as_its_clause_does(amended):
    members = pd.DataFrame({"web width (in)": [10.0], "d (in)": 16, "a (in)": 48, "fc (psi)": 5000, "Af (in2)": 1.6})
    members["Ef (ksi)"] = 7000
    ours, theirs = (bind(each, members).equation.predict(members) for each in (amended.equation, Equation.load(ACI)))
    assert ours == pytest.approx(theirs * 0.57 / 0.4 * (400 / 406.4) ** 0.2)


def test_the_order_of_the_table_and_its_units_change_nothing():
    other = BEAMS.sample(frac=1, random_state=1).iloc[:, ::-1].rename(columns={"d (mm)": "d (in)"})
    other["d (in)"] /= 25.4
    first, second = ([each.words for each in fit(ACI, table).ranked_.values()] for table in (BEAMS, other))
    assert first == second


def test_no_amendment_reverses_a_trend_of_the_clause():
    """The tests fall with the concrete's strength, where the clause rises until its cap."""
    flaw = FLAWS["a needless cap"]
    table = amending.simulated(flaw, 100, is_planted=False)
    table[V] *= (table["fc (MPa)"] / 60) ** -0.6
    for each in fit(flaw.clause, table).ranked_.values():
        stronger = table.assign(**{"fc (MPa)": table["fc (MPa)"] * 1.05})
        assert (each.equation.predict(stronger) >= each.equation.predict(table) * (1 - 1e-12)).all(), each.words


def test_no_amendment_puts_a_jump_into_the_clause():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.uniform(1, 9, 120), "study": np.arange(120) // 6})
    table[V] = np.where(table["x"] < 4, 3 * table["x"], 20 + 0.5 * table["x"]) * rng.lognormal(0, 0.03, 120)
    found = package.amend("3 * x if x < 4 else 10 + 0.5 * x", table, V, accept=[V], **QUICK)
    for equation in found.equations:
        below, above = equation.predict({"x": [4 - 1e-9, 4 + 1e-9]})
        assert below == pytest.approx(above, rel=1e-6), str(equation)


def test_a_level_or_an_input_that_can_be_zero_gets_its_own_factor():
    rng = np.random.default_rng(0)
    table = amending.simulated(FLAWS["no size effect"], 100, is_planted=False)
    table["mould"], table["fibres (%)"] = rng.choice(["steel", "timber"], 240), rng.choice([0, 0.5, 1, 2], 240)
    table[V] *= np.where(table["mould"] == "timber", 0.7, 1) * (1 + table["fibres (%)"]) ** 0.4
    found = package.amend(ACI, table, V, **QUICK)
    member = examples_of(Equation.load(ACI)) | {"mould": ["steel", "timber"], "fibres (%)": 0.0}
    steel, timber = found.equation.predict(member) / Equation.load(ACI).predict(member)
    assert (steel, timber) == pytest.approx((1, 0.7), rel=0.08)


def test_no_factor_is_built_on_filled_cells():
    table = BEAMS.assign(**{"cover (mm)": BEAMS["d (mm)"].where(np.arange(240) % 9 > 0) ** 0.5})
    found = package.amend(ACI, table, V, impute="mean", **QUICK)
    assert len(found.tests.rows) == 240 and "cover (mm)" not in found.tests.inputs


@pytest.mark.usefixtures("few_starts")
def test_a_correction_names_its_parent_too():
    """This clause's trend with Ef needs a long proof, so the proof for a corrected one would be too long."""
    found = package.derive(BEAMS, V, correct=ACI, max_evaluations=300, codes=[], **QUICK)
    assert found.equation.origin.fit.parent == Equation.load(ACI).name


@pytest.mark.parametrize(
    ("clause", "table", "phrase"),
    [
        ("limit-frp-beam-flexure", BEAMS, "limit of mechanics"),
        ("aci-440-1r-15-bond", BEAMS, "cannot use this table"),
        (ACI, BEAMS.head(16), "at least 10 tests, from 3 studies"),
        (ACI, BEAMS.assign(**{"a/d": 1.5 + BEAMS["a/d"] / 10}), "None of these tests is in its scope"),
        ("b * (d - 300) / 1000", BEAMS, "zero, negative or undefined"),
    ],
)
def test_what_cannot_be_amended_is_refused(clause, table, phrase):
    with pytest.raises(InputError, match=phrase):
        package.amend(clause, table, V, **QUICK)


def test_rescaling_a_clause_or_taking_out_its_factors_changes_nothing_else():
    for name, clause in catalogue().items():
        member, clause = examples_of(clause), clause.unfactored()
        if None in member.values() or not isinstance(clause.steps[-1], Step):
            continue
        scaled, factor = rescaled(clause, 1.37)
        assert factor == pytest.approx(1.37, rel=0.03), name
        assert scaled.predict(member) == pytest.approx(factor * clause.predict(member)), name
        bare = without_factors(clause, set(safety_factors(clause)))
        assert not safety_factors(bare) and bare.predict(member) == pytest.approx(clause.predict(member)), name


def test_an_amendment_is_not_amended_again(amended):
    with pytest.raises(InputError, match="already an amendment"):
        package.amend(amended.equation, amending.simulated(FLAWS["no size effect"], seed=7), V, **QUICK)


def test_an_amendment_of_a_fitted_equation_records_that_equations_tests():
    first = package.derive(BEAMS, V, "power-law", codes=[], **QUICK).equation
    with pytest.raises(InputError, match="fitted to"):
        package.amend(first, BEAMS, V, **QUICK)
    second = package.amend(first, amending.simulated(FLAWS["no size effect"], seed=7), V, **QUICK).equation
    assert find_overlap(second, BEAMS, V, {}).seen.all()


def test_a_coefficient_that_returns_to_one_is_not_printed():
    clause = Equation.load("aci-440-1r-15-flexure")
    assert rescaled(rescaled(clause, 1.25)[0], 0.8)[0].steps == clause.steps
