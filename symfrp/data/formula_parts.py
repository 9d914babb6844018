"""A piece of a formula over columns, with what is known of its unit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from symfrp.algebra.expression import Expr
from symfrp.units import measure

BY_HAND = 0.01
"""The tolerance within which a number is taken as the user's own conversion factor: 0.225 for kN to kip."""
_MOST_NUMBERS = 8


class Temperature(NamedTuple):
    """A piece of a formula whose value depends on where its scale has its zero."""

    formula: Expr
    scale: str
    is_certain: bool = True
    """False for a piece such as T - 20, which may be a temperature or a difference, and so cannot be converted."""


class Line(NamedTuple):
    """A part's value when all its temperatures are equal: slope * kelvin + intercept."""

    slope: float
    intercept: float


@dataclass(frozen=True)
class Part:
    """A piece of the formula, with what is known of its unit."""

    formula: Expr
    units: Mapping[str, float] | None = field(default_factory=dict)
    """The columns' units, each with its power; None once that can no longer be followed."""
    numbers: tuple[float, ...] = ()
    """The numbers that multiply the part."""
    has_bare_column: bool = False
    """Whether the part uses a column with no unit. That column might be in per cent."""
    temperatures: tuple[Temperature, ...] = ()
    """The temperatures among the part's factors. Differences of temperature are not included."""
    line: Line | None = None
    """The line of a number, or of a sum of multiples of temperatures. It reveals a conversion that the user wrote."""


def size_of(units: Mapping[str, float]) -> tuple[tuple[float, ...], float]:
    """Return the dimension and the size of a product of known units."""
    measures = [(found, power) for unit, power in {"": 1, **units}.items() if (found := measure(unit))]
    axes = zip(*([power * each for each in found.dimension] for found, power in measures), strict=True)
    return tuple(round(sum(axis), 6) + 0.0 for axis in axes), math.prod(found.size**power for found, power in measures)


def factor_among(numbers: tuple[float, ...], factor: float) -> float | None:
    """Find a product of some of the numbers that is about equal to the factor."""
    numbers = numbers[:_MOST_NUMBERS]
    products = (math.prod(some) for count in range(1, len(numbers) + 1) for some in combinations(numbers, count))
    return next((product for product in products if abs(product / factor - 1) < BY_HAND), None)
