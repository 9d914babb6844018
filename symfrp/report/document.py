"""A Document: what a job has to say, built once from its Result and rendered for each medium."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from symfrp.equation import Equation
from symfrp.equation.shown import as_shown
from symfrp.equation.symbols import Stretch, scope_text, scope_typeset
from symfrp.export.tables import cell_text, rounded_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tone = Literal["plain", "good", "warning", "bad", "kind", "aside"]
"""`kind` is for the sentence that says whether an equation has a safety margin."""


@dataclass(frozen=True, eq=False)
class Block:
    """One piece of a section."""

    is_detail: bool = field(default=False, kw_only=True)
    """The summary leaves it out."""

    def brief(self) -> "Block":
        """As the summary shows it."""
        return self


@dataclass(frozen=True, eq=False)
class Text(Block):
    """A paragraph."""

    text: str
    tone: Tone = "plain"
    typeset: Sequence[Stretch] = ()
    """What a medium that sets mathematics shows in place of the text."""


@dataclass(frozen=True, eq=False)
class Table(Block):
    """A table, whose numbers every medium rounds alike."""

    frame: pd.DataFrame
    number_format: str | None = None
    """By default three decimals, or three figures for the very large or small."""
    main_rows: Sequence[bool] | None = None
    """The rows that the summary keeps; by default, all."""
    detail_columns: Sequence[str] = ()
    """The columns that the summary leaves out."""
    caption: str = ""
    """A paper numbers it. The terminal leaves it out."""
    widths: Sequence[float] = ()
    """On paper, in centimetres; by default they follow the text."""
    note_column: str | None = None
    """A column of sentences. A page sets each on a line of its own, under its row."""

    def brief(self) -> "Table":
        """With its main rows and columns alone."""
        rows = self.frame if self.main_rows is None else self.frame[list(self.main_rows)]
        return replace(self, frame=rows.drop(columns=list(self.detail_columns)), main_rows=None, detail_columns=())

    def apart_from_notes(self) -> tuple["Table", list[str]]:
        """Give the table without its note column, and each row's note."""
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
        """For each column."""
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
    """In plain text, these stand in for steps that are too long to read."""
    is_clause_text: bool = False
    """Whether its symbols follow the word "where", with their meanings and limits alone."""


@dataclass(frozen=True, eq=False)
class Working(Block):
    """An equation worked out for one member, with the numbers put in."""

    equation: Equation
    values: Mapping[str, Any]
    """Of every input, parameter and step, by symbol."""
    only: Collection[str] | None = None
    """The symbols of the steps to show; by default, all."""


@dataclass(frozen=True, eq=False)
class Changes(Block):
    """The steps in which one equation differs from another, as lines to delete and to insert."""

    old: Equation
    new: Equation


@dataclass(frozen=True, eq=False)
class Calculator(Block):
    """A form that works an equation out, in a medium that can."""

    equation: Equation
    example: Mapping[str, Any] = field(default_factory=dict)
    """Its first values, by header."""


@dataclass(frozen=True, eq=False)
class Pictures(Block):
    """Some of the document's figures, side by side."""

    captions: Mapping[str, str]
    """By the figure's name."""


@dataclass(frozen=True, eq=False)
class Code(Block):
    """Lines to be typed or saved as they are."""

    text: str


@dataclass(frozen=True, eq=False)
class Section:
    """A heading, and what stands under it."""

    heading: str
    blocks: Sequence[Block]
    is_detail: bool = False
    """The summary leaves it out."""
    is_folded: bool = False
    """On a page, the reader must open it."""
    is_a_statement: bool = False
    """The heading says something itself, so it is printed even with nothing under it."""
    level: Literal[1, 2] = 1
    """At 2, it is a part of the last section before it that is at 1."""
    starts_a_page: bool = False

    def brief(self) -> "Section":
        """Without its details."""
        kept = [] if self.is_detail else [each.brief() for each in self.blocks if not each.is_detail]
        return replace(self, blocks=kept)


@dataclass(frozen=True, eq=False)
class Document:
    """A medium shows the blocks that it can, and skips a section that has none."""

    title: str
    sections: Sequence[Section]
    figures: Mapping[str, Callable[[], "Figure"]] = field(default_factory=dict)
    """How to draw each, by name. Drawing is slow, so it waits until a figure is wanted."""
    sheets: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The whole tables, unrounded, for a workbook."""

    def printed_sections(self) -> list[Section]:
        """For a page or paper: without empty tables, figures that there are no numbers for, or sections left bare."""
        sections = [replace(each, blocks=list(self._with_content(each.blocks))) for each in self.sections]
        return [each for each in sections if each.blocks]

    def _with_content(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Pictures):
                drawn = {name: caption for name, caption in block.captions.items() if name in self.figures}
                yield from [Pictures(drawn)] if drawn else []
            elif not isinstance(block, Table) or len(block.frame):
                yield block

    def brief(self) -> "Document":
        """The summary, which fits on a screen."""
        return replace(self, sections=[section.brief() for section in self.sections])


def paragraphs(texts: Iterable[str], tone: Tone = "plain", is_detail: bool = False) -> list[Block]:
    """A block for each text."""
    return [Text(text, tone, is_detail=is_detail) for text in texts]


def scope_paragraph(equation: Equation, more: Sequence[str] = ()) -> list[Block]:
    """A paragraph of an equation's scope and then these sentences; none if there is nothing to say."""
    if not equation.scope:
        return paragraphs([" ".join(more)] if more else [])
    after = "".join(f" {each}" for each in more)
    return [Text(scope_text(equation) + after, typeset=[*scope_typeset(as_shown(equation).equation), Stretch(after)])]


def figure_files(names: Iterable[str]) -> list[str]:
    """The files that a page's figures are saved as."""
    return [f"figures/{name}.{suffix}" for name in names for suffix in ("svg", "png")]
