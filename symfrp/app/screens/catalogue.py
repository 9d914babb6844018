"""The catalogue, with a calculator for any clause or equation file."""

from functools import partial
from typing import Any

from nicegui import ui

from symfrp.app.controls import Part
from symfrp.app.documents import add_document_styles
from symfrp.app.frame import Frame, attempt, box, hint, notice, upload
from symfrp.app.panels.calculator import Calculator
from symfrp.catalogue import STATUS_NOTE, catalogue
from symfrp.catalogue.search import search_catalogue
from symfrp.equation import Equation
from symfrp.equation.file import from_toml
from symfrp.errors import InputError


class CatalogueScreen:
    """A list to search on the left, and one equation on the right."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    async def open(self) -> None:
        """Build the page."""
        self.entries: dict[str, Equation] = await attempt(catalogue)
        names = await attempt(search_catalogue, "")
        self.frame.stop_waiting()
        with self.frame.body, box("two"):
            add_document_styles()
            with box("side"):
                ui.input("Search", on_change=lambda event: self._list(search_catalogue(event.value))).props(
                    "debounce=150"
                )
                self.listing = Part("list", "scrolls")
                upload("Or drop an equation file", (".toml",), self._open_file)
            with box("pane"):
                with box("empty") as self.about:
                    notice(f"Choose an entry to see its formula and to calculate with it. {STATUS_NOTE}")
                self.calculator = Calculator()
        self._list(names)

    def _list(self, names: list[str]) -> None:
        self.listing.show(self._show_entries, names)

    def _show_entries(self, names: list[str]) -> None:
        for name in names:
            entry = self.entries[name]
            with ui.element("button").classes("entry").on("click", partial(self._open, entry, name)), box():
                ui.label(entry.name)
                hint(f"{entry.origin.family}; {entry.kind}; {entry.origin.status}")
        if not names:
            hint("Nothing matches. Try a standard or a member, such as ACI or punching.")

    def _open(self, equation: Equation, name: str | None) -> None:
        self.about.set_visibility(False)
        self.calculator.open(equation, name)

    async def _open_file(self, name: str, content: bytes) -> Any:
        equation = await attempt(from_toml, content, name)
        if not isinstance(equation, InputError):
            self._open(equation, None)
        return equation
