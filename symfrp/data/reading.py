"""Reading a CSV file or a workbook as a DataFrame with the user's own headers."""

from pathlib import Path
from typing import Any, Literal

import pandas as pd

from symfrp.algebra.noise import without_noise
from symfrp.columns import FIRST_ROW, NOTES, TWINS, UNITS, FaultyCell, fill_down, is_word, split_header
from symfrp.data import workbooks
from symfrp.data.cells import (
    NOT_AVAILABLE,
    TWO_READINGS,
    find_marks,
    in_per_cent,
    level_key,
    typed_column,
    without_footnotes,
    without_unit,
)
from symfrp.data.cleaning import require_settled, settle_hidden_rows
from symfrp.data.column_units import record_offset
from symfrp.data.grids import MOST_BYTES, Grid, PerCent, csv_grid
from symfrp.data.history import history_of, note, record, row_ranges
from symfrp.data.layout import Layout, find_table
from symfrp.data.roles import names_study
from symfrp.errors import InputError, listed, quoted, setting
from symfrp.files import PathLike
from symfrp.units import is_same_unit


def read_table(
    path: PathLike,
    sheet: str | int | None = None,
    *,
    decimal: str | None = None,
    header_row: int | None = None,
    hidden: Literal["keep", "drop"] | None = None,
) -> pd.DataFrame:
    """Read one table of tests, as it appears to the user. A column of numbers becomes floats.

    Skipped rows leave a gap in the index, so that messages can give the row numbers of the file, and `attrs["notes"]`
    says what was set aside.

    Parameters
    ----------
    path : str or path
        A text table or a workbook.
    sheet : str or int, optional
        A name, or a position from zero. Needed when several sheets hold a table.
    decimal : {".", ","}, optional
        The decimal mark, when the file leaves it in doubt.
    header_row : int, optional
        The header's row, from 1, when it is not found.
    hidden : {"keep", "drop"}, optional
        What to do with a workbook's rows that are hidden or struck through.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "tests.csv")
    ...     _ = file.write_text("d (mm);V (kN)\\n200;41,5\\n300;60,2\\n")
    ...     read_table(file)["V (kN)"].tolist()
    [41.5, 60.2]
    """
    table = settle_hidden_rows(read_with_doubts(path, sheet, decimal, header_row), hidden)
    require_settled(table)
    for _, column in table.items():
        cells = column if column.dtype == object else ()
        if doubt := next((cell for cell in cells if isinstance(cell, FaultyCell) and cell.cause == TWO_READINGS), None):
            raise InputError(
                f'In {path}, "{doubt}" could hold a decimal or a thousands mark. Say which with {setting("decimal")}.'
            )
    return table


def read_with_doubts(
    path: PathLike, sheet: str | int | None, decimal: str | None, header_row: int | None
) -> pd.DataFrame:
    """Read a table as `read_table` does, but only mark what is ambiguous.

    It is refused later if it matters, together with all other problems.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark must be "." or ","; got "{decimal}".')
    file = Path(path)
    grid = _read_grid(file, sheet)
    layout = find_table(grid, file, header_row)
    body, first = layout.body, int(layout.body.index[0])
    written = {
        header: without_unit(body[place].tolist(), split_header(header)[1])
        for header, place in zip(layout.headers, body.columns, strict=True)
    }
    columns = {header: without_footnotes(cells) for header, cells in written.items()}
    marks = find_marks(list(columns.values()), decimal, grid.delimiter)
    table = pd.DataFrame(
        {
            header: typed_column(cells, marks, body.index - first, names_study(header))
            for header, cells in columns.items()
        }
    )
    table.attrs = {FIRST_ROW: first + 1, NOTES: list(layout.notes), **({TWINS: layout.twins} if layout.twins else {})}
    if marks.decimal == ",":
        note(table, "Commas in numbers are read as decimal marks.")
    for header, cells in columns.items():
        if cells != written[header]:
            rows = [row + 1 for row, old, new in zip(body.index, written[header], cells, strict=True) if old != new]
            note(
                table, f'In "{header}", the mark after a number is read as a footnote: row {listed(row_ranges(rows))}.'
            )
        if table[header].dtype != float:
            _note_spellings(table, header, cells)
            _convert_per_cent(table, header)
        if names_study(header):
            table[header] = fill_down(table[header])
    _restate_blocks(table, layout, first)
    _record_history(table, grid, layout, columns)
    _record_strikes(table, grid, layout)
    if not grid.shows_formats:
        _require_no_doubtful_per_cent(table, file)
    return table


def _read_grid(file: Path, sheet: str | int | None) -> Grid:
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    if file.stat().st_size > MOST_BYTES:
        raise InputError(f"{file} is larger than {MOST_BYTES // 10**6} MB, the limit for a table.")
    if file.suffix.lower() in workbooks.SUFFIXES:
        return workbooks.workbook_grid(file, sheet)
    if sheet is not None:
        raise InputError(f"{file} is read as CSV, which has no sheets. Leave out the sheet.")
    return csv_grid(file)


def _note_spellings(table: pd.DataFrame, header: str, cells: list[Any]) -> None:
    kept = set(table[header])
    folded = {level_key(text) for text in kept if isinstance(text, str)}
    merged = [text for text in set(cells) - kept if is_word(text) and level_key(text) in folded]
    if merged:
        note(table, f'In "{header}", case and spacing are ignored, which changes {quoted(sorted(merged), 4)}.')
    if words := sorted(kept & {"NA", "N/A", "n/a", "na", "-", "--", "–", "—"}):
        note(
            table, f'In "{header}", {quoted(words)} is read as a level of its own. Empty the cell if it means unknown.'
        )


def _convert_per_cent(table: pd.DataFrame, header: str) -> None:
    unit = split_header(header)[1]
    if not any(isinstance(cell, PerCent) for cell in table[header]):
        return
    is_per_cent = is_same_unit(unit, "%") or (not unit and "%" in header)
    table[header] = in_per_cent(table[header], is_per_cent)
    if is_per_cent or is_same_unit(unit, ""):
        table.attrs[UNITS] = {**table.attrs.get(UNITS, {}), header: "%" if is_per_cent else "fraction"}
        record(table, percent_columns=(*history_of(table).percent_columns, header))
    note(table, f'"{header}" is shown in per cent, so 1% is read as {1 if is_per_cent else 0.01}.')


def _restate_blocks(table: pd.DataFrame, layout: Layout, first: int) -> None:
    headers = dict(zip(layout.body.columns, layout.headers, strict=True))
    for rows, place, change in layout.restatements:
        own = table.index.intersection(rows - first)
        cells = table.loc[own, headers[place]]
        converted = [without_noise(change.apply(cell)) if isinstance(cell, float) else cell for cell in cells]
        table.loc[own, headers[place]] = converted
        record_offset(table, headers[place], own, change.offset)


def _record_history(table: pd.DataFrame, grid: Grid, layout: Layout, columns: dict[str, list[Any]]) -> None:
    rows, places = layout.body.index, dict(zip(layout.headers, layout.body.columns, strict=True))
    gaps = {header: layout.body[places[header]] == NOT_AVAILABLE for header in columns if table[header].hasnans}
    record(
        table,
        not_tests=tuple(layout.not_tests),
        hidden_rows=tuple((rows[rows.isin(grid.hidden_rows)] + 1).tolist()),
        hidden_columns=tuple(header for header, place in places.items() if place in grid.hidden_columns),
        not_available={header: tuple((rows[found] + 1).tolist()) for header, found in gaps.items() if found.any()},
    )


def _record_strikes(table: pd.DataFrame, grid: Grid, layout: Layout) -> None:
    """Treat a struck column as a hidden one, and flag the row of any other struck cell."""
    body, headers = layout.body, dict(zip(layout.body.columns, layout.headers, strict=True))
    read = {*layout.header_rows, *body.index} if grid.corrected else set()
    if corrected := {row + 1 for row, place in grid.corrected if row in read and place in headers}:
        note(table, f"Text that is struck through beside other text is not read: row {listed(row_ranges(corrected))}.")
    if not grid.struck:
        return
    filled = {place: set(body[place].dropna().index) for place in headers}
    struck = {place: {row for row in rows if (row, place) in grid.struck} for place, rows in filled.items()}
    # If a column has few cells and all are struck, the strikes more likely refer to their rows.
    columns = [
        place
        for place in headers
        if (struck[place] == filled[place] and len(filled[place]) > max(len(body) / 2, 2))
        or any((row, place) in grid.struck and grid.cells.loc[row, place] for row in layout.header_rows)
    ]
    if len(columns) == len(headers):
        columns = []
    names = [headers[place] for place in columns]
    if names:
        note(table, f"A column that is struck through is treated as hidden: {quoted(names)}.")
    rows = {row + 1 for place in headers if place not in columns for row in struck[place]}
    record(table, struck_rows=tuple(sorted(rows)), hidden_columns=(*history_of(table).hidden_columns, *names))


def _require_no_doubtful_per_cent(table: pd.DataFrame, file: Path) -> None:
    note(table, f"Hidden rows, struck text, superscripts and number formats cannot be seen in a {file.suffix} file.")
    for header, column in table.select_dtypes("number").items():
        if is_same_unit(split_header(header)[1], "%") and column.abs().median() < 1:
            raise InputError(f'In {file}, "{header}" may be shown as 100 times what it stores. Save it as .xlsx.')
