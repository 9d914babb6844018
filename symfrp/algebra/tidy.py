"""A fixed list of cheap rewrites that give an evolved formula the form a person would write.

Scale factors move to the front, like factors and like terms merge, and caps that never govern are removed.
The value is unchanged within the given bounds, where the formula must be defined.
"""

import math
from collections.abc import Mapping

from symfrp.algebra.enclosure import enclose
from symfrp.algebra.expression import Call, Expr, Name, Number, call, names_in
from symfrp.algebra.intervals import Interval
from symfrp.algebra.monomials import Monomial, product_of, sum_of
from symfrp.algebra.operators import evaluate

_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3}


def multiple_of(expr: Expr, factor: float) -> Monomial:
    """Return `factor * expr`, with a product in `expr` split into factors so that it prints without brackets."""
    match expr:
        case Number(value):
            return Monomial(factor * value)
        case Call("mul", (left, right)):
            return multiple_of(left, factor).times(multiple_of(right, 1.0))
        case Call("div", (left, right)):
            return multiple_of(left, factor).times(multiple_of(right, 1.0).raised(-1))
    return Monomial(factor, ((expr, 1.0),))


class Tidier:
    """A rewriter of formulas, which assumes that each name stays within its `bounds`."""

    def __init__(self, bounds: Mapping[str, Interval]) -> None:
        self.bounds = bounds
        self._factored: dict[Expr, Monomial] = {}

    def factors(self, expr: Expr) -> Monomial:
        """Return the formula as a coefficient times powers of parts that cannot be split further."""
        if (found := self._factored.get(expr)) is None:
            found = self._factored[expr] = self._factors(expr)
        return found

    def _factors(self, expr: Expr) -> Monomial:
        if not names_in(expr):
            return Monomial(float(evaluate(expr, {})))
        match expr:
            case Call("mul", (left, right)):
                return self.factors(left).times(self.factors(right))
            case Call("div", (left, right)):
                return self.factors(left).times(self.factors(right).raised(-1))
            case Call("pow", (base, exponent)) if not names_in(exponent):
                return self._raised(base, float(evaluate(exponent, {})), "pow")
            case Call("sqrt" | "cbrt" as root, (base,)):
                return self._raised(base, _ROOTS[root], root)
            case Call("add" | "sub" | "neg", _):
                return self._bracket(self.terms(expr))
            case Call("min" | "max" as operator, args):
                return self._cap(operator, args)
            case Call("exp", (exponent,)):
                terms = self.terms(exponent)
                constant = sum(term.coefficient for term in terms if not term.powers)
                rest = [term for term in terms if term.powers]
                return Monomial(math.exp(constant), ((call("exp", sum_of(rest)), 1.0),) if rest else ())
            case Call("if", _):
                pass
            case Call(operator, args):
                whole = call(operator, *(sum_of(self.terms(arg)) for arg in args))
                return Monomial(1.0, ((whole, 1.0),)) if names_in(whole) else self.factors(whole)
        return Monomial(1.0, ((expr, 1.0),))

    def terms(self, expr: Expr) -> list[Monomial]:
        """Return the formula as a sum of unlike terms, the constant first."""
        merged: dict[frozenset[tuple[Expr, float]], Monomial] = {frozenset(): Monomial(0.0)}
        for term in self._signed_terms(expr, 1.0):
            earlier = merged.get(frozenset(term.powers), term.scaled(0.0))
            total = earlier.coefficient + term.coefficient
            cancels = abs(total) < 1e-13 * abs(term.coefficient)
            merged[frozenset(term.powers)] = Monomial(0.0 if cancels else total, earlier.powers)
        return [term for term in merged.values() if term.coefficient]

    def _signed_terms(self, expr: Expr, scale: float) -> list[Monomial]:
        match expr:
            case Call("add" | "sub" as operator, (left, right)):
                return self._signed_terms(left, scale) + self._signed_terms(right, scale * (operator == "add" or -1))
            case Call("neg", (operand,)):
                return self._signed_terms(operand, -scale)
        product = self.factors(expr).scaled(scale)
        match product.powers:
            case ((Call("add" | "sub", _) as bracket, 1.0),):
                return self._signed_terms(bracket, product.coefficient)
        return [product]

    def range_of(self, expr: Expr) -> Interval:
        """Return bounds on a formula; they are infinite if the formula may be undefined."""
        found = enclose(expr, self.bounds)
        return found if isinstance(found, tuple) else (-math.inf, math.inf)

    def _raised(self, base: Expr, exponent: float, operator: str) -> Monomial:
        inner = self.factors(base)
        if exponent.is_integer() or (inner.coefficient >= 0 and all(self.range_of(x)[0] >= 0 for x, _ in inner.powers)):
            return inner.raised(exponent)
        size = abs(inner.coefficient)
        bare = product_of(inner.scaled(1 / size))
        return Monomial(size**exponent, ((call(operator, bare, *([exponent] if operator == "pow" else [])), 1.0),))

    def _bracket(self, terms: list[Monomial]) -> Monomial:
        """Return a sum with one coefficient taken outside: (450 + d), (1 + 0.2 * b / d), (cement + 0.8 * slag)."""
        if len(terms) < 2:
            return terms[0] if terms else Monomial(0.0)
        varying = [term for term in terms if term.powers]
        plain = [term for term in varying if len(term.powers) == 1 and term.powers[0][1] > 0]
        leads = [term for term in plain if isinstance(term.powers[0][0], Name)] or plain
        lead = max(leads, key=lambda term: max(map(abs, self.range_of(product_of(term))))) if leads else terms[0]
        scale = abs(lead.coefficient) * (-1 if self.range_of(sum_of(terms))[1] <= 0 else 1)
        ordered = sorted(terms, key=lambda term: (bool(term.powers), term is not lead))
        inside = sum_of(Monomial(term.coefficient / scale, term.powers) for term in ordered)
        return Monomial(scale, ((inside, 1.0),))

    def _cap(self, operator: str, args: tuple[Expr, ...]) -> Monomial:
        """Return a min or max with one coefficient taken outside and the limit last: min(a_d, 2.5)."""
        sides: list[Monomial] = []
        for side in map(self.factors, args):
            match side.powers:
                case ((Call(inner, nested), 1.0),) if inner == operator and side.coefficient > 0:
                    sides.extend(self.factors(each).scaled(side.coefficient) for each in nested)
                case _:
                    sides.append(side)
        for side in list(sides):
            sides.remove(side)
            if not any(self._always_wins(operator, rival, side) for rival in sides):
                sides.append(side)
        if len(sides) == 1:
            return sides[0]
        sides.sort(key=lambda side: not side.powers)
        scale = abs(sides[0].coefficient) or 1.0
        capped = call(operator, *(product_of(Monomial(side.coefficient / scale, side.powers)) for side in sides))
        return Monomial(scale, ((capped, 1.0),))

    def _always_wins(self, operator: str, rival: Monomial, side: Monomial) -> bool:
        if frozenset(rival.powers) == frozenset(side.powers):
            low, high = self.range_of(product_of(Monomial(rival.coefficient - side.coefficient, side.powers)))
        else:
            low, high = self.range_of(call("sub", product_of(rival), product_of(side)))
        return high <= 0 if operator == "min" else low >= 0
