"""The descent: from a few starting equations, take the best single change again and again, until none helps.

It draws no random number, so every seed gets the same result from it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from symfrp.gep.kernels.population import LENGTH, Population, joined
from symfrp.gep.kernels.scoring import score_population
from symfrp.gep.kernels.workspace import make_workspace
from symfrp.gep.search.loading import load_kernels
from symfrp.gep.search.neighbours import Neighbours, in_standard_order
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.seeding import starting_points
from symfrp.gep.search.selection import NO_BARS
from symfrp.gep.search.settings import Settings

_STARTS_KEPT = 6
"""So many starts go on from plain changes to all changes."""
_POLISHED, _POLISH_STEPS = 8, 12
"""The best few neighbours have all their constants fitted before one is taken."""
_LEAST_GAIN = 0.3
_SLACK = 1.1
_FREE=1
_FINALISTS = 4
_FORBIDDEN = 1e3


class Descent:
    """The descents of one problem. They share what they have already tried."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem = problem
        self._work = make_workspace(problem.arrays, *settings.shape(problem))
        load_kernels(problem, settings, self._work)
        self._free = problem.arrays._replace(prior=problem.arrays.prior._replace(search_share=1.0))
        trends = self._free.trends
        self._steady = self._free._replace(trends=trends._replace(reversal_costs=_FORBIDDEN * trends.reversal_costs))
        self._arrays = self._steady
        self._visited: set[float] = set()
        """The description lengths of equations from which a descent has gone on."""
        self._starts = self._polished(starting_points(problem, settings))
        self._neighbours = Neighbours(problem, settings, self._starts)

    def from_the_starts(self) -> Population:
        """Give the equations that the descents reach, the best first: with steady trends, and then with reversals."""
        plain, every = [self._neighbours.plain], self._neighbours.all_kinds
        starts = self._starts
        rough = _best_first(joined(self._descend(starts.take([row]), plain)[-1] for row in range(len(starts.scores))))
        self._visited.clear()
        found = joined(self._descend(rough.take([row]), every)[-1] for row in range(len(rough.scores))[:_STARTS_KEPT])
        steady = _best_first(found).take([0])
        # The best may fail a proof, or print larger than its estimate. One of its shorter neighbours then stands in.
        shorter = self._polished(self._neighbours.dropped(steady))
        free = [self.from_chromosome(_best_first(found).take([row])) for row in range(len(_best_first(found).scores))[:_FREE]]
        return _best_first(joined(_best_first(each).take(slice(_FINALISTS)) for each in (joined([found, shorter]), joined(free))))

    def from_chromosome(self, start: Population) -> Population:
        """Give every equation on the way down from this one, the best first. Trends may reverse, at their cost."""
        self._arrays = self._free
        self._visited.clear()
        return _best_first(joined(self._descend(self._polished(start), self._neighbours.all_kinds)))

    def _descend(self, start: Population, kinds: Sequence[Callable[[Population], Population]]) -> list[Population]:
        """Give the path. The kinds of change are tried in order, and the first that helps is taken."""
        path = [start]
        while (length := round(path[-1].scores[0, LENGTH], 2)) not in self._visited:
            self._visited.add(length)
            bests = (self._best_of(path[-1], kind(path[-1])) for kind in kinds)
            path += [better] if (better := next((each for each in bests if each is not None), None)) else []
        return path

    def _best_of(self, current: Population, neighbours: Population) -> Population | None:
        """Give the neighbour of least description length, if that is less than the current one's."""
        length = current.scores[0, LENGTH]
        self._work.seen_keys[:] = 0  # so that only the changed genes are tuned, and all of those
        trials = joined([current, neighbours])
        self._score(trials, 0, _SLACK * np.exp([length / self._problem.evidence]))
        best = _best_first(self._polished(_best_first(trials.take(slice(1, None))).take(slice(_POLISHED))))
        return best.take([0]) if len(best.scores) and best.scores[0, LENGTH] < length - _LEAST_GAIN else None

    def _polished(self, population: Population) -> Population:
        return self._score(in_standard_order(population, self._arrays.layout), _POLISH_STEPS, NO_BARS)

    def _score(self, population: Population, n_steps: int, bars: np.ndarray) -> Population:
        score_population(self._arrays, self._work, *population[:2], n_steps, bars, population.scores)
        return population


def _best_first(population: Population) -> Population:
    """Sort by description length, and keep one of those that share a length."""
    return population.take(np.unique(population.scores[:, LENGTH].round(3), return_index=True)[1])
