"""One tab of a project. It draws itself from the disk, and again whenever another tab or a job changes that."""

from pathlib import Path
from typing import Any

from nicegui import ui

from symfrp.app.frame import address, attempt, box, notice
from symfrp.errors import InputError
from symfrp.projects.project import Project
from symfrp.projects.runs import Runs

_SECONDS_A_LOOK = 0.3


class Screen:
    """A subclass reads what it needs in `load`, which runs in a thread, and draws it in `show`."""

    fallback = ("Go to Tests", "tests")
    """Where to send a user for whom it cannot be loaded."""

    def __init__(self, body: ui.element, folder: Path, runs: Runs) -> None:
        self.body, self.project, self.runs = body, Project(folder), runs
        self._drawn_from: Any = None
        self._is_drawing = False

    def load(self) -> Any:
        """Raise InputError if there is nothing to show."""

    def show(self, loaded: Any) -> None:
        """Inside the page's empty body."""
        raise NotImplementedError

    def show_failure(self, error: InputError) -> None:
        """With what to do next."""
        with box("empty"), notice(str(error), "warning"):
            self.link(*self.fallback)

    def tick(self) -> None:
        """A few times a second, for what moves while a job runs."""

    async def open(self) -> None:
        """Draw it, and keep it up to date."""
        await self.redraw()
        ui.timer(_SECONDS_A_LOOK, self._look)

    async def redraw(self) -> None:
        """The keyboard's place and the scrolled positions are kept."""
        self._is_drawing = True
        try:
            self.acknowledge()
            loaded = await attempt(self.load)
            if self.body.is_deleted:
                return
            self.body.client.run_javascript("keepPlace()")
            self.body.clear()
            with self.body:
                self.show_failure(loaded) if isinstance(loaded, InputError) else self.show(loaded)
        finally:
            self._is_drawing = False

    def acknowledge(self) -> None:
        """The page shows the project as it now is, so its own change needs no redrawing."""
        self._drawn_from = self._state()

    def link(self, text: str, tab: str) -> None:
        """To another tab of the project."""
        ui.link(text, address("project", self.project.folder.name, tab))

    def _state(self) -> Any:
        run = self.runs.latest(self.project.folder)
        return self.project.stamp(), run, run and run.state

    async def _look(self) -> None:
        if self._is_drawing:
            return
        if self._state() != self._drawn_from:
            await self.redraw()
        self.tick()
