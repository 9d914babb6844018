import numpy as np
import pytest
from support.anfis import STUDY, X, Y, start_of
from support.builders import python_module, random_rows, sheet_column

from symfrp import ANFISRegressor, Equation
from symfrp.algebra.operators import evaluate
from symfrp.algebra.parser import parse_formula
from symfrp.anfis import to_fis
from symfrp.anfis.memberships import SHAPES
from symfrp.equation import check
from symfrp.export import to_excel, to_latex
from symfrp.export.latex import as_document
from symfrp.report import plot_memberships

SETTINGS = [
    *({"membership": name, "n_rules": 4, "log_inputs": True} for name in SHAPES),
    {"membership": "triangular", "partition": "subtractive", "radius": 0.25, "log_inputs": False, "log_target": False},
    {"membership": "trapezoidal", "partition": "grid", "n_memberships": 4, "consequent": "constant"},
    {"partition": "subtractive", "log_inputs": False},
    {"optimizer": "svm", "n_rules": 3},
    {"n_rules": 1},
]


@pytest.fixture(scope="module")
def models():
    shared = {"regularization": 0.1, "max_iter": 10, "early_stopping": False}
    return [ANFISRegressor(**shared, **each).fit(X, Y, groups=STUDY) for each in SETTINGS]


@pytest.mark.parametrize("membership", SHAPES)
def test_the_equation_predicts_the_same_as_the_network(membership):
    settings = {"membership": membership, "n_rules": 5, "log_inputs": True}
    (network, sets), model = start_of(**settings), ANFISRegressor(**settings, regularization=0.5, max_iter=0)
    residuals = network.residuals(network.strengths(sets[None]), network.consequents(sets[None])[0])[0][0]
    model.fit(X, Y, groups=STUDY)
    np.testing.assert_allclose(np.log(Y / model.predict(X)), residuals * model.rule_base_.target.spread, atol=1e-4)


@pytest.mark.slow
def test_it_is_an_ordinary_equation(models, tmp_path, pdflatex):
    for model in models:
        model.equation_.save(tmp_path / "anfis.toml")
        assert Equation.load(tmp_path / "anfis.toml") == model.equation_
        assert check(model.equation_).defined.status == "proved"
        assert np.array_equal(python_module(model.equation_)["predict"](X), model.predict(X))
    assert "Overfull" not in pdflatex(
        as_document("ANFIS", "".join(to_latex(m.equation_, standalone=False) for m in models[:5]))
    )


@pytest.mark.slow
def test_the_workbook_equals_predict_far_outside_the_data_too(models, recalculate, tmp_path):
    rng = np.random.default_rng(0)
    rows = np.vstack([random_rows(rng, models[0].equation_, 8, stretch) for stretch in (0, 0.3, 5, 1e4)])
    for number, model in enumerate(models):
        to_excel(model.equation_, tmp_path / f"{number}.xlsx", data=rows)
    for model, book in zip(models, recalculate([tmp_path / f"{n}.xlsx" for n in range(len(models))]), strict=True):
        predicted = model.equation_.predict(rows)
        assert np.isfinite(predicted).all() and (predicted != 0).all()
        np.testing.assert_allclose(sheet_column(book, "Predicted"), predicted, rtol=1e-9)


@pytest.mark.slow
def test_octave_evaluates_the_fis_file_to_the_same_values(models, evaluate_fis):
    rows, numbers = random_rows(np.random.default_rng(0), models[0].equation_, 12), X.columns[:3]
    rows.loc[0, numbers], rows.loc[1, numbers] = X[numbers].min(), X[numbers].max()
    texts = [to_fis(model) for model in models]
    outputs = evaluate_fis(
        [(each, np.log(rows[numbers]) if "Name='ln_b'" in each else rows[numbers]) for each in texts]
    )
    for model, output in zip(models, outputs, strict=True):
        effect = rows["surface"].map(dict(model.equation_.steps[-2].table))
        result = np.exp(output) * effect if "is exp(output)" in to_fis(model) else output + effect
        np.testing.assert_allclose(result, model.predict(rows), rtol=1e-9)
    assert (models[4].equation_.evaluate(rows)["Lmax"] < -70).any(), "no row fell in a gap between the triangles"


@pytest.mark.parametrize("number", [0, 4, 6])
def test_rules_in_words_give_the_rules_values(models, number):
    model = models[number]
    values, target = model.equation_.evaluate(X), model.rule_base_.target
    for n, rule in enumerate(model.rules_, start=1):
        assert rule.startswith("IF b is ") and " AND d is " in rule
        formula = parse_formula(rule.split(" THEN V = ")[1].rsplit(", ", 1)[0])
        np.testing.assert_allclose(evaluate(formula, values), target.original(values[f"f{n}"]), rtol=0.02, atol=2)


def test_the_membership_plot_shows_every_set_in_the_users_units(models):
    grid = plot_memberships(models[0]).axes
    assert [axes.get_xlabel() for axes in grid] == list(X.columns[:3]) and len(grid[1].lines) == 4
    assert grid[1].lines[0].get_xdata()[[0, -1]] == pytest.approx([X["d (mm)"].min(), X["d (mm)"].max()], rel=0.01)


@pytest.mark.slow
@pytest.mark.usefixtures("two_folds")
def test_derive_gives_the_same_outputs_and_leaves_none_behind(symfrp, tmp_path):
    X.assign(study=STUDY, V=Y).to_csv(tmp_path / "tests.csv", index=False)
    command = ["derive", tmp_path / "tests.csv", "--target", "V", "--out", tmp_path / "out"]
    done = symfrp(*command, "--method", "anfis", "--optimizer", "pso")
    assert done.status == 0 and "IF d is" in done.out and "Score on unseen studies" in done.out
    assert {"equation.xlsx", "summary.json", "anfis.fis", "anfis-rules.txt"} <= {
        f.name for f in (tmp_path / "out").iterdir()
    }
    assert symfrp(*command, "--force", "--optimizer", "pso").refused("--optimizer does not apply to the method gep")
    assert symfrp(*command, "--force", "--max-evaluations", 500).status == 0 and not list(tmp_path.glob("out/anfis*"))
