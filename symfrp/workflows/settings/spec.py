"""A job's Spec: its settings, declared once. The options, the study file and the Python keywords all build it."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from symfrp.errors import InputError, setting, suggestion

NEEDED: Any = ...
"""The default of a setting that must be given."""

Other = TypeVar("Other", bound="Spec")
Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    """What the interfaces need for one setting, besides its type and its default."""

    placeholder: str | None
    """The placeholder for the value in help. None for a setting that the command line cannot give."""
    meaning: str
    table: str | None
    """The setting's table in a study file: "" for the top level, and None for a setting that is never stored."""
    is_argument: bool = False
    """Whether the command line takes the setting by position."""
    may_be_file: bool = False
    """Whether the value may name a file. Such a file is never overwritten, and a study file stores a relative path."""


def option(default: Any, placeholder: str | None, meaning: str, table: str | None, **more: Any) -> Any:
    """Declare a setting. `more` holds the flags of `Option`, and pydantic's limits such as `ge`."""
    flags = {name: more.pop(name) for name in Option._field_defaults if name in more}
    about = Option(placeholder, meaning, table, **flags)
    return Field(default, description=meaning, json_schema_extra=about._asdict(), **more)


class Spec(BaseModel):
    """The settings of a job. A subclass declares each with `option`, and its docstring is the command's help."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    command: ClassVar[str]

    @classmethod
    @cache
    def options(cls) -> Mapping[str, Option]:
        """Return every setting, by name."""
        fields: dict[str, Any] = cls.model_fields
        return {name: Option(**field.json_schema_extra) for name, field in fields.items()}

    @classmethod
    def takes(cls, name: str, kind: type) -> bool:
        """Return whether the setting's type is `kind`, or a choice of types that includes it."""
        annotation = cls.model_fields[name].annotation
        choices = [annotation] if get_origin(annotation) in (list, dict) else get_args(annotation) or [annotation]
        return kind in [get_origin(each) or each for each in choices]

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """Check the settings and return the Spec.

        A setting that is None keeps its default. A job may fill in others from an earlier result.
        """
        return cls.of_settings(settings)

    @classmethod
    def checked(cls, name: str, value: Any) -> Any:
        """Check one setting independently of the others, and return its value."""
        needed = {each: "any" for each, field in cls.model_fields.items() if field.is_required()}
        return getattr(cls.of_settings({**needed, name: value}), name)

    @staticmethod
    def pairs(name: str, texts: Iterable[str]) -> dict[str, str]:
        """Parse texts of the form LEFT=RIGHT. A header may contain "=", so the side that is not a header is split off."""
        split = [text.partition("=") if name.endswith("map") else text.rpartition("=") for text in texts]
        if bad := ["".join(parts) for parts in split if not all(map(str.strip, parts))]:
            raise InputError(f'{setting(name)} "{bad[0]}" needs a name on each side of "=".')
        values: dict[str, str] = {}
        for key, value in ((left.strip(), right.strip()) for left, _, right in split):
            if (first := values.setdefault(key, value)) != value:
                joined = ' Units for different rows are joined by ";".' if name == "units" else ""
                raise InputError(
                    f'{setting(name)} gives "{key}" twice, as "{first}" and "{value}". Give it once.{joined}'
                )
        return values

    @classmethod
    def of_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Check these settings and return the Spec, without filling in any from an earlier result."""
        try:
            return cls.model_validate({name: value for name, value in settings.items() if value is not None})
        except ValidationError as error:
            fault = first_fault(error)
            name = str(fault["loc"][0])
            if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
                hint = suggestion(name.removeprefix("n_"), cls.model_fields)
                raise InputError(f'{cls.command} has no setting "{name}".{hint}') from None
            if fault["type"] == "missing":
                raise InputError(f"{cls.command} needs {setting(name)}.") from None
            value = fault["input"]
            shown = repr(value) if isinstance(value, str | int | float) else f"a {type(value).__name__}"
            raise InputError(f"{setting(name)} cannot be {shown}. {fault['msg']}.") from None

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_give_it(cls, value: Any, info: ValidationInfo) -> Any:
        """Convert a path to text, and a single value to a list where the setting takes a list."""
        value = _as_text(value)
        if not cls.takes(str(info.field_name), list):
            return value
        if isinstance(value, str) or not isinstance(value, Iterable | None):
            return [value]
        return [_as_text(each) for each in value] if isinstance(value, list | tuple) else value

    def for_job(self, kind: type[Other], **changes: Any) -> Other:
        """Return another job's Spec, with the settings that the two share."""
        shared = {name: getattr(self, name) for name in kind.model_fields if name in type(self).model_fields}
        return kind.model_construct(**(shared | changes))

    def in_table(self, table: str) -> dict[str, Any]:
        """Return the settings of one table of the study file, whether or not they were given."""
        return {name: getattr(self, name) for name, about in self.options().items() if about.table == table}

    def files(self) -> list[str]:
        """List the existing files that the settings name, which the job may read."""
        values = [getattr(self, name) for name, about in self.options().items() if about.may_be_file]
        names = [each for value in values for each in (value if isinstance(value, list) else [value])]
        return [name for name in names if isinstance(name, str) and os.path.isfile(name)]  # noqa: PTH113, a formula is too long for Path


def _as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def first_fault(error: ValidationError) -> ErrorDetails:
    """Return the error to report. A misspelt name comes first, because it also causes a missing name."""
    return min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")


def with_keywords_of(spec: type[Spec]) -> Callable[[Function], Function]:
    """List a Spec's settings in the signature and docstring of the function that takes them as `**settings`."""

    def decorate(function: Function) -> Function:
        whole = inspect.signature(function)
        own = [each for each in whole.parameters.values() if each.kind != each.VAR_KEYWORD]
        by_position = {*whole.parameters, *(name for name, about in spec.options().items() if about.is_argument)}
        others = {name: field for name, field in spec.model_fields.items() if name not in by_position}
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            for name, field in others.items()
        ]
        listing = "".join(f"\n{name}\n    {field.description}" for name, field in others.items())
        function.__signature__ = whole.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
        function.__doc__ = f"{inspect.getdoc(function)}\n\nOther Parameters\n----------------{listing}\n"
        return function

    return decorate
