"""The Data sheet: one test per row with live formulas, and statistics and a chart beside them."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from symfrp.columns import levels_in, numbers_in
from symfrp.equation import Equation
from symfrp.export.calculator_sheet import highlight_outside
from symfrp.export.cell_formulas import Anchors, range_flag, step_formula, verdict
from symfrp.export.workbook import Book, Sheet, number_style

PREDICTED, CHECK, RATIO, LOG_RATIO = "Predicted", "Range check", "Test / predicted", "ln(test / predicted)"
_AFTER_STATISTICS = 4
_ROW = "@" * 7
"""A placeholder for the row number, so that a formula is printed once. It is as long as the longest row number."""


def write_data(
    book: Book, equation: Equation, table: pd.DataFrame, anchors: Anchors, margins: Mapping[str, float], note: str = ""
) -> None:
    """Add the sheet. Its formulas read the parameters, limits and factors on the Calculator, through `anchors`."""
    sheet = book.sheet("Data")
    values, flags = equation.evaluate(table), equation.flags(table)
    given = list(table.columns)
    has_tests = equation.result.header in given and all(v.header != equation.result.header for v in equation.variables)
    added = [*(f"Step {step.symbol}" for step in equation.steps[:-1]), PREDICTED, CHECK]
    added += [RATIO, LOG_RATIO] if has_tests else []
    added += list(margins)
    headers = [*(f"{header} (given)" if header in added else header for header in given), *added]
    sheet.put_row(0, headers, "head")

    variables = {each.header: each for each in equation.variables}
    categories = [each.header for each in equation.variables if each.levels]
    for column, (header, cells) in enumerate(table.items()):
        # Inputs are written as they were read, so a number saved as text still counts as a number.
        if header in variables or (has_tests and header == equation.result.header):
            cells = levels_in(cells) if header in categories else numbers_in(cells)
        sheet.put_column(column, cells, "text" if header in categories else "")

    columns = {each.symbol: given.index(each.header) for each in equation.variables if each.header in given}
    columns |= {step.symbol: len(given) + place for place, step in enumerate(equation.steps)}
    marked = {**anchors.parameters, **{symbol: f"{xl_col_to_name(column)}{_ROW}" for symbol, column in columns.items()}}
    predicted = columns[equation.result.symbol]
    for step in equation.steps:
        formula, column = step_formula(step, equation, marked, anchors), columns[step.symbol]
        _fill(sheet, column, formula, values[step.symbol], number_style(values[step.symbol]))
    _fill(sheet, predicted + 1, range_flag(equation, marked, anchors), [verdict(flag) for flag in flags])
    highlight_outside(sheet, 1, max(len(table), 1), predicted + 1)

    for column, (name, factor) in enumerate(margins.items(), len(headers) - len(margins)):
        multiples = factor * values[equation.result.symbol]
        _fill(
            sheet,
            column,
            f"{anchors.margins[name]}*{marked[equation.result.symbol]}",
            multiples,
            number_style(multiples),
        )

    for column, header in enumerate(headers):
        width = 28 if header == CHECK else min(max(len(header) + 2, 10), 30)
        sheet.worksheet.set_column(column, column, width, book.centred["text"] if header in categories else None)
    sheet.worksheet.freeze_panes(1, 0)
    if note:
        sheet.put(0, len(headers) + _AFTER_STATISTICS, note, "left")
    if has_tests and len(table):
        tests = numbers_in(table[equation.result.header])
        block = _TestBlock(sheet, given.index(equation.result.header), predicted, tests, values[equation.result.symbol])
        block.write_statistics(len(headers) + 1)
        block.draw_chart(book, equation, len(headers) + 1)


def _fill(sheet: Sheet, column: int, formula: str, values: Collection[Any], style: str = "") -> None:
    parts = formula.split(_ROW)
    sheet.fill_down(column, lambda row: str(row + 1).join(parts), values, style)


class _TestBlock:
    """The statistics and the chart that are added when the measured results are known."""

    def __init__(self, sheet: Sheet, test_column: int, predicted_column: int, tests: np.ndarray, predicted: np.ndarray):
        self.sheet, self.tests, self.predicted = sheet, tests, predicted
        self.test_column, self.predicted_column = test_column, predicted_column

    def _span(self, column: int) -> str:
        return xl_range_abs(1, column, len(self.tests), column)

    def write_statistics(self, first_free: int) -> None:
        sheet, ratio_column = self.sheet, self.predicted_column + 2
        with np.errstate(all="ignore"):
            ratios = pd.Series(self.tests / self.predicted).replace([np.inf, -np.inf], np.nan)
            logs = np.log(ratios.where(ratios > 0))
        test, predicted, ratio = (
            f"{xl_col_to_name(column)}{_ROW}" for column in (self.test_column, self.predicted_column, ratio_column)
        )
        ratio_formula = f'IF(COUNT({test},{predicted})=2,IFERROR({test}/{predicted},""),"")'
        _fill(sheet, ratio_column, ratio_formula, ratios.astype(object).fillna(""), "decimals")
        _fill(sheet, ratio_column + 1, f'IFERROR(LN({ratio}),"")', logs.astype(object).fillna(""), "decimals")

        all_ratios, all_logs = self._span(ratio_column), self._span(ratio_column + 1)
        statistics = [
            ("Tests compared", f"COUNT({all_ratios})", ratios.count()),
            ("Tests without a positive ratio", f"ROWS({all_logs})-COUNT({all_logs})", logs.isna().sum()),
            ("Mean of test / predicted", f"AVERAGE({all_ratios})", ratios.mean()),
            (
                "CoV of test / predicted",
                f"STDEV({all_ratios})/AVERAGE({all_ratios})",
                ratios.std() / (ratios.mean() or np.nan),
            ),
            ("Log error", f"SQRT(SUMSQ({all_logs})/COUNT({all_logs}))", (logs**2).mean() ** 0.5),
            (
                "Share below the prediction",
                f'COUNTIF({all_ratios},"<1")/COUNT({all_ratios})',
                (ratios.dropna() < 1).mean(),
            ),
        ]
        sheet.put_row(0, ["On the rows of this sheet", "Value"], "head", start=first_free)
        for row, (name, formula, value) in enumerate(statistics, start=1):
            sheet.put(row, first_free, name)
            sheet.formula(row, first_free + 1, formula, value, "decimals" if row > 2 else "")
        sheet.worksheet.set_column(first_free, first_free, 30)

    def draw_chart(self, book: Book, equation: Equation, first_free: int) -> None:
        chart, last = book.book.add_chart({"type": "scatter"}), len(self.tests)
        tests, predicted = (["Data", 1, column, last, column] for column in (self.test_column, self.predicted_column))
        dots = {"type": "circle", "size": 4, "fill": {"color": "#0072B2"}, "border": {"color": "#0072B2"}}
        chart.add_series({"name": "Tests", "categories": predicted, "values": tests, "marker": dots})
        line = {"marker": {"type": "none"}, "line": {"color": "#555555", "width": 1}}
        chart.add_series({"name": "Test = predicted", "categories": tests, "values": tests, **line})
        both = np.concatenate([self.tests, self.predicted])
        both = both[np.isfinite(both)]
        axis: dict[str, Any] = {"major_gridlines": {"visible": True, "line": {"color": "#E0E0E0"}}}
        if both.size and 0 < 20 * both.min() < both.max():
            least = 10.0 ** np.floor(np.log10(both.min()))
            axis |= {"log_base": 10, "min": least, "crossing": least}
        unit = f" ({equation.result.unit})" if equation.result.unit else ""
        chart.set_x_axis({"name": f"Predicted{_plain(unit)}", **axis})
        chart.set_y_axis({"name": f"Test{_plain(unit)}", **axis})
        chart.set_title({"name": "Test against predicted", "name_font": {"size": 12}})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 480, "height": 460})
        self.sheet.worksheet.insert_chart(8, first_free, chart)


def _plain(text: str) -> str:
    """Remove `!` and control characters from a chart's label.

    XlsxWriter reads a label that contains `!` as a cell reference, and does not escape control characters.
    """
    return "".join(letter for letter in text if letter.isprintable() and letter != "!")
