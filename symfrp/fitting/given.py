"""A formula that the user gives, rewritten in the symbols of the tests."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symfrp.algebra.enclosure import enclose
from symfrp.algebra.expression import Expr, Name, names_in, substitute
from symfrp.equation import Equation, Lookup, Parameter, Step
from symfrp.equation.boxes import Region
from symfrp.equation.tolerance import meets
from symfrp.equation.wording import without_share
from symfrp.errors import InputError, quoted, setting
from symfrp.fitting.exact_marks import Mark, read_marks
from symfrp.fitting.pasted import pasted_equation, pasted_with_unknowns
from symfrp.fitting.sample import Sample


class Given(NamedTuple):
    """The parts of a given formula. Its steps keep their order."""

    steps: tuple[Step | Lookup, ...]
    parameters: tuple[Parameter, ...]
    scope: tuple[Expr, ...]
    converting: list[str]
    """The symbols of the steps that only turn the user's columns into the formula's inputs, or its result back."""
    unknowns: list[str]
    """The symbols of the constants that were typed as names. Each is a step that is set to 1."""
    marks: tuple[Mark, ...]
    """The numbers that the formula's file marks as exact."""


def given_steps(sample: Sample, formula: str | Equation, name: str, can_fit: bool = False) -> Given:
    """Rewrite text or an Equation so that its last step is called `name`. With `can_fit`, text may name constants."""
    unknowns: list[str] = []
    if isinstance(formula, str):
        formula, unknowns = pasted_with_unknowns(sample, formula) if can_fit else (pasted_equation(sample, formula), [])
    require_inputs(formula, sample)
    by_header = {each.header: each for each in sample.variables}
    symbols = {each.symbol: by_header[each.header].symbol for each in formula.inputs}
    for part in (*formula.parameters, *formula.steps[:-1]):
        symbols[part.symbol] = sample.new_symbol(part.symbol, [name, *symbols.values()])
    symbols[formula.result.symbol] = name
    names, levels = {old: Name(new) for old, new in symbols.items()}, {v.symbol: v.levels for v in sample.variables}
    steps: list[Step | Lookup] = []
    for step in formula.steps:
        renamed = replace(step, symbol=symbols[step.symbol], description=without_share(step.description))
        if isinstance(renamed, Step):
            steps.append(replace(renamed, formula=substitute(renamed.formula, names)))
            continue
        table, own = dict(renamed.table), levels[symbols[renamed.by]]
        if strange := [level for level in own if level not in table]:
            raise InputError(f"The formula has no value for the level {quoted(strange)}.")
        rows, pooled = tuple((level, table[level]) for level in own), float(np.mean(list(table.values())))
        steps.append(replace(renamed, by=symbols[renamed.by], table=rows, pooled=pooled, one_study=()))
    parameters = (replace(each, symbol=symbols[each.symbol], design=None) for each in formula.unfactored().parameters)
    scope = tuple(substitute(each, names) for each in formula.scope)
    earlier = formula.origin.fit.converting_steps if formula.origin.fit else []
    converting = [
        symbols[step.symbol] for step in formula.steps if step.symbol in (*formula.converting_symbols, *earlier)
    ]
    unknowns = [symbols[each] for each in unknowns]
    return Given(tuple(steps), tuple(parameters), scope, converting, unknowns, read_marks(formula, symbols))


def require_inputs(formula: Equation, sample: Sample) -> None:
    """Refuse a formula that needs a column which the tests lack."""
    headers = {each.header for each in sample.variables}
    if missing := [each.header for each in formula.inputs if each.header not in headers]:
        raise InputError(f"The formula needs {quoted(missing)} among the inputs. Name them in {setting('inputs')}.")


def with_tested_scope(equation: Equation, sample: Sample) -> Equation:
    """Keep the conditions of the scope that every test meets, and that the range of the tests does not imply.

    These conditions exclude corners of the range at which the formula has no meaning,
    such as a wall thicker than its tube's radius.
    """
    if not equation.scope:
        return equation
    used = {equation.result.symbol}
    for step in reversed(equation.steps):
        used.update(step.uses if step.symbol in used else ())
    values, region = equation.run_steps(sample.values, len(sample)), Region(equation)
    bounds = region.enclose_steps(region.whole)
    met = [each for each in equation.scope if used >= set(names_in(each)) and meets([each], values).all()]
    return replace(equation, scope=tuple(each for each in met if enclose(each, bounds) != (1.0, 1.0)))
