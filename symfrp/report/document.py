"""A Document: the content of a job's report, built once from its Result and rendered for each medium."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from symfrp.equation import Equation
from symfrp.equation.shown import as_shown
from symfrp.equation.symbols import SentencePart, scope_text, scope_typeset
from symfrp.export.tables import cell_text, rounded_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tone = Literal["plain", "good", "warning", "bad", "kind", "aside"]
"""`kind` is for the sentence that says whether an equation has a safety margin."""


@dataclass(frozen=True, eq=False)
class Block:
    """One piece of a section."""

    is_detail: bool = field(default=False, kw_only=True)
    """Whether the summary leaves the block out."""

    def brief(self) -> "Block":
        """Return the block as the summary shows it."""
        return self


@dataclass(frozen=True, eq=False)
class Text(Block):
    """A paragraph."""

    text: str
    tone: Tone = "plain"
    typeset: Sequence[SentencePart] = ()
    """What a medium that typesets mathematics shows in place of the text."""


@dataclass(frozen=True, eq=False)
class Table(Block):
    """A table, whose numbers every medium rounds alike."""

    frame: pd.DataFrame
    number_format: str | None = None
    """The format of the numbers. By default three decimals, or three figures for very large or small numbers."""
    main_rows: Sequence[bool] | None = None
    """The rows that the summary keeps; by default, all."""
    detail_columns: Sequence[str] = ()
    """The columns that the summary leaves out."""
    caption: str = ""
    """The caption. A printed document numbers it, and the terminal leaves it out."""
    widths: Sequence[float] = ()
    """The column widths on paper, in centimetres. By default they follow the text."""
    note_column: str | None = None
    """A column of sentences. A page puts each sentence on a line of its own, under its row."""

    def brief(self) -> "Table":
        """Return the table with only its main rows and columns."""
        rows = self.frame if self.main_rows is None else self.frame[list(self.main_rows)]
        return replace(self, frame=rows.drop(columns=list(self.detail_columns)), main_rows=None, detail_columns=())

    def apart_from_notes(self) -> tuple["Table", list[str]]:
        """Return the table without its note column, and each row's note."""
        if self.note_column is None:
            return self, [""] * len(self.frame)
        rest = replace(self, frame=self.frame.drop(columns=self.note_column), note_column=None)
        return rest, list(self.frame[self.note_column])

    @property
    def heads(self) -> list[str]:
        """The headers."""
        return [str(each) for each in self.frame.columns]

    @property
    def is_numeric(self) -> list[bool]:
        """Whether each column is numeric."""
        return [kind.kind in "if" for kind in self.frame.dtypes]

    @property
    def rows(self) -> list[list[str]]:
        """Every cell as text."""
        return [[self._text(cell) for cell in row] for row in self.frame.astype(object).itertuples(index=False)]

    def _text(self, cell: Any) -> str:
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        if isinstance(cell, float) and self.number_format and pd.notna(cell):
            return rounded_text(cell, self.number_format)
        return cell_text(cell)


@dataclass(frozen=True, eq=False)
class Formula(Block):
    """An equation's steps, and its table of symbols."""

    equation: Equation
    in_words: Sequence[str] = ()
    """Lines that replace the steps in plain text, when the steps are too long to read."""
    is_clause_text: bool = False
    """Whether its symbols follow the word "where", with their meanings and limits alone."""


@dataclass(frozen=True, eq=False)
class Working(Block):
    """An equation worked out for one member, with the numbers put in."""

    equation: Equation
    values: Mapping[str, Any]
    """The value of every input, parameter and step, by symbol."""
    only: Collection[str] | None = None
    """The symbols of the steps to show; by default, all."""


@dataclass(frozen=True, eq=False)
class Changes(Block):
    """The steps in which one equation differs from another, as lines to delete and to insert."""

    old: Equation
    new: Equation


@dataclass(frozen=True, eq=False)
class Calculator(Block):
    """A form that evaluates an equation, in a medium that supports forms."""

    equation: Equation
    example: Mapping[str, Any] = field(default_factory=dict)
    """The form's initial values, by header."""


@dataclass(frozen=True, eq=False)
class Pictures(Block):
    """Some of the document's figures, side by side."""

    captions: Mapping[str, str]
    """The captions, by the figure's name."""


@dataclass(frozen=True, eq=False)
class Code(Block):
    """Lines to be typed or saved as they are."""

    text: str


@dataclass(frozen=True, eq=False)
class Section:
    """A heading, and the blocks under it."""

    heading: str
    blocks: Sequence[Block]
    is_detail: bool = False
    """Whether the summary leaves the section out."""
    is_folded: bool = False
    """Whether a page shows the section closed until the reader opens it."""
    is_a_statement: bool = False
    """Whether the heading is itself a statement, and so is printed even with nothing under it."""
    level: Literal[1, 2] = 1
    """The heading level. A section at level 2 is part of the preceding section at level 1."""
    starts_a_page: bool = False

    def brief(self) -> "Section":
        """Return the section without its details."""
        kept = [] if self.is_detail else [each.brief() for each in self.blocks if not each.is_detail]
        return replace(self, blocks=kept)


@dataclass(frozen=True, eq=False)
class Document:
    """A title, sections, figures and sheets. A medium shows the blocks that it can, and skips a section with none."""

    title: str
    sections: Sequence[Section]
    figures: Mapping[str, Callable[[], "Figure"]] = field(default_factory=dict)
    """The function that draws each figure, by name. Drawing is slow, so a figure is drawn only when needed."""
    sheets: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The whole tables, unrounded, for a workbook."""

    def printed_sections(self) -> list[Section]:
        """Return the sections for a page or paper, without empty tables, figures with no data, or empty sections."""
        sections = [replace(each, blocks=list(self._with_content(each.blocks))) for each in self.sections]
        return [each for each in sections if each.blocks]

    def shown_figures(self) -> list[str]:
        """Return the names of the figures in the printed sections."""
        blocks = [block for section in self.printed_sections() for block in section.blocks]
        return [name for block in blocks if isinstance(block, Pictures) for name in block.captions]

    def _with_content(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Pictures):
                drawn = {name: caption for name, caption in block.captions.items() if name in self.figures}
                yield from [Pictures(drawn)] if drawn else []
            elif not isinstance(block, Table) or len(block.frame):
                yield block

    def brief(self) -> "Document":
        """Return the summary, which fits on a screen."""
        return replace(self, sections=[section.brief() for section in self.sections])


def paragraphs(texts: Iterable[str], tone: Tone = "plain", is_detail: bool = False) -> list[Block]:
    """Return a block for each text."""
    return [Text(text, tone, is_detail=is_detail) for text in texts]


def scope_paragraph(equation: Equation, more: Sequence[str] = ()) -> list[Block]:
    """Return a paragraph of an equation's scope followed by the sentences in `more`, or no block if both are empty."""
    if not equation.scope:
        return paragraphs([" ".join(more)] if more else [])
    after = "".join(f" {each}" for each in more)
    return [
        Text(scope_text(equation) + after, typeset=[*scope_typeset(as_shown(equation).equation), SentencePart(after)])
    ]


def figure_files(names: Iterable[str]) -> list[str]:
    """Return the files that a page's figures may be saved as."""
    return [f"figures/{name}.{suffix}" for name in names for suffix in ("svg", "png")]
