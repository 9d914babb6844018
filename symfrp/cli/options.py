"""A command's arguments and options, made from its Spec."""

from collections import Counter
from collections.abc import Callable, Mapping
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from symfrp.errors import InputError, option_flag
from symfrp.workflows.settings.shared import Reading
from symfrp.workflows.settings.spec import Spec

Settings = dict[str, Any]
"""The options that were given, as the Spec takes them."""

Verbose = Annotated[bool, typer.Option("--verbose", help="Print every table and note, not only the summary.")]

_PANELS = {"search": "The search", "constraints": "Physics", "validation": "Scoring"}
_OTHER_FLAGS = {"models": ["--model", "--models"], "file": ["--data"]}


class OnceOnlyCommand(TyperCommand):
    """A command that refuses a second value for an option that takes one. Typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Count the uses of each option, and then parse as usual."""
        _, _, used = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(used).items():
            is_plain_switch = getattr(option, "is_flag", False) and not option.secondary_opts
            if count > 1 and not option.multiple and not is_plain_switch:
                flags = " or ".join([*option.opts, *option.secondary_opts])
                raise InputError(f"{flags} is given {'twice' if count == 2 else f'{count} times'}. Give it once.")
        return super().parse_args(ctx, args)


def command_for(
    spec: type[Spec], action: Callable[..., None], needed: tuple[str, ...] = (), **switches: Any
) -> Callable[..., None]:
    """Return a function for Typer that calls `action` with the Spec's settings.

    `switches` are flags that only the command line has, and `action` gets them by name. `needed` are settings that the
    command requires, though they are optional in Python.
    """
    offered = {name: about for name, about in spec.options().items() if about.placeholder is not None}
    # The equation comes before the tests, and what must be given before the rest.
    names = sorted(
        offered, key=lambda name: (name not in ("equation", "clause"), name not in ("file", "target", "out"))
    )
    parameters = [_parameter(spec, name, name in needed) for name in names]
    parameters += [
        Parameter(name, Parameter.KEYWORD_ONLY, default=False, annotation=each) for name, each in switches.items()
    ]

    def command(**given: Any) -> None:
        own = {name: given.pop(name) for name in switches}
        action(_settings(spec, given), **own)

    command.__name__, command.__doc__ = spec.command, spec.__doc__
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _parameter(spec: type[Spec], name: str, is_needed: bool) -> Parameter:
    """Build the parameter for one setting.

    An optional one defaults to None, so that the Spec gets only what was given.
    """
    about, field = spec.options()[name], spec.model_fields[name]
    kind = _kind(spec, name)
    if about.is_argument:
        declared = typer.Argument(metavar=about.placeholder, help=about.meaning, show_default=False)
    else:
        flags = _OTHER_FLAGS.get(name, [option_flag(name)])
        is_reading = name in Reading.model_fields and name != "file"
        has_default = not field.is_required() and kind is not bool and field.default not in (None, [], {})
        declared = typer.Option(
            *([f"--{name}/--no-{name}"] if field.default is True else flags),
            metavar=about.placeholder or None,
            help=f"{about.meaning} Default: {field.default}." if has_default else about.meaning,
            show_default=False,
            rich_help_panel="Reading and cleaning" if is_reading else _PANELS.get(about.table or ""),
        )
    default = Parameter.empty if is_needed or field.is_required() else None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind | None, declared])


def _kind(spec: type[Spec], name: str) -> Any:
    if spec.takes(name, list) or spec.takes(name, dict):
        return list[str]
    return next((kind for kind in (bool, int, float) if spec.takes(name, kind)), str)


def _settings(spec: type[Spec], given: Mapping[str, Any]) -> Settings:
    return {
        name: spec.pairs(name, value) if spec.takes(name, dict) else value
        for name, value in given.items()
        if value is not None and value != []
    }
