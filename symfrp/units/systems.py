"""Corresponding SI and US customary units."""

import math
import re
from collections.abc import Sequence

from symfrp.errors import InputError
from symfrp.units.conversion import measure, measure_of
from symfrp.units.names import ANGLES, COUNTS, TIMES
from symfrp.units.sizes import SIZES
from symfrp.units.spelling import Unit, read_unit
from symfrp.units.temperatures import as_difference, is_difference, is_temperature, scale_of

SYSTEMS = ("si", "us")

_COUNTERPARTS = (
    ("mm", "in"),
    ("m", "ft"),
    ("mm^2", "in^2"),
    ("m^2", "ft^2"),
    ("mm^3", "in^3"),
    ("m^3", "ft^3"),
    ("mm^4", "in^4"),
    ("N", "lbf"),
    ("kN", "kip"),
    ("N*mm", "lbf*in"),
    ("kN*m", "kip*ft"),
    ("MPa", "psi"),
    ("GPa", "ksi"),
    ("kN/m^3", "lbf/ft^3"),
    ("N/mm^3", "lbf/in^3"),
    ("kg", "lbm"),
    ("g/m^2", "oz/yd^2"),
    ("kg/m^3", "pound/yd^3"),
)
_ENERGY_PER_AREA = ("N/mm", "lbf/in")
"""The counterparts of J/m^2. A load per length, which has the same dimension, is converted name by name."""
_SCALES = {"°C": ("°C", "°F"), "°F": ("°C", "°F"), "K": ("K", "°F"), "°R": ("K", "°R")}
_SHARED = {
    **{name: name for name in TIMES | ANGLES},
    **{"millisecond": "ms", "second": "s", "minute": "min", "hour": "h", "hertz": "Hz"},
    **{"degree": "deg", "radian": "rad", "milliradian": "mrad"},
}
"""How the units that both systems share are written."""
_SMALL_NUMBERS = {1e-2: "%", 1e-3: "‰", 1e-6: "ppm"}
_ENERGIES = frozenset({"joule", "kilojoule", "megajoule", "kilocalorie"})
_PER_WORD = re.compile(r"(?:/|\bper )\s*([a-z]+)$")

_USUAL = (
    *("fraction", "%", "microstrain"),
    *("mm", "m", "cm", "in", "mm^2", "cm^2", "in^2"),
    *("N", "kN", "MN", "lbf", "kip", "tf"),
    *("MPa", "GPa", "psi", "ksi", "kgf/cm^2"),
    *("N*mm", "kN*m", "kip*in", "kip*ft"),
)


def usual_units(like: str) -> list[str]:
    """Return the units in which databases usually give a quantity that is measured in `like`."""
    own = measure(like) if like else None
    return [unit for unit in _USUAL if own and (other := measure(unit)) and other.dimension == own.dimension]


def counterpart(unit: str, system: str) -> str:
    """Return the usual unit of similar size in the system. Times and angles are kept, so mm/year gives in/year."""
    names, side = read_unit(unit), SYSTEMS.index(system)
    if names is None:
        raise InputError(f'The unit "{unit}" is not known, so the equation cannot be converted.')
    scale = _SCALES[scale_of(unit)][side] if scale_of(unit) else ""
    if is_temperature(unit) or is_difference(unit):
        return as_difference(scale) if is_difference(unit) else scale
    degrees = [(name, power) for name, power in names if SIZES[name].dimension == SIZES["kelvin"].dimension]
    own = tuple(each for each in names if each[0] not in _SHARED and each not in degrees)
    if measure_of(own).is_pure_number:
        if scale == scale_of(unit):
            return unit
        factors = [(text, 1.0) for size, text in _SMALL_NUMBERS.items() if math.isclose(size, measure_of(own).size)]
    elif not (factors := _factors(own, side)):
        raise InputError(
            f'symfrp has no {system.upper()} counterpart of "{unit}", so the equation cannot be converted. '
            "In Python, convert_units takes a new unit for each column."
        )
    factors += [(scale, power) for _, power in degrees]
    factors += [(_SHARED[name], power) for name, power in names if name in _SHARED]
    if (per := _PER_WORD.search(unit)) and per[1] in COUNTS:  # mm/cycle
        factors.append((per[1], -1))
    above = "*".join(_raised(text, power) for text, power in factors if power > 0)
    return "/".join([above or "1", *(_raised(text, -power) for text, power in factors if power < 0)])


def _factors(unit: Unit, side: int) -> list[tuple[str, float]]:
    """Convert a unit as a whole if it is a usual quantity, such as a stress, and otherwise name by name.

    Return an empty list if neither is possible.
    """
    has_energy = any(name in _ENERGIES for name, _ in unit)
    pairs = [*_COUNTERPARTS, *([_ENERGY_PER_AREA] if has_energy else [])]
    if whole := _nearest(unit, side, pairs):
        return [(whole, 1)]
    measured = [(name, power) for name, power in unit if any(SIZES[name].dimension)]
    measured.sort(key=lambda each: not SIZES[each[0]].dimension[1])  # a force or a stress before a length
    factors = [(_nearest(((name, 1.0),), side, _COUNTERPARTS), power) for name, power in measured]
    # A unit that is itself a product, as ft^3 for litres is, cannot take a power.
    is_written = all(text.isalpha() or (text and power == 1) for text, power in factors)
    return factors if is_written and not has_energy else []


def _nearest(unit: Unit, side: int, pairs: Sequence[tuple[str, str]]) -> str:
    own = measure_of(unit)
    gaps = {
        pair: min(abs(math.log(own.size / each.size)) for each in found)
        for pair in pairs
        if (found := [each for each in map(measure, pair) if each and each.dimension == own.dimension])
    }
    return min(gaps, key=gaps.__getitem__)[side] if gaps else ""


def _raised(text: str, power: float) -> str:
    return text if power == 1 else f"{text}^{power:g}"
