"""Documents that list what comes with symfrp: the catalogue, the glossary and the data sets."""

import pandas as pd

from symfrp.catalogue import STATUS_NOTE, catalogue
from symfrp.datasets import DATASETS
from symfrp.errors import setting
from symfrp.glossary import all_kinds
from symfrp.report.document import Document, Section, Table, Text
from symfrp.report.equation_sections import equation_section
from symfrp.workflows.inputs.given_equations import as_equation


def catalogue_document() -> Document:
    """List every entry of the catalogue, by family."""
    rows = [
        (
            each.origin.family,
            name,
            f"{each.origin.limit} limit" if each.origin.limit else each.kind,
            each.origin.status or "not stated",
        )
        for name, each in catalogue().items()
    ]
    table = pd.DataFrame(sorted(rows, key=lambda row: row[0].casefold()), columns=["Family", "Name", "Kind", "Status"])
    return Document("The catalogue", [Section("", [Table(table), Text(STATUS_NOTE)])])


def entry_document(name: str, design: bool) -> Document:
    """Describe one entry of the catalogue in full. With `design`, its safety factors take their design values."""
    equation = as_equation(name, design)
    return Document(name, [equation_section(equation), Section("", [Text(STATUS_NOTE)])])


def glossary_document() -> Document:
    """List every kind of column, with its meaning, unit and safe side."""
    rows = [
        (name, "" if kind.meaning == name else kind.meaning, kind.unit, kind.safe_side or "")
        for name, kind in all_kinds().items()
    ]
    table = pd.DataFrame(rows, columns=["Kind", "Meaning", "Unit like", "Safe side"])
    advice = (
        f"State a column's kind with {setting('kinds', {'COL': 'KIND'})}. "
        'The kind "unknown" makes symfrp assume nothing about a column.'
    )
    return Document("The glossary", [Section("", [Table(table), Text(advice)])])


def datasets_document() -> Document:
    """List every named data set, with its credit."""
    rows = [(name, each.about, each.credit, each.licence) for name, each in DATASETS.items()]
    table = pd.DataFrame(rows, columns=["Name", "What", "Credit", "Licence"])
    return Document("The data sets", [Section("", [Table(table)])])
