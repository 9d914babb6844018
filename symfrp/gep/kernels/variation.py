"""Ferreira's genetic operators, compiled. Each changes one chromosome in place, and keeps only terminals in its tails.

A chromosome is `symbols` and `constants`, with one row per gene. An operator on one gene is given only that row.
A constant moves with its symbol.
"""

import math

import numpy as np

from symfrp.gep.kernels.alphabet import Alphabet, random_below, random_symbol
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import CONSTANT, arity, expressed_length

_LIKELY_FUNCTION = 0.75
"""The chance that a new symbol is a function, at a new root or in place of a function."""
_UNLIKELY_FUNCTION = 0.3
"""The chance that a new symbol is a function, anywhere else in the head."""
_SIGN_CHANGE = 0.1
_LONGEST_TRANSPOSON = 3


@inner
def mutation(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Redraw one symbol of a gene: an expressed symbol, or the first one that is not expressed."""
    position = random_below(rng, min(expressed_length(symbols) + 1, len(symbols)))
    function_share = _LIKELY_FUNCTION if arity(symbols[position]) else _UNLIKELY_FUNCTION
    symbols[position], constants[position] = random_symbol(rng, alphabet, position, function_share)


@inner
def constant_mutation(rng: np.random.Generator, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Rescale one constant in the expressed part of a gene by up to e^0.5 either way, or change its sign."""
    position = random_below(rng, expressed_length(symbols))
    constants[position] *= -1.0 if rng.random() < _SIGN_CHANGE else math.exp(rng.random() - 0.5)


@inner
def gene_renewal(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Redraw every symbol and constant of a gene."""
    for position in range(len(symbols)):
        function_share = _LIKELY_FUNCTION if position == 0 else _UNLIKELY_FUNCTION
        symbols[position], constants[position] = random_symbol(rng, alphabet, position, function_share)


@inner
def gene_growth(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Put a function over a terminal, as from d to min(d, c), leaving the rest of the tree as it was."""
    position = random_below(rng, min(expressed_length(symbols), alphabet.head))
    if arity(symbols[position]):
        return
    child = 1
    for earlier in range(position):
        child += arity(symbols[earlier])
    old_symbol, old_constant = symbols[position], constants[position]
    symbol, constant = random_symbol(rng, alphabet, position, 1.0)
    count = arity(symbol)
    for later in range(max(child, alphabet.head - count), len(symbols)):
        if arity(symbols[later]):
            return  # a function would be pushed into the tail
    for later in range(len(symbols) - 1, child + count - 1, -1):
        symbols[later], constants[later] = symbols[later - count], constants[later - count]
    symbols[position], constants[position] = symbol, constant
    for place in range(child, child + count):
        symbols[place], constants[place] = random_symbol(rng, alphabet, place, 0.0)
    kept = child + random_below(rng, count)
    symbols[kept] = old_symbol
    constants[kept] = old_constant if position else 1.0  # at the root it was never used, or tuned


@inner
def gene_silencing(symbols: np.ndarray) -> None:
    """Switch a gene off by making its root a constant. A later change to the root can reactivate the rest."""
    symbols[0] = CONSTANT


@inner
def inversion(rng: np.random.Generator, head: int, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Reverse a segment of a gene's head."""
    first, last = random_below(rng, head), random_below(rng, head)
    first, last = min(first, last), max(first, last)
    while first < last:
        symbols[first], symbols[last] = symbols[last], symbols[first]
        constants[first], constants[last] = constants[last], constants[first]
        first, last = first + 1, last - 1


@inner
def transposition(rng: np.random.Generator, head: int, symbols: np.ndarray, constants: np.ndarray, root: bool) -> None:
    """Copy a short run into a head: anywhere but the root (IS), or at the root if it starts with a function (RIS)."""
    source, target = random_below(rng, len(symbols)), random_below(rng, len(symbols))
    start = random_below(rng, head if root else symbols.shape[1])
    while root and start < head and not arity(symbols[source, start]):
        start += 1
    if (root and start == head) or (not root and head == 1):
        return
    place = 0 if root else 1 + random_below(rng, head - 1)
    length = min(1 + random_below(rng, _LONGEST_TRANSPOSON), symbols.shape[1] - start, head - place)
    # Read the run first, since shifting the head may overwrite it.
    last = symbols.shape[1] - 1
    second, third = min(start + 1, last), min(start + 2, last)
    run_symbols = symbols[source, start], symbols[source, second], symbols[source, third]
    run_constants = constants[source, start], constants[source, second], constants[source, third]
    for i in range(head - 1, place - 1, -1):
        if i >= place + length:
            symbols[target, i], constants[target, i] = symbols[target, i - length], constants[target, i - length]
        else:
            symbols[target, i], constants[target, i] = run_symbols[i - place], run_constants[i - place]


@inner
def gene_transposition(gene: int, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Move a gene to the front. The link ignores the order, but recombination does not."""
    for later in range(gene, 0, -1):
        for i in range(symbols.shape[1]):
            symbols[later, i], symbols[later - 1, i] = symbols[later - 1, i], symbols[later, i]
            constants[later, i], constants[later - 1, i] = constants[later - 1, i], constants[later, i]


@inner
def recombination(
    start: int,
    end: int,
    symbols: np.ndarray,
    constants: np.ndarray,
    mate_symbols: np.ndarray,
    mate_constants: np.ndarray,
) -> None:
    """Copy the mate's positions from `start` to `end`, counted along the whole chromosome."""
    length = symbols.shape[1]
    for gene in range(len(symbols)):
        for i in range(max(start - gene * length, 0), min(end - gene * length, length)):
            symbols[gene, i], constants[gene, i] = mate_symbols[gene, i], mate_constants[gene, i]
