"""The tests as prepared for a readable rule base, and the cost of a set of switches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symfrp.anfis.readable.rules import cells_of
from symfrp.anfis.readable.switches import (
    Axis,
    Condition,
    Switch,
    conditions_of,
    high_grades,
    in_order,
    reference_for,
    weights_of,
)
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.outliers import outlier_weights
from symfrp.fitting.sample import Sample

_LARGE, _SMALL = 1.0, 0.15
"""The expected change in ln y. Large: for one standard deviation of an input. Small: for a level and most terms."""
_TERM_COST, _LARGE_TERM_COST, _SWITCH_COST = 5.0, 12.0, 5.0
"""Costs in deviance (minus twice the log likelihood). A large term is hardly shrunk, so it needs more evidence."""
_ONE_STUDY_DISCOUNT = 0.5
"""This share of the gain in the study that gains most is not counted. With a large term, none of that gain is."""
_MOST_TERMS = 6
_CLEARLY, _LEAST_SHARE, _FEWEST_STUDIES = 0.8, 0.05, 3
"""A condition must have this weight for this share of the tests, from at least this many studies."""
_LEAST_VARIANCE = 1e-18
CONSTANT = -1


class Term(NamedTuple):
    """One part of a rule's factor: a constant, or the power of one input."""

    condition: Condition
    input: int
    """CONSTANT, or the input's position among the numeric inputs."""
    is_large: bool = False


class Choice(NamedTuple):
    """Some switches, with the terms that they switch on."""

    cost: float
    """The deviance and the cost of the parts, minus the deviance of the shared law alone."""
    switches: tuple[Switch, ...]
    terms: tuple[Term, ...]
    error: float
    """The root mean square error on the fitted tests, after study effects."""


class Problem:
    """The search problem: the shared law is solved once, then each set of switches gains terms one at a time."""

    def __init__(self, sample: Sample, axes: Sequence[Axis], is_logged: bool, by_study: bool, most_rules: int) -> None:
        self.axes, self.most_rules = axes, most_rules
        self.scaled = np.array([axis.scaled(sample.values[axis.variable.symbol]) for axis in axes])
        self.levels = np.vstack([np.empty((0, len(sample))), *(sample.indicators(c).T for c in sample.categories)])
        self.blocks = sample.blocks
        self.target = np.log(sample.y) if is_logged else sample.y
        self.unit = 1.0 if is_logged else float(sample.y.std()) or 1.0
        """The change in the target that corresponds to a change of 1 in ln y."""
        weights = sample.weights * outlier_weights(sample) if is_logged else sample.weights
        weighted = replace(sample, weights=weights / weights.mean())
        self.effects = estimate_effects(weighted, self.target, by_study).tempered(weighted)
        self.spreads = np.array([axis.spread for axis in axes])
        self.centres = np.array([axis.scaled(axis.typical) for axis in axes])
        self.shared_priors = self.unit * np.concatenate(
            [[np.inf], _LARGE / self.spreads, np.full(len(self.levels), _SMALL)]
        )
        self._solve_shared_law()
        self.one_rule = Choice(0.0, (), (), float(np.sqrt(self._squares / self.effects.count)))
        self._known: dict[tuple[Switch, ...], Choice] = {(): self.one_rule}

    def shared_columns(self, scaled: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Return the constant, the inputs and the levels, as (column, row)."""
        return np.vstack([np.ones(scaled.shape[1]), scaled - self.centres[:, None], levels])

    def term_columns(self, switches: Sequence[Switch], terms: Sequence[Term], scaled: np.ndarray) -> np.ndarray:
        """Return each term times the weight of its condition, as (term, row)."""
        if not terms:
            return np.empty((0, scaled.shape[1]))
        conditions = list(dict.fromkeys(each.condition for each in terms))
        weights = weights_of(conditions, high_grades(self.axes, switches, scaled))
        references = [0.0 if each.input == CONSTANT else self._reference(switches, each) for each in terms]
        values = np.vstack([scaled, np.ones(scaled.shape[1])])[[each.input for each in terms]]
        return weights[[conditions.index(each.condition) for each in terms]] * (values - np.c_[references])

    def term_priors(self, terms: Sequence[Term]) -> np.ndarray:
        """Return the expected size of each term's coefficient."""
        sizes = np.array([_LARGE if each.is_large else _SMALL for each in terms])
        return self.unit * sizes / np.append(self.spreads, 1.0)[[each.input for each in terms]]

    def choice(self, switches: Sequence[Switch]) -> Choice:
        """Choose the terms for these switches, and return the choice with its cost."""
        key = in_order(switches)
        if key not in self._known:
            self._known[key] = self._choose(key)
        return self._known[key]

    def _reference(self, switches: Sequence[Switch], term: Term) -> float:
        place = reference_for(self.axes, switches, term.condition, term.input)
        axis = self.axes[term.input]
        return float(self.centres[term.input] if place == axis.typical else axis.scaled(place))

    def _solve_shared_law(self) -> None:
        self._shared = self.effects.whiten(self.shared_columns(self.scaled, self.levels).T)
        target = self.effects.whiten(self.target - self.target.mean())
        sizes = np.linalg.norm(self._shared, axis=0) + 1e-300
        misses = target - self._shared / sizes @ np.linalg.lstsq(self._shared / sizes, target, rcond=1e-9)[0]
        self.variance = max(float(misses @ misses) / self.effects.count, _LEAST_VARIANCE * self.unit**2)
        ridges = self.variance / self.shared_priors**2 + 1e-12 * sizes**2
        self._inverse = np.linalg.inv(self._shared.T @ self._shared + np.diag(ridges))
        law = self._inverse @ (self._shared.T @ target)
        self.misses = target - self._shared @ law
        """The whitened residuals of the shared law."""
        self._squares = max(float(self.misses @ self.misses + ridges @ law**2), self.variance * self.effects.count)

    def _supported(self, switches: tuple[Switch, ...]) -> list[Condition]:
        """List the conditions that enough tests meet, or none if any set of any switch has too few tests."""
        conditions = conditions_of(switches)
        holds = weights_of(conditions, high_grades(self.axes, switches, self.scaled)) > _CLEARLY
        met = [
            each
            for each, rows in zip(conditions, holds, strict=True)
            if rows.mean() >= _LEAST_SHARE and np.count_nonzero(np.bincount(self.blocks[rows])) >= _FEWEST_STUDIES
        ]
        return met if all(each in met for each in conditions[: 2 * len(switches)]) else []

    def _choose(self, switches: tuple[Switch, ...]) -> Choice:
        terms = [Term(each, number) for each in self._supported(switches) for number in range(CONSTANT, len(self.axes))]
        nothing = self.one_rule._replace(cost=_SWITCH_COST * len(switches), switches=switches)
        if not terms:
            return nothing
        columns = self.effects.whiten(self.term_columns(switches, terms, self.scaled).T)
        # A term gains nothing from the part that the shared law can already fit.
        apart = columns - self._shared @ (self._inverse @ (self._shared.T @ columns))
        chosen, gain = self._forward_selection(switches, terms, columns, apart)
        if not chosen:
            return nothing
        places, taken = list(chosen), tuple(chosen.values())
        products = columns[:, places].T @ apart[:, places] + np.diag(self.variance / self.term_priors(taken) ** 2)
        left = self.misses - apart[:, places] @ np.linalg.solve(products, columns[:, places].T @ self.misses)
        by_study = np.bincount(self.blocks, self.misses**2 - left**2)
        discount = 1.0 if any(each.is_large for each in taken) else _ONE_STUDY_DISCOUNT
        gain *= 1 - discount * by_study.max() / max(by_study.sum(), 1e-300)
        cost = nothing.cost + sum(_LARGE_TERM_COST if each.is_large else _TERM_COST for each in taken) - gain
        return Choice(cost, switches, taken, float(np.sqrt(left @ left / self.effects.count)))

    def _forward_selection(
        self, switches: tuple[Switch, ...], terms: list[Term], columns: np.ndarray, apart: np.ndarray
    ) -> tuple[dict[int, Term], float]:
        """Add terms while the best one gains more than it costs. Return the terms by column, and their total gain."""
        # Each term is tried twice: as a small one, and as a large one.
        ridges = self.variance / (self.term_priors(terms) * [[1.0], [_LARGE / _SMALL]]) ** 2
        costs = np.array([[_TERM_COST], [_LARGE_TERM_COST]])
        sizes, pulls, squares = np.einsum("rt,rt->t", columns, apart), columns.T @ self.misses, self._squares
        chosen: dict[int, Term] = {}
        rows: list[np.ndarray] = []  # of a Cholesky factor
        is_open = np.ones(len(terms), dtype=bool)
        while len(chosen) < _MOST_TERMS:
            shrunk = np.maximum(sizes, 0) + ridges
            left = np.maximum(squares - pulls**2 / shrunk, 1e-12 * self._squares)
            gains = np.where(is_open, self.effects.count * np.log(squares / left) - costs, 0.0)
            is_large, best = divmod(int(np.argmax(gains)), len(terms))
            if gains[is_large, best] <= 0:
                break
            is_open[best], term = False, terms[best]
            if self._has_too_many_rules(switches, [*chosen.values(), term]):
                continue
            # The same term on a switch's other side would only repeat the shared law.
            if sum(map(abs, term.condition)) == 1:
                opposite = term._replace(condition=tuple(-side for side in term.condition))
                is_open &= [each != opposite for each in terms]
            root = np.sqrt(shrunk[is_large, best])
            rows.append((columns.T @ apart[:, best] - sum(each * each[best] for each in rows)) / root)
            pulls, sizes, squares = pulls - rows[-1] * pulls[best] / root, sizes - rows[-1] ** 2, left[is_large, best]
            chosen[best] = term._replace(is_large=bool(is_large))
        return chosen, float(self.effects.count * np.log(self._squares / squares))

    def _has_too_many_rules(self, switches: tuple[Switch, ...], terms: list[Term]) -> bool:
        is_limited = self.most_rules < 2 ** len(switches)
        return is_limited and len(cells_of(switches, [each.condition for each in terms])) > self.most_rules
