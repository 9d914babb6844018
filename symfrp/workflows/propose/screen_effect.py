"""The proposal's score and margin, both with and without the screen."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from symfrp.assess.calibration import Calibration, calibrate
from symfrp.catalogue.overlap import Overlap
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.fitting.scores import log_error
from symfrp.workflows.calibrate.spec import Reliability

WITH, WITHOUT = "with the screen", "without the screen"
ERROR, DESIGN = "Log error", "Design / prediction"


def screen_effect(
    equation: Equation,
    tests: TestData,
    held_out: np.ndarray,
    own: Calibration,
    spec: Reliability,
    overlap_with: Callable[[TestData], Overlap] | None,
) -> pd.DataFrame:
    """Score and calibrate the proposal's own equation on the other set of tests too. Its own set is the first row.

    A test that the screen set aside is predicted by the equation itself. If a given equation was fitted to that test,
    as `overlap_with` shows, its record has the held-out prediction. The table is empty if the record lacks one, or if
    the screen makes no difference to the tests in the equation's range.
    """
    if tests.screening is None:
        return pd.DataFrame()
    is_applied, whole = tests.screening.is_applied, tests.unscreened or tests
    is_doubtful = pd.Index(whole.rows).isin(tests.screening.doubtful_rows)
    if is_applied and all(each.header in whole.inputs for each in equation.inputs):
        is_in_range = np.array([not flag for flag in equation.range_flags(whole.inputs)])
        other = whole.keeping(pd.Index(whole.rows).isin(tests.rows) | (is_doubtful & is_in_range), "")
    else:
        other = tests.keeping(~pd.Index(tests.rows).isin(tests.screening.doubtful_rows), "")
    if len(other.rows) in (0, len(tests.rows)):
        return pd.DataFrame()
    predicted = equation.predict(other.inputs)
    unseen = pd.Series(held_out, tests.rows).reindex(other.rows).to_numpy()
    is_put_back = ~pd.Index(other.rows).isin(tests.rows)
    unseen = np.where(is_put_back, predicted, unseen)
    if overlap_with is not None and (overlap := overlap_with(other)).is_large:
        was_fitted = is_put_back & overlap.seen
        if not np.isfinite(overlap.held_out_ratios[was_fitted]).all():
            return pd.DataFrame()
        unseen = np.where(was_fitted, other.target.to_numpy() / overlap.held_out_ratios, unseen)
    settings = {"safe_side": own.safe_side, "beta": own.beta, "input_cov": own.input_cov, "bias": spec.bias}
    try:
        margin = calibrate(
            other.target, predicted, other.studies, held_out=None if np.array_equal(unseen, predicted) else unseen,
            inputs=other.inputs, **settings,
        )  # fmt: skip
    except InputError:
        margin = None
    names = (WITH, WITHOUT) if is_applied else (WITHOUT, WITH)
    rows = [_row(tests, held_out, own, own), _row(other, unseen, margin, own)]
    return pd.DataFrame(rows, pd.Index(names, name="Tests"))


def _row(tests: TestData, unseen: np.ndarray, margin: Calibration | None, own: Calibration) -> dict[str, float]:
    """Return one row of the table.

    The counts are of the tests on the unsafe side of the values that the proposal prints.
    """
    ratios, sign = tests.target.to_numpy() / unseen, 1 if own.safe_side == "lower" else -1
    beyond = "Below" if own.safe_side == "lower" else "Above"
    return {
        "Count": len(ratios),
        ERROR: log_error(tests.target.to_numpy(), unseen),
        "Characteristic / prediction": np.nan if margin is None else margin.factors.characteristic,
        DESIGN: np.nan if margin is None else margin.factors.design,
        f"{beyond} the proposed characteristic value": int((sign * ratios < sign * own.factors.characteristic).sum()),
        f"{beyond} the proposed design value": int((sign * ratios < sign * own.factors.design).sum()),
    }
