"""A dimension as one number, which adds and scales as the exponents of a product do."""

import math

import numpy as np

from symfrp.units.conversion import measure

_AXES = np.log([2, 3, 5, 7, 11, 13])
"""One number for each base dimension. No simple multiples of the logarithms of primes add up to zero."""
_UNKNOWN_UNITS = 9973
SAME_DIMENSION = 1e-9
"""The tolerance within which two numbers represent the same dimension."""


def dimension_of(unit: str) -> float:
    """Return the number that represents a unit's dimension.

    It is zero for a pure number, or for no unit at all. An unknown unit gets a dimension of its own.
    """
    found = measure(unit)
    if found is None:
        return math.log(17 + math.pi * (int.from_bytes(unit.encode()) % _UNKNOWN_UNITS))
    return float(_AXES @ found.dimension)


def is_same_dimension(first: float, second: float) -> bool:
    """Return whether two dimension numbers differ only by rounding."""
    return abs(first - second) < SAME_DIMENSION


LENGTH, _MASS, _TIME = _AXES[:3].tolist()
AREA = 2 * LENGTH
FORCE = _MASS + LENGTH - 2 * _TIME
STRESS = FORCE - AREA
