"""The chosen equation, on every page that uses it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nicegui import ui

from symfrp.app.controls import Menu, Part
from symfrp.app.frame import box, notices
from symfrp.errors import InputError
from symfrp.projects.state import KeptEquation
from symfrp.projects.view import View

OTHER_TESTS = (
    "The tests or their columns have changed since this equation was derived. Only a new derivation has the changes."
)


class Chosen(NamedTuple):
    """The project's equations, and the one that every job takes."""

    equations: list[KeptEquation]
    kept: KeptEquation | None
    text: str = ""
    warning: str = ""


def chosen_in(view: View) -> Chosen:
    """Describe the chosen equation."""
    kept = view.chosen
    if kept is None:
        return Chosen(view.equations, None)
    try:
        return Chosen(
            view.equations,
            kept,
            str(view.equation(kept.file)),
            OTHER_TESTS * view.is_from_other_tests(view.front_of(kept)),
        )
    except (InputError, OSError):
        return Chosen(view.equations, kept, "", f"Its file, {kept.file}, is missing or damaged.")


class ChosenPanel:
    """A panel with a menu to choose the equation, and the chosen equation's steps."""

    def __init__(self, choose: Callable[[KeptEquation], Any]) -> None:
        self._equations: dict[str, KeptEquation] = {}
        with box("stack", "tight", "chosen") as self._whole:
            self._menu = Menu("Chosen equation", lambda key: choose(self._equations[key]))
            self._steps = ui.label().classes("steps-text").props("tabindex=0")
            self._warning = Part()

    def show(self, chosen: Chosen) -> None:
        """Show the chosen equation, if the project has any."""
        self._equations = {str(each.id): each for each in chosen.equations}
        self._whole.set_visibility(bool(chosen.equations))
        self._menu.show(
            None if chosen.kept is None else str(chosen.kept.id),
            {key: each.name for key, each in self._equations.items()},
        )
        self._steps.set_text(chosen.text)
        self._warning.show(notices, (chosen.warning, "warning"))
