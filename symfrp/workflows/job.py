"""A job and its Result. Every interface runs a job through `run_job`."""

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
    """The four functions that each job's subpackage provides."""

    run: Callable[[Any, RunContext], "Result"]
    """The function that runs the job from its Spec."""
    document: Callable[[Any], Document]
    """The function that builds the document from the Result."""
    file_names: Callable[[Any], Sequence[str]]
    """The function that lists the files that a Spec may write, so that a folder can be refused before any work."""
    write: Callable[[Any, Path], None]
    """The function that writes the Result into a draft folder."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """The numbers that every output of a job shows. Nothing is fitted or scored after a Result is made.

    `print` gives its summary, and a notebook shows its report.
    """

    spec: Any
    """The settings that repeat the job."""
    job: Job = field(repr=False)

    @cached_property
    def document(self) -> Document:
        """The headings, text, tables and figures that every output format shows."""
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
        """Write the same folder as the command does, and return its path. `force` replaces earlier results."""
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
    """The folder that was written, if the Spec names one."""


def run_job(
    job: Job,
    spec: JobSpec,
    listener: Listener | None = None,
    study: Path | None = None,
    more_files: Mapping[str, str] | None = None,
    baseline_fits: dict[str, Any] | None = None,
) -> Outcome:
    """Run a job, and save it if its Spec names a folder. `study`, the file that gave the Spec, is never replaced.

    `more_files` maps file names to texts, which are saved and replaced together with the results.
    Finished folds and checkpoints of long searches are kept in that folder until the run ends.
    Jobs that are given the same `baseline_fits` do not fit a baseline twice to the same tests.
    """
    out = None if spec.out is None else Path(spec.out)
    context = RunContext(
        listener=listener or Listener(),
        workers=spec.workers,
        cluster=getattr(spec, "cluster", None),
        saved_work=out and out / UNFINISHED,
        baseline_fits={} if baseline_fits is None else baseline_fits,
    )
    if out is None:
        return Outcome(_run(job, spec, context), None)
    is_own_study = study is not None and study.resolve() == (out / spec.study_file).resolve()
    with _folder(job, spec, out, spec.force, study if is_own_study else None) as folder:
        result = _run(job, spec, context)
        context.listener.begin_writing()
        _fill(folder, result, more_files)
        if isinstance(spec, Fitting):  # other jobs must not delete the checkpoints of a fitting job
            shutil.rmtree(out / UNFINISHED, ignore_errors=True)
    return Outcome(result, folder)


def _run(job: Job, spec: JobSpec, context: RunContext) -> Result:
    # The matrices are small, so BLAS's threads would only waste the cores that the workers need.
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
