"""Where a search begins: the starting points of the descent, and the first generation of a run."""

import numpy as np

from symfrp.gep.kernels.alphabet import Alphabet
from symfrp.gep.kernels.breeding import randomise
from symfrp.gep.kernels.karva import CONSTANT, EXP, FIRST_INPUT
from symfrp.gep.kernels.layout import ABSENT, ADDED, COEFFICIENT, JOIN, OWN_EXPONENT, PRODUCT, Layout
from symfrp.gep.kernels.population import Population, empty_population
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.sums import Sum, promising_sums


def starting_points(problem: Problem, settings: Settings) -> Population:
    """Make the starting points: a constant, and the most promising mechanisms with the proportions that they need."""
    layout = problem.arrays.layout
    sums = [Sum((), ()), *(promising_sums(problem) if layout.n_mechanisms else ())]
    population = empty_population(len(sums), settings.shape(problem))
    population.symbols[:], population.constants[:] = CONSTANT, 1.0
    _clear_mechanisms(population, layout)
    for each, symbols, constants in zip(sums, population.symbols, population.constants, strict=True):
        count = len(each.products)
        symbols[:count, PRODUCT], constants[:count, COEFFICIENT] = each.products, each.coefficients
        symbols[:count, JOIN] = each.join
        for gene, root in zip(symbols[layout.first_shared :], each.proportions, strict=False):
            gene[0] = root
    return population


def first_generation(
    rng: np.random.Generator, alphabet: Alphabet, problem: Problem, settings: Settings, count: int
) -> Population:
    """Make a constant, the power law (or the plane) in all the inputs and in random subsets of them, and random genes.

    Under the mechanism link, most chromosomes also get random mechanisms. The last rows hold what the descent found.
    """
    population, layout = empty_population(count, settings.shape(problem)), alphabet.layout
    n_genes, gene_length = settings.n_genes, population.symbols.shape[2]
    randomise(rng, alphabet, population.symbols.reshape(-1, gene_length), population.constants.reshape(-1, gene_length))
    plain_genes = _plain_genes(problem, settings)
    fixed_counts = (0, n_genes)  # of active genes: the constant, and the law in all the inputs
    n_plain = max(count if layout.n_mechanisms else count // 2, len(fixed_counts))
    for row, genes in enumerate(population.symbols[:, layout.first_shared :]):
        n_active = fixed_counts[row] if row < len(fixed_counts) else int(rng.integers(1, n_genes + 1))
        if row < n_plain:
            _write_plain_law(rng, genes, plain_genes, n_active)
        else:
            genes[n_active:, 0] = CONSTANT
    _clear_mechanisms(population, layout)
    if layout.n_mechanisms:
        _draw_mechanisms(rng, alphabet, population.symbols[len(fixed_counts) :])
    if settings.found is not None and (n_found := min(len(settings.found.scores), count // 2)):
        population.symbols[-n_found:], population.constants[-n_found:], _ = settings.found.take(slice(n_found))
    return population


def _clear_mechanisms(population: Population, layout: Layout) -> None:
    symbols, constants, rows = population.symbols, population.constants, slice(layout.n_mechanisms)
    symbols[:, rows, PRODUCT], symbols[:, rows, JOIN] = ABSENT, ADDED
    constants[:, rows, COEFFICIENT], constants[:, rows, OWN_EXPONENT] = 1.0, 0.0
    symbols[:, layout.first_own : layout.first_shared, 0] = CONSTANT


def _draw_mechanisms(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray) -> None:
    """Give each chromosome up to three products. A chromosome with several starts with fewer modifiers."""
    most = alphabet.layout.n_mechanisms
    products, roots = symbols[:, :most, PRODUCT], symbols[:, alphabet.layout.first_shared :, 0]
    counts = rng.binomial(most, 0.5, (len(products), 1))
    drawn = np.searchsorted(alphabet.product_thresholds, rng.random(products.shape), side="right")
    products[:] = np.where(np.arange(most) < counts, drawn, ABSENT)
    roots[rng.random(roots.shape) < counts / (most + 1)] = CONSTANT


def _plain_genes(problem: Problem, settings: Settings) -> list[list[int]]:
    """Return a gene for each input alone. In a product, an input that has no logarithm enters through exp."""
    genes = []
    for place in range(len(problem.vocabulary.inputs)):
        if not problem.link.multiplies or problem.arrays.wide_box[place, 0] > 0:
            genes.append([FIRST_INPUT + place])
        elif "exp" in settings.functions:
            genes.append([EXP, FIRST_INPUT + place])
    return genes + [[-1 - place] for place in range(len(problem.vocabulary.categories))]


def _write_plain_law(rng: np.random.Generator, genes: np.ndarray, plain_genes: list[list[int]], n_active: int) -> None:
    genes[:, 0] = CONSTANT
    # If there are enough genes, an input has the same gene in every chromosome, so recombination swaps matching genes.
    has_room = len(plain_genes) <= len(genes)
    for place, choice in enumerate(rng.permutation(len(plain_genes))[:n_active]):
        gene = plain_genes[choice]
        genes[choice if has_room else place, : len(gene)] = gene
