"""Sections of a Document, and the reports that jobs wrote, inside a page."""

from collections.abc import Sequence

from nicegui import ui

from symfrp.app.frame import address
from symfrp.app.wording import as_field
from symfrp.report.document import Section
from symfrp.report.page import page_styles, render_sections


def as_html(sections: Sequence[Section]) -> str:
    """Render some sections. The renderer escapes users' text."""
    return render_sections(sections, as_field)


def add_document_styles() -> None:
    """Add the styles of a report to the page, for its documents. Call this once for each page."""
    ui.html(f".document {{ {page_styles()} }}", sanitize=False, tag="style")


def document() -> ui.html:
    """Add a place for what `as_html` returns."""
    return ui.html("", sanitize=False).classes("document")


def show_report(project_name: str, job: str, version: str) -> None:
    """Add a job's own page, in a frame that has none of the app's rights."""
    frame = ui.element("iframe").classes("report")
    frame.props.update(src=f"{address('report', project_name, job)}?{version}", sandbox="allow-scripts", title="Report")
