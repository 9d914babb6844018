"""The uncertainty of an equation's constants, and the studies that they depend on, given the equation's form.

The constants are refitted to resampled studies to first order, so a thousand resamples cost less than one fit.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats

from symfrp.algebra.expression import Call, Expr, Name, Number, call, names_in
from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Lookup, Step
from symfrp.fitting.constants import Constant, distinct, is_exact, rewritten, with_values
from symfrp.fitting.effects import StudyEffects
from symfrp.fitting.products import Path
from symfrp.fitting.sample import Sample

_RESAMPLES = 2000
_CONFIDENCE = 0.95
_FEWEST_STUDIES = 3
_MOST_PARTS = 500
"""If there are more studies than this, they are resampled several at a time."""
_NUDGE = 0.01
"""The finite-difference step, which is large enough to move a cap past a few tests."""
_STIFFNESS = 1e-9
"""A small ridge term, which keeps a constant unchanged in a resample that has no information on it."""
_WIDEST = np.log(1000)
"""An interval of more than this factor either way shows only that the tests do not determine the constant."""
_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3}


class Uncertainty(NamedTuple):
    """The results of resampling the studies."""

    intervals: pd.DataFrame
    """One row per constant: its step, what it is, its value, and the ends of its 95% interval, or NaN for none.

    The index is the constant's position among those requested. A constant whose effect cannot be separated from that
    of the others has no row.
    """
    shifts: np.ndarray | None
    """For each block of the sample: the root mean square change in the predictions when the block is left out."""


class Root(NamedTuple):
    """An exponent that is written as a root or a fraction."""

    step: int
    path: Path
    base: Expr
    exponent: float


class Direction(NamedTuple):
    """One direction in which the equation can change: a constant or an exponent, with its gradient."""

    step: int
    name: str
    value: float
    is_relative: bool
    """Whether a unit step multiplies the value by e, so that it keeps its sign."""
    gradient: np.ndarray


def resample_studies(
    equation: Equation,
    sample: Sample,
    effects: StudyEffects,
    constants: Sequence[Constant],
    roots: Sequence[Root] = (),
    seed: int = 0,
) -> Uncertainty:
    """Estimate the constants' intervals, and each study's influence, by resampling the studies.

    The equation is in the sample's symbols. The exponents of the `roots` are also allowed to vary.
    """
    with np.errstate(all="ignore"):
        fitted = _predicted(equation, sample, equation.steps)
        directions = [_moving(equation, sample, each) for each in constants]
        directions += [_moving_root(equation, sample, each) for each in roots]
        usable = [each.gradient if np.isfinite(each.gradient + fitted).all() else 0 * sample.y for each in directions]
    gradients = np.array(usable).reshape(-1, len(sample)).T
    kept = distinct(gradients)
    directions, gradients = [directions[place] for place in kept], gradients[:, kept]
    ends, shifts = np.full((2, len(kept)), np.nan), None

    parts = sample.blocks % _MOST_PARTS
    if kept and parts.max() + 1 >= _FEWEST_STUDIES and len(kept) < len(sample):
        sizes = np.linalg.norm(gradients, axis=0)
        misses = (np.log(sample.y) if sample.is_positive else sample.y) - fitted
        studies = _Studies(effects.whiten(gradients / sizes), effects.whiten(misses), parts)
        ends = studies.interval(np.random.default_rng(seed)) / sizes
        if sample.blocks.max() < _MOST_PARTS:
            moves = (gradients / sizes) @ (studies.without_each() - studies.whole).T
            shifts = np.sqrt((moves**2).mean(axis=0))
    rows = [
        (each.step, equation.steps[each.step].symbol, each.name, each.value, *_as_values(each, own))
        for each, own in zip(directions, ends.T, strict=True)
    ]
    table = pd.DataFrame(rows, index=kept, columns=["order", "step", "constant", "value", "from", "to"])
    return Uncertainty(table.sort_values("order", kind="stable").drop(columns="order"), shifts)


def constant_gradients(equation: Equation, tests: pd.DataFrame, constants: Sequence[Constant]) -> list[Direction]:
    """Return the gradient of ln(prediction) for each constant, at each row of a table that has the equation's inputs."""
    known, ones = equation.evaluate(tests, pool_unseen=True), np.ones(len(tests))
    values = {each.symbol: known[each.symbol] for each in equation.inputs}
    sample = Sample(tuple(equation.inputs), equation.result, values, ones, ones, None)
    with np.errstate(all="ignore"):
        directions = [_moving(equation, sample, each) for each in constants]
    return [each._replace(gradient=np.nan_to_num(each.gradient, posinf=0.0, neginf=0.0)) for each in directions]


class _Studies:
    """The normal equations, stored separately for each study, so that any weighting of the studies is one small solve."""

    def __init__(self, gradients: np.ndarray, misses: np.ndarray, parts: np.ndarray) -> None:
        members = sparse.csr_array((np.ones(len(parts)), (parts, np.arange(len(parts)))))
        self.grams = np.stack([members @ (gradients * column[:, None]) for column in gradients.T], axis=1)
        self.pulls = members @ (gradients * misses[:, None])
        self.count = len(self.pulls)
        self.whole = self._solved(np.ones((1, self.count)))[0]

    def _solved(self, weights: np.ndarray) -> np.ndarray:
        grams = np.tensordot(weights, self.grams, axes=1) + _STIFFNESS * np.eye(self.pulls.shape[1])
        return np.linalg.solve(grams, (weights @ self.pulls)[:, :, None])[:, :, 0]

    def without_each(self) -> np.ndarray:
        return self._solved(1 - np.eye(self.count))

    def interval(self, rng: np.random.Generator) -> np.ndarray:
        """Return the percentiles of the resamples.

        They are widened from the normal to Student's t, for the number of studies that inform each constant.
        """
        draws = rng.multinomial(self.count, np.full(self.count, 1 / self.count), _RESAMPLES)
        tail = (1 + _CONFIDENCE) / 2
        reach = np.quantile(self._solved(draws) - self.whole, [1 - tail, tail], axis=0)
        inverse = np.linalg.inv(self.grams.sum(axis=0) + _STIFFNESS * np.eye(len(self.whole)))
        variances = np.einsum("ij,sjk,ki->si", inverse, self.grams, inverse)
        effective = np.maximum(variances.sum(axis=0) ** 2 / (variances**2).sum(axis=0), 2)
        widening = stats.t.ppf(tail, effective - 1) / stats.norm.ppf(tail) * np.sqrt(self.count / (self.count - 1))
        bearing = (np.diagonal(self.grams, axis1=1, axis2=2) > _STIFFNESS).sum(axis=0)
        return np.where(bearing >= _FEWEST_STUDIES, self.whole + widening * reach, np.nan)


def _predicted(equation: Equation, sample: Sample, steps: Sequence[Step | Lookup]) -> np.ndarray:
    values = replace(equation, steps=tuple(steps)).run_steps(sample.values, len(sample))[equation.result.symbol]
    return np.log(values) if sample.is_positive else values


def _moving(equation: Equation, sample: Sample, constant: Constant) -> Direction:
    step, value = equation.steps[constant.step], constant.value
    is_relative = sample.is_positive and constant.role != "exponent" and _keeps_its_sign(equation, constant)
    nudge = _NUDGE if is_relative else _NUDGE * (abs(value) or 1.0)
    trials = [value * np.exp(each) if is_relative else value + each for each in (nudge, -nudge)]
    above, below = (_predicted(equation, sample, with_values(equation.steps, {constant: each})) for each in trials)
    name = step.table[constant.path[0]][0] if isinstance(step, Lookup) else constant.role
    return Direction(constant.step, name, value, is_relative, (above - below) / (2 * nudge))


def _keeps_its_sign(equation: Equation, constant: Constant) -> bool:
    """Return whether the constant must keep its sign.

    A factor, a reference value or a cap must. A rate inside exp, or the weight of a term, may be zero or reversed.
    """
    step = equation.steps[constant.step]
    if isinstance(step, Lookup):
        return all(value > 0 for _, value in step.table) and step.pooled != 0
    if isinstance(step.formula, Number):  # a constant with a name has the role of the places that use it
        formulas = [each.formula for each in equation.steps if isinstance(each, Step)]
        return not any(_is_weight(each, path) for each in formulas for path in _paths_to(Name(step.symbol), each, ()))
    return not _is_weight(step.formula, constant.path)


def _is_weight(node: Expr, path: Path) -> bool:
    is_weight = False
    for place in path:
        assert isinstance(node, Call)
        is_scale = node.operator in ("min", "max") or (node.operator, place) == ("div", 1)
        is_exponent = (node.operator, place) == ("pow", 1)
        is_weight = not is_scale and (is_weight or is_exponent or node.operator in ("exp", "add", "sub"))
        node = node.args[place]
    return is_weight


def _paths_to(wanted: Expr, node: Expr, path: Path) -> Iterator[Path]:
    if node == wanted:
        yield path
    for place, operand in enumerate(node.args if isinstance(node, Call) else ()):
        yield from _paths_to(wanted, operand, (*path, place))


def roots_in(steps: Sequence[Step | Lookup], skipped: Collection[str] = ()) -> list[Root]:
    """List the roots and fractional powers, except those of the `skipped` steps."""
    return [
        Root(index, *found)
        for index, step in enumerate(steps)
        if isinstance(step, Step) and step.symbol not in skipped
        for found in _roots(step.formula, ())
    ]


def _moving_root(equation: Equation, sample: Sample, root: Root) -> Direction:
    """Vary a root's exponent about the typical value of its base, so that the other constants keep their meaning."""
    values = equation.run_steps(sample.values, len(sample))
    about = call("div", root.base, float(np.exp(np.log(evaluate(root.base, values)).mean())))
    above, below = (
        _predicted(equation, sample, _turned(equation.steps, root.step, root.path, call("pow", about, each)))
        for each in (_NUDGE, -_NUDGE)
    )
    return Direction(root.step, "exponent", root.exponent, False, (above - below) / (2 * _NUDGE))


def _turned(steps: Sequence[Step | Lookup], index: int, path: Path, factor: Expr) -> list[Step | Lookup]:
    step = steps[index]
    assert isinstance(step, Step)
    formula = rewritten(step.formula, path, lambda power: call("mul", power, factor))
    return [*steps[:index], replace(step, formula=formula), *steps[index + 1 :]]


def _roots(formula: Expr, path: Path) -> Iterator[tuple[Path, Expr, float]]:
    match formula:
        case Call("sqrt" | "cbrt" as operator, (base,)) if names_in(base):
            yield path, base, _ROOTS[operator]
        case Call("pow", (base, exponent)) if is_exact(exponent) and not isinstance(exponent, Number):
            yield path, base, float(evaluate(exponent, {}))
    for place, operand in enumerate(formula.args if isinstance(formula, Call) else ()):
        yield from _roots(operand, (*path, place))


def _as_values(direction: Direction, ends: np.ndarray) -> np.ndarray:
    if not direction.is_relative:
        return direction.value + ends
    return np.sort(direction.value * np.exp(ends)) if np.abs(ends).max() < _WIDEST else np.full(2, np.nan)
