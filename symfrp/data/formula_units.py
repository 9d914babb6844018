"""Tracking units through a formula over columns, so that metres are never divided by millimetres unnoticed.

Users may also convert by hand, as in `v (MPa) = 1000 * V / (b * d)`. So a factor that is needed is first looked for
among the formula's own numbers. Where it is neither clearly present nor clearly absent, the formula is refused.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from symfrp.algebra.expression import Call, Expr, Name, call, names_in, rescaled
from symfrp.algebra.noise import without_noise
from symfrp.algebra.operators import evaluate
from symfrp.algebra.printers import as_text, number_text
from symfrp.data.formula_parts import BY_HAND, Line, Part, factor_among, size_of
from symfrp.data.formula_temperatures import (
    is_difference_part,
    join_of_temperatures,
    on_one_scale,
    on_wanted_scale,
    product_of_temperatures,
    temperature_part,
)
from symfrp.errors import InputError, listed
from symfrp.units import as_difference, is_known, is_temperature, measure

_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3}
_JOINS = ("add", "sub", "min", "max", "lt", "le", "gt", "ge")
"""The operators whose operands must share a unit."""
_ORDINARY = 10.0
"""A multiplier within this factor of 1, such as 2.5, is not a conversion between units a hundred times apart."""


def in_unit(formula: Expr, units: Mapping[str, str], wanted: str) -> tuple[Expr, str]:
    """Return the formula with its conversions written in, and the unit of its value.

    `units` is by symbol. With no unit `wanted`, the value keeps its own, if that is certain.
    A difference of temperature that is requested in °F is given in Δ°F.
    """
    part = _follow(formula, units)
    if not wanted or not is_known(wanted):
        part = _cancelled(part)
        return part.formula, wanted or _unit_text(part)
    goal = measure(wanted)
    if part.has_bare_column and goal is not None and goal.is_pure_number:
        return _cancelled(part).formula, wanted
    wanted = as_difference(wanted) if is_difference_part(part) else wanted
    return _matched(on_wanted_scale(part, wanted), Part(formula, {wanted: 1})).formula, wanted


def _follow(expr: Expr, units: Mapping[str, str]) -> Part:
    if isinstance(expr, Name):
        unit = units[expr.name]
        if is_temperature(unit):
            return temperature_part(expr, unit)
        return Part(expr, {unit: 1} if is_known(unit) else None) if unit else Part(expr, has_bare_column=True)
    if not isinstance(expr, Call) or not names_in(expr):
        value = float(evaluate(expr, {}))
        return Part(expr, numbers=(abs(value),), line=Line(0.0, value))
    parts = [_follow(arg, units) for arg in expr.args]
    match expr.operator:
        case "mul" | "div":
            return _product(expr, parts, [1, 1 if expr.operator == "mul" else -1])
        case "neg" | "abs" | "sqrt" | "cbrt":
            return _product(expr, parts, [_ROOTS.get(expr.operator, 1)])
        case "pow" if not names_in(expr.args[1]):
            return _product(expr, parts, [float(evaluate(expr.args[1], {})), 0])
        case "if":
            return _joined("if", parts[1:], parts[0].formula)
        case operator if operator in _JOINS:
            return _joined(operator, parts)
    return Part(call(expr.operator, *(_cancelled(part).formula for part in parts)), has_bare_column=True)


def _product(expr: Call, parts: list[Part], powers: list[float]) -> Part:
    parts = on_one_scale(parts, is_product=True)
    units: Counter[str] = Counter()
    numbers: list[float] = []
    for part, power in zip(parts, powers, strict=True):
        units.update({unit: own * power for unit, own in (part.units or {}).items()})
        numbers += [number**power for number in part.numbers if number and power]
    is_followed = all(part.units is not None for part in parts)
    product = Part(
        call(expr.operator, *(part.formula for part in parts)),
        {unit: power for unit, power in units.items() if power} if is_followed else None,
        tuple(numbers),
        any(part.has_bare_column for part in parts),
    )
    return product_of_temperatures(product, expr.operator, parts)


def _joined(operator: str, parts: list[Part], *condition: Expr) -> Part:
    """Join the operands in the unit of the first that has one. A bare number is taken to be in that unit."""
    parts = on_one_scale([_cancelled(part) for part in parts], is_product=False)
    # A temperature sets the unit, since a difference can be converted to its degrees, but not the reverse.
    lead = max(parts, key=lambda part: (bool(part.temperatures), bool(part.units)))
    operands = [_matched(part, lead).formula if part.units else part.formula for part in parts]
    return join_of_temperatures(replace(lead, formula=call(operator, *condition, *operands)), operator, parts)


def _cancelled(part: Part) -> Part:
    """Convert a ratio of like quantities to a pure number: m over mm takes a factor of 1000.

    Per cent stays per cent.
    """
    pure = {unit: power for unit, power in (part.units or {}).items() if not any(size_of({unit: 1})[0])}
    return _matched(part, Part(part.formula, pure))


def _matched(part: Part, goal: Part) -> Part:
    """Convert the part to the goal's unit, if the dimensions agree.

    They may differ in an empirical formula, which is then left unchanged.
    """
    if part.units is None or goal.units is None or part.units == goal.units or not names_in(part.formula):
        return part
    (dimension, size), (goal_dimension, goal_size) = size_of(part.units), size_of(goal.units)
    if dimension != goal_dimension:
        return part
    factor = without_noise(size / goal_size)
    numbers = (*part.numbers, *(1 / number for number in goal.numbers if number))
    if factor == 1:
        return replace(part, units=goal.units)
    if by_hand := factor_among(numbers, factor):
        # What is left of the numbers must not be taken for a second conversion.
        return replace(part, units=goal.units, numbers=(math.prod(part.numbers) / by_hand,))
    if not _is_plainly_absent(numbers, factor):
        raise InputError(
            f'"{as_text(part.formula)}" needs a factor of {number_text(factor)} for its units '
            f"({listed(dict.fromkeys([*part.units, *goal.units]))}), and its numbers may or may not include that. "
            f"Write the factor on its own, as {number_text(factor)} * (...)."
        )
    return replace(part, formula=rescaled(part.formula, factor), units=goal.units)


def _is_plainly_absent(numbers: tuple[float, ...], factor: float) -> bool:
    multiplier = math.prod(numbers)
    is_far_apart = not 1 / _ORDINARY**2 < factor < _ORDINARY**2
    return math.isclose(multiplier, 1, rel_tol=BY_HAND) or (is_far_apart and 1 / _ORDINARY < multiplier < _ORDINARY)


def _unit_text(part: Part) -> str:
    """Return the part's unit, or "" if the formula's numbers or a column with no unit may have changed it."""
    if not part.units or part.numbers or part.has_bare_column:
        return ""
    if list(part.units.values()) == [1]:
        return next(iter(part.units))
    if not all(unit.isalpha() or unit == "%" for unit in part.units):
        return ""
    text = "*".join(unit if power == 1 else f"{unit}^{power:g}" for unit, power in part.units.items())
    return text if is_known(text) else ""
