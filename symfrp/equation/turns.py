"""A description of the turning points of a result that both rises and falls with an input."""

import math
from collections.abc import Mapping

import numpy as np

from symfrp.columns import split_header
from symfrp.equation.model import Equation
from symfrp.equation.parts import Variable
from symfrp.errors import listed

_POINTS = 2001
_NOISE = 1e-12
_MOST_TURNS = 3

Point = Mapping[str, float | str]
"""A value or a level for each input, by symbol."""


def turn_in_words(equation: Equation, variable: Variable, example: Point) -> str:
    """Describe the reversal for a member in the middle of the range, or else for the `example` where it was found."""
    middle = {each.symbol: _middle(each) for each in equation.inputs}
    for member in (middle, middle | dict(example)):
        directions, turns = _course(equation, variable, member)
        if turns:
            return _told(equation, variable, member, directions, turns)
    return "Its direction depends on the other inputs."


def _middle(variable: Variable) -> float | str:
    """Return a round value in the middle of the range, on a logarithmic scale where there is one."""
    if variable.levels:
        return variable.levels[0]
    low, high = variable.range
    return min(max(float(f"{math.sqrt(low * high) if low > 0 else (low + high) / 2:.2g}"), low), high)


def _course(equation: Equation, variable: Variable, member: Point) -> tuple[list[float], list[float]]:
    """Return the direction of each segment of the input's range, and the values at which the direction changes."""
    low, high = variable.range
    line = np.geomspace(low, high, _POINTS) if low > 0 else np.linspace(low, high, _POINTS)
    columns = {
        symbol: np.full(_POINTS, value, object if isinstance(value, str) else float) for symbol, value in member.items()
    }
    results = equation.run_steps(columns | {variable.symbol: line}, _POINTS)[equation.result.symbol]
    changes = np.diff(results)
    moving = np.flatnonzero(np.abs(changes) > _NOISE * np.abs(results[1:]))
    signs = np.sign(changes[moving])
    starts = np.flatnonzero(np.diff(signs, prepend=0))
    return signs[starts].tolist(), line[moving[starts[1:]]].tolist()


def _told(equation: Equation, variable: Variable, member: Point, directions: list[float], turns: list[float]) -> str:
    verbs = ["rises" if each > 0 else "falls" for each in directions]
    ends = [f"{verb} until {_stated(variable, turn)}" for verb, turn in zip(verbs, turns[:_MOST_TURNS], strict=False)]
    rest = f"{verbs[-1]} beyond that" if len(turns) <= _MOST_TURNS else "turns again beyond that"
    others = [_stated(each, member[each.symbol]) for each in equation.inputs if each != variable]
    where = f" That is for {listed(others, len(others))}." if others else ""
    return f"As {variable.header} grows, the result {', '.join(ends)}, and {rest}.{where}"


def _stated(variable: Variable, value: float | str) -> str:
    text = value if isinstance(value, str) else np.format_float_positional(value, 3, fractional=False, trim="-")
    return f"{split_header(variable.header)[0]} = {text} {variable.unit}".rstrip(" -")
