"""A job's fields, made from its settings' declarations.

Each is saved when the user leaves it, and shows its problem.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from symfrp.app.controls import Menu, Part, Rows, TextField, TickList
from symfrp.app.frame import attempt, box, button, hint, notices, upload
from symfrp.app.job_pages import TRENDS, Group
from symfrp.app.panels.form_state import FormState, SetFields, set_entry
from symfrp.app.panels.trends import TrendsTable
from symfrp.app.wording import about_field, label_of
from symfrp.errors import InputError
from symfrp.projects.fields import NAMES, Field, field_of, load_defaults, own_bases, shown_text, typed_formula
from symfrp.projects.job_settings import columns_for
from symfrp.projects.jobs import Job
from symfrp.projects.uploads import TABLE_SUFFIXES, hold_table, keep_table

_CLAUSES = ("codes", "correct", "clause")
_WITHOUT_DEFAULT = ("basis", "clause")
_MILLISECONDS_TO_SAVE = 700
_NO_CHOICE = ""

Show = Callable[[FormState], Any]


class Form:
    """The fields of one job. A field that does not apply to the method is hidden, and keeps its value."""

    def __init__(self, job: Job, groups: tuple[Group, ...], set_fields: SetFields) -> None:
        self.job, self._set_fields = job, set_fields
        placed = {name for group in groups for each in group.names for name in _settings_in(each)}
        self._others = tuple(name for name in job.settings if name not in placed)
        self._fields: dict[str, tuple[ui.element, Show]] = {}
        self._folds: dict[Group, ui.expansion] = {}
        self._noticed: set[Any] = set()
        for group in (*groups, Group("Other settings", self._others)):
            with ui.expansion(group.title) if group.title else box("stack") as element:
                for name in group.names:
                    with box("stack", "tight") as own:
                        self._fields[name] = (
                            own,
                            TrendsTable(set_fields).show if name == TRENDS else self._field(field_of(job, name)),
                        )
            if isinstance(element, ui.expansion):
                self._folds[group] = element

    @property
    def offers_clauses(self) -> bool:
        """Whether any field is a choice of clauses."""
        return any(name in self._fields for name in _CLAUSES)

    def show(self, state: FormState) -> None:
        """Fill every field. A closed group opens when one of its fields gets a problem."""
        is_first, self._state = not hasattr(self, "_state"), state
        for name, (element, show) in self._fields.items():
            is_idle = set(_settings_in(name)) <= state.read.idle
            is_used = name in state.typed or (name in self._others and element.visible and not is_first)
            element.set_visibility(not is_idle and (name not in self._others or is_used))
            show(state)
        faulty = {place.name for place in state.read.problems}
        for group, fold in self._folds.items():
            shown = {name for name in group.names if self._fields[name][0].visible}
            fold.set_visibility(bool(shown))
            if shown & (faulty - self._noticed) or (is_first and shown & state.typed.keys()):
                fold.open()
        self._noticed = faulty

    def _set(self, name: str, value: Any) -> None:
        self._set_fields(lambda _: {name: value})

    def _field(self, field: Field) -> Show:
        match field.form:
            case "table":
                return self._table(field)
            case "flag":
                return self._flag(field)
            case "choice" | "choices" | "column" | "columns":
                return self._menu(field)
            case "by column" | "by name":
                return self._entries(field)
        return self._text(field)

    def _table(self, field: Field) -> Show:
        label = "New tests" if field.name == "file" else label_of(field.name)

        async def take(name: str, content: bytes) -> InputError | None:
            held = await attempt(hold_table, name, content)
            kept = held if isinstance(held, InputError) else await attempt(keep_table, self._state.found.folder, held)
            if isinstance(kept, InputError):
                return kept
            self._set(field.name, kept)
            return None

        def show_file(file: str, problem: str) -> None:
            if file:
                with box("line"):
                    ui.label(f"{label}: {Path(file).name}").classes("clipped grow")
                    button("Remove", partial(self._set, field.name, None)).props("flat dense")
            notices((problem, "error"))

        upload(f"{label}: drop a table here, or click", TABLE_SUFFIXES, take)
        hint(about_field(field, None)[1])
        held = Part("stack", "tight")
        return lambda state: held.show(show_file, state.typed.get(field.name, ""), state.problem(field.name))

    def _flag(self, field: Field) -> Show:
        ticks = TickList(lambda _, is_ticked: self._set(field.name, is_ticked))
        return lambda state: ticks.show({label_of(field.name): field.name in state.typed})

    def _text(self, field: Field) -> Show:
        def save(text: str) -> None:
            is_formula = field.form == "formula"
            self._set(field.name, typed_formula(field, text, self._state.found.naming) if is_formula else text.strip())

        control = TextField(label_of(field.name), save, lines=field.has_lines or field.form == "formula")

        def show(state: FormState) -> None:
            problem = state.problem(field.name)
            control.show(shown_text(field, state.typed.get(field.name), state.found.naming), problem)
            placeholder, about = about_field(field, state.found)
            if field.name not in state.typed and field.name in state.read.settings:  # it comes with the equation
                placeholder = str(state.read.settings[field.name])
            # A problem disappears as soon as it is corrected, but none appears in the middle of a word.
            control.set(placeholder=placeholder, hint=about, delay=_MILLISECONDS_TO_SAVE if problem else 0)

        return show

    def _menu(self, field: Field) -> Show:
        several = field.form in ("choices", "columns")

        def save(picked: Any) -> None:
            if several:
                held = {_key_of(each): each for each in self._state.typed.get(field.name, [])}
                hidden = [
                    each for each in held if field.form == "columns" and each not in self._choices(field, self._state)
                ]
                picked = picked[-1:] if "none" in picked[-1:] else [each for each in picked if each != "none"]
                self._set(field.name, [held.get(each, each) for each in (*hidden, *picked)])
            else:
                self._set(field.name, None if picked == field.default else picked)

        control = Menu(label_of(field.name), save, several)

        def show(state: FormState) -> None:
            choices, typed = self._choices(field, state), state.typed.get(field.name)
            held = [_key_of(each) for each in (typed if several else [typed]) or () if each]
            if field.form in ("choice", "choices"):
                choices |= {each: each for each in held if each not in choices}
            held = [each for each in held if each in choices]
            recognised = state.read.settings.get(field.name) if field.form == "column" else None
            default = state.found.naming.find(recognised) if recognised else field.default or _NO_CHOICE
            if not several and default == _NO_CHOICE:
                choices = {
                    _NO_CHOICE: "none" if field.form == "column" or field.name in _WITHOUT_DEFAULT else "default"
                } | choices
            control.show(held if several else next(iter(held), default), choices, state.problem(field.name))
            control.set(hint=about_field(field, state.found)[1])

        return show

    def _choices(self, field: Field, state: FormState) -> dict[str, str]:
        if field.form in ("column", "columns"):
            return {each: state.found.naming.headers[each] for each in columns_for(state.found, field.name)}
        if field.name in _CLAUSES:
            own = state.own_equations if field.name == "clause" else {}
            return ({"none": "none"} if field.form == "choices" else {}) | state.clauses | own
        if field.name == "basis":
            return {each: each for each in (*field.choices, *own_bases(state.found.folder))}
        return {each: each for each in field.choices}

    def _entries(self, field: Field) -> Show:
        def build(key: str) -> tuple[ui.label, TextField]:
            return ui.label().classes("clipped"), TextField("", partial(set_entry, self._set_fields, field.name, key))

        about = hint()
        rows = Rows(build, "entries")

        def show(state: FormState) -> None:
            about.set_text(about_field(field, state.found)[1])
            defaults = load_defaults(state.typed.get("basis"), state.found.folder) if field.name == "load" else {}
            typed = state.typed.get(field.name, {})
            keys = list(NAMES[field.name]) if field.form == "by name" else columns_for(state.found, field.name)
            for key, (label, control) in rows.show(keys).items():
                name = state.found.naming.header(key) if field.form == "by column" else key.replace("_", " ")
                label.set_text(name)
                control.show(
                    typed.get(key, ""), state.problem(field.name, key) or state.problem(field.name) * (key in typed)
                )
                control.set(aria_label=f"{label_of(field.name)}: {name}", placeholder=str(defaults.get(key, "")))

        return show


def _settings_in(name: str) -> tuple[str, ...]:
    return TrendsTable.SETTINGS if name == TRENDS else (name,)


def _key_of(entry: Any) -> str:
    """Return the text that identifies one entry of a list. A model from a study file may have settings of its own."""
    return f"{entry.get('label') or entry['name']} (with its own settings)" if isinstance(entry, dict) else str(entry)
