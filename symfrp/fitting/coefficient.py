"""Multiplication of a clause by a number, which is merged into its own coefficient if it has one, or by a new step."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from symfrp.algebra.expression import Call, Expr, Name, Number, call
from symfrp.equation import Equation, Lookup, Step
from symfrp.fitting.constants import Constant, constants_in, with_values, without_exact_numbers
from symfrp.fitting.exact_marks import KEY, Mark, as_provenance, marked, read_marks
from symfrp.fitting.products import factors_of
from symfrp.fitting.round_numbers import round_coefficient


def movable_constants(equation: Equation) -> list[Constant]:
    """List the numbers that may change: all except tables, conversions, and those from geometry or mechanics."""
    numbers = constants_in(equation.steps, False, equation.converting_symbols)
    exact = marked(equation.steps, numbers, _marks(equation))
    return [each for each in without_exact_numbers(equation, numbers) if each not in exact]


def rescaled(equation: Equation, factor: float, direction: Callable[[float], int] = round) -> tuple[Equation, float]:
    """Multiply the result by about this factor, with a round coefficient. Also return the factor actually applied."""
    if (own := own_coefficient(equation)) is not None:
        value = round_coefficient(own.value * factor, direction)
        steps = with_values(equation.steps, {own: value})
        return replace(equation, steps=tuple(map(_without_leading_one, steps))), value / own.value
    value = round_coefficient(factor, direction)
    return (equation if value == 1 else _multiplied(equation, Number(value))), value


def own_coefficient(equation: Equation) -> Constant | None:
    """Find the number that multiplies the whole result, if the last formula has one."""
    place = last_own_step(equation)
    if not isinstance(step := equation.steps[place], Step):
        return None
    multipliers = {each.path for each in factors_of(step.formula) if each.sign > 0}
    found = (each for each in movable_constants(equation) if each.step == place and each.path in multipliers)
    return next((each for each in found if each.value > 0), None)


def with_factor(equation: Equation, factor: Step | Lookup) -> Equation:
    """Add a step, and multiply the result by it."""
    place = last_own_step(equation)
    return _multiplied(
        with_steps(equation, [*equation.steps[:place], factor, *equation.steps[place:]]), Name(factor.symbol)
    )


def with_steps(equation: Equation, steps: Iterable[Step | Lookup]) -> Equation:
    """Replace the equation's steps. Its record still shows which steps convert units, and which numbers are exact."""
    steps = tuple(steps)
    places = [place for place, step in enumerate(steps) if step.symbol in equation.converting_symbols]
    marks = (each for each in _marks(equation) if any(step.symbol == each.step for step in steps))
    record = {key: value for key, value in equation.provenance.items() if key not in ("conversion_steps", KEY)}
    record |= as_provenance(marks) | ({"conversion_steps": places} if places else {})
    return replace(equation, steps=steps, provenance=record)


def last_own_step(equation: Equation) -> int:
    """Return the position of the step that gives the result, before any change of its unit."""
    return max(place for place, step in enumerate(equation.steps) if step.symbol not in equation.converting_symbols)


def _without_leading_one(step: Step | Lookup) -> Step | Lookup:
    """Write 1 * a * b as a * b."""

    def shortened(formula: Expr) -> Expr:
        match formula:
            case Call("mul", (Number(1), other)) | Call("mul", (other, Number(1))):
                return other
            case Call("mul" | "div", (left, right)):
                return call(formula.operator, shortened(left), right)
        return formula

    return replace(step, formula=shortened(step.formula)) if isinstance(step, Step) else step


def _marks(equation: Equation) -> tuple[Mark, ...]:
    return read_marks(equation, {step.symbol: step.symbol for step in equation.steps})


def _multiplied(equation: Equation, factor: Expr) -> Equation:
    place, steps = last_own_step(equation), list(equation.steps)
    step = steps[place]
    assert isinstance(step, Step)
    constants = {Name(each.symbol) for each in equation.parameters}
    steps[place] = replace(step, formula=_after_the_constants(step.formula, factor, constants))
    return replace(equation, steps=tuple(steps))


def _after_the_constants(formula: Expr, factor: Expr, constants: set[Name]) -> Expr:
    """Put a factor into a product, after the numbers and parameters that it begins with."""
    if all(isinstance(each.node, Number) or each.node in constants for each in factors_of(formula)):
        return call("mul", formula, factor)
    if isinstance(formula, Call) and formula.operator in ("mul", "div"):
        return call(formula.operator, _after_the_constants(formula.args[0], factor, constants), formula.args[1])
    return call("mul", factor, formula)
