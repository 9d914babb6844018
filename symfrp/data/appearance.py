"""What a user sees in a sheet besides its stored values: number formats, fonts, hidden cells and unsaved formulas."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from typing import Any

from symfrp.data.text_runs import Lettering, Position, Run

Place = tuple[int, int]
"""A row and a column, from zero."""

PER_CENT = 100.0
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_IN_THOUSANDS = re.compile(r"[0#?](,+)(?![0#?,])")
_STYLES = "xl/styles.xml"
_MARKS = re.compile(rb' hidden="(?:1|true)"|(?:f>|f [^<>]*/>)\s*(?:<(?:\w+:)?v(?:\s*/>|></|>0</)|</(?:\w+:)?c>)')
"""Signs of hidden cells and of formulas without a result. A sheet with neither has no match."""
_LETTERING = re.compile(rb'(?:strike|vertAlign)(?! val="(?:0|false|baseline)")[ />]')
_XLSX_POSITIONS: dict[str, Position] = {"superscript": "super", "subscript": "sub"}
_XLS_POSITIONS: dict[int, Position] = {1: "super", 2: "sub"}


@dataclass
class Appearance:
    """The appearance of one sheet."""

    scales: dict[Place, float] = field(default_factory=dict)
    """By cell, the shown number divided by the stored one: 100 for per cent, 0.001 for thousands."""
    unsaved_formulas: dict[Place, str] = field(default_factory=dict)
    """Formulas that no spreadsheet program has calculated."""
    struck: set[Place] = field(default_factory=set)
    """Cells that are struck through by their own font."""
    runs: dict[Place, list[Run]] = field(default_factory=dict)
    """Cells whose text is in several fonts, which override the cell's own font."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    """The first and last cell of each merged range, for OpenDocument alone."""


def appearance_of(file: Path, sheet: str) -> Appearance | None:
    """Return the appearance of a sheet, or None for .xlsb, for which no library reads it."""
    if not zipfile.is_zipfile(file):
        return _of_xls(file, sheet)
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        if "content.xml" in names:
            return _of_ods(file, sheet)
        return None if "xl/workbook.bin" in names else _of_xlsx(archive, sheet)


@cache
def shown_scale(number_format: str) -> float:
    """Return the number that a cell shows, divided by the number that it stores."""
    code = _LITERALS.sub("", number_format).split(";")[0]
    thousands = _IN_THOUSANDS.search(code)
    return PER_CENT if "%" in code else 1000.0 ** -len(thousands[1]) if thousands else 1.0


def _of_xlsx(archive: zipfile.ZipFile, name: str) -> Appearance:
    import openpyxl
    from openpyxl.cell.rich_text import CellRichText

    styles = _significant_styles(archive)
    sheets = [each for each in archive.namelist() if "worksheets/" in each and each.endswith(".xml")]
    strings = [each for each in archive.namelist() if "sharedstrings" in each.lower()]
    has_runs = any(_LETTERING.search(archive.read(each)) for each in (*strings, *sheets))
    if not styles and not has_runs and not any(_MARKS.search(archive.read(each)) for each in sheets):
        return Appearance()
    thinned = _without_plain_cells(archive, sheets, styles, has_runs)
    book = openpyxl.load_workbook(thinned, keep_links=False, rich_text=has_runs)
    sheet, found, formulas = book[name], Appearance(), {}
    # Only a read-only sheet lists its cells without creating the empty ones. Only a full sheet reports what is hidden.
    listed = openpyxl.load_workbook(thinned, read_only=True, keep_links=False)[name]
    listed.reset_dimensions()
    cells = (sheet.cell(each.row, each.column) for row in listed for each in row if each.value is not None)
    for cell in (each for each in cells if each.value is not None):  # a merged cell hides its value
        place = cell.row - 1, cell.column - 1
        if cell.has_style and (scale := shown_scale(cell.number_format)) != 1:
            found.scales[place] = scale
        if cell.font.strike:
            found.struck.add(place)
        if isinstance(cell.value, CellRichText):
            found.runs[place] = [_xlsx_run(str(part), getattr(part, "font", cell.font)) for part in cell.value]
        if cell.data_type == "f":
            formulas[place] = str(getattr(cell.value, "text", cell.value))
    found.hidden_rows = {number - 1 for number, row in sheet.row_dimensions.items() if row.hidden}
    spans = [(each.min, each.max) for each in sheet.column_dimensions.values() if each.hidden and each.min]
    found.hidden_columns = {number - 1 for first, last in spans for number in range(first, last + 1)}
    if formulas:
        results = openpyxl.load_workbook(thinned, data_only=True, keep_links=False)[name]
        # openpyxl reports this flag as set whenever it is absent.
        asks_to_be_calculated = b"fullCalcOnLoad" in archive.read("xl/workbook.xml")
        found.unsaved_formulas = _unsaved(formulas, results, asks_to_be_calculated)
    return found


def _xlsx_run(text: str, font: Any) -> Run:
    return Run(text, Lettering(bool(font.strike), _XLSX_POSITIONS.get(font.vertAlign, "base")))


def _significant_styles(archive: zipfile.ZipFile) -> list[int]:
    """List the cell styles that are struck through, or that show a multiple of what is stored."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS
    from openpyxl.styles.stylesheet import Stylesheet
    from openpyxl.xml.functions import fromstring

    if _STYLES not in archive.namelist():
        return []
    styles = Stylesheet.from_tree(fromstring(archive.read(_STYLES)))
    formats = {**BUILTIN_FORMATS, **styles.custom_formats}
    struck = {number for number, font in enumerate(styles.fonts) if font.strike}
    return [
        number
        for number, each in enumerate(styles.cellXfs.xf)
        if each.fontId in struck or shown_scale(formats.get(each.numFmtId, "")) != 1
    ]


def _without_plain_cells(archive: zipfile.ZipFile, sheets: list[str], styles: list[int], has_runs: bool) -> io.BytesIO:
    """Return a copy of the workbook without its plain cells.

    Without this, openpyxl would take six times as long as reading the values did.
    """
    kept = "|".join([*(f's="{number}"' for number in styles), *(['t="s"'] if has_runs else [])]) or "none"
    plain = re.compile(rf'<c r="\w+"(?![^>]* (?:{kept}))[^>]*?(?:/>|><v>[^<]*</v></c>)'.encode())
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as thinned:
        for name in archive.namelist():
            thinned.writestr(name, plain.sub(b"", archive.read(name)) if name in sheets else archive.read(name))
    return copy


def _unsaved(formulas: dict[Place, str], results: Any, asks_to_be_calculated: bool) -> dict[Place, str]:
    cells = {place: results.cell(place[0] + 1, place[1] + 1) for place in formulas}
    if asks_to_be_calculated and len(cells) > 1 and all(cell.value == 0 for cell in cells.values()):
        return formulas  # some programs store a zero for every result
    # A formula that gave empty text is typed as text.
    return {place: formulas[place] for place, cell in cells.items() if cell.value is None and cell.data_type == "n"}


def _of_xls(file: Path, name: str) -> Appearance:
    import xlrd

    with xlrd.open_workbook(file, formatting_info=True, on_demand=True, logfile=io.StringIO()) as book:
        sheet = book.sheet_by_name(name)
        formats = [book.format_map.get(style.format_key) for style in book.xf_list]
        scales = [shown_scale(each.format_str or "") if each else 1.0 for each in formats]
        fonts = [
            Lettering(bool(each.struck_out), _XLS_POSITIONS.get(each.escapement, "base")) for each in book.font_list
        ]
        styles = {place: sheet.cell_xf_index(*place) for place in product(range(sheet.nrows), range(sheet.ncols))}
        own_fonts = [style.font_index for style in book.xf_list]

        def runs(place: Place, changes: list[tuple[int, int]]) -> list[Run]:
            text = str(sheet.cell_value(*place))
            starts = [(0, own_fonts[styles[place]]), *changes, (len(text), 0)]
            return [Run(text[start:end], fonts[font]) for (start, font), (end, _) in pairwise(starts) if start < end]

        return Appearance(
            scales={place: scales[style] for place, style in styles.items() if scales[style] != 1},
            struck={place for place, style in styles.items() if fonts[own_fonts[style]].is_struck},
            runs={place: runs(place, changes) for place, changes in sheet.rich_text_runlist_map.items()},
            hidden_rows={number for number, row in sheet.rowinfo_map.items() if row.hidden},
            hidden_columns={number for number, column in sheet.colinfo_map.items() if column.hidden},
        )


def _of_ods(file: Path, name: str) -> Appearance:
    from odf.opendocument import load
    from odf.table import Table, TableColumn, TableRow

    document = load(str(file))
    sheets, styles = document.getElementsByType(Table), _OdsStyles(document)
    column_styles: dict[int, str] = {}
    sheet, found = next(each for each in sheets if each.getAttribute("name") == name), Appearance()
    for columns, column in _numbered(sheet.getElementsByType(TableColumn), "number-columns-repeated"):
        found.hidden_columns.update(columns if _attribute(column, "visibility", "visible") != "visible" else ())
        column_styles |= dict.fromkeys(columns, _attribute(column, "default-cell-style-name", ""))
    for rows, row in _numbered(sheet.getElementsByType(TableRow), "number-rows-repeated"):
        found.hidden_rows.update(rows if _attribute(row, "visibility", "visible") != "visible" else ())
        cells = [each for each in row.childNodes if each.nodeType == each.ELEMENT_NODE]
        for columns, cell in _numbered(cells, "number-columns-repeated"):
            height, width = (int(_attribute(cell, f"number-{each}-spanned", "1")) for each in ("rows", "columns"))
            if height * width > 1:
                found.merges.append(((rows[0], columns[0]), (rows[0] + height - 1, columns[0] + width - 1)))
            kind, formula = _attribute(cell, "value-type", ""), _attribute(cell, "formula", "")
            for number in columns if kind else ():
                default = _attribute(row, "default-cell-style-name", "") or column_styles.get(number, "")
                lettering = styles.lettering(_attribute(cell, "style-name", default), Lettering())
                if lettering.is_struck:
                    found.struck.update((each, number) for each in rows)
                runs = list(styles.runs(cell, lettering))
                if any(run.lettering != lettering for run in runs):
                    found.runs |= {(each, number): runs for each in rows}
            if kind == "percentage":
                found.scales |= {(row, column): PER_CENT for row in rows for column in columns}
            elif formula and not kind and not cell.childNodes:
                found.unsaved_formulas |= {(row, column): formula for row in rows for column in columns}
    return found


class _OdsStyles:
    """The fonts of an OpenDocument file, in which each style overrides part of what it inherits."""

    def __init__(self, document: Any) -> None:
        from odf.style import Style

        self._styles = {_attribute(each, "name", ""): each for each in document.getElementsByType(Style)}

    def lettering(self, name: str, around: Lettering) -> Lettering:
        """Apply the named style, after its parents, to the lettering around it."""
        if name not in self._styles:
            return around
        style = self._styles[name]
        found = self.lettering(_attribute(style, "parent-style-name", ""), around)
        for part in (each for each in style.childNodes if each.nodeType == each.ELEMENT_NODE):
            line = {_attribute(part, f"text-line-through-{each}", "") for each in ("style", "type")} - {""}
            if line:
                found = found._replace(is_struck="none" not in line)
            if position := _attribute(part, "text-position", ""):
                found = found._replace(position=_ods_position(position))
        return found

    def runs(self, element: Any, lettering: Lettering) -> Iterator[Run]:
        """Yield the runs of a cell's text, without its comment."""
        for number, node in enumerate(element.childNodes):
            if node.nodeType == node.TEXT_NODE:
                yield Run(node.data, lettering)
                continue
            tag = node.qname[1]
            if tag in ("s", "tab", "line-break") or (tag == "p" and number):
                yield Run(" ", lettering)
            if tag in ("p", "span", "a"):
                yield from self.runs(node, self.lettering(_attribute(node, "style-name", ""), lettering))


def _ods_position(text: str) -> Position:
    """Read a position such as "super 58%", or "-33% 58%", whose first part is a height above the line."""
    height = text.split()[0]
    if height == "sub" or height.startswith("-"):
        return "sub"
    return "super" if height.strip("0.%") else "base"


def _numbered(elements: list[Any], repeats: str) -> list[tuple[range, Any]]:
    """Pair each element with the rows or columns that it covers. One OpenDocument element may cover many."""
    spans, start = [], 0
    for element in elements:
        end = start + int(_attribute(element, repeats, "1"))
        spans.append((range(start, end), element))
        start = end
    return spans


def _attribute(element: Any, name: str, default: str) -> str:
    return next((value for (_, key), value in element.attributes.items() if key == name), default)
