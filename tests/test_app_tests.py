"""The app's list of projects, its tab Tests and its catalogue, in real Chromium. The beams are simulated."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.app import MARKUP, app, button, downloaded, drop, field, made, menu, pick, press, project, type_in, visit
from support.builders import code_beams, slender_beams
from support.projects import BEAMS, FC, V, as_csv, column, decide, new_project, review

from symfrp.equation import Equation, convert_units
from symfrp.projects.cleaning import decisions
from symfrp.projects.project import Project

__all__ = ["app", "made", "project", "visit"]
pytestmark = pytest.mark.slow


def tally(page):
    return page.locator(".tally")


def tick(page, row):
    page.locator(f'[row-id="{row}"] input[type=checkbox]').check()


def open_panel(page, name):
    page.get_by_role("tab", name=name).click()


def test_e13_a_dropped_table_is_shown_as_text_and_a_double_click_converts_once(visit, app):
    table = BEAMS.assign(study=BEAMS["study"] + MARKUP, **{MARKUP: BEAMS.index % 7 + 0.5})
    table.loc[10:14, FC] *= 145.04
    page = visit()
    drop(page, f"{MARKUP}.csv", as_csv(table))
    expect(page.get_by_role("gridcell", name=f"S1{MARKUP}").first).to_be_visible()
    expect(field(page, f"Name of {MARKUP}")).to_be_visible()
    pick(page, "Result column", V)
    expect(page.get_by_text("Which column holds")).to_be_hidden()
    press(page, "Show")
    expect(page.locator(".ag-cell.refused.number")).to_have_count(5)
    button(page, "Read as psi").dblclick(delay=120)
    expect(page.locator(".steps")).to_contain_text("Read fc as psi in 5 tests (row 12-16)")
    expect(page.locator(".ag-cell.refused")).to_have_count(0)
    expect(page.locator(".steps .item")).to_have_count(2)
    (folder,) = [each for each in app.root.iterdir() if "onerror" in each.name]
    assert review(Project(folder)).table[FC].tolist() == pytest.approx(BEAMS[FC].tolist(), abs=0.01)
    press(page, "Undo")
    expect(page.locator(".ag-cell.refused.number")).to_have_count(5)


def test_e14_e18_a_new_workbook_is_shown_first_and_a_step_at_fault_is_marked(visit, app):
    project = new_project(app.root)
    decide(project, decisions.leave_out, [5, 9])
    decide(project, decisions.set_studies, ["S12"], False)
    page = visit(project)
    open_panel(page, "Workbook")
    drop(page, "broken.xlsx", b"not a workbook")
    expect(page.get_by_role("alert").filter(has_text=re.compile("^broken.xlsx cannot be opened"))).to_be_visible()
    expect(button(page, "Take this table")).to_be_disabled()
    press(page, "Keep the old one")
    drop(page, "newer.csv", as_csv(BEAMS.drop([3, *range(55, 60)])[::-1]))
    expect(page.locator(".preview")).to_contain_text("Leave out 2 tests 1 test is not in this table")
    assert project.state().cleaning.now.table.file == "tests/beams.csv"
    press(page, "Take this table")
    expect(page.locator(".steps")).to_contain_text("Not applied. This table has no such study.")
    assert sorted(review(project).tests.target) == sorted(BEAMS[V].drop([3, 7, *range(55, 60)]))

    open_panel(page, "Formulas")
    type_in(page, "Keep rows where", "a/d >= two")
    expect(page.locator(".steps")).to_contain_text('There is no symbol "two"')
    expect(page.locator(".ag-row").first).to_be_visible()
    page.locator(".steps").get_by_label("Keep rows where").fill("a/d >= 2")
    page.keyboard.press("Enter")
    expect(page.locator(".steps")).not_to_contain_text("There is no symbol")
    assert review(project).tests.inputs["a/d"].min() >= 2


def test_e15_a_sheet_is_asked_for_and_another_is_shown_first(visit):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        BEAMS.to_excel(book, sheet_name="ours", index=False)
        code_beams(40, seed=1).to_excel(book, sheet_name="theirs", index=False)
    page = visit()
    drop(page, "book.xlsx", stream.getvalue())
    press(page, "ours")
    tick(page, 5)
    press(page, "Leave out")
    expect(tally(page)).to_contain_text("59 tests")
    open_panel(page, "Workbook")
    pick(page, "Sheet", "theirs")
    expect(page.locator(".preview")).to_contain_text("1 test is not in this table")
    press(page, "Take this table")
    expect(tally(page)).to_have_text("40 tests from 12 studies")


def test_e19_tests_can_be_searched_filtered_ticked_by_study_and_put_back(visit, app):
    page = visit(new_project(app.root, pd.concat([BEAMS, BEAMS[:3].assign(study="Review")])))
    rows = page.locator('.ag-cell[col-id="row"]')
    expect(page.get_by_text("3 tests listed twice, and counted once: row 62 (as 2), 63 (as 3)")).to_be_visible()
    pick(page, "Show", "rows left out")
    expect(rows).to_have_count(3)
    expect(page.get_by_role("gridcell", name="listed twice, as row 2")).to_be_in_viewport()
    tick(page, 63)
    press(page, "Put back")
    expect(rows).to_have_count(2)
    pick(page, "Show", "all rows")
    field(page, "Search the tests").fill("S11")
    expect(rows).to_have_count(5)
    open_panel(page, "Studies")
    page.locator(".tick", has_text="S11").dblclick(delay=120)
    expect(tally(page)).to_contain_text("56 tests")
    page.get_by_role("checkbox", name="S11").check()
    expect(tally(page)).to_contain_text("61 tests")


def test_e20_typing_through_30_fields_at_ten_keys_a_second_saves_them_all(visit, app):
    beams = code_beams(1000, n_studies=50)
    table = beams[["study", V]].assign(
        **{f"x{n}": beams["d (mm)"].sample(frac=1, random_state=n).to_numpy() + 0.5 for n in range(15)}
    )
    project = new_project(app.root, table)
    page = visit(project)
    field(page, "Name of x0").focus()
    for place in range(15):
        page.keyboard.press("Control+A")
        for key in (*f"y{place}", "Tab", *"mm", "Tab", "Tab", "Tab"):  # the last two skip the menus
            page.keyboard.press(key, delay=100)
    expect(page.locator(".steps .item")).to_have_count(31)
    assert [(each.name, each.unit) for each in review(project).columns[2:]] == [(f"y{n}", "mm") for n in range(15)]
    expect(page.get_by_role("columnheader", name="y0 (mm)")).to_be_visible()


def test_e21_e22_the_scroll_the_sort_the_focus_and_the_text_are_kept_after_every_change(visit, app):
    project = new_project(app.root, code_beams(1000, n_studies=50))
    page, other = visit(project), visit(project)
    page.get_by_role("columnheader", name="d (mm)").get_by_text("d (mm)").click()
    page.evaluate("getElement(document.querySelector('.grid')).api.ensureIndexVisible(600, 'middle')")
    row = page.locator('.ag-row[row-index="600"]').first
    number = row.get_attribute("row-id")
    tick(page, number)
    where = row.bounding_box()["y"] - page.locator(".grid").bounding_box()["y"]
    press(page, "Leave out")
    expect(row).to_have_class(re.compile("left-out"))
    assert row.get_attribute("row-id") == number
    assert row.bounding_box()["y"] - page.locator(".grid").bounding_box()["y"] == where

    field(page, "Name of b (mm)").fill("bw")
    page.keyboard.press("Tab")
    page.keyboard.type("c")
    expect(field(other, "Name of bw (mm)")).to_have_value("bw")
    decide(project, decisions.set_unit, column(project, "bw (mm)"), "in")  # as a third tab would
    expect(page.locator(".steps")).to_contain_text("bw is in in")
    page.keyboard.type("m")
    expect(page.locator(":focus")).to_have_value("cm")
    page.keyboard.press("Enter")
    expect(field(other, "Unit of bw (cm)")).to_have_value("cm")
    expect(row).to_have_attribute("row-id", number)


def test_e26_a_unit_that_is_not_known_stays_in_its_field_until_it_is_corrected(visit, app):
    page = visit(new_project(app.root))
    type_in(page, "Unit of b (mm)", "furlongs per hog")
    expect(page.locator(".columns .problem", has_text="is not known")).to_be_visible()
    page.reload()
    expect(field(page, "Unit of b (mm)")).to_have_value("furlongs per hog")
    type_in(page, "Unit of b (mm)", "mm")
    expect(page.get_by_text("is not known")).to_have_count(0)
    field(page, "Kind of b (mm)").fill("web w")
    page.get_by_role("option", name="web width", exact=True).click()
    expect(page.locator(".steps")).to_contain_text("b is of the kind “web width”")


def test_a_table_of_20_000_rows_draws_only_those_in_view(visit):
    page = visit()
    drop(page, "long.csv", as_csv(code_beams(20_000, n_studies=200)))
    expect(tally(page)).to_contain_text("20000 tests")
    page.locator(".ag-cell").nth(4).click()
    page.keyboard.press("Control+End")
    expect(page.locator('[row-id="20001"]').first).to_be_visible()
    assert page.locator(".ag-row").count() < 200


def test_projects_are_summarised_renamed_copied_and_removed_to_a_bin(visit, project, app):
    page, name = visit(), project.folder.name
    row = page.locator(".projects .item").filter(has=button(page, f"Rename {name}"))
    expect(row).to_contain_text(f"{V}; 60 tests; results: Derive")
    press(page, f"Rename {name}")
    expect(field(page, "Name")).to_be_focused()
    type_in(page, "Name", MARKUP)
    button(page, f"Copy {name}").dblclick(delay=120)
    expect(page.get_by_role("link", name=f"{MARKUP} (copy)")).to_have_count(1)
    press(page, f"Remove {name}")
    press(page, f"Put back {name}")
    expect(row.get_by_role("link")).to_have_text(MARKUP)

    with page.expect_file_chooser() as asked:
        page.get_by_text("Drop a workbook or a CSV file here").click()
    before = set(app.root.iterdir())
    asked.value.set_files({"name": "junk.xlsx", "mimeType": "text/csv", "buffer": b"junk"})
    expect(page.get_by_role("alert")).to_contain_text("junk.xlsx cannot be opened")
    page.get_by_role("button", name="aged in alkali").dblclick(delay=50)
    expect(tally(page)).to_contain_text("30 tests")
    assert [each.name for each in set(app.root.iterdir()) - before] == ["alkali_ageing"]


def test_e23_the_calculator_keeps_the_member_and_gives_predicts_numbers(visit, made):
    page, clause = visit("/catalogue"), Equation.load("csa-s806-12-shear")
    field(page, "Search").fill("EC2")
    expect(page.locator(".entry").first).to_contain_text("EN 1992")
    field(page, "Search").fill("csa-s806-12-shear")
    page.get_by_role("button", name="CSA S806-12: shear").first.click()
    member = {each.header: each.example for each in clause.inputs} | {"d (mm)": 321, "Ef (MPa)": 50_000}
    result = page.get_by_role("status").locator(".kind")

    def expect_result(equation, factor=1.0):
        expect(result).to_contain_text(f"({equation.kind})")
        expect(result).to_contain_text(f"= {float(f'{factor * equation.predict(member)[0]:.4g}'):.0f} ")

    type_in(page, "d (mm)", "4000")
    expect(page.locator(".q-field--error")).to_contain_text("is more than h (mm)")
    type_in(page, "Ef (MPa)", "50 GPa")
    field(page, "d (mm)").fill("321")
    page.get_by_text("With its safety factors").click()
    expect_result(clause.factored())
    pick(page, "Units", "US")
    expect_result(clause.factored(), 1 / 4.4482216)
    expect(field(page, "d (in)")).to_have_value("321 mm")
    file = downloaded(page, "Equation file")
    assert file.suggested_filename == "csa_s806_12_shear_design_US.toml"
    assert str(Equation.load(file.path())) == str(convert_units(clause.factored(), "us"))

    drop(page, "broken.toml", b"format = ")
    expect(page.get_by_role("alert").filter(has_text="broken.toml")).to_be_visible()
    drop(page, "equation.toml", (made / "equation.toml").read_bytes())
    expect(result).to_contain_text("(mean)")
    expect(menu(page, "Units")).to_contain_text("US")


def test_a_finding_opens_at_its_rows_and_the_screen_shows_its_record(visit, app):
    table = slender_beams()
    table.loc[table["study"] == "S7", [V, "study"]] = table.assign(**{V: table[V] * 2}, study=MARKUP)
    page = visit(new_project(app.root, table))
    press(page, "Show")
    expect(page.locator('[row-id="50"] input[type=checkbox]')).to_be_checked()
    press(page, "Screen the tests")
    expect(tally(page)).to_contain_text("152 tests from 19 studies")
    open_panel(page, "Screen")
    press(page, "Show the record")
    expect(page.locator(".record")).to_contain_text(MARKUP)
    expect(page.locator(".record .row-note")).to_contain_text("total load")
    press(page, "Close")
    page.get_by_role("checkbox", name="Screen the tests").click()
    expect(tally(page)).to_contain_text("160 tests from 20 studies")
