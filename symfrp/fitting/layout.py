"""Fitted weights laid out as an engineer would write them: one fraction, or one sum with plain minus signs."""

from collections.abc import Sequence

from symfrp.algebra.expression import Call, Expr, Name, Number, call
from symfrp.algebra.monomials import Monomial, product_of, sum_of
from symfrp.algebra.tidy import multiple_of
from symfrp.equation import Lookup, Step, Variable
from symfrp.fitting.sample import Sample

Levels = Sequence[tuple[Variable, Sequence[float]]]
"""Categories, each with a fitted value for every level."""


def product_steps(
    sample: Sample,
    constant: float,
    powers: Sequence[tuple[Expr, float]],
    rates: Sequence[tuple[Expr, float]],
    factors: Levels,
) -> list[Step | Lookup]:
    """Return the steps for constant * factors * base^power ... * exp(rate * term + ...)."""
    lookups = level_tables(sample, factors, "k", pooled=1.0)
    growth = [(call("exp", sum_of([multiple_of(term, rate) for term, rate in rates])), 1.0)] if rates else []
    tables = [(Name(lookup.symbol), 1.0) for lookup in lookups]
    formula = product_of(Monomial(constant, (*tables, *map(_upright, powers), *growth)))
    return [*lookups, Step(symbol=sample.result.symbol, formula=formula)]


def _upright(power: tuple[Expr, float]) -> tuple[Expr, float]:
    """Rewrite (water / cement)^-0.7 as (cement / water)^0.7."""
    match power:
        case Call("div", (top, bottom)), exponent if exponent < 0:
            return bottom if top == Number(1) else call("div", bottom, top), -exponent
    return power


def sum_steps(
    sample: Sample, constant: float, terms: Sequence[tuple[Expr, float]], offsets: Levels
) -> list[Step | Lookup]:
    """Return the steps for constant + weight * term ... + offsets."""
    lookups = level_tables(sample, offsets, "c", pooled=0.0)
    parts = [Monomial(constant), *(multiple_of(term, weight) for term, weight in terms)]
    formula = sum_of([*parts, *(multiple_of(Name(lookup.symbol), 1.0) for lookup in lookups)])
    return [*lookups, Step(symbol=sample.result.symbol, formula=formula)]


def level_tables(sample: Sample, levels: Levels, letter: str, pooled: float) -> list[Lookup]:
    """Return a table for each category, named by the letter and the category."""
    lookups: list[Lookup] = []
    for category, values in levels:
        symbol = sample.new_symbol(f"{letter}_{category.symbol}", [each.symbol for each in lookups])
        lookups.append(sample.lookup(category, symbol, values, pooled))
    return lookups
