"""The shapes that a design equation may take.

Without these rules, a search finds step functions in forms such as (1e-17 + x)^0.005.
"""

import math

import numpy as np

from symfrp.algebra.intervals import Interval
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import (
    ADD,
    CBRT,
    DIV,
    EXP,
    FIRST_INPUT,
    MAX,
    MIN,
    MUL,
    POW,
    SQRT,
    SQUARE,
    SUB,
    Tree,
    arity,
    is_constant,
)

LARGEST_EXPONENT, _SMALLEST_EXPONENT = 3.5, 0.25
_LARGEST_CONSTANT = 100.0
_LEAST_REMAINDER = 0.2
_FREE_POWER = math.pi
"""A placeholder for an exponent that is not yet fitted, so that its dimension matches no other."""
_SAME_DIMENSION = 1e-9


@inner
def is_printable(symbols: np.ndarray, tree: Tree, length: int, multiplies: bool) -> bool:
    """Return whether the gene has an allowed shape.

    No function may act on constants alone or lie inside another function (except a square). A cap must act on a plain
    quantity.
    """
    if multiplies and POW <= symbols[0] < EXP:
        return False  # the gene's own exponent does that
    is_exponential = multiplies and symbols[0] == EXP
    curved = 0  # a bit for each position that lies inside a power, a root, exp or ln
    for i in range(length):
        symbol, left = symbols[i], tree.first_child[i]
        if arity(symbol) == 0:
            continue
        right = left + arity(symbol) - 1
        if is_constant(symbols[left]) and is_constant(symbols[right]):
            return False
        is_inside = curved >> i & 1
        is_link = is_exponential and i == 0
        if is_inside and symbol >= POW and symbol != SQUARE:
            return False
        if is_exponential and i > 0 and symbol >= EXP:
            return False
        if is_inside and symbol in (MIN, MAX) and multiplies:
            return False
        if is_inside or (symbol >= POW and not is_link):
            curved |= 1 << left | 1 << right
        if symbol in (MIN, MAX) and (is_constant(symbols[left]) or is_constant(symbols[right])):
            capped = right if is_constant(symbols[left]) else left
            is_shifted = ADD <= symbols[capped] <= SUB and _has_constant(symbols, tree, capped)
            if arity(symbols[capped]) == 1 or is_shifted:
                return False  # min(x^2, c) and min(1 + x, c) only restate min(x, c)
    return True


@inner
def _has_constant(symbols: np.ndarray, tree: Tree, i: int) -> bool:
    return is_constant(symbols[tree.first_child[i]]) or is_constant(symbols[tree.first_child[i] + 1])


@inner
def is_moderate(symbol: int, constant: float) -> bool:
    """Return whether a constant or an inner exponent has a plausible size.

    The inputs are scaled to about 1, so a constant far from 1 is an artefact of fitting. So is a steep inner exponent.
    """
    if symbol == POW:
        return _SMALLEST_EXPONENT <= abs(constant) <= LARGEST_EXPONENT
    return 1 / _LARGEST_CONSTANT <= abs(constant) <= _LARGEST_CONSTANT


@inner
def nearly_cancels(total: Interval, x: Interval, y: Interval) -> bool:
    """Return whether a sum comes close to zero without reaching it, as (x - 0.157) does when x starts at 0.158."""
    remainder = max(total[0], -total[1])
    larger_operand = max(max(x[0], -x[1]), max(y[0], -y[1]))
    return 0.0 < remainder < _LEAST_REMAINDER * larger_operand


@inner
def gene_dimension(symbols: np.ndarray, tree: Tree, length: int, terminals: np.ndarray, nodes: np.ndarray) -> float:
    """Return the gene's dimension, or NaN if it joins unlike quantities. `nodes` receives each position's dimension."""
    for i in range(length - 1, -1, -1):
        symbol, left = symbols[i], tree.first_child[i]
        if arity(symbol) == 0:
            nodes[i] = terminals[symbol - FIRST_INPUT] if symbol >= FIRST_INPUT else 0.0
        elif arity(symbol) == 1:
            power = 2.0 if symbol == SQUARE else 0.5 if symbol == SQRT else 1 / 3 if symbol == CBRT else _FREE_POWER + i
            nodes[i] = 0.0 if symbol >= EXP else power * nodes[left]
        elif symbol in (MUL, DIV):
            nodes[i] = nodes[left] + (nodes[left + 1] if symbol == MUL else -nodes[left + 1])
        elif is_constant(symbols[left]):
            nodes[i] = nodes[left + 1]
        elif is_constant(symbols[left + 1]) or abs(nodes[left] - nodes[left + 1]) < _SAME_DIMENSION:
            nodes[i] = nodes[left]
        else:
            return np.nan
    return nodes[0]
