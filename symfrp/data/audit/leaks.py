"""Columns that give the result away: the result again in another form, or something worked out from it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # which loads a part only when it is used

from symfrp.algebra.naming import name_key
from symfrp.columns import split_header
from symfrp.data.audit.rough_law import columns_of, fit_rough_law

_PERFECT, _SUSPICIOUS = 0.999, 0.98
"""Rank correlations with the result."""
_FEWEST_VALUES = 10
_EXACT = 0.006
"""Real tests scatter by more than this. Rounding alone leaves less."""
_NO_CHANCE = 1e-4
_MOST_ROWS = 5_000
_TRANSFORMS = ("ln", "log", "log10", "lg", "sqrt", "1/")


class Leak(NamedTuple):
    """`partners` are the inputs with which the column gives the result exactly; none if it does so alone."""

    header: str
    is_certain: bool
    partners: tuple[str, ...] = ()
    correlation: float = 1.0


def single_leaks(numbers: pd.DataFrame, target: pd.Series) -> list[Leak]:
    """Columns that rank the results all but perfectly.

    That is certain to be a leak if the column is named after the result, or if the other inputs explain the result
    too. Otherwise it may be the one cause in an exact law.
    """
    numbers, target = _sampled(numbers), _sampled(target)
    varying = [header for header, column in numbers.items() if column.nunique() >= _FEWEST_VALUES]
    if target.nunique() < _FEWEST_VALUES or not varying:
        return []
    agreement = numbers[varying].corrwith(target, method="spearman").abs()
    perfect = list(agreement.index[agreement > _PERFECT])
    others = numbers.drop(columns=perfect).dropna(axis=1)
    is_explained = bool(perfect) and _explains(columns_of(others), pd.DataFrame(index=others.index), target.rank()) > 0
    return [
        Leak(header, header in perfect and (is_explained or _is_named_after(header, str(target.name))), (), value)
        for header, value in agreement[agreement > _SUSPICIOUS].items()
    ]


def product_leak(numbers: pd.DataFrame, target: pd.Series) -> Leak | None:
    """A column that with a few others multiplies out to the result, as a stress V / (b * d) does with b and d.

    It is certain to be a leak if further inputs explain that column, which they would not in an exact law.
    """
    numbers, target = _sampled(numbers), _sampled(target)
    law = fit_rough_law(numbers, target)
    if law is None or law.deviation > _EXACT:
        return None
    columns, logs = columns_of(numbers), np.log(target)
    # A column is a factor only if it moves the result by clearly more than the law misses it.
    noise = 3 * max(law.deviation, 1e-6)
    factors = [header for header, power in law.exponents.items() if abs(power) * columns[header].std() > noise]
    if len(factors) < 2:
        return None
    others = columns.drop(columns=factors)
    shares = {header: _explains(others, columns[factors].drop(columns=header), logs) for header in factors}
    # Of equally likely ones, a column that was worked out has the most distinct values.
    header = max(factors, key=lambda each: (round(shares[each], 1), numbers[each].nunique()))
    return Leak(header, shares[header] > 0, tuple(each for each in factors if each != header))


def _sampled(rows: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    return rows.iloc[:: 1 + len(rows) // _MOST_ROWS]


def _is_named_after(header: str, target: str) -> bool:
    own, result = (
        "".join(filter(str.isalnum, name_key(each).casefold())) for each in (header, split_header(target)[0])
    )
    name = name_key(split_header(header)[0]).casefold()
    return name == result or any(own.startswith(transform.rstrip("/") + result) for transform in _TRANSFORMS)


def _explains(extra: pd.DataFrame, given: pd.DataFrame, values: pd.Series) -> float:
    """The share of what `given` leaves of the values that `extra` accounts for; 0 if chance could do as much."""

    def squares(columns: pd.DataFrame) -> float:
        design = np.column_stack([np.ones(len(values)), (columns - columns.mean()) / columns.std()])
        return float(np.sum((values - design @ np.linalg.lstsq(design, values, rcond=1e-8)[0]) ** 2))

    freedom, before = len(values) - extra.shape[1] - given.shape[1] - 1, squares(given)
    if not extra.shape[1] or freedom < 1 or before < 1e-12:
        return 0.0
    left = min(squares(pd.concat([given, extra], axis=1)) / before, 1.0)
    chance = scipy.special.betainc(freedom / 2, extra.shape[1] / 2, left)  # the F test
    return 1 - left if chance < _NO_CHANCE else 0.0
