"""What a refit and a correction move, and what they keep. The tests are simulated."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams, equation
from support.fitting import uniform

import symfrp as package
from symfrp import Equation, GEPRegressor, InputError
from symfrp.catalogue import bind
from symfrp.equation import trends
from symfrp.equation.jumps import conditions_of, largest_jump
from symfrp.fitting.constants import constants_in
from symfrp.fitting.exact_marks import read_marks
from symfrp.fitting.scores import log_error
from symfrp.regression import RefitRegressor

pytestmark = pytest.mark.usefixtures("without_pictures", "two_folds", "short_workbooks")

BEAMS, V = code_beams(96, n_studies=16), "V (kN)"
INPUTS = BEAMS.iloc[:, 1:-1]
B, D, A_D, FC, RHO, EF = (column.rename(V) for _, column in INPUTS.items())
QUICK = {"max_evaluations": 600, "folds": 2, "report": False}


def refit(formula, y=BEAMS[V], table=INPUTS, **settings):
    return RefitRegressor(formula, **settings).fit(table, y)


def in_columns(name, table, target):
    return bind(Equation.load(name), table.assign(**{target: 1.0}), target=target).equation


def test_each_constant_is_listed_beside_the_number_that_it_replaced(symfrp, save):
    assert symfrp("derive", save(BEAMS), "--target", V, "--refit", "csa-s806-12-shear", "--folds", 2, "--out", "o").out
    found = json.loads(Path("o/summary.json").read_text(encoding="utf-8"))
    before, after = (
        str(refit(in_columns("csa-s806-12-shear", INPUTS, V), hold=["all"]).equation_),
        found["equation"]["text"],
    )
    pairs = zip(*(map(float, re.findall(r"(?<![\w.])\d[\d.]*", text)) for text in (before, after)), strict=True)
    changed = sorted((old, new) for old, new in pairs if old != new)
    listed = sorted((row["given"], row["fitted"]) for row in found["constants"] if row["given"] != row["fitted"])
    assert len(changed) >= 3 and listed == changed
    assert all(0.01 < new / old < 100 for old, new in changed)  # these tests have no size effect to fix the 450


def test_a_constant_that_the_tests_do_not_fix_keeps_its_row():
    found = refit("0.3 * min(fc, 40)^0.6 * d^0.9", 2 * FC**0.5 * D).constants_.set_index("given")
    assert found["fitted"].drop(40).to_dict() == {0.3: 2, 0.6: 0.5, 0.9: 1} and np.isnan(found.loc[40, "from"])


def test_holding_the_coefficient_leaves_the_conversion_alone(symfrp, save):
    options = ["--refit", "0.2*b*d*sqrt(fc)/1000", "--hold", "0.2", "--out", "out"]
    assert symfrp("derive", save(BEAMS), "--target", V, *options).status == 0
    assert str(Equation.load("out/equation.toml")) == "V = 0.2 * b * d * sqrt(fc) / 1000"


@pytest.mark.parametrize(
    ("formula", "hold", "moved"),
    [
        ("b*d*sqrt(fc)/1000*0.2", [], [0.2]),
        ("0.001*0.2*b*d*sqrt(fc)", [], [0.2]),
        ("0.001*0.001*b*d*sqrt(fc)", [], [0.001]),
        ("0.001*b*d*sqrt(fc)", [], [0.001]),
        ("v = 0.2*sqrt(fc); V = 0.001*v*b*d", [], [0.2]),
        ("0.03*(1 + (1000*Ef*rho/100)^(1/3))*b*d/1000", [], [0.03]),
        ("E = 1000*Ef; r = 0.01*rho; V = 0.03*(1 + (E*r)^(1/3))*b*d/1000", [], [0.03]),
        ("0.2*(20 + sqrt(145*fc))*b*d/1000", [], [0.2, 20]),
        ("0.2*b*d*exp(0.01*rho)/(1 + d/1000)/1000", [], [0.2, 0.01, 1000]),
        ("0.01*fc*(b*d + pi*d^2/4)/1000", [], [0.01]),
        ("0.2*b*d*(300/d)^0.2/1000", ["0.2"], []),
        ("0.2*b*d/1000", ["1000"], [0.2]),
    ],
)
def test_conversions_and_geometry_are_not_refitted_and_a_hold_frees_nothing(formula, hold, moved):
    assert refit(formula, hold=hold).constants_["given"].tolist() == moved


def test_a_conversion_alone_is_not_a_constant_to_refit():
    with pytest.raises(InputError, match=r"C1.*conversion is never refitted"):
        refit("b*d*sqrt(fc)/1000")


@pytest.mark.usefixtures("short_proofs", "few_starts")
def test_only_the_factor_of_a_correction_gets_intervals(symfrp, save):
    options = ["--correct", "csa-s806-12-shear", "--max-evaluations", 600, "--folds", 2, "--out", "out"]
    assert symfrp("derive", save(BEAMS), "--target", V, *options).status == 0
    listed = json.loads(Path("out/summary.json").read_text(encoding="utf-8"))["constants"]
    assert {row["step"] for row in listed} == {"k"}
    again = refit(Equation.load("out/equation.toml"))
    assert not {"Ef_2", "rho_2", "V_0"} & set(again.constants_["step"])


def test_held_pinned_and_imposed_numbers_get_no_intervals():
    held = package.derive(BEAMS, V, refit="0.2*b*d^0.9*sqrt(fc)/1000", hold="0.9", report=False)
    assert held.defence.constants[["step", "constant"]].to_numpy().tolist() == [["V", "constant"]]
    pinned = package.derive(BEAMS, V, exponent={"fc": "2/3", "d": 0.83}, at_most=171.5, **QUICK)
    assert "171.5" in str(pinned.equation) and len(values := pinned.defence.constants["value"])
    assert not np.isclose(values.to_numpy()[:, None], [2 / 3, 0.17, 171.5, 1000]).any()


def test_a_refit_keeps_the_branches_of_a_clause_joined():
    ranges = {"b (mm)": (110, 290), "fc (MPa)": (20, 60), "Ef (GPa)": (70, 240), "tf (mm)": (0.2, 2)}
    joints = uniform(80, **ranges, **{"bf (mm)": (25, 100), "lb (mm)": (50, 400)})
    clause = in_columns("chen-teng-2001-mean", joints, "P (kN)")
    loads = pd.Series(clause.predict(joints) * (joints["lb (mm)"] / 200) ** -0.1, name="P (kN)")
    assert "sin(pi * lb / (2 * Le))" in str(refit(clause, loads, joints).equation_)
    assert GEPRegressor(form=clause, max_evaluations=600).fit(joints, loads).predict(joints) == pytest.approx(
        loads, 0.1
    )


def test_a_number_that_would_open_a_jump_stays_as_written():
    table = uniform(60, x=(0.2, 3))
    y = 3 * np.where(table.x < 1, table.x * (2.6 - table.x), 1)
    found = refit("2.5 * (x * (2 - x) if x < 1 else 1)", y, table).equation_
    assert "x * (2 - x)" in str(found) and largest_jump(found, *conditions_of(found)) < 1e-9
    assert found.notes == ("The 2 in y stays as written, to keep the formula continuous.",)
    assert "x * (2.6 - x)" in str(refit("2.5 * (x * (2.2 - x) if x < 1 else 1)", y, table).equation_)


def test_the_neutral_axis_formula_is_not_refitted_now_or_later():
    clause = in_columns("aci-440-1r-15-shear", INPUTS, V)
    narrow = INPUTS.assign(**{"rho (%)": 1 + RHO / 100, "fc (MPa)": 30 + FC / 100, "Ef (GPa)": 50 + EF / 100})
    model = refit(clause, table=narrow)
    assert model.constants_["given"].tolist() == [0.4] and "4700 in n, 2 in k" in model.equation_.notes[1]
    assert refit(model.equation_, table=narrow).constants_["step"].tolist() == ["Vc"]
    corrected = GEPRegressor(form=clause, max_evaluations=300).fit(narrow, BEAMS[V]).equation_
    assert corrected.provenance["exact_numbers"] == ["n", "k"]


@pytest.mark.parametrize(("marks", "moved"), [([], [2, 3]), (["y:2"], [3]), (["y:3.0"], [2])])
def test_a_mark_keeps_one_number_of_a_step(marks, moved):
    table, clause = uniform(40, x=(1, 10)), equation("2 * x + 3", x=(1, 10))
    model = refit(clause.with_provenance(exact_numbers=marks), 2.5 * table.x + 4, table)
    assert model.constants_["given"].tolist() == moved


@pytest.mark.parametrize("marks", ["k", [2], ["k:two"], ["no_such_step"]])
def test_a_mistyped_mark_is_refused(marks):
    table, clause = uniform(10, x=(1, 10)), equation("2 * x", x=(1, 10))
    with pytest.raises(InputError, match="exact_numbers"):
        refit(clause.with_provenance(exact_numbers=marks), 3 * table.x, table)


def test_every_mark_in_the_catalogue_names_a_number():
    clauses = [Equation.load(file) for file in (Path(__file__).parents[1] / "equations").glob("*.toml")]
    with_marks = [each for each in clauses if "exact_numbers" in each.provenance]
    assert with_marks
    for clause in with_marks:
        numbers = [(clause.steps[each.step].symbol, abs(each.value)) for each in constants_in(clause.steps, False)]
        for step, size in read_marks(clause, {each.symbol: each.symbol for each in clause.steps}):
            assert (step, size) in numbers if size else step in dict(numbers), clause.name


def test_a_trend_that_needs_a_long_proof_stays_proved():
    table = uniform(60, x=(0.01, 0.4))
    given = equation("sqrt(0.1 * x + x^2) - x", x=(table.x.min(), table.x.max()))
    y = np.sqrt(0.002 * table.x + table.x**2) - table.x
    assert trends(given, max_boxes=100)["x"].verdict.status == "undecided"
    assert trends(given)["x"].verdict.status == "proved"
    assert trends(refit(given, y, table).equation_)["x"].verdict.status == "proved"


def test_only_a_typed_number_may_change_its_sign():
    table = uniform(40, x=(1, 10))
    y, clause = 2 * table.x - 1, equation("3 * x + 0.5", x=(1, 10))
    assert refit("3 * x + 0.5", y, table).constants_["fitted"].tolist() == [2, -1]
    found = refit(clause, y, table).equation_
    assert "+ 0.5" in str(found) and "stays as written, to keep its sign" in found.notes[-1]


def test_a_clause_keeps_a_number_that_the_tests_do_not_determine():
    table, clause = uniform(60, x=(1, 10)), equation("min(2 * x, 9 * (1 - x / 250))", x=(1, 10))
    y = 2.2 * table.x * np.exp(np.random.default_rng(0).normal(0, 0.05, 60))
    model = refit(clause, y, table)
    assert "x / 250" in str(model.equation_) and "250 in y stays as written, because the tests" in str(
        model.equation_.notes
    )
    assert log_error(y, model.predict(table)) < 0.06  # the cap of 9 is ruled out, so it moves


def test_a_jump_is_measured():
    stepped = equation("x if x < 1 else 0.8 * x", x=(0.5, 2))
    assert largest_jump(stepped, *conditions_of(stepped)) == pytest.approx(0.2)


def test_a_number_moves_only_as_far_as_keeps_a_trend():
    table = uniform(60, x=(1, 10))
    model = refit("2 * x * (1 - 0.02 * x)", 3 * table.x * (1 - 0.08 * table.x), table)
    assert trends(model.equation_, {"x": 1})["x"].verdict.status == "proved"
    limited = model.constants_.set_index("given").loc[0.02]
    assert 0.045 < limited["fitted"] <= 0.5 / table.x.max() and np.isnan(limited["from"])
    assert 'to keep the formula increasing in "x"' in model.equation_.notes[0]


@pytest.mark.parametrize("name", ["aci-440-1r-15-shear", "aashto-gfrp-2018-shear"])
def test_a_clause_that_is_hard_to_prove_positive_is_corrected(name):
    wide = uniform(
        40, **dict(zip(INPUTS, [(90, 900), (70, 900), (2.5, 6), (15, 90), (0.1, 4), (20, 190)], strict=True))
    )
    y = pd.Series(1.5 * in_columns(name, wide, V).predict(wide), name=V)
    corrected = package.derive(wide.assign(**{V: y}), V, correct=name, **QUICK).equation
    assert corrected.predict(wide) == pytest.approx(y)


def test_a_refit_keeps_a_condition_that_a_test_misses_only_by_rounding():
    clause = equation("2 * (x - 0.5 * z)", scope=["z <= x"], x=(0, 100), z=(0, 100))
    table = uniform(40, x=(2, 10), z=(1, 9)).query("z < x")
    for excess, kept in ((1e-6, 1), (1e-3, 0)):
        table.iloc[0] = [5, 5 * (1 + excess)]
        assert len(refit(clause, 3 * table.x - table.z, table).equation_.scope) == kept


def test_a_clause_keeps_the_scope_that_rules_out_corners_where_it_is_zero():
    clause = equation("x * max(0, 1 - z / x)", scope=["z < x", "x <= 100"], x=(0, 100), z=(0, 100))
    table = uniform(60, x=(2, 10), z=(1, 9)).query("z < 0.9 * x")
    y = 1.5 * (table.x - table.z)
    corrected = GEPRegressor(form=clause, max_evaluations=600).fit(table, y).equation_
    assert corrected.predict(table) == pytest.approx(y) and len(corrected.scope) == 1
    assert "outside the scope z < x" in corrected.flags({"x": 5, "z": 6})[0]
    with pytest.raises(InputError, match=r"zero or negative for 1 test.*`where=`"):
        GEPRegressor(form=clause).fit(table.assign(z=[table.x.iloc[0], *table.z[1:]]), y)


def test_a_failed_search_names_no_constraint_that_was_not_set():
    with pytest.raises(InputError, match=r"no usable equation of at most 1 nodes. To find one, raise `max_size=`"):
        GEPRegressor(exponents={"fc": 0.4}, max_size=1, max_evaluations=200).fit(INPUTS, BEAMS[V])


def test_an_unknown_name_is_fitted_and_said_to_be_a_constant(symfrp, save):
    beams = BEAMS.assign(**{V: 0.00017 * B * D * np.sqrt(FC) * np.resize([1.05, 1 / 1.05], 96)})
    done = symfrp("derive", save(beams), "--target", V, "--refit", "C1*b*d*sqrt(fc)", "--out", "out")
    assert "C1 = 0.00017" in done.out and "fitted as constants: C1." in " ".join(done.out.split())
    assert Equation.load("out/equation.toml").predict(beams) == pytest.approx(beams[V], rel=0.06)


@pytest.mark.parametrize(
    ("formula", "y", "expected"),
    [
        ("C1*b*d^n*fc^m/1000", 0.6 * B * D**0.8 * FC**-0.25 / 1000, [0.6, 0.8, -0.25]),
        ("C1*b*d*sqrt(fc) + C2*rho*Ef", 1e-4 * B * D * np.sqrt(FC) + 0.3 * RHO * EF, [1e-4, 0.3]),
        ("k*b*d/sqrt(1 + d/d0)", 0.002 * B * D / np.sqrt(1 + D / 250), [0.002, 250]),
        ("C*b*exp(-alpha*d)", 0.5 * B * np.exp(-0.003 * D), [0.5, 0.003]),
        ("C1*b*(1 - C2*Ef)*min(fc, f0)", 0.01 * B * (1 - 0.004 * EF) * np.minimum(FC, 45), [0.01, 0.004, 45]),
        ("C1*0.17*b*(d + C1*100)", 2 * 0.17 * B * (D + 200), None),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_constants_of_any_size_are_found_without_a_start(formula, y, expected):
    model = refit(formula, y)
    assert model.predict(INPUTS) == pytest.approx(y, rel=1e-6)
    assert expected is None or model.constants_["fitted"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "phrases"),
    [
        (["--refit", "C1*bw*d*sqrt(fc)"], ['uses "bw"', 'Did you mean "b"']),
        (["--refit", "b*d*sqrt(fck)"], ['Did you mean "fc"']),
        (["--refit", "C1*b*D"], ['Did you mean "d"']),
        (["--refit", "C1*b*d*(2.5/a*d)"], ['Did you mean "a_d"']),
        (["--refit", "0.2*b*h*sqrt(fc)"], ['uses "h"', "only scales another"]),
        (["--refit", "C1*b*d", "--hold", "C1"], ['--hold cannot keep "C1"', "C1 = 0.2; "]),
        (["--form", "C1*b*d"], ['uses "C1"', "fit it as a constant with --refit"]),
        (["--code", "C1*b*d", "--method", "power-law"], ['uses "C1"', "fit it as a constant with --refit"]),
    ],
    ids=lambda each: " ".join(each),
)
def test_a_name_that_cannot_be_a_constant_is_refused(symfrp, save, options, phrases):
    assert symfrp("derive", save(BEAMS), "--target", V, *options, "--out", "out").refused(*phrases)
    assert not Path("out").exists()


def test_a_named_constant_with_a_value_can_be_held():
    model = refit("C1 = 0.2; C1*b*d^n/1000", 0.2 * B * D**0.8 / 1000, hold=["C1"])
    assert model.constants_[["step", "fitted"]].to_numpy().tolist() == [["n", 0.8]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("frp_beam_shear", "aci-440-1r-15-shear"),
        ("stone_masonry_wall", "ntc-masonry-flexure"),
        ("slab_punching", "en-1992-2023-punching"),
    ],
)
def test_real_clauses_are_corrected_on_real_tests(shared, file, name):
    table = package.read_table(shared / f"{file}.csv")
    inputs, y = table.iloc[:, 2:-1], table.iloc[:, -1]
    clause = bind(Equation.load(name), table, target=y.name).equation
    corrected = GEPRegressor(form=clause, max_evaluations=600).fit(inputs, y, groups=table["study"])
    assert log_error(y, corrected.predict(inputs)) < log_error(y, clause.predict(inputs))
