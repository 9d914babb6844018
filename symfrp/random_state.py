"""Temporary seeding of the global random generators, for a library that accepts no other generator."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_GLOBAL_GENERATORS = threading.RLock()


@contextmanager
def seeded_global_generators(rng: np.random.Generator) -> Iterator[None]:
    """Seed the global generators from `rng` inside a `with` block, and restore them afterwards."""
    legacy: Any = np.random
    with _GLOBAL_GENERATORS:
        saved = random.getstate(), legacy.get_bit_generator(), legacy.get_state(legacy=False)
        random.seed(int(rng.integers(2**63)))
        legacy.set_bit_generator(np.random.PCG64(rng.integers(2**63)))
        try:
            yield
        finally:
            random.setstate(saved[0])
            legacy.set_bit_generator(saved[1])
            legacy.set_state(saved[2])
