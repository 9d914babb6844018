"""The requirements on the whole equation. The search bounds the slopes, but an equation is accepted only by a proof."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from symfrp.algebra.expression import call
from symfrp.equation import Equation, Step, Variable, check
from symfrp.equation.boxes import Region
from symfrp.equation.defined import followers
from symfrp.equation.kinds import is_material_property
from symfrp.equation.trends import SEARCH_BOXES, WORDS, find_numeric, non_monotonic_inputs, read_trends
from symfrp.errors import InputError, quoted, suggestion
from symfrp.fitting.frames import Frame
from symfrp.fitting.sample import Sample
from symfrp.gep.search.inputs import is_resistance
from symfrp.gep.search.pinned import PinnedFrame

_UNBOUNDED = (-math.inf, math.inf)


class Obstacle(NamedTuple):
    """A requirement that an equation does not meet."""

    words: str
    is_asked_for: bool = False
    """Whether the user set this requirement. The others hold for every search."""


@dataclass(frozen=True)
class Constraints:
    """The trends, required inputs and bounds of the result, and the frame that contains the searched part."""

    frame: Frame
    trends: Mapping[Variable, int]
    required: Sequence[Variable]
    bounds: tuple[float, float]
    optional: Sequence[Variable] = ()
    """Inputs that the user says a member may lack."""
    free: Sequence[Variable] = ()
    """Inputs with which the user lets the result both rise and fall."""
    is_steady: bool = False
    """Whether the result should be monotonic in every other input."""

    @cached_property
    def directions(self) -> dict[Variable, int]:
        """The required trend of each input that has one: 1 for never falling, -1 for never rising, 0 for either."""
        tests, directions = self.frame.outer, {}
        pinned = {each.input.symbol for each in self.frame.pins} if isinstance(self.frame, PinnedFrame) else set()
        for each in (one for one in tests.numeric if self.is_steady and one.symbol not in pinned):
            signs = (1,) if is_material_property(each) and is_resistance(tests.result) else (1, -1)
            # A given form keeps its own trends, whatever they are.
            if each not in self.free and not (
                self.frame.known and non_monotonic_inputs(self.frame.form, {each: signs})
            ):
                directions[each] = sum(signs)
        return directions | dict(self.trends)

    @cached_property
    def must_search(self) -> list[str]:
        """The symbols that the searched part must use."""
        supplied = self.frame.form.inputs if self.frame.known else ()
        return [each.symbol for each in self.required if each not in supplied]

    def capped(self, equation: Equation) -> Equation:
        """Enforce the bounds with a cap, as a design code does, unless the equation is proved to need none."""
        if self.bounds == _UNBOUNDED:
            return equation
        region = Region(equation)
        reach = region.enclose_result(region.whole)
        least, greatest = reach if isinstance(reach, tuple) else _UNBOUNDED
        low, high = self.bounds
        last = equation.steps[-1]
        assert isinstance(last, Step)
        formula = last.formula
        if least < low:
            formula = call("max", formula, low)
        if greatest > high:
            formula = call("min", formula, high)
        return replace(equation, steps=(*equation.steps[:-1], replace(last, formula=formula)))

    def obstacle(self, equation: Equation, searched: Equation) -> Obstacle | None:
        """Return the first requirement that the equation is not proved to meet. `searched` is its searched part."""
        # No factor can change whether a given form is finite and positive, so only the factor is checked for that.
        report = check(searched if self.frame.known else equation, SEARCH_BOXES)
        if report.defined.status != "proved":
            return Obstacle("finite")
        if self.frame.outer.is_positive and report.positive.status != "proved":
            return Obstacle("positive")
        for each in self.required:
            if each not in equation.inputs:
                return Obstacle(f'dependent on "{each.header}"', is_asked_for=True)
        held = {each: (sign,) for each, sign in self.directions.items() if sign}
        for each in self._unsteady(equation, searched, held)[:1]:
            return Obstacle(f'{WORDS[held[each][0]]} in "{each.header}"', is_asked_for=each in self.trends)
        return None

    def reversals(self, equation: Equation, searched: Equation) -> list[Variable]:
        """List the inputs that should have a monotonic trend, in either direction, and are not proved to."""
        either_way = {each: (1, -1) for each, sign in self.directions.items() if not sign}
        return self._unsteady(equation, searched, either_way)

    def _unsteady(
        self, equation: Equation, searched: Equation, allowed: Mapping[Variable, Sequence[int]]
    ) -> list[Variable]:
        """List the inputs for which no allowed direction is proved."""
        in_doubt = {
            each: signs for each, signs in allowed.items() if not self._keeps_the_forms_trend(searched, each, signs)
        }
        return non_monotonic_inputs(equation, in_doubt)

    def _keeps_the_forms_trend(self, factor: Equation, variable: Variable, signs: Sequence[int]) -> bool:
        """Return whether the factor keeps the given form's trend with this input.

        The form is already proved to have each default trend. A factor with the same trend, or with none, keeps it. The
        proof for their product may be too long, even where the factor is a constant.
        """
        if not self.frame.known or self.frame.groups is not None or variable in self.trends:
            return False
        if followers(self.frame.outer.variables, variable).moving:
            return False
        return variable not in factor.inputs or (
            len(signs) == 1 and not non_monotonic_inputs(factor, {variable: signs})
        )


def read_constraints(
    frame: Frame,
    monotonic_cst: Any,
    required: Sequence[str] | None,
    bounds: Any,
    optional: Sequence[str] | None = None,
    free: Sequence[str] | None = None,
    is_steady: bool = False,
) -> Constraints:
    """Check the estimator's settings against the tests, and return them as constraints."""
    tests = frame.outer
    trends = read_trends(tests.variables, monotonic_cst)
    return Constraints(
        frame,
        trends,
        _read_required(tests, required),
        _read_bounds(tests.y, bounds),
        _read_optional(tests, optional),
        _read_free(tests, free, trends),
        is_steady,
    )


def _numeric_inputs(tests: Sample, names: Sequence[str] | None, sort: str) -> list[Variable]:
    try:
        return [find_numeric(tests.variables, str(name)) for name in (() if names is None else names)]
    except InputError as error:
        raise InputError(f"{sort} input must be a numeric one. {error}") from None


def _read_free(tests: Sample, free: Sequence[str] | None, trends: Mapping[Variable, int]) -> list[Variable]:
    found = _numeric_inputs(tests, free, "A free")
    for each in found:
        if each in trends:
            raise InputError(f'The result cannot be both free and {WORDS[trends[each]]} in "{each.header}".')
    return found


def _read_required(tests: Sample, required: Sequence[str] | None) -> list[Variable]:
    known = {each.symbol: each for each in tests.variables} | {each.header: each for each in tests.variables}
    names = [] if required is None else [str(name) for name in required]
    for name in names:
        if name not in known:
            headers = quoted(each.header for each in tests.variables)
            raise InputError(f'There is no input "{name}" to require.{suggestion(name, known)} They are {headers}.')
        if known[name] not in (*tests.numeric, *tests.categories):
            raise InputError(f'"{name}" cannot be required: it has the same value in every test.')
    return [known[name] for name in names]


def _read_optional(tests: Sample, optional: Sequence[str] | None) -> list[Variable]:
    found = _numeric_inputs(tests, optional, "An optional")
    if negative := [each.header for each in found if each.range[0] < 0]:
        raise InputError(f"{quoted(negative)} cannot be optional: an amount of something is never negative.")
    return found


def _read_bounds(y: np.ndarray, bounds: Any) -> tuple[float, float]:
    if bounds is None:
        return _UNBOUNDED
    if [end is None or isinstance(end, Real) for end in bounds] != [True, True]:
        raise InputError(f"bounds needs a least and a greatest value, either of which may be None; got {bounds!r}.")
    least, greatest = bounds
    low = -math.inf if least is None else float(least)
    high = math.inf if greatest is None else float(greatest)
    if not low < high:
        raise InputError(f"The bounds contradict each other: the least, {low:g}, is not below the greatest, {high:g}.")
    outside = int(((y < low) | (y > high)).sum())
    if outside > len(y) / 2:
        raise InputError(
            f"The bounds do not fit the tests: {outside} of the {len(y)} tests lie outside them. Check their unit."
        )
    return low, high
