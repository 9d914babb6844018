"""The detailed tables of `compare`. Within each group of rows, every model is on the same tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from symfrp.assess.metrics import objective_function, performance_index, ratio_histogram
from symfrp.workflows.compare.breakdown import Breakdown
from symfrp.workflows.comparison import Standings, Trials
from symfrp.workflows.comparison.rankings import Ranking, measure


def all_metrics(standings: Standings) -> pd.DataFrame:
    """Return every metric of each model in the first ranking, under each split."""
    scope, tables = standings.rankings[0].scope, []
    rivals = standings.covering(scope)
    for name, split in standings.splits.items():
        table = measure(standings, name, rivals, split.scored & scope, split=name, part="test")
        objectives = [_objective(standings, name, label, scope) for label in table.get("model", ())]
        validation = (split.labels.astype(str) == "validation") & scope
        tables.append(table.assign(**{"objective function": objectives}))
        tables.append(measure(standings, name, rivals, validation, split=name, part="validation"))
    return _joined(tables)


def _objective(trials: Trials, split: str, label: str, scope: np.ndarray) -> float:
    """Return gandomi's OF, with the training index averaged over the fits."""
    y, own = trials.tests.target.to_numpy(), trials.out_of_fold[split][label]
    scored, trainings = trials.splits[split].scored & scope, [rows & scope for rows in trials.splits[split].trainings]
    written = trials.out_of_fold[split].get(trials.rivals[label].name, own)  # a recorded equation has no training fits
    if not written.by_fit or not all(rows.any() for rows in trainings):
        return np.nan
    with np.errstate(all="ignore"):
        fitted = [performance_index(y[rows], values[rows]) for rows, values in zip(trainings, own.by_fit, strict=True)]
        unseen = performance_index(y[scored], own.predicted[scored])
    return objective_function(float(np.mean(fitted)), unseen, np.sum(trainings), scored.sum())


def in_scope(trials: Trials) -> pd.DataFrame:
    """Return every metric on the tests in each clause's scope, for the models that cover them all."""
    return _joined([
        measure(trials, trials.headline, trials.covering(each.rows), each.rows & trials.scored, scope=each.name)
        for each in trials.rivals.values()
        if each.sort == "clause" and not each.is_bias_removed
    ])  # fmt: skip


def by_part(trials: Trials, rankings: Sequence[Ranking], breakdowns: Sequence[Breakdown]) -> pd.DataFrame:
    """Return every metric on each part of each ranking's tests, for the models that cover that part."""
    parts = [
        (ranking.scope & rows, {"column": each.column, "part": name, "among": ranking.on})
        for ranking in rankings
        for each in breakdowns
        for name, rows in each.parts.items()
    ]
    return _joined([
        measure(trials, trials.headline, trials.covering(rows), rows & trials.scored, **names) for rows, names in parts
    ])  # fmt: skip


def histograms(standings: Standings) -> pd.DataFrame:
    """Count the ratios in each band, for each model in the first ranking."""
    y, scope = standings.tests.target.to_numpy(), standings.rankings[0].scope
    rows, predicted = scope & standings.scored, standings.held_out(standings.headline)
    return pd.DataFrame([
        {"model": each.label, "status": each.status, **ratio_histogram(y[rows], predicted[each.label][rows])}
        for each in standings.covering(scope)
        if (y > 0).all()
    ])  # fmt: skip


def clause_list(trials: Trials) -> pd.DataFrame:
    """List each formula, with its inputs or with what it lacks."""
    clauses = trials.clauses
    rows = [(name, "yes", clauses.status_of(name), "; ".join(each.sources)) for name, each in clauses.bound.items()]
    rows += [
        (label, "yes", "", "it was fitted to these tests")
        for label, each in trials.rivals.items()
        if each.is_derived_again
    ]
    rows += [(name, "no", "", why) for name, why in clauses.lacking.items()]
    return pd.DataFrame(rows, columns=["formula", "compared", "status", "its inputs, or what is lacking"])


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(), *(table for table in tables if len(table))], ignore_index=True)
