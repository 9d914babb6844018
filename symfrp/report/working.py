"""A worked example: each step as its formula with the numbers put in, and then its value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symfrp.algebra.expression import Expr, Name, Number, substitute
from symfrp.algebra.latex import as_latex_lines, as_narrow_lines, number_latex
from symfrp.algebra.printers import as_text, number_text
from symfrp.equation import Lookup
from symfrp.equation.labels import latex_labels
from symfrp.equation.shown import as_shown
from symfrp.report.document import Working

FIGURES = 4


class _Line(NamedTuple):
    symbol: str
    formula: Expr | None
    """The formula with its numbers; None if there is nothing to calculate."""
    value: float
    remark: str
    """The unit, or the level that was looked up."""


def shown_value(value: float) -> str:
    """Format a value to four significant figures, with a power of ten only if it is very large or small."""
    return number_text(float(f"{value:.{FIGURES}g}"))


def working_as_text(block: Working) -> list[str]:
    """Return a line for each step."""
    return [
        " = ".join([symbol, *([as_text(formula)] if formula else []), f"{number_text(value)} {remark}".strip()])
        for symbol, formula, value, remark in _lines(block)
    ]


def working_as_latex(block: Working, line_width: float) -> list[tuple[list[str], str]]:
    """Return each step's lines of mathematics, and a remark in plain text."""
    labels, steps = latex_labels(block.equation), []
    for symbol, formula, value, remark in _lines(block):
        lines = as_latex_lines(formula, {}, line_width) if formula else [""]
        lines[-1] = " = ".join(filter(None, [lines[-1], number_latex(value)]))
        first, *rest = lines
        steps.append(([f"{labels[symbol]} = {first}", *rest], remark))
    return steps


def working_in_narrow_lines(block: Working, line_widths: Sequence[float]) -> list[tuple[list[list[str]], str]]:
    """Return each step's lines of mathematics at each of these widths of a screen, and a remark in plain text."""
    labels, steps = latex_labels(block.equation), []
    for symbol, formula, value, remark in _lines(block):
        ending = number_latex(value), len(f"{number_text(value)} {remark}")
        layouts = [as_narrow_lines(formula, {}, width, ending) if formula else [ending[0]] for width in line_widths]
        steps.append(([[f"{labels[symbol]} = {first}", *rest] for first, *rest in layouts], remark))
    return steps


def _lines(block: Working) -> Iterator[_Line]:
    """Yield a line for each step. An input keeps its digits; a step's value is shown and reused to four figures."""
    equation, values = as_shown(block.equation).equation, block.values
    numbers = {each.symbol: Number(values[each.symbol]) for each in equation.inputs if not each.levels}
    numbers |= {each.symbol: Number(each.value) for each in equation.parameters}
    for step in equation.steps:
        value = float(f"{values[step.symbol]:.{FIGURES}g}")
        unit = equation.result.unit if step.symbol == equation.result.symbol else step.unit
        if block.only is not None and step.symbol not in block.only:
            pass
        elif isinstance(step, Lookup):
            yield _Line(step.symbol, None, value, f"for {values[step.by]}")
        else:
            formula = None if isinstance(step.formula, Number | Name) else substitute(step.formula, numbers)
            yield _Line(step.symbol, formula, value, "" if unit == "-" else unit)
        numbers[step.symbol] = Number(value)
