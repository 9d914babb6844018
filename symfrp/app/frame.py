"""What every page shares: its bar, its styles, and the way that it says things."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, Literal
from urllib.parse import quote

from nicegui import run, ui

from symfrp.app.wording import in_words
from symfrp.errors import InputError

TABS = {
    "tests": "Tests",
    "derive": "Derive",
    "choose": "Choose",
    "compare": "Compare",
    "margin": "Margin",
    "hand-over": "Hand over",
    "durability": "Durability",
}
_BLUE = "#1c5a86"


def address(*parts: str) -> str:
    """With each part quoted, since a project's name is the user's own text."""
    return "/" + "/".join(quote(part, safe="") for part in parts)


async def opened(heading: str, project: str | None = None) -> ui.element:
    """Draws the bar, and gives the page's body once the browser is there, with a waiting sign in it."""
    ui.page_title(f"symfrp: {heading}")
    ui.add_head_html(f"<style>{_asset('app.css')}</style><script>{_asset('app.js')}</script>")
    ui.colors(primary=_BLUE)
    for kind in (ui.input, ui.textarea, ui.select):
        kind.default_props("dense outlined stack-label hide-bottom-space no-error-icon")
    ui.select.default_props("options-dense")
    ui.button.default_props("no-caps unelevated")
    with ui.element("nav").classes("bar"):
        ui.link("symfrp", "/").classes("brand")
        if project is not None:
            ui.label(project).classes("project-name")
            for tab, label in TABS.items():
                _tab(label, address("project", project, tab), heading)
        ui.element("div").classes("grow")
        _tab("Projects", "/", heading)
        _tab("Catalogue", "/catalogue", heading)
    with ui.element("main") as body, ui.element("div").classes("waiting"):
        ui.spinner(size="md")
        ui.label("Opening…")
    await ui.context.client.connected(timeout=30)
    return body


def _tab(label: str, target: str, current: str) -> None:
    ui.link(label, target).classes("tab").props('aria-current="page"' if label == current else "")


@cache
def _asset(name: str) -> str:
    return (files("symfrp.app") / name).read_text(encoding="utf-8")


def box(*classes: str) -> ui.element:
    """A plain block."""
    return ui.element("div").classes(" ".join(classes))


def heading(text: str) -> None:
    """Of one part of a page."""
    ui.label(text).classes("heading").props('role="heading" aria-level="2"')


def hint(text: str) -> ui.label:
    """In small print."""
    return ui.label(in_words(text)).classes("hint")


def notice(text: str, tone: Literal["error", "warning", "good", "plain"] = "plain") -> ui.element:
    """A message in a box. More can be added to it in a `with` block."""
    with box("notice", tone).props(f"role={'alert' if tone == 'error' else 'status'}") as whole:
        ui.label(in_words(text))
    return whole


def button(text: str, action: Callable[..., Any], is_main: bool = False) -> ui.button:
    """A page has one main button."""
    return ui.button(text, on_click=action).props("" if is_main else "outline")


def download(text: str, target: str) -> None:
    """A link that looks like a button."""
    ui.link(text, target).classes("download").props("download")


async def attempt(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a thread, so that other tabs are not kept waiting. Bad input is given back, not raised."""
    try:
        return await run.io_bound(work, *arguments)
    except InputError as error:
        return error
    except OSError as error:
        return InputError(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def upload(label: str, suffixes: tuple[str, ...], take: Callable[[str, bytes], Any], problems: ui.element) -> None:
    """A place to drop one file. `take` is awaited with its name and content, and may give back an InputError."""
    from symfrp.data.grids import MOST_BYTES

    def complain(text: str) -> None:
        problems.clear()
        with problems:
            notice(text, "error")

    async def uploaded(event: Any) -> None:
        control.reset()
        if isinstance(outcome := await take(event.file.name, await event.file.read()), InputError):
            complain(str(outcome))

    limits = f"Give one file of at most {MOST_BYTES // 10**6} MB that ends in {', '.join(suffixes)}."
    control = ui.upload(
        label=label,
        auto_upload=True,
        max_file_size=MOST_BYTES,
        on_upload=uploaded,
        on_rejected=lambda: complain(limits),
    )
    control.props(f'accept="{",".join(suffixes)}" flat color=white text-color=primary').classes("drop")
