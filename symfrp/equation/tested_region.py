"""Where an equation's tests lie inside its valid range: balls of one radius, about centres on a coarse grid."""

import base64
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from symfrp.algebra.expression import Expr, Name, call, rescaled
from symfrp.algebra.operators import evaluate
from symfrp.equation.parts import Variable
from symfrp.units import SAME, Conversion

GRID = 20
"""The number of steps from an input's least tested value to its greatest. Every distance is in these steps."""
MOST_CENTRES = 200
"""The most centres for the tests of a fit. The tests of a calibration may add the same number again."""

_MOST_AXES = 20
"""The most axes. More would not fit in the workbook's range-check cell. Omitting an axis only brings a point nearer."""
_LEAST_SPACING = GRID / 4
"""The least spacing: half the gap between the levels of an input that was tested at three levels.

Interpolating over that distance does not justify a flag.
"""
_NEAR_SHARE = 0.9
"""The share of the tests that lie within the spacing of another study."""
_OWN_SHARE = 0.1
"""Where no studies are named, the nearest tests, up to this share of all, are treated as a test's own study."""
_MOST_COMPARED = 1000
"""The spacing is measured on at most this many tests."""
_ROWS_AT_ONCE = 1000


class Axis(BaseModel):
    """One input, on a logarithmic scale from 0 at its least tested value to `GRID` at its greatest."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    header: str
    unit: str = ""
    least: FiniteFloat
    greatest: FiniteFloat
    shift: FiniteFloat = 0.0
    """The number added before the logarithm is taken, for an input that reaches zero."""

    @model_validator(mode="after")
    def _require_a_scale(self) -> Self:
        if not 0 < self.least + self.shift < self.greatest + self.shift:
            raise ValueError("the ends do not make a logarithmic scale")
        return self

    @classmethod
    def spanning(cls, variable: Variable, column: np.ndarray) -> Self:
        """Create the axis for a column that varies. If it reaches zero, the scale is about linear up to its median."""
        least, greatest = float(column.min()), float(column.max())
        shift = 0.0 if least > 0 else float(f"{np.median(column[column > least] - least):.2g}") - least
        return cls(header=variable.header, unit=variable.unit, least=least, greatest=greatest, shift=shift)

    def position(self, symbol: str, change: Conversion = SAME) -> Expr:
        """Return the formula for a symbol's position on this axis. `change` converts its unit to that of the axis."""
        start, end = self.least + self.shift, self.greatest + self.shift
        relative = rescaled(Name(symbol), change.factor / start, (change.offset + self.shift) / start)
        return call("mul", GRID / math.log(end / start), call("ln", relative))


class TestedRegion(BaseModel):
    """The region that the tests cover. It holds no result, and no input more precisely than a step of the grid."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    axes: Annotated[dict[str, Axis], Field(min_length=1)]
    """The axes, by the symbol that the input had in the fit."""
    spacing: Annotated[FiniteFloat, Field(gt=0)]
    """The usual limit on the distance from a test to the tests of every other study."""
    radius: Annotated[FiniteFloat, Field(gt=0)]
    """The spacing, plus the farthest that any test lies from a centre. Beyond it, no test is within the spacing."""
    centres: str
    """The centres in base 64: for each centre, a byte for each axis, in alphabetical order of the symbols."""

    @model_validator(mode="after")
    def _require_whole(self) -> Self:
        if not 0 < len(self.points()) <= 2 * MOST_CENTRES:
            raise ValueError("there are no centres, or too many")
        if self.points().max() > GRID or self.radius < self.spacing:
            raise ValueError("the centres and the radius do not fit the grid")
        return self

    @classmethod
    def record(
        cls, variables: Sequence[Variable], values: Mapping[str, np.ndarray], studies: np.ndarray | None
    ) -> Self | None:
        """Record the region of complete tests; return None if no numeric input varies.

        `values` holds the tests by symbol, and `studies` holds a number for each test's study.
        """
        varying = [each for each in variables if not each.levels and _varies(values[each.symbol])]
        if not varying:
            return None
        axes = {each.symbol: Axis.spanning(each, values[each.symbol]) for each in varying[:_MOST_AXES]}
        tests = np.column_stack([evaluate(axes[symbol].position(symbol), values) for symbol in sorted(axes)])
        centres, reach = _spread_centres(tests)
        spacing = _rounded_up(max(_spacing(tests, studies), _LEAST_SPACING))
        return cls(axes=axes, spacing=spacing, radius=_rounded_up(spacing + reach), centres=_encoded(centres))

    def points(self, symbols: Sequence[str] | None = None) -> np.ndarray:
        """Return the centres: a row for each centre, and a column for each axis, or for each of `symbols`."""
        order = sorted(self.axes)
        steps = np.frombuffer(base64.b64decode(self.centres, validate=True), dtype=np.uint8)
        columns = [order.index(symbol) for symbol in symbols or order]
        return steps.reshape(-1, len(order))[:, columns].astype(float)

    def is_far(self, positions: Mapping[str, np.ndarray]) -> np.ndarray:
        """Mark the rows that lie in no ball, from their positions on some axes. A row with no position is marked."""
        rows = np.column_stack(list(positions.values()))
        return ~(_to_nearest(rows, self.points(list(positions))) <= self.radius)

    def including(self, positions: Mapping[str, np.ndarray]) -> Self:
        """Return the region on these axes alone, enlarged to hold more tests."""
        symbols = sorted(positions)
        tests = np.column_stack([positions[symbol] for symbol in symbols])
        outlying = tests[self.is_far(positions) & np.isfinite(tests).all(axis=1)]
        if not len(outlying):
            return self
        added, reach = _spread_centres(outlying)
        return type(self)(
            axes={symbol: self.axes[symbol] for symbol in symbols},
            spacing=self.spacing,
            radius=max(self.radius, _rounded_up(self.spacing + reach)),
            centres=_encoded(np.vstack([self.points(symbols), added])),
        )


def _varies(column: np.ndarray) -> bool:
    """Return whether a column varies by more than floating-point noise, which would give a meaningless scale."""
    return not math.isclose(column.min(), column.max())


def _spread_centres(tests: np.ndarray) -> tuple[np.ndarray, float]:
    """Return grid points that represent the tests, and the greatest distance from a test to its nearest point."""
    steps = np.ascontiguousarray(np.clip(np.round(tests), 0, GRID), dtype=np.uint8)
    distinct = np.unique(steps.view(f"V{steps.shape[1]}"))  # rows sort far faster as bytes
    occupied = distinct.view(np.uint8).reshape(-1, steps.shape[1]).astype(float)
    centres = occupied if len(occupied) <= MOST_CENTRES else _farthest_first(occupied)
    return centres, float(_to_nearest(tests, centres).max())


def _farthest_first(points: np.ndarray) -> np.ndarray:
    """Choose the centres one by one. Each new centre is the point that is farthest from the earlier centres."""
    squares = (points**2).sum(axis=1)
    chosen, squared_gaps = [0], np.full(len(points), np.inf)
    while len(chosen) < MOST_CENTRES:
        last = chosen[-1]
        squared_gaps = np.minimum(squared_gaps, squares + points @ (-2 * points[last]) + squares[last])
        chosen.append(int(squared_gaps.argmax()))
    return points[sorted(chosen)]


def _spacing(tests: np.ndarray, studies: np.ndarray | None) -> float:
    """Return the distance within which most tests have a test of another study."""
    order = np.lexsort(tests.T)  # so that the order of the rows has no effect
    rows = order[:: math.ceil(len(tests) / _MOST_COMPARED)]
    squares = _squared_distances(tests[rows], tests[rows])
    if studies is None or len(np.unique(studies[rows])) == 1:
        nearest = np.quantile(np.sqrt(squares), _OWN_SHARE, axis=1)
    else:
        nearest = np.sqrt(squares.min(axis=1, where=studies[rows, None] != studies[rows], initial=np.inf))
    return float(np.quantile(nearest, _NEAR_SHARE))


def _to_nearest(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    batches = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
    return np.sqrt(np.concatenate([_squared_distances(batch, centres).min(axis=1) for batch in batches]))


def _squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Compute the squared distances as one matrix product, since a Pareto front needs millions of them."""
    row_squares, other_squares = (rows**2).sum(axis=1), (others**2).sum(axis=1)
    left = np.column_stack([-2 * rows, row_squares, np.ones(len(rows))])
    right = np.column_stack([others, np.ones(len(others)), other_squares])
    with np.errstate(invalid="ignore"):
        squares = left @ right.T
    return np.abs(squares, out=squares)  # a zero may have been rounded to just below


def _rounded_up(distance: float) -> float:
    return math.ceil(distance * 10) / 10


def _encoded(centres: np.ndarray) -> str:
    return base64.b64encode(centres.astype(np.uint8).tobytes()).decode()
