import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from support.builders import code_beams, equation, sheet_column, simulated_beams
from support.fitting import P, Y

from symfrp import Equation, InputError, read_table
from symfrp.assess.annex_d import annex_d_factor, design_probability, fractile_factor
from symfrp.assess.calibration import calibrate, rounded_safely
from symfrp.assess.diagnosis import drifts, input_scatter, tail_counts
from symfrp.assess.reliability import Loads, resistance_factor

COUNTS = [1, 2, 3, 4, 5, 6, 8, 10, 20, 30]


@pytest.mark.parametrize(
    ("probability", "is_known", "table"),
    [
        (0.05, True, [2.31, 2.01, 1.89, 1.83, 1.80, 1.77, 1.74, 1.72, 1.68, 1.67]),
        (0.05, False, [3.37, 2.63, 2.33, 2.18, 2.00, 1.92, 1.76, 1.73]),
        (design_probability(3.8), True, [4.36, 3.77, 3.56, 3.44, 3.37, 3.33, 3.27, 3.23, 3.16, 3.13]),
        (design_probability(3.8), False, [11.40, 7.85, 6.36, 5.07, 4.51, 3.64, 3.44]),
    ],
)
def test_tables_d1_and_d2(probability, is_known, table):
    assert [fractile_factor(probability, n, is_known) for n in COUNTS[-len(table) :]] == pytest.approx(table, abs=0.03)


def test_the_worked_example():
    found = calibrate(Y, P, input_cov=0.05, bias="slope")
    assert (found.slope, found.log_deviation, found.error_cov) == pytest.approx(
        (1.083690, 0.075384, 0.075491), abs=1e-6
    )
    tabled = [annex_d_factor(found.slope, found.log_deviation, 0.05, *ks, True) for ks in ((1.64, 1.92), (3.04, 4.51))]
    assert tabled == pytest.approx([0.914265, 0.747497], abs=1e-6)
    assert (found.characteristic, found.design, found.partial_factor) == pytest.approx(
        (0.914265, 0.747497, 1.223), abs=6e-4
    )
    plain = calibrate(Y, P, np.arange(10) // 2, input_cov=0.05).annex_d
    assert (plain.characteristic, plain.design) == pytest.approx((0.914265, 0.747497), abs=6e-4)


def test_the_default_reaches_its_fractiles_and_a_very_large_specimen_does_not_move_it():
    ratios, predicted = np.random.default_rng(0).lognormal(0.1, 0.4, 200_000), np.ones(200_000)
    found = calibrate(ratios, predicted)
    assert np.mean(ratios < found.characteristic) == pytest.approx(0.05, abs=0.002)
    assert np.mean((ratios > found.interval[0]) & (ratios < found.interval[1])) == pytest.approx(0.95, abs=0.002)
    predicted[ratios.argmax()] = 1e4
    giant = calibrate(ratios * predicted, predicted)
    assert giant.characteristic == pytest.approx(found.characteristic) and giant.slope > 3 * found.slope


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [[20] * 6, [100, 4, 4, 4, 4, 4]], ids=["even", "one large study"])
def test_few_studies_widen_the_margin_enough_for_a_new_one(sizes):
    rng, studies, below = np.random.default_rng(0), np.repeat(np.arange(6), sizes), []
    for _ in range(400):
        ratios = np.exp(rng.normal(0, 0.3, 6)[studies] + rng.normal(0, 0.1, 120))
        factors = [calibrate(ratios, np.ones(120), each).characteristic for each in (studies, None)]
        below.append(stats.norm.cdf(np.log(factors) / np.hypot(0.3, 0.1)))
    with_studies, without = np.mean(below, axis=0)
    assert 0.02 < with_studies < 0.06 < 0.085 < without


def test_a_large_study_of_low_results_is_not_down_weighted():
    rng, studies = np.random.default_rng(0), np.repeat(np.arange(21), [100, *[5] * 20])
    ratios = rng.lognormal(0, 0.1, 200) * np.where(studies == 0, 0.5, 1)
    found = calibrate(ratios, np.ones(200), studies)
    assert found.geometric_bias == pytest.approx(stats.gmean(ratios)) and (ratios < found.characteristic).mean() < 0.05


def test_the_design_value_holds_under_heavy_tails():
    rng, studies, beyond = np.random.default_rng(0), np.repeat(np.arange(60), 5), []
    for _ in range(100):
        found = calibrate(np.exp(0.2 * rng.standard_t(10, 300)), np.ones(300), studies)
        values = [found.characteristic, found.design, found.annex_d.design]
        beyond.append(stats.t.cdf(np.log(values) / 0.2, 10))
    characteristic, design, plain = np.mean(beyond, axis=0)
    assert 0.04 < characteristic < 0.055 and design < 0.0013 < 0.003 < plain


def test_a_higher_safe_side_is_the_mirror_of_a_lower():
    ratios, studies = np.random.default_rng(0).lognormal(0.1, 0.3, 60), np.arange(60) % 12
    lower, higher = (
        calibrate(ratios, np.ones(60), studies),
        calibrate(1 / ratios, np.ones(60), studies, safe_side="higher"),
    )
    assert (1 / higher.characteristic, 1 / higher.design) == pytest.approx((lower.characteristic, lower.design))
    assert higher.factors.characteristic >= higher.characteristic and higher.factors.design >= higher.design
    assert higher.partial_factor == pytest.approx(lower.partial_factor)


def test_too_few_tests_and_invalid_predictions_are_refused():
    with pytest.raises(InputError, match="Too few tests for a fractile"):
        calibrate(Y[:3], P[:3])
    with pytest.raises(InputError, match="Too few tests for a fractile"):
        calibrate(np.repeat([1.0, 2, 3], 50), np.ones(150), np.repeat([0, 1, 2], 50))
    with pytest.raises(InputError, match="1 are not"):
        calibrate(Y, np.append(P[1:], -1))
    assert (rounded_safely(0.52399), rounded_safely(1.8301, upward=True)) == (0.523, 1.84)


@pytest.mark.slow
@pytest.mark.parametrize("count", [5, 50_000], ids=["few tests", "heavy tails"])
def test_the_resistance_factor_agrees_with_monte_carlo(count):
    rng, loads, n = np.random.default_rng(0), Loads(live_over_dead=2), 4_000_000
    found = calibrate(np.exp(0.1 + 0.2 * rng.standard_t(10, count)), np.ones(count), beta=3.0)
    nominal = (1.2 + 1.6 * 2) / resistance_factor(found, loads)
    if count == 5:  # the predictive distribution from five tests
        logs = np.log(found.geometric_bias) + found.log_deviation * np.sqrt(1.2) * rng.standard_t(4, n)
    else:
        logs = 0.1 + 0.2 * rng.standard_t(10, n)
    scale = 0.5 * np.sqrt(6) / np.pi
    load = rng.normal(1.05, 0.105, n) + rng.gumbel(2 - np.euler_gamma * scale, scale, n)
    assert stats.norm.isf(np.mean(nominal * np.exp(logs) < load)) == pytest.approx(3.0, abs=0.03)


def test_a_few_studies_lower_the_resistance_factor_as_they_do_the_design_value(symfrp, save):
    beams = code_beams(15, n_studies=5)
    beams["V (kN)"] *= np.repeat([0.8, 0.9, 1, 1.1, 1.3], 3)
    symfrp("calibrate", "csa-s806-12-shear", save(beams), "--target", "V (kN)", "--out", "out")
    found = json.loads(Path("out/calibration.json").read_text())
    assert found["effective_sample_size"] < 10 and found["resistance_factor"] < found["design"]


def test_outliers_move_the_design_value_and_a_drift_is_found():
    rng = np.random.default_rng(0)
    ratios, inputs = rng.lognormal(0, 0.1, 600), pd.DataFrame(rng.uniform(1, 4, (600, 2)), columns=["x", "z"])
    heavy = ratios * np.where(np.arange(600) < 8, 0.4, 1)
    characteristic, design = tail_counts(heavy, calibrate(heavy, np.ones(600)))["below"]
    assert 15 < characteristic < 40 and design <= 2
    found = drifts(inputs, ratios / np.sqrt(inputs.x.to_numpy()), np.arange(600) % 30)
    assert found["drifts"].tolist() == [True, False] and found["change"][0] == pytest.approx(0.5, abs=0.02)
    law = equation("x^2 * sqrt(z)", x=(1, 4), z=(1, 4))
    assert input_scatter(law, inputs, {"x": 0.03, "z": 0.16}) == pytest.approx(0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "how", [(), ("--form", "b*d"), ("--refit", "0.001*b*d^0.9*sqrt(fc)"), ("--method", "power-law")], ids=str
)
@pytest.mark.usefixtures("two_folds")
def test_a_fitted_equation_is_calibrated_on_held_out_studies(symfrp, tmp_path, how):
    simulated_beams().to_csv(file := tmp_path / "tests.csv", index=False)
    budget = () if {"--refit", "--method"} & set(how) else ("--max-evaluations", 2000)
    assert symfrp("derive", file, "--target", "V (kN)", "--out", tmp_path, "--seed", 3, *budget, *how).status == 0
    done = symfrp("calibrate", tmp_path / "equation.toml", file, "--out", tmp_path)
    rows, summary = read_table(tmp_path / "predictions.csv"), json.loads((tmp_path / "calibration.json").read_text())
    expected = calibrate(rows["V (kN)"], rows["predicted"], rows["study"], held_out=rows["held_out"])
    assert summary["characteristic"] == pytest.approx(expected.characteristic)
    assert "Scatter of the inputs is omitted" in done.out
    lower, design = (Equation.load(tmp_path / f"{kind}.toml") for kind in ("characteristic", "design"))
    assert (lower.kind, design.kind) == ("characteristic", "design")
    for each, factor in ((lower, summary["characteristic"]), (design, summary["design"])):
        assert (0.985 * factor < each.predict(rows) / rows["predicted"]).all() and (
            each.predict(rows) <= factor * rows["predicted"]
        ).all()
    book = openpyxl.load_workbook(tmp_path / "equation.xlsx", data_only=True)
    assert sheet_column(book, "Characteristic (5%)") == pytest.approx(lower.predict(rows))


@pytest.mark.slow
def test_other_tests_must_be_declared_as_new(symfrp, tmp_path, recalculate):
    simulated_beams().to_csv(tmp_path / "old.csv", index=False)
    simulated_beams(seed=1).to_csv(tmp_path / "new.csv", index=False)
    symfrp("derive", tmp_path / "old.csv", "--target", "V (kN)", "--out", tmp_path, "--max-evaluations", 2000)
    command = ("calibrate", tmp_path / "equation.toml", tmp_path / "new.csv", "--out", tmp_path / "out")
    assert symfrp(*command).refused("--new-tests") and symfrp(*command, "--load", "snow=1").refused("no load statistic")
    assert symfrp(*command, "--new-tests", "--input-cov", "fc=0.1").status == 0
    assert symfrp("calibrate", tmp_path / "out" / "design.toml", command[2], "--out", tmp_path / "b").refused(
        "already calibrated"
    )
    (book,) = recalculate([tmp_path / "equation.xlsx"])
    upper = np.divide(sheet_column(book, "95% of tests to"), sheet_column(book, "Predicted"))
    assert upper == pytest.approx(json.loads((tmp_path / "summary.json").read_text())["margins"]["95% of tests to"])


def test_a_clause_is_calibrated_inside_its_scope(symfrp, shared, tmp_path):
    done = symfrp(
        "calibrate", "aci-440-1r-15-shear", shared / "frp_beam_shear.csv", "--target", "V (kN)", "--out", tmp_path
    )
    assert "165 rows outside" in done.out and "Calibration on 430 tests" in done.out and "Status: confirmed" in done.out
