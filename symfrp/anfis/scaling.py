"""The standard scales on which the rules work. Their constants are short, and are the ones that the equation prints."""

import math
from dataclasses import dataclass

import numpy as np

from symfrp.algebra.expression import Expr, Name, call
from symfrp.algebra.monomials import Monomial, sum_of
from symfrp.algebra.operators import evaluate
from symfrp.equation import Quantity

_LOG_REACH = 1000.0
"""A logged input is clipped at this factor beyond its range."""
_PLAIN_REACH = 10.0
"""Any other input is clipped at this many ranges beyond its range."""
_FIGURES = 4


@dataclass(frozen=True)
class Scale:
    """A standard scale: z = ln(x / centre) / spread when logged, and otherwise (x - centre) / spread."""

    quantity: Quantity
    is_logged: bool
    centre: float
    spread: float
    limits: tuple[float, float] | None = None
    """Limits far beyond the tests at which x is clipped, so that every input gives a finite prediction."""

    @property
    def formula(self) -> Expr:
        """The formula for z in terms of x, as the equation prints it."""
        x: Expr = Name(self.quantity.symbol)
        if self.limits is not None:
            x = call("min", call("max", x, self.limits[0]), self.limits[1])
        if self.is_logged:
            return call("div", call("ln", call("div", x, self.centre)), self.spread)
        return call("div", sum_of([Monomial(1.0, ((x, 1.0),)), Monomial(-self.centre)]), self.spread)

    def standard(self, values: np.ndarray) -> np.ndarray:
        """Convert the user's values to z."""
        return evaluate(self.formula, {self.quantity.symbol: values})

    @property
    def origin(self) -> float:
        """The position of z = 0 on the natural scale, which is ln x when logged and otherwise x."""
        return math.log(self.centre) if self.is_logged else self.centre

    def natural(self, z: np.ndarray) -> np.ndarray:
        """Convert z to ln x when logged, and otherwise to x."""
        return self.origin + self.spread * z

    def original(self, z: np.ndarray) -> np.ndarray:
        """Convert z to the user's values."""
        return np.exp(self.natural(z)) if self.is_logged else self.natural(z)


def fit_scale(quantity: Quantity, values: np.ndarray, is_logged: bool, is_held: bool = False) -> Scale:
    """Return the scale that gives a mean near 0 and a standard deviation near 1. With `is_held`, it has limits."""
    natural = np.log(values) if is_logged else values
    spread = _short(natural.std()) if np.ptp(natural) else 1.0
    centre = float(np.exp(natural.mean()) if is_logged else natural.mean())
    deviation = spread * centre if is_logged else spread  # in the user's units
    places = _FIGURES - 1 - math.floor(math.log10(deviation))
    low, high = float(values.min()), float(values.max())
    if is_logged:
        limits = _short(low / _LOG_REACH), _short(high * _LOG_REACH)
    else:
        reach = _PLAIN_REACH * (high - low)
        limits = round(low - reach, places), round(high + reach, places)
    return Scale(quantity, is_logged, round(centre, places) + 0.0, spread, limits if is_held else None)


def _short(value: float) -> float:
    return float(f"{value:.{_FIGURES}g}")
