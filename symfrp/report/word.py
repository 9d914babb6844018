"""A Document as a Word file."""

from pathlib import Path

from symfrp.export.layout import TEXT_WIDTH, Math, Row
from symfrp.export.word import add_equation
from symfrp.export.word_file import WordFile
from symfrp.report.changes import changes_as_latex
from symfrp.report.document import Block, Changes, Code, Document, Formula, Pictures, Table, Text, Tone, Working
from symfrp.report.working import working_as_latex

_STYLES: dict[Tone, str] = {"kind": "Statement", "aside": "Note", "warning": "Caution", "bad": "Caution"}
_WORKING_WIDTH, _REMARK_WIDTH = 48, 2.5


def as_word(document: Document, figures: Path) -> WordFile:
    """Lay out the document for Word. When it is saved, the folder `figures` must hold each figure as PNG."""
    word = WordFile(document.title)
    for section in document.printed_sections():
        if section.heading:
            word.heading(section.heading, section.level, section.starts_a_page)
        for block in section.blocks:
            _add(word, block, figures)
    return word


def _add(word: WordFile, block: Block, figures: Path) -> None:
    match block:
        case Text() if block.typeset:
            word.sentence(block.typeset)
        case Text():
            word.paragraph(block.text, _STYLES.get(block.tone, "Normal"))
        case Code():
            for line in [*block.text.splitlines(), ""]:
                word.paragraph(line, "Code")
        case Table():
            table, notes = block.apart_from_notes()
            word.table(table.heads, table.rows, table.is_numeric, table.widths, table.caption, notes)
        case Formula():
            add_equation(word, block.equation, block.is_clause_text)
        case Working():
            _add_lines(word, working_as_latex(block, _WORKING_WIDTH))
        case Changes():
            _add_lines(word, changes_as_latex(block, _WORKING_WIDTH))
        case Pictures():
            for name, caption in block.captions.items():
                word.picture(figures / f"{name}.png", caption)


def _add_lines(word: WordFile, lines: list[tuple[list[str], str]]) -> None:
    rows: list[Row] = [[Math(own), remark] for own, remark in lines]
    if rows:
        word.table(None, rows, widths=(TEXT_WIDTH - _REMARK_WIDTH, _REMARK_WIDTH))
