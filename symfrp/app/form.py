"""Fields made from a job's Spec. Each is checked and saved as it is left, and shows its own errors."""

from collections.abc import Callable, Sequence
from typing import Any

from nicegui import ui

from symfrp.app.wording import in_words, label_of
from symfrp.errors import InputError
from symfrp.projects.project import Project, key_for
from symfrp.workflows.jobs import SPECS


class Form:
    """The fields of one job on one page."""

    def __init__(self, project: Project, job: str, columns: Sequence[str], on_saved: Callable[[], Any]) -> None:
        self.project, self.job, self.kind, self.columns, self.on_saved = project, job, SPECS[job], columns, on_saved
        self.fields: dict[str, Any] = {}
        self.unsaved: set[str] = set()
        """The settings whose fields hold something that was refused."""
        self._settings = project.settings()
        self._folds: dict[str, ui.expansion] = {}

    def add(self, *names: str) -> None:
        """A field for each, of the kind that its type calls for."""
        for name in names:
            placeholder = self.kind.options()[name].placeholder or ""
            if self.kind.takes(name, bool):
                field = ui.checkbox(label_of(name), value=bool(self._value(name))).props("dense")
                field.on_value_change(lambda event, name=name: self._save(name, event.value or None))
                self._keep(name, field)
            elif placeholder == "COL":
                self.choice(name, self.columns)
            elif "|" in placeholder and "COL" not in placeholder:
                self.choice(name, placeholder.split("|"))
            else:
                self._text(name, placeholder)

    def choice(self, name: str, choices: Sequence[str], default: str | None = None) -> None:
        """One of these, or several for a list. Whatever the setting already holds is among them."""
        value, is_list = self._value(name), self.kind.takes(name, list)
        held = [
            each["name"] if isinstance(each, dict) else each for each in (value if isinstance(value, list) else [value])
        ]
        held = [str(each) for each in held if each is not None]
        options = list(dict.fromkeys([*choices, *held]))
        field = ui.select(
            options,
            label=label_of(name),
            value=held if is_list else next(iter(held), default),
            multiple=is_list,
            clearable=default is None,
        )
        field.on_value_change(lambda event: self._save(name, None if event.value == default else event.value or None))
        self._keep(name, field)

    def folded(self, title: str, *names: str) -> None:
        """Fields that few need. They start open if any is in use."""
        with ui.expansion(title, value=any(self._value(name) is not None for name in names)).props("dense") as fold:
            self.add(*names)
        self._folds |= dict.fromkeys(names, fold)

    def blame(self, message: str) -> None:
        """Show a job's error at the first field that it names."""
        for name in [name for name in InputError(message).settings if name in self.fields][:1]:
            self._show_error(name, message)

    def _text(self, name: str, placeholder: str) -> None:
        """A list, or a table of pairs, is typed one entry a line."""
        value, is_table = self._value(name), self.kind.takes(name, dict)
        has_lines = is_table or self.kind.takes(name, list)
        entries = [f"{key}={each}" for key, each in value.items()] if isinstance(value, dict) else value
        text = "" if value is None else "\n".join(map(str, entries)) if has_lines else str(value)
        field = (ui.textarea if has_lines else ui.input)(label_of(name), value=text)
        default = self.kind.model_fields[name].default
        field.props.update(
            placeholder=f"{placeholder}, one a line" if has_lines else "" if default is None else str(default)
        )
        field.props("autogrow" if has_lines else "")

        def save() -> None:
            lines = [line.strip() for line in field.value.splitlines() if line.strip()]
            try:
                self._save(
                    name,
                    (self.kind.pairs(name, lines) if is_table else lines if has_lines else " ".join(lines)) or None,
                )
            except InputError as error:
                self._refuse(name, error)

        field.on("blur", save)
        if not has_lines:
            field.on("keydown.enter", save)
        self._keep(name, field)

    def _keep(self, name: str, field: Any) -> None:
        field.props.update(
            {"data-key": name, "hint": self.kind.options()[name].meaning.replace("; repeat, or use commas", "")}
        )
        self.fields[name] = field

    def _value(self, name: str) -> Any:
        return self._settings.get(key_for(self.job, name))

    def _save(self, name: str, value: Any) -> None:
        try:
            checked = None if value is None else self.kind.checked(name, value)
        except InputError as error:
            return self._refuse(name, error)
        self.unsaved.discard(name)
        self._show_error(name, "")
        value, key = checked if isinstance(checked, int | float) else value, key_for(self.job, name)
        if value != self._value(name):  # merely leaving a field must not undo another tab's change
            self._settings[key] = value
            self.project.set(**{key: value})
            self.on_saved()

    def _refuse(self, name: str, error: InputError) -> None:
        self.unsaved.add(name)
        self._show_error(name, str(error))

    def _show_error(self, name: str, message: str) -> None:
        self.fields[name].props.update({"error": bool(message), "error-message": in_words(message)})
        if message and name in self._folds:
            self._folds[name].open()
