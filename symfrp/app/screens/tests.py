"""The tab in which the table is read, its columns get their roles, and the audit's findings are resolved."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from nicegui import ui

from symfrp.app.controls import Part
from symfrp.app.frame import box, button, notice
from symfrp.app.panels.columns import ColumnsPanel
from symfrp.app.panels.findings import FindingsPanel, Offers, offers_for
from symfrp.app.panels.grid import Content, TestsGrid, grid_content
from symfrp.app.panels.rows import FormulasPanel, StudiesPanel
from symfrp.app.panels.screening import ScreeningPanel
from symfrp.app.panels.steps import StepsPanel
from symfrp.app.panels.workbook import WorkbookPanel, sheets_of
from symfrp.app.screens.screen import Screen
from symfrp.data.workbooks import SeveralSheetsError
from symfrp.errors import InputError
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning.decisions import Decision
from symfrp.projects.cleaning.history import History
from symfrp.projects.cleaning.named_tests import Sheet
from symfrp.projects.cleaning.review import Review
from symfrp.projects.view import View

_WORKBOOK = "Workbook"


class Reviewed(NamedTuple):
    """A table that could be read."""

    found: Review
    offers: Offers | None
    """None until the tests have been screened."""
    grid: Content


class Shown(NamedTuple):
    """What the tab shows."""

    history: History
    sheets: list[str]
    table: Reviewed | InputError


class TestsScreen(Screen[Shown]):
    """The columns and the steps on the left; the findings and the table on the right."""

    found: Review
    _sheet: Sheet | None = None

    def build(self) -> None:
        """Make the panels. Every panel stays in the page while another is shown, so none loses its scroll position."""
        with box("two", "wide"):
            with box("side"):
                self._build_panels()
                with box("step-list"):
                    undo, redo = partial(self.save, self.project.undo), partial(self.save, self.project.redo)
                    self.steps = StepsPanel(self._decide, undo, redo)
                with box("actions"):
                    self.link("Next: derive", "derive")
            with box("pane"):
                self.failure = Part("empty")
                with box("pane", "bare") as self.table:
                    self.findings = FindingsPanel(self._decide, lambda rows: self.grid.show_rows(rows))
                    actions = {
                        "Leave out": partial(self._decide, decisions.leave_out),
                        "Leave out their studies": partial(self._decide, _without_their_studies),
                        "Put back": partial(self._decide, decisions.put_back),
                    }
                    self.grid = TestsGrid(dict(actions))

    def _build_panels(self) -> None:
        titles = ("Columns", "Studies", "Screen", "Formulas", _WORKBOOK)
        with ui.tabs().props("dense no-caps align=left") as self.tabs:
            self.tab_buttons = [ui.tab(title) for title in titles]
        self.tabs.set_value(titles[0])
        panels = [
            box("stack", "scrolls", "panel").bind_visibility_from(self.tabs, "value", value=title) for title in titles
        ]
        with panels[0]:
            self.columns = ColumnsPanel(self._decide)
        with panels[1]:
            self.studies = StudiesPanel(self._decide)
        with panels[2]:
            self.screening = ScreeningPanel(self._decide)
        with panels[3]:
            self.formulas = FormulasPanel(self._decide)
        with panels[4]:
            self.workbook = WorkbookPanel(self.project, self.changed)

    def load(self, view: View) -> Shown:
        """Review the table. An error in reading it is returned in the result, not raised."""
        history = view.state.cleaning
        sheets = sheets_of(view.folder, history.now.table)
        try:
            return Shown(history, sheets, Reviewed(view.review, offers_for(view.review), grid_content(view.review)))
        except InputError as error:
            return Shown(history, sheets, error)

    def load_early(self, view: View) -> Shown | None:
        """Return a step's effect on the table before the findings, unless screening decides which tests are used."""
        history = view.state.cleaning
        with suppress(InputError):
            found = view.review.before_screening
            if found and found.sheet is self._sheet and not found.applied.settings.get("screen"):
                content = {name: text for name, text in grid_content(found).items() if name != "marks"}
                return Shown(history, sheets_of(view.folder, history.now.table), Reviewed(found, None, content))
        return None

    def show(self, shown: Shown) -> None:
        """Update the panels. If the file cannot be read, show only the fields that can correct that."""
        table = shown.table
        error = table if isinstance(table, InputError) else None
        self.workbook.show(shown.history.now.table, shown.sheets)
        self.steps.show_history(shown.history)
        self.failure.show(
            self._show_failure, str(error or ""), error.sheets if isinstance(error, SeveralSheetsError) else []
        )
        if self.table.visible != (error is None):
            self.table.set_visibility(error is None)
            self.tabs.set_value(_WORKBOOK if error else "Columns")
            for tab in self.tab_buttons[:-1]:
                tab.set_enabled(error is None)
        if isinstance(table, Reviewed):
            self.found, self._sheet = table.found, table.found.sheet
            for panel in (self.columns, self.studies, self.formulas, self.steps):
                panel.show(table.found)
            if table.offers is not None:
                self.screening.show(table.found)
                self.findings.show(table.found, table.offers)
            self.grid.show(table.found, table.grid)

    def _show_failure(self, message: str, sheets: list[str]) -> None:
        if sheets:
            with notice("This workbook has several sheets with a table. Which holds the tests?"), box("line"):
                for sheet in sheets:
                    button(sheet, partial(self._take_sheet, sheet))
        elif message:
            notice(message, "error")

    async def _take_sheet(self, sheet: str) -> None:
        with self.frame.body:  # the button is gone by the time that the sheet is read
            await self.workbook.try_reading(sheet=sheet)

    def _decide(self, decide: Callable[..., Decision], *arguments: Any) -> None:
        self.save(lambda: self.project.clean(*decide(self.found, *arguments)))


def _without_their_studies(found: Review, rows: list[int]) -> Decision:
    return decisions.set_studies(found, decisions.studies_in(found, rows), are_used=False)
