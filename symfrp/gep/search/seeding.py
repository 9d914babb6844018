"""The first generation. It holds the power law, so that the search starts from the best plain answer."""

import numpy as np

from symfrp.gep.kernels.alphabet import Alphabet
from symfrp.gep.kernels.breeding import randomise
from symfrp.gep.kernels.karva import CONSTANT, EXP, FIRST_INPUT
from symfrp.gep.kernels.layout import (
    ABSENT,
    ADDED,
    COEFFICIENT,
    JOIN,
    MOST_MECHANISMS,
    OWN_EXPONENT,
    PRODUCT,
    WITH_MECHANISMS,
)
from symfrp.gep.kernels.population import Population, empty_population
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.sums import Sum

_MECHANISM_CHANCES = (0.1, 0.4, 0.35, 0.15)
"""That a first chromosome has none, one, two or three."""


def first_generation(
    rng: np.random.Generator, alphabet: Alphabet, problem: Problem, settings: Settings, count: int
) -> Population:
    """A constant, the power law (or the plane) in all the inputs and in random subsets of them, and random genes.

    Under the mechanism link, most also get exact products, and some are the sums that promise best.
    """
    population = empty_population(count, settings.shape(problem))
    n_genes, gene_length = settings.n_genes, population.symbols.shape[2]
    randomise(rng, alphabet, population.symbols.reshape(-1, gene_length), population.constants.reshape(-1, gene_length))
    plain_genes = _plain_genes(problem, settings)
    fixed_counts = (0, n_genes)  # of active genes: the constant, and the law in all the inputs
    n_plain = max(count if alphabet.layout.first_shared else count // 2, len(fixed_counts))
    for row, genes in enumerate(population.symbols[:, alphabet.layout.first_shared :]):
        n_active = fixed_counts[row] if row < len(fixed_counts) else int(rng.integers(1, n_genes + 1))
        if row < n_plain:
            _write_plain_law(rng, genes, plain_genes, n_active)
        else:
            genes[n_active:, 0] = CONSTANT
    if alphabet.layout.first_shared:
        _write_mechanisms(rng, alphabet, population, len(fixed_counts))
        for row, each in zip(range(count - 1, count // 2, -1), settings.first_sums, strict=False):
            _write_sum(each, population.symbols[row], population.constants[row], len(problem.sample.categories))
    return population


def _write_mechanisms(rng: np.random.Generator, alphabet: Alphabet, population: Population, first: int) -> None:
    """From the `first` chromosome on, none to three products. Those with several start with fewer modifiers."""
    symbols, constants = population.symbols, population.constants
    symbols[:, :MOST_MECHANISMS, PRODUCT], symbols[:, :MOST_MECHANISMS, JOIN] = ABSENT, ADDED
    constants[:, :MOST_MECHANISMS, COEFFICIENT], constants[:, :MOST_MECHANISMS, OWN_EXPONENT] = 1.0, 0.0
    symbols[:, MOST_MECHANISMS : WITH_MECHANISMS.first_shared, 0] = CONSTANT
    products, roots = symbols[first:, :MOST_MECHANISMS, PRODUCT], symbols[first:, WITH_MECHANISMS.first_shared :, 0]
    counts = rng.choice(MOST_MECHANISMS + 1, (len(products), 1), p=_MECHANISM_CHANCES)
    drawn = np.searchsorted(alphabet.product_thresholds, rng.random(products.shape), side="right")
    products[:] = np.where(np.arange(MOST_MECHANISMS) < counts, drawn, ABSENT)
    roots[rng.random(roots.shape) < counts / (MOST_MECHANISMS + 1)] = CONSTANT


def _write_sum(wanted: Sum, symbols: np.ndarray, constants: np.ndarray, n_categories: int) -> None:
    count = len(wanted.products)
    symbols[:MOST_MECHANISMS, PRODUCT] = ABSENT
    symbols[:count, PRODUCT], constants[:count, COEFFICIENT] = wanted.products, wanted.coefficients
    shared = symbols[WITH_MECHANISMS.first_shared :]
    shared[:, 0] = CONSTANT
    for gene, root in zip(shared, [*wanted.proportions, *range(-1, -1 - n_categories, -1)], strict=False):
        gene[0] = root


def _plain_genes(problem: Problem, settings: Settings) -> list[list[int]]:
    """A gene for each input alone. In a product, an input that has no logarithm enters through exp."""
    genes = []
    for place, variable in enumerate(problem.sample.numeric):
        if not problem.link.multiplies or problem.wide_box[variable.symbol][0] > 0:
            genes.append([FIRST_INPUT + place])
        elif "exp" in settings.functions:
            genes.append([EXP, FIRST_INPUT + place])
    return genes + [[-1 - place] for place in range(len(problem.sample.categories))]


def _write_plain_law(rng: np.random.Generator, genes: np.ndarray, plain_genes: list[list[int]], n_active: int) -> None:
    genes[:, 0] = CONSTANT
    # Where there is room, an input has the same gene in every chromosome, so that recombination swaps like for like.
    has_room = len(plain_genes) <= len(genes)
    for place, choice in enumerate(rng.permutation(len(plain_genes))[:n_active]):
        gene = plain_genes[choice]
        genes[choice if has_room else place, : len(gene)] = gene
