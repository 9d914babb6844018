"""Temperatures and differences of temperature, in columns, formulas and equations. The tests are simulated."""

import numpy as np
import pandas as pd
import pytest
from support.builders import shape_table

from symfrp import Equation, InputError
from symfrp.columns import unit_of
from symfrp.data.column_units import assign_units, mark_as_difference
from symfrp.equation import convert_units
from symfrp.units import as_difference, conversion, is_difference

# T and T2 are both 60 °C; Tg and Tk are both 100 °C; dT and dF are both a rise of 10 °C.
ROW = {"T (°F)": 140, "T2 (°C)": 60, "Tg (°C)": 100, "Tk (K)": 373.15, "dT (Δ°C)": 10, "dF (Δ°F)": 18, "k": 0.5}
ROW |= {"rate (°C/min)": 2, "t (min)": 5, "alpha (1/K)": 1e-5}
IN_KELVIN = 333.15 / 373.15


@pytest.mark.parametrize(
    ("spellings", "unit"),
    [
        ("Δ°C, ∆°C, ΔC, Δ °C, Δ℃, delta degC, delta_degC, Delta deg C, delta °C, delta celsius", "Δ°C"),
        ("Δ°F, ΔF, delta degF, delta_degF, delta degrees Fahrenheit", "Δ°F"),
        ("ΔK, delta K, delta kelvin, Δ°K", "ΔK"),
    ],
)
def test_a_difference_is_converted_without_an_offset(spellings, unit):
    in_celsius = 1 / 1.8 if unit == "Δ°F" else 1
    for each in spellings.split(", "):
        assert is_difference(each) and as_difference(each) == each
        assert conversion(each, "°C") == pytest.approx((in_celsius, 0))
        assert conversion("°F", each) == pytest.approx((1 / 1.8 / in_celsius, 0))


def test_only_a_temperature_has_a_unit_of_difference():
    assert list(map(as_difference, ["C", "deg F", "K"])) == ["Δ°C", "Δ°F", "ΔK"]
    for other in ("", "mm", "°C/min", "1/K", "deg", "furlong"):
        assert as_difference(other) == other and not is_difference(other)


@pytest.mark.parametrize(
    ("definition", "value", "unit"),
    [
        ("x = T / Tg", 0.6, ""),
        ("x = Tg / T", 1 / 0.6, ""),
        ("x = T2 / Tg", 0.6, ""),
        ("x = T2 / Tk", IN_KELVIN, ""),
        ("x = k * T / (0.5 * Tk)", IN_KELVIN, ""),
        ("x = T^2 / Tk^2", IN_KELVIN**2, ""),
        ("x = T * Tg", 6000, ""),
        ("x = max(T, 50) / Tg", 0.6, ""),
        ("x = (T + dT) / Tg", 0.7, ""),
        ("x = (Tg - T) / dF", 4, ""),
        ("x = (Tg - T2) / Tk", 40 / 373.15, ""),
        ("x = (T2 - 20) / (Tg - 20)", 0.5, ""),
        ("x = 1 / T2 - 1 / Tk", 1 / 333.15 - 1 / 373.15, ""),
        ("x (1/K) = 1 / T2", 1 / 333.15, "1/K"),
        ("x (microstrain) = alpha * (T - Tg)", -400, "microstrain"),
        # Conversions that the user wrote out
        ("x = (T2 + 273.15) / Tk", IN_KELVIN, ""),
        ("x = (T + 459.67) / Tk", IN_KELVIN, ""),
        ("x = (T - 32) * 5 / 9 / Tg", 0.6, ""),
        ("x (°F) = 1.8 * T2 + 32", 140, "°F"),
        ("x (K) = T2 + 273", 333, "K"),
        ("x = T2 + 273.15", 333.15, "K"),
        ("x (°F) = 1.8 * (Tg - T2)", 72, "Δ°F"),
        ("x (°F) = 1.8 * T2", 108, "°F"),
        # Differences
        ("x = Tg - T2", 40, "Δ°C"),
        ("x (°F) = Tg - T2", 72, "Δ°F"),
        ("x (°C) = Tk - T", 40, "Δ°C"),
        ("x (K) = abs(T - Tg)", 40, "ΔK"),
        ("x (°F) = max(Tg - T2, 0)", 72, "Δ°F"),
        ("x (°F) = Tg - T2 - 20", 36, "Δ°F"),
        ("x (°F) = 100 - T2", 72, "Δ°F"),
        ("x (Δ°F) = T2 - 20", 72, "Δ°F"),
        ("x (°F) = dT + dF", 36, "Δ°F"),
        ("x (°F) = rate * t", 18, "Δ°F"),
        # Temperatures
        ("x = T + dT", 158, "°F"),
        ("x = dT + T", 158, "°F"),
        ("x (°C) = T - dT", 50, "°C"),
        ("x (°F) = T2 + rate * t", 158, "°F"),
        ("x (°F) = T2 + k * (Tk - T2)", 176, "°F"),
        ("x (°F) = T2 + 10", 158, "°F"),
        ("x (K) = (T + Tg) / 2", 353.15, "K"),
        ("x (°F) = 0.5 * T2 + 0.5 * Tg", 176, "°F"),
        ("x (°C) = min(T, Tk)", 60, "°C"),
        ("x (°C) = 20 + dT", 30, "°C"),
        ("x (°C) = T2 - 20", 40, "°C"),
    ],
)
def test_a_defined_column_tells_temperatures_from_differences(definition, value, unit):
    table = shape_table(pd.DataFrame([ROW]), [definition])
    assert (table.iloc[0, -1], unit_of(table, table.columns[-1])) == (pytest.approx(value), unit)


@pytest.mark.parametrize(
    "definition",
    ["x (°F) = T2 - 20", "x (K) = 0.8 * Tg", "x (°F) = 20 + dT", "x = (T2 - 20) / Tk", "x = (T / 212) * (Tg / 100)"],
)
def test_what_may_be_a_temperature_or_a_difference_is_refused(definition):
    with pytest.raises(InputError, match="may be a temperature or a difference"):
        shape_table(pd.DataFrame([ROW]), [definition])


@pytest.mark.parametrize(
    "condition",
    ["T / Tg > 0.7", "T > Tg - 30", "T > 0.7 * Tg", "Tk - T < 30", "T + dT > Tg - 20", "Tg - T < dF + dT + dT"],
)
def test_a_condition_compares_temperatures_on_one_scale(condition):
    table = pd.DataFrame([{**ROW, "T (°F)": degrees} for degrees in (156, 160)])  # either side of 70 °C
    assert shape_table(table, where=[condition])["T (°F)"].tolist() == [160]


def test_rows_in_another_unit_take_no_offset_in_a_column_of_differences():
    table = pd.DataFrame({"dT (°C)": [40.0, 72.0]})
    for text in ("Δ°C; °F in rows 1", "Δ°F in rows 1"):
        settled, _ = assign_units(table, {"dT (°C)": text})
        assert (settled["dT (°C)"].tolist(), unit_of(settled, "dT (°C)")) == ([40, 40], "Δ°C")
    settled, _ = assign_units(table, {"dT (°C)": "°F in rows 1"})
    assert settled["dT (°C)"][1] == pytest.approx(40 / 1.8)
    for _ in range(2):
        mark_as_difference(settled, "dT (°C)")
        assert settled["dT (°C)"].tolist() == [40, 40]


def test_an_equation_takes_a_rise_in_any_unit(symfrp, save):
    rng = np.random.default_rng(0)
    rise, area = rng.uniform(10, 60, 40).round(), rng.uniform(100, 900, 40).round()
    force = 8e-4 * rise * area * rng.lognormal(0, 0.01, 40)
    tests = save(pd.DataFrame({"ΔT (°C)": rise, "A (mm2)": area, "F (kN)": force}))
    options = ("--target", "F (kN)", "--method", "power-law", "--unit", "ΔT (°C)=Δ°C")
    assert symfrp("derive", tests, *options, "--out", "fit").status == 0
    assert symfrp("export", "fit/equation.toml", "--units", "us", "--out", "us.toml").status == 0
    si, us = Equation.load("fit/equation.toml"), Equation.load("us.toml")
    assert [(each.variables[0].header, each.variables[0].unit) for each in (si, us)] == [
        ("ΔT (°C)", "Δ°C"),
        ("ΔT (°F)", "Δ°F"),
    ]
    assert us.variables[0].range == pytest.approx((1.8 * rise.min(), 1.8 * rise.max()), rel=1e-5)
    assert convert_units(si, {"ΔT (°C)": "°F"}).variables[0] == us.variables[0]
    for file, kilonewtons in (("fit/equation.toml", 1), ("us.toml", 4.44822)):
        for given in ({"ΔT (°C)": 40}, {"ΔT (°F)": 72}, {"ΔT (K)": 40}):
            found = symfrp("predict", file, save({**given, "A (mm2)": 400}, "row.csv")).table
            assert (found["predicted"][0] * kilonewtons, found["flag"][0]) == (pytest.approx(12.8, rel=0.02), "")
