"""A job and its Result. Every door runs a job through `run_job`."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from symfrp.errors import InputError, quoted, suggestion
from symfrp.files import PathLike, write_atomically
from symfrp.report.document import Document
from symfrp.runtime import ResultFolder
from symfrp.runtime.context import Listener, RunContext
from symfrp.threads import one_thread
from symfrp.workflows.settings.shared import Fitting, JobSpec
from symfrp.workflows.settings.study_file import as_toml

if TYPE_CHECKING:
    from matplotlib.figure import Figure

UNFINISHED = ".unfinished"


class Job(NamedTuple):
    """The four things that a job's folder provides."""

    run: Callable[[Any, RunContext], "Result"]
    """From its Spec."""
    document: Callable[[Any], Document]
    """From its Result."""
    file_names: Callable[[Any], Sequence[str]]
    """What it may write, from its Spec, so that a folder can be refused before any work."""
    write: Callable[[Any, Path], None]
    """Its Result, into a draft folder."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """Every number that any output shows. Nothing is fitted or scored after this is made.

    `print` gives its summary, and a notebook shows its report.
    """

    spec: Any
    """The settings that repeat it."""
    job: Job = field(repr=False)

    @cached_property
    def document(self) -> Document:
        """The headings, prose, tables and figures that every medium shows."""
        return self.job.document(self)

    @property
    def plots(self) -> list[str]:
        """The names that `plot` takes."""
        return list(self.document.figures)

    def plot(self, name: str) -> "Figure":
        """Draw one of `plots`, as a Matplotlib Figure."""
        if name not in self.plots:
            raise InputError(
                f'There is no plot "{name}".{suggestion(name, self.plots)} There are {quoted(self.plots)}.'
            )
        return self.document.figures[name]()

    def save(self, out: PathLike, force: bool = False) -> Path:
        """Write the folder that the command writes, and give its path. `force` replaces earlier results."""
        placed = replace(self, spec=self.spec.model_copy(update={"out": str(out)}))  # its report gives paths from there
        with _folder(self.job, placed.spec, Path(out), force) as folder:
            _fill(folder, placed)
        return folder.path

    def __repr__(self) -> str:
        from symfrp.report.terminal import as_plain_text

        return as_plain_text(self.document.brief())

    def _repr_html_(self) -> str:
        from symfrp.report.page import framed_page

        return framed_page(self.document)


class Outcome(NamedTuple):
    """A finished job."""

    result: Any
    folder: ResultFolder | None
    """Where it was written, if its Spec names a folder."""


def run_job(
    job: Job,
    spec: JobSpec,
    listener: Listener | None = None,
    study: Path | None = None,
    more_files: Mapping[str, str] | None = None,
) -> Outcome:
    """Run a job, and save it if its Spec names a folder. `study`, the file that gave the Spec, is never replaced.

    `more_files` are texts, by name, that are saved and replaced together with the results.
    Finished folds, and long searches part-way, are kept in that folder until the run ends.
    """
    out = None if spec.out is None else Path(spec.out)
    context = RunContext(
        listener=listener or Listener(),
        workers=spec.workers,
        cluster=getattr(spec, "cluster", None),
        saved_work=out and out / UNFINISHED,
    )
    if out is None:
        return Outcome(_run(job, spec, context), None)
    is_own_study = study is not None and study.resolve() == (out / spec.study_file).resolve()
    with _folder(job, spec, out, spec.force, study if is_own_study else None) as folder:
        result = _run(job, spec, context)
        context.listener.begin_writing()
        _fill(folder, result, more_files)
        if isinstance(spec, Fitting):  # another job's unfinished work is not this one's to clear
            shutil.rmtree(out / UNFINISHED, ignore_errors=True)
    return Outcome(result, folder)


def _run(job: Job, spec: JobSpec, context: RunContext) -> Result:
    # The matrices are small, so BLAS's threads would only spin on the cores that the workers need.
    with one_thread():
        return job.run(spec, context)


def _folder(job: Job, spec: JobSpec, out: Path, force: bool, own_study: Path | None = None) -> ResultFolder:
    names = [*job.file_names(spec), *([] if own_study else [spec.study_file])]
    return ResultFolder(out, spec.command, names, force, [*spec.files(), own_study])


def _fill(folder: ResultFolder, result: Result, more_files: Mapping[str, str] | None = None) -> None:
    with folder.filling() as draft:
        result.job.write(result, draft)
        for name, text in (more_files or {}).items():
            write_atomically(draft / name, text)
        study = as_toml(result.spec, folder.path)
        if study is not None and result.spec.study_file in folder.names:
            write_atomically(draft / result.spec.study_file, study)
