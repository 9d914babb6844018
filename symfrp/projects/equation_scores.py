"""Scoring of equations and their edits on the current tests, as `compare` and `propose` score them."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from symfrp.assess.explanation import sweep, typical_test
from symfrp.catalogue import mappable_symbols
from symfrp.equation import Equation, check
from symfrp.equation.trends import stated_trends, trends
from symfrp.errors import InputError
from symfrp.projects.binding import binding_for
from symfrp.projects.cleaning.applying import Settings
from symfrp.projects.cleaning.review import Review
from symfrp.projects.front_rivals import FrontRivals, front_rivals
from symfrp.projects.job_settings import read_typed
from symfrp.projects.jobs import JOBS, TESTS_SETTINGS
from symfrp.projects.state import Front
from symfrp.projects.view import View, equation_in
from symfrp.report.document import Section
from symfrp.report.equation_sections import equation_section, proofs_in_short
from symfrp.runtime.context import RunContext
from symfrp.workflows.compare.given_equation import GivenSubject, given_subject
from symfrp.workflows.compare.spec import CompareSpec
from symfrp.workflows.inputs.equation_on_table import for_table
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.scoring.diagnostics import BOXES_FOR_A_TREND
from symfrp.workflows.scoring.edits import Edit, as_given
from symfrp.workflows.settings.study_file import with_paths_from

_OF_THE_SCORE = ("folds", "seed", "codes", "new_tests")
"""The settings of a derivation that its equations are scored with again."""


@dataclass(frozen=True, eq=False)
class Scoring:
    """The tests, the folds and the rivals that all the equations of one derivation share."""

    spec: CompareSpec
    source: Source
    subject: GivenSubject
    _members: dict[bytes, "Scored"] = field(default_factory=dict)

    @cached_property
    def rivals(self) -> FrontRivals:
        """The clauses and the power law, scored on the same folds."""
        return front_rivals(self.spec, self.source, self.subject)

    def scored(self, content: bytes) -> "Scored":
        """Score the equation in a file's content on the tests. Raise InputError if it cannot be applied to them."""
        if content not in self._members:
            subject, given = self.subject, equation_in(content).unfactored()
            mapping = {
                symbol: header for symbol, header in subject.mapping.items() if symbol in mappable_symbols(given)
            }
            bound = for_table(given, self.source.table, mapping, str(subject.tests.target.name)).equation
            held_out, edit = None, None
            if subject.held_out is not None:
                arguments = subject.tests, subject.folds, mapping, self.spec.seed, RunContext()
                held_out, edit, _ = as_given(given, bound, *arguments)
            self._members[content] = Scored(self, bound, held_out, edit)
        return self._members[content]


@dataclass(frozen=True, eq=False)
class Scored:
    """One equation, scored on the tests."""

    scoring: Scoring
    bound: Equation
    """The equation in terms of the tests' columns."""
    held_out: np.ndarray | None
    """Each test's prediction from a fit that never saw it. None if the equation's file cannot show that."""
    edit: Edit | None

    @property
    def inputs(self) -> pd.DataFrame:
        """The tests' inputs."""
        return self.scoring.subject.tests.inputs

    @cached_property
    def predicted(self) -> np.ndarray:
        """The held-out predictions, or the equation's own predictions if there are no held-out ones."""
        return self.bound.predict(self.inputs) if self.held_out is None else self.held_out

    def error(self, scope: int = 0) -> float | None:
        """Return the held-out error: on all the tests, or on those of another of the rivals' views."""
        if self.held_out is not None:
            return self.scoring.rivals.error(self.held_out, self.scoring.rivals.views[scope])
        return None if scope else recorded_error(self.bound)

    @cached_property
    def verdict(self) -> str:
        """How the equation compares with the code clauses. Empty if there are no clauses or no held-out predictions."""
        is_given = self.edit is not None or not self.scoring.subject.has_seen_the_tests
        return "" if self.held_out is None else self.scoring.rivals.verdict(self.held_out, is_given)

    def typical_inputs(self) -> dict[str, Any]:
        """Return the inputs of a typical test, by header."""
        return typical_test(self.inputs[[each.header for each in self.bound.inputs]])

    def curve(self, header: str, held: dict[str, Any]) -> pd.DataFrame:
        """Return a table of `value` and `predicted` along one input, with the other inputs held constant."""
        rows = sweep(self.inputs, header, **held)
        return pd.DataFrame({"value": rows[header], "predicted": self.bound.predict(rows)})


def recorded_error(equation: Equation) -> float | None:
    """Return the held-out error that an equation's file states, on the tests that it was derived from."""
    fit = equation.origin.fit
    return fit.score.error if fit and fit.score and not equation.differs_from_record else None


def scoring_for(view: View, file: str, front: Front | None) -> Scoring:
    """Prepare the scoring of an equation's whole derivation. Raise InputError if it cannot be applied to the tests."""
    found = view.review
    if "target" not in found.settings or not found.allows_fit:
        raise InputError("The tests are not ready: choose the result's column, and answer the audit's questions.")
    own = {} if front is None else read_typed(JOBS["derive"], front.typed, found).settings
    settings: Settings = {name: value for name, value in found.settings.items() if name in TESTS_SETTINGS}
    settings |= {name: own[name] for name in _OF_THE_SCORE if name in own}
    # The derivation's own equation sets up the scoring for all, unless it needs a column that this one does not.
    for first in dict.fromkeys([file if front is None else front.automatic, file]):
        binding = binding_for(view, CompareSpec, first, front).settings
        outcome = _scoring(found, json.dumps(settings | binding), view.content(first))
        if isinstance(outcome, Scoring):
            return outcome
    raise InputError(outcome)


@lru_cache(8)
def _scoring(found: Review, settings_as_json: str, first: bytes) -> Scoring | str:
    try:
        spec = with_paths_from(CompareSpec.of_settings(json.loads(settings_as_json)), found.folder)
        source = Source(spec, found.sheet.table)
        return Scoring(spec, source, given_subject(equation_in(first), spec, source, RunContext(), needs_margin=False))
    except InputError as error:
        return str(error)


def sections_about(equation: Equation) -> list[Section]:
    """Return the sections on an equation's steps and symbols, and on what is proved over its whole range."""
    found = trends(equation, stated_trends(equation), max_boxes=BOXES_FOR_A_TREND)
    sections = proofs_in_short(check(equation), found), equation_section(equation, said_elsewhere=equation.notes)
    return [replace(each, heading="").brief() for each in sections]
