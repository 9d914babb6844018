"""Scoring of an equation that was derived from the same tests, and may have been edited since.

Its form was chosen using every study, so a score from refitting it in folds would be optimistic. The held-out
predictions of its parent are not optimistic, so they are carried over: each prediction is multiplied by the ratio of
the edited equation to the parent for that test.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess.bootstrap import Difference, paired_difference
from symfrp.catalogue import bind
from symfrp.catalogue.overlap import find_overlap, recorded_mapping
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.parent import parent_of
from symfrp.errors import InputError
from symfrp.fitting.constants import Steps, constant_name, constants_in, with_values
from symfrp.fitting.folds import Folds
from symfrp.fitting.given import given_steps
from symfrp.fitting.sample import make_sample
from symfrp.fitting.scores import log_error, log_ratios
from symfrp.runtime.context import RunContext
from symfrp.workflows.records.result_files import records
from symfrp.workflows.scoring.held_out import held_out_evidence


class Lineage(NamedTuple):
    """The parent equation as it was derived, in the tests' columns, with its held-out predictions."""

    parent: Equation
    held_out: np.ndarray
    """The parent procedure's prediction for each test, made without that test's study; NaN for a test that it never saw."""

    def carried_over(self, own: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """Return held-out predictions for an equation that predicts `own` where its parent predicts `parents`."""
        with np.errstate(all="ignore"):
            return np.where(np.isnan(self.held_out), own, self.held_out * own / parents)


@dataclass(frozen=True)
class Edit:
    """A comparison of an edited equation with its parent, on the same unseen studies."""

    parent: Equation
    parent_error: float
    error: float
    difference: Difference
    """The log error of the edited equation minus that of the parent."""
    held: tuple[str, ...] = ()
    """The constants that the edit changed, which a refit keeps."""


def find_lineage(
    equation: Equation, tests: TestData, mapping: Mapping[str, str], context: RunContext
) -> Lineage | None:
    """Return the equation's parent and its held-out predictions, or None if it was not fitted to these tests."""
    table, target = tests.filled_table, str(tests.target.name)
    overlap, mapping = find_overlap(equation, table, target, mapping), recorded_mapping(equation, table, mapping)
    if not overlap.is_large:
        return None
    parent = parent_of(equation)
    if not (tests.target > 0).all():
        raise InputError(
            "The equation was itself fitted to these tests, and its held-out predictions can be carried over only "
            "where every result is positive. Score the equation as it was derived, or the method that gave it."
        )
    if parent is None or equation.origin.calibration:
        raise InputError(
            "The equation was itself fitted to these tests, and its file cannot show how it would do on studies that "
            "it has not seen. Derive it again from the tests, and start from that file."
        )
    ratios = held_out_evidence(equation, tests, overlap, mapping, False, context).ratios
    assert ratios is not None
    with np.errstate(all="ignore"):
        return Lineage(bind(parent, table, target=target, mapping=mapping).equation, tests.target.to_numpy() / ratios)


def as_given(
    given: Equation,
    bound: Equation,
    tests: TestData,
    folds: Folds,
    mapping: Mapping[str, str],
    seed: int,
    context: RunContext,
) -> tuple[np.ndarray, Edit | None, bool]:
    """Score an equation without refitting it.

    The values returned are its held-out predictions, the comparison of any edit with its parent, and whether it was
    fitted to these tests.

    `bound` is the `given` equation in the tests' columns.
    """
    own, lineage = bound.predict(tests.inputs), find_lineage(given, tests, mapping, context)
    if lineage is None:
        return own, None, False
    parents = lineage.parent.predict(tests.inputs)
    edit = beside_parent(lineage, own, parents, tests, folds, seed) if given.is_edited else None
    return lineage.carried_over(own, parents), edit, True


def beside_parent(
    lineage: Lineage, own: np.ndarray, parents: np.ndarray, tests: TestData, folds: Folds, seed: int
) -> Edit:
    """Compare an edited equation with its parent. `own` and `parents` are as in `Lineage.carried_over`."""
    edited, unedited = lineage.carried_over(own, parents), lineage.carried_over(parents, parents)
    misses = log_ratios(tests.target, edited), log_ratios(tests.target, unedited)
    difference = paired_difference(*misses, folds.blocks, seed)
    return Edit(lineage.parent, log_error(tests.target, unedited), log_error(tests.target, edited), difference)


def changed_constants(equation: Equation, parent: Equation, tests: TestData) -> list[str]:
    """Return the names, as `hold` takes them, of the constants that the user changed.

    A step whose form was changed contributes no names, so all its constants are refitted.
    """
    sample = make_sample(tests.inputs, tests.target, None, np.ones(len(tests.target)))
    edited, derived = (given_steps(sample, each, sample.result.symbol) for each in (equation, parent))
    now, before = edited.steps, derived.steps
    shapes = set(_without_numbers(before))
    written = {(before[each.step].symbol, each.path, each.value) for each in constants_in(before, with_tables=True)}
    own_shapes = _without_numbers(now)
    return [
        constant_name(now, each)
        for each in constants_in(now, True, edited.converting)
        if own_shapes[each.step] in shapes and (now[each.step].symbol, each.path, each.value) not in written
    ]


def _without_numbers(steps: Steps) -> Steps:
    return with_values(steps, dict.fromkeys(constants_in(steps, with_tables=True), 1.0))


def edit_record(edit: Edit | None) -> dict[str, Any] | None:
    """Return the record of an edit for summary.json."""
    if edit is None:
        return None
    (difference,) = records(pd.DataFrame([edit.difference]))
    scores = {"parent_error": edit.parent_error, "error": edit.error, "difference": difference}
    return {"parent": str(edit.parent), **scores, "held": list(edit.held)}
