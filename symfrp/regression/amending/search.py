"""Ranking the changes to a clause, alone and in pairs, by how well they explain the tests, minus their costs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from symfrp.algebra.printers import number_text
from symfrp.equation import Equation
from symfrp.fitting.coefficient import own_coefficient, rescaled
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.ordering import row_order
from symfrp.fitting.outliers import outlier_weights
from symfrp.fitting.sample import Sample
from symfrp.regression.amending.changes import COSTS, Change, Options, can_go_together, changed
from symfrp.regression.amending.factors import level_factors, power_factors
from symfrp.regression.amending.numbers import dropped_caps, new_values
from symfrp.regression.amending.points import Points

LEAVE, RESCALE, PAIR = "none", "rescale", "pair"
_LISTED = {"constant": 2, "cap": 2, "factor": 3, PAIR: 2}
"""The most amendments of each sort."""
_MOST_TESTS = 2_000
"""For a larger table, the search takes this many evenly spread tests."""
_FIRSTS, _PAIRS_CHECKED, _VALUES_TRIED = 4, 12, 200
"""The best few changes are paired with every other change. The best few pairs are then evaluated exactly."""
_LEAST_EFFECT = 0.03
"""A change must move some tests relative to the others by this share. A smaller bias is not rescaled either."""
_LEAST_GAIN = 0.01
"""An amendment is listed only if it removes this share of the squared residuals."""
_EXACT = 1e-12


@dataclass(frozen=True)
class Amended:
    """The clause with some changes, and rescaled to the mean of the tests."""

    sort: str
    """The sort of amendment: "none", "rescale", "constant", "cap", "factor" or "pair"."""
    places: frozenset[object]
    """The places of its changes."""
    equation: Equation
    words: tuple[str, ...]
    """A description of each change, with any rescaling last."""


class _Trial(NamedTuple):
    length: float
    """Twice the negative log likelihood of the tests, plus the costs of the changes."""
    picks: tuple[tuple[Options, int], ...]

    @property
    def changes(self) -> list[Change]:
        return [options.changes[row] for options, row in self.picks]

    @property
    def sort(self) -> str:
        return PAIR if len(self.picks) > 1 else self.picks[0][0].sort


class Search:
    """The amendments of one clause, on tests that are in its symbols."""

    def __init__(self, clause: Equation, sample: Sample) -> None:
        self._clause, self._whole = clause, sample
        order = row_order(list(sample.values.values()), sample.y)
        sample = sample.take(order[np.unique(np.linspace(0, len(order) - 1, _MOST_TESTS).astype(int))])
        self._points = points = Points(clause, sample)
        ratios = replace(sample, y=sample.y / points.values[clause.result.symbol][: len(sample)])
        self._ratios = ratios = replace(ratios, weights=ratios.weights * outlier_weights(ratios))
        self._effects = estimate_effects(ratios, np.log(ratios.y))
        self._level = self._effects.whiten(np.ones(len(sample)))
        self._misses = self._whitened(np.log(ratios.y)[None])[0]
        sorts = (new_values(points), dropped_caps(points), power_factors(points, sample), level_factors(points, sample))
        usable = (self._usable(options) for sort in sorts for options in sort)
        self._options = [options for options in usable if options.changes]
        self._white = [self._whitened(options.effects) for options in self._options]

    def ranked(self) -> list[Amended]:
        """List the best of each sort, best first. The clause as it is, and rescaled, are always among them."""
        singles = sorted(self._singles(), key=lambda each: each.length)
        pairs = sorted(self._pairs(singles), key=lambda each: each.length)[:_PAIRS_CHECKED]
        exact = [*singles, *sorted(filter(None, map(self._exactly, pairs)), key=lambda each: each.length)]
        useful = [each for each in exact if self._gain(each) >= _LEAST_GAIN]
        trials = [one for sort, most in _LISTED.items() for one in islice((e for e in useful if e.sort == sort), most)]
        unchanged = self._length(self._misses @ self._misses, 0.0, n_changes=0)
        trials.sort(key=lambda each: each.length)
        amended = [self._amended(each) for each in trials]
        better = len(list(takewhile(lambda each: each.length < unchanged and self._helps_the_studies(each), trials)))
        return [*amended[:better], *self._unchanged(), *amended[better:]]

    def _helps_the_studies(self, trial: _Trial) -> bool:
        """Return whether a study's squared residuals fall, on average, by more than one standard error.

        The description length depends mostly on trends within studies. A change can correct those trends and still
        predict whole studies worse.
        """
        weights, before = self._ratios.weights, np.log(self._ratios.y)
        after = before - self._points.effect_of(changed(self._clause, trial.changes))[: len(before)]
        old, new = ((each - np.average(each, weights=weights)) ** 2 for each in (before, after))
        gains = np.bincount(self._ratios.blocks, weights * (old - new))
        return bool(gains.mean() * math.sqrt(len(gains) - 1) > gains.std())

    def _usable(self, options: Options) -> Options:
        tested = options.effects[:, : self._points.n_tests]
        has_effect = np.nan_to_num(np.ptp(tested, axis=1)) > _LEAST_EFFECT if len(tested) else np.zeros(0, dtype=bool)
        return options.keeping(has_effect & np.isfinite(tested).all(axis=1))

    def _whitened(self, effects: np.ndarray) -> np.ndarray:
        """Allow for the study effects, and remove the mean, which rescaling sets."""
        white = self._effects.whiten(effects[:, : self._points.n_tests].T).T
        return white - np.outer(white @ self._level, self._level) / (self._level @ self._level)

    def _length(self, squares: np.ndarray | float, costs: np.ndarray | float, n_changes: int) -> np.ndarray:
        count = self._effects.count
        return count * np.log(np.maximum(squares, _EXACT)) + costs + n_changes * (COSTS.change + COSTS.a_test * count)

    def _gain(self, trial: _Trial) -> float:
        """Return the share of the squared residuals that the trial removes."""
        costs = sum(options.costs[row] for options, row in trial.picks)
        excess = trial.length - self._length(self._misses @ self._misses, costs, len(trial.picks))
        return -math.expm1(excess / self._effects.count)

    def _singles(self) -> Iterator[_Trial]:
        """Yield the best change at each place."""
        for options, white in zip(self._options, self._white, strict=True):
            lengths = self._length(((self._misses - white) ** 2).sum(axis=1), options.costs, n_changes=1)
            lengths[~self._points.keeps_the_trends(options.effects)] = np.inf
            if np.isfinite(lengths.min()):
                yield _Trial(float(lengths.min()), ((options, int(lengths.argmin())),))

    def _pairs(self, singles: list[_Trial]) -> Iterator[_Trial]:
        """Yield the best two changes at each pair of places, assuming that their effects add up."""
        places = {id(options): place for place, options in enumerate(self._options)}
        firsts = [places[id(each.picks[0][0])] for each in singles[:_FIRSTS]]
        for count, first in enumerate(firsts, start=1):
            left = self._misses - self._white[first]
            for second in (each for each in range(len(self._options)) if each not in firsts[:count]):
                ones, others, white = self._options[first], self._options[second], self._white[second]
                if not can_go_together(ones.changes[0], others.changes[0]):
                    continue
                squares = (left**2).sum(axis=1)[:, None] - 2 * left @ white.T + (white**2).sum(axis=1)
                lengths = self._length(squares, ones.costs[:, None] + others.costs, n_changes=2)
                if (best := self._first_that_keeps_the_trends(lengths, ones, others)) is not None:
                    yield _Trial(float(lengths[best]), ((ones, best[0]), (others, best[1])))

    def _first_that_keeps_the_trends(
        self, lengths: np.ndarray, ones: Options, others: Options
    ) -> tuple[int, int] | None:
        most = min(_VALUES_TRIED, lengths.size) - 1
        best = np.argpartition(lengths, most, axis=None)[: most + 1]
        rows, columns = np.unravel_index(best[np.argsort(lengths.flat[best], kind="stable")], lengths.shape)
        for some in (slice(1), slice(None)):  # the best pair usually keeps the trends
            is_kept = self._points.keeps_the_trends(ones.effects[rows[some]] + others.effects[columns[some]])
            if is_kept.any():
                return int(rows[is_kept.argmax()]), int(columns[is_kept.argmax()])
        return None

    def _exactly(self, pair: _Trial) -> _Trial | None:
        effect = self._points.effect_of(changed(self._clause, pair.changes))[None]
        if not self._points.keeps_the_trends(effect)[0]:
            return None
        squares = ((self._misses - self._whitened(effect)) ** 2).sum()
        costs = sum(options.costs[row] for options, row in pair.picks)
        return pair._replace(length=float(self._length(squares, costs, n_changes=2)))

    def _amended(self, trial: _Trial) -> Amended:
        equation = changed(self._clause, trial.changes)
        words = tuple(each.in_words(self._clause) for each in trial.changes)
        amended = Amended(trial.sort, frozenset(options.place for options, _ in trial.picks), equation, words)
        return self._rescaled(amended) if abs(self._bias(equation)) > _LEAST_EFFECT else amended

    def _unchanged(self) -> list[Amended]:
        """Return the clause as it is and rescaled. The rescaled one is first only for a bias of over two standard errors."""
        left = Amended(LEAVE, frozenset(), self._clause, ())
        scaled = self._rescaled(replace(left, sort=RESCALE))
        error = math.sqrt(self._misses @ self._misses / self._effects.count / (self._level @ self._level))
        is_biased = abs(self._bias(self._clause)) > max(_LEAST_EFFECT, 2 * error)
        return [scaled, left] if is_biased and scaled.words else [left, scaled]

    def _bias(self, equation: Equation) -> float:
        """Return the mean logarithm of test / prediction, over all the tests."""
        tests = self._whole
        predicted = equation.run_steps(tests.values, len(tests))[equation.result.symbol]
        is_valid = predicted > 0
        return float(np.average(np.log(tests.y[is_valid] / predicted[is_valid]), weights=tests.weights[is_valid]))

    def _rescaled(self, amended: Amended) -> Amended:
        equation, factor = rescaled(amended.equation, math.exp(self._bias(amended.equation)))
        if factor == 1:
            return amended
        words = f"multiply by {number_text(factor)}"
        if (own := own_coefficient(amended.equation)) is not None:
            words = f"change the coefficient {number_text(own.value)} to {own.value * factor:.3g}"
        return replace(amended, equation=equation, words=(*amended.words, words))
