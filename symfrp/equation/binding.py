"""Reading of an equation's inputs from a user's table, by header."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import levels_in, numbers_in, require_columns, row_labels
from symfrp.equation.parts import Variable
from symfrp.errors import InputError, quoted


def as_table(table: Any, variables: Sequence[Variable], inputs: Sequence[Variable] = ()) -> pd.DataFrame:
    """Turn a DataFrame, a Series, a mapping by header, or an array into a table.

    An array holds the variables in order, or only those that are `inputs`.
    """
    if isinstance(table, pd.Series):
        table = table.to_dict()
    if isinstance(table, Mapping):
        is_one_row = all(np.ndim(column) == 0 for column in table.values())
        try:
            table = pd.DataFrame(dict(table), index=[0] if is_one_row else None)
        except ValueError as error:
            raise InputError(f"The columns do not make a table: {error}.") from None
    if isinstance(table, pd.DataFrame):
        return table.copy(deep=False) if table.columns.inferred_type == "string" else table.rename(columns=str)
    rows = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
    is_short = bool(inputs) and rows.shape[1:] == (len(inputs),)
    headers = [variable.header for variable in (inputs if is_short else variables)]
    if rows.ndim != 2 or rows.shape[1] != len(headers):
        raise InputError(f"An array needs one row per test and the columns {quoted(headers)}; got shape {rows.shape}.")
    return pd.DataFrame(rows, columns=headers)


def read_inputs(
    table: pd.DataFrame, variables: Sequence[Variable], known_levels_only: Container[str]
) -> dict[str, np.ndarray]:
    """Return each variable's column, by symbol. A new level is refused in the categories in `known_levels_only`."""
    require_columns(table, [variable.header for variable in variables])
    inputs = {}
    for variable in variables:
        column = table[variable.header]
        inputs[variable.symbol] = levels_in(column) if variable.levels else numbers_in(column)
        if variable.symbol in known_levels_only:
            known = {*variable.levels, None}
            for row, level in enumerate(inputs[variable.symbol]):
                if level not in known:
                    raise InputError(
                        f'Row {row_labels(table)[row]} has "{level}" in column "{variable.header}", a level that the '
                        f"equation has no factor for. Its levels are {quoted(variable.levels)}."
                    )
    return inputs
