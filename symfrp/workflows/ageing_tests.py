"""Ageing tests from a table, or from a fitted model of retention, in the units that the laws use."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from symfrp.columns import UNITS, levels_in, numbers_in, require_columns, row_labels, unit_of
from symfrp.durability import AgeingTests
from symfrp.equation import Equation
from symfrp.errors import InputError, quoted
from symfrp.units import conversion


def _in_unit(table: pd.DataFrame, header: str, unit: str) -> np.ndarray:
    if not (own := unit_of(table, header)):
        raise InputError(f'"{header}" needs a unit. Put it in the header, or add --unit "{header}={unit}".')
    try:
        change = conversion(own, unit)
    except InputError as error:
        raise InputError(f'"{header}" needs a unit like {unit}, but {error}. Correct it with --unit.') from None
    return numbers_in(table[header]) * change.factor + change.offset


def read_ageing(
    table: pd.DataFrame,
    target: str,
    time: str,
    temperature: str,
    *,
    by: str | None = None,
    series: Sequence[str] = (),
    censored_below: float | None = None,
) -> dict[str, AgeingTests]:
    """One set of tests for each level of `by`.

    A target in % or as a fraction is a retention. A strength is divided by the mean at time zero of the rows that share
    its `by` and `series` values. An empty target is a specimen too degraded to test.
    """
    keys = [*filter(None, [by]), *series]
    require_columns(table, [target, time, temperature, *keys])
    days, degrees = _in_unit(table, time, "day"), _in_unit(table, temperature, "°C")
    labels = pd.DataFrame({"": "all tests", **{key: levels_in(table[key]) for key in keys}}, index=range(len(table)))
    if (
        bad := ~(days >= 0) | ((days > 0) & ~(np.abs(degrees - 100) < 200)) | labels.isna().any(axis=1).to_numpy()
    ).any():
        raise InputError(f"Row {row_labels(table)[bad.argmax()]} lacks a sound time, temperature or series.")
    if unit_of(table, target) in ("%", "percent", "-", "fraction"):
        retention = _in_unit(table, target, "%")
    else:
        strength = numbers_in(table[target])
        unaged = (
            pd.Series(np.where(days == 0, strength, np.nan)).groupby([labels[key] for key in labels]).transform("mean")
        )
        if not (unaged > 0).all():
            raise InputError(
                f"Row {row_labels(table)[(~(unaged > 0)).argmax()]} has no unaged strength (time 0) to be divided by. "
                f'Add those rows, or if "{target}" is a retention, add --unit "{target}=%".'
            )
        retention = 100 * strength / unaged.to_numpy()
    names = labels[by or ""].to_numpy()
    parts = {name: (names == name) & (days > 0) for name in dict.fromkeys(names)}
    return {
        name: AgeingTests(degrees[rows], days[rows], retention[rows], censored_below) for name, rows in parts.items()
    }


def model_as_table(equation: Equation, time: str, temperature: str, at: Mapping[str, str]) -> pd.DataFrame:
    """The model's predictions on a grid over its own valid range, with its other inputs held as `at` gives them."""
    ranges = {each.header: each.range for each in equation.inputs if np.isfinite(each.range).all()}
    if missing := [header for header in (time, temperature) if header not in ranges]:
        raise InputError(f"The model must depend on {quoted(missing)}, over a finite range. It uses {quoted(ranges)}.")
    if loose := [each.header for each in equation.inputs if each.header not in (time, temperature, *at)]:
        raise InputError(f'The model also depends on {quoted(loose)}. Hold each with --at "{loose[0]}=VALUE".')
    grid = product(np.linspace(*ranges[time], 7), np.linspace(*ranges[temperature], 4))
    table = pd.DataFrame(grid, columns=[time, temperature]).assign(**at)
    if any(flags := equation.flags(table)):
        raise InputError(f"The model cannot be used there: {next(filter(None, flags))}.")
    predicted = equation.predict(table)
    table.attrs[UNITS] = {each.header: each.unit for each in (equation.result, *equation.inputs)}
    return table.assign(**{equation.result.header: np.where(predicted > 0, predicted, np.nan)})
