"""Merging of named steps into a short formula.

Reference values and unit factors are gathered into one constant, and like factors are merged.
"""

from collections import Counter
from collections.abc import Mapping

from symfrp.algebra.enclosure import enclose
from symfrp.algebra.expression import Call, Expr, Name, call, substitute, walk
from symfrp.algebra.intervals import Interval
from symfrp.algebra.monomials import Monomial, product_of, sum_of
from symfrp.algebra.tidy import Tidier

_VAST = 1e100
"""The value used for a missing bound, because interval arithmetic needs finite ends."""


def compact_steps(steps: Mapping[str, Expr], bounds: Mapping[str, Interval]) -> dict[str, Expr]:
    """Substitute each step that is used only once, and return the remaining steps in tidied form.

    The values are unchanged within `bounds`, which must cover every name that is not a step.
    """
    uses = Counter(node.name for formula in steps.values() for node in walk(formula) if isinstance(node, Name))
    known = {name: (max(low, -_VAST), min(high, _VAST)) for name, (low, high) in bounds.items()}
    put_in, kept = dict[str, Expr](), {}
    for symbol, written in steps.items():
        formula = substitute(written, put_in)
        if uses[symbol] == 1:
            put_in[symbol] = formula
            continue
        kept[symbol] = product_of(_compact_factors(Tidier(known), formula))
        reach = enclose(formula, known)
        known[symbol] = reach if isinstance(reach, tuple) else (-_VAST, _VAST)
    return kept


def _compact_factors(tidier: Tidier, formula: Expr) -> Monomial:
    """Return the formula's factors, with those common to all the terms of a sum, min or max taken outside it."""
    found = tidier.factors(formula)
    merged = Monomial(found.coefficient)
    for base, exponent in found.powers:
        merged = merged.times(_without_shared(tidier, base) if exponent == 1 else Monomial(1.0, ((base, exponent),)))
    return merged


def _without_shared(tidier: Tidier, base: Expr) -> Monomial:
    match base:
        case Call("add" | "sub", _):
            parts = tidier.terms(base)
        case Call("min" | "max", sides):
            parts = [tidier.factors(side) for side in sides]
        case _:
            parts = []
    shared = []
    for factor, _ in parts[0].powers if parts else ():
        exponents = [dict(part.powers).get(factor, 0.0) for part in parts]
        if (min(exponents) > 0 or max(exponents) < 0) and tidier.range_of(factor)[0] > 0:
            shared.append((factor, min(exponents, key=abs)))
    if not shared:
        return Monomial(1.0, ((base, 1.0),))
    assert isinstance(base, Call)
    outside = Monomial(1.0, tuple(shared))
    rests = [part.times(outside.raised(-1)) for part in parts]
    inside = sum_of(rests) if base.operator in ("add", "sub") else call(base.operator, *map(product_of, rests))
    return outside.times(tidier.factors(inside))
