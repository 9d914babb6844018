"""Keeping the numerical libraries to one thread, so that a result does not depend on the number of cores."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """Limit every loaded library to one thread, for a `with` block."""
    return _controller(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _controller(n_modules: int) -> ThreadpoolController:
    """Return a cached controller, which is made again only after an import.

    Finding the libraries takes longer than a small fit.
    """
    return ThreadpoolController()
