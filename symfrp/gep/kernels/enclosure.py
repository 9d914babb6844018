"""Bounds on a gene over the range of its inputs, by the same interval rules that prove an equation."""

import math

import numpy as np
from numba.extending import register_jitable

from symfrp.algebra import intervals
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.grammar import is_moderate, nearly_cancels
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
    constant_at,
)

for _rule in ("widened", "hull", "add", "sub", "mul", "div", "power", "sqrt", "cbrt", "exp", "ln"):
    register_jitable(getattr(intervals, _rule))

_LARGEST = 1e12


@inner
def enclose_gene(
    symbols: np.ndarray, constants: np.ndarray, tree: Tree, length: int, box: np.ndarray, bounds: np.ndarray
) -> tuple[float, float]:
    """Return bounds on the gene over the box, which has one row per input.

    The bounds are NaN if the gene may be undefined there, or breaks a rule of the grammar.
    """
    for i in range(length - 1, -1, -1):
        symbol, constant = symbols[i], constant_at(symbols, constants, tree, i)
        fixed = (constant, constant)
        if not is_moderate(symbol, constant):
            found = intervals.UNDEFINED
        elif symbol >= FIRST_INPUT:
            found = intervals.mul((box[symbol - FIRST_INPUT, 0], box[symbol - FIRST_INPUT, 1]), fixed)
        elif arity(symbol) == 0:
            found = fixed
        else:
            left, right = tree.first_child[i], tree.first_child[i] + arity(symbol) - 1
            found = _enclose(symbol, (bounds[left, 0], bounds[left, 1]), (bounds[right, 0], bounds[right, 1]), fixed)
        if not -_LARGEST < found[0] <= found[1] < _LARGEST:
            return math.nan, math.nan
        bounds[i, 0], bounds[i, 1] = found
    return bounds[0, 0], bounds[0, 1]


@inner
def _enclose(
    symbol: int, x: intervals.Interval, y: intervals.Interval, fixed: intervals.Interval
) -> intervals.Interval:
    if symbol <= SUB:
        total = intervals.add(x, y) if symbol == ADD else intervals.sub(x, y)
        return intervals.UNDEFINED if nearly_cancels(total, x, y) else total
    if symbol == MUL:
        return intervals.mul(x, y)
    if symbol == DIV:
        return intervals.div(x, y)
    if symbol == MIN:
        return min(x[0], y[0]), min(x[1], y[1])
    if symbol == MAX:
        return max(x[0], y[0]), max(x[1], y[1])
    if symbol in (POW, SQUARE):
        return intervals.power(x, fixed if symbol == POW else (2.0, 2.0))
    if symbol == SQRT:
        return intervals.sqrt(x)
    if symbol == CBRT:
        return intervals.cbrt(x)
    return intervals.exp(x) if symbol == EXP else intervals.ln(x)
