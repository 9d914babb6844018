"""Each numeric input's trend and pinned power, as one small table."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from symfrp.app.frame import box, hint
from symfrp.errors import InputError
from symfrp.fitting.exponents import read_exponent
from symfrp.projects.project import Project, Settings
from symfrp.projects.review import Column, Review

_TRENDS = {"": "any", "increasing": "rises", "decreasing": "falls"}


def physics_table(project: Project, found: Review, on_saved: Callable[[], Any]) -> None:
    """Only GEP takes these."""
    settings = project.settings()

    def is_own(name: str, column: Column) -> bool:
        return column.header in (found.source.header(name), *(h for h in found.headers() if h.startswith(f"{name} (")))

    def set_trend(column: Column, event: Any) -> None:
        def edit(now: Settings) -> Settings:
            others = {
                key: [each for each in now.get(key, []) if not is_own(each, column)] for key in filter(None, _TRENDS)
            }
            return others | ({event.value: [*others[event.value], column.name]} if event.value else {})

        project.change(edit)
        on_saved()

    def set_power(column: Column, event: Any) -> None:
        field, text = event.sender, event.sender.value.strip()
        try:
            own = {column.name: text} if text and read_exponent(column.header, text) is not None else {}
        except InputError as error:
            field.props.update({"error": True, "error-message": "A number, or such as 1/3", "title": str(error)})
            return
        field.props.update(error=False)
        before = project.settings().get("exponent", {})
        after = {name: power for name, power in before.items() if not is_own(name, column)} | own
        if text != str(next((power for name, power in before.items() if is_own(name, column)), "")):
            project.set(exponent=after)
            on_saved()

    with box("physics"):
        for head in ("As this grows", "the result", "to the power"):
            hint(head)
        for column in (each for each in found.columns if each.role == "input"):
            trend = next((key for key in _TRENDS if any(is_own(each, column) for each in settings.get(key, []))), "")
            power = next((each for name, each in settings.get("exponent", {}).items() if is_own(name, column)), "")
            ui.label(column.header).classes("clipped").props.update(title=column.header)
            select = ui.select(_TRENDS, value=trend, on_change=partial(set_trend, column))
            select.props.update({"aria-label": f"Trend in {column.header}"})
            field = ui.input(value=str(power), placeholder="free").on("blur", partial(set_power, column))
            field.props.update({"aria-label": f"Power of {column.header}"})
