"""Conversion of an Equation to and from the text of its file, for storing it inside another file."""

from symfrp.equation.model import Equation
from symfrp.equation.toml_format import decode, encode


def from_toml(stored: bytes, file: str) -> Equation:
    """Return the equation in a file's bytes. `file` names the file in an error."""
    return decode(Equation, stored, file)


def as_toml(equation: Equation) -> str:
    """Return the text that `Equation.save` writes."""
    return encode(equation)
