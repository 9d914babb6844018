"""The gradient of a gene in its constants, by reverse-mode differentiation."""

import math

import numpy as np

from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import ADD, CBRT, DIV, EXP, MAX, MUL, POW, SQRT, SQUARE, SUB, Tree, arity


@inner
def backpropagate(
    symbols: np.ndarray,
    constants: np.ndarray,
    tree: Tree,
    length: int,
    first: int,
    nodes: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Fill in the gradient of the gene's column for every node below `first`, from the gradient for that node."""
    n = nodes.shape[1]
    for i in range(first, length):
        symbol = symbols[i]
        if arity(symbol) == 0:
            continue
        left, right = tree.first_child[i], tree.first_child[i] + arity(symbol) - 1
        value, x, y = nodes[i], nodes[left], nodes[right]
        gradient, to_x, to_y = gradients[i], gradients[left], gradients[right]
        if symbol <= SUB:
            sign = 1.0 if symbol == ADD else -1.0
            for row in range(n):
                to_x[row], to_y[row] = gradient[row], sign * gradient[row]
        elif symbol == MUL:
            for row in range(n):
                to_x[row], to_y[row] = gradient[row] * y[row], gradient[row] * x[row]
        elif symbol == DIV:
            for row in range(n):
                share = gradient[row] / y[row]
                to_x[row], to_y[row] = share, -share * value[row]
        elif symbol <= MAX:
            for row in range(n):
                share = gradient[row] if value[row] == x[row] else 0.0
                to_x[row], to_y[row] = share, gradient[row] - share
        elif symbol <= CBRT:
            power = constants[i] if symbol == POW else 2.0 if symbol == SQUARE else 0.5 if symbol == SQRT else 1 / 3
            for row in range(n):
                to_x[row] = gradient[row] * power * value[row] / x[row] if x[row] != 0.0 else 0.0
        else:
            for row in range(n):
                to_x[row] = gradient[row] * (value[row] if symbol == EXP else 1.0 / x[row])


@inner
def constant_gradient(symbol: int, gradient: np.ndarray, value: np.ndarray, out: np.ndarray) -> None:
    """Write to `out` the gradient of the gene's column with respect to the logarithm of one constant."""
    for row in range(len(out)):
        out[row] = gradient[row] * value[row]
    if symbol == POW:
        for row in range(len(out)):
            out[row] *= math.log(value[row]) if value[row] > 0.0 else 0.0
