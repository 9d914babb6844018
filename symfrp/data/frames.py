"""Converting a user's DataFrame to the few types that a table read from a file has."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import FaultyCell, require_columns, text_headers


def plain_table(given: pd.DataFrame) -> pd.DataFrame:
    """Copy the table with text headers, a unique label for each row, and columns of NumPy numbers or of Python objects."""
    table = given.set_axis(text_headers(given), axis=1)
    # Rows are found by their labels. A named level of any other index is a column, and most often the study.
    if isinstance(table.index, pd.MultiIndex) or not table.index.is_unique:
        named = [name for name in table.index.names if name is not None and str(name) not in table.columns]
        table = table.reset_index(named).reset_index(drop=True).rename(columns=str)
    require_columns(table, table.columns)
    for header, column in table.items():
        table[header] = _plain_column(column)
    return table


def _plain_column(column: pd.Series) -> pd.Series:
    is_plain = column.dtype != object and not pd.api.types.is_extension_array_dtype(column)
    if is_plain or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    cells = [_plain_cell(cell) for cell in column]
    is_numbers = all(cell is None or type(cell) in (int, float) for cell in cells)
    return pd.Series(cells, column.index, dtype=float if is_numbers else object).infer_objects()


def _plain_cell(cell: Any) -> Any:
    if pd.api.types.is_list_like(cell):
        return FaultyCell(repr(cell), f"a {type(cell).__name__}, where one value is needed")
    if pd.isna(cell):
        return None
    if isinstance(cell, Decimal | Fraction):
        return float(cell)
    return cell.item() if isinstance(cell, np.number | np.bool_) else cell
