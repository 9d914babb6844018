"""The worked example: one member, calculated by the proposed clause and by today's clause."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.algebra.noise import without_noise
from symfrp.data import TestData
from symfrp.equation import Equation


class Worked(NamedTuple):
    """One equation, evaluated for the example member."""

    equation: Equation
    """The equation as it is printed, with the parameters of this member."""
    values: dict[str, Any]
    """The value of every input, parameter and step, by symbol."""
    result: float
    """The result, in the unit of the tests."""


class Example(NamedTuple):
    """The test that is used as the worked example."""

    row: Any
    study: str | None
    measured: float
    proposed: Worked
    today: Worked | None

    @property
    def values(self) -> dict[str, Any]:
        """The values of the proposed equation, by symbol."""
        return self.proposed.values


def typical_place(equation: Equation, tests: TestData, allowed: np.ndarray) -> int:
    """Find the test whose inputs are nearest the middle of their ranks, if possible among the `allowed` and in scope.

    The test's result is not used.
    """
    numbers = tests.inputs[[each.header for each in equation.inputs if not each.levels]]
    distances = ((numbers.rank(pct=True) - 0.5) ** 2).sum(axis=1).to_numpy()
    is_flagged = np.array([bool(flag) for flag in equation.range_flags(tests.inputs)])
    return int(np.lexsort((distances, ~allowed, is_flagged))[0])


def worked_out(printed: Equation, bound: Equation, member: pd.DataFrame) -> Worked:
    """Evaluate the printed equation for one row. `bound` is the same equation in that row's columns."""
    known = {symbol: column.tolist()[0] for symbol, column in bound.evaluate(member).items()}
    known = {symbol: without_noise(each) if isinstance(each, float) else each for symbol, each in known.items()}
    own = printed.with_parameters(
        **{each.symbol: known[each.symbol] for each in printed.parameters if each.symbol in known}
    )
    inputs = {
        each.symbol: np.array([known.get(each.symbol, np.nan)], object if each.levels else float) for each in own.inputs
    }
    values = {symbol: column.tolist()[0] for symbol, column in own.run_steps(inputs, 1).items()}
    return Worked(own, values, float(bound.predict(member)[0]))
