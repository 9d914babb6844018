"""What the audit found, each with the buttons that resolve it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from nicegui import ui

from symfrp.app.controls import Menu, Part, Rows
from symfrp.app.frame import box, hint, notice, notices, small_button
from symfrp.app.panels.columns import Decide
from symfrp.app.wording import in_words, without_advice
from symfrp.data.audit.findings import Finding
from symfrp.errors import counted
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning.remedies import Remedy, remedies_for
from symfrp.projects.cleaning.review import Review

Offers = dict[Finding, list[Remedy]]
_NO_STUDY = "No column is the study, so every score may be optimistic. Give one the role “study”, if you can."


def tests_in_words(found: Review) -> str:
    """Count the tests and their studies."""
    if found.tests is None:
        return "No tests yet"
    studies = found.tests.studies
    return counted(len(found.tests.rows), "test") + (
        "" if studies is None else f" from {counted(len(set(studies)), 'study', 'studies')}"
    )


def _rows_left_out(found: Review) -> str:
    count = len(found.left_out.keys() & set(found.sheet.rows))
    return f"; {counted(count, 'row is', 'rows are')} left out" if count else ""


def offers_for(found: Review) -> Offers:
    """Work out the remedies for each finding."""
    return {each: remedies_for(found, each) for each in found.findings}


class FindingsPanel:
    """The list of findings, with the questions first. It takes a part of the screen, or on request most of it."""

    def __init__(self, decide: Decide, show_rows: Callable[[Iterable[int]], Any]) -> None:
        self._decide, self._show_rows = decide, show_rows
        self._offers: Offers = {}
        with box("line"):
            self._tally = ui.label().classes("grow tally").props("role=status")
            self._count = hint()
            self._toggle = small_button("Show them all", self._toggle_height)
        with box("findings", "scrolls") as self._list:
            with notice("Which column holds the measured result?", "warning") as self._question:
                self._result = Menu("Result column", self._set_result).classes("result-menu")
            self._warning = Part()
            self._rows = Rows(self._build, "stack", "tight")
            self._notes = hint()

    def show(self, found: Review, offers: Offers) -> None:
        """Show the count of tests, and the findings."""
        self._offers, self._columns = offers, {each.id: each for each in found.columns}
        has_result, questions = "target" in found.settings, sum(each.outcome == "refused" for each in offers)
        self._tally.set_text(tests_in_words(found) + _rows_left_out(found))
        self._count.set_text(counted(len(offers), "finding") + (f", {questions} to answer" if questions else ""))
        self._question.set_visibility(not has_result)
        numeric = {each.id: each.header for each in found.columns if found.table[each.id].dtype.kind in "if"}
        self._result.show(None, numeric or found.naming.headers)
        self._warning.show(notices, (_NO_STUDY * (has_result and not found.with_role("study")), "warning"))
        self._rows.show((finding, tuple(each.label for each in own)) for finding, own in offers.items())
        reasons = [f'"{each.header}" is not used: {each.reason}.' for each in found.columns if each.reason]
        self._notes.set_text(in_words(" ".join([*(found.tests.notes if found.tests else ()), *reasons])))

    def _build(self, key: tuple[Finding, tuple[str, ...]]) -> None:
        finding, labels = key
        text = without_advice(finding.text) if labels else finding.text
        with notice(text, "error" if finding.outcome == "refused" else "plain"), box("line"):
            if finding.rows:
                small_button("Show", partial(self._show_rows, finding.rows))
            for place, label in enumerate(labels):
                small_button(label, partial(self._apply, finding, place)).props(remove="flat").props("outline")

    def _apply(self, finding: Finding, place: int) -> None:
        self._decide(lambda _: self._offers[finding][place].decision)

    def _set_result(self, column: str) -> None:
        self._decide(decisions.set_role, self._columns[column], "result")

    def _toggle_height(self) -> None:
        self._list.classes(toggle="tall")
        self._toggle.set_text("Show fewer" if "tall" in self._list.classes else "Show them all")
