"""Retention (%) against `ts`, the time in days at a reference temperature that ages a bar as much as the real exposure."""

from typing import NamedTuple

from symfrp.algebra.expression import Expr
from symfrp.algebra.parser import parse_formula

GAS_CONSTANT, ZERO_CELSIUS = 8.314462, 273.15

SHIFT = parse_formula(f"t * exp(1000 * Ea / {GAS_CONSTANT} * (1 / (T0 + {ZERO_CELSIUS}) - 1 / (T + {ZERO_CELSIUS})))")
"""The Arrhenius time shift, with Ea in kJ/mol."""


class Constant(NamedTuple):
    """A constant to be fitted, with the value that the fit starts from and its bounds."""

    description: str
    unit: str
    start: float
    low: float
    high: float


class Law(NamedTuple):
    """A formula for retention, and the constants that are its own."""

    formula: Expr
    constants: dict[str, Constant]
    """The constants other than Ea and the time constant tau, which every law has."""
    inverse: Expr
    """The shifted time at which the retention falls to Y. It is undefined if that never happens."""


LAWS = {
    # Y = b - a log10(t), written through the time at which the loss begins, and kept within 0 to 100.
    "logarithmic": Law(
        parse_formula("max(100 - a * log10(max(ts / tau, 1)), 0)"),
        {"a": Constant("loss for each tenfold increase in time", "%", 30, 0, 1000)},
        parse_formula("tau * 10^((100 - Y) / a)"),
    ),
    "exponential": Law(parse_formula("100 * exp(-ts / tau)"), {}, parse_formula("tau * ln(100 / Y)")),
    "plateau": Law(
        parse_formula("Yinf + (100 - Yinf) * exp(-ts / tau)"),
        {"Yinf": Constant("the plateau", "%", 20, 0, 100)},
        parse_formula("tau * ln((100 - Yinf) / (Y - Yinf))"),
    ),
    "Avrami": Law(
        parse_formula("100 * exp(-(ts / tau)^m)"),
        {"m": Constant("exponent", "", 1, 0.05, 5)},
        parse_formula("tau * ln(100 / Y)^(1 / m)"),
    ),
}
