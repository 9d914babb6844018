"""The products in a formula, each as a flat list of its factors."""

from collections.abc import Iterator
from typing import NamedTuple

from symfrp.algebra.expression import Call, Expr

Path = tuple[int, ...]
"""The operand positions that lead from a formula to one of its parts."""


class Factor(NamedTuple):
    """One part that multiplies or divides a product."""

    node: Expr
    path: Path
    sign: int
    """1 for a multiplier, and -1 for a divisor."""


class Product(NamedTuple):
    """A chain of multiplications and divisions, and its place in the formula."""

    factors: list[Factor]
    path: Path
    is_term: bool
    """Whether only sums, caps and other products lie between it and the formula's value."""
    is_weighted: bool
    """Whether it is added to something, or is the rate inside an exponential."""


def factors_of(node: Expr, path: Path = (), sign: int = 1) -> Iterator[Factor]:
    """List the factors from left to right."""
    if isinstance(node, Call) and node.operator in ("mul", "div", "neg"):
        for place, operand in enumerate(node.args):
            yield from factors_of(operand, (*path, place), -sign if (node.operator, place) == ("div", 1) else sign)
    else:
        yield Factor(node, path, sign)


def products_in(node: Expr, path: Path = (), is_term: bool = True, is_weighted: bool = False) -> Iterator[Product]:
    """List every product, each before those inside it."""
    if not isinstance(node, Call):
        return
    if node.operator in ("mul", "div", "neg"):
        factors = list(factors_of(node, path))
        yield Product(factors, path, is_term, is_weighted)
        for each in factors:
            yield from products_in(each.node, each.path, is_term)
        return
    for place, operand in enumerate(node.args):
        passes_through = node.operator in ("add", "sub", "min", "max", "abs") or (node.operator == "if" and place > 0)
        yield from products_in(
            operand, (*path, place), is_term and passes_through, node.operator in ("add", "sub", "exp")
        )


def part_at(node: Expr, path: Path) -> Expr:
    """Return the part of a formula at the end of the path."""
    for place in path:
        assert isinstance(node, Call)
        node = node.args[place]
    return node
