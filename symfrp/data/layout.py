"""Finding the table in a grid: its header, its tests, and the other cells around them."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from symfrp.data.blocks import Restatement, join_blocks, lone_texts
from symfrp.data.grids import Grid
from symfrp.data.headers import Header, distinct_names, find_header, read_header
from symfrp.data.history import SetAside, row_ranges
from symfrp.data.roles import names_study
from symfrp.data.summaries import summary_rows
from symfrp.errors import InputError, listed, quoted


class Layout(NamedTuple):
    """The table that was found in a grid. `body` has the grid's own row and column numbers."""

    headers: list[str]
    header_rows: list[int]
    body: pd.DataFrame
    twins: dict[str, str]
    """For each column that shared its header with another, that header."""
    restatements: list[Restatement]
    not_tests: list[SetAside]
    notes: list[str]


def find_table(grid: Grid, file: Path, header_row: int | None) -> Layout:
    """Find the header and the tests in a grid. `header_row` counts from 1."""
    cells, notes = grid.cells.dropna(how="all"), list[str]()
    if len(cells) < 2:
        raise InputError(f"{file} holds no table: it needs a row of headers and at least one row under it.")
    if header_row is not None and header_row - 1 not in cells.index[:-1]:
        raise InputError(f"Row {header_row} of {file} cannot be the header: it is empty, or nothing lies under it.")
    top = find_header(cells, file) if header_row is None else header_row - 1
    if top > cells.index[0]:
        notes.append(f"The header is in row {top + 1}; what is above it is not read.")
    header = read_header(cells.loc[top:])
    body, notes = cells.loc[top:].iloc[header.n_rows :], [*notes, *header.notes]
    if (start := _side_block(header.names, body)) is not None:
        notes.append(f"The block beside the table, from column {start + 1}, is not read.")
        header, body = header._replace(names=header.names.loc[: start - 1]), body.loc[:, : start - 1].dropna(how="all")

    blocks = join_blocks(header.names, body, file)
    texts = lone_texts(blocks.body).dropna() if header.names.count() > 2 else pd.Series(dtype=object)
    body = blocks.body.drop(index=texts.index).dropna(how="all")
    if body.empty:
        raise InputError(f"{file} holds no table: nothing lies under its header.")
    summaries, lookalikes = summary_rows(body)
    body = body.drop(index=summaries)
    if grid.lengths is not None:
        _require_even_rows(grid.lengths, top, body.index, file)
    kinds = {"the header again": blocks.header_rows, "a label or a note": texts.index, "a summary": summaries}
    not_tests = [
        SetAside(tuple(row + 1 for row in rows), f"holding {kind}") for kind, rows in kinds.items() if len(rows)
    ]
    notes += [f"Not read as tests, {each.reason}: row {listed(row_ranges(each.rows))}." for each in not_tests]
    if lookalikes:
        notes.append(
            "Read as tests, since they are not statistics of the rows above: "
            f"row {listed(row + 1 for row in lookalikes)}."
        )

    if blocks.header_rows:  # then the first block's label may be above the first header
        texts = pd.concat([lone_texts(cells.loc[: top - 1].tail(1)).dropna(), texts])
    header, body = _with_labels(header, body, texts, notes)
    used = body.columns[header.names.notna() | body.notna().any()]
    headers, twins = distinct_names(header, used)
    if twins:
        notes.append(f"Columns with the same header are renamed to {quoted(twins)}.")
    header_rows = cells.loc[top:].index[: header.n_rows].tolist()
    return Layout(headers, header_rows, body[used], twins, blocks.restatements, not_tests, [*notes, *blocks.notes])


def _with_labels(header: Header, body: pd.DataFrame, texts: pd.Series, notes: list[str]) -> tuple[Header, pd.DataFrame]:
    """Make a column of the block labels, if every test lies under one of several labels.

    They usually name the study.
    """
    labels = texts.reindex(body.index, method="ffill")
    if labels.isna().any() or labels.nunique() < 2:
        return header, body
    studies = [place for place, name in header.names.dropna().items() if names_study(str(name))]
    if studies and body[studies[0]].isna().all():
        notes.append(f'The label above each block is read as its "{header.names[studies[0]]}".')
        body = body.copy()
        body[studies[0]] = labels
        return header, body
    name, place = "block" if studies else "study", body.columns[-1] + 1
    notes.append(f'The label above each block is read as a column "{name}".')
    names, groups = header.names.copy(), header.groups.copy()
    names[place], groups[place] = name, None
    return header._replace(names=names, groups=groups), pd.concat([body, labels.rename(place)], axis=1)


def _side_block(names: pd.Series, body: pd.DataFrame) -> int | None:
    """Return the first column of a short block that a column with no header separates from the table."""
    for gap in names.index[names.isna()]:
        own, beside = body.loc[:, : gap - 1].notna().any(axis=1), body.loc[:, gap:].notna().any(axis=1)
        has_headers = names.loc[: gap - 1].count() > 1 and names.loc[gap:].any()
        repeats = set(names.loc[gap:].dropna()) & set(names.loc[:gap].dropna())
        if has_headers and beside.any() and (repeats or beside.sum() < own.sum() / 2):
            return int(gap)
    return None


def _require_even_rows(lengths: pd.Series, top: int, rows: pd.Index, file: Path) -> None:
    """Refuse rows of uneven length. A stray or missing comma would shift every later cell into the wrong column."""
    if (uneven := lengths[rows] != lengths[top]).any():
        row = uneven.idxmax()
        raise InputError(
            f"Row {row + 1} of {file} has {lengths[row]} cells, but the header (row {top + 1}) has {lengths[top]}. "
            "Every row needs the same number of cells, and a cell that holds the separator needs quotes."
        )
