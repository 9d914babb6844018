"""An equation that is narrowed to the range of its tests, in their columns or in a clause's own symbols."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from symfrp.algebra.expression import Call, Expr, Name, Number, call, names_in, substitute
from symfrp.equation import Equation, Lookup, Step, Variable
from symfrp.equation.origin import REGION
from symfrp.fitting.coefficient import with_steps


def within_the_tests(equation: Equation, inputs: pd.DataFrame) -> Equation:
    """Narrow each variable to the values, or the levels, that the tests have."""
    variables = {each.symbol: _tested_part(each, inputs[each.header]) for each in equation.variables}
    steps = [
        _for_levels(step, variables[step.by].levels) if isinstance(step, Lookup) else step for step in equation.steps
    ]
    return equation.restated(variables=tuple(variables.values()), steps=tuple(steps))


def in_own_symbols(bound: Equation, clause: Equation, inputs: pd.DataFrame) -> Equation:
    """Undo the conversions that put a clause into a table's columns. `bound` may have been changed or calibrated since.

    The returned equation takes the clause's own inputs in the clause's own units, over the range of the tests.
    """
    own_steps = {step.symbol for step in clause.steps}
    added = [step for step in bound.steps if step.symbol in bound.converting_symbols and step.symbol not in own_steps]
    last = next((step for step in added if clause.result.symbol in step.uses), None)
    is_extended = bound.result.symbol != (last or clause.result).symbol
    # A margin on a temperature depends on the scale's zero.
    if last is not None and is_extended and _factor_in(last) is None:
        return bound
    values, columns = bound.evaluate(inputs), {each.symbol: each for each in bound.variables}
    variables = [
        replace(each, levels=columns[each.symbol].levels)
        if each.levels and each.symbol in columns
        else _tested_part(each, pd.Series(values.get(each.symbol, ()), dtype=float))
        for each in clause.variables
    ]
    steps, result = [step for step in bound.steps if step not in added], bound.result
    if last is not None:
        steps = [_before_conversion(step, last, clause, result.unit) for step in steps]
        result = replace(result, unit=clause.result.unit, header=_header(result.symbol, clause.result.unit))
    if not is_extended:
        result, own_last = clause.result, clause.steps[-1]
        steps[-1] = replace(steps[-1], unit=own_last.unit, description=own_last.description)

    scope = [*clause.scope, *_other_conditions(bound, clause, added)]
    used = {name for step in steps for name in step.uses}.union(*map(names_in, scope))
    known = {part.symbol for part in (*clause.variables, *clause.parameters)}
    variables += [each for each in bound.variables if each.symbol in used - known]
    # A column may have set one of the clause's parameters.
    present = {each.symbol for each in bound.parameters}
    restored = [each for each in clause.parameters if each.symbol in used - present]

    record = {key: value for key, value in bound.provenance.items() if key != REGION}
    parts = {"variables": tuple(variables), "parameters": (*bound.parameters, *restored), "scope": tuple(scope)}
    own = bound.restated(steps=tuple(steps), result=result, provenance=record, **parts)
    places = [place for place, step in enumerate(steps) if step.symbol in bound.converting_symbols]
    return with_steps(own.with_provenance(conversion_steps=places), steps)


def _other_conditions(bound: Equation, clause: Equation, conversions: Sequence[Step | Lookup]) -> list[Expr]:
    """List the conditions that selected the tests, in the clause's symbols. The ranges state those on one input."""
    inverses = {
        step.uses[0]: call("div", Name(step.symbol), factor)
        for step in conversions
        if (factor := _factor_in(step)) is not None
    }
    inputs = {each.symbol for each in (*bound.variables, *clause.variables)}
    others = (each for each in bound.scope if each not in clause.scope)
    return [substitute(each, inverses) for each in others if len(names_in(each)) > 1 or names_in(each)[0] not in inputs]


def _factor_in(conversion: Step | Lookup) -> float | None:
    """Return the number that a step multiplies one quantity by, if the step does nothing else."""
    match conversion:
        case Step(formula=Call("mul", (Number(factor), Name()))):
            return factor
    return None


def _before_conversion(step: Step | Lookup, conversion: Step | Lookup, clause: Equation, unit: str) -> Step | Lookup:
    """Make a step that follows the conversion of the result work on the result as it was."""
    if not isinstance(step, Step) or any(step.symbol == each.symbol for each in clause.steps):
        return step
    formula = substitute(step.formula, {conversion.symbol: Name(clause.result.symbol)})
    return replace(step, formula=formula, unit=clause.result.unit if step.unit == unit else step.unit)


def _header(symbol: str, unit: str) -> str:
    return f"{symbol} ({unit})" if unit else symbol


def _tested_part(variable: Variable, cells: pd.Series) -> Variable:
    cells = cells.dropna()
    if cells.empty:
        return variable
    if variable.levels:
        return replace(variable, levels=tuple(level for level in variable.levels if level in set(cells)))
    low, high = float(np.min(cells)), float(np.max(cells))
    is_inside = variable.example is not None and low <= variable.example <= high
    return replace(variable, range=(low, high), example=variable.example if is_inside else None)


def _for_levels(lookup: Lookup, levels: Sequence[str]) -> Lookup:
    table = tuple((level, value) for level, value in lookup.table if level in levels)
    return replace(lookup, table=table, one_study=tuple(level for level in lookup.one_study if level in levels))
