"""Inputs whose power the user fixes. The result is proportional to each power, and the search omits those inputs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symfrp.algebra.expression import Call, Expr, Name, call
from symfrp.algebra.monomials import power_of
from symfrp.algebra.noise import without_noise
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.trends import find_numeric
from symfrp.errors import InputError
from symfrp.fitting.exponents import read_exponent
from symfrp.fitting.frames import Frame
from symfrp.fitting.sample import Sample
from symfrp.gep.search.inputs import PURE, Input, modifier_for, read_input
from symfrp.gep.search.vocabulary import typical_size


class Pin(NamedTuple):
    """One input's power, split as a clause writes it: d^0.8 is d in the mechanisms, times (300 / d)^0.2."""

    input: Input
    inside: float
    """Its exponent in the mechanisms."""
    outside: float
    """Its exponent in the modifier."""
    reference: float

    @property
    def dimension_power(self) -> int:
        """The power of its dimension in a mechanism. For a strength under a root, this is 1."""
        return math.ceil(self.inside)

    def values(self, column: np.ndarray) -> np.ndarray:
        """Return the product of the inside and the outside part."""
        return column**self.inside * (column / self.reference) ** self.outside

    @property
    def modifier(self) -> Expr:
        """The formula of the modifier, written with a positive exponent."""
        name = Name(self.input.symbol)
        over = call("div", name, self.reference) if self.reference != 1 else name
        return power_of(over if self.outside > 0 else call("div", self.reference, name), abs(self.outside))


@dataclass(frozen=True)
class PinnedFrame(Frame):
    """A frame in which the search fits the results divided by the pinned powers. The equation multiplies them back in."""

    pins: tuple[Pin, ...] = ()

    def transform(self, values: Mapping[str, np.ndarray], count: int) -> tuple[Mapping[str, np.ndarray], np.ndarray]:
        """Return the values unchanged, and the product of the pinned powers."""
        return values, math.prod((each.values(values[each.input.symbol]) for each in self.pins), start=np.ones(count))

    @cached_property
    def inner(self) -> Sample:
        """The tests that the search fits, without the pinned inputs."""
        outer, pinned = self.outer, {each.input.symbol for each in self.pins}
        variables = tuple(each for each in outer.variables if each.symbol not in pinned)
        return replace(outer, variables=variables, y=outer.y / self.transform(outer.values, len(outer))[1])

    @property
    def supplied(self) -> dict[Input, int]:
        """The inputs that every mechanism will hold, with the power of the dimension that each gives it."""
        return {each.input: each.dimension_power for each in self.pins if each.inside}

    def whole(self, steps: list[Step | Lookup]) -> Equation:
        """Return the whole equation, with the pinned powers multiplied in.

        The inside parts go into every mechanism. If no mechanism has a step of its own, they go into the result.
        """
        *earlier, last = steps
        assert isinstance(last, Step)
        is_mechanism = [isinstance(each, Step) and _is_base(each) for each in earlier]
        earlier = [self._holding(each) if own else each for each, own in zip(earlier, is_mechanism, strict=True)]
        formula = (last if any(is_mechanism) else self._holding(last)).formula
        for pin in (each for each in reversed(self.pins) if each.outside):
            symbol = self.outer.new_symbol(f"k_{pin.input.symbol}", [each.symbol for each in earlier])
            about = modifier_for(each for each in self.outer.variables if each.symbol == pin.input.symbol)
            earlier.insert(0, Step(symbol=symbol, formula=pin.modifier, unit=PURE, description=about))
            formula = _leading(Name(symbol), formula)
        return self.outer.equation([*earlier, replace(last, formula=formula)])

    def _holding(self, step: Any) -> Step:
        top, bottom = step.formula.args if _is(step.formula, "div") else (step.formula, None)
        for pin in sorted((each for each in self.pins if each.inside), key=lambda each: each.inside != 1):
            factor = power_of(Name(pin.input.symbol), abs(pin.inside))
            if pin.inside > 0:
                top = call("mul", top, factor)
            else:
                bottom = factor if bottom is None else call("mul", factor, bottom)
        return replace(step, formula=top if bottom is None else call("div", top, bottom))


def _is_base(step: Step) -> bool:
    """Return whether the step is a mechanism. A clause's ratios are pure numbers; other links' steps have no unit."""
    return step.unit not in ("", PURE)


def _is(formula: Expr, operator: str) -> bool:
    return isinstance(formula, Call) and formula.operator == operator


def _leading(factor: Expr, formula: Expr) -> Expr:
    """Return the product with this factor first, and with no brackets."""
    match formula:
        case Call("mul" | "div" as operator, (left, right)):
            return call(operator, _leading(factor, left), right)
    return call("mul", factor, formula)


def pinned_frame(sample: Sample, exponents: Mapping[str, Any], is_clause: bool) -> PinnedFrame:
    """Make the frame for the pinned exponents. `exponents` holds a number, or text such as "1/3", by header."""
    pins: dict[str, Pin] = {}
    for name, given in exponents.items():
        variable = find_numeric(sample.variables, str(name))
        if variable.symbol in pins:
            raise InputError(f'"{variable.header}" is given two exponents.')
        if variable.range[0] <= 0:
            raise InputError(f'The exponent of "{variable.header}" cannot be pinned: it is not positive in every test.')
        pinned, exponent = read_input(variable), read_exponent(name, given)
        inside = _inside(pinned, exponent) if is_clause else exponent
        reference = float(f"{typical_size(sample.values[variable.symbol]):.1g}")
        pins[variable.symbol] = Pin(pinned, inside, without_noise(exponent - inside), reference)
    return PinnedFrame(sample, pins=tuple(pins.values()))


def _inside(pinned: Input, exponent: float) -> float:
    if pinned.is_matrix_strength and 0 < exponent <= 1:
        return exponent
    return float(round(exponent)) if pinned.dimension and pinned.can_multiply else 0.0
