"""Finished folds kept on disk, so that an interrupted run resumes."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone

from symfrp.assess.tuning import Tuning
from symfrp.columns import UNITS
from symfrp.data.imputing import Imputer
from symfrp.equation import Equation
from symfrp.equation.file import as_toml, from_toml
from symfrp.fitting.saved_work import load_work, save_work
from symfrp.fitting.software import software_digest
from symfrp.glossary import kinds_of

_MOST_BASELINE_FITS = 200


class Fit(NamedTuple):
    """What is kept of one fit."""

    predicted: np.ndarray
    """The prediction for every row."""
    equation: Equation | None = None
    front: Mapping[int, np.ndarray] = {}
    """By size, smallest first: what each member of the front predicts for the held-out rows."""
    tuning: Tuning = Tuning()


class FoldJob(NamedTuple):
    """One fit: a model, the whole table, and which of its rows the model may see."""

    model: Any
    inputs: pd.DataFrame
    target: pd.Series
    studies: np.ndarray | None
    train: np.ndarray
    imputer: Imputer | None = None
    weights: np.ndarray | None = None


@dataclass(frozen=True)
class FoldStore:
    """A folder of finished folds.

    A fold is stored under a hash of everything that it depends on, so a changed run never finds an old result.
    """

    folder: Path
    is_seen_by_workers: bool = True
    """Whether a long search can save itself here part-way. A cluster's workers may be on other machines."""
    baseline_fits: dict[str, Fit] = field(default_factory=dict)
    """The latest fits that have no equation, by file name. A process may hand these from one job to the next."""

    def files_for(self, jobs: Sequence[FoldJob]) -> list[Path]:
        """Return each job's file, named by a hash of the job, so that a changed job never finds an old fit."""
        digests: dict[int, str] = {}

        def digest(part: Any, content: Callable[[Any], Any]) -> str:
            """Return the hash of a part. It is cached, since the jobs share most of their parts."""
            if id(part) not in digests:
                digests[id(part)] = "" if part is None else joblib.hash(content(part), "sha1")
            return digests[id(part)]

        def file_for(job: FoldJob) -> Path:
            parts = [
                software_digest(),
                digest(job.model, clone),
                *(digest(table, _content) for table in (job.inputs, job.target)),
                *(digest(each, _as_text) for each in (job.studies, job.weights)),
                digest(job.imputer, lambda each: [_as_text(labels) for labels in astuple(each)]),
            ]
            return self.folder / f"{hashlib.sha1(repr(parts).encode() + job.train.tobytes()).hexdigest()}.npz"

        return [file_for(job) for job in jobs]

    def load(self, file: Path) -> Fit | None:
        """Return the stored predictions and equation; None if the fit must be done again."""

        def rebuild(stored: Mapping[str, np.ndarray]) -> Fit:
            text = stored["equation"].tobytes()
            front = dict(zip(stored["sizes"].tolist(), stored["front"], strict=True))
            tuning = Tuning(*json.loads(stored["tuning"].tobytes()))
            return Fit(stored["predicted"], from_toml(text, file.name) if text else None, front, tuning)

        return self.baseline_fits.get(file.name) or load_work(file, rebuild)

    def save(self, file: Path, fit: Fit) -> None:
        """Store a fit's predictions, what it chose, and its equation if it has one."""
        if fit.equation is None:
            self.baseline_fits[file.name] = fit
            for name in list(self.baseline_fits)[:-_MOST_BASELINE_FITS]:
                del self.baseline_fits[name]
        text = b"" if fit.equation is None else as_toml(fit.equation).encode()
        front = {"sizes": np.array(list(fit.front), dtype=int), "front": np.array(list(fit.front.values()))}
        texts = {"equation": text, "tuning": json.dumps(fit.tuning).encode()}
        stored = {name: np.frombuffer(each, dtype=np.uint8) for name, each in texts.items()}
        save_work(file, {"predicted": fit.predicted, **stored, **front})


def _content(table: pd.DataFrame | pd.Series) -> tuple[str, ...]:
    """Return the content to hash for a table. A column's unit and kind change a fit, as its cells do."""
    types = [str(each) for each in pd.DataFrame(table).dtypes]  # pandas' own text for them is abridged
    return table.to_csv(), repr(types), repr(table.attrs.get(UNITS)), repr(kinds_of(table))


def _as_text(labels: Any) -> str:
    return repr(None if labels is None else list(labels))  # an array's own repr is abridged
