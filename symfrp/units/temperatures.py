"""Temperatures and differences of temperature. A rise of 40 °C is a rise of 72 °F, not of 104 °F."""

from symfrp.errors import InputError, setting
from symfrp.units.sizes import DIFFERENCES
from symfrp.units.spelling import read_unit

SCALES = {"degC": "°C", "degF": "°F", "kelvin": "K", "degR": "°R"}
"""How each scale of temperature is written, by its name in `sizes`."""

_SCALE_OF = {**SCALES, **{DIFFERENCES[name]: text for name, text in SCALES.items()}}


def is_temperature(unit: str) -> bool:
    """Return whether the unit is a scale of temperature, such as °C. A difference is not, and nor is °C/min."""
    return _lone_name(unit) in SCALES


def is_difference(unit: str) -> bool:
    """Return whether the unit is that of a difference of temperature, such as Δ°C."""
    return _lone_name(unit) in DIFFERENCES.values()


def as_difference(unit: str) -> str:
    """Return the unit of a difference on a scale of temperature. Any other unit is returned unchanged.

    Examples
    --------
    >>> as_difference("deg F"), as_difference("K"), as_difference("mm")
    ('Δ°F', 'ΔK', 'mm')
    """
    return f"Δ{scale_of(unit)}" if is_temperature(unit) else unit


def scale_of(unit: str) -> str:
    """Return the scale of temperature that a unit names: °C for degC, Δ°C and °C/min. Empty if it names none."""
    return next((_SCALE_OF[name] for name, _ in read_unit(unit) or () if name in _SCALE_OF), "")


def may_be_kips(unit: str) -> bool:
    """Return whether the unit is a bare K, which is kelvin to most engineers and kips to some."""
    return unit.strip() == "K"


def kips_or_kelvin(header: str) -> InputError:
    """Make the error that asks what a column's K means."""
    kips, kelvin = (setting("units", {header: unit}) for unit in ("kip", "kelvin"))
    return InputError(f'The K of "{header}" may be kips or kelvin. Say which, with {kips} or {kelvin}.')


def _lone_name(unit: str) -> str:
    match read_unit(unit):
        case ((name, 1),):
            return name
    return ""
