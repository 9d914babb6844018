"""The constants of a chosen rule base, solved under the stated trends and then rounded as far as the tests allow."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, pairwise

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from symfrp.anfis.readable.problem import CONSTANT, Choice, Problem
from symfrp.anfis.readable.rules import Law, ReadableRules
from symfrp.anfis.readable.switches import Condition, roundings
from symfrp.fitting.sample import Sample

_ROUNDING_LOSS = 0.15
"""The deviance that may be added by rounding one constant, or by leaving it out."""
_TREND_POINTS = 1500
_TREND_MARGIN = 0.02
"""The least change in ln y over one standard deviation of an input. A proof needs some margin."""
_NUDGE = 1e-5

Refit = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""A function that returns the rules' coefficients from whitened columns, the shared law's residuals and the ridges."""


class _Solver:
    """Least squares with ridges, in which some coefficients are fixed and the slopes are bounded."""

    def __init__(self, columns: np.ndarray, target: np.ndarray, ridges: np.ndarray, count: float) -> None:
        self._sizes = np.linalg.norm(columns, axis=0) + np.sqrt(ridges) + 1e-300
        stacked = np.vstack([columns / self._sizes, np.diag(np.sqrt(ridges) / self._sizes + 1e-9)])
        rotation, self._root = np.linalg.qr(stacked)
        self._target = rotation[: len(target)].T @ target
        misses = np.append(target, np.zeros(len(ridges))) - rotation @ self._target
        self._variance = max(float(misses @ misses), 1e-16 * float(target @ target), 1e-300) / count
        self.slopes, self.least = np.empty((0, len(ridges))), np.empty(0)
        self.fixed: dict[int, float] = {}

    def solve(self, also_fixed: Mapping[int, float] = {}) -> tuple[np.ndarray, float]:
        """Return the coefficients and their deviance, which is infinite if the bounds cannot be met."""
        fixed = {**self.fixed, **also_fixed}
        values = np.zeros(len(self._sizes))
        values[list(fixed)] = list(fixed.values())
        free = [each for each in range(len(values)) if each not in fixed]
        if free:
            rotation, root = np.linalg.qr(self._root[:, free])
            inverse = solve_triangular(root, np.eye(len(free))) / self._sizes[free, None]
            values[free] = inverse @ (rotation.T @ (self._target - self._root @ (values * self._sizes)))
            values[free] += inverse @ _shortest_move(self.slopes[:, free] @ inverse, self.least - self.slopes @ values)
        misses = self._root @ (values * self._sizes) - self._target
        is_kept = bool((self.slopes @ values >= self.least - 1e-7).all())
        return values, float(misses @ misses) / self._variance if is_kept else math.inf

    def fix_first(self, offers: Iterable[Mapping[int, float]]) -> bool:
        """Hold fixed the first of these values that adds little deviance. Return whether there was one."""
        most = self.solve()[1] + _ROUNDING_LOSS
        taken = next((each for each in offers if self.solve(each)[1] <= most), None)
        self.fixed |= taken or {}
        return taken is not None


def _shortest_move(slopes: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Return the shortest x with slopes @ x >= least, by Lawson and Hanson's method, or zeros if there is none."""
    nothing = np.zeros(slopes.shape[1])
    if not (least > 1e-9).any():
        return nothing
    scale = np.linalg.norm(slopes, axis=1).max() or 1.0
    system, goal = np.vstack([slopes.T / scale, least / least.max()]), np.append(nothing, 1.0)
    misses = system @ nnls(system, goal, maxiter=50 * len(least))[0] - goal
    return -misses[:-1] / misses[-1] * least.max() / scale if abs(misses[-1]) > 1e-12 else nothing


def solved_rules(
    sample: Sample, problem: Problem, choice: Choice, is_logged: bool, trends: Mapping[int, int], refit: Refit | None
) -> ReadableRules:
    """Solve and round every constant. `trends` maps an input's position to the direction that the result must keep."""
    n_inputs, n_shared = len(problem.axes), len(problem.shared_priors)
    columns = problem.effects.whiten(_columns(problem, choice, problem.scaled, problem.levels).T)
    ridges = problem.variance / np.append(problem.shared_priors, problem.term_priors(choice.terms)) ** 2
    mean = float(problem.target.mean())
    target = problem.effects.whiten(problem.target - mean)
    solver = _Solver(columns, target, ridges, problem.effects.count)
    if refit is not None and choice.terms:
        left = target - columns[:, :n_shared] @ solver.solve()[0][:n_shared]
        moved = refit(columns[:, n_shared:], left, ridges[n_shared:]) - solver.solve()[0][n_shared:]
        solver = _Solver(columns, target + columns[:, n_shared:] @ moved, ridges, problem.effects.count)
    solver.slopes, solver.least = _trend_bounds(problem, choice, trends)

    def as_factor(value: float) -> Iterable[float]:
        return (math.log(each) for each in roundings(math.exp(value)) if each > 0) if is_logged else roundings(value)

    def round_each(places: Iterable[int], rounded: Callable[[float], Iterable[float]]) -> None:
        for place in (each for each in places if each not in solver.fixed):
            value = float(solver.solve()[0][place])
            solver.fix_first({place: each} for each in chain(rounded(value), [value]))

    inputs, terms = range(1, n_inputs + 1), dict(enumerate(choice.terms, start=n_shared))
    ends = np.cumsum([n_inputs + 1, *(len(each.levels) for each in sample.categories)])
    tables = [range(start, end) for start, end in pairwise(ends)]
    absent = [dict.fromkeys(each, 0.0) for each in (*([one] for one in (*inputs, *terms)), *tables)]
    while absent and solver.fix_first([weakest := min(absent, key=lambda each: solver.solve(each)[1])]):
        absent.remove(weakest)
    round_each([*inputs, *(place for place, each in terms.items() if each.input != CONSTANT)], roundings)
    round_each([*chain(*tables), *terms], as_factor)

    # The equation's constant is for inputs at their origins, and the solver's is for typical inputs.
    values = solver.solve()[0]
    shift = mean - float(values[1 : n_inputs + 1] @ (problem.centres - [each.origin for each in problem.axes]))
    offers = [*as_factor(values[0] + shift), values[0] + shift]
    solver.fix_first({0: each - shift} for each in offers)
    values = solver.solve()[0]

    def printed(value: float) -> float:
        return float(f"{math.exp(value) if is_logged else value:.12g}")

    factors: dict[Condition, Law] = {}
    for place, term in ((place, each) for place, each in terms.items() if values[place]):
        law = factors.setdefault(term.condition, Law(printed(0.0), {}))
        if term.input == CONSTANT:
            factors[term.condition] = law._replace(constant=printed(values[place]))
        else:
            law.exponents[term.input] = float(values[place])
    used = [place for place in range(len(choice.switches)) if any(each[place] for each in factors)]
    return ReadableRules(
        axes=problem.axes,
        result=sample.result,
        is_logged=is_logged,
        shared=Law(printed(values[0] + shift), {each - 1: float(values[each]) for each in inputs if values[each]}),
        categories=[
            (category, [printed(values[each]) for each in table])
            for category, table in zip(sample.categories, tables, strict=True)
            if values[table].any()
        ],
        switches=tuple(choice.switches[place] for place in used),
        factors={tuple(each[place] for place in used): factors[each] for each in sorted(factors, key=_as_read)},
    )


def _as_read(condition: Condition) -> tuple[int, list[bool], Condition]:
    """Return a sort key that puts conditions on one switch first, in the order of the switches."""
    return sum(map(abs, condition)), [not side for side in condition], condition


def _columns(problem: Problem, choice: Choice, scaled: np.ndarray, levels: np.ndarray) -> np.ndarray:
    terms = problem.term_columns(choice.switches, choice.terms, scaled)
    return np.vstack([problem.shared_columns(scaled, levels), terms])


def _trend_bounds(problem: Problem, choice: Choice, trends: Mapping[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return each coefficient's part in each stated slope, at points across the range, and the least slopes allowed."""
    switched, rng = {each.input for each in choice.switches}, np.random.default_rng(0)
    # A slope is linear in an input that is not switched, so it is least at an end.
    shares = rng.integers(2, size=(len(problem.axes), _TREND_POINTS)).astype(float)
    shares[list(switched)] = rng.uniform(-0.1, 1.1, (len(switched), _TREND_POINTS)).clip(0, 1)
    low, high = np.array([axis.scaled(np.array(axis.variable.range)) for axis in problem.axes]).T[:, :, None]
    points, levels = low + shares * (high - low), np.zeros((len(problem.levels), _TREND_POINTS))
    here = _columns(problem, choice, points, levels)
    slopes, least = [np.empty((0, len(here)))], [np.empty(0)]
    for number, direction in trends.items():
        moved = points + _NUDGE * problem.spreads[number] * (np.arange(len(points)) == number)[:, None]
        own = direction * (_columns(problem, choice, moved, levels) - here).T / _NUDGE / problem.unit
        is_in_a_rule = number in switched or any(each.input == number for each in choice.terms)
        slopes.append(own if is_in_a_rule else own[:1])
        least.append(np.full(len(slopes[-1]), _TREND_MARGIN * is_in_a_rule))
    return np.vstack(slopes), np.concatenate(least)
