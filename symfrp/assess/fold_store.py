"""Finished folds kept on disk, so that an interrupted run resumes."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone

from symfrp.data.imputing import Imputer
from symfrp.equation import Equation
from symfrp.equation.file import as_toml, from_toml
from symfrp.errors import InputError
from symfrp.files import write_atomically
from symfrp.fitting.software import software_digest

Fit = tuple[np.ndarray, Equation | None]


class FoldJob(NamedTuple):
    model: Any
    inputs: pd.DataFrame
    target: pd.Series
    studies: np.ndarray | None
    train: np.ndarray
    imputer: Imputer | None = None


@dataclass(frozen=True)
class FoldStore:
    """A fold is filed under a hash of everything that it depends on, so a changed run never finds an old result."""

    folder: Path
    is_seen_by_workers: bool = True
    """Whether a long search can save itself here part-way. A cluster's workers may be on other machines."""

    def files_for(self, jobs: Sequence[FoldJob]) -> list[Path]:
        tables = {id(table): table for job in jobs for table in (job.inputs, job.target)}  # jobs share a few
        digests = {key: joblib.hash((table.to_csv(), str(table.dtypes)), "sha1") for key, table in tables.items()}

        def file_for(job: FoldJob) -> Path:
            labels = job.studies, *(astuple(job.imputer) if job.imputer else ())
            text = repr([None if each is None else list(each) for each in labels])  # an array's own repr is abridged
            data = digests[id(job.inputs)], digests[id(job.target)], text, job.train.tobytes()
            return self.folder / f"{joblib.hash((software_digest(), clone(job.model), *data), 'sha1')}.npz"

        return [file_for(job) for job in jobs]

    def load(self, file: Path) -> Fit | None:
        try:
            with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
                text = stored["equation"].tobytes()
                return stored["predicted"], from_toml(text, file.name) if text else None
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, InputError):
            return None

    def save(self, file: Path, fit: Fit) -> None:
        text, content = b"" if fit[1] is None else as_toml(fit[1]).encode(), io.BytesIO()
        np.savez(content, predicted=fit[0], equation=np.frombuffer(text, dtype=np.uint8))
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(file, content.getvalue())
