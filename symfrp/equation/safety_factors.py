"""A clause's safety factors: which they are, and the clause with them set or removed."""

from dataclasses import replace

from symfrp.algebra.expression import Call, Expr, Name, Number, call
from symfrp.algebra.operators import evaluate
from symfrp.equation.model import Equation
from symfrp.equation.parts import Lookup, Parameter, Step


def safety_factors(equation: Equation) -> dict[str, Parameter]:
    """Return the parameters that are safety factors, by symbol."""
    idle = equation.origin.idle_factors
    return {each.symbol: each for each in equation.parameters if each.design is not None or each.symbol in idle}


def design_values(clause: Equation) -> tuple[dict[str, float], dict[str, float]]:
    """Return the design values of the factors that make the safety margin, and of those for a loss in service."""
    values = {each.symbol: each.design for each in clause.parameters if each.design is not None}
    in_service = {symbol: values[symbol] for symbol in clause.origin.service_factors if symbol in values}
    return {symbol: value for symbol, value in values.items() if symbol not in in_service}, in_service


def with_design_values(equation: Equation, values: dict[str, float]) -> Equation:
    """Make these parameters safety factors, and set them. A symbol that the equation lacks is ignored."""
    parameters = [
        replace(each, value=values[each.symbol], design=values[each.symbol]) if each.symbol in values else each
        for each in equation.parameters
    ]
    return replace(equation, parameters=tuple(parameters))


def without_factors(equation: Equation, symbols: set[str]) -> Equation:
    """Remove these parameters, and every step that is then a plain number. The equation's results do not change."""
    numbers = {each.symbol: Number(each.value) for each in equation.parameters if each.symbol in symbols}
    steps: list[Step | Lookup] = []
    for step in equation.steps:
        if isinstance(step, Lookup) or numbers.keys().isdisjoint(step.uses):
            steps.append(step)
        elif isinstance(formula := _put_in(step.formula, numbers), Number) and step is not equation.steps[-1]:
            numbers[step.symbol] = formula
        else:
            steps.append(replace(step, formula=formula))
    kept = tuple(each for each in equation.parameters if each.symbol not in numbers)
    scope = tuple(_put_in(each, numbers) for each in equation.scope)
    places = [place for place, step in enumerate(steps) if step.symbol in equation.converting_symbols]
    record = {**equation.provenance, **({"conversion_steps": places} if places else {})}
    return equation.restated(steps=tuple(steps), parameters=kept, scope=scope, provenance=record)


def _put_in(formula: Expr, numbers: dict[str, Number]) -> Expr:
    """Replace the names, and simplify each operation that this changes."""
    if not isinstance(formula, Call):
        return numbers.get(formula.name, formula) if isinstance(formula, Name) else formula
    operands = tuple(_put_in(each, numbers) for each in formula.args)
    if operands == formula.args:
        return formula
    match formula.operator, operands:
        case ("mul", (Number(1), other)) | ("mul" | "div", (other, Number(1))) | ("add" | "sub", (other, Number(0))):
            return other
        case ("mul", (Number(0), _)):
            return Number(0)
        case ("if", (_, first, second)) if first == second:
            return first
        case ("sub", (Number(), Number())):
            return Number(float(evaluate(call("sub", *operands), {})))
    return call(formula.operator, *operands)
