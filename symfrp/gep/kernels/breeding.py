"""Making offspring: choosing a parent, and drawing the genetic operators that change its copy."""

import numpy as np

from symfrp.gep.kernels.alphabet import Alphabet, random_below
from symfrp.gep.kernels.clause_variation import mechanism_mutation, modifier_renewal
from symfrp.gep.kernels.compiling import compiled, inlined, inner
from symfrp.gep.kernels.karva import expressed_length
from symfrp.gep.kernels.layout import ABSENT, COEFFICIENT, JOIN, MOST_MECHANISMS, PRODUCT, Layout
from symfrp.gep.kernels.variation import (
    constant_mutation,
    gene_growth,
    gene_renewal,
    gene_silencing,
    gene_transposition,
    inversion,
    mutation,
    recombination,
    transposition,
)

OPERATOR_RATES = {
    "mutation": 0.26,
    "constant_mutation": 0.06,
    "gene_renewal": 0.20,
    "gene_growth": 0.16,
    "gene_silencing": 0.06,
    "inversion": 0.03,
    "is_transposition": 0.03,
    "ris_transposition": 0.03,
    "gene_transposition": 0.01,
    "one_point_recombination": 0.03,
    "two_point_recombination": 0.03,
    "gene_recombination": 0.10,
    "modifier_renewal": 0.50,
    "mechanism_mutation": 0.40,
}
"""The relative rate at which each operator is drawn. Only the mechanism link has the last two."""

# Compiled code cannot read a dict, so it identifies an operator by its position in OPERATOR_RATES.
(
    _MUTATION,
    _CONSTANT_MUTATION,
    _GENE_RENEWAL,
    _GENE_GROWTH,
    _GENE_SILENCING,
    _INVERSION,
    _IS_TRANSPOSITION,
    _RIS_TRANSPOSITION,
    _GENE_TRANSPOSITION,
    _ONE_POINT_RECOMBINATION,
    _TWO_POINT_RECOMBINATION,
    _GENE_RECOMBINATION,
    _MODIFIER_RENEWAL,
    _MECHANISM_MUTATION,
) = range(len(OPERATOR_RATES))

_ANOTHER_OPERATOR = 0.3
"""The chance that a child which is already new is changed again."""
_MOST_OPERATORS = 20
_OWN_MODIFIER_SHARE = 0.15
"""The share of gene changes that go to one mechanism's own modifier, where there are mechanisms."""


@compiled
def breed(
    rng: np.random.Generator,
    alphabet: Alphabet,
    parent_symbols: np.ndarray,
    parent_constants: np.ndarray,
    symbols: np.ndarray,
    constants: np.ndarray,
) -> None:
    """Fill `symbols` and `constants` with offspring that each express something new. The best parent comes first."""
    n_parents = len(parent_symbols)
    for child in range(len(symbols)):
        parent = min(random_below(rng, n_parents), random_below(rng, n_parents))  # a tournament of two
        genes, values = symbols[child], constants[child]
        old_genes, old_values = parent_symbols[parent], parent_constants[parent]
        recombination(0, genes.size, genes, values, old_genes, old_values)  # a whole copy
        for _ in range(_MOST_OPERATORS):
            mate = random_below(rng, n_parents)
            vary(rng, alphabet, genes, values, parent_symbols[mate], parent_constants[mate])
            is_done = rng.random() > _ANOTHER_OPERATOR
            if is_done and not _is_neutral(alphabet.layout, genes, values, old_genes, old_values):
                break


@compiled
def randomise(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Fill a stack of genes at random."""
    for gene in range(len(symbols)):
        gene_renewal(rng, alphabet, symbols[gene], constants[gene])


@inlined
def vary(
    rng: np.random.Generator,
    alphabet: Alphabet,
    symbols: np.ndarray,
    constants: np.ndarray,
    mate_symbols: np.ndarray,
    mate_constants: np.ndarray,
) -> None:
    """Apply one genetic operator, drawn at its rate, to a chromosome. Only recombination reads the mate."""
    draw, operator = rng.random(), 0
    while draw >= alphabet.thresholds[operator]:
        operator += 1
    if operator == _MECHANISM_MUTATION:
        mechanism_mutation(rng, alphabet, symbols, constants, mate_symbols, mate_constants)
        return
    # The other operators change only the shared genes, or only one mechanism's own modifier.
    first, end = alphabet.layout.first_shared, len(symbols)
    if first and rng.random() < _OWN_MODIFIER_SHARE:
        first = MOST_MECHANISMS + random_below(rng, MOST_MECHANISMS)
        end = first + 1
    symbols, constants = symbols[first:end], constants[first:end]
    mate_symbols, mate_constants = mate_symbols[first:end], mate_constants[first:end]
    gene = random_below(rng, len(symbols))
    if operator == _MODIFIER_RENEWAL:
        modifier_renewal(rng, alphabet, symbols[gene], constants[gene])
    elif operator == _MUTATION:
        mutation(rng, alphabet, symbols[gene], constants[gene])
    elif operator == _CONSTANT_MUTATION:
        constant_mutation(rng, symbols[gene], constants[gene])
    elif operator == _GENE_RENEWAL:
        gene_renewal(rng, alphabet, symbols[gene], constants[gene])
    elif operator == _GENE_GROWTH:
        gene_growth(rng, alphabet, symbols[gene], constants[gene])
    elif operator == _GENE_SILENCING:
        gene_silencing(symbols[gene])
    elif operator == _INVERSION:
        inversion(rng, alphabet.head, symbols[gene], constants[gene])
    elif operator in (_IS_TRANSPOSITION, _RIS_TRANSPOSITION):
        transposition(rng, alphabet.head, symbols, constants, operator == _RIS_TRANSPOSITION)
    elif operator == _GENE_TRANSPOSITION:
        gene_transposition(gene, symbols, constants)
    else:
        first = random_below(rng, symbols.size)
        second = symbols.size if operator == _ONE_POINT_RECOMBINATION else random_below(rng, symbols.size)
        start, end = min(first, second), max(first, second)
        if operator == _GENE_RECOMBINATION:
            start, end = gene * symbols.shape[1], (gene + 1) * symbols.shape[1]
        recombination(start, end, symbols, constants, mate_symbols, mate_constants)


@inner
def _is_neutral(
    layout: Layout, symbols: np.ndarray, constants: np.ndarray, old_symbols: np.ndarray, old_constants: np.ndarray
) -> bool:
    """Return whether all the changes are in positions that are not expressed."""
    n_places, n_mechanisms = layout.n_mechanisms, 0
    for row in range(n_places):
        n_mechanisms += symbols[row, PRODUCT] != ABSENT
    for row in range(n_places):
        if symbols[row, PRODUCT] != old_symbols[row, PRODUCT]:
            return False
        is_weighed = n_mechanisms > 1 and symbols[row, PRODUCT] != ABSENT
        is_reweighed = constants[row, COEFFICIENT] != old_constants[row, COEFFICIENT]
        if is_weighed and (is_reweighed or symbols[0, JOIN] != old_symbols[0, JOIN]):
            return False
    for gene in range(n_places, len(symbols)):
        if gene < layout.first_shared and (n_mechanisms < 2 or symbols[gene - n_places, PRODUCT] == ABSENT):
            continue
        length = expressed_length(symbols[gene])
        has_constants = length > 1  # the weight of a lone terminal absorbs its constant
        for i in range(length):
            if symbols[gene, i] != old_symbols[gene, i]:
                return False
            if has_constants and constants[gene, i] != old_constants[gene, i]:
                return False
    return True
