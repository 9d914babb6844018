"""Rankings. Each ranking is on one stated set of tests, and has only the rivals that may be scored on all of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.assess.bootstrap import gaps_to_best
from symfrp.assess.metrics import metrics
from symfrp.assess.splits import FEWEST_HELD_OUT
from symfrp.equation.symbols import condition_text
from symfrp.errors import counted
from symfrp.fitting.scores import log_ratios
from symfrp.workflows.comparison.largest import Largest
from symfrp.workflows.comparison.rivals import Rival
from symfrp.workflows.comparison.trials import Trials
from symfrp.workflows.scoring.scores import Score, metric_name, score

_SAFETY = ["R2", "mean ratio", "CoV", "share unsafe", "invalid"]

_MOST_CONDITIONS = 2


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rivals that share a set of tests, best first."""

    scope: np.ndarray
    """A mask of those tests. A hold-out scores only the ones in its test part."""
    on: str
    """The tests that are scored, as a phrase: "the 430 tests in the scope of jsce-1997-shear"."""
    table: pd.DataFrame
    """The error under each split, the gap to the best, the safety of each rival, and the count of tests and studies."""
    scores: dict[str, Score]
    """The scores by label."""
    largest: Largest | None
    """The scores on the largest specimens; None if they were not scored, or too few of their studies are in this scope."""


def scopes(trials: Trials) -> list[np.ndarray]:
    """List each distinct set of tests that some rival may be scored on, the largest first."""
    distinct = {each.rows.tobytes(): each.rows for each in trials.rivals.values()}
    return sorted((rows for rows in distinct.values() if (rows & trials.scored).any()), key=lambda rows: -rows.sum())


def rank(trials: Trials, scope: np.ndarray) -> Ranking:
    """Rank every rival that may be scored on all the tests of this scope."""
    rivals, rows = trials.covering(scope), scope & trials.scored
    labels, metric = [each.label for each in rivals], metric_name(trials.tests)
    measured = {name: measure(trials, name, rivals, split.scored & scope) for name, split in trials.splits.items()}
    measured = {name: table.set_index("model").reindex(labels) for name, table in measured.items() if len(table)}
    errors = {f"{metric}, {name}": measured[name][metric] if name in measured else np.nan for name in trials.splits}
    gaps = gaps_to_best(
        {label: misses(trials, label, rows) for label in labels}, trials.folds.blocks[rows], trials.seed
    )
    scores = {label: score(trials.tests, trials.out_of_fold[trials.headline][label], rows) for label in labels}
    table = pd.DataFrame(errors).join(gaps.drop(columns="error")).join(measured[trials.headline][[*_SAFETY, "status"]])
    table = table.astype({"invalid": int}).assign(
        bias=np.array([each.bias for each in scores.values()], dtype=float),
        tests=int(rows.sum()),
        studies=count_studies(trials, rows),
    )
    table = table.sort_values("gap", kind="stable").rename_axis("model").reset_index()
    return Ranking(scope, describe_scope(trials, scope), table, scores, _largest(trials, labels, scope))


def misses(trials: Trials, label: str, rows: np.ndarray) -> np.ndarray:
    """Return a rival's held-out errors on these tests: log ratios, or differences if some test is not positive."""
    measured, predicted = trials.tests.target.to_numpy(), trials.out_of_fold[trials.headline][label].predicted
    return log_ratios(measured[rows], predicted[rows]) if (measured > 0).all() else (measured - predicted)[rows]


def measure(trials: Trials, split: str, rivals: list[Rival], rows: np.ndarray, /, **columns: str) -> pd.DataFrame:
    """Compute every metric of these rivals on these tests. `columns` are put first, to identify the tests."""
    y, n_inputs, predicted = trials.tests.target.to_numpy(), trials.tests.inputs.shape[1], trials.held_out(split)
    return pd.DataFrame([
        {**columns, "model": each.label, "status": each.status, **metrics(y[rows], predicted[each.label][rows], n_inputs)}
        for each in rivals
        if rows.any() and each.label in predicted
    ])  # fmt: skip


def count_studies(trials: Trials, rows: np.ndarray) -> int | None:
    """Count the studies among these tests. Return None if no study is named."""
    return None if trials.tests.studies is None else len(set(trials.tests.studies[rows]))


def describe_scope(trials: Trials, scope: np.ndarray) -> str:
    """Say which tests of a scope are scored, in a phrase that no other scope shares."""
    count = int((scope & trials.scored).sum())
    tests = counted(count, "test" if trials.scored.all() else "held-out test")
    if scope.all():
        return f"all {tests}" if trials.scored.all() else f"the {tests}"
    name, *others = dict.fromkeys(each.name for each in trials.rivals.values() if np.array_equal(each.rows, scope))
    part = trials.clauses.parts.get(name)
    which = [] if part is None else [f"that {part.condition}"]
    if part is None or not np.array_equal(part.rows, scope):
        which.insert(0, f"in the scope of {name}" + (f" and {counted(len(others), 'other')}" if others else ""))
        which[0] += _short_scope(trials, name)
    return " ".join([f"the {tests}", *which])


def _short_scope(trials: Trials, name: str) -> str:
    """Return a clause's conditions in brackets, if they are few enough for a heading."""
    binding = trials.clauses.bound.get(name)
    if binding is None or not 0 < len(binding.equation.scope) <= _MOST_CONDITIONS:
        return ""
    return f" [{'; '.join(condition_text(each, binding.equation) for each in binding.equation.scope)}]"


def _largest(trials: Trials, labels: list[str], scope: np.ndarray) -> Largest | None:
    if trials.on_largest is None:
        return None
    rows, predictions = trials.on_largest.rows & scope, trials.on_largest.predictions
    if len(np.unique(trials.folds.blocks[rows])) < FEWEST_HELD_OUT:
        return None
    return Largest(rows, {each: score(trials.tests, predictions[each], rows) for each in labels if each in predictions})
