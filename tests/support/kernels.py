"""Inner kernels, compiled so that Python can call them."""

from numba import njit
from numba.extending import is_jitted


def from_python(kernel):
    """Compile an inner kernel. Called directly, it would run as plain Python, unlike in a search."""
    if is_jitted(kernel):
        return kernel
    return njit(error_model="numpy")(lambda *arguments: kernel(*arguments))
