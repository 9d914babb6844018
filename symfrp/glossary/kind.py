"""A kind of column, such as "concrete strength", and what is known about it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from symfrp.errors import InputError, setting
from symfrp.units import Conversion, as_difference, conversion, is_known, usual_units

ANY_VALUE = (-math.inf, math.inf)


@dataclass(frozen=True, kw_only=True)
class Kind:
    """One entry of the glossary, with what it inherits filled in. docs/glossary.md explains each field."""

    name: str
    meaning: str = ""
    typeset: str = ""
    ancestors: tuple[str, ...] = ()
    """The broader kinds, nearest first."""
    is_general: bool = False
    holds: Literal["numbers", "categories", "labels"] = "numbers"
    is_distinct: bool = False
    unit: str = ""
    """Any unit of the kind's dimension; empty if it can have any dimension. `possible` and `usual` are in this unit."""
    is_difference: bool = False
    possible: tuple[float, float] = ANY_VALUE
    usual: tuple[float, float] = ANY_VALUE
    safe_side: Literal["lower", "higher"] | None = None
    input: Literal["yes", "ask", "never"] = "yes"
    may_be_absent: bool = False
    part: Literal["", "bar amount", "bar strength", "bar modulus", "modulus", "layer thickness"] = ""
    component: str = ""
    shows: tuple[str, ...] = ()
    also_takes: tuple[str, ...] = ()

    @property
    def is_known(self) -> bool:
        """Whether this is any kind other than the unknown kind."""
        return self != UNKNOWN

    @property
    def is_specific(self) -> bool:
        """Whether the kind names one quantity, so that it has a meaning to print and a clause can require it."""
        return self.is_known and not self.is_general

    def is_a(self, name: str) -> bool:
        """Return whether this is the named kind, or a narrower one."""
        return name == self.name or name in self.ancestors

    def fits_unit(self, unit: str) -> bool:
        """Return whether a column of this kind can have the unit. A missing or unknown unit fits every kind."""
        if not unit or not is_known(unit):
            return True
        if self.holds != "numbers":
            return unit == "-"
        return not self.unit or self._change_from(unit) is not None

    def unit_for(self, unit: str) -> str:
        """Return the unit as it applies to this kind: °C is Δ°C for a rise, which converts with no offset."""
        return as_difference(unit) if self.is_difference else unit

    def impossible(self, values: np.ndarray, unit: str) -> np.ndarray:
        """Mark the values that the quantity cannot have. Zero is allowed, since tables use it for "none"."""
        return self._outside(self.possible, values, unit) & (values != 0)

    def is_usual(self, value: float, unit: str) -> bool:
        """Return whether the value is possible, and inside the usual range."""
        return not any(self._outside(ends, np.array([value]), unit)[0] for ends in (self.usual, self.possible))

    def units_that_fit(self, values: np.ndarray, unit: str) -> list[str]:
        """List the other usual units in which every one of these values would be possible."""
        return [other for other in usual_units(unit) if other != unit and not self.impossible(values, other).any()]

    def possible_in(self, unit: str) -> tuple[float, float]:
        """Convert the possible range to another unit."""
        low, high = map(conversion(self.unit, unit).apply, self.possible)
        return low, high

    def _outside(self, ends: tuple[float, float], values: np.ndarray, unit: str) -> np.ndarray:
        """Mark the values outside `ends`. With no unit to convert from, no value is known to be outside."""
        change = self._change_from(unit) if unit and self.unit else None
        if change is None and self.unit:
            return np.zeros(len(values), dtype=bool)
        # Rounded, so that a value on the limit is inside it in every unit.
        own = np.round(change.apply(values) if change else values, 9)
        return (own < ends[0]) | (own > ends[1])

    def _change_from(self, unit: str) -> Conversion | None:
        try:
            return conversion(unit, self.unit)
        except InputError:
            return None


UNKNOWN = Kind(name="unknown")


def temperature_or_rise(header: str) -> str:
    """Return the message that asks whether a column of degrees holds temperatures or rises, with no full stop."""
    temperature, rise = (setting("kinds", {header: name}) for name in ("temperature", "temperature rise"))
    return (
        f'"{header}" must change its scale, and a temperature converts differently from a rise '
        f"(add {temperature} or {rise})"
    )
