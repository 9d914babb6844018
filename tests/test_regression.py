import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.utils.estimator_checks import parametrize_with_checks
from statsmodels.stats.outliers_influence import variance_inflation_factor
from support.builders import simulated_beams
from support.fitting import REPEATED_ROWS, uniform

from symfrp.datasets import load_alkali_ageing
from symfrp.regression import StepwiseRegressor

COUNTS = [5, 5, 5, 5, 5, 3, 3, 3, 4, 5, 5, 5, 5, 5, 3, 3]
DEVIATIONS = [
    26.48,
    29.39,
    18.87,
    8.59,
    31.14,
    24.34,
    12.90,
    5.56,
    25.07,
    21.09,
    31.40,
    37.79,
    38.12,
    32.11,
    25.48,
    32.38,
]


@pytest.fixture(scope="module")
def specimens():
    """Kim and Oh's 69 GFRP bars, rebuilt to have each group's mean and population deviation."""
    means = load_alkali_ageing().query("fibre == 'GFRP'").set_axis(["fibre", "D", "TP", "ED", "TS"], axis=1)
    rows = means.loc[means.index.repeat(COUNTS)].reset_index(drop=True)
    spreads = [(np.arange(n) - (n - 1) / 2) / np.arange(n).std() * sd for n, sd in zip(COUNTS, DEVIATIONS, strict=True)]
    return rows[["TP", "ED", "D"]], rows["TS"] + np.concatenate(spreads)


@pytest.mark.slow
@parametrize_with_checks(
    [StepwiseRegressor(), StepwiseRegressor(degree=2)], expected_failed_checks=lambda _: REPEATED_ROWS
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_alkali_papers_linear_equation(specimens):
    model = StepwiseRegressor().fit(*specimens)
    table, statistics = model.coefficients_, model.statistics_
    assert list(table.index) == ["constant", "TP", "ED", "D"]
    assert table["coefficient"].tolist() == pytest.approx([1439.72, -12.99, -2.19, -17.0], abs=0.011)
    assert table["t"].tolist() == pytest.approx([14.173, -18.441, -13.353, -2.509], abs=0.002)
    assert table["VIF"][1:].tolist() == pytest.approx([1.003, 1.003, 1.002], abs=6e-4)
    assert (table["p"]["D"], table["tolerance"]["D"]) == pytest.approx((0.015, 0.998), abs=6e-4)
    assert [statistics[name] for name in ("R2", "adjusted R2")] == pytest.approx([0.887, 0.882], abs=6e-4)
    assert [statistics[name] for name in ("F", "RMSE")] == pytest.approx([169.626, 81.86], abs=0.02)


def test_the_alkali_papers_quadratic_equation(specimens):
    model = StepwiseRegressor(degree=2).fit(*specimens)
    printed = {
        "constant": 1946,
        "TP": -29.89,
        "ED": 1.135,
        "D": -60.2,
        "ED^2": -0.01075,
        "TP*ED": -0.0352,
        "TP*D": 1.277,
    }
    assert model.coefficients_["coefficient"].to_dict() == pytest.approx(printed, rel=1e-3)
    assert (model.statistics_["R2"], model.statistics_["RMSE"] / 100) == pytest.approx((0.9452, 0.5694), abs=6e-5)
    assert model.anova_["contribution (%)"][:6].tolist() == pytest.approx(
        [56.14, 31.43, 1.10, 3.76, 0.79, 1.29], abs=0.011
    )
    assert model.anova_["F"].iloc[3:6].tolist() == pytest.approx([28.85, 9.38, 14.61], abs=0.02)


def test_the_equation_and_statistics_are_those_of_statsmodels():
    beams = simulated_beams()
    X, y = beams.iloc[:, 1:-1], beams["V (kN)"]
    model, design = (
        StepwiseRegressor(stepwise=False).fit(X, y),
        sm.add_constant(pd.get_dummies(X, drop_first=True, dtype=float)),
    )
    reference = sm.OLS(y, design).fit()
    assert model.predict(X) == pytest.approx(reference.fittedvalues.to_numpy())
    assert model.coefficients_["VIF"][1:].tolist() == pytest.approx(
        [variance_inflation_factor(design, i) for i in range(1, 5)]
    )
    assert model.statistics_["Durbin-Watson"] == pytest.approx(sm.stats.durbin_watson(reference.resid))


def test_a_product_keeps_its_linear_terms_and_aliased_terms_are_skipped():
    table = uniform(80, E=(-2e5, 2e5), rho=(-0.01, 0.01)).assign(two=np.tile([1.0, 2.0], 40))
    y = table.E * table.rho + 500 * table.two + np.random.default_rng(1).normal(0, 1, 80)
    assert {"E", "rho", "two", "E*rho"} <= set(StepwiseRegressor(degree=2).fit(table, y).coefficients_.index)
    assert "two^2" not in StepwiseRegressor(degree=2, stepwise=False).fit(table, y).coefficients_.index


@pytest.mark.slow
def test_derive_writes_the_regression_tables(symfrp, tmp_path):
    simulated_beams().to_csv(tmp_path / "tests.csv", index=False)
    assert (
        symfrp(
            "derive", tmp_path / "tests.csv", "--target", "V (kN)", "--method", "quadratic", "--out", tmp_path
        ).status
        == 0
    )
    assert list(pd.read_excel(tmp_path / "regression.xlsx", None, engine="openpyxl")) == [
        "Coefficients",
        "ANOVA",
        "Statistics",
    ]
