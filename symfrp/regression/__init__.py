"""Regressions whose fitted form is an Equation."""

from symfrp.regression.amending import AmendRegressor
from symfrp.regression.power_law import PowerLawRegressor
from symfrp.regression.refit import RefitRegressor
from symfrp.regression.stepwise import StepwiseRegressor

__all__ = ["AmendRegressor", "PowerLawRegressor", "RefitRegressor", "StepwiseRegressor"]
