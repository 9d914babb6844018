"""Projects beneath the app: settings, staleness, and decisions about the table. The tests are simulated."""

import os
import shutil

import pytest
from builders import code_beams

import symfrp as package
from symfrp import InputError
from symfrp.projects import cleaning
from symfrp.projects.choosing import open_front, take
from symfrp.projects.downloads import current_kinds
from symfrp.projects.project import Project
from symfrp.projects.review import review
from symfrp.projects.shelf import Shelf, fit_name
from symfrp.projects.status import go_back_to, status_of
from symfrp.projects.tables import project_from_table, replace_table
from symfrp.workflows.job import run_job
from symfrp.workflows.starting import job_for

BEAMS, V = code_beams(), "V (kN)"


def new_project(root, table=BEAMS, **settings):
    project = project_from_table(Shelf(root), "beams.csv", table.to_csv(index=False).encode())
    project.set(**{"target": V, **settings})
    return project


def run(project, job):
    spec = project.spec_for(job).model_copy(update={"report": False})
    run_job(job_for(spec), spec)


def decide(project, edit, *arguments):
    found = review(project)
    project.change(lambda settings: edit(settings, found, *arguments))
    return review(project)


def column(project, header):
    return next(each for each in review(project).columns if each.header == header)


def states(project):
    return [status_of(project, job).state for job in ("derive", "calibrate")]


@pytest.fixture
def calibrated(tmp_path):
    project = new_project(tmp_path, method="power-law")
    run(project, "derive")
    run(project, "calibrate")
    return project


def test_a_result_goes_stale_with_its_own_settings_and_with_what_it_rests_on(calibrated):
    assert states(calibrated) == ["current", "current"] and len(current_kinds(calibrated)) == 3
    calibrated.set(beta=3.3, title="no job that has run takes this")
    assert states(calibrated) == ["current", "stale"] and list(current_kinds(calibrated)) == ["equation"]
    go_back_to(calibrated, "calibrate")
    calibrated.set(seed=4)
    assert states(calibrated) == ["stale", "stale"] and current_kinds(calibrated) == {}
    assert "`seed=`" in status_of(calibrated, "calibrate").reason
    go_back_to(calibrated, "derive")
    assert states(calibrated) == ["current", "current"]


def test_asking_for_no_code_survives_the_first_edit_of_a_folder_that_the_command_made(tmp_path):
    BEAMS.to_csv(tmp_path / "beams.csv", index=False)
    package.derive(tmp_path / "beams.csv", V, method="power-law", codes="none", report=False, out=tmp_path / "made")
    project = Project(tmp_path / "made")
    project.set(title="no job that has run takes this")
    assert project.spec_for("derive").codes == [] and status_of(project, "derive").state == "current"


@pytest.mark.parametrize("change", [lambda file: file.write_text(file.read_text().replace("S1,", "S2,")), os.remove])
def test_a_result_goes_stale_when_its_table_changes_or_goes(calibrated, change):
    change(calibrated.folder / "tests" / "beams.csv")
    assert (
        states(calibrated) == ["stale", "stale"]
        and "beams.csv has changed or gone" in status_of(calibrated, "derive").reason
    )


def test_a_project_can_be_moved(calibrated, tmp_path):
    assert states(Project(shutil.move(calibrated.folder, tmp_path / "elsewhere"))) == ["current", "current"]


def test_the_command_lines_folders_open_as_they_are_and_keep_their_files(symfrp, save, tmp_path):
    options = ["--target", V, "--where", "a/d >= 1.5", "--out"]
    assert symfrp("derive", save(BEAMS), "--method", "power-law", *options, "shear").status == 0
    assert symfrp("calibrate", "shear", "--beta", 3.3).status == 0
    assert (
        symfrp("compare", "tests.csv", "--model", "linear", "--split", "70/30", "--jobs", 1, *options, "cmp").status
        == 0
    )
    assert {each.name for each in Shelf(tmp_path).entries()} == {"shear", "cmp"}
    shear, compared = Project(tmp_path / "shear"), Project(tmp_path / "cmp")
    assert states(shear) == ["current", "current"] and status_of(compared, "compare").state == "current"
    compared.set(method="power-law")
    run(compared, "derive")
    assert compared.folder_for("derive").name == "derivation" and status_of(compared, "compare").state == "current"


def test_an_edit_that_is_taken_is_what_gets_calibrated_and_proposed(calibrated):
    member = open_front(calibrated).automatic
    edited = member.edited(str(member.equation).replace("V = ", "V = (d / 300)^0.3 * "))
    assert edited.edit.difference.verdict == "worse" and edited.edit.parent_error == pytest.approx(
        member.error, rel=1e-5
    )
    take(calibrated, edited)
    assert states(calibrated) == ["current", "stale"] and open_front(calibrated).members[-1].error == edited.error
    spec = calibrated.spec_for("propose")
    assert spec.method is None and str(package.Equation.load(spec.equation)) == str(edited.equation)
    for text, phrase in {"V = b / (d - d)": "no value", "W = b": "last line", "V = bb": '"bb"'}.items():
        with pytest.raises(InputError, match=phrase):
            member.edited(text)


def test_roles_names_and_units_become_the_settings_that_the_command_takes(tmp_path):
    table = BEAMS.assign(year=2000 + BEAMS.index % 7).rename(columns={"rho (%)": "ratio"})
    project = new_project(tmp_path, table, increasing=["ratio"])
    decide(project, cleaning.with_unit, column(project, "ratio"), "%")
    old = column(project, "ratio")
    project.change(lambda settings: cleaning.with_name(settings, old, "rho"))
    old = column(project, "rho")
    project.change(lambda settings: cleaning.with_name(settings, old, "rho_f"))
    decide(project, cleaning.with_role, column(project, "Ef (GPa)"), "not used")
    found = decide(project, cleaning.with_role, column(project, "year"), "category")
    assert found.headers("input") == ["b (mm)", "d (mm)", "a/d", "fc (MPa)", "rho_f"] and found.headers("category") == [
        "year"
    ]
    assert column(project, "rho_f").unit == "%" and found.source.headers(project.settings()["increasing"]) == ["rho_f"]
    found = decide(project, cleaning.with_role, column(project, "d (mm)"), "result")
    assert found.headers("result") == ["d (mm)"] and column(project, V).role == "not used"


@pytest.mark.parametrize("name", ["S1", "S*", "S1 and S2", "a != b", "文献[4]"])
def test_exactly_one_study_is_left_out_whatever_its_name_and_can_be_put_back(tmp_path, name):
    project = new_project(tmp_path, BEAMS.replace({"S1": name}))
    found = decide(project, lambda *given: cleaning.without_studies(project, *given), [3])
    assert list(found.tests.rows_left_out()) == [2, 3, 4, 5, 6] and len(found.table) == 60
    assert decide(project, cleaning.put_back, [2, 3, 4, 5, 6]).tests.rows_left_out() == {}


def test_row_numbers_do_not_carry_over_to_another_workbook(tmp_path):
    project = new_project(tmp_path, exclude_rows=["4"], units={"fc (MPa)": "psi in rows 2-3", "a/d": "-"})
    assert replace_table(project, "beams.csv", BEAMS[::-1].to_csv(index=False).encode())
    assert project.settings() == {"file": "tests/beams-2.csv", "target": V, "units": {"a/d": "-"}}
    assert (project.folder / "tests" / "beams.csv").is_file()


@pytest.mark.parametrize("name", ["../../up", "C:\\x", "nul", "...", "a" * 500, "<b>\n?"])
def test_any_name_gives_a_folder_directly_inside_the_root(tmp_path, name):
    folder = Shelf(tmp_path).new_folder(name)
    assert (
        folder.parent == tmp_path
        and folder.name == fit_name(name) != "nul"
        and Shelf(tmp_path).new_folder(name) != folder
    )
