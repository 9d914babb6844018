"""The size and dimension of a unit, and the change from one unit to another."""

import math
from functools import cache
from typing import Any, NamedTuple

from symfrp.errors import InputError
from symfrp.units.names import ANGLES, TIMES
from symfrp.units.sizes import DIMENSIONS, SIZES, ZEROS
from symfrp.units.spelling import Unit, other_reading, read_unit
from symfrp.units.temperatures import is_difference


class Conversion(NamedTuple):
    """A change of unit: new = factor * old + offset."""

    factor: float
    offset: float = 0.0

    def apply(self, value: Any) -> Any:
        """Return a number, or an array of them, in the new unit."""
        return self.factor * value + self.offset


SAME = Conversion(1.0)


class Measure(NamedTuple):
    """A unit in SI base units."""

    dimension: tuple[float, ...]
    """The power of each of DIMENSIONS, and last that of angle."""
    size: float
    zero: float
    """The zero of the unit's scale: 273.15 for °C."""

    @property
    def is_pure_number(self) -> bool:
        """Whether the unit has no dimension, as with % and cycles."""
        return not any(self.dimension)


def measure(text: str) -> Measure | None:
    """Return the measure of a unit; None if the unit is not known."""
    unit = read_unit(text)
    return None if unit is None else measure_of(unit)


def is_same_unit(first: str, second: str) -> bool:
    """Return whether two texts name one unit, as MPa and N/mm2 do. A header's °C agrees with Δ°C."""
    try:
        return conversion(first, second) == SAME
    except InputError:
        return False


def spans_decades(text: str) -> bool:
    """Return whether the unit is a time or a count of cycles, whose tested values are often ten times apart."""
    names = [name for name, _ in read_unit(text) or ()]
    return text.casefold().startswith("cycle") or (len(names) == 1 and names[0] in TIMES)


def conversion(old: str, new: str) -> Conversion:
    """Return the change from one unit to another. It has no offset if either is a difference of temperature.

    Raises InputError for an unknown unit or for units of different quantities. The message is part of a sentence,
    which the caller completes.
    """
    if old == new:
        return SAME
    source, goal = _known(old), _known(new)
    if source == goal:
        return SAME
    # A density in lb/ft3 may be converted to kg/m3 or to kN/m3.
    for readings in ((source, goal), (other_reading(source), goal), (source, other_reading(goal))):
        before, after = map(measure_of, readings)
        if before.dimension == after.dimension:
            factor = before.size / after.size
            offset = 0.0 if is_difference(old) or is_difference(new) else (before.zero - after.zero) / after.size
            return Conversion(float(f"{factor:.15g}"), float(f"{offset:.13g}"))
    raise InputError(f'"{old or "-"}" cannot be converted to "{new or "-"}"')


def _known(text: str) -> Unit:
    if (unit := read_unit(text)) is None:
        raise InputError(f'the unit "{text}" is not known')
    return unit


@cache
def measure_of(unit: Unit) -> Measure:
    """Return the measure of a unit that has been read."""
    dimension = [float(sum(SIZES[name].dimension[i] * power for name, power in unit)) for i in range(len(DIMENSIONS))]
    angle = float(sum(power for name, power in unit if name in ANGLES))
    # Whole powers of fractions stay exact, so that a change of units has no noise to round away.
    size = math.prod(SIZES[name].size ** (int(power) if power.is_integer() else power) for name, power in unit)
    zero = ZEROS.get(unit[0][0], 0) if len(unit) == 1 and unit[0][1] == 1 else 0
    return Measure((*dimension, angle), float(size), float(zero))
