"""The glossary: what each column of a table is. This is the only package that reads the words of a header."""

from symfrp.glossary.kind import UNKNOWN, Kind, temperature_or_rise
from symfrp.glossary.loading import all_kinds, kind_named, require_kind
from symfrp.glossary.recognition import has_short_symbol, is_specified_value, recognise
from symfrp.glossary.table_kinds import ColumnKinds, column_kind, kinds_of, with_kinds

__all__ = [
    "UNKNOWN",
    "ColumnKinds",
    "Kind",
    "all_kinds",
    "column_kind",
    "has_short_symbol",
    "is_specified_value",
    "kind_named",
    "kinds_of",
    "recognise",
    "require_kind",
    "temperature_or_rise",
    "with_kinds",
]
