"""The compiled interpreter: a gene's bounds, its values on every row, and its slopes in its constants."""

import math

import numpy as np
from numba.extending import register_jitable

from symfrp.algebra import intervals
from symfrp.gep.compiling import compiled, inner
from symfrp.gep.grammar import is_fair_cap, is_moderate, nearly_cancels
from symfrp.gep.karva import (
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


@compiled
def enclose_gene(
    symbols: np.ndarray, constants: np.ndarray, tree: Tree, length: int, box: np.ndarray, bounds: np.ndarray
) -> tuple[float, float]:
    """Bounds on the gene over the box (one row an input), or NaN if it may be undefined or misshapen there."""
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


@compiled
def run_gene(
    symbols: np.ndarray,
    constants: np.ndarray,
    tree: Tree,
    length: int,
    first: int,
    inputs: np.ndarray,
    nodes: np.ndarray,
) -> bool:
    """Fill a row of `nodes` for each position from `first` on. False if a cap governs too few tests."""
    n = nodes.shape[1]
    for i in range(length - 1, first - 1, -1):
        symbol, constant, out = symbols[i], constant_at(symbols, constants, tree, i), nodes[i]
        if symbol >= FIRST_INPUT:
            x = inputs[symbol - FIRST_INPUT]
            for row in range(n):
                out[row] = constant * x[row]
        elif arity(symbol) == 0:
            for row in range(n):
                out[row] = constant
        elif arity(symbol) == 1:
            _apply_unary(symbol, nodes[tree.first_child[i]], constant, out)
        elif not _apply_binary(symbol, nodes[tree.first_child[i]], nodes[tree.first_child[i] + 1], out):
            return False
    return True


@inner
def _apply_unary(symbol: int, x: np.ndarray, exponent: float, out: np.ndarray) -> None:
    rows = range(len(out))
    if symbol == POW:
        for row in rows:
            out[row] = math.pow(x[row], exponent)
    elif symbol == SQUARE:
        for row in rows:
            out[row] = x[row] * x[row]
    elif symbol == SQRT:
        for row in rows:
            out[row] = math.sqrt(x[row])
    elif symbol == CBRT:
        for row in rows:
            out[row] = np.cbrt(x[row])
    elif symbol == EXP:
        for row in rows:
            out[row] = math.exp(x[row])
    else:
        for row in rows:
            out[row] = math.log(x[row])


@inner
def _apply_binary(symbol: int, x: np.ndarray, y: np.ndarray, out: np.ndarray) -> bool:
    n = len(out)
    if symbol <= SUB:
        sign = 1.0 if symbol == ADD else -1.0
        for row in range(n):
            out[row] = x[row] + sign * y[row]
    elif symbol == MUL:
        for row in range(n):
            out[row] = x[row] * y[row]
    elif symbol == DIV:
        for row in range(n):
            out[row] = x[row] / y[row]
    else:
        sign, lefts, rights = 1.0 if symbol == MIN else -1.0, 0, 0
        for row in range(n):
            lead = sign * (y[row] - x[row])
            lefts += lead > 0.0
            rights += lead < 0.0
            out[row] = x[row] if lead > 0.0 else y[row]
        return is_fair_cap(lefts, rights, n)
    return True


@compiled
def pass_slopes_down(
    symbols: np.ndarray,
    constants: np.ndarray,
    tree: Tree,
    length: int,
    first: int,
    nodes: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Given the slope of the gene's column in node `first`, fill in its slope in every node below."""
    n = nodes.shape[1]
    for i in range(first, length):
        symbol = symbols[i]
        if arity(symbol) == 0:
            continue
        left, right = tree.first_child[i], tree.first_child[i] + arity(symbol) - 1
        slope, value, x, y, to_x, to_y = slopes[i], nodes[i], nodes[left], nodes[right], slopes[left], slopes[right]
        if symbol <= SUB:
            sign = 1.0 if symbol == ADD else -1.0
            for row in range(n):
                to_x[row], to_y[row] = slope[row], sign * slope[row]
        elif symbol == MUL:
            for row in range(n):
                to_x[row], to_y[row] = slope[row] * y[row], slope[row] * x[row]
        elif symbol == DIV:
            for row in range(n):
                share = slope[row] / y[row]
                to_x[row], to_y[row] = share, -share * value[row]
        elif symbol <= MAX:
            for row in range(n):
                share = slope[row] if value[row] == x[row] else 0.0
                to_x[row], to_y[row] = share, slope[row] - share
        elif symbol <= CBRT:
            power = constants[i] if symbol == POW else 2.0 if symbol == SQUARE else 0.5 if symbol == SQRT else 1 / 3
            for row in range(n):
                to_x[row] = slope[row] * power * value[row] / x[row] if x[row] != 0.0 else 0.0
        else:
            for row in range(n):
                to_x[row] = slope[row] * (value[row] if symbol == EXP else 1.0 / x[row])


@compiled
def constant_slope(symbol: int, slope: np.ndarray, value: np.ndarray, out: np.ndarray) -> None:
    """The slope of the gene's column in the logarithm of the constant at one position."""
    for row in range(len(out)):
        out[row] = slope[row] * value[row]
    if symbol == POW:
        for row in range(len(out)):
            out[row] *= math.log(value[row]) if value[row] > 0.0 else 0.0
