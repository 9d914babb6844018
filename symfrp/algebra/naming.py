"""Safe symbols for the names that users give their columns."""

import re
import unicodedata
from collections.abc import Container, Mapping

from symfrp.algebra.parser import RESERVED
from symfrp.columns import split_header


def greek_name(letter: str) -> str | None:
    """Return a Greek letter's name, such as `rho` or `Delta`; None for any other character."""
    match = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)", unicodedata.name(letter, ""))
    if match is None:
        return None
    name = match[2].lower().replace("lamda", "lambda")
    return name if match[1] == "SMALL" else name.capitalize()


def spelled_out(name: str) -> str:
    """Return the name with accents dropped and Greek letters spelled, as in `rho_f`."""
    if name.isascii():
        return name
    letters = [letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter)]
    text = "".join(f"{greek}_" if (greek := greek_name(letter)) else letter for letter in letters)
    return re.sub(r"_(?![A-Za-z0-9])", "", text) if text != "".join(letters) else text


def safe_symbol(name: str, taken: Container[str]) -> str:
    """Return a symbol that resembles the name, is valid in every export, and is not yet taken."""
    stem = re.sub(r"[^A-Za-z0-9]+", "_", re.sub("['’′`]", "", spelled_out(name))).strip("_")
    if not stem[:1].isalpha():
        stem = f"x{stem}"
    symbol = f"{stem}_" if stem in RESERVED else stem
    copy = 1
    while symbol in taken:
        copy += 1
        symbol = f"{stem}_{copy}"
    return symbol


def ratio_names(headers: Mapping[str, str]) -> dict[str, str]:
    """Return the printed form of each ratio, such as `(a/d)` for `a_d`. `headers` maps symbols to headers."""
    names = {symbol: split_header(header)[0] for symbol, header in headers.items()}
    return {
        symbol: f"({name})"
        for symbol, name in names.items()
        if re.fullmatch(r"[A-Za-z]\w*/[A-Za-z]\w*", name) and list(names.values()).count(name) == 1
    }


def name_key(name: str) -> str:
    """Return a key that is equal for two spellings of one name. Case matters only in a single letter: d is not D."""
    bare = re.sub(r"[\s_,'’′`]", "", spelled_out(name))
    return bare if len(bare) == 1 else bare.casefold()
