"""What a user accepts of a column that the audit flags: all of it, some of its values, or only its use as an input."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import require_columns, row_labels
from symfrp.data.column_units import rows_numbered
from symfrp.data.history import record, row_ranges

_PART = re.compile(r"(?P<name>.+?)\s+(?:in rows?\s+(?P<rows>\d[\d\s,:–-]*)|as input)")


@dataclass(frozen=True)
class Acceptance:
    """One value of the setting `accept`."""

    name: str
    rows: str | None = None
    """The rows whose values are right, as in "2,10-14"; empty for none, and None for the whole column."""

    @classmethod
    def read(cls, text: str) -> "Acceptance":
        """Read "COL", "COL in rows 2-9" or "COL as input"."""
        part = _PART.fullmatch(text.strip())
        return cls(text) if part is None else cls(part["name"], part["rows"] or "")

    @classmethod
    def of_rows(cls, name: str, rows: Iterable[Any]) -> "Acceptance":
        """Accept the values in these rows. With no rows, accept only the column's use as an input."""
        return cls(name, ",".join(row_ranges(rows)))

    def __str__(self) -> str:
        if self.rows is None:
            return self.name
        return f"{self.name} in rows {self.rows}" if self.rows else f"{self.name} as input"


def record_accepted(
    table: pd.DataFrame, as_read: pd.DataFrame, texts: Iterable[str], header_for: Callable[[str], str]
) -> None:
    """Record in the table's history which inputs and which values are accepted. Rows are those of `as_read`."""
    inputs, values = set[str](), dict[str, frozenset[Any]]()
    labels = np.array(row_labels(as_read), dtype=object)
    for text in texts:
        given = Acceptance(text) if header_for(text) in table else Acceptance.read(text)
        header = header_for(given.name)
        require_columns(table, [header])
        if not given.rows:
            inputs.add(header)
        rows = labels if given.rows is None else labels[rows_numbered(as_read, given.rows, "accept")]
        values[header] = values.get(header, frozenset()).union(rows)
    record(table, accepted_inputs=frozenset(inputs), accepted_values=values)
