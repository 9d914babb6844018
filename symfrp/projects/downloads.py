"""A project's downloads: a job's files while they are current, and the chosen equation in any format."""

import io
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from symfrp.equation import Equation
from symfrp.equation.locating import catalogue_files
from symfrp.errors import InputError
from symfrp.export import write_csv
from symfrp.export.file_names import export_stem
from symfrp.projects.equation_scores import Scored, scoring_for
from symfrp.projects.jobs import JOBS
from symfrp.projects.results import StoredResult, result_of
from symfrp.projects.state import KeptEquation, inside
from symfrp.projects.status import Status, equation_of, status_of
from symfrp.projects.view import View
from symfrp.workflows.derive.result import workbook_margins
from symfrp.workflows.inputs.equation_on_table import with_columns
from symfrp.workflows.records.meanings import with_meanings
from symfrp.workflows.records.result_files import tests_table, write_equation_workbook
from symfrp.workflows.scoring.scores import margin_of
from symfrp.workflows.use.export import SUFFIXES, export
from symfrp.workflows.use.spec import ExportSpec

ALL_FILES = "all.zip"
WORKBOOK, PREDICTIONS = "workbook", "predictions"
"""The downloads of the chosen equation together with the current tests."""
KINDS = {"design": "design equation", "characteristic": "characteristic equation", "equation": "with no margin"}
_LONGEST_TITLE = 20
"""The most characters of a title in a file's name.

MATLAB allows 63, and the end of the name says what the file holds.
"""


class Download(NamedTuple):
    """A file for the browser."""

    content: bytes
    name: str


def report_of(folder: Path, job_name: str) -> Path:
    """Return a job's report, current or not."""
    result = _result(folder, job_name)
    return result.file(result.job.report)


def _result(folder: Path, job_name: str) -> StoredResult:
    result = result_of(folder, JOBS[job_name]) if job_name in JOBS else None
    if result is None:
        raise FileNotFoundError(job_name)
    return result


def result_download(view: View, job_name: str, name: str) -> Download:
    """Return one of a job's files, or all of them zipped."""
    result = _result(view.folder, job_name)
    job = result.job
    if name not in (*result.files, ALL_FILES):
        raise FileNotFoundError(name)
    content = _zipped(result) if name == ALL_FILES else result.file(name).read_bytes()
    kept = equation_of(view, _require_current(view, result))
    about = [kept.name] if kept else []
    stem = job.folder if name == ALL_FILES else Path(name).stem
    return Download(content, _file_name(view, *about, stem) + Path(name).suffix)


def _require_current(view: View, result: StoredResult) -> Status:
    """Check that a result is current, and return its status.

    Call this after reading the files, so that a result which was replaced meanwhile is refused too.
    """
    status = status_of(view, result.job)
    if status.result is None or status.result.entry != result.entry:
        raise InputError("This result is being replaced. Try again.")
    if status.changes:
        raise InputError(f"This result is out of date. {status.changes}")
    return status


def _zipped(result: StoredResult) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in result.files:
            archive.write(result.file(name), name)
    return stream.getvalue()


def current_kinds(view: View) -> list[str]:
    """List the forms of the chosen equation that can be exported now."""
    if view.chosen is None:
        return []
    return list(KINDS) if _margin(view) else ["equation"]


def _margin(view: View) -> StoredResult | None:
    statuses = (status_of(view, JOBS[name]) for name in ("calibrate", "propose"))
    results = (each.result for each in statuses if each.state == "current")
    return next((each for each in results if each and "design.toml" in each.files), None)


def equation_download(view: View, number: int, kind: str, format_name: str, system: str | None) -> Download:
    """Export the chosen equation, or its characteristic or design form. `number` is the id of the one on screen."""
    chosen = _require_chosen(view, number)
    if kind not in KINDS:
        raise FileNotFoundError(kind)
    if format_name in (WORKBOOK, PREDICTIONS) and kind == "equation":
        return _with_tests(view, chosen, format_name)
    margin = None if kind == "equation" else _margin(view)
    if margin is None and kind != "equation":
        raise InputError(f"There is no current {kind} equation. Find the margin, or write the proposal, first.")
    file = inside(view.folder, chosen.file) if margin is None else margin.file(f"{kind}.toml")
    equation = Equation.load(file)
    stem = _file_name(view, chosen.name, equation.kind, (system or "").upper())
    download = _exported(equation, stem, format_name, system=system, meaning=_meanings(view, chosen, equation))
    if margin is not None:
        _require_current(view, margin)
    return download


def _require_chosen(view: View, number: int) -> KeptEquation:
    if view.chosen is None or view.chosen.id != number:
        raise InputError("That equation is no longer the chosen one. Look at the page again.")
    return view.chosen


def _meanings(view: View, chosen: KeptEquation, equation: Equation) -> dict[str, str]:
    """Return what the user typed under Hand over, by the equation's own headers."""
    typed, front = view.state.settings.get("propose", {}).get("meaning", {}), view.front_of(chosen)
    known, columns = {} if front is None else front.columns, {}
    with suppress(InputError):  # the table cannot be read
        naming = view.review.naming
        columns = {each.header: known.get(each.symbol) or naming.find(each.header) for each in equation.variables}
        columns[equation.result.header] = naming.find(view.review.settings.get("target", ""))
    return {header: typed[column] for header, column in columns.items() if column in typed}


def _with_tests(view: View, chosen: KeptEquation, which: str) -> Download:
    scored = scoring_for(view, chosen.file, view.front_of(chosen)).scored(view.content(chosen.file))
    stem = _file_name(view, chosen.name, scored.bound.kind if which == WORKBOOK else which)
    if which == PREDICTIONS:
        return _written(f"{stem}.csv", lambda file: write_csv(_predictions(scored), file))
    tests, equation = scored.scoring.subject.tests, with_meanings(scored.bound, _meanings(view, chosen, scored.bound))
    margin = "" if scored.held_out is None else margin_of(tests, equation, scored.held_out, equation.safe_side)
    return _written(
        f"{stem}.xlsx", lambda file: write_equation_workbook(equation, tests, file, workbook_margins(margin))
    )


def _predictions(scored: Scored) -> Any:
    subject = scored.scoring.subject
    columns = {
        "row": subject.tests.rows,
        "fold": subject.folds.numbers,
        "predicted": scored.bound.predict(scored.inputs),
    }
    held_out = {} if scored.held_out is None else {"held_out": scored.held_out}
    return with_columns(tests_table(subject.tests), **columns, **held_out)


def clause_download(name: str, format_name: str, system: str | None, design: bool) -> Download:
    """Export an entry of the catalogue; never any other file."""
    if name not in catalogue_files():
        raise FileNotFoundError(name)
    stem = export_stem(" ".join([name, "design" * design, (system or "").upper()]))
    return _exported(Equation.load(name), stem, format_name, system=system, design=design)


def _exported(equation: Equation, stem: str, format_name: str, **settings: Any) -> Download:
    if format_name not in SUFFIXES:
        raise FileNotFoundError(format_name)
    return _written(
        stem + SUFFIXES[format_name],
        lambda file: export(ExportSpec.of({"equation": equation, "out": file, **settings})),
    )


def _written(name: str, write: Callable[[Path], Any]) -> Download:
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, name))
        return Download(Path(folder, name).read_bytes(), name)


def _file_name(view: View, *words: str) -> str:
    return export_stem(" ".join(each[:_LONGEST_TITLE] for each in (view.title, *words)))
