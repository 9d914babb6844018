"""What a sheet's owner sees that its stored values do not show: number formats, hidden cells, and bare formulas."""

import re
import zipfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

Place = tuple[int, int]
"""A row and a column, from zero."""

PER_CENT = 100.0
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_IN_THOUSANDS = re.compile(r"[0#?](,+)(?![0#?,])")
# openpyxl takes five times as long as the values do, so it is asked only about a workbook that has one of these.
_SHEET_MARKS = re.compile(rb' hidden="(?:1|true)"|(?:f>|f [^<>]*/>)\s*(?:<(?:\w+:)?v(?:\s*/>|></|>0</)|</(?:\w+:)?c>)')
_STYLE_MARKS = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*(?:%|[0#?],+(?![0#?,]))')


@dataclass
class Appearance:
    """Of one sheet."""

    scales: dict[Place, float] = field(default_factory=dict)
    """Where a format shows a multiple of the stored number: 100 for per cent, 0.001 for thousands."""
    unsaved_formulas: dict[Place, str] = field(default_factory=dict)
    """Formulas that no spreadsheet program has worked out."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


def appearance_of(file: Path, sheet: str) -> Appearance | None:
    """None for .xlsb, of which no library shows these things."""
    if not zipfile.is_zipfile(file):
        return _of_xls(file, sheet)
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        if "content.xml" in names:
            return _of_ods(file, sheet)
        if "xl/workbook.bin" in names:
            return None
        marks = {name: _STYLE_MARKS for name in names if name.endswith("styles.xml")}
        marks |= {name: _SHEET_MARKS for name in names if "worksheets/" in name}
        is_plain = not any(mark.search(archive.read(name)) for name, mark in marks.items())
    return Appearance() if is_plain else _of_xlsx(file, sheet)


@cache
def shown_scale(number_format: str) -> float:
    """The number that a cell shows over the number that it stores."""
    code = _LITERALS.sub("", number_format).split(";")[0]
    thousands = _IN_THOUSANDS.search(code)
    return PER_CENT if "%" in code else 1000.0 ** -len(thousands[1]) if thousands else 1.0


def _of_xlsx(file: Path, name: str) -> Appearance:
    import openpyxl

    with file.open("rb") as stream:  # by its name, openpyxl would refuse a workbook with another suffix
        book = openpyxl.load_workbook(stream, keep_links=False)
    sheet, found, formulas = book[name], Appearance(), {}
    for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
        place = cell.row - 1, cell.column - 1
        if cell.has_style and (scale := shown_scale(cell.number_format)) != 1:
            found.scales[place] = scale
        if cell.data_type == "f":
            formulas[place] = str(getattr(cell.value, "text", cell.value))
    found.hidden_rows = {number - 1 for number, row in sheet.row_dimensions.items() if row.hidden}
    spans = [(each.min, each.max) for each in sheet.column_dimensions.values() if each.hidden and each.min]
    found.hidden_columns = {number - 1 for first, last in spans for number in range(first, last + 1)}
    found.unsaved_formulas = _unsaved(file, name, formulas) if formulas else {}
    return found


def _unsaved(file: Path, name: str, formulas: dict[Place, str]) -> dict[Place, str]:
    import openpyxl

    with file.open("rb") as stream:
        sheet = openpyxl.load_workbook(stream, data_only=True, keep_links=False)[name]
    results = {place: sheet.cell(place[0] + 1, place[1] + 1) for place in formulas}
    if len(results) > 1 and all(cell.value == 0 for cell in results.values()) and _asks_to_be_calculated(file):
        return formulas  # some programs store a zero for every result
    # A formula that gave empty text is typed as text.
    return {place: formulas[place] for place, cell in results.items() if cell.value is None and cell.data_type == "n"}


def _asks_to_be_calculated(file: Path) -> bool:
    with zipfile.ZipFile(file) as archive:  # openpyxl reports this as set whenever it is absent
        return b"fullCalcOnLoad" in archive.read("xl/workbook.xml")


def _of_xls(file: Path, name: str) -> Appearance:
    import io

    import xlrd

    with xlrd.open_workbook(file, formatting_info=True, on_demand=True, logfile=io.StringIO()) as book:
        sheet = book.sheet_by_name(name)
        formats = [book.format_map.get(style.format_key) for style in book.xf_list]
        scales = [shown_scale(each.format_str or "") if each else 1.0 for each in formats]
        cells = (((row, column), cell) for row in range(sheet.nrows) for column, cell in enumerate(sheet.row(row)))
        return Appearance(
            scales={place: scales[cell.xf_index] for place, cell in cells if scales[cell.xf_index] != 1},
            hidden_rows={number for number, row in sheet.rowinfo_map.items() if row.hidden},
            hidden_columns={number for number, column in sheet.colinfo_map.items() if column.hidden},
        )


def _of_ods(file: Path, name: str) -> Appearance:
    from odf.opendocument import load
    from odf.table import Table, TableColumn, TableRow

    sheets = load(str(file)).getElementsByType(Table)
    sheet, found = next(each for each in sheets if each.getAttribute("name") == name), Appearance()
    for columns, column in _numbered(sheet.getElementsByType(TableColumn), "number-columns-repeated"):
        found.hidden_columns.update(columns if _attribute(column, "visibility", "visible") != "visible" else ())
    for rows, row in _numbered(sheet.getElementsByType(TableRow), "number-rows-repeated"):
        found.hidden_rows.update(rows if _attribute(row, "visibility", "visible") != "visible" else ())
        cells = [each for each in row.childNodes if each.nodeType == each.ELEMENT_NODE]
        for columns, cell in _numbered(cells, "number-columns-repeated"):
            kind, formula = _attribute(cell, "value-type", ""), _attribute(cell, "formula", "")
            if kind == "percentage":
                found.scales |= {(row, column): PER_CENT for row in rows for column in columns}
            elif formula and not kind and not cell.childNodes:
                found.unsaved_formulas |= {(row, column): formula for row in rows for column in columns}
    return found


def _numbered(elements: list[Any], repeats: str) -> list[tuple[range, Any]]:
    """One element of an OpenDocument sheet may stand for many rows or columns."""
    spans, start = [], 0
    for element in elements:
        end = start + int(_attribute(element, repeats, "1"))
        spans.append((range(start, end), element))
        start = end
    return spans


def _attribute(element: Any, name: str, default: str) -> str:
    return next((value for (_, key), value in element.attributes.items() if key == name), default)
