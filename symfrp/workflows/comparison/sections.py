"""The rankings and contests as tables, notes and figures, for any job's document."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from symfrp.assess.bootstrap import FEWEST_FOR_A_VERDICT
from symfrp.equation.symbols import condition_text
from symfrp.equation.wording import range_text
from symfrp.errors import counted, listed
from symfrp.export.tables import cell_text
from symfrp.report import comparison_figures
from symfrp.report.document import Table
from symfrp.workflows.comparison.contests import clauses_with_their_bias
from symfrp.workflows.comparison.largest import Largest
from symfrp.workflows.comparison.rankings import Ranking, count_studies
from symfrp.workflows.comparison.standings import Standings
from symfrp.workflows.comparison.trials import Trials
from symfrp.workflows.comparison.verdict import is_on_whole_scope
from symfrp.workflows.scoring.scores import metric_name

_VERDICTS = {"better": "better", "tie": "tied", "worse": "worse", "unknown": "too few studies"}


def ranking_table(trials: Trials, ranking: Ranking, shown: Sequence[str], **how: Any) -> Table:
    """Return the table of a ranking: each model, its errors, and those of the `shown` columns that are not empty."""
    table, metric = ranking.table, metric_name(trials.tests)
    heads = {split: split if len(trials.splits) > 1 else metric for split in trials.splits}
    errors = {head[0].upper() + head[1:]: table[f"{metric}, {split}"] for split, head in heads.items()}
    gaps = table["gap from"].combine(table["gap to"], _interval)
    offered = {
        "Bias": table["bias"],
        "Gap to best": gaps.where(table["verdict"] != "best", ""),
        "Verdict": table["verdict"].replace({"unknown": _VERDICTS["unknown"]}),
        "Largest specimens": np.nan if ranking.largest is None else ranking.largest.column(table["model"]),
        "Mean ratio": table["mean ratio"],
        "CoV": table["CoV"],
        "Status": table["status"],
    }
    frame = pd.DataFrame({"Model": table["model"], **errors, **{head: offered[head] for head in shown}})
    is_empty = (frame.isna() | (frame == "")).all()
    return Table(frame.loc[:, ~is_empty], **how)


def contests_table(standings: Standings, own: str, **how: Any) -> Table:
    """Return the table of the subject against each clause, with the deciding contest first.

    `own` is the heading of the subject's column.
    """
    assert standings.deciding is not None
    deciding, rivals = standings.deciding, standings.rivals
    others = [each for each in standings.contests if (each.rival, each.on) != (deciding.rival, deciding.on)]
    forms = {rivals[each.own].form for each in (deciding, *others)}
    head = f"{own}, bias removed" if forms == {"bias removed"} else own
    rows = [
        {
            "Clause": each.rival + ("" if is_on_whole_scope(standings, each) else ", on part of its scope"),
            "Status": rivals[each.rival].status,
            "Tests": each.tests,
            "Its error": each.rival_error,
            head: each.own_error,
            **({f"{own}, form": rivals[each.own].form} if len(forms) > 1 else {}),
            "Difference, 95% interval": _interval(each.difference.low, each.difference.high),
            "The equation is": _VERDICTS[each.difference.verdict],
        }
        for each in (deciding, *others)
    ]
    return Table(pd.DataFrame(rows), **how)


def contest_method(standings: Standings) -> str:
    """Say how the table of contests was made."""
    assert standings.deciding is not None and standings.subject is not None
    alike = " The equation's bias is treated in the same way." * standings.subject.has_two_forms
    part = "" if is_on_whole_scope(standings, standings.deciding) else f", and is on {standings.deciding.on}"
    return (
        "Each clause has its safety factors at 1, and both errors in a row are on the same tests in its scope. It is "
        "shown as written or with its bias removed, whichever does better. Each fold takes that bias from its training "
        f"tests in the scope.{alike} A negative difference favours the equation, and a tie includes zero. The first row "
        f"gives the verdict{part}."
    )


def _interval(low: float, high: float) -> str:
    return "" if pd.isna(low) else f"{cell_text(low)} to {cell_text(high)}"


def tests_scored(trials: Trials, ranking: Ranking) -> str:
    """Say which tests a ranking is on, and from how many studies."""
    return ranking.on + _from_studies(trials, ranking.scope & trials.scored)


def _from_studies(trials: Trials, rows: np.ndarray) -> str:
    count = count_studies(trials, rows)
    return "" if count is None else f", from {counted(count, 'study', 'studies')}"


def largest_notes(trials: Trials, largest: Largest | None) -> list[str]:
    """Say which tests a score on the largest specimens is on, if there is one."""
    if largest is None:
        return []
    tests = counted(int(largest.rows.sum()), "test") + _from_studies(trials, largest.rows)
    return [
        f"The log error on the largest specimens is on {tests}. The studies with the greatest predicted results are "
        "held out, and each model is fitted once to the rest."
    ]


def scope_notes(standings: Standings) -> list[str]:
    """Name the clauses that the first ranking leaves out, and those that could not be judged in full."""
    first, units = standings.rankings[0], "studies" if standings.tests.group else "distinct tests"
    clauses = [each for each in standings.rivals.values() if each.sort == "clause" and not each.is_bias_removed]
    unscored = [each.name for each in clauses if not (each.rows & standings.scored).any()]
    apart = [each.name for each in clauses if not each.covers(first.scope) and each.name not in unscored]
    biased = [each.name for each in clauses_with_their_bias(standings) if each.name not in unscored]
    has_no_verdict = any(each.table["gap from"].isna().all() and len(each.table) > 1 for each in standings.rankings)
    notes = [
        (apart, f"A clause is scored only on the tests in its scope, so these are ranked apart: {listed(apart)}."),
        (unscored, f"Not scored, because no held-out test is in its scope: {listed(unscored)}."),
        (
            biased,
            f"Shown only as written, since too few {units} in its scope are left to give a bias: {listed(biased)}.",
        ),
        (has_no_verdict, f"A verdict needs at least {FEWEST_FOR_A_VERDICT} {units} among the tests that are scored."),
    ]
    return [text for applies, text in notes if applies]


def clause_scope(trials: Trials, name: str) -> str:
    """State a clause's limits in a sentence, if they leave out some of the tests."""
    if trials.clauses.in_scope[name].all():
        return ""
    equation = trials.clauses.bound[name].equation
    ranges = [range_text(each) for each in equation.inputs if each.levels or np.isfinite(each.range[1])]
    limits = [*(condition_text(condition, equation) for condition in equation.scope), *ranges]
    return f" Scope: {'; '.join(limits)}." if limits else ""


def distinct_labels(trials: Trials, ranking: Ranking) -> list[str]:
    """List a ranking's rivals, best first, with each clause only as written. Removing the bias would only shift it."""
    return [label for label in ranking.table["model"] if not trials.rivals[label].is_bias_removed]


def _drawing(plot: Callable[..., Any], trials: Trials, ranking: Ranking, labels: Collection[str]) -> Callable[[], Any]:
    """Prepare a figure of these rivals' held-out predictions, on the tests that the ranking scores."""
    rows, held_out = ranking.scope & trials.scored, trials.held_out(trials.headline)
    return partial(plot, trials.tests.target[rows], {label: held_out[label][rows] for label in labels})


def parities(trials: Trials, ranking: Ranking, labels: Collection[str]) -> Callable[[], Any]:
    """Prepare a parity plot for each of these rivals of a ranking."""
    return _drawing(comparison_figures.plot_parities, trials, ranking, labels)


def taylor(trials: Trials, ranking: Ranking, labels: Collection[str]) -> Callable[[], Any]:
    """Prepare a Taylor diagram of these rivals of a ranking."""
    return _drawing(comparison_figures.plot_taylor, trials, ranking, labels)
