"""The plain power law: the yardstick for every derived equation."""

import math
from typing import Any

import numpy as np

from symfrp.algebra.expression import Expr, Name, call
from symfrp.algebra.noise import FROM_SOLVING, without_noise
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.layout import product_steps
from symfrp.fitting.power_law import is_logged, power_law_columns, solve_power_law
from symfrp.fitting.sample import Sample

_STEEP = 30.0


class PowerLawRegressor(EquationRegressor):
    """y = C * x1^w1 * x2^w2 ... by ordinary least squares on ln y, with no study effects and no rounding.

    An input that reaches zero enters as exp(w * x), and a category as a table of factors.

    Parameters
    ----------
    handle_unknown : {"error", "pooled"}
        Whether a level that the fit never saw is refused, or takes the pooled value.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"d": [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]})
    >>> PowerLawRegressor().fit(X, 3 * X["d"].to_numpy() ** 2).predict(X[:2]).round(6).tolist()
    [3.0, 12.0]
    """

    def __init__(self, *, handle_unknown: str = "error") -> None:
        self.handle_unknown = handle_unknown

    def _fit_equation(self, sample: Sample) -> Equation:
        if not sample.is_positive:
            raise InputError(f'A power law needs every "{sample.result.header}" to be positive.')
        log_constant, weights = solve_power_law(sample)
        # An exact law would otherwise print as x^1.9999999999999998, times an idle input to the power 1e-17.
        reaches = np.abs(weights * power_law_columns(sample)).max(axis=0)
        weights = np.array([without_noise(each, FROM_SOLVING) for each in np.where(reaches < FROM_SOLVING, 0, weights)])
        ends = np.cumsum([len(sample.numeric), *(len(each.levels) for each in sample.categories)])
        exponents, *effects = np.split(weights, ends[:-1])
        numeric = [(each, weight) for each, weight in zip(sample.numeric, exponents.tolist(), strict=True) if weight]
        factors = [[without_noise(math.exp(each), FROM_SOLVING) for each in values] for values in effects]
        powers: list[tuple[Expr, float]] = []
        rates: list[tuple[Expr, float]] = []
        for each, weight in numeric:
            base, start = Name(each.symbol), each.range[0]
            offset = weight * (math.log(start) if is_logged(each) else start)
            if abs(offset) > _STEEP:  # an input that barely varies; on its own its factor could overflow
                log_constant += offset
            formula = call("div" if is_logged(each) else "sub", base, start) if abs(offset) > _STEEP else base
            (powers if is_logged(each) else rates).append((formula, weight))
        steps = product_steps(
            sample,
            without_noise(math.exp(log_constant), FROM_SOLVING),
            powers,
            rates,
            factors=list(zip(sample.categories, factors, strict=True)),
        )
        return sample.equation(steps, method="power law")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags
