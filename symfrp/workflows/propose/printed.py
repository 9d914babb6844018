"""An equation as a code would print it: in a clause's own symbols, with no unused factor, and with round limits."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from symfrp.algebra.enclosure import enclose
from symfrp.algebra.expression import names_in
from symfrp.equation import Equation, Variable
from symfrp.equation.safety_factors import design_values, safety_factors, without_factors
from symfrp.fitting.round_numbers import round_coefficient, round_values
from symfrp.workflows.records.tested_range import in_own_symbols

_MOST_LOST = 0.05
"""The share of a range that rounding may take from either end, on a logarithmic scale where there is one."""


def as_printed(bound: Equation, given: Equation | None, inputs: pd.DataFrame) -> Equation:
    """Return the equation as a code would print it.

    `given` is the original equation, if `bound` was converted to the tests' columns and not derived in them.
    """
    own = bound
    if given is not None:
        own = in_own_symbols(bound, given, inputs)
        # A calibration has replaced the clause's own safety factors, unless it kept them.
        idle = set(safety_factors(given)) - set(given.origin.service_factors) - set(design_values(own)[0])
        own = without_factors(own, idle)
    own = own.restated(variables=tuple(map(_with_code_limits, own.variables)))
    ranges = {each.symbol: each.range for each in own.variables if not each.levels}
    # A condition that the printed limits imply would read as a second, wider limit.
    is_implied = [ranges.keys() >= set(names_in(each)) and enclose(each, ranges) == (1.0, 1.0) for each in own.scope]
    return own.restated(scope=tuple(each for each, drop in zip(own.scope, is_implied, strict=True) if not drop))


def code_limits(low: float, high: float) -> tuple[float, float]:
    """Round both ends of a range inward, to the simplest numbers that lose little of the range.

    Examples
    --------
    >>> code_limits(73, 937), code_limits(2.5, 8.44), code_limits(0, 2.37)
    ((80.0, 900.0), (2.5, 8.0), (0, 2.3))
    """
    if not (0 <= low < high < math.inf):
        return low, high
    scaled = np.log if low > 0 else np.asarray
    reach = _MOST_LOST * (scaled(high) - scaled(low))
    # A limit may differ from a round number by the last bit, after a change of units.
    choices = [round_values((low or high / 2) * (1 - 1e-9), high * (1 + 1e-9), plainest) for plainest in (True, False)]
    choices.append([round_coefficient(low or high, math.ceil), round_coefficient(high, math.floor)])
    lows = (each[0] for each in choices if each and low > 0 and scaled(each[0]) - scaled(low) <= reach)
    highs = (each[-1] for each in choices if each and scaled(high) - scaled(each[-1]) <= reach)
    return next(lows, low), next(highs, high)


def _with_code_limits(variable: Variable) -> Variable:
    return variable if variable.levels else replace(variable, range=code_limits(*variable.range))
