"""The tab of any job: its settings on the left, and its progress and its result on the right."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from symfrp.app.controls import Part
from symfrp.app.documents import show_report
from symfrp.app.frame import Frame, Tone, address, attempt, box, button, complain, download, hint, notice, notices
from symfrp.app.job_pages import JobPage
from symfrp.app.panels.chosen import Chosen, ChosenPanel, chosen_in
from symfrp.app.panels.exports import ExportsPanel
from symfrp.app.panels.findings import tests_in_words
from symfrp.app.panels.form import Form
from symfrp.app.panels.form_state import FormState
from symfrp.app.panels.progress import ProgressPanel
from symfrp.app.screens.screen import Screen
from symfrp.app.wording import label_of
from symfrp.errors import InputError, counted, listed
from symfrp.projects import runs
from symfrp.projects.downloads import ALL_FILES, PREDICTIONS, WORKBOOK, current_kinds
from symfrp.projects.editing import Candidate, choose
from symfrp.projects.equations import equation_from
from symfrp.projects.job_settings import Place
from symfrp.projects.jobs import JOBS
from symfrp.projects.planning import Obstacle, Plan, fitting_clauses, plan_for
from symfrp.projects.state import KeptEquation
from symfrp.projects.status import Changes, Status, equation_of, status_of
from symfrp.projects.view import View

_STOPPED = "Stopped. Earlier results are untouched, and the same job continues from its finished folds."
_LINKS: dict[Obstacle, tuple[str, str]] = {
    "no result column": ("Go to Tests", "tests"),
    "open questions": ("Go to Tests", "tests"),
    "no equation": ("Go to Choose", "choose"),
    "other studies": ("Go to Derive", "derive"),
}


class Shown(NamedTuple):
    """What a job's tab shows."""

    view: View
    status: Status
    chosen: Chosen
    about: KeptEquation | None
    """The equation that the result took, or that it gave."""
    plan: Plan | InputError
    form: FormState | None
    exports: list[str]


class JobScreen(Screen[Shown]):
    """It is built from the job's page in `job_pages`."""

    def __init__(self, frame: Frame, folder: Path, page: JobPage) -> None:
        super().__init__(frame, folder)
        self.page, self.job = page, JOBS[page.job]

    def build(self) -> None:
        """The report stays in the page while a job runs or a setting changes, so it keeps its scroll."""
        with box("two"):
            with box("side"):
                with box("stack", "scrolls"):
                    self.chosen = ChosenPanel(self._choose, has_steps=True) if self.job.equation else None
                    self.borrowed = Part()
                    with box("stack") as self.fields:
                        self.form = Form(
                            self.job, self.page.groups, partial(self.save, self.project.set_fields, self.job)
                        )
                with box("actions"):
                    self.start_button = button(self.page.action, self._start, is_main=True)
                    self.tally = hint()
            with box("pane"):
                self.obstacle, self.progress, self.outcome = Part("stack", "tight"), ProgressPanel(), Part()
                self.changes, self.restored, self.derived, self.files = Part(), Part(), Part(), Part("line")
                self.exports = (
                    ExportsPanel(self.project.folder.name, self._set_export) if self.page.has_exports else None
                )
                self.report = Part("report-box")

    def load(self, view: View) -> Shown:
        """A result can still be read when its tests cannot."""
        status = status_of(view, self.job)
        about = None
        if status.result is not None and status.request is not None:
            about = equation_from(view, status.result) if self.job.derives else equation_of(view, status.request)
        exports = current_kinds(view) if self.page.has_exports else []
        try:
            plan = plan_for(view, self.job)
        except (InputError, OSError) as error:
            return Shown(view, status, chosen_in(view), about, InputError(str(error)), None, exports)
        clauses = fitting_clauses(view.review, plan.own.settings) if self.form.offers_clauses else {}
        read = plan.own._replace(problems=self._blamed(plan) | plan.own.problems)
        form = FormState(view.state.settings.get(self.job.name, {}), read, view.review, clauses)
        return Shown(view, status, chosen_in(view), about, plan, form, exports)

    def show(self, shown: Shown) -> None:
        """Fill the fields, and say what stands between the user and a current result."""
        view, status, plan, self.shown = shown.view, shown.status, shown.plan, shown
        self.fields.set_visibility(shown.form is not None)
        if self.chosen is not None:
            self.chosen.show(shown.chosen)
        if shown.form is not None:
            self.form.show(shown.form)
            self.tally.set_text(tests_in_words(shown.form.found) if self.job.needs_audit else "")
        if isinstance(plan, Plan):
            lent = {label_of(name): plan.own.settings[name] for name in self.job.borrowed if name in plan.own.settings}
            faulty = [label_of(each.name) for each in plan.own.problems if each.name in self.job.borrowed]
            self.borrowed.show(self._show_borrowed, lent, faulty)
        self._show_obstacles(shown)
        self.outcome.show(notices, self._outcome(plan))
        result, is_current = status.result, status.state == "current"
        self.changes.show(self._show_changes, status.changes, None if self.job.derives else shown.about)
        self.restored.show(self._show_restored, self.job.name in view.state.replaced_settings)
        self.derived.show(self._show_derived, shown.about if self.job.derives else None, shown.chosen.kept)
        files = result.files if result and is_current else []
        self.files.show(self._show_files, files, shown.about, shown.chosen.kept, shown.chosen.warning)
        if self.exports is not None:
            self.exports.show(shown.chosen.kept, shown.exports, view.state.export)
        self.report.show(
            self._show_report, result and result.version, result is not None and self.job.report in result.files
        )

    def tick(self) -> None:
        """Move the progress bar."""
        run = runs.running(self.project.folder)
        self.progress.show(run)
        self.start_button.set_enabled(run is None)
        self.report.box.set_visibility(run is None or self.shown.status.result is not None)

    def _own_run(self, plan: Plan | InputError) -> runs.Run | None:
        """Give the latest run, if it is of this job and would be the same again."""
        run = runs.latest_run(self.project.folder)
        is_same = run is not None and isinstance(plan, Plan) and (run.job, run.request) == (self.job, plan.request)
        return run if is_same else None

    def _blamed(self, plan: Plan) -> dict[Place, str]:
        """Give the error of a failed run to the first of the job's fields that it names."""
        run = self._own_run(plan)
        message = run.process.message if run is not None and run.process.state == "failed" else ""
        return {
            Place(name): message
            for name in [each for each in InputError(message).settings if each in self.job.settings][:1]
        }

    def _outcome(self, plan: Plan | InputError) -> tuple[str, Tone]:
        run, latest = self._own_run(plan), runs.latest_run(self.project.folder)
        if run is None:
            # This page may have started a derivation, for want of an equation.
            has_failed = latest is not None and latest.job.name == "derive" and latest.process.state == "failed"
            is_waiting = has_failed and isinstance(plan, Plan) and plan.obstacle == "no equation"
            return "The derivation failed. The reason is under Derive." * is_waiting, "error"
        outcomes: dict[str, tuple[str, Tone]] = {
            "failed": (run.process.message, "error"),
            "stopped": (_STOPPED, "plain"),
            "done": (run.process.message, "warning"),
        }
        return outcomes.get(run.process.state, ("", "plain"))

    def _show_obstacles(self, shown: Shown) -> None:
        plan = shown.plan
        if isinstance(plan, InputError):
            return self.obstacle.show(self._show_links, (str(plan), "Go to Tests", "tests"))
        messages = []
        if plan.obstacle == "no equation" and not shown.view.equations and not self.job.derives:
            messages.append(("There is no equation yet, so one will be derived first.", "Its settings", "derive"))
        elif plan.obstacle in _LINKS:
            messages.append((plan.why_not, *_LINKS[plan.obstacle]))
        if marked := len(shown.view.review.applied.problems):
            messages.append(
                (
                    f"{counted(marked, 'step of cleaning has', 'steps of cleaning have')} a problem.",
                    "Go to Tests",
                    "tests",
                )
            )
        self.obstacle.show(self._show_links, *messages)

    def _show_links(self, *messages: tuple[str, str, str]) -> None:
        for text, link, tab in messages:
            with notice(text, "warning"):
                self.link(link, tab)

    def _show_borrowed(self, lent: dict[str, object], faulty: list[str]) -> None:
        if self.job.borrowed:
            stated = listed(f"{name}: {value}" if not isinstance(value, dict) else name for name, value in lent.items())
            hint(f"The margin is found as under Margin ({stated or 'all at their defaults'}).")
            notices((f"Under Margin, correct {listed(faulty)}." * bool(faulty), "error"))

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
            with notice("This job's settings are those of its result again."):
                button("Undo", partial(self.save, self.project.undo_restoring, self.job)).props("dense")

    def _show_derived(self, derived: KeptEquation | None, chosen: KeptEquation | None) -> None:
        if derived is not None and derived != chosen:
            instead = "" if chosen is None else f" The chosen equation is still “{chosen.name}”."
            with notice(f"This report is about “{derived.name}”.{instead}", "warning"):
                button(f"Choose “{derived.name}”", partial(self._choose, derived)).props("dense")

    def _show_files(
        self, files: list[str], about: KeptEquation | None, chosen: KeptEquation | None, warning: str
    ) -> None:
        if not files:
            return
        name = self.project.folder.name
        if self.job.derives and chosen is not None and not warning:
            hint(f"Chosen equation, “{chosen.name}”:")
            for label, which in (("Workbook", WORKBOOK), ("Predictions", PREDICTIONS)):
                download(label, address("export", name, str(chosen.id), "equation", which))
            box("grow")
        everything = f"All files of “{about.name}”, zipped" if self.job.derives and about else "All files, zipped"
        for label, file in (*self.page.downloads, (everything, ALL_FILES)):
            if file in (*files, ALL_FILES):
                download(label, address("download", name, self.job.name, file))
        box("grow")
        if self.page.next_step:
            self.link(*self.page.next_step)

    def _show_report(self, version: str | None, has_report: bool) -> None:
        if has_report:
            show_report(self.project.folder.name, self.job.name, str(version))
        else:
            with box("empty"):
                notice(
                    self.page.about
                    if version is None
                    else f"It was run without its report. Press {self.page.action} to make one."
                )

    def _choose(self, kept: KeptEquation) -> None:
        self.save(choose, self.project, Candidate.of(kept))

    def _restore(self) -> None:
        if self.shown.status.request is not None:
            self.save(self.project.restore_fields, self.job, self.shown.status.request.typed)

    def _set_export(self, name: str, value: str) -> None:
        self.save(self.project.change, lambda view: view.state.replace(export=view.state.export | {name: value}))

    async def _start(self) -> None:
        if isinstance(outcome := await attempt(runs.start, self.project, self.job), InputError):
            complain(outcome)
        self.changed()
