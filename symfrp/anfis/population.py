"""What the genetic algorithm and the swarm share: a box to search, scored a population at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from symfrp.anfis.network import Network
from symfrp.anfis.optimiser import Optimiser, State

_FIRST_SCATTER = 0.08
_COEFFICIENT_REACH = 0.5


class Box(Protocol):
    """A search space, as points in the unit cube. It keeps the best point that it has scored."""

    step: float
    """The standard deviation of a mutation."""
    top_speed: float
    """How far a particle may move in one iteration."""
    start: np.ndarray
    start_cost: float

    def first_points(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return the first population."""

    def score(self, points: np.ndarray) -> np.ndarray:
        """Return each point's cost."""


@dataclass(frozen=True)
class PopulationOptimiser(Optimiser):
    """An optimiser that scores many points at each iteration."""

    population_size: int = 30
    search: str = "premises"
    """What is searched. "premises" solves the consequents for each point; "all" searches them too."""

    @property
    def solves_consequents(self) -> bool:
        """Whether the consequents come from least squares, rather than from the search."""
        return self.search == "premises"

    def states(self, network: Network, start: np.ndarray, rng: np.random.Generator) -> Iterator[State]:
        """Yield the starting state, then the best state so far after each iteration."""
        box = SearchBox(network, start, not self.solves_consequents)
        yield box.best
        yield from (box.best for _ in self.explore(box, rng))

    def explore(self, box: Box, rng: np.random.Generator) -> Iterator[None]:
        """Score one population after another, and yield after each."""
        raise NotImplementedError


SHARED_OPTIONS = {"population_size": (4, 10_000), "search": ("premises", "all")}


class SearchBox:
    """The parameters that may vary, as points in the unit cube."""

    step = 0.06
    top_speed = 0.1

    def __init__(self, network: Network, start: np.ndarray, with_consequents: bool) -> None:
        self.network = network
        self._shape, self._n_premises = start.shape, start.size
        low, high = (bound.ravel() for bound in network.premises.bounds)
        first = start.ravel()
        if with_consequents:
            solved = network.consequents(start[None])[0][0]
            reach = _COEFFICIENT_REACH * np.maximum(np.abs(solved), 1)
            low = np.append(low, solved - reach)
            high = np.append(high, solved + reach)
            first = np.append(first, solved)
        self._low = low
        self._width = high - low
        self._varies = high > low
        self.start = ((first - low) / np.where(self._varies, self._width, 1))[self._varies]
        self.best = self._best_of(self.start[None])[0]
        self.start_cost = self.best.cost

    def first_points(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return the starting point from clustering, and points scattered around it."""
        scatter = rng.normal(0, _FIRST_SCATTER, (count, len(self.start))) * np.linspace(0, 1, count)[:, None]
        return np.clip(self.start + scatter, 0, 1)

    def score(self, points: np.ndarray) -> np.ndarray:
        """Return each point's cost, with infinity for NaN, and keep the best state so far."""
        state, costs = self._best_of(points)
        if state.cost < self.best.cost:
            self.best = state
        return costs

    def _best_of(self, points: np.ndarray) -> tuple[State, np.ndarray]:
        values = np.tile(self._low, (len(points), 1))
        values[:, self._varies] += points * self._width[self._varies]
        sets = values[:, : self._n_premises].reshape(-1, *self._shape)
        coefficients = values[:, self._n_premises :]
        if coefficients.size:
            costs = self.network.costs(sets, coefficients)
        else:
            coefficients, costs = self.network.consequents(sets)
        costs = np.where(np.isnan(costs), np.inf, costs)
        best = int(np.argmin(costs))
        return State(sets[best].copy(), coefficients[best].copy(), float(costs[best])), costs
