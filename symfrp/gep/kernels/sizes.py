"""A first check of a chromosome, without the tests: what it expresses, whether it is well formed, and its size."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.grammar import gene_dimension, is_printable
from symfrp.gep.kernels.karva import CONSTANT, FIRST_INPUT, gene_key, read_gene
from symfrp.gep.kernels.layout import ABSENT, JOIN, LEAST, PRODUCT
from symfrp.gep.kernels.mechanisms import count_mechanisms
from symfrp.gep.kernels.workspace import Workspace

INPUT_BITS = 63
"""A set of inputs is kept as the bits of one integer."""
POWER_SIZE = 3
"""The printed nodes of an input with its exponent."""


@inner
def estimate_size(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> int:
    """Estimate the compact size, and mark the unused genes as silent in `work.keys`.

    For an ill-formed chromosome, return a size above the limit.
    """
    refused, n_places = problem.max_size + 1, problem.layout.n_mechanisms
    if not _read_mechanisms(problem, work, genes):
        return refused
    is_joined = count_mechanisms(problem, work) > 1
    total, plain_bits, taken = 1, 0, 0
    for gene in range(n_places, len(genes)):
        root, is_own = genes[gene, 0], gene < problem.layout.first_shared
        work.keys[gene], work.input_bits[gene] = 0, 0
        if root == CONSTANT or (is_own and not (is_joined and work.keys[gene - n_places] and root >= 0)):
            continue
        length, size = read_gene(genes[gene], problem.link.multiplies, work.tree)
        if not is_printable(genes[gene], work.tree, length, problem.link.multiplies):
            return refused
        terminals = problem.terminals
        work.dimensions[gene] = gene_dimension(
            genes[gene], work.tree, length, terminals.dimensions, work.node_dimensions
        )
        if math.isnan(work.dimensions[gene]):
            return refused
        key = gene_key(genes[gene], values[gene], work.tree, length)
        for earlier in range(problem.layout.first_shared, gene):
            if work.keys[earlier] == key:
                key = np.uint64(0)
        work.keys[gene] = key
        if not key:
            continue
        own_bits = 0
        for symbol in genes[gene, :length]:
            if symbol >= FIRST_INPUT:
                own_bits |= terminals.own_bits[symbol - FIRST_INPUT]
                work.input_bits[gene] |= terminals.input_bits[symbol - FIRST_INPUT]
                size += terminals.extra_sizes[symbol - FIRST_INPUT]
        if own_bits & taken:
            return refused
        taken |= own_bits
        if root < 0:  # a category prints a value for each level
            size = 1 + problem.level_starts[-root] - problem.level_starts[-root - 1]
        elif root >= FIRST_INPUT and n_places and not is_own:  # its inputs merge with the mechanisms'
            plain_bits |= work.input_bits[gene]
            size = 0
        total += size
    total += _products_size(problem, work, genes, plain_bits) if n_places else 0
    return total + (total > 1)  # the link's own node


@inner
def _read_mechanisms(problem: ProblemArrays, work: Workspace, genes: np.ndarray) -> bool:
    """Give each distinct mechanism a key. Return False if their join is zero for a member that lacks a component."""
    count, n_vanishing = 0, 0
    for row in range(problem.layout.n_mechanisms):
        product = genes[row, PRODUCT]
        work.keys[row] = np.uint64(product - ABSENT)
        for earlier in range(row):
            if genes[earlier, PRODUCT] == product:
                work.keys[row] = 0
        if work.keys[row]:
            count += 1
            n_vanishing += problem.products.can_vanish[product]
    return n_vanishing == 0 or (n_vanishing < count and genes[0, JOIN] != LEAST)


@inner
def _products_size(problem: ProblemArrays, work: Workspace, genes: np.ndarray, plain_bits: int) -> int:
    """Count the nodes of the mechanisms and plain factors, with the common factors taken outside the join."""
    exponents, count = problem.products.exponents, count_mechanisms(problem, work)
    total = 2 * count - 1 if count > 1 else 0  # the join, and a product and a coefficient for all but one
    for place in range(exponents.shape[1]):
        least, greatest = math.inf, -math.inf
        for row in range(problem.layout.n_mechanisms):
            if work.keys[row]:
                exponent = exponents[genes[row, PRODUCT], place]
                least, greatest = min(least, exponent), max(greatest, exponent)
        shared = 0.0 if count == 0 else least if least > 0 else greatest if greatest < 0 else 0.0
        total += POWER_SIZE if plain_bits >> place % INPUT_BITS & 1 else _power_size(shared)
        for row in range(problem.layout.n_mechanisms):
            if work.keys[row]:
                total += _power_size(exponents[genes[row, PRODUCT], place] - shared)
    return total


@inner
def _power_size(exponent: float) -> int:
    return 0 if exponent == 0 else 1 if exponent == 1 else POWER_SIZE
