"""The one way that cells are written: text stays text, and a formula is stored with its true value."""

import math
from collections.abc import Callable, Iterable
from datetime import datetime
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

_MOST_CHARACTERS = 8192
_MOST_BRACKETS = 64
_STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "title": {"bold": True, "font_size": 14},
    "left": {"align": "left"},
    "bold": {"bold": True},
    "head": {"bold": True, "bg_color": "#DDE5ED", "bottom": 1},
    "input": {"bg_color": "#FFF8DC", "border": 1, "border_color": "#BBBBBB"},
    "text": {"num_format": "@"},  # or a spreadsheet would take the level 1-2 for a date, and 01 for 1
    "text input": {"num_format": "@", "bg_color": "#FFF8DC", "border": 1, "border_color": "#BBBBBB"},
    "result": {"bold": True, "bg_color": "#E3F1E3", "border": 1},
    "warning": {"bold": True, "font_color": "#B00020"},
    "doubt": {"bg_color": "#FFE0B2"},
    "wrapped": {"text_wrap": True, "valign": "top", "align": "left"},
    "decimals": {"num_format": "0.000"},
}


class Book:
    """A workbook that is built in memory, and saved only if it is finished."""

    def __init__(self, path: PathLike) -> None:
        self.path, self._bytes = path, BytesIO()
        self.book = xlsxwriter.Workbook(self._bytes, {"in_memory": True})
        self.book.set_properties({"created": datetime(2000, 1, 1)})  # one equation gives one file
        self.styles = {name: self.book.add_format(style) for name, style in _STYLES.items()}
        self.centred = {name: self.book.add_format({"align": "center", **style}) for name, style in _STYLES.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        self.book.close()
        if error_type is None:
            write_atomically(self.path, self._bytes.getvalue())

    def sheet(self, name: str) -> "Sheet":
        """Add an empty sheet after the others."""
        return Sheet(self, self.book.add_worksheet(name))


class Sheet:
    """One worksheet. Rows and columns count from zero, and a style is named by its key in `_STYLES`."""

    def __init__(self, book: Book, worksheet: Any) -> None:
        self.styles, self.worksheet, self._centred = book.styles, worksheet, book.centred

    def _look(self, column: int, style: str) -> Any:
        """The first column holds names; centring the rest keeps each value under its header."""
        return (self._centred if column else self.styles)[style]

    def put(self, row: int, column: int, value: Any, style: str = "") -> None:
        """Write a number as a number, and anything else as text that is never taken for a formula."""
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

    def put_row(self, row: int, values: list[Any], style: str = "", start: int = 0) -> None:
        """Write values side by side, from the column `start`."""
        for column, value in enumerate(values, start):
            self.put(row, column, value, style)

    def formula(self, row: int, column: int, formula: str, value: Any, style: str = "") -> None:
        """`value` is what a viewer shows before, or without, recalculating."""
        self.worksheet.write_formula(row, column, f"={formula}", self._look(column, style), _stored(value))

    def fill_down(self, column: int, formula_in: Callable[[int], str], values: Iterable[Any], style: str = "") -> None:
        """One formula a row, from the second row on. They differ only in the rows that they refer to."""
        cells, first = self.worksheet.table, None
        for row, value in enumerate(values, start=1):
            if first is not None and row < self.worksheet.dim_rowmax:  # a row beyond must widen the sheet
                cells[row][column] = first._replace(formula=formula_in(row), value=_stored(value))
                continue
            self.formula(row, column, formula_in(row), value, style)
            # XlsxWriter searches every formula for functions to rewrite, which takes most of the time.
            # If it left this one as it was, the rest need no search.
            if cells[row][column].formula == formula_in(row):
                first = cells[row][column]

    def cell(self, row: int, column: int) -> str:
        """A fixed reference that any sheet can use."""
        return f"{self.worksheet.name}!{xl_rowcol_to_cell(row, column, True, True)}"

    def span(self, first_row: int, last_row: int, column: int) -> str:
        """A fixed reference to part of a column, both ends included."""
        return f"{self.cell(first_row, column)}:{xl_rowcol_to_cell(last_row, column, True, True)}"


def _stored(value: Any) -> str | float:
    return value if isinstance(value, str) else float(value) if math.isfinite(value) else "#N/A"


def number_style(values: Any) -> str:
    """Three decimals, unless that would hide the figures of a small value."""
    return "" if (np.abs(values) < 1).any() else "decimals"


def require_fit(formula: str, symbol: str) -> str:
    """The formula, if Excel can hold it."""
    depth = max(accumulate((sign == "(") - (sign == ")") for sign in formula))
    if len(formula) >= _MOST_CHARACTERS or depth > _MOST_BRACKETS:
        raise InputError(
            f'The step "{symbol}" is too long for Excel ({_MOST_CHARACTERS:,} characters, '
            f"nested {_MOST_BRACKETS} deep). Split it into several steps."
        )
    return formula
