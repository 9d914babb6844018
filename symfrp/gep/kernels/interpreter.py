"""The compiled interpreter: a gene's value on every row."""

import math

import numpy as np

from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import (
    ADD,
    CBRT,
    DIV,
    EXP,
    FIRST_INPUT,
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


@inner
def run_gene(
    symbols: np.ndarray,
    constants: np.ndarray,
    tree: Tree,
    length: int,
    first: int,
    inputs: np.ndarray,
    nodes: np.ndarray,
) -> None:
    """Fill a row of `nodes` for each position from `first` on."""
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
        else:
            _apply_binary(symbol, nodes[tree.first_child[i]], nodes[tree.first_child[i] + 1], out)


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
def _apply_binary(symbol: int, x: np.ndarray, y: np.ndarray, out: np.ndarray) -> None:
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
        sign = 1.0 if symbol == MIN else -1.0
        for row in range(n):
            out[row] = x[row] if sign * (y[row] - x[row]) > 0.0 else y[row]
