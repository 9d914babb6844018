"""Each numeric input's trend and pinned power, as one small table."""

from functools import partial
from typing import NamedTuple

from nicegui import ui

from symfrp.app.controls import Menu, Rows, TextField
from symfrp.app.frame import box, hint, problem_label
from symfrp.app.panels.form_state import FormState, SetFields, set_entry
from symfrp.app.wording import in_words
from symfrp.projects.job_settings import columns_for
from symfrp.projects.state import Typed

_TRENDS = {"": "one way", "increasing": "rises", "decreasing": "falls", "free": "may turn"}


class _Row(NamedTuple):
    name: ui.label
    trend: Menu
    power: TextField
    problem: ui.label


class TrendsTable:
    """The table of trends and powers. A column keeps its entries while it is not an input."""

    SETTINGS = ("increasing", "decreasing", "free", "exponent")

    def __init__(self, set_fields: SetFields) -> None:
        self._set_fields = set_fields
        with box("physics", "heads"):
            for head in ("As this grows", "the result", "to the power"):
                hint(head)
        self._rows = Rows(self._build, "physics")
        self._problem = problem_label()

    def show(self, state: FormState) -> None:
        """Show a row for each numeric input."""
        for column, row in self._rows.show(columns_for(state.found, "exponent")).items():
            header = state.found.naming.headers[column]
            row.name.set_text(header)
            row.trend.show(next((name for name in _TRENDS if column in state.typed.get(name, [])), ""), _TRENDS)
            row.trend.set(aria_label=f"Trend in {header}")
            row.power.show(state.typed.get("exponent", {}).get(column, ""))
            row.power.set(aria_label=f"Power of {header}", placeholder="free")
            row.problem.set_text(in_words(state.problem("exponent", column)))
        self._problem.set_text(in_words(" ".join(filter(None, map(state.problem, self.SETTINGS)))))

    def _build(self, column: str) -> _Row:
        return _Row(
            ui.label().classes("clipped"),
            Menu("", partial(self._set_trend, column)),
            TextField("", partial(set_entry, self._set_fields, "exponent", column)),
            problem_label(),
        )

    def _set_trend(self, column: str, trend: str) -> None:
        def edit(now: Typed) -> Typed:
            others = {name: [each for each in now.get(name, []) if each != column] for name in _TRENDS if name}
            return others | ({trend: [*others[trend], column]} if trend else {})

        self._set_fields(edit)
