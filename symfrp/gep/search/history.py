"""What a run records after each generation, and its DEAP Logbook.

The records are kept as rows of numbers, because a long search saves them every second.
"""

from collections.abc import Sequence
from operator import attrgetter
from statistics import fmean, median_low

import numpy as np
from deap import tools

from symfrp.gep.kernels.population import LOSS, SIZE
from symfrp.gep.search.selection import Chromosome

FIELDS = {"evaluations": int, "rejected": int, "loss": float, "median_loss": float, "size": int, "mean_size": float}
"""The columns of a history, with their types. `GEPRegressor.logbooks_` says what they mean."""

# The kernels' loss is a mean square. Its root is on the scale of the error.
_STATISTICS = tools.Statistics(key=attrgetter("fitness.values"))
_STATISTICS.register("loss", lambda scores: min(scores)[LOSS] ** 0.5)
_STATISTICS.register("median_loss", lambda scores: median_low(scores)[LOSS] ** 0.5)
_STATISTICS.register("size", lambda scores: min(scores)[SIZE])
_STATISTICS.register("mean_size", lambda scores: fmean(each[SIZE] for each in scores))


def empty_history() -> np.ndarray:
    """Return the history of a run that has not begun."""
    return np.zeros((0, len(FIELDS)))


def with_record(history: np.ndarray, survivors: Sequence[Chromosome], evaluations: int, rejected: int) -> np.ndarray:
    """Return the history with one more generation."""
    record = {"evaluations": evaluations, "rejected": rejected, **_STATISTICS.compile(survivors)}
    return np.vstack([history, [record[name] for name in FIELDS]])


def as_logbook(history: np.ndarray) -> tools.Logbook:
    """Convert a history to a Logbook, with one record per generation, counted from 0."""
    logbook = tools.Logbook()
    logbook.header = ["generation", *FIELDS]
    for generation, row in enumerate(history.tolist()):
        record = {name: kind(value) for (name, kind), value in zip(FIELDS.items(), row, strict=True)}
        logbook.record(generation=generation, **record)
    return logbook
