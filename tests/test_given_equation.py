"""An equation that `compare` or `propose` is given. The tests are simulated."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams

import symfrp as package
from symfrp import Equation, InputError
from symfrp.algebra.expression import call
from symfrp.report.document import Calculator, Formula
from symfrp.runtime.context import Listener
from symfrp.workflows.compare.result import YOURS
from symfrp.workflows.compare.run import JOB
from symfrp.workflows.compare.spec import CompareSpec
from symfrp.workflows.job import run_job
from symfrp.workflows.propose.result import PROPOSED

pytestmark = pytest.mark.usefixtures(
    "without_pictures", "without_least_change", "few_explained", "few_starts", "short_workbooks"
)

BEAMS, V, CSA, ACI = code_beams(120), "V (kN)", "csa-s806-12-shear", "aci-440-1r-15-shear"
QUICK = {"folds": 3, "jobs": 1}
BARE = {"codes": [], "report": False, **QUICK}
BY_STUDY, RANDOM = "log error, by study", "log error, random split"
RENAMED = BEAMS.rename(columns={"b (mm)": "web (mm)", "Ef (GPa)": "stiffness (GPa)", V: "load (kN)"})
FOLLOWING = {"target": "load (kN)", "map": {"b": "web (mm)", "Ef": "stiffness (GPa)"}}


@pytest.fixture(scope="module")
def searched():
    return package.derive(BEAMS, V, max_evaluations=2000, seeds=1, **BARE)


@pytest.fixture(scope="module")
def plain():
    return package.derive(BEAMS, V, method="power-law", **BARE)


def edited(equation):
    *first, last = equation.steps
    return replace(equation, steps=(*first, replace(last, formula=call("mul", 0.9, last.formula))))


def held_out(result, label=YOURS):
    return result.held_out(result.headline)[label]


def cell(result, column):
    return result.ranking.set_index("model")[column][YOURS]


@pytest.mark.parametrize("which", ["edit", "clause"])
def test_compare_scores_it_as_propose_does(which, searched):
    equation = edited(searched.equation) if which == "edit" else ACI
    settings = {"equation": equation, "codes": [CSA, ACI], **QUICK}
    compared = package.compare(BEAMS, V, "power-law", **settings)
    proposed = package.propose(BEAMS, V, baselines="power-law", **settings)
    assert compared.tests.rows == proposed.tests.rows and compared.equation == proposed.equation
    for form in ("", ", bias removed"):
        assert held_out(compared, YOURS + form) == pytest.approx(held_out(proposed, PROPOSED + form), rel=1e-12)
    assert [each._replace(own="") for each in compared.contests] == [e._replace(own="") for e in proposed.contests]
    assert compared.same_as == proposed.same_as == ([ACI] if which == "clause" else [])
    assert compared.edit == proposed.edit and (compared.edit is None) == (which == "clause")
    assert compared.diagnostics.calibration == package.calibrate(equation, BEAMS, target=V).calibration
    assert np.isnan(cell(compared, RANDOM)) == (which == "edit")
    for result, label in ((compared, YOURS), (proposed, PROPOSED)):
        assert (label in result.largest.scores) == (which == "clause")
    assert proposed.no_recurrence and not proposed.defence.repeats


def test_the_report_is_about_a_member_that_another_model_beats(searched):
    member, error = searched.front.iloc[1][["equation", "unseen error"]]
    found = package.compare(BEAMS, V, "power-law", equation=member, codes=[CSA], **QUICK)
    assert found.ranking["model"][0] == "power-law" and cell(found, BY_STUDY) == pytest.approx(error, rel=1e-6)
    assert all(YOURS in list(each.table["model"]) for each in found.rankings)
    blocks = [block for section in found.document.sections for block in section.blocks]
    assert [each.equation.steps for each in blocks if isinstance(each, Formula | Calculator)] == [member.steps] * 2
    assert found.diagnostics.model == YOURS and found.front is None
    assert found.diagnostics.calibration == package.calibrate(member, BEAMS).calibration


def test_a_proposal_of_a_derived_equation_repeats_its_derivation(searched):
    found = package.propose(RENAMED, equation=searched.equation, seeds=1, codes=[], baselines=[], **FOLLOWING, **QUICK)
    assert found.equation.steps == searched.equation.steps and found.no_recurrence is None
    assert held_out(found, PROPOSED) == pytest.approx(searched.predictions["held_out"], rel=1e-6)
    assert found.defence.repeats == {"folds": 3, "seeds": 1} and PROPOSED in found.largest.scores
    headers = dict(zip(BEAMS.columns, RENAMED.columns, strict=True))
    assert found.defence.inputs.equals(searched.defence.inputs.replace({"input": headers}))
    assert found.defence.mechanisms.equals(searched.defence.mechanisms)


def test_a_folder_supplies_its_tests_and_the_study_file_repeats_the_comparison(symfrp, tmp_path):
    BEAMS.to_csv(file := tmp_path / "beams.csv", index=False)
    derived = package.derive(file, V, method="power-law", exclude_rows="2-6", out=tmp_path / "derived", **BARE)
    options = ["--target", V, "--model", "power-law", "--code", "none", "--folds", "3", "--jobs", "1"]
    symfrp("compare", file, "--equation", derived.spec.out, *options, "--out", tmp_path / "first")
    symfrp("run", tmp_path / "first/study.toml", "--out", tmp_path / "again")
    first, again = (json.loads((tmp_path / name / "summary.json").read_text("utf-8")) for name in ("first", "again"))
    assert first == again and first["data"]["tests"] == 115 and first["edit"] is None
    assert first["equation"] == {"text": str(derived.equation), "kind": "mean", "size": derived.equation.size}
    # It is the power law, so the rounding in its record must not make the two count as different models.
    assert [(each["gap"], each["verdict"] != "worse") for each in first["ranking"]] == [(0, True)] * 2


def test_the_default_rivals_leave_out_gep_and_none_leaves_it_alone(plain, monkeypatch):
    monkeypatch.setattr("symfrp.workflows.compare.models.DEFAULT_MODELS", ("gep", "linear"))
    assert set(package.compare(BEAMS, V, equation=plain, **BARE).rivals) == {YOURS, "linear"}
    alone = package.compare(BEAMS, V, "none", equation=plain, codes=[], **QUICK)
    assert list(alone.ranking["model"]) == [YOURS] and alone.plot("taylor")


@pytest.mark.parametrize("split", ["kfold", "70/30"])
def test_under_another_split_it_is_derived_again_or_refused(split, plain):
    found = package.compare(BEAMS, V, "power-law", equation=plain, split=split, **BARE)
    for name in found.splits:
        assert found.held_out(name)[YOURS] == pytest.approx(found.held_out(name)["power-law"], nan_ok=True)
    with pytest.raises(InputError, match="split"):
        package.compare(BEAMS, V, "none", equation=edited(plain.equation), split=split, **BARE)


def test_a_record_that_would_be_optimistic_is_refused(plain):
    ungrouped = package.derive(BEAMS.drop(columns="study"), V, method="power-law", **BARE).equation
    with pytest.raises(InputError, match="group"):
        package.compare(BEAMS, V, "none", equation=ungrouped, **BARE)
    with pytest.raises(InputError, match="new_tests"):
        package.compare(code_beams(60, seed=1), V, "none", equation=plain.equation, **BARE)
    with pytest.raises(InputError, match="calibrated"):
        package.compare(BEAMS, V, "none", equation=package.calibrate(plain).design, **BARE)


def test_a_scored_edit_is_not_mistaken_for_its_parent(plain):
    scored = package.compare(BEAMS, V, "none", equation=edited(plain.equation), **BARE)
    again = package.compare(BEAMS, V, "none", equation=scored.equation, **BARE)
    assert again.given.procedure is None and again.edit.error == pytest.approx(scored.edit.error)
    with pytest.raises(InputError, match="fitted to 120"):
        package.compare(BEAMS, V, "none", **BARE | {"codes": [scored.equation]})


@pytest.mark.parametrize("method", ["power-law", "linear"])
def test_an_equation_with_no_margin_is_still_compared(method):
    shift = BEAMS[V].median() if method == "linear" else 0  # results of both signs
    tests = BEAMS.assign(y=BEAMS[V] - shift).drop(columns=V)
    derived = package.derive(tests, "y", method=method, **BARE)
    found = package.compare(tests, "y", "none", equation=derived.equation, codes=[], **QUICK)
    assert isinstance(found.diagnostics.calibration, str) and found.document.sections
    assert held_out(found) == pytest.approx(derived.predictions["held_out"], rel=1e-6)


@pytest.mark.parametrize("is_edited", [False, True])
def test_it_follows_renamed_columns_in_every_job(is_edited, plain, tmp_path):
    equation = edited(plain.equation) if is_edited else plain.equation
    alone = {"models": "none", **BARE}
    settings = alone | {"codes": [ACI]}
    before = package.compare(BEAMS, V, equation=equation, **settings)
    mapping = FOLLOWING["map"] | {"bw": "web (mm)"}  # the clause's own symbol
    after = package.compare(RENAMED, "load (kN)", equation=equation, map=mapping, **settings)
    after.equation.save(file := tmp_path / "renamed.toml")  # it now has the new headers, and its record the old
    saved = package.compare(RENAMED, "load (kN)", equation=file, **alone)
    assert after.given.seen.all() and after.ranking.equals(before.ranking)
    assert held_out(saved) == pytest.approx(held_out(before)) and (saved.given.procedure is None) == is_edited

    assert package.calibrate(equation, RENAMED, **FOLLOWING).calibration == before.given.calibrated.calibration
    assert "web (mm)" in package.explain(equation, RENAMED, **FOLLOWING).importance.index
    refits = [
        package.derive(BEAMS, V, refit=equation, **BARE),
        package.derive(RENAMED, refit=equation, **FOLLOWING, **BARE),
    ]
    assert refits[1].edit.error == pytest.approx(refits[0].edit.error)
    assert len(refits[1].edit.held) == len(refits[0].edit.held)
    assert package.compare(RENAMED, "load (kN)", "none", equation=refits[1].equation, **BARE).given.seen.all()
    assert Equation.load(file).is_edited == is_edited
    # A refit started from these tests, whatever their columns are now called, so it cannot be repeated in folds.
    assert package.compare(RENAMED, equation=refits[0].equation, **FOLLOWING, **alone).given.procedure is None
    with pytest.raises(InputError, match="itself fitted"):
        package.compare(RENAMED, refit=equation, **FOLLOWING, **BARE)


def test_a_root_of_a_renamed_column_keeps_its_interval():
    equation = package.derive(BEAMS, V, refit="C1 * b * d * sqrt(Ef)", **BARE).equation
    equation = replace(equation, provenance={k: v for k, v in equation.provenance.items() if k != "fitted_constants"})
    settings = {"equation": equation, "codes": [], "baselines": [], **QUICK}
    before, after = package.propose(BEAMS, V, **settings), package.propose(RENAMED, **FOLLOWING, **settings)
    assert "exponent" in list(before.defence.constants["constant"])
    pd.testing.assert_frame_equal(after.defence.constants, before.defence.constants)


def test_its_own_mapping_does_not_hide_a_column_from_the_clauses():
    tests = BEAMS.rename(columns={"fc (MPa)": "fcm (MPa)"})
    derived = package.derive(tests, V, method="power-law", **BARE).equation
    tests = BEAMS.rename(columns={"fc (MPa)": "concrete strength (MPa)"})
    mapping = {"fcm": "concrete strength (MPa)"}
    assert CSA in package.compare(tests, V, "none", equation=derived, map=mapping, **BARE | {"codes": [CSA]}).rivals


def test_tests_that_were_left_out_or_added_keep_their_own_predictions(plain):
    typical = BEAMS.drop(columns="study").median().to_dict()
    added = pd.DataFrame([{"study": "new", **typical}, {"study": "S3", **typical, "d (mm)": 300.0}])
    tests = pd.concat([BEAMS[4:], added], ignore_index=True)
    found = package.compare(tests, V, "none", equation=plain.equation, **BARE)
    assert list(found.given.seen) == [True] * 116 + [False] * 2 and found.given.added_tests_notes
    expected = [*plain.predictions["held_out"][4:], *plain.equation.predict(added)]
    assert held_out(found) == pytest.approx(expected, rel=1e-6)
    assert found.given.calibrated.calibration == package.calibrate(plain.equation, tests).calibration


def test_the_meaning_of_the_result_reaches_the_design_equation(plain):
    found = package.propose(BEAMS, V, equation=plain, meaning={"V": "punch"}, codes=[], baselines=[], **QUICK)
    assert found.equation.result.description == "punch" and found.design.result.description.startswith("punch")


def test_the_listener_is_notified_of_the_fits_for_the_largest_specimens():
    class Counting(Listener):
        def __init__(self):
            self.stages = []

        def begin(self, stage, steps):
            self.stages.append([steps, 0])

        def advance(self):
            self.stages[-1][1] += 1

    spec = CompareSpec.of({"file": BEAMS, "target": V, "models": "power-law", "codes": [CSA], **QUICK})
    run_job(JOB, spec, listener := Counting())
    # The power law is fitted in two splits of three folds, and for the largest specimens. The clause is run once.
    assert listener.stages == [[8, 8]]


def test_a_margin_does_not_rest_on_folds_that_split_the_studies_which_are_named_later():
    beams = code_beams(120, n_studies=8).rename(columns={"study": "batch"})
    beams[V] *= np.exp(np.random.default_rng(0).normal(0, 0.3, 8))[beams.index // 15]
    beams["x (mm)"] = 100.0 + 37 * (beams.index // 15) % 90  # it tells the studies apart
    inputs = [each for each in beams if each not in (V, "batch")]
    quick = {"inputs": inputs, "codes": [], "report": False}
    unnamed, named = (package.derive(beams, V, "power-law", group=group, folds=4, **quick) for group in (None, "batch"))
    margins = [package.calibrate(each.equation, beams, group="batch", report=False) for each in (unnamed, named)]
    assert unnamed.scores["derived equation"].log_error < 0.9 * named.scores["derived equation"].log_error
    assert margins[0].calibration.factors.design == pytest.approx(margins[1].calibration.factors.design, rel=0.1)
