"""Running a study, which is what `derive`, `compare` and `run` all do."""

import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from symfrp.assess.fold_store import FoldStore
from symfrp.data import select
from symfrp.equation.file import as_toml as equation_as_toml
from symfrp.files import write_atomically
from symfrp.runtime import ResultFolder, unused_path
from symfrp.workflows import compare_files, derive_files, reporting
from symfrp.workflows.clauses import check_matching, find_clauses
from symfrp.workflows.cluster import on_cluster
from symfrp.workflows.compare import Comparison, compare
from symfrp.workflows.derive import Derivation, Stopped, derive_from, repeating_limits
from symfrp.workflows.findings import from_comparison, from_derivation
from symfrp.workflows.progress import Listener
from symfrp.workflows.source import Source
from symfrp.workflows.study import Study, as_toml
from symfrp.workflows.study_models import named_equations, study_models

STUDY_FILE, UNFINISHED = "study.toml", ".unfinished"


class Outcome(NamedTuple):
    """A finished job, and where it was written."""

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
    out = Path(study.outputs.folder)
    own_file = origin if origin is not None and origin.resolve() == (out / STUDY_FILE).resolve() else None
    names = [*_file_names(study), *([] if own_file else [STUDY_FILE])]
    with ResultFolder(out, study.job, names, force, [study.data.file, *named_equations(study), own_file]) as folder:
        store = FoldStore(out / UNFINISHED, is_seen_by_workers=not cluster)
        options = {"n_folds": study.validation.folds, "seed": study.seed, "n_jobs": n_jobs, "listener": listener}
        run = _derive if study.job == "derive" else _compare
        result, study, findings = run(study, cluster, {**options, "store": store})
        with folder.filling() as draft:
            if isinstance(result, Derivation):
                derive_files.write_derivation(result, draft)
            else:
                compare_files.write_comparison(result, draft)
            if findings:
                reporting.write_report(findings, draft)
            if not own_file:
                write_atomically(draft / STUDY_FILE, as_toml(study, out))
        shutil.rmtree(out / UNFINISHED, ignore_errors=True)
    return Outcome(result, folder)


def _file_names(study: Study) -> list[str]:
    method = study.models[0].name if study.models else "gep"
    own = derive_files.file_names(method) if study.job == "derive" else compare_files.FILES
    return [*own, *(reporting.FILES if study.outputs.report else ())]


def _read(study: Study) -> tuple[Source, dict[str, str], dict[str, Any]]:
    """The table, the columns that symbols are mapped to, and the roles of the columns."""
    data = study.data
    source = Source(data.file, data)
    check_matching(source.table, source.mapping(data.map), named_equations(study))
    roles = {
        "inputs": source.headers(data.inputs),
        "group": source.header(data.group),
        "impute": source.header(data.impute),
        "categorical": source.headers(data.categorical),
    }
    return source, source.mapping(data.map), roles


def _derive(study: Study, cluster: str | None, options: dict[str, Any]) -> tuple[Any, Study, reporting.Findings | None]:
    source, mapping, roles = _read(study)
    (model,) = (study_models(study, source) or {}).values()
    tests = select(source.table, source.header(study.data.target), use_fold_column=not study.validation.folds, **roles)
    codes = study.validation.codes if study.outputs.report else study.validation.codes or []
    clauses = find_clauses(tests, codes, mapping, study.validation.new_tests)
    try:
        with on_cluster(cluster) if cluster else nullcontext():
            result = derive_from(tests, model, safe_side=study.data.safe_side, credit=source.credit, **options)
    except Stopped as stopped:
        stopped.file = _save_unscored(stopped, Path(study.outputs.folder))
        raise
    if result.tests is not tests:  # it won back rows that had gaps
        clauses = find_clauses(result.tests, codes, mapping, study.validation.new_tests)
    study = _with_limits(study, limits) if (limits := repeating_limits(result.model)) else study
    findings = from_derivation(result, clauses, _repeating(study), options["n_jobs"]) if study.outputs.report else None
    return result, study, findings


def _compare(
    study: Study, cluster: str | None, options: dict[str, Any]
) -> tuple[Any, Study, reporting.Findings | None]:
    source, mapping, roles = _read(study)
    models, checks = study_models(study, source), study.validation.model_dump(exclude={"folds"})
    with on_cluster(cluster) if cluster else nullcontext():
        result = compare(
            source.table, source.header(study.data.target), models, mapping=mapping, **roles, **checks, **options
        )
    if not study.outputs.report:
        return result, study, None
    return result, study, from_comparison(result, compare_files.notes(result), _repeating(study), study.data.safe_side)


def _repeating(study: Study) -> str:
    """The report's account of how to repeat the run."""
    return f"symfrp run {STUDY_FILE} --out again\n\n{as_toml(study, Path(study.outputs.folder))}"


def _save_unscored(stopped: Stopped, folder: Path) -> Path:
    file, text = folder / f"stopped-at-{stopped.evaluations}.toml", equation_as_toml(stopped.equation)
    if not file.is_file() or file.read_bytes() != text.encode():
        write_atomically(file := unused_path(file), text)
    return file


def _with_limits(study: Study, limits: dict[str, int | None]) -> Study:
    study = study.model_copy(deep=True)
    entry = study.models[0]
    entry.settings = {key: value for key, value in {**entry.settings, **limits}.items() if value is not None}
    entry.sweep = {key: values for key, values in entry.sweep.items() if key not in limits}
    return study
