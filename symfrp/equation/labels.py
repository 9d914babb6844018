"""An equation's symbols and steps as LaTeX mathematics."""

from symfrp.algebra.latex import as_latex_lines, number_latex
from symfrp.algebra.latex_text import label_for
from symfrp.columns import split_header
from symfrp.equation.content import EquationContent
from symfrp.equation.parts import Quantity, Step


def latex_labels(equation: EquationContent) -> dict[str, str]:
    """A distinct piece of mathematics for every symbol."""
    labels: dict[str, str] = {}
    for part in (equation.result, *equation.variables, *equation.parameters, *equation.steps[:-1]):
        name = split_header(part.header)[0] if isinstance(part, Quantity) else part.symbol
        given = part.label or (equation.steps[-1].label if part is equation.result else "")
        verbatim = "\\mathtt{" + part.symbol.replace("_", r"\_") + "}"
        choices = (given, label_for(name), label_for(part.symbol), verbatim)
        labels[part.symbol] = next(label for label in choices if label and label not in labels.values())
    return labels


def step_latex(step: Step, labels: dict[str, str], line_width: float) -> list[str]:
    """The step as `symbol = formula`, in lines of about so many characters."""
    first, *rest = as_latex_lines(step.formula, labels, line_width)
    return [f"{labels[step.symbol]} = {first}", *rest]


def as_display_math(equation: EquationContent) -> str:
    """For a notebook."""
    labels = latex_labels(equation)
    rows = [f"{labels[each.symbol]} &= {number_latex(each.value)}" for each in equation.parameters]
    for step in equation.steps:
        if isinstance(step, Step):
            rows.append(f"{labels[step.symbol]} &= " + r" \\ &\quad ".join(as_latex_lines(step.formula, labels)))
        else:
            cases = (rf"{number_latex(value)}\ \text{{({_plain(level)})}}" for level, value in step.table)
            rows.append(f"{labels[step.symbol]} &= " + r",\ ".join(cases))
    rows.append(rf"&\text{{({equation.kind} equation)}}")
    return r"$$\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}$$"


def _plain(level: str) -> str:
    return "".join(letter if letter.isalnum() or letter in " .-+/" else "?" for letter in level)
