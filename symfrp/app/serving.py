"""Downloads and reports. A project is found by its name and a file by its manifest, so no path comes from a request."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI
from starlette.responses import FileResponse, PlainTextResponse, Response

from symfrp.app.loading import loaded
from symfrp.app.wording import in_words
from symfrp.errors import InputError
from symfrp.projects.shelf import Shelf

_FRESH = {"Cache-Control": "no-store"}
_SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
"""A folder may have come from anyone, so its pages get no part of the app's rights."""


def add_downloads(web: FastAPI, shelf: Shelf) -> None:
    """A report can be read when it is out of date, but nothing that is can be downloaded."""

    def answer(name: str | None, respond: Callable[[Any, Any], Response]) -> Response:
        try:
            project = None if name is None else loaded("projects.project").Project(shelf.folder(name))
        except InputError:
            return PlainTextResponse("There is no such project.", 404)
        try:
            return respond(loaded("projects.downloads"), project)
        except FileNotFoundError:
            return PlainTextResponse("There is no such file among the results.", 404)
        except InputError as error:
            return PlainTextResponse(in_words(str(error)), 409)

    @web.get("/report/{name}/{job}/{file}")
    def report(name: str, job: str, file: str) -> Response:
        def respond(downloads: Any, project: Any) -> Response:
            page = downloads.result_file(project, job, f"{file}.html")
            return FileResponse(page, headers={"Content-Security-Policy": _SANDBOX, **_FRESH})

        return answer(name, respond)

    @web.get("/download/{name}/{job}/{file:path}")
    def download(name: str, job: str, file: str) -> Response:
        def respond(downloads: Any, project: Any) -> Response:
            is_all = file == ALL_FILES and job in downloads.FOLDERS
            content = (
                downloads.zipped(project, job) if is_all else downloads.result_file(project, job, file).read_bytes()
            )
            downloads.require_current(project, job)
            return _attachment(content, f"{name}-{job}.zip" if is_all else Path(file).name)

        return answer(name, respond)

    @web.get("/export/{name}/{kind}/{format_name}")
    def export(name: str, kind: str, format_name: str, system: str = "") -> Response:
        return answer(name, lambda downloads, project: _attachment(
            *downloads.exported(downloads.current_equation(project, kind), format_name, system or None)
        ))  # fmt: skip

    @web.get("/clause/{entry}/{format_name}")
    def clause(entry: str, format_name: str, system: str = "", design: bool = False) -> Response:
        return answer(None, lambda downloads, _: _attachment(
            *downloads.exported(downloads.catalogue_file(entry), format_name, system or None, design)
        ))  # fmt: skip


ALL_FILES = "all.zip"


def _attachment(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}", **_FRESH}
    return Response(content, media_type="application/octet-stream", headers=headers)
