"""The tab in which equations are viewed, edited and chosen."""

import base64
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple

from nicegui import background_tasks, ui

from symfrp.app.controls import Menu, Part
from symfrp.app.documents import add_document_styles, as_html, document
from symfrp.app.frame import attempt, box, button, complain, notice, notices, upload
from symfrp.app.panels.chosen import OTHER_TESTS
from symfrp.app.panels.editor import EditorPanel
from symfrp.app.panels.equation_list import EquationList, summaries
from symfrp.app.panels.exports import links_with_tests
from symfrp.app.panels.fit import Fit, FitPanel, Point, fit_of
from symfrp.app.screens.screen import Screen
from symfrp.equation.wording import current_rules
from symfrp.errors import InputError
from symfrp.projects.binding import fitting_clauses
from symfrp.projects.editing import Candidate, choose, keep_clause, keep_edit, keep_file, set_draft
from symfrp.projects.equation_scores import Scored, sections_about
from symfrp.projects.state import KeptEquation
from symfrp.projects.view import View, equation_in
from symfrp.report.anfis_figures import SETS_CAPTION, plot_sets
from symfrp.report.document import Section
from symfrp.report.style import as_svg
from symfrp.workflows.defence.sections import edit_blocks


class OnScreen(NamedTuple):
    """The equation on screen."""

    fit: Fit
    html: str
    text: str
    rules: str
    can_be_edited: bool


class Shown(NamedTuple):
    """What the tab shows."""

    view: View
    summaries: dict[int, str]
    clauses: dict[str, str]
    equation: OnScreen | None


class ChooseScreen(Screen[Shown]):
    """The equations and the fit on the left; the equation on screen, with its editor, on the right."""

    candidate: Candidate | None = None
    """The equation on screen. No other tab or job changes it."""
    scope = 0
    _is_busy = False

    def build(self) -> None:
        """Make the list, the charts and the editor."""
        add_document_styles()
        self._prepared: set[Any] = set()
        with box("halves"):
            with box("pane", "scrolls"):
                self.list = EquationList(
                    lambda kept: self._look_at(Candidate.of(kept)), partial(self.save, self.project.change)
                )
                with ui.expansion("Add a clause or an equation file"):
                    self.clause = Menu("A clause that fits the tests", self._add_clause)
                    upload("Drop an equation file here, or click", (".toml",), partial(self._add, keep_file))
                with box("stack") as self.left:
                    self.fit = FitPanel(self._look_at, self._set_scope)
            with box("pane"):
                self.nothing = Part("empty")
                with box("pane", "bare") as self.right:
                    self._build_equation()

    def _build_equation(self) -> None:
        with box("line"):
            self.picker = Menu("On screen", lambda file: self._look_at(self._on_chart[file])).classes("grow")
            button("Use this one", self._take, is_main=True)
            button("Next: compare", partial(self._take, "compare")).props("flat")
        self.standing = Part("stack", "tight")
        with box("scrolls", "stack").props('tabindex=0 aria-label="The equation"'):
            self.editor = EditorPanel(partial(self.save, set_draft, self.project), self._score_edit)
            self.rules = ui.label().classes("rules")
            self.document = document()

    def load(self, view: View) -> Shown:
        """Score the equation on screen, which at first is the chosen one."""
        clauses: dict[str, str] = {}
        with suppress(InputError):  # the table cannot be read
            clauses = fitting_clauses(view.review)
        candidate = self._still_there(view)
        if candidate is None:
            return Shown(view, summaries(view), clauses, None)
        fit, equation = fit_of(view, candidate, self.scope), view.equation(candidate.file)
        edit = fit.scored and fit.scored.edit
        html = (as_html([Section("", edit_blocks(edit))]) if edit else "") + _typeset(view.content(candidate.file))
        html += _sets_over_the_tests(fit.scored) if fit.scored and current_rules(fit.scored.bound).sets else ""
        front = None if candidate.front is None else view.state.fronts[candidate.front]
        rules = front.rules if front and front.automatic == candidate.file else ""
        return Shown(
            view, summaries(view), clauses, OnScreen(fit, html, str(equation), rules, equation.origin.fit is not None)
        )

    def _still_there(self, view: View) -> Candidate | None:
        wanted, kept = self.candidate, {each.file: each for each in view.state.equations}
        if wanted is not None and wanted.file not in kept:
            return wanted  # a member of a front
        choices = [kept[wanted.file] if wanted else None, view.chosen, *reversed(view.equations)]
        there = (each for each in choices if each and not each.is_deleted and (view.folder / each.file).is_file())
        return next(map(Candidate.of, there), None)

    def show(self, shown: Shown) -> None:
        """Update the panels, and say whether the equation on screen is the chosen one."""
        view, own = shown.view, shown.equation
        self.list.show(view, shown.summaries, own and own.fit.shown.file)
        self.clause.show(None, shown.clauses)
        self.nothing.show(self._show_nothing, own is None)
        self.left.set_visibility(own is not None)
        self.right.set_visibility(own is not None)
        if own is None:
            return
        self.candidate = candidate = own.fit.shown
        self._on_chart = {each.candidate.file: each.candidate for each in own.fit.points}
        self.fit.show(own.fit)
        self.picker.show(candidate.file, {each.candidate.file: _name(each, own.fit.metric) for each in own.fit.points})
        chosen, draft = view.chosen, view.state.drafts.get(candidate.file, "")
        is_old = candidate.front is not None and view.is_from_other_tests(view.state.fronts[candidate.front])
        self.standing.show(self._show_standing, chosen, candidate.file, bool(draft), is_old)
        self.editor.show(candidate.file, own.text, draft, own.can_be_edited)
        self.rules.set_text(own.rules)
        self.document.set_content(own.html)
        if (key := (own.fit.scored and own.fit.scored.scoring, candidate.front)) not in self._prepared:
            self._prepared.add(key)
            background_tasks.create(attempt(_prepare, view, own.fit))

    def _show_nothing(self, is_empty: bool) -> None:
        if is_empty:
            with notice("There is nothing to choose from yet. Derive an equation, or add a clause."):
                self.link("Go to Derive", "derive")

    def _show_standing(self, chosen: KeptEquation | None, file: str, has_draft: bool, is_old: bool) -> None:
        other = "No equation is chosen." if chosen is None else f"The jobs and downloads still take “{chosen.name}”."
        if has_draft:
            notice(f"Your edit is saved as text, but is not scored or in use. {other}", "warning")
        elif chosen is not None and chosen.file == file:
            with notice("This is the chosen equation. Every job takes it.", "good"), box("line"):
                links_with_tests(self.project.folder.name, chosen)
        else:
            notice(f"This one is only on screen. {other}", "warning")
        notices((OTHER_TESTS * is_old, "warning"))

    def _look_at(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self.changed()

    def _set_scope(self, scope: int) -> None:
        self.scope = scope
        self.changed()

    async def _add_clause(self, name: str) -> None:
        if error := await self._add(keep_clause, name):
            complain(error)

    async def _add(self, keep: Any, *what: Any) -> InputError | None:
        outcome = await attempt(keep, self.project, *what)
        if isinstance(outcome, InputError):
            return outcome
        self._look_at(outcome)
        return None

    async def _score_edit(self) -> Candidate | None:
        """Keep any typed edit, and return the equation that is then on screen. None if the edit has a fault."""
        if self.candidate is None or self._is_busy:
            return None
        self._is_busy, draft = True, self.project.state().drafts.get(self.candidate.file, "")
        try:
            outcome = await attempt(keep_edit, self.project, self.candidate, draft) if draft else self.candidate
        finally:
            self._is_busy = False
        if isinstance(outcome, InputError):
            self.editor.set_fault(draft, str(outcome))
            self.changed()
            return None
        self._look_at(outcome)
        return outcome

    async def _take(self, then_tab: str = "") -> None:
        """Choose what is on screen, with any edit that is typed."""
        candidate, chosen = await self._score_edit(), View(self.project.folder, self.project.state()).chosen
        if candidate is None:
            return
        if not then_tab or chosen is None or chosen.file != candidate.file:
            self.save(choose, self.project, candidate)
        if then_tab:
            ui.navigate.to(self.address_of(then_tab))


def _name(point: Point, metric: str) -> str:
    name, size = point.candidate.name, f"{point.size} nodes"
    score = [] if point.error is None else [f"{metric} {point.error:.3f}"]
    return ", ".join([name.removesuffix(f", {size}"), size, *score, *["symfrp's choice"] * point.is_automatic])


def _sets_over_the_tests(scored: Scored) -> str:
    """Draw the fuzzy sets of a readable ANFIS, as a picture that holds no markup."""
    figure = plot_sets(scored.bound, scored.inputs, scored.scoring.subject.tests.target)
    picture = base64.b64encode(as_svg(figure)).decode()
    return f'<img class="fuzzy-sets" alt="{SETS_CAPTION}" src="data:image/svg+xml;base64,{picture}">'


@lru_cache(128)
def _typeset(content: bytes) -> str:
    return as_html(sections_about(equation_in(content)))


def _prepare(view: View, fit: Fit) -> None:
    """Typeset and score the other equations in advance, so that a click shows one at once."""
    for point in fit.points:
        content = view.content(point.candidate.file)
        _typeset(content)
        _ = fit.scored and fit.scored.scoring.scored(content).verdict
