"""The ways in which Numba compiles the search's kernels, and keeps them between runs."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

from symfrp.gep.kernels.linking import AS_PART, AS_PROGRAM

Compiler = Callable[[Any], Any]

_njit: Any = njit  # its type stubs lack these options
_KERNELS = Path(__file__).parent
SOURCES = (*sorted(_KERNELS.rglob("*.py")), _KERNELS.parents[1] / "algebra" / "intervals.py")
"""Every file that holds compiled code, or a constant that is compiled into it."""
_SOURCE_DIGEST = hashlib.sha256(b"".join(file.read_bytes() for file in SOURCES)).hexdigest()[:10]


def _cached(**options: Any) -> Compiler:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": AS_PROGRAM}

    def compile_kernel(function: Any) -> Any:
        # Numba files a kernel under this name, and would not notice a change in another file's kernel that it calls.
        function.__qualname__ += f"_{_SOURCE_DIGEST}"
        try:
            return _njit(cache=True, **options)(function)
        except RuntimeError:  # there is no folder that a cache could be written to
            return _njit(**options)(function)

    return compile_kernel


def _part(**options: Any) -> Compiler:
    wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return _njit(error_model="numpy", pipeline_class=AS_PART, _nrt=False, **wrappers, **options)


compiled = _cached()
"""For a kernel that Python calls."""
inner = _part()
"""For one that only other kernels call. It may allocate nothing, and Python must never call it."""
fused = _part(fastmath={"contract"})
"""For an inner kernel that may multiply and add in one instruction."""
reordered = _part(fastmath={"contract", "reassoc"})
"""For an inner kernel whose sums may be taken in any order, which lets them vectorise."""
