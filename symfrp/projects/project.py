"""One project: the settings that its jobs would run with now, and the folder that each job's results are in."""

import threading
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from symfrp.errors import InputError
from symfrp.files import write_atomically
from symfrp.projects.shelf import SETTINGS_FILE
from symfrp.runtime.manifest import MANIFEST, Manifest
from symfrp.workflows.derive.front import size_in_name
from symfrp.workflows.earlier_result import EQUATION_FILE
from symfrp.workflows.jobs import SPECS
from symfrp.workflows.propose.spec import ONLY_FOR_DERIVING
from symfrp.workflows.settings import JobSpec
from symfrp.workflows.study_file import load_study, stored_settings, with_paths_from

FORMAT = 1
FOLDERS = {
    "durability": "durability",
    "compare": "comparison",
    "calibrate": "margin",
    "propose": "proposal",
    "derive": "derivation",
}
"""Each job's folder inside the project, unless its results are in the project's folder itself."""

Settings = dict[str, Any]
"""By their Python keywords, with paths from the project's folder."""

_OWN = {"compare": ("models", "split", "by"), "durability": ("by",)}
"""Settings that mean something else to other jobs. They are kept as `job.name`."""
_WRITING = threading.Lock()


def key_for(job: str, name: str) -> str:
    """Where a job's setting is kept among the project's."""
    return f"{job}.{name}" if name in _OWN.get(job, ()) else name


@dataclass(frozen=True)
class Project:
    """It holds nothing in memory, so every tab, and the command line, sees the same."""

    folder: Path

    def settings(self) -> Settings:
        """Its own; or for a folder that the command line made, those of its study files."""
        file = self.folder / SETTINGS_FILE
        if not file.is_file():
            return {key: value for job in FOLDERS for key, value in self.settings_of_result(job).items()}
        try:
            stored = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(
                f"{file} is damaged: {error}. Delete it to go back to the results' own settings."
            ) from None
        if stored.pop("format", None) != FORMAT:
            raise InputError(f"{file} is from a newer symfrp; upgrade.")
        return stored

    def change(self, edit: Callable[[Settings], Settings]) -> None:
        """`edit` gives the settings to replace, from those on disk now. An empty one goes back to its default."""
        with _WRITING:
            settings = self.settings()
            changed = {
                key: value for key, value in (settings | edit(settings)).items() if value not in (None, [], {}, "")
            }
            write_atomically(self.folder / SETTINGS_FILE, tomli_w.dumps({"format": FORMAT, **changed}))

    def set(self, **changes: Any) -> None:
        """Replace these settings."""
        self.change(lambda _: changes)

    def folder_for(self, job: str) -> Path:
        """A derivation goes in the project's own folder, unless that would replace another job's files."""
        jobs = Manifest.read(self.folder).jobs
        is_at_the_top = job in jobs or (job == "derive" and not jobs.keys() & {"compare", "propose"})
        return self.folder if is_at_the_top else self.folder / FOLDERS[job]

    def files_of(self, job: str) -> list[str]:
        """What the job wrote, by paths from its folder; none if it has not run."""
        entry = Manifest.read(self.folder_for(job)).jobs.get(job)
        return [] if entry is None else list(entry.files)

    def spec_of_result(self, job: str) -> Any:
        """From the study file among the job's results; None if there is none."""
        name = SPECS[job].study_file
        return load_study(self.folder_for(job) / name, SPECS) if name in self.files_of(job) else None

    def settings_of_result(self, job: str) -> Settings:
        """As the project would hold them. A study file that was never run counts too."""
        file = self.folder_for(job) / SPECS[job].study_file
        file = file if file.is_file() else self.folder / file.name
        spec = load_study(file, SPECS) if file.is_file() else None
        if spec is None or spec.command != job:
            return {}
        stored = stored_settings(spec, self.folder)
        # Among a project's settings an empty list is the default, so one that means "none" has to say so.
        stored |= {name: ["none"] for name in ("codes", "baselines") if stored.get(name) == []}
        return {key_for(job, name): value for name, value in stored.items()}

    @property
    def deriving_job(self) -> str | None:
        """The job whose results hold the project's equation and its front."""
        return next((job for job in ("derive", "propose") if EQUATION_FILE in self.files_of(job)), None)

    def chosen_file(self) -> str | None:
        """The equation that goes on to be calibrated and proposed, by its path from the project's folder."""
        if chosen := self.settings().get("equation"):
            return str(chosen)
        job = self.deriving_job
        return job and (self.folder_for(job) / EQUATION_FILE).relative_to(self.folder).as_posix()

    def spec_for(self, job: str) -> JobSpec:
        """What the job would run with now."""
        kind, settings = SPECS[job], self.settings()
        given = {name: settings.get(key_for(job, name)) for name in kind.model_fields if name != "report"}
        if job == "calibrate":
            given["equation"] = self.chosen_file()
            if given["equation"] is None:
                raise InputError("There is no equation yet. Derive one first.")
        elif job in ("propose", "compare"):
            given |= self._for_the_choice(job, settings.get("equation"))
        given = {name: value for name, value in given.items() if name in kind.model_fields}
        spec = with_paths_from(kind.of_settings(given), self.folder)
        return spec.model_copy(update={"out": str(self.folder_for(job)), "force": True})

    def _for_the_choice(self, job: str, chosen: str | None) -> Settings:
        """An equation of the front is derived again, so that the proposal can show what recurs."""
        deriving = self.deriving_job
        own = deriving and (self.folder_for(deriving) / EQUATION_FILE).relative_to(self.folder).as_posix()
        size = size_in_name(chosen) if chosen and deriving else None
        if chosen not in (None, own) and size is None:
            return dict.fromkeys(ONLY_FOR_DERIVING) if job == "propose" else {}
        derived = self.spec_of_result("derive")
        is_timed = derived is not None and "max_time" in self.settings()
        repeated = {"max_time": None, "max_evaluations": derived.max_evaluations} if is_timed else {}
        return {"equation": None, **repeated, **({"size": size} if size else {})}

    def stamp(self) -> list[tuple[int, int]]:
        """It changes with the settings, the tests or any result, and is cheap to take."""
        files = [self.folder / SETTINGS_FILE, self.folder / MANIFEST]
        files += [self.folder / name / MANIFEST for name in FOLDERS.values()]
        with suppress(InputError):
            files.append(self.folder / str(self.settings().get("file")))
        return [(each.stat().st_mtime_ns, each.stat().st_size) if each.is_file() else (0, 0) for each in files]
