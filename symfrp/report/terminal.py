"""A Document as text. Users' text is never read as markup, and cannot send control codes to the terminal."""

import io
import sys

import pandas as pd
import rich.table
import rich.text
from rich.console import Console

from symfrp.equation.limits import with_ascii_signs
from symfrp.equation.symbols import measured_steps, symbol_table
from symfrp.equation.wording import step_lines
from symfrp.errors import printable
from symfrp.report.changes import changes_as_text
from symfrp.report.document import Block, Changes, Code, Document, Formula, Section, Table, Text, Working
from symfrp.report.working import working_as_text

_STYLES = {"good": "green", "warning": "yellow", "bad": "red", "kind": "bold"}
_NO_EDGE = 1000
"""The table width for output that is not a terminal, such as a log file, where tables should not wrap."""


class Terminal:
    """A printer of documents. With `as_options`, a setting is worded as the command line's option."""

    def __init__(self, console: Console | None = None, as_options: bool = True) -> None:
        self.console = console or Console()
        self.as_options = as_options

    def document(self, document: Document) -> None:
        """Print each section in turn."""
        for section in document.sections:
            self.section(section)

    def section(self, section: Section) -> None:
        """Print a section's heading and those of its blocks that can be shown as text."""
        blocks = [
            each for each in section.blocks if isinstance(each, Text | Table | Formula | Code | Working | Changes)
        ]
        if section.heading and (blocks or section.is_a_statement):
            self.line(f"\n{section.heading}", "bold")
        for block in blocks:
            self._block(block)

    def line(self, text: str = "", style: str = "") -> None:
        """Print one line, which the terminal itself wraps."""
        self.console.print(self._literal(text, style), soft_wrap=True)

    def table(self, table: Table) -> None:
        """Print a table with right-aligned numbers and no borders."""
        grid = rich.table.Table(box=None, header_style="italic", pad_edge=True)
        for head, is_numeric in zip(table.heads, table.is_numeric, strict=True):
            grid.add_column(self._literal(head), justify="right" if is_numeric else "left", overflow="fold")
        for row in table.rows:
            grid.add_row(*map(self._literal, row))
        if not self.console.is_terminal:
            self.console.width = _NO_EDGE
        with self.console.capture() as captured:
            self.console.print(grid)
        print("\n".join(line.rstrip() for line in captured.get().splitlines()), file=self.console.file)

    def _block(self, block: Block) -> None:
        if isinstance(block, Text):
            self.line(block.text, _STYLES.get(block.tone, ""))
        elif isinstance(block, Code):
            self.line(block.text)
        elif isinstance(block, Working):
            self.line("\n".join(f"  {line}" for line in working_as_text(block)))
        elif isinstance(block, Changes):
            for line in changes_as_text(block):
                self.line(f"  {line}", "cyan")
        elif isinstance(block, Table) and len(block.frame):
            self.table(block)
        elif isinstance(block, Formula):
            notes = {row.name: row for row in measured_steps(block.equation)}
            for step in block.in_words or step_lines(block.equation):
                row = notes.get(step.partition(" = ")[0])
                note = f"  [{'; '.join(filter(None, [row.unit, row.meaning]))}]" if row else ""
                self.console.print(self._literal(f"  {step}", "bold cyan"), self._literal(note), sep="", soft_wrap=True)
            self.line("where" * block.is_clause_text)
            self.table(_symbols(block))

    def _literal(self, text: str, style: str = "") -> rich.text.Text:
        return rich.text.Text(_for_encoding(printable(text, self.as_options), self.console.encoding), style=style)


def _for_encoding(text: str, encoding: str) -> str:
    """Replace the signs of a limit by ASCII, unless the encoding is Unicode. No other encoding has both signs."""
    return text if encoding.lower().startswith("utf") else with_ascii_signs(text)


def _symbols(block: Formula) -> Table:
    """Return the table of symbols, without parameters and steps, which the lines of the formula already state."""
    rows = [
        (row.name, row.column, row.unit or "-", row.limits, row.meaning)
        for row in symbol_table(block.equation)
        if row.role in ("result", "input")
    ]
    table = pd.DataFrame(rows, columns=["Symbol", "Column", "Unit", "Valid range", ""])
    return Table(table.drop(columns="Column") if block.is_clause_text else table)


def as_plain_text(document: Document) -> str:
    """Return the document as text for Python's prompt, with settings as keywords and only signs that it can print."""
    stream = io.StringIO()
    console = Console(file=stream, force_terminal=False, force_jupyter=False, color_system=None)
    Terminal(console, as_options=False).document(document)
    return _for_encoding(stream.getvalue().strip("\n"), getattr(sys.stdout, "encoding", None) or "utf-8")
