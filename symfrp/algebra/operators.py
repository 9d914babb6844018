"""Every operator as one record, and the evaluation of a formula from those records."""

import operator as python
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from symfrp.algebra import intervals, values
from symfrp.algebra.expression import Expr, Name, Number


@dataclass(frozen=True)
class Operator:
    """What one operator means: on arrays, on intervals, and to SymPy."""

    arity: int | None
    """The number of operands; None for two or more."""
    value: Callable[..., Any]
    interval: Callable[..., intervals.Interval]
    sympy: Callable[..., Any]
    """The function that builds the SymPy form. Its first argument is the module, since SymPy is slow to import."""


OPERATORS = {
    "add": Operator(2, python.add, intervals.add, lambda sp, x, y: x + y),
    "sub": Operator(2, python.sub, intervals.sub, lambda sp, x, y: x - y),
    "neg": Operator(1, python.neg, intervals.neg, lambda sp, x: -x),
    "mul": Operator(2, python.mul, intervals.mul, lambda sp, x, y: x * y),
    "div": Operator(2, values.divide, intervals.div, lambda sp, x, y: x / y),
    "pow": Operator(2, values.power, intervals.power, lambda sp, x, y: x**y),
    "pi": Operator(0, lambda: np.pi, lambda: (np.pi, np.pi), lambda sp: sp.pi),
    "sqrt": Operator(1, np.sqrt, intervals.sqrt, lambda sp, x: sp.sqrt(x)),
    "cbrt": Operator(1, np.cbrt, intervals.cbrt, lambda sp, x: sp.sign(x) * sp.cbrt(sp.Abs(x, evaluate=x.is_number))),
    "exp": Operator(1, values.exp, intervals.exp, lambda sp, x: sp.exp(x)),
    "ln": Operator(1, values.ln, intervals.ln, lambda sp, x: sp.log(x)),
    "log10": Operator(1, values.log10, intervals.log10, lambda sp, x: sp.log(x, 10)),
    "sin": Operator(1, np.sin, intervals.sin, lambda sp, x: sp.sin(x)),
    "cos": Operator(1, np.cos, intervals.cos, lambda sp, x: sp.cos(x)),
    "abs": Operator(1, np.abs, intervals.absolute, lambda sp, x: sp.Abs(x, evaluate=x.is_number)),
    "min": Operator(None, values.least, intervals.least, lambda sp, *xs: sp.Min(*xs, evaluate=False)),
    "max": Operator(None, values.greatest, intervals.greatest, lambda sp, *xs: sp.Max(*xs, evaluate=False)),
    "lt": Operator(2, values.below, intervals.below, lambda sp, x, y: sp.Lt(x, y)),
    "le": Operator(2, values.at_most, intervals.at_most, lambda sp, x, y: sp.Le(x, y)),
    "gt": Operator(2, values.above, lambda x, y: intervals.below(y, x), lambda sp, x, y: sp.Gt(x, y)),
    "ge": Operator(2, values.at_least, lambda x, y: intervals.at_most(y, x), lambda sp, x, y: sp.Ge(x, y)),
    "and": Operator(None, values.least, intervals.least, lambda sp, *xs: sp.And(*xs)),
    "or": Operator(None, values.greatest, intervals.greatest, lambda sp, *xs: sp.Or(*xs)),
    "if": Operator(3, values.choose, intervals.choose, lambda sp, test, x, y: sp.Piecewise((x, test), (y, True))),
}

FUNCTIONS = ("sqrt", "cbrt", "exp", "ln", "log10", "sin", "cos", "abs", "min", "max")
"""The operators that a formula writes as `name(...)`."""


def evaluate(expr: Expr, known: Mapping[str, Any]) -> np.ndarray:
    """Return the formula's values, with NaN wherever it is undefined."""
    with np.errstate(all="ignore"):
        return values._finite(_value(expr, known))


def _value(node: Expr, known: Mapping[str, Any]) -> Any:
    if isinstance(node, Number):
        return node.value
    if isinstance(node, Name):
        return known[node.name]
    return OPERATORS[node.operator].value(*[_value(arg, known) for arg in node.args])
