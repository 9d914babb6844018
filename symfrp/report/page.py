"""One self-contained HTML page. Users' text is escaped by the template, and figures are inert images."""

import base64
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup

from symfrp import __version__
from symfrp.algebra.latex import as_latex_lines
from symfrp.algebra.printers import as_javascript, as_text, number_text
from symfrp.equation import Equation, Lookup, Step, wording
from symfrp.equation.labels import latex_labels
from symfrp.export.tables import cell_text

_MOST_OPEN_STEPS = 8
_LINE_WIDTHS = {"wide": 58, "narrow": 27}


@dataclass(frozen=True)
class Section:
    heading: str
    text: Sequence[str] = ()
    table: pd.DataFrame | None = None
    figures: Mapping[str, str] = field(default_factory=dict)
    """Captions, by the figure's name."""
    code: str = ""
    is_folded: bool = False
    """Whether the reader must open it."""


def render_page(
    title: str,
    answer: Sequence[Section],
    details: Sequence[Section],
    figures: Mapping[str, bytes],
    equation: Equation | None = None,
    example: Mapping[str, Any] | None = None,
) -> str:
    """The equation comes first, then `answer`, a calculator that starts at `example`, and `details`."""
    environment = Environment(
        loader=PackageLoader("symfrp.report", "templates"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"cell": cell_text, "number": number_text}
    return environment.get_template("page.html").render(
        title=title,
        version=__version__,
        answer=answer,
        details=details,
        images={name: base64.b64encode(svg).decode() for name, svg in figures.items()},
        equation=equation and _describe(equation, example or {}),
    )


def _mathml(latex: str) -> Markup:
    # Safe as markup: the LaTeX holds only numbers, operators and labels of plain mathematics.
    return Markup(
        convert(latex.replace("<", r"\lt ").replace(">", r"\gt "), display="inline").replace(
            "<math ", '<math displaystyle="true" '
        )
    )


def _describe(equation: Equation, example: Mapping[str, Any]) -> dict[str, Any]:
    labels, formulas = latex_labels(equation), [step for step in equation.steps if isinstance(step, Step)]

    def typeset(step: Step, width: float) -> list[Markup]:
        first, *rest = as_latex_lines(step.formula, labels, width)
        return [_mathml(line) for line in (f"{labels[step.symbol]} = {first}", *rest)]

    names = {symbol: f"v.{symbol}_" for symbol in labels}
    lines = [f"{names[each.symbol]} = {float(each.value)!r};" for each in equation.parameters]
    for step in equation.steps:
        value = (
            f"[{', '.join(repr(dict(step.table)[level]) for level in _levels(equation, step))}][{names[step.by]}]"
            if isinstance(step, Lookup)
            else as_javascript(step.formula, names)
        )
        lines.append(f"{names[step.symbol]} = finite({value});")
    scope = ", ".join(as_javascript(each, names) for each in equation.scope)
    return {
        "whole": equation,
        "kind": wording.kind_statement(equation),
        "steps": {screen: [typeset(each, width) for each in formulas] for screen, width in _LINE_WIDTHS.items()},
        "is_long": len(formulas) > _MOST_OPEN_STEPS,
        "labels": {symbol: _mathml(label) for symbol, label in labels.items()},
        "ranges": {each.symbol: wording.range_text(each) for each in equation.inputs},
        "limits": {each.symbol: [end if math.isfinite(end) else "" for end in each.range] for each in equation.inputs},
        "captions": {each.symbol: wording.header_with_unit(each) for each in (equation.result, *equation.inputs)},
        "meanings": {each.symbol: wording.parameter_meaning(each) for each in equation.parameters},
        "lookups": [step for step in equation.steps if isinstance(step, Lookup)],
        "scope": [as_text(each, wording.readable_names(equation)) for each in equation.scope],
        "remarks": wording.remarks(equation),
        "example": example,
        "script": Markup("\n  ".join([*lines, f"return [{names[equation.result.symbol]}, [{scope}]];"])),
    }


def _levels(equation: Equation, lookup: Lookup) -> tuple[str, ...]:
    return next(each.levels for each in equation.variables if each.symbol == lookup.by)
