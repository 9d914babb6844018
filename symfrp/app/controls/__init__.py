"""Fields and lists that can be updated while a user works in them."""

from symfrp.app.controls.fields import Menu, TextField, TickList
from symfrp.app.controls.parts import Part, Rows

__all__ = ["Menu", "Part", "Rows", "TextField", "TickList"]
