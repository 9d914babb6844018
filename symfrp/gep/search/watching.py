"""Someone may watch a search's front grow. Watching never changes the search."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symfrp.gep.kernels.population import Population
from symfrp.gep.kernels.rules import CONSTRAINT_PENALTY
from symfrp.gep.search.selection import chromosomes, pareto_front

Watcher = Callable[[dict[int, float]], None]
"""It is given one run's least loss by size after each generation, perhaps from another thread."""

WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    """For any search that starts inside the block."""
    token = WATCHER.set(watcher)
    try:
        yield
    finally:
        WATCHER.reset(token)


def losses_by_size(population: Population) -> dict[int, float]:
    """Of its front, without those that break a constraint."""
    front = pareto_front(list(chromosomes(population)))
    return {int(each.size): float(each.loss) for each in front if each.loss < CONSTRAINT_PENALTY**0.5}
