"""One tab of a project. It is built once, and follows whatever a job or another tab does to the project."""

import asyncio
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Generic, TypeVar

from nicegui import background_tasks, ui

from symfrp.app.controls import Part
from symfrp.app.frame import Frame, address, as_input_error, attempt, box, complain, notice
from symfrp.app.job_pages import TITLES
from symfrp.errors import InputError
from symfrp.projects.project import Project
from symfrp.projects.runs import latest_run, running
from symfrp.projects.view import View

Shown = TypeVar("Shown")
_SECONDS_A_LOOK = 0.25


class Screen(Generic[Shown]):
    """The base class of a project's tabs.

    A subclass makes its elements in `build`, computes what they show in `load`, and fills them in `show`.
    """

    def __init__(self, frame: Frame, folder: Path) -> None:
        self.frame, self.project = frame, Project(folder)
        self._loaded_from: Hashable = None
        self._changes = 0
        """The number of this tab's own changes, so that a view loaded before a change is never shown after it."""
        self._refreshing = asyncio.Lock()

    def build(self) -> None:
        """Make the elements, empty."""
        raise NotImplementedError

    def load(self, view: View) -> Shown:
        """Do all the slow work. This runs in a thread, and must not touch the page."""
        raise NotImplementedError

    def load_early(self, view: View) -> Shown | None:
        """Work out any part that can be shown before the slow work is done. This too runs in a thread."""
        return None

    def show(self, shown: Shown) -> None:
        """Bring the elements up to date."""
        raise NotImplementedError

    def tick(self) -> None:
        """Update what moves while a job runs. This is called a few times a second."""

    async def open(self) -> None:
        """Build the screen, and keep it up to date."""
        with self.frame.body:
            self._trouble = Part("trouble")
            with box("screen") as self._screen:
                self.build()
        self._screen.set_visibility(False)
        await self.refresh()
        self.frame.stop_waiting()
        if not self.frame.body.is_deleted:
            ui.timer(_SECONDS_A_LOOK, self._look)

    def save(self, change: Callable[..., Any], *arguments: Any) -> None:
        """Make a quick change to the project. It is saved before the next event is handled, so none overtakes it."""
        try:
            change(*arguments)
        except (InputError, OSError) as error:
            complain(as_input_error(error))
        self.changed()

    def changed(self) -> None:
        """Show the effect of something that this tab has done."""
        self._changes += 1
        background_tasks.create(self.refresh())

    async def refresh(self) -> None:
        """Show the project as it is now."""
        async with self._refreshing:
            while not self.frame.body.is_deleted and (state := self._state()) != self._loaded_from:
                self._loaded_from, changes = state, self._changes
                for load in (self.load_early, self.load) if self._screen.visible else (self.load,):
                    loaded = await attempt(self._load, load)
                    if changes != self._changes or self.frame.body.is_deleted:
                        break
                    if loaded is not None:
                        with self.frame.body:
                            self._show_loaded(loaded)

    def link(self, text: str, tab: str) -> ui.link:
        """Add a link to another tab of the project."""
        return ui.link(text, self.address_of(tab))

    def address_of(self, tab: str) -> str:
        """Return the address of another tab of the project."""
        return address("project", self.project.folder.name, tab)

    def _load(self, load: Callable[[View], Shown | None]) -> tuple[str, Shown] | None:
        view = self.project.view()
        return None if (shown := load(view)) is None else (view.title, shown)

    def _show_loaded(self, loaded: tuple[str, Shown] | InputError) -> None:
        self._trouble.show(_show_trouble, str(loaded) if isinstance(loaded, InputError) else "")
        if not isinstance(loaded, InputError):
            self.frame.title.set_text(loaded[0])
            self.show(loaded[1])
            self._screen.set_visibility(True)
            self.tick()

    def _state(self) -> Hashable:
        run = latest_run(self.project.folder)
        return self.project.stamp(), run and (run.process, run.process.state), self._changes

    def _look(self) -> None:
        run = running(self.project.folder)
        self.frame.running.set_text("" if run is None else f"Running: {TITLES[run.job.name]}")
        if self._screen.visible:
            self.tick()
        if not self._refreshing.locked() and self._state() != self._loaded_from:
            background_tasks.create(self.refresh())


def _show_trouble(message: str) -> None:
    if message:
        with notice(message, "error"):
            ui.link("Go to Projects", "/")
