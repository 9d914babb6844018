"""Regions of a page that change only as far as they must."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

from nicegui import ui

from symfrp.app.frame import box

Key = TypeVar("Key", bound=Hashable)
Row = TypeVar("Row")
_NOTHING_YET = object()


class Part:
    """A region with no typed input. It is drawn again only when what it shows has changed."""

    def __init__(self, *classes: str) -> None:
        self.box = box("part", *classes)
        self._shown: Any = _NOTHING_YET

    def show(self, draw: Callable[..., Any], *what: Any) -> None:
        """Call `draw` with these values, unless the region already shows them."""
        if what != self._shown:
            self._shown = what
            self.box.clear()
            with self.box:
                draw(*what)


class Rows(Generic[Key, Row]):
    """A list whose rows stay for as long as their keys do, with whatever is typed in them."""

    def __init__(self, build: Callable[[Key], Row], *classes: str) -> None:
        self.box, self._build = box(*classes), build
        self._rows: dict[Key, tuple[ui.element, Row]] = {}

    def show(self, keys: Iterable[Key]) -> dict[Key, Row]:
        """Add, remove and order the rows to suit these keys. Return the rows, for the caller to fill."""
        keys = list(keys)
        for key in self._rows.keys() - set(keys):
            self._rows.pop(key)[0].delete()
        for place, key in enumerate(keys):
            if key not in self._rows:
                with self.box, box("item") as element:
                    self._rows[key] = element, self._build(key)
            if self.box.default_slot.children[place] is not self._rows[key][0]:
                self._rows[key][0].move(target_index=place)
        return {key: self._rows[key][1] for key in keys}
