"""What each operator means, on arrays. An undefined value is NaN, and NaN spreads as a spreadsheet's error does.

The Python export copies these functions, so they may use only NumPy and `_finite`.
"""

import numpy as np


def _finite(x: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(x), x, np.nan)


def divide(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return x / y; NaN where y is zero."""
    return _finite(np.divide(x, y))


def power(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return x to the power y; NaN for 0^0 and wherever the result is not a finite real number."""
    undefined = np.isnan(x) | np.isnan(y) | ((x == 0) & (y == 0))
    return _finite(np.where(undefined, np.nan, np.float_power(x, y)))


def exp(x: np.ndarray) -> np.ndarray:
    """Return e to the power x; NaN on overflow."""
    return _finite(np.exp(x))


def ln(x: np.ndarray) -> np.ndarray:
    """Return the natural logarithm; NaN unless x is positive."""
    return _finite(np.log(x))


def log10(x: np.ndarray) -> np.ndarray:
    """Return the common logarithm; NaN unless x is positive."""
    return _finite(np.log10(x))


def least(*values: np.ndarray) -> np.ndarray:
    """Return the minimum, row by row; NaN if any value is NaN."""
    found = values[0]
    for each in values[1:]:
        found = np.minimum(found, each)
    return found


def greatest(*values: np.ndarray) -> np.ndarray:
    """Return the maximum, row by row; NaN if any value is NaN."""
    found = values[0]
    for each in values[1:]:
        found = np.maximum(found, each)
    return found


def below(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return 1 where x < y, 0 where not, and NaN where either is NaN."""
    return np.heaviside(y - x, 0.0)


def at_most(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return 1 where x <= y, 0 where not, and NaN where either is NaN."""
    return np.heaviside(y - x, 1.0)


def above(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return 1 where x > y, 0 where not, and NaN where either is NaN."""
    return np.heaviside(x - y, 0.0)


def at_least(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return 1 where x >= y, 0 where not, and NaN where either is NaN."""
    return np.heaviside(x - y, 1.0)


def choose(condition: np.ndarray, if_true: np.ndarray, if_false: np.ndarray) -> np.ndarray:
    """Return the branch that the condition selects. A NaN in the other branch has no effect."""
    return np.where(condition == 1, if_true, np.where(condition == 0, if_false, np.nan))
