"""Verifying an equation on new tests, and planning the next ones. All the tests here are simulated."""

import importlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams
from support.machine import ROOT

import symfrp as package
from symfrp import Equation, InputError
from symfrp.algebra.parser import parse_condition
from symfrp.assess.new_tests import level_of, scatter_of
from symfrp.catalogue import bind
from symfrp.equation.origin import SCATTER, StudyScatter

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "examples" / "benchmarks")
    benchmark = importlib.import_module("new_tests")

pytestmark = pytest.mark.usefixtures("without_pictures", "short_workbooks")
V, ACI = "V (kN)", "aci-440-1r-15-shear"


def simulated(seed, count, studies, factor=1.0, exponent=0.0, depth=600):
    rng = np.random.default_rng(seed)
    table = benchmark.tested(rng, benchmark.beams(rng, count, depth), np.arange(count) % studies + 100 * seed, exponent)
    return table.assign(**{V: factor * table[V]})


OLD, NEW = simulated(0, 200, 20), simulated(1, 10, 1)


@pytest.fixture(scope="module")
def derived(tmp_path_factory):
    file = tmp_path_factory.mktemp("new") / "old.csv"
    OLD.to_csv(file, index=False)
    return package.derive(file, V, "power-law", codes=[], report=False, jobs=1, out=file.parent / "out")


def test_the_scatter_is_decomposed_and_a_sound_laboratory_is_seldom_contradicted():
    rng, studies = np.random.default_rng(0), np.arange(3000) // 6
    found = scatter_of(0.1 + rng.normal(0, 0.2, 500)[studies] + rng.normal(0, 0.1, 3000), studies)
    assert [found[name] for name in ("mean", "between", "within")] == pytest.approx([0.1, 0.2, 0.1], abs=0.02)
    earlier = StudyScatter(**found, safe_side="lower", characteristic=1, design=1, interval=(1, 1))
    for laboratories in (np.zeros(8, dtype=int), np.arange(8) % 4):
        draws = (rng.normal(0, 0.2, 4)[laboratories] + rng.normal(0, 0.1, 8) for _ in range(400))
        assert 0.015 < np.mean([level_of(each, laboratories, earlier).chance < 0.05 for each in draws]) < 0.08


@pytest.mark.parametrize(
    ("table", "verdict"),
    [(NEW, "holds"), (NEW.head(1), "too few to tell"), (simulated(1, 10, 1, factor=0.72), "contradicted")],
)
def test_the_verdict(derived, table, verdict):
    assert package.verify(derived.equation, table).verdict == verdict


def test_one_test_below_the_design_value_contradicts_it(derived):
    found = package.verify(derived.equation, NEW.assign(**{V: NEW[V] * np.where(NEW.index == 3, 0.4, 1.2)}))
    assert found.verdict == "contradicted" and found.level.chance > 0.05 and "(row 3)" in str(found)


@pytest.mark.parametrize("basis", [None, "aci"])
def test_every_file_of_an_equation_gives_its_own_margins(derived, basis):
    margin = package.calibrate(derived, basis=basis, report=False)
    in_kips = NEW.drop(columns=V).assign(**{"V (kip)": NEW[V] / 4.4482216152605})
    for given, table, unit in ((margin.design, NEW, 1), (margin, NEW, 1), (margin.design, in_kips, 4.4482216152605)):
        checked = package.verify(given, table).checked
        np.testing.assert_allclose(unit * checked["design"], margin.design.predict(NEW))
        np.testing.assert_allclose(unit * checked["characteristic"], margin.characteristic.predict(NEW))
        np.testing.assert_allclose(unit * checked["predicted"], derived.equation.predict(NEW))


def test_tests_that_it_has_seen_do_not_count(derived):
    found = package.verify(derived.equation, pd.concat([OLD.head(30), NEW.head(2)], ignore_index=True))
    assert found.verdict == "too few to tell" and (found.checked["status"] == "seen before").sum() == 30


def with_a_weak_test(**cells):
    table = NEW.assign(**{V: NEW[V] * np.where(NEW.index == 3, 0.4, 1.2)})
    return table.assign(**{header: table[header].mask(table.index == 3, cell) for header, cell in cells.items()})


def test_a_weak_test_is_not_lost_to_an_empty_cell(derived):
    assert package.verify(derived.equation, with_a_weak_test(study=None)).verdict == "contradicted"
    with pytest.raises(InputError, match=r'row 3 \("fc \(MPa\)"\)'):
        package.verify(derived.equation, with_a_weak_test(**{"fc (MPa)": np.nan}))
    assert "no result in row 3" in str(package.verify(derived.equation, with_a_weak_test(**{V: np.nan})))


def test_a_folder_keeps_its_margin_when_the_new_tests_are_added_to_its_database(tmp_path):
    OLD.to_csv(file := tmp_path / "tests.csv", index=False)
    folder = package.derive(file, V, "power-law", codes=[], report=False).save(tmp_path / "out")
    design = package.calibrate(folder, report=False, out=folder).design
    pd.concat([OLD, with_a_weak_test()]).to_csv(file, index=False)
    found = package.verify(folder, with_a_weak_test())
    assert found.verdict == "contradicted"
    np.testing.assert_allclose(found.checked["design"], design.predict(NEW))


def test_an_edited_partial_factor_sets_the_design_value(derived):
    edited = package.calibrate(derived, report=False).design.with_parameters(gamma_M=1.01)
    np.testing.assert_allclose(package.verify(edited, NEW).checked["design"], edited.predict(NEW))


def test_a_repeated_row_counts_once(derived):
    found = package.verify(derived.equation, pd.concat([NEW.head(1)] * 3, ignore_index=True))
    assert (found.verdict, len(found.counted)) == ("too few to tell", 1)


def test_good_laboratories_do_not_make_up_for_a_doubtful_one(derived):
    doubtful = next(
        table
        for table in (simulated(1, 10, 1, factor=each) for each in np.arange(1, 0.5, -0.02))
        if package.verify(derived.equation, table).verdict == "contradicted"
    )
    table = pd.concat([doubtful, simulated(2, 40, 2, factor=1.2)], ignore_index=True)
    found = package.verify(derived.equation, table)
    assert found.verdict == "too few to tell" and '"S100" is unusually far' in str(found)


def test_a_characteristic_clause_is_contradicted_if_most_tests_lie_below_it(derived):
    clause = replace(derived.equation, kind="characteristic", provenance={})
    assert package.verify(clause, simulated(1, 10, 1, factor=0.6)).verdict == "contradicted"
    assert package.verify(clause, simulated(1, 10, 1, factor=1.6)).verdict == "too few to tell"


def test_a_clause_keeps_its_own_design_value_beside_earlier_tests():
    new = code_beams(8, seed=5)
    alone, beside = (package.verify(ACI, new, V, earlier=each).checked for each in (None, code_beams()))
    np.testing.assert_allclose(beside["design"], alone["design"])


def test_where_higher_is_safe_high_results_contradict_it():
    equation = package.derive(OLD, V, "power-law", safe_side="higher", codes=[], report=False, jobs=1).equation
    assert [package.verify(equation, simulated(1, 10, 1, each)).verdict for each in (1.5, 0.72)] == [
        "contradicted",
        "holds",
    ]


def test_a_folder_shows_the_constants_with_the_new_tests(derived):
    deep = simulated(2, 60, 6, exponent=0.5, depth=1500)
    found, both = package.verify(derived.spec.out, deep), pd.concat([OLD, deep])
    assert found.factors["before"].iloc[1] == derived.calibration.factors.characteristic > found.factors.iloc[1, 2]
    scatter = found.scatter

    def exponents(table):
        """Estimate the exponents by generalised least squares, with the whole covariance matrix."""
        x = np.column_stack([np.ones(len(table)), np.log(table.iloc[:, :4])])
        is_same_study = table["study"].to_numpy()[:, None] == table["study"].to_numpy()
        weighted = x.T @ np.linalg.inv(scatter.within**2 * np.eye(len(table)) + scatter.between**2 * is_same_study)
        return np.linalg.solve(weighted @ x, weighted @ np.log(table[V]))[1:]

    own = found.constants[found.constants["constant"] == "exponent"]
    assert (own["with the new tests"] - own["before"]).tolist() == pytest.approx(
        exponents(both) - exponents(OLD), abs=1e-4
    )
    assert found.drifts.set_index("input")["drifts"]["d (mm)"] and "The range is extended" in str(found)


def test_a_clause_is_checked_against_its_own_design_value():
    beams = code_beams(40).query("`a/d` >= 2.5").head(8)
    nominal = bind(Equation.load(ACI), beams, target=V).equation.predict(beams)
    for factor, verdict in ((1.5, "holds"), (0.7, "contradicted")):
        found = package.verify(ACI, beams.assign(**{V: factor * nominal * np.linspace(0.95, 1.05, 8)}), V)
        assert found.verdict == verdict and found.checked["design"].tolist() == pytest.approx(0.75 * nominal)


def test_the_scope_holds_to_rounding_in_verify():
    beams = code_beams(2).assign(**{"a/d": [2.49999, 2.499]})
    assert package.verify(ACI, beams, V).checked["status"].tolist() == ["counts", "outside the scope"]


def test_verify_and_predict_agree_on_a_condition_that_has_no_value():
    clause = Equation.load(ACI).restated(scope=(parse_condition("sqrt(fc - 20) <= 8"),))
    beams = code_beams(2).assign(**{"fc (MPa)": [30.0, 18.0]})
    assert package.verify(clause, beams, V).checked["status"].tolist() == ["counts", "outside the scope"]
    assert ["outside the scope" in flag for flag in bind(clause, beams).equation.flags(beams)] == [False, True]


def test_a_file_with_no_record_or_an_edit_is_told_what_to_run(derived):
    equation = derived.equation
    older = replace(equation, provenance={key: each for key, each in equation.provenance.items() if key != SCATTER})
    edited = replace(
        equation, steps=package.derive(OLD.head(60), V, "power-law", codes=[], report=False, jobs=1).equation.steps
    )
    for each in (older, edited):
        with pytest.raises(InputError, match="run symfrp calibrate"):
            package.verify(each, NEW)


def test_a_plan_keeps_to_its_limits_and_gains(derived):
    asked = {"fix": {"fc": 40}, "bound": {"d": "200..900"}, "capacity": 500, "limit": ["V <= 0.0009 * b * d"]}
    found = package.plan(derived, tests=8, **asked)
    b, d = (found.specimens[each] for each in ("b (mm)", "d (mm)"))
    assert (found.specimens["fc (MPa)"] == 40).all() and d.between(200, 900).all() and d.max() > OLD["d (mm)"].max()
    assert (found.specimens["to"] <= 500).all() and (found.specimens["predicted"] < 0.0009 * b * d).all()
    assert (b % 10 == 0).all() and (b / d).between(0.4, 1.2).all()
    assert found.gain.twice_the_tests < found.gain.planned < found.gain.today


def test_the_limits_of_a_rig_do_not_change_the_current_uncertainty(derived):
    free, fixed = (package.plan(derived, tests=3, codes=[], fix=each) for each in ({}, {"fc": 600}))
    assert fixed.gain.today == pytest.approx(free.gain.today)
    assert '"fc (MPa)" is outside the tested range' in str(fixed) and "outside the tested range" not in str(free)


def test_a_plan_takes_from_a_list_the_specimens_that_are_like_the_members(derived):
    offered = pd.concat([OLD.head(20), simulated(3, 20, 1, depth=2000).nlargest(2, "d (mm)")], ignore_index=True)
    found = package.plan(derived, tests=3, choose_from=offered, members=offered.tail(2))
    assert {20, 21} <= set(found.specimens.index)


def test_the_scope_holds_to_rounding_in_a_plan(derived):
    equation = derived.equation.restated(scope=(parse_condition("d >= 200"),))
    offered = OLD.head(2).assign(**{"d (mm)": [199.999, 199.9]})
    assert list(package.plan(replace(derived, equation=equation), tests=1, choose_from=offered).specimens.index) == [0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"capacity": 0.001}, "too strong for the rig"),
        ({"bound": {"d": "600"}}, "such as"),
        ({"fix": {"d": "deep"}}, "needs a number"),
    ],
)
def test_an_impossible_plan_is_refused(derived, settings, message):
    with pytest.raises(InputError, match=message):
        package.plan(derived, **settings)


@pytest.mark.slow
def test_the_commands_chain_and_the_exit_status_is_the_verdict(symfrp, derived, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert symfrp("plan", derived.spec.out, "--tests", 6, "--out", "plan").status == 0
    sheet = pd.read_csv("plan/plan.csv")
    assert list(sheet.columns) == list(OLD.columns) and sheet[V].isna().all()
    for rows, factor, status in ((6, 1.05, 0), (6, 0.6, 1), (1, 1.0, 3)):
        sheet.assign(**{V: factor * derived.equation.predict(sheet)}).head(rows).to_csv("done.csv", index=False)
        assert symfrp("verify", derived.spec.out, "done.csv", "--out", "checked", "--force").status == status
    assert symfrp("run", "checked/study-verify.toml", "--out", "again").status == 3
