"""Finished folds kept on disk, so that an interrupted run resumes."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone

from symfrp.equation import Equation
from symfrp.equation.file import as_toml, from_toml
from symfrp.errors import InputError
from symfrp.files import write_atomically
from symfrp.fitting.software import software_digest

Fit = tuple[np.ndarray, Equation | None]


@dataclass(frozen=True)
class FoldStore:
    """A fold is filed under a hash of everything that it depends on, so a changed run never finds an old result."""

    folder: Path
    is_seen_by_workers: bool = True
    """Whether a long search can save itself here part-way. A cluster's workers may be on other machines."""

    def file_for(self, job: Any) -> Path:
        model, inputs, target, studies, train, imputer = job
        inputs = imputer.fill(inputs, train) if imputer else inputs
        data = inputs.to_csv(), target.to_csv(), None if studies is None else repr(list(studies)), train.tobytes()
        key = joblib.hash((software_digest(), clone(model), str(inputs.dtypes), *data), hash_name="sha1")
        return self.folder / f"{key}.npz"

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
