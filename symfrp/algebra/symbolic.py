"""A formula as a SymPy expression, and its size in SymPy nodes."""

from collections.abc import Mapping
from typing import Any

import sympy

from symfrp.algebra.expression import Call, Expr, Name, Number
from symfrp.algebra.operators import OPERATORS, evaluate

FLOAT_BITS = 53
"""The precision of a Python float, so that a constant keeps every digit."""
_LARGEST_EXACT = 100
"""Small whole numbers stay exact, so that 1/3 is a third; exact powers of large ones could fill the memory."""


def as_sympy(expr: Expr, known: Mapping[str, Any] | None = None) -> Any:
    """Convert a formula to SymPy. `known` maps names to SymPy expressions; any other name becomes a plain Symbol."""
    match expr:
        case Number(value):
            exact = value.is_integer() and abs(value) <= _LARGEST_EXACT
            return sympy.Integer(int(value)) if exact else sympy.Float(value, precision=FLOAT_BITS)
        case Name(name):
            return known[name] if known and name in known else sympy.Symbol(name)
        case Call(operator, args):
            operands = [as_sympy(arg, known) for arg in args]
            if operator in ("pow", "exp") and all(operand.is_Number for operand in operands):
                # SymPy would work out 9^9^9 to the last digit.
                constant = Call(operator, tuple(Number(float(operand)) for operand in operands))
                return sympy.Float(float(evaluate(constant, {})), precision=FLOAT_BITS)
            return OPERATORS[operator].sympy(sympy, *operands)


def size_of(expr: Expr) -> int:
    """Return the number of nodes in the formula's SymPy form, by which equations are compared for length."""
    return sum(1 for _ in sympy.preorder_traversal(as_sympy(expr)))
