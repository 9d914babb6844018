import numpy as np
import pytest
from scipy.stats import linregress
from sklearn import metrics as reference
from support.fitting import P, Y

from symfrp.assess.bootstrap import gaps_to_best
from symfrp.assess.metrics import demerit_points, metrics, objective_function, ratio_histogram


def test_the_worked_example():
    printed = {"GT k": 1.083690, "GT k'": 0.918813, "GT R0^2": 0.971221, "GT R0'^2": 0.969882, "R": 0.985566, "a20": 1}
    printed |= {"performance index": 0.055226, "GT passed": 1, "share unsafe": 0.2}
    found = metrics(Y, P)
    assert {name: found[name] for name in printed} == pytest.approx(printed, abs=1e-6)
    assert found["GT Rm"] == pytest.approx(0.96071, abs=1e-5) and metrics(Y, 2 * P)["GT passed"] == 0
    assert objective_function(0.05, 0.08, 70, 30) == pytest.approx(0.068)


def test_standard_definitions():
    found, r2 = metrics(Y, P, n_inputs=2), reference.r2_score(Y, P)
    expected = {
        "R2": r2,
        "adjusted R2": 1 - (1 - r2) * 9 / 7,
        "MSE": reference.mean_squared_error(Y, P),
        "RMSE": reference.root_mean_squared_error(Y, P),
        "MAE": reference.mean_absolute_error(Y, P),
        "MAPE (%)": 100 * reference.mean_absolute_percentage_error(Y, P),
        "slope": linregress(Y, P).slope,
        "CoV": np.std(Y / P, ddof=1) / np.mean(Y / P),
        "5% fractile": np.percentile(Y / P, 5),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_demerit_points_and_the_histogram():
    ratios = np.repeat([0.49, 0.5, 0.85, 1.15, 2.0], [20, 115, 41, 39, 15])
    assert demerit_points(ratios, "adapted") == 844 and demerit_points([0.6, 0.7, 1.2, 1.5], "Collins 2001") == 8
    counts = ratio_histogram(ratios, np.ones(230))
    assert (counts["under 0.5"], counts["0.5 to 0.65"], counts["2.0 and over"], sum(counts.values())) == (
        20,
        115,
        15,
        230,
    )


def test_invalid_predictions_are_counted_and_undefined_measures_are_nan():
    assert metrics([1, 2, 3], [1, -2, np.nan])["invalid"] == 2
    signed = metrics([-1, 2, 3], [-1, 2, 3])
    assert signed["RMSE"] == 0 and np.isnan([signed["log error"], signed["CoV"], metrics([2], [1])["R"]]).all()


def test_a_gap_that_rests_on_one_study_is_a_tie():
    studies, base = np.repeat(np.arange(10), 50), np.random.default_rng(0).normal(0, 0.2, 500)
    misses = {"a": base, "one bad study": base * np.where(studies == 0, 3, 0.98), "always worse": base * 1.1}
    assert gaps_to_best(misses, studies)["verdict"].tolist() == ["best", "tie", "worse"]
    assert gaps_to_best(misses, np.arange(500))["verdict"].tolist() == ["best", "worse", "worse"]
