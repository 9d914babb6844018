"""Intervals, recurrence, influential studies and the worst tests, on simulated tests whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from support.builders import simulated_beams

import symfrp as package
from symfrp.assess.bootstrap import paired_difference
from symfrp.data import select
from symfrp.fitting.constants import constants_in, named_constants
from symfrp.workflows.defence.analysis import defend
from symfrp.workflows.inputs.given_equations import typed_equation

V = "V (kN)"
FORM = "k = by surface {ribbed: 1.2, sanded: 0.8}; V = 0.002 * k * b * d^0.75 * sqrt(fc)"


def defended(beams, form=FORM):
    tests = select(beams.rename(columns={"f'c (MPa)": "fc (MPa)"}), V)
    equation = typed_equation(form, tests).with_provenance(method="refit", data_sha256="")
    return defend(equation, tests, equation.predict(tests.inputs), {}, seed=0)


def test_intervals_cover_the_true_values_and_are_no_wider_than_they_must_be():
    found = [defended(simulated_beams(seed=seed, study_scatter=0.1)).constants for seed in range(60)]
    assert found[0][["constant", "value"]].to_numpy().tolist() == [
        ["ribbed", 1.2],
        ["constant", 0.002],
        ["exponent", 0.75],
        ["exponent", 0.5],
    ]
    every = pd.concat(found)
    assert 0.90 <= every["value"].between(every["from"], every["to"]).mean() <= 0.985


def test_an_interval_leaves_out_a_wrong_exponent():
    found = defended(simulated_beams(), FORM.replace("sqrt(fc)", "1.9 * fc^(1/3)")).constants.iloc[-1]
    assert found["value"] == pytest.approx(1 / 3) and 0.4 < found["from"] < found["to"] < 0.6


def test_a_level_that_one_study_tested_has_no_interval():
    beams = simulated_beams()
    beams["surface"] = np.where(beams["study"] == "lab 3", "ribbed", "sanded")
    found = defended(beams).constants.set_index("constant")
    assert np.isnan(found.loc["ribbed", "from"]) and found.loc["exponent", "from"].notna().all()


def test_the_study_that_moves_the_equation_and_the_worst_test_are_named():
    beams = simulated_beams().assign(specimen=[f"B{number}" for number in range(120)])
    beams.loc[beams["study"] == "lab 7", V] *= 1.6
    place = beams.index[beams["study"] == "lab 2"][0]
    beams.loc[place, V] *= 0.5
    found = defended(beams)
    assert found.studies["study"][0] == "lab 7" and found.studies["shift (%)"][0] == pytest.approx(4, abs=1.5)
    worst = found.worst_tests.iloc[0]
    assert (worst["row"], worst["study"], worst["specimen"]) == (place, "lab 2", f"B{place}")
    assert worst["test / predicted"] == pytest.approx(0.5, rel=0.2)


def test_what_recurs_is_counted_over_folds_and_seeds():
    beams = simulated_beams().assign(**{"age (day)": np.random.default_rng(5).uniform(20, 90, 120)})
    found = package.derive(beams, V, max_evaluations=4000, folds=3, seeds=2, report=False).defence
    inputs = found.inputs.set_index("input")
    assert found.repeats == {"folds": 3, "seeds": 2}
    assert inputs.loc["d (mm)"].tolist() == [True, 3, 2] and inputs.loc["age (day)", "seeds"] == 0
    assert found.mechanisms.iloc[0].tolist() == ["b, d, fc", True, 3, 2]


def test_a_fuzzy_systems_hundreds_of_constants_get_no_intervals():
    beams = simulated_beams()
    steps = typed_equation(" + ".join(f"{n}.5 * b" for n in range(70)), select(beams, V)).steps
    assert len(named_constants(steps, constants_in(steps, True), ["all"])) == 70
    assert defended(beams, " + ".join(f"{n}.5 * b" for n in range(70))).constants.empty


def test_a_paired_difference_detects_a_small_consistent_gap_and_not_a_large_chance_one():
    rng, blocks = np.random.default_rng(0), np.arange(200) // 10
    misses = rng.normal(0, 0.3, 200)
    assert paired_difference(1.01 * misses, misses, blocks).verdict == "worse"
    assert paired_difference(misses, 1.01 * misses, blocks).verdict == "better"
    assert paired_difference(np.where(blocks == 0, 3, 1) * misses, misses, blocks).verdict == "tie"
    assert paired_difference(2 * misses, misses, blocks // 10).verdict == "unknown"
