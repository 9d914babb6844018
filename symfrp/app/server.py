"""Starting the app, and its addresses."""

import secrets
import socket
import webbrowser
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI
from nicegui import run, ui

from symfrp.app.frame import box, notice, opened
from symfrp.app.guard import Guard
from symfrp.app.job_pages import JOB_PAGES, TABS
from symfrp.app.loading import loaded
from symfrp.app.screens.home import HomeScreen
from symfrp.app.serving import add_downloads
from symfrp.errors import InputError, setting
from symfrp.projects.processes import start_idle_worker
from symfrp.projects.workspace import Workspace

_HOST = "127.0.0.1"
_SECONDS_TO_RECONNECT = 20


def serve(root: Path, port: int | None, opens_browser: bool) -> None:
    """Print the address, and serve the projects in `root` until Ctrl-C."""
    if not root.is_dir():
        raise InputError(f"There is no folder {root}.")
    try:
        listener = socket.create_server((_HOST, port or 0))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Leave out {setting('port')}.") from None
    port, token, workspace = listener.getsockname()[1], secrets.token_urlsafe(24), Workspace(root.resolve())

    web = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    add_downloads(web, workspace)
    _add_pages(workspace)
    options: dict[str, Any] = {"show_welcome_message": False, "tailwind": False, "gzip_middleware_factory": None}
    ui.run_with(web, title="symfrp", language="en-US", reconnect_timeout=_SECONDS_TO_RECONNECT, favicon="📐", **options)

    address = f"http://{_HOST}:{port}/?token={token}"
    print(f"symfrp is at {address}\nIts projects are in {workspace.root}. Ctrl-C stops it.", flush=True)
    if opens_browser:
        webbrowser.open(address)
    config = uvicorn.Config(
        Guard(web, port, token), log_level="warning", ws="wsproto", proxy_headers=False, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run(sockets=[listener])


def _add_pages(workspace: Workspace) -> None:
    @ui.page("/")
    async def home() -> None:
        await HomeScreen(await opened("Projects"), workspace).open()

    @ui.page("/catalogue")
    async def catalogue() -> None:
        frame = await opened("Catalogue")
        await (await _screens("catalogue")).CatalogueScreen(frame).open()

    @ui.page("/project/{name}/{tab}")
    async def project(name: str, tab: str) -> None:
        frame = await opened(TABS.get(tab, ""), name)
        try:
            folder = workspace.folder(name)
        except InputError as error:
            frame.stop_waiting()
            with frame.body, box("empty"), notice(str(error), "warning"):
                ui.link("Go to Projects", "/")
            return
        if tab in JOB_PAGES:
            start_idle_worker()
            await (await _screens("job")).JobScreen(frame, folder, JOB_PAGES[tab]).open()
        elif tab == "choose":
            await (await _screens("choose")).ChooseScreen(frame, folder).open()
        else:
            await (await _screens("tests")).TestsScreen(frame, folder).open()


async def _screens(name: str) -> Any:
    """Import a screen's module in a thread. It imports pandas and more, so it loads after the page's frame is shown."""
    return await run.io_bound(loaded, f"app.screens.{name}")
