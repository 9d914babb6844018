"""The document of a proposal, in the order of a ballot: the recommendation, the clause, and the commentary."""

import pandas as pd

from symfrp.report.document import Document, Section, Table
from symfrp.workflows.propose.clause_text import clause_section
from symfrp.workflows.propose.commentary import commentary, commentary_figures
from symfrp.workflows.propose.first_page import first_page
from symfrp.workflows.propose.result import Proposal

_SIGNATURE_WIDTHS = (3.0, 5.5, 5.5, 3.0)


def proposal_document(result: Proposal) -> Document:
    """Build the document of a proposal.

    The terminal shows the first page and the clause. The document can also draw the annex's figures.
    """
    blank = pd.DataFrame({"": ["Prepared by\n", "Checked by\n"], "Name": "", "Signature": "", "Date": ""})
    signatures = Section("Signatures", [Table(blank, widths=_SIGNATURE_WIDTHS)], is_detail=True, level=2)
    sections = [*first_page(result), clause_section(result), *commentary(result), signatures]
    return Document(result.title, sections, {**result.annex.figures, **commentary_figures(result)})
