"""An equation's table of symbols: the same rows for the terminal, the page, LaTeX and the workbook."""

from typing import Literal, NamedTuple

from symfrp.algebra.expression import Call, Expr, Name, Number, names_in
from symfrp.algebra.latex import as_latex
from symfrp.algebra.printers import as_text, number_text
from symfrp.equation.kinds import meaning_of
from symfrp.equation.labels import latex_labels
from symfrp.equation.limits import limits_latex
from symfrp.equation.model import Equation
from symfrp.equation.parts import Symbol, Variable
from symfrp.equation.wording import parameter_meaning, range_cell, readable_names, step_meaning

Role = Literal["result", "input", "parameter", "step", "unused"]
CLAUSE_HEADS = ("Symbol", "Meaning", "Unit", "Limits, or value")
"""The column headings of the list that follows "where" in the text of a clause."""


class SymbolRow(NamedTuple):
    """One symbol, in plain text. A typeset format takes its label and its numbers from `part`."""

    part: Symbol
    role: Role
    name: str
    """The name as formulas print it, such as (a/d)."""
    column: str
    """The header in a table of tests; empty for a parameter or a step."""
    meaning: str
    unit: str
    limits: str
    """An input's valid range, rounded inward, or a parameter's value."""

    def range_latex(self, labels: dict[str, str]) -> str:
        """Return an input's valid range in LaTeX, with the formulas' symbol. Empty if it has no numeric range."""
        return limits_latex(labels[self.part.symbol], self.part.range) if isinstance(self.part, Variable) else ""


def symbol_table(equation: Equation, *, complete: bool = False) -> list[SymbolRow]:
    """Return rows for the result, the inputs, the parameters, and each step that has its own meaning or unit.

    With `complete`, every step before the last is listed, and then the variables that were tested but are not used.
    """
    result, names = equation.result, readable_names(equation)

    def variable_row(variable: Variable, role: Role) -> SymbolRow:
        name = names.get(variable.symbol, variable.symbol)
        limits = range_cell(variable, name.removeprefix("(").removesuffix(")"))  # a ratio needs no brackets here
        return SymbolRow(variable, role, name, variable.header, meaning_of(variable), variable.unit, limits)

    meaning = meaning_of(result, is_result=True)
    rows = [SymbolRow(result, "result", result.symbol, result.header, meaning, result.unit, "the result")]
    rows += [variable_row(each, "input") for each in equation.inputs]
    rows += [
        SymbolRow(
            each, "parameter", each.symbol, "", parameter_meaning(each), each.unit, f"= {number_text(each.value)}"
        )
        for each in equation.parameters
    ]
    rows += [
        SymbolRow(step, "step", step.symbol, "", step_meaning(step, equation), step.unit, "")
        for step in equation.steps[:-1]
        if complete or step.description or step.unit
    ]
    if complete:
        rows += [variable_row(each, "unused") for each in equation.variables if each not in equation.inputs]
    return rows


def measured_steps(equation: Equation) -> list[SymbolRow]:
    """Return the steps that are quantities with a unit, such as mechanisms. A formula alone does not show their units."""
    return [row for row in symbol_table(equation) if row.role == "step" and row.unit not in ("", "-")]


class SentencePart(NamedTuple):
    """A part of a sentence: some words, and then any mathematics in LaTeX."""

    words: str
    latex: str = ""


def condition_text(condition: Expr, equation: Equation) -> str:
    """Write one condition of the scope in plain text, with its units."""
    names = readable_names(equation)
    units = "".join(words + names.get(symbol, symbol) for words, symbol in condition_units(condition, equation))
    return as_text(condition, names) + units


def scope_text(equation: Equation) -> str:
    """State the scope in plain text. Empty if the equation has none."""
    return " ".join(f"It applies where {condition_text(each, equation)}." for each in equation.scope)


def scope_typeset(equation: Equation) -> list[SentencePart]:
    """State the scope in one sentence, with the symbols that the formulas show. Empty if the equation has none."""
    labels, pieces = latex_labels(equation), list[SentencePart]()
    for condition in equation.scope:
        pieces.append(SentencePart(", and where " if pieces else "It applies where ", as_latex(condition, labels)))
        pieces += [
            SentencePart(words, labels.get(symbol, "")) for words, symbol in condition_units(condition, equation)
        ]
    return [*pieces, SentencePart(".")] if pieces else []


def condition_units(condition: Expr, equation: Equation) -> list[tuple[str, str]]:
    """Return the text that states a condition's units, as pairs of words and the symbol (if any) that follows them."""
    parts = (*equation.variables, *equation.parameters, *equation.steps, equation.result)
    units = {each.symbol: each.unit for each in parts if each.unit not in ("", "-")}
    match condition:
        case Call(_, (Name(symbol), Number())) if symbol in units and units[symbol] != "fraction":
            return [(f" {units[symbol]}", "")]
    pieces: list[tuple[str, str]] = []
    for symbol in (each for each in units if each in names_in(condition)):
        unit = " as a fraction" if units[symbol] == "fraction" else f" in {units[symbol]}"
        pieces += [(", " if pieces else " (", symbol), (unit, "")]
    return [*pieces, (")", "")] if pieces else []
