"""How each optimiser looks for the switches. Each starts from the shared law alone, which is one rule."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from symfrp.anfis.optimiser import Optimiser
from symfrp.anfis.population import PopulationOptimiser
from symfrp.anfis.readable.problem import Choice, Problem
from symfrp.anfis.readable.switches import Switch
from symfrp.anfis.scaled_tests import ScaledTests
from symfrp.anfis.support_vectors import SupportVectors

_COARSE_STEP = 4
"""The hybrid rule first tries every n-th place, where n is this number."""
_OFFERED = 12
_MOST_SWITCHES = 2


class SwitchBox:
    """The switches as points in the unit cube. Each has three coordinates: its input, its place and its slope."""

    step = 0.3
    top_speed = 0.5

    def __init__(self, problem: Problem) -> None:
        self.problem, self.best = problem, problem.one_rule
        self.start = np.full(3 * _switch_count(problem), 0.5)
        self.start_cost = np.inf

    def first_points(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw points from the whole cube."""
        return rng.random((count, len(self.start)))

    def score(self, points: np.ndarray) -> np.ndarray:
        """Return each point's cost, and keep the best choice so far."""
        choices = [self.problem.choice([self._switch(*each) for each in point.reshape(-1, 3)]) for point in points]
        self.best = _cheapest(self.best, *choices)
        return np.array([each.cost for each in choices])

    def _switch(self, input_share: float, place_share: float, slope_share: float) -> Switch:
        number = _position(input_share, len(self.problem.axes))
        places, slopes = self.problem.axes[number].places, self.problem.axes[number].slopes
        return Switch(number, places[_position(place_share, len(places))], slopes[_position(slope_share, len(slopes))])


def choices(problem: Problem, optimiser: Optimiser, rng: np.random.Generator) -> Iterator[Choice]:
    """Return an iterator over the best choice so far after each iteration."""
    if isinstance(optimiser, PopulationOptimiser):
        box = SwitchBox(problem)
        return (box.best for _ in optimiser.explore(box, rng))
    if isinstance(optimiser, SupportVectors):
        return _from_support_vectors(problem, optimiser, rng)
    return _by_descent(problem)


def _by_descent(problem: Problem) -> Iterator[Choice]:
    """Add the best switch from a coarse grid, and then another. Then move them step by step to lower the cost."""
    grid = [
        Switch(number, place, slope)
        for number, axis in enumerate(problem.axes)
        for place in axis.places[min(_COARSE_STEP, len(axis.places)) // 2 :: _COARSE_STEP]
        for slope in axis.slopes
    ]
    best = grown = problem.one_rule
    for _ in range(_switch_count(problem)):
        grown = _cheapest(*(problem.choice([*grown.switches, each]) for each in grid))
        best = _cheapest(best, grown)
        yield best
    while (moved := _cheapest(best, *_neighbours(problem, best))) is not best:
        best = moved
        yield best


def _neighbours(problem: Problem, choice: Choice) -> Iterator[Choice]:
    for switch in choice.switches:
        axis, others = problem.axes[switch.input], [each for each in choice.switches if each != switch]
        here = axis.places.index(switch.place)
        for place in axis.places[max(here - 2, 0) : here + 3]:
            yield from (problem.choice([*others, Switch(switch.input, place, slope)]) for slope in axis.slopes)


def _from_support_vectors(problem: Problem, optimiser: SupportVectors, rng: np.random.Generator) -> Iterator[Choice]:
    """Try other inputs for one switch in each iteration, at the support vectors of a kernel regression."""
    standard = (problem.scaled - problem.centres[:, None]) / problem.spreads[:, None]
    tests = ScaledTests(standard, problem.levels, problem.target, problem.effects, problem.blocks)
    vectors, importance, _ = optimiser.support(tests, 1, rng)
    vectors = vectors * problem.spreads + problem.centres

    def offered() -> Switch:
        number = int(rng.integers(len(problem.axes)))
        axis, value = problem.axes[number], rng.choice(vectors[:, number], p=importance)
        place = axis.places[int(np.argmin(np.abs(axis.scaled(np.array(axis.places)) - value)))]
        return Switch(number, place, axis.slopes[rng.integers(len(axis.slopes))])

    best = problem.one_rule
    for iteration in count():
        in_turn = best.switches[:: 1 if iteration % 2 else -1]
        kept = in_turn[: _switch_count(problem) - 1]
        best = _cheapest(best, *(problem.choice([*kept, offered()]) for _ in range(_OFFERED)))
        yield best


def _switch_count(problem: Problem) -> int:
    return min(problem.most_rules - 1, _MOST_SWITCHES)


def _position(share: float, length: int) -> int:
    return min(int(share * length), length - 1)


def _cheapest(*offered: Choice) -> Choice:
    """Return the choice with the least cost, or the first of those with equal costs."""
    return min(offered, key=lambda each: each.cost)
