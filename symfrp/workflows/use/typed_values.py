"""The text of one field of a calculator: a number, with or without a unit."""

import math
import re
from typing import NamedTuple

from symfrp.columns import split_header
from symfrp.equation import Variable
from symfrp.equation.kinds import kind_of
from symfrp.errors import InputError
from symfrp.units import SAME, Conversion, conversion, is_difference, is_same_unit, is_temperature, states_a_ratio

_TYPED = re.compile(r"(?P<number>[+\-−]?[.,]?[0-9][0-9.,]*(?:[eE][+\-−]?[0-9]+)?)\s*(?P<unit>.*)")
_MAY_BE_THOUSANDS = re.compile(r"[+\-−]?[1-9][0-9]{0,2},[0-9]{3}")


class Typed(NamedTuple):
    """The two parts of a field's text. The number is empty if the text does not begin with one."""

    number: str
    unit: str


def split_typed(text: str) -> Typed:
    """Separate the number from the unit that follows it."""
    found = _TYPED.fullmatch(text.strip())
    return Typed(found["number"], found["unit"]) if found else Typed("", "")


def field_unit(variable: Variable) -> str:
    """Return the unit of a plain number in the variable's field. Empty for a plain ratio, or if none is stated."""
    unit = variable.unit or split_header(variable.header)[1]
    return "" if unit == "-" else unit


def read_number(variable: Variable, text: str) -> float:
    """Read a field's text as a number in the field's unit.

    Raises InputError, with a sentence that says what to type.
    """
    number, unit = split_typed(text)
    if _MAY_BE_THOUSANDS.fullmatch(number):
        whole, decimal = number.replace(",", ""), number.replace(",", ".").rstrip("0").rstrip(".")
        raise InputError(
            f"{number} can be read in two ways. Type {whole}, or {decimal} if the comma is a decimal mark."
        )
    if number.count(",") + number.count(".") > 1:
        raise InputError("Type the number with one decimal mark at most, and no marks between thousands.")
    if not number:
        raise InputError(_what_to_type(variable))
    value = _change_from(unit, variable).apply(float(number.replace(",", ".").replace("−", "-")))
    if not math.isfinite(value):
        raise InputError("The number is too large. Type a smaller one.")
    return float(f"{value:.15g}")


def _change_from(unit: str, variable: Variable) -> Conversion:
    kind, own = kind_of(variable), field_unit(variable)
    if unit in ("", own):
        return SAME
    unfit = InputError(f'"{unit}" is not a valid unit for this field. {_what_to_type(variable)}')
    # The 1 of "200 1" and the sign of "5 -" would be mistaken for the unit of a pure number.
    if is_same_unit(unit, "") and not states_a_ratio(unit):
        raise unfit
    if not own and kind.unit not in ("", "-", "%", "fraction"):
        raise unfit
    own = kind.unit_for(own)
    if is_difference(unit) and is_temperature(own):
        raise unfit
    try:
        change = conversion(unit, own)
    except InputError:
        raise unfit from None
    if change.offset and not kind.is_specific:
        raise InputError(f"The value may be a temperature or a rise, and they convert differently. Type it in {own}.")
    return change


def _what_to_type(variable: Variable) -> str:
    unit = field_unit(variable)
    return (
        f"Type a number in {unit}, or a number with another unit of the same kind." if unit else "Type a plain number."
    )
