"""The audit's three outcomes, and cleaning without touching the file."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams, shape_table, simulated_beams

from symfrp import ANFISRegressor, Equation, GEPRegressor, InputError, read_table
from symfrp.assess.fold_fits import fit_and_predict
from symfrp.assess.fold_store import FoldJob
from symfrp.baselines import Baseline
from symfrp.data import select
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.scoring.scores import folds_for

pytestmark = pytest.mark.usefixtures("without_pictures", "two_folds", "few_starts", "short_workbooks")

BEAMS = code_beams()
V = BEAMS["V (kN)"]
POWER_LAW = ("--target", "V (kN)", "--method", "power-law", "--out", "out", "--force")


def scaled(rows, factors):
    table = BEAMS.copy()
    for header, factor in factors.items():
        table.loc[rows, header] *= factor
    return table


def formula():
    return str(Equation.load("out/equation.toml"))


@pytest.fixture
def clean_formula(symfrp, save):
    symfrp("derive", save(BEAMS), *POWER_LAW)
    return formula()


@pytest.mark.slow
def test_a_clean_table_is_left_alone(shared):
    for table in [BEAMS, *map(read_table, shared.glob("*.csv"))]:
        tests = select(table, table.columns[-1])
        assert len(tests.rows) == len(table) and {each.outcome for each in tests.findings} <= {"listed"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "leak", [np.log(V).round(3), (V / 4.448).round(2), 1 / V, np.sqrt(V) + 3], ids=["ln", "kips", "inverse", "root"]
)
@pytest.mark.parametrize("header", ["lnV", "z"])
def test_a_column_that_restates_the_target_is_left_out(symfrp, save, clean_formula, leak, header):
    done = symfrp("derive", save(BEAMS.assign(**{header: leak})), *POWER_LAW)
    assert f'Left out "{header}": it restates the target' in done.out and formula() == clean_formula


def test_a_normalised_result_is_refused_and_an_exact_law_is_not(symfrp, save, clean_formula):
    save(BEAMS.assign(**{"v (MPa)": (1000 * V / BEAMS["b (mm)"] / BEAMS["d (mm)"]).round(3)}))
    assert symfrp("derive", "tests.csv", *POWER_LAW).refused('--exclude "v (MPa)"', "multiply out")
    assert symfrp("derive", "tests.csv", *POWER_LAW, "--exclude", "v (MPa)").status == 0 and formula() == clean_formula
    for law in (BEAMS["b (mm)"] * BEAMS["d (mm)"] ** 0.5, BEAMS["d (mm)"] ** 2):
        assert select(BEAMS.drop(columns="study").assign(**{"V (kN)": law}), "V (kN)").inputs.shape[1] == 6


@pytest.mark.slow
@pytest.mark.parametrize("order", ["pasted below", "sorted", "renumbered", "under other citations"])
def test_a_test_listed_twice_counts_once(symfrp, save, clean_formula, order):
    copy = BEAMS.assign(study="review") if order == "under other citations" else BEAMS
    table = pd.concat([BEAMS, copy])
    table = table.sort_index(kind="stable") if order == "sorted" else table
    done = symfrp("derive", save(table.assign(No=range(120)) if order == "renumbered" else table), *POWER_LAW)
    assert "Read 60 tests from 12 studies (left out: 60 listed twice)" in done.out and formula() == clean_formula
    assert len(json.loads(Path("out/summary.json").read_text())["data"]["repeated_tests"]) == 60
    assert "60 tests listed twice" in symfrp("describe", "tests.csv", "--target", "V (kN)").out
    assert "Calibrated on 60 tests" in symfrp("calibrate", "out/equation.toml", "tests.csv", "--out", "out").out


def test_replicates_that_happen_to_agree_are_kept():
    replicates = BEAMS.loc[np.repeat(BEAMS.index, 3)].reset_index(drop=True)
    replicates["V (kN)"] *= np.where(replicates.index == 1, 1, np.tile([1, 1.04, 0.97], 60))
    assert len(select(replicates, "V (kN)").rows) == 180
    assert len(select(pd.concat([BEAMS, BEAMS[:1]]).assign(specimen=[f"B{n}" for n in range(61)]), "V (kN)").rows) == 61


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "factors", "option"),
    [
        ([3, 40], {"Ef (GPa)": 1000}, "Ef (GPa)=MPa in rows 5,42"),
        (range(10, 15), {"fc (MPa)": 145.0377377}, "fc (MPa)=psi in rows 12-16"),
        (range(10, 15), {"V (kN)": 1000}, "V (kN)=N in rows 12-16"),
        (range(10, 15), {"rho (%)": 0.01}, "rho (%)=fraction in rows 12-16"),
        (range(10, 15), {"d (mm)": 1 / 25.4}, "d (mm)=in in rows 12-16"),
    ],
)
def test_a_unit_error_is_refused_with_the_option_that_corrects_it(symfrp, save, rows, factors, option):
    (header,) = factors
    save(scaled(rows, factors))
    assert symfrp("derive", "tests.csv", *POWER_LAW).refused(
        f'--unit "{option}"', "--exclude-rows", f'--accept "{header}"'
    )
    assert symfrp("derive", "tests.csv", *POWER_LAW, "--unit", option).status == 0
    assert read_table("out/predictions.csv")[header].tolist() == pytest.approx(BEAMS[header].tolist())
    assert symfrp("derive", "tests.csv", *POWER_LAW, "--exclude-rows", option.split()[-1]).status == 0
    assert symfrp("derive", "tests.csv", *POWER_LAW, "--accept", header, "--accept", "V (kN)").status == 0


def test_an_extreme_specimen_with_a_consistent_result_is_not_a_unit_error():
    giants = scaled([0, 1], {"b (mm)": 30, "V (kN)": 30})
    decades = BEAMS.assign(**{"t (h)": np.resize([1, 24, 1000, 10_000, 24], 60)})
    assert len(select(giants, "V (kN)").rows) == len(select(decades, "V (kN)").rows) == 60


def test_every_problem_is_named_in_one_run(symfrp, save):
    table = scaled([3], {"Ef (GPa)": 1000}).astype({"b (mm)": object})
    table.loc[7, "b (mm)"] = "wide"
    save(table.assign(Reference=BEAMS["study"], finish=[1, 2, 3] * 20))
    phrases = ("--group", 'row 9 holds "wide"', '--categorical "finish"', '"Ef (GPa)" may be in mixed units')
    assert symfrp("derive", "tests.csv", *POWER_LAW).refused("4 problems", *phrases)
    described = symfrp("describe", "tests.csv", "--target", "V (kN)")
    assert described.status == 0 and all(
        phrase in described.out for phrase in (*phrases, '"study" (12', '"Reference" (12')
    )
    settled = ("--group", "study", "--exclude-rows", "5,9", "--categorical", "finish")
    assert symfrp("derive", "tests.csv", *POWER_LAW, *settled).status == 0


def test_other_findings_are_listed(symfrp, save):
    table = scaled(range(10, 15), {"V (kN)": 2}).assign(**{"span (m)": np.repeat(np.linspace(1, 3, 12), 5)})
    done = symfrp("derive", save(table), *POWER_LAW)
    assert done.status == 0 and 'beyond a limit in "S3"' in done.out and 'study errors: "span (m)"' in done.out


@pytest.mark.slow
def test_gaps_in_an_input_that_the_equation_does_not_need_drop_no_tests(symfrp, save):
    cover = pd.Series(np.random.default_rng(1).uniform(20, 50, 60).round()).mask(BEAMS.index % 6 == 0)
    table = BEAMS.assign(**{"cover (mm)": cover})
    done = symfrp("derive", save(table), "--target", "V (kN)", "--max-evaluations", 4000, "--out", "out")
    assert (
        "derived again from 60 tests" in done.out
        and "cover" not in formula()
        and len(read_table("out/predictions.csv")) == 60
    )
    assert "Calibrated on 60 tests" in symfrp("calibrate", "out/equation.toml", "tests.csv", "--out", "out").out
    assert (
        "Read 50 tests from 12 studies (left out: 10 with missing values)"
        in symfrp("derive", "tests.csv", *POWER_LAW).out
    )

    train, inputs = (BEAMS.index >= 15), table.drop(columns=["study", "V (kN)"])
    jobs = (
        FoldJob(GEPRegressor(max_evaluations=4000), inputs, y, BEAMS["study"].to_numpy(), train)
        for y in (V, V.where(train, 3 * V))
    )
    (before, equation, *_), (after, *_) = map(fit_and_predict, jobs)
    assert np.array_equal(before, after) and equation.provenance["tests"] == 45


def test_gaps_in_several_unrequested_inputs_never_stop_a_run():
    gaps = {
        f"x{n} (mm)": BEAMS["b (mm)"].sample(frac=1, random_state=n).mask(BEAMS.index % 6 == n).to_numpy()
        for n in range(3)
    }
    tests = select(BEAMS.assign(**gaps), "V (kN)")
    assert len(tests.rows) == 50 and len(tests.left_out) == 2


@pytest.mark.slow
def test_cleaning_steps_work_in_any_order_and_are_saved_in_the_study_file(symfrp, save):
    table = BEAMS.rename(columns={"fc (MPa)": "Festigkeit (MPa)", "study": "Quelle"}).astype({"d (mm)": object})
    table["Quelle"] = table["Quelle"].replace({"S1": "Tottori and Wakui (1993)", "S2": "Zhao et al., 1995"})
    table.loc[2, "d (mm)"], table.loc[20, "d (mm)"] = "see note", "?"
    options = [
        ("--where", "slender > 0.6 and study != Tottori and Wakui (1993)"),
        ("--define", "slender = 1 / squat"),
        ("--rename", "Festigkeit (MPa)=fc"),
        ("--exclude", "squat", "--exclude", "slender", "--exclude", "a/d"),
        ("--define", "squat = b / d"),
        ("--exclude-rows", "22,58-61"),
        ("--where", "Quelle not in (Zhao*, S3)", "--where", "fc < 59", "--where", "Festigkeit > 26"),
    ]
    kept = BEAMS[15:56].drop(20)
    kept = kept[(kept["d (mm)"] / kept["b (mm)"] > 0.6) & kept["fc (MPa)"].between(26, 59, "neither")]
    formulas = set()
    for order in list(permutations(options))[::1000]:
        assert symfrp("derive", save(table), *POWER_LAW, *(word for option in order for word in option)).status == 0
        assert read_table("out/predictions.csv")["row"].tolist() == (kept.index + 2).tolist()
        formulas.add(formula())
    assert len(formulas) == 1 and "fc^" in formula() and "a/d" not in formula()
    assert symfrp("run", "out/study.toml", "--out", "again").status == 0
    assert Path("again/equation.toml").read_text() == Path("out/equation.toml").read_text()
    data = json.loads(Path("out/summary.json").read_text())["data"]
    assert data["tests"] + sum(len(each["rows"]) for each in data["rows_set_aside"]) == 60


@pytest.mark.parametrize(
    ("cleaning", "message"),
    [
        ({"exclude_rows": ["99"]}, "row 99, which holds no test"),
        ({"exclude_rows": ["3 to 5"]}, "row numbers such as"),
        ({"exclude_rows": ["0-59"]}, "no test is left"),
        ({"exclude": ["dd"]}, 'no column "dd"'),
        ({"rename": {"b (mm)": "d"}}, 'More than one column is headed "d'),
        ({"where": ["study != 1"]}, r'write "\*1\*"'),
        ({"units": {"d (mm)": "psi in rows 3"}}, "cannot be converted"),
    ],
)
def test_a_cleaning_step_that_cannot_be_done_is_named(cleaning, message):
    with pytest.raises(InputError, match=message):
        shape_table(BEAMS, **cleaning)


@pytest.mark.slow
def test_describe_writes_a_table_that_needs_no_options(symfrp, save):
    table = pd.concat([BEAMS, BEAMS[:2]]).rename(columns={"rho (%)": "rho"}).assign(Year=2001, fc=1.0)
    options = ("--unit", "rho=%", "--exclude", "fc", "--exclude-rows", "10-12")
    assert symfrp("describe", save(table), "--target", "V (kN)", *options, "--out", "look").status == 0
    exclusions = read_table("look/exclusions.csv")
    assert exclusions["which"].astype(str).str.removesuffix(".0").tolist() == [
        "10",
        "11",
        "12",
        "62",
        "63",
        "fc",
        "Year",
    ]
    assert exclusions["why"][3] == "listed twice, as row 2"
    symfrp("derive", "tests.csv", *POWER_LAW, *options)
    direct = formula()
    assert symfrp("derive", "look/cleaned.csv", *POWER_LAW).status == 0 and formula() == direct
    assert Equation.load("out/equation.toml").variables[4].header == "rho (%)"


def test_describe_shows_every_sheet_when_none_is_chosen(symfrp, shared):
    done = symfrp("describe", shared / "originals" / "frp_bar_bond.xlsx")
    assert done.status == 0 and 'Sheet "FRP_SWSSC"' in done.out and "292 rows of" in done.out


@pytest.mark.parametrize(
    "model", [GEPRegressor(), ANFISRegressor(), PowerLawRegressor(), Baseline("tree")], ids=lambda m: type(m).__name__
)
def test_rows_in_another_order_are_never_paired_by_position(model):
    X = BEAMS.iloc[:, 1:7]
    for y, groups in ((V.sort_values(), None), (V, BEAMS["study"][::-1])):
        with pytest.raises(InputError, match="same index in another order"):
            model.fit(X, y, groups=groups)


def test_studies_that_listed_one_test_share_a_fold():
    tests = select(pd.concat([BEAMS, BEAMS[:1].assign(study="S9")], ignore_index=True), "V (kN)")
    blocks = folds_for(tests, None, 0).blocks
    assert (
        len(tests.rows) == 60 and len(set(blocks[np.isin(tests.studies, ["S1", "S9"])])) == 1 and len(set(blocks)) == 11
    )


def test_two_laboratories_may_agree_once_on_a_specimen_with_few_properties():
    table = simulated_beams()[["study", "b (mm)", "d (mm)", "V (kN)"]]
    assert len(select(pd.concat([table, table[:1].assign(study="other")], ignore_index=True), "V (kN)").target) == 121
    assert len(select(pd.concat([table, table[:3].assign(study="other")], ignore_index=True), "V (kN)").target) == 120
