"""The numbers of a formula that convert units or come from geometry, and so are never fitted."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symfrp.algebra.expression import Call, Expr, Name, Number, names_in
from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Step
from symfrp.fitting.products import Factor, Path, Product, factors_of, products_in
from symfrp.units import Measure, measure

_SYSTEMS = (("mm", "N"), ("in", "lbf"), ("in", "kip"))
"""The units of length and force in which codes write their formulas."""
_ROUNDED = 1e-3
"""A typed conversion may be rounded, as 145 is for psi in one MPa."""
_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3}
_STRESS = (-1, 1, -2)
_PI = Call("pi", ())


class _Power(NamedTuple):
    """The unit of one quantity in a product, with its exponent there."""

    unit: str
    exponent: float


def exact_numbers(equation: Equation) -> set[tuple[int, Path]]:
    """Find the exact numbers, each as the position of its step and its path in that step.

    A number converts units if it is the factor that the units of its product require. It comes from geometry if it is
    a whole number next to pi, or a whole multiplier in a step that only combines lengths.
    """
    reader = _Reader(equation)
    return {
        (index, factor.path)
        for index, step in enumerate(equation.steps)
        if isinstance(step, Step)
        for product in products_in(step.formula)
        for factor in reader.exact_factors(step, product)
    }


class _Reader:
    def __init__(self, equation: Equation) -> None:
        self.result = equation.result
        parts = (*equation.variables, *equation.parameters, *equation.steps, equation.result)
        self.units = {part.symbol: part.unit for part in parts if part.unit}
        self.formulas = {step.symbol: step.formula for step in equation.steps if isinstance(step, Step)}

    def exact_factors(self, step: Step, product: Product) -> list[Factor]:
        numbers = {each: each.node.value for each in product.factors if isinstance(each.node, Number)}
        powers = [power for each in product.factors for power in self._powers(each.node, each.sign)]
        of_inputs = _conversions_of_inputs(powers)
        to_result = self._conversions_to_result(step, product, powers)
        conversions = _matching(numbers, [*of_inputs, *to_result])
        is_geometry = any(each.node == _PI for each in product.factors) or self._joins_lengths(step)
        exact = [each for each in numbers if each in conversions or (is_geometry and numbers[each].is_integer())]

        # The only multiplier of a term is its coefficient, even if it equals a conversion, as in 0.001 * b * d^0.9.
        multipliers = [each for each in exact if each.sign > 0]
        if not multipliers or any(self._has_coefficient(each.node) for each in product.factors if each not in exact):
            return exact
        first, is_result = multipliers[0], step.symbol == self.result.symbol
        if first in conversions:
            is_whole_term = is_result or not _matching({first: numbers[first]}, of_inputs)
            is_coefficient = product.is_weighted or (product.is_term and is_whole_term)
        else:
            is_coefficient = is_result and not product.path
        return [each for each in exact if not (is_coefficient and each == first)]

    def _powers(self, node: Expr, exponent: float) -> Iterator[_Power]:
        match node:
            case Name(name):
                yield _Power(self.units.get(name, ""), exponent)
            case Call("sqrt" | "cbrt" as root, (base,)):
                yield from self._powers(base, exponent * _ROOTS[root])
            case Call("pow", (base, power)):
                yield from self._powers(base, 0.0 if names_in(power) else exponent * float(evaluate(power, {})))
            case Call("mul" | "div", _):
                for each in factors_of(node):
                    yield from self._powers(each.node, exponent * each.sign)
            case Call("add" | "sub" | "min" | "max", operands) if names_in(node):
                yield from self._powers(next(filter(names_in, operands)), exponent)

    def _conversions_to_result(self, step: Step, product: Product, powers: Sequence[_Power]) -> list[float]:
        """Return the factors that would put a term in its step's unit, or in the result's if the step states none."""
        unit = self.units.get(step.symbol, self.result.unit)
        is_one_input = len(powers) == 1 and powers[0].unit != ""
        if not product.is_term or not powers or (is_one_input and _dimension(powers[0].unit) != _dimension(unit)):
            return []
        # Codes treat a root of a stress, such as sqrt(fc), as a stress.
        as_stresses = [
            each._replace(exponent=math.ceil(each.exponent)) if _dimension(each.unit) == _STRESS else each
            for each in powers
        ]
        readings: list[Sequence[_Power]] = [[], powers, as_stresses]
        return [_size([*reading, _Power(unit, -1)], system) for reading in readings for system in _SYSTEMS]

    def _joins_lengths(self, step: Step) -> bool:
        dimensions = [_dimension(self.units.get(name, "")) for name in (step.symbol, *step.uses)]
        return step.symbol != self.result.symbol and all(each[0] > 0 and not any(each[1:]) for each in dimensions)

    def _has_coefficient(self, node: Expr) -> bool:
        """Return whether a number scales the whole of this factor."""
        match node:
            case Number(value):
                return abs(value) not in (0, 1)
            case Name(name) if name in self.formulas:
                return isinstance(self.formulas[name], Number) or self._has_coefficient(self.formulas[name])
            case Call("mul" | "div", operands):
                return any(map(self._has_coefficient, operands))
            case Call("add" | "sub" | "min" | "max" | "neg", operands):
                return all(map(self._has_coefficient, operands))
            case Call("if", (_, *branches)):
                return all(map(self._has_coefficient, branches))
        return False


def _conversions_of_inputs(powers: Sequence[_Power]) -> list[float]:
    """Return the factors that would put one quantity, or all of them, in the units of a code."""
    groups = [*([each] for each in powers), powers]
    to_per_cent = [100.0 for each in powers if each == _Power("fraction", 1)]
    return [*(_size(group, system) for group in groups for system in _SYSTEMS), *to_per_cent]


def _matching(numbers: dict[Factor, float], conversions: Sequence[float]) -> list[Factor]:
    """Pick the numbers that equal a conversion. Of two equal multipliers, the first is a coefficient."""
    found: dict[float, Factor] = {}
    for factor, value in numbers.items():
        effect = abs(value) ** factor.sign if value else 0.0
        if any(math.isclose(effect, each, rel_tol=_ROUNDED) for each in conversions):
            found[effect] = factor
    return list(found.values())


def _size(powers: Sequence[_Power], system: tuple[str, str]) -> float:
    """Return the size of a product of units, in a system of length, force and seconds."""
    length, force = (_measure(unit).size for unit in system)
    logarithm = 0.0
    for unit, exponent in powers:
        of_length, of_mass, _ = _dimension(unit)
        logarithm += exponent * math.log(_measure(unit).size / length**of_length / (force / length) ** of_mass)
    return math.exp(logarithm) if abs(logarithm) < math.log(1e100) else math.nan


def _measure(unit: str) -> Measure:
    """Return the measure of a unit, treating an unknown unit as a pure number."""
    return measure(unit) or Measure((0, 0, 0), 1.0, 0.0)


def _dimension(unit: str) -> tuple[float, ...]:
    """Return the powers of length, mass and time."""
    return tuple(_measure(unit).dimension[:3])
