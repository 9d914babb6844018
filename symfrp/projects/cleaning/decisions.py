"""What a user decides about the table.

Each function returns a Decision, which is applied to the steps as they are when it is saved. So a decision made
from an older view, perhaps in another tab, still names the same columns and the same tests.
"""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from symfrp.columns import split_header
from symfrp.data.cleaning import renamed_header
from symfrp.errors import InputError, counted
from symfrp.glossary import kind_named, recognise
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.applying import naming_of, study_names
from symfrp.projects.cleaning.from_settings import StepReader
from symfrp.projects.cleaning.history import Cleaning
from symfrp.projects.cleaning.named_tests import NamedTest, Sheet
from symfrp.projects.cleaning.naming import Formula, Naming
from symfrp.projects.cleaning.review import Column, Review
from symfrp.projects.cleaning.step_words import step_in_words
from symfrp.projects.cleaning.steps import Step
from symfrp.workflows.settings.spec import Spec


class Decision(NamedTuple):
    """One change that can be undone."""

    label: str
    apply: Callable[[Cleaning], Cleaning]


def reader_for(found: Review) -> StepReader:
    """Return a reader for settings that name the columns and rows of this review."""
    return StepReader(found.sheet, found.naming, found.folder, found.cleaning)


def add_steps(found: Review, *steps: Step) -> Decision:
    """Add steps. A step that repeats an earlier one adds nothing, so a double click acts once."""

    def apply(cleaning: Cleaning) -> Cleaning:
        for step in steps:
            cleaning = _with_step(cleaning, step, found)
        return cleaning

    return Decision("; ".join(step_in_words(each, found.naming) for each in steps), apply)


def _with_step(cleaning: Cleaning, step: Step, found: Review) -> Cleaning:
    step = st.with_seen_values(step, found.sheet)
    if any(each == step.replace(id=each.id) for each in cleaning.steps):
        return cleaning
    if isinstance(step, st.Convert):
        converted = [each for each in cleaning.steps if isinstance(each, st.Convert) and each.column == step.column]
        if set(found.sheet.find(step.tests).rows) & _rows_of(converted, found.sheet):
            raise InputError("Some of these values are converted already. Remove that step first.")
    if isinstance(step, st.SetRole) and step.role in st.SINGLE_ROLES:
        # The column that had the role must not become an input, where it would leak the result into the fit.
        stated = [each for each in cleaning.steps if isinstance(each, st.SetRole)]
        holders = {each.column for each in stated if each.role == step.role}
        holders |= {each.id for each in found.with_role(step.role)} - {each.column for each in stated}
        cleaning = cleaning.with_steps(*(st.SetRole(column=each, role="not used") for each in holders - {step.column}))
    return cleaning.with_steps(step)


def _rows_of(steps: Iterable[st.OnTests], sheet: Sheet) -> set[int]:
    return {row for step in steps for row in sheet.find(step.tests).rows}


def remove_step(found: Review, step: Step) -> Decision:
    """Remove a step. If it defines a column, also remove the steps that describe that column."""
    column = step.column if isinstance(step, st.Define) else None

    def apply(cleaning: Cleaning) -> Cleaning:
        own = [each for each in cleaning.steps if isinstance(each, st.OnColumn) and each.column == column]
        return cleaning.without([step, *own])

    return Decision(f"Remove: {step_in_words(step, found.naming)}", apply)


def confirm_step(found: Review, step: Step) -> Decision:
    """Confirm that a step holds for the numbers that the file has now."""
    confirmed = st.with_seen_values(step, found.sheet)
    label = f"Confirm: {step_in_words(step, found.naming)}"
    return Decision(label, lambda now: now.with_steps(confirmed) if step in now.steps else now)


def _replace_steps(label: str, kind: type, column: str, steps: list[Step], found: Review) -> Decision:
    """Replace the step that states one property of a column.

    If `steps` has no step of that kind, remove the old step.
    """

    def apply(cleaning: Cleaning) -> Cleaning:
        if not any(isinstance(each, kind) for each in steps):
            own = [each for each in cleaning.steps if isinstance(each, kind) and getattr(each, "column", "") == column]
            cleaning = cleaning.without(own)
        return add_steps(found, *steps).apply(cleaning)

    return Decision(label, apply)


def set_name(found: Review, column: Column, name: str) -> Decision:
    """Rename a column. An empty name restores the name in the file.

    The column keeps its kind, unless the new name implies another kind.
    """
    label, name = f"Rename {column.header}", name.strip()
    kind_steps = _kind_to_keep(found, column, name)
    if not st.is_defined(column.id):
        own_name, own_unit = split_header(found.sheet.headers[column.id])
        name = split_header(name)[0] if split_header(name)[1] == own_unit else name  # it keeps its unit anyway
        steps = [] if name in ("", own_name) else [st.Rename(column=column.id, name=name), *kind_steps]
        return _replace_steps(label, st.Rename, column.id, steps, found)

    def apply(cleaning: Cleaning) -> Cleaning:
        own = [each for each in cleaning.steps if isinstance(each, st.Define) and each.column == column.id and name]
        renamed = [each.replace(header=renamed_header(each.header, name)) for each in own]
        return cleaning.with_steps(*renamed, *kind_steps) if renamed else cleaning

    return Decision(label, apply)


def _kind_to_keep(found: Review, column: Column, name: str) -> list[Step]:
    """Return a step that states the column's kind, if the new name identifies the kind less well than the old name."""
    old = kind_named(column.kind)
    new = recognise(renamed_header(column.header, name), column.unit, found.table[column.id], column.role == "result")
    says_less = (old.is_specific and not new.is_specific) or (old.is_known and not new.is_known)
    return [st.SetKind(column=column.id, kind=old.name)] if says_less else []


def set_unit(found: Review, column: Column, text: str) -> Decision:
    """State a column's unit. An empty text, or the header's own unit, restores the unit in the header."""
    in_header = split_header(found.applied.naming.header(column.id))[1]
    steps = [] if text.strip() == in_header else list(reader_for(found).unit_steps(column.id, text))
    return _replace_steps(f"Unit of {column.name}", st.SetUnit, column.id, steps, found)


def set_kind(found: Review, column: Column, kind: str) -> Decision:
    """State the kind of a column."""
    return add_steps(found, st.SetKind(column=column.id, kind=kind))


def set_role(found: Review, column: Column, role: st.Role) -> Decision:
    """State the role of a column."""
    steps: list[Step] = [st.SetRole(column=column.id, role=role)]
    if role == "input" and column.role == "category" and found.table[column.id].dtype.kind in "if":
        steps.append(st.SetUnit(column=column.id, unit=column.unit or "-"))  # so that it is not read as codes
    return add_steps(found, *steps)


def set_filling(found: Review, step: st.FillEmpty | None) -> Decision:
    """Fill empty inputs with means. If `step` is None, stop filling them."""
    if step is not None:
        return add_steps(found, step)
    return Decision(
        "Leave empty cells empty", lambda now: now.without(each for each in now.steps if isinstance(each, st.FillEmpty))
    )


def set_screen(found: Review, is_on: bool) -> Decision:
    """Set aside the tests that screening flags, or stop doing so."""
    if is_on:
        return add_steps(found, st.Screen())
    return Decision(
        "Stop screening", lambda now: now.without(each for each in now.steps if isinstance(each, st.Screen))
    )


def write_formula(
    found: Review, kind: type[st.Define | st.KeepWhere | st.SetLimit], text: str, step_id: str = ""
) -> Decision:
    """Add a defined column, a condition or a limit. With `step_id`, replace that step."""
    own = [each.column for each in found.cleaning.steps if isinstance(each, st.Define) and each.id == step_id]

    def apply(cleaning: Cleaning) -> Cleaning:
        # The names may be newer than the review, if a column was renamed a moment ago.
        latest = naming_of(found.sheet, cleaning.steps)
        is_same = latest.headers == naming_of(found.sheet, found.cleaning.steps).headers
        headers = (found.naming if is_same else latest).headers
        naming = Naming({column: header for column, header in headers.items() if column not in own}, latest.in_file)
        step: Step = (
            StepReader(found.sheet, naming, found.folder, cleaning).definition(text)
            if issubclass(kind, st.Define)
            else kind(condition=Formula.read_condition(text.strip(), naming))
        )
        return _with_step(cleaning, step.replace(id=step_id) if step_id else step, found)

    return Decision(text, apply)


def map_symbol(found: Review, text: str) -> Decision:
    """State a clause's column for a symbol, from a text such as "bw = Web width"."""
    return add_steps(found, *reader_for(found).steps("map", Spec.pairs("map", [text])))


def leave_out(found: Review, rows: Collection[int]) -> Decision:
    """Leave out the tests in these rows."""

    def apply(cleaning: Cleaning) -> Cleaning:
        new = set(rows) - _rows_of([each for each in cleaning.steps if isinstance(each, st.LeaveOut)], found.sheet)
        return cleaning.with_steps(st.LeaveOut(tests=found.sheet.name(new))) if new else cleaning

    return Decision(f"Leave out {counted(len(rows), 'test')}", apply)


def study_column(found: Review) -> str:
    """Return the identity of the file's column that names the studies."""
    if found.study not in found.sheet.headers:
        raise InputError("No column of the file has the role “study”.")
    return str(found.study)


def studies_in(found: Review, rows: Collection[int]) -> list[str]:
    """List the studies that these rows belong to."""
    names, wanted = study_names(found.sheet, study_column(found)), set(rows)
    return list(
        dict.fromkeys(name for row, name in zip(found.sheet.rows, names, strict=True) if name and row in wanted)
    )


def set_studies(found: Review, names: Collection[str], are_used: bool) -> Decision:
    """Leave out these studies, or put them back."""
    steps = [st.LeaveOutStudy(column=study_column(found), name=name) for name in names]
    subjects = {each.subject for each in steps}
    label = f"{'Put back' if are_used else 'Leave out'} {counted(len(names), 'study', 'studies')}"
    if are_used:
        return Decision(label, lambda now: now.without(each for each in now.steps if each.subject in subjects))
    return Decision(label, add_steps(found, *steps).apply)


def put_back(found: Review, rows: Collection[int]) -> Decision:
    """Put back the tests in these rows, and no others.

    They may have been left out one by one, with their studies, as copies or by screening.
    """
    wanted, by_step = set(rows), found.applied.rows
    copies = [each.row for each in (found.tests.copies if found.tests else ()) if each.row in wanted]
    leaving = [each for each in found.applied.steps if isinstance(each, st.LeaveOut | st.LeaveOutStudy)]
    ids = {each.id for each in leaving if wanted.intersection(by_step[each.id])}
    screened = sorted(wanted.intersection(found.screened_rows))
    if not ids and not copies and not screened:
        raise InputError("No step names these tests. The column “Left out” says why each one is left out.")

    def still_left_out(step: Step) -> tuple[NamedTest, ...]:
        tests = step.tests if isinstance(step, st.LeaveOut) else found.sheet.name(by_step[step.id])
        return tuple(each for each in tests if found.sheet.row_of(each) not in wanted)

    def apply(cleaning: Cleaning) -> Cleaning:
        steps = [
            st.LeaveOut(id=each.id, tests=still_left_out(each)) if each.id in ids else each for each in cleaning.steps
        ]
        cleaning = cleaning.replace(
            steps=tuple(each for each in steps if not isinstance(each, st.LeaveOut) or each.tests)
        )
        if screened:
            result = st.Accept(column=found.with_role("result")[0].id, tests=found.sheet.name(screened))
            cleaning = _with_step(cleaning, result, found)
        return _with_step(cleaning, st.KeepReplicates(tests=found.sheet.name(copies)), found) if copies else cleaning

    return Decision(f"Put back {counted(len(rows), 'test')}", apply)
