"""A readable rule base with its printed constants: the source of the equation, the words and the .fis file."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from symfrp.anfis.readable.switches import EITHER, HIGH, LOW, Axis, Condition, Switch, reference_for
from symfrp.equation import Quantity, Variable

MOST_RULES = 4


class Law(NamedTuple):
    """A constant times powers of the inputs; or, where the result is not logged, a constant plus multiples of them."""

    constant: float
    exponents: dict[int, float]
    """The exponents, by the input's position."""


@dataclass(frozen=True)
class ReadableRules:
    """A rule base whose result is the shared law, times each factor to the power of its condition's weight."""

    axes: Sequence[Axis]
    result: Quantity
    is_logged: bool
    """Whether the result is logged. If not, the factors are terms, which are multiplied by their weights and added."""
    shared: Law
    categories: list[tuple[Variable, list[float]]]
    switches: tuple[Switch, ...]
    factors: dict[Condition, Law]

    @property
    def cells(self) -> list[Condition]:
        """The condition of each rule. Their weights add up to 1."""
        return cells_of(self.switches, list(self.factors))

    def factors_in(self, cell: Condition) -> list[Condition]:
        """List the factors that a rule has, by their conditions."""
        return [each for each in self.factors if _covers(each, cell)]

    def reference(self, condition: Condition, number: int) -> float:
        """Return the value that an input is divided by in a factor, or that is subtracted from it."""
        return reference_for(self.axes, self.switches, condition, number)

    def linear_form(self, cell: Condition) -> tuple[float, np.ndarray]:
        """Return a rule's output as a constant and a slope for each input, in logarithms where the law has them."""
        scale = np.log if self.is_logged else float
        constant, slopes = float(scale(self.shared.constant)), np.zeros(len(self.axes))
        slopes[list(self.shared.exponents)] = list(self.shared.exponents.values())
        constant -= float(slopes @ [each.origin for each in self.axes])
        for condition in self.factors_in(cell):
            law = self.factors[condition]
            constant += float(scale(law.constant))
            for number, exponent in law.exponents.items():
                slopes[number] += exponent
                constant -= exponent * float(self.axes[number].scaled(self.reference(condition, number)))
        return constant, slopes


def cells_of(switches: Sequence[Switch], conditions: Sequence[Condition]) -> list[Condition]:
    """Split the inputs' range into the fewest rules within which each of these conditions is constant."""
    is_one_input = len(switches) == 2 and switches[0].input == switches[1].input
    if is_one_input and all(map(any, zip(*conditions, strict=True))):
        return [(LOW, LOW), (HIGH, LOW), (HIGH, HIGH)]

    def holding(cell: Condition) -> list[bool]:
        return [_covers(each, cell) for each in conditions]

    def merged_along(place: int) -> list[Condition]:
        def turned(cell: Condition, side: int) -> Condition:
            return (*cell[:place], side, *cell[place + 1 :])

        is_same = {cell: holding(turned(cell, LOW)) == holding(turned(cell, HIGH)) for cell in corners}
        merged = {turned(cell, EITHER) if is_same[cell] else cell for cell in corners}
        return sorted(merged, key=lambda cell: (turned(cell, EITHER), cell))

    corners = list(product((LOW, HIGH), repeat=len(switches)))
    return min(map(merged_along, reversed(range(len(switches)))), key=len, default=[()])


def _covers(condition: Condition, cell: Condition) -> bool:
    return all(side in (EITHER, own) for side, own in zip(condition, cell, strict=True))
