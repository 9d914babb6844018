"""Inner kernels, compiled so that Python can call them."""

from numba import njit


def from_python(kernel):
    """Called directly, an inner kernel runs as plain Python, which is not the code that a search runs."""
    return njit(error_model="numpy")(lambda *arguments: kernel(*arguments))
