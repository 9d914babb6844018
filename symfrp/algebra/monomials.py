"""A coefficient times powers, and how such products and their sums are written."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from symfrp.algebra.expression import Expr, Name, Number, call

Powers = tuple[tuple[Expr, float], ...]

_SMALLEST = 1e-300


class Monomial(NamedTuple):
    """A coefficient times a product of bases, each to a constant power."""

    coefficient: float
    powers: Powers = ()

    def times(self, other: "Monomial") -> "Monomial":
        """Return the product. Exponents of one base are added, and a base that cancels is dropped."""
        exponents = dict(self.powers)
        for base, exponent in other.powers:
            exponents[base] = round(exponents.get(base, 0.0) + exponent, 15)
        kept = tuple((base, exponent) for base, exponent in exponents.items() if abs(exponent) > 1e-12)
        return Monomial(self.coefficient * other.coefficient, kept)

    def raised(self, exponent: float) -> "Monomial":
        """Raise the monomial to a power, factor by factor. The caller must ensure that the signs allow this."""
        coefficient = self.coefficient**exponent
        if self.coefficient and abs(coefficient) < _SMALLEST:  # Python raises an error only for an overflow
            raise FloatingPointError("the coefficient underflows")
        return Monomial(coefficient, tuple((base, own * exponent) for base, own in self.powers))

    def scaled(self, factor: float) -> "Monomial":
        """Return the monomial with its coefficient multiplied by `factor`."""
        return Monomial(self.coefficient * factor, self.powers)


def product_of(monomial: Monomial) -> Expr:
    """Write the monomial as one fraction: negative powers go in the denominator, and plain symbols come first."""
    powers = sorted(monomial.powers, key=lambda power: not isinstance(power[0], Name))
    top = [power_of(base, exponent) for base, exponent in powers if exponent > 0]
    bottom = [power_of(base, -exponent) for base, exponent in powers if exponent < 0]
    if top and monomial.coefficient == -1:
        top[0] = call("neg", top[0])
    elif not top or monomial.coefficient != 1:
        top.insert(0, Number(float(monomial.coefficient)))
    return call("div", multiplied(top), multiplied(bottom)) if bottom else multiplied(top)


def sum_of(monomials: Iterable[Monomial]) -> Expr:
    """Return the sum of the monomials, with the added terms before the subtracted terms."""
    terms = sorted((term for term in monomials if term.coefficient), key=lambda term: term.coefficient < 0)
    total = product_of(terms[0]) if terms else Number(0.0)
    for term in terms[1:]:
        size = Monomial(abs(term.coefficient), term.powers)
        total = call("sub" if term.coefficient < 0 else "add", total, product_of(size))
    return total


def multiplied(factors: list[Expr]) -> Expr:
    """Return the product, from left to right."""
    return reduce(lambda left, right: call("mul", left, right), factors)


def power_of(base: Expr, exponent: float) -> Expr:
    """Return the power, with a half written as a root and thirds as a fraction."""
    if exponent == 1:
        return base
    if exponent == 0.5:
        return call("sqrt", base)
    thirds = round(exponent * 3)
    if thirds % 3 and abs(exponent * 3 - thirds) < 1e-12:
        return call("pow", base, call("div", thirds, 3))
    return call("pow", base, exponent)
