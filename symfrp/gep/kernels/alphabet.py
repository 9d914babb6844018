"""The symbols that a gene may hold, and how one is drawn at random."""

import math
from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import CONSTANT, FIRST_INPUT, POW
from symfrp.gep.kernels.layout import Layout

_LOG_CONSTANT_REACH = 3.0
"""A new constant lies between e^-3 and e^3, and mostly near 1."""
_LARGEST_NEW_EXPONENT = 3.0
_NEGATIVE_SHARE = 0.15
_CONSTANT_SHARE = 0.35
"""The share of constants among the terminals below the root."""
_RATIO_SHARE = 0.35
"""The share of derived quantities, such as ratios, among the quantities that are drawn."""


class Alphabet(NamedTuple):
    """The symbols, shapes and rates that the genetic operators draw from."""

    functions: np.ndarray
    n_inputs: int
    n_categories: int
    head: int
    """The length of a gene's head."""
    thresholds: np.ndarray
    """The genetic operators' cumulative shares."""
    dimensions: np.ndarray
    """The dimension of each numeric terminal: first the inputs, then the derived quantities."""
    terminal_bits: np.ndarray
    """For each numeric terminal, a bit for each input that it is made of."""
    product_bits: np.ndarray
    """For each candidate product of a mechanism, a bit for each of its inputs."""
    product_thresholds: np.ndarray
    """The cumulative probabilities of the candidate products."""
    sections: np.ndarray
    """The section of each product, as in `ProductArrays`."""
    shapes: np.ndarray
    """The usual forms of a modifier, one per row, as genes whose quantities are not yet drawn."""
    layout: Layout


@inner
def random_below(rng: np.random.Generator, limit: int) -> int:
    """Draw a whole number from 0 to `limit` - 1."""
    return int(rng.random() * limit)


@inner
def random_symbol(
    rng: np.random.Generator, alphabet: Alphabet, position: int, function_share: float
) -> tuple[int, float]:
    """Draw a symbol that is allowed at this position, and its constant."""
    constant = math.exp(_LOG_CONSTANT_REACH * (rng.random() - rng.random()) * rng.random())
    sign = -1.0 if rng.random() < _NEGATIVE_SHARE else 1.0
    if position < alphabet.head and rng.random() < function_share:
        symbol = alphabet.functions[random_below(rng, len(alphabet.functions))]
        if symbol == POW:
            return symbol, sign * min(constant, _LARGEST_NEW_EXPONENT)
        return symbol, 1.0
    choices = alphabet.n_inputs + (alphabet.n_categories if position == 0 else 0)
    if choices == 0 or (position > 0 and rng.random() < _CONSTANT_SHARE):
        return CONSTANT, constant
    choice = random_below(rng, choices)
    if choice < alphabet.n_inputs:
        return random_quantity(rng, alphabet, choice), sign
    category = choice - alphabet.n_inputs
    return -1 - category, sign


@inner
def random_quantity(rng: np.random.Generator, alphabet: Alphabet, drawn_input: int) -> int:
    """Return the symbol of the input that was drawn, or sometimes that of a random derived quantity."""
    n_ratios = len(alphabet.dimensions) - alphabet.n_inputs
    if n_ratios > 0 and rng.random() < _RATIO_SHARE:
        return FIRST_INPUT + alphabet.n_inputs + random_below(rng, n_ratios)
    return FIRST_INPUT + drawn_input
