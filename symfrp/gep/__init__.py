"""Multigene gene expression programming.

Each part imports only from those before it: `kernels` varies and scores chromosomes in compiled code, `search` improves
and evolves them, `finishing` turns the best into proved equations, and `procedure` and `regressor` put the three together.
"""

from symfrp.gep.regressor import GEPRegressor
from symfrp.gep.search.own_operators import Symbol

__all__ = ["GEPRegressor", "Symbol"]
