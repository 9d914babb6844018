"""Each score and verdict of a proposal on real tests, worked out again from predictions.csv with none of symfrp's code."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import symfrp

DATABASES = (
    *("cfst_circular", "frp_bar_bond_uhpc", "frp_beam_shear", "frp_rc_beam_flexure"),
    *("frp_shear_strengthening", "rc_wall_shear", "slab_punching", "stone_masonry_wall"),
)
OURS, LARGEST, UNBIASED, IN_SCOPE = "proposed equation", " (largest specimens)", ", bias removed", "in scope of "


class Predictions:
    """The predictions file, scored by the rules in the manual. Each clause is read only as it is written."""

    def __init__(self, file, target):
        self.rows, self.target = pd.read_csv(file), target
        series = json.loads(file.with_name("summary.json").read_bytes())["data"]["series"]
        self.rows["study"] = self.rows["study"].replace(
            {name: each["studies"][0] for each in series for name in each["studies"]}
        )
        self.scopes = {name[len(IN_SCOPE) :]: self.rows[name] for name in self.rows if name.startswith(IN_SCOPE)}
        self.forms = [each for each in (OURS, OURS + UNBIASED) if each in self.rows]

    def ratios(self, model, split=""):
        """ln(test / prediction), with any bias taken from the other folds' tests in the clause's scope."""
        name, folds = model.removesuffix(UNBIASED), self.rows[f"fold{split}"]
        predicted = self.rows[name if name + UNBIASED in self.rows else name + split]
        ratios = np.log(self.rows[self.target] / predicted.where(predicted > 0))
        if name != model:
            ratios -= folds.map(
                {fold: ratios[self.scopes.get(name, True) & (folds != fold)].mean() for fold in set(folds)}
            )
        return ratios

    def squares(self, model, rows, split=""):
        return self.ratios(model, split)[rows].clip(-np.log(10), np.log(10)).fillna(np.log(10)) ** 2

    def error(self, model, rows, split=""):
        return np.sqrt(self.squares(model, rows, split).mean())

    def interval(self, first, second, rows):
        """Return the interval of the first error minus the second (2,000 block resamples, the proposal's seed)."""
        squares = pd.DataFrame({"first": self.squares(first, rows), "second": self.squares(second, rows), "count": 1})
        sums = squares.groupby(self.rows["block"], sort=False).sum().to_numpy()
        assert len(sums) >= 5
        drawn = sums[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
        ends = np.quantile(np.sqrt(drawn[:, 0] / drawn[:, 2]) - np.sqrt(drawn[:, 1] / drawn[:, 2]), [0.025, 0.975])
        count, gap = len(sums), self.error(first, rows) - self.error(second, rows)
        return gap + (ends - gap) * np.sqrt(count / (count - 1)) * stats.t.ppf(0.975, count - 1) / stats.norm.ppf(0.975)

    def models_on(self, rows):
        clauses = [name for name, scope in self.scopes.items() if scope[rows].all()]
        return [*self.forms, "power-law", *clauses, *(name + UNBIASED for name in clauses)]

    def best(self, models, rows):
        return min(models, key=lambda each: self.error(each, rows))


def check_ranking(file, rows, stated, largest):
    errors = pd.Series({model: file.error(model, rows) for model in file.models_on(rows)})
    assert {each["model"]: each["log error, by study"] for each in stated} == pytest.approx(errors.to_dict())
    best = stated[0]["model"]
    assert errors[best] == pytest.approx(errors.min()) and stated[0]["verdict"] == "best"
    for each in stated:
        ratios, (low, high) = np.exp(file.ratios(each["model"])[rows]), file.interval(each["model"], best, rows)
        assert (each["tests"], each["studies"]) == (rows.sum(), file.rows["study"][rows].nunique())
        assert (each["mean ratio"], each["CoV"]) == pytest.approx((ratios.mean(), ratios.std() / ratios.mean()))
        assert (each["gap from"], each["gap to"]) == pytest.approx((low, high), abs=1e-9)
        assert each["model"] == best or each["verdict"] == ("worse" if low > 1e-12 else "tie")
    large = rows & (file.rows[f"fold{LARGEST}"] == "test")
    assert (largest is not None) == (file.rows["block"][large].nunique() >= 3)
    if largest is not None:
        expected = {model: file.error(model, large, LARGEST) for model in errors.index}
        assert {model: each["log_error"] for model, each in largest["scores"].items()} == pytest.approx(expected)


def check_contests(file, stated):
    """Check each comparison with a clause, and return the verdicts."""
    by_label, verdicts = {each["clause"]: each for each in stated}, set()
    assert len(by_label) == len(file.scopes) > 0
    for name, rows in file.scopes.items():
        own, form = file.best(file.forms, rows), file.best((name, name + UNBIASED), rows)
        low, high = file.interval(own, form, rows)
        expected = [rows.sum(), file.error(own, rows), file.error(form, rows), low, high]
        assert [by_label[form][key] for key in ("tests", "own error", "its error", "from", "to")] == pytest.approx(
            expected
        )
        verdicts.add(verdict := "worse" if low > 0 else "better" if high < 0 else "tie")
        assert by_label[form]["the equation is"] == verdict
    return verdicts


@pytest.fixture
def only_the_numbers(monkeypatch):
    """Stop proposals from writing documents. Other tests check the documents against the same numbers."""
    files = "symfrp.workflows.propose.files"
    monkeypatch.setattr(f"{files}.write_pages", lambda *arguments: arguments[-1]())
    monkeypatch.setattr(f"{files}.as_word", lambda *_: SimpleNamespace(save=lambda _: None))
    for slow in ("latex", "equation_workbook"):
        monkeypatch.setattr(f"{files}.write_{slow}", lambda *_: None)


@pytest.mark.slow
@pytest.mark.parametrize("database", DATABASES)
@pytest.mark.usefixtures("few_starts", "few_explained", "without_least_change")
def test_predictions_alone_give_each_score_and_verdict(shared, tmp_path, only_the_numbers, database):
    tests = shared / f"{database}.csv"
    target = pd.read_csv(tests, nrows=0).columns[-1]
    settings = {"max_evaluations": 1500, "seeds": 0, "folds": 2, "baselines": ["power-law"], "jobs": 1}
    proposal = symfrp.propose(tests, target, group="study", out=tmp_path, **settings)
    summary = json.loads((tmp_path / "summary.json").read_text(encoding="utf-8"))
    file = Predictions(tmp_path / "predictions.csv", target)
    assert (
        file.rows.groupby("study")["block"].nunique().max() == file.rows.groupby("block")["fold"].nunique().max() == 1
    )

    every_test = pd.Series(True, file.rows.index)
    assert summary["score"]["log_error"] == pytest.approx(file.error(OURS, every_test))
    assert summary["score"]["bias"] == pytest.approx(np.exp(file.ratios(OURS).mean()))
    check_ranking(file, every_test, summary["ranking"], summary["largest_specimens"])
    narrower = {tuple(rows): name for name, rows in reversed(file.scopes.items()) if not rows.all()}
    assert len(summary["rankings_on_fewer_tests"]) == len(narrower)
    for name in narrower.values():
        (on,) = (each for each in summary["rankings_on_fewer_tests"] if name in each.split())
        largest = summary["largest_specimens_on_fewer_tests"][on]
        check_ranking(file, file.scopes[name], summary["rankings_on_fewer_tests"][on], largest)
    for size, error, is_chosen in proposal.derivation.front[["size", "unseen error", "chosen"]].to_numpy():
        assert error == pytest.approx(file.error(OURS if is_chosen else f"front, size {size}", every_test))

    verdicts = check_contests(file, summary["clauses"])
    opening = "It is more accurate" if verdicts == {"better"} else "The code's own clause is as good"
    opening, named = "The code's own clause is better" if "worse" in verdicts else opening, ""
    # The verdict names the best clause on the widest scope where ours is worse.
    for rows in sorted(file.scopes.values(), key=sum):
        best = file.best(file.models_on(rows)[2:], rows)
        if file.interval(OURS, best, rows)[0] > 0:
            opening, named = "The code's own clause is better", f": {best.removesuffix(UNBIASED)} ("
            deciding = (best, rows.sum())
    assert summary["verdict"].startswith(opening) and named in summary["verdict"]
    assert not named or (summary["deciding_contest"]["clause"], summary["deciding_contest"]["tests"]) == deciding


@pytest.mark.slow
def test_a_proposed_clause_is_worked_out_again_in_both_forms(shared, tmp_path, only_the_numbers):
    settings = {"equation": "aci-440-11-22-shear", "baselines": ["power-law"], "jobs": 1}
    symfrp.propose(shared / "frp_beam_shear.csv", "V (kN)", out=tmp_path, **settings)
    summary = json.loads((tmp_path / "summary.json").read_text(encoding="utf-8"))
    file = Predictions(tmp_path / "predictions.csv", "V (kN)")
    check_ranking(file, pd.Series(True, file.rows.index), summary["ranking"], summary["largest_specimens"])
    assert len(file.forms) == 2 and "worse" not in check_contests(file, summary["clauses"])
