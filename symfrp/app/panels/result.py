"""A job's result: whether it is current, which equation it is about, its downloads and its report."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from nicegui import ui

from symfrp.app.controls import Part
from symfrp.app.documents import show_report
from symfrp.app.frame import address, box, button, download, hint, notice
from symfrp.app.job_pages import JobPage
from symfrp.app.panels.chosen import Chosen
from symfrp.app.panels.exports import ExportsPanel, links_with_tests
from symfrp.projects.downloads import ALL_FILES, current_kinds
from symfrp.projects.editing import Candidate, choose
from symfrp.projects.jobs import JOBS
from symfrp.projects.project import Project
from symfrp.projects.state import KeptEquation
from symfrp.projects.status import Changes, Status, equation_of, status_of
from symfrp.projects.view import View


class ResultState(NamedTuple):
    """What the panel shows."""

    status: Status
    about: KeptEquation | None
    """The equation that the result took, or that it gave."""
    exports: list[str]


def result_state(view: View, page: JobPage) -> ResultState:
    """Work out the state of a job's result."""
    status = status_of(view, JOBS[page.job])
    return ResultState(status, equation_of(view, status), current_kinds(view) if page.has_exports else [])


class ResultPanel:
    """A job's result.

    The report stays in the page while a job runs or a setting changes, so it keeps its scroll position.
    """

    def __init__(self, project: Project, page: JobPage, save: Callable[..., None]) -> None:
        self.project, self.page, self.job, self._save = project, page, JOBS[page.job], save
        self._changes, self._restored, self._derived, self._files = Part(), Part(), Part(), Part("line")
        self._exports = ExportsPanel(project.folder.name, self._set_export) if page.has_exports else None
        self._report = Part("report-box")
        self._status = Status()

    def show(self, view: View, state: ResultState, chosen: Chosen) -> None:
        """Show the result. Downloads are offered only while the result is current."""
        self._status = status = state.status
        result, derives = status.result, bool(self.job.derives)
        self._changes.show(self._show_changes, status.changes, None if derives else state.about)
        self._restored.show(self._show_restored, self.job.name in view.state.replaced_settings)
        self._derived.show(self._show_derived, state.about if derives else None, chosen.kept)
        files = result.files if result and status.state == "current" else []
        self._files.show(self._show_files, files, state.about, None if chosen.warning else chosen.kept)
        if self._exports is not None:
            self._exports.show(chosen.kept, state.exports, view.state.export)
        has_report = result is not None and self.job.report in result.files
        self._report.show(self._show_report, result and result.version, has_report)

    def show_running(self, is_running: bool) -> None:
        """Hide the advice to start the job while one runs."""
        self._report.box.set_visibility(not is_running or self._status.result is not None)

    def _show_changes(self, changes: Changes, about: KeptEquation | None) -> None:
        if not changes:
            return
        which = f" It is about “{about.name}”." if changes.equation and about else ""
        with notice(f"Out of date, so it cannot be downloaded. {changes}{which}", "warning"), box("line"):
            if changes.settings:
                button("Go back to its settings", self._restore).props("dense")
            if changes.equation and about:
                button("Choose that one again", partial(self._choose, about)).props("dense")

    def _show_restored(self, can_undo: bool) -> None:
        if can_undo:
            with notice("You went back to this result's settings."):
                button("Undo", partial(self._save, self.project.undo_restoring, self.job)).props("dense")

    def _show_derived(self, derived: KeptEquation | None, chosen: KeptEquation | None) -> None:
        if derived is not None and derived != chosen:
            instead = "" if chosen is None else f" The chosen equation is still “{chosen.name}”."
            with notice(f"This report is about “{derived.name}”.{instead}", "warning"):
                button(f"Choose “{derived.name}”", partial(self._choose, derived)).props("dense")

    def _show_files(self, files: list[str], about: KeptEquation | None, chosen: KeptEquation | None) -> None:
        if not files:
            return
        name = self.project.folder.name
        if self.job.derives and chosen is not None:
            hint(f"Chosen equation, “{chosen.name}”:")
            links_with_tests(name, chosen)
            box("grow")
        everything = f"All files of “{about.name}”, zipped" if self.job.derives and about else "All files, zipped"
        for label, file in (*self.page.downloads, (everything, ALL_FILES)):
            if file in (*files, ALL_FILES):
                download(label, address("download", name, self.job.name, file))
        box("grow")
        if self.page.next_step:
            text, tab = self.page.next_step
            ui.link(text, address("project", name, tab))

    def _show_report(self, version: str | None, has_report: bool) -> None:
        if has_report:
            return show_report(self.project.folder.name, self.job.name, str(version))
        without = f"It was run without its report. Press {self.page.action} to make one."
        with box("empty"):
            notice(self.page.about if version is None else without)

    def _choose(self, kept: KeptEquation) -> None:
        self._save(choose, self.project, Candidate.of(kept))

    def _restore(self) -> None:
        if self._status.request is not None:
            self._save(self.project.restore_fields, self.job, self._status.request.typed)

    def _set_export(self, name: str, value: Any) -> None:
        self._save(self.project.change, lambda view: view.state.replace(export=view.state.export | {name: value}))
