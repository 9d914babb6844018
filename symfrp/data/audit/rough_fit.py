"""A rough power-law fit, from which the audit estimates what each test's result should have been.

The fit is robust. It has a factor for each level of a category, and bends in up to two inputs.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # SciPy loads a submodule only when it is used

from symfrp.data.audit.standard_form import sample_of

MOST_REAL = 50.0
"""The greatest plausible factor on a result from a category or a bend."""
MAD_TO_DEVIATION = 1.4826
"""A normal distribution's standard deviation over its median absolute deviation."""
_LARGE = math.log(3)
"""An effect of this size could also be a unit error."""
_ROUNDS = 12
_CAUCHY_WIDTH = 2.4
"""The width of the Cauchy weights, in robust standard deviations.

This keeps 95% of the efficiency of least squares on normal scatter.
"""
_LEAST_DEVIATION = 1e-6
_NO_CHANCE = 1e-4
_MOST_BENDS = 2
_LEAST_SHARE, _FEWEST_HELPED = 0.3, 3
"""A bend must explain this share of the squared residuals, and must fit this many tests better."""
_LEAST_REACH = 0.22
"""One or two studies show a bend only if they reach beyond the others by this share of the input's range."""
_KNOTS = (0.1, 0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True)
class RoughFit:
    """The parts of a rough power-law fit that the audit needs."""

    misses: np.ndarray
    """ln(test / prediction) of every row."""
    deviation: float
    exponents: dict[str, float]
    """The exponents before any bend is added, by header, for the inputs that are always positive."""
    misses_of_the_rest: np.ndarray
    """The residuals without any factor or bend that only one study shows."""
    terms: np.ndarray
    """One column for each input, level and bend that the fit uses."""
    n_unbent: int
    """How many of those columns come before the bends."""


class _Fit(NamedTuple):
    misses: np.ndarray
    deviation: float
    slopes: np.ndarray


def columns_of(numbers: pd.DataFrame) -> pd.DataFrame:
    """Take the logarithm of each input that varies. An input that reaches zero is left as it is."""
    varying = {header: column for header, column in numbers.items() if column.min() < column.max()}
    return pd.DataFrame({header: np.log(c) if c.min() > 0 else c for header, c in varying.items()}, numbers.index)


def share_explained(extra: np.ndarray, given: np.ndarray, values: np.ndarray) -> float:
    """Return the share of the variance left by `given` that `extra` explains; 0 if chance could explain as much."""

    def solve(columns: np.ndarray) -> tuple[float, int]:
        design = _standardised(columns, np.arange(len(values)))
        solution, _, rank, _ = np.linalg.lstsq(design, values, rcond=1e-8)
        return float(np.sum((values - design @ solution) ** 2)), int(rank)

    (before, rank_before), (after, rank) = solve(given), solve(np.column_stack([given, extra]))
    if rank == rank_before or rank >= len(values) or before < len(values) * _LEAST_DEVIATION**2:
        return 0.0
    left = min(after / before, 1.0)
    chance = scipy.special.betainc((len(values) - rank) / 2, (rank - rank_before) / 2, left)  # the F test
    return round(1 - left, 9) if chance < _NO_CHANCE else 0.0


def can_be_real(miss: float, rows: np.ndarray, studies: np.ndarray | None) -> bool:
    """Return whether an input could plausibly change these results by `miss`, which is a logarithm.

    A unit error belongs to one study. So one study alone may show a large loss, but never a large gain.
    """
    return bool(abs(miss) < math.log(MOST_REAL) and (miss < _LARGE or not _is_one_study(rows, studies)))


def _is_one_study(rows: np.ndarray, studies: np.ndarray | None) -> bool:
    """Return whether the rows come from one study. If no studies are named, each test counts as a study."""
    return (rows.sum() if studies is None else len(set(studies[rows]))) == 1


def fit_rough_law(
    inputs: pd.DataFrame,
    target: pd.Series,
    studies: np.ndarray | None = None,
    trusted: np.ndarray | None = None,
    may_bend: bool = True,
) -> RoughFit | None:
    """Fit the rough power law to the `trusted` rows.

    Return None if the results are not all positive, or the rows are too few.
    """
    numbers = inputs.select_dtypes("number").dropna(axis=1)
    columns = columns_of(numbers)
    rows = np.arange(len(target)) if trusted is None else np.flatnonzero(trusted)
    if not (target > 0).all() or len(rows) < 3 * (columns.shape[1] + 1):
        return None
    rows = rows[sample_of(pd.concat([inputs, target], axis=1).iloc[rows])]
    fitter = _Fitter(columns, np.log(target.to_numpy()), rows, studies)
    for _, column in inputs.select_dtypes("category").items():
        fitter.add_levels(column)
    slopes = dict(zip(columns.columns, fitter.fit.slopes.tolist(), strict=False))
    n_unbent = fitter.terms.shape[1]
    for _ in range(_MOST_BENDS if may_bend else 0):
        if not fitter.add_bend():
            break
    exponents = {header: slope for header, slope in slopes.items() if numbers[header].min() > 0}
    return RoughFit(
        fitter.fit.misses,
        fitter.fit.deviation,
        exponents,
        fitter.fit.misses + fitter.of_one_study,
        fitter.terms,
        n_unbent,
    )


class _Fitter:
    """A fit that starts from a power law, and adds the terms that are plausible."""

    def __init__(self, columns: pd.DataFrame, logs: np.ndarray, rows: np.ndarray, studies: np.ndarray | None) -> None:
        self.unbent = {header: column.to_numpy() for header, column in columns.items()}
        self.terms, self.logs, self.rows, self.studies = columns.to_numpy(dtype=float), logs, rows, studies
        self.fit = _robust_fit(self.terms, logs, rows)
        self.of_one_study = np.zeros(len(logs))
        """The part of each prediction that depends on one study alone."""

    def add_levels(self, column: pd.Series) -> None:
        """Add a factor for each level, relative to the commonest level, unless that factor is implausible."""
        codes = column.cat.codes.to_numpy()
        present, counts = np.unique(codes[self.rows], return_counts=True)
        members = [codes == code for code in np.delete(present, counts.argmax())]
        while members and self._has_room_for(len(members)):
            terms = np.column_stack([self.terms, *members])
            fit = _robust_fit(terms, self.logs, self.rows)
            levels = list(zip(fit.slopes[-len(members) :].tolist(), members, strict=True))
            members = [rows for change, rows in levels if can_be_real(change, rows, self.studies)]
            if len(members) == len(levels):
                self.of_one_study += sum(change * rows for change, rows in levels if _is_one_study(rows, self.studies))
                self.terms, self.fit = terms, fit
                return

    def add_bend(self) -> bool:
        """Add a bend in the input that explains most of the residuals, and return whether one was added."""
        fitted = self.terms[self.rows]
        shares = {
            header: share_explained(_hinges(values[self.rows], values[self.rows]), fitted, self.logs[self.rows])
            for header, values in self.unbent.items()
        }
        header = max(shares, key=shares.__getitem__, default=None)
        if header is None or shares[header] < _LEAST_SHARE:
            return False
        values = self.unbent.pop(header)
        hinges = _hinges(values, values[self.rows])
        if not self._has_room_for(hinges.shape[1]):
            return False
        terms = np.column_stack([self.terms, hinges])
        fit = _robust_fit(terms, self.logs, self.rows)
        change, gains = self.fit.misses - fit.misses, np.zeros(len(values))
        gains[self.rows] = (np.abs(self.fit.misses) - np.abs(fit.misses))[self.rows]
        is_helped = gains > gains.max() / 2
        # Tests that move the other way gain only because these tests no longer tilt the straight fit.
        shown_by = is_helped & (change * change[gains.argmax()] > 0)
        if is_helped.sum() < _FEWEST_HELPED or not self._can_bend(values, shown_by, change[shown_by].mean()):
            return False
        if _is_one_study(shown_by, self.studies):
            self.of_one_study += change
        self.terms, self.fit = terms, fit
        return True

    def _can_bend(self, values: np.ndarray, rows: np.ndarray, change: float) -> bool:
        """Return whether a bend may change these results so much.

        A local dip or peak that fits one or two studies is not a bend.
        """
        if not can_be_real(change, rows, self.studies):
            return False
        if abs(change) < _LARGE / 2 or self.studies is None or len(own := set(self.studies[rows])) > 2:
            return True
        fitted = values[self.rows]
        others = fitted[~pd.Series(self.studies[self.rows]).isin(own).to_numpy()]
        reach = max(values[rows].max() - others.max(initial=-np.inf), others.min(initial=np.inf) - values[rows].min())
        return bool(reach > _LEAST_REACH * np.ptp(fitted))

    def _has_room_for(self, n_terms: int) -> bool:
        return len(self.rows) >= 3 * (self.terms.shape[1] + n_terms + 1)


def _hinges(values: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """Make the terms of a broken line, with knots at quantiles of the fitted values and beside their widest gap."""
    distinct = np.unique(fitted)
    if len(distinct) < 3:
        return np.empty((len(values), 0))
    widest = int((np.diff(distinct) / np.ptp(distinct)).round(6).argmax())
    knots = np.union1d(np.quantile(fitted, _KNOTS, method="lower"), distinct[widest : widest + 2])
    return np.maximum(values[:, None] - knots[(knots > distinct[0]) & (knots < distinct[-1])], 0)


def _spreads(columns: np.ndarray) -> np.ndarray:
    """Return each column's standard deviation. It is infinite for a constant column, which then has no effect."""
    return np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), np.inf)


def _standardised(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(columns)), (columns - columns[rows].mean(axis=0)) / _spreads(columns[rows])])


def _robust_fit(terms: np.ndarray, logs: np.ndarray, rows: np.ndarray) -> _Fit:
    design = _standardised(terms, rows)
    fitted, wanted, roots = design[rows], logs[rows], np.ones(len(rows))
    for _ in range(_ROUNDS):
        solution = np.linalg.lstsq(fitted * roots[:, None], wanted * roots, rcond=1e-8)[0]
        misses = wanted - fitted @ solution
        deviation = max(MAD_TO_DEVIATION * float(np.median(np.abs(misses))), _LEAST_DEVIATION)
        roots = 1 / np.hypot(1, misses / (_CAUCHY_WIDTH * deviation))
    return _Fit(logs - design @ solution, deviation, solution[1:] / _spreads(terms[rows]))
