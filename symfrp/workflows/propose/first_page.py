"""The proposal's first page: what it recommends and why, the change, and what that does to designs."""

import pandas as pd

from symfrp.algebra.expression import Call
from symfrp.equation import Equation, Step
from symfrp.equation.safety_factors import safety_factors
from symfrp.equation.wording import step_text
from symfrp.errors import counted, joined_by_and, quoted, setting
from symfrp.fitting.coefficient import last_own_step
from symfrp.fitting.products import factors_of
from symfrp.report.document import Block, Changes, Section, Table, Text, paragraphs
from symfrp.workflows.calibrate.basis_sections import combinations_in_words, factors_in_words, index_text
from symfrp.workflows.comparison.contests import Contest
from symfrp.workflows.propose.recommendation import fails_many_tests, misses_its_target
from symfrp.workflows.propose.result import Proposal
from symfrp.workflows.propose.today import Today, titles_of
from symfrp.workflows.scoring.scores import metric_name, unseen

_GAPS = {
    "better": "That gain is beyond chance.",
    "tie": "That gap could be chance.",
    "worse": "The clause is clearly the more accurate.",
    "unknown": "There are too few studies to say which is the more accurate.",
}
_MOST_CLAUSES = 4
_MOST_LOST = 0.5


def first_page(result: Proposal) -> list[Section]:
    """Return the first page: all that a reader needs who reads no further, except the text of the clause."""
    reasons = [_safety_today(result), _accuracy(result), _least_change(result), _other_clauses(result)]
    recommendation = [Text(headline(result), "kind"), *paragraphs(filter(None, reasons))]
    recommendation += [] if result.today is None else [Text(_as_it_was_taken(result, result.today), "aside")]
    safety = [Text(_format(result), "plain" if result.design else "bad"), *_effect(result)]
    safety += paragraphs([" ".join(cautions)] if (cautions := _cautions(result)) else [], "warning")
    return [
        Section("Recommendation", recommendation),
        Section("The change", _change(result), level=2),
        Section("Safety, and the effect on designs", safety, level=2),
    ]


def headline(result: Proposal) -> str:
    """State the recommendation, with its reason, in one or two sentences."""
    today = result.today
    if today is None:
        titles = [result.clauses.as_given[name].name or name for name in result.same_as]
        same = f"This equation gives the values of {quoted(titles)}. " * bool(titles)
        why = "of the catalogue fits these tests" if result.spec.codes is None else "was compared"
        return f"{same}No {'other ' * bool(same)}code clause {why}, so this proposal does not show that it is better than one."
    if result.recommendation == "replace":
        reason = f"The equation below is clearly more accurate on {unseen(result.tests)}."
        return f"Replace {today.title}. {reason}{_reservation(result)}"
    if result.recommendation == "keep":
        if result.design is None:
            return f"Keep {today.title}. The equation below has no safety margin, so it cannot take the clause's place."
        what = "change" if result.is_amendment else "equation"
        safe = "It reaches its target index, and the" if today.present else "The"
        return f"Keep {today.title}. {safe} tests do not show that the {what} below is more accurate."
    is_better = today.contest is not None and today.contest.difference.verdict == "better"
    is_a_gain = is_better if result.is_amendment else bool(result.alternative and result.alternative.is_a_clear_gain)
    reasons = [
        *(["it misses its target reliability index"] if misses_its_target(today) else []),
        *(["too many tests lie on its unsafe side"] if fails_many_tests(today) else []),
        *(["a small change makes it clearly more accurate"] if is_a_gain else []),
    ]
    ending = _reservation(result) if result.is_amendment else " Do not replace it with the equation below."
    return f"Amend {today.title}: {', and '.join(reasons)}.{ending}"


def _reservation(result: Proposal) -> str:
    """Warn that the design rule is safe but may be of little use.

    That is so if it is based on few studies, or if most of its values are beyond a limit of mechanics.
    """
    if result.on_basis is not None and (lost := result.on_basis.assessment.lost_to_few_studies) > _MOST_LOST:
        return f" But the studies are so few that the allowance for that takes {lost:.0%} of the design value. Add studies before a vote."
    limits = [] if result.effect is None else result.effect.beyond_limits.to_dict("records")
    if not any(2 * each["proposal"] > each["proposal checked"] for each in limits):
        return ""
    return (
        " But most of its design values lie beyond a limit of mechanics, as is stated below. Weigh that before a vote."
    )


def _safety_today(result: Proposal) -> str:
    today = result.today
    if today is None:
        return ""
    if (present := today.present) is None:
        return _tests_beyond(result, today)
    basis = present.assessment.basis
    reached = (
        f"Today, with {factors_in_words(present.factors)}, the clause reaches an index of {index_text(present.index)} by "
        f"symfrp's method, against a target of {basis.target.beta:g}. With every test taken as independent, it reaches "
        f"{index_text(present.plain_index)} by the committee's formula, and {index_text(present.lognormal_index)} by an "
        "integral over a lognormal resistance."
    )
    if not present.allowed_multiplier > 0:
        return reached
    if misses_its_target(today):
        return f"{reached} With no other change, its design values would have to fall by {1 - present.allowed_multiplier:.0%}."
    return (
        f"{reached} Its design values could rise by {present.allowed_multiplier - 1:.0%}, and still reach the target."
    )


def _tests_beyond(result: Proposal, today: Today) -> str:
    """For a clause that has no index, count the tests on its unsafe side."""
    opening = "The reliability index of today's clause was not worked out" + " on this basis" * bool(result.on_basis)
    if isinstance(result.calibrated, str):
        return f"{opening}."
    is_lower = result.calibrated.calibration.safe_side == "lower"
    how = f" For the index, add {setting('basis')}." * (is_lower and bool(today.factors) and result.on_basis is None)
    value = "design value" if today.has_margin else "value, which has no safety factor"
    return (
        f"{opening}. Of the {today.rows.sum()} tests in its scope, {today.unsafe_tests} "
        f"{'lies' if today.unsafe_tests == 1 else 'lie'} {'below' if is_lower else 'above'} its {value}.{how}"
    )


def _as_it_was_taken(result: Proposal, today: Today) -> str:
    """State the assumptions behind the values for today's clause, because those values count against the clause."""
    binding, factors = result.clauses.bound[today.name], safety_factors(today.bound)
    usual = [
        f"{each.symbol.rstrip('_')} = {each.value:g}" for each in today.bound.parameters if each.symbol not in factors
    ]
    steps = [step for step in today.bound.steps if step.symbol in binding.worked_out]
    assumed = [*usual, *(f"{step.symbol} = {step_text(step, today.bound)}" for step in steps)]
    status = result.clauses.status_of(today.name)
    opening = f"Today's clause was not checked against the standard itself. Its status by other sources is: {status}."
    return opening + f" The tests do not give all its inputs, so it has {joined_by_and(assumed)}." * bool(assumed)


def _accuracy(result: Proposal) -> str:
    tests, today, score = result.tests, result.today, result.score
    studies = "" if tests.studies is None else f" from {counted(len(set(tests.studies)), 'study', 'studies')}"
    is_screened = tests.screening is not None and tests.screening.is_applied
    opening = f"The evidence is {counted(len(tests.rows), 'screened test' if is_screened else 'test')}{studies}."
    if score.headline is None:
        return f"{opening} Some of the predictions for {unseen(tests)} have no value."
    if today is None or today.contest is None:
        return f"{opening} On {unseen(tests)} the {metric_name(tests)} is {score.headline:.3f}."
    contest = today.contest
    where = "" if contest.tests == len(tests.rows) else f", for {contest.tests} tests in the clause's scope,"
    return (
        f"{opening} On {unseen(tests)}{where} the {metric_name(tests)} is {contest.own_error:.3f} for this proposal"
        f"{_form(result, contest.own)}, and {contest.rival_error:.3f} for {today.title}{_form(result, contest.rival)}. "
        f"{_GAPS[contest.difference.verdict]}"
    )


def _form(result: Proposal, label: str) -> str:
    return " with its bias removed" * result.rivals[label].is_bias_removed


def _least_change(result: Proposal) -> str:
    """Say what the smallest amendment of today's clause would do, if the proposal is a new equation."""
    if result.alternative is None or result.today is None:
        return ""
    found = result.alternative.amendment
    how = f" For its ballot, use {setting('amend', result.today.name)}." * (result.recommendation == "amend")
    if not found.changes_the_form:
        return f"No small change to the clause's form is supported.{how}"
    assert found.equation.origin.fit is not None
    against = {
        "better": "The equation below is clearly better than the amendment.",
        "worse": "The amendment is clearly better than the equation below.",
    }.get(result.alternative.difference.verdict, "Neither it nor the equation below is clearly better than the other.")
    gain = "clearly better than" if result.alternative.is_a_clear_gain else "not clearly better than"
    return (
        f"The smallest amendment is to {joined_by_and(found.equation.origin.fit.changes)}. On the {len(found.tests.rows)} tests in "
        f"its scope, its error is {found.error:.3f}, which is {gain} the clause's {found.rescaled_error:.3f}. "
        f"{against}{how}"
    )


def _other_clauses(result: Proposal) -> str:
    """Name the other clause that does best against the proposal, unless it is clearly beaten."""
    titles, today = titles_of(result.clauses), result.today
    others: list[Contest] = [each for each in result.contests if today and result.rivals[each.rival].name != today.name]
    if not others or others[0].difference.verdict not in ("tie", "worse"):
        return ""
    best = others[0]
    how = "not clearly less accurate than" if best.difference.verdict == "tie" else "clearly more accurate than"
    return (
        f"{titles[result.rivals[best.rival].name]}{_form(result, best.rival)} is {how} this proposal: "
        f"{best.rival_error:.3f} against {best.own_error:.3f}, on {counted(best.tests, 'test')}."
    )


def _change(result: Proposal) -> list[Block]:
    if not result.is_amendment or result.today is None:
        return []
    notes = [
        "The other equations of the clause stay as they are.",
        "The change holds only within the limits in the list of symbols, which are those of the tests.",
    ]
    if _multiplies_a_limit(result.printed):
        notes.append("Its factors also multiply the limit inside the last equation.")
    return [Changes(result.today.clause, result.printed), Text(" ".join(notes), "aside")]


def _multiplies_a_limit(clause: Equation) -> bool:
    """Return whether the result is a product in which one factor is the least or the greatest of some values."""
    last = clause.steps[last_own_step(clause)]
    factors = [each.node for each in factors_of(last.formula)] if isinstance(last, Step) else []
    return len(factors) > 1 and any(isinstance(each, Call) and each.operator in ("min", "max") for each in factors)


def _format(result: Proposal) -> str:
    if isinstance(result.calibrated, str):
        return f"No safety margin can be given, so this is not a design equation. {result.calibrated}"
    if (found := result.on_basis) is not None:
        kept = "keeps" if found.keeps_factors else "has"
        how = ", and its coefficient is set for the target" * found.keeps_factors
        return (
            f"The proposal {kept} {factors_in_words(found.factors)}{how}. On the basis of {found.basis.name}, with the "
            f"loads {combinations_in_words(found.basis)}, it reaches an index of {index_text(found.index)}, against a "
            f"target of {found.basis.target.beta:g}. It takes specified strengths."
        )
    margin = result.calibrated.calibration
    factors, verb = margin.factors, "divided" if margin.safe_side == "lower" else "multiplied"
    specified = f", but the specified value of {quoted(result.specified_inputs)}" * bool(result.specified_inputs)
    return (
        f"The characteristic value is {factors.characteristic:g} times the prediction, and is {verb} by a partial factor of "
        f"{factors.partial:g}. So the design value is {factors.design:g} times the prediction, for a reliability index of "
        f"{margin.beta:g}, after EN 1990 Annex D. It takes measured strengths{specified}."
    )


def _effect(result: Proposal) -> list[Block]:
    if result.effect is None:
        return []
    shown = result.effect.beside.head(_MOST_CLAUSES)
    table = pd.DataFrame({
        "Proposed design value, over that of": shown["clause"],
        "With": [factors_in_words(each) or "no factor" for each in shown["factors"]],
        "Members": shown["tests"],
        "Median": shown["median"],
        "90% of them": [f"{low:.2f} to {high:.2f}" for low, high in zip(shown["from"], shown["to"], strict=True)],
    })  # fmt: skip
    limits = [_beyond_a_limit(each, result.today) for each in result.effect.beyond_limits.to_dict("records")]
    return [
        Table(table, ".2f"),
        *paragraphs(filter(None, [same_strengths(result)]), "aside"),
        *paragraphs(limits, "warning"),
    ]


def same_strengths(result: Proposal) -> str:
    """Say what the ratios of design values assume, where the proposal allows other strengths than a code does."""
    if result.on_basis is not None or result.effect is None or result.effect.beside.empty:
        return ""
    return (
        "The ratios are for the same value of each strength in both equations. A code takes specified strengths, so they "
        "hold if the proposal is given those too. With mean strengths, the proposal is less conservative than they show."
    )


def _beyond_a_limit(limit: dict, today: Today | None) -> str:
    side = "below" if limit["side"] == "lower" else "above"
    now = (
        ""
        if today is None
        else f" By {today.title}, that is so for {limit['today']} of the {limit['today checked']} in its scope."
    )
    return (
        f"For {limit['proposal']} of {limit['proposal checked']} members, the proposed design value is {side} a limit of "
        f"mechanics that has no safety factor: {limit['limit'][:1].lower()}{limit['limit'][1:]}.{now}"
    )


def _cautions(result: Proposal) -> list[str]:
    proofs, invalid = result.diagnostics.proofs, result.score.invalid
    claims = {} if proofs is None else {"finite": proofs.defined, "positive": proofs.positive}
    unproved = [claim for claim, each in claims.items() if each.status != "proved"]
    turning = {name: each.turn for name, each in result.diagnostics.trends.items() if each.verdict.status == "violated"}
    missed = result.clauses.nearly_fitting if result.contests else []
    turns = " ".join([f"It rises in one place and falls in another with {quoted(turning)}.", *turning.values()])
    cautions = [
        (missed, f"{counted(len(missed), 'more clause', 'more clauses')} could not be compared; the annex says why."),
        (unproved, f"It is not proved {' and '.join(unproved)} over its whole range."),
        (turning, turns.strip()),
        (invalid, f"{counted(invalid, 'held-out prediction was', 'held-out predictions were')} invalid."),
    ]
    warnings = [] if isinstance(result.calibrated, str) else result.calibrated.warnings
    return [*(text for applies, text in cautions if applies), *result.scoring_notes, *warnings]
