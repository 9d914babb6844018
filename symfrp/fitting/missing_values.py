"""Inputs with empty cells. A test with an empty cell is left out only if the equation needs that input."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from symfrp.columns import is_category
from symfrp.fitting.estimator import EquationRegressor


def idle_inputs(fitted: EquationRegressor, incomplete: list[str]) -> list[str]:
    """Return the headers in `incomplete` that neither the fitted equation nor a constraint on it uses."""
    trends, required = (getattr(fitted, name, None) for name in ("monotonic_cst", "required_inputs"))
    if trends is not None and not isinstance(trends, Mapping):
        return []  # a list of trends needs every column to be present
    named, equation = {*(trends or ()), *(() if required is None else required)}, fitted.equation_
    idle = [
        each for each in equation.variables if each not in equation.inputs and not named & {each.header, each.symbol}
    ]
    is_all_idle = not equation.inputs and all(each.header in incomplete for each in idle)
    return [] if is_all_idle else [each.header for each in idle if each.header in incomplete]


def fit_around_gaps(
    model: EquationRegressor, inputs: pd.DataFrame, target: pd.Series, keywords: Mapping[str, np.ndarray]
) -> None:
    """Fit to the complete rows. If that leaves incomplete inputs unused, refit without them to regain more rows."""

    def fit(columns: pd.DataFrame) -> np.ndarray:
        rows = columns.notna().all(axis=1).to_numpy()
        model.fit(columns[rows], target[rows], **{name: values[rows] for name, values in keywords.items()})
        return rows

    complete = fit(inputs)
    rest = inputs.drop(columns=idle_inputs(model, list(inputs.columns[inputs.isna().any()])))
    if rest.notna().all(axis=1).sum() > complete.sum():
        fit(rest)


def typically_filled(inputs: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    """Fill empty cells with the training rows' mean, or their most common level.

    This is for a fold whose equation needs an input that a held-out test lacks.
    """
    seen = {header: column[train] for header, column in inputs.items() if column.hasnans}
    return inputs.fillna(
        {header: each.mode()[0] if is_category(each) else each.mean() for header, each in seen.items()}
    )
