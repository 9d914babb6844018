"""New equations that the user makes or takes: an edit, a member of a front, a clause or a file."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from symfrp.algebra.expression import Number
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.file import as_toml, from_toml
from symfrp.equation.locating import catalogue_files
from symfrp.errors import InputError
from symfrp.fitting.pasted import pasted_equation
from symfrp.fitting.sample import make_sample
from symfrp.projects.equation_scores import scoring_for
from symfrp.projects.equations import numbered, with_choice, with_equation, with_new_file
from symfrp.projects.project import Project
from symfrp.projects.state import KeptEquation, State
from symfrp.projects.view import View
from symfrp.workflows.amend.files import rank_in_name


class Candidate(NamedTuple):
    """An equation that can be viewed: one that the project keeps, or another member of a front."""

    file: str
    front: int | None
    name: str

    @classmethod
    def of(cls, kept: KeptEquation) -> "Candidate":
        """Return the candidate for a kept equation."""
        return cls(kept.file, kept.front, kept.name)


def members_of(view: View, place: int) -> list[Candidate]:
    """List the equations of one derivation, smallest first."""
    front, names = view.state.fronts[place], {each.file: each.name for each in view.equations}
    sizes = {file: view.equation(file).size for file in front.files}
    which = {file: f"rank {rank}" if (rank := rank_in_name(file)) else f"{size} nodes" for file, size in sizes.items()}
    own = {file: front.name if file == front.automatic else f"{front.name}, {which[file]}" for file in sizes}
    return [Candidate(file, place, names.get(file, own[file])) for file in sorted(sizes, key=sizes.__getitem__)]


def choose(project: Project, candidate: Candidate) -> None:
    """Keep an equation, and make it the one that every job takes."""
    project.change(
        lambda view: with_choice(*with_equation(view.state, candidate.file, candidate.name, candidate.front))
    )


def set_draft(project: Project, file: str, text: str) -> None:
    """Save an edit as it is typed. A text that equals the equation is not saved as a draft."""

    def changed(view: View) -> State:
        others = {each: draft for each, draft in view.state.drafts.items() if each != file}
        is_new = text.split() not in ([], str(view.equation(file)).split())
        return view.state.replace(drafts=others | ({file: text} if is_new else {}))

    project.change(changed)


def keep_edit(project: Project, parent: Candidate, text: str) -> Candidate:
    """Score typed steps, and keep them as a new equation. Return the parent if the text changes nothing."""
    view = project.view()
    original, kept = view.equation(parent.file), parent
    edited = original if text.split() in ([], str(original).split()) else _edited(view, parent, text)
    if edited.steps_sha256 != original.steps_sha256:
        kept = _keep(project, as_toml(edited).encode(), None, parent.front)

    def without_the_draft(now: View) -> State:
        """Remove the draft, unless a different text was typed meanwhile."""
        drafts = {file: each for file, each in now.state.drafts.items() if (file, each) != (parent.file, text)}
        return now.state.replace(drafts=drafts)

    project.change(without_the_draft)
    return kept


def keep_clause(project: Project, name: str) -> Candidate:
    """Keep a copy of an entry of the catalogue."""
    return _keep(project, Path(str(catalogue_files()[name])).read_bytes(), name, None)


def keep_file(project: Project, file_name: str, content: bytes) -> Candidate:
    """Keep a copy of an equation file."""
    if from_toml(content, file_name).origin.calibration is not None:
        raise InputError("This equation is already calibrated. Give the mean equation that it came from.")
    return _keep(project, content, Path(file_name).stem, None)


def _keep(project: Project, content: bytes, name: str | None, front: int | None) -> Candidate:
    made = []

    def changed(view: View) -> State:
        state, kept = with_new_file(view, content, name or numbered(view.state, "Edit"), front)
        made.append(Candidate.of(kept))
        return state

    project.change(changed)
    return made[0]


def _edited(view: View, parent: Candidate, text: str) -> Equation:
    """Read the steps in the parent's own symbols, and return the edited equation with its own score recorded."""
    original = view.equation(parent.file)
    scoring = scoring_for(view, parent.file, None if parent.front is None else view.state.fronts[parent.front])
    tests = scoring.subject.tests
    sample = make_sample(tests.inputs, tests.target, None, np.ones(len(tests.rows)))
    typed = pasted_equation(replace(sample, variables=original.variables, result=original.result), text)
    if typed.result.symbol != original.result.symbol:
        raise InputError(f'The last line must give the result, as "{original.result.symbol} = ...".')
    old = {step.symbol: step for step in original.steps}
    # The text shows a parameter as a step. It stays a parameter, unless its value was typed over.
    numbers = {(step.symbol, step.formula) for step in typed.steps if isinstance(step, Step)}
    parameters = {each.symbol: each for each in original.parameters if (each.symbol, Number(each.value)) in numbers}
    steps = tuple(_as_before(step, old.get(step.symbol)) for step in typed.steps if step.symbol not in parameters)
    edited = replace(original, steps=steps, parameters=tuple(parameters.values()))
    bound = scoring.scored(as_toml(edited).encode()).bound
    if not np.isfinite(bound.predict(tests.inputs)).all():
        raise InputError("The edited equation has no value for some of the tests.")
    # It keeps its parent's headers, as all the equations of one derivation do.
    if bound.steps_sha256 != edited.steps_sha256:
        return edited
    return replace(edited, steps=bound.steps, notes=bound.notes, provenance=bound.provenance)


def _as_before(step: Any, earlier: Any) -> Any:
    """Restore the unit and the meaning of the earlier step, since typed text has neither."""
    if type(step) is not type(earlier):
        return step
    return replace(earlier, table=step.table) if isinstance(step, Lookup) else replace(earlier, formula=step.formula)
