"""The pure ratios of inputs that a modifier may depend on: L/D, Af/(b*d), N/(b*h*fc), rho*fy/fc."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from symfrp.algebra.expression import Expr, Name
from symfrp.algebra.monomials import Monomial, product_of
from symfrp.algebra.noise import without_noise
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.search.inputs import Input
from symfrp.gep.search.products import Powers, products_of
from symfrp.units.dimensions import AREA, FORCE, LENGTH

_MOST_RATIOS = 40
_MOST_FOR_AN_INPUT = 6


class Ratio(NamedTuple):
    """Inputs multiplied and divided to a pure number."""

    powers: Powers

    @property
    def conversion(self) -> float:
        """The factor that the inputs' units call for, such as 1000 for GPa over MPa."""
        return without_noise(math.prod(each.size**power for each, power in self.powers))

    @property
    def formula(self) -> Expr:
        """With its conversion."""
        return product_of(Monomial(self.conversion, tuple((Name(each.symbol), power) for each, power in self.powers)))


def ratios_of(inputs: Sequence[Input], typical: Mapping[str, float]) -> list[Ratio]:
    """`typical` gives each input's usual value, by symbol. Nothing optional is ever a divisor."""
    usable = [each for each in inputs if each.can_multiply]
    over_sections = list(_over_sections(usable))
    found = [*_pairs(usable, typical), *over_sections, *_mechanical(usable, over_sections)]
    return [Ratio(powers) for powers in found[:_MOST_RATIOS]]


def _pairs(inputs: Sequence[Input], typical: Mapping[str, float]) -> Iterator[Powers]:
    """Like over like, with the optional one on top, or else the greater."""
    for pair in combinations(inputs, 2):
        bottom, top = sorted(pair, key=lambda each: (each.is_optional, typical[each.symbol] * each.size))
        if top.dimension and top.has(bottom.dimension) and not bottom.is_optional:
            yield (top, 1.0), (bottom, -1.0)


def _over_sections(inputs: Sequence[Input]) -> Iterator[Powers]:
    """An area or a load over a section, or over the section's strength."""
    for top in inputs:
        if top.has(AREA) or top.has(FORCE):
            others = tuple(each for each in inputs if each.has(LENGTH) or each.is_matrix_strength)
            exact = [each for each in products_of(others, top.dimension) if each.is_exact and not each.can_vanish]
            plainest = (each for each in exact if each.cost <= exact[0].cost + PRIOR.square)
            for bottom in islice(plainest, _MOST_FOR_AN_INPUT):
                yield (top, 1.0), *((each, -power) for each, power in bottom.powers)


def _mechanical(inputs: Sequence[Input], over_sections: Sequence[Powers]) -> Iterator[Powers]:
    """A reinforcement ratio, times the strength of the bars over that of the concrete."""
    ratios: list[Powers] = [((each, 1.0),) for each in inputs if not each.dimension]
    ratios += [powers for powers in over_sections if powers[0][0].has(AREA) and len(powers) > 2]
    for ratio in (powers for powers in ratios if powers[0][0].is_bar_amount):
        for bars in (each for each in inputs if each.is_bar_stress):
            for matrix in (each for each in inputs if each.is_matrix_strength):
                yield *ratio, (bars, 1.0), (matrix, -1.0)
