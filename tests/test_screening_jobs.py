"""The screen, limits and weights in each job, and the record of a screening. The beams are simulated."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.builders import python_module, slender_beams
from support.projects import column, decide, new_project, plan, review, run, states

import symfrp as package
from symfrp import Equation, InputError
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.remedies import remedies_for
from symfrp.report.document import Table
from symfrp.workflows.commands import SPECS

pytestmark = pytest.mark.usefixtures("without_pictures", "two_folds", "few_starts", "few_explained", "short_workbooks")

V = "V (kN)"
SOUND = slender_beams()
IS_DOUBLED = SOUND["study"] == "S7"
BEAMS = SOUND.assign(**{V: SOUND[V] * (1 + IS_DOUBLED)})
POWER_LAW = {"method": "power-law", "codes": [], "report": False}


def test_every_job_that_reads_tests_takes_the_screen_and_weights():
    jobs = ("describe", "derive", "compare", "calibrate", "explain", "propose", "durability")
    assert all({"screen", "limit", "weight"} <= set(SPECS[job].model_fields) for job in jobs)


def test_a_screened_derivation_is_that_of_the_sound_tests_and_its_study_file_repeats_it(symfrp, save):
    options = ("--target", V, "--method", "power-law")
    done = symfrp("derive", save(BEAMS), *options, "--screen", "--out", "screened")
    assert "Read 152 tests from 19 studies" in done.out
    assert symfrp("derive", save(BEAMS[~IS_DOUBLED], "sound.csv"), *options, "--out", "sound").status == 0
    assert symfrp("run", "screened/study.toml", "--out", "again").status == 0
    assert len({str(Equation.load(f"{name}/equation.toml")) for name in ("screened", "sound", "again")}) == 1
    assert json.loads(Path("screened/summary.json").read_bytes())["data"]["screen"] is True


def test_a_weight_changes_the_fit_and_is_not_an_input():
    table = BEAMS.assign(trust=np.where(IS_DOUBLED, 1e-6, 1))
    weighted, sound = package.derive(table, V, weight="trust", **POWER_LAW), package.derive(SOUND, V, **POWER_LAW)
    plain = package.derive(BEAMS, V, **POWER_LAW)

    def gap(found):
        return np.abs(np.log(found.equation.predict(SOUND) / sound.equation.predict(SOUND))).mean()

    assert "trust" not in weighted.tests.inputs and len(weighted.tests.rows) == 160
    assert gap(weighted) < 0.015 < gap(plain)
    with pytest.raises(InputError, match="above zero"):
        package.derive(table.assign(trust=np.where(IS_DOUBLED, 0, 1)), V, weight="trust", **POWER_LAW)


def test_a_weight_changes_an_ageing_law():
    grid = pd.MultiIndex.from_product([[20, 40, 60], [30, 60, 120, 240]], names=["T (°C)", "t (day)"]).to_frame(
        index=False
    )
    rate = np.exp(-4000 * (1 / (grid["T (°C)"] + 273.15) - 1 / 313.15)) / 900
    sound = grid.assign(**{"R (%)": 100 * np.exp(-rate * grid["t (day)"])}, trust=1.0)
    table = pd.concat([sound, sound.head(4).assign(**{"R (%)": [96.0, 94, 91, 85]}, trust=1e-8)], ignore_index=True)

    def energy(**settings):
        laws = package.service_life(table, "R (%)", report=False, **settings).laws
        return laws.set_index("law").loc["exponential", "Ea (kJ/mol)"]

    assert energy(weight="trust") == pytest.approx(4 * 8.314, rel=0.01) != energy()


def test_the_record_adds_up_and_the_workbook_marks_the_cells(save):
    table = BEAMS.replace({"study": {"S7": "=1+1"}})
    found = package.describe(save(table), V, screen=True, where="d >= 200", out="out")
    in_range = table["d (mm)"] >= 200
    assert found.funnel["Tests left"].tolist()[:2] == [160, in_range.sum()]
    assert found.funnel["Tests left"].iloc[-1] == found.studies["Used"].sum() == (in_range & ~IS_DOUBLED).sum()
    assert found.studies.set_index("Study").loc["=1+1", "Mean ratio"] == pytest.approx(2, rel=0.1)
    heads, *lines = openpyxl.load_workbook("out/doubts.xlsx")["Tests"].iter_rows()
    marked = {(line[0].value, heads[place].value) for line in lines for place, cell in enumerate(line) if cell.comment}
    assert marked == {(row + 2, V) for row in table.index[IS_DOUBLED]}
    assert {cell.data_type for line in lines for cell in line} <= {"s", "n"}


@pytest.mark.slow
def test_a_proposal_gives_its_score_with_and_without_the_screen(tmp_path, pdflatex):
    settings = {"method": "power-law", "codes": [], "baselines": [], "screen": True}
    found = package.propose(BEAMS, V, **settings, out=tmp_path / "out")
    effect, design = found.screen_effect, found.calibrated.calibration.factors.design
    assert effect["Count"].tolist()[0] == 152 and 152 < effect["Count"].tolist()[1] <= 160
    assert effect["Log error"].is_monotonic_increasing and effect["Design / prediction"].iloc[0] == design
    tables = [each for section in found.annex.sections for each in section.blocks if isinstance(each, Table)]
    assert any("total load" in note for each in tables for note in each.apart_from_notes()[1])
    assert "total load" in (tmp_path / "out" / "annex.html").read_text(encoding="utf-8")
    paper = (tmp_path / "out" / "annex.tex").read_text(encoding="utf-8")
    assert "total load" in paper
    (tmp_path / "figures").symlink_to(tmp_path / "out" / "figures")
    pdflatex(paper)


@pytest.mark.slow
def test_rows_that_a_given_equation_was_fitted_to_are_put_back_with_their_held_out_predictions():
    derived = package.derive(BEAMS, V, **POWER_LAW)
    effect = package.propose(BEAMS, V, equation=derived.equation, screen=True, codes=[], baselines=[]).screen_effect
    inputs = BEAMS[[each.header for each in derived.equation.inputs]]
    is_in_range = (inputs.ge(inputs[~IS_DOUBLED].min()) & inputs.le(inputs[~IS_DOUBLED].max())).all(axis=1)
    misses = np.log(BEAMS[V] / derived.predictions["held_out"])[is_in_range]
    expected = [len(misses), np.sqrt(np.mean(misses**2))]
    assert effect[["Count", "Log error"]].iloc[1].tolist() == pytest.approx(expected, rel=0.002)


def test_impossible_geometry_is_flagged_by_predict_and_by_an_export():
    rng = np.random.default_rng(0)
    table = SOUND.assign(**{"h (mm)": (SOUND["d (mm)"] * rng.uniform(1.05, 1.6, 160)).round()})
    table[V] *= (table["h (mm)"] / table["d (mm)"]) ** -1
    equation = package.derive(table, V, **POWER_LAW).equation
    rows = table.iloc[[0, 0]].assign(**{"d (mm)": 400, "h (mm)": [450, 350]})
    assert ["impossible geometry" in each for each in equation.flags(rows)] == [False, True]
    assert list(python_module(equation)["in_range"](rows)) == [True, False]


def offered(project, study):
    found = review(project)
    return {label: act for each in found.findings if each.study == study for label, act in remedies_for(found, each)}


def test_a_project_screens_puts_back_and_goes_out_of_date(tmp_path):
    project = new_project(tmp_path, BEAMS.assign(trust=BEAMS.index % 2 + 1.0), method="power-law", codes=["none"])
    decide(project, decisions.set_role, column(project, "trust"), "weight")
    run(project, "derive")
    project.clean(*offered(project, "S7")["Screen the tests"])
    assert len(review(project).tests.rows) == 152 and states(project, "derive") == ["out of date"]
    assert plan(project, "derive").settings.items() >= {"screen": True, "weight": "trust"}.items()
    run(project, "derive")
    assert len(decide(project, decisions.put_back, [50]).tests.rows) == 153
    assert states(project, "derive") == ["out of date"]
    project.undo()
    assert states(project, "derive") == ["current"]
    decide(project, decisions.write_formula, st.SetLimit, "b <= 1.7 * d")
    found = decide(project, decisions.set_name, column(project, "b (mm)"), "bw")
    assert found.settings["limit"] == ["bw <= 1.7 * d"] and len(found.tests.rows) < 152
    assert len(decide(project, decisions.set_screen, False).tests.rows) == 160


def test_no_button_leaves_out_a_weak_study(tmp_path):
    project = new_project(tmp_path, SOUND.assign(**{V: SOUND[V] / (1 + IS_DOUBLED)}))
    assert [each.study for each in review(project).findings] == ["S7"] and offered(project, "S7") == {}
