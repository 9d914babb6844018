"""The order of the table, its units and the seed do not change the equation."""

import random

import numpy as np
import pandas as pd
import pytest
from deap import base, tools
from support.builders import simulated_beams

from symfrp import GEPRegressor, InputError
from symfrp.fitting.folds import make_folds
from symfrp.gep import Symbol
from symfrp.workflows.inputs.models import recorded_model

BEAMS = simulated_beams()
X, Y, STUDY = BEAMS.iloc[:, 1:-1], BEAMS["V (kN)"], BEAMS["study"]


@pytest.fixture(scope="module")
def walls(shared):
    tests = pd.read_csv(shared / "stone_masonry_wall.csv")
    table, y = tests.iloc[:, 2:-1], tests["V (kN)"]
    return table, y, tests["study"], GEPRegressor().fit(table, y, groups=tests["study"])


def test_the_order_of_rows_and_columns_changes_no_member_of_the_front(walls):
    table, y, studies, model = walls
    rows = np.random.default_rng(0).permutation(len(y))
    again = GEPRegressor().fit(table.iloc[rows, ::-1], y.iloc[rows], groups=studies.iloc[rows])
    assert again.predict(table) == pytest.approx(model.predict(table), rel=1e-12)
    assert again.front_["error"].tolist() == pytest.approx(model.front_["error"].tolist(), rel=1e-9)


def test_units_change_only_the_last_figure(walls):
    table, y, studies, model = walls
    us = {
        header.replace("mm", "in").replace("MPa", "psi"): column / (25.4 if "mm" in header else 0.00689476)
        for header, column in table.items()
    }
    again = GEPRegressor().fit(pd.DataFrame(us), (y / 4.448222).rename("V (kip)"), groups=studies)
    assert [step.symbol for step in again.equation_.steps] == [step.symbol for step in model.equation_.steps]
    assert 4.448222 * again.predict(pd.DataFrame(us)) == pytest.approx(model.predict(table), rel=0.01)


def test_other_seeds_reach_the_same_equation(walls):
    table, y, studies, model = walls
    for seed in (1, 2):
        assert GEPRegressor(random_state=seed).fit(table, y, groups=studies).equation_.steps == model.equation_.steps


def test_a_term_that_only_evolution_finds_is_said_to_be_in_doubt():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"b (mm)": rng.uniform(100, 400, 200), "p": rng.uniform(0, 3, 200), "q": rng.uniform(0, 3, 200)}
    )
    y = (np.sqrt(0.2 + table["p"] * table["q"]) * rng.lognormal(0, 0.02, 200)).rename("tau (MPa)")
    equation = GEPRegressor(max_evaluations=40_000).fit(table, y).equation_
    assert [note for note in equation.notes if "in doubt" in note and "the modifier for p, q" in note], str(equation)
    assert GEPRegressor().fit(X, Y, groups=STUDY).equation_.notes == ()


@pytest.mark.parametrize("has_studies", [True, False])
def test_drawn_folds_do_not_depend_on_the_order_of_the_table(has_studies):
    def folds(rows, columns):
        studies = STUDY.to_numpy()[rows] if has_studies else None
        return make_folds(X.iloc[rows, columns], Y.to_numpy()[rows], studies).numbers

    rows = np.random.default_rng(0).permutation(len(Y))
    assert np.array_equal(folds(rows, slice(None, None, -1)), folds(np.arange(len(Y)), slice(None))[rows])


def classic(**operators):
    toolbox = base.Toolbox()
    for name, operator in operators.items():
        toolbox.register(name, operator)
    return GEPRegressor(link="product", n_runs=1, population_size=20, max_evaluations=600, toolbox=toolbox)


def test_a_custom_mutation_inserts_a_gene_that_the_search_could_not_draw():
    def capped(genes):
        genes[0][:3] = Symbol("min"), Symbol("x"), Symbol("constant", random.uniform(0.5, 2))
        return (genes,)

    table = pd.DataFrame({"x": np.linspace(1, 10, 50)})
    model = classic(mutate=capped).set_params(functions=["mul"]).fit(table, np.minimum(table["x"], 5).rename("y"))
    assert str(model.equation_) == "y = min(x, 5)"
    with pytest.raises(InputError, match="operators of your own"):
        recorded_model(model.equation_)


def test_deaps_own_operators_repeat_with_the_seed_and_leave_pythons_generator_alone():
    def fitted():
        return classic(mate=tools.cxOnePoint, select=lambda pool, k: tools.selTournament(pool, k, 3)).fit(X, Y)

    first, before = fitted(), random.getstate()
    assert fitted().logbooks_ == first.logbooks_ and random.getstate() == before
    assert first.logbooks_ != classic(mate=tools.cxOnePoint).fit(X, Y).logbooks_


@pytest.mark.parametrize(
    ("operators", "words"),
    [
        ({}, "at least one of"),
        ({"mutate": lambda genes: (genes[1:],)}, "must return"),
        ({"mutate": lambda genes: ([[Symbol("add")] * len(each) for each in genes],)}, "may be functions"),
        ({"mutate": lambda genes: ([[Symbol("tan")] * len(each) for each in genes],)}, "The names are"),
        ({"select": lambda pool, k: []}, "select must return"),
    ],
)
def test_a_faulty_operator_is_refused(operators, words):
    with pytest.raises(InputError, match=words):
        classic(**operators).fit(X, Y)
