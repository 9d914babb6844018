"""A tab that runs one job: its settings on the left, and its progress or its result on the right."""

from typing import Any, ClassVar

from nicegui import ui

from symfrp.app import charts
from symfrp.app.documents import show_report
from symfrp.app.form import Form
from symfrp.app.frame import address, box, button, download, hint, notice
from symfrp.app.screen import Screen
from symfrp.app.serving import ALL_FILES
from symfrp.errors import InputError, listed, setting
from symfrp.projects.review import Review, review
from symfrp.projects.runs import Run
from symfrp.projects.status import Status, go_back_to, status_of


class JobScreen(Screen):
    """A subclass names its job, and adds its fields."""

    job: ClassVar[str]
    action: ClassVar[str]
    """The text of its button."""
    about: ClassVar[str]
    """What stands where its result will be."""
    downloads: ClassVar[dict[str, str]] = {}
    """By their labels: the files that most users want."""
    next_step: ClassVar[tuple[str, str] | None] = None

    _progress: tuple[ui.label, ui.linear_progress, ui.echart] | None = None

    def add_fields(self, form: Form, found: Review) -> None:
        """In the left column."""
        raise NotImplementedError

    def add_downloads(self, status: Status) -> None:
        """Above the report."""

    def load(self) -> Review:
        """The table, whose columns the fields offer."""
        found = review(self.project)
        if not found.headers("result") and self.job != "durability":
            raise InputError("First say which column holds the measured result.")
        return found

    def show_failure(self, error: InputError) -> None:
        """A result can still be read when its tests cannot."""
        with box("pane"):
            super().show_failure(error)
            show_report(self.project, self.job)

    def show(self, loaded: Review) -> None:
        """Its own changes redraw only the right side, so that typing is not disturbed."""
        self.form = Form(self.project, self.job, loaded.headers(), self._saved)
        self._is_unsettled = self.job != "durability" and any(each.outcome == "refused" for each in loaded.findings)
        run = self.runs.latest(self.project.folder)
        with box("two"):
            with box("side"):
                with box("stack", "scrolls").props('data-key="settings"'):
                    self.add_fields(self.form, loaded)
                with box("actions"):
                    button(self.action, self._start, is_main=True).set_enabled(not _is_running(run))
                    hint(loaded.tests.tally().partition(" (")[0])
            self._results = box("pane")
        self._show_results()
        if run is not None and (run.job, run.state) == (self.job, "failed"):
            self.form.blame(run.message)

    def tick(self) -> None:
        """The progress bar and the growing front."""
        run = self.runs.latest(self.project.folder)
        if run is None or self._progress is None or self._progress[0].is_deleted:
            return
        label, bar, chart = self._progress
        is_counting = run.done < run.steps
        label.set_text(
            f"{run.stage}: {run.done} of {run.steps}" if is_counting else "Finishing…" if run.steps else "Starting…"
        )
        bar.set_value(run.done / max(run.steps, 1))
        chart.set_visibility(bool(run.front))
        if chart.options["series"][0]["data"] != (points := charts.growing_points(run.front)):
            chart.options["series"][0]["data"] = points

    def _saved(self) -> None:
        self.acknowledge()
        self._show_results()

    async def _start(self) -> None:
        try:
            if self.form.unsaved:
                raise InputError(f"First mend {listed(map(setting, sorted(self.form.unsaved)))}.")
            self.project.spec_for(self.job)
            self.runs.start(self.project.folder, self.job)
        except InputError as error:
            return self._show_results(str(error))
        await self.redraw()

    def _show_results(self, problem: str = "") -> None:
        run, status = self.runs.latest(self.project.folder), status_of(self.project, self.job)
        self._results.clear()
        with self._results:
            if problem:
                notice(problem, "error")
            if self._is_unsettled:
                with notice("The audit has questions about the tests, which a fit needs settled first.", "warning"):
                    self.link("Settle them in Tests", "tests")
            if run is not None and (run.job == self.job or _is_running(run)):
                self._show_run(run)
            if _is_running(run):
                return
            if status.state == "stale":
                with notice(f"Out of date, so it cannot be downloaded. {status.reason}", "warning"):
                    if "you changed" in status.reason and "equation is out" not in status.reason:
                        button("Go back to its settings", lambda: go_back_to(self.project, self.job)).props("dense")
            self._show_files(status)

    def _show_run(self, run: Run) -> None:
        if run.state == "running":
            with box("line"):
                label = ui.label("Starting…").classes("grow").props("role=status")
                button("Stop", run.stop)
            bar = ui.linear_progress(0, show_value=False, size="8px")
            hint("It runs in the background. You may look at other tabs, or close this one.")
            chart = ui.echart(charts.growing_front(), renderer="svg").classes("growing")
            chart.set_visibility(False)
            self._progress = label, bar, chart
        elif run.state == "failed":
            notice(run.message, "error")
        elif run.state == "stopped":
            notice("Stopped. Earlier results are untouched, and the same job takes up from its finished folds.")
        elif run.message:
            notice(run.message, "warning")

    def _show_files(self, status: Status) -> None:
        files: Any = self.project.files_of(self.job)
        if status.state == "current":
            with box("line"):
                offered = {label: name for label, name in self.downloads.items() if name in files}
                for label, name in (offered | {"All files, zipped": ALL_FILES}).items():
                    download(label, address("download", self.project.folder.name, self.job, name))
                box("grow")
                if self.next_step:
                    self.link(*self.next_step)
        self.add_downloads(status)
        if status.state == "missing":
            with box("empty"):
                notice(self.about)
        elif not show_report(self.project, self.job):
            notice(f"It was run without its report. Press {self.action} to make one.")


def _is_running(run: Run | None) -> bool:
    return run is not None and run.state == "running"
