"""Units as engineers write them, and how they are passed from a column to an equation and its exports."""

from pathlib import Path

import numpy as np
import pandas as pd
import pint
import pytest
from support.builders import code_beams, python_module, shape_table, sheet_column

from symfrp import Equation, InputError
from symfrp.catalogue import catalogue, find_equation
from symfrp.columns import split_header, unit_of
from symfrp.equation import convert_units
from symfrp.export import to_excel
from symfrp.units import conversion, is_known, measure, names
from symfrp.units.sizes import DIMENSIONS, SIZES

BEAMS = code_beams()
BEAM = {"b (mm)": 200, "d (mm)": 400, "a/d": 3, "fc (MPa)": 40, "rho (%)": 1, "Ef (GPa)": 60}
POWER_LAW = ("--target", "V (kN)", "--method", "power-law")
LBF, INCH = 4.4482216152605, 0.0254


def typed(result, formula, steps="", **variables):
    """An equation file as an engineer types one."""
    lines = [
        "format = 1",
        'kind = "mean"',
        "[result]",
        'symbol = "y"',
        f'header = "y ({result})"',
        f'unit = "{result}"',
    ]
    lines += ["[variables]", *(f"{symbol} = {{ {entry} }}" for symbol, entry in variables.items())]
    Path("typed.toml").write_text("\n".join([*lines, "[steps]", steps, f'y = {{ formula = "{formula}" }}']), "utf-8")
    return "typed.toml"


def column(name, unit):
    return f'header = "{name} ({unit})", unit = "{unit}", range = [100, 900]'


@pytest.mark.parametrize(
    ("spellings", "unit", "size"),
    [
        ("kNm, kN-m, kN.m, kN·m, kN m, kN*m, KNm", "N*m", 1000),
        ("Nm, N-m, N.m", "kN*m", 0.001),
        ("Nmm, N-mm, N mm", "N*m", 0.001),
        ("kip-ft, kips-ft, ft-kip, k-ft, kipft", "N*m", 1000 * LBF * 12 * INCH),
        ("in-lb, lb-in, lbf*in, lb.in.", "N*m", LBF * INCH),
        ("tf, t, tonf, tonne, tonne-force", "kN", 9.80665),
        ("kg/cm2, kgf/cm², ksc", "MPa", 0.0980665),
        ("N/mm2, N/mm², N/mm^2, N mm-2, Mpa, MN/m2", "MPa", 1),
        ("Msi", "Pa", 1e6 * LBF / INCH**2),
        ("psf, lb/ft2, lbs/sq ft", "Pa", LBF / (12 * INCH) ** 2),
        ("ksf", "kPa", LBF / (12 * INCH) ** 2),
        ("pcf, lb/ft3", "kg/m3", 0.45359237 / (12 * INCH) ** 3),
        ("pcf", "N/m3", LBF / (12 * INCH) ** 3),
        ("mil, mils, thou", "mm", 0.0254),
        ("Days, days, d", "h", 24),
        ("Hours, hr, hrs", "min", 60),
        ("Years, yr", "day", 365.25),
        ("cycles, plies, -", "", 1),
        ("µε, με, microstrain, µm/m", "%", 1e-4),
        ("C, °C, ℃, deg C, oC", "K", 274.15),
        ("F, °F, degF", "°C", -31 / 1.8),
    ],
)
def test_spellings(spellings, unit, size):
    assert [conversion(each, unit).apply(1) for each in spellings.split(", ")] == pytest.approx(
        [size] * len(spellings.split(", ")), rel=1e-10
    )


def test_what_is_no_unit_or_another_quantity_is_never_converted():
    assert not any(map(is_known, ["ton", "Ag fc", "b", "M", "9**9**9", "N/", "m^99", "x" * 1000]))
    for old, new in (("deg", ""), ("m", "month"), ("kNm", "kN")):
        with pytest.raises(InputError, match="cannot be converted"):
            conversion(old, new)


def test_counts_and_spellings_through_predict(symfrp, save):
    fatigue = typed("MPa", "1000 - 80 * log10(N)", N="range = [1000, 1e7]")
    assert symfrp("predict", fatigue, save({"specimen": "A", "N (cycles)": 1e5})).table["predicted"][0] == 600
    units = {"M": "kN*m", "t": "mm", "T": "°C", "E": "GPa", "q": "kPa", "age": "day"}
    file = typed("kN", "M * t * E * q / (T + age)", **{name: column(name, unit) for name, unit in units.items()})
    row = {"M (kNm)": 100, "t (mil)": 40, "T (C)": 20, "E (Msi)": 7, "q (psf)": 100, "age (Days)": 28}
    assert symfrp("predict", file, save(row)).table["predicted"][0] == pytest.approx(489.13, abs=0.01)


@pytest.mark.slow
def test_a_unit_that_was_given_is_saved_with_the_equation(symfrp, save):
    bare = save(BEAMS.rename(columns={"rho (%)": "rho"}), "bare.csv")
    symfrp("derive", save(BEAMS), *POWER_LAW, "--out", "clean")
    symfrp("derive", bare, *POWER_LAW, "--unit", "rho=%", "--out", "given")
    expected = Equation.load("clean/equation.toml").predict(BEAM)
    as_fraction = {**{k: v for k, v in BEAM.items() if k != "rho (%)"}, "rho (fraction)": 0.01}
    for row in (BEAM, as_fraction):
        found = symfrp("predict", "given/equation.toml", save(row)).table
        assert found["predicted"].tolist() == pytest.approx(expected) and found["flag"][0] == ""
    assert symfrp("calibrate", "given/equation.toml", bare, "--out", "given").status == 0

    symfrp("derive", bare, *POWER_LAW, "--out", "unsaid")
    for row in (BEAM, as_fraction):
        assert symfrp("predict", "unsaid/equation.toml", save(row)).refused("states no unit for rho")


def test_a_wrong_header_is_corrected_everywhere(symfrp, save):
    save(BEAMS.assign(**{"V (kN)": 1000 * BEAMS["V (kN)"]}))
    clause = ("calibrate", "csa-s806-12-shear", "tests.csv", "--target", "V (kN)", "--out", "out")
    assert symfrp(*clause).refused("suggests a unit error", 'Is "V (kN)" in N?') and not Path("out").exists()
    assert symfrp(*clause, "--unit", "V (kN)=N").status == 0
    assert Equation.load("out/design.toml").result.header == "V_d (N)"
    assert symfrp("derive", "tests.csv", *POWER_LAW, "--unit", "V (kN)=N", "--out", "fit").status == 0
    assert Equation.load("fit/equation.toml").result.header == "V (N)"


def test_a_header_and_a_unit_must_agree(save):
    with pytest.raises(InputError, match=r'"b \(in\)" and its unit "mm" disagree'):
        Equation.load(typed("kN", "b", b='header = "b (in)", unit = "mm"'))
    loaded = Equation.load(typed("kN", "b * f", b='header = "b (in)"', f='header = "f (N/mm2)", unit = "MPa"'))
    assert [each.unit for each in loaded.variables] == ["in", "MPa"]
    # As format 1 wrote a calibration for which --unit had overruled a header.
    text = Path(typed("kN", "b", b='header = "b (in)", unit = "mm"')).read_text()
    Path("old.toml").write_text(text.replace("[result]", "[provenance]\nconversion_steps = [0]\n[result]"))
    assert Equation.load("old.toml").variables[0].header == "b (mm)"


ROW = {"a (m)": 1.2, "d (mm)": 400, "b (mm)": 200, "V (kN)": 80, "Af (mm2)": 800, "rho (%)": 1, "T (°F)": 212, "k": 2}


@pytest.mark.parametrize(
    ("definition", "value", "unit"),
    [
        ("x = a / d", 3, ""),
        ("x = 1000 * a / d", 3, ""),
        ("x = a / (d / 1000)", 3, ""),
        ("x = a / (2 * d)", 1.5, ""),
        ("x (m/mm) = a / d", 0.003, "m/mm"),
        ("x (MPa) = V / (b * d)", 1, "MPa"),
        ("x (MPa) = 1000 * V / (b * d)", 1, "MPa"),
        ("x (MPa) = 1000 * V / (0.8 * b * d * k)", 0.625, "MPa"),
        ("x (mm) = a + d", 1600, "mm"),
        ("x (mm) = 1000 * a + d", 1600, "mm"),
        ("x (mm) = min(d, a)", 400, "mm"),
        ("x (mm) = d if a > 2.5 * d else b", 400, "mm"),
        ("x (%) = Af / (b * d)", 1, "%"),
        ("x (%) = 100 * Af / (b * d)", 1, "%"),
        ("x (%) = k", 2, "%"),
        ("x (mm2) = rho * b * d", 800, "mm2"),
        ("x (mm2) = rho * b * d / 100", 800, "mm2"),
        ("x = rho", 1, "%"),
        ("x = rho / 100", 0.01, ""),
        ("x = b * d", 80_000, "mm^2"),
        ("x = ln(a / d)", np.log(3), ""),
        ("x (°C) = T", 100, "°C"),
        ("x (°C) = (T - 32) / 1.8", 100, "°C"),
        ("x (MPa) = 0.5 * sqrt(d)", 10, "MPa"),
        ("x (GPa) = 50", 50, "GPa"),
    ],
)
def test_a_defined_column_is_in_the_unit_that_it_says(definition, value, unit):
    table = shape_table(pd.DataFrame([ROW]), [definition])
    assert table.iloc[0, -1] == pytest.approx(value) and unit_of(table, table.columns[-1]) == unit


def test_conditions_follow_units_and_a_doubtful_factor_is_refused(symfrp, save):
    table = pd.DataFrame([ROW, {**ROW, "a (m)": 0.8}])
    for condition in ("a/d >= 2.5", "a > 2.5 * d", "1000 * a >= 2.5 * d", "a > 1"):
        assert shape_table(table, where=[condition])["a (m)"].tolist() == [1.2]
    with pytest.raises(InputError, match="needs a factor of 1000"):
        shape_table(table, ["v (MPa) = 1111 * V / (b * d)"])
    file = save({**{k: v for k, v in BEAM.items() if k != "a/d"}, "a (m)": 1.2})
    for options in ((), ("--define", "a/d = a / d")):
        assert symfrp("predict", "csa-s806-12-shear", file, *options).table["predicted"][0] == pytest.approx(
            59172, abs=1
        )


def test_moments_conditionals_and_caps_convert(symfrp, save):
    sizes = {"b": column("b", "mm"), "d": column("d", "mm")}
    assert symfrp("export", typed("kNm", "4e-6 * b * d^2", **sizes), "--units", "us", "--out", "m.toml").status == 0
    moment = Equation.load("m.toml")
    assert str(moment).startswith("y = 0.04834591") and moment.result.header == "y (kip*ft)"
    assert str(convert_units(moment, {"y (kip*ft)": "kNm"})) == "y = 0.065548256 * b * d^2"
    assert symfrp("export", typed("kJ/mol", "b * d", **sizes), "--units", "us", "--out", "e.toml").refused(
        "no US counterpart"
    )

    nested = typed("kN", "0.001 * min(b, 950) * d * sqrt(1 if d < 300 else k)", 'k = { formula = "300 / d" }', **sizes)
    assert symfrp("export", nested, "--units", "us", "--out", "n.toml").status == 0
    b, d = np.array([200, 200, 2000]), np.array([250, 700, 700])
    in_kips = Equation.load("n.toml").predict({"b (in)": b / 25.4, "d (in)": d / 25.4})
    assert in_kips * LBF == pytest.approx(Equation.load(nested).predict({"b (mm)": b, "d (mm)": d}), rel=1e-10)


@pytest.mark.slow
def test_an_impossible_value_gives_no_number(symfrp, save, recalculate, tmp_path):
    sound = {"b (mm)": 200, "d (mm)": 400, "a/d": 3, "fc (MPa)": 32, "rho (fraction)": 0.012, "Ef (GPa)": 50}
    rows = pd.DataFrame(
        [sound, {**sound, "Ef (GPa)": 5e4}, {**sound, "rho (fraction)": 1.2}, {**sound, "fc (MPa)": 4641}]
    )
    assert symfrp("predict", "aci-440-1r-15-shear", save(sound)).table["predicted"][0] == pytest.approx(34589, abs=1)
    assert symfrp("predict", "aci-440-1r-15-shear", save(rows)).refused(
        '"Ef (GPa)" holds 50000 in row 3', "in MPa?", '"rho (fraction)" holds 1.2 in row 4', "in %?", "row 5", "in psi?"
    )
    clause = find_equation("aci-440-1r-15-shear")
    own = rows.rename(columns={"b (mm)": "bw (mm)"}).assign(**{"Ef (MPa)": 1000 * rows["Ef (GPa)"]})
    to_excel(clause, tmp_path / "clause.xlsx", data=own)
    (book,) = recalculate([tmp_path / "clause.xlsx"])
    for values in (clause.predict(own), python_module(clause)["predict"](own), sheet_column(book, "Predicted")):
        assert np.isnan(values).tolist() == [False, True, True, True]
    assert clause.flags(own)[1] == "Ef (MPa) is not physically possible"


def test_every_catalogue_entry_states_what_is_possible_and_what_is_safe():
    for name, entry in catalogue().items():
        assert entry.safe_side == ("higher" if name.endswith("development-length") else "lower")
        for each in (each for each in entry.variables if not each.levels):
            low, high = each.possible
            assert np.isfinite([low, high]).all() and (each.example is None or low <= each.example <= high), name


@pytest.mark.parametrize("name", ["Vf,exp", "V exp", "V, exp", "V.exp", "V_exp"])
def test_exp_after_a_symbol_means_experimental(name):
    assert split_header(f"{name} (kN)") == (name, "kN")
    assert split_header("exp(t)") == ("exp(t)", "") and split_header("2*exp(t)") == ("2*exp(t)", "")


def test_every_named_unit_has_the_size_and_the_dimension_that_pint_gives_it():
    registry = pint.UnitRegistry()
    compounds = {name for powers in names._COMPOUNDS.values() for name in powers}
    assert {*names._EXACT_CASE, *names._ANY_CASE, *names.WEIGHTS.values(), *compounds} == set(SIZES)
    steps = {"degC": "delta_degC", "degF": "delta_degF", "delta_kelvin": "kelvin", "delta_degR": "degR"}
    for name, (dimension, size) in SIZES.items():
        one = registry.Quantity(1.0, steps.get(name, name))
        assert dimension == tuple(one.dimensionality.get(f"[{each}]", 0) for each in DIMENSIONS), name
        assert float(size) == pytest.approx(one.to_base_units().magnitude, rel=1e-14, abs=0), name
    for text, name in (("°C", "degC"), ("°F", "degF"), ("K", "kelvin")):
        assert measure(text).zero == pytest.approx(registry.Quantity(0.0, name).to("kelvin").magnitude, rel=1e-14)
