"""A form of the tests that does not depend on the order of rows or columns, or on the scale of a temperature."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from symfrp.columns import UNITS, split_header, unit_of
from symfrp.units import conversion, measure

_MOST_ROWS = 5_000
_LEAST_OF_A_LEVEL = 5


def by_name(headers: Iterable[str]) -> list[str]:
    """Sort headers by their names without units, so that ties are broken the same way in any order and any units."""
    return sorted(headers, key=lambda header: (split_header(header)[0], header))


def in_standard_form(cells: pd.DataFrame, source: pd.DataFrame) -> pd.DataFrame:
    """Sort the columns by name, and convert temperatures to kelvin. `source` is the table that records the units.

    The audit compares values by their ratios, and only a temperature's ratios change with its unit.
    """
    units = {header: unit_of(source, header) for header in by_name(cells.columns)}
    kelvin = measure("K")
    assert kelvin is not None
    standard = cells[list(units)].copy()
    for header, unit in units.items():
        own = measure(unit) if unit and cells[header].dtype == float else None
        if own and own.dimension == kelvin.dimension:
            change = conversion(unit, "K")
            standard[header], units[header] = cells[header] * change.factor + change.offset, "K"
    standard.attrs = {UNITS: units}
    return standard


def sample_of(cells: pd.DataFrame) -> np.ndarray:
    """Choose the positions of a few thousand rows by their content. Every level of a category is among them."""
    if len(cells) <= _MOST_ROWS:
        return np.arange(len(cells))
    levels = [column.cat.codes.to_numpy() for _, column in cells.select_dtypes("category").items()]
    columns = [*levels, *(column.to_numpy() for _, column in cells.select_dtypes("number").items())]
    # Sorting by one sum is quicker than by every column. With such weights, only identical rows have the same sum.
    order = np.argsort(sum(_scaled(values) / (place + np.pi) for place, values in enumerate(columns)))
    is_chosen = np.arange(len(cells)) % (1 + len(cells) // _MOST_ROWS) == 0
    for codes in levels:
        is_chosen |= pd.Series(order).groupby(codes[order]).cumcount().to_numpy() < _LEAST_OF_A_LEVEL
    return order[is_chosen]


def _scaled(values: np.ndarray) -> np.ndarray:
    """Scale the values to lie between 0 and 1, with -1 for an empty cell."""
    least, greatest = np.fmin.reduce(values.astype(float)), np.fmax.reduce(values.astype(float))
    return np.nan_to_num((values - least) / (greatest - least or 1), nan=-1)
