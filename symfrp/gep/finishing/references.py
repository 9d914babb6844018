"""Modifiers as a clause writes them: pure numbers near 1, with each input over a round reference value."""

import math

import numpy as np

from symfrp.algebra.expression import Call, Expr, Name, Number, call
from symfrp.algebra.monomials import Monomial, power_of, product_of
from symfrp.algebra.operators import evaluate
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.vocabulary import typical_size


def near_one(problem: Problem, base: Expr) -> Expr:
    """Rescale a tidy base to be near 1: d / 300, 1 + d / 450, min(1, Ef / 80), (cement + 0.8 * slag) / 400."""
    tidier = problem.tidier
    match base:
        case Call("min" | "max" as operator, (capped, Number(limit))) if limit > 0:
            return call(operator, 1, _over_reference(tidier.factors(capped).scaled(1 / limit)))
        case Call("add" | "sub", _):
            constant, *terms = tidier.terms(base)
            if not constant.powers and constant.coefficient > 0:
                total: Expr = Number(1)
                for term in terms:
                    size = Monomial(abs(term.coefficient) / constant.coefficient, term.powers)
                    total = call("add" if term.coefficient > 0 else "sub", total, _over_reference(size))
                return total
    return _over(base, float(f"{_typical(problem, base):.1g}"))


def in_tens(problem: Problem, term: Expr) -> Expr:
    """Rescale the argument of exp, so that its rate is of ordinary size: slag / 100, (d / 1000)^2."""
    match problem.tidier.factors(term).powers:
        case ((Name() as base, exponent),):
            return _raised(base, _power_of_ten(problem, base), exponent)
        case ((Call("min" | "max" as operator, (_, Number(limit))) as cap, 1.0),) if limit > 0:
            # So that the modifier is 1 wherever the cap governs.
            return (
                call("sub", 1, near_one(problem, cap)) if operator == "min" else call("sub", near_one(problem, cap), 1)
            )
    return _over(term, _power_of_ten(problem, term))


def neatened(formula: Expr) -> Expr:
    """Simplify what rounding can leave: a power of 1 or of a half, or a reference value of 1."""
    if not isinstance(formula, Call):
        return formula
    match call(formula.operator, *map(neatened, formula.args)):
        case Call("pow", (base, Number(exponent))):
            return power_of(base, exponent)
        case Call("div", (kept, Number(1.0))) | Call("mul", (Number(1.0), kept)):
            return kept
        case other:
            return other


def _power_of_ten(problem: Problem, formula: Expr) -> float:
    """Return a power of ten as the formula's reference value, or 1 if the formula is already of ordinary size."""
    tens = round(math.log10(_typical(problem, formula)))
    return 1.0 if abs(tens) <= 1 else 10.0**tens


def _typical(problem: Problem, formula: Expr) -> float:
    return typical_size(np.atleast_1d(evaluate(formula, problem.values)))


def _over_reference(term: Monomial) -> Expr:
    """Rewrite the coefficient as a reference value: x^2 / 1600 becomes (x / 40)^2."""
    if term.coefficient <= 0:
        return product_of(term)
    match term.powers:
        case ((base, exponent),):
            return _raised(base, term.coefficient ** (-1 / exponent), exponent)
    return _over(product_of(Monomial(1.0, term.powers)), 1 / term.coefficient)


def _raised(base: Expr, reference: float, exponent: float) -> Expr:
    return power_of(_over(base, reference) if exponent > 0 else call("div", reference, base), abs(exponent))


def _over(formula: Expr, reference: float) -> Expr:
    match formula:
        case _ if reference == 1:
            return formula
        case Call("div", (top, bottom)):
            return call("div", top, call("mul", reference, bottom))
    return call("div", formula, reference)
