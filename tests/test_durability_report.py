"""The time to a retention, and what the figures of ageing draw."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.ageing import COLUMNS, DAYS, HEAT, NOISE, SHIFTED, SIMULATED

from symfrp import service_life
from symfrp.durability import LAWS, AgeingTests, fit_ageing
from symfrp.durability.reduction import time_shift
from symfrp.workflows.durability.result import Service
from symfrp.workflows.durability.tables import times_to_retention

EXPONENTIAL = fit_ageing(AgeingTests(HEAT, DAYS, SIMULATED["exponential"]), with_band=False)


@pytest.fixture(scope="module")
def levelling():
    """Simulated tests that level off at 50%, asked when they reach 45%. One specimen is too degraded to test."""
    kept = np.append((SIMULATED["plateau"] + NOISE)[:-1], np.nan)
    table = pd.DataFrame({"T (°C)": HEAT, "t (day)": DAYS, "kept (%)": kept})
    return service_life(table, "kept (%)", time="t (day)", temperature="T (°C)", retention=45, censored_below=52)


def panels_of(result, name):
    grid = result.plot(name).axes
    assert [axes.get_title() for axes in grid] == [f"all tests: {law}" for law in LAWS]
    return zip(grid, result.fits["all tests"].values(), strict=True)


@pytest.mark.parametrize(
    ("law", "days_at_60"),
    [
        ("logarithmic", 0.5 * 10**2.5),
        ("exponential", -400 * np.log(0.7)),
        ("plateau", 100 * np.log(2.5)),
        ("Avrami", 600 * np.log(0.7) ** 2),
    ],
)
def test_the_time_to_70_per_cent_is_that_of_the_simulated_law(law, days_at_60):
    fit = fit_ageing(AgeingTests(HEAT, DAYS, SIMULATED[law]), law, with_band=False)
    days, low, high = fit.time_to(70, 20)
    assert days == pytest.approx(days_at_60 * time_shift(60, 60, 20), rel=1e-3) and np.isnan([low, high]).all()
    assert fit.retention(20, days)[0] == pytest.approx(70)


@pytest.mark.parametrize(
    ("temperature", "retention", "remark"),
    [
        (60, 70, "inside the tested range"),
        (25, 70, "an extrapolation: later than any test"),
        (24, 95, "an extrapolation: colder than any test"),
        (80, 95, "an extrapolation: hotter than any test, sooner than any test"),
        (60, 30, "an extrapolation: later than any test, more loss than in any test"),
    ],
)
def test_an_extrapolation_is_named(temperature, retention, remark):
    times = times_to_retention({"": {"": EXPONENTIAL}}, Service(temperature, 50, "moist"), retention, True)
    assert times[["remark", "extrapolated"]].values.tolist() == [[remark, remark.startswith("an")]]


def test_an_interval_may_have_no_upper_end(levelling):
    fit = levelling.fits["all tests"]["plateau"]
    (row,) = times_to_retention({"": {"": fit}}, levelling.service, fit.constants["Yinf"] + 0.01, True).to_dict(
        "records"
    )
    assert row["from"] < row["years"] < row["to"] == np.inf and row["remark"].endswith("may never be reached")


def test_a_temperature_with_another_mechanism_leaves_the_arrhenius_line():
    faster = np.where(HEAT == 40, 3, 1)
    fit = fit_ageing(AgeingTests(HEAT, DAYS, 100 * np.exp(-faster * SHIFTED / 400)), with_band=False)
    true = {heat: factor / 400 / time_shift(60, 60, heat) for heat, factor in ((25, 1), (40, 3), (60, 1))}
    assert fit.rates_alone() == pytest.approx(true, rel=1e-3) and fit.rates_alone()[40] > 1.3 * fit.rate(40)


def test_a_temperature_that_lost_nothing_or_everything_has_no_rate():
    kept = np.select([HEAT == 25, HEAT == 60], [100.0, np.nan], SIMULATED["exponential"])
    rates = replace(EXPONENTIAL, tests=AgeingTests(HEAT, DAYS, kept), deviation=1.0).rates_alone()
    assert np.isnan(list(rates.values())).tolist() == [True, False, True]


def test_the_interval_of_the_time_is_where_the_band_crosses_the_retention(levelling):
    for row in levelling.times[levelling.times["law"] != "plateau"].to_dict("records"):
        fit = levelling.fits["all tests"][row["law"]]
        crossings = [fit.retention(20, row[end] * 365.25)[place] for place, end in enumerate(("years", "from", "to"))]
        assert crossings == pytest.approx([45] * 3, abs=1)


def test_the_times_are_drawn_and_printed_as_they_are_tabulated(levelling):
    (axes,), times = levelling.plot("time-to-retention").axes, levelling.times
    reached = times[times["law"] != "plateau"]
    points = [line.get_xydata()[0] for line in axes.lines if line.get_marker() == "o"]
    bars = [line.get_xdata() for line in axes.lines if line.get_marker() == "None"]
    assert np.allclose(points, np.c_[reached["years"], reached.index])
    assert np.allclose(np.array(bars)[reached.index], reached[["from", "to"]])
    assert [(each.get_text(), each.xy[1]) for each in axes.texts] == [("never reached", 2)]
    assert "never reached by this law, which levels off at 50." in str(levelling) and "Years to 45%" in str(levelling)


def test_the_retention_curves_are_the_saved_equations_over_the_tests(levelling):
    for axes, fit in panels_of(levelling, "ageing"):
        *measured, censored = (each.get_offsets() for each in axes.collections)
        assert np.allclose(np.vstack(measured), np.c_[DAYS, SIMULATED["plateau"] + NOISE][:-1])
        assert censored.tolist() == [[365, 52]]
        for line, heat in zip(axes.lines, (25, 40, 60), strict=True):
            rows = pd.DataFrame({"T (°C)": heat, "t (day)": line.get_xdata()})
            assert np.allclose(line.get_ydata(), levelling.equations["all tests"][fit.law].predict(rows), atol=0.01)


def test_the_slope_of_the_arrhenius_plot_is_the_activation_energy(levelling):
    for axes, fit in panels_of(levelling, "arrhenius"):
        line, points, service = axes.lines
        assert -8.314462 * np.polyfit(*line.get_xydata().T, 1)[0] == pytest.approx(fit.activation_energy[0])
        assert np.allclose(points.get_ydata()[1:], np.log(list(fit.rates_alone().values())))
        assert service.get_xdata()[0] == pytest.approx(1000 / 293.15)


def test_the_master_curve_shifts_the_tests_and_passes_through_the_tabulated_retention(levelling):
    laws = levelling.laws.set_index("law")
    for axes, fit in panels_of(levelling, "master-curve"):
        band, *specimens = axes.collections
        years = DAYS * [time_shift(fit.constants["Ea"], heat, 20) for heat in HEAT] / 365.25
        assert np.allclose(np.vstack([each.get_offsets() for each in specimens])[:, 0], years)
        at_the_life = [y for x, y in (*axes.lines[0].get_xydata(), *band.get_paths()[0].vertices) if x == 50]
        tabled = laws.loc[fit.law, ["retention (%)", "from", "to"]].to_list()
        assert [at_the_life[0], min(at_the_life), max(at_the_life)] == pytest.approx(tabled)


def test_with_many_sets_each_has_a_panel_for_its_best_law(levelling):
    def four(table):
        return pd.concat([table.assign(tests=name) for name in "ABCD"])

    tables = {name: four(getattr(levelling, name)) for name in ("laws", "specimens", "ageing_curves")}
    many = replace(levelling, fits=dict.fromkeys("ABCD", levelling.fits["all tests"]), **tables)
    assert [axes.get_title() for axes in many.plot("ageing").axes] == [f"{name}: plateau" for name in "ABCD"]


@pytest.mark.slow
def test_the_report_of_a_model_has_no_band(symfrp, levelling, tmp_path):
    levelling.equations["all tests"]["plateau"].save(model := tmp_path / "model.toml")
    command = ("durability", model, *COLUMNS[2:], "--retention", 45, "--out", out := tmp_path / "out")
    assert symfrp(*command).status == 0 and not (out / "figures").exists()
    assert symfrp(*command, "--report", "--png", "--force").status == 0
    page = (out / "durability.html").read_text(encoding="utf-8")
    assert page.count("<img") == len(list(out.glob("figures/*.png"))) == 5 and "<td>never</td><td>-</td>" in page
    stored = json.loads((out / "durability.json").read_text(encoding="utf-8"))["time_to_retention"]
    assert stored["retention"] == 45 and stored["times"][2]["years"] is None
    assert symfrp("durability", model, *COLUMNS[2:], "--retention", 100, "--out", out).refused("--retention")
