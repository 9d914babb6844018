import subprocess
import sys
from itertools import islice, product

import numpy as np
import pytest
import skfuzzy
from joblib import Parallel, delayed
from sklearn.utils.estimator_checks import parametrize_with_checks
from support.anfis import STUDY, X, Y, start_of
from support.fitting import REPEATED_ROWS, uniform

from symfrp import ANFISRegressor, InputError
from symfrp.anfis import partitions
from symfrp.anfis.hybrid import step_change
from symfrp.anfis.memberships import SHAPES
from symfrp.anfis.network import Network
from symfrp.anfis.regressor import OPTIMISERS
from symfrp.fitting.scores import log_error, rmse

PAPER_GA = {
    "selection": "roulette",
    "crossover": "uniform",
    "crossover_rate": 0.7,
    "mutation": "bits",
    "mutation_rate": 0.01,
}
PAPER_PSO = {"inertia": 0.5, "damping": 0.98, "cognitive": 1, "social": 2}


@pytest.mark.slow
@parametrize_with_checks(
    [
        ANFISRegressor(rule_base="full", max_iter=2),
        *(ANFISRegressor(optimizer=name, max_iter=2) for name in OPTIMISERS),
    ],
    expected_failed_checks=lambda model: REPEATED_ROWS,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "sizes", "theirs"),
    [
        ("gaussian", [0.7], lambda x: skfuzzy.gaussmf(x, 1, 0.7)),
        ("bell", [0.7, 2.0], lambda x: skfuzzy.gbellmf(x, 0.7, 2, 1)),
        ("bell", [0.7, 1.3], lambda x: skfuzzy.gbellmf(x, 0.7, 1.3, 1)),
        ("triangular", [0.5, 2.0], lambda x: skfuzzy.trimf(x, [0.5, 1, 3])),
        ("trapezoidal", [0.5, 2.0, 0.25], lambda x: skfuzzy.trapmf(x, [0.25, 0.75, 1.25, 3.25])),
    ],
)
def test_memberships_agree_with_scikit_fuzzy(name, sizes, theirs):
    x = np.linspace(-4, 5, 901)
    np.testing.assert_allclose(np.exp(SHAPES[name].log_grade(x - 1, *sizes)), theirs(x), atol=1e-14)


@pytest.mark.parametrize("membership", SHAPES)
@pytest.mark.parametrize("layout", [{"n_rules": 3}, {"partition": "grid", "consequent": "constant"}])
def test_gradients_agree_with_finite_differences(membership, layout):
    network, sets = start_of(membership=membership, bell_exponent=None, **layout)
    sets = sets + np.random.default_rng(0).normal(0, 0.1, sets.shape)
    sets[..., 1] -= 0.7  # narrow enough to leave gaps between triangles
    nudges = 1e-6 * np.eye(sets.size).reshape(-1, *sets.shape)
    numeric = (network.consequents(sets + nudges)[1] - network.consequents(sets - nudges)[1]) / 2e-6
    assert np.abs(numeric).max() > 1e-4
    np.testing.assert_allclose(network.gradient(sets)[2].ravel(), numeric, rtol=1e-4, atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        *({"optimizer": name} for name in OPTIMISERS),
        {"optimizer": "ga", "optimizer_options": PAPER_GA},
        {"optimizer": "pso", "optimizer_options": PAPER_PSO},
    ],
    ids=str,
)
def test_each_optimiser_halves_the_held_out_error_of_the_start(settings):
    table = uniform(800, a=(-3, 3), b=(-3, 3))
    y = np.tanh(3 * (table.a - 1)) * table.b + np.random.default_rng(1).normal(0, 0.02, 800)
    start, trained = (
        ANFISRegressor(n_rules=4, **each).fit(table[:400], y[:400]) for each in ({"max_iter": 0}, settings)
    )
    assert rmse(y[400:], trained.predict(table[400:])) < rmse(y[400:], start.predict(table[400:])) / 2
    assert trained.history_["training"].dropna().is_monotonic_decreasing and trained.history_["held_out"].notna().all()


@pytest.mark.parametrize(("name", "options"), [("ga", PAPER_GA), ("pso", PAPER_PSO)])
def test_the_consequents_can_be_searched_too(name, options):
    network, sets = start_of(n_rules=3, consequent="constant")
    optimiser = OPTIMISERS[name](search="all", **options)
    first, *_, last = islice(optimiser.states(network, sets, np.random.default_rng(0)), 40)
    assert (
        last.cost == pytest.approx(network.costs(last.sets[None], last.coefficients[None])[0])
        and last.cost < first.cost
    )
    assert last.cost > network.consequents(last.sets[None])[1][0] * (1 + 1e-6)


def test_jangs_benchmark():
    points = np.array(list(product(np.linspace(-10, 10, 11), repeat=2)))
    y = np.sinc(points / np.pi).prod(axis=1)
    jang = {"partition": "grid", "n_memberships": 4, "membership": "bell", "regularization": 0, "early_stopping": False}
    start = ANFISRegressor(**jang, max_iter=0).fit(points, y).rule_base_
    spread = start.inputs[0].spread
    np.testing.assert_allclose(
        start.sets[0] * [spread, spread, 1], [[c, 10 / 3, 2] for c in np.linspace(-10, 10, 4)], atol=1e-4
    )
    model = ANFISRegressor(**jang, max_iter=300, optimizer_options={"step_size": 0.01}).fit(points, y)
    assert rmse(y, model.predict(points)) < 0.01 < model.history_["training"][0] and model.n_rules_ == 16
    assert (model.rule_base_.sets[..., 2] == 2).all()


def test_jangs_step_size_rules():
    assert [step_change(costs) for costs in ([5, 4, 3, 2, 1], [1, 2, 1, 2, 1], [4, 3, 2, 1], [2, 1, 2, 1, 2])] == [
        1.1,
        0.9,
        1,
        1,
    ]


def test_the_svm_consequents_come_from_a_tube_not_from_least_squares():
    wide, none = (
        ANFISRegressor(optimizer="svm", n_rules=3, max_iter=0, optimizer_options={"epsilon": e}) for e in (1, 0)
    )
    network, sets = start_of(n_rules=3)
    state = next(OPTIMISERS["hybrid"]().states(network, sets, None))
    assert none._make_optimiser().final_coefficients(network, state) == pytest.approx(state.coefficients, abs=1e-4)
    assert wide._make_optimiser().final_coefficients(network, state) != pytest.approx(state.coefficients, abs=1e-3)


def test_clustering_finds_plain_clusters():
    rng = np.random.default_rng(0)
    inputs = np.repeat([[-3.0, 0, 3], [0, 3, 0]], 50, axis=1) + rng.normal(0, 0.2, (2, 150))
    for found in (partitions.fuzzy_c_means(inputs, 3, rng), partitions.subtractive(inputs, 0.5, 10, rng)):
        np.testing.assert_allclose(found.centres[:, np.argsort(found.centres[0])], [[-3, 0, 3], [0, 3, 0]], atol=0.25)


def test_regularisation_shrinks_every_rule_towards_one_power_law():
    def spread(regularization):
        return np.ptp(
            ANFISRegressor(n_rules=4, regularization=regularization).fit(X, Y).rule_base_.consequents, axis=0
        ).max()

    assert spread(1e7) < 1e-4 and spread(0.1) > 0.05


@pytest.mark.slow
def test_groups_categories_and_weights_are_used():
    model = ANFISRegressor().fit(X, Y, groups=STUDY)
    factors = dict(model.equation_.steps[0].table)
    assert factors["ribbed"] / factors["sanded"] == pytest.approx(1.5, rel=0.05)
    assert model.equation_ != ANFISRegressor().fit(X, Y).equation_
    wrong = Y * np.where(X.index < 30, 5, 1)
    assert log_error(Y, ANFISRegressor().fit(X, wrong, np.where(X.index < 30, 1e-6, 1), STUDY).predict(X)) < 0.3


@pytest.mark.parametrize("name", OPTIMISERS)
def test_too_few_rows_and_useless_columns_still_give_finite_predictions(name):
    table = X.assign(copy=X["d (mm)"], same=3.0)
    model = ANFISRegressor(optimizer=name, n_rules=6, regularization=0, max_iter=3).fit(table[:12], Y[:12])
    assert np.isfinite(model.predict(table)).all() and log_error(Y[:12], model.predict(table[:12])) < 0.05


def test_with_no_numeric_input_only_the_categories_are_left():
    predicted = ANFISRegressor().fit(X[["surface"]], np.where(X["surface"] == "ribbed", 6.0, 2.0)).predict(X)
    assert predicted == pytest.approx(np.where(X["surface"] == "ribbed", 6, 2), rel=0.01)


@pytest.mark.parametrize("membership", SHAPES)
def test_far_from_every_rule_and_in_a_gap_the_nearest_rule_governs(membership):
    x = np.r_[np.linspace(-10, -9, 20), np.linspace(9, 10, 20)][:, None]
    settings = {"n_rules": 2, "consequent": "constant", "regularization": 0, "max_iter": 0, "membership": membership}
    model = ANFISRegressor(**settings).fit(x, np.where(x[:, 0] < 0, -5.0, 7.0))
    assert model.predict([[-6.0], [6.0]]) == pytest.approx([-5, 7], abs=0.05)
    far = model.predict([[-1e6], [1e6]])
    # A bell's tails are so heavy that far away it tends to a mean of the rules.
    assert (np.abs(far - 1) < 6).all() if membership == "bell" else far == pytest.approx([-5, 7], abs=1e-3)


def test_twelve_inputs_are_clustered_and_a_huge_grid_is_refused():
    table = uniform(200, **{f"x{i}": (1, 2) for i in range(12)})
    model = ANFISRegressor(rule_base="full").fit(table, table.prod(axis=1))
    assert model.n_rules_ <= 8 and model.score(table, table.prod(axis=1)) > 0.99
    with pytest.raises(InputError, match="531,441 rules"):
        ANFISRegressor(partition="grid", n_memberships=3).fit(table, table.x0)


@pytest.mark.slow
@pytest.mark.parametrize("name", OPTIMISERS)
@pytest.mark.parametrize("log_inputs", [True, False])
def test_mpa_or_gpa_gives_the_same_predictions(name, log_inputs):
    table = uniform(80, E=(190_000, 210_000), rho=(0.005, 0.02))
    y, in_gpa = np.tanh(table.E * table.rho / 2000), table.assign(E=table.E / 1000)
    model = ANFISRegressor(optimizer=name, log_inputs=log_inputs, max_iter=5)
    assert model.fit(in_gpa, y).predict(in_gpa) == pytest.approx(model.fit(table, y).predict(table), rel=1e-6)


def test_a_swarm_whose_first_costs_are_infinite_keeps_the_clustered_start(monkeypatch):
    network, sets = start_of(n_rules=3)
    states, solve = OPTIMISERS["pso"]().states(network, sets, np.random.default_rng(0)), Network.consequents
    start = next(states)
    with monkeypatch.context() as patch:
        patch.setattr(Network, "consequents", lambda self, batch: (solve(self, batch)[0], np.full(len(batch), np.inf)))
        np.testing.assert_allclose(list(islice(states, 3))[-1].sets, sets)
    assert list(islice(states, 20))[-1].cost < start.cost


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), [("pso", {"inertia": 1.5, "social": 5}), ("ga", {"mutation_rate": 1})])
def test_a_long_run_with_extreme_settings_stays_in_bounds(name, options, monkeypatch):
    (network, sets), solve, seen = start_of(n_rules=2), Network.consequents, []
    monkeypatch.setattr(Network, "consequents", lambda self, batch: seen.append(batch) or solve(self, batch))
    list(islice(OPTIMISERS[name](population_size=6, **options).states(network, sets, np.random.default_rng(0)), 600))
    (low, high), tried = network.premises.bounds, np.concatenate(seen)
    assert (tried >= low - 1e-12).all() and (tried <= high + 1e-12).all() and np.isclose(tried, high).any()


@pytest.mark.slow
@pytest.mark.parametrize("name", OPTIMISERS)
@pytest.mark.parametrize("settings", [{}, {"early_stopping": False}], ids=["readable", "full"])
def test_threads_do_not_disturb_one_another(name, settings):
    def fit():
        return ANFISRegressor(optimizer=name, max_iter=8, **settings).fit(X, Y, groups=STUDY).equation_

    assert Parallel(2, prefer="threads")(delayed(fit)() for _ in range(2)) == [fit()] * 2


@pytest.mark.slow
def test_fitting_leaves_no_file_and_changes_no_global_state(tmp_path):
    script = """
import logging, os, pickle, random
import numpy as np
from symfrp import ANFISRegressor

def state():
    generators = random.getstate(), pickle.dumps(np.random.get_state()), id(np.random.get_bit_generator())
    return generators, logging.root.handlers[:], logging.root.level, os.listdir(), os.environ.get("LOG_CFG")

logging.basicConfig(level=logging.ERROR)
np.random.normal()
before, X = state(), np.random.default_rng(0).uniform(1, 2, (40, 2))
for name in ("hybrid", "ga", "pso", "svm"):
    ANFISRegressor(optimizer=name, max_iter=3, random_state=None).fit(X, X.sum(axis=1))
    assert state() == before, name
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimizer": "adam"}, "optimizer must be one of"),
        ({"membership": "sigmoid"}, "membership must be one of"),
        ({"n_rules": 0}, "n_rules must be"),
        ({"n_rules": 200}, "only 120"),
        ({"regularization": -1}, "regularization must be"),
        ({"n_rules": 3, "partition": "grid"}, "n_rules applies to"),
        ({"optimizer": "svm", "partition": "grid"}, "places its own rules"),
        ({"optimizer_options": {"inertia": 0.5}}, 'hybrid takes "step_size"'),
        ({"optimizer": "ga", "optimizer_options": {"crossover_rate": 7}}, "from 0 to 1"),
        ({"optimizer": "ga", "optimizer_options": {"mutation": "bits"}}, "cannot be blended"),
        ({"optimizer": "pso", "optimizer_options": {"population_size": 5.5}}, "whole number"),
    ],
)
def test_impossible_settings_are_refused_before_any_work(settings, message, monkeypatch):
    monkeypatch.setattr("symfrp.anfis.regressor.estimate_effects", lambda *_: pytest.fail("work began"))
    with pytest.raises(InputError, match=message):
        ANFISRegressor(**settings).fit(X, Y)
