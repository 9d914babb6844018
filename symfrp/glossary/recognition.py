"""Recognising a column's kind from its header, its unit and its values.

A whole name or a symbol gives a specific kind. The last words of a longer name give only a general one, so
"flange width" is never mistaken for the width of a web. Where the evidence conflicts, the kind is unknown.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from symfrp.columns import split_header
from symfrp.glossary.cells import Cells
from symfrp.glossary.kind import UNKNOWN, Kind
from symfrp.glossary.loading import Glossary, Spelling, glossary
from symfrp.glossary.words import (
    as_compound,
    first_clause,
    has_phrase,
    head_of,
    looks_like_a_symbol,
    pieces_of,
    plain_words,
    symbol_key,
    without_phrases,
)
from symfrp.units import is_known


def recognise(header: str, unit: str = "", cells: pd.Series | None = None, is_result: bool = False) -> Kind:
    """Return the kind of a column, or UNKNOWN. `unit` replaces the header's own.

    Examples
    --------
    >>> recognise("fpc (psi)").name, recognise("N (kN)").name, recognise("N (kN)", is_result=True).name
    ('concrete strength', 'axial load', 'axial resistance')
    """
    unit = unit or split_header(header)[1]
    unit = unit if is_known(unit) else ""
    values = Cells(cells, unit)
    for kinds in _candidates(glossary(), header, unit, is_result):
        if fitting := [kind for kind in kinds if values.fit(kind)]:
            return next((kind for kind in fitting if values.are_usual(kind)), fitting[0])
    return UNKNOWN


def has_short_symbol(header: str) -> bool:
    """Return whether the header is a symbol such as k or x2, or a ratio. Such a header names a quantity of some kind."""
    name = split_header(header)[0]
    return "/" in name or re.fullmatch(r"[a-z]{1,2} ?\d*", plain_words(name)) is not None


@lru_cache(maxsize=4096)
def _candidates(known: Glossary, header: str, unit: str, is_result: bool) -> list[list[Kind]]:
    """List the kinds that a header and its unit allow, in groups. The most certain group comes first."""
    return [kinds for kinds in _Header(known, header, unit, is_result).readings() if kinds]


@dataclass(frozen=True)
class _Header:
    known: Glossary
    header: str
    unit: str
    is_result: bool

    def readings(self) -> Iterator[list[Kind]]:
        name = split_header(self.header)[0]
        if not self.is_result:
            # A bracket after a label is no unit, as in "Author (year)".
            yield [kind for kind in self._named(self.header) if kind.holds == "labels"]
        yield from map(self._by_unit, self.by_symbol(name))
        words, symbol = self._words_and_symbol(name)
        for text in dict.fromkeys([name, words]):
            yield self._with_symbol(self._fitting(self._named(text)), words, symbol if text == words else "")
        is_interrupted = self._is_interrupted(name, words)
        by_ending = self._by_ending(words, is_interrupted) or self._by_ending(name, is_interrupted)
        by_ending = [kind for kind in by_ending if not self._opens_with_other_side(name, kind)]
        by_sign = [] if self.is_result else self._by_sign(name)
        if by_ending and by_ending[0].input != "yes":
            yield by_ending
        yield by_sign
        yield self._with_symbol(by_ending, words, symbol if self._is_one_word(words) else "")
        yield self._by_unit(self._by_symbol_pattern(name))

    def by_symbol(self, name: str) -> Iterator[list[Kind]]:
        """Yield the kinds that match the name as a symbol, in groups.

        Matches with the same case come first. After that, case matters only in the shortest symbols: d is not D, and mu
        is not Mu.
        """
        known = self.known
        tables = [known.result_symbols, known.symbols] if self.is_result else [known.symbols]
        for key in self._symbol_keys(name):
            for table in tables:
                # With no unit, a single letter is not enough to choose the safe side of a result.
                if not (self.is_result and len(key) == 1 and not self.unit and table is known.symbols):
                    yield [kind for text, kind in table if text == key]
            for table in tables if len(key) > (1 if self.unit else 2) else ():
                yield [kind for text, kind in table if text.casefold() == key.casefold()]

    def _symbol_keys(self, name: str) -> list[str]:
        keys = [symbol_key(name)]
        for ending in reversed(self.known.words.symbol_endings):
            if keys[-1].casefold().endswith(ending) and len(keys[-1]) > len(ending):
                keys.append(keys[-1][: -len(ending)])
        return keys

    def _by_symbol_pattern(self, name: str) -> list[Kind]:
        """List the kinds whose symbol patterns match the name.

        In a pattern, a star matches a subscript of up to three letters, and a question mark matches one letter.
        """
        patterns = [each for each in self.known.symbols if "*" in each.text or "?" in each.text]
        keys = {*self._symbol_keys(name), symbol_key(re.split(r"[_,]", name)[0])}
        return [
            kind
            for text, kind in patterns
            if any(re.fullmatch(re.escape(text).replace(r"\*", r"\w{0,3}").replace(r"\?", r"\w"), key) for key in keys)
        ]

    def _words_and_symbol(self, name: str) -> tuple[str, str]:
        """Separate the words from a symbol that comes after or before them, as in "Web width, bw"."""
        pieces = pieces_of(name)
        if len(pieces) < 2:
            return name, ""
        if any(self.by_symbol(pieces[-1])) or (looks_like_a_symbol(pieces[-1]) and not self._is_a_word(pieces[-1])):
            return " ".join(pieces[:-1]), pieces[-1]
        if any(self.by_symbol(pieces[0])):
            return " ".join(pieces[1:]), pieces[0]
        return name, ""

    def _opens_with_other_side(self, name: str, kind: Kind) -> bool:
        """Return whether a name begins with a result's symbol of the opposite safe side, as in "Pu with mass loss"."""
        first = next(iter(pieces_of(name)), "")
        sides = {each.safe_side for group in self.by_symbol(first) for each in self._fitting(group)}
        return self.is_result and kind.safe_side is not None and bool(sides - {None, kind.safe_side})

    def _is_a_word(self, piece: str) -> bool:
        """Return whether a short piece is a word of the glossary's names, such as "no" or "id"."""
        word = plain_words(piece)
        return len(word) > 1 and any(has_phrase(text, word) for text, _ in self.known.names)

    def _is_one_word(self, text: str) -> bool:
        return " " not in without_phrases(plain_words(text), self.known.words.ignored)

    def _named(self, text: str) -> list[Kind]:
        """List the kinds that have this as a whole name."""
        words = plain_words(text)
        fewer = without_phrases(words, self.known.words.ignored)
        for form in (words, fewer, as_compound(fewer)):
            if kinds := [kind for name, kind in self.known.names if name == form]:
                return kinds
        return []

    def _by_ending(self, text: str, is_interrupted: bool) -> list[Kind]:
        """List the kinds with a pattern such as "* strength" that fits the name. The longest pattern comes first."""
        words = plain_words(text)
        if not words or "/" in words:
            return []
        # The "to" in "spacing to diameter ratio" is not a preposition.
        head = words if words.endswith(" ratio") else head_of(words, self.known.words.prepositions)
        head = without_phrases(head, self.known.words.ignored) or head
        matches = [each for each in self.known.name_patterns if _fits_pattern(each.text, words, head)]
        # The end of a name is stronger evidence than its beginning.
        matches.sort(key=lambda each: (not each.text.startswith("*"), -len(each.text)))
        kinds = self._fitting([kind for _, kind in matches])
        if not (self.is_result and kinds and kinds[0].safe_side):
            return kinds
        sided = [each for each in matches if each.kind in kinds and each.kind.safe_side and not is_interrupted]
        return [each.kind for each in sided if not self._is_contradicted(each, words)]

    def _is_interrupted(self, name: str, words: str) -> bool:
        """Return whether a comma or a bracket comes before the main word, as in "Capacity, 10% mass loss"."""
        head = head_of(plain_words(words), self.known.words.prepositions)
        return not has_phrase(plain_words(first_clause(name)), head)

    def _is_contradicted(self, match: Spelling, words: str) -> bool:
        """Return whether other words of a result's name contradict the safe side of the pattern that it fits."""
        known, side = self.known, match.kind.safe_side
        against = known.words.against_higher if side == "higher" else known.words.against_lower
        if any(has_phrase(words, each) for each in against):
            return True
        if not match.text.startswith("*"):
            return False
        before = f" {head_of(words, known.words.prepositions)}".rpartition(match.text[1:])[0] + " "
        for text, other in known.names:
            noun = f"{text[1:]} "
            if not text.startswith("*") or other.safe_side == side or noun not in before:
                continue
            # "Strength loss" is a loss and "drift capacity" a capacity, but "loss strength" could be either.
            is_compound = match.text.startswith("* ") and before.endswith(noun) and other.safe_side != "higher"
            is_rival = (
                other.safe_side or other.input == "ask" or (side == "higher" and other.unit not in ("", "-", "mm"))
            )
            if is_rival and not is_compound:
                return True
        return False

    def _by_sign(self, name: str) -> list[Kind]:
        words = plain_words(name)
        return [kind for sign, kind in self.known.signs if has_phrase(words, sign)]

    def _with_symbol(self, kinds: list[Kind], words: str, symbol: str) -> list[Kind]:
        """Use a symbol to decide which kind is meant, as in "Compressive strength fc".

        If the symbol names another quantity, as in "Reinforcement ratio rho_v" or "Width bf", only a general kind
        is left.
        """
        by_symbol = [kind for group in self.by_symbol(symbol) for kind in self._fitting(group)] if symbol else []
        if narrower := [kind for kind in by_symbol if any(wider.name in kind.ancestors for wider in kinds)]:
            return [*narrower, *kinds]
        may_conflict = bool(by_symbol) or self._is_one_word(words)
        if len(symbol_key(symbol)) < 2 or not may_conflict or self.is_result:
            return kinds
        return [kind if _agrees(kind, by_symbol) else self._general(kind) for kind in kinds]

    def _general(self, kind: Kind) -> Kind:
        broader = (self.known.kinds[name] for name in kind.ancestors)
        return next((each for each in broader if each.is_general), UNKNOWN)

    def _fitting(self, kinds: list[Kind]) -> list[Kind]:
        """Keep the kinds that fit the unit. A result is always a number, whatever its name."""
        return [kind for kind in kinds if kind.fits_unit(self.unit) and (kind.holds == "numbers" or not self.is_result)]

    def _by_unit(self, kinds: list[Kind]) -> list[Kind]:
        """Narrow a symbol's kinds by the unit.

        With no unit, a symbol is a pure number if it can be. If it can have two dimensions, it is not recognised.
        """
        kinds = self._fitting(kinds)
        if self.unit:
            return kinds
        if pure := [kind for kind in kinds if kind.unit == "-"]:
            return pure
        return kinds if len({kind.unit for kind in kinds}) == 1 else []


def _agrees(kind: Kind, by_symbol: list[Kind]) -> bool:
    """Return whether a kind from a header's words agrees with its symbol's kinds. A kind that no clause uses always does."""
    is_harmless = kind.is_general or kind.input != "yes" or kind.holds != "numbers"
    return is_harmless or any(kind.is_a(other.name) or kind.name in other.also_takes for other in by_symbol)


def _fits_pattern(pattern: str, words: str, head: str) -> bool:
    if pattern.startswith("*"):
        return f" {head}".endswith(pattern[1:])
    return pattern.endswith(" *") and words.startswith(pattern[:-1])


def is_specified_value(header: str, kind: Kind) -> bool:
    """Return whether a column holds the values that were specified, in place of measured ones.

    Examples
    --------
    >>> [is_specified_value(each, recognise(each)) for each in ("fy_nom (MPa)", "fck (MPa)", "fy (MPa)")]
    [True, True, False]
    """
    name = split_header(header)[0]
    spellings = plain_words(name), symbol_key(name).casefold()
    is_said = any(has_phrase(each, plain_words(word)) for each in spellings for word in glossary().words.specified)
    return is_said or kind.is_a("characteristic concrete strength")
