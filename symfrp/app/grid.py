"""The table as it was read, with each finding at its cells. Only the rows in view are drawn, so any length scrolls freely."""

import json
from typing import Any

import numpy as np
import pandas as pd
from nicegui import ui

from symfrp.projects.review import Review

_FIRST_CELL = 3
"""Each row is a list: its number, why it is left out, its findings by column, and then its cells."""
_WHOLE_ROW = ""
_PADDING, _LETTER, _WIDEST = 26, 7, 140
"""In pixels."""
_MEASURED_CELLS = 2000
_LONGEST_HEADER = 16
"""A longer one wraps."""


def tests_grid(found: Review) -> ui.aggrid:
    """Rows are selected by their boxes, and known by their numbers in the file."""
    marks, left_out = _marks(found), found.tests.rows_left_out()
    shown = found.table.astype(object).replace({np.inf: "infinite", -np.inf: "-infinite"})
    cells = shown.where(found.table.notna(), None).itertuples(index=False)
    rows = [[row, left_out.get(row, ""), marks.get(row, {}), *own] for row, own in zip(found.rows, cells, strict=True)]
    roles = {each.header: each.role for each in found.columns}
    columns = [
        _column("Row", 0, _WHOLE_ROW, width=62, pinned="left"),
        *(
            _column(header, _FIRST_CELL + place, header, **_look(found.table[header], roles[header]))
            for place, header in enumerate(found.table.columns)
        ),
        *([_column("Left out", 1, None, width=220)] if left_out else []),
    ]
    options = {
        "columnDefs": columns,
        ":rowData": f"JSON.parse({json.dumps(json.dumps(rows, default=str, allow_nan=False))})",  # far quicker than a list
        ":getRowId": "each => String(each.data[0])",
        ":getRowClass": "each => each.data[1] ? 'left-out' : undefined",
        "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
        "selectionColumnDef": {"pinned": "left", "width": 36},
        "defaultColDef": {"wrapHeaderText": True, "autoHeaderHeight": True},
        "tooltipShowDelay": 200,
    }
    return ui.aggrid(options, theme="balham", auto_size_columns=False).classes("grid")


def _column(title: str, place: int, key: str | None, **look: Any) -> dict[str, Any]:
    mark = f"each.data[2][{json.dumps(key)}]"
    return {
        "headerName": title,
        "headerTooltip": title,
        ":valueGetter": f"each => each.data[{place}]",
        ":valueFormatter": "each => typeof each.value == 'number' ? String(+each.value.toPrecision(8)) : each.value",
        ":cellClassRules": f"({{refused: each => {mark}?.[0] == 'refused', listed: each => {mark}?.[0] == 'listed'}})",
        ":tooltipValueGetter": f"each => {mark}?.[1] || each.data[1]",
        "cellDataType": False,
        **look,
    }


def _look(column: pd.Series, role: str) -> dict[str, Any]:
    is_numeric = column.dtype.kind in "if"
    classes = [role.replace(" ", "-"), *["number"] * is_numeric]
    sample = [] if role == "not used" else column.dropna().unique()[:_MEASURED_CELLS]
    longest = max((len(f"{cell:.8g}" if is_numeric else str(cell)) for cell in sample), default=0)
    width = min(_PADDING + _LETTER * max(longest, min(len(str(column.name)), _LONGEST_HEADER)), _WIDEST)
    return {
        "width": int(width),
        "headerClass": [*classes, *["ag-right-aligned-header"] * is_numeric],
        "cellClass": classes,
    }


def _marks(found: Review) -> dict[Any, dict[str, tuple[str, str]]]:
    marks: dict[Any, dict[str, tuple[str, str]]] = {}
    for finding in reversed(found.findings):
        about = (finding.outcome, finding.text.partition(". ")[0])
        for row in finding.rows:
            marks.setdefault(row, {}).update({_WHOLE_ROW: about, finding.header or str(found.tests.target.name): about})
    return marks
