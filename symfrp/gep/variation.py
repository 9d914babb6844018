"""Ferreira's genetic operators, compiled. Each changes one chromosome in place and leaves its tails all terminals.

A chromosome is `symbols` and `constants`, one row a gene. A constant moves with its symbol.
"""

import math
from typing import NamedTuple

import numpy as np

from symfrp.gep.compiling import compiled, inner
from symfrp.gep.karva import CONSTANT, FIRST_INPUT, POW, arity, expressed_length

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
}
"""How often each operator is drawn, in the order that `_vary` numbers them."""

_ANOTHER_OPERATOR = 0.3
_MOST_OPERATORS = 20
_LONGEST_TRANSPOSON = 3


class Alphabet(NamedTuple):
    functions: np.ndarray
    n_inputs: int
    n_categories: int
    head: int
    thresholds: np.ndarray
    """The operators' cumulative shares."""


@compiled
def _below(rng: np.random.Generator, limit: int) -> int:
    return int(rng.random() * limit)


@compiled
def _draw(rng: np.random.Generator, alphabet: Alphabet, position: int, function_share: float) -> tuple[int, float]:
    """A random symbol that is legal at this position, with its constant."""
    constant = math.exp(3.0 * (rng.random() - rng.random()) * rng.random())
    sign = -1.0 if rng.random() < 0.15 else 1.0
    if position < alphabet.head and rng.random() < function_share:
        symbol = alphabet.functions[_below(rng, len(alphabet.functions))]
        return symbol, sign * min(constant, 3.0) if symbol == POW else 1.0
    choices = alphabet.n_inputs + (alphabet.n_categories if position == 0 else 0)
    if choices == 0 or (position > 0 and rng.random() < 0.35):
        return CONSTANT, constant
    choice = _below(rng, choices)
    return FIRST_INPUT + choice if choice < alphabet.n_inputs else alphabet.n_inputs - 1 - choice, sign


@compiled
def mutation(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    position = _below(rng, min(expressed_length(symbols) + 1, len(symbols)))
    function_share = 0.75 if arity(symbols[position]) else 0.3
    symbols[position], constants[position] = _draw(rng, alphabet, position, function_share)


@compiled
def constant_mutation(rng: np.random.Generator, symbols: np.ndarray, constants: np.ndarray) -> None:
    constants[_below(rng, expressed_length(symbols))] *= -1.0 if rng.random() < 0.1 else math.exp(rng.random() - 0.5)


@compiled
def gene_renewal(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    for position in range(len(symbols)):
        symbols[position], constants[position] = _draw(rng, alphabet, position, 0.75 if position == 0 else 0.3)


@compiled
def gene_growth(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Put a function over a terminal, as from d to min(d, c), leaving the rest of the tree as it was."""
    position = _below(rng, min(expressed_length(symbols), alphabet.head))
    if arity(symbols[position]):
        return
    child = 1
    for earlier in range(position):
        child += arity(symbols[earlier])
    old_symbol, old_constant = symbols[position], constants[position]
    symbol, constant = _draw(rng, alphabet, position, 1.0)
    count = arity(symbol)
    for later in range(max(child, alphabet.head - count), len(symbols)):
        if arity(symbols[later]):
            return  # a function would be pushed into the tail
    for later in range(len(symbols) - 1, child + count - 1, -1):
        symbols[later], constants[later] = symbols[later - count], constants[later - count]
    symbols[position], constants[position] = symbol, constant
    for place in range(child, child + count):
        symbols[place], constants[place] = _draw(rng, alphabet, place, 0.0)
    kept = child + _below(rng, count)
    symbols[kept], constants[kept] = old_symbol, old_constant if position else 1.0


@compiled
def inversion(rng: np.random.Generator, head: int, symbols: np.ndarray, constants: np.ndarray) -> None:
    first, last = _below(rng, head), _below(rng, head)
    first, last = min(first, last), max(first, last)
    while first < last:
        symbols[first], symbols[last] = symbols[last], symbols[first]
        constants[first], constants[last] = constants[last], constants[first]
        first, last = first + 1, last - 1


@compiled
def transposition(rng: np.random.Generator, head: int, symbols: np.ndarray, constants: np.ndarray, root: bool) -> None:
    """Copy a short run into a head: anywhere but the root (IS), or at the root if it starts with a function (RIS)."""
    source, target = _below(rng, len(symbols)), _below(rng, len(symbols))
    start = _below(rng, head if root else symbols.shape[1])
    while root and start < head and not arity(symbols[source, start]):
        start += 1
    if (root and start == head) or (not root and head == 1):
        return
    place = 0 if root else 1 + _below(rng, head - 1)
    length = min(1 + _below(rng, _LONGEST_TRANSPOSON), symbols.shape[1] - start, head - place)
    run_symbols, run_constants = symbols[source].copy(), constants[source].copy()
    for i in range(head - 1, place - 1, -1):
        if i >= place + length:
            symbols[target, i], constants[target, i] = symbols[target, i - length], constants[target, i - length]
        else:
            symbols[target, i], constants[target, i] = run_symbols[start + i - place], run_constants[start + i - place]


@compiled
def gene_transposition(gene: int, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Move a gene to the front. The link ignores the order, but recombination does not."""
    for later in range(gene, 0, -1):
        for i in range(symbols.shape[1]):
            symbols[later, i], symbols[later - 1, i] = symbols[later - 1, i], symbols[later, i]
            constants[later, i], constants[later - 1, i] = constants[later - 1, i], constants[later, i]


@compiled
def recombination(
    start: int,
    end: int,
    symbols: np.ndarray,
    constants: np.ndarray,
    mate_symbols: np.ndarray,
    mate_constants: np.ndarray,
) -> None:
    """Take the mate's positions from `start` to `end`, counted along the whole chromosome."""
    for position in range(start, end):
        gene, i = divmod(position, symbols.shape[1])
        symbols[gene, i], constants[gene, i] = mate_symbols[gene, i], mate_constants[gene, i]


@compiled
def _vary(
    rng: np.random.Generator,
    alphabet: Alphabet,
    symbols: np.ndarray,
    constants: np.ndarray,
    mate_symbols: np.ndarray,
    mate_constants: np.ndarray,
) -> None:
    draw, operator = rng.random(), 0
    while draw >= alphabet.thresholds[operator]:
        operator += 1
    gene, length = _below(rng, len(symbols)), symbols.shape[1]
    if operator == 0:
        mutation(rng, alphabet, symbols[gene], constants[gene])
    elif operator == 1:
        constant_mutation(rng, symbols[gene], constants[gene])
    elif operator == 2:
        gene_renewal(rng, alphabet, symbols[gene], constants[gene])
    elif operator == 3:
        gene_growth(rng, alphabet, symbols[gene], constants[gene])
    elif operator == 4:
        symbols[gene, 0] = CONSTANT
    elif operator == 5:
        inversion(rng, alphabet.head, symbols[gene], constants[gene])
    elif operator <= 7:
        transposition(rng, alphabet.head, symbols, constants, operator == 7)
    elif operator == 8:
        gene_transposition(gene, symbols, constants)
    else:
        first, second = _below(rng, symbols.size), symbols.size if operator == 9 else _below(rng, symbols.size)
        start, end = (
            (gene * length, (gene + 1) * length) if operator == 11 else (min(first, second), max(first, second))
        )
        recombination(start, end, symbols, constants, mate_symbols, mate_constants)


@inner
def _is_silent(symbols: np.ndarray, constants: np.ndarray, old_symbols: np.ndarray, old_constants: np.ndarray) -> bool:
    for gene in range(len(symbols)):
        length = expressed_length(symbols[gene])
        for i in range(length):
            if symbols[gene, i] != old_symbols[gene, i] or (
                length > 1 and constants[gene, i] != old_constants[gene, i]
            ):
                return False
    return True


@compiled
def breed(
    rng: np.random.Generator,
    alphabet: Alphabet,
    parent_symbols: np.ndarray,
    parent_constants: np.ndarray,
    symbols: np.ndarray,
    constants: np.ndarray,
) -> None:
    """Fill the brood with children that each express something new. The parents come best first."""
    for child in range(len(symbols)):
        parent = min(_below(rng, len(parent_symbols)), _below(rng, len(parent_symbols)))
        genes, values, old_genes, old_values = (
            symbols[child],
            constants[child],
            parent_symbols[parent],
            parent_constants[parent],
        )
        recombination(np.int64(0), genes.size, genes, values, old_genes, old_values)
        for _ in range(_MOST_OPERATORS):
            mate = _below(rng, len(parent_symbols))
            _vary(rng, alphabet, genes, values, parent_symbols[mate], parent_constants[mate])
            if rng.random() > _ANOTHER_OPERATOR and not _is_silent(genes, values, old_genes, old_values):
                break


@compiled
def randomise(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Fill a stack of genes at random."""
    for gene in range(len(symbols)):
        gene_renewal(rng, alphabet, symbols[gene], constants[gene])
