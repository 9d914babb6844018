"""A project's equations, and its jobs: each takes the chosen equation and its own settings. The beams are simulated."""

import io
import json
import os
import shutil

import openpyxl
import pandas as pd
import pytest
from support.builders import code_beams
from support.projects import (
    BEAMS,
    FC,
    QUICK,
    V,
    chosen_equation,
    column,
    decide,
    exported,
    fill,
    new_project,
    plan,
    replace,
    review,
    run,
    scored,
    states,
    status,
    take_edit,
    take_member,
)

import symfrp as package
from symfrp import Equation, InputError
from symfrp.baselines import Baseline
from symfrp.projects import managing
from symfrp.projects.cleaning import decisions
from symfrp.projects.downloads import current_kinds, equation_download, result_download
from symfrp.projects.editing import Candidate, choose, keep_clause, keep_edit, members_of, set_draft
from symfrp.projects.equations import with_deleted
from symfrp.projects.job_settings import Place
from symfrp.projects.jobs import JOBS
from symfrp.projects.project import Project
from symfrp.projects.workspace import Workspace, safe_file_name

pytestmark = pytest.mark.usefixtures("without_pictures", "few_starts", "few_explained")

CSA = "csa-s806-12-shear"


@pytest.fixture(scope="module")
def derived(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("derived"), **QUICK)
    run(project, "derive")
    fill(project, "compare", models=["power-law"], codes=["none"])
    fill(project, "propose", baselines=["none"], codes=["none"], seeds=0)
    return project


@pytest.fixture
def project(derived, tmp_path):
    """Copy the project, which also checks that a project can be moved."""
    return Project(shutil.copytree(derived.folder, tmp_path / "beams"))


def summary(result, name="summary.json"):
    return json.loads(result.file(name).read_text(encoding="utf-8"))


def names(project):
    return [each.name for each in project.view().equations]


def test_e1_compare_and_the_margin_are_about_the_chosen_edit(project):
    member = take_member(project)
    edit = take_edit(project)
    assert edit.predict(BEAMS) == pytest.approx(0.8 * member.predict(BEAMS))
    compared, margin = summary(run(project, "compare")), summary(run(project, "calibrate"), "calibration.json")
    assert compared["equation"]["text"] == str(edit) and compared["calibration"]["printed"] == margin["printed"]
    assert compared["edit"]["error"] == pytest.approx(scored(project).error())
    assert exported(project, "design").predict(BEAMS) == pytest.approx(
        margin["printed"]["design"] * edit.predict(BEAMS), rel=0.01
    )


def test_e2_e7_a_small_member_is_described_though_another_model_is_better(project):
    member = take_member(project, 0)
    result = run(project, "compare")
    ranking = pd.read_csv(result.file("comparison.csv"))["model"].tolist()
    assert ranking == ["power-law", "your equation"] and summary(result)["equation"]["text"] == str(member)


def test_e3_every_equation_stays_until_it_is_deleted(project):
    edit, first = take_edit(project), [each.file for each in members_of(project.view(), 0)]
    fill(project, "derive", method="power-law")
    run(project, "derive")
    assert names(project) == ["Derivation 1", "Edit 1", "Derivation 2"] and str(chosen_equation(project)) == str(edit)
    assert [each.file for each in members_of(project.view(), 0)] == first and not (project.folder / "front").exists()
    take_member(project)
    assert len(names(project)) == 4
    chosen = project.view().chosen
    project.change(lambda view: with_deleted(view.state, chosen))
    assert project.view().chosen is None and plan(project, "calibrate").obstacle == "no equation"
    project.change(lambda view: with_deleted(view.state, chosen, False))
    assert len(names(project)) == 4


def test_each_derivation_is_chosen_until_the_user_chooses(project):
    for method, expected in (("power-law", "Derivation 2"), ("linear", "Derivation 3"), ("power-law", "Derivation 2")):
        fill(project, "derive", method=method)
        run(project, "derive")
        assert project.view().chosen.name == expected


def test_e5_the_workbook_and_the_predictions_are_those_of_the_chosen_equation(project):
    old, member, view = project.view().chosen, take_member(project), project.view()
    predictions = equation_download(view, view.chosen.id, "equation", "predictions", None)
    assert pd.read_csv(io.BytesIO(predictions.content))["predicted"].tolist() == pytest.approx(member.predict(BEAMS))
    book = openpyxl.load_workbook(
        io.BytesIO(equation_download(view, view.chosen.id, "equation", "workbook", None).content), data_only=True
    )
    numbers = [cell for row in book["Data"].iter_rows(values_only=True) for cell in row if isinstance(cell, float)]
    assert all(pytest.approx(value) in numbers for value in member.predict(BEAMS)[:5])
    with pytest.raises(InputError, match="no longer the chosen one"):
        equation_download(view, old.id, "equation", "excel", None)


def test_e8_a_setting_puts_only_its_own_job_out_of_date(project):
    run(project, "calibrate")
    run(project, "compare")
    fill(project, "compare", codes=[CSA])
    fill(project, "propose", seeds=3)
    assert states(project, "derive", "calibrate", "compare") == ["current", "current", "out of date"]
    assert status(project, "compare").changes.settings == ("codes",) and len(current_kinds(project.view())) == 3
    fill(project, "derive", seed=4)
    assert states(project, "derive", "calibrate") == ["out of date", "current"]
    fill(project, "calibrate", beta=3.3)
    assert current_kinds(project.view()) == ["equation"] and plan(project, "propose").settings["beta"] == 3.3
    with pytest.raises(InputError, match="out of date"):
        result_download(project.view(), "calibrate", "design.toml")


def test_e9_going_back_restores_one_jobs_settings_and_can_be_undone(project):
    run(project, "calibrate")
    fill(project, "calibrate", beta=3.3)
    fill(project, "derive", increasing=["d"], exponent={"fc": "1/3"})
    decide(project, decisions.leave_out, [5])
    take_edit(project)
    before = project.state()
    project.restore_fields(JOBS["calibrate"], status(project, "calibrate").request.typed)
    after = project.state()
    assert after.settings == before.settings | {"calibrate": {}}
    assert (after.cleaning, after.chosen, after.equations) == (before.cleaning, before.chosen, before.equations)
    project.undo_restoring(JOBS["calibrate"])
    assert project.state() == before


def test_e10_a_setting_is_removed_and_restored_with_its_column_or_its_method(project):
    fill(project, "derive", increasing=["Ef"], exponent={"Ef": 0.3}, optimizer="pso")
    own = {"increasing", "exponent", "optimizer"}
    decide(project, decisions.set_role, column(project, "Ef (GPa)"), "not used")
    assert not own & plan(project, "derive").settings.keys() and run(project, "derive")
    project.undo()
    assert own & plan(project, "derive").settings.keys() == {"increasing", "exponent"}
    fill(project, "derive", method="anfis")
    assert own & plan(project, "derive").settings.keys() == {"increasing", "optimizer"}


def test_e11_another_time_to_search_puts_the_result_out_of_date(project):
    fill(project, "derive", max_evaluations=None, max_time=0.4)
    run(project, "derive")
    assert states(project, "derive") == ["current"]
    fill(project, "derive", max_time=5)
    assert status(project, "derive").changes.settings == ("max_time",)


FAULTS = [
    ("derive", {"max_size": "many"}, Place("max_size"), "not a whole number"),
    ("derive", {"max_evaluations": "1,000"}, Place("max_evaluations"), "two ways"),
    ("derive", {"exponent": {FC: "half"}}, Place("exponent", FC), "a number or a fraction"),
    ("derive", {"form": "b * depth"}, Place("form"), "depth"),
    ("derive", {"form": "b * d", "dimensionless": True}, Place("dimensionless"), "cannot go with"),
    ("derive", {"max_time": -1}, Place("max_time"), "above zero"),
    ("derive", {"at_least": 5, "at_most": 2}, Place("at_most"), "must be above"),
    ("compare", {"codes": ["aci-318-19-punching-shear"]}, Place("codes"), "aci-318"),
    ("compare", {"by": ["height:300"]}, Place("by"), "no column"),
    ("explain", {"row": 9999}, Place("row"), "not among the tests"),
    ("calibrate", {"input_cov": {FC: "5%"}}, Place("input_cov", FC), "not a number"),
    ("calibrate", {"beta": 38}, Place("beta"), "from 2.5 to 6"),
    ("calibrate", {"input_cov": {FC: 15}}, Place("input_cov", FC), "coefficient of variation"),
    ("calibrate", {"load": {"live_cov": -1}}, Place("load", "live_cov"), "zero or more"),
    ("durability", {}, Place("time"), "time of exposure"),
]


@pytest.mark.parametrize(("job", "settings", "place", "phrase"), FAULTS)
def test_a_fault_is_found_at_its_field_before_the_job_starts(project, job, settings, place, phrase):
    fill(project, job, **settings)
    found = plan(project, job)
    assert phrase in found.own.problems[place]
    with pytest.raises(InputError, match="correct the fields"):
        found.order(project.folder)


def test_e25_a_decimal_comma_is_read_and_a_zero_is_a_value(project):
    fill(project, "derive", exponent={FC: "0,5"}, at_least="0", max_time="2,5")
    settings = plan(project, "derive").settings
    assert (float(settings["exponent"][FC]), settings["at_least"], settings["max_time"]) == (0.5, 0, 2.5)


def test_the_chosen_equation_follows_its_columns_through_a_rename(project):
    take_edit(project)
    before = summary(run(project, "calibrate"), "calibration.json")["printed"]
    for old, new in (("d (mm)", "x"), ("b (mm)", "d"), ("x (mm)", "b"), (V, "Q")):
        decide(project, decisions.set_name, column(project, old), new)
    assert summary(run(project, "calibrate"), "calibration.json")["printed"] == before
    edit = take_edit(project, 0.9)
    assert scored(project).edit.parent_error == pytest.approx(
        Equation.load(project.folder / "equation.toml").origin.fit.score.error, rel=1e-4
    )
    assert summary(run(project, "compare"))["equation"]["size"] == edit.size


def test_an_equation_is_not_scored_on_studies_that_its_folds_split(tmp_path):
    project = new_project(tmp_path, method="power-law", codes=["none"])
    run(project, "derive")
    replace(project, BEAMS.assign(study=[f"Lab {row // 10}" for row in range(60)]))
    with pytest.raises(InputError, match="would be optimistic"):
        scored(project)
    margin = summary(run(project, "calibrate"), "calibration.json")["printed"]
    run(project, "derive")
    assert summary(run(project, "calibrate"), "calibration.json")["printed"]["design"] == pytest.approx(
        margin["design"], rel=0.05
    )


def test_an_edit_that_is_made_under_other_names_keeps_its_columns(project):
    for old, new in (("d (mm)", "x"), ("b (mm)", "d"), ("x (mm)", "b")):
        decide(project, decisions.set_name, column(project, old), new)
    parent = chosen_equation(project)
    text = str(parent).replace("\nV = ", "\nV = (300 / d)^0.3 * ")
    choose(project, keep_edit(project, Candidate.of(project.view().chosen), text))
    expected, error = (300 / BEAMS["d (mm)"]) ** 0.3 * parent.predict(BEAMS), scored(project).error()
    for _ in range(3):
        project.undo()
    assert scored(project).bound.predict(BEAMS) == pytest.approx(expected) and scored(project).error() == pytest.approx(
        error
    )


def test_a_rename_of_the_equations_column_does_not_reach_the_clauses(tmp_path):
    table = BEAMS.rename(columns={"d (mm)": "deff (mm)"}).assign(
        **{"d (mm)": BEAMS["d (mm)"] + 40 + BEAMS.index % 5 * 20}
    )
    project = new_project(tmp_path, table, method="power-law", codes=["none"])
    run(project, "derive")
    for old, new in (("d (mm)", "h"), ("deff (mm)", "d")):
        decide(project, decisions.set_name, column(project, old), new)
    fill(project, "compare", models=["none"], codes=[CSA])
    assert 'd from "d (mm)"' in summary(run(project, "compare"))["formulas"][CSA]
    assert scored(project).bound.predict(review(project).tests.inputs) == pytest.approx(
        chosen_equation(project).predict(table)
    )


def test_a_clauses_column_is_the_same_in_every_job_and_does_not_reach_a_derived_equation(tmp_path):
    table = BEAMS.assign(**{"d2 (mm)": (BEAMS["d (mm)"] * (0.8 + BEAMS.index % 5 / 50)).round()})
    project = new_project(tmp_path, table, method="power-law", codes=["none"])
    run(project, "derive")
    run(project, "calibrate")
    error = scored(project).error()
    decide(project, decisions.map_symbol, "d = d2")
    assert scored(project).error() == error and states(project, "calibrate") == ["current"]
    choose(project, keep_clause(project, CSA))
    assert all(plan(project, job).settings["map"] == {"d": "d2 (mm)"} for job in ("calibrate", "propose", "compare"))
    assert "d2 (mm)" in [each.header for each in scored(project).bound.inputs]
    run(project, "calibrate")
    project.undo()
    assert states(project, "calibrate") == ["out of date"]


def test_compared_models_get_the_folds_of_the_equation_unless_others_are_typed(project):
    fill(project, "derive", seed=3)
    run(project, "derive")
    run(project, "compare")
    assert {"seed": 3, "folds": 2}.items() <= plan(project, "compare").settings.items()
    fill(project, "compare", seed=0)
    assert "seed" not in plan(project, "compare").settings and status(project, "compare").changes.settings == ("seed",)


def test_a_member_is_scored_though_its_derivations_own_equation_needs_a_column_that_is_not_used(project):
    needed = {each.header for each in chosen_equation(project).inputs}
    needed -= {each.header for each in take_member(project, 1).inputs}
    decide(project, decisions.set_role, column(project, min(needed)), "not used")
    assert scored(project).error() == pytest.approx(chosen_equation(project).origin.fit.score.error, rel=1e-4)


def test_a_text_that_is_typed_while_an_edit_is_scored_stays(project):
    parent = Candidate.of(project.view().chosen)
    set_draft(project, parent.file, "V = b * d / 900")
    keep_edit(project, parent, "V = b * d / 1000")
    assert project.state().drafts == {parent.file: "V = b * d / 900"}


def test_a_baseline_is_fitted_again_only_when_its_tests_or_folds_change(project, monkeypatch):
    fitted, fit, shared = [], Baseline.fit, {}
    monkeypatch.setattr(Baseline, "fit", lambda *given, groups: fitted.append(1) or fit(*given, groups=groups))

    def compared(baseline_fits):
        fitted.clear()
        return run(project, "compare", baseline_fits=baseline_fits).file("predictions.csv").read_bytes(), len(fitted)

    fill(project, "compare", models=["tree"], folds=2, jobs=1)
    first, count = compared(shared)
    assert count > 0 and compared(shared) == (first, 0)
    for change in (lambda: fill(project, "compare", seed=1), lambda: decide(project, decisions.leave_out, [5])):
        change()
        assert compared(shared) == compared({}) != (first, count)


def test_a_clause_and_a_refit_are_equations_like_any_other(project):
    clause = "aci-440-1r-15-shear"
    choose(project, keep_clause(project, clause))
    expected = package.calibrate(clause, BEAMS, target=V, report=False).design
    assert run(project, "calibrate") and exported(project, "design").predict(BEAMS) == pytest.approx(
        expected.predict(BEAMS)
    )
    run(project, "refit")
    assert names(project) == ["Derivation 1", clause, "Refit 1"] and states(project, "calibrate") == ["current"]
    choose(project, Candidate.of(project.view().equations[-1]))
    assert states(project, "refit", "calibrate") == ["current", "out of date"]


@pytest.mark.parametrize(
    ("text", "phrase"), {"V = b / (d - d)": "no value", "W = b": "last line", "V = bb": '"bb"'}.items()
)
def test_an_edit_with_a_fault_is_not_kept(project, text, phrase):
    with pytest.raises(InputError, match=phrase):
        keep_edit(project, Candidate.of(project.view().chosen), text)
    assert names(project) == ["Derivation 1"]


def test_e24_a_files_name_says_what_it_holds_and_the_meanings_reach_it(project):
    take_edit(project)
    run(project, "calibrate")
    fill(project, "propose", meaning={V: "web shear", "d": "depth to the bars"})
    view = project.view()
    files = [
        equation_download(view, 2, kind, name, system)
        for kind, name, system in (("design", "latex", "us"), ("design", "matlab", "si"), ("equation", "matlab", None))
    ]
    assert [each.name for each in files] == [
        "beams_Edit_1_design_US.tex",
        "beams_Edit_1_design_SI.m",
        "beams_Edit_1_mean.m",
    ]
    assert b"web shear, lower design value" in files[0].content and b"depth to the bars" in files[0].content


@pytest.mark.parametrize("change", [lambda file: file.write_text(file.read_text().replace("S1,", "S2,")), os.remove])
def test_a_result_goes_out_of_date_when_its_table_changes_or_is_removed(project, change):
    change(project.folder / "tests" / "beams.csv")
    assert states(project, "derive") == ["out of date"] and str(exported(project)) == str(chosen_equation(project))


def test_the_same_tests_in_a_newer_file_leave_every_result_current(project):
    replace(project, BEAMS)
    assert states(project, "derive") == ["current"]


def test_a_project_can_be_renamed_copied_removed_and_put_back(project):
    workspace = Workspace(project.folder.parent)
    managing.rename(workspace, "beams", "Slender  beams")
    managing.copy(workspace, "beams")
    managing.remove(workspace, "beams")
    assert [(each.name, each.title) for each in workspace.entries()] == [("beams-copy", "Slender beams (copy)")]
    with pytest.raises(InputError, match="was removed"):
        project.undo()
    assert workspace.new_folder("beams").name == "beams-2"
    managing.restore(workspace, "beams")
    for name in ("beams", "beams-copy"):
        overview = managing.overview_of(workspace.folder(name))
        assert (overview.result, overview.tests, overview.jobs) == (V, 60, ("derive",))
        assert states(Project(workspace.folder(name)), "derive") == ["current"]


@pytest.mark.parametrize("name", ["../../up", "C:\\x", "nul", "...", "a" * 500, "<b>\n?", "symfrp-bin"])
def test_any_name_gives_a_folder_directly_inside_the_root(tmp_path, name):
    folder = Workspace(tmp_path).new_folder(name)
    assert (
        folder.parent == tmp_path and folder.name == safe_file_name(name) and folder.name not in ("nul", "symfrp-bin")
    )
    assert Workspace(tmp_path).new_folder(name) != folder


def test_each_amendment_is_an_equation_of_the_project_that_survives_a_rename_and_can_be_edited(tmp_path):
    project = new_project(tmp_path, code_beams(120))
    assert plan(project, "amend").obstacle == "faulty fields"
    fill(project, "amend", clause="aci-440-1r-15-shear", folds=2)
    ranking = pd.read_csv(run(project, "amend").file("amendments.csv"))
    view = project.view()
    names = {each.name for each in members_of(view, view.chosen.front)}
    assert names == {"Amendment 1", *(f"Amendment 1, rank {each}" for each in ranking["rank"][1:])}
    assert not view.is_from_other_tests(view.front_of(view.chosen))
    assert scored(project).error() == pytest.approx(ranking["error"][0], rel=1e-5)
    before = scored(project).bound.predict(scored(project).inputs)
    take_edit(project, 0.8)
    assert scored(project).bound.predict(scored(project).inputs) == pytest.approx(0.8 * before)
    decide(project, decisions.set_name, column(project, "b (mm)"), "web width")
    fill(project, "calibrate", basis="aci")
    design = Equation.load(run(project, "calibrate").file("design.toml"))
    assert {each.symbol: each.value for each in design.parameters} == {"phi": 0.75}
