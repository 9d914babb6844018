"""A callback that observes a search's front as it grows. It never changes the search."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symfrp.gep.kernels.population import Population
from symfrp.gep.kernels.rules import CONSTRAINT_PENALTY
from symfrp.gep.search.selection import chromosomes, pareto_front

Watcher = Callable[[dict[int, float]], None]
"""A function that receives one run's least loss by size after each generation, possibly from another thread."""

WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    """Set the watcher for any search that starts inside the block."""
    token = WATCHER.set(watcher)
    try:
        yield
    finally:
        WATCHER.reset(token)


def losses_by_size(population: Population) -> dict[int, float]:
    """Return the losses on the population's front by size, without the chromosomes that break a constraint."""
    front = pareto_front(list(chromosomes(population)))
    return {int(each.size): float(each.loss) for each in front if each.loss < CONSTRAINT_PENALTY**0.5}
