"""Layer 1: the four shapes of fuzzy set.

A set is a vector: its centre, then the logarithms of its widths, so that any vector is a valid set. In each function
`offset` is the input minus the centre, and `sizes` are the widths themselves.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

TINY = 1e-300
"""The value that replaces zero under a logarithm or in a divisor."""


@dataclass(frozen=True)
class Shape:
    """One shape of membership function: how it is computed, printed and exported."""

    start: tuple[float, ...]
    """The sizes of a set that falls to one half at a distance of 1 from its centre."""
    log_grade: Callable[..., np.ndarray]
    gradient: Callable[..., list[np.ndarray]]
    """The gradient of the log grade with respect to each entry of the set's vector."""
    formula: str
    """Formula text: the grade if the set has edges, and otherwise minus its logarithm."""
    has_edges: bool
    """Whether the grade reaches zero."""
    matlab_name: str
    matlab_parameters: Callable[..., Sequence[float]]
    has_exponent: bool = False
    """Whether the last size is an exponent, and so does not scale with the input."""


def _gaussian(offset: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    return -0.5 * np.square(offset / sigma)


def _gaussian_gradient(offset: np.ndarray, sigma: np.ndarray) -> list[np.ndarray]:
    in_centre = offset / sigma**2
    return [in_centre, in_centre * offset]


def _bell(offset: np.ndarray, width: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    return -np.log1p(_raised(np.square(offset / width), exponent))


def _raised(square: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    return np.square(square) if np.allclose(exponent, 2, rtol=1e-14) else square**exponent


def _bell_gradient(offset: np.ndarray, width: np.ndarray, exponent: np.ndarray) -> list[np.ndarray]:
    square = np.square(offset / width) + TINY
    share = 2 * exponent * (1 - 1 / (1 + _raised(square, exponent)))
    return [share * offset / (square * width**2), share, -share * np.log(square) / 2]


def _trapezoid(offset: np.ndarray, left: np.ndarray, right: np.ndarray, top: np.ndarray | float = 0.0) -> np.ndarray:
    return np.log(np.clip(1 - (np.abs(offset) - top) / np.where(offset < 0, left, right), TINY, 1))


def _trapezoid_gradient(
    offset: np.ndarray, left: np.ndarray, right: np.ndarray, top: np.ndarray | float = 0.0
) -> list[np.ndarray]:
    side, beyond = np.where(offset < 0, left, right), np.abs(offset) - top
    on_slope = (beyond > 0) & (beyond < side)
    steepness = on_slope / np.where(on_slope, side - beyond, 1.0)
    widening = steepness * beyond
    return [steepness * np.sign(offset), widening * (offset < 0), widening * (offset >= 0), steepness * top]


def _triangle_gradient(offset: np.ndarray, left: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
    return _trapezoid_gradient(offset, left, right)[:3]


def _gaussmf(centre: float, sigma: float) -> Sequence[float]:
    return sigma, centre


def _gbellmf(centre: float, width: float, exponent: float) -> Sequence[float]:
    return width, exponent, centre


def _trimf(centre: float, left: float, right: float) -> Sequence[float]:
    return centre - left, centre, centre + right


def _trapmf(centre: float, left: float, right: float, top: float) -> Sequence[float]:
    return centre - top - left, centre - top, centre + top, centre + top + right


SHAPES = {
    "gaussian": Shape(
        start=(float(1 / np.sqrt(2 * np.log(2))),),
        log_grade=_gaussian,
        gradient=_gaussian_gradient,
        formula="0.5 * ({offset} / {0})^2",
        has_edges=False,
        matlab_name="gaussmf",
        matlab_parameters=_gaussmf,
    ),
    "bell": Shape(
        start=(1.0, 2.0),
        log_grade=_bell,
        gradient=_bell_gradient,
        formula="ln(1 + abs({offset} / {0})^(2 * {1}))",
        has_edges=False,
        matlab_name="gbellmf",
        matlab_parameters=_gbellmf,
        has_exponent=True,
    ),
    "triangular": Shape(
        start=(2.0, 2.0),
        log_grade=_trapezoid,
        gradient=_triangle_gradient,
        formula="max(0, min(1 + {offset} / {0}, 1 - {offset} / {1}))",
        has_edges=True,
        matlab_name="trimf",
        matlab_parameters=_trimf,
    ),
    "trapezoidal": Shape(
        start=(1.4, 1.4, 0.3),
        log_grade=_trapezoid,
        gradient=_trapezoid_gradient,
        formula="max(0, min(1, 1 + ({offset} + {2}) / {0}, 1 - ({offset} - {2}) / {1}))",
        has_edges=True,
        matlab_name="trapmf",
        matlab_parameters=_trapmf,
    ),
}
