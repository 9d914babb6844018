"""An equation's steps as text, saved as they are typed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from symfrp.app.controls import Part, TextField
from symfrp.app.frame import box, button, hint

_MILLISECONDS_TO_SAVE = 500


class EditorPanel:
    """The editor of an equation's steps.

    Each equation has its own field, so that no text is saved for the wrong one.
    """

    def __init__(self, save_draft: Callable[[str, str], Any], score: Callable[[], Any]) -> None:
        self._save_draft = save_draft
        self._file, self._draft = "", ""
        self._discarded: dict[str, str] = {}
        """The discarded drafts, by the equation's file."""
        self._fault = ("", "")
        """A text, and why it could not be scored."""
        with ui.expansion("Edit it") as self._whole:
            self._box = Part()
            with box("line"):
                button("Score the edit", score)
                self._discarding = button("Discard it", self._discard).props("flat")
            hint(
                "It is kept as a new equation, exactly as typed, and scored beside its parent. Refit fits its constants."
            )

    def show(self, file: str, text: str, draft: str, can_be_edited: bool) -> None:
        """Show an equation's draft, or else its own text."""
        self._file, self._draft = file, draft
        self._whole.set_visibility(can_be_edited)
        self._box.show(self._build_field, file)
        self._field.show(draft or text, self._fault[1] if draft == self._fault[0] else "")
        self._discarding.set_text("Discard it" if draft else "Bring my edit back")
        self._discarding.set_visibility(bool(draft or self._discarded.get(file)))

    def set_fault(self, draft: str, message: str) -> None:
        """Show why a text could not be scored, for as long as the text is unchanged."""
        self._fault = draft, message
        self._whole.open()

    def _build_field(self, file: str) -> None:
        self._field = TextField("Steps", partial(self._save, file), lines=True, delay=_MILLISECONDS_TO_SAVE)
        self._field.classes("code")
        if self._draft:
            self._whole.open()

    def _save(self, file: str, text: str) -> None:
        self._draft = text if file == self._file else self._draft
        self._save_draft(file, text)

    def _discard(self) -> None:
        """Discard the draft, or bring back the one that was discarded."""
        earlier, self._discarded[self._file] = self._discarded.get(self._file, ""), self._draft
        self._save(self._file, "" if self._draft else earlier)
