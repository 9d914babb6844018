"""The steps of cleaning as a list, with undo."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from nicegui import ui

from symfrp.app.controls import Rows, TextField
from symfrp.app.frame import box, heading, hint, problem_label, small_button
from symfrp.app.panels.columns import Decide
from symfrp.app.wording import in_words
from symfrp.errors import counted
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.history import History
from symfrp.projects.cleaning.review import Review
from symfrp.projects.cleaning.step_words import step_in_words
from symfrp.projects.cleaning.steps import Step

_TYPED = {st.Define: "New column", st.KeepWhere: "Keep rows where", st.SetLimit: "A limit of your own"}


class _Row(NamedTuple):
    words: ui.label | TextField
    confirm: ui.button
    remove: ui.button
    problem: ui.label


class StepsPanel:
    """The list of cleaning steps, with the latest first. A formula can be edited in the list."""

    def __init__(self, decide: Decide, undo: Callable[[], Any], redo: Callable[[], Any]) -> None:
        self._decide = decide
        self._steps: dict[str, Step] = {}
        with box("line"):
            self._heading = heading("Steps")
            self._count = hint().classes("grow")
            self._undo, self._redo = small_button("Undo", undo), small_button("Redo", redo)
        self._rows = Rows(self._build, "steps", "scrolls")

    def show_history(self, history: History) -> None:
        """Show what Undo and Redo would do."""
        for control, reversals in ((self._undo, history.undos), (self._redo, history.redos)):
            control.set_enabled(bool(reversals))
            title = reversals[-1].label if reversals else ""
            control.props.update({"title": title} if control.props.get("title") != title else {})

    def show(self, found: Review) -> None:
        """List the steps, and mark each step that is not applied in full."""
        self._steps = {each.id: each for each in reversed(found.cleaning.steps)}
        problems = found.applied.problems
        marked = f", {len(problems)} with a problem" if problems else ""
        self._count.set_text(
            counted(len(self._steps), "step") + marked if self._steps else "Each change is listed here."
        )
        order = sorted(self._steps, key=lambda key: key not in problems or type(self._steps[key]) in _TYPED)
        for key, row in self._rows.show(order).items():
            words = step_in_words(self._steps[key], found.naming, found.applied.rows.get(key))
            row.words.show(words) if isinstance(row.words, TextField) else row.words.set_text(words)
            label = f"Remove the step: {words}"
            row.remove.props.update({"aria-label": label} if row.remove.props.get("aria-label") != label else {})
            problem = problems.get(key)
            row.confirm.set_visibility(problem is not None and problem.needs_review)
            opening = "" if problem is None else "Partly applied. " if problem.is_applied else "Not applied. "
            row.problem.set_text("" if problem is None else opening + in_words(problem.text))

    def _build(self, key: str) -> _Row:
        kind = type(self._steps[key])
        words = TextField(_TYPED[kind], partial(self._retype, key)) if kind in _TYPED else ui.label()
        confirm = small_button("It still holds", lambda: self._decide(decisions.confirm_step, self._steps[key]))
        remove = small_button("Remove", lambda: self._decide(decisions.remove_step, self._steps[key]))
        return _Row(words.classes("grow"), confirm, remove, problem_label())

    def _retype(self, key: str, text: str) -> None:
        if text.strip():
            self._decide(decisions.write_formula, type(self._steps[key]), text, key)
        else:
            self._decide(decisions.remove_step, self._steps[key])
