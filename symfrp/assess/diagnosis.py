"""Checking whether the tests support the assumptions of a calibration."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from symfrp.assess.annex_d import FRACTILE, SENSITIVITY
from symfrp.assess.calibration import SIGNS, Calibration
from symfrp.assess.explanation import typical_test
from symfrp.columns import is_category
from symfrp.equation import Equation, Variable
from symfrp.equation.trends import find_numeric
from symfrp.errors import InputError

SIGNIFICANT = 0.05


def tail_counts(ratios: np.ndarray, calibration: Calibration) -> pd.DataFrame:
    """Count the ratios on the unsafe side of each value, as it is printed, beside the number that is expected."""
    sign, factors = SIGNS[calibration.safe_side], calibration.factors
    values = {
        "characteristic": (factors.characteristic, FRACTILE),
        "design": (factors.characteristic / factors.partial**sign, stats.norm.sf(SENSITIVITY * calibration.beta)),
    }
    beyond = "below" if sign > 0 else "above"
    return pd.DataFrame([
        {"value": name, beyond: int((sign * ratios < sign * factor).sum()), "expected": float(share * len(ratios))}
        for name, (factor, share) in values.items()
    ])  # fmt: skip


def drifts(inputs: pd.DataFrame, ratios: np.ndarray, studies: Any) -> pd.DataFrame:
    """Return how much the ratio changes across each input's range or levels, with a p-value that allows for studies."""
    from statsmodels.regression.linear_model import OLS

    blocks, rows = np.arange(len(ratios)) if studies is None else pd.factorize(studies)[0], []
    for header, column in inputs.items():
        if column.nunique() < 2 or column.isna().any():
            continue
        if is_category(column):
            x = pd.get_dummies(column.astype(str), drop_first=True, dtype=float).to_numpy()
        else:
            x = (np.log(column) if column.min() > 0 else column).to_numpy()[:, None]
        fit = OLS(np.log(ratios), np.column_stack([np.ones(len(x)), x - x.mean(axis=0)])).fit()
        p = np.nan
        if x.shape[1] < blocks.max() and fit.df_resid > 0 and fit.ssr > 1e-20:
            robust = fit.get_robustcov_results("cluster", groups=blocks)
            effect, spread = robust.params[1:], robust.cov_params()[1:, 1:]
            p = stats.f.sf(effect @ np.linalg.pinv(spread) @ effect / len(effect), len(effect), blocks.max())
        change = np.exp(np.ptp(fit.fittedvalues) * (1 if is_category(column) else np.sign(fit.params[1])))
        rows.append({"input": header, "change": float(change), "p": float(p), "drifts": bool(p < SIGNIFICANT)})
    return pd.DataFrame(rows, columns=["input", "change", "p", "drifts"])


def input_scatter(equation: Equation, inputs: pd.DataFrame, covs: Mapping[str, float]) -> float:
    """Return Annex D's Vrt (D.16), at the mean inputs and the commonest levels."""
    typical, squares = typical_test(inputs.dropna(how="all", axis=1)), 0.0
    for header, cov in read_scatter(equation.variables, covs).items():
        if header not in typical:
            continue
        low, high = (equation.predict({**typical, header: typical[header] * (1 + nudge)})[0] for nudge in (-1e-5, 1e-5))
        squares += (cov * (high - low) / (1e-5 * (high + low))) ** 2
    return float(np.sqrt(squares))


def read_scatter(variables: tuple[Variable, ...], covs: Mapping[str, float]) -> dict[str, float]:
    """Check each coefficient of variation and its input's name, and return the coefficients by header."""
    for name, cov in covs.items():
        if not 0 <= cov < 1:
            raise InputError(f'The scatter of "{name}" is a coefficient of variation, such as 0.1; got {cov:g}.')
    return {find_numeric(variables, name).header: cov for name, cov in covs.items()}
