"""Multigene gene expression programming.

Each part imports only from those before it: `kernels` varies and scores chromosomes in compiled code, `search` evolves
them, `finishing` turns the best into proved equations, and `procedure` and `regressor` put the three together.
"""

from symfrp.gep.regressor import GEPRegressor

__all__ = ["GEPRegressor"]
