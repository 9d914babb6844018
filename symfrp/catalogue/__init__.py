"""Finding code clauses, and binding an equation to a user's columns."""

from symfrp.catalogue.binding import Binding, bind, mappable_symbols
from symfrp.catalogue.entries import STATUS_NOTE, catalogue, find_equation, limits
from symfrp.catalogue.reasons import UnfitTableError

__all__ = [
    "STATUS_NOTE",
    "Binding",
    "UnfitTableError",
    "bind",
    "catalogue",
    "find_equation",
    "limits",
    "mappable_symbols",
]
