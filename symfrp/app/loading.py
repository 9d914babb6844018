"""The slow imports, which the first page does not wait for."""

import threading
from importlib import import_module
from typing import Any

_SLOW = (*(f"app.screens.{name}" for name in ("tests", "job", "choose", "catalogue")), "projects.managing")
_IMPORTING = threading.Lock()


def loaded(name: str) -> Any:
    """Import and return one of symfrp's modules.

    All the slow modules load together, since two threads that import SciPy at once can find it partly initialised.
    """
    with _IMPORTING:
        for each in _SLOW:
            import_module(f"symfrp.{each}")
        return import_module(f"symfrp.{name}")
