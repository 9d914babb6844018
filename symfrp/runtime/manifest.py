"""The record, in a result folder, of what symfrp wrote there and from what."""

import hashlib
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Literal

from pydantic import BaseModel, ValidationError, field_validator

from symfrp.errors import InputError, setting

MANIFEST = ".symfrp-manifest.json"
UNKNOWN = ""
"""The placeholder for a file's hash, in a result that was written before folders had manifests."""

_REPORT = ("report.html", "study.toml", "summary.json", "predictions.csv", "figures/*")
_OLD_RESULTS = {
    "derive": ("summary.json", '"fold_equations"', (*_REPORT, "equation.*", "anfis*", "regression.xlsx")),
    "compare": ("summary.json", '"formulas_lacking"', (*_REPORT, "comparison.*", "metrics.csv")),
    "calibrate": ("calibration.json", '"kdn"', ("calibration.json", "characteristic.*", "design.*")),
    "durability": ("durability.json", '"laws"', ("durability.*", "retention-*.toml")),
    "describe": ("description.html", "Written by symfrp", ("description.html", "statistics.csv", "figures/*")),
    "explain": ("explanation.html", "Written by symfrp", ("explanation.*", "figures/*")),
    "export": ("equation.py", "Written by symfrp", ("equation.py", "equation.xlsx", "equation.tex")),
}
"""For a folder with no manifest: the file that shows a job's work, a phrase in it, and that job's files."""


class Entry(BaseModel):
    """One job's results."""

    files: dict[str, str]
    """The hash of each file as it was written, by its path in the folder."""
    made_from: dict[str, str] = {}
    """The hash of each input file, by its path if it is in the folder, and otherwise by its name in brackets."""

    @field_validator("files")
    @classmethod
    def _require_inside(cls, files: dict[str, str]) -> dict[str, str]:
        """Check that every file is inside the folder.

        A folder may have come from someone else, and its manifest decides what is removed.
        """
        for name in files:
            if not name or PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
                raise ValueError(f"{name} lies outside the folder")
        return files


class Manifest(BaseModel):
    """Each job that has results in the folder, by name."""

    format: Literal[1] = 1
    jobs: dict[str, Entry] = {}

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Read a folder's manifest. If the folder has none, infer one from its files."""
        if not (folder / MANIFEST).exists():
            return cls(jobs=_old_results(folder))
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except ValidationError:
            raise InputError(
                f"{folder / MANIFEST} is damaged or from a newer symfrp, so it is not known which files there are "
                f"results. Choose another {setting('out')}."
            ) from None

    @property
    def hashes(self) -> dict[str, str]:
        """The hash of every file that symfrp wrote, by its path in the folder."""
        return {name: digest for entry in self.jobs.values() for name, digest in entry.files.items()}


def file_hash(file: Path) -> str:
    """Return the SHA-256 hash of a file, in hexadecimal."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def files_in(folder: Path, pattern: str = "**/*") -> list[str]:
    """Return the paths of the matching files, relative to the folder, as a manifest writes them."""
    return sorted(
        str(PurePosixPath(*each.relative_to(folder).parts)) for each in folder.glob(pattern) if each.is_file()
    )


def _old_results(folder: Path) -> dict[str, Entry]:
    jobs = {}
    for job, (marker, phrase, patterns) in _OLD_RESULTS.items():
        if (folder / marker).is_file() and phrase.encode() in (folder / marker).read_bytes():
            files = {name: UNKNOWN for pattern in patterns for name in files_in(folder, pattern)}
            made_from = {"equation.toml": UNKNOWN} if job in ("calibrate", "explain", "export") else {}
            jobs[job] = Entry(files=files, made_from=made_from)
    return jobs
