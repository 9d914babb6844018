"""The held-out predictions of a fitted equation: what its procedure predicted for each test without that test's study."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess import cross_predict
from symfrp.catalogue.overlap import Overlap, fitted_columns, recorded_mapping, restate
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.errors import InputError, listed, setting
from symfrp.fitting.folds import DEFAULT_FOLDS, make_folds
from symfrp.fitting.sample import make_sample
from symfrp.runtime.context import RunContext
from symfrp.workflows.inputs.models import recorded_model
from symfrp.workflows.scoring.scores import unseen

_MOST_STRAYS = 0.02
"""The share of the tests that may lie outside their study's fold. A new test can share an old fingerprint by chance."""


class Evidence(NamedTuple):
    """The evidence on how far an equation's fit to some tests can be trusted."""

    ratios: np.ndarray | None = None
    """The ratio of test to held-out prediction for each test that the equation was fitted to; NaN for the others."""
    least_deviation: float = 0.0
    note: str | None = None

    def predictions(self, tests: np.ndarray, predicted: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
        """Return held-out predictions for these rows.

        A test that the fit never saw is predicted by the formula itself.
        """
        if self.ratios is None or np.isnan(self.ratios[rows]).all():
            return None
        with np.errstate(all="ignore"):
            held_out = tests / self.ratios[rows]
            shifts = np.log(held_out / predicted)
        # An edit may have shifted the formula's mean from that of the folds. That shift must not count as scatter.
        level = np.exp(shifts[np.isfinite(shifts)].mean()) if np.isfinite(shifts).any() else 1.0
        return np.where(np.isnan(self.ratios[rows]), level * predicted, held_out)


def held_out_evidence(
    equation: Equation,
    tests: TestData,
    overlap: Overlap,
    mapping: Mapping[str, str],
    new_tests: bool,
    context: RunContext,
) -> Evidence:
    """Return the held-out evidence from the equation's record, or else by deriving the equation again in each fold."""
    fit, count = equation.origin.fit, int(overlap.seen.sum())
    mapping = recorded_mapping(equation, tests.table, mapping)
    if new_tests and overlap.is_large and (overlap.is_sure or _is_its_whole_table(equation, tests, mapping)):
        rows = listed(np.array(tests.rows, dtype=object)[overlap.seen], 6)
        raise InputError(
            f"The equation was fitted to {count} of these tests (row {rows}). Leave out {setting('new_tests')}."
        )
    if fit is None and overlap.is_large:
        raise InputError(
            f"The equation was fitted to {count} of these tests, which would understate its scatter. "
            "Give tests that it was not fitted to."
        )
    if fit is None:
        return Evidence()
    if not overlap.is_large and not new_tests:
        raise InputError(
            "These are not the tests that the equation was derived from. Give the same file and options, or derive it "
            f"again. If none of these tests was used to derive it, add {setting('new_tests', True)}."
        )
    if not overlap.is_large:
        score = fit.score if not overlap.is_sure and fit.score and fit.score.metric == "log error" else None
        if score is None or score.error is None:
            return Evidence(overlap.held_out_ratios)
        note = f"Its record cannot show that these tests are new, so the scatter is at least its held-out {score.error:.3g}."
        return Evidence(least_deviation=score.error, note=note)
    is_recorded = not np.isnan(overlap.held_out_ratios).all() and not may_split_studies(equation, tests, overlap)
    ratios = overlap.held_out_ratios if is_recorded else _derived_again(equation, tests, overlap.seen, mapping, context)
    note = f"The equation was fitted to {count} of these tests, so the scatter is at least that of its held-out folds."
    return Evidence(ratios, note=note)


def may_split_studies(equation: Equation, tests: TestData, overlap: Overlap) -> bool:
    """Return whether the folds that scored an equation split any study, as the studies are named now."""
    score, is_known = equation.origin.fit.score if equation.origin.fit else None, overlap.folds >= 0
    if tests.studies is None or score is None:
        return False
    if not is_known.any():
        return score.on != unseen(tests)
    counts = pd.crosstab(tests.studies[is_known], overlap.folds[is_known])
    return bool(1 - counts.max(axis=1).sum() / is_known.sum() > _MOST_STRAYS)


def _is_its_whole_table(equation: Equation, tests: TestData, mapping: Mapping[str, str]) -> bool:
    """Return whether these are exactly the fitted tests, by the single fingerprint in format 1 (all tests, in order)."""
    try:
        columns = restate(tests.filled_table, str(tests.target.name), mapping, *fitted_columns(equation))
    except InputError:
        return False
    rows = columns.notna().all(axis=1).to_numpy()
    target, studies = columns.pop(columns.columns[-1])[rows], None if tests.citations is None else tests.citations[rows]
    sample = make_sample(columns[rows], target, studies, np.ones(rows.sum()))
    return equation.origin.fit is not None and sample.fingerprint == equation.origin.fit.data_sha256


def _derived_again(
    equation: Equation, tests: TestData, seen: np.ndarray, mapping: Mapping[str, str], context: RunContext
) -> np.ndarray:
    result, variables = fitted_columns(equation)
    try:
        columns = restate(tests.filled_table, str(tests.target.name), mapping, result, variables)
    except InputError as error:
        raise InputError(f"The equation must be derived again from these tests, but there is {error}.") from None
    rows = seen & columns.notna().all(axis=1).to_numpy()
    own, columns = tests.keeping(rows, ""), columns[rows].reset_index(drop=True)
    target = columns.pop(result.header)
    folds = _same_folds(equation, own, columns)
    context.listener.begin("Predicting held-out studies", len(set(folds)))
    how = {
        "imputer": own.imputer,
        "weights": own.weights,
        "n_jobs": context.workers,
        "on_fold": context.listener.advance,
    }
    again = cross_predict(recorded_model(equation), own.with_gaps(columns), target, folds, own.studies, **how)
    ratios = np.full(len(rows), np.nan)
    with np.errstate(all="ignore"):
        ratios[rows] = np.nan_to_num(target / again.predicted, nan=np.inf, posinf=np.inf)
    return ratios


def _same_folds(equation: Equation, tests: TestData, inputs: pd.DataFrame) -> np.ndarray:
    """Return as many folds as the equation was scored on.

    The table's own folds are used, unless their count shows that the equation's folds were drawn at random.
    """
    score = equation.origin.fit and equation.origin.fit.score
    n_folds, seed = (score.folds, score.seed) if score else (DEFAULT_FOLDS, 0)
    is_supplied = tests.folds is not None and (score is None or len(set(tests.folds)) == n_folds)
    supplied = tests.folds if is_supplied else None
    return make_folds(
        inputs, tests.target.to_numpy(), tests.studies, supplied=supplied, n_folds=n_folds, seed=seed
    ).numbers
