"""What the user requires of the whole equation. The search is steered by probe points; only a proof admits an equation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from symfrp.algebra.expression import call
from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Step, Variable, check
from symfrp.equation.boxes import Region
from symfrp.equation.defined import followers
from symfrp.equation.trends import WORDS, find_numeric, prove_trend
from symfrp.errors import InputError, quoted, suggestion
from symfrp.fitting.frames import Frame

_LINES, _POINTS_A_LINE = 3, 10
_PROOF_BOXES = 200


class Probes(NamedTuple):
    """Lines through the valid range, each along one constrained input."""

    values: Mapping[str, np.ndarray]
    form: np.ndarray
    signs: np.ndarray
    """The way the result must move from the point before; 0 at the start of a line."""


@dataclass(frozen=True)
class Constraints:
    frame: Frame
    trends: Mapping[Variable, int]
    required: Sequence[Variable]
    bounds: tuple[float, float]

    @cached_property
    def probes(self) -> Probes:
        sample, rng = self.frame.outer, np.random.default_rng(0)
        count = len(self.trends) * _LINES * _POINTS_A_LINE
        values = {}
        for each in sample.variables:
            own = np.unique(sample.values[each.symbol])
            # Each constrained input gets a line with the others low, one with them high, and one with them mixed.
            picks = [(0, -1, rng.integers(len(own)))[line % _LINES] for line in range(count // _POINTS_A_LINE)]
            values[each.symbol] = np.repeat(own[np.array(picks, dtype=int)], _POINTS_A_LINE)
        signs = np.repeat(np.array(list(self.trends.values()), dtype=float), _LINES * _POINTS_A_LINE)
        for line in range(count // _POINTS_A_LINE):
            moved, points = list(self.trends)[line // _LINES], slice(line * _POINTS_A_LINE, (line + 1) * _POINTS_A_LINE)
            along = np.quantile(np.unique(sample.values[moved.symbol]), np.linspace(0, 1, _POINTS_A_LINE))
            values[moved.symbol][points], signs[points.start] = along, 0.0
            self._move_followers(moved, values, points, share=(line % _LINES + 1) / (_LINES + 1))
        return Probes(*self.frame.transform(values, count), signs)

    def _move_followers(self, moved: Variable, values: dict[str, np.ndarray], points: slice, share: float) -> None:
        """Along a line, inputs defined from the moved one move too. Their other columns stay at this share of their range."""
        others = followers(self.frame.outer.variables, moved)
        known: dict[str, Any] = {symbol: column[points] for symbol, column in values.items()}
        known |= {each.symbol: each.range[0] + share * (each.range[1] - each.range[0]) for each in others.held}
        for step in others.steps:
            found = evaluate(step.formula, known)
            known[step.symbol] = values[step.symbol][points] = np.where(np.isnan(found), known[step.symbol], found)

    @cached_property
    def must_search(self) -> list[str]:
        """The symbols that the searched part must use."""
        supplied = self.frame.form.inputs if self.frame.known else ()
        return [each.symbol for each in self.required if each not in supplied]

    def capped(self, equation: Equation) -> Equation:
        """Bounds are met as a code meets them, by a cap, unless the equation provably needs none."""
        if self.bounds == (-math.inf, math.inf):
            return equation
        region, last = Region(equation), equation.steps[-1]
        reach, (low, high) = region.enclose_result(region.whole), self.bounds
        assert isinstance(last, Step)
        formula, (least, greatest) = last.formula, reach if isinstance(reach, tuple) else (-math.inf, math.inf)
        formula = call("max", formula, low) if least < low else formula
        formula = call("min", formula, high) if greatest > high else formula
        return replace(equation, steps=(*equation.steps[:-1], replace(last, formula=formula)))

    def obstacle(self, equation: Equation) -> str | None:
        """The first requirement that the equation is not proved to meet."""
        report = check(equation, _PROOF_BOXES)
        if report.defined.status != "proved":
            return "finite"
        if self.frame.outer.is_positive and report.positive.status != "proved":
            return "positive"
        for each in self.required:
            if each not in equation.inputs:
                return f'dependent on "{each.header}"'
        for each, sign in self.trends.items():
            if prove_trend(equation, each, sign, _PROOF_BOXES).verdict.status != "proved":
                return f'{WORDS[sign]} in "{each.header}"'
        return None


def read_constraints(frame: Frame, monotonic_cst: Any, required: Sequence[str] | None, bounds: Any) -> Constraints:
    """The estimator's settings, checked against the tests."""
    variables, y = frame.outer.variables, frame.outer.y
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

    known = {**{each.symbol: each for each in variables}, **{each.header: each for each in variables}}
    required = [] if required is None else [str(name) for name in required]
    for name in required:
        if name not in known:
            raise InputError(
                f'There is no input "{name}" to require.{suggestion(name, known)} They are {quoted(v.header for v in variables)}.'
            )
        if known[name] not in (*frame.outer.numeric, *frame.outer.categories):
            raise InputError(f'"{name}" cannot be required: it has the same value in every test.')

    if bounds is not None and [end is None or isinstance(end, Real) for end in bounds] != [True, True]:
        raise InputError(f"bounds needs a least and a greatest value, either of which may be None; got {bounds!r}.")
    low, high = (
        float(default if end is None else end)
        for end, default in zip((None, None) if bounds is None else bounds, (-math.inf, math.inf), strict=True)
    )
    if not low < high:
        raise InputError(f"The bounds contradict each other: the least, {low:g}, is not below the greatest, {high:g}.")
    if (outside := int(((y < low) | (y > high)).sum())) > len(y) / 2:
        raise InputError(
            f"The bounds are in the way: {outside} of the {len(y)} tests lie outside them. Check their unit."
        )
    return Constraints(frame, trends, [known[name] for name in required], (low, high))
