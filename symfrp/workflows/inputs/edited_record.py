"""Updating the record of an edited equation, so that its file states only what is true of the edit."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from symfrp.catalogue import bind
from symfrp.catalogue.overlap import find_overlap, recorded_columns, recorded_mapping, restate
from symfrp.columns import numbers_in
from symfrp.equation import Equation
from symfrp.equation.parent import parent_of, with_scored_parameters
from symfrp.equation.wording import EDITED, current_notes, step_meaning
from symfrp.errors import InputError, counted
from symfrp.fitting.scores import is_invalid, log_error


def without_stale_record(equation: Equation) -> Equation:
    """Remove the score, notes and shares that belong to the formula before an edit."""
    if not equation.differs_from_record:
        return equation
    return replace(
        equation,
        steps=tuple(replace(step, description=step_meaning(step, equation)) for step in equation.steps),
        notes=tuple(current_notes(equation)),
        provenance={key: value for key, value in equation.provenance.items() if key != "score"},
    )


def with_own_score(bound: Equation, table: pd.DataFrame, mapping: Mapping[str, str]) -> Equation:
    """Give an edited equation its own score and bias, if the table holds tests that it was derived from.

    `bound` is in the table's columns. Each held-out prediction of the parent is multiplied by the ratio of the edit to
    the parent for that test. Any other equation is returned unchanged.
    """
    fit = bound.origin.fit
    if fit is None or fit.score is None or not bound.differs_from_record or bound.origin.calibration:
        return bound
    if (found := _carried_over(bound, table, mapping)) is None:
        return bound
    measured, before, now = found
    is_valid = ~is_invalid(now)
    if not is_valid.any():
        return bound
    own = {
        "error": log_error(measured, now),
        "bias": float(np.exp(np.log(measured[is_valid] / now[is_valid]).mean())),
        "share_below": float(np.mean(measured < now)),
        "power_law": None,
    }
    score = fit.score.model_copy(update=own)
    note = (
        f"{score.opening}, over {counted(len(measured), 'test')}: {score.error:.3f} for this edited formula, and "
        f"{log_error(measured, before):.3f} as it was derived. There, test / prediction averages {score.bias:.2f} "
        "(geometric mean)."
    )
    cleared = without_stale_record(bound)
    noted = replace(cleared, notes=(*(each for each in cleared.notes if each != EDITED), note))
    return with_scored_parameters(noted).with_provenance(
        score=score.model_dump(by_alias=True, exclude_none=True), steps_sha256=bound.steps_sha256, is_scored_edit=True
    )


def _carried_over(
    bound: Equation, table: pd.DataFrame, mapping: Mapping[str, str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return the results of the tests on record, with the held-out predictions of the parent and of the edit."""
    seen, target, parent = bound.origin.seen, bound.result.header, parent_of(bound)
    if seen is None or not seen.held_out or parent is None or not find_overlap(bound, table, target, mapping).is_large:
        return None
    (result, variables), mapping = recorded_columns(seen, bound), recorded_mapping(bound, table, mapping)
    matched = [each for each in variables if each.header in seen.matched_on]
    # A test that the table lists twice counts once, as it did in the derivation.
    places, rows = np.unique(seen.find(restate(table, target, mapping, result, matched)), return_index=True)
    places, tests = places[places >= 0], table.iloc[rows[places >= 0]]
    try:
        parents = bind(parent, tests, target=target, mapping=mapping).equation.predict(tests)
    except InputError:  # the table lacks a column that only the parent uses
        return None
    measured, is_known = numbers_in(tests[target]), ~np.isnan(parents)
    with np.errstate(all="ignore"):
        before = measured / seen.held_out_ratios()[places]
        now = before * bound.predict(tests) / parents
    return measured[is_known], before[is_known], now[is_known]
