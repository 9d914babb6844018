"""Columns that leak the result: the result in another form, or a value calculated from it."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import split_header, unit_of
from symfrp.data.audit.rough_fit import MAD_TO_DEVIATION, columns_of, fit_rough_law, share_explained
from symfrp.data.audit.standard_form import sample_of
from symfrp.units import measure

Certainty = Literal["certain", "likely", "possible"]

_PERFECT, _SUSPICIOUS = 0.999, 0.98
"""Rank correlations with the result."""
_FEWEST_VALUES = 10
_MANY_VALUES = 30
"""With this many values of a real cause, scatter reverses the order of some results."""
_EXACT = 0.006
"""Real tests scatter by more than this. Rounding alone leaves less."""


class Leak(NamedTuple):
    """A column that may leak the result."""

    header: str
    certainty: Certainty
    partners: tuple[str, ...] = ()
    """The inputs with which the column gives the result exactly; none if it does so alone."""
    correlation: float = 1.0


def single_leaks(numbers: pd.DataFrame, target: pd.Series, has_studies: bool) -> list[Leak]:
    """Find the columns that rank the results almost perfectly.

    A strong cause does that too, such as a bar's diameter, but it leaves scatter. A leak is certain only if it leaves
    none in the tests of several studies, and the other inputs explain the results as well.
    """
    numbers, target = _sampled(numbers, target)
    varying = [header for header, column in numbers.items() if column.nunique() >= _FEWEST_VALUES]
    if target.nunique() < _FEWEST_VALUES or not varying:
        return []
    agreement = numbers[varying].corrwith(target, method="spearman").abs()
    perfect = list(agreement.index[agreement > _PERFECT])
    others = columns_of(numbers.drop(columns=perfect).dropna(axis=1)).to_numpy(dtype=float)
    is_explained = bool(perfect) and share_explained(others, others[:, :0], target.rank().to_numpy()) > 0

    def certainty(header: str) -> Certainty:
        if header not in perfect:
            return "possible"
        values, results = (each[numbers[header].notna()].to_numpy() for each in (numbers[header], target))
        is_exact, keeps_order = _scatter(values, results) < _EXACT, _keeps_order(values, results)
        if not is_explained:  # it may be the one cause in an exact law
            has_sign = (has_studies and numbers.shape[1] > 1) or _repeats_name(header, str(target.name))
            return "likely" if is_exact and has_sign else "possible"
        has_many = len(np.unique(values)) >= _MANY_VALUES
        if is_exact and keeps_order and has_many and has_studies:
            return "certain"
        is_likely = is_exact or (keeps_order and has_many) or _have_one_dimension(numbers[header], target)
        return "likely" if is_likely else "possible"

    return [Leak(header, certainty(header), (), value) for header, value in agreement[agreement > _SUSPICIOUS].items()]


def product_leak(numbers: pd.DataFrame, target: pd.Series, has_studies: bool) -> Leak | None:
    """Find a column that with a few others multiplies out to the result, as a stress V / (b * d) does with b and d.

    An exact law does that too. But its data do not come from several studies, and other inputs do not explain its
    variables.
    """
    numbers, target = _sampled(numbers, target)
    law = fit_rough_law(numbers, target, may_bend=False)
    if law is None or law.deviation > _EXACT:
        return None
    columns, logs = columns_of(numbers), np.log(target.to_numpy())
    # A column is a factor only if its effect on the result is clearly larger than the residuals of the fit.
    factors = [h for h, power in law.exponents.items() if abs(power) * columns[h].std() > 3 * law.deviation]
    if len(factors) < 2:
        return None
    others = columns.drop(columns=factors).to_numpy(dtype=float)
    shares = {h: share_explained(others, columns[factors].drop(columns=h).to_numpy(), logs) for h in factors}
    # Among equally likely columns, a calculated one has the most distinct values.
    header = max(factors, key=lambda each: (round(shares[each], 1), numbers[each].nunique()))
    certainty: Certainty = "certain" if shares[header] > 0 else "likely" if has_studies else "possible"
    return Leak(header, certainty, tuple(each for each in factors if each != header))


def _sampled(numbers: pd.DataFrame, target: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
    rows = sample_of(pd.concat([numbers, target], axis=1))
    return numbers.iloc[rows], target.iloc[rows]


def _keeps_order(values: np.ndarray, results: np.ndarray) -> bool:
    """Return whether the values only rise, or only fall, with the results. Rounding makes ties, but reverses nothing."""
    return any((np.diff(signed[np.lexsort([signed, results])]) >= 0).all() for signed in (values, -values))


def _scatter(values: np.ndarray, results: np.ndarray) -> float:
    """Return the relative scatter of the results about the usual transformation that comes nearest to the values."""
    if results.min() <= 0:
        return _deviation(values, results, np.abs(results).mean())
    logs = np.log(results)
    # A small relative change of a result changes its power by that share of the power, times the exponent.
    scatters = [_deviation(values, results**power, abs(power) * results**power) for power in (1, 0.5, 2, -1)]
    scatters += [_deviation(each, logs, 1.0) for each in (values, *([np.log(values)] if values.min() > 0 else []))]
    return min(scatters)


def _deviation(values: np.ndarray, wanted: np.ndarray, scale: np.ndarray | float) -> float:
    """Return the robust deviation of `wanted` from a straight line in the values, as a share of `scale`."""
    design = np.column_stack([np.ones(len(values)), (values - values.mean()) / values.std()]) / np.reshape(
        scale, (-1, 1)
    )
    misses = wanted / scale - design @ np.linalg.lstsq(design, wanted / scale, rcond=None)[0]
    return MAD_TO_DEVIATION * float(np.median(np.abs(misses)))


def _repeats_name(header: str, target: str) -> bool:
    """Return whether the header ends with the target's name, as `ln(V)` and `V (kip)` do with `V (kN)`."""
    name = split_header(target)[0]
    return header.removesuffix(")").endswith(name) or split_header(header)[0].removesuffix(")").endswith(name)


def _have_one_dimension(*columns: pd.Series) -> bool:
    first, second = (measure(unit) if (unit := unit_of(each, str(each.name))) else None for each in columns)
    return bool(first and second and first.dimension == second.dimension)
