"""Compiled Karva genes: a head of functions and terminals and a tail of terminals, read breadth first as a tree.

A gene is a row of symbols with a matching row of constants. The constant is the value of a constant terminal, and the
exponent of a power. An input is multiplied by its constant wherever that changes the shape of the gene, as in `b + 0.8
* d`: the inputs are scaled, so the printed equation would need a factor there in any case.
"""

from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.compiling import compiled, inner

ADD, SUB, MUL, DIV, MIN, MAX, POW, SQUARE, SQRT, CBRT, EXP, LN, CONSTANT, FIRST_INPUT = range(14)
"""Numeric inputs count up from FIRST_INPUT. Categories count down from -1, and act only at the root of a gene."""

FUNCTIONS = ("add", "sub", "mul", "div", "min", "max", "pow", "square", "sqrt", "cbrt", "exp", "ln")

LONGEST_HEAD = 30
"""The longest head for which a set of positions in a gene fits in 64 bits."""

_UNSCALABLE = 1000
"""The scale cost of exp and ln: no constant inside them can rescale them."""
_SYMBOL_OFFSET = 1024
_HASH_SHIFT = 29
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""2^64 over the golden ratio, as in Fibonacci hashing."""


class Tree(NamedTuple):
    """The tree of the last gene that was read, by position."""

    first_child: np.ndarray
    is_fitted: np.ndarray
    """Whether the constant at a leaf matters. For any other node, whether it must be free to change its scale."""
    scale_cost: np.ndarray
    """The nodes that a free scale would add to the printed subtree."""


def empty_tree(gene_length: int) -> Tree:
    """Return an empty tree that `read_gene` can fill for a gene of this length."""
    return Tree(np.zeros(gene_length, np.int64), np.zeros(gene_length, np.bool_), np.zeros(gene_length, np.int64))


@compiled
def arity(symbol: int) -> int:
    """Return the number of operands that a symbol takes."""
    return 0 if symbol < 0 or symbol >= CONSTANT else 2 if symbol <= MAX else 1


@inner
def is_constant(symbol: int) -> bool:
    """Return whether a symbol acts as a number. A category does so anywhere below the root."""
    return symbol < 0 or symbol == CONSTANT


@inner
def expressed_length(symbols: np.ndarray) -> int:
    """Return the number of a gene's symbols that its tree uses. The other symbols are inherited but not read."""
    length, position = 1, 0
    while position < length:
        length += arity(symbols[position])
        position += 1
    return length


@compiled
def read_gene(symbols: np.ndarray, multiplies: bool, tree: Tree) -> tuple[int, int]:
    """Fill `tree`, and return the expressed length and the estimated number of nodes that the gene prints."""
    first_child, is_fitted, scale_cost = tree
    # Build the tree, breadth first.
    length, position = 1, 0
    while position < length:
        first_child[position] = length
        length += arity(symbols[position])
        position += 1

    # From the leaves up: what it would cost to let each subtree change its scale.
    for i in range(length - 1, -1, -1):
        symbol, left = symbols[i], first_child[i]
        right = left + arity(symbol) - 1
        if arity(symbol) == 0:
            scale_cost[i] = 0 if is_constant(symbol) else 2
        elif symbol >= EXP:
            scale_cost[i] = _UNSCALABLE
        elif symbol in (MUL, DIV) or symbol >= POW:
            scale_cost[i] = min(scale_cost[left], scale_cost[right])
        else:
            scale_cost[i] = scale_cost[left] + scale_cost[right]

    # From the root down: give each free scale to the cheaper operand, and count the printed nodes.
    is_fitted[0] = False  # the gene's weight, or the equation's constant, supplies its scale
    size = 2  # the weight, and the operator that applies it
    for i in range(length):
        symbol, left = symbols[i], first_child[i]
        if arity(symbol) == 0:
            size += 1 + (scale_cost[i] if is_fitted[i] else 0)
        elif arity(symbol) == 2:
            right = left + 1
            cheaper, costlier = (left, right) if scale_cost[left] < scale_cost[right] else (right, left)
            is_multiplied = symbol in (MUL, DIV)
            is_fitted[cheaper] = is_fitted[i] or not is_multiplied
            is_fitted[costlier] = is_fitted[i] and not is_multiplied
            size += 3 if symbol == DIV else 1  # a divisor counts as a power of -1
            for child in (left, right):
                joins_product = is_multiplied and symbols[child] in (MUL, DIV)
                joins_sum = symbol <= SUB and ADD <= symbols[child] <= SUB
                size -= joins_product or joins_sum
        elif symbol >= EXP:
            undoes_link = i == 0 and symbol == (EXP if multiplies else LN)
            is_fitted[left] = not undoes_link
            size += 1
        else:
            is_fitted[left] = is_fitted[i]
            size += 2  # the power and its exponent
    return length, size


@inner
def has_free_constant(symbol: int, is_fitted: bool) -> bool:
    """Return whether the constant of a symbol changes the shape of the gene."""
    return symbol == POW or (is_fitted and arity(symbol) == 0)


@compiled
def constant_at(symbols: np.ndarray, constants: np.ndarray, tree: Tree, i: int) -> float:
    """Return the constant at a position, or 1 where it would only rescale something that is rescaled anyway."""
    return constants[i] if has_free_constant(symbols[i], tree.is_fitted[i]) else 1.0


@inner
def gene_key(symbols: np.ndarray, constants: np.ndarray, tree: Tree, length: int) -> np.uint64:
    """Return a hash of what the gene expresses. It is never zero."""
    key = HASH_MULTIPLIER
    for i in range(length):
        bits = np.float64(constant_at(symbols, constants, tree, i)).view(np.uint64)
        key = mixed(mixed(key, np.uint64(np.int64(symbols[i]) + _SYMBOL_OFFSET)), bits)
    return key | np.uint64(1)


@inner
def mixed(key: np.uint64, part: np.uint64) -> np.uint64:
    """Return the hash `key` combined with one more part."""
    key = (key ^ part) * HASH_MULTIPLIER
    return key ^ key >> np.uint64(_HASH_SHIFT)


@inner
def first_node(multiplies: bool, gene: np.ndarray) -> int:
    """Return the node that holds the gene's column: 1 if the link's logarithm would undo an exp at the root, else 0."""
    return 1 if multiplies and gene[0] == EXP else 0
