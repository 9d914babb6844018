"""Values that cannot be what their header says, and the unit that they are likely to be in."""

import math

import numpy as np
import pandas as pd

from symfrp.catalogue.matching import Match
from symfrp.columns import row_labels
from symfrp.equation import Quantity, Variable
from symfrp.errors import counted, setting
from symfrp.units import SAME, conversion, usual_units

_NAMED_ROWS = 3


def impossible_values(variable: Variable, match: Match, table: pd.DataFrame) -> str | None:
    """Describe, in half a sentence, the rows in which the variable has an impossible value.

    Return None if there are none.
    """
    values = match.value.values(table)
    wrong = np.flatnonzero(variable.is_impossible(values))
    if not wrong.size:
        return None
    rows = row_labels(table)
    change, unit = (match.change, match.value.columns[0].unit) if match.change else (SAME, variable.unit)
    low, high = ((end - change.offset) / change.factor for end in variable.possible)
    possible = f"{variable.symbol.rstrip('_')} can only be from {low:.7g} to {high:.7g} {unit}".rstrip()
    others = f" ({counted(wrong.size - _NAMED_ROWS, 'other row')} too)" if wrong.size > _NAMED_ROWS else ""
    if match.change is None:
        return f"{match.source} is {values[wrong[0]]:g} in row {rows[wrong[0]]}, but {possible}"
    column = match.value.columns[0]
    cells = [f"{float(table[column.header].iloc[row]):g} in row {rows[row]}" for row in wrong[:_NAMED_ROWS]]
    likely = _likely_unit(variable, float(table[column.header].iloc[wrong[0]]), column.unit)
    hint = f" (is that in {likely}?)" if likely else ""
    return f'"{column.header}" holds {", ".join(cells)}{others}, but {possible}{hint}'


def _likely_unit(variable: Variable, value: float, stated: str) -> str | None:
    """Return the usual unit in which the value would come nearest to an ordinary one."""
    low, high = variable.possible
    ordinary = variable.example or math.sqrt(abs(low * high)) or high / 10
    readings = {
        unit: conversion(unit, variable.unit).apply(value) for unit in usual_units(variable.unit) if unit != stated
    }
    fitting = {unit: each for unit, each in readings.items() if low <= each <= high and each * ordinary > 0}
    return min(fitting, key=lambda unit: abs(math.log(fitting[unit] / ordinary)), default=None)


def unit_mistake(result: Quantity, tests: np.ndarray, predicted: np.ndarray, most_bias: float) -> str | None:
    """Return a sentence on a likely unit error, if the tests differ from the predictions by over a factor of `most_bias`."""
    with np.errstate(all="ignore"):
        logs = np.log(tests / predicted)
    if not np.isfinite(logs).any():
        return None
    bias = math.exp(np.median(logs[np.isfinite(logs)]))
    if 1 / most_bias < bias < most_bias:
        return None
    misses = {unit: abs(math.log(bias * conversion(unit, result.unit).factor)) for unit in usual_units(result.unit)}
    likely = min(misses, key=misses.__getitem__, default=None)
    hint = f' Is "{result.header}" in {likely}?' if likely and misses[likely] < math.log(most_bias) else ""
    return (
        f"The tests are {bias:.4g} times the predictions, which suggests a unit error.{hint} "
        f"Correct the header, or give the true unit with {setting('units')}."
    )
