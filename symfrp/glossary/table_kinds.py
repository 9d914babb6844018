"""The kinds of a table's columns. They are stored in the table's `attrs`, so that each is decided only once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import pandas as pd

from symfrp.columns import unit_of
from symfrp.glossary.kind import Kind
from symfrp.glossary.loading import kind_named
from symfrp.glossary.recognition import recognise

_KINDS = "kinds"

Table = TypeVar("Table", pd.DataFrame, pd.Series)


@dataclass(frozen=True)
class ColumnKinds:
    """The names of kinds, by header."""

    stated: Mapping[str, str] = field(default_factory=dict)
    """The kinds that the user stated."""
    recognised: Mapping[str, str] = field(default_factory=dict)
    """The kinds recognised from the whole table, so that a fold does not read its part of the values differently."""

    def __deepcopy__(self, _: Any) -> Self:
        return self  # pandas copies a table's attrs at every step, and this object never changes


def kinds_of(table: pd.DataFrame | pd.Series) -> ColumnKinds:
    """Return the kinds that are on record for the table."""
    return table.attrs.get(_KINDS, ColumnKinds())


def with_kinds(table: Table, kinds: ColumnKinds) -> Table:
    """Return a copy of the table with these kinds on record."""
    table = table.copy(deep=False)
    table.attrs[_KINDS] = kinds
    return table


def column_kind(table: pd.DataFrame | pd.Series, header: str, is_result: bool = False) -> Kind:
    """Return a column's kind: the one on record, or else the one that is recognised now."""
    kinds = kinds_of(table)
    if name := kinds.stated.get(header) or kinds.recognised.get(header):
        return kind_named(name)
    cells = table[header] if isinstance(table, pd.DataFrame) else table
    # Two columns can have one header. That is refused only where the column is needed.
    return recognise(header, unit_of(table, header), cells if isinstance(cells, pd.Series) else None, is_result)
