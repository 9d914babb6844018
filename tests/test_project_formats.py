"""Projects of format 1, and the command line's folders, open whole. The beams are simulated.

stored/projects-format-1.zip was written by the release, and holds no reports or workbooks.
"""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from support.projects import (
    BEAMS,
    V,
    chosen_equation,
    exported,
    fill,
    plan,
    preview,
    review,
    run,
    states,
    status,
    take_edit,
    take_member,
)

import symfrp as package
from symfrp import Equation, InputError
from symfrp.projects.editing import members_of
from symfrp.projects.project import Project
from symfrp.projects.replacement import replace_table
from symfrp.projects.workspace import Workspace
from symfrp.workflows.commands import SPECS
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.settings.study_file import load_study

pytestmark = pytest.mark.usefixtures("without_pictures", "few_starts", "few_explained")


@pytest.fixture
def released(tmp_path):
    zipfile.ZipFile(Path(__file__).parent / "stored" / "projects-format-1.zip").extractall(tmp_path)
    return tmp_path


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_released_project_opens_with_its_steps_settings_edits_and_results(released):
    project, before = Project(released / "beams"), contents(released)
    view, spec = project.view(), load_study(released / "beams" / "study.toml", SPECS)
    tests = Source(spec).tests_to_fit(spec)
    assert view.review.tests.inputs.equals(tests.inputs) and view.review.tests.rows == tests.rows
    assert len(view.review.cleaning.steps) == 10 and not view.review.applied.problems
    assert [each.name for each in view.equations] == ["Derivation 1", "Edit 1", "Edit 2"]
    assert (view.chosen.file, view.chosen.front) == ("edits/edit-2.toml", 0) and len(members_of(view, 0)) == 8
    # That comparison ranked the search, and not the chosen edit.
    assert states(project, "derive", "calibrate", "compare") == ["current", "current", "out of date"]
    assert str(exported(project, "design")) == str(Equation.load(released / "beams" / "margin" / "design.toml"))
    assert plan(project, "derive").settings["increasing"] == ["d (mm)"]
    assert {"title": "Old title", "beta": 3.3, "seeds": 0}.items() <= plan(project, "propose").settings.items()
    assert status(project, "compare").changes.settings == () and before.items() <= contents(released).items()
    old = exported(project, "design").predict(tests.inputs)
    assert run(project, "calibrate") and exported(project, "design").predict(tests.inputs) == pytest.approx(
        old, rel=0.01
    )


def test_a_released_project_keeps_the_member_that_was_chosen(released):
    file = released / "beams" / "symfrp-project.toml"
    file.write_text(file.read_text().replace("edits/edit-2.toml", "front/size-10.toml"))
    view = Project(released / "beams").view()
    assert (view.chosen.name, view.equation(view.chosen.file).size) == ("Derivation 1, 10 nodes", 10)


def test_e6_a_project_that_began_with_a_proposal_loses_nothing_to_the_next(released):
    project = Project(released / "proposed")
    assert states(project, "propose") == ["current"]
    front = [(each.file, project.view().content(each.file)) for each in members_of(project.view(), 0)]
    take_member(project)
    edit = take_edit(project)
    run(project, "propose")
    run(project, "calibrate")
    assert states(project, "propose", "calibrate") == ["current", "current"] and str(chosen_equation(project)) == str(
        edit
    )
    assert [(each.file, project.view().content(each.file)) for each in members_of(project.view(), 0)] == front


def test_a_released_project_whose_table_is_missing_keeps_its_settings_until_it_is_back(released):
    project, table = Project(released / "beams"), released / "beams" / "tests" / "beams.csv"
    table.rename(released / "away.csv")
    assert len(project.view().equations) == 3 and states(project, "derive") == ["out of date"]
    (released / "away.csv").rename(table)
    assert len(review(project).cleaning.steps) == 10 and states(project, "derive", "calibrate") == ["current"] * 2
    assert not project.view().is_from_other_tests(project.state().fronts[0])


def test_old_row_numbers_name_no_test_of_another_table(released):
    project = Project(released / "beams")
    (released / "beams" / "tests" / "beams.csv").unlink()
    replace_table(project, preview(project, BEAMS[::-1]))
    found = review(project)
    assert "exclude_rows" not in found.settings and "fc (MPa)" not in found.settings.get("units", {})
    assert len(found.cleaning.steps) == 10


def test_the_command_lines_folders_open_as_they_are_and_keep_their_files(symfrp, save, tmp_path):
    options = ["--target", V, "--where", "a/d >= 1.5", "--accept", "fc", "--code", "none", "--out"]
    assert symfrp("derive", save(BEAMS), "--method", "power-law", *options, "shear").status == 0
    assert symfrp("calibrate", "shear", "--beta", 3.3).status == 0
    assert (
        symfrp("compare", "tests.csv", "--model", "linear", "--split", "70/30", "--jobs", 1, *options, "cmp").status
        == 0
    )
    assert {each.name for each in Workspace(tmp_path).entries()} == {"shear", "cmp"}
    shear, compared, before = Project(tmp_path / "shear"), Project(tmp_path / "cmp"), contents(tmp_path)
    assert states(shear, "derive", "calibrate") == ["current"] * 2 and states(compared, "compare") == ["current"]
    assert plan(shear, "derive").settings["codes"] == ["none"]
    for project in (shear, compared):
        fill(project, "derive", method="linear")
        assert run(project, "derive").folder.name == "derivation"
    assert before.items() <= contents(tmp_path).items() and status(shear, "calibrate").changes.equation


def test_a_study_files_rows_are_taken_only_in_the_file_that_its_job_read(symfrp, save, tmp_path):
    for folder in ("one", "other"):
        options = ["--target", V, "--method", "power-law", "--exclude-rows", "5-9", "--out", folder]
        assert symfrp("derive", save(BEAMS), *options).status == 0
    save(BEAMS[::-1])
    assert review(Project(tmp_path / "one")).left_out == {} and review(Project(tmp_path / "one")).applied.problems
    (tmp_path / "tests.csv").unlink()
    project = Project(tmp_path / "other")
    assert len(preview(project, BEAMS[::-1]).steps_at_fault) == 1
    replace_table(project, preview(project, BEAMS))
    assert list(review(project).left_out) == [5, 6, 7, 8, 9]


def test_a_result_that_counted_what_is_now_a_copy_is_out_of_date(symfrp, save, tmp_path):
    table = pd.concat([BEAMS, BEAMS[:3].assign(study="Review")])
    assert symfrp("derive", save(table), "--target", V, "--method", "power-law", "--out", "out").status == 0
    assert states(Project(tmp_path / "out"), "derive") == ["current"]
    file = tmp_path / "out" / "summary.json"
    record = json.loads(file.read_text(encoding="utf-8"))
    record["data"]["rows_set_aside"] = []  # as written by a release that did not detect these copies
    file.write_text(json.dumps(record), encoding="utf-8")
    assert states(Project(tmp_path / "out"), "derive") == ["out of date"]


def test_a_calibration_of_a_clause_opens_with_that_clause_chosen(symfrp, save, tmp_path):
    assert symfrp("calibrate", "csa-s806-12-shear", save(BEAMS), "--target", V, "--out", "csa").status == 0
    project = Project(tmp_path / "csa")
    assert project.view().chosen.name == "csa-s806-12-shear" and states(project, "calibrate") == ["current"]


def test_a_folder_from_a_data_frame_gives_its_equation(tmp_path):
    derived = package.derive(BEAMS, V, "power-law", report=False, out=tmp_path / "made")
    project = Project(tmp_path / "made")
    assert str(exported(project)) == str(derived.equation) and states(project, "derive") == ["current"]


@pytest.mark.parametrize(
    ("content", "phrase"), [('{"format": 3}', "newer symfrp"), ("[1", "damaged"), ('{"format": 2, "x": 1}', "damaged")]
)
def test_a_project_file_that_cannot_be_read_is_left_as_it_is(tmp_path, content, phrase):
    (file := tmp_path / "symfrp-project.json").write_text(content)
    with pytest.raises(InputError, match=phrase):
        Project(tmp_path).view()
    assert file.read_text() == content
