"""The shapes that a design equation may take. Left free, a search finds steps disguised as (1e-17 + x)^0.005."""

import numpy as np

from symfrp.algebra.intervals import Interval
from symfrp.gep.kernels.compiling import compiled, inner
from symfrp.gep.kernels.karva import ADD, EXP, MAX, MIN, POW, SQUARE, SUB, Tree, arity, is_constant

_LARGEST_EXPONENT = 4.0
_LARGEST_CONSTANT = 100.0
_LEAST_REMAINDER = 0.2
_CAP_SHARE = 0.05
_CAP_TESTS = 3.0


@compiled
def is_printable(symbols: np.ndarray, tree: Tree, length: int, is_product: bool) -> bool:
    """No function of constants alone, no function inside another (squares apart), and caps on plain quantities."""
    if is_product and POW <= symbols[0] < EXP:
        return False  # the gene's own exponent does that
    is_exponential = is_product and symbols[0] == EXP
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
        if is_inside and symbol in (MIN, MAX) and is_product:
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


@compiled
def is_moderate(symbol: int, constant: float) -> bool:
    """Inputs are scaled to about 1, so a constant far from 1 is a trick, and so is a steep inner exponent."""
    limit = _LARGEST_EXPONENT if symbol == POW else _LARGEST_CONSTANT
    return 1 / limit <= abs(constant) <= limit


@compiled
def nearly_cancels(total: Interval, x: Interval, y: Interval) -> bool:
    """Whether a sum stops just short of zero, as (x - 0.157) does when x starts at 0.158."""
    remainder = max(total[0], -total[1])
    larger_operand = max(max(x[0], -x[1]), max(y[0], -y[1]))
    return 0.0 < remainder < _LEAST_REMAINDER * larger_operand


@compiled
def is_fair_cap(lefts: int, rights: int, rows: int) -> bool:
    """Each side of a min or max must govern a share of the tests, or the cap is fitting a few outliers."""
    return min(lefts, rights) >= max(_CAP_SHARE * rows, _CAP_TESTS)
