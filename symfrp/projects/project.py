"""One project. It holds nothing in memory, so every tab sees the same."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from symfrp.errors import InputError
from symfrp.projects.cleaning.history import Cleaning
from symfrp.projects.cleaning.table import file_stamp
from symfrp.projects.earlier_formats import first_state, with_settings_read
from symfrp.projects.equations import with_derived_equations
from symfrp.projects.jobs import Job
from symfrp.projects.results import result_folders
from symfrp.projects.state import State, Typed, read_state, write_state
from symfrp.projects.view import View
from symfrp.projects.workspace import LOCK_FILE, STATE_FILE
from symfrp.runtime import swapping
from symfrp.runtime.folder import recover
from symfrp.runtime.manifest import MANIFEST

_CHANGING = threading.RLock()


@dataclass(frozen=True)
class Project:
    """A folder with a table, its steps, each job's settings, equations and results."""

    folder: Path

    def state(self) -> State:
        """Read what the project stores."""
        return read_state(self.folder) or self.change(lambda view: view.state)

    def view(self) -> View:
        """Return the project as it is now, with the equations of any job that has ended."""
        for folder in result_folders(self.folder):
            recover(folder)
        return View(self.folder, self.change(_brought_up_to_date))

    def change(self, edit: Callable[[View], State]) -> State:
        """Apply `edit` to the state on disk, so that no other tab's change is lost, and save the result."""
        if not self.folder.is_dir():
            raise InputError(f"The project {self.folder.name} was removed. You can put it back under Projects.")
        with _CHANGING, FileLock(self.folder / LOCK_FILE):
            stored = read_state(self.folder)
            state = edit(View(self.folder, stored or first_state(self.folder)))
            if state != stored:
                write_state(self.folder, state)
            return state

    def set(self, **changes: Any) -> None:
        """Replace these parts of the state."""
        self.change(lambda view: view.state.replace(**changes))

    def clean(self, label: str, apply: Callable[[Cleaning], Cleaning]) -> None:
        """Change the table or its steps, in a way that can be undone."""
        self.change(
            lambda view: view.state.replace(cleaning=view.state.cleaning.changed(label, apply(view.state.cleaning.now)))
        )

    def undo(self) -> None:
        """Undo the latest change to the table or its steps."""
        self.change(lambda view: view.state.replace(cleaning=view.state.cleaning.undone()))

    def redo(self) -> None:
        """Redo the change that was undone last."""
        self.change(lambda view: view.state.replace(cleaning=view.state.cleaning.redone()))

    def set_fields(self, job: Job, edit: Callable[[Typed], Typed]) -> None:
        """Replace the fields of one job that `edit` returns. An empty field goes back to its default."""

        def changed(view: View) -> State:
            typed = view.state.settings.get(job.name, {})
            own = {name: value for name, value in (typed | edit(typed)).items() if value}
            return view.state if own == typed else _with_fields(view.state, job, own, None)

        self.change(changed)

    def restore_fields(self, job: Job, typed: Typed) -> None:
        """Restore earlier settings of one job, and nothing else. Its current settings are kept for an undo."""

        def changed(view: View) -> State:
            now, own = view.state.settings.get(job.name, {}), {k: v for k, v in typed.items() if k in job.settings}
            return view.state if own == now else _with_fields(view.state, job, own, now)

        self.change(changed)

    def undo_restoring(self, job: Job) -> None:
        """Restore the settings that a job had before `restore_fields`."""

        def changed(view: View) -> State:
            replaced = view.state.replaced_settings.get(job.name)
            return view.state if replaced is None else _with_fields(view.state, job, replaced, None)

        self.change(changed)

    def stamp(self) -> Hashable:
        """Return a value that changes with the state, the table or any result, and is quick to compute."""
        folders = result_folders(self.folder)
        files = [self.folder / STATE_FILE, *(each / MANIFEST for each in folders)]
        with suppress(InputError, OSError):
            if state := read_state(self.folder):
                files.append(Path(state.cleaning.now.table.source(self.folder)))
        return (*map(file_stamp, files), *map(swapping.is_under_way, folders))


def _brought_up_to_date(view: View) -> State:
    return with_derived_equations(View(view.folder, with_settings_read(view.folder, view.state)))


def _with_fields(state: State, job: Job, typed: Typed, replaced: Typed | None) -> State:
    others = {name: own for name, own in state.replaced_settings.items() if name != job.name}
    return state.replace(
        settings=state.settings | {job.name: typed},
        replaced_settings=others if replaced is None else others | {job.name: replaced},
    )
