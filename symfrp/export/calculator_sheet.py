"""The Calculator sheet: labelled inputs, each step in its own cell, and a flag outside the valid range."""

import math
from collections.abc import Mapping
from typing import cast

import pandas as pd
from xlsxwriter.utility import xl_rowcol_to_cell

from symfrp.algebra.expression import Name, rescaled
from symfrp.algebra.operators import evaluate
from symfrp.algebra.printers import as_excel, as_text
from symfrp.equation import Equation, Lookup, Parameter, Variable
from symfrp.equation.geometry import size_limits
from symfrp.equation.margin_side import side_statement
from symfrp.equation.parts import UNBOUNDED
from symfrp.equation.symbols import Role, SymbolRow, symbol_table
from symfrp.equation.tolerance import allowances, checked_ends
from symfrp.equation.wording import ONE_STUDY, kind_statement, readable_names, remarks, step_text, title
from symfrp.export.cell_formulas import FAR_FROM_TESTS, OUTSIDE, Anchors, is_inside, range_flag, step_formula, verdict
from symfrp.export.workbook import Book, Sheet

_NAME, _SYMBOL, _VALUE, _UNIT, _LEAST, _GREATEST, _CHECK = range(7)
_WIDTHS = (30, 14, 18, 10, 14, 14, 30)
_RESULT_ROW = 3
_LINE_POINTS = 15
_MOST_ROW_POINTS = 400


def example_inputs(equation: Equation, table: pd.DataFrame | None) -> pd.DataFrame:
    """Return one row of example inputs: the first test inside the valid range, or else each variable's example."""
    if table is not None and "" in (flags := equation.range_flags(table)):
        values = equation.evaluate(table.iloc[[flags.index("")]])
        return pd.DataFrame({each.header: values[each.symbol] for each in equation.inputs}, index=[0])
    return pd.DataFrame({each.header: [_example(each)] for each in equation.inputs}, index=[0])


def _example(variable: Variable) -> float | str:
    if variable.levels:
        return variable.levels[0]
    if variable.example is not None:
        return variable.example
    ends = [end for end in variable.range if math.isfinite(end)]
    if len(ends) < 2:
        return math.nan  # a made-up value would look like a recommendation
    return min(max(float(f"{sum(ends) / 2:.2g}"), ends[0]), ends[1])


def write_calculator(book: Book, equation: Equation, example: pd.DataFrame, margins: Mapping[str, float]) -> Anchors:
    """Add the sheet, with `example` as its inputs. Return the cells that the Data sheet refers to."""
    page = _Calculator(book.sheet("Calculator"), equation, example)
    page.write(margins)
    return page.anchors


class _Calculator:
    """The Calculator sheet, written from the top down."""

    def __init__(self, sheet: Sheet, equation: Equation, example: pd.DataFrame) -> None:
        self.sheet, self.equation, self.example = sheet, equation, example
        self.values = {symbol: column[0] for symbol, column in equation.evaluate(example).items()}
        self.anchors, self.row = Anchors(), _RESULT_ROW
        self.rows: dict[str, int] = {}

    @property
    def cells(self) -> dict[str, str]:
        return {symbol: xl_rowcol_to_cell(row, _VALUE) for symbol, row in self.rows.items()}

    def write(self, margins: Mapping[str, float]) -> None:
        equation, sheet = self.equation, self.sheet
        sheet.put(0, _NAME, title(equation), "title")
        sheet.put(1, _NAME, kind_statement(equation), "warning" if equation.kind == "mean" else "bold")
        self._lay_out_variables("Inputs", "input")
        self._lay_out_parameters()
        self._lay_out_steps()
        self._write_margins(margins)
        scope_row = self._lay_out_scope()
        self._lay_out_variables("Limited, not in the equation", "unused")
        for category in equation.variables:
            if category.levels:
                self._write_levels(category)
        self._write_exact_ends()
        self._heading(["Notes"])
        for remark in remarks(equation):
            self._wrap(self._next_row(), _NAME, remark)
        self._write_formulas(scope_row)
        for column, width in enumerate(_WIDTHS):
            sheet.worksheet.set_column(column, column, width)
        sheet.worksheet.hide_gridlines(2)
        sheet.worksheet.fit_to_pages(1, 0)

    def _next_row(self) -> int:
        self.row += 1
        return self.row

    def _heading(self, heads: list[str]) -> None:
        self.row += 1
        self.sheet.put_row(self._next_row(), [*heads, *[""] * (len(_WIDTHS) - len(heads))], "head")

    def _wrap(self, row: int, column: int, text: str, last_column: int = _CHECK) -> None:
        # A spreadsheet does not fit a merged cell's height to its text.
        lines = len(text) // sum(_WIDTHS[column : last_column + 1]) + 1
        self.sheet.merge(row, column, last_column, "wrapped", min(_LINE_POINTS * lines, _MOST_ROW_POINTS))
        self.sheet.put(row, column, text, "wrapped")

    def _symbols(self, role: Role) -> list[SymbolRow]:
        return [entry for entry in symbol_table(self.equation, complete=True) if entry.role == role]

    def _lay_out_variables(self, heading: str, role: Role) -> None:
        entries, takes_values = self._symbols(role), role == "input"
        if entries:
            self._heading([heading, "Symbol", "Value" if takes_values else "", "Unit", "Valid range"])
        for entry in entries:
            variable, row = cast(Variable, entry.part), self._next_row()
            self.sheet.put_row(row, [entry.column, variable.symbol, None, entry.unit])
            self._wrap(row, _LEAST, "listed below" if variable.levels else entry.limits, last_column=_GREATEST)
            self.sheet.put(row, _CHECK + 1, entry.meaning, "left")
            if takes_values:
                self.rows[variable.symbol] = row
                self.sheet.put(row, _VALUE, self.values[variable.symbol], "text input" if variable.levels else "input")

    def _lay_out_parameters(self) -> None:
        if self.equation.parameters:
            self._heading(["Parameters", "Symbol", "Value", "Unit"])
        for entry in self._symbols("parameter"):
            symbol = entry.part.symbol
            self.rows[symbol] = row = self._next_row()
            self.sheet.put_row(row, [None, symbol, None, entry.unit])
            self._wrap(row, _LEAST, entry.meaning)
            self.sheet.put(row, _VALUE, cast(Parameter, entry.part).value, "input")
            self.anchors.parameters[symbol] = self.sheet.cell(row, _VALUE)

    def _lay_out_steps(self) -> None:
        self._heading(["Steps", "Symbol", "Value", "Unit", "Formula"])
        entries = [*self._symbols("step"), *self._symbols("result")]  # the last step gives the result
        for step, entry in zip(self.equation.steps, entries, strict=True):
            self.rows[step.symbol] = row = self._next_row()
            self.sheet.put_row(row, [entry.meaning, step.symbol, None, entry.unit])
            formula = f"by {step.by}, below" if isinstance(step, Lookup) else step_text(step, self.equation)
            self._wrap(row, _LEAST, formula)

    def _write_margins(self, margins: Mapping[str, float]) -> None:
        result = self.equation.result
        if margins:
            self._heading(["From held-out tests", "Factor", "Value", "Unit"])
        for name, factor in margins.items():
            self.sheet.put_row(row := self._next_row(), [name, factor, None, result.unit])
            self.anchors.margins[name] = cell = self.sheet.cell(row, _SYMBOL)
            self.sheet.formula(row, _VALUE, f"{cell}*{self.cells[result.symbol]}", factor * self.values[result.symbol])
        if margins:
            side = self.equation.safe_side
            about = "These take the inputs as exact; symfrp calibrate can add their scatter."
            self._wrap(self._next_row(), _NAME, f"{side_statement(side)} {about}" if side else about)

    def _lay_out_scope(self) -> int:
        sizes = size_limits(self.equation)
        if self.equation.scope or sizes:
            self._heading(["Scope"])
        first = self.row + 1
        for condition in self.equation.scope:
            self.sheet.put(self._next_row(), _NAME, as_text(condition, readable_names(self.equation)))
        for limit in sizes:
            self.sheet.put(self._next_row(), _NAME, limit.text)
        return first

    def _write_levels(self, category: Variable) -> None:
        lookups = [step for step in self.equation.steps if isinstance(step, Lookup) and step.by == category.symbol]
        self._heading([category.header, *(lookup.symbol for lookup in lookups)])
        first = self.row + 1
        for level in category.levels:
            mark = ONE_STUDY if any(level in lookup.one_study for lookup in lookups) else ""
            self.sheet.put(row := self._next_row(), _NAME, level, "text")
            self.sheet.put_row(row, [*(dict(lookup.table)[level] for lookup in lookups), mark], start=_SYMBOL)
        self.anchors.levels[category.symbol] = self.sheet.span(first, self.row, _NAME)
        for column, lookup in enumerate(lookups, start=1):
            self.anchors.factors[lookup.symbol] = self.sheet.span(first, self.row, column)

    def _write_exact_ends(self) -> None:
        """Write the exact ends of each range for the range check, which allows for rounding.

        The printed limits are rounded inward, and would flag the tests at the ends.
        """
        limited = [each for each in self.equation.variables if each.range != UNBOUNDED]
        if limited:
            self._heading(
                ["Exact ends, for the range check", "Checked from", "Checked to", "Unit", "Least", "Greatest"]
            )
        for variable in limited:
            ends = [end if math.isfinite(end) else None for end in variable.range]
            self.sheet.put_row(
                row := self._next_row(), [f"Ends of {variable.symbol}", None, None, variable.unit, *ends]
            )
            self.anchors.limits[variable.symbol] = self.sheet.cell(row, _SYMBOL), self.sheet.cell(row, _VALUE)
            below, above = allowances(variable.range)
            for end, exact, checked, allowance in zip(
                ends, (_LEAST, _GREATEST), (_SYMBOL, _VALUE), (-below, above), strict=True
            ):
                if end is not None:
                    formula = as_excel(rescaled(Name("end"), 1, allowance), {"end": xl_rowcol_to_cell(row, exact)})
                    self.sheet.formula(row, checked, formula, end + allowance)

    def _write_formulas(self, scope_row: int) -> None:
        sheet, equation, cells, values = self.sheet, self.equation, self.cells, self.values
        for step in equation.steps:
            formula = step_formula(step, equation, cells, self.anchors)
            sheet.formula(self.rows[step.symbol], _VALUE, formula, values[step.symbol])
        for each in equation.inputs:
            row, value = self.rows[each.symbol], values[each.symbol]
            if each.levels:
                choices = {"validate": "list", "source": f"={self.anchors.levels[each.symbol]}"}
                sheet.worksheet.data_validation(row, _VALUE, row, _VALUE, choices)
            least, greatest = checked_ends(each.range)
            holds = bool(each.levels) or least <= value <= greatest
            self._write_check(row, is_inside(each, cells[each.symbol], self.anchors), holds)
        for row, condition in enumerate(equation.checked_conditions, scope_row):
            self._write_check(row, as_excel(condition, cells), bool(evaluate(condition, values) == 1))

        result = equation.result
        sheet.put_row(_RESULT_ROW, [f"Result: {result.header}", result.symbol, None, result.unit], "bold")
        sheet.formula(_RESULT_ROW, _VALUE, cells[result.symbol], values[result.symbol], "result")
        shown = verdict(equation.flags(self.example)[0])
        sheet.formula(_RESULT_ROW, _CHECK, range_flag(equation, cells, self.anchors), shown)
        highlight_outside(sheet, _RESULT_ROW, self.row, _CHECK)

    def _write_check(self, row: int, test: str, holds: bool) -> None:
        self.sheet.formula(row, _CHECK, f'IF(IFERROR({test},FALSE),"ok","{OUTSIDE}")', "ok" if holds else OUTSIDE)


def highlight_outside(sheet: Sheet, first_row: int, last_row: int, column: int) -> None:
    """Highlight these cells of a column when they say that a point is out of range or far from the tests."""
    for warning in (OUTSIDE, FAR_FROM_TESTS):
        rule = {"type": "cell", "criteria": "==", "value": f'"{warning}"', "format": sheet.styles["warning"]}
        sheet.worksheet.conditional_format(first_row, column, last_row, column, rule)
