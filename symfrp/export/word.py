"""An Equation as a Word file: its steps as editable equations, its tables of factors, and its symbols."""

import math
from itertools import zip_longest
from typing import TYPE_CHECKING

from symfrp.algebra.latex import as_latex_lines
from symfrp.algebra.printers import number_text
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.labels import latex_labels
from symfrp.equation.shown import as_shown
from symfrp.equation.symbols import CLAUSE_HEADS, SymbolRow, scope_typeset, symbol_table
from symfrp.equation.wording import ONE_STUDY, kind_statement, remarks, step_meaning, title
from symfrp.export.layout import EquationNumber, Math, Row
from symfrp.files import PathLike

if TYPE_CHECKING:
    from symfrp.export.word_file import WordFile

LINE_WIDTH = 40
"""About as many characters of mathematics as fit beside a step's meaning."""
_HEADS = ("Symbol", "Meaning, or column", "Unit", "Valid range")
_STEP_WIDTHS = (10.0, 5.9, 1.1)
_SYMBOL_WIDTHS = (2.2, 7.6, 1.7, 5.5)
_HALF_WIDTHS = (1.3, 2.7, 1.2, 3.3)
_MOST_IN_ONE_LIST, _SHORT_SYMBOL, _SHORT_RANGE = 9, 7, 14


def to_word(equation: Equation, path: PathLike) -> None:
    """Write a Word file, whose equations can be edited there and pasted into a paper.

    Parameters
    ----------
    equation : Equation
        The equation. Its steps, symbols, units, ranges, kind and notes are all written.
    path : str or path
        The file to write, ending in .docx.

    Examples
    --------
    >>> import tempfile
    >>> from symfrp import Equation
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     to_word(Equation.load("csa-s806-12-shear"), f"{folder}/shear.docx")
    """
    from symfrp.export.word_file import WordFile  # python-docx is slow to import

    file = WordFile(title(equation))
    file.paragraph(kind_statement(equation), "Statement")
    add_equation(file, equation)
    if scope := scope_typeset(as_shown(equation).equation):
        file.sentence(scope)
    for remark in remarks(equation):
        file.paragraph(remark, "Note")
    file.save(path)


def add_equation(file: "WordFile", equation: Equation, is_clause_text: bool = False) -> None:
    """Add the equation's numbered steps with their meanings and units, its tables of factors and its other symbols."""
    equation, rounding = as_shown(equation)
    labels, steps = latex_labels(equation), [each for each in equation.steps if isinstance(each, Step)]
    rows: list[Row] = [[_formula(step, labels), _meaning(step, equation), EquationNumber()] for step in steps]
    if rows:
        file.table(None, rows, (False, False, True), _STEP_WIDTHS)
    for lookup in (each for each in equation.steps if isinstance(each, Lookup)):
        header = next(each.header for each in equation.variables if each.symbol == lookup.by)
        levels: list[Row] = [
            [level, number_text(value), ONE_STUDY if level in lookup.one_study else ""] for level, value in lookup.table
        ]
        file.table([header, Math([labels[lookup.symbol]]), ""], levels)
    if is_clause_text:
        file.paragraph("where").paragraph_format.keep_with_next = True
    _add_symbols(file, equation, is_clause_text)
    for remark in rounding:
        file.paragraph(remark, "Note")


def _add_symbols(file: "WordFile", equation: Equation, is_clause_text: bool) -> None:
    """Add the table of symbols. Many short symbols go in two halves side by side, so that a long clause fits a page."""
    labels, listed = latex_labels(equation), [row for row in symbol_table(equation) if row.role != "step"]
    is_long = len(listed) > _MOST_IN_ONE_LIST and not is_clause_text
    is_halved = is_long and all(len(row.part.symbol) <= _SHORT_SYMBOL for row in listed)
    rows: list[Row] = [
        [Math([labels[row.part.symbol]]), row.meaning or row.column, row.unit or "-", _limits(row, labels, is_halved)]
        for row in listed
    ]
    if not is_halved:
        file.table([*(CLAUSE_HEADS if is_clause_text else _HEADS)], rows, widths=_SYMBOL_WIDTHS)
        return
    half = math.ceil(len(rows) / 2)
    pairs: list[Row] = [[*left, *right] for left, right in zip_longest(rows[:half], rows[half:], fillvalue=[""] * 4)]
    file.table(["Symbol", "Meaning", *_HEADS[2:]] * 2, pairs, widths=_HALF_WIDTHS * 2)


def _formula(step: Step, labels: dict[str, str]) -> Math:
    first, *rest = as_latex_lines(step.formula, labels, LINE_WIDTH, is_low=True)
    return Math([f"{labels[step.symbol]} = {first}", *rest])


def _limits(row: SymbolRow, labels: dict[str, str], is_narrow: bool) -> str | Math:
    """Return a row's limits. Mathematics does not wrap, so a narrow column breaks a long range before its upper end."""
    latex = row.range_latex(labels)
    start, sign, end = latex.rpartition(r" \le ")
    if is_narrow and sign and len(row.limits) > _SHORT_RANGE:
        return Math([f"{start}{sign}{{}}", end])
    return Math([latex]) if latex else row.limits


def _meaning(step: Step, equation: Equation) -> str:
    is_last = step.symbol == equation.result.symbol
    unit, meaning = (
        (equation.result.unit, equation.result.description) if is_last else (step.unit, step_meaning(step, equation))
    )
    return "; ".join(each for each in (unit, meaning) if each not in ("", "-"))
