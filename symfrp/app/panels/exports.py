"""Links to an equation in every format."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from symfrp.app.controls import Menu, Part
from symfrp.app.frame import address, box, download, hint
from symfrp.projects.downloads import KINDS, PREDICTIONS, WORKBOOK
from symfrp.projects.state import KeptEquation

_FORMATS = {
    "excel": "Excel",
    "word": "Word",
    "latex": "LaTeX",
    "python": "Python",
    "matlab": "MATLAB",
    "vba": "VBA",
    "toml": "Equation file",
}
SYSTEMS = {"": "as it is", "si": "SI", "us": "US"}
_SAFEST = "design"


def export_links(base: str, query: dict[str, Any]) -> None:
    """Add a link for each format under an address."""
    for name, label in _FORMATS.items():
        download(label, f"{base}/{name}?{urlencode(query)}")


def links_with_tests(project_name: str, chosen: KeptEquation) -> None:
    """Add the links to the chosen equation's workbook and predictions, on the tests as they are now."""
    for label, which in (("Workbook", WORKBOOK), ("Predictions", PREDICTIONS)):
        download(label, address("export", project_name, str(chosen.id), "equation", which))


class ExportsPanel:
    """A panel that exports the chosen equation in any form, units and format.

    A form that is not ready is never replaced by another.
    """

    def __init__(self, project_name: str, save: Callable[[str, str], Any]) -> None:
        self._project_name = project_name
        with box("line") as self._whole:
            self._kind = Menu("Export", lambda kind: save("kind", kind)).classes("export-kind")
            self._system = Menu("Units", lambda system: save("system", system)).classes("narrow")
            self._links = Part("line", "grow")

    def show(self, chosen: KeptEquation | None, ready: list[str], picked: dict[str, str]) -> None:
        """Show the links for the form that the user picked, if it is among those that are `ready`."""
        kind, system = picked.get("kind", _SAFEST), picked.get("system", "")
        self._whole.set_visibility(chosen is not None)
        self._kind.show(kind, KINDS)
        self._system.show(system, SYSTEMS)
        self._links.show(self._show_links, chosen and chosen.id, kind, system, kind in ready)

    def _show_links(self, number: int | None, kind: str, system: str, is_ready: bool) -> None:
        if is_ready:
            export_links(address("export", self._project_name, str(number), kind), {"system": system})
        else:
            hint("The chosen equation has no current margin. Write the proposal, or find the margin, first.")
