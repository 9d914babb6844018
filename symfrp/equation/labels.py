"""An equation's symbols and steps as LaTeX mathematics."""

from symfrp.algebra.latex import as_latex_lines, as_narrow_lines, number_latex
from symfrp.algebra.latex_text import label_for
from symfrp.columns import split_header
from symfrp.equation.content import EquationContent
from symfrp.equation.kinds import kind_of
from symfrp.equation.parts import Lookup, Quantity, Step, Symbol


def latex_labels(equation: EquationContent) -> dict[str, str]:
    """Return a distinct LaTeX label for every symbol."""
    parts = (equation.result, *equation.variables, *equation.parameters, *equation.steps[:-1])
    own = {part.symbol: part.label or label_for(_name(part)) or "" for part in parts}
    own[equation.result.symbol] = equation.result.label or equation.steps[-1].label or own[equation.result.symbol]
    in_use = {_as_it_looks(label) for label in own.values()}
    labels: dict[str, str] = {}
    for part in parts:
        usual = _usual_label(part, own[part.symbol], part is equation.result)
        verbatim = "\\mathtt{" + part.symbol.replace("_", r"\_") + "}"
        first = usual if _as_it_looks(usual) not in in_use else ""
        # A step that converts a column has the column's name, so its unit becomes a subscript.
        with_unit = label_for(f"{part.symbol} {part.unit}") if part.unit.isalnum() else None
        choices = (first, own[part.symbol], label_for(_name(part)), label_for(part.symbol), with_unit, verbatim)
        labels[part.symbol] = next(label for label in choices if label and label not in labels.values())
    return labels


def _name(part: Symbol) -> str:
    return split_header(part.header)[0] if isinstance(part, Quantity) else part.symbol


def _usual_label(part: Symbol, own: str, is_result: bool) -> str:
    """Return the glossary's symbol, for a column whose own name would be printed as upright text."""
    is_text = not own or own.startswith("\\mathrm")
    return kind_of(part, is_result).typeset if isinstance(part, Quantity) and is_text and not part.label else ""


def _as_it_looks(label: str) -> str:
    return label.replace("{", "").replace("}", "")


def step_latex(step: Step, labels: dict[str, str], line_width: float) -> list[str]:
    """Write the step as `symbol = formula` for a screen, in lines of about `line_width` characters."""
    first, *rest = as_narrow_lines(step.formula, labels, line_width)
    return [f"{labels[step.symbol]} = {first}", *rest]


def lookup_latex(lookup: Lookup) -> str:
    """Write a table's values on one line, each with its level."""
    return r",\ ".join(rf"{number_latex(value)}\ \text{{({_plain(level)})}}" for level, value in lookup.table)


def as_display_math(equation: EquationContent) -> str:
    """Return the equation as LaTeX display mathematics, for a notebook."""
    labels = latex_labels(equation)
    rows = [f"{labels[each.symbol]} &= {number_latex(each.value)}" for each in equation.parameters]
    for step in equation.steps:
        if isinstance(step, Step):
            rows.append(f"{labels[step.symbol]} &= " + r" \\ &\quad ".join(as_latex_lines(step.formula, labels)))
        else:
            rows.append(f"{labels[step.symbol]} &= {lookup_latex(step)}")
    rows.append(rf"&\text{{({equation.kind} equation)}}")
    return r"$$\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}$$"


def _plain(level: str) -> str:
    return "".join(letter if letter.isalnum() or letter in " .-+/" else "?" for letter in level)
