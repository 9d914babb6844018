"""The project's file and how it is read; and the dialog that shows what another table would change."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from symfrp.app.controls import Menu, Part, TextField
from symfrp.app.frame import attempt, box, button, complain, heading, hint, notice, notices, upload
from symfrp.app.panels.findings import tests_in_words
from symfrp.data.workbooks import sheet_names
from symfrp.errors import InputError, counted, quoted
from symfrp.projects.cleaning.table import Table
from symfrp.projects.project import Project
from symfrp.projects.replacement import Replacement, replace_table, try_table
from symfrp.projects.uploads import TABLE_SUFFIXES, hold_table, without_folder

_DECIMAL_MARKS = {"": "as the file shows", ".": "point", ",": "comma"}


def sheets_of(folder: Path, table: Table) -> list[str]:
    """List the sheets of a project's workbook."""
    return [] if table.file is None else sheet_names(Path(table.source(folder)))


class _Reading:
    """The fields that say how a file is read. `on_change` gets the changes to a Table."""

    def __init__(self, on_change: Callable[..., Any]) -> None:
        self._on_change = on_change
        self._sheet = Menu("Sheet", lambda sheet: on_change(sheet=sheet, header_row=None))
        with box("pair"):
            self._row = TextField("Header row", self._set_row)
            self._row.set(placeholder="found by itself")
            self._decimal = Menu("Decimal mark", lambda mark: on_change(decimal=mark or None))

    def show(self, table: Table, sheets: list[str]) -> None:
        self._sheet.show(table.sheet or (sheets[0] if len(sheets) == 1 else None), sheets)
        self._sheet.set_visibility(bool(sheets))
        self._row.show(str(table.header_row or ""))
        self._decimal.show(table.decimal or "", _DECIMAL_MARKS)

    def _set_row(self, text: str) -> Any:
        if text.strip() and not (text.strip().isdecimal() and int(text) > 0):
            complain(f'The header row is a number from 1, and not "{text}".')
            return self._row.show("")
        return self._on_change(header_row=int(text) if text.strip() else None)


class WorkbookPanel:
    """The panel for the project's file.

    Every change of table is tried first, and is made only when the user has seen what it would do.
    """

    def __init__(self, project: Project, on_changed: Callable[[], Any]) -> None:
        self._project, self._on_changed = project, on_changed
        self._table = self._candidate = Table()
        self._replacement: Replacement | None = None
        self._name = heading("")
        self._reading = _Reading(self.try_reading)
        upload("Drop a newer workbook here, or click", TABLE_SUFFIXES, self._try_file)
        hint(
            "You see what would change before anything does. The old file stays in the project, and Undo brings it back."
        )
        with (
            ui.dialog().props("no-backdrop-dismiss").on("hide", on_changed) as self._dialog,
            ui.card().classes("stack preview"),
        ):
            self._title = heading("")
            self._candidate_reading = _Reading(lambda **changes: self._try(self._candidate.replace(**changes)))
            self._changes = Part("stack", "tight", "scrolls")
            with box("line"):
                self._taking = button("Take this table", self._take, is_main=True)
                button("Keep the old one", self._close)

    def show(self, table: Table, sheets: list[str]) -> None:
        """Show the table that the project has now."""
        self._table = table
        self._name.set_text(Path(table.file or "No table").name)
        self._reading.show(table, sheets)

    async def try_reading(self, **changes: Any) -> None:
        """Try the same file, read in another way."""
        await self._try(self._table.replace(**changes))

    async def _try_file(self, name: str, content: bytes) -> InputError | None:
        held = await attempt(hold_table, name, content)
        if isinstance(held, InputError):
            return held
        sheet = self._table.sheet if self._table.sheet in await attempt(sheet_names, held) else None
        await self._try(self._table.replace(file=str(held), sheet=sheet))
        return None

    async def _try(self, table: Table) -> None:
        self._candidate, self._replacement = table, None
        self._taking.disable()
        outcome, sheets = (
            await attempt(try_table, self._project, table),
            await attempt(sheets_of, self._project.folder, table),
        )
        if table is not self._candidate or outcome is None:
            return  # another was asked for meanwhile
        self._replacement = None if isinstance(outcome, InputError) else outcome
        if self._replacement is not None and outcome.old is None and not outcome.new.cleaning.steps:
            return await self._take()  # there is nothing to lose
        file = Path(str(table.file))
        self._title.set_text(f"What {file.name} would change")
        self._candidate_reading.show(table, [] if isinstance(sheets, InputError) else sheets)
        if isinstance(outcome, InputError):
            self._changes.show(
                notices,
                (f"{without_folder(outcome, Path(table.source(self._project.folder)))} Nothing has changed.", "error"),
            )
        else:
            self._changes.show(_show_changes, outcome)
        self._taking.set_enabled(self._replacement is not None)
        self._dialog.open()

    async def _take(self) -> None:
        replacement, self._replacement = self._replacement, None
        if replacement is None:
            return
        if isinstance(outcome := await attempt(partial(replace_table, self._project, replacement)), InputError):
            complain(outcome)
            return await self._try(self._candidate)
        self._close()

    def _close(self) -> None:
        self._dialog.close()
        self._on_changed()


def _show_changes(replacement: Replacement) -> None:
    old, new, changes, faults = replacement.old, replacement.new, replacement.changes, replacement.steps_at_fault
    for words, problem in faults:
        notice(f"{words}\n{problem}", "warning")
    if faults:
        hint(
            "These steps stay in the list, marked. They apply again in a table that has what they name, or when you confirm them."
        )
    if following := len(new.cleaning.steps) - len(new.applied.problems):
        notice(f"{counted(following, 'step is', 'steps are')} applied in full.", "good")
    for label, found in (("Now", old), ("Then", new)):
        if found is not None:
            ui.label(f"{label}: {tests_in_words(found)}.")
    if changes is not None:
        ui.label(
            f"Rows: {changes.same_rows} the same, {changes.new_rows} new or changed, {changes.lost_rows} gone or changed."
        )
        renamed = [f"{before} → {now}" for before, now in changes.renamed_columns.items()]
        lists = {
            "New columns": changes.new_columns,
            "Columns that are gone": changes.lost_columns,
            "Columns with a new header": renamed,
            "Columns with other values": changes.rewritten_columns,
        }
        for title, headers in lists.items():
            if headers:
                ui.label(f"{title}: {quoted(headers)}.")
    if questions := sum(each.outcome == "refused" for each in new.findings):
        notice(f"The audit would have {counted(questions, 'question')} to answer.")
