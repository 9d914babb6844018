"""A switch splits one input into a low and a high fuzzy set. A condition takes one set from one or two switches."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from symfrp.equation import Variable
from symfrp.fitting.power_law import is_logged

LOW, HIGH, EITHER = -1, 1, 0
Condition = tuple[int, ...]
"""For each switch: LOW, HIGH or EITHER."""

_PLACES = 24
_OUTER_SHARE = 0.1
"""No switch lies among this share of the tests at either end."""
_STEEPNESS = (2.0, 5.0)
"""The slopes of a gentle and of a sharp switch, over one standard deviation of its input."""
_NARROW = 50
_GREATEST_POWER = 60.0
"""A greater power would overflow not far outside the tests."""


class Switch(NamedTuple):
    """A split of one input into a low and a high fuzzy set.

    The grade of the high set is 1 / (1 + exp(-slope * u)), where u is the input's offset from `place`.
    """

    input: int
    """The input's position among the numeric inputs."""
    place: float
    slope: float


class Axis:
    """One numeric input, with the round numbers at which it may be switched."""

    def __init__(self, variable: Variable, values: np.ndarray) -> None:
        self.variable = variable
        self.is_logged = is_logged(variable)
        scaled = self.scaled(values)
        self.spread = float(scaled.std()) or 1.0
        self.typical = self._round_near(float(scaled.mean()), self.spread / 4)
        centre = float(self.scaled(self.typical))
        self.origin = centre if abs(centre) > _NARROW * self.spread else 0.0
        """What the shared law subtracts from the scaled input: zero, unless the law's constant would then overflow."""
        low, high = np.quantile(scaled, [_OUTER_SHARE, 1 - _OUTER_SHARE])
        edges = np.linspace(low, high, _PLACES + 1)
        reach = (high - low) / _PLACES / 2 or self.spread / _PLACES
        self.places = sorted({self._round_near(float(each), reach) for each in (edges[:-1] + edges[1:]) / 2})
        self.slopes = [self._round_slope(each / self.spread) for each in _STEEPNESS]

    def scaled(self, values: np.ndarray | float) -> np.ndarray:
        """Return the values on the scale on which a law is linear: logarithms, if the input is always positive."""
        return np.log(values) if self.is_logged else np.asarray(values)

    def _round_near(self, scaled: float, reach: float) -> float:
        ends = np.array([scaled - reach, scaled, scaled + reach])
        low, middle, high = np.exp(ends) if self.is_logged else ends
        return next((each for each in roundings(float(middle)) if low <= each <= high), float(middle))

    def _round_slope(self, slope: float) -> float:
        """Round a slope as it is printed: as a power for a logged input, and otherwise as a width, 1 / slope."""
        printed = min(slope, _GREATEST_POWER) if self.is_logged else 1 / slope
        rounded = next(each for each in roundings(printed) if abs(each / printed - 1) < 0.2)
        return rounded if self.is_logged else 1 / rounded


def roundings(value: float, most_figures: int = 12) -> Iterator[float]:
    """Yield roundings of a number, from coarse to fine.

    Examples
    --------
    >>> list(roundings(0.3714, 2))
    [0.0, 0.5, 0.4, 0.35, 0.37]
    """
    decade = math.floor(math.log10(abs(value))) if value else 0
    for power in range(decade + 1, decade - most_figures, -1):
        for step in (5, 1) if power <= decade else (1,):
            yield float(f"{round(value / (step * 10.0**power)) * step}e{power}")


def conditions_of(switches: Sequence[Switch]) -> list[Condition]:
    """List the conditions that a factor may have. Two sets of one input are not joined."""
    if len(switches) < 2:
        return [(side,) for side in (LOW, HIGH) for _ in switches]
    single: list[Condition] = [(LOW, EITHER), (HIGH, EITHER), (EITHER, LOW), (EITHER, HIGH)]
    joined = [(first, second) for first in (LOW, HIGH) for second in (LOW, HIGH)]
    return single if switches[0].input == switches[1].input else [*single, *joined]


def in_order(switches: Sequence[Switch]) -> tuple[Switch, ...]:
    """Return the canonical form of a set of switches.

    Two switches on one input get the same slope, so that the medium set between them is never negative.
    """
    ordered = sorted(switches)
    if len(ordered) == 2 and ordered[0].input == ordered[1].input:
        ordered = sorted({each._replace(slope=max(one.slope for one in ordered)) for each in ordered})
    return tuple(ordered)


def offsets(axes: Sequence[Axis], switches: Sequence[Switch], scaled: np.ndarray) -> list[np.ndarray]:
    """Return each switch's input minus its place, from the scaled inputs as (input, row)."""
    return [scaled[each.input] - axes[each.input].scaled(each.place) for each in switches]


def weights_of(conditions: Sequence[Condition], high_grades: Sequence[np.ndarray]) -> np.ndarray:
    """Return the degree to which each condition holds, as (condition, row)."""
    weights = np.ones((len(conditions), len(high_grades[0])))
    for weight, condition in zip(weights, conditions, strict=True):
        for side, grade in zip(condition, high_grades, strict=True):
            if side != EITHER:
                weight *= grade if side == HIGH else 1 - grade
    return weights


def high_grades(axes: Sequence[Axis], switches: Sequence[Switch], scaled: np.ndarray) -> list[np.ndarray]:
    """Return the grade of each switch's high set."""
    return [expit(each.slope * u) for each, u in zip(switches, offsets(axes, switches, scaled), strict=True)]


def reference_for(axes: Sequence[Axis], switches: Sequence[Switch], condition: Condition, number: int) -> float:
    """Return the value at which an input's power in a factor is 1: its own switch's place, or a typical value."""
    own = (each.place for each, side in zip(switches, condition, strict=True) if side and each.input == number)
    return next(own, axes[number].typical)
