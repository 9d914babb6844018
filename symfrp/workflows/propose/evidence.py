"""The proposal's evidence: accuracy, the codes, where it errs, its physical sense, and how firm it is."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from symfrp.catalogue import STATUS_NOTE
from symfrp.export.tables import cell_text
from symfrp.report import comparison_figures, table_figures
from symfrp.report.document import Block, Pictures, Section, Table, Text, paragraphs
from symfrp.report.equation_sections import proofs_in_short
from symfrp.workflows.appraisal_sections import about_boxes, appraisal_figures
from symfrp.workflows.clauses import BIAS_REMOVED
from symfrp.workflows.defence_sections import constants_blocks, edit_blocks, recurrence_blocks, weak_point_blocks
from symfrp.workflows.derive.document import random_split_sections
from symfrp.workflows.derive.front import UNSEEN
from symfrp.workflows.propose.result import Proposal
from symfrp.workflows.propose.rivals import PROPOSED
from symfrp.workflows.scoring import MAY_FLATTER, metric_name, unseen

FIGURES = ("parities", "taylor", "ratios", "trends", "shap")
_MOST_PARITIES = 6
_VERDICTS = {"better": "better", "tie": "as good", "worse": "worse", "unknown": "too few studies"}
_RATIOS = "Test / held-out prediction against each input. A slope is a trend that it misses."
_LOG_ERROR = "The log error is the root mean square of ln(test / prediction): 0.20 is roughly 20% scatter."


def evidence_sections(result: Proposal) -> list[Section]:
    """One heading, and its parts."""
    split = [] if result.derivation is None else random_split_sections(result.derivation)
    parts = {
        "Beside its parent": [] if result.edit is None else edit_blocks(result.edit),
        "Against the code clauses": _clauses(result),
        "Against other models": _ranking(result),
        **{each.heading: each.blocks for each in split},
        "Where it errs": [
            Pictures({"ratios": _RATIOS + about_boxes(result.tests)}),
            *weak_point_blocks(result.defence),
        ],
        "Physical sense": _sense(result),
        "How sure the constants are": constants_blocks(result.defence),
        "What recurs": _recurrence(result),
        "Shorter and longer equations": _front(result),
    }
    opening = Section("The evidence", paragraphs(_method(result)), is_detail=True)
    return [opening, *(Section(heading, blocks, is_detail=True, level=2) for heading, blocks in parts.items())]


def evidence_figures(result: Proposal) -> dict[str, Callable[[], Any]]:
    """How to draw each that there are numbers for."""
    tests, front = result.tests, None if result.derivation is None else result.derivation.front
    held_out = result.held_out(result.headline)
    ranked = {name: held_out[name] for name in dict.fromkeys([PROPOSED, *result.ranking["model"]])}
    nearest = [each.rival for each in result.contests[:1] if each.rival in ranked]
    shown = list(dict.fromkeys([PROPOSED, *nearest, *ranked]))[:_MOST_PARITIES]
    figures = appraisal_figures(result.appraisal, tests, front)
    figures["parities"] = partial(
        comparison_figures.plot_parities, tests.target, {name: ranked[name] for name in shown}
    )
    distinct = {name: each for name, each in ranked.items() if not name.endswith(BIAS_REMOVED)}  # a bias moves no point
    if len(distinct) > 1:
        figures["taylor"] = partial(comparison_figures.plot_taylor, tests.target, distinct)
    if result.shap is not None:
        figures["shap"] = partial(table_figures.plot_beeswarm, result.shap, str(tests.target.name))
    return figures


def _method(result: Proposal) -> list[str]:
    tests, count = result.tests, len(set(result.folds.numbers))
    whole = "with each study kept whole" if tests.group else "with replicates kept together"
    if result.has_seen_the_tests:
        own = "The equation was derived from these tests, and is scored by the held-out predictions in its record."
    elif result.derivation is not None:
        own = "The whole derivation was repeated without each fold, so the score is that of the procedure."
    else:
        own = "The equation was not fitted to these tests, so it predicts each of them as it is written."
    return [
        f"The tests are parted into {count} folds, {whole}, and each fold is predicted by models that never saw it. {own}",
        *([_LOG_ERROR] if metric_name(tests) == "log error" else []),
        *([] if tests.group else [MAY_FLATTER]),
    ]


def _clauses(result: Proposal) -> list[Block]:
    if not result.contests:
        near = result.clauses.near_misses()
        return paragraphs(["No code clause could be set against these tests.", *near])
    rows = [
        {
            "Clause": each.rival,
            "Status": result.clauses.status_of(each.rival),
            "Tests in scope": each.tests,
            "Its error": each.rival_error,
            "Proposed": each.own_error,
            "Difference, 95% interval": _interval(each.difference.low, each.difference.high),
            "The proposal is": _VERDICTS[each.difference.verdict],
        }
        for each in result.contests
    ]
    names = [each.rival.removesuffix(BIAS_REMOVED) for each in result.contests]
    bound = {name: result.clauses.bound[name] for name in names}
    sources = [f"{name}: {each.equation.name}. Inputs: {'; '.join(each.sources)}." for name, each in bound.items()]
    method = (
        "Each clause has its safety factors at 1, and is met inside its own scope. It is shown as written or with its bias "
        "removed in each training fold, whichever does better. The intervals come from resampling studies; a negative "
        "difference favours the proposal."
    )
    return [
        Text(method),
        Table(pd.DataFrame(rows), caption=f"The {metric_name(result.tests)} beside each code clause that fits."),
        *paragraphs([*sources, *([STATUS_NOTE] if result.clauses.have_sources else [])], "aside"),
    ]


def _ranking(result: Proposal) -> list[Block]:
    ranking, metric = result.ranking, metric_name(result.tests)
    gaps = [_interval(low, high) for low, high in zip(ranking["gap from"], ranking["gap to"], strict=True)]
    columns = {
        "Model": ranking["model"],
        metric.capitalize() if metric.islower() else metric: ranking[f"{metric}, {result.headline}"],
        "Gap to the best": pd.Series(gaps).where(ranking["verdict"] != "best", ""),
        "Verdict": ranking["verdict"],
        **({} if result.largest is None else {"Largest specimens": result.largest.column(ranking["model"])}),
        "Mean ratio": ranking["mean ratio"],
        "CoV": ranking["CoV"],
        "Status": ranking["status"].where(ranking["status"] != ""),
    }
    notes = [
        "The gap is a 95% interval, and a tie includes zero. The ratio is test / prediction. "
        "Here the clauses predict every test, inside their scope or not.",
        *([] if result.largest is None else [result.largest.note]),
        *(f"Not run: {name}. {why}" for name, why in result.not_run.items()),
    ]
    captions = {
        "parities": "Each test against its held-out prediction, with lines at 20% either way.",
        "taylor": "Taylor diagram of the held-out predictions. The nearer a model lies to the tests, the better.",
    }
    table = Table(
        pd.DataFrame(columns).dropna(axis=1, how="all"), caption=f"Every model on {unseen(result.tests)}, best first."
    )
    return [table, *paragraphs(notes, "aside"), Pictures(captions)]


def _interval(low: float, high: float) -> str:
    return "" if pd.isna(low) else f"{cell_text(low)} to {cell_text(high)}"


def _sense(result: Proposal) -> list[Block]:
    found = result.appraisal
    assert found.proofs is not None
    curves = (
        "Each input across its range, with the others at their means. Clauses are as written, with safety factors at 1."
    )
    importance = (
        "What drives the result. Sobol indices take the inputs as independent and uniform; "
        "the permutation column is the rise in error when an input is shuffled."
    )
    return [
        Text("These claims were checked over the whole valid range by interval arithmetic, not by trying points."),
        *proofs_in_short(found.proofs, found.trends).blocks,
        Pictures({"trends": curves}),
        Table(result.importance.reset_index(names="input").rename(columns=_capital), caption=importance),
        Pictures({"shap": "SHAP values of a sample of the tests."}),
    ]


def _capital(head: str) -> str:
    return head[:1].upper() + head[1:]


def _recurrence(result: Proposal) -> list[Block]:
    tables = recurrence_blocks(result.defence)
    opening = "The derivation was repeated without each fold, and on all the tests with any other seeds. What seldom recurs may be luck."
    return [Text(opening), *tables] if tables else []


def _front(result: Proposal) -> list[Block]:
    front = None if result.derivation is None else result.derivation.front
    if front is None or len(front) < 2:
        return []
    columns = {
        "Nodes": front["size"],
        "On the fitted tests": front["error"],
        f"On {unseen(result.tests)}": front[UNSEEN],
        "Inputs": [", ".join(each.header for each in member.inputs) or "none" for member in front["equation"]],
        "": front["chosen"].map({True: "proposed", False: ""}),
    }
    caption = f"The {metric_name(result.tests)} of the best equation of each size. Each is in the folder front."
    return [Table(pd.DataFrame(columns), caption=caption)]
