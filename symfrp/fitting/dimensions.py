"""Dimensionless groups of the inputs, by Buckingham's theorem."""

from fractions import Fraction

import numpy as np

from symfrp.algebra.expression import Name
from symfrp.algebra.monomials import Monomial, product_of
from symfrp.equation import Quantity, Step
from symfrp.equation.wording import IN_ANY_UNITS
from symfrp.errors import InputError, quoted
from symfrp.fitting.frames import Frame
from symfrp.fitting.sample import Sample
from symfrp.units import measure


def dimensionless_frame(sample: Sample) -> Frame:
    """Return the frame in which the search works on dimensionless groups.

    The first positive inputs with independent dimensions make every other input, and the result, dimensionless.
    """
    if not sample.result.unit:
        raise InputError(
            f'Dimensionless groups need the unit of "{sample.result.header}" in its header; write (-) for none.'
        )
    numeric = [each for each in sample.variables if not each.levels]
    basis: list[Quantity] = []
    for each in numeric:
        if each.range[0] > 0 and _exponents(each, basis) is None:
            basis.append(each)
    if (scale := _scale_of(sample.result, basis)) is None:
        raise InputError(
            f'The dimension of "{sample.result.header}" cannot be formed from the inputs {quoted(v.header for v in numeric)}. '
            "Add an input that has that dimension, or derive without dimensionless groups."
        )
    steps, groups = list[Step](), {}
    for each in (each for each in numeric if each not in basis):
        if (own := _scale_of(each, basis)) is None:
            raise InputError(f'"{each.header}" reaches zero, and no other input has its dimension. Leave it out.')
        if own.powers:
            ratio = Monomial(1.0, ((Name(each.symbol), 1.0),)).times(own.raised(-1))
            symbol = sample.new_symbol(f"Pi{len(steps) + 1}")
            formula = product_of(Monomial(float(f"{ratio.coefficient:.14g}"), ratio.powers))
            steps.append(Step(symbol=symbol, formula=formula, description="a dimensionless group"))
        groups[steps[-1].symbol if own.powers else each.symbol] = steps[-1].symbol if own.powers else each.header
    symbol = sample.new_symbol(f"{sample.result.symbol}_0")
    form = Step(
        symbol=symbol, formula=product_of(scale), unit=sample.result.unit, description="the scale of the result"
    )
    return Frame(sample, (*steps, form), groups=groups, notes=(IN_ANY_UNITS,))


def _in_base_units(quantity: Quantity) -> tuple[np.ndarray, float]:
    """Return the exponents of the quantity's dimensions, and the size of its unit."""
    if (unit := measure(quantity.unit)) is None:
        raise InputError(f'The unit of "{quantity.header}" is not known.')
    if unit.zero:
        raise InputError(f'"{quantity.header}" is on a scale with no true zero. Give it in K.')
    *dimension, _angle = unit.dimension  # an angle is a group of its own
    return np.array(dimension), unit.size


def _exponents(quantity: Quantity, basis: list[Quantity]) -> list[float] | None:
    wanted = _in_base_units(quantity)[0]
    matrix = np.array([_in_base_units(each)[0] for each in basis]).reshape(-1, len(wanted)).T
    solved = np.linalg.lstsq(matrix, wanted, rcond=None)[0] if basis else np.zeros(0)
    return [float(Fraction(x).limit_denominator(60)) for x in solved] if np.allclose(matrix @ solved, wanted) else None


def _scale_of(quantity: Quantity, basis: list[Quantity]) -> Monomial | None:
    """Return a product of the basis that is in the quantity's own unit."""
    if (exponents := _exponents(quantity, basis)) is None:
        return None
    powers = [(each, exponent) for each, exponent in zip(basis, exponents, strict=True) if exponent]
    size = np.prod([_in_base_units(each)[1] ** exponent for each, exponent in powers]) / _in_base_units(quantity)[1]
    return Monomial(float(f"{size:.14g}") if powers else 1.0, tuple((Name(each.symbol), e) for each, e in powers))
