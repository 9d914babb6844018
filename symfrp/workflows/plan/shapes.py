"""The ways in which the true law may differ from the equation: in its constants, towards a rival, or where tests are few."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess.next_tests import Shapes
from symfrp.columns import is_category
from symfrp.equation import Equation
from symfrp.equation.origin import StudyScatter
from symfrp.fitting.fitted_constants import fitted_constants
from symfrp.fitting.uncertainty import constant_gradients

_CONSTANT_REACH = 0.3
"""The prior change in ln(prediction) from one constant or power, over one standard deviation of its input."""
_RIVAL_SHARE = 0.5
"""The share of the way from the equation to the rivals at which the true law may lie."""
_GAP_SHARE = 0.5
"""The size of a smooth departure from the equation's form, as a share of the tests' scatter."""
_WAVES = 48


class ErrorShapes(NamedTuple):
    """The shapes of the possible errors of the equation, in three groups."""

    shapes: Shapes
    ends: tuple[int, int, int]
    """The cumulative number of shapes after each group: the constants, the rivals and the gaps."""
    rival_ratios: pd.DataFrame
    """The ratio of each rival's value, with its bias removed, to the equation's value, for each candidate."""


def error_shapes(
    equation: Equation,
    rivals: Mapping[str, Equation],
    parts: tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame],
    scatter: StudyScatter,
) -> ErrorShapes:
    """Build the shapes of the equation's possible errors.

    `parts` are the inputs of the tests, of the members and of the candidates.
    """
    rows, n_tests = pd.concat(parts, ignore_index=True), len(parts[0])
    n_known = n_tests + len(parts[1])  # the candidates set no scale, or a rig's limits would change today's uncertainty
    points = _standard_inputs(rows[[each.header for each in equation.variables if each.header in rows]], n_known)
    gradients = [each.gradient for each in constant_gradients(equation, rows, fitted_constants(equation)[0])]
    varying = [each for each in gradients if each[:n_known].std() > 1e-9 * np.abs(each[:n_known]).max()]
    standard = [_standardised(each, n_known) for each in varying]
    constants = np.column_stack([np.ones(len(rows)), *(_CONSTANT_REACH * each for each in (*points.T, *standard))])

    with np.errstate(all="ignore"):
        own = equation.predict(rows, pool_unseen=True)
        logs = pd.DataFrame({name: np.log(each.predict(rows) / own) for name, each in rivals.items()}, rows.index)
    logs = logs.where(np.isfinite(logs))
    logs = (logs - logs[:n_tests].mean()).fillna(0.0)
    disagreements = logs.to_numpy(dtype=float) * _RIVAL_SHARE / math.sqrt(max(len(rivals), 1))

    # Many waves of random length and direction add up to any smooth function.
    rng, size = np.random.default_rng(0), _GAP_SHARE * math.hypot(scatter.within, scatter.between)
    phases = points @ rng.normal(size=(points.shape[1], _WAVES)) / math.sqrt(max(points.shape[1], 1))
    gaps = np.hstack([np.cos(phases), np.sin(phases)]) * size / math.sqrt(_WAVES)

    cuts = np.cumsum([len(each) for each in parts[:2]])
    first, second, third = np.cumsum([each.shape[1] for each in (constants, disagreements, gaps)]).tolist()
    shapes = Shapes(*np.split(np.hstack([constants, disagreements, gaps]), cuts))
    return ErrorShapes(shapes, (first, second, third), np.exp(logs[cuts[1] :]).reset_index(drop=True))


def _standardised(values: np.ndarray, n_known: int) -> np.ndarray:
    return (values - values[:n_known].mean()) / values[:n_known].std()


def _standard_inputs(rows: pd.DataFrame, n_known: int) -> np.ndarray:
    """Return the standardised logarithm of each input, and a column for each level of a category."""
    columns = [np.empty((len(rows), 0))]
    for _, column in sorted(rows.items(), key=lambda item: item[0]):
        if is_category(column):
            columns.append(pd.get_dummies(column.astype(str), dtype=float).to_numpy())
        elif (values := (np.log(column) if column.min() > 0 else column).to_numpy())[:n_known].std():
            columns.append(_standardised(values, n_known))
    return np.column_stack(columns)
