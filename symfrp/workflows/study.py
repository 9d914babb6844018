"""The study file: versioned TOML that describes a whole job. docs/study-format.md describes it."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from symfrp.errors import InputError, suggestion

FORMAT = 1


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Reading(_Table):
    """How a table is read and cleaned."""

    sheet: str | None = None
    decimal: str | None = None
    header_row: Annotated[int, Field(ge=1)] | None = None
    hidden: str | None = None
    rename: dict[str, str] = {}
    units: dict[str, str] = {}
    define: list[str] = []
    where: list[str] = []
    exclude: list[str] = []
    exclude_rows: list[str] = []
    accept: list[str] = []
    group: str | None = None


class Data(Reading):
    """The tests, and the role of each column."""

    file: str
    target: str
    inputs: list[str] = []
    categorical: list[str] = []
    impute: str | None = None
    map: dict[str, str] = {}
    safe_side: Literal["lower", "higher"] | None = None


class Constraints(_Table):
    increasing: list[str] = []
    decreasing: list[str] = []
    require: list[str] = []
    at_least: float | None = None
    at_most: float | None = None
    form: str | None = None
    correct: str | None = None
    refit: str | None = None
    dimensionless: bool = False


class Model(_Table):
    name: str
    label: str | None = None
    settings: dict[str, Any] = {}
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}


class Validation(_Table):
    split: str = "study"
    folds: Annotated[int, Field(ge=2)] | None = None
    by: list[str] = []
    codes: list[str] | None = None
    new_tests: bool = False


class Outputs(_Table):
    folder: str = "results"
    report: bool = True


class Study(_Table):
    format: int = FORMAT
    job: Literal["derive", "compare"]
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    data: Data
    constraints: Constraints = Constraints()
    models: list[Model] = []
    validation: Validation = Validation()
    outputs: Outputs = Outputs()


def load_study(file: Path) -> Study:
    """With its paths as the working folder sees them."""
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{file} is not a study file, which is TOML in UTF-8: {error}.") from None
    if content.get("format") != FORMAT:
        is_newer = isinstance(content.get("format"), int) and content["format"] > FORMAT
        raise InputError(
            f"{file} is from a newer symfrp; upgrade." if is_newer else f'{file} should begin with "format = {FORMAT}".'
        )
    try:
        study = Study.model_validate(content)
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        keys = [key for table in (Study, Data, Constraints, Model, Validation, Outputs) for key in table.model_fields]
        unknown = f"there is no such key here.{suggestion(str(first['loc'][-1]), keys)}"
        problem = {"extra_forbidden": unknown, "missing": "this key is needed."}.get(first["type"], f"{first['msg']}.")
        raise InputError(f"In {file}, {'.'.join(map(str, first['loc']))}: {problem}") from None
    study.outputs.folder = str(file.parent / study.outputs.folder)
    return _with_paths(
        study, lambda name: str(file.parent / name) if Path(name).suffix and (file.parent / name).is_file() else name
    )


def as_toml(study: Study, folder: Path) -> str:
    """The file that repeats the study when it is saved in `folder`."""

    def seen_from_folder(name: str) -> str:
        if not Path(name).is_file():
            return name
        is_same_drive = Path(name).resolve().drive == folder.resolve().drive
        return Path(
            os.path.relpath(Path(name).resolve(), folder.resolve()) if is_same_drive else Path(name).resolve()
        ).as_posix()

    saved = _with_paths(study, seen_from_folder)
    saved.outputs.folder = "."
    return tomli_w.dumps({"format": FORMAT, **saved.model_dump(exclude_defaults=True)})


def _with_paths(study: Study, move: Any) -> Study:
    study = study.model_copy(deep=True)
    study.data.file, known = move(study.data.file), study.constraints
    known.correct, known.refit = (name and move(name) for name in (known.correct, known.refit))
    if study.validation.codes:
        study.validation.codes = list(map(move, study.validation.codes))
    return study
