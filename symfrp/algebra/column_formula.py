"""A formula over the columns of a table: how a column is defined, or a condition that its rows meet."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from symfrp.algebra.expression import Expr, Name, substitute
from symfrp.algebra.naming import safe_symbol
from symfrp.algebra.operators import evaluate
from symfrp.columns import numbers_in


class Column(NamedTuple):
    """A column that a formula uses."""

    symbol: str
    header: str
    unit: str = ""
    range: tuple[float, float] = (-math.inf, math.inf)


@dataclass(frozen=True)
class ColumnFormula:
    """A formula over named columns. Any conversion of units is already written into `formula`."""

    formula: Expr
    columns: tuple[Column, ...]
    unit: str = ""
    """The unit of the formula's value."""

    @property
    def headers(self) -> list[str]:
        """The headers of the columns that the formula reads."""
        return [column.header for column in self.columns]

    def values(self, table: pd.DataFrame) -> np.ndarray:
        """Return the formula's value for each row; NaN where a cell is empty."""
        known = {column.symbol: numbers_in(table[column.header]) for column in self.columns}
        return np.broadcast_to(evaluate(self.formula, known), len(table)).copy()

    def written_out(self, definitions: Mapping[str, "ColumnFormula"]) -> "ColumnFormula":
        """Return the same formula, with each of the defined columns replaced by its own formula."""
        columns: dict[str, Column] = {}

        def expand(part: ColumnFormula) -> Expr:
            return substitute(part.formula, {column.symbol: replacement_for(column) for column in part.columns})

        def replacement_for(column: Column) -> Expr:
            if column.header in definitions:
                return expand(definitions[column.header])
            if column.header not in columns:
                taken = {each.symbol for each in columns.values()}
                columns[column.header] = column._replace(symbol=safe_symbol(column.symbol, taken))
            return Name(columns[column.header].symbol)

        formula = expand(self)
        return replace(self, formula=formula, columns=tuple(columns.values()))

    def __deepcopy__(self, _: Any) -> Self:
        return self  # pandas copies a table's attrs at every step, and this object never changes
