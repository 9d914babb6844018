"""Held-out scores: the folds for a selection of tests, and the errors of a model's held-out predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.assess import OutOfFold
from symfrp.assess.calibration import Calibration, calibrate
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.origin import SafeSide
from symfrp.errors import InputError, setting
from symfrp.fitting.folds import DEFAULT_FOLDS, Folds, make_folds
from symfrp.fitting.scores import is_invalid, log_error, rmse
from symfrp.glossary import column_kind

MAY_BE_OPTIMISTIC = (
    "No study is named, so the score may be optimistic: tests from one laboratory can fall on both sides of a split. "
    f"Rows with identical inputs were kept together. Name the study column with {setting('group')}."
)
SAFE_SIDE_UNKNOWN = (
    'It is not clear whether a lower or a higher "{header}" is safe. '
    f"Add {setting('safe_side', 'lower')} for a resistance or a capacity, or {setting('safe_side', 'higher')} for a "
    "length, a deflection or anything else that must not be underestimated."
)


@dataclass(frozen=True)
class Score:
    """How far a model's held-out predictions lie from the tests."""

    log_error: float | None
    """The root mean square of ln(test / prediction); None when the tests are not all positive."""
    rmse: float | None
    """The root mean square error; None when a prediction is not finite."""
    invalid: int
    """The number of predictions that are not finite, or are not positive although every test is."""
    pooled: int
    """The number of tests whose category level was not among their fold's training tests."""
    bias: float | None
    """The geometric mean of test over prediction; None when the tests are not all positive."""

    @property
    def headline(self) -> float | None:
        """The log error, or the RMSE if there is no log error."""
        return self.rmse if self.log_error is None else self.log_error


def folds_for(tests: TestData, n_folds: int | None, seed: int) -> Folds:
    """Return the table's own folds, or else random folds. Studies that share a test share a fold."""
    study_of = {} if tests.studies is None else dict(zip(tests.citations, tests.studies, strict=True))  # type: ignore[arg-type]
    return make_folds(
        tests.inputs,
        tests.target.to_numpy(),
        tests.studies,
        joined=[
            (study_of.get(copy.kept_study), study_of.get(copy.study)) for copy in (*tests.copies, *tests.replicates)
        ],
        supplied=tests.folds,
        n_folds=n_folds or DEFAULT_FOLDS,
        seed=seed,
    )


def score(tests: TestData, held_out: OutOfFold, rows: np.ndarray | slice = slice(None)) -> Score:
    """Score the held-out predictions on all the tests, or on the given `rows`."""
    measured, predicted = tests.target.to_numpy()[rows], held_out.predicted[rows]
    valid = ~is_invalid(predicted)
    is_positive, is_finite = (measured > 0).all(), np.isfinite(predicted)
    return Score(
        log_error=log_error(measured, predicted) if is_positive else None,
        rmse=rmse(measured, predicted) if is_finite.all() else None,
        invalid=int((is_invalid(predicted) if is_positive else ~is_finite).sum()),
        pooled=int(held_out.pooled[rows].sum()),
        bias=float(np.exp(np.log(measured[valid] / predicted[valid]).mean())) if is_positive and valid.any() else None,
    )


def unseen(tests: TestData) -> str:
    """Return the words for what the score is on: "unseen studies" or "held-out tests"."""
    return "unseen studies" if tests.group else "held-out tests"


def metric_name(tests: TestData) -> str:
    """Return the name of the headline score."""
    return "log error" if (tests.target > 0).all() else "RMSE"


def safe_side_for(target: pd.Series) -> SafeSide | None:
    """Return the safe side for the target's kind, or None if either side could be meant, as for a deflection."""
    return column_kind(target, str(target.name), is_result=True).safe_side


def margin_of(
    tests: TestData, equation: Equation | None, held_out: np.ndarray, safe_side: SafeSide | None
) -> Calibration | str:
    """Return what `calibrate` gives for an equation fitted to these tests, or the reason that it gives nothing.

    With no equation, the calibration is for the model that made the held-out predictions.
    """
    if safe_side is None:
        return SAFE_SIDE_UNKNOWN.format(header=tests.target.name)
    try:
        if equation is None:
            known = tests.keeping(~np.isnan(held_out), "")
            return calibrate(
                known.target, held_out[~np.isnan(held_out)], known.studies, inputs=known.inputs, safe_side=safe_side
            )
        predicted = equation.predict(tests.inputs)
        return calibrate(
            tests.target, predicted, tests.studies, held_out=held_out, inputs=tests.inputs, safe_side=safe_side
        )
    except InputError as error:
        return str(error)
