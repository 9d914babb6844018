"""The descent: from a few starting equations, make the best single change repeatedly, until no change helps.

It draws no random number, so every seed gets the same result from it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from symfrp.gep.kernels.layout import ABSENT, PRODUCT
from symfrp.gep.kernels.population import LENGTH, Population, joined
from symfrp.gep.kernels.scoring import score_population
from symfrp.gep.kernels.workspace import make_workspace
from symfrp.gep.search.kernel_loading import load_kernels
from symfrp.gep.search.neighbours import Neighbours, in_standard_order
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.seeding import starting_points
from symfrp.gep.search.selection import BAR_OVER_BEST, NO_BARS
from symfrp.gep.search.settings import Settings

Change = Callable[[Population], Population]
"""A function that returns the neighbours of one chromosome."""

_STARTS_KEPT = 5
"""The number of starts that continue from the plain changes to all kinds of change."""
_POLISHED, _POLISH_STEPS = 8, 12
"""The best few neighbours have all their constants fitted before one is chosen."""
_LEAST_GAIN = 0.3
_FINALISTS = 4
_SHARE_OF_SIZE = 0.93
"""A long equation may print a few nodes larger than its estimate, so the descent stays below the limit."""


class Descent:
    """The descents of one problem. Each population that it returns is sorted, the best first."""

    def __init__(self, problem: Problem, settings: Settings, max_size: int) -> None:
        self._work = make_workspace(problem.arrays, *settings.shape(problem))
        load_kernels(problem, settings, self._work)
        prior, trends = problem.arrays.prior._replace(search_share=1.0), problem.arrays.trends
        self._free = problem.arrays._replace(prior=prior, max_size=round(_SHARE_OF_SIZE * max_size))
        forbidding = (trends.reversal_costs > 0) * problem.evidence * np.log(prior.broken_rule)
        self._arrays = self._free._replace(trends=trends._replace(reversal_costs=forbidding))
        self._visited: set[float] = set()
        """The description lengths of the equations that a descent has already visited."""
        self._starts = self._polished(starting_points(problem, settings))
        self._neighbours = Neighbours(problem, settings, self._starts)

    def from_the_starts(self) -> Population:
        """Return the best equations with monotonic trends, and the best that can be reached from there with reversals."""
        rough = self._ends(self._starts, [self._neighbours.plain])
        # The plain product is always kept, since a false mechanism can look better until the shapes are found.
        is_plain = (rough.symbols[:, : self._arrays.layout.n_mechanisms, PRODUCT] == ABSENT).all(axis=1)
        kept = np.flatnonzero(is_plain | (np.arange(len(is_plain)) < _STARTS_KEPT))
        steady = self._ends(rough.take(kept), self._neighbours.all_kinds)
        best = steady.take([0])
        # The best may fail a proof, or print larger than its estimate. One of its shorter neighbours then replaces it.
        steady = _best_first(joined([steady, self._polished(self._neighbours.dropped(best))]))
        return _best_first(joined([steady.take(slice(_FINALISTS)), self.from_chromosome(best)]))

    def from_chromosome(self, start: Population) -> Population:
        """Descend from this chromosome, and return the last few equations. From now on trends may reverse, at a cost."""
        self._arrays = self._free
        self._visited.clear()
        path = self._descend(self._polished(start), self._neighbours.all_kinds)
        return _best_first(joined(path[-_FINALISTS:]))

    def _ends(self, starts: Population, kinds: Sequence[Change]) -> Population:
        self._visited.clear()
        return _best_first(joined(self._descend(starts.take([row]), kinds)[-1] for row in range(len(starts.scores))))

    def _descend(self, start: Population, kinds: Sequence[Change]) -> list[Population]:
        """Descend, and return the path. The kinds of change are tried in order, and the first that helps is made."""
        path = [start]
        while (length := round(path[-1].scores[0, LENGTH], 2)) not in self._visited:
            self._visited.add(length)
            bests = (self._best_of(path[-1], kind(path[-1])) for kind in kinds)
            path += [better] if (better := next((each for each in bests if each is not None), None)) else []
        return path

    def _best_of(self, current: Population, neighbours: Population) -> Population | None:
        """Return the neighbour with the least description length, if that is less than the current length."""
        length = current.scores[0, LENGTH]
        self._work.seen_keys[:] = 0  # so that all the changed genes are tuned, and no others
        trials = joined([current, neighbours])
        self._score(trials, 0, BAR_OVER_BEST * np.exp([length / self._arrays.evidence]))
        best = _best_first(self._polished(_best_first(trials.take(slice(1, None))).take(slice(_POLISHED))))
        return best.take([0]) if len(best.scores) and best.scores[0, LENGTH] < length - _LEAST_GAIN else None

    def _polished(self, population: Population) -> Population:
        return self._score(in_standard_order(population, self._arrays.layout), _POLISH_STEPS, NO_BARS)

    def _score(self, population: Population, n_steps: int, bars: np.ndarray) -> Population:
        score_population(self._arrays, self._work, *population[:2], n_steps, bars, population.scores)
        return population


def _best_first(population: Population) -> Population:
    """Sort by description length, and keep only one chromosome of each length."""
    return population.take(np.unique(population.scores[:, LENGTH].round(3), return_index=True)[1])
