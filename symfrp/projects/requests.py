"""What a result was made from, also where the command line or an older release made it."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from symfrp.data.cleaning import apply_cleaning, without_ranges
from symfrp.equation import Equation
from symfrp.equation.locating import catalogue_files
from symfrp.errors import InputError
from symfrp.projects.cleaning.applying import Settings, cleaning_in
from symfrp.projects.cleaning.from_settings import table_in
from symfrp.projects.cleaning.named_tests import Sheet
from symfrp.projects.cleaning.naming import Naming
from symfrp.projects.cleaning.review import cells_digest, fingerprint
from symfrp.projects.cleaning.table import read_sheet
from symfrp.projects.fields import as_typed
from symfrp.projects.jobs import TESTS_SETTINGS, Job
from symfrp.projects.results import Request, StoredResult
from symfrp.projects.view import View
from symfrp.runtime.manifest import file_hash
from symfrp.workflows.durability.columns import BUNDLED_COLUMNS
from symfrp.workflows.durability.spec import DEMO_DATA
from symfrp.workflows.earlier_result import EQUATION_FILE


def request_of(view: View, result: StoredResult) -> Request:
    """Return the saved record, or make one from the result's study file and manifest."""
    if saved := result.saved_request():
        return saved
    study, changed = with_presets(result.job, result.study()), result.changed_sources()
    naming, tests = Naming({}, {}), ""
    with suppress(InputError):
        naming = view.review.naming
        if study and study.get("file") not in changed and not _used_a_copy(view, result):
            # A calibration finds the result's column itself.
            settings = {"target": view.review.settings.get("target")} | study
            cleaning = json.dumps({name: settings[name] for name in TESTS_SETTINGS if name in settings})
            tests = _fingerprint(read_sheet(view.folder, table_in(study)), cleaning, result.job)
    others = [name for name in changed if name not in (study.get("file"), study.get(result.job.equation or ""))]
    return Request(
        tests=tests,
        mapping={symbol: naming.find(column) for symbol, column in study.get("map", {}).items()},
        equation=_equation(result, study),
        typed=as_typed(result.job, study, naming),
        files=dict.fromkeys(others, ""),
    )


def _used_a_copy(view: View, result: StoredResult) -> bool:
    """Return whether an earlier release counted a row that is now left out as a copy of another."""
    tests = view.review.tests
    for name in {"summary.json", "calibration.json"} & set(result.files):
        with suppress(FileNotFoundError, KeyError, ValueError):
            record = json.loads(result.file(name).read_bytes())["data"]
            unused = {row for each in record["rows_set_aside"] for row in each["rows"]}
            unused |= {each["row"] for each in record["dropped_rows"]}
            return tests is not None and any(each.row not in unused for each in tests.copies)
    return False


def with_presets(job: Job, settings: Settings) -> Settings:
    """Add to the settings the columns that `durability` uses by default for the bundled tests."""
    columns = [name for name in BUNDLED_COLUMNS if name != "target"]
    is_preset = job.name == "durability" and settings.get("file") == DEMO_DATA and not any(map(settings.get, columns))
    return BUNDLED_COLUMNS | settings if is_preset else settings


def given_equation(project: Path, name: str) -> Path | None:
    """Find the file that a study file means by an equation's name."""
    if (project / name).is_file():
        return project / name
    return Path(str(catalogue_files()[name])) if name in catalogue_files() else None


def _equation(result: StoredResult, study: Settings) -> str:
    given = study.get(result.job.equation or "")
    if given is None:
        is_derived = result.job.name == "propose" and EQUATION_FILE in result.files
        with suppress(InputError, FileNotFoundError):
            return Equation.load(result.file(EQUATION_FILE)).steps_sha256 if is_derived else ""
        return ""
    file = given_equation(result.project, given)
    return result.digest_of(given) or ("" if file is None else file_hash(file))


@lru_cache(16)
def _fingerprint(sheet: Sheet, settings_as_json: str, job: Job) -> str:
    settings = json.loads(settings_as_json)
    cleaning = cleaning_in(settings)
    cleaned, whole = apply_cleaning(sheet.table, cleaning), without_ranges(sheet.table, cleaning)
    return fingerprint(cleaned, settings, job.spec.model_fields, cells_digest(cleaned.table, whole))
