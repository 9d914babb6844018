"""A project's steps of cleaning: they can be undone, and follow their tests and columns. The beams are simulated."""

import io

import numpy as np
import pandas as pd
import pytest
from support.projects import (
    BEAMS,
    FC,
    V,
    as_csv,
    column,
    decide,
    fill,
    new_project,
    plan,
    preview,
    remedies,
    replace,
    review,
    run,
    states,
)

from symfrp import InputError
from symfrp.projects.binding import fitting_clauses
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.naming import Formula, Naming
from symfrp.projects.creating import project_from_dataset, project_from_table
from symfrp.projects.replacement import replace_table, try_table
from symfrp.projects.workspace import Workspace
from symfrp.workflows.commands import SPECS
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.settings.study_file import load_study

PSI = 145.0377


def in_psi(*studies, table=BEAMS):
    return table.assign(**{FC: table[FC].mask(table["study"].isin(studies), (table[FC] * PSI).round(1))})


def results(found):
    return sorted(found.tests.target)


def without(*places, table=BEAMS):
    return sorted(table[V].drop(list(places)))


def problems(found):
    return [each.text for each in found.applied.problems.values()]


def test_e13_a_conversion_acts_once_and_can_be_undone(tmp_path):
    project = new_project(tmp_path, in_psi("S3"))
    conversion = remedies(project)["Read as psi"]
    for _ in range(2):
        project.clean(*conversion)
    assert review(project).tests.inputs[FC].tolist() == pytest.approx(BEAMS[FC].tolist(), abs=0.01)
    with pytest.raises(InputError, match="converted already"):
        decide(project, decisions.set_unit, column(project, FC), "ksi in rows 16-17")
    project.undo()
    assert review(project).table[FC].tolist() == in_psi("S3")[FC].tolist() and not review(project).allows_fit
    project.redo()
    assert review(project).allows_fit


def test_e14_a_broken_file_changes_nothing(tmp_path):
    project = new_project(tmp_path)
    decide(project, decisions.leave_out, [5, 9])
    before = project.state(), sorted(project.folder.rglob("*"))
    with pytest.raises(InputError, match="cannot be opened as a workbook"):
        preview(project, b"not a workbook", "broken.xlsx")
    assert (project.state(), sorted(project.folder.rglob("*"))) == before


NEWER = {
    "shuffled": lambda table: table.sample(frac=1, random_state=0),
    "with a new column": lambda table: table[::-1].assign(remark="checked")[["remark", *table.columns]],
    "without a column": lambda table: table[::-1].drop(columns="Ef (GPa)"),
    "numbered again": lambda table: table[::-1].assign(No=range(1, 61)),
    "with other headers": lambda table: table[::-1].rename(columns={"d (mm)": "depth (mm)", "b (mm)": "b [mm]"}),
    "in another unit": lambda table: (
        table[::-1].assign(**{"d (mm)": table["d (mm)"] / 10}).rename(columns={"d (mm)": "d (cm)"})
    ),
    "with longer citations": lambda table: table[::-1].assign(study=table["study"] + " et al."),
}


@pytest.mark.parametrize("change", NEWER)
def test_e14_exclusions_follow_their_tests(tmp_path, change):
    table = BEAMS.assign(No=range(1, 61))
    project = new_project(tmp_path, table)
    decide(project, decisions.leave_out, [5, 9, 40])
    found = replace(project, NEWER[change](table))
    assert results(found) == without(3, 7, 38) and not problems(found)
    project.undo()
    assert list(review(project).left_out) == [5, 9, 40]


def test_e14_a_lost_test_is_listed_first_and_its_replicate_is_not_left_out_in_its_place(tmp_path):
    table = pd.concat([BEAMS, BEAMS[3:4].assign(**{V: 77.7})], ignore_index=True)
    project = new_project(tmp_path, table)
    decide(project, decisions.leave_out, [5, 9])
    shown = preview(project, table.drop(3))
    ((step, problem),) = shown.steps_at_fault
    assert step == "Leave out 2 tests" and problem.startswith("1 test is not in this table") and "row 5" in problem
    assert list(review(project).left_out) == [5, 9]
    replace_table(project, shown)
    assert results(review(project)) == without(3, 7, table=table)
    assert results(replace(project, table[::-1])) == without(3, 7, table=table) and not problems(review(project))


def test_a_preview_is_refused_if_the_steps_have_changed_since(tmp_path):
    project = new_project(tmp_path)
    shown = preview(project, BEAMS[::-1])
    decide(project, decisions.leave_out, [5])
    with pytest.raises(InputError, match="changed meanwhile"):
        replace_table(project, shown)


def test_a_conversion_or_a_unit_does_not_follow_values_that_were_corrected(tmp_path):
    project = new_project(tmp_path, in_psi("S3").assign(**{"b (mm)": BEAMS["b (mm)"] / 10}))
    project.clean(*remedies(project)["Read as psi"])
    decide(project, decisions.set_unit, column(project, "b (mm)"), "cm")
    shown = preview(project, BEAMS)
    assert [step for step, _ in shown.steps_at_fault] == ["Read fc as psi in 5 tests", "b is in cm"]
    assert shown.new.tests.inputs[["b (mm)", FC]].equals(BEAMS[["b (mm)", FC]])


def in_kips(table, header=V):
    return table.assign(**{V: (table[V] / 4.448).round(2)}).rename(columns={V: header})


def test_a_name_that_holds_a_unit_does_not_overrule_a_newer_workbooks_unit(tmp_path):
    project = new_project(tmp_path, BEAMS.rename(columns={"b (mm)": "b"}))
    decide(project, decisions.set_name, column(project, V), "Vtest (kN)")
    decide(project, decisions.set_name, column(project, "b"), "bw (mm)")
    found = replace(project, in_kips(BEAMS, "V (kip)").rename(columns={"b (mm)": "b (cm)"}))
    assert found.tests.target.name == "Vtest (kip)" and "b (cm)" in found.tests.inputs and len(problems(found)) == 1


@pytest.mark.parametrize("how", ["every column", "few rows", "on disk"])
def test_a_unit_waits_to_be_confirmed_when_the_values_were_converted(tmp_path, how):
    others = ("b (mm)", "d (mm)", FC, "Ef (GPa)") if how == "every column" else ()
    project = new_project(tmp_path, in_kips(BEAMS).assign(**{name: BEAMS[name] / 10 for name in others}))
    decide(project, decisions.set_unit, column(project, V), "kip")
    if how == "on disk":
        (project.folder / "tests" / "beams.csv").write_bytes(as_csv(BEAMS))
    else:
        assert len(preview(project, BEAMS[:25] if how == "few rows" else BEAMS).steps_at_fault) == 1
        replace(project, BEAMS[:25] if how == "few rows" else BEAMS)
    assert review(project).tests.target.name == V and len(problems(review(project))) == 1
    found = decide(project, decisions.confirm_step, review(project).cleaning.steps[-1])
    assert found.tests.target.name == "V (kip)" and not problems(found)


def test_a_unit_follows_a_workbook_that_only_gains_or_loses_tests(tmp_path):
    project = new_project(tmp_path, in_kips(BEAMS[:40]))
    decide(project, decisions.set_unit, column(project, V), "kip")
    assert not problems(replace(project, in_kips(BEAMS))) and not problems(replace(project, in_kips(BEAMS[10:30])))


def test_a_formula_with_a_number_waits_when_its_column_changes_unit(tmp_path):
    project = new_project(tmp_path)
    for kind, text in (
        (st.KeepWhere, "fc >= 35"),
        (st.Define, "k = 1 + sqrt(200 / d)"),
        (st.Define, "A (mm2) = b * d"),
    ):
        decide(project, decisions.write_formula, kind, text)
    newer = BEAMS.assign(**{FC: BEAMS[FC] * PSI, "d (mm)": BEAMS["d (mm)"] / 25.4})
    shown = preview(project, newer.rename(columns={FC: "fc (psi)", "d (mm)": "d (in)"}))
    assert [step for step, _ in shown.steps_at_fault] == ["fc >= 35", "k = 1 + sqrt(200 / d)"]


def test_a_conversion_does_not_reach_corrected_values_by_way_of_a_table_without_them(tmp_path):
    project = new_project(tmp_path, in_psi("S3"))
    project.clean(*remedies(project)["Read as psi"])
    replace(project, BEAMS.drop(columns=FC))
    assert replace(project, BEAMS).tests.inputs[FC].equals(BEAMS[FC])


@pytest.mark.parametrize("header", ["V (N)", "Vexp (N)"])
def test_an_exclusion_never_moves_to_a_replicate_whose_result_cannot_be_compared(tmp_path, header):
    table = pd.concat([BEAMS, BEAMS[3:4].assign(**{V: 77.7})], ignore_index=True)
    project = new_project(tmp_path, table)
    decide(project, decisions.leave_out, [5])
    newer = table.assign(**{V: table[V] * 1000}).rename(columns={V: header})
    assert "exclude_rows" not in preview(project, newer.drop(3)).new.settings
    assert preview(project, newer[::-1]).new.settings.get("exclude_rows") == (["59"] if header == "V (N)" else None)


def test_e15_row_numbers_do_not_carry_over_to_another_sheet(tmp_path):
    other, stream = BEAMS.assign(**{name: BEAMS[name] * 1.013 for name in BEAMS.columns[1:]}).round(3), io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        BEAMS.to_excel(book, sheet_name="ours", index=False)
        other.to_excel(book, sheet_name="theirs", index=False)
    project = project_from_table(Workspace(tmp_path), "book.xlsx", stream.getvalue())

    def take(sheet):
        shown = try_table(project, project.state().cleaning.now.table.replace(sheet=sheet))
        replace_table(project, shown)
        return shown

    take("ours")
    decide(project, decisions.leave_out, [5, 9])
    assert len(take("theirs").steps_at_fault) == 1 and review(project).left_out == {}
    assert not take("ours").steps_at_fault and list(review(project).left_out) == [5, 9]


def test_e16_only_the_values_that_were_seen_are_accepted(tmp_path):
    project = new_project(tmp_path, in_psi("S3"))
    project.clean(*remedies(project)["They are right"])
    assert review(project).allows_fit
    found = replace(project, in_psi("S3", "S7")[::-1])
    assert set(found.table["study"][list(found.findings[0].rows)]) == {"S7"} and not found.allows_fit


def test_e17_a_column_keeps_its_identity(tmp_path):
    project = new_project(tmp_path, in_psi("S3"), increasing=["d (mm)"], form="b * d * sqrt(fc)")
    decide(project, decisions.set_studies, ["S5"], False)
    decide(project, decisions.write_formula, st.Define, "area (mm2) = b*d")
    decide(project, decisions.write_formula, st.KeepWhere, "area > 30000 and a/d >= 1.1")
    for old, new in ((FC, "strength"), ("study", "source"), ("d (mm)", "h"), ("h (mm)", "depth"), ("a/d", "span")):
        decide(project, decisions.set_name, column(project, old), new)
    project.clean(*remedies(project)["Read as psi"])
    decide(project, decisions.put_back, [22, 23, 24, 25, 26])
    decide(project, decisions.set_name, column(project, "area (mm2)"), "A")
    found = decide(project, decisions.set_unit, column(project, "A (mm2)"), "m2")
    kept = BEAMS[(BEAMS["b (mm)"] * BEAMS["d (mm)"] > 30000) & (BEAMS["a/d"] >= 1.1)]
    assert found.settings["where"] == ["A > 30000 and span >= 1.1"]
    project.undo()
    found = review(project)
    assert not problems(found) and results(found) == sorted(kept[V])
    assert found.tests.inputs["strength (MPa)"].tolist() == pytest.approx(kept[FC].tolist(), abs=0.01)
    settings = plan(project, "derive").settings
    assert (settings["increasing"], settings["form"]) == (["depth (mm)"], "b * depth * sqrt(strength)")

    found = decide(project, decisions.set_role, column(project, "A (mm2)"), "not used")
    (definition,) = [each for each in found.cleaning.steps if isinstance(each, st.Define)]
    found = decide(project, decisions.remove_step, definition)
    assert problems(found) == ["It needs a new column that was deleted."] and len(found.tests.rows) == 60


def test_a_column_keeps_its_kind_under_a_name_that_says_less(tmp_path):
    project = new_project(tmp_path)
    for old, new in (("d (mm)", "dep"), ("study", "who"), ("b (mm)", "bw")):
        decide(project, decisions.set_name, column(project, old), new)
    assert [each.kind for each in review(project).columns[:3]] == ["study", "web width", "effective depth"]
    assert "csa-s806-12-shear" in fitting_clauses(review(project))


def test_a_defined_column_is_worked_out_in_the_unit_that_it_is_given(tmp_path):
    project = new_project(tmp_path)
    decide(project, decisions.write_formula, st.Define, "area = b * d")
    found = decide(project, decisions.set_unit, column(project, "area"), "cm2")
    assert found.tests.inputs["area"].tolist() == pytest.approx((BEAMS["b (mm)"] * BEAMS["d (mm)"] / 100).tolist())


def test_two_columns_can_swap_their_names(tmp_path):
    project = new_project(tmp_path, increasing=["d (mm)"])
    decide(project, decisions.write_formula, st.KeepWhere, "d > 300")
    for old, new in (("d (mm)", "x"), ("b (mm)", "d"), ("x (mm)", "b")):
        found = decide(project, decisions.set_name, column(project, old), new)
    assert found.tests.inputs["b (mm)"].tolist() == BEAMS["d (mm)"][BEAMS["d (mm)"] > 300].tolist()
    assert plan(project, "derive").settings["increasing"] == ["b (mm)"]


@pytest.mark.parametrize("seed", range(20))
def test_a_formula_reads_as_typed_and_follows_each_rename(seed):
    rng, headers = (
        np.random.default_rng(seed),
        {each: each for each in ("d (mm)", "a/d", "fc [MPa]", "e", "dd", "type")},
    )
    names = {"d": "d (mm)", "a_d": "a/d", "(a/d)": "a/d", "fc": "fc [MPa]", "e": "e", "dd": "dd"}
    words = [*names, "1e3", "2.e", "sqrt(3)"]
    terms = list(rng.choice(words, 5))
    formula = Formula.read_condition(" * ".join(terms) + " > 1 and type == d", Naming(headers, headers))
    assert formula.text(Naming(headers, headers)) == " * ".join(terms) + " > 1 and type == d"
    new = {column: f"n{place}" for place, column in enumerate(headers)}
    expected = [(f"({new[names[t]]})" if t[0] == "(" else new[names[t]]) if t in names else t for t in terms]
    assert formula.text(Naming(new, headers)) == " * ".join(expected) + " > 1 and n5 == d"


def test_e18_a_step_that_cannot_be_applied_is_marked_and_the_others_still_are(tmp_path):
    project = new_project(tmp_path)
    decide(project, decisions.set_name, column(project, "Ef (GPa)"), "E_f")
    decide(project, decisions.set_studies, ["S1", "S2"], False)
    decide(project, decisions.write_formula, st.KeepWhere, "a/d >>= 2")
    decide(project, decisions.set_unit, column(project, "b (mm)"), "furlongs per hog")
    newer = BEAMS[BEAMS["study"] != "S1"].drop(columns="Ef (GPa)")
    found = replace(project, newer)
    assert len(problems(found)) == 4 and not any("Did you mean" in each for each in problems(found))
    assert results(found) == sorted(newer[V][newer["study"] != "S2"]) and plan(project, "derive").obstacle is None


def test_e19_copies_are_named_and_can_be_put_back(tmp_path):
    project = new_project(tmp_path, pd.concat([BEAMS, BEAMS[:3].assign(study="Review")]))
    assert review(project).findings[0].rows == (62, 63, 64) and review(project).left_out[62] == "listed twice, as row 2"
    assert list(decide(project, decisions.put_back, [63]).left_out) == [62, 64]
    project.clean(*remedies(project)["Put them back"])
    assert len(review(project).tests.rows) == 63


def test_e12_durability_takes_the_rows_and_the_settings_on_screen(tmp_path):
    project = project_from_dataset(Workspace(tmp_path), "alkali_ageing")
    found = decide(project, decisions.leave_out, [5])
    fill(project, "durability", by=None, series=["fibre", "D (mm)"])
    spec = load_study(run(project, "durability").file("study-durability.toml"), SPECS)
    assert (spec.by, sorted(spec.series), spec.time) == (None, ["D (mm)", "fibre"], "t (day)")
    used = Source(spec).table["fu (MPa)"].dropna()
    assert sorted(used) == sorted(found.table["fu (MPa)"].drop(5).dropna()) and found.table["fu (MPa)"][5] == 232.4
    assert not [file for file in project.folder.glob("durability/*") if "gfrp" in file.name.lower()]


@pytest.mark.parametrize("name", ["S1", "S*", "S1 and S2", "a != b", "文献[4]"])
def test_exactly_one_study_is_left_out_whatever_its_name_and_can_be_put_back(tmp_path, name):
    project = new_project(tmp_path, BEAMS.replace({"S1": name}))
    assert list(decide(project, decisions.set_studies, [name], False).tests.rows_left_out()) == [2, 3, 4, 5, 6]
    assert list(decide(project, decisions.put_back, [3]).left_out) == [2, 4, 5, 6]
    project.undo()
    assert decide(project, decisions.set_studies, [name], True).left_out == {}


def test_roles_names_and_units_become_a_study_file_that_gives_the_tests_on_screen(tmp_path):
    table = in_psi("S3").assign(year=2000 + BEAMS.index % 7).rename(columns={"rho (%)": "ratio"})
    project = new_project(tmp_path, table, method="power-law")
    project.clean(*remedies(project)["Read as psi"])
    decide(project, decisions.set_unit, column(project, "ratio"), "%")
    decide(project, decisions.set_name, column(project, "ratio"), "rho_f")
    decide(project, decisions.set_role, column(project, "Ef (GPa)"), "not used")
    decide(project, decisions.leave_out, [7])
    found = decide(project, decisions.set_role, column(project, "year"), "category")
    assert [each.header for each in found.with_role("input")] == ["b (mm)", "d (mm)", "a/d", FC, "rho_f"]
    assert (column(project, "year").role, column(project, "rho_f").unit) == ("category", "%")
    spec = load_study(run(project, "derive").file("study.toml"), SPECS)
    assert Source(spec).tests_to_fit(spec).inputs.equals(found.tests.inputs) and states(project, "derive") == [
        "current"
    ]
    decide(project, decisions.set_role, column(project, "d (mm)"), "result")
    assert column(project, V).role == "not used"


def test_using_a_column_that_was_ignored_does_not_silence_the_audit(tmp_path):
    table = BEAMS.assign(year=2000 + BEAMS.index % 7, **{"deflection (mm)": 5 + BEAMS.index % 11 * 1.3})
    project = new_project(tmp_path, table)
    assert not decide(project, decisions.set_role, column(project, "year"), "category").allows_fit
    project.clean(*remedies(project)["Leave out the column"])
    assert review(project).allows_fit and "year" in review(project).tests.inputs


def test_a_file_that_cannot_be_read_leaves_no_project(tmp_path):
    for name, content in (("broken.xlsx", b"no"), ("empty.csv", b""), ("paper.pdf", as_csv(BEAMS))):
        with pytest.raises(InputError, match=f"^(In )?{name}"):
            project_from_table(Workspace(tmp_path), name, content)
    assert list(tmp_path.iterdir()) == []
