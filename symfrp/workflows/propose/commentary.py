"""The commentary on the proposed clause: the tests, the evidence, the reliability, the effect on designs, and an example."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from symfrp.algebra.printers import number_text
from symfrp.assess.calibration import STATUS
from symfrp.catalogue import STATUS_NOTE
from symfrp.equation.trends import WORDS
from symfrp.equation.wording import current_rules, header_with_unit
from symfrp.errors import listed
from symfrp.report import anfis_figures, clause_figures
from symfrp.report.document import Block, Pictures, Section, Table, Text, Working, paragraphs
from symfrp.report.equation_sections import rule_blocks
from symfrp.report.working import FIGURES as SHOWN_FIGURES
from symfrp.report.working import shown_value
from symfrp.workflows.calibrate import basis_sections as basis
from symfrp.workflows.propose.example import Worked
from symfrp.workflows.propose.result import PROPOSED, Proposal
from symfrp.workflows.propose.screen_effect import ERROR
from symfrp.workflows.propose.today import titles_of
from symfrp.workflows.scoring.scores import MAY_BE_OPTIMISTIC, metric_name, unseen
from symfrp.workflows.sections.screening import SCREEN_RULE, funnel_blocks

FIGURES = ("drift", "indices", "designs", "memberships")
_MOST_CLAUSES, _MOST_STUDIES = 6, 120
_MOST_STEPS_WORKED = 28
"""The most steps that the example shows for both equations together.

Beyond this, today's clause shows only its result.
"""
_VERDICTS = {
    "better": "more accurate",
    "tie": "not clearly different",
    "worse": "less accurate",
    "unknown": "not judged",
}
_PLAIN = {"better": "", "unknown": "", "tie": ", a gap that could be chance", "worse": ", which is better"}
_INDEX_HEADS = {"present": "Index today", "design": "Index of the proposal"}


def commentary(result: Proposal) -> list[Section]:
    """Return the numbered sections of the commentary."""
    parts = {
        "The tests and their screening": _database(result),
        "The rules": _rules(result),
        "The evidence": _evidence(result),
        "Reliability": _reliability(result),
        "The effect on designs": _effect(result),
        "A worked example": _example(result),
        "The studies": _studies(result),
    }
    opening = Text("The commentary is not a part of the clause. The technical annex has the whole evidence.", "aside")
    numbered = enumerate(((heading, blocks) for heading, blocks in parts.items() if blocks), start=1)
    return [
        Section("Commentary", [opening], is_detail=True),
        *(Section(f"C{number}. {heading}", blocks, is_detail=True, level=2) for number, (heading, blocks) in numbered),
    ]


def commentary_figures(result: Proposal) -> dict[str, Callable[[], Any]]:
    """Return the function that draws each figure of the commentary for which there are data."""
    tests, today, figures = result.tests, result.today, dict[str, Callable[[], Any]]()
    used = {
        each.header for equation in (result.equation, *([today.bound] if today else [])) for each in equation.inputs
    }
    inputs = tests.inputs[
        [header for header, column in tests.inputs.items() if header in used and column.nunique() > 1]
    ]
    rows = np.ones(len(tests.rows), dtype=bool) if today is None else today.rows
    inputs = inputs[_most_important(result, list(inputs.columns))][rows]
    if current_rules(result.equation).sets:
        figures["memberships"] = partial(anfis_figures.plot_sets, result.equation, tests.inputs, tests.target)
    if result.on_basis is not None:
        names = {"design": "proposal", "present": "today"}
        figures["indices"] = basis.indices_figure(result.on_basis, result.shares.rename(columns=names))
    if inputs.empty or not (tests.target > 0).all():
        return figures
    held_out, measured = result.held_out(result.headline), tests.target.to_numpy()
    with np.errstate(all="ignore"):
        ratios = {"today": measured / today.bound.predict(tests.table)} if today else {}
        ratios["proposal"] = measured / held_out[PROPOSED]
        figures["drift"] = partial(clause_figures.plot_drifts, inputs, {k: each[rows] for k, each in ratios.items()})
        if today is not None and result.effect is not None:
            changes = (result.effect.design_values / today.design_values)[rows]
            figures["designs"] = partial(clause_figures.plot_design_ratios, inputs, changes)
    return figures


def _most_important(result: Proposal, headers: list[str]) -> list[str]:
    """Keep the most important inputs, if the figure cannot show them all."""
    if len(headers) <= clause_figures.MOST_INPUTS or result.importance.empty:
        return headers
    weights = result.importance["mean |SHAP|"].reindex(headers).fillna(0)
    return [each for each in headers if each in weights.nlargest(clause_figures.MOST_INPUTS).index]


def _database(result: Proposal) -> list[Block]:
    tests = result.tests
    is_applied = tests.screening is not None and tests.screening.is_applied
    checked = (
        "The tests were checked for unit mistakes, repeated tests and series, limits of mechanics and outlying studies."
    )
    rule = SCREEN_RULE if is_applied else "They were not screened: no test is left out because of a finding."
    credit = [f"The tests: {result.equation.provenance['credit']}."] if "credit" in result.equation.provenance else []
    return [Text(" ".join([checked, rule, *_screen(result), *credit])), *funnel_blocks(tests)]


def _screen(result: Proposal) -> list[str]:
    if result.screen_effect.empty:
        return []
    name, other = result.screen_effect.index[1], result.screen_effect.iloc[1]
    return [
        f"{name.capitalize()}, on {other['Count']:.0f} tests, the same equation's error would be {other[ERROR]:.3f}."
    ]


def _rules(result: Proposal) -> list[Block]:
    """Return the rules of a readable ANFIS. They are those of the mean equation."""
    if not current_rules(result.equation).sets:
        return []
    return [*rule_blocks(result.equation), Pictures({"memberships": anfis_figures.SETS_CAPTION})]


def _evidence(result: Proposal) -> list[Block]:
    tests, titles = result.tests, titles_of(result.clauses)
    what = "each study" if tests.group else "each set of replicates"
    if result.has_seen_the_tests or result.derivation is not None:
        method = (
            f"Each test is predicted by a repeat of the whole procedure that did not see it, with {what} kept whole."
        )
    else:
        method = "The equation was not fitted to these tests, so it predicts each of them as it is written."
    measure = " The log error is the root mean square of ln(test / prediction): 0.20 is roughly 20% scatter."
    plain, bias = result.against_power_law, result.score.bias
    sentences = [
        method + measure * (metric_name(tests) == "log error"),
        "" if bias is None else f"For the proposal, test / prediction has a geometric mean of {bias:.2f}.",
        "" if plain is None else f"A plain power law scores {plain.rival_error:.3f}{_PLAIN[plain.difference.verdict]}.",
        "" if tests.group else MAY_BE_OPTIMISTIC,
    ]
    today = result.today.name if result.today else ""
    contests = sorted(result.contests, key=lambda each: result.rivals[each.rival].name != today)[:_MOST_CLAUSES]
    rivals = [result.rivals[each.rival] for each in contests]
    table = pd.DataFrame({
        "Clause": [titles[each.name] for each in rivals],
        "Status": [each.status for each in rivals],
        "Tests": [each.tests for each in contests],
        "Its error": [each.rival_error for each in contests],
        "Proposal's": [each.own_error for each in contests],
        "The proposal is": [_VERDICTS[each.difference.verdict] for each in contests],
    })  # fmt: skip
    caption = (
        f"The {metric_name(tests)} on {unseen(tests)}, inside each clause's scope. A clause has its bias removed where that "
        "helps it, so it is not beaten for being conservative."
    )
    picture = "Test / prediction against the inputs, scaled to a mean of 1. A sloping line is a trend that is missed."
    return [
        Text(" ".join(filter(None, sentences))),
        Table(table, caption=caption),
        *paragraphs([STATUS_NOTE] if contests and result.clauses.have_sources else [], "aside"),
        Pictures({"drift": picture}),
        *paragraphs(filter(None, [_trends(result)])),
    ]


def _trends(result: Proposal) -> str:
    """Say whether the result rises or falls with each input, and how that is known."""
    steady = {header: each for header, each in result.diagnostics.trends.items() if each.verdict.status != "violated"}
    ways = [
        f"{word} in {listed(own, 30)}"
        for sign, word in WORDS.items()
        if (own := [header for header, each in steady.items() if each.direction == sign])
    ]
    unproved = [header for header, each in steady.items() if each.verdict.status != "proved"]
    proofs = result.diagnostics.proofs
    if not ways or proofs is None or proofs.defined.status != "proved":
        return ""
    if not unproved:
        return f"The result is {', and '.join(ways)}. This is proved over the whole range."
    which = "these trends" if len(unproved) == len(steady) else f"the trend in {listed(unproved, 30)}"
    return f"The result is {', and '.join(ways)}. For {which}, a search of the range found no reversal, but there is no proof."


def _reliability(result: Proposal) -> list[Block]:
    if isinstance(result.calibrated, str):
        return []
    if (found := result.on_basis) is None:
        margin, tails = result.calibrated.calibration, result.calibrated.tails
        side, (fractile, design) = "below" if margin.safe_side == "lower" else "above", tails.iloc[:, 1]
        text = (
            f"The characteristic value leaves 5% of a new study's tests {side} it. The margin allows for correlation within a "
            f"study, for few studies and for heavy tails: these {margin.tests} tests are worth "
            f"{margin.effective_sample_size:.0f} independent ones. Of them, {fractile} lie {side} the characteristic value, "
            f"and {design} {side} the design value. The bias of the materials is not counted."
        )
        return [Text(text), Text(STATUS, "aside")]
    caption = "From the committee's method to symfrp's. The factor is on the equation with every safety factor at 1."
    return [
        Text(f"{basis.materials_in_words(found)} {basis.factor_in_words(found)}"),
        basis.methods_table(result.methods, found.basis, _INDEX_HEADS, caption),
        Text(basis.methods_note(found.basis), "aside"),
        Pictures({"indices": basis.SHARES_CAPTION}),
    ]


def _effect(result: Proposal) -> list[Block]:
    today, effect = result.today, result.effect
    if today is None or effect is None:
        return []
    with np.errstate(all="ignore"):
        ratios = (effect.design_values / today.design_values)[today.rows]
    text = (
        f"Both equations were given the values of each tested member. The proposed design value is lower than that of {today.title} for "
        f"{np.mean(ratios < 1):.0%} of them. The ratio runs from {np.nanmin(ratios):.2f} to {np.nanmax(ratios):.2f}. Neither "
        "value has a factor for a loss in service. Codes of other families have other load factors, so their design values "
        "compare only roughly."
    )
    return [Text(text), Pictures({"designs": f"The proposed design value over that of {today.title}."})]


def _example(result: Proposal) -> list[Block]:
    example, today = result.example, result.today
    study = "" if example.study is None else f" ({example.study})"
    unit = f" {result.equation.result.unit}".rstrip(" -")
    given = _inputs_of(example.proposed)
    blocks = [
        Text(f"The test in row {example.row}{study} is typical of the database{': ' * bool(given)}{'; '.join(given)}."),
        Working(example.proposed.equation, example.proposed.values),
    ]
    ending = f"That test gave {number_text(example.measured)}{unit}."
    if example.today is not None and today is not None:
        old = example.today
        shared = {
            step.symbol for step in old.equation.steps if example.values.get(step.symbol) == old.values[step.symbol]
        }
        shown = [step.symbol for step in old.equation.steps if not (result.is_amendment and step.symbol in shared)]
        if 0 < len(shown) <= _MOST_STEPS_WORKED - len(example.proposed.equation.steps):
            more = [each for each in _inputs_of(old) if each not in given and not result.is_amendment]
            blocks += [
                Text(f"By {today.title}{', with ' * bool(more)}{'; '.join(more)}:"),
                Working(old.equation, old.values, shown),
            ]
        ratio = f", so the proposal gives {example.proposed.result / old.result:.2f} times today's" * (old.result > 0)
        ending = (
            f"The design value is {shown_value(example.proposed.result)}{unit} by the proposal, and "
            f"{shown_value(old.result)}{unit} by {today.title}{ratio}. {ending}"
        )
    rounding = f"Each value is worked out unrounded, and shown to {SHOWN_FIGURES} figures."
    in_service = " A factor for a loss in service is 1 here, as in the test." * bool(
        result.on_basis and result.on_basis.in_service
    )
    return [*blocks, Text(ending), Text(rounding + in_service, "aside")]


def _inputs_of(worked: Worked) -> list[str]:
    values = [(each, worked.values[each.symbol]) for each in worked.equation.inputs]
    known = [(each, value) for each, value in values if not pd.isna(value)]
    return [
        f"{header_with_unit(each)} = {value if each.levels else number_text(float(f'{value:.6g}'))}"
        for each, value in known
    ]


def _studies(result: Proposal) -> list[Block]:
    if result.tests.citations is None:
        return []
    counts = Counter(map(str, result.tests.citations))
    named = sorted(counts.most_common(_MOST_STUDIES), key=lambda each: each[0].casefold())
    more = f" The annex lists {len(counts) - len(named)} smaller ones too." * (len(counts) > len(named))
    studies = "; ".join(f"{name} ({count})" for name, count in named)
    return [Text(f"As the database names them, each with its number of tests: {studies}.{more}", "aside")]
