"""What a service-life study says."""

from functools import partial

import pandas as pd

from symfrp.report import fit_figures
from symfrp.report.document import Document, Pictures, Section, Table, paragraphs
from symfrp.workflows.durability.result import Durability


def durability_document(result: Durability) -> Document:
    """The laws, the factors and their limits."""
    service = result.service
    retention = f"Retention after {service.years:g} years at {service.temperature:g} °C, with 95% intervals"
    sections = [
        Section("", paragraphs(result.tests.notes)),
        Section(retention, [Table(result.laws, ".1f")]),
        Section("Reduction factors", [Table(result.factors, ".2f"), *paragraphs(result.notes)]),
        Section("Figures", [Pictures({"retention": "The mean retention by each law, through the service life."})]),
    ]
    figures = {"retention": partial(fit_figures.plot_curves, result.curves, "Retention (%)")}
    sheets = {"Laws": result.laws, "Factors": result.factors, "Notes": pd.DataFrame({"note": result.notes})}
    return Document("Service life", sections, figures, sheets)
