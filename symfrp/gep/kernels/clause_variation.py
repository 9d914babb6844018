"""The two genetic operators that only the mechanism link has."""

import math

import numpy as np

from symfrp.gep.kernels.alphabet import Alphabet, random_below, random_quantity, random_symbol
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import CONSTANT, FIRST_INPUT, POW, expressed_length
from symfrp.gep.kernels.layout import ABSENT, COEFFICIENT, JOIN, MOST_MECHANISMS, OWN_EXPONENT, PRODUCT, WITH_MECHANISMS
from symfrp.gep.kernels.variation import recombination

ANY_QUANTITY, LIKE_QUANTITY = FIRST_INPUT, FIRST_INPUT + 1
"""Placeholders in a shape: any quantity, and a quantity with the same dimension as the previous one."""

_MOST_DRAWS = 12
_DISPLACES = 0.5
"""The chance that a new mechanism takes the place of the modifiers on its inputs."""
# The cumulative probabilities of the kinds of mechanism mutation.
_REDRAW, _DROP, _REJOIN, _TAKE_MATES, _ADOPT = 0.55, 0.65, 0.7, 0.78, 0.9


@inner
def modifier_renewal(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray) -> None:
    """Redraw a gene in one of the shapes that clauses use, such as min(x, c) or c + x^2."""
    if alphabet.n_inputs == 0:
        return
    shape = alphabet.shapes[random_below(rng, len(alphabet.shapes))]
    last = FIRST_INPUT
    for position in range(len(shape)):
        symbol = shape[position]
        _, constant = random_symbol(rng, alphabet, alphabet.head, 0.0)
        if symbol >= FIRST_INPUT:
            for _ in range(_MOST_DRAWS):
                drawn = random_quantity(rng, alphabet, random_below(rng, alphabet.n_inputs))
                is_alike = alphabet.dimensions[drawn - FIRST_INPUT] == alphabet.dimensions[last - FIRST_INPUT]
                if shape[position] == ANY_QUANTITY or (is_alike and drawn != last):
                    break
            symbol = last = drawn
        symbols[position] = symbol
        constants[position] = -abs(constant) if symbol == POW and rng.random() < 0.5 else abs(constant)


@inner
def mechanism_mutation(
    rng: np.random.Generator,
    alphabet: Alphabet,
    symbols: np.ndarray,
    constants: np.ndarray,
    mate_symbols: np.ndarray,
    mate_constants: np.ndarray,
) -> None:
    """Mutate the mechanisms of a chromosome.

    The mutation adds, replaces or drops a mechanism, changes how the mechanisms are joined, copies those of the mate,
    swaps a mechanism's own modifier with a shared one, or changes a coefficient.
    """
    row, draw = random_below(rng, MOST_MECHANISMS), rng.random()
    own = MOST_MECHANISMS + row
    if draw < _REDRAW:
        _redraw(rng, alphabet, symbols, constants, row)
    elif draw < _DROP:
        symbols[row, PRODUCT] = ABSENT
    elif draw < _REJOIN:
        symbols[0, JOIN] = 1 - symbols[0, JOIN]
        _redraw(rng, alphabet, symbols, constants, row)
    elif draw < _TAKE_MATES:
        recombination(
            0, WITH_MECHANISMS.first_shared * symbols.shape[1], symbols, constants, mate_symbols, mate_constants
        )
    elif draw < _ADOPT:
        shared = WITH_MECHANISMS.first_shared + random_below(rng, len(symbols) - WITH_MECHANISMS.first_shared)
        for i in range(symbols.shape[1]):
            symbols[own, i], symbols[shared, i] = symbols[shared, i], symbols[own, i]
            constants[own, i], constants[shared, i] = constants[shared, i], constants[own, i]
        constants[row, OWN_EXPONENT] = 0.0
    else:  # after any change, all the chromosome's constants are tuned again
        constants[row, COEFFICIENT] *= math.exp(0.1 * (rng.random() - 0.5))


@inner
def _redraw(rng: np.random.Generator, alphabet: Alphabet, symbols: np.ndarray, constants: np.ndarray, row: int) -> None:
    """Draw a new product, with simpler ones more likely. If it joins other products, it starts at about their size."""
    if symbols[row, PRODUCT] == ABSENT or symbols[MOST_MECHANISMS + row, 0] != CONSTANT:
        size = 1.0
        for other in range(MOST_MECHANISMS):
            if other != row and symbols[other, PRODUCT] != ABSENT:
                size = constants[other, COEFFICIENT]
        constants[row, COEFFICIENT] = size * math.exp(1.5 * rng.random() - 1.0)
    other = symbols[(row + 1 + random_below(rng, MOST_MECHANISMS - 1)) % MOST_MECHANISMS, PRODUCT]
    wants_same_section = other != ABSENT and rng.random() < 0.5
    for _ in range(_MOST_DRAWS):
        draw, product = rng.random(), 0
        while draw >= alphabet.product_thresholds[product]:
            product += 1
        if not wants_same_section or alphabet.sections[product] == alphabet.sections[other]:
            break
    symbols[row, PRODUCT] = product
    symbols[MOST_MECHANISMS + row, 0] = CONSTANT
    constants[row, OWN_EXPONENT] = 0.0
    if rng.random() < _DISPLACES:
        _displace_modifiers(alphabet, symbols, row)


@inner
def _displace_modifiers(alphabet: Alphabet, symbols: np.ndarray, row: int) -> None:
    """Silence the modifiers on inputs that only this mechanism uses: k_N * V_c may have approximated V_c + V_N."""
    own_inputs = alphabet.product_bits[symbols[row, PRODUCT]]
    for other in range(MOST_MECHANISMS):
        if other != row and symbols[other, PRODUCT] != ABSENT:
            own_inputs &= ~alphabet.product_bits[symbols[other, PRODUCT]]
    for gene in range(MOST_MECHANISMS, len(symbols)):
        if _inputs_of(alphabet, symbols[gene]) & own_inputs:
            symbols[gene, 0] = CONSTANT


@inner
def _inputs_of(alphabet: Alphabet, gene: np.ndarray) -> int:
    """Return a bit for each input that a gene expresses."""
    bits = 0
    for position in range(expressed_length(gene)):
        if gene[position] >= FIRST_INPUT:
            bits |= alphabet.terminal_bits[gene[position] - FIRST_INPUT]
    return bits
