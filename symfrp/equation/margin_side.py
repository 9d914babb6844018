"""The side of a margin in plain words, and where it came from."""

from typing import Literal

from symfrp.equation.origin import SafeSide

SideSource = Literal["user", "equation", "derivation", "kind"]

SIDES = {"lower": "lower (a resistance)", "higher": "upper (a demand)"}
"""The name of each side, short enough for a table."""

_VALUES = {
    "lower": "lower values, as for a resistance",
    "higher": "upper values, as for a demand or a required length",
}
SOURCES = {
    "user": "The user chose that side.",
    "equation": "The equation's file states that side.",
    "derivation": "That side was set when the equation was derived: by the user, or else from the result's kind.",
    "kind": "That side was taken from the result's kind.",
}
"""Where the side came from, as a sentence."""


def side_statement(side: SafeSide, source: SideSource | None = None) -> str:
    """Return a sentence on whether the characteristic and design values are lower or upper values, and why if known."""
    statement = f"The characteristic and design values are {_VALUES[side]}."
    return f"{statement} {SOURCES[source]}" if source else statement
