"""An equation's table of symbols: the same rows for the terminal, the page, LaTeX and the workbook."""

from typing import Literal, NamedTuple

from symfrp.algebra.printers import number_text
from symfrp.equation.model import Equation
from symfrp.equation.parts import Symbol
from symfrp.equation.wording import parameter_meaning, range_text, readable_names


class SymbolRow(NamedTuple):
    """One symbol, in plain text. A medium that typesets takes its label and its numbers from `part`."""

    part: Symbol
    role: Literal["result", "input", "parameter", "step"]
    name: str
    """As formulas print it: (a/d)."""
    column: str
    """Its header in a table of tests; empty for a parameter or a step."""
    meaning: str
    unit: str
    limits: str
    """An input's valid range, or a parameter's value."""


def symbol_table(equation: Equation) -> list[SymbolRow]:
    """The result, the inputs, the parameters, and each step that has a meaning or a unit of its own."""
    result, names = equation.result, readable_names(equation)
    inputs = [
        SymbolRow(v, "input", names.get(v.symbol, v.symbol), v.header, v.description, v.unit, range_text(v))
        for v in equation.inputs
    ]
    parameters = [
        SymbolRow(p, "parameter", p.symbol, "", parameter_meaning(p), p.unit, f"= {number_text(p.value)}")
        for p in equation.parameters
    ]
    steps = [
        SymbolRow(step, "step", step.symbol, "", step.description, step.unit, "")
        for step in equation.steps[:-1]
        if step.description or step.unit
    ]
    first = SymbolRow(result, "result", result.symbol, result.header, result.description, result.unit, "the result")
    return [first, *inputs, *parameters, *steps]
