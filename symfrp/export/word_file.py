"""A Word file that is written from top to bottom: styled text, real tables, native equations and numbered captions.

The user's text goes only into runs, so it is never a field or markup. Control codes become spaces, for valid XML.
"""

import io
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt, RGBColor

from symfrp.algebra.omml import as_omml
from symfrp.errors import printable
from symfrp.export.layout import TEXT_WIDTH, EquationNumber, Math, Row, column_widths, points_that_fit
from symfrp.files import PathLike, write_atomically
from symfrp.version import __version__

_NAMESPACES = nsdecls("w", "m")
_NOTE_INDENT = 0.5
_MOST_ROWS_KEPT_TOGETHER = 20
_MOST_PICTURE_CM = 17.0
_CURRENT_WORD = "15"
"""The compatibility mode of Word 2013 and every later release."""
_LEAST_POINTS = 5
_BLUE, _GREY = RGBColor(0x1C, 0x3D, 0x5A), RGBColor(0x55, 0x61, 0x6E)


class _Style(NamedTuple):
    points: float
    before: float = 0
    after: float = 4
    is_bold: bool = False
    colour: RGBColor | None = None
    font: str = "Calibri"


_STYLES = {
    "Normal": _Style(10.5),
    "Title": _Style(17, after=2, is_bold=True, colour=_BLUE),
    "Heading 1": _Style(14, before=10, is_bold=True, colour=_BLUE),
    "Heading 2": _Style(11.5, before=10, after=3, is_bold=True, colour=_BLUE),
    "Caption": _Style(9, before=5, after=5, colour=_BLUE),
    "Statement": _Style(10, is_bold=True),
    "Caution": _Style(10, colour=RGBColor(0x8A, 0x4B, 0x00)),
    "Note": _Style(9, after=3, colour=_GREY),
    "Code": _Style(8.5, after=0, font="Courier New"),
    "Table Text": _Style(9, before=0.5, after=0.5),
    "Table Heading": _Style(9, before=1, after=1, is_bold=True),
    "After Table": _Style(5, after=0),
    "Footer": _Style(8, colour=_GREY),
}
_RULES = (
    '<w:tblBorders {0}><w:top w:val="single" w:sz="6" w:color="55616E"/>'
    '<w:bottom w:val="single" w:sz="6" w:color="55616E"/>'
    '<w:insideH w:val="single" w:sz="2" w:color="D5DDE5"/></w:tblBorders>'
)


class WordFile:
    """A Word document. Add its parts in order, and then call `save`."""

    def __init__(self, title: str) -> None:
        self.document = docx.Document()
        self._counts: Counter[str] = Counter()
        self._pictures: list[tuple[Any, Path, str]] = []
        """The paragraph, the file and the caption of each picture that is not yet read."""
        page = self.document.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = Cm(2)
        page.top_margin, page.bottom_margin, page.footer_distance = Cm(1.4), Cm(1.6), Cm(0.8)
        for name, look in _STYLES.items():
            self._set_style(name, look)
        self._style_ids = {name: self.document.styles[name].style_id for name in _STYLES}
        about = self.document.core_properties
        about.title, about.author, about.comments = printable(title)[:250], "", f"Written by symfrp {__version__}"
        about.created = about.modified = datetime.now(UTC)
        _set_options(self.document.settings.element)
        footer = page.footer.paragraphs[0]
        footer.add_run(f"Written by symfrp {__version__}. Page ")
        _add_field(footer, "PAGE", "1")
        self.paragraph(title, "Title")

    def _set_style(self, name: str, look: _Style) -> None:
        styles = self.document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.element.get_or_add_rPr().clear()  # the template's theme fonts would override a named one
        style.font.name, style.font.size, style.font.bold = look.font, Pt(look.points), look.is_bold
        style.font.color.rgb = look.colour
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(look.before), Pt(look.after), 1

    def paragraph(self, text: str, style: str = "Normal") -> Any:
        """Add a paragraph in one of the styles that this file defines."""
        return self.document.add_paragraph(printable(text), style)

    def sentence(self, stretches: Sequence[tuple[str, str]]) -> None:
        """Add a paragraph from pairs of words and optional mathematics in LaTeX."""
        paragraph = self.paragraph("")
        for words, latex in stretches:
            paragraph.add_run(printable(words))
            if latex:
                _add_math(paragraph, latex)

    def heading(self, text: str, level: int, starts_a_page: bool = False) -> None:
        """Add a heading in Word's own heading style, so that it shows in the navigation pane."""
        self.paragraph(text, f"Heading {level}").paragraph_format.page_break_before = starts_a_page

    def table(
        self,
        heads: Row | None,
        rows: Sequence[Row],
        is_numeric: Sequence[bool] = (),
        widths: Sequence[float] = (),
        caption: str = "",
        notes: Sequence[str] = (),
    ) -> None:
        """Add a table whose header row repeats on each page.

        `widths` are in centimetres; by default they follow the text. Each row's note goes on a line under it.
        """
        if caption:
            self._caption("Table", caption).paragraph_format.keep_with_next = True
        elif not heads:  # equations stay with the sentence that introduces them
            self.document.paragraphs[-1].paragraph_format.keep_with_next = True
        lines = [*([heads] if heads else []), *rows]
        widths = widths or column_widths(lines)
        table = self.document.add_table(len(lines), len(widths))
        table.autofit = False
        element = self.document.element.body.findall(qn("w:tbl"))[-1]
        look = element.tblPr.find(qn("w:tblLook"))
        look.attrib.clear()
        look.set(qn("w:firstRow"), str(int(bool(heads))))  # otherwise a reader takes the first equation for a heading
        element.tblPr.insert_element_before(parse_xml(_RULES.format(_NAMESPACES)), "w:tblLayout", "w:tblLook")
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Cm(width)
        row_elements = element.findall(qn("w:tr"))
        for number, (row, line) in enumerate(zip(table.rows, lines, strict=True)):
            is_head = number == 0 and bool(heads)
            for flag in ("cantSplit", "tblHeader")[: 1 + is_head]:
                row_elements[number].get_or_add_trPr().append(parse_xml(f"<w:{flag} {_NAMESPACES}/>"))
            stays = is_head or (len(lines) <= _MOST_ROWS_KEPT_TOGETHER and number < len(lines) - 1)
            usual = _STYLES["Table Heading"].points
            points = max(points_that_fit(line, widths, usual), _LEAST_POINTS) if is_head else usual
            for place, (cell, content) in enumerate(zip(row.cells, line, strict=True)):
                cell.width, cell.vertical_alignment = Cm(widths[place]), 1
                for paragraph in self._fill(cell, content):
                    for run in paragraph.runs if points < usual else ():
                        run.font.size = Pt(points)
                    self._apply_style(paragraph, "Table Heading" if is_head else "Table Text")
                    paragraph.paragraph_format.keep_with_next = stays
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_numeric and is_numeric[place] else None
        noted = zip(list(table.rows)[bool(heads) :], row_elements[bool(heads) :], notes, strict=False)
        for row, row_element, note in noted:
            if note:
                self._add_note(table, note)
                row_element.addnext(element[-1])
                row.cells[0].paragraphs[0].paragraph_format.keep_with_next = True
        self.paragraph("", "After Table")  # otherwise two tables would join

    def _apply_style(self, paragraph: Any, name: str) -> None:
        """Set a paragraph's style by its id. Setting `paragraph.style` searches all styles, which makes tables slow."""
        _xml_of(paragraph).style = self._style_ids[name]

    def _add_note(self, table: Any, note: str) -> None:
        added = table.add_row()
        cell = added.cells[0].merge(added.cells[-1])
        for paragraph in self._fill(cell, note):
            paragraph.style, paragraph.paragraph_format.left_indent = "Table Text", Cm(_NOTE_INDENT)
            for run in paragraph.runs:
                run.italic = True

    def _fill(self, cell: Any, content: str | Math | EquationNumber) -> list[Any]:
        first = cell.paragraphs[0]
        match content:
            case EquationNumber():
                first.add_run("(")
                self._add_number(first, "Equation")
                first.add_run(")")
            case Math(lines):
                for number, line in enumerate(lines):
                    paragraph = cell.add_paragraph() if number else first
                    paragraph.paragraph_format.left_indent = Cm(0.8 if number else 0)
                    _add_math(paragraph, line, is_display=True)
            case _:
                first.add_run(printable(content))
        return cell.paragraphs

    def picture(self, png: Path, caption: str) -> None:
        """Add a picture with a caption. Its file is read only by `save`, so it may still be drawn until then."""
        paragraph = self.paragraph("")
        paragraph.paragraph_format.keep_with_next, paragraph.paragraph_format.space_before = True, Pt(8)
        self._pictures.append((paragraph, png, caption))
        self._caption("Figure", caption)

    def _caption(self, kind: str, text: str) -> Any:
        paragraph = self.paragraph(f"{kind} ", "Caption")
        self._add_number(paragraph, kind)
        paragraph.add_run(f". {printable(text)}")
        return paragraph

    def _add_number(self, paragraph: Any, kind: str) -> None:
        """Add the next number of its kind as a field, which Word renumbers and lists for cross-references."""
        self._counts[kind] += 1
        _add_field(paragraph, f"SEQ {kind} \\* ARABIC", str(self._counts[kind]))

    def save(self, path: PathLike) -> None:
        """Write the file. A failure leaves any earlier file unchanged."""
        while self._pictures:
            _add_picture(*self._pictures.pop(0))
        stream = io.BytesIO()
        self.document.save(stream)
        write_atomically(path, stream.getvalue())


def _xml_of(paragraph: Any) -> Any:
    return paragraph.paragraph_format.element


def _add_picture(paragraph: Any, png: Path, description: str) -> None:
    """Add a picture to a paragraph. It is scaled down to fit the text width and to share a page with text."""
    shape = paragraph.add_run().add_picture(io.BytesIO(png.read_bytes()))
    scale = min(0.85, Cm(TEXT_WIDTH) / shape.width, Cm(_MOST_PICTURE_CM) / shape.height)
    shape.width, shape.height = int(shape.width * scale), int(shape.height * scale)
    _xml_of(paragraph).find(".//" + qn("wp:docPr")).set("descr", printable(description))


def _add_math(paragraph: Any, latex: str, is_display: bool = False) -> None:
    """Add mathematics to a paragraph. A displayed equation has full-size fractions, and needs its own paragraph."""
    equation = f"<m:oMath {_NAMESPACES}>{as_omml(latex)}</m:oMath>"
    left = '<m:oMathParaPr><m:jc m:val="left"/></m:oMathParaPr>'
    _xml_of(paragraph).append(
        parse_xml(f"<m:oMathPara {_NAMESPACES}>{left}{equation}</m:oMathPara>" if is_display else equation)
    )


def _set_options(settings: Any) -> None:
    """Change two options of python-docx's template, which dates from Word 2010."""
    for option in settings.iter(qn("w:compatSetting")):
        if option.get(qn("w:name")) == "compatibilityMode":
            option.set(qn("w:val"), _CURRENT_WORD)
    for option in settings.iter(qn("m:brkBin")):  # where Word itself breaks an equation, the line ends in its operator
        option.set(qn("m:val"), "after")


def _add_field(paragraph: Any, instruction: str, shown: str) -> None:
    field = f'<w:fldSimple {_NAMESPACES} w:instr="{instruction}"><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>'
    _xml_of(paragraph).append(parse_xml(field))
