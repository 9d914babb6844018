"""The plain power law: the reference model for every derived equation."""

import math
from typing import Any

import numpy as np

from symfrp.algebra.expression import Expr, Name, call
from symfrp.algebra.noise import FROM_SOLVING
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.figures import fewest_figures
from symfrp.fitting.layout import product_steps
from symfrp.fitting.power_law import is_logged, power_law_columns, solve_power_law
from symfrp.fitting.sample import Sample

_STEEP = 30.0


class PowerLawRegressor(EquationRegressor):
    """A regressor that fits y = C * x1^w1 * x2^w2 ... by ordinary least squares on ln y, with no study effects.

    An input that reaches zero enters as exp(w * x), and a category as a table of factors. The constants have three
    significant figures, or more where rounding would move the predictions. If a category and a numeric input carry the
    same information, only one of them is used.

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
        columns, target, root = power_law_columns(sample), np.log(sample.y), np.sqrt(sample.weights)
        log_constant, weights = solve_power_law(sample)
        best = root * (target - log_constant - columns @ weights)
        # An exact law would otherwise print an input that has no effect to the power 1e-17.
        weights = np.where(np.abs(weights * columns).max(axis=0) < FROM_SOLVING, 0, weights)

        def misses_at(figures: int) -> np.ndarray:
            law = _rounded_law(sample, columns, weights, figures)
            return root * (target - np.log(law.run_steps(sample.values, len(sample))[sample.result.symbol]))

        return _rounded_law(sample, columns, weights, fewest_figures(misses_at, best, target))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags


def _rounded_law(sample: Sample, columns: np.ndarray, weights: np.ndarray, figures: int) -> Equation:
    """Round the exponents and the factors, and then fit the constant to them."""

    def rounded(value: float) -> float:
        return float(f"{value:.{figures}g}")

    ends = np.cumsum([len(sample.numeric), *(len(each.levels) for each in sample.categories)])
    exact, *effects = np.split(weights, ends[:-1])
    exponents = [rounded(each) for each in exact]
    factors = [[rounded(math.exp(each)) for each in values] for values in effects]
    printed = np.concatenate([exponents, *map(np.log, factors)])
    log_constant = float(np.average(np.log(sample.y) - columns @ printed, weights=sample.weights))
    powers: list[tuple[Expr, float]] = []
    rates: list[tuple[Expr, float]] = []
    for each, weight in zip(sample.numeric, exponents, strict=True):
        if not weight:
            continue
        base, start = Name(each.symbol), each.range[0]
        offset = weight * (math.log(start) if is_logged(each) else start)
        if abs(offset) > _STEEP:  # an input that barely varies; on its own its factor could overflow
            log_constant += offset
        formula = call("div" if is_logged(each) else "sub", base, start) if abs(offset) > _STEEP else base
        (powers if is_logged(each) else rates).append((formula, weight))
    levels = list(zip(sample.categories, factors, strict=True))
    steps = product_steps(sample, rounded(math.exp(log_constant)), powers, rates, levels)
    return sample.equation(steps, method="power law")
