"""The app's jobs and its tab Choose, in real Chromium. The beams are simulated."""

import re
import tomllib

import docx
import pandas as pd
import pytest
from playwright.sync_api import expect
from support.app import (
    JOB,
    MARKUP,
    app,
    button,
    downloaded,
    drop,
    field,
    go_to,
    made,
    menu,
    pick,
    press,
    project,
    report,
    type_in,
    visit,
)
from support.builders import code_beams
from support.projects import (
    BEAMS,
    FC,
    V,
    chosen_equation,
    decide,
    fill,
    new_project,
    plan,
    run,
    status,
    take_edit,
    take_member,
)
from support.running_app import running_app

import symfrp as package
from symfrp import Equation
from symfrp.projects.cleaning import decisions
from symfrp.projects.project import Project

__all__ = ["app", "made", "project", "visit"]
pytestmark = pytest.mark.slow


def worker_of(app):
    import psutil

    return next(
        each for each in psutil.Process(app.process.pid).children() if "symfrp.projects.worker" in each.cmdline()
    )


def test_e22_e25_e26_the_apps_equation_is_the_commands_and_typed_text_is_kept_after_the_job(visit, project, symfrp):
    page = visit(project, "derive")
    pick(page, "Trend in d (mm)", "rises")
    type_in(page, "Most nodes", "many")
    expect(page.get_by_text('"many" is not a whole number')).to_be_visible()
    press(page, "Derive")
    expect(page.get_by_text("First correct the fields")).to_be_visible()
    field(page, "Most nodes").fill("30")
    expect(page.get_by_text("is not a whole number")).to_have_count(0)
    field(page, f"Power of {FC}").fill("0,5")
    button(page, "Derive").dblclick()
    expect(page.locator(".progress")).to_contain_text("Derive, ")
    page.reload()
    field(page, "Known form").press_sequentially("b * ")
    expect(report(page).get_by_role("heading", name=f"Equation for {V}")).to_be_visible(**JOB)
    page.keyboard.type("d")
    expect(page.locator(":focus")).to_have_value("b * d")

    text = (project.folder / "study.toml").read_text(encoding="utf-8")
    assert tomllib.loads(text)["constraints"] == {"increasing": ["d (mm)"], "exponent": {FC: "0.5"}}
    (project.folder / "quick.toml").write_text(text.replace("[outputs]", "[outputs]\nreport = false"), encoding="utf-8")
    assert symfrp("run", project.folder / "quick.toml", "--out", project.folder / "again").status == 0
    assert (project.folder / "again" / "equation.toml").read_bytes() == project.view().content(
        project.view().chosen.file
    )


def test_stop_ends_the_job_a_crash_loses_nothing_and_a_second_tab_updates(visit, project, app):
    before = (project.folder / "equation.toml").read_bytes()
    fill(project, "derive", max_evaluations=10**9)
    page, other = visit(project, "derive"), visit(project, "margin")
    press(page, "Derive")
    expect(page.locator(".progress")).to_contain_text("generations so far", **JOB)
    expect(page.locator(".growing path[fill='#fff']").first).to_be_visible()
    expect(button(other, "Find the margin")).to_be_disabled()
    expect(other.locator(".progress")).to_contain_text("Derive, ")
    worker = worker_of(app)
    press(other, "Stop")
    expect(page.get_by_text("Stopped. Earlier results are untouched")).to_be_visible()
    worker.wait(10)

    press(page, "Derive")
    expect(button(page, "Stop")).to_be_visible()
    worker_of(app).kill()
    expect(page.get_by_text("The job ended unexpectedly")).to_be_visible()
    assert (project.folder / "equation.toml").read_bytes() == before


def test_e10_e26_a_field_is_removed_with_its_method_and_a_jobs_error_with_its_cause(visit, project):
    fill(project, "derive", method="anfis", max_size=1, size=1, require=["b", "d"])
    page = visit(project, "derive")
    pick(page, "Optimizer", "pso")
    expect(field(page, "Known form")).to_be_hidden()
    pick(page, "Method", "gep")
    expect(menu(page, "Optimizer")).to_be_hidden()
    press(page, "Derive")
    expect(page.locator(".q-field--error")).to_contain_text("Most nodes", **JOB)
    type_in(page, "Most nodes", "")
    expect(page.locator(".notice.error, .q-field--error")).to_have_count(0)


def test_e4_the_equation_on_screen_is_the_one_chosen(visit, project):
    members = [Equation.load(file) for file in sorted(project.folder.glob("front/*.toml"))]
    page, member = visit(project, "choose"), members[-3]
    expect(page.locator(".front")).to_contain_text("csa-s806-12-shear")
    page.locator(".front path[fill='#0072B2'], .front path[fill='#D55E00']").nth(len(members) - 3).click()
    expect(menu(page, "On screen")).to_contain_text(
        f"{member.size} nodes, log error {member.origin.fit.score.error:.3f}"
    )
    expect(page.get_by_text("Proved: Finite; Positive")).to_be_visible()
    named = page.evaluate("getElement(document.querySelector('.parity')).chart.getOption().series[0].data[0].name")
    assert named.startswith(f"row 2, S1{MARKUP}\ntest {BEAMS[V][0]:g}")
    page.get_by_role("slider").first.press("End")
    inputs = {each.header: BEAMS[each.header].mean() for each in member.inputs}
    at_the_end = member.predict(inputs | {member.inputs[0].header: member.inputs[0].range[1]})[0]
    expect(page.locator(".reading")).to_contain_text(f"{V} = {at_the_end:.4g}")
    press(page, "Next: compare")
    expect(page.locator(".steps-text")).to_have_text(str(member))

    go_to(page, "Choose")
    type_in(page, "Steps", "V = b *", fold="Edit it")
    press(page, "Next: compare")
    expect(page.locator(".q-field--error")).to_contain_text("Cannot read the formula")
    page.reload()
    expect(field(page, "Steps")).to_have_value("V = b *")
    field(page, "Steps").fill(str(member).replace("\nV = ", "\nV = 1.5 * "))
    press(page, "Discard it")
    expect(field(page, "Steps")).to_have_value(str(member))
    press(page, "Bring my edit back")
    expect(field(page, "Steps")).to_have_value(re.compile("1.5"))
    field(page, "Steps").fill(str(member).replace("\nV = ", "\nV = 1.50 * "))
    button(page, "Use this one").dblclick()
    expect(page.get_by_text("The change costs accuracy")).to_be_visible()
    expect(page.get_by_role("row", name=f"as it was derived {member.origin.fit.score.error:.4f}")).to_be_visible()
    expect(page.get_by_text("This is the chosen equation")).to_be_visible()
    assert chosen_equation(project).predict(BEAMS) == pytest.approx(1.5 * member.predict(BEAMS))
    type_in(page, "Name of Edit 1", MARKUP)
    press(page, f"Delete {MARKUP}")
    press(page, f"Put back {MARKUP}")
    expect(page.locator(".equations .item")).to_have_count(3)


def test_choose_shows_a_clause_only_in_its_scope_and_the_rules_of_anfis(visit, made):
    clause, folder = "aci-440-1r-15-shear", made.parent / "scoped"
    derived = package.derive(made.parent / "beams.csv", V, "anfis", codes=clause, folds=2, report=False, out=folder)
    page, (contest,) = visit(Project(folder), "choose"), derived.contests
    expect(page.locator(".verdict")).to_contain_text(f"{contest.rival_error:.3f} against {contest.own_error:.3f}")
    expect(page.get_by_label("The equation", exact=True)).to_contain_text(derived.rules[0])
    expect(page.locator(".fuzzy-sets")).to_have_count(int(len(derived.rules) > 1))
    expect(page.locator(".front")).not_to_contain_text(clause)
    pick(page, "Scored on", f"the {contest.tests} tests in the scope of {clause} [(a/d) >= 2.5]")
    expect(page.locator(".front")).to_contain_text(f"{contest.rival}: {contest.rival_error:.3f}")


def test_e1_e5_e8_e9_e24_every_tab_and_download_is_about_the_chosen_equation(visit, project, app):
    take_member(project)
    edit, file = take_edit(project), project.folder / project.view().chosen.file
    fill(project, "propose", baselines=["none"], seeds=0)
    page = visit(project, "derive")
    expect(page.get_by_text("The chosen equation is still “Edit 1”")).to_be_visible()
    assert pd.read_csv(downloaded(page, "Predictions").path())["predicted"].tolist() == pytest.approx(
        edit.predict(BEAMS)
    )

    go_to(page, "Compare")
    expect(page.locator(".steps-text")).to_have_text(str(edit))
    pick(page, "Models", "power-law")
    pick(page, "Clauses", re.compile("CSA S806-12"))
    press(page, "Compare")
    expect(report(page).get_by_role("cell", name="your equation", exact=True).first).to_be_visible(**JOB)

    fill(project, "calibrate", beta=3.3)
    run(project, "calibrate")
    design = package.calibrate(file, app.root / "beams.csv", beta=3.3, report=False).design
    go_to(page, "Hand over")
    pick(page, "Export", "with no margin")
    pick(page, "Units", "US")
    type_in(page, "Title", MARKUP)
    press(page, "Write the proposal")
    expect(report(page).get_by_role("heading", name=MARKUP)).to_be_visible(**JOB)
    assert downloaded(page, "MATLAB").suggested_filename.endswith("_Edit_1_mean_US.m")
    assert docx.Document(downloaded(page, "Proposal for Word").path()).paragraphs[0].text == MARKUP
    assert str(Equation.load(project.folder / "proposal" / "design.toml")) == str(design)
    field(page, "Title").fill("Another")
    page.get_by_role("link", name="Proposal for Word").click()
    expect(page.get_by_text("Not downloaded. Your last change")).to_be_visible()
    type_in(page, "Title", MARKUP)
    pick(page, "Export", "design equation")
    pick(page, "Units", "as it is")

    type_in(page, "Other seeds", "2")
    expect(page.get_by_text("Out of date, so it cannot be downloaded. You changed “Other seeds”.")).to_be_visible()
    assert str(Equation.load(downloaded(page, "Equation file").path())) == str(design)
    press(page, "Go back to its settings")
    expect(page.get_by_role("link", name="Proposal for Word")).to_be_visible()
    press(page, "Undo")
    expect(field(page, "Other seeds")).to_have_value("2")
    press(page, "Go back to its settings")

    link = page.get_by_role("link", name="Proposal for Word").get_attribute("href")
    decide(project, decisions.leave_out, [5])
    expect(page.get_by_text("The tests have changed.", exact=False).first).to_be_visible()
    expect(page.locator(".download")).to_have_count(0)
    # A link that was still on the page, as in a tab that has not yet updated.
    page.evaluate(
        "href => document.body.append(Object.assign(document.createElement('a'), {href, className: 'download'}))", link
    )
    page.locator(".download").dispatch_event("click")
    expect(page.get_by_text("Not downloaded. This result is out of date.")).to_be_visible()


def test_a_clause_is_amended_calibrated_on_a_basis_and_put_to_a_ballot(visit, app):
    project = new_project(app.root, code_beams(120))
    fill(project, "amend", folds=2)
    fill(project, "propose", baselines=["none"], codes=["none"], seeds=0)
    page = visit(project, "amend")
    pick(page, "Clause", re.compile("ACI 440.1R-15"))
    press(page, "Amend")
    expect(report(page).get_by_role("heading", name="The answer")).to_be_visible(**JOB)
    go_to(page, "Margin")
    expect(menu(page, "Chosen equation")).to_contain_text("Amendment 1")
    pick(page, "Basis", "en1990")
    type_in(page, "Load statistics: snow cov", "0.3", fold="Loads")
    expect(page.get_by_text("The basis has no snow load")).to_be_visible()
    type_in(page, "Load statistics: snow cov", "")
    pick(page, "Basis", "aci")
    expect(field(page, "Load statistics: live cov")).to_have_attribute("placeholder", "0.18")
    go_to(page, "Hand over")
    press(page, "Write the proposal")
    expect(report(page).get_by_text("The proposal keeps φ = 0.75")).to_be_visible(**JOB)
    assert docx.Document(downloaded(page, "Its annex").path()).paragraphs[0].text.endswith("technical annex")


def test_e6_a_job_that_needs_an_equation_derives_one_first(visit, app):
    project = new_project(app.root, method="power-law", codes=["none"])
    page = visit(project, "explain")
    expect(page.get_by_text("so one will be derived first")).to_be_visible()
    press(page, "Explain")
    expect(page.get_by_role("link", name="All files, zipped")).to_be_visible(**JOB)
    expect(menu(page, "Chosen equation")).to_contain_text("Derivation 1")
    assert plan(project, "propose").obstacle is None


def test_e12_a_bundled_set_gives_a_service_life_that_survives_a_restart(visit, tmp_path):
    with running_app(tmp_path) as first:
        page = visit(of=first)
        page.get_by_role("button", name="aged in alkali").click()
        expect(page.locator(".tally")).to_contain_text("30 tests")
        go_to(page, "Durability")
        expect(menu(page, "Time column")).to_contain_text("t (day)")
        type_in(page, "Service life, years", "75")
        press(page, "Find the service life")
        expect(report(page).get_by_text("75 years").first).to_be_visible(**JOB)
        page.close()
    with running_app(tmp_path) as second:
        page = visit("/project/alkali_ageing/durability", of=second)
        expect(field(page, "Service life, years")).to_have_value(re.compile("75"))
        expect(page.get_by_role("link", name="Workbook")).to_be_visible()
        page.close()


def test_a_report_runs_with_none_of_the_apps_rights(visit, project):
    package.calibrate(project.folder, out=project.folder)
    page = visit(project, "margin")
    expect(report(page).get_by_role("heading", name="Safety margin").first).to_be_visible()
    assert page.frames[1].evaluate("window.origin") == "null"
    assert visit(f"/report/{project.folder.name}/calibrate").evaluate("window.origin") == "null"


HEIGHTS_WHILE_OPENING = """async header => {
  const fields = header.closest(".q-expansion-item").querySelector(".q-expansion-item__content"), heights = new Set();
  header.click();
  for (const end = performance.now() + 500; performance.now() < end || !fields.clientHeight; ) {
    await new Promise(requestAnimationFrame);
    heights.add(fields.clientHeight);
  }
  return [...heights].filter(Boolean);
}"""


def test_tests_are_planned_and_then_verified(visit, project):
    page = visit(project, "plan")
    type_in(page, "Specimens", "5")
    # A click on a field that is still moving is lost, so a group must open in one step.
    assert len(page.get_by_text("More", exact=True).evaluate(HEIGHTS_WHILE_OPENING)) == 1
    page.get_by_label("Save the figures as PNG too").check()
    press(page, "Plan the tests")
    expect(report(page).get_by_role("heading", name="Test 5 specimens")).to_be_visible(**JOB)
    assert list(project.folder.glob("plan/figures/*.png"))
    sheet, view = pd.read_csv(project.folder / "plan" / "plan.csv"), project.view()
    weak = sheet.assign(**{V: 0.4 * view.equation(view.chosen.file).predict(sheet)})
    go_to(page, "Verify")
    expect(page.get_by_text("Choose a table of new tests.")).to_be_visible()
    drop(page, "done.csv", weak.to_csv(index=False).encode())
    expect(page.get_by_text("New tests: done.csv")).to_be_visible()
    press(page, "Verify")
    expect(report(page).get_by_text("Contradicted.")).to_be_visible(**JOB)
    fill(project, "calibrate", beta=3.0)
    assert "Under Margin" in str(status(project, "verify").changes)
    (project.folder / plan(project, "verify").settings["file"]).unlink()
    assert "done.csv" in str(status(project, "verify").changes)
