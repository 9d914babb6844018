"""The first generation. It holds the power law, so that the search starts from the best plain answer."""

import numpy as np

from symfrp.fitting.power_law import is_logged
from symfrp.gep.kernels.alphabet import Alphabet
from symfrp.gep.kernels.breeding import randomise
from symfrp.gep.kernels.karva import CONSTANT, EXP, FIRST_INPUT
from symfrp.gep.kernels.population import Population, empty_population
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.settings import Settings


def first_generation(
    rng: np.random.Generator, alphabet: Alphabet, problem: Problem, settings: Settings, count: int
) -> Population:
    """A constant, the power law (or the plane) in all the inputs and in random subsets of them, and random genes."""
    population = empty_population(count, settings.shape)
    n_genes, gene_length = settings.shape
    randomise(rng, alphabet, population.symbols.reshape(-1, gene_length), population.constants.reshape(-1, gene_length))
    plain_genes = _plain_genes(problem, settings)
    fixed_counts = (0, n_genes)  # of active genes: the constant, and the law in all the inputs
    n_plain = max(count // 2, len(fixed_counts))
    for row, genes in enumerate(population.symbols):
        n_active = fixed_counts[row] if row < len(fixed_counts) else int(rng.integers(1, n_genes + 1))
        if row < n_plain:
            _write_plain_law(rng, genes, plain_genes, n_active)
        else:
            genes[n_active:, 0] = CONSTANT
    return population


def _plain_genes(problem: Problem, settings: Settings) -> list[list[int]]:
    """A gene for each input alone. In a product, an input that has no logarithm enters through exp."""
    genes = []
    for place, variable in enumerate(problem.sample.numeric):
        if problem.link == "sum" or is_logged(variable):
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
