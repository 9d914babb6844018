"""A grid of cells, and reading a CSV file as a grid. This module does not look for a table."""

import csv
import io
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import unguard_text
from symfrp.errors import InputError

MOST_BYTES, MOST_ROWS, MOST_COLUMNS = 200_000_000, 1_000_000, 500

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030", "cp932", "cp949"]
"""The encodings to try. There is only one single-byte code page, since a table has too few words to distinguish two."""
_SAMPLE = 12_000


class PerCent(float):
    """The number that a cell shows before its per cent sign."""


class Grid(NamedTuple):
    """The cells of a sheet or a CSV file. Rows and columns are in the order of the file, and are numbered from zero."""

    cells: pd.DataFrame
    """The cells, with None for an empty one."""
    lengths: pd.Series | None = None
    """For CSV, how many cells each row was written with."""
    delimiter: str = ""
    hidden_rows: Set[int] = frozenset()
    hidden_columns: Set[int] = frozenset()
    struck: Set[tuple[int, int]] = frozenset()
    """The row and the column of each cell that is wholly struck through."""
    corrected: Set[tuple[int, int]] = frozenset()
    """Cells that were read without the part that is struck through."""
    shows_formats: bool = True


def csv_grid(file: Path) -> Grid:
    """Read a CSV file as a grid, detecting its encoding and its separator."""
    rows, delimiter = _csv_rows(file)
    width = max(map(len, rows), default=0)
    cells = np.array([row + [""] * (width - len(row)) for row in rows], dtype=object).reshape(len(rows), width)
    return Grid(cleaned(cells, from_csv=True), pd.Series(list(map(len, rows))), delimiter)


def require_size(file: Path, rows: int, columns: int) -> None:
    """Refuse a table beyond the limits."""
    if rows > MOST_ROWS + 100 or columns > MOST_COLUMNS:
        extent = f"{columns:,} columns" if columns > MOST_COLUMNS else f"{rows:,} rows"
        raise InputError(
            f"{file} reaches {extent}; the limits are {MOST_ROWS:,} rows and {MOST_COLUMNS} columns. "
            "Delete what lies beyond the table."
        )


def cleaned(cells: np.ndarray, from_csv: bool = False) -> pd.DataFrame:
    """Return the cells without stray spaces."""

    def clean(cell: object) -> object:
        if type(cell) is not str:
            return cell
        text = unguard_text(cell).strip() if from_csv else cell.strip()
        return None if not text or text.startswith("Unnamed: ") else text  # pandas writes that for no header

    return pd.DataFrame(np.frompyfunc(clean, 1, 1)(cells), dtype=object)


def _csv_rows(file: Path) -> tuple[list[list[str]], str]:
    import chardet
    import clevercsv

    stored = file.read_bytes()
    require_size(file, stored.count(b"\n"), 0)
    encoding = chardet.detect(stored, max_bytes=MOST_BYTES, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = stored.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        raise InputError(f'{file} is not text in a known encoding. Save it as "CSV UTF-8" or as .xlsx.') from None
    if "\0" in text:
        raise InputError(f"{file} is not CSV: it holds a null character. Save it again, as CSV or as .xlsx.")
    dialect = clevercsv.Sniffer().sniff(text[:_SAMPLE], delimiters=list(",;\t|")) if text.strip() else None
    delimiter = dialect.delimiter if dialect and dialect.delimiter in tuple(",;\t|") else ","
    try:
        rows = []
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=True):
            rows.append(row)
            require_size(file, len(rows), len(row))  # at once, since a cell takes far more memory than its text
    except csv.Error as error:
        raise InputError(f"{file} is not CSV ({error}). Look for a quotation mark that is never closed.") from None
    return rows, delimiter
