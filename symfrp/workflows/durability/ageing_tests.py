"""Ageing tests from a table, or from a fitted model of retention, in the units that the laws use."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from symfrp.columns import UNITS, levels_in, match_header, numbers_in, require_columns, row_labels, unit_of
from symfrp.data import TestData, select
from symfrp.data.history import history_of
from symfrp.data.weights import weights_in
from symfrp.durability import AgeingTests
from symfrp.equation import Equation
from symfrp.errors import InputError, listed, quoted, setting
from symfrp.units import conversion, is_difference, measure

_LEAST_BEST, _MOST_BEST = 20.0, 200.0
"""Limits in %. A column whose highest value lies beyond them is not a retention. It may be a strain, for example."""
_NEAR_WHOLE = 0.01


def _in_unit(table: pd.DataFrame, header: str, unit: str) -> np.ndarray:
    if not (own := unit_of(table, header)):
        raise InputError(f'"{header}" needs a unit. Put it in the header, or add {setting("units", {header: unit})}.')
    try:
        change = conversion(own, unit)
    except InputError as error:
        raise InputError(
            f'"{header}" needs a unit like {unit}, but {error}. Correct it with {setting("units")}.'
        ) from None
    return numbers_in(table[header]) * change.factor + change.offset


def select_ageing(
    table: pd.DataFrame, target: str, time: str, temperature: str, keys: Sequence[str], group: str | None = None
) -> TestData:
    """Return the audited rows. `keys` are the columns that split the rows into series."""
    require_columns(table, [target, time, temperature, *keys])
    if rows := sorted(set(history_of(table).not_available.get(target, ())) & set(row_labels(table))):
        raise InputError(
            f'"{target}" holds #N/A in row {listed(rows)}. Empty the cell for a specimen that was too degraded to test, '
            f"or add {setting('exclude_rows', ','.join(map(str, rows)))}."
        )
    others = list(dict.fromkeys([time, temperature, *keys]))
    return select(table, target, group=group, also=others, categorical=keys, is_for_fit=False, keeps_empty_results=True)


def _retention(table: pd.DataFrame, target: str, days: np.ndarray, series: pd.DataFrame) -> np.ndarray:
    results = numbers_in(table[target])
    weights = weights_in(table)
    shares = np.where((days == 0) & ~np.isnan(results), 1.0 if weights is None else weights, np.nan)
    sums = pd.DataFrame({"share": shares, "result": shares * results}).groupby([series[key] for key in series])
    unaged = sums["result"].transform("mean") / sums["share"].transform("mean")
    if (unaged > 0).all():
        return 100 * results / unaged.to_numpy()
    if unit_of(table, target) and (unit := measure(unit_of(table, target))) and unit.is_pure_number:
        retention, whole = _in_unit(table, target, "%"), 100 * unit.size * unaged.dropna()
        if _LEAST_BEST < np.nanmax(retention, initial=0) < _MOST_BEST and np.allclose(whole, 100, _NEAR_WHOLE):
            return retention
    raise InputError(
        f"Row {row_labels(table)[(~(unaged > 0)).argmax()]} has no unaged result (time 0) to be divided by. "
        f'Add those rows, or if "{target}" is a retention, give its unit (% or fraction) with {setting("units")}.'
    )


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
    """Return one set of tests for each level of `by`.

    A result is divided by the mean at time zero of the rows that share its `by` and `series` values. With no such
    rows, a result in % or as a fraction is read as a retention. An empty target is a specimen too degraded to test.
    """
    keys = [*filter(None, [by]), *series]
    require_columns(table, [target, time, temperature, *keys])
    if is_difference(unit_of(table, temperature)):
        raise InputError(
            f'"{temperature}" is read as a rise of temperature, and ageing needs the temperature itself. '
            f"If it is the temperature itself, add {setting('kinds', {temperature: 'temperature'})}."
        )
    days, degrees = _in_unit(table, time, "day"), _in_unit(table, temperature, "°C")
    labels = pd.DataFrame({"": "all tests", **{key: levels_in(table[key]) for key in keys}}, index=range(len(table)))
    if (
        bad := ~(days >= 0) | ((days > 0) & ~(np.abs(degrees - 100) < 200)) | labels.isna().any(axis=1).to_numpy()
    ).any():
        raise InputError(
            f"Row {row_labels(table)[bad.argmax()]} has a missing or invalid time, temperature or series. Correct it."
        )
    retention = _retention(table, target, days, labels)
    names = labels[by or ""].to_numpy()
    # Sort by series, so that a row added at the end of the table is placed with its own series.
    order = np.argsort(labels.groupby(list(labels), sort=False).ngroup().to_numpy(), kind="stable")
    parts = {name: order[((names == name) & (days > 0))[order]] for name in dict.fromkeys(names)}
    weights = weights_in(table)
    return {
        name: AgeingTests(
            degrees[rows], days[rows], retention[rows], censored_below, None if weights is None else weights[rows]
        )
        for name, rows in parts.items()
    }


def model_as_table(equation: Equation, time: str, temperature: str, at: Mapping[str, str | float]) -> pd.DataFrame:
    """Return the model's predictions on a grid over its valid range, with its other inputs fixed by `at`."""
    headers = [each.header for each in equation.variables]
    time, temperature = match_header(headers, time), match_header(headers, temperature)
    at = {match_header(headers, name): value for name, value in at.items()}
    ranges = {each.header: each.range for each in equation.inputs if np.isfinite(each.range).all()}
    if missing := [header for header in (time, temperature) if header not in ranges]:
        raise InputError(f"The model must depend on {quoted(missing)}, over a finite range. It uses {quoted(ranges)}.")
    if loose := [each.header for each in equation.inputs if each.header not in (time, temperature, *at)]:
        example = setting("at", {loose[0]: "VALUE"})
        raise InputError(f"The model also depends on {quoted(loose)}. Give each a value with {example}.")
    grid = product(np.linspace(*ranges[time], 7), np.linspace(*ranges[temperature], 4))
    table = pd.DataFrame(grid, columns=[time, temperature]).assign(**at)
    if any(flags := equation.flags(table)):
        raise InputError(f"The model cannot be used there: {next(filter(None, flags))}.")
    predicted = equation.predict(table)
    table.attrs[UNITS] = {each.header: each.unit for each in (equation.result, *equation.inputs)}
    return table.assign(**{equation.result.header: np.where(predicted > 0, predicted, np.nan)})
