"""Entry errors: values that are in another unit, or have lost their decimal mark."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import unit_of
from symfrp.data.audit.rough_fit import MOST_REAL, RoughFit, can_be_real, fit_rough_law
from symfrp.units import conversion, is_same_unit, spans_decades, usual_units

# Tested values are often exactly 2, 5 or 8 times apart. These limits avoid such numbers, so rounding cannot decide.
_WIDE_GAP, _SOME_GAP = 8.08, 1.98
"""Factors between a few values and all the others.

A wide gap is always reported, and a smaller one only if the results disagree.
"""
_FAR_APART = 4.95
"""The least factor between the median of the few values and that of the others."""
_TOO_HIGH, _TOO_LOW = 29.7, 1 / 50.5
"""Factors beyond which an input is an entry error, unless the results confirm it.

Real inputs are more often very small than very large.
"""
_MOST_FEW = 0.45
_STUDY_MISS, _ROW_MISS, _ODD_ROW = 5.0, 30.0, 5.0
"""Factors between a result and the rough fit.

Real studies differ by up to three times, and real tests with defects by far more.
"""
_DEVIATIONS = 4.0
_CLEARLY = math.log(2)
"""A residual, or a difference between two residuals, that is too large to ignore."""


class EntryError(NamedTuple):
    """An entry error: rows in which a column is about `factor` times what it should be."""

    header: str
    rows: np.ndarray
    factor: float
    by_law: bool = False
    """Whether `factor` is relative to the rough power-law fit, rather than to the column's other values."""


class EntryErrors(NamedTuple):
    """What the search for entry errors found."""

    likely: list[EntryError]
    gaps: list[EntryError]
    """Inputs that lie beyond a wide gap, which the results do not contradict."""
    law: RoughFit | None
    """The rough power-law fit, without the values that a gap shows to be entry errors."""


class _Cluster(NamedTuple):
    mistake: EntryError
    is_wide: bool
    is_extreme: bool


def find_entry_errors(inputs: pd.DataFrame, target: pd.Series | None, studies: np.ndarray | None) -> EntryErrors:
    """Find the entry errors in the inputs, which may have empty cells, and in the results."""

    def law_without(mistakes: list[EntryError], may_bend: bool = True) -> RoughFit | None:
        trusted = ~_rows_of(mistakes, len(inputs))
        return None if target is None else fit_rough_law(inputs, target, studies, trusted, may_bend)

    clusters = [each for _, column in inputs.select_dtypes("number").items() for each in _clusters(column)]
    results = [] if target is None else _clusters(target)
    # This fit must extrapolate far beyond the values that it was fitted to, where a bend is meaningless.
    suspects = [each.mistake for each in (*clusters, *results)]
    plain = law_without(suspects, may_bend=False) if suspects else None
    mistakes, gaps = [], []
    for cluster in clusters:
        if _is_input_error(cluster, plain):
            mistakes.append(cluster.mistake)
        elif cluster.is_wide:
            gaps.append(cluster.mistake)
    for mistake in (each.mistake for each in results if _is_result_error(each, plain)):
        # Only a fit that includes these results can show whether a category or a bend explains them.
        others = [each for each in suspects if each is not mistake and each.header == mistake.header]
        can_be = plain and can_be_real(_miss(plain, mistake), mistake.rows, studies)
        wider = law_without([*mistakes, *others]) if can_be else None
        if not (plain and wider and abs(_miss(wider, mistake)) < _CLEARLY and wider.deviation < 2 * plain.deviation):
            mistakes.append(mistake)
    law = law_without(mistakes)
    if law is None or target is None:
        return EntryErrors(mistakes, gaps, None)
    for rows in _missed(law, studies, _rows_of(mistakes, len(inputs))):
        mistakes.append(EntryError(str(target.name), rows, math.exp(np.median(law.misses[rows])), by_law=True))
    return EntryErrors(mistakes, gaps, law)


def odd_rows(law: RoughFit) -> np.ndarray:
    """Mark the tests that are far from the rough fit, though not so far that they must be entry errors."""
    return np.abs(law.misses_of_the_rest) > max(math.log(_ODD_ROW), _DEVIATIONS * law.deviation)


def likely_unit(factor: float, unit: str, within: float = 3.0) -> str | None:
    """Find the usual unit that would account for values that are `factor` times what they should be."""
    misses = {other: abs(math.log(factor * conversion(other, unit).factor)) for other in usual_units(unit)}
    nearest = min(misses, key=misses.__getitem__, default=None)
    return nearest if nearest and misses[nearest] < math.log(within) and not is_same_unit(nearest, unit) else None


def unit_of_low_results(mistake: EntryError, unit: str, found: EntryErrors) -> str | None:
    """Find a unit that would raise these results, but only if there is more evidence than their being low.

    The converted results must agree with the rough fit. Also, an input must have an entry error in the same tests,
    or the results must be too low for any real test.
    """
    if found.law is None:
        return None
    inputs = [each for each in found.likely if each.header != mistake.header and each.rows[mistake.rows].all()]
    corrections = sum(found.law.exponents.get(each.header, 0.0) * math.log(each.factor) for each in inputs)
    factor = math.exp(_miss(found.law, mistake) + corrections)
    has_support = bool(inputs) or factor < 1 / MOST_REAL
    return likely_unit(factor, unit, within=1.5) if has_support and factor < 1 else None


def _rows_of(mistakes: list[EntryError], n_rows: int) -> np.ndarray:
    return np.any([np.zeros(n_rows, dtype=bool), *(mistake.rows for mistake in mistakes)], axis=0)


def _miss(law: RoughFit, mistake: EntryError) -> float:
    return float(np.median(law.misses[mistake.rows]))


def _clusters(column: pd.Series) -> list[_Cluster]:
    """Find the few highest values, and the few lowest, where a gap separates them from the others."""
    values, unit = column.to_numpy(dtype=float), unit_of(column, str(column.name))
    sizes = np.log(np.unique(values[values > 0]))
    steps = np.diff(sizes)
    if len(steps) < 2 or steps.max() < math.log(_SOME_GAP):
        return []
    found: list[_Cluster] = []
    # A quantity that can be zero can also be very small. But a ratio may mix fractions with percentages.
    can_be_tiny = (values <= 0).any() and "%" not in usual_units(unit)
    for place in np.argsort(-steps.round(3), kind="stable")[:2]:
        above = values > math.exp(sizes[place] + steps[place] / 2)
        below = (values > 0) & ~above
        few, many = (above, below) if above.sum() < below.sum() else (below, above)
        factor = float(np.median(values[few]) / np.median(values[many]))
        if steps[place] < math.log(_SOME_GAP) or abs(math.log(factor)) < math.log(_FAR_APART):
            continue
        if few.sum() > _MOST_FEW * (values > 0).sum() or (factor < 1 and can_be_tiny):
            continue
        # Times and cycles are tested in powers of ten. So may be any quantity whose other steps are as wide.
        usual_step = np.quantile(np.delete(steps, place), 0.75)
        is_wide = steps[place] > max(math.log(_WIDE_GAP) * (2 if spans_decades(unit) else 1), 2.01 * usual_step)
        is_extreme = is_wide and not _TOO_LOW < factor < _TOO_HIGH
        if not any((each.mistake.rows & few).any() for each in found):
            found.append(_Cluster(EntryError(str(column.name), few, factor), is_wide, is_extreme))
    return found


def _gain(law: RoughFit, mistake: EntryError, power: float) -> float:
    """Return how much nearer to the rough fit the tests would be if the values were corrected."""
    miss = _miss(law, mistake)
    return abs(miss) - abs(miss + power * math.log(mistake.factor))


def _is_input_error(cluster: _Cluster, law: RoughFit | None) -> bool:
    mistake = cluster.mistake
    if law is None:
        return cluster.is_wide if mistake.factor > 1 else cluster.is_extreme
    miss, gain = _miss(law, mistake), _gain(law, mistake, law.exponents.get(mistake.header, 0.0))
    if cluster.is_extreme:
        is_confirmed = gain < -max(_CLEARLY, _DEVIATIONS * law.deviation) and not _is_far(miss, law, _STUDY_MISS)
        return not is_confirmed
    return gain > _CLEARLY and _is_far(miss, law, 2 if cluster.is_wide else _STUDY_MISS)


def _is_result_error(cluster: _Cluster, law: RoughFit | None) -> bool:
    mistake = cluster.mistake
    if law is None:
        return cluster.is_wide
    is_far, gain = _is_far(_miss(law, mistake), law, _STUDY_MISS), _gain(law, mistake, -1.0)
    return (gain > -_CLEARLY or is_far) if cluster.is_wide else (gain > _CLEARLY and is_far and mistake.factor > 1)


def _is_far(miss: float, law: RoughFit, factor: float) -> bool:
    return abs(miss) > max(math.log(factor), _DEVIATIONS * law.deviation)


def _missed(law: RoughFit, studies: np.ndarray | None, named: np.ndarray) -> list[np.ndarray]:
    """Find whole studies, and then single tests, that are far from the rough fit and that no column explains."""
    misses, found = pd.Series(law.misses).mask(named), []
    if studies is not None:
        by_study = misses.groupby(studies).agg(["median", "count"])
        far = [name for name, miss, count in by_study.itertuples() if count > 1 and _is_far(miss, law, _STUDY_MISS)]
        found = [(studies == name) & ~named for name in far]
        misses = misses.mask(np.isin(studies, far))
    limit = max(math.log(_ROW_MISS), 1.5 * _DEVIATIONS * law.deviation)
    return [*found, *(rows for rows in ((misses > limit).to_numpy(), (misses < -limit).to_numpy()) if rows.any())]
