import pickle
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support.builders import python_module, simulated_beams
from support.fitting import REPEATED_ROWS, quick, uniform

from symfrp import GEPRegressor, InputError
from symfrp.algebra.expression import Number, walk
from symfrp.equation import Step, check
from symfrp.export import to_excel, to_latex
from symfrp.fitting.scores import log_error, rmse
from symfrp.gep.search.convergence import has_converged
from symfrp.regression import PowerLawRegressor

BEAMS = simulated_beams()
X, Y, STUDY = BEAMS.iloc[:, 1:-1], BEAMS["V (kN)"], BEAMS["study"]


@pytest.fixture(scope="module")
def fitted():
    return quick().fit(X, Y, groups=STUDY)


@pytest.mark.slow
@parametrize_with_checks(
    [GEPRegressor(max_evaluations=1000, n_runs=2), PowerLawRegressor()],
    expected_failed_checks=lambda model: REPEATED_ROWS,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_noisy_law_is_recovered_as_an_engineer_would_write_it(fitted):
    lookup, *lines = str(fitted.equation_).splitlines()
    assert re.fullmatch(r"k_d = \(\d00 / d\)\^0\.2\d?", lines[0])
    assert re.fullmatch(r"V_0 = 0\.[345]\d\d? \* b \* d \* sqrt\(fc\) / 1000", lines[-2])
    assert lines[-1] == "V = k_surface * k_d * V_0"
    factors = dict(fitted.equation_.steps[0].table)
    assert factors["ribbed"] / factors["sanded"] == pytest.approx(1.5, rel=0.04), lookup
    assert np.array_equal(fitted.predict(X), fitted.equation_.predict(X))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("law", "printed"),
    [
        (lambda t: 0.17 * t.b * t.d * np.sqrt(t.fc), "y = 0.17 * b * d * sqrt(fc)"),
        (lambda t: 750 * t.b / (450 + t.d), "y = 750 * b / (450 + d)"),
        (lambda t: 2 * t.b * np.minimum(t.fc, 60) ** (1 / 3), "y = 2 * b * min(fc, 60)^(1 / 3)"),
        (lambda t: 12 + 3 * t.b + 0.02 * t.d * t.fc, "y = 12 + 3 * b + 0.02 * d * fc"),
        (lambda t: 3 * t.b - 2 * t.d, "y = 3 * b - 2 * d"),
        (lambda t: 100 * np.exp(-0.004 * t.d), "y = 100 * exp(-0.004 * d)"),
    ],
)
def test_an_exact_law_is_recovered_with_its_own_constants(law, printed):
    table = uniform(100, b=(100, 500), d=(150, 900), fc=(20, 80))
    text = str(quick(max_evaluations=60_000).fit(table, law(table).rename("y")).equation_)
    assert text.replace("fc * d", "d * fc") == printed


def test_every_member_of_the_front_scores_what_the_table_says(fitted):
    front = fitted.front_
    assert [log_error(Y, each.predict(X)) for each in front["equation"]] == pytest.approx(
        front["error"].tolist(), rel=1e-12
    )
    assert [each.size for each in front["equation"]] == front["size"].tolist()
    assert (np.diff(front["size"]) > 0).all() and (np.diff(front["error"]) < 0).all()
    assert front.loc[front["chosen"], "equation"].tolist() == [fitted.equation_]


def test_constants_are_short(fitted):
    steps = [step for each in fitted.front_["equation"] for step in each.steps if isinstance(step, Step)]
    numbers = [node.value for step in steps for node in walk(step.formula) if isinstance(node, Number)]
    assert all(value == float(f"{value:.4g}") for value in numbers)


def test_rounding_keeps_the_figures_that_matter():
    table = uniform(100, a=(1, 2))
    table["b"] = table.a + uniform(100, seed=1, gap=(-0.01, 0.01)).gap
    y = 1000.4 * table.a - 999.6 * table.b
    assert rmse(y, quick().fit(table, y).predict(table)) < 1e-8


@pytest.mark.parametrize("law", [lambda x: 1 / (x - 5), lambda x: np.sqrt(abs(x - 5)), lambda x: np.log(abs(x - 5))])
def test_no_member_has_a_pole_even_where_the_tests_suggest_one(law):
    table = pd.DataFrame({"x": np.r_[np.linspace(1, 4.5, 20), np.linspace(5.5, 10, 20)]})
    y = law(table.x)
    for each in quick().fit(table, y).front_["equation"]:
        values = each.predict({"x": np.linspace(1, 10, 9001)})
        assert check(each).defined.status == "proved" and np.isfinite(values).all()
        assert (values > 0).all() or not (y > 0).all()


def test_positive_tests_give_an_equation_that_is_positive_in_untested_corners():
    table = uniform(300, a=(1, 10), b=(1, 10)).query("a > b")
    assert (
        quick(link="sum").fit(table, 0.5 + table.a - table.b).predict(pd.DataFrame({"a": [1.0], "b": [table.b.max()]}))
        > 0
    )


def test_inputs_may_hold_zeros_and_negatives():
    table = uniform(100, heat=(-20, 40), slag=(-50, 100), d=(1, 5)).assign(slag=lambda t: t.slag.clip(0))
    y = 30 * table.d * np.exp(0.01 * table.slag - 0.02 * table.heat)
    assert log_error(y, quick().fit(table, y).predict(table)) < 1e-9


def test_units_do_not_change_the_predictions(fitted):
    rescaled = X.assign(**{"b (mm)": X["b (mm)"] * 1e3, "f'c (MPa)": X["f'c (MPa)"] / 1e3})
    assert quick().fit(rescaled, Y, groups=STUDY).predict(rescaled) == pytest.approx(fitted.predict(X), rel=0.01)


def test_study_effects_keep_a_laboratory_bias_from_being_fitted_as_a_trend():
    rng = np.random.default_rng(0)
    study = np.repeat(np.arange(8), 15)
    table = pd.DataFrame({"x": np.exp(0.15 * study + rng.uniform(0, 1, 120))})
    y = np.sqrt(table.x) * np.exp(0.2 * study + rng.normal(0, 0.02, 120))

    def exponent(**arguments):
        ends = quick(max_size=5).fit(table, y, **arguments).predict(pd.DataFrame({"x": [2.0, 4.0]}))
        return np.log2(ends[1] / ends[0])

    assert exponent(groups=study) == pytest.approx(0.5, abs=0.12) and exponent() > 0.9


def test_weights_decide_which_tests_count():
    table = uniform(80, x=(1, 5))
    y, trusted = np.where(table.index < 40, 2, 6) * table.x, table.index < 40
    assert str(quick().fit(table, y, sample_weight=trusted * 1.0).equation_) == "y = 2 * x"
    assert quick().fit(table, y, sample_weight=np.where(trusted, 1, 1e4)).predict(table) == pytest.approx(
        6 * table.x, rel=0.01
    )


def test_a_factor_that_rests_on_one_study_is_marked():
    surface = X["surface"].where(STUDY != "lab 0", "wrapped")
    model = quick().fit(X.assign(surface=surface), Y, groups=STUDY)
    assert model.equation_.steps[0].one_study == ("wrapped",)
    assert "rests on one study" in str(model.equation_) and "rests on one study" in to_latex(model.equation_)


@pytest.mark.parametrize("value", [7.25, 0.0, -3.0])
def test_a_constant_target_gives_one_float_per_row_and_exports(value, tmp_path):
    model = quick(max_evaluations=2000).fit(X.assign(same=1.0), np.full(len(X), value))
    row = X.assign(same=1.0).iloc[:1]
    assert model.equation_.size == 1 and model.predict(row).tolist() == [value]
    assert python_module(model.equation_)["predict"](X).tolist() == [value] * len(X)
    to_excel(model.equation_, tmp_path / "constant.xlsx", data=row, target=[value])
    assert pd.read_excel(tmp_path / "constant.xlsx", "Data", engine="openpyxl")["Predicted"][0] == value


def test_any_header_works_and_is_matched_by_name():
    headers = ["E", "I", "S", "N", "gamma", "lambda", "b w", "b_w", "a/d", "f'c (MPa)", "d", "D"]
    table = uniform(150, **dict.fromkeys(headers, (1, 3)))
    y = table.prod(axis=1) * table["b w"] / table["D"] ** 2
    model = quick().fit(table, y)
    assert model.predict(table[headers[::-1]]) == pytest.approx(y, rel=1e-9)
    assert python_module(model.equation_)["predict"](table) == pytest.approx(y, rel=1e-9)
    with pytest.raises(InputError, match='no column "b w"'):
        model.predict(table.drop(columns="b w"))


def test_an_array_may_hold_categories():
    assert log_error(Y, quick().fit(X.to_numpy(), Y.to_numpy()).predict(X.to_numpy())) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("n_genes", [1, 3, 6])
@pytest.mark.parametrize("link", ["product", "sum"])
def test_any_number_of_genes_fits_and_exports(n_genes, link):
    model = quick(n_genes=n_genes, link=link, max_size=20).fit(X, Y)
    assert log_error(Y, model.predict(X)) < 0.6 * np.log(Y).std() and model.equation_.size <= 20
    assert np.array_equal(python_module(model.equation_)["predict"](X), model.predict(X))


def test_the_classic_set_up_is_reachable():
    classic = {"population_size": 30, "head_length": 9, "n_genes": 5, "link": "sum", "loss": "rmse"}
    model = quick(**classic, max_size=None, study_effects=False, n_runs=1).fit(X, Y)
    chosen = model.front_[model.front_["chosen"]].iloc[0]
    assert chosen["error"] == pytest.approx(rmse(Y, model.predict(X))) and model.score(X, Y) > 0.85
    assert model.logbooks_[0].select("evaluations")[-1] == model.n_evaluations_ == 12_000


def test_more_rows_than_the_search_reads_are_all_fitted():
    table = simulated_beams(4000)
    model = quick(max_evaluations=3000).fit(table.iloc[:, 1:-1], table["V (kN)"], groups=table["study"])
    assert model.equation_.provenance["tests"] == 4000 and log_error(Y, model.predict(X)) < 0.1


def test_pipeline_and_grid_search():
    pipeline = Pipeline([("fill", SimpleImputer()), ("gep", quick(max_evaluations=2000))])
    search = GridSearchCV(pipeline, {"gep__max_size": [1, 20]}, cv=GroupKFold(3))
    search.fit(X.drop(columns="surface"), Y, groups=STUDY, gep__groups=STUDY)
    assert search.best_params_ == {"gep__max_size": 20}


@pytest.mark.slow
def test_one_seed_gives_one_equation_whatever_the_workers(fitted):
    assert quick(n_jobs=2).fit(X, Y, groups=STUDY).front_.equals(fitted.front_)
    with parallel_config("loky"):
        assert quick(n_jobs=2).fit(X, Y, groups=STUDY).front_.equals(fitted.front_)


@pytest.mark.slow
def test_a_new_interpreter_repeats_the_fit_and_is_left_as_it_was(fitted, tmp_path):
    (tmp_path / "model.pickle").write_bytes(pickle.dumps((fitted, X, Y, STUDY, fitted.predict(X))))
    script = """
import logging, os, pickle, random
import numpy as np

def state():
    generators = random.getstate(), pickle.dumps(np.random.get_state())
    return generators, np.geterr(), logging.root.handlers[:], logging.root.level, os.listdir()

before = state()
from sklearn.base import clone
model, X, y, study, predicted = pickle.load(open("model.pickle", "rb"))
assert np.array_equal(model.predict(X), predicted)
assert clone(model).fit(X, y, groups=study).equation_ == model.equation_
clone(model).set_params(random_state=None, max_evaluations=500).fit(X, y)
assert state() == before
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    "setting",
    [
        *({"link": "addition"}, {"loss": "mae"}, {"max_size": 0}, {"head_length": 99}, {"n_genes": 2.5}, {"n_runs": 0}),
        *({"functions": ["tan"]}, {"functions": []}, {"operator_rates": {"cloning": 1}}, {"random_state": -1}),
    ],
)  # fmt: skip
def test_an_impossible_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        quick(**setting).fit(X, Y)


def test_bad_tests_are_named():
    slipped = X.astype({"d (mm)": object})
    slipped.loc[7, "d (mm)"] = "3O0"
    with pytest.raises(InputError, match=r'"d \(mm\)".*row 7 holds "3O0"'):
        quick().fit(slipped, Y)
    with pytest.raises(InputError, match=r'"surface" is empty.*row 3'):
        quick().fit(X.assign(surface=X["surface"].mask(X.index == 3)), Y)
    with pytest.raises(InputError, match="to be positive"):
        quick(link="product").fit(X, Y - Y.mean())
    with pytest.raises(InputError, match="one study for each"):
        quick().fit(X, Y, groups=STUDY[:5])


@pytest.mark.slow
@pytest.mark.parametrize("model", [quick(), PowerLawRegressor()], ids=["gep", "power law"])
@pytest.mark.parametrize("span", [(2000, 2001), (-2001, -2000), (1e-30, 1e-28), (1e20, 1e22), (0, 1e9)])
def test_extreme_inputs_give_finite_predictions(model, span):
    table = uniform(60, x=span, z=(1, 3))
    y = table.z * (1 + (table.x - span[0]) / (span[1] - span[0]))
    assert log_error(y, model.fit(table, y).predict(table)) < 0.25


def test_a_default_search_ends_when_it_stops_improving_and_its_record_repeats_it():
    settled = GEPRegressor().fit(X, Y, groups=STUDY)
    assert settled.stop_reason_ == "settled" and settled.n_evaluations_ < 160_000
    recorded = settled.equation_.provenance["settings"]
    assert GEPRegressor(**recorded, n_jobs=2).fit(X, Y, groups=STUDY).front_.equals(settled.front_)
    told = GEPRegressor(max_evaluations=settled.n_evaluations_ + 4000).fit(X, Y, groups=STUDY)
    assert (told.stop_reason_, told.n_evaluations_) == ("max_evaluations", told.max_evaluations)


@pytest.mark.parametrize(
    ("lengths", "is_settled"),
    [
        ([50, 50, 50], False),
        ([90, 50, 48, 45], True),
        ([90, 50, 50, 43], False),
        ([90, 50, 40, 60], False),
        ([np.inf] * 6, False),
    ],
)
def test_a_run_has_converged_when_two_generations_gain_under_one_per_cent(lengths, is_settled):
    problem = SimpleNamespace(evidence=300, sample=range(400), link=SimpleNamespace(is_clause=False))
    assert has_converged(problem, lengths, 2500) is is_settled and not has_converged(problem, lengths, 2400)
