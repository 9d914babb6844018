"""What the glossary says about an equation's inputs and result: their kinds, their meanings and the safe side."""

from symfrp.equation.parts import Quantity
from symfrp.glossary import UNKNOWN, Kind, has_short_symbol, kind_named, recognise

_MATERIAL_PROPERTIES = ("strength", "modulus", "stiffness", "steel ratio times yield stress")


def kind_of(quantity: Quantity, is_result: bool = False) -> Kind:
    """Return the kind that the equation states. For a file that states none, recognise it from the header."""
    if quantity.kind:
        return kind_named(quantity.kind)
    kind = recognise(quantity.header, quantity.unit, is_result=is_result)
    if not is_result or not quantity.description:
        return kind
    described = recognise(quantity.description, quantity.unit, is_result=True)
    if kind.safe_side and described.safe_side not in (None, kind.safe_side):
        return UNKNOWN
    return kind if kind.safe_side or not described.safe_side else described


def confirmed_kind(quantity: Quantity, is_result: bool = False) -> Kind:
    """Return the quantity's kind, unless the only evidence is a short symbol: a b or an N with no unit may be anything."""
    kind = kind_of(quantity, is_result)
    lacks_its_unit = not quantity.unit and kind.unit not in ("", "-")
    return UNKNOWN if lacks_its_unit and has_short_symbol(quantity.header) else kind


def is_material_property(quantity: Quantity) -> bool:
    """Return whether a greater value means a stronger or a stiffer material."""
    return any(map(confirmed_kind(quantity).is_a, _MATERIAL_PROPERTIES))


def meaning_of(quantity: Quantity, is_result: bool = False) -> str:
    """Return the quantity's description, or else its kind's meaning. Empty if neither says more than the header."""
    if quantity.description:
        return quantity.description
    kind = confirmed_kind(quantity, is_result)
    return kind.meaning if kind.is_specific else ""
