"""The settings of one evolutionary run, and the lengths of its generations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from deap import base

from symfrp.errors import InputError
from symfrp.gep.kernels.alphabet import Alphabet
from symfrp.gep.kernels.breeding import OPERATOR_RATES
from symfrp.gep.kernels.karva import FUNCTIONS
from symfrp.gep.kernels.population import Population
from symfrp.gep.search.modifier_forms import modifier_shapes
from symfrp.gep.search.problem import Problem

_FIRST_GENERATION, _SHORTEST_GENERATION, _LONGEST_GENERATION = 2, 6, 100
"""The lengths of generations, in offspring for each place in the population."""
_PRODUCT_TEMPERATURE = 4.0
"""At 2, products would be drawn at their prior probabilities. It is higher so that unlikely ones are tried too."""


@dataclass(frozen=True)
class Settings:
    """The parameters of `GEPRegressor` that shape a run, with their defaults filled in."""

    population_size: int
    n_genes: int
    head_length: int
    functions: Sequence[str]
    operator_rates: Mapping[str, float]
    toolbox: base.Toolbox | None = None
    """The user's own operators."""
    found: Population | None = None
    """Chromosomes that the first generation holds, the best first."""

    def shape(self, problem: Problem) -> tuple[int, int]:
        """Return a chromosome's numbers of rows and positions. A tail one longer than the head completes any head."""
        return problem.arrays.layout.first_shared + self.n_genes, 2 * self.head_length + 1

    def generation_end(self, start: int) -> int:
        """Return the evaluation count that ends a generation.

        Generations are short at first, while the ranking changes fast, and then grow.
        """
        shortest = (_SHORTEST_GENERATION if start else _FIRST_GENERATION) * self.population_size
        longest = _LONGEST_GENERATION * self.population_size
        return start + min(max(start // 2, shortest), longest)


def make_alphabet(problem: Problem, settings: Settings) -> Alphabet:
    """Make the symbols and operator rates of a run, in the form that the kernels read."""
    arrays = problem.arrays
    rates = {**OPERATOR_RATES, **settings.operator_rates}
    if not problem.link.is_clause:
        rates["modifier_renewal"] = 0.0
    if not arrays.layout.first_shared:
        rates["mechanism_mutation"] = 0.0
    if not any(rates.values()):
        raise InputError(f"operator_rates leaves no operator that the {problem.link.name} link can use here.")
    return Alphabet(
        functions=np.array([FUNCTIONS.index(name) for name in settings.functions]),
        n_inputs=len(problem.sample.numeric),
        n_categories=len(problem.sample.categories),
        head=settings.head_length,
        thresholds=_thresholds(np.array(list(rates.values()))),
        dimensions=arrays.terminals.dimensions,
        terminal_bits=arrays.terminals.input_bits,
        product_bits=arrays.products.input_bits,
        product_thresholds=_thresholds(np.exp(-arrays.products.costs / _PRODUCT_TEMPERATURE)),
        sections=arrays.products.sections,
        shapes=modifier_shapes(settings.functions, settings.head_length),
        layout=arrays.layout,
    )


def _thresholds(chances: np.ndarray) -> np.ndarray:
    totals = np.cumsum(chances)
    return totals / totals[-1] if len(totals) else totals
