"""The exact size of each named unit in SI base units. The tests check each size against Pint, which is slow to load."""

import math
from fractions import Fraction
from typing import NamedTuple

DIMENSIONS = ("length", "mass", "time", "temperature", "substance")


class Size(NamedTuple):
    """One named unit."""

    dimension: tuple[int, ...]
    """The power of each of DIMENSIONS."""
    size: Fraction


def _kind(sizes: dict[str, str | int | Fraction], **powers: int) -> dict[str, Size]:
    dimension = tuple(powers.get(name, 0) for name in DIMENSIONS)
    return {name: Size(dimension, Fraction(size)) for name, size in sizes.items()}


_GRAVITY = Fraction("9.80665")
"""Standard gravity (3rd CGPM, 1901)."""
_INCH, _POUND = Fraction("0.0254"), Fraction("0.45359237")
"""The inch and the pound, by the international yard and pound agreement of 1959."""
_POUND_FORCE = _POUND * _GRAVITY
_PSI = _POUND_FORCE / _INCH**2
_DAY = 86_400
_YEAR = Fraction("365.25") * _DAY
_FAHRENHEIT = Fraction(5, 9)
_DEGREES: dict[str, str | int | Fraction] = {"kelvin": 1, "degC": 1, "degF": _FAHRENHEIT, "degR": _FAHRENHEIT}

DIFFERENCES = {name: f"delta_{name}" for name in _DEGREES}
"""For each scale of temperature, the unit of a difference on it."""

SIZES = {
    **_kind(
        {"nanometer": "1e-9", "micrometer": "1e-6", "millimeter": "1e-3", "centimeter": "1e-2", "decimeter": "0.1"},
        length=1,
    ),
    **_kind({"meter": 1, "kilometer": 1000}, length=1),
    **_kind({"thou": _INCH / 1000, "inch": _INCH, "foot": 12 * _INCH, "yard": 36 * _INCH}, length=1),
    **_kind({"liter": "1e-3", "milliliter": "1e-6"}, length=3),
    **_kind({"milligram": "1e-6", "gram": "1e-3", "kilogram": 1, "tonne": 1000}, mass=1),
    **_kind({"pound": _POUND, "avoirdupois_pound": _POUND, "ounce": _POUND / 16}, mass=1),
    **_kind(
        {
            "millinewton": "1e-3",
            "newton": 1,
            "decanewton": 10,
            "kilonewton": 1000,
            "meganewton": "1e6",
            "force_kilogram": _GRAVITY,
            "force_metric_ton": 1000 * _GRAVITY,
            "force_pound": _POUND_FORCE,
            "kip": 1000 * _POUND_FORCE,
        },
        mass=1,
        length=1,
        time=-2,
    ),
    **_kind(
        {
            "pascal": 1,
            "kilopascal": 1000,
            "megapascal": "1e6",
            "gigapascal": "1e9",
            "psi": _PSI,
            "ksi": 1000 * _PSI,
            "megapsi": 1_000_000 * _PSI,
            "bar": 100_000,
            "atmosphere": 101_325,
        },
        mass=1,
        length=-1,
        time=-2,
    ),
    **_kind({"joule": 1, "kilojoule": 1000, "megajoule": "1e6", "kilocalorie": 4184}, mass=1, length=2, time=-2),
    **_kind({"watt": 1, "kilowatt": 1000}, mass=1, length=2, time=-3),
    **_kind({"millisecond": "1e-3", "second": 1, "minute": 60, "hour": 3600}, time=1),
    **_kind({"day": _DAY, "week": 7 * _DAY, "month": _YEAR / 12, "year": _YEAR}, time=1),
    **_kind({"hertz": 1}, time=-1),
    **_kind(_DEGREES, temperature=1),
    **_kind({DIFFERENCES[name]: size for name, size in _DEGREES.items()}, temperature=1),
    **_kind({"mole": 1}, substance=1),
    **_kind({"radian": 1, "milliradian": "1e-3", "degree": Fraction(math.pi) / 180}),
    **_kind({"percent": "1e-2", "permille": "1e-3", "ppm": "1e-6"}),
}
"""The size of each unit, by its name in Pint. A temperature's size is that of one step along its scale."""

ZEROS = {"degC": Fraction("273.15"), "degF": Fraction("459.67") * _FAHRENHEIT}
"""Where each scale that has no true zero starts, in kelvin."""
