"""Starting from a form, a clause or dimensionless groups, and changing units."""

import numpy as np
import pandas as pd
import pytest
from support.builders import equation, python_module, simulated_beams
from support.equations import CATALOGUE, scattered
from support.fitting import quick, uniform

from symfrp import Equation, InputError
from symfrp.catalogue import bind
from symfrp.equation import convert_units, trends
from symfrp.regression import RefitRegressor
from symfrp.units import conversion

TABLE = uniform(
    120, **{"b (mm)": (100, 500), "d (mm)": (150, 900), "a/d": (1, 6), "fc (MPa)": (20, 80), "rho (%)": (0.3, 2), "Ef (GPa)": (40, 150)}
)  # fmt: skip
B, D, A_D, FC, RHO, EF = (column.rename("V (kN)") for _, column in TABLE.items())


def clause(name):
    return bind(CATALOGUE[name], TABLE.assign(**{"V (kN)": 1.0}), target="V (kN)").equation


@pytest.mark.slow
def test_a_form_is_kept_and_trends_belong_to_the_whole_equation():
    y = 0.001 * B * D**0.75 * np.sqrt(FC)
    model = quick(form="b*d*sqrt(fc)", monotonic_cst={"d (mm)": 1}).fit(TABLE, y)
    form, factor, whole = str(model.equation_).splitlines()
    assert (form, whole) == ("V_0 = b * d * sqrt(fc)", "V = k * V_0") and factor.endswith(" * (500 / d)^0.25")
    assert python_module(model.equation_)["predict"](TABLE) == pytest.approx(y)
    falling = quick(form="b*d*sqrt(fc)", monotonic_cst={"d (mm)": -1}).fit(TABLE, y / D)
    assert trends(falling.equation_, {"d": -1})["d (mm)"].verdict.status == "proved"


def test_a_clause_gets_a_short_correction():
    y = 1.4 * RHO**0.25 * clause("csa-s806-12-shear").predict(TABLE)
    model = quick(form=clause("csa-s806-12-shear"), max_size=10).fit(TABLE, y)
    assert "k = 1.4 * rho^0.25" in str(model.equation_) and model.predict(TABLE) == pytest.approx(y)
    assert "status: unverified" in model.equation_.notes[0] and model.equation_.kind == "mean"


@pytest.mark.parametrize(
    ("form", "message"),
    [("b*dd", 'uses "dd".*Did you mean "d"'), ("b - d", "must be positive"), ("b/(d - 400)^2", "must be finite")],
)
def test_a_bad_form_is_named(form, message):
    with pytest.raises(InputError, match=message):
        quick(form=form).fit(TABLE, B * D)


def test_a_refit_recovers_constants_and_leaves_the_rest_alone():
    model = RefitRegressor("0.4*sqrt(fc)*b*d^0.9*rho^(1/3)/1000").fit(
        TABLE, 0.0002 * np.sqrt(FC) * B * D**0.8 * RHO ** (1 / 3)
    )
    assert str(model.equation_) == "V = 0.2 * sqrt(fc) * b * d^0.8 * rho^(1 / 3) / 1000"
    refitted = RefitRegressor(clause("aci-440-1r-15-shear")).fit(
        TABLE, (2 * clause("aci-440-1r-15-shear").predict(TABLE)) + 0 * B
    )
    assert refitted.constants_["fitted"].tolist() == [0.8] and "V = 0.001 * Vc" in str(refitted.equation_)
    with pytest.raises(InputError, match="needs a constant"):
        RefitRegressor("b*d").fit(TABLE, B)


@pytest.mark.slow
def test_refit_intervals_cover_the_truth_despite_study_effects():
    covered = []
    for seed in range(60):
        beams = simulated_beams(seed=seed, study_scatter=0.2).query("surface == 'ribbed'")
        found = (
            RefitRegressor("0.001*b*d^0.9*sqrt(fc)")
            .fit(beams.iloc[:, 1:-1], beams["V (kN)"], groups=beams["study"])
            .constants_
        )
        covered.append((found["from"] < [0.0024, 0.75]) & (found["to"] > [0.0024, 0.75]))
    assert 0.85 <= np.mean(covered) < 1


def test_dimensionless_groups_give_an_equation_that_scales_as_physics_does():
    y = 0.004 * FC * B * D * (1000 * EF / FC) ** 0.5 / A_D / 1000
    model = quick(dimensionless=True, monotonic_cst={"fc": 1}).fit(
        TABLE, y * np.random.default_rng(1).lognormal(0, 0.05, 120)
    )
    scaled = TABLE * [2, 2, 1, 3, 1, 3]
    assert model.predict(scaled) == pytest.approx(12 * model.predict(TABLE)) and model.predict(TABLE) == pytest.approx(
        y, rel=0.1
    )
    assert "Pi2 = 1000 * Ef / fc" in str(model.equation_) and "V_0 = 0.001 * b^2 * fc" in str(model.equation_)
    with pytest.raises(InputError, match=r'dimension of "V \(kN\)" cannot be formed'):
        quick(dimensionless=True).fit(TABLE.iloc[:, :3], y)


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_entry_gives_the_same_answer_in_us_units_and_back(name):
    si, rows = scattered(name, 50)
    us = convert_units(si, "us")
    changes = [conversion(old.unit, new.unit) for old, new in zip(si.variables, us.variables, strict=True)]
    columns = {
        v.header: c if v.levels else change.apply(c)
        for v, change, (_, c) in zip(us.variables, changes, rows.items(), strict=True)
    }
    back = conversion(us.result.unit, si.result.unit).apply(us.predict(pd.DataFrame(columns)))
    np.testing.assert_allclose(back, si.predict(rows), rtol=1e-9)
    np.testing.assert_allclose(convert_units(us, "si").predict(rows), si.predict(rows), rtol=1e-9)
    assert [bool(flag) for flag in us.flags(pd.DataFrame(columns))] == [bool(flag) for flag in si.flags(rows)]


def test_constants_are_rewritten(symfrp, tmp_path):
    si = quick().fit(TABLE, 0.00017 * np.sqrt(FC) * B * D).equation_
    si.save(tmp_path / "si.toml")
    assert symfrp("export", tmp_path / "si.toml", "--units", "us", "--out", tmp_path / "us.toml").status == 0
    us = Equation.load(tmp_path / "us.toml")
    # The familiar 0.17 sqrt(fc) in MPa is 2 sqrt(fc) in psi.
    assert str(us).startswith("V = 0.002047") and us.size == si.size and us.result.header == "V (kip)"
    with pytest.raises(InputError, match="states no units"):
        convert_units(equation("x", x=(0, 1)), "us")
