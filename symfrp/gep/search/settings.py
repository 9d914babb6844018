"""The settings of one evolutionary run, and the lengths of its generations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from symfrp.gep.kernels.alphabet import Alphabet
from symfrp.gep.kernels.breeding import OPERATOR_RATES
from symfrp.gep.kernels.karva import FUNCTIONS
from symfrp.gep.search.problem import Problem

_FIRST_GENERATION, _LONGEST_GENERATION = 2, 100
"""In offspring for each place in the population."""


@dataclass(frozen=True)
class Settings:
    """The parameters of `GEPRegressor` that shape a run, with their defaults filled in."""

    population_size: int
    n_genes: int
    head_length: int
    functions: Sequence[str]
    operator_rates: Mapping[str, float]

    @property
    def shape(self) -> tuple[int, int]:
        """A chromosome's genes and positions. A tail one longer than the head can feed any head."""
        return self.n_genes, 2 * self.head_length + 1

    def generation_end(self, start: int) -> int:
        """The evaluation count that ends a generation. They start short, while the ranking changes fast, and double."""
        shortest = _FIRST_GENERATION * self.population_size
        longest = _LONGEST_GENERATION * self.population_size
        return start + min(max(start, shortest), longest)


def make_alphabet(problem: Problem, settings: Settings) -> Alphabet:
    """The symbols and operator rates of a run, as the kernels read them."""
    rates = np.cumsum([settings.operator_rates.get(name, rate) for name, rate in OPERATOR_RATES.items()])
    return Alphabet(
        functions=np.array([FUNCTIONS.index(name) for name in settings.functions]),
        n_inputs=len(problem.sample.numeric),
        n_categories=len(problem.sample.categories),
        head=settings.head_length,
        thresholds=rates / rates[-1],
    )
