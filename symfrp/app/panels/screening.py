"""The panel that turns screening on, takes the user's own limits, and shows the record of the screening."""

from nicegui import ui

from symfrp.app.controls import Part, TextField, TickList
from symfrp.app.documents import add_document_styles, as_html, document
from symfrp.app.frame import box, button, hint, small_button
from symfrp.app.panels.columns import Decide
from symfrp.app.wording import in_words, label_of, without_advice
from symfrp.data import TestData
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.review import Review
from symfrp.screening.tables import studies_table
from symfrp.workflows.sections.screening import SCREEN_RULE, record_sections, screen_in_short


class ScreeningPanel:
    """The controls for screening. The record has wide tables, so it opens over the page."""

    def __init__(self, decide: Decide) -> None:
        self._decide = decide
        self._tests: TestData | None = None
        self._switch = TickList(lambda _, is_on: decide(decisions.set_screen, is_on))
        hint(SCREEN_RULE)
        self._summary = Part()
        with box("line"):
            self._open = button("Show the record", self._show_record)
        self._limit = TextField(label_of("limit"), self._add_limit)
        self._limit.set(hint="As in: V <= 0.3 * fc * b * d. Press Enter to add it to the steps.")
        hint("To trust some tests less, give a column of numbers the role “weight”.")
        add_document_styles()
        with ui.dialog().props("full-width") as self._dialog, ui.card().classes("record"):
            small_button("Close", self._dialog.close)
            self._record = document()

    def show(self, found: Review) -> None:
        """Show whether screening is on, and what it finds."""
        self._tests = found.tests if found.tests and found.tests.screening else None
        self._switch.show({label_of("screen"): any(isinstance(each, st.Screen) for each in found.cleaning.steps)})
        self._limit.show("")
        self._open.set_enabled(self._tests is not None)
        lines = screen_in_short(self._tests) if self._tests else ["Screening needs the result's column."]
        self._summary.show(_paragraphs, lines or ["Screening flags no test."])

    def _show_record(self) -> None:
        if self._tests is not None:
            self._record.set_content(as_html(record_sections(self._tests, studies_table(self._tests))))
            self._dialog.open()

    def _add_limit(self, text: str) -> None:
        if text.strip():
            self._decide(decisions.write_formula, st.SetLimit, text)


def _paragraphs(lines: list[str]) -> None:
    with box("stack", "tight"):
        for line in lines:
            ui.label(in_words(without_advice(line)))
