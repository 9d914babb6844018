import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from support.builders import simulated_beams
from support.machine import unavailable

from symfrp import ANFISRegressor, GEPRegressor, InputError, read_table
from symfrp import compare as compare_fully
from symfrp.baselines import LEARNERS, Baseline, missing_extra
from symfrp.fitting.scores import log_error
from symfrp.workflows.comparison.trials import BY_STUDY, RANDOM

compare = partial(compare_fully, jobs=1, report=False)
BEAMS = simulated_beams().assign(
    **{"rho (%)": np.tile([0.5, 1.0, 1.5], 40), "Ef (GPa)": 50.0, "a/d": np.tile([2.0, 3.0], 60)}
)
X, Y = BEAMS.drop(columns=["study", "V (kN)"]), BEAMS["V (kN)"]


def small(name, **fixed):
    """A baseline with a search of two settings at most."""
    if advice := missing_extra(name):
        unavailable(advice)
    first, *others = LEARNERS[name].grid.items()
    grid = {"log_inputs": [True], first[0]: first[1][-2:], **{key: values[:1] for key, values in others}}
    return Baseline(name, grid | fixed)


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_a_baseline_learns_is_reproducible_and_predicts_each_row_independently(name):
    brief = {"epochs": [60]} if name in ("mlp", "lstm") else {}
    model, again = (small(name, **brief).fit(X[:90], Y[:90], groups=BEAMS["study"][:90]) for _ in range(2))
    predicted = model.predict(X[90:])
    assert log_error(Y[90:], predicted) < 0.65 * np.log(Y).std()
    assert np.array_equal(again.predict(X[90:]), predicted)
    assert model.predict(X[90:][::-1])[::-1] == pytest.approx(predicted, rel=1e-12)
    assert model.predict(X[95:96]) == pytest.approx(predicted[5:6], rel=1e-12)


@pytest.mark.parametrize("name", ["forest", "extra-trees"])
@pytest.mark.parametrize("settings", [{}, {"max_features": 0.4, "min_samples_leaf": 5}, {"max_samples": 0.5}])
def test_a_forest_is_the_one_that_scikit_learn_grows(name, settings):
    rng, learner = np.random.default_rng(0), LEARNERS[name]
    inputs, new = rng.normal(size=(2, 80, 4))
    target = inputs[:, 0] * inputs[:, 1] + rng.normal(0, 0.1, 80)
    bootstrap = {"bootstrap": True} if "max_samples" in settings else {}
    forest = learner.make(3).set_params(n_estimators=8, **settings, **bootstrap)
    assert learner.train(forest, inputs, target, None)(new) == pytest.approx(forest.fit(inputs, target).predict(new))


@pytest.mark.parametrize("name", ["forest", "extra-trees"])
def test_a_forest_follows_weights_and_refuses_a_bad_setting(name):
    inputs, target, learner = np.zeros((40, 1)), np.repeat([0.0, 1.0], 20), LEARNERS[name]
    assert learner.train(learner.make(0), inputs, target, 1 + 8 * target)(inputs[:1]) == pytest.approx(0.9, abs=0.02)
    for bad in ({"n_estimators": 0}, {"min_samples_leaf": -1}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            learner.train(learner.make(0).set_params(**bad), inputs, target, None)


def test_a_baseline_fills_gaps_from_its_training_rows_and_takes_a_new_level():
    model, row = small("svr").fit(X, Y), X[:1].astype({"d (mm)": float})
    assert model.predict(row.assign(**{"d (mm)": np.nan})) == model.predict(
        row.assign(**{"d (mm)": X["d (mm)"].mean()})
    )
    assert np.isfinite(model.predict(row.assign(surface="wrapped", **{"b (mm)": 0.0}))).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gep", "anfis", "power-law", "linear", "quadratic", "own", "code", *LEARNERS])
@pytest.mark.usefixtures("few_starts")
def test_a_held_out_study_does_not_leak_into_its_own_predictions(name):
    quick = {"gep": GEPRegressor(max_evaluations=1500), "anfis": ANFISRegressor(max_iter=3), "own": Ridge()}
    brief = {"epochs": [3, 6]} if name in ("mlp", "lstm") else {}
    models = (
        ["linear"] if name == "code" else {name: small(name, **brief) if name in LEARNERS else quick.get(name, name)}
    )
    codes, changed = ["csa-s806-12-shear"] if name == "code" else [], (BEAMS["study"] == "lab 3").to_numpy()
    before, after = (
        pd.DataFrame(compare(BEAMS.assign(**{"V (kN)": y}), "V (kN)", models, codes=codes, folds=2).held_out(BY_STUDY))
        for y in (Y, Y * np.where(changed, 3, 1))
    )
    if name == "code":
        before, after = (each.drop(columns="linear") for each in (before, after))
    assert before[changed].equals(after[changed]) and not before.equals(after)


@pytest.mark.slow
def test_one_failure_and_a_missing_extra_lose_nothing_else(monkeypatch):
    result = compare(BEAMS, "V (kN)", {"broken": Ridge(alpha=-1), "power law": "power-law"}, codes=[])
    assert list(result.fits[BY_STUDY]) == ["power law"] and "alpha" in result.not_run["broken"]
    monkeypatch.setattr("symfrp.extras.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r'pip install "\.\[deep\]"'):
        compare(BEAMS, "V (kN)", ["lstm"])
    monkeypatch.setattr("symfrp.workflows.compare.models.DEFAULT_MODELS", ("catboost", "linear"))
    assert "[boost]" in compare(BEAMS, "V (kN)", codes=[]).not_run["catboost"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("split", "shares"), [("70/30", [0.3, 0.7]), ("80/20", [0.2, 0.8]), ("60/20/20", [0.2, 0.6, 0.2])]
)
def test_hold_out_splits(split, shares):
    result = compare(BEAMS, "V (kN)", ["power-law"], codes=[], split=split)
    labels = result.splits[BY_STUDY].labels
    assert BEAMS.assign(part=labels).groupby("study")["part"].nunique().max() == 1
    assert np.unique(result.splits[RANDOM].labels, return_counts=True)[1] / 120 == pytest.approx(shares, abs=0.01)
    assert np.isnan(result.held_out(BY_STUDY)["power-law"]).tolist() == (labels == "training").tolist()
    assert result.metrics["tests"][0] == (labels == "test").sum()


@pytest.mark.slow
def test_a_random_split_is_optimistic_for_a_model_that_can_recognise_studies():
    rng, study = np.random.default_rng(0), np.repeat(np.arange(12), 10)
    table = pd.DataFrame(
        {"study": study, "x": study + 1 + rng.uniform(0, 0.2, 120), "y": rng.lognormal(0, 0.5, 12)[study]}
    )
    row = compare(table, "y", {"forest": small("forest")}, codes=[]).ranking.iloc[0]
    assert row["log error, random split"] < row["log error, by study"] / 3


@pytest.mark.slow
def test_the_command_on_the_shear_file(symfrp, shared, tmp_path, pdflatex):
    options = ("--target", "V (kN)", "--group", "study", "--out", tmp_path, "--model", "power-law,tree", "--jobs", 2)
    done = symfrp("compare", shared / "frp_beam_shear.csv", *options, "--by", "a/d:2.5")
    assert done.status == 0 and "7 formulas fit this table" in done.out and "Comparing" in done.err
    table, rows = read_table(tmp_path / "comparison.csv").set_index("model"), read_table(tmp_path / "predictions.csv")
    errors = table["log error, by study"]
    assert errors[["csa-s806-12-shear", "power-law"]].tolist() == pytest.approx([0.432, 0.447], abs=5e-4)
    assert "aci-440-1r-15-shear" not in errors
    assert {name: log_error(rows["V (kN)"], rows[name]) for name in errors.index} == pytest.approx(errors.to_dict())
    assert (
        0.390 < errors["csa-s806-12-shear, bias removed"] < 0.41
        and table["status"]["csa-s806-12-shear"] == "unverified"
    )

    scoped = (
        read_table(tmp_path / "comparison.xlsx", "In scope").set_index(["scope", "model"]).loc["aci-440-1r-15-shear"]
    )
    assert scoped["log error"][["csa-s806-12-shear", "aci-440-1r-15-shear"]].tolist() == pytest.approx(
        [0.295, 0.706], abs=5e-4
    )
    parts = read_table(tmp_path / "comparison.xlsx", "By part").query("model == 'tree'")
    assert dict(zip(parts["part"], parts["tests"], strict=True)) == {"under 2.5": 165, "2.5 and over": 430}
    assert (
        "no column for bo"
        in json.loads((tmp_path / "summary.json").read_text())["formulas_lacking"]["csa-s806-12-punching"]
    )
    assert "Overfull" not in pdflatex((tmp_path / "comparison.tex").read_text())


@pytest.mark.slow
def test_bad_requests_are_refused_before_any_fit(symfrp, tmp_path):
    BEAMS.rename(columns={"Ef (GPa)": "Ef"}).to_csv(tmp_path / "tests.csv", index=False)
    command = ("compare", tmp_path / "tests.csv", "--target", "V (kN)", "--out", tmp_path / "out", "--jobs", 1)
    assert symfrp(*command, "--model", "forrest").refused('Did you mean "forest"?')
    assert symfrp(*command, "--code", "jsce-1997-shear").refused('"Ef" needs a unit', "--unit")
    assert symfrp(*command, "--unit", "Ef=GPx").refused('"GPx"')
    assert symfrp(*command, "--unit", "Ef").refused("each side")
    assert symfrp(*command, "--map", "bww=b (mm)").refused('Did you mean "bw"?')
    assert symfrp(*command, "--split", "50/50").refused("no split")
    assert symfrp(*command, "--by", "a/d:x").refused("numbers after the colon")
    assert not (tmp_path / "out").exists()
    assert '"Ef" needs a unit' in symfrp(*command, "--model", "linear").out
    assert "7 formulas fit" in symfrp(*command, "--model", "linear", "--unit", "Ef=GPa", "--force").out
