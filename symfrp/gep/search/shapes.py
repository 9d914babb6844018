"""The forms that modifiers usually take in codes of practice. The search draws them often, but is not held to them."""

from collections.abc import Sequence

import numpy as np

from symfrp.gep.kernels.clause_variation import ANY_QUANTITY, LIKE_QUANTITY
from symfrp.gep.kernels.karva import CONSTANT, FUNCTIONS

# In Karva notation. x is any quantity, y is one like it, and c is a constant. The link gives each its exponent.
_SHAPES = (
    "x",  # (300 / d)^w
    "x",
    "min x c",  # min(1, x / 80)^w
    "max x c",
    "min max c x c",  # a floor and a cap
    "add c x",  # (1 + d / 450)^w
    "add c x",
    "add c div c x",  # (1 + 4 / age)^w
    "add c square x",  # (1 + (x / 40)^2)^w
    "add c sqrt x",
    "add c pow x",
    "add c min x c",
    "add x y",  # (cement + 0.8 * slag)^w
    "add x add y y",
    "exp x",
    "exp square x",
    "exp min x c",
)
_CODES = {"x": ANY_QUANTITY, "y": LIKE_QUANTITY, "c": CONSTANT} | {name: code for code, name in enumerate(FUNCTIONS)}


def modifier_shapes(functions: Sequence[str], head_length: int) -> np.ndarray:
    """Those that fit the head and use only these functions, one a row, filled up with quantities."""
    length = 2 * head_length + 1
    rows = []
    for words in map(str.split, _SHAPES):
        used = {word: position for position, word in enumerate(words) if word in FUNCTIONS}
        if all(word in functions and position < head_length for word, position in used.items()):
            rows.append([_CODES[word] for word in words] + [ANY_QUANTITY] * (length - len(words)))
    return np.array(rows, dtype=np.int64)
