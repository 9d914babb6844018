"""Reading the glossary's file, and the user's own file that extends it."""

import os
import tomllib
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from symfrp.algebra.latex_text import check_label
from symfrp.errors import InputError, suggestion
from symfrp.glossary.kind import UNKNOWN, Kind
from symfrp.glossary.words import plain_words, symbol_key
from symfrp.units import is_known

_SHIPPED = Path(__file__).with_name("glossary.toml")
_OWN_FILE = "SYMFRP_GLOSSARY"
_NOT_INHERITED = ("meaning", "is_general", "usual", "also_takes")


class Words(BaseModel):
    """The file's table `words`."""

    model_config = ConfigDict(extra="forbid")

    ignored: list[str]
    symbol_endings: list[str]
    prepositions: list[str]
    against_lower: list[str]
    against_higher: list[str]
    specified: list[str]


class _Names(BaseModel):
    """The keys of an entry that say how its column may be headed."""

    model_config = ConfigDict(extra="forbid")

    symbols: list[str] = []
    result_symbols: list[str] = []
    names: list[str] = []
    name_endings: list[str] = []
    translated: dict[str, list[str]] = {}
    signs: list[str] = []


class Spelling(NamedTuple):
    """One way to write a kind in a header. A `*` in `text` matches any other letters."""

    text: str
    kind: Kind


@dataclass(frozen=True, eq=False)
class Glossary:
    """The kinds, and their spellings in the order of the file."""

    kinds: dict[str, Kind]
    words: Words
    symbols: list[Spelling]
    result_symbols: list[Spelling]
    names: list[Spelling]
    signs: list[Spelling]

    @cached_property
    def name_patterns(self) -> list[Spelling]:
        """The names that hold a `*`."""
        return [each for each in self.names if "*" in each.text]


def glossary() -> Glossary:
    """Return the shipped glossary, extended by the file that SYMFRP_GLOSSARY names."""
    return _load(os.environ.get(_OWN_FILE, ""))


def all_kinds() -> dict[str, Kind]:
    """List every kind in the glossary, by name.

    Examples
    --------
    >>> all_kinds()["concrete strength"].meaning
    'compressive strength of the concrete'
    """
    return dict(glossary().kinds)


def kind_named(name: str) -> Kind:
    """Look up a stored kind. A name from another user's glossary is unknown here."""
    return glossary().kinds.get(name, UNKNOWN)


def require_kind(name: str) -> Kind:
    """Look up a kind that the user typed, in any case, and refuse a name that the glossary lacks."""
    kinds = {**glossary().kinds, UNKNOWN.name: UNKNOWN}
    by_words = {plain_words(own): kind for own, kind in kinds.items()}
    if kind := by_words.get(plain_words(name)):
        return kind
    raise InputError(f'The glossary has no kind "{name}".{suggestion(name, kinds)} symfrp kinds lists them.')


@cache
def _load(own_file: str) -> Glossary:
    content = tomllib.loads(_SHIPPED.read_text(encoding="utf-8"))
    if not own_file:
        return _build(content)
    try:
        own = tomllib.loads(Path(own_file).read_text(encoding="utf-8-sig"))
        return _build(_merged(own, content))
    except ValidationError as error:
        fault = error.errors()[0]
        problem = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    except (OSError, ValueError, TypeError, AttributeError) as error:
        problem = str(error)
    raise InputError(f"{_OWN_FILE} names {own_file}, which cannot be read as a glossary. {problem}")


def _merged(own: Any, shipped: Any, key: str = "") -> Any:
    """Merge the user's glossary into the shipped glossary.

    Lists of names are joined, and any other value of the user's replaces the shipped value. The user's kinds come
    first.
    """
    if isinstance(own, dict) and isinstance(shipped, dict):
        new = {name: value for name, value in own.items() if name not in shipped}
        return new | {name: _merged(own[name], each, name) if name in own else each for name, each in shipped.items()}
    is_joined = isinstance(own, list) and isinstance(shipped, list) and key not in ("possible", "usual")
    return [*own, *shipped] if is_joined else own


def _build(content: dict[str, Any]) -> Glossary:
    if strange := content.keys() - {"words", "kinds"}:
        raise InputError(f'It has a table "{strange.pop()}". Begin each kind with [kinds."its name"].')
    words = Words(**content["words"])
    for key in ("ignored", "prepositions", "against_lower", "against_higher"):
        setattr(words, key, [plain_words(each) for each in getattr(words, key)])
    found = Glossary({}, words, [], [], [], [])
    entries, properties = content["kinds"], {each.name for each in fields(Kind)} - {"name", "ancestors"}
    checker = TypeAdapter(Kind)
    for name, entry in entries.items():
        kind = found.kinds[name] = checker.validate_python(_with_inherited(name, entries))
        _check(kind, entries)
        spelled = _Names(**{key: value for key, value in entry.items() if key not in (*properties, "is_a")})
        found.symbols.extend(Spelling(symbol_key(each), kind) for each in spelled.symbols)
        found.result_symbols.extend(Spelling(symbol_key(each), kind) for each in spelled.result_symbols)
        found.names.extend(Spelling(_name_pattern(each), kind) for each in _all_names(spelled))
        found.signs.extend(Spelling(plain_words(each), kind) for each in spelled.signs)
    return found


def _with_inherited(name: str, entries: dict[str, Any]) -> dict[str, Any]:
    ancestors: list[str] = []
    while parent := entries[ancestors[-1] if ancestors else name].get("is_a"):
        if parent not in entries or parent in (name, *ancestors):
            raise InputError(f'"{name}" cannot be a "{parent}": the glossary has no such kind, or is_a makes a loop.')
        ancestors.append(parent)
    inherited = {
        key: value for each in reversed(ancestors) for key, value in entries[each].items() if key not in _NOT_INHERITED
    }
    return {"meaning": name, **inherited, **entries[name], "name": name, "ancestors": ancestors}


def _check(kind: Kind, entries: dict[str, Any]) -> None:
    check_label(kind.typeset)
    if kind.unit and not is_known(kind.unit):
        raise InputError(f'The unit "{kind.unit}" of "{kind.name}" is not known.')
    if strange := [other for other in kind.also_takes if other not in entries]:
        raise InputError(f'"{kind.name}" also takes "{strange[0]}", which is not a kind in the glossary.')


def _all_names(spelled: _Names) -> list[str]:
    with_endings = [f"{name} {ending}" for name in spelled.names for ending in spelled.name_endings]
    return [*spelled.names, *with_endings, *(name for names in spelled.translated.values() for name in names)]


def _name_pattern(name: str) -> str:
    """Return a name as plain words. A star that touches its word, as in the German "*festigkeit", stays joined to it."""
    words = plain_words(name)
    return words.replace("* ", "*", 1) if name.startswith("*") and not name.startswith("* ") else words
