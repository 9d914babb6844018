"""Running a study, which is what `derive`, `compare` and `run` all do."""

import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from symfrp.assess.fold_store import FoldStore
from symfrp.workflows import compare_files, derive_files
from symfrp.workflows.clauses import check_matching, find_clauses
from symfrp.workflows.cluster import on_cluster
from symfrp.workflows.compare import Comparison, compare
from symfrp.workflows.derive import Derivation, Stopped, derive, repeating_limits
from symfrp.workflows.findings import from_comparison, from_derivation
from symfrp.workflows.folder import ResultFolder
from symfrp.workflows.progress import Listener
from symfrp.workflows.source import Source
from symfrp.workflows.study import Study, as_toml
from symfrp.workflows.study_models import study_models

STUDY_FILE, UNFINISHED = "study.toml", ".unfinished"


class Outcome(NamedTuple):
    result: Derivation | Comparison
    folder: ResultFolder


def run_study(
    study: Study,
    *,
    origin: Path | None = None,
    force: bool = False,
    n_jobs: int = 1,
    cluster: str | None = None,
    listener: Listener | None = None,
) -> Outcome:
    """`origin`, the study's own file, is never replaced. `cluster` is the address of a Dask scheduler.

    Finished folds, and long searches part-way, are kept in the results folder until the run ends.
    """
    data, out, is_derive = study.data, Path(study.outputs.folder), study.job == "derive"
    is_saved = origin is None or origin.resolve() != (out / STUDY_FILE).resolve()
    names = (*(derive_files if is_derive else compare_files).ALL_FILES, *[STUDY_FILE] * is_saved)
    folder = ResultFolder(out, names, force, source=data.file)

    def record(study: Study) -> str:
        """Gives the report's account of how to repeat the run."""
        text = as_toml(study, out)
        folder.extras = {STUDY_FILE: text} if is_saved else {}
        return f"symfrp run {STUDY_FILE} --out again\n\n{text}"

    source = Source(data.file, data.group, data.sheet, data.decimal, data.header_row, data.define, data.where)
    table, target = source.table, source.header(data.target)
    check_matching(table, data.map, data.units)
    models, repeat = study_models(study, source), record(study)
    shared: dict[str, Any] = {
        "inputs": source.headers(data.inputs),
        "group": source.header(data.group),
        "impute": source.header(data.impute),
        "categorical": source.headers(data.categorical),
        "n_folds": study.validation.folds,
        "seed": study.seed,
        "n_jobs": n_jobs,
        "listener": listener,
        "store": FoldStore(out / UNFINISHED, is_seen_by_workers=not cluster),
    }
    result: Derivation | Comparison
    workers = on_cluster(cluster) if cluster else nullcontext()
    if is_derive:
        try:
            with workers:
                result = derive(table, target, *(models or {}).values(), credit=source.credit, **shared)
        except Stopped as stopped:
            out.mkdir(parents=True, exist_ok=True)
            stopped.equation.save(stopped_file(study, stopped))
            raise
        if limits := repeating_limits(result.model):
            repeat = record(_with_limits(study, limits))
        rows, findings = table.iloc[result.tests.positions].reset_index(drop=True), None
        if study.outputs.report:
            clauses = find_clauses(rows, target, study.validation.codes, data.map, data.units)
            findings = from_derivation(result, rows, clauses, repeat, n_jobs)
        derive_files.write_derivation(result, folder, findings)
    else:
        checks = {"codes": study.validation.codes, "split": study.validation.split, "by": study.validation.by}
        with workers:
            result = compare(table, target, models, mapping=data.map, units=data.units, **checks, **shared)  # type: ignore[arg-type]
        findings = from_comparison(result, compare_files.notes(result), repeat) if study.outputs.report else None
        compare_files.write_comparison(result, folder, findings)
    shutil.rmtree(out / UNFINISHED, ignore_errors=True)
    return Outcome(result, folder)


def stopped_file(study: Study, stopped: Stopped) -> Path:
    return Path(study.outputs.folder, f"stopped-at-{stopped.evaluations}.toml")


def _with_limits(study: Study, limits: dict[str, int | None]) -> Study:
    study = study.model_copy(deep=True)
    entry = study.models[0]
    entry.settings = {key: value for key, value in {**entry.settings, **limits}.items() if value is not None}
    entry.sweep = {key: values for key, values in entry.sweep.items() if key not in limits}
    return study
