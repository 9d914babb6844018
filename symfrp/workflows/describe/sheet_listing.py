"""The description of a workbook whose sheet has not yet been chosen."""

from symfrp.errors import InputError, quoted, setting
from symfrp.report.document import Document, Section, Text
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.settings.shared import Reading


def sheets_document(file: str, sheets: list[str]) -> Document:
    """Return a document with the size and the headers of each sheet's table."""
    sections = [Section(f'Sheet "{sheet}"', [Text(_about(file, sheet))]) for sheet in sheets]
    advice = Text(f"\nAdd {setting('sheet', 'NAME')} to describe one. Nothing was written.")
    return Document(file, [*sections, Section("", [advice])])


def _about(file: str, sheet: str) -> str:
    try:
        table = Source(Reading(file=file, sheet=sheet)).table
    except InputError as error:
        return str(error)
    return f"{len(table)} rows of {quoted(table.columns, 30)}"
