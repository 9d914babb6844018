"""The mechanism link, on simulated tests: what it finds, how it prints, and the rules that it follows."""

import importlib
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.builders import python_module
from support.machine import ROOT

import symfrp
from symfrp import GEPRegressor, InputError
from symfrp.algebra.expression import Call, walk
from symfrp.algebra.printers import as_text
from symfrp.assess.splits import largest_specimens
from symfrp.equation import check, convert_units, trends
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.frames import Frame
from symfrp.fitting.outliers import outlier_weights
from symfrp.fitting.sample import make_sample
from symfrp.fitting.scores import log_error
from symfrp.gep.finishing.candidates import candidates_from
from symfrp.gep.finishing.design import Blocks
from symfrp.gep.kernels.karva import FUNCTIONS
from symfrp.gep.kernels.link import make_link
from symfrp.gep.search.constraints import read_constraints
from symfrp.gep.search.descent import Descent
from symfrp.gep.search.evolution import evolve, new_run
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import chromosomes
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.vocabulary import Vocabulary
from symfrp.workflows.inputs.models import recorded_model

pytestmark = pytest.mark.usefixtures("without_pictures", "two_folds", "short_workbooks")

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "examples" / "benchmarks")
    laws, rules = map(importlib.import_module, ("laws_of_mechanics", "clause_rules"))


def simulated(name, scatter=0.05, seed=5):
    law, rng = laws.LAWS[name], np.random.default_rng(seed)
    table, truth, studies = laws.specimens(law, rng)
    return table, pd.Series(truth * rng.lognormal(0, scatter, len(truth)), name=law.result), studies


def fit(table, y, studies=None, **settings):
    return GEPRegressor(**{"max_evaluations": 40_000, **settings}).fit(table, y, groups=studies)


def vocabulary(table, y):
    return Vocabulary(make_sample(table, y, None, np.ones(len(y))), for_clause=True)


def spelled(product):
    return "*".join(
        each.symbol + ("" if power == 1 else f"^{power:.2g}")
        for each, power in sorted(product.powers, key=lambda power: power[0].place)
    )


@pytest.fixture(scope="module")
def stirrups():
    tests = simulated("shear with stirrups")
    return fit(*tests), *tests


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("shear with stirrups", {"V_fc = 0.2 * b * d * sqrt(fc) / 1000", "V_Av = d * Av * fy / (s * 1000)"}),
        ("friction and cohesion", {"V_fm = 0.03 * L * t * fm / 1000", "V_sigma0 = 0.45 * L * t * sigma0 / 1000"}),
        ("bolt shear or bearing", {"F_fub = 0.47 * d^2 * fub / 1000", "F_fu = 2.5 * d * t * fu / 1000"}),
        ("wall of three parts", {"V_N = 0.2 * N", "V_rho_h = 0.7 * tw * lw * (rho_h / 100) * fy / 1000"}),
        ("capped concrete shear", {"k_rho = rho^(1 / 3)", "V_0 = 0.18 * b * d * sqrt(min(fc, 60)) / 1000"}),
    ],
)
def test_an_exact_law_is_recovered_with_its_own_terms_and_constants(name, lines):
    table, y, studies = simulated(name, scatter=0)
    model = fit(table, y, studies, max_evaluations=None)
    assert lines <= set(str(model.equation_).splitlines()), str(model.equation_)
    assert model.predict(table) == pytest.approx(y, rel=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["shear with a size effect", "slender filled tube", "rupture or pull-out"])
def test_a_noisy_law_holds_for_specimens_twice_as_large(name):
    law = laws.LAWS[name]
    assert laws.error_when_doubled(law, laws.fitted_to(law, seed=7)) < laws.AIM


def test_each_mechanism_states_its_unit_and_its_share(stirrups):
    model, table, _, _ = stirrups
    equation, values = model.equation_, model.equation_.evaluate(table)
    parts = [step for step in equation.steps if step.unit == "kN"]
    assert {step.symbol for step in parts} == {"V_fc", "V_Av"} and equation.provenance["link"] == "mechanisms"
    for step in parts:
        share = values[step.symbol] / (values["V_fc"] + values["V_Av"])
        stated = [int(each) for each in re.findall(r"(\d+)%", step.description)]
        assert stated == pytest.approx([100 * share.mean(), 100 * share.min(), 100 * share.max()], abs=1)


def test_every_member_of_the_front_follows_the_rules_and_exports(stirrups):
    model, table, y, studies = stirrups
    assert len(model.front_) > 2 and model.front_["chosen"].sum() == 1
    for equation, error in zip(model.front_["equation"], model.front_["error"], strict=True):
        assert rules.broken_rules(equation, table, studies) == [], str(equation)
        assert equation.size <= 40 and log_error(y, equation.predict(table)) == pytest.approx(error)
    assert python_module(model.equation_)["predict"](table) == pytest.approx(model.predict(table))


def test_the_rules_can_be_broken(stirrups):
    _, table, y, studies = stirrups
    wild = fit(table, y * (table["d (mm)"] / 400) ** 4, studies, link="product", max_evaluations=8000).equation_
    assert "an exponent" in rules.broken_rules(wild, table, studies)
    powered = fit(
        table[table["Av (mm2)"] > 0], y[table["Av (mm2)"] > 0], link="product", max_size=20, max_evaluations=4000
    )
    assert "no Av (mm2)" in rules.broken_rules(powered.equation_, table, studies)


@pytest.mark.parametrize("header", ["d (mm)", "d"])
def test_no_exponent_is_beyond_the_limit_whatever_the_tests_say(header):
    table = pd.DataFrame({header: np.linspace(100, 300, 60)})
    for equation in fit(table, (table[header] / 200).rename("w (mm)") ** 6, max_evaluations=8000).front_["equation"]:
        calls = [node for each in equation.steps for node in walk(each.formula) if isinstance(node, Call)]
        assert all(abs(eval(as_text(each.args[1]))) <= 3.5 for each in calls if each.operator == "pow")


@pytest.mark.parametrize(("high_studies", "is_capped"), [(2, False), (8, True)])
def test_a_cap_needs_three_studies_on_each_side(high_studies, is_capped):
    rng, studies = np.random.default_rng(0), np.repeat(np.arange(20), 10)
    fc = np.where(studies < high_studies, rng.uniform(80, 160, 200), rng.uniform(20, 50, 200))
    table = pd.DataFrame({"fc (MPa)": fc})
    y = pd.Series(np.minimum(fc, 60) * rng.lognormal(0, 0.02, 200), name="tau (MPa)")
    equation = fit(table, y, studies, max_evaluations=20_000).equation_
    assert rules.broken_rules(equation, table, studies) == []
    assert bool(re.search(r"min\(fc, 60\)|min\(1, fc / 60\)", str(equation))) == is_capped, str(equation)


@pytest.mark.parametrize(("header", "settings"), [("rho_v (%)", {}), ("fibres (%)", {"optional_inputs": ["fibres"]})])
def test_a_component_that_every_test_has_may_still_be_lacking(header, settings):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"b (mm)": rng.uniform(100, 400, 100), header: rng.uniform(0.2, 1.5, 100)})
    y = (table["b (mm)"] * table[header] ** 0.4).rename("V (kN)")
    model = fit(table, y, max_evaluations=12_000, **settings)
    assert log_error(y, model.predict(table)) < 0.03
    assert (model.predict(table.assign(**{header: 0.0})) > 0.05 * y).all()


def test_products_have_the_dimension_and_inputs_that_belong_together_come_first():
    rng = np.random.default_rng(0)
    typical = {"b (mm)": 300, "h (in)": 14, "fc (MPa)": 30, "rho_l (%)": 2, "fy (MPa)": 400, "rho_v (%)": 0.5}
    typical |= {"fyv (ksi)": 60, "N (kN)": 500, "T (°C)": 20, "beta (deg)": 45}
    table = pd.DataFrame({header: value * rng.uniform(0.8, 1.2, 30) for header, value in typical.items()})
    found = vocabulary(table, pd.Series(np.full(30, 300.0), name="V (kN)"))
    products = {spelled(each): each for each in found.products}
    cost = {name: each.cost for name, each in products.items()}
    assert cost["b*h*rho_l*fy"] < cost["b*h*rho_l*fyv"] and cost["b*h*rho_v*fyv"] < cost["b*h*fy*rho_v"]
    assert cost["b*h*fc^0.5"] < cost["b^2*fc^0.5"] and "N" in cost
    assert not any(re.search(r"\b(T|beta)\b|fy\^0|N\^-|rho_v\^-", name) for name in cost)
    assert found.conversion(products["b*h*rho_v*fyv"]) == pytest.approx(25.4 * 0.01 * 6.894757 / 1000)
    assert found.conversion(products["b*h*fc^0.5"]) == pytest.approx(25.4 / 1000)
    assert {each.symbol for each in found.optional} == {"rho_v", "N"}
    ratios = {as_text(each.formula) for each in found.terminals.values()}
    assert {"25.4 * h / b", "0.01 * rho_l * fy / fc"} <= ratios and any("N / (b * h * fc)" in each for each in ratios)


@pytest.mark.parametrize("name", ["shear with a size effect", "rupture or pull-out"])
def test_the_kernels_score_the_models_that_are_printed(name):
    table, y, studies = simulated(name)
    sample = make_sample(table, y, studies, np.ones(len(y)))
    free, effects = read_constraints(Frame(sample), None, None, None), estimate_effects(sample, np.log(sample.y))
    problem = Problem(sample, effects, make_link("mechanisms", True, True), "log", 40, free, Vocabulary(sample, True))
    settings, blocks, compared = Settings(100, 5, 3, FUNCTIONS, {}), Blocks(problem), []
    settings = replace(settings, found=Descent(problem, settings, 40).from_the_starts())
    run, _ = evolve(problem, settings, new_run(problem, settings, 0), 15_000)
    for chromosome in chromosomes(run.population):
        for candidate in candidates_from([chromosome], blocks, blocks, is_seed_free=True):
            model = candidate.model()
            searched = np.exp((chromosome.length - chromosome.cost) / (2 * problem.evidence))
            compared.append((model.loss / searched, any(each.modifier for each in model.design.mechanisms.members)))
            assert model.equation().predict(table) == pytest.approx(model.predicted, rel=1e-9)
    ratios, has_own_modifier = map(np.array, zip(*compared, strict=True))
    # Tidying may split a gene into two weights, or rescale what a prior acts on.
    assert len(ratios) > 60 and np.median(abs(ratios - 1)) < 1e-6 and ratios.max() < 1.02
    assert has_own_modifier.any() and np.median(abs(ratios[has_own_modifier] - 1)) < 1e-3


def test_trends_are_proved_of_a_clause_and_other_units_keep_its_reference_values():
    table, y, studies = simulated("shear with a size effect")
    wanted = dict.fromkeys(table.columns, 1)
    equation = fit(table, y, studies, monotonic_cst=wanted).equation_
    assert {each.verdict.status for each in trends(equation, wanted).values()} == {"proved"}
    us = convert_units(equation, "us")
    factors = {"in": 25.4, "psi": 0.006894757293168, "ksi": 6.894757293168, "%": 1}
    columns = {
        new.header: table[old.header] / factors[new.unit]
        for old, new in zip(equation.variables, us.variables, strict=True)
    }
    assert us.predict(columns) * 4.4482216152605 == pytest.approx(equation.predict(table), rel=1e-9)
    assert re.search(r"k_d = \(\d+\.\d+ / d\)\^", str(us)) and check(us).dimensions.status == "proved"


def test_the_units_of_the_headers_do_not_change_the_mechanisms(stirrups):
    model, table, y, studies = stirrups
    other = table.assign(**{"b (mm)": table["b (mm)"] / 1000}).rename(columns={"b (mm)": "b (m)"})
    again = fit(other, (y * 1000).rename("V (N)"), studies)
    assert again.predict(other) == pytest.approx(1000 * model.predict(table), rel=0.01)
    assert re.search(r"V_fc = 0\.2\d* \* b \* d \* sqrt\(fc\) \* 1000\n", str(again.equation_))


def test_an_outlier_is_weighted_down_and_the_rest_are_not():
    table, y, studies = simulated("squash load")
    y[7] /= 20
    weights = outlier_weights(make_sample(table, y, studies, np.ones(len(y))))
    assert weights[7] < 0.06 and np.mean(weights == 1) > 0.9


def test_settings_that_the_mechanism_link_cannot_take_are_named(stirrups):
    _, table, y, _ = stirrups
    with pytest.raises(InputError, match="mechanism link needs the log loss"):
        fit(table, y, link="mechanisms", loss="rmse")
    with pytest.raises(InputError, match="Optional inputs need the mechanism link"):
        fit(table, y, link="product", optional_inputs=["Av"])
    with pytest.raises(InputError, match='no numeric input "Avv"'):
        fit(table, y, optional_inputs=["Avv"])


def test_an_equation_from_before_the_mechanism_link_is_scored_by_its_own_link(stirrups):
    equation = stirrups[0].equation_
    assert recorded_model(equation).link == "auto"
    assert recorded_model(equation.with_provenance(link="product")).link == "product"


def test_the_largest_specimens_are_whole_studies_and_at_most_a_quarter():
    blocks = np.repeat(np.arange(8), [5, 5, 5, 5, 5, 5, 4, 6])
    sizes = np.array([3.0, 1, 9, 2, 4, 5, 8, 7])[blocks]
    assert set(blocks[largest_specimens(sizes, blocks).scored]) == {2, 6}
    assert set(blocks[largest_specimens(np.minimum(sizes, 4), blocks).scored]) == {2, 4, 5, 6, 7}
    assert largest_specimens(np.ones(40), blocks) is None


@pytest.mark.slow
@pytest.mark.usefixtures("few_starts")
def test_reports_score_the_largest_specimens_by_a_fit_that_never_saw_them(stirrups, tmp_path):
    _, table, y, studies = stirrups
    tests = table.assign(study=[f"lab {each}" for each in studies], **{y.name: y})
    derived = symfrp.derive(tests, y.name, group="study", max_evaluations=4000, codes=[])
    rows = derived.largest.rows
    alone = fit(table[~rows], y[~rows], studies[~rows], max_evaluations=4000)
    error = log_error(y[rows], alone.predict(table[rows]))
    assert y[rows].mean() > 1.3 * y[~rows].mean() and not set(studies[rows]) & set(studies[~rows])
    assert derived.largest.scores["derived equation"].log_error == pytest.approx(error)

    compared = symfrp.compare(
        tests, y.name, group="study", models=["gep", "power-law"], max_evaluations=4000, codes=[], jobs=1
    )
    for name, result in (("derived equation", derived), ("gep", compared)):
        result.save(tmp_path / name)
        summary = json.loads((tmp_path / name / "summary.json").read_text())["largest_specimens"]
        assert (summary["tests"], summary["scores"][name]["log_error"]) == (rows.sum(), pytest.approx(error))
        page = (tmp_path / name / "report.html").read_text(encoding="utf-8")
        assert "largest specimens" in page and f"{error:.3f}" in page
    assert "% of the result" in str(derived) and "% of the result" in page
