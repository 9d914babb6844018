"""The tree of one formula, exactly as it was written.

SymPy rewrites a formula as it builds it: `x/x` becomes 1 and `sqrt(x - 5)**2` becomes `x - 5`. That would hide the
places that a check must find, so formulas are kept in this tree and are converted to SymPy on request.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Number:
    """A constant, always held as a float."""

    value: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", float(self.value))


@dataclass(frozen=True, slots=True)
class Name:
    """A variable, a parameter or an earlier step, by its symbol."""

    name: str


@dataclass(frozen=True, slots=True)
class Call:
    """An operator, by its key in `OPERATORS`, applied to its operands."""

    operator: str
    args: tuple["Expr", ...]


Expr = Number | Name | Call


def call(operator: str, *args: Expr | float) -> Expr:
    """Build a Call, treating plain numbers as constants."""
    operands = tuple(arg if isinstance(arg, Expr) else Number(arg) for arg in args)
    if operator == "neg" and isinstance(operands[0], Number):
        return Number(-operands[0].value)  # "-2" has one tree, so that a printed formula reads back equal
    return Call(operator, operands)


def walk(expr: Expr) -> Iterator[Expr]:
    """Yield every node of the formula, each before its operands."""
    yield expr
    if isinstance(expr, Call):
        for arg in expr.args:
            yield from walk(arg)


def names_in(expr: Expr) -> list[str]:
    """Return the names that a formula uses, in order of first appearance."""
    return list(dict.fromkeys(node.name for node in walk(expr) if isinstance(node, Name)))


def added_terms(expr: Expr) -> list[Expr]:
    """Return the terms of a chain of additions and subtractions, without their signs."""
    if isinstance(expr, Call) and expr.operator in ("add", "sub"):
        return [term for operand in expr.args for term in added_terms(operand)]
    return [expr]


def substitute(expr: Expr, replacements: Mapping[str, Expr]) -> Expr:
    """Return the formula with these names replaced, all at once: a replacement is not searched again."""
    if isinstance(expr, Call):
        return call(expr.operator, *(substitute(arg, replacements) for arg in expr.args))
    return replacements.get(expr.name, expr) if isinstance(expr, Name) else expr


def rescaled(expr: Expr, factor: float, offset: float = 0.0) -> Expr:
    """Return factor * expr + offset, leaving out a factor of 1 and an offset of 0."""
    scaled = expr if factor == 1 else call("mul", factor, expr)
    return call("add" if offset > 0 else "sub", scaled, abs(offset)) if offset else scaled
