"""Inner kernels, made callable from Python."""

from numba import njit

from symfrp.gep.kernels.linking import AS_PROGRAM


def from_python(kernel):
    """An inner kernel has no way in of its own: calling it would crash."""

    @njit(pipeline_class=AS_PROGRAM)
    def call(*arguments):
        return kernel(*arguments)

    return call
