"""Links to an equation in every format."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from nicegui import ui

from symfrp.app.frame import box, download

_FORMATS = {
    "excel": "Excel",
    "word": "Word",
    "latex": "LaTeX",
    "python": "Python",
    "matlab": "MATLAB",
    "vba": "VBA",
    "toml": "Equation file",
}
_SYSTEMS = {"": "as it is", "si": "SI", "us": "US"}


def export_links(base: Callable[[], str], chooser: Any = None, **query: Any) -> None:
    """A choice of units, and a link for each format under the address that `base` gives. `chooser` changes that."""
    system = ui.select(_SYSTEMS, label="Units", value="").classes("narrow")
    links = box("line")

    def draw() -> None:
        links.clear()
        with links:
            for name, label in _FORMATS.items():
                download(label, f"{base()}/{name}?{urlencode({'system': system.value, **query})}")

    for control in filter(None, [system, chooser]):
        control.on_value_change(draw)
    draw()
