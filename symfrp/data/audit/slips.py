"""Values that are in another unit, or have lost their decimal mark."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import unit_of
from symfrp.data.audit.rough_law import RoughLaw, fit_rough_law
from symfrp.units import conversion, is_same_unit, spans_decades, usual_units

_WIDE_GAP, _SOME_GAP = 8.0, 2.0
"""Factors between a few values and all the others. A wide gap is suspect alone; a lesser one if the results disagree."""
_FAR_APART = 5.0
"""The least factor between the middles of the few and of the others."""
_MOST_FEW = 0.45
_STUDY_MISS, _ROW_MISS, _ODD_ROW = 5.0, 30.0, 5.0
"""Factors by which the rough law misses. Real studies are up to three times off, and real tests with defects far more."""
_DEVIATIONS = 4.0
_VOUCHED = math.log(2)
"""By how much better the results must agree with the values as they are than as corrected."""


class Slip(NamedTuple):
    """Rows in which a column is about `factor` times what it should be."""

    header: str
    rows: np.ndarray
    factor: float
    by_law: bool = False
    """Whether that is against the rough law, rather than against the column's other values."""


class _Cluster(NamedTuple):
    slip: Slip
    is_wide: bool


def find_slips(numbers: pd.DataFrame, target: pd.Series | None, studies: np.ndarray | None) -> list[Slip]:
    """`numbers` are the numeric inputs, which may have gaps."""
    columns = numbers if target is None else numbers.assign(**{str(target.name): target})
    clusters = [each for header in columns for each in _clusters(columns[header], unit_of(numbers, header))]
    suspect = np.any([np.zeros(len(numbers), dtype=bool), *(each.slip.rows for each in clusters)], axis=0)
    law = None if target is None else fit_rough_law(numbers.dropna(axis=1), target, ~suspect)
    slips = [each.slip for each in clusters if _is_a_slip(each, law, target)]
    if law is None or target is None:
        return slips
    named = np.any([np.zeros(len(numbers), dtype=bool), *(each.rows for each in slips)], axis=0)
    for rows in _missed(law, studies, named):
        slips.append(Slip(str(target.name), rows, math.exp(np.median(law.misses[rows])), by_law=True))
    return slips


def odd_rows(law: RoughLaw) -> np.ndarray:
    """Tests that are far from the rough law, though not so far that they must be slips."""
    return np.abs(law.misses) > max(math.log(_ODD_ROW), _DEVIATIONS * law.deviation)


def likely_unit(slip: Slip, unit: str) -> str | None:
    """The usual unit that would account for the factor."""
    misses = {other: abs(math.log(slip.factor * conversion(other, unit).factor)) for other in usual_units(unit)}
    nearest = min(misses, key=misses.__getitem__, default=None)
    return nearest if nearest and misses[nearest] < math.log(3) and not is_same_unit(nearest, unit) else None


def _clusters(column: pd.Series, unit: str) -> list[_Cluster]:
    """The few highest values, and the few lowest, where a gap parts them from the others."""
    values = column.to_numpy(dtype=float)
    sizes = np.log(np.unique(values[values > 0]))
    steps = np.diff(sizes)
    if len(steps) < 2 or steps.max() < math.log(_SOME_GAP):
        return []
    found: list[_Cluster] = []
    # A quantity that can be absent can also be next to nothing, unless fractions have strayed among its percentages.
    can_be_tiny = (values <= 0).any() and unit != "%"
    for place in np.argsort(-steps)[:2]:
        above = values > math.exp(sizes[place] + steps[place] / 2)
        below = (values > 0) & ~above
        few, many = (above, below) if above.sum() < below.sum() else (below, above)
        factor = float(np.median(values[few]) / np.median(values[many]))
        if steps[place] < math.log(_SOME_GAP) or abs(math.log(factor)) < math.log(_FAR_APART):
            continue
        if few.sum() > _MOST_FEW * (values > 0).sum() or (factor < 1 and can_be_tiny):
            continue
        # Times and cycles are tested in decades, and so may anything be whose other steps are as wide.
        usual_step = np.quantile(np.delete(steps, place), 0.75)
        least = max(math.log(_WIDE_GAP) * (2 if spans_decades(unit) else 1), 2 * usual_step)
        if not any((each.slip.rows & few).any() for each in found):
            found.append(_Cluster(Slip(str(column.name), few, factor), steps[place] > least))
    return found


def _is_a_slip(cluster: _Cluster, law: RoughLaw | None, target: pd.Series | None) -> bool:
    if law is None or target is None:
        return cluster.is_wide
    slip = cluster.slip
    miss = float(np.median(law.misses[slip.rows]))
    power = -1.0 if slip.header == target.name else law.exponents.get(slip.header, 0.0)
    gain = abs(miss) - abs(miss + power * math.log(slip.factor))
    if cluster.is_wide:
        return gain > -_VOUCHED or _is_far(miss, law, _STUDY_MISS)
    return gain > _VOUCHED and _is_far(miss, law, _STUDY_MISS) and (slip.header != target.name or slip.factor > 1)


def _is_far(miss: float, law: RoughLaw, factor: float) -> bool:
    return abs(miss) > max(math.log(factor), _DEVIATIONS * law.deviation)


def _missed(law: RoughLaw, studies: np.ndarray | None, named: np.ndarray) -> list[np.ndarray]:
    """Whole studies, and then single tests, that the law misses by far, and that no column accounts for."""
    misses, found = pd.Series(law.misses).mask(named), []
    if studies is not None:
        by_study = misses.groupby(studies).agg(["median", "count"])
        far = [name for name, miss, count in by_study.itertuples() if count > 1 and _is_far(miss, law, _STUDY_MISS)]
        found = [(studies == name) & ~named for name in far]
        misses = misses.mask(np.isin(studies, far))
    limit = max(math.log(_ROW_MISS), 1.5 * _DEVIATIONS * law.deviation)
    return [*found, *(rows for rows in ((misses > limit).to_numpy(), (misses < -limit).to_numpy()) if rows.any())]
