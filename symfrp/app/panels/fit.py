"""An equation against the tests: its place on the front, its verdict, its parity plot and its curves."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from nicegui import ui

from symfrp.app import charts
from symfrp.app.controls import Menu, Part
from symfrp.app.frame import box, hint, notices
from symfrp.app.panels.curves import Curves
from symfrp.errors import InputError
from symfrp.projects.editing import Candidate, members_of
from symfrp.projects.equation_scores import Scored, recorded_error, scoring_for
from symfrp.projects.view import View
from symfrp.workflows.scoring.scores import metric_name

_MOST_POINTS = 3000
_CLICK = "Click a point to look at that equation. Each is scored on unseen studies."
_AS_RECORDED = "These scores are from the equations' files, on the tests that they were derived from."


class Point(NamedTuple):
    """One equation on the chart."""

    candidate: Candidate
    size: int
    error: float | None
    is_automatic: bool


class Fit(NamedTuple):
    """What the panel shows."""

    points: list[Point]
    """The equation's front, and any edits of it."""
    shown: Candidate
    scored: Scored | None
    failure: str
    """The reason that the equation is not scored."""
    scope: int
    metric: str


def fit_of(view: View, shown: Candidate, scope: int) -> Fit:
    """Score an equation and the others of its derivation, on the tests of one scope."""
    front = None if shown.front is None else view.state.fronts[shown.front]
    members = [] if shown.front is None else members_of(view, shown.front)
    kept = [Candidate.of(each) for each in view.equations if front and each.front == shown.front]
    candidates = {each.file: each for each in (*members, *kept, shown) if (view.folder / each.file).is_file()}
    errors = {file: recorded_error(view.equation(file)) for file in candidates}
    scored, failure, metric = None, "", "error"
    try:
        scoring = scoring_for(view, shown.file, front)
        scope = scope if scope < len(scoring.rivals.views) else 0
        scored, metric = scoring.scored(view.content(shown.file)), metric_name(scoring.subject.tests)
        errors = dict.fromkeys(candidates)
        for file in candidates:
            with suppress(InputError):  # it needs a column that is no longer used
                errors[file] = scoring.scored(view.content(file)).error(scope)
        _ = scored.verdict, scored.predicted  # worked out here, so that the page does not wait for them
    except InputError as error:
        failure = f"It cannot be scored on the tests as they are now. {error}"
    automatic = front and front.automatic
    points = [
        Point(each, view.equation(file).size, errors[file], file == automatic) for file, each in candidates.items()
    ]
    return Fit(points, shown, scored, failure, scope, metric)


class FitPanel:
    """The charts of an equation's fit to the tests.

    A clause is drawn only on tests in its scope, and the equations are then scored on those same tests.
    """

    def __init__(self, look_at: Callable[[Candidate], Any], set_scope: Callable[[int], Any]) -> None:
        self._points: list[Point] = []
        self._scored: Scored | None = None
        self._failure = Part()
        self._scope = Menu("Scored on", lambda key: set_scope(int(key)))
        self._front = ui.echart({}, lambda event: look_at(self._points[event.data_index].candidate), renderer="svg")
        self._front.classes("front")
        self._about = hint()
        self._verdict = ui.label().classes("verdict").props("role=status")
        with box("pair") as self._plots:
            self._parity = ui.echart({}).classes("parity")
            self._curves = Curves()

    def show(self, fit: Fit) -> None:
        """Draw whatever has changed."""
        self._points, scored = fit.points, fit.scored
        views = [] if scored is None else scored.scoring.rivals.views
        self._failure.show(notices, (fit.failure, "warning"))
        self._scope.show(str(fit.scope), {str(place): each.on for place, each in enumerate(views)})
        self._scope.set_visibility(len(views) > 1)
        place = [each.candidate.file for each in fit.points].index(fit.shown.file)
        points = [(each.size, each.error) for each in fit.points]
        options = charts.front(points, place, views[fit.scope].errors if views else {}, fit.metric)
        if self._front.props["options"] != options:
            self._front.props["options"] = options
        self._about.set_text(f"{_AS_RECORDED if scored is None else _CLICK} {_why_automatic(fit.points)}")
        self._verdict.set_text("" if scored is None else scored.verdict)
        self._plots.set_visibility(scored is not None)
        if scored is not None and scored is not self._scored:
            self._parity.props["options"] = _parity(scored)
            self._curves.show(scored)
        self._scored = scored


def _why_automatic(points: list[Point]) -> str:
    """Explain symfrp's choice where a shorter equation of the same search scores better."""
    own = next((each for each in points if each.is_automatic), None)
    if own is None or own.error is None:
        return ""
    better = [each for each in points if each.size < own.size and each.error is not None and each.error < own.error]
    if not better:
        return ""
    best = min(better, key=lambda each: each.error or 0)
    return (
        f"symfrp chose {own.size} nodes ({own.error:.3f}), though {best.size} nodes score {best.error:.3f}. It chooses by "
        "length and fit, and never by these scores, so that its own score is a fair one. You may take the shorter "
        "equation, but a score that was picked as the best of several is a little optimistic."
    )


def _parity(scored: Scored) -> charts.Options:
    tests = scored.scoring.subject.tests
    studies = [""] * len(tests.rows) if tests.citations is None else [f", {each}" for each in tests.citations]
    names = [f"row {row}{study}" for row, study in zip(tests.rows, studies, strict=True)]
    some = slice(None, None, -(-len(tests.rows) // _MOST_POINTS))
    measured, predicted = tests.target.tolist()[some], scored.predicted.tolist()[some]
    return charts.parity(measured, predicted, names[some], str(tests.target.name), scored.held_out is not None)
