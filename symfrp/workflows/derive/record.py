"""What a derived equation records about its tests: its score, their fingerprints and their conditions."""

from dataclasses import replace

import numpy as np

from symfrp.assess import OutOfFold
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.origin import HeldOutScore
from symfrp.equation.parent import with_own_steps
from symfrp.equation.seen_tests import SeenTests
from symfrp.errors import quoted
from symfrp.fitting.folds import Folds
from symfrp.workflows.derive.result import OURS, POWER_LAW
from symfrp.workflows.records.conditions import with_conditions
from symfrp.workflows.scoring.scores import Score, metric_name, unseen

_DERIVED_FROM = "Derived from"
_NO_STUDY = "No study was named, so this score may"
"""The start of a note. Its last words differ in the files of earlier releases."""


def with_record(
    equation: Equation, tests: TestData, folds: Folds, held_out: OutOfFold, scores: dict[str, Score], seed: int
) -> Equation:
    """Return the equation with its score, so that every export states the score, and with each test's held-out ratio."""
    record = HeldOutScore(
        metric=metric_name(tests),
        on=unseen(tests),
        folds=len(set(folds.numbers)),
        seed=seed,
        error=scores[OURS].headline,
        power_law=scores[POWER_LAW].headline if POWER_LAW in scores else None,
        bias=scores[OURS].bias,
    )
    columns = tests.inputs.assign(**{equation.result.header: tests.target})
    # Zero means that a fold failed to give a number, because NaN means that no fold predicted the test.
    predicted = None if record.bias is None else np.where(held_out.predicted > 0, held_out.predicted, 0.0)
    seen = SeenTests.record(equation.result, equation.variables, equation.inputs, columns, predicted, folds.numbers)
    recorded = equation.with_provenance(
        score=record.model_dump(by_alias=True, exclude_none=True), seen=seen.model_dump(exclude_defaults=True)
    )
    noted = replace(recorded, notes=(*equation.notes, *_notes(tests, record, scores)))
    return with_own_steps(with_conditions(noted, tests))


def _notes(tests: TestData, record: HeldOutScore, scores: dict[str, Score]) -> list[str]:
    notes = [f"{_DERIVED_FROM} {tests.tally()}."]
    if stated := ", ".join(f"{name} {each.headline:.3g}" for name, each in scores.items() if each.headline is not None):
        bias = "" if record.bias is None else f" There, test / prediction averages {record.bias:.2f} (geometric mean)."
        notes.append(f"{record.opening}: {stated}.{bias}")
    if tests.imputer:
        notes.append(f"Empty cells of {quoted(tests.imputer.columns)} were filled with means.")
    if not tests.group:
        notes.append(f"{_NO_STUDY} be optimistic.")
    return notes


def notes_on_the_score(equation: Equation) -> list[str]:
    """Return the notes that `with_record` added to state the tests and the score."""
    fit = equation.origin.fit
    openings = (_DERIVED_FROM, _NO_STUDY, *([fit.score.opening] if fit and fit.score else []))
    return [note for note in equation.notes if note.startswith(openings)]
