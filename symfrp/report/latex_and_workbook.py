"""A Document as files other than a page: LaTeX, and a workbook of its tables."""

import re
from pathlib import Path

from symfrp.algebra.latex import LINE_WIDTH
from symfrp.algebra.latex_text import escape
from symfrp.errors import as_option, reworded
from symfrp.export.latex import as_document, sentence, steps_and_symbols, table
from symfrp.export.layout import column_widths
from symfrp.export.tables import tables_to_excel
from symfrp.files import write_atomically
from symfrp.report.changes import changes_as_latex
from symfrp.report.document import Block, Changes, Code, Document, Formula, Pictures, Table, Text, Working
from symfrp.report.working import working_as_latex

_PACKAGES = "\\usepackage{graphicx}\n\\setlength{\\LTcapwidth}{\\textwidth}\n\\setlength{\\emergencystretch}{3em}\n"
_TONES = {"kind": r"\textbf{%s}", "aside": r"{\footnotesize %s\par}"}
_FIGURE = r"""\begin{center}\begin{minipage}{\linewidth}\centering
\sbox0{\includegraphics[scale=0.85]{figures/%s.png}}
\ifdim\wd0>\linewidth \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
\ifdim\ht0>0.8\textheight \sbox0{\resizebox{!}{0.8\textheight}{\usebox0}}\fi
\usebox0\par\refstepcounter{figure}{\footnotesize Figure \thefigure: %s}
\end{minipage}\end{center}"""
"""The LaTeX for a figure. It is not a float, so that it stays in its section."""
_PIECE = re.compile(r"[^/-]*[/-]|[^/-]+")
"""A long path may break after a slash or a hyphen."""
_GAP = 0.25
"""The gap between a table's columns, in centimetres."""


def write_workbook(document: Document, file: Path) -> None:
    """Write a workbook with one sheet for each of the document's whole tables."""
    sheets = {name: frame.copy() for name, frame in document.sheets.items()}
    for frame in sheets.values():
        for header in frame.select_dtypes("str"):
            frame[header] = frame[header].map(lambda cell: reworded(cell, as_option), na_action="ignore")
    tables_to_excel(sheets, file)


def write_latex(document: Document, file: Path) -> None:
    """Write the document as LaTeX for pdflatex. It reads its figures from the folder `figures` beside it."""
    parts = []
    for section in document.printed_sections():
        if blocks := list(filter(None, map(_as_latex, section.blocks))):
            heading = rf"\{'sub' * section.level}section*{{{_text(section.heading)}}}"
            parts += [*([r"\clearpage"] if section.starts_a_page else []), heading, *blocks]
    write_atomically(file, as_document(document.title, "\n\n".join(parts) + "\n", _PACKAGES))


def _as_latex(block: Block) -> str:
    match block:
        case Text() if block.typeset:
            return sentence(block.typeset)
        case Text():
            return _TONES.get(block.tone, "%s") % _text(block.text)
        case Code():
            pieces = (map(_spaced, _PIECE.findall(line)) for line in block.text.splitlines())
            lines = (r"\mbox{}" + r"\allowbreak{}".join(each) for each in pieces)
            return "{\\footnotesize\\ttfamily\\raggedright\n" + "\\\\\n".join(lines) + "\\par}"
        case Formula():
            return "{\\small\n" + steps_and_symbols(block.equation, block.is_clause_text) + "}"
        case Working():
            return _lines(working_as_latex(block, LINE_WIDTH))
        case Changes():
            return _lines(changes_as_latex(block, LINE_WIDTH))
        case Pictures():
            return "\n\n".join(_FIGURE % (name, _text(caption)) for name, caption in block.captions.items())
        case Table():
            return _table(block)
    return ""


def _text(text: str) -> str:
    """Escape text for LaTeX, and separate double hyphens, which would be typeset as a dash."""
    return "-{}-".join(_spaced(part) for part in reworded(text, as_option).split("--"))


def _spaced(text: str) -> str:
    """Escape text for LaTeX, and keep a space at either end."""
    return " " * text.startswith(" ") + escape(text) + " " * text.endswith(" ")


def _lines(steps: list[tuple[list[str], str]]) -> str:
    rows = ["  &" + " \\\\\n  &\\quad ".join(lines) + rf"\quad\text{{{escape(remark)}}}" for lines, remark in steps]
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}" if rows else ""


def _table(block: Table) -> str:
    """Return a table as LaTeX. Headers have one word per line and long text wraps, so that many columns fit."""
    block, notes = block.apart_from_notes()
    heads = [r"\shortstack{" + r"\\".join(map(_text, head.split())) + "}" for head in block.heads]
    rows = [[_text(cell) for cell in row] for row in block.rows]
    widths = block.widths or column_widths([block.heads, *rows])
    wraps = [bool(block.widths) or any(" " in row[place] for row in rows) for place in range(len(widths))]
    columns = "".join(
        "r" if is_numeric else rf">{{\raggedright\arraybackslash}}p{{{width - _GAP:.1f}cm}}" if has_words else "l"
        for is_numeric, has_words, width in zip(block.is_numeric, wraps, widths, strict=True)
    )
    lines = []
    for row, note in zip(rows, notes, strict=True):
        spanning = rf"\multicolumn{{{len(row)}}}{{p{{{sum(widths) - _GAP:.1f}cm}}}}{{\quad\itshape {_text(note)}}}"
        lines += [row, [spanning]] if note else [row]
    return "{\\footnotesize\\setlength{\\tabcolsep}{3pt}\n" + table(heads, lines, columns, _text(block.caption)) + "}"
