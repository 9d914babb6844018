"""Columns by identity, and formulas that follow their columns through a change of name.

A column's identity is the header under which the project first read it. Its name may change; its identity does not.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from symfrp.algebra.naming import safe_symbol
from symfrp.columns import match_header, split_header
from symfrp.data.shaping import is_on_levels, single_conditions
from symfrp.errors import InputError
from symfrp.projects.record import Record

ColumnId = str

_BEFORE_A_SIDE = r"(?:^|[(<>=\n]|\band\b|\bor\b)\s*"
_AFTER_A_SIDE = r"(?=\s*(?:$|[)<>=!:\n]|\band\b|\bor\b))"
_SIGN_OF_LEVELS = re.compile(r"\s*(?:==|!=|=)|\s+(?:not in|in)\s*[(\[]")


@dataclass(frozen=True)
class Naming:
    """The current header of each column."""

    headers: Mapping[ColumnId, str]
    in_file: Mapping[ColumnId, str]
    """The headers in the file. A defined column has none."""

    @cached_property
    def symbols(self) -> dict[ColumnId, str]:
        """The symbol of each column in a formula."""
        symbols: dict[ColumnId, str] = {}
        for column, header in self.headers.items():
            symbols[column] = safe_symbol(split_header(header)[0], symbols.values())
        return symbols

    def header(self, column: ColumnId) -> str:
        """Return a column's header, or its identity if the table lacks it."""
        return self.headers.get(column, column)

    def find(self, name: str) -> ColumnId:
        """Find the column that a name means. A name that fits none is taken as the identity of a missing column."""
        columns = {header: column for column, header in self.headers.items()}
        earlier = {header: self.headers[column] for column, header in self.in_file.items()}
        for wanted in (name, split_header(name)[0]):
            with suppress(InputError):  # it fits several
                if (header := match_header(columns, wanted, earlier)) in columns:
                    return columns[header]
        return name

    def spellings(self, column: ColumnId) -> tuple[str, ...]:
        """List the ways to write a column in a formula."""
        header = self.headers[column]
        return header, split_header(header)[0], self.symbols[column]


class Mention(Record):
    """A column's name inside a formula."""

    column: ColumnId
    typed: str
    is_header: bool = False
    """Whether a whole header is allowed here. Otherwise only a symbol is allowed."""


class Formula(Record):
    """Typed text in which each column is stored by its identity."""

    parts: tuple[str | Mention, ...]

    @classmethod
    def read(cls, text: str, naming: Naming) -> "Formula":
        """Find the columns that a formula names."""
        return cls(parts=tuple(filter(None, _formula_parts(text, naming))))

    @classmethod
    def read_condition(cls, text: str, naming: Naming) -> "Formula":
        """Find the columns that a condition names. A category's level is never taken for a column."""
        parts: list[str | Mention] = []
        for single in single_conditions(text):
            parts += [" and "] if parts else []
            sign = _SIGN_OF_LEVELS.search(single) if is_on_levels(single) else None
            if sign is None:
                parts += _formula_parts(single, naming)
            else:
                parts += [_whole_header(single[: sign.start()], naming), single[sign.start() :]]
        return cls(parts=tuple(filter(None, parts)))

    @classmethod
    def read_lines(cls, text: str, pattern: str, naming: Naming) -> "Formula":
        """Find one column in each line: in the first group of `pattern`."""
        parts: list[str | Mention] = []
        for line in text.splitlines(keepends=True):
            found = re.match(pattern, line)
            parts += (
                [line[: found.start(1)], _whole_header(found[1], naming), line[found.end(1) :]] if found else [line]
            )
        return cls(parts=tuple(filter(None, parts)))

    @property
    def columns(self) -> list[ColumnId]:
        """The columns that the formula names."""
        return [each.column for each in self.parts if isinstance(each, Mention)]

    @property
    def has_numbers(self) -> bool:
        """Whether the formula holds a number, which may be an amount in some unit."""
        return any(re.search(r"(?<![\w.])[\d.]*\d", each) for each in self.parts if isinstance(each, str))

    def text(self, naming: Naming) -> str:
        """Return the formula as text, with the current names of the columns."""
        return "".join(each if isinstance(each, str) else _spelled(each, naming) for each in self.parts)


def _spelled(mention: Mention, naming: Naming) -> str:
    if mention.column not in naming.headers or mention.typed in naming.spellings(mention.column):
        return mention.typed
    return naming.headers[mention.column] if mention.is_header else naming.symbols[mention.column]


def _whole_header(text: str, naming: Naming) -> str | Mention:
    by_symbol = {symbol: column for column, symbol in naming.symbols.items()}
    column = by_symbol.get(text.strip()) or naming.find(text.strip())
    return Mention(column=column, typed=text.strip(), is_header=True) if column in naming.headers else text


def _formula_parts(text: str, naming: Naming) -> Iterator[str | Mention]:
    """Split a formula into plain text and column names.

    A symbol counts anywhere. A name such as a/d counts only as a whole side of a comparison, or in its own brackets.
    """
    columns = {safe_symbol(split_header(header)[0], ()): column for column, header in naming.in_file.items()}
    columns |= {name: column for column in reversed(list(naming.headers)) for name in naming.spellings(column)}
    columns |= {symbol: column for column, symbol in naming.symbols.items()}
    names = sorted((name for name in columns if not re.fullmatch(r"[\d.]*", name)), key=len, reverse=True)
    phrases, symbols = (
        "|".join(re.escape(name) for name in names if name.isidentifier() == is_symbol) or "(?!)"
        for is_symbol in (False, True)
    )
    end = 0
    for found in re.finditer(rf"{_BEFORE_A_SIDE}({phrases}){_AFTER_A_SIDE}|(?<![\w.])({symbols})(?!\w)", text):
        group = 1 if found[1] else 2
        yield text[end : found.start(group)]
        yield Mention(column=columns[found[group]], typed=found[group])
        end = found.end(group)
    yield text[end:]
