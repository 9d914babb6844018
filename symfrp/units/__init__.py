"""Units as engineers write them. This package decides what a name means, and converts it."""

from symfrp.units.conversion import SAME, Conversion, Measure, conversion, is_same_unit, measure, spans_decades
from symfrp.units.spelling import is_known, states_a_ratio
from symfrp.units.systems import SYSTEMS, counterpart, usual_units

__all__ = [
    "SAME",
    "SYSTEMS",
    "Conversion",
    "Measure",
    "conversion",
    "counterpart",
    "is_known",
    "is_same_unit",
    "measure",
    "spans_decades",
    "states_a_ratio",
    "usual_units",
]
