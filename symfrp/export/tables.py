"""Tables of results as a workbook."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from symfrp.export.workbook import Book
from symfrp.files import PathLike


def cell_text(cell: Any) -> str:
    """Format a cell. A number gets three decimals, or three significant figures if it is very large or small."""
    if pd.isna(cell):
        return "-"
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.3f}" if cell == 0 or 1e-4 <= abs(cell) < 1e4 else f"{cell:.3g}"


def rounded_text(value: float, number_format: str) -> str:
    """Format a number as `format` does, but write out a number under a million: 59360 and not 5.936e+04."""
    text = format(value, number_format)
    return f"{float(text):.0f}" if "e+" in text and abs(value) < 1e6 else text


def tables_to_excel(tables: Mapping[str, pd.DataFrame], path: PathLike) -> None:
    """Write a workbook with one sheet for each table that has rows."""
    with Book(path, max(map(len, tables.values()), default=0)) as book:
        write_tables(tables, book)


def write_tables(tables: Mapping[str, pd.DataFrame], book: Book) -> None:
    """Add a sheet to the book for each table that has rows."""
    for name, frame in tables.items():
        if frame.empty:
            continue
        sheet = book.sheet(name)
        sheet.put_row(0, list(frame.columns), "head")
        for column, (header, cells) in enumerate(frame.items()):
            sheet.put_column(column, cells)
            is_text = not pd.api.types.is_numeric_dtype(cells)
            widest = max(len(header), int(cells.astype(str).str.len().fillna(0).max()) if is_text else 9)
            sheet.worksheet.set_column(column, column, min(widest + 2, 120))
        sheet.worksheet.freeze_panes(1, 1)
