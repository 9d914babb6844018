"""Tests that fall into two regimes, each with its own law or its own scatter."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import levels_in, split_header
from symfrp.data import TestData
from symfrp.data.audit.findings import Finding
from symfrp.data.audit.rough_fit import columns_of
from symfrp.data.audit.standard_form import by_name, in_standard_form, sample_of
from symfrp.data.shaping import rows_that_meet
from symfrp.errors import InputError, counted, setting

_FOLDS = 5
_LEAST_SHARE, _FEWEST_STUDIES, _TESTS_A_TERM = 0.15, 5, 5
"""The least size of each part: its share of the tests, its studies, and its tests per term."""
_LEAST_GAIN = 0.1
"""The share by which the parts' errors must be lower than one law's, as a geometric mean over the tests."""
_LEAST_DEVIATIONS = 2.5
"""The least gain, in its own standard deviations."""
_ROUND = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8])
_FEWEST_CUTS = 3
_SHRINKING = 1.0
"""A part's fit is shrunk toward the fit to all the tests, with the weight of this many tests."""
_MOST_LEVELS = 8


class _Cut(NamedTuple):
    header: str
    conditions: tuple[str, str]
    rows: np.ndarray
    """A mask of the tests that meet the first condition."""


class _ScoredCut(NamedTuple):
    gain: float
    cut: _Cut
    errors: tuple[float, float]
    is_clear: bool
    """Whether the gain is large, and is seen in many studies."""


def regime_findings(tests: TestData) -> list[Finding]:
    """Find the round value of an input, or the level of a category, that splits the tests best.

    At most one finding is returned.
    """
    if not len(tests.rows) or not (tests.target > 0).all():
        return []
    inputs = in_standard_form(tests.inputs[by_name(tests.inputs.columns)], tests.table).dropna(axis=1)
    some = sample_of(pd.concat([inputs, tests.target], axis=1))
    laws = _Laws(
        inputs.iloc[some], tests.target.to_numpy()[some], None if tests.studies is None else tests.studies[some]
    )
    cuts = [cut for cut in _cuts(tests) if laws.can_fit(cut.rows[some]) and laws.can_fit(~cut.rows[some])]
    if not cuts or _error(whole := laws.misses(np.ones(len(some), dtype=bool))) < 1e-6:
        return []
    scored = [_score_cut(laws, cut, cut.rows[some], whole) for cut in cuts]
    clear = {each.cut.header for each in scored if each.is_clear}
    best = max((each for each in scored if each.cut.header in clear), key=lambda each: each.gain, default=None)
    return [_finding(tests, best, _error(whole))] if best and _can_be_typed(tests, best.cut) else []


def _error(misses: np.ndarray) -> float:
    return max(math.sqrt(np.mean(misses**2)), 1e-12)


def _score_cut(laws: "_Laws", cut: _Cut, rows: np.ndarray, whole: np.ndarray) -> _ScoredCut:
    """Compare two laws, each with its own scatter, with one law. The measure is the likelihood of each unseen test."""
    gains, errors = math.log(_error(whole)) + (whole / _error(whole)) ** 2 / 2, []
    for part in (rows, ~rows):
        errors.append(_error(misses := laws.misses(part)))
        gains[part] -= math.log(errors[-1]) + (misses / errors[-1]) ** 2 / 2
    gain = round(-math.expm1(-gains.mean()), 9)
    # The tests of one study gain or lose together, so each study counts as one observation.
    spread = np.linalg.norm(np.bincount(laws.blocks, gains - gains.mean()))
    return _ScoredCut(
        gain, cut, (errors[0], errors[1]), gain >= _LEAST_GAIN and gains.sum() > _LEAST_DEVIATIONS * spread
    )


def _finding(tests: TestData, best: _ScoredCut, whole: float) -> Finding:
    parts = zip(best.errors, best.cut.conditions, (best.cut.rows, ~best.cut.rows), strict=True)
    (error, condition, rows), (other_error, _, others) = sorted(parts, key=lambda part: part[0])
    on = "unseen studies" if tests.group else "held-out tests"
    text = (
        f"The tests seem to mix two kinds of behaviour. One power law has a log error of {whole:.2f} on {on}. "
        f"Fitted to each part alone, it has {error:.2f} on the {counted(int(rows.sum()), 'test')} with {condition}, and "
        f"{other_error:.2f} on the other {others.sum()}. "
        "The split was chosen using these same tests, so the real improvement may be smaller. "
        f"To keep the first part, add {setting('where', condition)}."
    )
    other_rows = tuple(np.array(tests.rows, dtype=object)[others])
    return Finding("listed", text, best.cut.header, other_rows, is_of_screening=True, needs_review=False)


def _can_be_typed(tests: TestData, cut: _Cut) -> bool:
    """Return whether `where` would read the condition as it is meant. An unusual header or level can prevent that."""
    try:
        return np.array_equal(rows_that_meet(tests.table, cut.conditions[0], {})[0], cut.rows)
    except InputError:
        return False


def _cuts(tests: TestData) -> Iterator[_Cut]:
    modes = [header for header, kind in tests.kinds.items() if kind.is_a("failure mode")]
    for header in by_name({*tests.inputs.columns, *modes}):
        name = split_header(header)[0]
        if header in tests.inputs and tests.unfilled[header].dtype == float:
            values = tests.unfilled[header].to_numpy()
            for value in () if np.isnan(values).any() else _round_values(values):
                signs = (">=", "<") if value else (">", "<=")
                conditions = f"{name} {signs[0]} {value:g}", f"{name} {signs[1]} {value:g}"
                yield _Cut(header, conditions, values >= value if value else values > 0)
        elif not pd.isna(levels := levels_in(tests.table[header], strict=False)).any():
            for level in sorted(pd.Series(levels).value_counts().index[:_MOST_LEVELS]):
                yield _Cut(header, (f"{name} == {level}", f"{name} != {level}"), levels == level)


def _round_values(values: np.ndarray) -> list[float]:
    """List the round numbers in the middle of the values. A narrow range gets numbers of two figures."""
    low, high = np.quantile(values, [_LEAST_SHARE, 1 - _LEAST_SHARE])
    if high <= 0:
        return []
    least = values[values > 0].min() if low <= 0 else low
    powers = 10.0 ** np.arange(math.floor(math.log10(least)), math.floor(math.log10(high)) + 1)
    found = [float(f"{value:.2g}") for value in np.outer(powers, _ROUND).ravel()]
    if len(found := [value for value in found if least < value <= high]) < _FEWEST_CUTS:
        found += [float(f"{value:.2g}") for value in np.linspace(least, high, 5)]
    return list(dict.fromkeys([*([0.0] if low <= 0 else []), *found]))


class _Laws:
    """Power laws that are fitted to a part of the tests, and scored on held-out studies of that part."""

    def __init__(self, inputs: pd.DataFrame, results: np.ndarray, studies: np.ndarray | None) -> None:
        categories = inputs.select_dtypes("category")
        levels = [pd.get_dummies(column).to_numpy(dtype=float) for _, column in categories.items()]
        columns = np.column_stack([columns_of(inputs.select_dtypes("number")).to_numpy(dtype=float), *levels])
        columns = columns[:, np.ptp(columns, axis=0) > 0]
        self.design = np.column_stack([np.ones(len(results)), (columns - columns.mean(axis=0)) / columns.std(axis=0)])
        self.logs = np.log(results)
        # With no studies, replicates stay together. They are sorted by content, so the order of rows does not matter.
        blocks = (
            np.unique(self.design.round(9), axis=0, return_inverse=True)[1]
            if studies is None
            else pd.factorize(studies, sort=True)[0]
        )
        self.blocks, self.folds = blocks.ravel(), blocks.ravel() % _FOLDS
        self.pull = _SHRINKING * np.eye(self.design.shape[1])
        self.common = [self._fit(self.folds != fold, np.zeros(len(self.pull)), 1e-6) for fold in range(_FOLDS)]

    def can_fit(self, rows: np.ndarray) -> bool:
        """Return whether these tests are enough for a law of their own."""
        is_large = rows.sum() >= max(_LEAST_SHARE * len(rows), _TESTS_A_TERM * len(self.pull))
        return is_large and len(np.unique(self.blocks[rows])) >= _FEWEST_STUDIES

    def misses(self, rows: np.ndarray) -> np.ndarray:
        """Return ln(test / prediction) for these tests, each from a law that is fitted to their other folds."""
        misses = self.logs.copy()
        for fold, common in enumerate(self.common):
            held = rows & (self.folds == fold)
            misses[held] -= self.design[held] @ self._fit(rows & ~held, common)
        return misses[rows]

    def _fit(self, rows: np.ndarray, start: np.ndarray, weight: float = 1.0) -> np.ndarray:
        design = self.design[rows]
        misses = self.logs[rows] - design @ start
        return start + np.linalg.solve(design.T @ design + weight * self.pull, design.T @ misses)
