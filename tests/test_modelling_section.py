"""What `compare` writes for the modelling section of a paper. The tests are simulated."""

import json

import docx
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from support.builders import code_beams, simulated_beams
from support.word_files import plain_rows

from symfrp import ANFISRegressor, compare, derive, read_table
from symfrp.assess.fold_store import Fit, FoldStore
from symfrp.assess.tuning import Tuning
from symfrp.baselines import Baseline
from symfrp.report.modelling_figures import Parity, plot_fitted_parities, plot_score_bars
from symfrp.workflows.compare.methods import methods
from symfrp.workflows.comparison.trials import BY_STUDY, RANDOM

V, ACI = "V (kN)", "aci-440-1r-15-shear"
BEAMS = simulated_beams().drop(columns="surface")
X, Y = BEAMS.drop(columns=["study", V]), BEAMS[V]
QUICK = {"codes": [], "jobs": 1, "report": False, "folds": 3}
TREE = Baseline("tree", {"max_depth": [1, 4, 8], "min_samples_leaf": [3]})
SAME = "anfis = anfis-ga = anfis-pso"


@pytest.fixture(scope="module")
def result():
    untrained = {
        label: ANFISRegressor(optimizer=optimizer, n_rules=2, max_iter=0, regularization=1.0, log_inputs=True)
        for label, optimizer in (("anfis", "hybrid"), ("anfis-ga", "ga"), ("anfis-pso", "pso"))
    }
    models = {"plane": LinearRegression(), "tree": TREE, **untrained}
    return compare(BEAMS, V, models, **QUICK | {"report": True})


@pytest.fixture(scope="module")
def folder(result, blank_picture, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("symfrp.report.style._as_pictures", lambda *_: blank_picture)
        return result.save(tmp_path_factory.mktemp("modelling") / "out")


def by_hand(result, split, part):
    """Fit the plane again to each fold, and give the tests of one part with their predictions."""
    folds, pairs = result.splits[split].labels, []
    for fold in (1, 2, 3):
        rows = (folds != fold) if part == "training" else (folds == fold)
        pairs.append((Y[rows], LinearRegression().fit(X[folds != fold], Y[folds != fold]).predict(X[rows])))
    return [np.concatenate(each) for each in zip(*pairs, strict=True)]


def panel(result, plot, title):
    return next(axes for axes in result.plot(plot).axes if axes.get_title() == title)


@pytest.mark.parametrize("split", [BY_STUDY, RANDOM])
@pytest.mark.parametrize("part", ["training", "test"])
def test_the_statistics_are_those_of_fitting_each_fold_again(result, split, part):
    y, p = by_hand(result, split, part)
    row = result.training_and_testing.set_index(["split", "model", "part"]).loc[(split, "plane", part)]
    slope, intercept = np.polyfit(y, p, 1)
    expected = {
        "tests": 120,
        "predictions": 240 if part == "training" else 120,
        "R2": r2_score(y, p),
        "RMSE": root_mean_squared_error(y, p),
        "MAE": mean_absolute_error(y, p),
        "slope": slope,
        "intercept": intercept,
        "mean relative error (%)": 100 * np.mean(p / y - 1),
        "least relative error (%)": 100 * np.min(p / y - 1),
        "within 20% (%)": 100 * np.mean(np.abs(p / y - 1) <= 0.2),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("part", ["training", "test"])
def test_a_parity_plot_has_its_part_with_its_r2_and_its_line(result, part):
    (y, p), axes = by_hand(result, BY_STUDY, part), panel(result, f"parities-{part}", "plane")
    line = np.polyfit(y, p, 1)
    assert np.sort(np.array(axes.collections[0].get_offsets()), axis=0) == pytest.approx(np.sort(np.c_[y, p], axis=0))
    assert axes.texts[-1].get_text() == f"R² = {r2_score(y, p):.3f}\ny = {line[0]:.3f} x + {line[1]:.4g}"
    assert axes.lines[-1].get_ydata() == pytest.approx(np.polyval(line, [y.min(), y.max()]))


def test_specimens_errors_and_bars_show_the_held_out_predictions(result):
    p = result.held_out(BY_STUDY)["tree"]
    specimens, errors = (panel(result, name, "tree") for name in ("specimens", "relative-errors"))
    assert specimens.lines[0].get_ydata() == pytest.approx(Y.to_numpy())
    assert np.array(specimens.collections[0].get_offsets()) == pytest.approx(np.c_[np.arange(1, 121), p])
    assert np.array(errors.collections[0].get_offsets()) == pytest.approx(np.c_[Y, 100 * (p / Y - 1)])

    r2, rmse = result.plot("score-bars").axes
    names = [each.get_text() for each in r2.get_yticklabels()]
    series = {
        "training (by study)": by_hand(result, BY_STUDY, "training"),
        "testing (by study)": by_hand(result, BY_STUDY, "test"),
        "testing (random split, optimistic)": by_hand(result, RANDOM, "test"),
    }
    for axes, measure in ((r2, r2_score), (rmse, root_mean_squared_error)):
        drawn = {bars.get_label(): bars[names.index("plane")].get_width() for bars in axes.containers}
        assert drawn == pytest.approx({name: measure(*pairs) for name, pairs in series.items()})
    assert sorted(names) == [SAME, "plane", "tree"]


def test_extreme_predictions_are_counted_and_do_not_stretch_the_axes():
    wild = Parity(np.array([1.0, 2, 3]), np.array([1, 1e9, np.nan]), np.nan, np.nan, np.nan)
    (axes,) = plot_fitted_parities({"$a$": wild}, V, "", (0, 4)).axes
    assert [each.get_text() for each in axes.texts] == ["2 predictions off the scale", "R² = -"]
    r2, _ = plot_score_bars(pd.DataFrame({"a": [0.9, -500]}), pd.DataFrame({"a": [1.0, 70]}), V).axes
    assert [bar.get_width() for bar in r2.containers[0]] == [0.9, -1] and r2.texts[1].get_text() == " -500.000"


def test_the_settings_are_those_that_each_fold_chose(result):
    folds = result.splits[BY_STUDY].labels
    depths = [
        str(TREE.fit(X[folds != each], Y[folds != each], BEAMS["study"][folds != each]).best_params_["max_depth"])
        for each in (1, 2, 3)
    ]
    rows = result.model_settings.set_index(["model", "setting"])
    assert rows.loc[("tree", "max_depth"), ["tried", "chosen, by study"]].tolist() == ["1; 4; 8", "; ".join(depths)]
    assert rows["given"][[("tree", "min_samples_leaf"), ("anfis-ga", "optimizer")]].tolist() == ["3", "ga"]


def test_a_resumed_run_keeps_what_a_fit_chose(tmp_path):
    store, tuning = FoldStore(tmp_path), Tuning({"C": "0.3", "größe": "none"}, True)
    store.save(tmp_path / "fit.npz", Fit(np.ones(3), tuning=tuning))
    assert store.load(tmp_path / "fit.npz").tuning == tuning


def test_identical_models_are_shown_once_and_every_output_says_so(result, folder):
    said = ["anfis, anfis-ga and anfis-pso are identical", "optimiser changed nothing in 3 of 3 fits (by study)"]
    texts = [
        str(result),
        " ".join(each.text for each in docx.Document(folder / "comparison.docx").paragraphs),
        " ".join(read_table(folder / "comparison.xlsx", "Notes")["note"]),
        *((folder / name).read_text(encoding="utf-8") for name in ("report.html", "comparison.tex", "summary.json")),
    ]
    assert all(words in text for words in said for text in texts)
    for name in ("comparison", "metrics", "training-and-testing"):
        table = pd.read_csv(folder / f"{name}.csv")
        assert set(table["model"]) == {"plane", "tree", "anfis"}
        assert table["note"][table["model"] == "anfis"].str.startswith("identical to anfis-ga and anfis-pso; ").all()
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    assert summary["identical"] == {"anfis": ["anfis-ga", "anfis-pso"]}
    assert summary["optimiser_changed_nothing"]["anfis-pso"] == {BY_STUDY: 3, RANDOM: 3}
    assert sorted(axes.get_title() for axes in result.plot("parities").axes) == [SAME, "plane", "tree"]
    assert result.predictions["anfis-ga"].to_numpy() == pytest.approx(result.predictions["anfis"].to_numpy())


def test_models_that_differ_a_little_are_not_merged():
    found = compare(BEAMS, V, {"a": Ridge(1.0), "b": Ridge(1.1), "c": Ridge(1.0)}, **QUICK)
    assert found.identical == {"a": ["c"]} and set(found.ranking["model"]) == {"a", "b"}
    assert "optimiser" not in str(found)


def test_the_word_document_prints_the_statistics_and_the_files_repeat_them(result, folder):
    pairs = [by_hand(result, BY_STUDY, part) for part in ("training", "test")]
    cells = [
        f"{measure(*each):.3f}"
        for measure in (r2_score, root_mean_squared_error, mean_absolute_error)
        for each in pairs
    ]
    word = docx.Document(folder / "comparison.docx")
    text = " ".join(each.text for each in word.paragraphs)
    assert ["plane", *cells] in plain_rows(folder / "comparison.docx") and len(word.inline_shapes) == 7
    assert "120 tests from 12 studies" in text and "into 3 folds, with each study kept whole" in text
    assert (
        "Training beside testing (random split, optimistic)" in text
        and "formula" not in text.lower().split("table 1")[0]
    )
    listed = pd.read_csv(folder / "training-predictions.csv").query("split == 'by study'")
    assert listed[[V, "plane"]].to_numpy() == pytest.approx(np.transpose(pairs[0]))
    held_out_in = result.predictions.set_index("row")["fold"]
    assert (listed["fold"].to_numpy() != held_out_in[listed["row"]].to_numpy()).all()


def test_a_hold_out_with_a_clause_and_a_sweep():
    beams = code_beams(120)
    beams.loc[[3, 50], "fc (MPa)"] = np.nan
    sweep = {"name": DummyRegressor(strategy="constant"), "label": "flat", "sweep": {"constant": [90, 30, 30.0]}}
    found = compare(beams, V, [sweep], **QUICK | {"codes": [ACI], "split": "60/20/20", "impute": "mean"})
    parts, y, table = found.splits[BY_STUDY].labels, beams[V], found.training_and_testing
    lines = {line.get_label(): line.get_ydata() for line in found.plot("sweeps").axes[2].lines}
    for part, name in (("training", "training"), ("validation", "validation"), ("test", "testing")):
        assert lines[name] == pytest.approx([(y[parts == part] - each).abs().mean() for each in (90, 30, 30)])

    scoped = table[(table["ranking"] == 2) & (table["split"] == BY_STUDY)].set_index(["model", "part"])["tests"]
    is_in_scope = (beams["a/d"] >= 2.5) & beams["fc (MPa)"].notna()
    assert list(scoped[ACI].index) == ["validation", "test"]
    assert scoped[f"{ACI}, bias removed"].to_dict() == pd.Series(parts[is_in_scope]).value_counts().to_dict()
    text = " ".join(methods(found))
    assert f"a training part of {np.sum(parts == 'training')} tests from" in text and "folds" not in text
    assert "Empty cells of fc (MPa) were filled" in text and "Nothing was tuned on the validation part" in text


def test_random_folds_of_signed_results_are_called_optimistic_and_have_no_relative_errors():
    found = compare(BEAMS.drop(columns="study").assign(**{V: Y - 100}), V, "linear", split="kfold", **QUICK)
    text = " ".join(methods(found))
    assert "at random into 3 folds" in text and "optimistic" in text and "ranking is by the RMSE" in text
    assert "kept" not in text + str(found) and "optimistic" in str(found) and "ln(" not in text
    assert found.plot("parities-test").get_suptitle() == "Testing (random split, optimistic)"
    assert "relative-errors" not in found.plots and found.training_and_testing["within 10% (%)"].isna().all()


def test_an_equation_that_is_scored_from_its_record_has_no_training_statistics():
    derived = derive(BEAMS, V, "power-law", **QUICK)
    table = compare(BEAMS, V, "none", equation=derived, **QUICK).training_and_testing
    assert table[["split", "part"]].to_numpy().tolist() == [[BY_STUDY, "test"]]
