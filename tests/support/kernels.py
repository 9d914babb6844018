"""Inner kernels, compiled so that Python can call them."""

from numba import njit
from numba.extending import is_jitted


def from_python(kernel):
    """Called directly, an inner kernel runs as plain Python, which is not the code that a search runs."""
    if is_jitted(kernel):
        return kernel
    return njit(error_model="numpy")(lambda *arguments: kernel(*arguments))
