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
"""A spreadsheet with more is slow to open. The column "Doubts" always has the text."""
_LONGEST = 2_000
_MEASURED_CELLS = 500


class Doubts(NamedTuple):
    """The rows as they were read, and what is doubted in each."""

    table: pd.DataFrame
    by_cell: dict[tuple[Any, str], list[str]]
    """By row and header as read. The header is empty for a doubt about the whole row."""
    left_out: dict[Any, str]


def find_doubts(as_read: pd.DataFrame, tests: TestData, header_now: Callable[[str], str]) -> Doubts:
    """Place each finding at its cells in the table as it was read."""
    original = {header_now(header): header for header in as_read.columns}
    by_cell = defaultdict(list)
    # What the audit has already settled, such as a copy, is in the column "Left out".
    for each in (
        each for each in tests.findings if each.is_a_doubt and (each.is_of_screening or each.outcome != "done")
    ):
        text = f'"{each.study}": {each.about}' if each.study else printable(each.text)
        for header in dict.fromkeys(original.get(header, "") for header in (each.header, *each.other_headers)):
            for row in each.rows:
                by_cell[row, header].append(text)
    return Doubts(as_read, dict(by_cell), tests.rows_left_out())


def write_doubts(doubts: Doubts, tables: dict[str, pd.DataFrame], path: PathLike) -> None:
    """Write the rows with each doubtful cell marked and explained. Then write these tables, one a sheet."""
    table, comments = doubts.table, 0
    by_row: dict[Any, list[str]] = defaultdict(list)
    for (row, _), texts in doubts.by_cell.items():
        by_row[row] += texts
    with Book(path) as book:
        sheet = book.sheet("Tests")
        sheet.put_row(0, [*_ADDED, *table.columns], "head")
        rows = zip(row_labels(table), table.itertuples(index=False, name=None), strict=True)
        for line, (row, cells) in enumerate(rows, start=1):
            sheet.put(line, 0, row, "doubt" if row in by_row else "")
            sheet.put(line, 1, doubts.left_out.get(row, ""), "wrapped")
            sheet.put(line, 2, " ".join(dict.fromkeys(by_row.get(row, ())))[:_LONGEST], "wrapped")
            for column, (header, cell) in enumerate(zip(table.columns, cells, strict=True), start=len(_ADDED)):
                texts = doubts.by_cell.get((row, header), [])
                sheet.put(line, column, cell, "doubt" if texts else "left" if isinstance(cell, str) else "")
                if texts and (comments := comments + 1) <= _MOST_COMMENTS:
                    sheet.worksheet.write_comment(
                        line, column, " ".join(texts)[:_LONGEST], {"x_scale": 3, "y_scale": 2}
                    )
        for column, width in enumerate([*_WIDTHS, *(_width(cells) for _, cells in table.items())]):
            sheet.worksheet.set_column(column, column, width)
        sheet.worksheet.autofilter(0, 0, len(table), len(_ADDED) + table.shape[1] - 1)
        sheet.worksheet.freeze_panes(1, 1)
        write_tables(tables, book)


def _width(cells: pd.Series) -> int:
    texts = [f"{cells.name}    ", *(cell for cell in cells.unique()[:_MEASURED_CELLS] if isinstance(cell, str))]
    return max(11, min(max(map(len, texts)), 30))
