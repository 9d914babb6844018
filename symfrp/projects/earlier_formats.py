"""Opening a folder with no project file of the current format: a project of format 1, or the command line's results.

Nothing in the folder is changed or removed. The project's file and its copies of the equations are added.
"""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from symfrp.errors import InputError
from symfrp.projects.cleaning.applying import Settings
from symfrp.projects.cleaning.from_settings import cleaning_from, table_in
from symfrp.projects.cleaning.history import Cleaning, History
from symfrp.projects.cleaning.review import review
from symfrp.projects.cleaning.table import Table
from symfrp.projects.equations import numbered, with_choice, with_derived_equations, with_equation, with_new_file
from symfrp.projects.fields import as_typed
from symfrp.projects.jobs import JOBS, MARGIN_JOB, TESTS_SETTINGS
from symfrp.projects.requests import given_equation, with_presets
from symfrp.projects.results import result_of, study_settings
from symfrp.projects.state import State, Unread, inside
from symfrp.projects.view import View
from symfrp.projects.workspace import FORMAT_1_FILE
from symfrp.runtime.manifest import file_hash
from symfrp.workflows.derive.front import size_in_name
from symfrp.workflows.describe.spec import DescribeSpec

_KEPT_APART = {"compare": ("models", "split", "by"), "durability": ("by",)}
"""The settings that format 1 stored as `job.name`. All its other settings were shared."""
_NEW_JOBS = ("refit", "explain", "verify", "plan")


def first_state(folder: Path) -> State:
    """Make the state of a folder that is opened for the first time."""
    shared = _format_1(folder)
    by_job = _study_files(folder) if shared is None else {name: _share(shared, name) for name in JOBS}
    first = shared or next(filter(None, by_job.values()), {})
    tests = {name: first[name] for name in TESTS_SETTINGS if name in first}
    tests["map"] = {
        symbol: column for each in (first, *by_job.values()) for symbol, column in each.get("map", {}).items()
    }
    unread = Unread(
        tests=tests, jobs=by_job, digest=_digest_of(folder, tests.get("file"), is_in_use=shared is not None)
    )
    state = State(cleaning=History(now=Cleaning(table=table_in(tests))), unread=unread)
    state = with_derived_equations(View(folder, with_settings_read(folder, state)))
    state = _with_edits(View(folder, state))
    given = [shared.get("equation")] if shared else [each.get("equation") for each in by_job.values()]
    for name in filter(None, given):
        state = _with_given(View(folder, state), name)
    return state


def with_settings_read(folder: Path, state: State) -> State:
    """Turn the settings that are still unread into steps and fields, if the table can be read now."""
    if state.unread is None:
        return state
    try:
        cleaning = unread_cleaning(folder, state.unread, state.cleaning.now.table)
        naming = review(folder, cleaning).naming
    except InputError:
        return state
    settings = {}
    for name, job in JOBS.items():
        tests = {} if job.takes_new_tests else state.unread.tests
        given = with_presets(job, tests | state.unread.jobs.get(name, {}))
        settings[name] = {key: value for key, value in as_typed(job, given, naming).items() if key in job.settings}
    # The results are read again, since their tests and columns can be identified only now.
    return state.replace(cleaning=History(now=cleaning), settings=settings, unread=None, taken_results={})


def unread_cleaning(folder: Path, unread: Unread, table: Table) -> Cleaning:
    """Convert unread settings to steps for a table. Raise InputError if the table cannot be read."""
    own, file = table_in(unread.tests), Path(table.source(folder))
    is_same_file = file_hash(file) == unread.digest if unread.digest and file.is_file() else table.file == own.file
    return cleaning_from(folder, unread.tests, table, is_same_file and own.sheet in (None, table.sheet))


def _digest_of(folder: Path, file: str | None, is_in_use: bool) -> str | None:
    """Find the hash of the file that some settings were written for.

    A project of format 1 showed its rows in the file as it is now. A study file is for the file that its job read.
    """
    if file is None:
        return None
    if is_in_use and (folder / file).is_file():
        return file_hash(folder / file)
    results = filter(None, (result_of(folder, job) for job in JOBS.values()))
    return next(filter(None, (each.digest_of(file) for each in results)), None)


def _format_1(folder: Path) -> Settings | None:
    file = folder / FORMAT_1_FILE
    if not file.is_file():
        return None
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is damaged: {error}. Delete it to go back to the results' own settings.") from None


def _share(shared: Settings, job: str) -> Settings:
    apart = _KEPT_APART.get(job, ())
    names = [] if job in _NEW_JOBS else [name for name in JOBS[job].settings if name not in apart]
    return {
        name: shared[key] for name in (*names, *apart) if (key := f"{job}.{name}" if name in apart else name) in shared
    }


def _study_files(folder: Path) -> dict[str, Any]:
    """Return the settings in each job's own study file. A study file that was never run counts too."""
    by_job = {}
    for name, job in JOBS.items():
        result = result_of(folder, job)
        unrun = study_settings(folder / job.spec.study_file, folder, name) if result is None else {}
        by_job[name] = unrun if result is None else result.study()
    proposal = by_job["propose"]
    if "equation" not in proposal:  # it derived, so its settings are a derivation's too
        by_job["derive"] = by_job["derive"] or {name: value for name, value in proposal.items() if name != "seeds"}
    by_job[MARGIN_JOB] = by_job[MARGIN_JOB] or proposal
    return by_job | {"describe": study_settings(folder / DescribeSpec.study_file, folder, DescribeSpec.command)}


def _with_edits(view: View) -> State:
    """Keep every edit of format 1, without moving its file.

    In format 1, edits that were not in use could not be opened.
    """
    for path in sorted((view.folder / "edits").glob("*.toml"), key=lambda each: (len(each.name), each.name)):
        file = path.relative_to(view.folder).as_posix()
        with suppress(InputError, FileNotFoundError):
            state, _ = with_equation(view.state, file, numbered(view.state, "Edit"), _front_behind(view, file))
            view = View(view.folder, state)
    return view.state


def _front_behind(view: View, file: str) -> int | None:
    """Find the derivation that was fitted to the same tests as this equation."""
    fit = view.equation(file).origin.fit
    fits = [view.equation(each.automatic).origin.fit for each in view.state.fronts]
    same = [place for place, own in enumerate(fits) if fit and own and own.data_sha256 == fit.data_sha256]
    return next(iter(same), None)


def _with_given(view: View, name: str) -> State:
    """Keep the equation that the settings name, and choose it."""
    state, file = view.state, given_equation(view.folder, name)
    if file is None or (file.is_relative_to(view.folder) and not _is_own(view.folder, name)):
        return state
    content = file.read_bytes()
    for place, front in enumerate(state.fronts):
        for member in front.files:
            if (view.folder / member).read_bytes() == content:
                label = front.name if member == front.automatic else f"{front.name}, {size_in_name(name)} nodes"
                state, kept = with_equation(state, member, label, place)
                return state if member == front.automatic else with_choice(state, kept)
    return with_choice(*with_new_file(view, content, file.stem, None))


def _is_own(folder: Path, name: str) -> bool:
    """Return whether a study file may use this path.

    It may name an equation outside the folder, as it may a table. A link inside the folder may not lead out.
    """
    with suppress(FileNotFoundError):
        return ".." in Path(name).parts or bool(inside(folder, name))
    return False
