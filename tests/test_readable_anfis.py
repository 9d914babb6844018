"""The readable ANFIS: what it finds in simulated tests, and whether its words, its equation and its files agree."""

import importlib
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.builders import random_rows
from support.machine import ROOT
from support.word_files import words_of

import symfrp as package
from symfrp import ANFISRegressor, Equation, InputError
from symfrp.algebra.operators import evaluate
from symfrp.algebra.parser import parse_formula
from symfrp.anfis import to_fis
from symfrp.anfis.readable.switches import high_grades, weights_of
from symfrp.anfis.regressor import OPTIMISERS
from symfrp.equation import check
from symfrp.equation.trends import trends
from symfrp.equation.wording import remarks
from symfrp.fitting.scores import log_error
from symfrp.workflows.inputs.models import recorded_model

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "examples" / "benchmarks")
    benchmark = importlib.import_module("anfis_rules")

Law, simulated = benchmark.Law, benchmark.simulated
ARCH = benchmark.LAWS["arch action in short spans"]
LAWS = {
    "one switch": ARCH,
    "two on one input": Law(lambda x: np.where(x.d < 200, 0.5, np.where(x.d < 550, 1, 0.5)), "d", (200, 550)),
    "two inputs": Law(lambda x: np.maximum(2.5 / x.a_d, 1) * np.minimum(400 / x.d, 1), "d", (400,)),
    "one corner": Law(lambda x: np.where((x.d > 350) & (x.fc > 45), 0.5, 1), "d", (350,)),
    "none": Law(lambda x: 1.0, "d", ()),
}


def fit(law, seed=0, shift=0.0, **settings):
    x, y, study = simulated(law, seed)
    return ANFISRegressor(**settings).fit(x, y - shift, groups=study)


@pytest.fixture(scope="module")
def models():
    return {**{name: fit(law) for name, law in LAWS.items()}, "added terms": fit(ARCH, shift=50.0)}


@pytest.mark.parametrize(("name", "count"), list(zip(LAWS, [2, 3, 4, 3, 1], strict=True)))
def test_it_finds_the_regimes(models, name, count):
    law, model = LAWS[name], models[name]
    assert model.n_rules_ == count and benchmark.is_found(law, benchmark.places_found(model, law.input))
    assert check(model.equation_).positive.status == "proved" and model.equation_.size <= 80


@pytest.mark.parametrize("name", OPTIMISERS)
def test_each_optimiser_beats_its_start_on_new_tests(name):
    (x, y, _), found = simulated(ARCH, 1), fit(ARCH, optimizer=name, max_iter=12)
    assert log_error(y, found.predict(x)) < 0.85 * log_error(y, fit(ARCH, optimizer=name, max_iter=0).predict(x))
    assert found.best_iteration_ > 0 and not found.equation_.notes


def test_the_equation_is_the_weighted_mean_of_the_rules_in_words(models):
    for model in (each for each in models.values() if each.n_rules_ > 1):
        rules, rows = model.rule_base_, random_rows(np.random.default_rng(0), model.equation_, 200)
        values = model.equation_.evaluate(rows) | {header: column.to_numpy() for header, column in rows.items()}
        outputs = np.array([evaluate(parse_formula(each.split(" THEN V = ")[1]), values) for each in model.rules_])
        scaled = np.array([axis.scaled(values[axis.variable.symbol]) for axis in rules.axes])
        grades = high_grades(rules.axes, rules.switches, scaled)
        if len({each.input for each in rules.switches}) < len(grades):
            weights = np.array([1 - grades[0], grades[0] - grades[1], grades[1]])
        else:
            weights = weights_of(rules.cells, grades)
        blend = np.prod(outputs**weights, axis=0) if rules.is_logged else (outputs * weights).sum(axis=0)
        np.testing.assert_allclose(blend, model.predict(rows), rtol=1e-9)


def test_a_rules_share_is_that_of_the_tests_which_its_words_describe(models):
    x, tests = simulated(ARCH, 0)[0], {"under about (\\S+)": np.less, "over about (\\S+)": np.greater}
    for rule in (each for model in models.values() for each in model.rules_ if " IF " in each):
        holds = np.ones(len(x), dtype=bool)
        for name, words in re.findall(r"(\w+) is \w+ \(([^)]+)\)", rule):
            if between := re.fullmatch(r"about (\S+) to (\S+)", words):
                holds &= x[name].between(*map(float, between.groups()))
            for pattern, compare in tests.items():
                holds &= compare(x[name], float(limit[1])) if (limit := re.fullmatch(pattern, words)) else True
        assert f"({holds.mean():.0%} of the tests)" in rule


@pytest.mark.slow
def test_octave_gives_the_same_values(models, evaluate_fis):
    rows = random_rows(np.random.default_rng(0), models["none"].equation_, 12)
    rows.loc[0], rows.loc[1] = simulated(ARCH, 0)[0].min(), simulated(ARCH, 0)[0].max()
    outputs = evaluate_fis([(to_fis(each), np.log(rows)) for each in models.values()])
    for model, output in zip(models.values(), outputs, strict=True):
        np.testing.assert_allclose(np.exp(output) if model.rule_base_.is_logged else output, model.predict(rows), 1e-9)


@pytest.mark.parametrize("most", [1, 2, 3])
def test_it_respects_the_maximum_number_of_rules(most):
    assert fit(LAWS["two inputs"], max_rules=most).n_rules_ == most


@pytest.mark.parametrize(
    ("law", "wanted"),
    [
        ("one switch", {"a_d": -1, "d": 1}),
        ("one corner", {"d": 1, "fc": 1}),
        ("none", {"fc": -1}),
        ("two inputs", {"d": 1, "a_d": -1}),
    ],
)
def test_a_stated_trend_is_kept_and_proved(law, wanted):
    model = fit(LAWS[law], monotonic_cst=wanted)
    found = trends(model.equation_, wanted)
    assert all(found[name].verdict.status == "proved" for name in wanted)
    assert (model.n_rules_ > 1) == (law != "none")


def test_an_optimiser_that_changes_nothing_says_so(models):
    assert "changed nothing" in models["none"].equation_.notes[0] and models["none"].best_iteration_ == 0


def test_an_edit_loses_the_rules_in_words(models):
    equation = models["one switch"].equation_
    edited = replace(
        equation,
        steps=(equation.steps[0], replace(equation.steps[1], formula=parse_formula("0.5")), *equation.steps[2:]),
    )
    assert models["one switch"].rules_[0] in remarks(equation) and not any("IF" in each for each in remarks(edited))


def test_a_file_from_before_the_readable_rule_base_is_derived_again_in_full(models):
    old = {
        "optimizer": "hybrid",
        "membership": "gaussian",
        "consequent": "linear",
        "partition": "fcm",
        "early_stopping": True,
    }
    assert not recorded_model(models["none"].equation_.with_provenance(settings=old)).is_readable
    assert recorded_model(models["none"].equation_).is_readable


def test_the_papers_set_up_works_on_untransformed_values():
    model = fit(ARCH, rule_base="paper", optimizer="pso", max_iter=2, n_rules=2)
    assert not any(each.is_logged for each in (model.rule_base_.target, *model.rule_base_.inputs))
    assert model.best_iteration_ == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rule_base": "readable", "n_rules": 3}, "cannot apply"),
        ({"rule_base": "full", "max_rules": 3}, "max_rules applies"),
        ({"n_rules": 3, "monotonic_cst": {"d": 1}}, "can keep a trend"),
        ({"max_rules": 5}, "from 1 to 4"),
    ],
)
def test_settings_of_the_other_rule_base_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        ANFISRegressor(**settings).check_settings()


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures")
def test_the_rules_are_in_every_output(tmp_path):
    x, y, study = simulated(ARCH, 0)
    table = pd.concat([x.assign(study=study), y.rename("V (kN)")], axis=1)
    settings = {
        "method": "anfis",
        "max_rules": 2,
        "decreasing": ["a_d"],
        "codes": [],
        "baselines": [],
        "folds": 2,
        "jobs": 1,
    }
    found = package.propose(table, "V (kN)", **settings, out=tmp_path / "out")
    rule, book = found.derivation.rules[0], openpyxl.load_workbook(tmp_path / "out" / "calculator.xlsx")
    assert rule in str(found.derivation) and rule in remarks(Equation.load(tmp_path / "out" / "equation.toml"))
    assert (
        rule in words_of(tmp_path / "out", "proposal")["Word"] and (tmp_path / "out/figures/memberships.png").exists()
    )
    assert rule in [cell.value for sheet in book for row in sheet.iter_rows() for cell in row]
