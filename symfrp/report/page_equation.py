"""What the page's template needs to typeset an equation, and to evaluate it in the browser."""

import math
from typing import Any

from latex2mathml.converter import convert
from markupsafe import Markup

from symfrp.algebra.printers import as_javascript
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.geometry import size_limits
from symfrp.equation.labels import latex_labels, step_latex
from symfrp.equation.shown import as_shown
from symfrp.equation.symbols import measured_steps, symbol_table
from symfrp.equation.tolerance import checked_ends
from symfrp.equation.wording import header_with_unit
from symfrp.report.changes import changes_in_narrow_lines
from symfrp.report.document import Changes, Text, Working
from symfrp.report.working import working_in_narrow_lines

_MOST_OPEN_STEPS, _MOST_OPEN_NODES = 8, 100
_LINE_WIDTHS = {"fit-wide": 66, "fit-medium": 47, "fit-narrow": 34, "fit-least": 24}
"""Line widths in characters, by the class that page.css shows at each width of the formula's box."""

Layouts = dict[str, list[Markup]]
"""A step's lines as MathML, by the classes of the widths that give these line breaks."""


def formula_parts(equation: Equation) -> dict[str, Any]:
    """Return the equation's symbols, and its steps as MathML, broken into lines for each width of their box."""
    equation = as_shown(equation).equation
    labels = latex_labels(equation)
    formulas = [step for step in equation.steps if isinstance(step, Step)]
    rows = [row for row in symbol_table(equation) if row.role != "step"]

    return {
        "steps": [_layouts([step_latex(each, labels, width) for width in _LINE_WIDTHS.values()]) for each in formulas],
        "is_long": len(formulas) > _MOST_OPEN_STEPS and equation.size > _MOST_OPEN_NODES,
        "labels": {symbol: _mathml(label) for symbol, label in labels.items()},
        "symbols": rows + measured_steps(equation),
        "ranges": {row.part.symbol: _mathml(latex) for row in rows if (latex := row.range_latex(labels))},
        "lookups": [step for step in equation.steps if isinstance(step, Lookup)],
    }


def sentence_parts(block: Text) -> list[tuple[str, Markup]]:
    """Return each stretch of a paragraph's words, and the MathML that follows it."""
    return [(words, _mathml(latex) if latex else Markup()) for words, latex in block.typeset]


def working_parts(block: Working) -> list[tuple[Layouts, str]]:
    """Return each step's lines as MathML, and its remark."""
    return [(_layouts(lines), remark) for lines, remark in working_in_narrow_lines(block, list(_LINE_WIDTHS.values()))]


def changes_parts(block: Changes) -> list[tuple[Layouts, str]]:
    """Return each changed step's lines as MathML, and whether it is deleted or inserted."""
    return [(_layouts(lines), remark) for lines, remark in changes_in_narrow_lines(block, list(_LINE_WIDTHS.values()))]


def calculator_parts(equation: Equation) -> dict[str, Any]:
    """Return the fields of the calculator's form, and the body of a JavaScript function of their values."""
    names = {symbol: f"v.{symbol}_" for symbol in latex_labels(equation)}
    lines = [f"{names[each.symbol]} = {float(each.value)!r};" for each in equation.parameters]
    for step in equation.steps:
        value = _looked_up(equation, step, names) if isinstance(step, Lookup) else as_javascript(step.formula, names)
        lines.append(f"{names[step.symbol]} = finite({value});")
    scope = ", ".join(as_javascript(each, names) for each in equation.checked_scope)
    limits = size_limits(equation)
    sizes = ", ".join(as_javascript(each.condition, names) for each in limits)
    return {
        "impossible": [f"{each.flag[0].upper()}{each.flag[1:]}." for each in limits],
        "limits": {
            each.symbol: [end if math.isfinite(end) else "" for end in checked_ends(each.range)]
            for each in equation.inputs
        },
        "captions": {each.symbol: header_with_unit(each) for each in (equation.result, *equation.inputs)},
        "script": Markup("\n  ".join([*lines, f"return [{names[equation.result.symbol]}, [{scope}], [{sizes}]];"])),
    }


def _layouts(lines_by_width: list[list[str]]) -> Layouts:
    """Typeset each distinct way of breaking a step once."""
    classes: dict[tuple[str, ...], list[str]] = {}
    for name, lines in zip(_LINE_WIDTHS, lines_by_width, strict=True):
        classes.setdefault(tuple(lines), []).append(name)
    return {" ".join(names): list(map(_mathml, lines)) for lines, names in classes.items()}


def _mathml(latex: str) -> Markup:
    # Safe as markup: the LaTeX holds only numbers, operators and labels of plain mathematics.
    mathml = convert(latex.replace("<", r"\lt ").replace(">", r"\gt "), display="inline")
    return Markup(mathml.replace("<math ", '<math displaystyle="true" '))


def _looked_up(equation: Equation, lookup: Lookup, names: dict[str, str]) -> str:
    """Return JavaScript for a lookup. The form gives a category as the position of its level."""
    levels = next(each.levels for each in equation.variables if each.symbol == lookup.by)
    values = ", ".join(repr(dict(lookup.table)[level]) for level in levels)
    return f"[{values}][{names[lookup.by]}]"
