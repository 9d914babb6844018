"""The tab of any job: its settings on the left, and its progress and its result on the right."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from symfrp.app.controls import Part
from symfrp.app.frame import Frame, Tone, as_input_error, attempt, box, button, complain, hint, notice, notices
from symfrp.app.job_pages import TITLES, JobPage
from symfrp.app.panels.chosen import Chosen, ChosenPanel, chosen_in
from symfrp.app.panels.findings import tests_in_words
from symfrp.app.panels.form import Form
from symfrp.app.panels.form_state import FormState
from symfrp.app.panels.progress import ProgressPanel
from symfrp.app.panels.result import ResultPanel, ResultState, result_state
from symfrp.app.screens.screen import Screen
from symfrp.app.wording import label_of
from symfrp.errors import InputError, counted, listed
from symfrp.projects import runs
from symfrp.projects.binding import fitting_clauses
from symfrp.projects.editing import Candidate, choose
from symfrp.projects.job_settings import Place
from symfrp.projects.jobs import JOBS
from symfrp.projects.planning import Obstacle, Plan, plan_for
from symfrp.projects.view import View

_STOPPED = "Stopped. Earlier results are untouched, and the same job continues from its finished folds."
_TO_TESTS = ("Go to Tests", "tests")
_LINKS: dict[Obstacle, tuple[str, str]] = {
    "no result column": _TO_TESTS,
    "open questions": _TO_TESTS,
    "no equation": ("Go to Choose", "choose"),
}


class Shown(NamedTuple):
    """What a job's tab shows."""

    view: View
    result: ResultState
    chosen: Chosen
    warnings: list[tuple[str, str, str]]
    """The warnings, each with the text of a link and the link's tab."""
    outcome: tuple[str, Tone] = ("", "plain")
    """The message and the tone of the latest run, for as long as the job would run the same again."""
    form: FormState | None = None
    """None if the table cannot be read."""


class JobScreen(Screen[Shown]):
    """The tab of one job, built from the job's page in `job_pages`."""

    def __init__(self, frame: Frame, folder: Path, page: JobPage) -> None:
        super().__init__(frame, folder)
        self.page, self.job = page, JOBS[page.job]

    def build(self) -> None:
        """Make the fields and the panels."""
        with box("two"):
            with box("side"):
                with box("stack", "scrolls"):
                    self.chosen = ChosenPanel(lambda kept: self.save(choose, self.project, Candidate.of(kept)))
                    self.margin_settings = Part()
                    with box("stack") as self.fields:
                        set_fields = partial(self.save, self.project.set_fields, self.job)
                        self.form = Form(self.job, self.page.groups, set_fields)
                with box("actions"):
                    self.start_button = button(self.page.action, self._start, is_main=True)
                    self.tally = hint()
            with box("pane"):
                self.warnings, self.progress, self.outcome = Part("stack", "tight"), ProgressPanel(), Part()
                self.result = ResultPanel(self.project, self.page, self.save)

    def load(self, view: View) -> Shown:
        """Plan the job. Its result can still be read when its tests cannot."""
        result, chosen = result_state(view, self.page), chosen_in(view)
        try:
            plan = plan_for(view, self.job)
            first = runs.first_plan(view, plan)
        except (InputError, OSError) as error:
            return Shown(view, result, chosen, [(str(as_input_error(error)), *_TO_TESTS)])
        run = runs.run_of(view.folder, first)
        clauses = fitting_clauses(view.review) if self.form.offers_clauses else {}
        own = {each.file: each.name for each in view.equations if each.front is None}
        read = plan.own._replace(problems=self._blamed(run) | plan.own.problems)
        form = FormState(view.state.settings.get(self.job.name, {}), read, view.review, clauses, own)
        return Shown(view, result, chosen, _warnings(view, plan, first), self._outcome(run), form)

    def show(self, shown: Shown) -> None:
        """Fill the fields, and say what the user must do to get a current result."""
        self.chosen.show(shown.chosen if self.job.equation else Chosen([], None))
        self.fields.set_visibility(shown.form is not None)
        if (form := shown.form) is not None:
            self.form.show(form)
            self.tally.set_text(tests_in_words(form.found) if self.job.needs_audit else "")
            of_margin = {
                label_of(name): form.read.settings[name]
                for name in self.job.margin_settings
                if name in form.read.settings
            }
            faulty = [label_of(each.name) for each in form.read.problems if each.name in self.job.margin_settings]
            self.margin_settings.show(self._show_margin_settings, of_margin, faulty)
        self.warnings.show(self._show_warnings, shown.warnings)
        self.outcome.show(notices, shown.outcome)
        self.result.show(shown.view, shown.result, shown.chosen)

    def tick(self) -> None:
        """Move the progress bar."""
        run = runs.running(self.project.folder)
        self.progress.show(run)
        self.start_button.set_enabled(run is None)
        self.result.show_running(run is not None)

    def _blamed(self, run: runs.Run | None) -> dict[Place, str]:
        """Assign the error of a failed run to the first of the job's fields that the error names."""
        if run is None or run.job != self.job or run.process.state != "failed":
            return {}
        named = [each for each in InputError(run.process.message).settings if each in self.job.settings]
        return {Place(name): run.process.message for name in named[:1]}

    def _outcome(self, run: runs.Run | None) -> tuple[str, Tone]:
        if run is None or run.process.state == "running":
            return "", "plain"
        if run.process.state == "stopped":
            return _STOPPED, "plain"
        if run.process.state == "done":
            return run.process.message, "warning"
        other_job = "" if run.job == self.job else f"{TITLES[run.job.name]} failed. "
        return other_job + run.process.message, "error"

    def _show_warnings(self, warnings: list[tuple[str, str, str]]) -> None:
        for text, link, tab in warnings:
            with notice(text, "warning"):
                self.link(link, tab)

    def _show_margin_settings(self, of_margin: dict[str, object], faulty: list[str]) -> None:
        if self.job.margin_settings:
            stated = listed(
                name if isinstance(value, dict) else f"{name}: {value}" for name, value in of_margin.items()
            )
            hint(f"The margin is found as under Margin ({stated or 'all at their defaults'}).")
            notices((f"Under Margin, correct {listed(faulty)}." if faulty else "", "error"))

    async def _start(self) -> None:
        if isinstance(outcome := await attempt(runs.start, self.project, self.job), InputError):
            complain(outcome)
        self.changed()


def _warnings(view: View, plan: Plan, first: Plan) -> list[tuple[str, str, str]]:
    warnings = []
    if first is not plan:
        warnings.append(("There is no equation yet, so one will be derived first.", "Its settings", "derive"))
    elif plan.obstacle in _LINKS:
        warnings.append((plan.why_not, *_LINKS[plan.obstacle]))
    if marked := len(view.review.applied.problems):
        warnings.append((f"{counted(marked, 'step of cleaning has', 'steps of cleaning have')} a problem.", *_TO_TESTS))
    return warnings
