"""A clause is compared on the tests in its scope, and a hold-out says what it scored. The tests are simulated."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams
from support.projects import scored

import symfrp as package
from symfrp import Equation, InputError
from symfrp.algebra.parser import parse_condition
from symfrp.assess import bootstrap
from symfrp.catalogue import bind
from symfrp.projects.project import Project
from symfrp.workflows.comparison.sections import contests_table
from symfrp.workflows.propose.evidence import verdict

pytestmark = pytest.mark.usefixtures("without_pictures", "without_least_change", "few_explained", "short_workbooks")

V, ACI, CSA = "V (kN)", "aci-440-1r-15-shear", "csa-s806-12-shear"
UNBIASED = f"{ACI}, bias removed"
compare = partial(package.compare, jobs=1, report=False)
propose = partial(package.propose, method="power-law", baselines=["none"], seeds=0, jobs=1)


def beams_that_follow_the_code():
    """Slender beams carry twice the clause's value. Deep beams, which are outside its scope, carry up to four times that."""
    beams = code_beams(120).assign(fold=np.arange(120) // 10 % 4)
    by_the_code = bind(Equation.load(ACI), beams, target=V).equation.predict(beams)
    arching = np.maximum(2.5 / beams["a/d"], 1) ** 1.5
    return beams.assign(**{V: 2 * by_the_code * arching * np.random.default_rng(0).lognormal(0, 0.05, 120)})


BEAMS = beams_that_follow_the_code()
SLENDER = (BEAMS["a/d"] >= 2.5).to_numpy()


def error_without_bias():
    slender = BEAMS[SLENDER]
    ratios = np.log(slender[V] / bind(Equation.load(ACI), slender, target=V).equation.predict(slender))
    biases = slender["fold"].map(lambda fold: ratios[slender["fold"] != fold].mean())
    return np.sqrt(np.mean((ratios - biases) ** 2))


def only_for(studies):
    """The beams, with slender ones in these studies alone."""
    return BEAMS[~SLENDER | BEAMS["study"].isin(studies)]


def test_every_job_takes_a_clauses_bias_inside_its_scope_and_says_that_the_code_is_better(tmp_path):
    derived = package.derive(BEAMS, V, "power-law", codes=[ACI, CSA], jobs=1, report=False)
    compared, proposed = compare(BEAMS, V, ["power-law"], codes=[ACI, CSA]), propose(BEAMS, V, codes=[ACI, CSA])
    expected, on = error_without_bias(), f"the {SLENDER.sum()} tests in the scope of {ACI} [(a/d) >= 2.5]"
    for result in (derived, compared, proposed):
        assert not result.ranking["model"].str.contains(ACI).any() and set(result.ranking["tests"]) == {120}
        assert list(result.partial_rankings) == [on] and set(result.partial_rankings[on]["tests"]) == {SLENDER.sum()}
        assert result.partial_rankings[on].iloc[0, :2].tolist() == [UNBIASED, pytest.approx(expected)]
        assert result.predictions[f"in scope of {ACI}"].tolist() == SLENDER.tolist()
        assert result.predictions[[ACI, UNBIASED]][~SLENDER].isna().all(axis=None)
    assert expected < 0.06
    assert [each._replace(own="") for each in derived.contests] == [each._replace(own="") for each in proposed.contests]
    said = " ".join(str(derived).split())
    assert f"The code's own clause is better: {ACI}" in said and f"the {SLENDER.sum()} tests in its scope" in said
    said = " ".join(str(proposed).split())
    assert "The clause is clearly the more accurate" in said and f"{SLENDER.sum()} tests in the clause's scope" in said


def test_a_test_outside_a_clauses_scope_changes_none_of_its_scores():
    before, after = (
        compare(table, V, ["none"], codes=[ACI], by="d (mm)", report=True)
        for table in (BEAMS, BEAMS.assign(**{V: BEAMS[V] * np.where(SLENDER, 1, 1.5)}))
    )
    for name in ("ranking", "metrics", "scope_metrics", "part_metrics", "histograms"):
        assert len(getattr(before, name)) and getattr(before, name).equals(getattr(after, name)), name
    assert before.part_metrics.query("model == @ACI")["tests"].sum() == SLENDER.sum()
    assert f"On the {SLENDER.sum()} tests in the scope of {ACI}" in str(before)


def test_the_largest_specimens_and_each_part_are_scored_inside_the_scope():
    result = compare(code_beams(160, n_studies=16), V, ["linear"], codes=[ACI], by="a/d:2,4", report=True)
    whole, scoped = (each.largest for each in result.rankings)
    assert list(whole.scores) == ["linear"] and list(scoped.scores) == ["linear", ACI, UNBIASED]
    assert scoped.rows.tolist() == (whole.rows & (result.tests.inputs["a/d"] >= 2.5)).tolist()
    assert result.part_metrics.query("model == @ACI")["part"].tolist() == ["4 and over"]
    counts = result.scope_part_metrics.query("part == '2 to under 4'")["tests"]
    assert counts.tolist() == [result.tests.inputs["a/d"].between(2.5, 4, inclusive="left").sum()] * 3


def test_the_verdict_names_a_clause_that_is_better_on_part_of_its_scope():
    everywhere = replace(Equation.load(ACI), name="everywhere", scope=())
    slender_only = replace(Equation.load(CSA), name="slender", scope=(parse_condition("a_d >= 2.5"),))
    halved = BEAMS.assign(**{V: BEAMS[V] * 0.5})
    found = propose(halved, V, codes=[everywhere, slender_only])
    said, first_row = verdict(found), contests_table(found, "Ours").frame.iloc[0]
    assert first_row["Clause"].startswith("everywhere") and first_row["Clause"].endswith("on part of its scope")
    assert (first_row["Tests"], first_row["The equation is"]) == (SLENDER.sum(), "worse")
    assert said.startswith(
        f"The code's own clause is better on the {SLENDER.sum()} tests in the scope of slender [(a/d) >= 2.5]: every"
    )


def test_the_clause_that_is_named_is_the_best_on_the_stated_tests_and_each_has_its_form():
    everywhere = replace(Equation.load(ACI), name="everywhere", scope=())
    close = replace(Equation.load("aci-440-11-22-shear"), name="close", scope=(parse_condition("a_d >= 2.5"),))
    found = propose(BEAMS.assign(**{V: BEAMS[V] * 0.5}), V, codes=[close, everywhere])
    assert (found.contests[0].rival, found.contests[0].difference.verdict) == ("close, bias removed", "worse")
    (ranking,) = (each for each in found.rankings if each.on == found.deciding.on)
    assert found.deciding.rival == ranking.table["model"][0] == "everywhere"
    assert "everywhere (status: confirmed; as written)" in verdict(found) and "close (bias removed)" in verdict(found)


def test_a_proposed_clause_has_its_bias_removed_like_the_others_and_is_not_compared_with_itself(tmp_path):
    found = propose(BEAMS, V, equation=ACI, method=None, codes=[ACI, CSA])
    (contest,) = found.contests
    assert contest.own_error == pytest.approx(error_without_bias()) and contest.difference.verdict == "better"
    assert found.score.log_error > 0.6 and "for this equation (bias removed)" in verdict(found)
    found.equation.save(tmp_path / "mine.toml")
    again = propose(BEAMS, V, equation=tmp_path / "mine.toml", method=None, codes=[ACI])
    assert again.same_as == [ACI] and "No other code clause was named" in verdict(again)


def test_a_clause_is_not_scored_on_imputed_inputs():
    beams = code_beams(120)
    is_known = np.arange(120) % 5 > 0
    beams["Ef (GPa)"] = beams["Ef (GPa)"].where(is_known)
    result = compare(beams, V, ["power-law"], codes=[CSA], impute="mean")
    assert result.predictions[f"in scope of {CSA}"].tolist() == is_known.tolist()
    assert list(result.partial_rankings) == ['the 96 tests that have "Ef (GPa)"']
    assert len(propose(beams, V, equation=CSA, method=None, codes=[], impute="mean").tests.rows) == 96


def test_a_scope_with_few_studies_gives_no_verdict():
    found = propose(only_for(["S1", "S2", "S3", "S4"]), V, codes=[ACI])
    assert (found.contests[0].studies, found.contests[0].difference.verdict) == (4, "unknown")
    assert verdict(found).startswith("Too few studies") and set(found.rankings[1].table["verdict"]) <= {
        "best",
        "unknown",
    }


def test_equally_good_models_seldom_get_a_verdict_from_five_studies(monkeypatch):
    monkeypatch.setattr(bootstrap, "_RESAMPLES", 200)
    rng, studies = np.random.default_rng(0), np.repeat(np.arange(5), 8)
    pairs = rng.normal(0, 0.2, (300, 2, 5))[..., studies] + rng.normal(0, 0.15, (300, 2, 40))
    assert np.mean([bootstrap.paired_difference(*pair, studies).verdict != "tie" for pair in pairs]) < 0.1


def test_a_clause_whose_bias_cannot_be_estimated_is_not_called_worse_for_being_conservative():
    studies = [f"S{number}" for number in range(1, 7)]
    table = only_for(studies)
    one_fold = table.assign(fold=table["fold"].where(~table["study"].isin(studies), 0))
    found = propose(one_fold, V, codes=[ACI], equation=CSA, method=None)
    (contest,) = found.contests
    assert UNBIASED not in found.rivals and contest.rival_error > contest.own_error
    assert (contest.studies, contest.difference.verdict) == (6, "unknown")


def test_a_clause_with_no_test_in_its_scope_is_left_out_or_refused():
    deep = BEAMS[~SLENDER]
    assert "None of these tests is in its scope" in compare(deep, V, ["power-law"]).clauses.lacking[ACI]
    with pytest.raises(InputError, match="None of these tests is in its scope"):
        compare(deep, V, ["power-law"], codes=[ACI])
    assert "could not be compared; the annex says why" in " ".join(str(propose(deep, V)).split())


def test_clauses_whose_scopes_only_overlap_are_never_in_one_ranking():
    clause = Equation.load(CSA)
    halves = [
        replace(clause, name=name, scope=(parse_condition(text),))
        for name, text in (("small", "d <= 450"), ("large", "d >= 300"))
    ]
    result = compare(BEAMS, V, ["power-law"], codes=halves)
    names = [{result.rivals[label].name for label in each.table["model"]} for each in result.rankings]
    assert sorted(map(sorted, names)) == [["large", "power-law"], ["power-law"], ["power-law", "small"]]


def test_the_apps_front_scores_clauses_and_members_on_the_same_tests(symfrp, save):
    options = ("--target", V, "--method", "power-law", "--code", ACI, "--code", CSA, "--jobs", 1, "--out", "out")
    assert symfrp("derive", save(BEAMS), *options).status == 0
    member = scored(Project(Path("out").resolve()))
    whole, scoped = member.scoring.rivals.views
    contest = json.loads(Path("out/summary.json").read_text(encoding="utf-8"))["clauses"][0]
    assert not any(ACI in label for label in whole.errors)
    assert scoped.errors[UNBIASED] == pytest.approx(error_without_bias()) == contest["its error"]
    assert member.error(scope=1) == pytest.approx(contest["own error"], rel=1e-5)
    assert member.verdict.startswith(f"The code's own clause is better: {ACI}")


@pytest.mark.parametrize("split", ["70/30", "80/20", "60/20/20"])
def test_each_part_of_a_hold_out_has_three_studies_and_the_output_says_what_was_scored(symfrp, save, split):
    beams = code_beams(120)
    beams["study"] = np.repeat([f"S{number}" for number in range(12)], [40, 30, *[5] * 10])
    options = ("--target", V, "--model", "power-law", "--code", "none", "--split", split, "--jobs", 1)
    done = symfrp("compare", save(beams), *options, "--out", "out")
    rows = pd.read_csv("out/predictions.csv")
    scored = rows[rows["fold"] == "test"]
    assert rows.groupby("fold")["study"].nunique().min() >= 3
    assert len(scored) / 120 == pytest.approx(int(split[-2:]) / 100, abs=0.09)
    assert f"On the {len(scored)} held-out tests, from {scored['study'].nunique()} studies." in done.out


def test_a_hold_out_of_too_few_studies_is_refused(symfrp, save):
    options = ("--target", V, "--model", "power-law", "--split", "80/20", "--out", "out")
    assert symfrp("compare", save(code_beams(n_studies=5)), *options).refused("at least 6 studies", "--split")
    assert not Path("out").exists()


def test_a_derivations_random_split_says_what_it_scored():
    found = package.derive(code_beams(), V, "power-law", split="80/20", jobs=1, report=False)
    studies = len(set(found.tests.studies[found.split.scored]))
    assert f"The test part is 12 of the 60 tests, from {studies} studies" in " ".join(str(found).split())
