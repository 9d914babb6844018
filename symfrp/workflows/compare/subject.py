"""A given equation as the subject of a comparison."""

from dataclasses import replace

from symfrp.errors import InputError, setting
from symfrp.workflows.compare.given_equation import GivenSubject
from symfrp.workflows.compare.result import YOURS
from symfrp.workflows.comparison import Subject, Trials
from symfrp.workflows.scoring.diagnostics import Diagnostics, diagnose, with_curves

_STUDY_FOLDS = "study"


def is_scored_by_its_record(given: GivenSubject, split: str) -> bool:
    """Return whether the equation's held-out predictions come from its file.

    They are valid only for folds of studies.
    """
    return given.has_seen_the_tests and given.held_out is not None and split == _STUDY_FOLDS


def as_subject(given: GivenSubject, split: str) -> Subject:
    """Return the equation as the subject under this split. Raise an error if it can have no held-out score there."""
    if is_scored_by_its_record(given, split):
        return Subject(YOURS, given.entrant, given.held_out, given.is_given)
    if given.entrant is None:
        raise InputError(
            f"{given.why_not_repeated}, so it has no score on unseen tests under {setting('split', split)}. "
            f"Leave out {setting('split')}, and it is scored by the held-out predictions in its record."
        )
    return Subject(YOURS, given.entrant, None, given.is_given)


def diagnose_given(given: GivenSubject, trials: Trials) -> Diagnostics:
    """Compute the diagnostics of the equation, with the margin that `calibrate` gives it."""
    found = diagnose(given.tests, YOURS, trials.held_out(trials.headline)[YOURS], given.equation, None)
    if isinstance(given.calibrated, str):
        found = replace(found, calibration=given.calibrated)
    else:
        found = replace(found, calibration=given.calibrated.calibration, tails=given.calibrated.tails)
    return with_curves(found, given.tests, trials.clauses)
