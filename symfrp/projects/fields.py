"""A job's settings as fields: the form of each field, and conversion between typed text and the job's settings."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from symfrp.anfis.regressor import OPTIMISERS, RULE_BASES
from symfrp.assess.basis.file import FAMILIES, LOAD_NAMES, STATISTICS, read_basis
from symfrp.assess.calibration import Bias
from symfrp.assess.reliability import Loads
from symfrp.assess.splits import FOLD_SPLITS, HOLD_OUTS
from symfrp.durability.reduction import MOISTURE
from symfrp.errors import InputError
from symfrp.gep.kernels.link import LinkName
from symfrp.gep.search.problem import Loss
from symfrp.projects.cleaning.applying import Settings
from symfrp.projects.cleaning.naming import Formula, Naming
from symfrp.projects.jobs import Job
from symfrp.projects.state import Typed
from symfrp.workflows.inputs.models import METHODS, MODELS

Form = Literal[
    "table", "flag", "choice", "choices", "column", "columns", "by column", "by name", "formula", "number", "text"
]
"""The form of a field. A choice is one of a list. "By column" and "by name" hold one text for each of several keys."""

_CHOICES: dict[str, tuple[str, ...]] = {
    "method": tuple(METHODS),
    "link": ("auto", *get_args(LinkName)),
    "loss": ("auto", *get_args(Loss)),
    "optimizer": tuple(OPTIMISERS),
    "rule_base": RULE_BASES,
    "bias": get_args(Bias),
    "moisture": tuple(MOISTURE),
    "models": ("none", *MODELS),
    "baselines": ("none", *MODELS),
    "split": (*FOLD_SPLITS, *HOLD_OUTS),
    "codes": (),
    "correct": (),
    "clause": (),
    "basis": FAMILIES,
}
"""The choices of each setting. Those for clauses are empty here, since they depend on the tests."""
_FIRST_IS_DEFAULT = ("method", "link", "loss", "optimizer", "rule_base")
_WITH_EDGES, _COLUMN_BEFORE_EDGES = "COL[:EDGES]", r"\s*(\S.*?)\s*(?::[^:]*)?$"
NAMES = {"load": LOAD_NAMES}
"""The names in each setting of the form "by name"."""

_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")


class Field(NamedTuple):
    """How one setting of a job is entered."""

    name: str
    form: Form
    choices: tuple[str, ...]
    default: Any
    placeholder: str
    meaning: str
    has_lines: bool
    """Whether its text holds a list, one entry a line."""


def field_of(job: Job, name: str) -> Field:
    """Work out a setting's field from its declaration."""
    spec, about = job.spec, job.spec.options()[name]
    placeholder, is_list = about.placeholder or "", spec.takes(name, list)
    choices = _CHOICES.get(name, tuple(placeholder.split("|")) if "|" in placeholder else None)
    default = None if spec.model_fields[name].is_required() else spec.model_fields[name].default
    if name == "split" and default is None:
        choices = tuple(HOLD_OUTS)
    forms: dict[Form, bool] = {
        "table": name in job.tables,
        "flag": spec.takes(name, bool),
        "choices" if is_list else "choice": choices is not None,
        "columns" if is_list else "column": placeholder == "COL",
        "by column": placeholder.startswith("COL="),
        "by name": name in NAMES,
        "formula": placeholder in ("FORMULA", _WITH_EDGES),
        "number": spec.takes(name, int) or spec.takes(name, float),
    }
    form: Form = next((form for form, fits in forms.items() if fits), "text")
    default = _CHOICES[name][0] if name in _FIRST_IS_DEFAULT else default
    return Field(name, form, choices or (), default, placeholder, about.meaning, is_list or spec.takes(name, dict))


def load_defaults(basis: str | None, folder: Path) -> dict[str, float]:
    """Return the load statistics that hold where none is typed: those of the basis, if one is named."""
    if basis is None:
        return asdict(Loads())
    try:
        found = read_basis(basis if basis in FAMILIES else str(folder / basis))
    except InputError:  # its own field says why
        return {}
    loads: dict[str, Any] = {"dead": found.dead, **found.loads}
    return {f"{name}_{each}": getattr(load, each) for name, load in loads.items() for each in STATISTICS}


def own_bases(folder: Path) -> list[str]:
    """List the user's own basis files: those in the project's folder whose names end in "basis.toml"."""
    return sorted(each.name for each in folder.glob("*basis.toml"))


def typed_formula(field: Field, text: str, naming: Naming) -> dict[str, Any] | None:
    """Return a formula's text as it is stored, with each column by its identity."""
    if not text.strip():
        return None
    if field.placeholder == _WITH_EDGES:
        return Formula.read_lines(text, _COLUMN_BEFORE_EDGES, naming).model_dump(mode="json")
    return Formula.read(text, naming).model_dump(mode="json")


def shown_text(field: Field, typed: Any, naming: Naming) -> str:
    """Return the text to show in a text field."""
    return Formula.model_validate(typed).text(naming) if typed and field.form == "formula" else typed or ""


def as_typed(job: Job, settings: Settings, naming: Naming) -> Typed:
    """Put a job's settings, as a study file gives them, into their fields."""
    names = [name for name in (*job.settings, *job.margin_settings) if settings.get(name) is not None]
    typed = {name: _as_typed(field_of(job, name), settings[name], naming) for name in names}
    return {name: value for name, value in typed.items() if value}


def _as_typed(field: Field, value: Any, naming: Naming) -> Any:
    values = value if isinstance(value, list) else [value]
    match field.form:
        case "flag" | "choice" | "table":
            return value
        case "choices":  # in a study file an empty list means none, and in a field it means the default
            return [each["name"] if _is_only_a_name(each) else each for each in values] or ["none"]
        case "column":
            return naming.find(value)
        case "columns":
            return [naming.find(each) for each in values]
        case "by column" | "by name":
            key_for = naming.find if field.form == "by column" else str
            return {key_for(key): _as_text(each) for key, each in value.items()}
    lines = [f"{key}={each}" for key, each in value.items()] if isinstance(value, dict) else map(_as_text, values)
    text = "\n".join(lines)
    return typed_formula(field, text, naming) if field.form == "formula" else text


def _is_only_a_name(model: Any) -> bool:
    return isinstance(model, dict) and model.keys() == {"name"}


def _as_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def number_text(text: str) -> str:
    """Return a typed number with a point as its decimal mark. Refuse a comma that may be a thousands separator."""
    text = text.strip()
    if _MAY_BE_THOUSANDS.fullmatch(text):
        raise InputError(f'"{text}" can be read in two ways. Type it with no comma, and with a point for any decimals.')
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text
