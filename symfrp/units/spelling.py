"""The text of a unit, such as `kN-m` or `N/mm²`, as powers of named units."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from symfrp.units.names import COUNTS, WEIGHTS, meaning

Unit = tuple[tuple[str, float], ...]
"""Names of units in order, each with its power. A pure number has none."""

_LONGEST = 40
_PURE_NUMBER = ("", "-", "--", "1", "/")
_SUPERSCRIPT = re.compile(r"[⁺⁻]?[⁰¹²³⁴-⁹]+(?:\.[⁰¹²³⁴-⁹]+)?")
_MULTIPLE = re.compile(r"[x×*]?\s*(?:10\^\(?|1[eE])(?P<power>[+-]?[1-9]\d?)(?![\d.])\)?[\s*·⋅×]*(?P<unit>.*)")
_FORCE_OR_MASS_FIRST = re.compile(r"(?i)(?:[km]n|kgf?|tf)\b|n[\s.*·⋅•×-]")


def _difference(match: re.Match[str]) -> str:
    return f"Δ{match[1][0].upper()}"


_REWRITES = (
    (r"[−–—]", "-"),
    (r"^\^0\s*(?=[CF]$)", "°"),  # a superscript zero, typed for the degree sign
    (r"\bK(?=[\s./*·-]+(?i:ft|in))|(?<=\b(?i:ft|in)[\s.*·-])K\b", "kip"),  # the K in K-FT is not kelvin
    (r"(?i)\bk[\s.]N\b", "kN"),
    (r"\bn(?=[\s./*·-]+(?i:mm))", "N"),
    (r"\*\*", "^"),
    (r"(?i)(?:°|\bdeg(?:rees?|\.)?)\s*(C|F|K)(?:elsius|ahrenheit)?\b", r"°\1"),
    (r"(?:[Δ∆]|(?i:\bdelta))[\s_]*(?i:°|deg|o)?\s*((?i:celsius|fahrenheit|kelvin|[cfr])|K|(?<=°)k)\b", _difference),
    (r"(?i)\b(?:wt|vol)\.?\s*%|%\s*(?:by\s+)?(?:wt|weight|vol|volume|mass)\b\.?", "%"),
    (r"(?i)\b(?:tonne|ton|t)s?[- ]?(?:force|f)\b", "tf"),
    (r"(?i)\b(?:pound|lb)s?[- ]force\b", "lbf"),
    (r"(?i)\bsq\.?\s*([a-z]+)", r"\1^2"),
    (r"(?i)\bcu\.?\s*([a-z]+)", r"\1^3"),
    (r"(?i)\bper\s*cent\b", "%"),
    (r"(?i)\s+per\s+", "/"),
)
_FACTOR = re.compile(
    r"(?P<word>°?[^\W\d_]+|[%‰°])"
    r"(?:\.?\^\(?(?P<raised>-?\d(?:\.\d+)?)\)?|\.?(?P<attached>-?[1-6]))?"
    r"(?:[\s.*·⋅•×-]+|$)"
)


@lru_cache(maxsize=4096)
def read_unit(text: str) -> Unit | None:
    """Return the unit that the text names; None if any word in it is not a unit."""
    if len(text.strip()) > _LONGEST:
        return None
    text = _plain(text)
    multiple = _MULTIPLE.fullmatch(text)
    if multiple is None:
        return _read_quotient(text)
    power, unit = int(multiple["power"]), _read_quotient(multiple["unit"])
    # A strain headed "x10^6" has been multiplied by a million, and a count headed so has been divided.
    if unit is None or (power > 0 and not multiple["unit"]):
        return None
    powers = Counter(dict(unit))
    powers.update({"percent": power, "permille": -power})  # their ratio is exactly ten
    return _in_order(powers)


def is_multiple(text: str) -> bool:
    """Return whether the text is a known unit with a power of ten before it, as `10³ N` is."""
    return is_known(text) and _MULTIPLE.fullmatch(_plain(text)) is not None


def _plain(text: str) -> str:
    """Rewrite the text with one spelling for each sign."""
    # Without the caret, normalising would turn 10³ into 103.
    text = unicodedata.normalize("NFKC", _SUPERSCRIPT.sub(r"^\g<0>", text)).strip()
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    # M is a metre in KN.M and KG/M3. Elsewhere it may be a moment or a molarity.
    return re.sub(r"\bM(?![A-Za-z])", "m", text) if _FORCE_OR_MASS_FIRST.match(text) else text


def _read_quotient(text: str) -> Unit | None:
    if text in _PURE_NUMBER:
        return ()
    above, *below = (part.strip() for part in text.split("/"))
    products = [(above, 1)] if above not in ("", "1") else []
    products += [(part, -1) for part in below]
    powers: Counter[str] = Counter()
    for product, sign in products:
        if (factors := _read_product(product)) is None:
            return None
        powers.update({name: sign * power for name, power in factors.items()})
    unit = _in_order(powers)
    return other_reading(unit) if _means_a_force(unit) else unit


def is_known(text: str) -> bool:
    """Return whether the text names a unit."""
    return read_unit(text) is not None


def states_a_ratio(text: str) -> bool:
    """Return whether the text states a plain ratio, as `fraction` and `mm/mm` do, and `-` does not."""
    return read_unit(text) == () and text.strip() not in (*_PURE_NUMBER, "–", "−") and text.casefold() not in COUNTS


def other_reading(unit: Unit) -> Unit:
    """Return the unit with each mass read as its weight, and each weight as its mass."""
    swapped = {**WEIGHTS, **{weight: mass for mass, weight in WEIGHTS.items()}}
    return _in_order({swapped.get(name, name): power for name, power in unit})


def _read_product(text: str) -> Counter[str] | None:
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1].strip()
    powers: Counter[str] = Counter()
    position = 0
    while position < len(text):
        factor = _FACTOR.match(text, position)
        if factor is None or (named := meaning(factor["word"])) is None:
            return None
        *first_names, last_name = [*named] or [""]
        # In Nmm-2 or kNm2 the power belongs to the last name alone.
        exponent = float(factor["raised"] or factor["attached"] or 1)
        powers.update({name: named[name] for name in first_names})
        powers.update({last_name: named[last_name] * exponent} if named else {})
        position = factor.end()
    return powers if text else None


def _in_order(powers: dict[str, float] | Counter[str]) -> Unit:
    return tuple(sorted((name, float(power)) for name, power in powers.items() if power))


def _means_a_force(unit: Unit) -> bool:
    """Return whether a mass in the unit means a force.

    lb and t are forces, except in a density. kg is a mass, except in a stress.
    """
    powers = dict(unit)
    if "kilogram" in powers:
        return -2 in (powers.get("centimeter"), powers.get("millimeter"))
    return bool(powers.keys() & WEIGHTS.keys()) and -3 not in powers.values()
