"""Jang's hybrid rule: least squares for the consequents, and a gradient step of adaptive length for the premises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from symfrp.anfis.memberships import TINY
from symfrp.anfis.network import Network
from symfrp.anfis.optimiser import Optimiser, State

_STEP_GROWTH, _STEP_DECAY = 1.1, 0.9
_STEADY_FALL = [-1, -1, -1, -1]
_OSCILLATION = [1, -1, 1, -1]


@dataclass(frozen=True)
class Hybrid(Optimiser):
    """Gradient descent on the fuzzy sets, with the consequents solved at every step."""

    step_size: float = 0.05
    """The length of the first step, in standard deviations of the inputs."""

    default_iterations: ClassVar[int] = 100
    allowed: ClassVar[dict[str, tuple[Any, ...]]] = {"step_size": (1e-9, 10)}

    def states(self, network: Network, start: np.ndarray, rng: np.random.Generator) -> Iterator[State]:
        """Yield the starting state, then the best state so far after each step."""
        low, high = network.premises.bounds
        sets, step = start, self.step_size
        costs: list[float] = []
        best = None
        while True:
            coefficients, cost, gradient = network.gradient(sets)
            if best is None or cost < best.cost:
                best = State(sets, coefficients, cost)
            yield best
            costs.append(cost)
            if (change := step_change(costs)) != 1:
                step, costs = step * change, costs[-1:]
            is_blocked = ((sets <= low) & (gradient > 0)) | ((sets >= high) & (gradient < 0))
            gradient[is_blocked] = 0.0  # otherwise part of the step is wasted against a bound
            sets = np.clip(sets - step * gradient / (np.linalg.norm(gradient) + TINY), low, high)


def step_change(costs: Sequence[float]) -> float:
    """Return the factor on the step length, by Jang's rules.

    The step is 10% longer after the cost falls four times in a row, and 10% shorter after it rises and falls twice.
    """
    moves = np.sign(np.diff(costs[-len(_STEADY_FALL) - 1 :])).tolist()
    if moves == _STEADY_FALL:
        return _STEP_GROWTH
    return _STEP_DECAY if moves == _OSCILLATION else 1.0
