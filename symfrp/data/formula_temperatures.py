"""Temperatures in a formula over columns: which parts are temperatures, which are differences, and on what scale.

A temperature is converted with an offset, and a difference without. Where a part may be either, and the two readings
give different numbers, the formula is refused.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from symfrp.algebra.expression import Call, Expr, call, names_in, rescaled
from symfrp.algebra.printers import as_text
from symfrp.data.formula_parts import BY_HAND, Line, Part, Temperature, factor_among, size_of
from symfrp.errors import InputError, setting
from symfrp.units import as_difference, conversion, is_temperature, scale_of
from symfrp.units.temperatures import SCALES

_DEGREES = size_of({"K": 1})[0]
_FAHRENHEIT_STEPS = 1.8
"""The Fahrenheit degrees in one kelvin."""
_NEAR_ZERO = 1.0
"""The tolerance on the zero of a scale, in kelvin. Users write 273 for 273.15."""
_NO_CHANGE = Line(0.0, 0.0)


def temperature_part(formula: Expr, unit: str) -> Part:
    """Make the part for a formula that gives a temperature in this unit."""
    scale = scale_of(unit)
    return Part(formula, {scale: 1}, temperatures=(Temperature(formula, scale),), line=Line(*conversion("K", scale)))


def is_difference_part(part: Part) -> bool:
    """Return whether the part is a number of degrees that does not depend on the zero of any scale."""
    return _is_in_degrees(part) and not part.temperatures


def on_one_scale(parts: Sequence[Part], is_product: bool) -> list[Part]:
    """Convert the temperatures among the operands of a product, a sum or a comparison to one scale."""
    temperatures = [each for part in parts for each in part.temperatures]
    scales = list(dict.fromkeys(each.scale for each in temperatures))
    if len(scales) < 2 or _is_converted_by_hand(parts, scales):
        return list(parts)
    doubtful = [each for each in temperatures if not each.is_certain]
    if is_product and doubtful:
        raise _ambiguity_error(doubtful[0], next(scale for scale in scales if scale != doubtful[0].scale))
    if is_product or not all(_is_in_degrees(part) for part in parts if part.temperatures):
        scale = "K" if {"K", "°R"} & set(scales) else "°C"  # not the first: a / b and b / a must agree
    else:
        # The numbers in T - 20 and in 0.8 * T were chosen for the scale of T.
        multiplied = [each for part in parts if not _is_temperature(part) for each in part.temperatures]
        scale = [*doubtful, *multiplied, *temperatures][0].scale
    return [_on_scale(part, scale) for part in parts]


def on_wanted_scale(part: Part, wanted: str) -> Part:
    """Convert a whole formula's temperatures to the scale of the unit that is requested for it, such as °F or 1/K."""
    scale = scale_of(wanted)
    others = [each for each in part.temperatures if each.scale != scale]
    if not others or not part.units or size_of(part.units)[0] != size_of({wanted: 1})[0]:
        return part
    if _is_converted_by_hand([part], [scale, others[0].scale]):
        return part
    if is_temperature(wanted) and not _is_temperature(part):
        raise _ambiguity_error(Temperature(part.formula, others[0].scale), scale)
    is_power_of_temperature = not _is_in_degrees(part) and all(map(is_temperature, part.units))
    return _on_scale(part, scale) if is_temperature(wanted) or is_power_of_temperature else part


def product_of_temperatures(product: Part, operator: str, parts: Sequence[Part]) -> Part:
    """Add to a product what is known of the temperatures among its operands."""
    if not any(map(is_temperature, product.units or ())):
        return product
    temperatures = tuple(each for part in parts for each in part.temperatures)
    number = next((part.line.intercept for part in parts if part.line and not names_in(part.formula)), None)
    if operator == "div" and number not in (None, 1):  # the 20 in T / 20 may be a temperature on the scale of T
        temperatures = tuple(each._replace(is_certain=False) for each in temperatures)
    line = next((part.line for part in parts if part.temperatures), None)
    is_multiple = operator == "mul" or (operator == "div" and bool(parts[0].temperatures))
    if line is None or not number or not is_multiple:
        return replace(product, temperatures=temperatures)
    factor = number if operator == "mul" else 1 / number
    scaled = Line(factor * line.slope, factor * line.intercept)
    return _recognised(replace(product, temperatures=temperatures, line=scaled))


def join_of_temperatures(joined: Part, operator: str, parts: Sequence[Part]) -> Part:
    """Decide whether a sum, a difference, a minimum or a maximum is a temperature or a difference of temperature."""
    if not _is_in_degrees(joined):
        own = [each for part in parts for each in part.temperatures]
        return replace(joined, line=None, temperatures=tuple(Temperature(joined.formula, e.scale, False) for e in own))
    scale = next(filter(None, map(scale_of, joined.units or ())))
    either = replace(joined, line=None, temperatures=(Temperature(joined.formula, scale, False),))
    difference = replace(joined, line=None, temperatures=())
    measured = [part for part in parts if part.units]
    if all(map(is_difference_part, measured)):
        # 20 + dT may be the temperature after a rise from 20.
        is_added_to_a_number = len(measured) < len(parts) and operator == "add"
        return _with_scales(either) if is_added_to_a_number else difference
    if len({each.scale for part in parts for each in part.temperatures}) > 1:  # the user converted one by hand
        return either
    if operator not in ("add", "sub"):
        return temperature_part(joined.formula, scale) if all(map(_is_temperature, measured)) else either
    first, second = parts
    lines = [_NO_CHANGE if is_difference_part(part) else part.line for part in parts]
    sign = 1 if operator == "add" else -1
    if lines[0] and lines[1]:
        line = Line(*(own + sign * other for own, other in zip(lines[0], lines[1], strict=True)))
        either = _recognised(replace(either, line=line))
    if _is_temperature(either) or is_difference_part(either):
        return either
    if operator == "sub" and _is_temperature(second) and not first.units:  # 100 - T
        return replace(difference, units={as_difference(scale): 1})
    is_one_temperature = sum(bool(part.temperatures) for part in parts) == 1 and any(map(_is_temperature, parts))
    if operator == "add" and is_one_temperature:  # T + 10
        return replace(temperature_part(joined.formula, scale), line=either.line)
    return either


def _is_in_degrees(part: Part) -> bool:
    return bool(part.units) and size_of(part.units or {})[0] == _DEGREES


def _is_temperature(part: Part) -> bool:
    return [(each.formula, each.is_certain) for each in part.temperatures] == [(part.formula, True)]


def _with_scales(part: Part) -> Part:
    """Write °C for Δ°C in the part's units."""
    units = {
        scale_of(unit) if unit == as_difference(scale_of(unit)) else unit: p for unit, p in (part.units or {}).items()
    }
    return replace(part, units=units)


def _recognised(part: Part) -> Part:
    """Recognise from its line a difference, such as Tg - T, or a temperature, such as 1.8 * T + 32 or (T + Tg) / 2."""
    assert part.line is not None
    slope, intercept = part.line
    if math.isclose(slope, 0, abs_tol=1e-9):
        units = {as_difference(unit): power for unit, power in (part.units or {}).items()}
        return replace(part, units=units, temperatures=(), line=None)
    for scale in SCALES.values():
        own = Line(*conversion("K", scale))
        has_its_degrees = abs(slope / own.slope - 1) < BY_HAND
        has_its_zero = abs(intercept / slope - own.intercept / own.slope) < _NEAR_ZERO
        may_be_a_difference = scale == "°R" and bool(part.numbers)  # 1.8 * T, with T in K
        if has_its_degrees and has_its_zero and not may_be_a_difference:
            return temperature_part(part.formula, scale)
    return part


def _is_converted_by_hand(parts: Sequence[Part], scales: Sequence[str]) -> bool:
    """Return whether the formula has the factor between the scales' degrees, and so treats its columns as differences."""
    if len({size_of({scale: 1})[1] for scale in scales}) == 1:
        return False
    factors = (_FAHRENHEIT_STEPS, 1 / _FAHRENHEIT_STEPS)
    return any(factor_among(part.numbers, factor) for part in parts if part.temperatures for factor in factors)


def _on_scale(part: Part, scale: str) -> Part:
    others = [each for each in part.temperatures if each.scale != scale]
    if not others:
        return part
    if doubtful := [each for each in others if not each.is_certain]:
        raise _ambiguity_error(doubtful[0], scale)
    converted = {each.formula: rescaled(each.formula, *conversion(each.scale, scale)) for each in others}
    if _is_temperature(part):
        return temperature_part(converted[part.formula], scale)
    units: Counter[str] = Counter()
    for unit, power in (part.units or {}).items():
        units.update({scale if is_temperature(unit) else unit: power})
    temperatures = tuple(
        each._replace(formula=converted.get(each.formula, each.formula), scale=scale) for each in part.temperatures
    )
    formula = _with_factors(part.formula, converted)
    return replace(part, formula=formula, units=dict(units), temperatures=temperatures, line=None)


def _with_factors(formula: Expr, converted: dict[Expr, Expr]) -> Expr:
    """Replace factors of a product. In T * (Tg - T) only the first T is replaced: the difference is unchanged."""
    if formula in converted:
        return converted[formula]
    if isinstance(formula, Call) and formula.operator in ("mul", "div", "pow", "neg", "abs", "sqrt", "cbrt"):
        return call(formula.operator, *(_with_factors(operand, converted) for operand in formula.args))
    return formula


def _ambiguity_error(temperature: Temperature, scale: str) -> InputError:
    text, own = as_text(temperature.formula), temperature.scale
    return InputError(
        f'"{text}" is in {own} and is needed in {scale}, but it may be a temperature or a difference of temperature, '
        f"which are converted differently. Make it a column first, with {setting('define', f'x ({own}) = {text}')} "
        f"for a temperature, or {setting('define', f'x ({as_difference(own)}) = {text}')} for a difference."
    )
