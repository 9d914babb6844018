"""The factors that can be added to a clause: a power of one quantity, possibly one-sided, or a factor for one level."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from symfrp.algebra.expression import Expr, Name, Number, call
from symfrp.algebra.naming import safe_symbol
from symfrp.algebra.operators import evaluate
from symfrp.equation import Lookup, Step, Variable
from symfrp.equation.kinds import kind_of, meaning_of
from symfrp.equation.parts import Symbol
from symfrp.equation.wording import readable_names
from symfrp.fitting.coefficient import last_own_step
from symfrp.fitting.round_numbers import nearest_plain_value
from symfrp.fitting.sample import Sample
from symfrp.regression.amending.changes import COSTS, NewFactor, Options
from symfrp.regression.amending.points import Points
from symfrp.units import is_temperature
from symfrp.units.dimensions import LENGTH, dimension_of, is_same_dimension

_SIZES = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)
_EXPONENTS = np.array([sign * size for size in _SIZES for sign in (1, -1)])
_LEVEL_FACTORS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 1.1, 1.15, 1.2, 1.25, 1.3, 1.4, 1.5, 1.75, 2.0)
_BENDS = (0.15, 0.3, 0.5, 0.7, 0.85)
"""The shares of the tests that lie below the values at which a factor may begin."""
FEWEST_STUDIES = 3
"""The fewest studies on each side of a bend, and with and without a level."""
_MOST_LENGTHS = 6
"""With more lengths than this, their ratios are too many to try."""


class Quantity(NamedTuple):
    """Something that a factor can be a power of."""

    name: str
    """The name in the factor's subscript."""
    meaning: str
    formula: Expr
    cost: float = 0.0


def power_factors(points: Points, sample: Sample) -> Iterator[Options]:
    """Yield the powers of each quantity. Of quantities that differ only in scale, only the first is used."""
    seen: list[np.ndarray] = []
    for quantity in _quantities(points, sample):
        values = evaluate(quantity.formula, points.values)
        tested = values[: points.n_tests]
        if not (np.all(tested >= 0) and np.ptp(tested) > 1e-9 * tested.max()):
            continue
        if not any(np.allclose(tested / tested.max(), each) for each in seen):
            seen.append(tested / tested.max())
            yield _powers_of(quantity, values, points, sample)


def level_factors(points: Points, sample: Sample) -> Iterator[Options]:
    """Yield the factors for one level of each category."""
    for category in sample.categories:
        column, symbol = points.values[category.symbol], safe_symbol(f"k_{category.symbol}", points.values)
        levels = [each for each in category.levels if _has_studies_on_both_sides(column == each, sample)]
        pairs = [(level, factor) for level in levels for factor in _LEVEL_FACTORS]
        steps = [_level_step(symbol, category, level, factor) for level, factor in pairs]
        effects = np.array([np.log(factor) * (column == level) for level, factor in pairs]).reshape(-1, len(column))
        costs = COSTS.new_step + (np.log([factor for _, factor in pairs]) / COSTS.usual_exponent) ** 2
        yield Options("factor", category.header, list(map(NewFactor, steps)), effects, costs)


def _level_step(symbol: str, category: Variable, level: str, factor: float) -> Lookup:
    table = tuple((each, factor if each == level else 1.0) for each in category.levels)
    return Lookup(
        symbol=symbol, by=category.symbol, table=table, pooled=1.0, description=f"factor for {category.header}"
    )


def _quantities(points: Points, sample: Sample) -> Iterator[Quantity]:
    """Yield the clause's inputs, the other columns, the ratios of two lengths, and the steps that are pure numbers."""
    clause, names = points.clause, readable_names(points.clause)
    earlier = clause.steps[: last_own_step(clause)]
    converted = [step for step in earlier if step.symbol in clause.converting_symbols]
    own_steps = [step for step in earlier if step not in converted]
    only_converted = {name for step in converted for name in step.uses}
    only_converted -= {name for step in clause.steps if step not in converted for name in step.uses}
    columns = [each for each in sample.numeric if each.symbol not in only_converted]
    in_the_clause = [each for each in columns if each in clause.inputs]
    inputs: list[Symbol] = [*in_the_clause, *converted, *(each for each in columns if each not in in_the_clause)]
    # A power of a temperature would depend on the scale's zero.
    inputs = [each for each in inputs if not is_temperature(each.unit)]
    for each in inputs:
        meaning = re.split("[,;]", meaning_of(each) if isinstance(each, Variable) else each.description)[0]
        is_size = isinstance(each, Variable) and kind_of(each).name in ("effective depth", "total depth")
        words = "size factor" if is_size else f"factor for the {meaning}" if meaning else ""
        yield Quantity(each.symbol, words or f"factor for {names.get(each.symbol, each.symbol)}", Name(each.symbol))

    lengths = [each for each in inputs if each.unit and is_same_dimension(dimension_of(each.unit), LENGTH)]
    lengths.sort(key=lambda each: -np.median(points.values[each.symbol][: points.n_tests]))
    for long, short in combinations(lengths if len(lengths) <= _MOST_LENGTHS else [], 2):
        if long.unit == short.unit:
            ratio = call("div", Name(long.symbol), Name(short.symbol))
            meaning = f"factor for {long.symbol} over {short.symbol}"
            yield Quantity(f"{long.symbol}_{short.symbol}", meaning, ratio, COSTS.new_quantity)
    for step in own_steps:
        if isinstance(step, Step) and step.unit in ("", "-"):
            yield Quantity(step.symbol, f"factor for {step.symbol}", Name(step.symbol), COSTS.new_quantity)


def _powers_of(quantity: Quantity, values: np.ndarray, points: Points, sample: Sample) -> Options:
    tested = values[: points.n_tests]
    can_be_zero = bool(np.nanmin(values) <= 0)
    middle = nearest_plain_value(float(np.median(tested[tested > 0])))
    with np.errstate(all="ignore"):
        logs, shifted = np.log(values), np.log1p(values / middle)
    # Each shape is a reference value, the side on which the factor acts (0 for both), and its logarithm for a power of 1.
    shapes = [(middle, 0, shifted if can_be_zero else logs - np.log(middle))]
    for bend in _bends(tested, sample):
        shapes.append((bend, 1, np.maximum(logs - np.log(bend), 0)))
        shapes += [] if can_be_zero else [(bend, -1, np.minimum(logs - np.log(bend), 0))]

    symbol = safe_symbol(f"k_{quantity.name}", points.values)
    formulas = [
        _formula(quantity.formula, reference, side, float(exponent), can_be_zero)
        for reference, side, _ in shapes
        for exponent in _EXPONENTS
    ]
    changes = [NewFactor(Step(symbol=symbol, description=quantity.meaning, formula=each)) for each in formulas]
    effects = np.vstack([_EXPONENTS[:, None] * shape for _, _, shape in shapes])
    of_exponents = COSTS.new_step + quantity.cost + (_EXPONENTS / COSTS.usual_exponent) ** 2
    costs = np.concatenate([of_exponents + COSTS.one_sided * abs(side) for _, side, _ in shapes])
    return Options("factor", quantity.formula, changes, effects, costs)


def _bends(tested: np.ndarray, sample: Sample) -> list[float]:
    values = {nearest_plain_value(float(each)) for each in np.quantile(tested, _BENDS) if each > 0}
    return [
        each
        for each in sorted(values)
        if _has_studies_on_both_sides(tested > each, sample) and _has_studies_on_both_sides(tested < each, sample)
    ]


def _has_studies_on_both_sides(is_inside: np.ndarray, sample: Sample) -> bool:
    rows = is_inside[: len(sample)]
    return min(len(set(sample.blocks[each])) for each in (rows, ~rows)) >= FEWEST_STUDIES


def _formula(quantity: Expr, reference: float, side: int, exponent: float, can_be_zero: bool) -> Expr:
    """Write the factor as a code would: with a positive exponent where the quantity is never zero."""
    over = quantity if reference == 1 else call("div", quantity, reference)
    if can_be_zero:
        return call("pow", call("max" if side else "add", 1, over), exponent)
    base = over if exponent > 0 else _reciprocal(quantity, reference)
    power = (
        base if abs(exponent) == 1 else call("sqrt", base) if abs(exponent) == 0.5 else call("pow", base, abs(exponent))
    )
    return call("max" if side * exponent > 0 else "min", 1, power) if side else power


def _reciprocal(quantity: Expr, reference: float) -> Expr:
    """Return the reference divided by the quantity, as a single fraction."""
    if isinstance(quantity, Name | Number):
        return call("div", reference, quantity)
    top, bottom = quantity.args
    return call("div", bottom if reference == 1 else call("mul", reference, bottom), top)
