"""Boxes of inputs: an equation's bounds over a box, and how a box is split and sampled."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from symfrp.algebra.enclosure import Enclosure, assuming, enclose
from symfrp.algebra.expression import Expr
from symfrp.algebra.intervals import Interval
from symfrp.algebra.operators import evaluate
from symfrp.equation.model import Equation
from symfrp.equation.parts import Lookup

Box = dict[str, Interval]
"""Bounds for each input's symbol. A category's bounds are its first and last level, by number."""

Points = dict[str, np.ndarray]
Found = TypeVar("Found")

_MOST_REMEMBERED = 50_000


class Region:
    """An equation's valid range and scope."""

    def __init__(self, equation: Equation) -> None:
        self.equation = equation
        self.levels = {each.symbol: np.array(each.levels, dtype=object) for each in equation.inputs if each.levels}
        self.whole: Box = {
            each.symbol: (0.0, len(each.levels) - 1.0) if each.levels else each.range for each in equation.inputs
        }
        self._known: dict[Hashable, Any] = {}

    def enclose_result(self, box: Box) -> Enclosure | None:
        """Return the enclosure of the result over the box; None when the box lies wholly outside the scope."""
        known = self.enclose_steps(box)
        for condition in self.equation.scope:
            if enclose(condition, known) == (0.0, 0.0) or (narrowed := assuming(condition, True, known)) is None:
                return None
            if narrowed != known:
                known = self._enclose_steps(narrowed)
        return known[self.equation.result.symbol]

    def enclose_steps(self, box: Box) -> dict[str, Enclosure]:
        """Return bounds on every input, parameter and step over the box, ignoring the scope."""
        return self._enclose_steps({**box, **{each.symbol: (each.value,) * 2 for each in self.equation.parameters}})

    def _enclose_steps(self, known: dict[str, Enclosure]) -> dict[str, Enclosure]:
        for step in self.equation.steps:
            if isinstance(step, Lookup):
                span, table = known[step.by], dict(step.table)
                assert isinstance(span, tuple)
                first, last = map(int, span)
                values = [table[level] for level in self.levels[step.by][first : last + 1]]
                known[step.symbol] = min(values), max(values)
            else:
                bounds = (step.symbol, *map(known.get, step.uses))
                known[step.symbol] = self.remembered(bounds, enclose, step.formula, known)
        return known

    def remembered(self, key: Hashable, compute: Callable[..., Found], *arguments: Any) -> Found:
        """Call `compute`, unless its result for this key is known. The key must hold all that the result depends on.

        The boxes of a proof differ in few inputs, so most steps have the same bounds in many of them.
        """
        if (found := self._known.get(key)) is None:
            if len(self._known) >= _MOST_REMEMBERED:
                self._known.clear()
            found = self._known[key] = compute(*arguments)
        return found

    def inputs_behind(self, names: Iterable[str]) -> list[str]:
        """Return the inputs on which the named steps or inputs depend."""
        needed = set(names)
        for step in reversed(self.equation.steps):
            if step.symbol in needed:
                needed.update(step.uses)
        return [symbol for symbol in self.whole if symbol in needed]

    def split(self, box: Box, symbols: Iterable[str]) -> tuple[Box, Box] | None:
        """Halve the box across the input in `symbols` that is widest for its range; None when none can be halved."""
        widths = {
            symbol: (high - low) / (self.whole[symbol][1] - self.whole[symbol][0])
            for symbol in symbols
            for low, high in [box[symbol]]
            if low < (low + high) / 2 < high
        }
        if not widths:
            return None
        symbol = max(widths, key=widths.__getitem__)
        low, high = box[symbol]
        middle = (low + high) / 2
        left, right = (middle // 1, middle // 1 + 1) if symbol in self.levels else (middle, middle)
        return {**box, symbol: (low, left)}, {**box, symbol: (right, high)}

    def sample(self, boxes: Sequence[Box], count: int) -> Points:
        """Return about `count` repeatable points: the boxes' centres first, then their corners, faces and interiors."""
        rng = np.random.default_rng(0)
        total = max(count // len(boxes), 4) * len(boxes)
        points = {}
        for symbol in self.whole:
            low, high = np.array([box[symbol] for box in boxes])[np.arange(total) % len(boxes)].T
            share = np.where(rng.random(total) < 0.5, rng.random(total), rng.integers(0, 3, total) / 2)
            share[: len(boxes)] = 0.5
            values = np.clip(low * (1 - share) + high * share, low, high)
            points[symbol] = np.round(values) if symbol in self.levels else values
        return points

    def values_at(self, points: Points, expr: Expr) -> tuple[np.ndarray, np.ndarray]:
        """Return a formula's values at the points, and which of the points are in scope."""
        count = max((len(column) for column in points.values()), default=1)
        named = {symbol: levels[points[symbol].astype(int)] for symbol, levels in self.levels.items()}
        values = self.equation.run_steps({**points, **named}, count)
        in_scope = np.ones(count, dtype=bool)
        for condition in self.equation.scope:
            in_scope &= evaluate(condition, values) == 1
        return np.broadcast_to(evaluate(expr, values), count), in_scope

    def named(self, point: dict[str, float]) -> dict[str, float | str]:
        """Return a point with the user's headers and level names."""
        return {
            each.header: each.levels[int(point[each.symbol])] if each.levels else point[each.symbol]
            for each in self.equation.inputs
        }
