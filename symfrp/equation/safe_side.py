"""Whether a lower or a higher result is the safe one, where an equation does not say."""

import re

from symfrp.algebra.naming import spelled_out
from symfrp.columns import split_header
from symfrp.equation.origin import SafeSide
from symfrp.equation.parts import Quantity
from symfrp.units import measure

_HIGHER_IS_SAFE = re.compile(
    r"\b((development|anchorage|lap|splice|transfer) length|crack (width|spacing)|loss(es)?|demand|uptake"
    r"|creep coefficient)\b|^l ?(d|db|dh|bd)$"
)
_LOWER_IS_SAFE = re.compile(r"\b(strength|resistance|capacity|retention|retained|(ultimate|rupture) \w* ?strain)\b")
_RESISTANCE_SYMBOLS = re.compile(r"(v|p|n|m|f|r|tau|fc|fcc|ecu) ?(c|u|n|r|rd|rk|exp|test|max|ult)?")
_RESISTANCE_UNITS = ("kN", "MPa", "kN*m", "kN/m")


def plain_safe_side(result: Quantity) -> SafeSide | None:
    """From the result's name and unit. None where either could be meant: a deflection is a demand, or a capacity."""
    name, description = _words(split_header(result.header)[0]), _words(result.description)
    if _HIGHER_IS_SAFE.search(name) or _HIGHER_IS_SAFE.search(description):
        return "higher"
    if _LOWER_IS_SAFE.search(name) or _LOWER_IS_SAFE.search(description):
        return "lower"
    if not result.unit:
        return "lower" if _RESISTANCE_SYMBOLS.fullmatch(name) else None
    own = measure(result.unit)
    resistances = [found.dimension for unit in _RESISTANCE_UNITS if (found := measure(unit))]
    return "lower" if own is not None and own.dimension in resistances else None


def _words(text: str) -> str:
    return " ".join(re.findall(r"[a-z]+", spelled_out(text).casefold()))
