"""The proposal's evidence: accuracy, comparison with the codes, errors, physical behaviour and stability."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from symfrp.catalogue import STATUS_NOTE
from symfrp.report import table_figures
from symfrp.report.document import Block, Pictures, Section, Table, Text, paragraphs
from symfrp.report.equation_sections import proofs_in_short
from symfrp.workflows.comparison import sections as shared
from symfrp.workflows.comparison.rankings import Ranking
from symfrp.workflows.comparison.verdict import whole_verdict
from symfrp.workflows.defence.sections import constants_blocks, edit_blocks, recurrence_blocks, weak_point_blocks
from symfrp.workflows.derive.document import random_split_sections
from symfrp.workflows.derive.front import UNSEEN
from symfrp.workflows.propose.result import PROPOSED, Proposal
from symfrp.workflows.scoring.scores import MAY_BE_OPTIMISTIC, metric_name, unseen
from symfrp.workflows.sections.diagnostics import DASHED_LINES, about_boxes, diagnostic_figures

FIGURES = ("clause-parities", "parities", "taylor", "ratios", "trends", "shap")
_MOST_PARITIES = 6
_COLUMNS = ("Gap to best", "Verdict", "Largest specimens", "Mean ratio", "CoV", "Status")
_RATIOS = "Test / held-out prediction against each input. A slope is a trend that it misses."
_LOG_ERROR = "The log error is the root mean square of ln(test / prediction): 0.20 is roughly 20% scatter."


def evidence_sections(result: Proposal) -> list[Section]:
    """Return the section "The evidence" and its subsections."""
    split = [] if result.derivation is None else random_split_sections(result.derivation)
    parts = {
        "Beside its parent": [] if result.edit is None else edit_blocks(result.edit),
        "Against the code clauses": _clauses(result),
        "Against other models": _ranking(result),
        **{each.heading: each.blocks for each in split},
        "Where the errors are": [
            Pictures({"ratios": _RATIOS + about_boxes(result.tests)}),
            *weak_point_blocks(result.defence),
        ],
        "Physical behaviour": _sense(result),
        "Uncertainty of the constants": constants_blocks(result.defence),
        "What recurs": _recurrence(result),
        "Shorter and longer equations": _front(result),
    }
    opening = Section("The evidence", paragraphs(_method(result)), is_detail=True)
    return [opening, *(Section(heading, blocks, is_detail=True, level=2) for heading, blocks in parts.items())]


def verdict(result: Proposal) -> str:
    """Say whether any code's own clause is as good, in plain words."""
    return whole_verdict(result, result.same_as, result.spec.codes, "proposal")


def evidence_figures(result: Proposal) -> dict[str, Callable[[], Any]]:
    """Return the function that draws each figure of the evidence for which there are data."""
    tests, front = result.tests, None if result.derivation is None else result.derivation.front
    figures, whole = diagnostic_figures(result.diagnostics, tests, front), result.rankings[0]
    ranked = list(dict.fromkeys([PROPOSED, *whole.table["model"]]))
    distinct = [label for label in ranked if not result.rivals[label].is_bias_removed]  # a bias moves no point
    figures["parities"] = shared.parities(result, whole, ranked[:_MOST_PARITIES])
    if len(distinct) > 1:
        figures["taylor"] = shared.taylor(result, whole, distinct)
    if (deciding := result.deciding) is not None:
        ranking = next(each for each in result.rankings if each.on == deciding.on)
        figures["clause-parities"] = shared.parities(result, ranking, [deciding.own, deciding.rival])
    if result.shap is not None:
        figures["shap"] = partial(table_figures.plot_beeswarm, result.shap, str(tests.target.name))
    return figures


def _ranking_of(result: Proposal, label: str) -> Ranking:
    """Return the ranking on a clause's own scope."""
    return next(each for each in result.rankings if np.array_equal(each.scope, result.rivals[label].rows))


def _method(result: Proposal) -> list[str]:
    tests, count = result.tests, len(set(result.folds.numbers))
    whole = "with each study kept whole" if tests.group else "with replicates kept together"
    if result.has_seen_the_tests:
        own = "The equation was derived from these tests, and is scored by the held-out predictions in its record."
        if result.largest is not None and PROPOSED in result.largest.scores:
            own += " For the largest specimens, the derivation in its record was repeated without them."
    elif result.derivation is not None:
        own = "The whole derivation was repeated without each fold, so the score is that of the procedure."
    else:
        own = "The equation was not fitted to these tests, so it predicts each of them as it is written."
    if result.rivals[PROPOSED].has_two_forms:
        own += " Like each clause, it is also scored with its bias removed, which each fold takes from the other folds."
    return [
        f"The tests are split into {count} folds, {whole}, and each fold is predicted by models that never saw it. {own}",
        *([_LOG_ERROR] if metric_name(tests) == "log error" else []),
        *([] if tests.group else [MAY_BE_OPTIMISTIC]),
    ]


def _clauses(result: Proposal) -> list[Block]:
    if result.deciding is None:
        return paragraphs([verdict(result), *result.clauses.near_misses()])
    sources = [_about_clause(result, result.rivals[each.rival].name) for each in result.contests]
    resampled = "studies" if result.tests.group else "tests"
    caption = f"The {metric_name(result.tests)} beside each code clause that fits."
    picture = f"The proposal and the clause that gives the verdict, on {result.deciding.on}. {DASHED_LINES}"
    return [
        Text(verdict(result), "kind"),
        Text(f"{shared.contest_method(result)} The intervals come from resampling {resampled}."),
        shared.contests_table(result, "Proposed", caption=caption),
        *paragraphs(result.clauses.near_misses(), "warning"),
        Pictures({"clause-parities": picture}),
        *paragraphs([*sources, *([STATUS_NOTE] if result.clauses.have_sources else [])], "aside"),
    ]


def _about_clause(result: Proposal, name: str) -> str:
    binding, bias = result.clauses.bound[name], _ranking_of(result, name).scores[name].bias
    about = f"{name}: {binding.equation.name}. Inputs: {'; '.join(binding.sources)}.{shared.clause_scope(result, name)}"
    return (
        about if bias is None else f"{about} As written, its bias is {bias:.2f} (geometric mean of test / prediction)."
    )


def _ranking(result: Proposal) -> list[Block]:
    opening = (
        f"Each table ranks the models on one set of tests, by their predictions for {unseen(result.tests)}. Errors from "
        "different tables cannot be compared. The gap is a 95% interval, and a tie includes zero. The ratio is "
        "test / prediction."
    )
    blocks: list[Block] = [Text(" ".join([opening, *shared.scope_notes(result)]))]
    for ranking in result.rankings:
        caption = f"On {shared.tests_scored(result, ranking)}, best first."
        blocks.append(shared.ranking_table(result, ranking, _COLUMNS, caption=caption))
        blocks += paragraphs(shared.largest_notes(result, ranking.largest), "aside")
    on = result.rankings[0].on
    captions = {
        "parities": f"Each test against its held-out prediction, on {on}. {DASHED_LINES}",
        "taylor": f"Taylor diagram of the held-out predictions, on {on}. The nearer a model lies to the tests, the better.",
    }
    not_run = (f"Not run: {name}. {why}" for name, why in result.not_run.items())
    return [*blocks, *paragraphs(not_run, "aside"), Pictures(captions)]


def _sense(result: Proposal) -> list[Block]:
    found = result.diagnostics
    assert found.proofs is not None
    curves = (
        "Each input across its range, with the others at their means. Clauses are as written, with safety factors at 1, "
        "and are drawn only inside their scope."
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
    opening = "The derivation was repeated without each fold, and on all the tests with any other seeds. What seldom recurs may be chance."
    if result.no_recurrence is not None:
        return [Text(result.no_recurrence)]
    return [Text(opening), *tables] if tables else []


def _front(result: Proposal) -> list[Block]:
    front = None if result.derivation is None else result.derivation.front
    if front is None or len(front) < 2:
        return []
    columns = {
        "Size": front["size"],
        "On the fitted tests": front["error"],
        f"On {unseen(result.tests)}": front[UNSEEN],
        "Inputs": [", ".join(each.header for each in member.inputs) or "none" for member in front["equation"]],
        "": front["chosen"].map({True: "proposed", False: ""}),
    }
    caption = f"The {metric_name(result.tests)} of the best equation of each size. Each is in the folder front."
    return [Table(pd.DataFrame(columns), caption=caption)]
