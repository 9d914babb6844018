"""The member that the proposal works through."""

from typing import Any, NamedTuple

import numpy as np

from symfrp.data import TestData
from symfrp.equation import Equation


class Example(NamedTuple):
    """One of the tests."""

    row: Any
    study: str | None
    measured: float
    values: dict[str, Any]
    """Of every input, parameter and step, by symbol."""


def typical_example(equation: Equation, tests: TestData) -> Example:
    """The test inside the scope whose inputs are nearest the middle of their ranks. Its result plays no part."""
    numbers = tests.inputs[[each.header for each in equation.inputs if not each.levels]]
    distances = ((numbers.rank(pct=True) - 0.5) ** 2).sum(axis=1).to_numpy()
    is_flagged = np.array([bool(flag) for flag in equation.range_flags(tests.inputs)])
    place = int(np.lexsort((distances, is_flagged))[0])
    values = {symbol: column.tolist()[0] for symbol, column in equation.evaluate(tests.inputs.iloc[[place]]).items()}
    study = None if tests.citations is None else str(tests.citations[place])
    return Example(tests.rows[place], study, float(tests.target.iloc[place]), values)
