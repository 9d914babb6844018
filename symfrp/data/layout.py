"""Finding the table in a grid: its header, its units, and what only lies around it."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import as_number, is_word, split_header
from symfrp.data.grids import Grid
from symfrp.errors import InputError, listed, quoted
from symfrp.units import is_known

UNHEADED = "column {}"

_SEARCHED_ROWS = 60
_SUMMARY = re.compile(
    r"(grand )?(total|sum|mean|average|avg|median|min(imum)?|max(imum)?|s\.?d|std?\.? ?(dev(iation)?)?|standard deviation|cov|count"
    r"|mittelwert|summe|合计|平均值|最小值|最大值)[.:]?",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    headers: list[str]
    body: pd.DataFrame
    notes: list[str]
    """What was set aside."""


def find_table(grid: Grid, file: Path, header_row: int | None) -> Layout:
    cells, notes = grid.cells.dropna(how="all"), list[str]()
    if len(cells) < 2:
        raise InputError(f"{file} holds no table: it needs a row of headers and at least one row under it.")
    if header_row is not None and header_row - 1 not in cells.index[:-1]:
        raise InputError(f"Row {header_row} of {file} cannot be the header: it is empty, or nothing lies under it.")
    top = _find_header(cells, file) if header_row is None else header_row - 1
    if top > cells.index[0]:
        notes.append(f"The header is in row {top + 1}; what is above it is not read.")
    heads, body = cells.loc[top], cells.loc[top + 1 :]
    while len(body) > 1 and _is_more_header(body):
        under, body = body.iloc[0], body.iloc[1:]
        if _is_units(heads, under):
            heads = heads.combine(under, _with_unit)
            notes.append(f"Row {under.name + 1} gives the units.")
        else:
            heads = under.where(under.notna(), heads)
            notes.append(f"Row {under.name + 1} continues the header.")

    if (start := _side_block(heads, body)) is not None:
        notes.append(f"The block beside the table, from column {start + 1}, is not read.")
        heads, body = heads.loc[: start - 1], body.loc[:, : start - 1].dropna(how="all")
    if (foreign := _foreign_rows(heads, body)).any():
        notes.append(
            f"Not read as tests, being a summary, a note or the header again: row {listed(body.index[foreign] + 1)}."
        )
        body = body[~foreign]
    if grid.lengths is not None:
        _require_even_rows(grid.lengths, top, body.index, file)
    used = heads.notna() | body.notna().any()
    headers = [
        UNHEADED.format(place + 1) if pd.isna(cell) else _header_text(cell) for place, cell in heads[used].items()
    ]
    if repeated := sorted({header for header in headers if headers.count(header) > 1}):
        raise InputError(f"More than one column of {file} is headed {quoted(repeated)}. Rename all but one.")
    if body.empty:
        raise InputError(f"{file} holds no table: nothing lies under its header.")
    return Layout(headers, body.loc[:, used], notes)


def _header_text(cell: Any) -> str:
    return " ".join((f"{cell:g}" if isinstance(cell, float) else str(cell)).split())


def _find_header(cells: pd.DataFrame, file: Path) -> int:
    """The first row of words that is about as wide as the table."""
    first = cells.iloc[:_SEARCHED_ROWS]
    width = first.iloc[len(first) // 2 :].notna().sum(axis=1).median()
    for number, row in first.iloc[:-1].iterrows():
        filled = row.dropna()
        if len({cell for cell in filled if is_word(cell)}) > max(width, len(filled)) / 2:
            return int(number)
    raise InputError(f"No row near the top of {file} reads as a header. Add one, or give its number with --header-row.")


def _is_more_header(body: pd.DataFrame) -> bool:
    """Whether the first row has words where the rows under it have numbers, and no number of its own."""
    row, below = body.iloc[0], body.iloc[1:30]
    is_numeric = below.map(lambda cell: cell is not None and not is_word(cell)).sum() > below.notna().sum() / 2
    words = [cell for cell in row[is_numeric].dropna() if is_word(cell) and cell.casefold() not in ("-", "na", "n/a")]
    return bool(words) and all(map(is_word, row.dropna())) and len(words) >= is_numeric.sum() / 4


def _is_units(heads: pd.Series, row: pd.Series) -> bool:
    def is_unit(text: str) -> bool:
        # On their own, d, h and t are likelier names than a day, an hour and a tonne.
        return text[0] in "([" or ((len(text) > 1 or text in "%-–NmK") and is_known(text))

    texts = row.dropna()
    return bool(heads[texts.index].notna().all() and sum(map(is_unit, texts)) >= len(texts) / 2)


def _with_unit(head: Any, unit: Any) -> Any:
    if pd.isna(head) or pd.isna(unit) or head == unit or split_header(str(head))[1]:
        return head
    return f"{head} ({unit[1:-1] if unit[0] + unit[-1] in ('()', '[]') else unit})"


def _side_block(heads: pd.Series, body: pd.DataFrame) -> int | None:
    """The first column of a short block that a column with no header parts from the table."""
    for gap in heads.index[heads.isna()]:
        own, beside = body.loc[:, : gap - 1].notna().any(axis=1), body.loc[:, gap:].notna().any(axis=1)
        has_headers = heads.loc[: gap - 1].count() > 1 and heads.loc[gap:].any()
        repeats = set(heads.loc[gap:].dropna()) & set(heads.loc[:gap].dropna())
        if has_headers and beside.any() and (repeats or beside.sum() < own.sum() / 2):
            return int(gap)
    return None


def _foreign_rows(heads: pd.Series, body: pd.DataFrame) -> np.ndarray:
    """The header repeated anywhere; and at the foot, notes and rows of statistics."""
    foreign = ((body == heads) & heads.notna()).sum(axis=1).to_numpy() > max(heads.count() / 2, 1)
    foot = body.iloc[-12:]
    for place in range(len(body) - 1, len(body) - len(foot), -1):
        row = body.iloc[place].dropna()
        is_note = row.nunique() == 1 and is_word(row.iloc[0]) and heads.count() > 2
        is_summary = (
            _SUMMARY.fullmatch(str(row.iloc[0])) and (body[row.index[0]] == row.iloc[0]).sum() == 1
        )  # Min is a surname too
        if not (is_note or is_summary or _totals_the_rest(body.iloc[: place + 1])):
            break
        foreign[place] = True
    return foreign


def _totals_the_rest(body: pd.DataFrame) -> bool:
    """Whether the last row, which has no label, holds the sum or the mean of every column that it has a number in."""
    last = body.iloc[-1].dropna()
    if len(last) < 2 or any(as_number(cell) is None for cell in last) or not 5 < len(body) < 10_000:
        return False
    numbers = body[last.index].map(as_number).astype(float)
    above, own = numbers.iloc[:-1], numbers.iloc[-1]
    is_untested = ~(above == own).any()  # the centre of a designed experiment is a mean too
    return bool(
        is_untested.any() and (np.isclose(above.sum(), own, 1e-6, 0) | np.isclose(above.mean(), own, 1e-6, 0)).all()
    )


def _require_even_rows(lengths: pd.Series, top: int, rows: pd.Index, file: Path) -> None:
    """A stray or missing comma would shift every later cell into the wrong column."""
    if (uneven := lengths[rows] != lengths[top]).any():
        row = uneven.idxmax()
        raise InputError(
            f"Row {row + 1} of {file} has {lengths[row]} cells, but the header (row {top + 1}) has {lengths[top]}. "
            "Every row needs as many, and a cell that holds the separator needs quotes."
        )
