"""Which columns and rows `durability` takes."""

import numpy as np
import pandas as pd
import pytest
import sympy

from symfrp import Equation
from symfrp.datasets import load_alkali_ageing
from symfrp.errors import InputError
from symfrp.workflows.durability.columns import BUNDLED_COLUMNS, ageing_columns
from symfrp.workflows.durability.source import ageing_sets
from symfrp.workflows.durability.spec import DurabilitySpec
from symfrp.workflows.inputs.source import Source


def simulated(time="Time (day)", temperature="Temperature (°C)", **others):
    days, heat = np.tile([30.0, 60, 90, 180], 3), np.repeat([25.0, 40, 60], 4)
    return pd.DataFrame({time: days, temperature: heat, **others, "kept (%)": 100 * np.exp(-days * heat / 2e4)})


def sets_of(file, **settings):
    return ageing_sets(DurabilitySpec.of({"file": file, **settings}))


@pytest.mark.parametrize(
    ("time", "temperature"),
    [
        ("Time (day)", "Temperature (°C)"),
        ("t (day)", "T (°C)"),
        ("Exposure (h)", "Temp (°F)"),
        ("Duration (days)", "Solution temperature (°C)"),
    ],
)
def test_time_and_temperature_are_recognised(time, temperature):
    table = simulated(time, temperature, **{"t (mm)": 2.0, "Age (day)": 28.0, "ΔT (°C)": 5.0})
    assert ageing_columns(table) == {"time": time, "temperature": temperature}
    assert sets_of(table, target="kept")[1][1:3] == (time, temperature)


def test_it_asks_unless_exactly_one_column_fits():
    table = simulated("x (day)", **{"Tg (°C)": 110.0})
    assert ageing_columns(table) == {}
    with pytest.raises(InputError) as refusal:
        sets_of(table, target="kept")
    assert refusal.value.settings == ["time", "temperature"]
    assert sets_of(table, target="kept", time="x", exclude=["Tg"])[1].temperature == "Temperature (°C)"


def test_a_models_inputs_are_recognised():
    t, heat = sympy.symbols("t T")
    about = {"units": {"t": "day", "T": "°C", "Y": "%"}, "ranges": {"t": (0, 200), "T": (20, 60)}}
    model = Equation.from_sympy(100 * sympy.exp(-t * heat / 20_000), result="Y", **about)
    assert sets_of(model)[1][:3] == ("Y (%)", "t (day)", "T (°C)")


def test_the_bundled_tests_have_one_numbering():
    table = Source(DurabilitySpec.of({"file": "alkali_ageing"})).table
    assert table[:30].to_numpy().tolist() == load_alkali_ageing().to_numpy().tolist()
    assert len(table) == 32 and table["fu (MPa)"][30:].isna().all()
    for row, strength in ((5, 232.4), (10, 1002.37)):
        tests, _, _ = sets_of("alkali_ageing", exclude_rows=str(row))
        assert set(table["fu (MPa)"].dropna()) - set(tests.table["fu (MPa)"]) == {strength}
    assert not sets_of("alkali_ageing", exclude_rows="32,33")[2]["BFRP"].censored.any()


def test_the_users_settings_override_the_bundled_presets():
    _, columns, sets = sets_of("alkali_ageing")
    assert columns._asdict() == BUNDLED_COLUMNS and np.flatnonzero(sets["BFRP"].censored).tolist() == [6, 13]
    _, columns, sets = sets_of("alkali_ageing", by="D")
    assert (columns.by, columns.series, list(sets)) == ("D (mm)", [], ["13", "16"])
    assert list(sets_of("alkali_ageing", time="t")[2]) == ["all tests"]
