"""The table as it was read, with each finding at its cells. Only the rows in view are drawn, so any length scrolls freely."""

import json
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from nicegui import ui

from symfrp.app.controls import Menu
from symfrp.app.frame import box, button, complain, hint
from symfrp.columns import split_header
from symfrp.projects.cleaning.review import Column, Review

_WHOLE_ROW = ""
_PADDING, _LETTER, _NARROWEST, _WIDEST = 18, 7, 64, 150
"""Widths in pixels."""
_FILTER_BUTTON = 20
_MEASURED_CELLS = 2000
_LONGEST_HEADER = 16
"""The most characters on one line of a header. A longer header wraps."""
_SHOWN = {"all": "all rows", "used": "rows in use", "out": "rows left out", "marked": "rows with a finding"}

Content = dict[str, str]
"""Each part of what the grid shows, as JSON."""


class TestsGrid:
    """The tests, with a search, filters, and buttons that act on the ticked rows."""

    def __init__(self, actions: dict[str, Callable[[list[int]], Any]]) -> None:
        self._sent: Content = {}
        self._sheet: Any = None
        with box("line"):
            ui.input("Search the tests", on_change=self._search).props("clearable debounce=150").classes("search")
            self._filter = Menu("Show", self._show_only).classes("filter")
            box("grow")
            hint("Ticked rows:")
            buttons = {button(text, None).props("dense"): act for text, act in actions.items()}
        options = {
            "columnDefs": [],
            ":getRowId": "each => String(each.data.row)",
            ":rowClassRules": "({'left-out': each => !!each.data.leftOut})",
            ":isExternalFilterPresent": "() => true",
            "rowSelection": {"mode": "multiRow", "selectAll": "filtered"},
            "selectionColumnDef": {"pinned": "left", "width": 36},
            "defaultColDef": {"wrapHeaderText": True, "autoHeaderHeight": True},
            "tooltipShowDelay": 200,
            "animateRows": False,
            "maintainColumnOrder": True,
            "suppressScrollOnNewData": True,
            "enableCellTextSelection": True,
        }
        self._grid = ui.aggrid(options, theme="balham", auto_size_columns=False).classes("grid")
        self._grid.options[":doesExternalFilterPass"] = f"node => isRowShown({self._grid.id}, node.data)"
        for control, act in buttons.items():
            take = f"() => emit(takeTickedRows({self._grid.id}))"
            control.on("click", lambda event, act=act: _on_ticked(act, event.args["rows"]), js_handler=take)
        self._filter.show("all", _SHOWN)

    def show(self, found: Review, content: Content) -> None:
        """Send the browser the parts that have changed."""
        news = {name: text for name, text in content.items() if self._sent.get(name) != text}
        if found.sheet is not self._sheet:
            news["isAnotherTable"] = "true"
            self._show_only("all")
        self._sent, self._sheet = self._sent | content, found.sheet
        if news:
            # Parsing a text is far quicker than parsing the same as code, and keeps every key a plain key.
            text = "{" + ",".join(f'"{name}":{value}' for name, value in news.items()) + "}"
            self._run(f"updateGrid({self._grid.id}, JSON.parse({json.dumps(text)}))")

    def show_rows(self, rows: Iterable[int]) -> None:
        """Show only these rows, and tick them."""
        self._filter.show("finding", _SHOWN | {"finding": "the finding's rows"})
        self._run(f"filterGrid({self._grid.id}, 'finding', {[int(row) for row in rows]})")

    def _show_only(self, which: str) -> None:
        if which in _SHOWN:
            self._filter.show(which, _SHOWN)
            self._run(f"filterGrid({self._grid.id}, '{which}')")

    def _search(self, event: Any) -> None:
        self._grid.run_grid_method("setGridOption", "quickFilterText", event.value or "")

    def _run(self, code: str) -> None:
        self._grid.client.run_javascript(code)


def _on_ticked(act: Callable[[list[int]], Any], rows: list[int]) -> None:
    act(rows) if rows else complain("First tick some rows in the table.")


def grid_content(found: Review) -> Content:
    """Work out all that the grid shows. The columns that are not used come last."""
    ordered = sorted(found.columns, key=lambda each: each.role == "not used")
    table = found.table[[each.id for each in ordered]]
    has_infinities = np.isinf(table.select_dtypes("number").to_numpy()).any()
    cells = table.astype(object).replace({np.inf: "infinite", -np.inf: "-infinite"}) if has_infinities else table
    columns = [{"key": each.id, "title": _title(each), "look": _look(each, table[each.id])} for each in ordered]
    return {
        "columns": json.dumps(columns),
        "rows": json.dumps(found.sheet.rows),
        "cells": cells.to_json(orient="values", double_precision=15, date_format="iso", default_handler=str),
        "leftOut": json.dumps({int(row): reason for row, reason in found.left_out.items()}),
        "marks": json.dumps(_marks(found)),
    }


def _title(column: Column) -> str:
    """Return a header with the unit that was typed for it."""
    is_shown = column.unit in ("", "-") or split_header(column.header)[1] == column.unit
    return column.header if is_shown else f"{column.name} ({column.unit})"


def _look(column: Column, cells: pd.Series) -> dict[str, Any]:
    is_numeric = cells.dtype.kind in "if"
    classes = [column.role.replace(" ", "-"), *["number"] * is_numeric]
    sample = cells.dropna().unique()[:_MEASURED_CELLS]
    longest = max((len(f"{cell:.8g}" if is_numeric else str(cell)) for cell in sample), default=0)
    header = _LETTER * min(len(_title(column)), _LONGEST_HEADER) + _FILTER_BUTTON
    return {
        "initialWidth": int(np.clip(_PADDING + max(_LETTER * longest, header), _NARROWEST, _WIDEST)),
        "headerClass": classes,
        "cellClass": classes,
        "filter": "agNumberColumnFilter" if is_numeric else "agTextColumnFilter",
    }


def _marks(found: Review) -> dict[int, dict[str, tuple[str, str]]]:
    marks: dict[int, dict[str, tuple[str, str]]] = {}
    for finding in reversed([each for each in found.findings if each.rows]):
        column = found.naming.find(finding.header or found.settings.get("target", ""))
        about = (finding.outcome, finding.text.partition(". ")[0])
        for row in finding.rows:
            marks.setdefault(int(row), {}).update({_WHOLE_ROW: about, f":{column}": about})
    return marks
