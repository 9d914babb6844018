"""How many significant figures fitted constants need."""

from collections.abc import Callable

import numpy as np

FEWEST_FIGURES, _MOST_FIGURES = 3, 12
_ROUNDING_LOSS = 1e-3
"""The fraction by which rounding may increase the squared residuals."""


def fewest_figures(misses_at: Callable[[int], np.ndarray], best: np.ndarray, target: np.ndarray) -> int:
    """Return the fewest figures at which the residuals stay close to `best`, the residuals before rounding."""
    allowed = max(np.sqrt(_ROUNDING_LOSS) * np.linalg.norm(best), 1e-9 * np.linalg.norm(target))
    enough = (n for n in range(FEWEST_FIGURES, _MOST_FIGURES) if np.linalg.norm(misses_at(n) - best) <= allowed)
    return next(enough, _MOST_FIGURES)
