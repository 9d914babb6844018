"""Whether the result never falls, or never rises, with an input.

A trend is proved on the derivative, or shown false by two points.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symfrp.algebra.enclosure import Enclosure
from symfrp.algebra.expression import Name
from symfrp.algebra.slopes import FLAT, STILL, UNKNOWN, Slope, slope, slopes_of_input
from symfrp.columns import match_header, split_header
from symfrp.equation.boxes import Box, Region
from symfrp.equation.check import Verdict, Violation, check
from symfrp.equation.counterexamples import point_at
from symfrp.equation.defined import followers
from symfrp.equation.model import Equation
from symfrp.equation.parts import Step, Variable
from symfrp.equation.turns import turn_in_words
from symfrp.errors import InputError, listed, quoted, suggestion

MAX_BOXES = 2_000
SEARCH_BOXES = 200
"""The effort for a proof inside a search, which has many equations to prove."""
WORDS = {1: "increasing", -1: "decreasing"}
HELD_FIXED = "Each trend is for one input, with the other inputs held fixed."

_SAMPLES = 2_000
_STEPS = (0.5, 0.05, 1e-3)
"""The amounts by which an input is raised to look for a reversal, as fractions of its range."""
_NOISE = 1e-11
"""A relative change this small is rounding, not a reversal."""
_USUAL_STEPS = 4
"""A longer equation gets fewer boxes in proportion, since each costs more."""


@dataclass(frozen=True)
class Trend:
    """The direction in which the result changes with one input, while the others are held fixed."""

    direction: int
    """The direction: 1 for never falling, -1 for never rising."""
    verdict: Verdict
    moving: tuple[str, ...] = ()
    """The inputs that are defined from this input. The verdict covers both cases: they are fixed, or change with it."""
    held: tuple[str, ...] = ()
    """The other columns that the `moving` inputs are defined from, which stay fixed."""
    is_stated: bool = True
    """False if the direction was not requested, and is only the direction in which the result mostly changes."""
    turn: str = ""
    """For a free reversal, where the result turns, in words."""

    @property
    def is_free_reversal(self) -> bool:
        """Whether the result both rises and falls with an input that has no stated trend. That is not a fault."""
        return not self.is_stated and self.verdict.status == "violated"

    def claim(self, header: str) -> str:
        """Return the claim that the verdict is about."""
        claim = f"{WORDS[self.direction].capitalize()} in {header}"
        if not self.moving:
            return claim
        fixed = f" at fixed {listed(self.held)}" if self.held else ""
        return f"{claim}, whether {listed(self.moving)} is fixed or follows it{fixed}"


def find_numeric(variables: tuple[Variable, ...], name: str) -> Variable:
    """Find a numeric variable by its header, its symbol, or its name without its unit."""
    numeric = [each for each in variables if not each.levels]
    known = {**{each.symbol: each for each in numeric}, **{each.header: each for each in numeric}}
    headers = [each.header for each in numeric]
    name = name if name in known else match_header(headers, name)
    if name not in known:
        raise InputError(
            f'There is no numeric input "{name}".{suggestion(name, headers)} The numeric inputs are {quoted(headers)}.'
        )
    return known[name]


def read_trends(variables: tuple[Variable, ...], monotonic_cst: Any) -> dict[Variable, int]:
    """Read an estimator's `monotonic_cst`: return the direction of each input that has one."""
    if monotonic_cst is not None and not isinstance(monotonic_cst, Mapping):
        if len(monotonic_cst) != len(variables):
            raise InputError(
                f"monotonic_cst needs a dict by header, or one entry for each of the {len(variables)} inputs."
            )
        monotonic_cst = {each.header: sign for each, sign in zip(variables, monotonic_cst, strict=True)}
    trends: dict[Variable, int] = {}
    for name, sign in (monotonic_cst or {}).items():
        if np.ndim(sign) or sign not in (-1, 0, 1):
            raise InputError(f'monotonic_cst takes 1, -1 or 0; got {sign!r} for "{name}".')
        if sign and trends.setdefault(find_numeric(variables, str(name)), int(sign)) != sign:
            raise InputError(f'The result cannot be both increasing and decreasing in "{name}".')
    return trends


def stated_trends(equation: Equation) -> dict[str, int]:
    """Return the trends that the equation was derived under."""
    fit, headers = equation.origin.fit, {split_header(each.header)[0]: each.header for each in equation.variables}
    stated = fit.settings.get("monotonic_cst") if fit else None
    named = {split_header(header)[0]: sign for header, sign in stated.items()} if isinstance(stated, dict) else {}
    return {headers[name]: sign for name, sign in named.items() if name in headers and sign in WORDS}


def trends(equation: Equation, wanted: Mapping[str, int] | None = None, max_boxes: int = MAX_BOXES) -> dict[str, Trend]:
    """Check each numeric input's trend, and return the trends by header.

    An input is checked in its `wanted` direction, or else in the direction in which the result mostly changes.

    Parameters
    ----------
    equation : Equation
        Unless it is proved finite over its range, every trend is undecided.
    wanted : dict, optional
        By header or symbol, 1 for never falling and -1 for never rising.
    max_boxes : int
        The effort allowed for each proof.

    Examples
    --------
    >>> import sympy
    >>> from symfrp import Equation
    >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
    >>> trend = trends(area)["b (mm)"]
    >>> trend.direction, trend.verdict.status
    (1, 'proved')
    """
    directions = {find_numeric(equation.variables, name).header: sign for name, sign in (wanted or {}).items() if sign}
    is_defined = check(equation, max_boxes).defined.status == "proved"
    region = Region(equation)
    found = {}
    for each in equation.variables:
        if each.levels or (each not in equation.inputs and each.header not in directions):
            continue
        if is_defined:
            direction = directions.get(each.header) or _usual_direction(region, each.symbol)
            found[each.header] = prove_trend(equation, each, direction, max_boxes)
        else:
            found[each.header] = Trend(
                directions.get(each.header, 1), Verdict("undecided", reason="it is not proved finite")
            )
        trend = found[each.header] = replace(found[each.header], is_stated=each.header in directions)
        if trend.is_free_reversal:
            example = {one.symbol: trend.verdict.violations[0].inputs.get(one.header) for one in equation.inputs}
            known = {symbol: value for symbol, value in example.items() if value is not None}
            found[each.header] = replace(trend, turn=turn_in_words(equation, each, known))
    return found


def prove_trend(equation: Equation, variable: Variable, direction: int, max_boxes: int = MAX_BOXES) -> Trend:
    """Try to prove a trend of an equation that is already proved finite.

    The trend must also hold through any input that is defined from this input.
    """
    verdict = check_trend(Region(_in_one_step(equation)), variable.symbol, direction, max_boxes)
    taken = [part.symbol for part in (*equation.parameters, *equation.steps)]
    others = followers(equation.variables, variable, taken)
    if not any(each in equation.inputs for each in others.moving):
        return Trend(direction, verdict)
    if verdict.status == "proved":
        through = others.written_into(equation)
        is_finite = check(through, max_boxes).defined.status == "proved"
        undecided = Verdict("undecided", reason="a defined input is not proved finite")
        verdict = check_trend(Region(through), variable.symbol, direction, max_boxes) if is_finite else undecided
    moving, held = (tuple(each.header for each in part) for part in (others.moving, others.held))
    return Trend(direction, verdict, moving, held)


def non_monotonic_inputs(equation: Equation, allowed: Mapping[Variable, Sequence[int]]) -> list[Variable]:
    """List the inputs for which none of the allowed directions is proved. The equation must be proved finite."""
    region, unsteady = Region(equation), []
    values = region.enclose_steps(region.whole)
    for variable, directions in allowed.items():
        is_plain = not followers(equation.variables, variable).moving
        if is_plain and variable not in equation.inputs:
            continue
        # Most trends follow from the bounds over the whole range, with no splitting.
        found = (
            _result_slope(region, values, variable.symbol, slopes_of_input(variable.range)[0]) if is_plain else UNKNOWN
        )
        if any(min(direction * end for end in found.absolute) >= 0 for direction in directions):
            continue
        direction = directions[0] if len(directions) == 1 else _usual_direction(region, variable.symbol)
        if prove_trend(equation, variable, direction, SEARCH_BOXES).verdict.status != "proved":
            unsteady.append(variable)
    return unsteady


def _in_one_step(equation: Equation) -> Equation:
    """Return the compact form, if that is one formula. Bounds are tighter on d^0.8 than on d * (300 / d)^0.2."""
    tables = [step for step in equation.steps if not isinstance(step, Step)]
    is_single = len(equation.steps) == len(tables) + 1
    if equation.scope or is_single or list(equation.compact_steps) != [equation.result.symbol]:
        return equation
    whole = Step(symbol=equation.result.symbol, formula=equation.compact_steps[equation.result.symbol])
    return replace(equation, steps=(*tables, whole))


def check_trend(region: Region, symbol: str, direction: int, max_boxes: int = MAX_BOXES) -> Verdict:
    """Return the verdict on one trend of an equation that is already proved finite."""
    if symbol not in region.whole or not _doubtful(region, region.whole, symbol, direction):
        return Verdict("proved")
    waiting = deque([region.whole])
    if violation := _counter_example(region, waiting, symbol, direction):
        return Verdict("violated", (violation,))
    budget = max_boxes * _USUAL_STEPS // max(len(region.equation.steps), _USUAL_STEPS)
    for left in range(budget, 0, -1):
        if not waiting:
            return Verdict("proved")
        if len(waiting) > left:  # the proof cannot end within the budget
            break
        if _doubtful(region, waiting[0], symbol, direction):
            if (halves := region.split(waiting[0], _worth_splitting(region, waiting[0], symbol, direction))) is None:
                break
            waiting.extend(halves)
        waiting.popleft()
    if waiting and (violation := _counter_example(region, waiting, symbol, direction)):
        return Verdict("violated", (violation,))
    return Verdict("undecided", reason="no reversal was found, nor ruled out") if waiting else Verdict("proved")


def _result_slope(region: Region, values: Mapping[str, Enclosure], symbol: str, own: Slope) -> Slope:
    """Bound the result's slope with one input, from the bounds on every input and step, and the input's `own` slope."""
    slopes = {symbol: own}
    for step in region.equation.steps:
        if slopes.keys().isdisjoint(step.uses) or not isinstance(step, Step):
            continue
        operands = (step.symbol, *map(values.get, step.uses), *map(slopes.get, step.uses))
        if (found := region.remembered(operands, slope, step.formula, values, slopes)).absolute != FLAT:
            slopes[step.symbol] = found
    return slopes.get(region.equation.result.symbol, STILL)


def _wrong_way(region: Region, box: Box, symbol: str, direction: int) -> float:
    """Return how far the slope's bounds extend in the wrong direction, relative to the result where that is known."""
    values = region.enclose_steps(box)
    for own in slopes_of_input(box[symbol]):
        result = _result_slope(region, values, symbol, own)
        if (reach := -min(direction * end for end in result.absolute)) <= 0:
            return reach
    value = values[region.equation.result.symbol]
    is_positive = isinstance(value, tuple) and value[0] > 0
    return -min(direction * end for end in result.relative) if is_positive else reach


def _doubtful(region: Region, box: Box, symbol: str, direction: int) -> bool:
    # The scope is ignored: two points inside it may be joined by a path that leaves it.
    return _wrong_way(region, box, symbol, direction) > 0


def _worth_splitting(region: Region, box: Box, symbol: str, direction: int) -> list[str]:
    """Return the input itself, and the other inputs that change the bounds when they are fixed."""
    reach = _wrong_way(region, box, symbol, direction)
    pinned = {name: _wrong_way(region, {**box, name: (low, low)}, symbol, direction) for name, (low, _) in box.items()}
    return [name for name in box if name == symbol or not np.isclose(pinned[name], reach, rtol=1e-6) or np.isinf(reach)]


def _changes(
    region: Region, boxes: list[Box], symbol: str, step: float
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """Return sample points, the input's value a step above each, and the result's relative change over that step."""
    points = region.sample(boxes, _SAMPLES)
    low, high = region.whole[symbol]
    higher = np.minimum(points[symbol] + step * (high - low), high)
    result = Name(region.equation.result.symbol)
    before, was_in = region.values_at(points, result)
    after, is_in = region.values_at({**points, symbol: higher}, result)
    change = (after - before) / (np.maximum(np.abs(before), np.abs(after)) + 1e-300)
    return points, higher, np.where(was_in & is_in, np.nan_to_num(change), 0.0)


def _usual_direction(region: Region, symbol: str) -> int:
    _, _, change = _changes(region, [region.whole], symbol, _STEPS[0])
    return 1 if change.sum() >= 0 else -1


def _counter_example(region: Region, boxes: deque[Box], symbol: str, direction: int) -> Violation | None:
    for step in _STEPS:
        points, higher, change = _changes(region, list(boxes), symbol, step)
        worst = int(np.argmin(direction * change))
        if direction * change[worst] < -_NOISE:
            what = f"the result {'falls' if direction > 0 else 'rises'} by {100 * abs(change[worst]):.2g}%"
            return Violation(
                f"{what} as {symbol} goes up to {higher[worst]:.6g}", region.named(point_at(points, worst))
            )
    return None
