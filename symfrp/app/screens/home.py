"""The first page: start a project, or open, rename, copy or remove one."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from nicegui import run, ui

from symfrp.app.controls import Part, Rows, TextField
from symfrp.app.frame import (
    Frame,
    address,
    attempt,
    box,
    complain,
    heading,
    hint,
    notice,
    notices,
    small_button,
    upload,
)
from symfrp.app.job_pages import TITLES
from symfrp.app.loading import loaded
from symfrp.errors import InputError, counted
from symfrp.projects.workspace import Entry, Workspace

_SECONDS_A_LOOK = 2


class _Row(NamedTuple):
    link: ui.link
    title: TextField
    changed: ui.label
    about: ui.label
    equation: ui.label


class HomeScreen:
    """The first page. It lists the projects before the slow modules have loaded."""

    def __init__(self, frame: Frame, workspace: Workspace) -> None:
        self.frame, self.workspace = frame, workspace
        self.entries: dict[str, Entry] = {}
        self._summed_up: dict[str, Entry] = {}
        self._is_starting = False
        self._managing = asyncio.Lock()
        """The lock that keeps the user's actions in their order."""

    async def open(self) -> None:
        """Build the page, and keep its list up to date."""
        self.frame.stop_waiting()
        with self.frame.body, box("home"):
            with box("stack"):
                heading("Your projects")
                hint(f"In {self.workspace.root}. Folders that the command line made are listed too.")
                self.none = notice("There are none yet. Drop in a workbook, or take a public set of tests.")
                self.rows = Rows(self._build_row, "projects")
                self.bin = Part("stack", "tight")
            with box("stack"):
                heading("New project")
                with box("stack") as starting:
                    ui.spinner()
        self._list()
        self.managing: Any = await run.io_bound(loaded, "projects.managing")
        if self.managing is not None and not starting.is_deleted:
            starting.clear()
            with starting:
                self._build_ways_to_start()
            ui.timer(_SECONDS_A_LOOK, self._refresh)

    def _list(self) -> dict[str, _Row]:
        """Update the list of projects, and return its rows.

        The rows keep their order while the page is open, so that no row moves under the pointer.
        """
        latest = {each.name: each for each in self.workspace.entries()}
        order = [
            *(name for name in latest if name not in self.entries),
            *(name for name in self.entries if name in latest),
        ]
        self.entries = {name: latest[name] for name in order}
        self.none.set_visibility(not latest)
        rows = self.rows.show(self.entries)
        for name, row in rows.items():
            entry = self.entries[name]
            row.link.set_text(entry.title)
            row.title.show(entry.title)
            folder = "" if entry.title == name else f", in the folder {name}"
            row.changed.set_text(f"{datetime.fromtimestamp(entry.changed):%Y-%m-%d %H:%M}{folder}")
        self.bin.show(self._show_bin, [(each.name, each.title) for each in self.workspace.bin.entries()])
        return rows

    async def _refresh(self) -> None:
        for name, row in self._list().items():
            if self._summed_up.get(name) != (entry := self.entries.get(name)) and entry is not None:
                self._summed_up[name] = entry
                overview = await attempt(self.managing.overview_of, self.workspace.root / name)
                if overview is not None and not isinstance(overview, InputError):
                    row.about.set_text(_in_words(overview))
                    row.equation.set_text(overview.formula)

    def _build_row(self, name: str) -> _Row:
        def start_renaming() -> None:
            title.set_visibility(True)
            title.run_method("select")

        async def rename(text: str) -> None:
            await self._manage("rename", name, text)
            title.set_visibility(False)

        with box("line"):
            link = ui.link("", address("project", name, "tests")).classes("grow title")
            small_button("Rename", start_renaming, f"Rename {name}")
            small_button("Copy", partial(self._manage, "copy", name), f"Copy {name}")
            small_button("Remove", partial(self._manage, "remove", name), f"Remove {name}")
        title = TextField("Name", rename)
        title.set_visibility(False)
        self._summed_up.pop(name, None)
        return _Row(link, title, hint(), hint(), ui.label().classes("steps-text"))

    def _show_bin(self, removed: list[tuple[str, str]]) -> None:
        if removed:
            heading("Bin")
            hint(f"Removed projects stay whole in {self.workspace.bin.root}, until you delete that folder.")
        for name, title in removed:
            with box("line"):
                ui.label(title).classes("grow")
                small_button("Put back", partial(self._manage, "restore", name), f"Put back {name}")

    async def _manage(self, action: str, *arguments: str) -> None:
        async with self._managing:
            managing: Any = await run.io_bound(loaded, "projects.managing")
            outcome = await attempt(getattr(managing, action), self.workspace, *arguments)
        with self.frame.body:  # the row may be gone by now
            if isinstance(outcome, InputError):
                complain(outcome)
            self._list()

    def _build_ways_to_start(self) -> None:
        hint(
            "One test per row, units in the headers, and each test's source in a column. Your file stays on this machine."
        )
        label = "Drop a workbook or a CSV file here, or click to choose one"
        upload(label, self.managing.TABLE_SUFFIXES, partial(self._start, self.managing.project_from_table))
        heading("Or take a public set")
        self.fetching = Part()
        with box("list"):
            for name, dataset in sorted(self.managing.DATASETS.items(), key=lambda each: each[1].original is not None):
                with ui.element("button").classes("entry").on("click", partial(self._take_dataset, name)):
                    with box("grow"):
                        ui.label(dataset.about[0].upper() + dataset.about[1:])
                        hint(dataset.credit)
                    hint("" if dataset.original is None else "downloaded once")

    async def _take_dataset(self, name: str) -> None:
        self.fetching.show(notices, ("Fetching it…", "plain"))
        if error := await self._start(self.managing.project_from_dataset, name):
            self.fetching.show(notices, (str(error), "error"))

    async def _start(self, make: Callable[..., Any], *arguments: Any) -> InputError | None:
        """Make one project, however often it is asked for before the page changes."""
        if self._is_starting:
            return None
        self._is_starting = True
        outcome = await attempt(make, self.workspace, *arguments)
        if isinstance(outcome, InputError):
            self._is_starting = False
            return outcome
        ui.navigate.to(address("project", outcome.folder.name, "tests"))
        return None


def _in_words(overview: Any) -> str:
    parts = [
        overview.result,
        overview.tests and counted(overview.tests, "test"),
        overview.equations and counted(overview.equations, "equation"),
        overview.jobs and f"results: {', '.join(TITLES[job] for job in overview.jobs)}",
        overview.chosen and f"chosen: {overview.chosen}",
    ]
    return overview.problem or "; ".join(filter(None, parts)) or "Nothing is derived yet."
