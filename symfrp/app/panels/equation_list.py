"""The equations that a project holds, with the ways to add, rename and delete them."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from nicegui import ui

from symfrp.app.controls import Part, Rows, TextField
from symfrp.app.frame import heading, hint, small_button
from symfrp.errors import InputError
from symfrp.projects.equation_scores import recorded_error
from symfrp.projects.equations import with_deleted, with_name
from symfrp.projects.state import KeptEquation, State
from symfrp.projects.view import View


class _Row(NamedTuple):
    look: ui.button
    name: TextField
    about: ui.label
    delete: ui.button


def summaries(view: View) -> dict[int, str]:
    """Return a short summary of each equation, by its id."""
    return {each.id: _summary(view, each) for each in view.equations}


def _summary(view: View, kept: KeptEquation) -> str:
    try:
        equation = view.equation(kept.file)
    except (InputError, OSError):
        return "its file is missing or damaged"
    error = recorded_error(equation)
    score = (
        []
        if error is None
        else [f"error {error:.3f}" + " on earlier tests" * view.is_from_other_tests(view.front_of(kept))]
    )
    return ", ".join([f"{equation.size} nodes", *score])


class EquationList:
    """The list of a project's equations. A deleted equation can be restored."""

    def __init__(
        self, look_at: Callable[[KeptEquation], Any], change: Callable[[Callable[[View], State]], Any]
    ) -> None:
        self._look_at, self._change = look_at, change
        self._equations: dict[int, KeptEquation] = {}
        heading("Your equations")
        self._rows = Rows(self._build, "equations", "scrolls")
        self._deleted = Part("line")

    def show(self, view: View, about: dict[int, str], shown_file: str | None) -> None:
        """List the equations, the latest first, and mark the chosen one and the one on screen."""
        self._equations = {each.id: each for each in reversed(view.equations)}
        for key, row in self._rows.show(self._equations).items():
            kept = self._equations[key]
            row.name.show(kept.name)
            row.name.set(aria_label=f"Name of {kept.name}")
            row.about.set_text(about[key] + ", chosen" * (kept == view.chosen))
            row.about.classes(**{"add" if kept == view.chosen else "remove": "is-chosen"})
            row.look.set_text("On screen" if kept.file == shown_file else "Look")
            for control, verb in ((row.look, "Look at"), (row.delete, "Delete")):
                if control.props.get("aria-label") != f"{verb} {kept.name}":
                    control.props["aria-label"] = f"{verb} {kept.name}"
        self._deleted.show(self._show_deleted, [each for each in view.state.equations if each.is_deleted])

    def _build(self, key: int) -> _Row:
        return _Row(
            small_button("Look", lambda: self._look_at(self._equations[key])),
            TextField("", lambda name: self._change(lambda view: with_name(view.state, self._equations[key], name))),
            hint(),
            small_button("Delete", lambda: self._set_deleted(self._equations[key], True)),
        )

    def _show_deleted(self, deleted: list[KeptEquation]) -> None:
        if deleted:
            hint("Deleted:")
        for kept in deleted:
            small_button(f"Put back {kept.name}", partial(self._set_deleted, kept, False))

    def _set_deleted(self, kept: KeptEquation, is_deleted: bool) -> None:
        self._change(lambda view: with_deleted(view.state, kept, is_deleted))
