"""The equations that a project holds. The `with_` functions return the project's new state."""

import hashlib
from contextlib import suppress
from itertools import count
from pathlib import Path

from symfrp.equation.file import from_toml
from symfrp.equation.wording import current_rules
from symfrp.errors import InputError
from symfrp.files import write_atomically
from symfrp.projects.jobs import JOBS
from symfrp.projects.requests import request_of
from symfrp.projects.results import Request, StoredResult, result_of
from symfrp.projects.state import Front, KeptEquation, State, TakenResult
from symfrp.projects.view import View
from symfrp.projects.workspace import safe_file_name
from symfrp.runtime import unused_path
from symfrp.workflows.amend.files import rank_in_name
from symfrp.workflows.derive.front import size_in_name
from symfrp.workflows.earlier_result import EQUATION_FILE

_FOLDER = "equations"
_RULES_FILE = "anfis-rules.txt"


def numbered(state: State, word: str) -> str:
    """Return the first name such as "Edit 3" that no equation of the project has had."""
    taken = {each.name for each in state.equations} | {each.name for each in state.fronts}
    return next(name for number in count(1) if (name := f"{word} {number}") not in taken)


def with_equation(state: State, file: str, name: str, front: int | None) -> tuple[State, KeptEquation]:
    """Keep the equation in one of the project's files. If it is kept already, return that one."""
    for kept in state.equations:
        if kept.file == file:
            return _with_changed(state, kept.id, is_deleted=False), kept.replace(is_deleted=False)
    taken = {each.name for each in state.equations}
    name = next(each for number in count(1) if (each := name if number == 1 else f"{name} ({number})") not in taken)
    kept = KeptEquation(id=len(state.equations) + 1, name=name, file=file, front=front)
    return state.replace(equations=(*state.equations, kept)), kept


def with_new_file(view: View, content: bytes, name: str, front: int | None) -> tuple[State, KeptEquation]:
    """Save an equation file in the project, and keep it. The same content is saved only once."""
    for kept in view.state.equations:
        with suppress(OSError):
            if (view.folder / kept.file).read_bytes() == content:
                return with_equation(view.state, kept.file, name, front)
    file = unused_path(view.folder / _FOLDER / f"{_file_stem(name)}.toml")
    return with_equation(view.state, _saved(view.folder, file, content), name, front)


def with_choice(state: State, kept: KeptEquation) -> State:
    """Make an equation the chosen one. No derivation changes that."""
    return _with_changed(state, kept.id, is_deleted=False).replace(chosen=kept.id, is_users_choice=True)


def with_name(state: State, kept: KeptEquation, name: str) -> State:
    """Rename an equation."""
    name = " ".join(name.split())
    if not name or any(each.name == name and each.id != kept.id for each in state.equations):
        raise InputError("Give it a name that no other equation of the project has.")
    return _with_changed(state, kept.id, name=name)


def with_deleted(state: State, kept: KeptEquation, is_deleted: bool = True) -> State:
    """Delete an equation, or restore it.

    After the chosen one is deleted, none is chosen until the user chooses or derives.
    """
    state = _with_changed(state, kept.id, is_deleted=is_deleted)
    return state.replace(chosen=None, is_users_choice=False) if is_deleted and state.chosen == kept.id else state


def _with_changed(state: State, number: int, **changes: object) -> State:
    return state.replace(
        equations=tuple(each.replace(**changes) if each.id == number else each for each in state.equations)
    )


def with_derived_equations(view: View) -> State:
    """Copy the equations of each new result into the project, so that they remain when the result is replaced."""
    for job in JOBS.values():
        result = result_of(view.folder, job) if job.derives or job.name == "propose" else None
        if result is not None and EQUATION_FILE in result.files:
            with suppress(FileNotFoundError):  # it is being replaced, or it is a link to a file outside the project
                view = View(view.folder, _with_result(view, result))
    return view.state


def _with_result(view: View, result: StoredResult) -> State:
    job, state, saved = result.job, view.state, result.saved_request()
    content = result.file(EQUATION_FILE).read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    run = TakenResult(run=saved.run if saved else "", digest=digest)
    if state.taken_results.get(job.name) == run:
        return state
    state = state.replace(taken_results=state.taken_results | {job.name: run})
    if not job.derives and not _has_derived_its_own(view, result):
        return state
    # The same search may give the same equations again.
    place = next((place for place, each in enumerate(state.fronts) if each.digest == digest), len(state.fronts))
    front = state.fronts[place] if place < len(state.fronts) else _copied_front(view, result, digest)
    front = _with_origin(view, front, request_of(view, result))
    latest = result_of(view.folder, job)
    if latest is None or latest.entry != result.entry:
        raise FileNotFoundError(result.folder)
    state = state.replace(fronts=(*state.fronts[:place], front, *state.fronts[place + 1 :]))
    state, kept = with_equation(state, front.automatic, front.name, place)
    # A refit only adds an equation. A derivation also replaces the chosen equation, unless the user chose it.
    is_taken = state.chosen is None or (job.name == "derive" and not state.is_users_choice)
    return state.replace(chosen=kept.id) if is_taken else state


def _has_derived_its_own(view: View, proposal: StoredResult) -> bool:
    """Return whether a proposal holds an equation that no derivation holds.

    This can happen with a proposal from the command line, or from an older release.
    """
    if proposal.saved_request() or "equation" in proposal.study():
        return False
    steps = request_of(view, proposal).equation
    return all(view.equation(file).steps_sha256 != steps for front in view.state.fronts for file in front.files)


def _copied_front(view: View, result: StoredResult, digest: str) -> Front:
    name = numbered(view.state, result.job.derives or JOBS["derive"].derives)
    equation = from_toml(result.file(EQUATION_FILE).read_bytes(), EQUATION_FILE)
    members = [each for each in result.files if size_in_name(each) not in (None, equation.size) or rank_in_name(each)]
    contents = {Path(each).name: result.file(each).read_bytes() for each in (EQUATION_FILE, *members)}
    folder = unused_path(view.folder / _FOLDER / _file_stem(name))
    files = [_saved(view.folder, folder / each, content) for each, content in contents.items()]
    # A readable rule base is in the equation's own file.
    has_long_rules = _RULES_FILE in result.files and not current_rules(equation).words
    rules = result.file(_RULES_FILE).read_text(encoding="utf-8") if has_long_rules else ""
    return Front(name=name, automatic=files[0], files=tuple(files), digest=digest, rules=rules)


def _with_origin(view: View, front: Front, request: Request) -> Front:
    """Record the tests, the columns and the settings that a derivation had."""
    columns = {}
    with suppress(InputError):  # the table cannot be read
        variables = view.equation(front.automatic).variables
        columns = {
            each.symbol: request.columns.get(each.header) or view.review.naming.find(each.header) for each in variables
        }
    return front.replace(tests=request.tests, columns=columns, typed=request.typed)


def _file_stem(name: str) -> str:
    return safe_file_name(name).lower().replace(" ", "-").replace(".", "-")


def _saved(project: Path, file: Path, content: bytes) -> str:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, content)
    return file.relative_to(project).as_posix()
