"""Models that give the same predictions, and optimisers that changed nothing."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from symfrp.assess import OutOfFold
from symfrp.errors import counted, joined_by_and
from symfrp.workflows.comparison import Trials

Identical = dict[str, list[str]]
"""By the label that is shown: the other models that gave the same predictions."""
_TOLERANCE = 1e-9
_LONGEST_NAME = 36


def find_identical(trials: Trials, models: Collection[str]) -> Identical:
    """Group the models that gave the same predictions in every fit and split. The first model represents its group."""
    groups = _groups(trials, [label for label in trials.rivals if label in models], trials.splits)
    return {first: others for first, others in groups.items() if others}


def _groups(trials: Trials, labels: list[str], splits: Collection[str]) -> Identical:
    groups: Identical = {}
    for label in labels:
        for first, others in groups.items():
            if all(_are_alike(trials.out_of_fold[split][first], trials.out_of_fold[split][label]) for split in splits):
                others.append(label)
                break
        else:
            groups[label] = []
    return groups


def _are_alike(first: OutOfFold, second: OutOfFold) -> bool:
    if not np.isnan(start := first.by_fit[0][0]) and not math.isclose(start, second.by_fit[0][0], rel_tol=1e-6):
        return False  # a quick answer, for a sweep of hundreds
    pairs = zip(first.by_fit, second.by_fit, strict=True)
    return all(np.allclose(one, other, rtol=_TOLERANCE, atol=0, equal_nan=True) for one, other in pairs)


def shown_once(trials: Trials, identical: Identical) -> Trials:
    """Remove duplicate models from the rivals, and so from every ranking. Their predictions are kept."""
    repeats = {label for others in identical.values() for label in others}
    return replace(trials, rivals={label: each for label, each in trials.rivals.items() if label not in repeats})


def shown_name(label: str, identical: Identical) -> str:
    """Name a model with the models identical to it, as in "anfis = anfis-ga", or else with their number."""
    others = identical.get(label, [])
    whole = " = ".join([label, *others])
    is_readable = len(whole) <= _LONGEST_NAME and whole.count("=") == len(others)
    return whole if is_readable or not others else f"{label} (+{len(others)} same)"


def unchanged_fits(trials: Trials, models: Collection[str]) -> dict[str, dict[str, int]]:
    """Count, by model and split, the fits in which the optimiser changed nothing. A model with none is left out."""
    counts = {
        label: {
            split: sum(each.changed_nothing for each in own[label].tunings) for split, own in trials.out_of_fold.items()
        }
        for label in models
        if label in trials.out_of_fold[trials.headline]
    }
    return {label: each for label, each in counts.items() if any(each.values())}


def identical_notes(trials: Trials, models: Collection[str], identical: Identical) -> list[str]:
    """Say which models are identical, which agree only under the first split, and which optimisers changed nothing."""
    notes = [
        f"{joined_by_and([first, *others])} are identical: every fit gave the same predictions. They are shown once."
        + _apart_on_the_largest(trials, first, others)
        for first, others in identical.items()
    ]
    shown = [label for label in trials.rivals if label in models]
    notes += [
        f"{joined_by_and([first, *others])} gave the same predictions under the first split ({trials.headline}), and "
        "differ only under the random split."
        for first, others in _groups(trials, shown, [trials.headline]).items()
        if others
    ]
    by_count: dict[str, list[str]] = {}
    for label, counts in unchanged_fits(trials, models).items():
        by_count.setdefault(_in_fits(trials, counts), []).append(label)
    return notes + [
        f"For {joined_by_and(labels)}, the optimiser changed nothing {fits}." for fits, labels in by_count.items()
    ]


def row_notes(trials: Trials, models: Collection[str], identical: Identical) -> dict[str, str]:
    """Return a short note on each identical or unchanged model, for the files that hold only a table."""
    notes = {label: [f"identical to {joined_by_and(others)}"] for label, others in identical.items()}
    for label, counts in unchanged_fits(trials, models).items():
        notes.setdefault(label, []).append(f"the optimiser changed nothing {_in_fits(trials, counts)}")
    return {label: "; ".join(each) for label, each in notes.items()}


def _in_fits(trials: Trials, counts: dict[str, int]) -> str:
    return joined_by_and(
        f"in {count} of {counted(len(trials.splits[split].trainings), 'fit')} ({split})"
        for split, count in counts.items()
    )


def _apart_on_the_largest(trials: Trials, first: str, others: list[str]) -> str:
    there = {} if trials.on_largest is None else trials.on_largest.predictions
    if first not in there or all(each in there and _are_alike(there[first], there[each]) for each in others):
        return ""
    return f" They differ in the separate fit for the largest specimens, where the report scores {first}."
