"""Finding entries of the catalogue by the words that an engineer would use."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from symfrp.equation import Equation
from symfrp.equation.locating import catalogue_files

_IGNORED = frozenset({"and", "for", "in", "of", "the"})
_CITED = ("standard", "edition")


class _Entry(NamedTuple):
    family: str
    subject: frozenset[str]
    """The words that say what the entry is."""
    with_notes: frozenset[str]


def search_catalogue(words: str) -> list[str]:
    """Return the names of the entries that match every word, sorted by family. An empty search matches all entries.

    A word may be the start of a longer one. Notes often mention other standards, so they count only if nothing else
    matches.

    Examples
    --------
    >>> search_catalogue("EC4 circular")
    ['en-1994-2004-circular-tube']
    """
    entries = {name: _entry(name, file, file.stat().st_mtime_ns) for name, file in catalogue_files().items()}
    wanted = [word for word in _words(words) if word not in _IGNORED]
    found = [name for name, entry in entries.items() if _has_all(entry.subject, wanted)]
    found = found or [name for name, entry in entries.items() if _has_all(entry.with_notes, wanted)]
    return sorted(found, key=lambda name: (entries[name].family.casefold(), name))


def _has_all(own: frozenset[str], wanted: list[str]) -> bool:
    stems = [word.removesuffix("s") if len(word) > 4 else word for word in wanted]
    return all(any(each.startswith(stem) for each in own) for stem in stems)


@lru_cache(maxsize=1024)
def _entry(name: str, file: Path, _changed: int) -> _Entry:
    """Read an entry's words. The time of the file's last change is part of the cache's key."""
    equation = Equation.load(file)
    origin = equation.origin
    texts = [name, equation.name, origin.family, *(str(equation.provenance.get(key, "")) for key in _CITED)]
    phrases = [f" {' '.join(_pieces(text))} " for text in texts]
    for key, others in _other_names().items():
        texts += others if any(f" {key} " in phrase for phrase in phrases) else []
    subject = frozenset(word for text in texts for word in _spellings(text))
    notes = [*equation.notes, equation.result.description]
    return _Entry(origin.family, subject, subject.union(*map(_spellings, notes)))


@cache
def _other_names() -> dict[str, list[str]]:
    return tomllib.loads(files("symfrp.catalogue").joinpath("other_names.toml").read_text("utf-8"))


def _pieces(text: str) -> list[str]:
    letters = (each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", "".join(letters))


def _words(text: str) -> list[str]:
    """Split the text. A single digit stays with the word before it, or "Eurocode 2" would match any year."""
    return re.sub(r"(?<=[a-z]{2}) (?=\d\b)", "", " ".join(_pieces(text))).split()


def _spellings(text: str) -> list[str]:
    """List the words, and each adjacent pair joined with no space, as in "ACI440" and "pullout"."""
    pieces = _pieces(text)
    return [*pieces, *map("".join, pairwise(pieces))]
