"""An Equation as LaTeX: its steps, its tables of factors, and a table of symbols, units and ranges."""

import re
from collections.abc import Sequence

from symfrp.algebra.latex import as_latex_lines, number_latex
from symfrp.algebra.latex_text import escape
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.labels import latex_labels
from symfrp.equation.parts import Parameter
from symfrp.equation.shown import as_shown
from symfrp.equation.symbols import CLAUSE_HEADS, SentencePart, SymbolRow, scope_typeset, symbol_table
from symfrp.equation.wording import ONE_STUDY, kind_statement, remarks, title
from symfrp.files import PathLike, write_atomically

_HEADS = ("Symbol", "Meaning", "Unit", "Valid range")
PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,margin=20mm]{geometry}
\usepackage{amsmath,array,longtable}
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
"""


def to_latex(equation: Equation, path: PathLike | None = None, *, standalone: bool = True) -> str:
    """Return the equation as a LaTeX document, and write it to `path` if one is given.

    Parameters
    ----------
    equation : Equation
        The equation. Its steps, symbols and notes are all typeset.
    path : str or path, optional
        The file to write.
    standalone : bool
        If False, return only the body, which needs the packages amsmath, array and longtable.

    Examples
    --------
    >>> from symfrp import Equation
    >>> clause = Equation.load("csa-s806-12-shear")
    >>> "Valid range" in to_latex(clause)
    True
    """
    parts = [escape(kind_statement(equation)), steps_and_symbols(equation)]
    parts.append(sentence(scope_typeset(as_shown(equation).equation)))
    parts += map(escape, remarks(equation))
    text = "\n\n".join(filter(None, parts)) + "\n"
    if standalone:
        text = as_document(title(equation), text)
    if path is not None:
        write_atomically(path, text)
    return text


def steps_and_symbols(equation: Equation, is_clause_text: bool = False) -> str:
    """Return the equation's numbered steps, table of symbols and tables of factors as LaTeX."""
    equation, rounding = as_shown(equation)
    labels = latex_labels(equation)
    factors = [_factor_table(step, equation, labels) for step in equation.steps if isinstance(step, Lookup)]
    symbols = _symbol_table(equation, labels, CLAUSE_HEADS if is_clause_text else _HEADS)
    parts = [_steps(equation, labels), "where" * is_clause_text, symbols, *factors, *rounding]
    return "\n\n".join(filter(None, parts))


def as_document(heading: str, body: str, preamble: str = "") -> str:
    """Return a document that pdflatex compiles, from a heading in plain text and a body that is already LaTeX."""
    return f"{PREAMBLE}{preamble}\\begin{{document}}\n\\section*{{{escape(heading)}}}\n\n{body}\\end{{document}}\n"


def sentence(pieces: Sequence[SentencePart]) -> str:
    """Typeset words and mathematics in one paragraph."""
    return "".join(
        " " * words.startswith(" ") + escape(words) + " " * words.endswith(" ") + (f"${latex}$" if latex else "")
        for words, latex in pieces
    )


def _steps(equation: Equation, labels: dict[str, str]) -> str:
    rows = []
    for step in equation.steps:
        if isinstance(step, Step):
            lines = " \\notag \\\\\n    &\\quad ".join(as_latex_lines(step.formula, labels))
            rows.append(f"  {labels[step.symbol]} &= {lines}")
    return "\\begin{align}\n" + " \\\\\n".join(rows) + "\n\\end{align}" if rows else ""


def _symbol_table(equation: Equation, labels: dict[str, str], heads: Sequence[str]) -> str:
    rows = [
        [f"${labels[row.part.symbol]}$", escape(row.meaning or row.column), _unit(row.unit), _limits(row, labels)]
        for row in symbol_table(equation)
    ]
    columns = r"l>{\raggedright\arraybackslash}p{60mm}l>{\raggedright\arraybackslash}p{45mm}"
    return table(list(heads), rows, columns)


def _limits(row: SymbolRow, labels: dict[str, str]) -> str:
    """Return the row's limits, with their numbers typeset."""
    if isinstance(row.part, Parameter):
        return f"$= {number_latex(row.part.value)}$"
    if limits := row.range_latex(labels):
        return f"${limits}$"
    return escape(row.limits)


def _unit(unit: str) -> str:
    return re.sub(r"\\textasciicircum\{\}(-?\d+)", r"$^{\1}$", escape(unit)) or "--"


def _factor_table(lookup: Lookup, equation: Equation, labels: dict[str, str]) -> str:
    header = next(each.header for each in equation.variables if each.symbol == lookup.by)
    rows = [
        [escape(level), f"${number_latex(value)}$", ONE_STUDY if level in lookup.one_study else ""]
        for level, value in lookup.table
    ]
    return table([escape(header), f"${labels[lookup.symbol]}$", ""], rows, columns="lrl")


def table(heads: list[str], rows: list[list[str]], columns: str, caption: str = "") -> str:
    """Return a table from cells that are already LaTeX. Only a table with a caption is numbered."""
    head, *lines = (f"  {' & '.join(row)} \\\\" for row in (heads, *rows))
    opening = [f"\\begin{{longtable}}{{{columns}}}", *([f"\\caption{{{caption}}} \\\\*"] if caption else [])]
    closing = [r"\end{longtable}", *([] if caption else [r"\addtocounter{table}{-1}"])]
    return "\n".join([*opening, r"\hline", f"{head}*", r"\hline", *lines, r"\hline", *closing])
