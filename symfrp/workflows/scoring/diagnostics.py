"""The diagnostics of one model: its ratios, its margin and, for an equation, its proofs and curves."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from symfrp.assess.calibration import Calibration
from symfrp.assess.diagnosis import tail_counts
from symfrp.assess.explanation import parametric_curves, permutation_importance, typical_test
from symfrp.columns import is_category
from symfrp.data import TestData
from symfrp.equation import CheckReport, Equation, check
from symfrp.equation.origin import SafeSide
from symfrp.equation.trends import Trend, stated_trends, trends
from symfrp.workflows.inputs.clauses import Clauses
from symfrp.workflows.scoring.scores import margin_of

MOST_PANELS = 15
BOXES_FOR_A_TREND = 200
"""The limit on boxes for a trend that the user did not request. The trend is left undecided to avoid a long wait."""


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """The diagnostics that `derive` and `compare` give for the main model of their report."""

    model: str
    """The model's name in the table of scores."""
    held_out: np.ndarray
    """The held-out predictions; NaN for a test that has none."""
    ratios: pd.Series
    """The ratios of test to held-out prediction, where both are positive."""
    calibration: Calibration | str
    """What `calibrate` would give with its defaults, or the reason that it would give nothing."""
    tails: pd.DataFrame | None
    """The count of tests on the unsafe side of each value."""
    equation: Equation | None
    proofs: CheckReport | None
    trends: dict[str, Trend]
    importance: pd.Series | None = None
    curves: pd.DataFrame | None = None


def diagnose(
    tests: TestData, model: str, held_out: np.ndarray, equation: Equation | None, safe_side: SafeSide | None
) -> Diagnostics:
    """Compute the diagnostics of a model.

    `equation` is the model fitted to all the tests, if the model is an equation.
    """
    is_positive = (held_out > 0) & (tests.target > 0).all()
    ratios = tests.target / pd.Series(held_out).where(is_positive)
    calibration, tails = margin_of(tests, equation, held_out, safe_side), None
    if not isinstance(calibration, str):
        counted = ratios.dropna() if equation is None else tests.target / equation.predict(tests.inputs)
        tails = tail_counts(counted.to_numpy(), calibration)
    if equation is None:
        return Diagnostics(model, held_out, ratios, calibration, tails, None, None, {})
    found = trends(equation, stated_trends(equation), max_boxes=BOXES_FOR_A_TREND)
    return Diagnostics(model, held_out, ratios, calibration, tails, equation, check(equation), found)


def with_curves(diagnostics: Diagnostics, tests: TestData, clauses: Clauses) -> Diagnostics:
    """Add what only a report needs: the importance of each input, and its curve beside the curves of the clauses."""
    equation, inputs = diagnostics.equation, tests.inputs
    if equation is None:
        return diagnostics
    diagnostics = replace(diagnostics, importance=permutation_importance(equation.predict, inputs, tests.target))
    # A category that the equation ignores would only draw one curve several times.
    used, typical = {each.header for each in equation.inputs}, typical_test(inputs)
    ignored = [header for header, column in inputs.items() if is_category(column) and header not in used]
    inputs = inputs.assign(**{header: pd.Categorical([typical[header]] * len(inputs)) for header in ignored})
    own = parametric_curves(equation.predict, inputs)
    if own.empty:
        return diagnostics
    curves = [own.assign(curve=own["curve"].replace("", diagnostics.model))]
    for name, binding in clauses.bound.items():
        if all(each.header in inputs for each in binding.equation.inputs):
            every = parametric_curves(partial(_predict_in_scope, binding.equation), inputs)
            first = every[every["curve"].isin(every["curve"][:1])].dropna()
            curves.append(first.assign(curve=name))
    together = pd.concat(curves)
    return replace(diagnostics, curves=together[together["input"].isin(own["input"].unique()[:MOST_PANELS])])


def _predict_in_scope(clause: Equation, rows: pd.DataFrame) -> np.ndarray:
    return np.where([not flag for flag in clause.range_flags(rows)], clause.predict(rows), np.nan)
