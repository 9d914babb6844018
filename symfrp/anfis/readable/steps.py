"""A readable rule base as the steps of an Equation, and as rules in words."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from symfrp.algebra.expression import Expr, Name, call
from symfrp.algebra.monomials import Monomial, multiplied, power_of, product_of, sum_of
from symfrp.algebra.printers import as_text, number_text
from symfrp.anfis.readable.rules import ReadableRules
from symfrp.anfis.readable.switches import EITHER, HIGH, LOW, Condition, Switch, offsets, weights_of
from symfrp.columns import split_header
from symfrp.equation import Lookup, Step
from symfrp.equation.origin import FuzzyRules, FuzzySet
from symfrp.equation.wording import step_text
from symfrp.fitting.layout import product_steps, sum_steps
from symfrp.fitting.sample import Sample
from symfrp.units import measure

_SIDES = {LOW: "low", HIGH: "high"}


class Written(NamedTuple):
    """The steps of the equation, and its rules in words."""

    steps: list[Step | Lookup]
    rules: FuzzyRules


def written(sample: Sample, rules: ReadableRules) -> Written:
    """Write the shared law, the fuzzy sets, the factors, and their blend."""
    steps = _shared_law(sample, rules)
    if not rules.factors:
        whole = f"One rule, for all the tests: {rules.result.symbol} = {step_text(steps[-1], sample.equation(steps))}"
        return Written(steps, FuzzyRules(words=[whole], formulas=_formulas(steps)))

    def add(name: str, formula: Expr, description: str, unit: str = "") -> Name:
        symbol = sample.new_symbol(name, [each.symbol for each in steps])
        steps.append(Step(symbol=symbol, formula=formula, description=description, unit=unit))
        return Name(symbol)

    last, unit = steps.pop(), rules.result.unit
    assert isinstance(last, Step)
    shared = add(f"{rules.result.symbol}_0", last.formula, "the law that the rules share", unit)
    sets, grades = _set_steps(rules, add)
    parts, own_steps = list[Expr](), {}
    for number, condition in enumerate(rules.factors, start=1):
        about = f"{'factor' if rules.is_logged else 'term'} for when {_condition_words(rules, condition, False)}"
        name = add(f"f_{number}", _factor(rules, condition), about, "" if rules.is_logged else unit)
        own_steps[condition] = steps[-1]
        weight = multiplied([grades[place, side] for place, side in enumerate(condition) if side != EITHER])
        parts.append(call("pow", name, weight) if rules.is_logged else call("mul", weight, name))
    steps.append(Step(symbol=rules.result.symbol, formula=_joined(rules, [shared, *parts])))

    equation, words = sample.equation(steps), []
    for number, (cell, share) in enumerate(zip(rules.cells, _shares(sample, rules), strict=True), start=1):
        factors = [step_text(own_steps[each], equation) for each in rules.factors_in(cell)]
        then = shared.name + "".join(f" * {each}" if rules.is_logged else f" + ({each})" for each in factors)
        words.append(
            f"Rule {number} ({share:.0%} of the tests): IF {_condition_words(rules, cell, True)} "
            f"THEN {rules.result.symbol} = {then}"
        )
    return Written(
        steps,
        FuzzyRules(
            words=words,
            shared=shared.name,
            blend=rules.result.symbol,
            is_product=rules.is_logged,
            sets=sets,
            formulas=_formulas(steps),
        ),
    )


def _formulas(steps: list[Step | Lookup]) -> dict[str, str]:
    return {each.symbol: as_text(each.formula) for each in steps if isinstance(each, Step)}


def _shared_law(sample: Sample, rules: ReadableRules) -> list[Step | Lookup]:
    logged, plain = list[tuple[Expr, float]](), list[tuple[Expr, float]]()
    for number, exponent in rules.shared.exponents.items():
        axis = rules.axes[number]
        x = Name(axis.variable.symbol)
        base = x if not axis.origin else call("div", x, axis.typical) if axis.is_logged else _offset(x, axis.typical)
        (logged if axis.is_logged else plain).append((base, exponent))
    if rules.is_logged:
        return product_steps(sample, rules.shared.constant, logged, plain, rules.categories)
    terms = [*((call("ln", name), slope) for name, slope in logged), *plain]
    return sum_steps(sample, rules.shared.constant, terms, rules.categories)


def _set_steps(
    rules: ReadableRules, add: Callable[[str, Expr, str], Name]
) -> tuple[list[FuzzySet], Mapping[tuple[int, int], Expr]]:
    """Add one step for each switch. Return the fuzzy sets, and their grades by switch and side."""
    sets, grades = [], dict[tuple[int, int], Expr]()
    for place, switch in enumerate(rules.switches):
        sides = [each[place] for each in rules.factors if each[place] != EITHER]
        side, variable = max(sides, key=sides.count), rules.axes[switch.input].variable
        alone = tuple(side if each == place else EITHER for each in range(len(rules.switches)))
        about = f"how far {_condition_words(rules, alone, False)}, from 0 to 1"
        name = add(f"w_{place + 1}", _grade(rules, switch, side), about)
        grades[place, side], grades[place, -side] = name, call("sub", 1, name)
        sets.append(FuzzySet(step=name.name, input=variable.symbol, is_high=side == HIGH))
    return sets, grades


def _grade(rules: ReadableRules, switch: Switch, side: int) -> Expr:
    axis = rules.axes[switch.input]
    x = Name(axis.variable.symbol)
    if axis.is_logged:
        odds = power_of(call("div", switch.place, x) if side == HIGH else call("div", x, switch.place), switch.slope)
    else:
        odds = call("exp", call("div", _offset(x, switch.place, -side), float(f"{1 / switch.slope:.12g}")))
    return call("div", 1, call("add", 1, odds))


def _offset(x: Name, reference: float, sign: int = 1) -> Expr:
    return sum_of([Monomial(sign, ((x, 1.0),)), Monomial(-sign * reference)])


def _factor(rules: ReadableRules, condition: Condition) -> Expr:
    law, powers, terms = rules.factors[condition], list[tuple[Expr, float]](), list[Monomial]()
    for number, exponent in sorted(law.exponents.items()):
        axis, reference = rules.axes[number], rules.reference(condition, number)
        x = Name(axis.variable.symbol)
        ratio = x if reference == 1 else call("div", x, reference)
        if axis.is_logged and rules.is_logged:
            powers.append((ratio if exponent > 0 else call("div", reference, x), abs(exponent)))
        else:
            terms.append(Monomial(exponent, ((call("ln", ratio) if axis.is_logged else _offset(x, reference), 1.0),)))
    if not rules.is_logged:
        return sum_of([Monomial(law.constant), *terms])
    growth = [(call("exp", sum_of(terms)), 1.0)] if terms else []
    return product_of(Monomial(law.constant, (*powers, *growth)))


def _joined(rules: ReadableRules, parts: list[Expr]) -> Expr:
    return multiplied(parts) if rules.is_logged else sum_of(Monomial(1.0, ((each, 1.0),)) for each in parts)


def _condition_words(rules: ReadableRules, condition: Condition, with_places: bool) -> str:
    """Return words such as "a/d is low (under about 2) AND d is high (over about 300 mm)"."""
    by_input: dict[int, list[tuple[int, float]]] = {}
    for switch, side in zip(rules.switches, condition, strict=True):
        by_input.setdefault(switch.input, []).append((side, switch.place))
    parts = []
    for number, sides in by_input.items():
        over, under = ([place for side, place in sides if side == wanted] for wanted in (HIGH, LOW))
        if not over and not under:
            continue
        variable = rules.axes[number].variable
        unit = f" {variable.unit}".rstrip(" -") if measure(variable.unit) else ""
        if over and under:
            word, place = "medium", f"about {number_text(over[0])} to {number_text(under[0])}"
        elif over:
            word, place = _side_word(HIGH, max(over), sides), f"over about {number_text(max(over))}"
        else:
            word, place = _side_word(LOW, min(under), sides), f"under about {number_text(min(under))}"
        name = split_header(variable.header)[0]
        is_shared = sum(split_header(each.variable.header)[0] == name for each in rules.axes) > 1
        parts.append(f"{variable.header if is_shared else name} is {word}" + f" ({place}{unit})" * with_places)
    return (" AND " if with_places else " and ").join(parts)


def _side_word(side: int, place: float, sides: list[tuple[int, float]]) -> str:
    """Name a side. With two switches on one input, the high side of the first includes the medium set."""
    has_medium = any(side * (other - place) > 0 for _, other in sides)
    return f"medium or {_SIDES[side]}" if has_medium else _SIDES[side]


def _shares(sample: Sample, rules: ReadableRules) -> np.ndarray:
    """Return the share of the tests on each rule's side of the switches. A test at a switch counts half on each."""
    scaled = np.array([axis.scaled(sample.values[axis.variable.symbol]) for axis in rules.axes])
    sides = [np.heaviside(each, 0.5) for each in offsets(rules.axes, rules.switches, scaled)]
    return weights_of(rules.cells, sides).mean(axis=1)
