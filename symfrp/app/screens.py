"""Every tab of a project, by its name in the address."""

from nicegui import ui

from symfrp.app import jobs
from symfrp.app.choose import Choose
from symfrp.app.documents import use_page_styles
from symfrp.app.frame import box, notice
from symfrp.app.screen import Screen
from symfrp.app.tests_screen import Tests
from symfrp.errors import InputError
from symfrp.projects.project import Project
from symfrp.projects.runs import Runs
from symfrp.projects.shelf import Shelf

_SCREENS: dict[str, type[Screen]] = {
    "tests": Tests,
    "derive": jobs.Derive,
    "choose": Choose,
    "compare": jobs.Compare,
    "margin": jobs.Margin,
    "hand-over": jobs.HandOver,
    "durability": jobs.Durability,
}


async def show_screen(body: ui.element, shelf: Shelf, runs: Runs, name: str, tab: str) -> None:
    """An unknown tab is taken for the first."""
    try:
        project = Project(shelf.folder(name))
    except InputError as error:
        body.clear()
        with body, box("empty"), notice(str(error), "warning"):
            ui.link("Go to Projects", "/")
        return
    use_page_styles()
    await _SCREENS.get(tab, Tests)(body, project, runs).open()
