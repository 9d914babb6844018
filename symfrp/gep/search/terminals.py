"""The quantities that a gene may hold: the inputs, their ratios, pairs that act together, and times of ageing."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from symfrp.algebra.expression import Expr, Name, call, rescaled
from symfrp.algebra.monomials import Monomial, product_of
from symfrp.algebra.noise import without_noise
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.search.inputs import PURE, Input
from symfrp.gep.search.products import Powers, belong_together, products_of
from symfrp.units.dimensions import AREA, FORCE, LENGTH, STRESS

_MOST_RATIOS = 40
_MOST_FOR_AN_INPUT = 6
_ACTIVATION_TEMPERATURES = (1000, 2000, 3000, 4000, 5000, 6000, 8000, 10000, 12000)
"""Activation energies divided by the gas constant, in kelvin. These cover 8 to 100 kJ/mol."""
_ROOM_TEMPERATURE = 293.15


class Terminal(NamedTuple):
    """A quantity that a gene may hold."""

    formula: Expr
    inputs: tuple[Input, ...]
    dimension: float = 0.0
    cost: float = 0.0
    step: str = ""
    """The symbol for its own step in the equation; empty if it is written in place."""
    unit: str = PURE
    description: str = "a ratio"

    @property
    def is_ratio(self) -> bool:
        """Whether it is a pure number that is made of several inputs."""
        return len(self.inputs) > 1 and not self.dimension


def input_terminal(each: Input) -> Terminal:
    """Make the terminal of one input of a clause. A temperature enters in kelvin, where zero is a true zero."""
    if not each.is_temperature or (each.size, each.zero) == (1, 0):
        return Terminal(Name(each.symbol), (each,), each.dimension)
    return Terminal(
        _in_kelvin(each), (each,), each.dimension, 0.0, f"{each.symbol}_K", "K", "the temperature in kelvin"
    )


def _in_kelvin(temperature: Input) -> Expr:
    if temperature.size == 1:
        return rescaled(Name(temperature.symbol), 1.0, temperature.zero)
    above_zero = rescaled(Name(temperature.symbol), 1.0, without_noise(temperature.zero / temperature.size))
    return call("div", above_zero, without_noise(1 / temperature.size))


def derived_terminals(inputs: Sequence[Input], typical: Mapping[str, float]) -> list[Terminal]:
    """List the quantities that are made of several inputs. `typical` gives each input's usual value, by symbol."""
    usable = [each for each in inputs if each.can_multiply]
    over_sections = list(_over_sections(usable))
    ratios = [*_like_over_like(usable, typical), *over_sections, *_mechanical(usable, over_sections)][:_MOST_RATIOS]
    # The more quantities there are of one sort, the less likely each of them is.
    sorts = [list(map(_ratio, ratios)), list(_pairs(usable)), list(_ageing_times(inputs))]
    return [each._replace(cost=each.cost + math.log(len(sort))) for sort in sorts for each in sort]


def _ratio(powers: Powers) -> Terminal:
    conversion = without_noise(math.prod(each.size**power for each, power in powers))
    are_strengths = all(each.has(STRESS) and not each.is_optional for each, _ in powers)
    # Clauses seldom use a ratio of two strengths, and take a section as b * h more often than as b^2.
    is_unusual = are_strengths or any(abs(power) > 1 for _, power in powers)
    return Terminal(
        _product(conversion, powers),
        tuple(each for each, _ in powers),
        cost=PRIOR.unusual_ratio * is_unusual,
        step="" if len(powers) == 2 and conversion == 1 else f"r_{powers[0][0].symbol}",
    )


def _product(coefficient: float, powers: Powers) -> Expr:
    in_order = sorted(powers, key=lambda power: power[0].place)
    return product_of(Monomial(coefficient, tuple((Name(each.symbol), power) for each, power in in_order)))


def _like_over_like(inputs: Sequence[Input], typical: Mapping[str, float]) -> Iterator[Powers]:
    """Yield the ratios of two inputs that have the same dimension.

    The numerator is the optional input, or else the larger one. An optional input is never a divisor.
    """
    for pair in combinations(inputs, 2):
        bottom, top = sorted(pair, key=lambda each: (each.is_optional, typical[each.symbol] * each.size))
        if top.dimension and top.has(bottom.dimension) and not bottom.is_optional:
            yield (top, 1.0), (bottom, -1.0)


def _over_sections(inputs: Sequence[Input]) -> Iterator[Powers]:
    """Yield each area divided by a section, and each load divided by a section's strength."""
    for top in inputs:
        if top.has(AREA) or top.has(FORCE):
            others = tuple(each for each in inputs if each.has(LENGTH) or each.is_matrix_strength)
            exact = [each for each in products_of(others, top.dimension) if each.is_exact and not each.can_vanish]
            plainest = (each for each in exact if each.cost <= exact[0].cost + PRIOR.square)
            for bottom in islice(plainest, _MOST_FOR_AN_INPUT):
                yield (top, 1.0), *((each, -power) for each, power in bottom.powers)


def _mechanical(inputs: Sequence[Input], over_sections: Sequence[Powers]) -> Iterator[Powers]:
    """Yield each reinforcement ratio, times the strength of the bars divided by that of the concrete."""
    ratios: list[Powers] = [((each, 1.0),) for each in inputs if not each.dimension]
    ratios += [powers for powers in over_sections if powers[0][0].has(AREA) and len(powers) > 2]
    for ratio in (powers for powers in ratios if powers[0][0].is_bar_amount):
        for bars in (each for each in inputs if each.is_bar_stress):
            for matrix in (each for each in inputs if each.is_matrix_strength):
                yield *ratio, (bars, 1.0), (matrix, -1.0)


def _pairs(inputs: Sequence[Input]) -> Iterator[Terminal]:
    """Yield each amount of reinforcement times its modulus or its strength, as in Ef * tf and rho * Ef.

    The effective bonded length of a sheet grows with sqrt(Ef * tf), so a length divided by that root is also yielded.
    """
    for amount, stress in product(inputs, inputs):
        is_amount = amount.is_layer_thickness or (amount.is_bar_amount and not amount.dimension)
        if is_amount and stress.is_bar_stress and belong_together(amount, stress, inputs):
            yield Terminal(_product(1.0, ((amount, 1.0), (stress, 1.0))), (amount, stress), amount.dimension + STRESS)
            for length in inputs if amount.is_layer_thickness and stress.is_modulus else ():
                if length.may_be_bonded_length and length.has(LENGTH):
                    root = call("sqrt", _product(1.0, ((amount, 1.0), (stress, 1.0))))
                    formula, dimension = call("div", Name(length.symbol), root), (LENGTH - STRESS) / 2
                    yield Terminal(formula, (length, amount, stress), dimension)


def _ageing_times(inputs: Sequence[Input]) -> Iterator[Terminal]:
    """Yield each exposure time multiplied by the Arrhenius rate at a temperature. This is zero if the time is zero."""
    for time, temperature in product(inputs, inputs):
        if time.is_exposure_time and temperature.is_temperature:
            warmth = call("sub", call("div", 1, _ROOM_TEMPERATURE), call("div", 1, _in_kelvin(temperature)))
            for activation in _ACTIVATION_TEMPERATURES:
                formula = call("mul", Name(time.symbol), call("exp", call("mul", activation, warmth)))
                about = "the time at 20 °C that ages it as much, by Arrhenius's law with the temperature in kelvin"
                yield Terminal(formula, (time, temperature), time.dimension, 0.0, f"{time.symbol}_eq", time.unit, about)
