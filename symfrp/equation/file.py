"""An Equation to and from the text of its file, for those who keep it inside something else."""

from symfrp.equation.model import Equation
from symfrp.equation.toml_format import decode, encode


def from_toml(stored: bytes, file: str) -> Equation:
    """The equation in a file's bytes. `file` names it in an error."""
    return decode(Equation, stored, file)


def as_toml(equation: Equation) -> str:
    """The text that `Equation.save` writes."""
    return encode(equation)
