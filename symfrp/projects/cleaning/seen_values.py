"""What a column held when a step was made about its numbers, so that the step is never applied to other numbers.

A unit that was right for one workbook is wrong for a newer one in which the values were converted. So is a limit such as
`fc >= 35`.
"""

import numpy as np

from symfrp.columns import split_header
from symfrp.projects.cleaning.named_tests import Sheet
from symfrp.projects.cleaning.naming import ColumnId
from symfrp.projects.record import Record
from symfrp.units import is_same_unit

_MOST_VALUES = 300
_SHARED = 0.5
"""The share of the values that two versions of a column must have in common."""
_SAME_SIZE = 2.0
"""The factor within which their medians must lie. Most changes of unit are by more."""


class SeenValues(Record):
    """A summary of a column of numbers."""

    unit: str | None = None
    """The unit in the column's header in the file. None if the table that the step was made for is not known."""
    values: tuple[float, ...] = ()
    """The column's distinct values, or an even sample of them."""

    @classmethod
    def of(cls, sheet: Sheet, column: ColumnId) -> "SeenValues":
        """Record a column as it is in the file."""
        values = sheet.numbers(column)
        places = np.linspace(0, len(values) - 1, min(len(values), _MOST_VALUES)).round().astype(int)
        return cls(unit=split_header(sheet.headers[column])[1], values=tuple(values[places].tolist()))

    def is_same_scale(self, sheet: Sheet, column: ColumnId, needs_same_values: bool) -> bool:
        """Return whether a column's numbers are still on this scale.

        Without `needs_same_values`, other tests are accepted if their values are of about the same size.
        """
        unit, values = split_header(sheet.headers[column])[1], sheet.numbers(column)
        if self.unit is None or (unit != self.unit and not is_same_unit(unit, self.unit)):
            return False
        if not self.values or not len(values):
            return True
        are_shared = np.isin(self.values, values).sum() >= _SHARED * min(len(self.values), len(values))
        before, now = np.median(np.abs(self.values)), np.median(np.abs(values))
        is_same_size = before <= _SAME_SIZE * now and now <= _SAME_SIZE * before
        return bool(are_shared and is_same_size if needs_same_values else are_shared or is_same_size)
