"""The Region sheet: where the equation's tests lie, and the formula that checks whether a point is near them."""

from collections.abc import Mapping

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from symfrp.algebra.printers import as_excel
from symfrp.equation import Equation
from symfrp.equation.far_points import position_formulas
from symfrp.equation.tested_region import GRID
from symfrp.export.workbook import Book

_SHEET = "Region"
_RADIUS_ROW, _HEAD_ROW = 4, 6
_ABOUT = (
    f"Each row is a centre. Each input runs on a logarithmic scale, from 0 at its least tested value to {GRID} at its greatest.",
    "The range check calls a point far from every test if no centre lies within the radius of it.",
)


def write_region(book: Book, equation: Equation) -> None:
    """Add the sheet, if the equation records where its tests lie."""
    region, symbols = equation.origin.tested_region, list(position_formulas(equation))
    if region is None or not symbols:
        return
    sheet = book.sheet(_SHEET)
    sheet.put(0, 0, "Where the tests lie", "title")
    for row, sentence in enumerate(_ABOUT, start=1):
        sheet.put(row, 0, sentence)
    sheet.put_row(_RADIUS_ROW, ["Radius", region.radius], "bold")
    sheet.put_row(_HEAD_ROW, ["Centre", *symbols], "head")
    for number, centre in enumerate(region.points(symbols).tolist(), start=1):
        sheet.put_row(_HEAD_ROW + number, [str(number), *centre])


def is_near(equation: Equation, cells: Mapping[str, str]) -> str | None:
    """Return a spreadsheet condition that the point in `cells` lies in the region, or None if there is no region."""
    region, formulas = equation.origin.tested_region, position_formulas(equation)
    if region is None or not formulas:
        return None
    first, last = _HEAD_ROW + 1, _HEAD_ROW + len(region.points())
    squares = [
        f"({_SHEET}!{xl_range_abs(first, column, last, column)}-{as_excel(formula, cells)})^2"
        for column, formula in enumerate(formulas.values(), start=1)
    ]
    radius = f"{_SHEET}!{xl_rowcol_to_cell(_RADIUS_ROW, 1, True, True)}"
    # SUMPRODUCT works through a column in every spreadsheet, where MIN would need an array formula.
    return f"SUMPRODUCT(--({'+'.join(squares)}<={radius}^2))>0"
