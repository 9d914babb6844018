"""An exponent as a user gives it."""

import math
from fractions import Fraction
from typing import Any

from symfrp.errors import InputError

_LARGEST = 10.0


def read_exponent(name: str, given: Any) -> float:
    """Read a number or a fraction, and check that its size is possible for an exponent."""
    try:
        exponent = float(Fraction(given.replace(" ", "").strip("()")) if "/" in str(given) else given)
    except (ValueError, TypeError, ZeroDivisionError, AttributeError, OverflowError):
        exponent = math.nan
    if not abs(exponent) <= _LARGEST:
        raise InputError(
            f'The exponent of "{name}" must be a number or a fraction, such as 0.5 or 1/3, '
            f"from -{_LARGEST:g} to {_LARGEST:g}; got {given!r}."
        )
    return exponent
