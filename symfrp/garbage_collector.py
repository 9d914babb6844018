"""Python's garbage collector, in a process that is symfrp's own. A user's process keeps its settings."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_seldom() -> None:
    """At its usual pace it takes a fifth of the time of the imports, and of the exit most of it."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
