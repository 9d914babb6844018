"""The usual forms of modifiers in design codes. Evolution draws them often, but is not limited to them."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.clause_variation import ANY_QUANTITY, LIKE_QUANTITY
from symfrp.gep.kernels.karva import ADD, CONSTANT, EXP, FIRST_INPUT, FUNCTIONS, POW
from symfrp.gep.search.problem import Problem

# In Karva notation. x is any quantity, y has the dimension of x, and c is a constant. The link adds the exponent w.
_SHAPES = (
    "x",  # (300 / d)^w
    "min x c",  # min(1, x / 80)^w
    "max x c",
    "min max c x c",  # a lower and an upper limit
    "add c x",  # (1 + d / 450)^w
    "add c div c x",  # (1 + 4 / age)^w
    "add c square x",  # (1 + (x / 40)^2)^w
    "add c sqrt x",
    "add c pow x",
    "add c min x c",
    "add x y",  # (cement + 0.8 * slag)^w
    "add x add y y",
    "exp x",
    "exp square x",
    "exp sqrt x",
    "exp min x c",
)
_CODES = {"x": ANY_QUANTITY, "y": LIKE_QUANTITY, "c": CONSTANT} | {name: code for code, name in enumerate(FUNCTIONS)}
_PLAIN_AT_ZERO = ([EXP, ANY_QUANTITY, CONSTANT], [ADD, CONSTANT, ANY_QUANTITY])
"""The simplest shapes of a quantity that can be zero: exp(w * x) and (1 + x / c)^w."""
_EXPONENTS = (-0.5, 1.5)
"""The starting values for the tuning of an inner exponent."""
_CAP_QUANTILES = (0.2, 0.5, 0.8)
"""A cap is tried at these quantiles of the tests, since tuning moves it only a little."""


class Genes(NamedTuple):
    """A stack of genes, one per row."""

    symbols: np.ndarray
    constants: np.ndarray


def modifier_shapes(functions: Sequence[str], head_length: int) -> np.ndarray:
    """Return the shapes that fit the head and use only these functions, one per row, padded with constants."""
    length = 2 * head_length + 1
    rows = []
    for words in map(str.split, _SHAPES):
        used = {word: position for position, word in enumerate(words) if word in FUNCTIONS}
        if all(word in functions and position < head_length for word, position in used.items()):
            rows.append([_CODES[word] for word in words] + [CONSTANT] * (length - len(words)))
    return np.array(rows, dtype=np.int64)


def usual_genes(problem: Problem, functions: Sequence[str], head_length: int) -> tuple[Genes, Genes]:
    """Return the simplest gene of each quantity and category, and every other usual shape on every quantity."""
    arrays, length = problem.arrays, 2 * head_length + 1
    limits = np.quantile(arrays.inputs[:, : arrays.n_rows], _CAP_QUANTILES, axis=1).T
    dimensions = arrays.terminals.dimensions[: len(problem.vocabulary.inputs)]
    alike = [
        pair for pair in combinations(range(len(dimensions)), 2) if dimensions[pair[0]] == dimensions[pair[1]] != 0
    ]
    plain = [
        ([-1 - place] + [CONSTANT] * (length - 1), [1.0] * length) for place in range(len(arrays.level_starts) - 1)
    ]
    shaped: list[tuple[list[int], list[float]]] = []
    for shape in modifier_shapes(functions, head_length).tolist():
        n_caps = sum(FUNCTIONS[symbol] in ("min", "max") for symbol in shape if symbol < CONSTANT)
        if n_caps > 1 or shape.count(LIKE_QUANTITY) > 1:
            continue
        for pair in alike if LIKE_QUANTITY in shape else [(each, each) for each in range(len(limits))]:
            terminals = {ANY_QUANTITY: FIRST_INPUT + pair[0], LIKE_QUANTITY: FIRST_INPUT + pair[1]}
            symbols = [terminals.get(symbol, symbol) for symbol in shape]
            has_logarithm = arrays.wide_box[pair[0], 0] > 0 or not problem.link.multiplies
            if shape[0] == ANY_QUANTITY and not has_logarithm:
                continue
            is_plain = shape[0] == ANY_QUANTITY or (shape[:3] in _PLAIN_AT_ZERO and not has_logarithm)
            values = sorted(set(limits[pair[0]].tolist())) if n_caps else [1.0]
            for value, exponent in product(values, _EXPONENTS if POW in shape else [1.0]):
                constants = [value if symbol == CONSTANT else exponent if symbol == POW else 1.0 for symbol in shape]
                (plain if is_plain else shaped).append((symbols, constants))
    return _stacked(plain, length), _stacked(shaped, length)


def _stacked(genes: list[tuple[list[int], list[float]]], length: int) -> Genes:
    symbols = np.array([each for each, _ in genes], dtype=np.int16)
    return Genes(symbols.reshape(-1, length), np.array([each for _, each in genes]).reshape(-1, length))
