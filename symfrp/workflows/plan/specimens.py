"""Specimens that can be built: tested ones, scaled as a whole to round sizes, with the materials of another test."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import DEFINED, is_category, unit_of
from symfrp.errors import InputError, quoted, setting
from symfrp.fitting.round_numbers import round_values
from symfrp.glossary import column_kind
from symfrp.units.dimensions import dimension_of, is_same_dimension

Range = tuple[float, float]

_DRAWN = 3000
_MATERIALS = ("strength", "modulus", "stiffness", "bar diameter", "aggregate size", "FRP thickness", "fibre length")
"""The kinds of column that are properties of a product, and so are not scaled with the specimen."""
_LOADS = ("force", "moment", "axial stress", "prestress")
_SCALING = {"mm": 1, "mm^2": 2, "mm^3": 3, "mm^4": 4, "N": 2, "N*mm": 3}
"""The power of the scale with which a quantity in each unit grows, at the same stresses."""


class Limits(NamedTuple):
    """The user's requirements for every specimen, by header."""

    fixed: dict[str, Any]
    bounds: dict[str, Range]


def read_limits(tested: pd.DataFrame, fix: Mapping[str, Any], bound: Mapping[str, str]) -> Limits:
    """Check the settings `fix` and `bound`, whose keys are headers."""
    if unknown := {*fix, *bound} - set(tested):
        raise InputError(f"{quoted(unknown)} is not an input of the plan. Choose from {quoted(tested.columns, 30)}.")
    fixed, bounds = dict[str, Any](), dict[str, Range]()
    for header, value in fix.items():
        if not is_category(tested[header]):
            fixed[header] = _number(value, setting("fix"))
        elif str(value) in (levels := set(tested[header].astype(str))):
            fixed[header] = str(value)
        else:
            raise InputError(f'"{header}" has no level "{value}". It has {quoted(levels)}.')
    for header, text in bound.items():
        low, dots, high = text.partition("..")
        if not dots or is_category(tested[header]) or header in fixed:
            raise InputError(
                f'{setting("bound")} takes a numeric input that is not fixed, with limits such as "150..600".'
            )
        ends = zip((low, high), (-math.inf, math.inf), strict=True)
        least, greatest = (_number(each, setting("bound")) if each.strip() else none for each, none in ends)
        if least > greatest:
            raise InputError(f'The lower limit of "{header}" is above its upper one. Give the lower limit first.')
        bounds[header] = least, greatest
    return Limits(fixed, bounds)


def _number(text: Any, where: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f'{where} needs a number, with a point for any decimals; got "{text}".')
    return value


def size_powers(table: pd.DataFrame, tested: pd.DataFrame) -> dict[str, int]:
    """Return the power of the scale with which each size or load grows. `table` has the columns' units and kinds."""
    powers = {}
    for header in tested.select_dtypes("number").columns.difference(list(table.attrs.get(DEFINED, {})), sort=False):
        dimension = dimension_of(unit_of(table, header))
        power = next((each for unit, each in _SCALING.items() if is_same_dimension(dimension, dimension_of(unit))), 0)
        if power and not _is_one_of(table, header, _MATERIALS):
            powers[header] = power
    return powers


def built(
    table: pd.DataFrame, tested: pd.DataFrame, limits: Limits, reach: Mapping[str, Range], seed: int
) -> pd.DataFrame:
    """Draw specimens. Sizes stay in the tested range, widened to any `reach`, unless the user's limits say otherwise."""
    rng, powers = np.random.default_rng(seed), size_powers(table, tested)
    tested = tested.drop_duplicates().sort_values(
        sorted(tested.columns)
    )  # so that the order of the rows changes nothing
    ranges = _ranges(tested, limits, reach)
    drawn = tested.iloc[rng.integers(len(tested), size=_DRAWN)].reset_index(drop=True)
    # A load was chosen for the materials of its own test, so materials are not exchanged if there is a load.
    if not any(_is_one_of(table, header, _LOADS) for header in tested):
        materials = [each for each in tested if is_category(tested[each]) or _is_one_of(table, each, _MATERIALS)]
        drawn[materials] = tested[materials].iloc[rng.integers(len(tested), size=_DRAWN)].reset_index(drop=True)

    scales = _scales(drawn, powers, ranges, limits.fixed, rng)
    for header in drawn.select_dtypes("number"):
        values = drawn[header].to_numpy() * scales ** powers.get(header, 0)
        drawn[header] = (
            _round_sizes(values, ranges[header]) if header in powers else [float(f"{each:.2g}") for each in values]
        )
    drawn = drawn.assign(**limits.fixed)
    for header, formula in table.attrs.get(DEFINED, {}).items():
        if header in drawn and set(formula.headers) <= set(drawn):
            drawn[header] = formula.values(drawn)
    return within(drawn, Limits(limits.fixed, ranges)).drop_duplicates().reset_index(drop=True)


def within(specimens: pd.DataFrame, limits: Limits) -> pd.DataFrame:
    """Keep the specimens that have the fixed values, and lie inside the bounds."""
    keeps = pd.Series(True, specimens.index)
    for header, ends in limits.bounds.items():
        keeps &= specimens[header].between(*ends) if header in specimens else True
    for header, value in limits.fixed.items():
        if header in specimens:
            keeps &= (
                specimens[header].astype(str) == value
                if isinstance(value, str)
                else np.isclose(specimens[header], value, 0.01)
            )
    return specimens[keeps]


def _is_one_of(table: pd.DataFrame, header: str, kinds: tuple[str, ...]) -> bool:
    return any(map(column_kind(table, header).is_a, kinds))


def _ranges(tested: pd.DataFrame, limits: Limits, reach: Mapping[str, Range]) -> dict[str, Range]:
    ranges = {}
    for header, column in tested.select_dtypes("number").items():
        ends = [column.min(), column.max(), *reach.get(header, ())]
        low, high = limits.bounds.get(header, (-math.inf, math.inf))
        ranges[header] = (
            low if math.isfinite(low) else min(*ends, high),
            high if math.isfinite(high) else max(*ends, low),
        )
    return ranges | {header: (value, value) for header, value in limits.fixed.items() if header in ranges}


def _scales(
    drawn: pd.DataFrame,
    powers: Mapping[str, int],
    ranges: Mapping[str, Range],
    fixed: Mapping[str, Any],
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw a scale for each specimen that keeps its sizes in range.

    Many are at an end, where tests are most informative.
    """
    least, greatest = np.full(len(drawn), -np.inf), np.full(len(drawn), np.inf)
    for header, power in powers.items():
        with np.errstate(all="ignore"):
            low, high = (np.log(each / drawn[header].to_numpy()) / power for each in ranges[header])
        if header in fixed and np.isfinite(low).all():
            return np.exp(low)
        least, greatest = (
            np.fmax(least, np.where(low < np.inf, low, np.nan)),
            np.fmin(greatest, np.where(high > -np.inf, high, np.nan)),
        )
    least, greatest = (np.where(np.isfinite(each), each, 0.0) for each in (least, greatest))
    return np.exp(least + rng.uniform(-0.2, 1.2, len(drawn)).clip(0, 1) * (greatest - least))


def _round_sizes(values: np.ndarray, ends: Range) -> np.ndarray:
    """Round each size to the nearest round number in the range.

    A value is kept if it is zero, or if the range holds no round number.
    """
    is_positive = values > 0
    if not is_positive.any() or not (
        numbers := round_values(max(ends[0], values[is_positive].min() / 2), max(ends[1], 1e-300))
    ):
        return values
    nearest = np.abs(np.log(np.where(is_positive, values, 1)[:, None] / numbers)).argmin(axis=1)
    return np.where(is_positive, np.array(numbers)[nearest], values)
