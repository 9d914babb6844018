"""The base class of the optimisers: a frozen record of options that trains a network from a starting point."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np

from symfrp.anfis.network import Network
from symfrp.errors import InputError, quoted


class State(NamedTuple):
    """One point in training: the fuzzy sets, the consequents' coefficients, and their cost."""

    sets: np.ndarray
    coefficients: np.ndarray
    cost: float


@dataclass(frozen=True)
class Optimiser:
    """A way to train the fuzzy sets. Its fields are the user's `optimizer_options`, checked when it is made."""

    default_iterations: ClassVar[int]
    allowed: ClassVar[dict[str, tuple[Any, ...]]]
    """For each option, its choices, or its least and greatest value."""

    def __post_init__(self) -> None:
        for option in fields(self):
            value, allowed = getattr(self, option.name), self.allowed[option.name]
            if isinstance(option.default, str):
                if value not in allowed:
                    raise InputError(f"The option {option.name} must be one of {quoted(allowed)}; got {value!r}.")
                continue
            least, most = allowed
            is_whole = option.type is int
            if not isinstance(value, Real) or not least <= value <= most or (is_whole and value % 1):
                kind = "a whole number" if is_whole else "a number"
                raise InputError(f"The option {option.name} must be {kind} from {least} to {most}; got {value!r}.")

    def states(self, network: Network, start: np.ndarray, rng: np.random.Generator) -> Iterator[State]:
        """Yield the starting state, then the best state so far after each iteration, until the caller stops."""
        raise NotImplementedError

    def final_coefficients(self, network: Network, state: State) -> np.ndarray:
        """Return the consequents of the trained network."""
        return state.coefficients

    @property
    def solves_consequents(self) -> bool:
        """Whether the consequents come from least squares, rather than from the search."""
        return True
