"""Downloads and reports. A project is found by its name and a file by its manifest, so no path comes from a request."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI
from starlette.responses import FileResponse, PlainTextResponse, Response

from symfrp.app.loading import loaded
from symfrp.app.wording import in_words
from symfrp.errors import InputError
from symfrp.projects.workspace import Workspace

_FRESH = {"Cache-Control": "no-store"}
_SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
"""The content security policy of a report. A folder may come from anyone, so its pages get none of the app's rights."""


def add_downloads(web: FastAPI, workspace: Workspace) -> None:
    """Add the addresses of files. A report can be read when it is out of date, but not downloaded."""

    def answer(name: str | None, respond: Callable[[Any, Any], Response]) -> Response:
        try:
            project = None if name is None else loaded("projects.project").Project(workspace.folder(name))
        except InputError:
            return PlainTextResponse("There is no such project.", 404)
        try:
            return respond(loaded("projects.downloads"), project)
        except FileNotFoundError:
            return PlainTextResponse("There is no such file among the results.", 404)
        except InputError as error:
            return PlainTextResponse(in_words(str(error)), 409)

    @web.get("/report/{name}/{job}")
    def report(name: str, job: str) -> Response:
        headers = {"Content-Security-Policy": _SANDBOX, **_FRESH}
        return answer(name, lambda files, project: FileResponse(files.report_of(project.folder, job), headers=headers))

    @web.get("/download/{name}/{job}/{file:path}")
    def download(name: str, job: str, file: str) -> Response:
        return answer(name, lambda files, project: _attachment(files.result_download(project.view(), job, file)))

    @web.get("/export/{name}/{number:int}/{kind}/{format_name}")
    def export(name: str, number: int, kind: str, format_name: str, system: str = "") -> Response:
        what = number, kind, format_name, system or None
        return answer(name, lambda files, project: _attachment(files.equation_download(project.view(), *what)))

    @web.get("/clause/{entry}/{format_name}")
    def clause(entry: str, format_name: str, system: str = "", design: bool = False) -> Response:
        return answer(
            None, lambda files, _: _attachment(files.clause_download(entry, format_name, system or None, design))
        )


def _attachment(download: Any) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(download.name)}", **_FRESH}
    return Response(download.content, media_type="application/octet-stream", headers=headers)
