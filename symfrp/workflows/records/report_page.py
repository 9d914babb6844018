"""A job's report page and its figures, written as the job's settings ask."""

from collections.abc import Callable, Sequence
from pathlib import Path

from symfrp.report.document import Document
from symfrp.report.page import write_pages
from symfrp.workers import nothing
from symfrp.workflows.settings.shared import JobSpec


def write_page(
    document: Document,
    file: Path,
    spec: JobSpec,
    for_word: Sequence[str] = (),
    meanwhile: Callable[[], object] = nothing,
) -> None:
    """Write the page, and the folder `figures` beside it.

    `for_word` names the figures that a Word file needs as PNG. This thread runs `meanwhile` while the workers begin.
    """
    write_pages({file: document}, document.figures if spec.png else for_word, spec.workers, meanwhile)
