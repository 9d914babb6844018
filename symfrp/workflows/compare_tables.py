"""A comparison's predictions worked up into tables."""

import numpy as np
import pandas as pd

from symfrp.assess.bootstrap import gaps_to_best
from symfrp.assess.metrics import metrics, objective_function, performance_index, ratio_histogram
from symfrp.fitting.scores import log_ratios
from symfrp.workflows.records import tests_table
from symfrp.workflows.scoring import metric_name
from symfrp.workflows.tables import with_columns
from symfrp.workflows.trials import RANDOM, Trials


def _measured(result: Trials, split: str, rows: np.ndarray, /, **labels: str) -> pd.DataFrame:
    y, n_inputs = result.tests.target.to_numpy(), result.tests.inputs.shape[1]
    return pd.DataFrame([
        {**labels, "model": name, "status": result.clauses.status_of(name), **metrics(y[rows], predicted[rows], n_inputs)}
        for name, predicted in result.held_out(split).items()
        if rows.any() and result.clauses.scored_on(name, rows)
    ])  # fmt: skip


def ranking(result: Trials, among: np.ndarray | None = None) -> pd.DataFrame:
    """The answer, best first: the error under each split, the gap to the best, and the safety of each model.

    It is on all the tests, or `among` some, and has the models that can be scored on every one of those.
    """
    metric, y = metric_name(result.tests), result.tests.target.to_numpy()
    among = np.ones(len(y), dtype=bool) if among is None else among
    rows = result.splits[result.headline].scored & among
    misses = {
        name: (log_ratios(y, predicted) if metric == "log error" else y - predicted)[rows]
        for name, predicted in result.held_out(result.headline).items()
        if result.clauses.scored_on(name, among)
    }
    gaps = gaps_to_best(misses, result.folds.blocks[rows], result.seed)
    measured = {
        name: _measured(result, name, each.scored & among).set_index("model").loc[list(misses)]
        for name, each in result.splits.items()
    }
    errors = pd.DataFrame({f"{metric}, {name}": table[metric] for name, table in measured.items()})
    others = measured[result.headline][["R2", "mean ratio", "CoV", "share unsafe", "invalid", "status"]]
    table = errors.join(gaps.drop(columns="error")).join(others).astype({"invalid": int})
    return table.sort_values("gap", kind="stable").rename_axis("model").reset_index()


def partial_rankings(result: Trials) -> dict[str, pd.DataFrame]:
    """A ranking on the rows of each formula that cannot use them all, by a phrase that says which rows."""
    return {
        part.reason: ranking(result, part.rows)
        for part in result.clauses.distinct_parts()
        if all((split.scored & part.rows).any() for split in result.splits.values())
    }


def all_metrics(result: Trials) -> pd.DataFrame:
    """Every metric of every model, under each split."""
    tables = []
    for name, split in result.splits.items():
        table = _measured(result, name, split.scored, split=name, part="test")
        tables.append(
            table.assign(**{"objective function": [_objective(result, name, each) for each in table["model"]]})
        )
        tables.append(_measured(result, name, split.labels.astype(str) == "validation", split=name, part="validation"))
    return pd.concat([table for table in tables if len(table)], ignore_index=True)


def _objective(result: Trials, split: str, model: str) -> float:
    """Gandomi's OF, with the training index averaged over the fits."""
    y, scored, trainings = result.tests.target.to_numpy(), result.splits[split].scored, result.splits[split].trainings
    with np.errstate(all="ignore"):
        fitted = [
            performance_index(y[rows], p[rows]) for rows, p in zip(trainings, result.fits[split][model], strict=True)
        ]
        unseen = performance_index(y[scored], result.held_out(split)[model][scored])
    return objective_function(float(np.mean(fitted)), unseen, np.sum(trainings), scored.sum())


def in_scope(result: Trials) -> pd.DataFrame:
    """Every model on each clause's in-scope rows."""
    scored = result.splits[result.headline].scored
    tables = [_measured(result, result.headline, scored & rows, scope=name) for name, rows in result.in_scope.items()]
    return pd.concat([pd.DataFrame(), *tables], ignore_index=True)


def by_part(result: Trials) -> pd.DataFrame:
    """Every model on each part of each breakdown."""
    scored = result.splits[result.headline].scored
    tables = [
        _measured(result, result.headline, scored & rows, column=each.column, part=name)
        for each in result.breakdowns
        for name, rows in each.parts.items()
    ]
    return pd.concat([pd.DataFrame(), *tables], ignore_index=True)


def histograms(result: Trials) -> pd.DataFrame:
    """The count of each model's ratios in each band."""
    y, rows = result.tests.target.to_numpy(), result.splits[result.headline].scored
    return pd.DataFrame([
        {"model": name, "status": result.clauses.status_of(name), **ratio_histogram(y[rows], predicted[rows])}
        for name, predicted in result.held_out(result.headline).items()
        if (y > 0).all() and result.clauses.scored_on(name, rows)
    ])  # fmt: skip


def predictions(result: Trials) -> pd.DataFrame:
    """Every held-out prediction. The random split's columns say so, unless it is the only one."""
    columns = {"row": np.array(result.tests.rows)}
    for name, split in result.splits.items():
        suffix = "" if name == result.headline else f" ({RANDOM})"
        columns[f"fold{suffix}"] = split.labels
        for model, predicted in result.held_out(name).items():
            part = result.clauses.part_of(model)
            columns[model + suffix] = predicted if part is None else np.where(part.rows, predicted, np.nan)
    return with_columns(tests_table(result.tests), **columns)


def clause_list(result: Trials) -> pd.DataFrame:
    """Each formula, with its inputs or with what it lacks."""
    bound = [
        (name, "yes", result.clauses.status_of(name), "; ".join(each.sources))
        for name, each in result.clauses.bound.items()
    ]
    bound += [(name, "yes", "", "it was fitted to these tests") for name in result.clauses.procedures]
    lacking = [(name, "no", "", why) for name, why in result.clauses.lacking.items()]
    return pd.DataFrame([*bound, *lacking], columns=["formula", "compared", "status", "its inputs, or what is lacking"])
