"""A file as a grid of cells, numbered from zero as in the file. Nothing here knows what a table is."""

import csv
import io
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import unguard_text
from symfrp.errors import InputError, quoted, suggestion

MOST_BYTES, MOST_ROWS, MOST_COLUMNS = 200_000_000, 1_000_000, 500

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030", "cp932", "cp949"]
"""One single-byte code page only: a table has too few words to tell two apart."""
_SAMPLE = 12_000


class Grid(NamedTuple):
    cells: pd.DataFrame
    """None for an empty cell."""
    lengths: pd.Series | None = None
    """For CSV, how many cells each row was written with."""
    delimiter: str = ""


def read_grid(file: Path, sheet: str | int | None) -> Grid:
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    if file.stat().st_size > MOST_BYTES:
        raise InputError(f"{file} is larger than {MOST_BYTES // 10**6} MB, the limit for a table.")
    if file.suffix.lower() in _WORKBOOKS:
        return Grid(_cleaned(_workbook_cells(file, sheet)))
    if sheet is not None:
        raise InputError(f"{file} is read as CSV, which has no sheets. Leave out the sheet.")
    rows, delimiter = _csv_rows(file)
    width = max(map(len, rows), default=0)
    cells = np.array([row + [""] * (width - len(row)) for row in rows], dtype=object).reshape(len(rows), width)
    return Grid(_cleaned(cells, from_csv=True), pd.Series(list(map(len, rows))), delimiter)


def _require_size(file: Path, rows: int, columns: int) -> None:
    if rows > MOST_ROWS + 100 or columns > MOST_COLUMNS:
        raise InputError(
            f"{file} reaches {rows:,} rows and {columns:,} columns; the limits are {MOST_ROWS:,} and {MOST_COLUMNS}. "
            "Delete what lies beyond the table."
        )


def _cleaned(cells: np.ndarray, from_csv: bool = False) -> pd.DataFrame:
    def clean(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        text = unguard_text(cell).strip() if from_csv else cell.strip()
        return None if not text or text.startswith("Unnamed: ") else text  # pandas writes that for no header

    return pd.DataFrame(np.frompyfunc(clean, 1, 1)(cells), dtype=object)


def _csv_rows(file: Path) -> tuple[list[list[str]], str]:
    import chardet
    import clevercsv

    stored = file.read_bytes()
    _require_size(file, stored.count(b"\n"), 0)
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
            _require_size(file, len(rows), len(row))  # at once, since a cell takes far more memory than its text
    except csv.Error as error:
        raise InputError(f"{file} is not CSV ({error}). Look for a quotation mark that is never closed.") from None
    return rows, delimiter


def _require_modest_workbook(file: Path) -> None:
    """From the archive's own headers, since the reader would set aside memory for every cell up to the furthest."""
    with zipfile.ZipFile(file) as archive:
        if sum(each.file_size for each in archive.infolist()) > 10 * MOST_BYTES:
            raise InputError(f"{file} unpacks to over {MOST_BYTES // 10**5:,} MB, the limit for a workbook.")
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4000))
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and columns * int(corner[2]) > MOST_BYTES / 2:
                _require_size(file, MOST_ROWS * 2 if columns <= MOST_COLUMNS else int(corner[2]), columns)


def _workbook_cells(file: Path, sheet: str | int | None) -> np.ndarray:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(file):
            _require_modest_workbook(file)
        with CalamineWorkbook.from_path(file) as book:
            names = book.sheet_names
            wanted = dict(enumerate(names)).get(sheet, sheet) if isinstance(sheet, int) else sheet
            if wanted is not None and wanted not in names:
                raise InputError(
                    f'{file} has no sheet "{sheet}".{suggestion(str(sheet), names)} It has {quoted(names)}.'
                )
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names if wanted in (None, name)]
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{file} cannot be opened as a workbook: {error}.") from None
    filled = [each for each in sheets if each.height > 1 and each.width > 1] or sheets[:1]
    if len(filled) > 1:
        raise InputError(
            f"{file} has several sheets: {quoted(s.name for s in filled)}. Choose one with --sheet (sheet= in Python)."
        )
    _require_size(file, filled[0].total_height, filled[0].total_width)
    cells = np.array(filled[0].to_python(skip_empty_area=False) or [[""]], dtype=object)
    for (top, left), (bottom, right) in filled[0].merged_cell_ranges or ():
        if top < cells.shape[0] and left < cells.shape[1]:
            cells[top : bottom + 1, left : right + 1] = cells[top, left]
    return cells
