"""Calibration on a code's own basis: published worked figures, Monte Carlo runs, and simulated members."""

import importlib
import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import stats
from support.builders import code_beams, development_lengths
from support.machine import ROOT

import symfrp as package
from symfrp import Equation, InputError
from symfrp.assess.basis import FAMILIES, count_materials, read_basis
from symfrp.assess.basis.file import Formula, basis_text, family_file
from symfrp.assess.basis.formulas import Resistance, correction_for, plain_index
from symfrp.assess.reliability import LoadCase, ModelError, factor_for, probability_of_failure
from symfrp.catalogue import bind
from symfrp.workflows.inputs.given_equations import as_equation

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "examples" / "benchmarks")
    bases = importlib.import_module("bases")

pytestmark = pytest.mark.usefixtures("without_pictures", "short_workbooks")
V, ACI, BEAMS = "V (kN)", "aci-440-1r-15-shear", code_beams(160, n_studies=20)
ANY_LOADS = LoadCase(0.4, 0.1, 0.3, 0.2)


def power_law(**exponents):
    """An equation in the inputs that have these exponents, with some members."""
    units = {"fc": "MPa", "fck": "MPa", "fy": "MPa", "fy_nom": "MPa", "ffu": "MPa", "d": "mm", "b": "mm", "V": "kN"}
    formula = sympy.prod(sympy.Symbol(name) ** power for name, power in exponents.items())
    equation = Equation.from_sympy(formula, result="V", units={name: units[name] for name in (*exponents, "V")})
    values = {"fc": 27.579, "fck": 30.0, "fy": 500.0, "fy_nom": 500.0, "ffu": 900.0, "d": 200.0, "b": 300.0}
    return equation, pd.DataFrame({each.header: [values[each.symbol]] * 3 for each in equation.inputs})


def materials_of(basis, **exponents):
    return count_materials(*power_law(**exponents), basis, {}, {})


@pytest.mark.parametrize(
    ("exponents", "others", "model", "expected"),
    [
        ({"fy": 1, "d": 1}, [], (1.09, 0.045), (0.0809, 1.115, 1.147)),
        ({"fc": 1}, [{"name": "area", "bias": 1.0, "cov": 0.04}], (1.02, 0.07), (0.1758, 1.142, 1.494)),
        ({"fc": 1 / 3, "d": 1}, None, (1.10, 0.107), (0.1370, 1.085, 1.398)),
    ],
    ids=["steel", "concrete", "shear"],
)
def test_the_partial_factors_of_en_1992_annex_a(exponents, others, model, expected):
    basis = read_basis("en1990")
    if others is not None:  # the basis's own last variable is that for shear
        basis = basis.model_validate(basis.model_dump() | {"variables": [*basis.variables[:-1], *others]})
    materials = materials_of(basis, **exponents)
    resistance = Resistance(*model, materials.bias, materials.cov, 100)
    gamma = 1 / factor_for(3.8, lambda factor: plain_index(basis.formula, resistance, factor, ANY_LOADS))
    found = math.hypot(model[1], materials.cov), model[0] * materials.bias, gamma
    assert found == pytest.approx(expected, abs=6e-4)


def test_the_worked_figures_of_aci():
    basis = read_basis("aci")
    index = plain_index(basis.formula, Resistance(1.23, 0.109, 1, 0, 100), 0.75, basis.case("live", 0.5))
    assert index == pytest.approx(4.69, abs=0.005)
    at_4_ksi = -0.0081 * 64 + 0.1509 * 16 - 0.9338 * 4 + 3.0649
    assert materials_of(basis, fc=1).bias == pytest.approx(at_4_ksi, abs=1e-4) == pytest.approx(1.24, abs=0.015)
    assert materials_of(basis, ffu=1).bias == pytest.approx(1.176, abs=5e-4)
    assert basis.variables[0].bias_at(np.array([10.0, 200.0]), "MPa") == pytest.approx([1.4029, 1.1049], abs=1e-4)
    assert basis.case("live", 0.05).dead == pytest.approx(1.05 / 1.4)  # the dead load alone governs


@pytest.mark.parametrize(("beta", "phi"), [(2.5, 0.8599), (3.5, 0.6591)])
def test_the_worked_figures_of_aisi(beta, phi):
    basis = read_basis("aisi")
    materials = materials_of(basis, fy=1)
    resistance = Resistance(1.0, 0.10, materials.bias, materials.cov, 10)
    assert factor_for(beta, lambda each: plain_index(basis.formula, resistance, each, ANY_LOADS)) == pytest.approx(
        phi, abs=6e-5
    )
    assert (correction_for(10), correction_for(3)) == pytest.approx((1.4143, 5.7), abs=5e-5)
    loads = basis.case("live", 5 / 6)
    assert (1 / loads.mean, loads.deviation / loads.mean) == pytest.approx((1.52, 0.21), abs=0.004)


@pytest.mark.parametrize(("cov", "z", "beta"), [(0.2, 11.256, 3.8), (0.3, 15.468, 4.3), (0.4, 21.428, 4.8)])
def test_the_integral_is_near_sorensens_first_order_indices(cov, z, beta):
    error = ModelError(1 / math.hypot(1, 0.15), math.sqrt(math.log1p(0.15**2)), math.inf)
    assert stats.norm.isf(probability_of_failure(1 / z, error, LoadCase(2, 0.1, 3, cov))) == pytest.approx(
        beta, abs=0.02
    )


def test_the_integral_agrees_with_a_monte_carlo_run():
    rng, count, loads = np.random.default_rng(0), 2_000_000, read_basis("csa").case("live", 0.6)
    resistance = 1.1 * np.exp(0.18 * rng.standard_t(10, count) + rng.normal(0, 0.08, count)) / 0.62
    failed = np.mean(resistance < bases.simulated_loads(rng, loads, count))
    assert failed > 5e-4
    assert probability_of_failure(0.62, ModelError(1.1, 0.18, 10), loads, 0.08) == pytest.approx(failed, rel=0.06)


@pytest.mark.parametrize("family", FAMILIES)
def test_simulated_members_that_are_designed_on_a_basis_reach_its_target(family):
    reached, stated = bases.indices(family, n_databases=3, n_members=100_000, beta=3.0)
    # With only three databases, the sampling error is a few hundredths.
    assert 2.95 <= reached < 3.5 and reached == pytest.approx(stated, abs=0.25)


@pytest.fixture(scope="module")
def on_aci(tmp_path_factory):
    return package.calibrate(ACI, BEAMS, V, basis="aci", out=tmp_path_factory.mktemp("basis") / "out")


def test_a_clause_gets_one_factor_that_is_rounded_down_and_the_index_of_its_present_one(on_aci):
    found, slender = on_aci.on_basis, BEAMS[BEAMS["a/d"] >= 2.5]
    (phi,) = found.factors.values()
    assert phi <= found.needed < phi + 0.05 and round(phi / 0.05, 9).is_integer() and found.index >= 3.5
    nominal = bind(Equation.load(ACI), slender, target=V).equation.predict(slender)
    assert on_aci.design.predict(slender) == pytest.approx(phi * nominal)
    assert [each.symbol for each in on_aci.design.parameters] == ["phi"]
    assert found.present.index == pytest.approx(found.assessment.index(0.75), abs=1e-3)
    assert found.present.allowed_multiplier == pytest.approx(found.needed / 0.75, rel=1e-3)
    assert "specified strengths" in " ".join(Equation.load(f"{on_aci.spec.out}/design.toml").notes)


def test_the_table_ends_at_the_factor_in_use_and_every_share_reaches_the_target(on_aci):
    found = on_aci.on_basis
    assert found.methods["method"][0].startswith("Committee's formula")
    assert (found.methods["factor"].iloc[-1], found.methods["design"].iloc[-1]) == pytest.approx(
        (found.needed, found.index)
    )
    assert found.methods["factor"][2:].is_monotonic_decreasing
    counting = found.shares[found.shares["counts"]]
    assert list(counting["share"]) == [0.3, 0.4, 0.5, 0.6, 0.7] and counting["factor"].min() == pytest.approx(
        found.needed
    )
    record = json.loads(Path(on_aci.spec.out, "calibration.json").read_bytes())["basis"]
    assert record["present"]["index"] == found.present.index and record["status"] == "unverified"


def test_a_copy_of_the_basis_can_be_changed(on_aci, tmp_path):
    text = Path(on_aci.spec.out, "basis.toml").read_text(encoding="utf-8")
    (tmp_path / "ours.toml").write_text("\ufeff" + text.replace("beta = 3.5", "beta = 4.0"), encoding="utf-8")
    by_file, by_setting = (
        package.calibrate(ACI, BEAMS, V, report=False, **each).on_basis
        for each in ({"basis": tmp_path / "ours.toml"}, {"basis": "aci", "beta": 4.0})
    )
    assert by_file.needed == by_setting.needed < on_aci.on_basis.needed


def test_snow_is_one_more_case(on_aci):
    snow = {"snow_bias": 1.1, "snow_cov": 0.4, "snow_factor": 1.5}
    found = package.calibrate(ACI, BEAMS, V, basis="aci", load=snow, report=False).on_basis
    by_load = found.shares[found.shares["counts"]].groupby("load")["factor"].min()
    assert by_load["live"] == pytest.approx(on_aci.on_basis.needed) and found.needed == pytest.approx(by_load["snow"])
    assert found.needed < 0.8 * on_aci.on_basis.needed


def test_a_materials_bias_is_counted_once_and_only_where_it_acts():
    basis = read_basis("aci")
    assert materials_of(basis, fy=1).bias == pytest.approx(1.145)
    assert materials_of(basis, fy_nom=1).bias == materials_of(basis, fck=1).bias == 1
    given = count_materials(*power_law(fy=1), basis, {"fy (MPa)": 1.0}, {"fy (MPa)": 0.2})
    assert (given.bias, given.cov) == pytest.approx((1, 0.2))
    strong = BEAMS.assign(**{"fc (MPa)": BEAMS["fc (MPa)"] + 40})
    capped = count_materials(bind(Equation.load("csa-s806-12-shear"), strong).equation, strong, basis, {}, {})
    assert capped.table.set_index("input")["exponent"]["fc (MPa)"] == 0


def test_a_factor_for_a_loss_in_service_is_kept_but_does_not_raise_the_index():
    rng, clause = np.random.default_rng(0), as_equation("aci-440-1r-15-flexure")
    table = BEAMS.drop(columns=[V, "a/d"]).assign(**{"ffu (MPa)": rng.uniform(600, 900, 160)})
    table["M (kN*m)"] = 1e-6 * bind(clause, table).equation.predict(table) * rng.lognormal(0, 0.1, 160)
    found = package.calibrate(clause, table, "M (kN*m)", basis="aci", report=False)
    assert found.on_basis.present.factors == {"phi_r": 0.55, "phi_c": 0.65}
    assert {each.symbol: each.value for each in found.design.parameters} == {"CE": 0.7, **found.on_basis.factors}
    assert "CE = 1" in " ".join(package.calibrate(clause, table, "M (kN*m)", report=False).design.notes)


def test_another_familys_clause_is_said_to_have_other_load_factors():
    found = package.calibrate(ACI, BEAMS, V, basis="en1990", report=False)
    assert "other load factors" in " ".join(found.warnings)
    assert found.on_basis.factors["gamma_R"] >= 1 / found.on_basis.needed and "/ gamma_R" in str(found.design)


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        ({"basis": "ACI"}, 'Did you mean "aci"'),
        ({"load": {"snow_cov": 0.3}}, "needs a family of codes"),
        ({"input_bias": {"fc": 1.1}}, "needs a family of codes"),
        ({"basis": "aci", "load": {"snow_cov": 0.3}}, "must also give"),
        ({"basis": "aci", "load": {"live_cov": 18}}, "loads.live.cov"),
        ({"basis": "aci", "input_bias": {"fc": 12}}, "from 0.5 to 2"),
        ({"basis": "aci", "beta": 1}, "beta from"),
    ],
    ids=str,
)
def test_bad_settings_are_refused(settings, phrase):
    with pytest.raises(InputError, match=phrase):
        package.calibrate(ACI, BEAMS, V, report=False, **settings)


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("cov = 0.18", "cvo = 0.18", "loads.live.cvo: there is no such key"),
        ('["concrete strength"]', '["concrete strenght"]', 'Did you mean "concrete strength"'),
        ("1 - 3 * cov", "1 - 3 * kov", "may use"),
        ("format = 1", "format = [", "is not a basis"),
    ],
)
def test_a_faulty_basis_is_refused_and_the_fault_is_named(tmp_path, old, new, phrase):
    (tmp_path / "ours.toml").write_text(
        family_file("aci").read_text(encoding="utf-8").replace(old, new), encoding="utf-8"
    )
    with pytest.raises(InputError, match=phrase):
        read_basis(str(tmp_path / "ours.toml"))


def test_a_basis_is_only_for_a_resistance():
    with pytest.raises(InputError, match="for a resistance"):
        package.calibrate("aci-440-1r-15-development-length", development_lengths(), "ld (mm)", basis="aci")


def test_the_lognormal_formula():
    index = plain_index(Formula(name="lognormal"), Resistance(1.2, 0.12, 1.1, 0.05, 50), 0.6, LoadCase(0.7, 0.1, 0, 0))
    assert index == pytest.approx(math.log(1.32 / 0.6 / 0.7) / math.hypot(0.13, 0.1))


def test_the_file_of_a_changed_basis_holds_the_changes(tmp_path):
    used = read_basis("aci", 4.0, {"snow_bias": 0.82, "snow_cov": 0.26, "snow_factor": 1.6})
    (tmp_path / "basis.toml").write_text(basis_text("aci", used), encoding="utf-8")
    assert read_basis(str(tmp_path / "basis.toml")).model_dump() == used.model_dump() != read_basis("aci").model_dump()
