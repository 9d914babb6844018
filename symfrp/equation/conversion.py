"""An equation in other units, with its constants rewritten."""

import math
from collections.abc import Mapping
from dataclasses import replace

from symfrp.algebra.expression import Call, Expr, Name, Number, call, rescaled, substitute
from symfrp.algebra.monomials import sum_of
from symfrp.algebra.noise import FROM_SOLVING, formula_without_noise, without_noise
from symfrp.algebra.tidy import Tidier
from symfrp.equation.kinds import kind_of
from symfrp.equation.model import Equation
from symfrp.equation.parts import UNBOUNDED, Lookup, Step, Variable
from symfrp.equation.unit_names import UnitChange, with_names_for_units
from symfrp.errors import InputError, quoted
from symfrp.glossary import temperature_or_rise
from symfrp.units import SAME, SYSTEMS, Conversion, as_difference, conversion, counterpart, is_difference, is_same_unit
from symfrp.units.temperatures import kips_or_kelvin, may_be_kips

_POSITIVE = (0.0, 1e30)
_OUTWARD = 1e-6
"""The fraction by which a converted limit is moved before it is cut to seven figures."""


def convert_units(
    equation: Equation, units: str | Mapping[str, str], *, stated: Mapping[str, str] | None = None
) -> Equation:
    """Return the same equation in other units, with its constants and ranges rewritten.

    Parameters
    ----------
    equation : Equation
        It must state the units that are to change.
    units : {"si", "us"} or dict
        A system, or a new unit for some variables or the result, by header.
    stated : dict, optional
        By header, `kip` or `kelvin` for each quantity whose unit is a bare K.

    Examples
    --------
    >>> import sympy
    >>> from symfrp import Equation
    >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
    >>> in_inches = convert_units(area, {"b (mm)": "in"})
    >>> in_inches.predict({"b (in)": 1}).round(2).tolist()
    [645.16]
    """
    if isinstance(units, str):
        equation = _with_stated_units(equation, stated or {})
    quantities = (*equation.variables, equation.result)
    if isinstance(units, str):
        if units not in SYSTEMS:
            raise InputError(f'There is no system of units "{units}". Choose from {quoted(SYSTEMS)}.')
        if not equation.result.unit and not any(each.unit for each in equation.inputs):
            raise InputError("The equation states no units. Put them in the headers, or in its file.")
        parts = (*quantities, *(step for step in equation.steps[:-1] if isinstance(step, Step)))
        new = {each.symbol: counterpart(each.unit, units) for each in parts if each.unit}
    elif strange := units.keys() - {each.header for each in quantities}:
        raise InputError(f"The equation has no column {quoted(strange)}.")
    else:
        new = {each.symbol: units[each.header] for each in quantities if each.header in units}
    kinds = {each.symbol: kind_of(each, each is equation.result) for each in quantities}
    old = {each.symbol: each.unit for each in equation.steps}
    old |= {each.symbol: kinds[each.symbol].unit_for(each.unit) for each in quantities}
    for symbol, unit in new.items():
        _require_convertible(symbol, old[symbol], unit)
    new = {symbol: as_difference(unit) if is_difference(old[symbol]) else unit for symbol, unit in new.items()}
    new = {symbol: unit for symbol, unit in new.items() if conversion(old[symbol], unit) != SAME}
    for each in quantities:
        has_offset = each.symbol in new and conversion(old[each.symbol], new[each.symbol]).offset
        if has_offset and not kinds[each.symbol].is_specific:
            raise InputError(f"{temperature_or_rise(each.header)}.")
    forward = {symbol: conversion(old[symbol], unit) for symbol, unit in new.items()}
    back = {symbol: rescaled(Name(symbol), *conversion(unit, old[symbol])) for symbol, unit in new.items()}

    variables = tuple(
        _variable(v, new[v.symbol], forward[v.symbol]) if v.symbol in new else v for v in equation.variables
    )
    others = {part.symbol: UNBOUNDED for part in (*equation.parameters, *equation.steps)}
    # Only each input's sign is relied on: a cap that no valid input reaches must still be there beyond the range.
    tidier = Tidier({**others, **{each.symbol: _POSITIVE if each.range[0] >= 0 else UNBOUNDED for each in variables}})
    steps: list[Step | Lookup] = []
    for step in equation.steps:
        change = forward.get(step.symbol, SAME)
        step_unit = new.get(step.symbol, step.unit) if step.unit else ""
        if isinstance(step, Lookup):
            table = tuple((level, without_noise(change.apply(value))) for level, value in step.table)
            pooled = None if step.pooled is None else without_noise(change.apply(step.pooled))
            steps.append(replace(step, table=table, pooled=pooled, unit=step_unit))
            continue
        formula = rescaled(substitute(step.formula, back), *change)
        if formula != step.formula:
            is_modifier = step.unit == "-"
            formula = formula_without_noise(_with_new_references(formula) if is_modifier else _folded(formula, tidier))
            formula = _with_thirds(formula)
        steps.append(replace(step, formula=formula, unit=step_unit))
    result = equation.result
    converted = equation.restated(
        variables=variables,
        steps=tuple(steps),
        result=replace(result, unit=new[result.symbol]) if result.symbol in new else result,
        scope=tuple(substitute(each, back) for each in equation.scope),
    )
    return with_names_for_units(converted, {symbol: UnitChange(old[symbol], unit) for symbol, unit in new.items()})


def _with_stated_units(equation: Equation, stated: Mapping[str, str]) -> Equation:
    """Replace each bare K by kips or kelvin, as the user states. A step in K is assumed to be like the result."""
    units = {}
    for each in (*equation.variables, equation.result):
        if may_be_kips(each.unit):
            unit = stated.get(each.header, each.unit)
            if may_be_kips(unit) or not any(is_same_unit(unit, meaning) for meaning in ("kip", "kelvin")):
                raise kips_or_kelvin(each.header)
            units[each.symbol] = unit
    if not units:
        return equation
    like = units.get(equation.result.symbol) or next(iter(units.values()))
    units |= {step.symbol: like for step in equation.steps if may_be_kips(step.unit)}
    restated = equation.restated(
        variables=tuple(replace(each, unit=units.get(each.symbol, each.unit)) for each in equation.variables),
        steps=tuple(replace(each, unit=each.unit and units.get(each.symbol, each.unit)) for each in equation.steps),
        result=replace(equation.result, unit=units.get(equation.result.symbol, equation.result.unit)),
    )
    forces = {symbol: UnitChange("K", unit) for symbol, unit in units.items() if not is_same_unit(unit, "K")}
    return with_names_for_units(restated, forces)


def _require_convertible(symbol: str, old: str, new: str) -> None:
    if not old:
        raise InputError(f'The equation states no unit for {symbol}, so it cannot be converted to "{new}".')
    try:
        conversion(old, new)
    except InputError as error:
        raise InputError(f"{symbol} cannot be converted: {error}.") from None


def _variable(variable: Variable, unit: str, change: Conversion) -> Variable:
    low, high = map(change.apply, variable.range)
    least, most = map(change.apply, variable.possible)
    example = None if variable.example is None else float(f"{change.apply(variable.example):.4g}")
    # Round outward by a last digit or two, so that a test at the very end of the range stays inside it.
    valid, possible = (_short(low, -1), _short(high, 1)), (_short(least, -1), _short(most, 1))
    return replace(variable, unit=unit, range=valid, possible=possible, example=example)


def _short(value: float, outward: int) -> float:
    return float(f"{value + outward * abs(value) * _OUTWARD:.7g}") if math.isfinite(value) else value


def _with_new_references(formula: Expr) -> Expr:
    """Rewrite (25.4 * d) / 300 as d / 11.811, so that a modifier still shows its reference value."""
    if not isinstance(formula, Call):
        return formula
    match call(formula.operator, *map(_with_new_references, formula.args)):
        case Call("mul", (Number(first), Call("mul", (Number(second), rest)))):
            return call("mul", first * second, rest)
        case Call("div", (Call("mul", (Number(factor), Name() as top)), Call("mul", (Number(reference), bottom)))):
            return call("div", top, rescaled(bottom, without_noise(reference / factor)))
        case Call("div", (Call("mul", (Number(factor), Name() as top)), Number(reference))):
            return call("div", top, reference / factor)
        case Call("div", (Number(reference), Call("mul", (Number(factor), bottom)))):
            return call("div", reference / factor, bottom)
        case other:
            return other


def _with_thirds(formula: Expr) -> Expr:
    """Write an exponent of 0.3333333333333 as 1/3 again."""
    if not isinstance(formula, Call):
        return formula
    match call(formula.operator, *map(_with_thirds, formula.args)):
        case Call("pow", (base, Number(power))) if power % 1 and without_noise(3 * power, FROM_SOLVING).is_integer():
            return call("pow", base, call("div", round(3 * power), 3))
        case other:
            return other


def _folded(formula: Expr, tidier: Tidier) -> Expr:
    if isinstance(formula, Call) and formula.operator == "if":
        return call("if", formula.args[0], *(_folded(branch, tidier) for branch in formula.args[1:]))
    return sum_of(term._replace(coefficient=without_noise(term.coefficient)) for term in tidier.terms(formula))
