"""One evolutionary run. It can pause after any generation, and its path does not depend on where it will end."""

from typing import Any, NamedTuple

import numpy as np

from symfrp.gep.kernels.population import Population, empty_population
from symfrp.gep.kernels.workspace import make_workspace
from symfrp.gep.search.convergence import has_converged, shortest_length
from symfrp.gep.search.history import empty_history, with_record
from symfrp.gep.search.kernel_loading import load_kernels
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import NO_BARS
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.toolbox import make_toolbox
from symfrp.gep.search.watching import Watcher, losses_by_size

_BATCHES_A_GENERATION = 8
_SMALLEST_BATCH = 50


class Run(NamedTuple):
    """The state of a run: everything that the next generation depends on."""

    generator: dict[str, Any]
    """The state of the random generator."""
    population: Population
    seen_keys: np.ndarray
    """The genes seen recently. Only a new gene has its constants tuned."""
    history: np.ndarray
    """A row for each generation, starting with the evaluations so far."""

    @property
    def evaluations(self) -> int:
        """The number of chromosomes that have been scored."""
        return int(self.history[-1, 0]) if len(self.history) else 0


def new_run(problem: Problem, settings: Settings, seed: int) -> Run:
    """Make a run that has scored nothing yet."""
    generator = dict(np.random.default_rng(seed).bit_generator.state)
    return Run(generator, empty_population(0, settings.shape(problem)), np.zeros(0, np.uint64), empty_history())


def evolve(
    problem: Problem,
    settings: Settings,
    run: Run,
    evaluations: int,
    watcher: Watcher | None = None,
    may_converge: bool = False,
) -> tuple[Run, Run]:
    """Advance a run to `evaluations`, and return two states of it.

    The first state is the run after its last whole generation, from which it can resume. The second is its polished
    front at exactly `evaluations`. With `may_converge`, the run ends sooner if it has converged.
    """
    rng = np.random.default_rng(0)
    rng.bit_generator.state = run.generator
    work = make_workspace(problem.arrays, *settings.shape(problem))
    work.seen_keys[: len(run.seen_keys)] = run.seen_keys
    load_kernels(problem, settings, work)
    toolbox = make_toolbox(problem, settings, rng, work)

    resumable, lengths = run, list[float]()
    while (start := run.evaluations) < evaluations and not (may_converge and has_converged(problem, lengths, start)):
        generation_end = settings.generation_end(start)
        end = min(generation_end, evaluations)
        pool = toolbox.pool(run.population)
        rejected = 0
        for count in _batch_sizes(start, end):
            offspring = toolbox.breed(pool.parents, count) if start else toolbox.populate(count)
            rejected += toolbox.evaluate(offspring, pool.bars() if problem.link.is_clause else NO_BARS)
            pool.admit(offspring)
        survivors = toolbox.select(pool.individuals())
        history = with_record(run.history, survivors, end, rejected)
        run = Run(dict(rng.bit_generator.state), pool.take(survivors), work.seen_keys.copy(), history)
        lengths.append(shortest_length(run.population))
        if watcher is not None:
            watcher(losses_by_size(run.population))
        if end == generation_end:
            resumable = run
    return resumable, run._replace(population=toolbox.polish(run.population))


def _batch_sizes(start: int, end: int) -> list[int]:
    """Return the number of offspring in each batch. The offspring of one batch can be parents in the next."""
    if start == 0:
        return [end]
    size = max((end - start) // _BATCHES_A_GENERATION, _SMALLEST_BATCH)
    return [min(size, end - first) for first in range(start, end, size)]
