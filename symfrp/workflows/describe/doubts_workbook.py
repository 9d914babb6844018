"""The workbook in which an engineer checks doubtful values against the papers."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from symfrp.columns import row_labels
from symfrp.data import TestData
from symfrp.errors import printable
from symfrp.export.tables import write_tables
from symfrp.export.workbook import Book
from symfrp.files import PathLike

_ADDED = ("Row", "Left out", "Doubts")
_WIDTHS = (7, 24, 70)
_MOST_COMMENTS = 2_000
"""The most comments that are added, because more make a workbook slow to open. "Doubts" always has the text."""
_LONGEST = 2_000
_MEASURED_CELLS = 500


class Doubts(NamedTuple):
    """The rows as they were read, and the doubts about each row."""

    table: pd.DataFrame
    by_cell: dict[tuple[Any, str], list[str]]
    """The doubts, by row and by header as read. The header is empty for a doubt about the whole row."""
    left_out: dict[Any, str]


def find_doubts(as_read: pd.DataFrame, tests: TestData, header_now: Callable[[str], str]) -> Doubts:
    """Place each finding at its cells in the table as it was read."""
    original = {header_now(header): header for header in as_read.columns}
    by_cell = defaultdict(list)
    # What the audit has already resolved, such as a copy, is in the column "Left out".
    for each in (
        each for each in tests.findings if each.needs_review and (each.is_of_screening or each.outcome != "done")
    ):
        text = f'"{each.study}": {each.about}' if each.study else printable(each.text)
        for header in dict.fromkeys(original.get(header, "") for header in (each.header, *each.other_headers)):
            for row in each.rows:
                by_cell[row, header].append(text)
    return Doubts(as_read, dict(by_cell), tests.rows_left_out())


def write_doubts(doubts: Doubts, tables: dict[str, pd.DataFrame], path: PathLike) -> None:
    """Write the rows with each doubtful cell marked and explained. Then write each of `tables` on its own sheet."""
    table = doubts.table
    by_row: dict[Any, list[str]] = defaultdict(list)
    for (row, _), texts in doubts.by_cell.items():
        by_row[row] += texts
    rows = row_labels(table)
    lines = {row: line for line, row in enumerate(rows, start=1)}
    with Book(path, len(table)) as book:
        sheet = book.sheet("Tests")
        sheet.put_row(0, [*_ADDED, *table.columns], "head")
        sheet.put_column(0, rows)
        sheet.put_column(1, [doubts.left_out.get(row, "") for row in rows], "wrapped")
        sheet.put_column(2, [" ".join(dict.fromkeys(by_row.get(row, ())))[:_LONGEST] for row in rows], "wrapped")
        for column, (_, cells) in enumerate(table.items(), start=len(_ADDED)):
            sheet.put_column(column, cells, "" if pd.api.types.is_numeric_dtype(cells) else "left")
        for row in by_row.keys() & lines.keys():
            sheet.put(lines[row], 0, row, "doubt")
        marked = [(row, header, texts) for (row, header), texts in doubts.by_cell.items() if texts]
        for number, (row, header, texts) in enumerate(each for each in marked if each[0] in lines and each[1] in table):
            line, column = lines[row], len(_ADDED) + table.columns.get_loc(header)
            sheet.put(line, column, table[header].iloc[line - 1], "doubt")
            if number < _MOST_COMMENTS:
                sheet.comment(line, column, " ".join(texts)[:_LONGEST])
        for column, width in enumerate([*_WIDTHS, *(_width(cells) for _, cells in table.items())]):
            sheet.worksheet.set_column(column, column, width)
        sheet.worksheet.autofilter(0, 0, len(table), len(_ADDED) + table.shape[1] - 1)
        sheet.worksheet.freeze_panes(1, 1)
        write_tables(tables, book)


def _width(cells: pd.Series) -> int:
    texts = [f"{cells.name}    ", *(cell for cell in cells.unique()[:_MEASURED_CELLS] if isinstance(cell, str))]
    return max(11, min(max(map(len, texts)), 30))
