"""An equation in words: what the terminal and every export say about it."""

import re
from typing import Any

import numpy as np

from symfrp.algebra.naming import ratio_names
from symfrp.algebra.printers import as_text, number_text
from symfrp.columns import split_header
from symfrp.equation.content import EquationContent
from symfrp.equation.edit_effect import edit_effect
from symfrp.equation.kinds import kind_of
from symfrp.equation.limits import NO_RANGE, limits_text
from symfrp.equation.margin_side import SIDES
from symfrp.equation.origin import AS_DERIVED, PARENT_FILE, REGION, SCATTER, FuzzyRules, SafeSide
from symfrp.equation.parts import Lookup, Parameter, Quantity, Step, Variable
from symfrp.glossary import has_short_symbol, recognise

ONE_STUDY = "rests on one study"
EDITED = "The formula was edited after it was derived, so the score of the derived formula does not apply to it."
IN_ANY_UNITS = (
    "It holds in any consistent units, once the factors in the groups and in the scale, which only convert units, are "
    "set to 1."
)
DISCLAIMER = "An engineer must check this equation, its units and its range before it is used in design."

_MOST_ADDED_STEPS = 3
_ABOUT_HALF = (0.4, 0.6)
_SHARE = re.compile(r"governs in \d+% of the tests|\d+% of the result")
_KINDS = {
    "nominal": "It is the value before any resistance factor.",
    "characteristic": "It is {fractile} fractile, before any partial factor.",
    "design": "Its safety factors are included, at the values shown.",
}


def kind_statement(equation: EquationContent) -> str:
    """Return a statement of the result's safety margin, if any."""
    if limit := equation.origin.limit:
        return f"This is {'an' if limit == 'upper' else 'a'} {limit} limit of mechanics, for screening tests. Do not design with it."
    why_void = void_margin(equation)
    if equation.kind == "mean" and not why_void:
        return _mean_statement(equation)
    fractile = "an upper" if safe_side_of(equation) == "higher" else "a lower"
    margin = why_void or _changed_factors(equation) or _KINDS[equation.kind].format(fractile=fractile)
    if equation.kind == "design" and not why_void and (side := safe_side_of(equation)):
        margin += f" Its safe side is the {SIDES[side]}."
    return f"This is a {equation.kind} equation. {margin}"


def _mean_statement(equation: EquationContent) -> str:
    """Return the statement for a mean equation. It says where the tests lie only if that was measured for this formula."""
    opening = f"This is {'an edit of ' if equation.is_edited else ''}a mean equation. It has no safety margin"
    if equation.differs_from_record:
        return f"{opening}. {_estimated_bias(equation)}"
    share = _share_below(equation)
    if share is None:
        return f"{opening}."
    if _ABOUT_HALF[0] <= share <= _ABOUT_HALF[1]:
        return f"{opening}: about half of all tests fall below it."
    return f"{opening}: {share:.0%} of the tests fall below it."


def _share_below(equation: EquationContent) -> float | None:
    fit = equation.origin.fit
    if fit is None or fit.steps_sha256 is None:
        return None
    if fit.is_scored_edit:
        return fit.score.share_below if fit.score else None
    ratios = _held_out_ratios(equation)
    return float(np.mean(ratios < 1)) if len(ratios) else None


def _estimated_bias(equation: EquationContent) -> str:
    effect, ratios = edit_effect(equation), _held_out_ratios(equation)
    if effect is None or not len(ratios):
        return "Its bias is not known, so it may be far too high or too low."
    bias = np.exp(np.log(ratios).mean()) / effect
    return (
        f"Near its tests it gives about {effect:.2f} times the value as derived, so test / prediction is estimated at "
        f"{bias:.2f}."
    )


def _held_out_ratios(equation: EquationContent) -> np.ndarray:
    """Return test over prediction for the formula as it was derived, where a fold gave a number."""
    ratios = equation.origin.seen.held_out_ratios() if equation.origin.seen else np.zeros(0)
    return ratios[np.isfinite(ratios) & (ratios > 0)]


def _changed_factors(equation: EquationContent) -> str | None:
    changed = [
        f"{each.symbol} is {number_text(each.value)}, and not {number_text(each.design)}"
        for each in equation.parameters
        if equation.kind == "design" and each.design is not None and each.design != each.value
    ]
    return f"Its margin is not the design margin, because {'; '.join(changed)}." if changed else None


def safe_side_of(equation: EquationContent) -> SafeSide | None:
    """Return the safe side that the equation states, or else that of its result's kind."""
    if equation.safe_side:
        return equation.safe_side
    # In a file with no kinds, converting or calibrating has added steps after the one that names the result.
    is_extended = not equation.result.kind and (equation.origin.calibration or equation.origin.conversion_steps)
    last_steps = equation.steps[-_MOST_ADDED_STEPS - 1 :] if is_extended else ()
    named = (Quantity(symbol=step.symbol, description=step.description) for step in last_steps)
    if any(kind_of(each, is_result=True).safe_side == "higher" for each in named):
        return "higher"
    return kind_of(equation.result, is_result=True).safe_side


def void_margin(equation: EquationContent) -> str | None:
    """Return the reason why a calibrated equation does not have the margin that it was given; None if it does."""
    margin = equation.origin.calibration
    if margin is not None and margin.steps_sha256 not in (None, equation.steps_sha256):
        return "It was edited after it was calibrated, so its safety margin no longer holds."
    if margin is not None and safe_side_of(equation) not in (None, margin.safe_side):
        return f"It was calibrated as if a {margin.safe_side} value were safe, so its margin is on the wrong side."
    if margin is not None and _side_in_words(equation) not in (None, margin.safe_side):
        return f"It was calibrated as if a {margin.safe_side} value were safe, but its result's name says the opposite."
    return None


def _side_in_words(equation: EquationContent) -> SafeSide | None:
    """Return the safe side that the name of the tests' result implies.

    A file with no kinds may hold a side that was guessed from one word, and that name reveals a wrong guess.
    """
    seen = equation.origin.seen
    if equation.result.kind or seen is None or has_short_symbol(seen.result):
        return None
    return recognise(seen.result, is_result=True).safe_side


def header_with_unit(quantity: Quantity) -> str:
    """Return the quantity's header, with its unit if the header does not show one."""
    is_shown = not quantity.unit or split_header(quantity.header)[1]
    return quantity.header if is_shown else f"{quantity.header} ({quantity.unit})"


def title(equation: EquationContent) -> str:
    """Return the equation's name, or else a title made from its result."""
    return equation.name or f"Equation for {equation.result.header}"


def remarks(equation: EquationContent) -> list[str]:
    """Return the remarks that a reader needs besides the formulas and the symbols."""
    return [
        *rule_statements(equation),
        *source_notes(equation),
        *current_notes(equation),
        *idle_inputs_note(equation),
        DISCLAIMER,
    ]


def current_rules(equation: EquationContent) -> FuzzyRules:
    """Return the rules of a readable ANFIS. None are returned after an edit or a change of units makes them untrue."""
    fit = equation.origin.fit
    if fit is None or not fit.fuzzy_rules.words or equation.is_edited:
        return FuzzyRules()
    formulas = {each.symbol: as_text(each.formula) for each in equation.steps if isinstance(each, Step)}
    return fit.fuzzy_rules if formulas.items() >= fit.fuzzy_rules.formulas.items() else FuzzyRules()


def rule_statements(equation: EquationContent) -> list[str]:
    """Return the current rules, and then a sentence on how to read them."""
    rules = current_rules(equation)
    blend = f" {rules.shared} is the law that they share. Calculate with the equation, which blends them, and not with one rule."
    reading = f"The rules give the mean value, before any safety factor.{blend * bool(rules.sets)}"
    return [*rules.words, reading] if rules.words else []


def source_notes(equation: EquationContent) -> list[str]:
    """Return notes on the equation's standard, its status, and the credit for its tests."""
    keys = ("standard", "edition", "clause", "status", "credit")
    return [f"{key.capitalize()}: {equation.provenance[key]}" for key in keys if key in equation.provenance]


def idle_inputs_note(equation: EquationContent) -> list[str]:
    """Return a sentence on the variables that were tested but are not used, if there are any."""
    unused = [range_text(each) for each in equation.variables if each not in equation.inputs]
    return [f"Not in the equation, which still holds only for: {'; '.join(unused)}."] if unused else []


def current_notes(equation: EquationContent) -> list[str]:
    """Return the equation's notes, without those that belong to the formula before an edit."""
    fit = equation.origin.fit
    if fit is None or not equation.differs_from_record:
        return list(equation.notes)
    notes = [note for note in equation.notes if note != IN_ANY_UNITS]
    return [EDITED if fit.score and note.startswith(fit.score.opening) else note for note in notes]


def readable_record(equation: EquationContent) -> dict[str, Any]:
    """Return the provenance without what only a program can read: fingerprints, the region, and copies of equations."""
    hidden = {
        "seen",
        "fuzzy_rules",
        SCATTER,
        REGION,
        AS_DERIVED,
        PARENT_FILE,
        *(["score"] if equation.differs_from_record else []),
    }
    record = {key: value for key, value in equation.provenance.items() if key not in hidden}
    if isinstance(settings := record.get("settings"), dict):
        is_copy = {name: isinstance(value, dict) and "equation_file" in value for name, value in settings.items()}
        record["settings"] = {name: "an equation" if is_copy[name] else value for name, value in settings.items()}
    return record


def step_meaning(step: Step | Lookup, equation: EquationContent) -> str:
    """Return the step's description. After an edit, omit a mechanism's share, which holds only for the derived formula."""
    return without_share(step.description) if equation.is_edited else step.description


def share_text(shares: np.ndarray, is_least: bool) -> str:
    """Return a mechanism's description, from its share of the result in each test."""
    if is_least:
        return f"governs in {shares.mean():.0%} of the tests"
    return f"{shares.mean():.0%} of the result; from {shares.min():.0%} to {shares.max():.0%} in the tests"


def without_share(description: str) -> str:
    """Return the description without a mechanism's share, for a step whose constants have changed."""
    return "a mechanism" if _SHARE.match(description) else description


def parameter_meaning(parameter: Parameter) -> str:
    """Return the parameter's description, and a safety factor's design value if that is not the value in use."""
    is_pending = parameter.design is not None and parameter.design != parameter.value
    in_design = [f"{number_text(parameter.design or 0)} in design"] if is_pending else []
    return "; ".join(filter(None, [parameter.description, *in_design]))


def range_text(variable: Variable) -> str:
    """Return a variable's limits or levels with its header, for a sentence."""
    name = header_with_unit(variable)
    return limits_text(name, variable.range) or f"{name}: {_levels_text(variable)}"


def range_cell(variable: Variable, name: str) -> str:
    """Return a variable's limits around `name`, or its levels, for a table that shows the header and unit separately."""
    return limits_text(name, variable.range) or _levels_text(variable)


def _levels_text(variable: Variable) -> str:
    return ", ".join(variable.levels) or NO_RANGE


def readable_names(equation: EquationContent) -> dict[str, str]:
    """Return each ratio such as a/d as the user wrote it, by symbol. Any other name is shown as its symbol."""
    return ratio_names({variable.symbol: variable.header for variable in equation.variables})


def step_text(step: Step | Lookup, equation: EquationContent) -> str:
    """Return the right-hand side of a step."""
    if isinstance(step, Step):
        return as_text(step.formula, readable_names(equation))
    cases = [
        f"{level}: {number_text(value)}{f' ({ONE_STUDY})' if level in step.one_study else ''}"
        for level, value in step.table
    ]
    return f"by {step.by} {{{', '.join(cases)}}}"


def step_lines(equation: EquationContent) -> list[str]:
    """Return the equation as plain text: a line for each parameter, then one for each step."""
    return [
        *(
            f"{each.symbol} = {number_text(each.value)}  ({parameter_meaning(each)})".removesuffix("  ()")
            for each in equation.parameters
        ),
        *(f"{step.symbol} = {step_text(step, equation)}" for step in equation.steps),
    ]
