"""The smallest changes to a clause that make it fit the tests."""

from symfrp.regression.amending.regressor import AmendRegressor
from symfrp.regression.amending.search import Amended

__all__ = ["AmendRegressor", "Amended"]
