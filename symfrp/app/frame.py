"""What every page shares: its bar, its styles, and its messages and buttons."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from nicegui import run, ui

from symfrp.app.job_pages import TABS
from symfrp.app.wording import in_words
from symfrp.errors import InputError

Tone = Literal["error", "warning", "good", "plain"]
_BLUE = "#1c5a86"


class Frame(NamedTuple):
    """A page with its bar."""

    body: ui.element
    title: ui.label
    """The label that shows the project's name."""
    running: ui.label
    """The label that names the project's running job."""
    waiting: ui.element

    def stop_waiting(self) -> None:
        """Hide the sign that the page is loading."""
        self.waiting.set_visibility(False)


def address(*parts: str) -> str:
    """Join the parts of an address. Each is quoted, since a project's name is the user's own text."""
    return "/" + "/".join(quote(part, safe="") for part in parts)


async def opened(heading: str, project: str | None = None) -> Frame:
    """Draw the bar and a waiting sign, and wait until the browser is connected."""
    ui.page_title(f"symfrp: {heading}")
    ui.add_head_html(f"<style>{_asset('app.css')}</style><script>{_asset('app.js')}{_asset('grid.js')}</script>")
    ui.colors(primary=_BLUE)
    ui.input.default_props("dense outlined stack-label hide-bottom-space")
    ui.button.default_props("no-caps unelevated")
    ui.expansion.default_props("dense duration=0")
    ui.dialog.default_props("transition-show=fade transition-hide=fade")  # a click on a control that moves is lost
    with ui.element("nav").classes("bar"):
        ui.link("symfrp", "/").classes("brand")
        title = ui.label(project or "").classes("project-name")
        for tab, label in TABS.items() if project is not None else ():
            _tab(label, address("project", str(project), tab), heading)
        running = ui.label().classes("grow running")
        _tab("Projects", "/", heading)
        _tab("Catalogue", "/catalogue", heading)
    with ui.element("main") as body, box("waiting") as waiting:
        ui.spinner(size="md")
        ui.label("Opening…")
    await ui.context.client.connected(timeout=30)
    return Frame(body, title, running, waiting)


def _tab(label: str, target: str, current: str) -> None:
    ui.link(label, target).classes("tab").props('aria-current="page"' if label == current else "")


@cache
def _asset(name: str) -> str:
    return (files("symfrp.app") / name).read_text(encoding="utf-8")


def box(*classes: str) -> ui.element:
    """Add a plain block."""
    return ui.element("div").classes(" ".join(classes))


def heading(text: str) -> ui.label:
    """Add the heading of one part of a page."""
    return ui.label(text).classes("heading").props('role="heading" aria-level="2"')


def hint(text: str = "") -> ui.label:
    """Add some small print."""
    return ui.label(in_words(text)).classes("hint")


def problem_label() -> ui.label:
    """Add a place for what is wrong with a row of fields. It takes no space while it is empty."""
    return ui.label().classes("problem").props("role=alert")


def notice(text: str, tone: Tone = "plain") -> ui.element:
    """Add a message in a box. More can be added to it in a `with` block."""
    with box("notice", tone).props(f"role={'alert' if tone == 'error' else 'status'}") as whole:
        ui.label(in_words(text))
    return whole


def notices(*messages: tuple[str, Tone]) -> None:
    """Add a notice for each message that is not empty."""
    for text, tone in messages:
        if text:
            notice(text, tone)


def complain(error: InputError | str) -> None:
    """Show for a few seconds why something was not done."""
    ui.notify(in_words(str(error)), type="negative", multi_line=True, timeout=8000)


def button(text: str, action: Callable[..., Any] | None, is_main: bool = False) -> ui.button:
    """Add a button. A page has one main button."""
    return ui.button(text, on_click=action).props("" if is_main else "outline")


def small_button(text: str, action: Callable[..., Any] | None, about: str = "") -> ui.button:
    """Add a button that fits in a line of text. `about` distinguishes it from others with the same text."""
    control = ui.button(text, on_click=action).props("dense flat")
    control.props.update({"aria-label": about} if about else {})
    return control


def download(text: str, target: str) -> None:
    """Add a link that looks like a button. The page fetches it, so that a refusal can be shown."""
    ui.link(text, target).classes("download")


def as_input_error(error: InputError | OSError) -> InputError:
    """Convert a file system error to an InputError with a message for the user."""
    if isinstance(error, InputError):
        return error
    return InputError(f"{error.filename}: {error.strerror}." if error.filename else str(error))


async def attempt(work: Callable[..., Any], *arguments: Any) -> Any:
    """Do some work in a thread, so that other tabs are not kept waiting. An InputError is returned, not raised."""
    try:
        return await run.io_bound(work, *arguments)
    except (InputError, OSError) as error:
        return as_input_error(error)


def upload(label: str, suffixes: tuple[str, ...], take: Callable[[str, bytes], Any]) -> None:
    """Add a place to drop one file. `take` is awaited with its name and content, and may return an InputError."""
    from symfrp.data.grids import MOST_BYTES

    def say(text: str) -> None:
        problems.clear()
        with problems:
            notices((text, "error"))

    async def uploaded(event: Any) -> None:
        control.reset()
        say("")
        if isinstance(outcome := await take(event.file.name, await event.file.read()), InputError):
            say(str(outcome))

    limits = f"Give one file of at most {MOST_BYTES // 10**6} MB that ends in {', '.join(suffixes)}."
    control = ui.upload(
        label=label, auto_upload=True, max_file_size=MOST_BYTES, on_upload=uploaded, on_rejected=lambda: say(limits)
    )
    control.props(f'accept="{",".join(suffixes)}" flat color=white text-color=primary').classes("drop")
    problems = box("part")
