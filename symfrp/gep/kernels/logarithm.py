"""The logarithm of a whole column. The C library's function takes one value at a time, but this loop vectorises."""

import math

import numpy as np

from symfrp.gep.kernels.compiling import fused

_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_SERIES = tuple(2 / (2 * k + 1) for k in range(9, -1, -1))
_MANTISSA_BITS = 52
_LN_2 = math.log(2)


@fused
def take_logs(column: np.ndarray) -> None:
    """Replace each positive normal number by its logarithm, accurate to a few units in the last place."""
    for row in range(len(column)):
        bits = np.float64(column[row]).view(np.int64)
        twos = (bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
        rest = np.int64(bits - (twos << _MANTISSA_BITS)).view(np.float64)  # from sqrt(1/2) to sqrt(2)
        z = (rest - 1.0) / (rest + 1.0)
        series = 0.0
        for coefficient in _SERIES:  # ln(rest) = 2 atanh(z)
            series = series * (z * z) + coefficient
        column[row] = np.int32(twos) * _LN_2 + z * series
