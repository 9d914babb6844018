"""The options with which every command reads and cleans its tests, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from symfrp.cli.options import pairs

if TYPE_CHECKING:
    from symfrp.workflows.source import Source

Reading = dict[str, Any]
"""The options that were given, under a study file's keys."""


def _option(kind: Any, metavar: str, help: str, *flags: str, **more: Any) -> Any:
    return Annotated[
        kind | None, Option(*flags, metavar=metavar, help=help, rich_help_panel="Reading and cleaning", **more)
    ]


_OPTIONS = {
    "sheet": _option(str, "NAME", "The sheet to read, when a workbook has several."),
    "decimal": _option(str, ".|,", "The decimal mark, when the file leaves it in doubt."),
    "header_row": _option(int, "N", "The header's row, when it is not found.", min=1),
    "hidden": _option(str, "keep|drop", "What to do with a workbook's hidden rows."),
    "rename": _option(list[str], "OLD=NEW", "Give a column another header."),
    "units": _option(list[str], "COL=UNIT", "A column's true unit, or some rows': \"fc=psi in rows 2-9\".", "--unit"),
    "define": _option(list[str], "COL=FORMULA", 'Add a column, as in "a/d = a / d".'),
    "where": _option(list[str], "CONDITION", 'Keep rows, as in "a/d >= 2.5" or "study != Smith*".'),
    "exclude": _option(list[str], "COL", "Leave out a column."),
    "exclude_rows": _option(list[str], "2,10-14", "Leave out rows, numbered as in the file."),
    "accept": _option(list[str], "COL", "The values that the audit doubts in this column are right."),
}


def reads_tests(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options, which reach it together as its parameter `reading`."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        reading = {name: value for name in _OPTIONS if (value := given.pop(name)) is not None}
        reading["units"] = pairs(reading.get("units"), "--unit")
        reading["rename"] = pairs(reading.get("rename"), "--rename")
        command(reading=reading, **given)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = [
        each.replace(kind=keyword) for each in inspect.signature(command).parameters.values() if each.name != "reading"
    ]
    added = [inspect.Parameter(name, keyword, default=None, annotation=option) for name, option in _OPTIONS.items()]
    with_options.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return with_options


def open_source(file: Path, reading: Reading, group: str | None = None) -> "Source":
    """The table, read and cleaned."""
    from symfrp.workflows import study
    from symfrp.workflows.source import Source

    return Source(file, study.Reading(**reading, group=group))
