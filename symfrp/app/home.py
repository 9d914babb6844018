"""The first page: start a project, or open one."""

from datetime import datetime
from functools import partial
from typing import Any

from nicegui import run, ui

from symfrp.app.frame import address, attempt, box, heading, hint, notice, upload
from symfrp.app.loading import loaded
from symfrp.errors import InputError
from symfrp.projects.shelf import Shelf


async def show_home(shelf: Shelf, body: ui.element) -> None:
    """The projects are listed before the reader has loaded."""
    body.clear()
    with body, box("home"):
        with box("stack"):
            heading("New project")
            with box("stack") as starting:
                ui.spinner()
        with box("stack"):
            _projects(shelf)
    tables: Any = await run.io_bound(loaded, "projects.tables")
    if tables is not None:  # else the tab was closed meanwhile
        starting.clear()
        with starting:
            _ways_to_start(shelf, tables)


def _projects(shelf: Shelf) -> None:
    heading("Your projects")
    entries = shelf.entries()
    hint(f"In {shelf.root}. Folders that the command line made are listed too.")
    if not entries:
        notice("There are none yet. Drop in a workbook, or take a public set of tests.")
    with box("list"):
        for entry in entries:
            with ui.link(target=address("project", entry.name, "tests")).classes("entry"):
                ui.label(entry.name).classes("grow")
                hint(f"{datetime.fromtimestamp(entry.changed):%Y-%m-%d %H:%M}")


def _ways_to_start(shelf: Shelf, tables: Any) -> None:
    async def start(make: Any, *arguments: Any) -> Any:
        project = await attempt(make, shelf, *arguments)
        if not isinstance(project, InputError):
            ui.navigate.to(address("project", project.folder.name, "tests"))
        return project

    async def take_dataset(name: str) -> None:
        problems.clear()
        with problems:
            notice("Fetching it…")
        if isinstance(outcome := await start(tables.project_from_dataset, name), InputError):
            problems.clear()
            with problems:
                notice(str(outcome), "error")

    hint(
        "One test a row, units in the headers, and the source of each test in a column. Your file stays on this machine."
    )
    problems = box()
    upload(
        "Drop a workbook or a CSV file here", tables.TABLE_SUFFIXES, partial(start, tables.project_from_table), problems
    )
    heading("Or take a public set")
    with box("list"):
        for name, dataset in sorted(tables.DATASETS.items(), key=lambda each: each[1].original is not None):
            with ui.element("button").classes("entry").on("click", partial(take_dataset, name)):
                with box("grow"):
                    ui.label(dataset.about[0].upper() + dataset.about[1:])
                    hint(dataset.credit)
                hint("" if dataset.original is None else "downloaded once")
