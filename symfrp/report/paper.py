"""A Document as files other than a page: LaTeX, and a workbook of its tables."""

from pathlib import Path

from symfrp.algebra.latex_text import escape
from symfrp.errors import as_option, reworded
from symfrp.export.latex import as_document, table, to_latex
from symfrp.export.tables import tables_to_excel
from symfrp.files import write_atomically
from symfrp.report.document import Block, Document, Formula, Table, Text


def write_workbook(document: Document, file: Path) -> None:
    """One sheet for each of its whole tables."""
    sheets = {name: frame.copy() for name, frame in document.sheets.items()}
    for frame in sheets.values():
        for header in frame.select_dtypes("str"):
            frame[header] = frame[header].map(lambda cell: reworded(cell, as_option), na_action="ignore")
    tables_to_excel(sheets, file)


def write_latex(document: Document, file: Path) -> None:
    """Its prose, tables and equations, as a document that pdflatex sets."""
    parts = []
    for section in document.sections:
        if blocks := list(filter(None, map(_as_latex, section.blocks))):
            parts += [rf"\subsection*{{{_text(section.heading)}}}", *blocks]
    write_atomically(file, as_document(document.title, "\n\n".join(parts) + "\n"))


def _as_latex(block: Block) -> str:
    if isinstance(block, Text):
        return _text(block.text)
    if isinstance(block, Formula):
        return to_latex(block.equation, standalone=False)
    return _table(block) if isinstance(block, Table) and len(block.frame) else ""


def _text(text: str) -> str:
    return escape(reworded(text, as_option))


def _table(block: Table) -> str:
    """Headers are set a word a line, so that many columns fit across the page."""
    heads = [r"\shortstack{" + r"\\".join(map(_text, head.split())) + "}" for head in block.heads]
    rows = [[_text(cell) for cell in row] for row in block.rows]
    columns = "".join("r" if is_numeric else "l" for is_numeric in block.is_numeric)
    return "{\\footnotesize\\setlength{\\tabcolsep}{3pt}\n" + table(heads, rows, columns) + "}"
