"""The command that starts the app."""

from pathlib import Path
from typing import Annotated

from typer import Option

from symfrp.errors import InputError
from symfrp.extras import advice_if_missing


def app(
    projects: Annotated[Path, Option(metavar="DIR", help="The folder that holds the projects.")] = Path(),
    port: Annotated[int | None, Option(min=0, max=65535, metavar="N", help="Default: any that is free.")] = None,
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open it in the browser.")] = True,
) -> None:
    """Start the app, which does every job in a browser and runs only on this machine."""
    for module in ("nicegui", "psutil"):
        if advice := advice_if_missing("The app", module, "app"):
            raise InputError(advice)
    from symfrp.app.server import serve

    serve(projects, port, browser)
