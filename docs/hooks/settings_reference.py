"""A MkDocs hook that fills settings.md from the commands and their Specs, so that a new setting needs no doc edit."""

from typing import Any

from typer.main import get_command

from symfrp.cli import command_line
from symfrp.workflows.commands import SPECS
from symfrp.workflows.settings.shared import Reading
from symfrp.workflows.settings.spec import Spec
from symfrp.workflows.use.spec import CheckSpec, ExportSpec, PredictSpec

MARKER = "<!-- settings -->"
ALL_SPECS: dict[str, type[Spec]] = {**SPECS, **{spec.command: spec for spec in (PredictSpec, CheckSpec, ExportSpec)}}
SHARED = [name for name in Reading.model_fields if name != "file"]
FUNCTIONS = {"durability": "service_life"}
"""The jobs whose Python function is not named as their command is."""


def on_page_markdown(markdown: str, **_: Any) -> str:
    """MkDocs calls this for each page."""
    return markdown.replace(MARKER, settings_reference()) if MARKER in markdown else markdown


def settings_reference() -> str:
    """A section for the settings that read a table, and one for each command."""
    commands = get_command(command_line()).commands
    lines = ["## Reading and cleaning", "Every command that reads tests takes these; see [Your table](tables.md)."]
    lines.append(_table([_row(commands["derive"], name) for name in SHARED]))
    for command in commands.values():
        lines += _section(command)
    return "\n\n".join(lines)


def _section(command: Any) -> list[str]:
    spec = ALL_SPECS.get(command.name)
    names = list(dict.fromkeys([*(each.name for each in command.params), *(spec.model_fields if spec else ())]))
    opening = [command.help]
    if command.name in SPECS:
        function = f"symfrp.{FUNCTIONS.get(command.name, command.name)}"
        opening.append(f"In Python: [`{function}`](api.md#{function}).")
    if spec and issubclass(spec, Reading):
        opening.append("It also takes the settings for [reading and cleaning](#reading-and-cleaning).")
        names = [name for name in names if name not in SHARED]
    table = [_table([_row(command, name) for name in names])] if names else []
    return [f"## {command.name}", " ".join(opening), *table]


def _row(command: Any, name: str) -> dict[str, str]:
    parameter = next((each for each in command.params if each.name == name), None)
    spec = ALL_SPECS.get(command.name)
    field = spec.model_fields.get(name) if spec else None
    meaning, _, stated_default = (field.description if field else parameter.help).partition(" Default: ")
    is_needed = field.is_required() if field else parameter.required
    default = "needed" if is_needed else stated_default.removesuffix(".") or _shown((field or parameter).default)
    is_job_setting = command.name in SPECS and field is not None
    return {
        "Option": _option(parameter) if parameter else "",
        "Python": f"`{'table' if name == 'file' else name}`" if is_job_setting else "",
        "Study key": _study_key(spec, name) if is_job_setting else "",
        "Default": default,
        "Meaning": _escaped(meaning),
    }


def _option(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return f"`{parameter.metavar or parameter.name.upper()}`"
    flag = "/".join([parameter.opts[0], *parameter.secondary_opts])
    words = flag if parameter.is_flag else f"{flag} {parameter.metavar}"
    return f"`{words}`..." if parameter.multiple else f"`{words}`"


def _study_key(spec: Any, name: str) -> str:
    if name == "out":
        return "`outputs.folder`"
    table = spec.options()[name].table
    return "" if table is None else f"`{table}.{name}`" if table else f"`{name}`"


def _shown(default: Any) -> str:
    return "" if default is None or default is False or default in ([], {}) else f"`{default}`"


def _escaped(text: str) -> str:
    return text.replace("|", r"\|").replace("*", r"\*").replace("<", "&lt;")


def _table(rows: list[dict[str, str]]) -> str:
    """Without the columns that are empty throughout."""
    heads = [head for head in rows[0] if any(row[head] for row in rows)]
    lines = [heads, ["---"] * len(heads), *([row[head] for head in heads] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
