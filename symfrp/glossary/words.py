"""A header's name as plain words, so that different spellings of one name can be compared."""

import re
import unicodedata
from collections.abc import Iterable

from symfrp.algebra.naming import spelled_out

_CHINESE = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_CHINESE}]|[^\W_{_CHINESE}]+|[*#/]")
_LOWER_THEN_UPPER = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})")
_PIECE = re.compile(rf"[{_CHINESE}]+|[^\s,:;=()\[\]{_CHINESE}]+")
_LONGEST_SYMBOL = 2
"""Before any subscript. Three letters are as likely an abbreviation, as in "Strength req"."""


def plain_words(text: str) -> str:
    """Return the words in lower case, without accents, between single spaces. Each Chinese character is a word."""
    text = _LOWER_THEN_UPPER.sub(" ", spelled_out(text))  # ConcreteStrength
    text = text.replace("@", " at ")
    return " ".join(_WORD.findall(text.casefold()))


def first_clause(text: str) -> str:
    """Return the text before its first comma, bracket or the like."""
    return re.split(r"[,;:(\[，（]|\s[-–—]\s", text)[0]


def has_phrase(words: str, phrase: str) -> bool:
    """Return whether the words contain the phrase, as whole words."""
    return f" {phrase} " in f" {words} "


def without_phrases(words: str, phrases: Iterable[str]) -> str:
    """Remove each of the phrases."""
    padded = f" {words} "
    for phrase in phrases:
        padded = padded.replace(f" {phrase} ", " ")
    return padded.strip()


def head_of(words: str, prepositions: Iterable[str]) -> str:
    """Return the words before the first preposition: "load" for "load at cracking"."""
    first, *others = words.split(" ")
    count = next((place for place, word in enumerate(others) if word in prepositions), len(others))
    return " ".join([first, *others[:count]])


def as_compound(words: str) -> str:
    """Rewrite "strength of concrete" as "concrete strength", and "load at failure" as "failure load"."""
    return " ".join(reversed(re.split(r" (?:of|at) ", words)))


def symbol_key(text: str) -> str:
    """Return a key that is equal for two spellings of a symbol, keeping its case: f'c, f_c and fc are one symbol."""
    return re.sub(r"[\s_,.'’′`]", "", spelled_out(text))


def pieces_of(name: str) -> list[str]:
    """Split a name at spaces, commas and brackets, and where Chinese meets other letters."""
    pieces = (piece.strip("/") for piece in _PIECE.findall(unicodedata.normalize("NFKC", name)))
    return [piece for piece in pieces if piece.strip("-–")]


def looks_like_a_symbol(piece: str) -> bool:
    """Return whether a piece of a name is written as symbols are: very short, Greek, or with a subscript or a prime."""
    if re.search(f"[{_CHINESE}]", piece):
        return False
    parts = re.split(r"[_/'’′`]|(?<=[α-ωΑ-Ω])", piece)
    return len(parts[0]) <= _LONGEST_SYMBOL
