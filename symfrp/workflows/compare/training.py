"""Each model's statistics on its training tests, beside those on the tests that it did not see.

They come from the fits that the ranking made. Under folds, a test counts once for each fit that was trained on it.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess.metrics import metrics
from symfrp.workflows.comparison import Standings, Trials
from symfrp.workflows.inputs.equation_on_table import with_columns

TRAINING, VALIDATION, TEST = PARTS = ("training", "validation", "test")
_METRICS = ("invalid", "R2", "R", "RMSE", "MAE", "MSE", "MAPE (%)", "log error", "mean ratio", "CoV", "slope")
_ROUNDING = 1e-9
"""A tolerance, so that an error of exactly 10% counts as within 10%."""


class Pairs(NamedTuple):
    """Tests and their predictions."""

    places: np.ndarray
    """Each test's position in the table. Under folds, a training test is there several times."""
    measured: np.ndarray
    predicted: np.ndarray


def is_trained(trials: Trials, split: str, label: str) -> bool:
    """Return whether a rival was fitted under this split.

    A formula as written is not fitted, nor is an equation that is scored from its record.
    """
    rival, own = trials.rivals[label], trials.out_of_fold[split]
    if label not in own or (rival.has_two_forms and not rival.is_bias_removed):
        return False
    return bool(own[rival.name if rival.is_bias_removed else label].by_fit)


def pairs_of(trials: Trials, split: str, part: str, label: str, scope: np.ndarray) -> Pairs | None:
    """Return a rival's predictions for the tests of one part that are in `scope`, or None if it has none."""
    division, own = trials.splits[split], trials.out_of_fold[split].get(label)
    if own is None or (part == TRAINING and not is_trained(trials, split, label)):
        return None
    if part == TRAINING:
        fits = list(zip(division.trainings, own.by_fit, strict=True))
    elif part == TEST:
        fits = [(division.scored, own.predicted)]
    else:
        fits = [(~division.scored & ~division.trainings[0], own.predicted)]
    places = np.concatenate([np.flatnonzero(rows & scope) for rows, _ in fits])
    predicted = np.concatenate([values[rows & scope] for rows, values in fits])
    return Pairs(places, trials.tests.target.to_numpy()[places], predicted) if len(places) else None


def relative_errors(pairs: Pairs) -> np.ndarray:
    """Return 100 (prediction - test) / test."""
    return 100 * (pairs.predicted - pairs.measured) / pairs.measured


def training_and_testing(standings: Standings) -> pd.DataFrame:
    """Return a row of statistics for each ranking, split, rival and part, with each ranking's best rival first."""
    is_positive = bool((standings.tests.target > 0).all())
    return pd.DataFrame([
        {"ranking": number, "split": split, "model": label, "part": part, **_statistics(pairs, is_positive)}
        for number, ranking in enumerate(standings.rankings, start=1)
        for split in standings.splits
        for label in ranking.table["model"]
        for part in PARTS
        if (pairs := pairs_of(standings, split, part, label, ranking.scope))
    ])  # fmt: skip


def _statistics(pairs: Pairs, is_positive: bool) -> dict[str, Any]:
    found = metrics(pairs.measured, pairs.predicted)
    if not is_positive:  # this part's tests may all be positive, but the other parts must have the same measures
        found |= dict.fromkeys(("MAPE (%)", "log error", "mean ratio", "CoV"), np.nan)
        found["invalid"] = np.sum(~np.isfinite(pairs.predicted))
    errors = relative_errors(pairs) if is_positive else np.array([np.nan])
    known = errors if np.isfinite(errors).all() else np.array([np.nan])
    with np.errstate(all="ignore"):
        intercept = pairs.predicted.mean() - found["slope"] * pairs.measured.mean()
    return {
        "tests": len(np.unique(pairs.places)),
        "predictions": len(pairs.places),
        **{name: found[name] for name in _METRICS},
        "invalid": int(found["invalid"]),
        "intercept": intercept,
        "mean relative error (%)": known.mean(),
        "least relative error (%)": known.min(),
        "greatest relative error (%)": known.max(),
        **{
            f"within {limit}% (%)": 100 * np.mean(np.abs(errors) <= limit + _ROUNDING) if is_positive else np.nan
            for limit in (10, 20)
        },
    }


def training_predictions(trials: Trials) -> pd.DataFrame:
    """List what each fit predicts for its own training tests. `fold` is the fold that the fit left out."""
    tables, tests = [], trials.tests
    for name, split in trials.splits.items():
        fits = {label: trials.fits[name][label] for label in trials.rivals if is_trained(trials, name, label)}
        for number, rows in enumerate(split.trainings):
            fold = TEST if split.is_hold_out else split.labels[~rows][0]
            keys = {"split": name, "fold": fold, "row": np.array(tests.rows)[rows]}
            predicted = {label: each[number][rows] for label, each in fits.items()}
            table = with_columns(tests.target[rows].to_frame(), **predicted)
            table = with_columns(table, **keys)
            tables.append(table[[*keys, *table.columns.drop(list(keys))]])
    return pd.concat(tables, ignore_index=True)
