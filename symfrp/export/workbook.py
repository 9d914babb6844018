"""The only module that writes cells: text stays text, and a formula is stored with its true value."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from functools import partial
from io import BytesIO
from itertools import accumulate
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from symfrp.errors import InputError
from symfrp.files import PathLike, write_atomically

_MOST_ROWS_IN_MEMORY = 10_000
"""A longer sheet is written row by row to a temporary file."""
_MOST_CHARACTERS = 8192
_MOST_BRACKETS = 64
_STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "title": {"bold": True, "font_size": 14},
    "left": {"align": "left"},
    "bold": {"bold": True},
    "head": {"bold": True, "bg_color": "#DDE5ED", "bottom": 1},
    "input": {"bg_color": "#FFF8DC", "border": 1, "border_color": "#BBBBBB"},
    "text": {"num_format": "@"},  # otherwise a spreadsheet would take the level 1-2 for a date, and 01 for 1
    "text input": {"num_format": "@", "bg_color": "#FFF8DC", "border": 1, "border_color": "#BBBBBB"},
    "result": {"bold": True, "bg_color": "#E3F1E3", "border": 1},
    "warning": {"bold": True, "font_color": "#B00020"},
    "doubt": {"bg_color": "#FFE0B2"},
    "wrapped": {"text_wrap": True, "valign": "top", "align": "left"},
    "decimals": {"num_format": "0.000"},
}


class Book:
    """A workbook that is saved only if it is finished."""

    def __init__(self, path: PathLike, n_rows: int = 0) -> None:
        """Start a workbook. `n_rows` is the length of its longest sheet."""
        self.path, self._bytes, self._sheets = path, BytesIO(), list[Sheet]()
        mode = "constant_memory" if n_rows > _MOST_ROWS_IN_MEMORY else "in_memory"
        self.book = xlsxwriter.Workbook(self._bytes, {mode: True, "use_zip64": True})
        self.book.set_properties({"created": datetime(2000, 1, 1)})  # the same equation gives the same bytes
        self.styles = {name: self.book.add_format(style) for name, style in _STYLES.items()}
        self.centred = {name: self.book.add_format({"align": "center", **style}) for name, style in _STYLES.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        with self.book:
            for sheet in self._sheets if error_type is None else ():
                sheet.write_rows()
        if error_type is None:
            write_atomically(self.path, self._bytes.getvalue())

    def sheet(self, name: str) -> "Sheet":
        """Add an empty sheet after the others."""
        self._sheets.append(Sheet(self, self.book.add_worksheet(name)))
        return self._sheets[-1]


class Sheet:
    """One worksheet. Rows and columns count from zero, and a style is named by its key in `_STYLES`.

    Cells may be given in any order. They are written at the end, row by row, as a long sheet requires.
    """

    def __init__(self, book: Book, worksheet: Any) -> None:
        self.styles, self.worksheet, self._centred = book.styles, worksheet, book.centred
        self._writers: dict[int, list[Callable[[], Any]]] = defaultdict(list)
        """The functions that write the cells, by row."""
        self._columns: list[tuple[Callable[[int, Any], None], Iterator[Any]]] = []
        """For each column that is filled from the second row down: how to write a row's value, and the values."""
        self._n_rows = 0

    def put(self, row: int, column: int, value: Any, style: str = "") -> None:
        """Write a number as a number, and anything else as text that is never taken for a formula."""
        self._writers[row].append(partial(self._write_value, column, style, row, value))

    def put_row(self, row: int, values: list[Any], style: str = "", start: int = 0) -> None:
        """Write values side by side, from the column `start`."""
        for column, value in enumerate(values, start):
            self.put(row, column, value, style)

    def put_column(self, column: int, values: Collection[Any], style: str = "") -> None:
        """Write one value per row, from the second row down."""
        self._add_column(partial(self._write_value, column, style), values)

    def merge(self, row: int, first_column: int, last_column: int, style: str, height: float) -> None:
        """Join cells of one row, and set its height in points. Do this before writing to them."""
        self._writers[row] += [
            partial(self.worksheet.set_row, row, height),
            partial(self.worksheet.merge_range, row, first_column, row, last_column, "", self.styles[style]),
        ]

    def comment(self, row: int, column: int, text: str) -> None:
        """Attach a comment to a cell."""
        self._writers[row].append(
            partial(self.worksheet.write_comment, row, column, text, {"x_scale": 3, "y_scale": 2})
        )

    def formula(self, row: int, column: int, formula: str, value: Any, style: str = "") -> None:
        """Write a formula. `value` is what a viewer shows before, or without, recalculating."""
        self._writers[row].append(partial(self._write_formula, column, style, lambda _: formula, row, value))

    def fill_down(
        self, column: int, formula_in: Callable[[int], str], values: Collection[Any], style: str = ""
    ) -> None:
        """Write one formula per row, from the second row down. `formula_in` gives the formula of a row."""
        self._add_column(partial(self._write_formula, column, style, formula_in), values)

    def write_rows(self) -> None:
        """Pass every cell to XlsxWriter."""
        for row in range(max(self._n_rows, *self._writers, 0) + 1):
            for write, values in self._columns if 0 < row <= self._n_rows else ():
                write(row, next(values))
            for writer in self._writers.pop(row, ()):
                writer()

    def _add_column(self, write: Callable[[int, Any], None], values: Collection[Any]) -> None:
        """Add a column to write. All columns of a sheet must have the same length."""
        self._columns.append((write, iter(values)))
        self._n_rows = len(values)

    def _look(self, column: int, style: str) -> Any:
        """Return a cell's format. The first column holds names; the others are centred under their headers."""
        return (self._centred if column else self.styles)[style]

    def _write_value(self, column: int, style: str, row: int, value: Any) -> None:
        look = self._look(column, style)
        if isinstance(value, float) and math.isfinite(value):  # most cells, and the quickest test
            self.worksheet.write_number(row, column, value, look)
        elif pd.isna(value) or value == "":
            self.worksheet.write_blank(row, column, None, look)
        elif isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
            self.worksheet.write_number(row, column, float(value), look)
        elif (text := str(value)).startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such text for its own markup, and would write it into the XML unescaped.
            self.worksheet.write_rich_string(row, column, text[0], text[1], text[2:], look)
        else:
            self.worksheet.write_string(row, column, text, look)

    def _write_formula(self, column: int, style: str, formula_in: Callable[[int], str], row: int, value: Any) -> None:
        self.worksheet.write_formula(row, column, f"={formula_in(row)}", self._look(column, style), _stored(value))

    def cell(self, row: int, column: int) -> str:
        """Return an absolute reference to a cell, which any sheet can use."""
        return f"{self.worksheet.name}!{xl_rowcol_to_cell(row, column, True, True)}"

    def span(self, first_row: int, last_row: int, column: int) -> str:
        """Return an absolute reference to part of a column, both ends included."""
        return f"{self.cell(first_row, column)}:{xl_rowcol_to_cell(last_row, column, True, True)}"


def _stored(value: Any) -> str | float:
    return value if isinstance(value, str) else float(value) if math.isfinite(value) else "#N/A"


def number_style(values: Any) -> str:
    """Return the style with three decimals, or the default style if that would hide a small value's figures."""
    return "" if (np.abs(values) < 1).any() else "decimals"


def require_fit(formula: str, symbol: str) -> str:
    """Return the formula, or raise an InputError if it is too long or too deeply nested for Excel."""
    depth = max(accumulate((sign == "(") - (sign == ")") for sign in formula))
    if len(formula) >= _MOST_CHARACTERS or depth > _MOST_BRACKETS:
        raise InputError(
            f'The step "{symbol}" is too long for Excel ({_MOST_CHARACTERS:,} characters, '
            f"nested {_MOST_BRACKETS} deep). Split it into several steps."
        )
    return formula
