"""The products of inputs that have a required dimension, each with a cost for how implausible it is to an engineer.

Costs are in units of twice a log likelihood, like those that decide the choice of an equation.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, islice, product
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.search.inputs import Input
from symfrp.units import measure
from symfrp.units.dimensions import LENGTH, STRESS, dimension_of, is_same_dimension

MOST_FACTORS = 5
_MOST_DIVISORS = 2
_MOST_LISTED, _MOST_KEPT, _FEWEST_KEPT = 4000, 600, 24
_MOST_SLOTS = 13
"""With more kinds of factor than this, listing the longest patterns would take too long."""
_ROOTS = (1 / 2, 1 / 3)
_LENGTH_POWERS = (1, 2, 3, 4, -1, -2)

_REACH = 10.0
"""A product that costs this much more than the simplest is left out, unless there are few products."""

_USUAL_COEFFICIENT, _USUAL_STRAIN, _MEGAPASCAL = 0.7, 0.003, 1e6
_ORDINARY = 2.0
"""A coefficient within e to this power of the usual one costs nothing."""

Powers = tuple[tuple[Input, float], ...]


class Product(NamedTuple):
    """Inputs, each to a power. A stress under a root counts as a stress."""

    powers: Powers
    cost: float
    supplied_size: float = 1.0
    """The size in SI units of any pinned factors, which the search omits."""

    @property
    def can_vanish(self) -> bool:
        """Whether it is zero for a member that lacks a component."""
        return any(each.is_optional for each, _ in self.powers)

    @property
    def is_smeared(self) -> bool:
        """Whether it holds a reinforcement ratio, or a stress that is averaged over a section, as an axial one is."""
        return any(
            (each.has(STRESS) and each.is_named_component) or (each.is_bar_amount and not each.dimension)
            for each, _ in self.powers
        )

    @property
    def is_exact(self) -> bool:
        """Whether it has the required dimension without the exception for a stress under a root."""
        return all(exponent not in _ROOTS for _, exponent in self.powers)

    def conversion(self, unit: str) -> float:
        """Return the factor that converts the product to a known unit of its dimension."""
        wanted = measure(unit)
        assert wanted is not None
        size = math.prod(each.size ** (1 if power in _ROOTS else power) for each, power in self.powers)
        return size * self.supplied_size / wanted.size


def likely_products(
    inputs: tuple[Input, ...],
    typical: Mapping[str, float],
    unit: str,
    typical_result: float,
    supplied: Mapping[Input, int],
) -> list[Product]:
    """Return the products that, with the `supplied` factors, could be a mechanism of a result in this unit.

    The cost of each product is twice the log of the odds against it.
    """
    dimension = dimension_of(unit) - sum(each.dimension * power for each, power in supplied.items())
    size = math.prod(each.size**power for each, power in supplied.items())
    listed = [each._replace(supplied_size=size) for each in products_of(inputs, dimension)]
    if not listed or is_same_dimension(dimension, 0.0):
        return []
    costs = np.array([each.cost + _cost_of_coefficient(each, typical, unit, typical_result) for each in listed])
    costs += 2 * logsumexp(-costs / 2)
    return [listed[place]._replace(cost=float(costs[place])) for place in np.argsort(costs, kind="stable")[:_MOST_KEPT]]


def _cost_of_coefficient(product: Product, typical: Mapping[str, float], unit: str, typical_result: float) -> float:
    """Return the cost of a product's size. If it is 1000 times or 1/1000 of the result, it is an unlikely mechanism."""
    log_share = math.log(product.conversion(unit) * _USUAL_COEFFICIENT) - math.log(typical_result)
    for each, power in product.powers:
        log_share += power * math.log(typical[each.symbol] * (_USUAL_STRAIN if each.is_modulus else 1))
        if power in _ROOTS:  # clauses write these for a stress in MPa
            log_share += (power - 1) * math.log(each.size / _MEGAPASCAL)
    return min(max(abs(log_share) - _ORDINARY, 0.0) ** 2, PRIOR.odd_coefficient)


@lru_cache(maxsize=64)
def products_of(inputs: tuple[Input, ...], dimension: float) -> list[Product]:
    """List the products of these inputs that have this dimension, the simplest first."""
    usable = [each for each in inputs if each.can_multiply]
    listed = islice(_with_variants(_exact_powers(usable, dimension), usable), _MOST_LISTED)
    in_order = (tuple(sorted(powers, key=lambda power: inputs.index(power[0]))) for powers in listed)
    found = sorted((Product(powers, _cost(powers, usable)) for powers in in_order), key=lambda each: each.cost)
    return [each for place, each in enumerate(found) if place < _FEWEST_KEPT or each.cost <= found[0].cost + _REACH]


def _exact_powers(inputs: Sequence[Input], dimension: float) -> Iterator[Powers]:
    """Yield the products that have exactly this dimension, those with few divisors and factors first.

    The patterns, such as stress * length^2, are listed first. Each pattern is then filled in every possible way.
    """
    kinds: dict[float, list[Input]] = {}
    for each in inputs:
        if each.dimension:
            kinds.setdefault(each.dimension, []).append(each)
    slots = [
        (kind, power) for kind in kinds for power in (_LENGTH_POWERS if is_same_dimension(kind, LENGTH) else (1, -1))
    ]
    most_factors = MOST_FACTORS if len(slots) <= _MOST_SLOTS else MOST_FACTORS - 1
    patterns = [
        pattern
        for count in range(1, most_factors + 1)
        for pattern in combinations_with_replacement(slots, count)
        if is_same_dimension(sum(kind * power for kind, power in pattern), dimension)
        and sum(power < 0 for _, power in pattern) <= _MOST_DIVISORS
    ]
    for pattern in sorted(patterns, key=lambda each: sum(abs(power) for _, power in each)):
        counts = Counter(pattern)
        for filling in product(*(combinations(kinds[kind], count) for (kind, _), count in counts.items())):
            powers = tuple(
                (each, float(power)) for (_, power), some in zip(counts, filling, strict=True) for each in some
            )
            if len(dict(powers)) == len(powers) and not any(each.is_optional and power < 0 for each, power in powers):
                yield powers


def _with_variants(exact: Iterator[Powers], inputs: Sequence[Input]) -> Iterator[Powers]:
    """Yield each product as it is, times or divided by one pure number, and with a single strength under a root."""
    pure = [each for each in inputs if not each.dimension]
    extras = [(each, power) for each in pure for power in (1.0, -1.0) if power > 0 or not each.is_optional]
    for powers in exact:
        stresses = [(each, power) for each, power in powers if each.has(STRESS)]
        forms = [powers]
        if len(stresses) == 1 and stresses[0][0].is_matrix_strength and stresses[0][1] == 1:
            forms += [tuple((each, root if each.has(STRESS) else power) for each, power in powers) for root in _ROOTS]
        yield from forms
        if len(powers) < MOST_FACTORS:
            yield from ((*form, extra) for form in forms for extra in extras)


def _cost(powers: Powers, inputs: Sequence[Input]) -> float:
    factors = [each for each, _ in powers]
    amounts = [each for each, power in powers if each.is_bar_amount and power > 0]
    stresses = [each for each in factors if each.is_bar_stress]
    cost = sum(PRIOR.factor * min(max(abs(power), 1), 3) + PRIOR.divisor * (power < 0) for _, power in powers)
    cost += PRIOR.square * any(abs(power) > 1 for _, power in powers)
    cost += PRIOR.pure_factor * sum(
        not each.dimension and not each.is_named_component and each not in amounts for each in factors
    )
    if amounts and stresses:
        cost -= PRIOR.factor * any(not each.dimension for each in amounts)  # together they are one smeared stress
        return cost + PRIOR.mismatch * (not belong_together(amounts[0], stresses[0], inputs))
    lacks_amount = bool(stresses) and any(each.is_bar_amount for each in inputs)
    is_divided_by_amount = any(each.is_bar_amount and power < 0 for each, power in powers)
    return cost + PRIOR.mismatch * (bool(amounts) + lacks_amount + is_divided_by_amount)


def belong_together(amount: Input, stress: Input, inputs: Sequence[Input]) -> bool:
    """Return whether both can describe one reinforcement: rho_v and fyv, but not rho_l and fyv, nor rho_v and fy."""

    def is_pair(first: Input, second: Input) -> bool:
        return first.is_bar_amount and second.is_bar_stress and first.component == second.component != ""

    return is_pair(amount, stress) or not any(is_pair(amount, each) or is_pair(each, stress) for each in inputs)
