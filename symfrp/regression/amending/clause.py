"""A clause with its tests, in the clause's own symbols and over the range of the tests."""

from dataclasses import replace

import numpy as np

from symfrp.algebra.naming import safe_symbol
from symfrp.equation import Equation, Step
from symfrp.errors import InputError, counted, quoted, setting
from symfrp.fitting.given import require_inputs
from symfrp.fitting.sample import Sample
from symfrp.fitting.scores import is_invalid


def with_its_tests(clause: Equation, sample: Sample) -> tuple[Equation, Sample]:
    """Return the clause with every column as a variable, and the tests under the same symbols."""
    require_inputs(clause, sample)
    if not isinstance(clause.steps[-1], Step):
        raise InputError("The clause's result is read from a table, so there is no formula to amend.")
    taken = {part.symbol for part in (*clause.variables, *clause.parameters, *clause.steps)}
    own, variables = {each.header: each for each in clause.variables}, []
    for column in sample.variables:
        if (known := own.get(column.header)) is None:
            variables.append(replace(column, symbol=safe_symbol(column.symbol, taken)))
            taken.add(variables[-1].symbol)
        elif strange := [level for level in column.levels if level not in known.levels]:
            raise InputError(f"The clause has no value for the level {quoted(strange)}.")
        else:
            variables.append(replace(known, range=column.range, definition=column.definition))
    values = {new.symbol: sample.values[old.symbol] for new, old in zip(variables, sample.variables, strict=True)}
    tested = replace(clause, variables=tuple(variables))
    renamed = replace(sample, variables=tested.variables, values=values, result=clause.result)
    _require_ratios(tested, renamed)
    return tested, renamed


def _require_ratios(clause: Equation, sample: Sample) -> None:
    predicted = clause.run_steps(sample.values, len(sample))[clause.result.symbol]
    if count := int(np.sum(is_invalid(predicted) | (sample.y <= 0))):
        raise InputError(
            f"The clause or the result is zero, negative or undefined for {counted(count, 'test')}, so no ratio can "
            f"be taken there. Leave out such tests with {setting('where')} or {setting('exclude_rows')}."
        )
