"""Following units through a formula over columns, so that metres are never divided by millimetres unawares.

Users may also convert by hand, as in `v (MPa) = 1000 * V / (b * d)`. So a factor that is wanted is first looked for
among the formula's own numbers. Where it is neither plainly there nor plainly absent, the formula is refused.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

from symfrp.algebra.expression import Call, Expr, Name, call, names_in, rescaled
from symfrp.algebra.noise import without_noise
from symfrp.algebra.operators import evaluate
from symfrp.algebra.printers import as_text, number_text
from symfrp.errors import InputError, listed
from symfrp.units import SAME, Conversion, conversion, is_known, measure

_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3}
_JOINS = ("add", "sub", "min", "max", "lt", "le", "gt", "ge")
"""The operators whose operands must share a unit."""
_BY_HAND = 0.01
"""A number this near the wanted factor is the user's own conversion: 0.225 for kN to kip."""
_ORDINARY = 10.0
"""A multiplier within this factor of 1, such as 2.5, is no conversion between units a hundred times apart."""
_MOST_NUMBERS = 8


@dataclass(frozen=True)
class _Part:
    """A piece of the formula, with what is known of its unit."""

    formula: Expr
    units: Mapping[str, float] | None = field(default_factory=dict)
    """The columns' units, each with its power; None once that can no longer be followed."""
    numbers: tuple[float, ...] = ()
    """The numbers that multiply it."""
    has_bare_column: bool = False
    """Whether a column with no unit is in it. That column might be in per cent."""


def in_unit(formula: Expr, units: Mapping[str, str], wanted: str) -> tuple[Expr, str]:
    """The formula with its conversions written in, and the unit of its value.

    `units` is by symbol. With no unit `wanted`, the value keeps its own, if that is sure.
    """
    part = _follow(formula, units)
    if not wanted or not is_known(wanted):
        part = _cancelled(part)
        return part.formula, wanted or _unit_text(part)
    goal = measure(wanted)
    if part.has_bare_column and goal is not None and goal.is_pure_number:
        return _cancelled(part).formula, wanted
    return _matched(part, _Part(formula, {wanted: 1})).formula, wanted


def _follow(expr: Expr, units: Mapping[str, str]) -> _Part:
    if isinstance(expr, Name):
        unit = units[expr.name]
        return _Part(expr, {unit: 1} if is_known(unit) else None) if unit else _Part(expr, has_bare_column=True)
    if not isinstance(expr, Call) or not names_in(expr):
        return _Part(expr, numbers=(abs(float(evaluate(expr, {}))),))
    parts = [_follow(arg, units) for arg in expr.args]
    match expr.operator:
        case "mul" | "div":
            return _product(expr, parts, [1, 1 if expr.operator == "mul" else -1])
        case "neg" | "abs" | "sqrt" | "cbrt":
            return _product(expr, parts, [_ROOTS.get(expr.operator, 1)])
        case "pow" if not names_in(expr.args[1]):
            return _product(expr, parts, [float(evaluate(expr.args[1], {})), 0])
        case "if":
            branches, lead = _joined(parts[1:])
            return replace(lead, formula=call("if", parts[0].formula, *branches))
        case operator if operator in _JOINS:
            operands, lead = _joined(parts)
            return replace(lead, formula=call(operator, *operands))
    return _Part(call(expr.operator, *(_cancelled(part).formula for part in parts)), has_bare_column=True)


def _product(expr: Call, parts: list[_Part], powers: list[float]) -> _Part:
    units: Counter[str] = Counter()
    numbers: list[float] = []
    for part, power in zip(parts, powers, strict=True):
        units.update({unit: own * power for unit, own in (part.units or {}).items()})
        numbers += [number**power for number in part.numbers if number and power]
    is_followed = all(part.units is not None for part in parts)
    return _Part(
        call(expr.operator, *(part.formula for part in parts)),
        {unit: power for unit, power in units.items() if power} if is_followed else None,
        tuple(numbers),
        any(part.has_bare_column for part in parts),
    )


def _joined(parts: list[_Part]) -> tuple[list[Expr], _Part]:
    """The operands in the unit of the first that has one. A bare number is taken to be in that unit."""
    parts = [_cancelled(part) for part in parts]
    lead = next((part for part in parts if part.units), parts[0])
    return [_matched(part, lead).formula if part.units else part.formula for part in parts], lead


def _cancelled(part: _Part) -> _Part:
    """A ratio of like quantities as a pure number: m over mm takes a factor of 1000. Per cent stays per cent."""
    pure = {unit: power for unit, power in (part.units or {}).items() if not any(_size({unit: 1})[0])}
    return _matched(part, _Part(part.formula, pure))


def _matched(part: _Part, goal: _Part) -> _Part:
    """The part in the goal's unit, if they measure the same thing. An empirical formula, which need not, is left."""
    if part.units is None or goal.units is None or part.units == goal.units or not names_in(part.formula):
        return part
    (dimension, size), (goal_dimension, goal_size) = _size(part.units), _size(goal.units)
    if dimension != goal_dimension:
        return part
    if dimension == _size({"K": 1})[0]:
        return _on_the_same_scale(part, goal)
    factor = without_noise(size / goal_size)
    numbers = (*part.numbers, *(1 / number for number in goal.numbers if number))
    if factor == 1:
        return replace(part, units=goal.units)
    if by_hand := _factor_among(numbers, factor):
        # What is left of the numbers must not be taken for a second conversion.
        return replace(part, units=goal.units, numbers=(math.prod(part.numbers) / by_hand,))
    if not _is_plainly_absent(numbers, factor):
        raise InputError(
            f'"{as_text(part.formula)}" needs a factor of {number_text(factor)} for its units '
            f"({listed(dict.fromkeys([*part.units, *goal.units]))}), and its numbers may or may not include that. "
            f"Write the factor on its own, as {number_text(factor)} * (...)."
        )
    return replace(part, formula=rescaled(part.formula, factor), units=goal.units)


def _on_the_same_scale(part: _Part, goal: _Part) -> _Part:
    """A temperature on its own is converted. In any arithmetic it may be a difference, or converted by hand."""
    change: Conversion = SAME
    if isinstance(part.formula, Name) and part.units and goal.units and len(goal.units) == 1:
        change = conversion(*part.units, *goal.units)
    return replace(part, formula=rescaled(part.formula, *change), units=goal.units)


def _factor_among(numbers: tuple[float, ...], factor: float) -> float | None:
    numbers = numbers[:_MOST_NUMBERS]
    products = (math.prod(some) for count in range(1, len(numbers) + 1) for some in combinations(numbers, count))
    return next((product for product in products if abs(product / factor - 1) < _BY_HAND), None)


def _is_plainly_absent(numbers: tuple[float, ...], factor: float) -> bool:
    multiplier = math.prod(numbers)
    is_far_apart = not 1 / _ORDINARY**2 < factor < _ORDINARY**2
    return math.isclose(multiplier, 1, rel_tol=_BY_HAND) or (is_far_apart and 1 / _ORDINARY < multiplier < _ORDINARY)


def _size(units: Mapping[str, float]) -> tuple[tuple[float, ...], float]:
    """The dimension and the size of a product of known units."""
    measures = [(found, power) for unit, power in {"": 1, **units}.items() if (found := measure(unit))]
    axes = zip(*([power * each for each in found.dimension] for found, power in measures), strict=True)
    return tuple(round(sum(axis), 6) + 0.0 for axis in axes), math.prod(found.size**power for found, power in measures)


def _unit_text(part: _Part) -> str:
    """Empty where the formula's numbers or a bare column may have changed the unit."""
    if not part.units or part.numbers or part.has_bare_column:
        return ""
    if list(part.units.values()) == [1]:
        return next(iter(part.units))
    if not all(unit.isalpha() or unit == "%" for unit in part.units):
        return ""
    text = "*".join(unit if power == 1 else f"{unit}^{power:g}" for unit, power in part.units.items())
    return text if is_known(text) else ""
