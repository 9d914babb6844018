"""An equation in words: what the terminal and every export say about it."""

import re
from itertools import islice
from typing import Any

import numpy as np

from symfrp.algebra.naming import ratio_names
from symfrp.algebra.printers import as_text, number_text
from symfrp.columns import split_header
from symfrp.equation.content import EquationContent
from symfrp.equation.limits import NO_RANGE, limits_text
from symfrp.equation.origin import AS_DERIVED, REGION, SafeSide
from symfrp.equation.parts import Lookup, Parameter, Quantity, Step, Variable
from symfrp.equation.safe_side import plain_safe_side

ONE_STUDY = "rests on one study"
EDITED = "The formula was edited after it was derived, and has no score on unseen studies."
DISCLAIMER = "An engineer must check this equation, its units and its range before it is used in design."

_MOST_ADDED_STEPS = 3
_SHARE = re.compile(r"governs in \d+% of the tests|\d+% of the result")
_KINDS = {
    "mean": "It has no safety margin: about half of all tests fall below it.",
    "nominal": "It is the value before any resistance factor.",
    "characteristic": "It is {fractile} fractile, before any partial factor.",
    "design": "Its safety factors are included, at the values shown.",
}


def kind_statement(equation: EquationContent) -> str:
    """What margin the result has, if any."""
    fractile = "an upper" if safe_side_of(equation) == "higher" else "a lower"
    margin = void_margin(equation) or _KINDS[equation.kind].format(fractile=fractile)
    return f"This is a {equation.kind} equation. {margin}"


def safe_side_of(equation: EquationContent) -> SafeSide | None:
    """As the equation states it, or else as its result's name and unit make plain."""
    last_steps = (Quantity(symbol=step.symbol, description=step.description) for step in reversed(equation.steps))
    # Converting or calibrating adds steps after the one that names the result.
    is_extended = bool(equation.origin.calibration or equation.origin.conversion_steps)
    named = [plain_safe_side(each) for each in islice(last_steps, _MOST_ADDED_STEPS + 1)] if is_extended else []
    return equation.safe_side or ("higher" if "higher" in named else plain_safe_side(equation.result))


def void_margin(equation: EquationContent) -> str | None:
    """Why a calibrated equation does not have the margin that it was given; None if it does."""
    margin = equation.origin.calibration
    if margin is not None and margin.steps_sha256 not in (None, equation.steps_sha256):
        return "It was edited after it was calibrated, so its safety margin no longer holds."
    if margin is not None and safe_side_of(equation) not in (None, margin.safe_side):
        return f"It was calibrated as if a {margin.safe_side} value were safe, so its margin is on the wrong side."
    return None


def header_with_unit(quantity: Quantity) -> str:
    """Its header, with its unit if the header does not show one."""
    is_shown = not quantity.unit or split_header(quantity.header)[1]
    return quantity.header if is_shown else f"{quantity.header} ({quantity.unit})"


def title(equation: EquationContent) -> str:
    """Its name, or failing that, one made from its result."""
    return equation.name or f"Equation for {equation.result.header}"


def remarks(equation: EquationContent) -> list[str]:
    """What a reader must know besides the formulas and the symbols."""
    return [*source_notes(equation), *current_notes(equation), *idle_inputs_note(equation), DISCLAIMER]


def source_notes(equation: EquationContent) -> list[str]:
    """Its standard, its status, and the credit for its tests."""
    keys = ("standard", "edition", "clause", "status", "credit")
    return [f"{key.capitalize()}: {equation.provenance[key]}" for key in keys if key in equation.provenance]


def idle_inputs_note(equation: EquationContent) -> list[str]:
    """A sentence on the variables that were tested but are not used, if there are any."""
    unused = [range_text(each) for each in equation.variables if each not in equation.inputs]
    return [f"Not in the equation, which still holds only for: {'; '.join(unused)}."] if unused else []


def current_notes(equation: EquationContent) -> list[str]:
    """Its notes, without a score that belongs to the formula before an edit."""
    fit = equation.origin.fit
    if fit is None or fit.score is None or not equation.is_edited:
        return list(equation.notes)
    return [EDITED if note.startswith(fit.score.opening) else note for note in equation.notes]


def readable_record(equation: EquationContent) -> dict[str, Any]:
    """Its provenance without what only a program can read: fingerprints, the region, and copies of equations."""
    record = {key: value for key, value in equation.provenance.items() if key not in ("seen", REGION, AS_DERIVED)}
    if isinstance(settings := record.get("settings"), dict):
        is_copy = {name: isinstance(value, dict) and "equation_file" in value for name, value in settings.items()}
        record["settings"] = {name: "an equation" if is_copy[name] else value for name, value in settings.items()}
    return record


def step_meaning(step: Step | Lookup, equation: EquationContent) -> str:
    """Its description; but a mechanism's share is that of the formula as it was derived."""
    return without_share(step.description) if equation.is_edited else step.description


def share_text(shares: np.ndarray, is_least: bool) -> str:
    """A mechanism's description, from its share of the result in each test."""
    if is_least:
        return f"governs in {shares.mean():.0%} of the tests"
    return f"{shares.mean():.0%} of the result; from {shares.min():.0%} to {shares.max():.0%} in the tests"


def without_share(description: str) -> str:
    """For a step whose constants have changed."""
    return "a mechanism" if _SHARE.match(description) else description


def parameter_meaning(parameter: Parameter) -> str:
    """Its description, and a safety factor's design value if that is not the value in use."""
    is_pending = parameter.design is not None and parameter.design != parameter.value
    in_design = [f"{number_text(parameter.design or 0)} in design"] if is_pending else []
    return "; ".join(filter(None, [parameter.description, *in_design]))


def range_text(variable: Variable) -> str:
    """A variable's limits or levels under its header, for a sentence."""
    name = header_with_unit(variable)
    return limits_text(name, variable.range) or f"{name}: {_levels_text(variable)}"


def range_cell(variable: Variable, name: str) -> str:
    """A variable's limits about `name`, or its levels, for a table that has the header and unit beside them."""
    return limits_text(name, variable.range) or _levels_text(variable)


def _levels_text(variable: Variable) -> str:
    return ", ".join(variable.levels) or NO_RANGE


def readable_names(equation: EquationContent) -> dict[str, str]:
    """A ratio such as a/d is shown as the user wrote it; any other name as its symbol."""
    return ratio_names({variable.symbol: variable.header for variable in equation.variables})


def step_text(step: Step | Lookup, equation: EquationContent) -> str:
    """The right-hand side of a step."""
    if isinstance(step, Step):
        return as_text(step.formula, readable_names(equation))
    cases = [
        f"{level}: {number_text(value)}{f' ({ONE_STUDY})' if level in step.one_study else ''}"
        for level, value in step.table
    ]
    return f"by {step.by} {{{', '.join(cases)}}}"


def step_lines(equation: EquationContent) -> list[str]:
    """The equation as plain text: a line for each parameter, then one for each step."""
    return [
        *(
            f"{each.symbol} = {number_text(each.value)}  ({parameter_meaning(each)})".removesuffix("  ()")
            for each in equation.parameters
        ),
        *(f"{step.symbol} = {step_text(step, equation)}" for step in equation.steps),
    ]
