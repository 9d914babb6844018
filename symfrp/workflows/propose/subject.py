"""The proposed equation, derived here or given, with its predictions for unseen studies."""

from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone

from symfrp.assess import Entrant, OutOfFold
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.fitting.folds import Folds
from symfrp.runtime.context import RunContext
from symfrp.workflows.compare.given_equation import GivenSubject
from symfrp.workflows.defence.analysis import Defence, defend
from symfrp.workflows.derive import run as deriving
from symfrp.workflows.derive.result import OURS, Derivation
from symfrp.workflows.derive.search import repeating_limits
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.propose.recurrence import with_repeats
from symfrp.workflows.propose.spec import ProposeSpec
from symfrp.workflows.scoring.edits import Edit


@dataclass(frozen=True, eq=False)
class Subject:
    """The equation that a proposal is about, with its tests and its evidence."""

    equation: Equation
    """The equation in the tests' columns, with any safety factors at 1."""
    tests: TestData
    folds: Folds
    held_out: OutOfFold
    defence: Defence
    edit: Edit | None
    entrant: Entrant | None
    """The model that can be fitted again without the largest specimens, or None if there is none."""
    is_given: bool
    """Whether its mean level was set by hand: it was not fitted to these tests, or was edited, or has constants held."""
    has_seen_the_tests: bool
    """Whether its form was chosen on these tests before this job began."""
    derivation: Derivation | None = None
    no_recurrence: str | None = None
    """For a given equation that has no other derivations, a sentence that says why."""
    notes: list[str] = field(default_factory=list)
    """Notes on how the equation was scored."""


def derived_subject(spec: ProposeSpec, context: RunContext) -> Subject:
    """Derive the equation. The clauses and the baselines are left to the comparison."""
    found = deriving.run(spec.for_job(DeriveSpec, report=False, codes=[]), context)
    repeated: Any = clone(found.model).set_params(**repeating_limits(found.model))
    return Subject(
        equation=found.equation,
        tests=found.tests,
        folds=found.folds,
        held_out=found.held_out[OURS],
        defence=found.defence,
        edit=found.edit,
        entrant=Entrant(repeated, found.tests.unfilled) if found.edit is None else None,
        is_given=found.standings.rivals[OURS].is_given,
        has_seen_the_tests=found.edit is not None,
        derivation=found,
    )


def defended_subject(given: GivenSubject, spec: ProposeSpec, context: RunContext) -> Subject:
    """Add the evidence for a given equation. Its derivation is repeated where its record allows, to see what recurs."""
    assert given.held_out is not None  # it has a margin, so its tests are positive
    alone = defend(given.equation, given.tests, given.held_out.predicted, {}, spec.seed)
    defence, why_none = with_repeats(alone, given, spec.seeds, context)
    return Subject(
        equation=given.equation,
        tests=given.tests,
        folds=given.folds,
        held_out=given.held_out,
        defence=defence,
        edit=given.edit,
        entrant=given.entrant,
        is_given=given.is_given,
        has_seen_the_tests=given.has_seen_the_tests,
        no_recurrence=why_none,
        notes=given.added_tests_notes,
    )
