"""Decorators that compile the search's kernels with Numba, and cache them between runs."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.experimental import structref
from numba.extending import register_jitable

_KERNELS = Path(__file__).parent
SOURCES = (*sorted(_KERNELS.rglob("*.py")), _KERNELS.parents[1] / "algebra" / "intervals.py")
"""Every file that holds compiled code, or a constant that is compiled into it."""
_SOURCE_DIGEST = hashlib.sha256(b"".join(file.read_bytes() for file in SOURCES)).hexdigest()[:10]


def compiled(function: Any) -> Any:
    """Compile a kernel that Python calls, and cache it on disk."""
    # Numba caches a kernel under this name. Without the digest, it would miss a change to a called kernel in another
    # file.
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    try:
        return njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # there is no folder that a cache could be written to
        return njit(nogil=True, error_model="numpy")(function)


inner: Callable[[Any], Any] = register_jitable(error_model="numpy")
"""The decorator for a function that is compiled into its callers. Called from Python, it runs as plain Python."""
inlined: Callable[[Any], Any] = njit(error_model="numpy", inline="always")
"""The decorator for a function that has a single caller and calls large kernels.

Without inlining, Numba would compile those kernels again for each level of calls.
"""
fused: Callable[[Any], Any] = register_jitable(error_model="numpy", fastmath={"contract"})
"""Like `inner`, for a function that may multiply and add in one instruction."""
reordered: Callable[[Any], Any] = register_jitable(error_model="numpy", fastmath={"contract", "reassoc"})
"""Like `inner`, for a function whose sums may be taken in any order, which lets them vectorise."""


@structref.register
class _Reference(types.StructRef):
    """The Numba type of a record that is passed by its address."""


def by_reference(record: Any) -> Any:
    """Make a class that a kernel can copy a named tuple into, field by field.

    Numba copies every array of a named tuple at every call. For a large tuple, that doubles the time to compile and to
    run.
    """
    proxy = type(f"{record.__name__}Reference", (structref.StructRefProxy,), {})
    structref.define_constructor(proxy, _Reference, list(record._fields))
    return proxy
