"""Each column's name, unit, kind and role."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple, get_args

from nicegui import ui

from symfrp.app.controls import Menu, Rows, TextField
from symfrp.app.frame import box, hint, problem_label
from symfrp.app.wording import in_words
from symfrp.glossary import UNKNOWN, all_kinds
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.review import Column, Review

Decide = Callable[..., None]
"""A callback that takes a function of `decisions` and its arguments after the review, and saves the decision."""


class _Row(NamedTuple):
    name: TextField
    unit: TextField
    kind: Menu
    role: Menu
    problem: ui.label


class ColumnsPanel:
    """One row of fields for each column."""

    def __init__(self, decide: Decide) -> None:
        self._decide = decide
        self._columns: dict[str, Column] = {}
        with box("columns", "heads"):
            for head in ("Name", "Unit", "Kind", "Role"):
                hint(head)
        self._rows = Rows(self._build, "columns")

    def show(self, found: Review) -> None:
        """Show what each column is now. A text that could not be applied stays in its field, with the reason."""
        self._columns = {each.id: each for each in found.columns}
        problems = found.applied.problems
        failed = {each.subject: each for each in found.cleaning.steps if each.id in problems}
        for key, row in self._rows.show(self._columns).items():
            column = self._columns[key]
            name, unit, kind = (failed.get((each, key)) for each in (st.Rename, st.SetUnit, st.SetKind))
            typed = [each for each in (name, unit) if each and not problems[each.id].needs_review]
            row.name.show(next((each.name for each in typed if isinstance(each, st.Rename)), column.name))
            row.unit.show(next((each.unit for each in typed if isinstance(each, st.SetUnit)), column.unit))
            row.kind.show(column.kind, dict.fromkeys([*_kinds_for(column.unit), column.kind]).keys())
            row.role.show(column.role, dict.fromkeys([*get_args(st.Role), column.role]).keys())
            for what, control, title in zip(
                ("Name", "Unit", "Kind", "Role"), row, (column.header, "", column.kind, column.reason), strict=False
            ):
                control.set(aria_label=f"{what} of {column.header}", title=title)  # type: ignore[attr-defined]
            row.role.set(data_role=column.role)
            row.problem.set_text(in_words(" ".join(problems[each.id].text for each in (name, unit, kind) if each)))

    def _build(self, key: str) -> _Row:
        def save(decision: Callable[..., Any], value: str) -> None:
            self._decide(decision, self._columns[key], value)

        return _Row(
            TextField("", partial(save, decisions.set_name)),
            TextField("", partial(save, decisions.set_unit)),
            Menu("", partial(save, decisions.set_kind), searchable=True),
            Menu("", partial(save, decisions.set_role)),
            problem_label(),
        )


@lru_cache(256)
def _kinds_for(unit: str) -> list[str]:
    fitting = {name for name, kind in all_kinds().items() if kind.fits_unit(unit)} - {UNKNOWN.name}
    return [UNKNOWN.name, *sorted(fitting, key=str.casefold)]
