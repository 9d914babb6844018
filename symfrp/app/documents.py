"""Sections of a Document, and the reports that jobs wrote, inside a page."""

from collections.abc import Sequence

from nicegui import ui

from symfrp.app.frame import address
from symfrp.app.wording import as_field
from symfrp.projects.project import Project
from symfrp.report.document import Section
from symfrp.report.page import page_styles, render_sections

_REPORTS = {
    "derive": "report",
    "compare": "report",
    "calibrate": "calibration",
    "propose": "proposal",
    "durability": "durability",
}


def as_html(sections: Sequence[Section]) -> str:
    """The renderer escapes users' text."""
    return render_sections(sections, as_field)


def show_sections(sections: Sequence[Section]) -> ui.html:
    """Typeset as in a report."""
    ui.html(f".document {{ {page_styles()} }}", sanitize=False, tag="style")
    return ui.html(as_html(sections), sanitize=False).classes("document")


def show_report(project: Project, job: str) -> bool:
    """The job's own page, in a frame that has none of the app's rights. Gives whether it wrote one."""
    if f"{_REPORTS[job]}.html" not in project.files_of(job):
        return False
    frame = ui.element("iframe").classes("report")
    frame.props.update(
        src=address("report", project.folder.name, job, _REPORTS[job]), sandbox="allow-scripts", title="Report"
    )
    return True
