"""Fields that never lose what a user enters.

Each field numbers the values that it sends. `show` answers with the number of the last saved value. Until that answer,
the browser keeps its own value. Nothing that `show` sets is ever sent back as the user's.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from nicegui import ui

from symfrp.app.wording import in_words


class _Field(ui.element):
    def __init__(self, on_save: Callable[[Any], Any], **props: Any) -> None:
        super().__init__()
        self._received, self._on_save = 0, on_save
        self.props.update(
            {"answered": 0} | {name: value for name, value in props.items() if value != ""} | self._empty()
        )
        self.on("save", self._save)

    def _empty(self) -> dict[str, Any]:
        return {"stored": ""}

    def _save(self, event: Any) -> Any:
        self._received = event.args["number"]
        return self._on_save(event.args["value"])

    def _show(self, **props: Any) -> None:
        self.set(answered=self._received, **props)

    def set(self, **props: Any) -> None:
        """Send the browser those of these properties that differ."""
        named = {name.replace("_", "-"): value for name, value in props.items()}
        if changed := {name: value for name, value in named.items() if self.props.get(name) != value}:
            self.props.update(changed)


class TextField(_Field, component="text_field.js"):
    """A text field. It is saved when the user leaves it, presses Enter, or types nothing for `delay` milliseconds."""

    def __init__(self, label: str, on_save: Callable[[str], Any], lines: bool = False, delay: int = 0) -> None:
        super().__init__(on_save, label=label, lines=lines, delay=delay)

    def show(self, text: str, problem: str = "") -> None:
        """Show what is saved, and what is wrong with it."""
        self._show(stored=text, problem=in_words(problem))


class Menu(_Field, component="menu.js"):
    """A choice of one value, or of several."""

    def __init__(
        self, label: str, on_save: Callable[[Any], Any], several: bool = False, searchable: bool = False
    ) -> None:
        super().__init__(on_save, label=label, several=several, searchable=searchable, choices=[])

    def _empty(self) -> dict[str, Any]:
        return {"stored": None}

    def show(
        self, picked: str | list[str] | None, choices: Mapping[str, str] | Iterable[str], problem: str = ""
    ) -> None:
        """Show what is saved among the choices, which may be given with their labels."""
        labels = choices if isinstance(choices, Mapping) else {each: each for each in choices}
        options = [{"value": value, "label": label} for value, label in labels.items()]
        self._show(stored=picked, choices=options, problem=in_words(problem))


class TickList(_Field, component="tick_list.js"):
    """A list of named tick boxes. `on_save` gets some of the names, and whether they are now ticked."""

    def __init__(self, on_save: Callable[[list[str], bool], Any], searchable: bool = False) -> None:
        super().__init__(lambda value: on_save(value["names"], value["ticked"]), searchable=searchable)

    def _empty(self) -> dict[str, Any]:
        return {"stored": []}

    def show(self, ticks: Mapping[str, bool], notes: Mapping[str, str] | None = None) -> None:
        """Show which boxes are ticked, each with any note."""
        self._show(
            stored=[{"name": name, "ticked": each, "note": (notes or {}).get(name)} for name, each in ticks.items()]
        )
