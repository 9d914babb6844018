"""Garbage collector settings for symfrp's own processes. A user's process keeps its settings."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def collect_garbage_seldom() -> None:
    """Make the garbage collector run less often, and skip its work at exit.

    With the default settings it takes a fifth of the import time and most of the exit time.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
