"""Writing an equation in the formats that the user names."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from symfrp.equation import Equation
from symfrp.errors import InputError, quoted
from symfrp.export import to_excel, to_latex, to_python
from symfrp.files import PathLike
from symfrp.runtime import ResultFolder, claim_file

SUFFIXES = {"excel": ".xlsx", "latex": ".tex", "python": ".py", "toml": ".toml"}
DEFAULT_FORMATS = ("excel", "latex", "python")


def export(
    equation: Equation,
    out: PathLike,
    formats: Sequence[str] = (),
    *,
    data: pd.DataFrame | None = None,
    force: bool = False,
    sources: Sequence[PathLike | None] = (),
) -> tuple[list[Path], list[str]]:
    """Write one file, when `out` has a format's suffix, or else `equation.*` in the folder `out`.

    Gives the files, and notes on any others that were moved.
    """
    if unknown := [name for name in formats if name not in SUFFIXES]:
        raise InputError(f'There is no format "{unknown[0]}". Choose from {quoted(SUFFIXES)}.')
    out = Path(out)
    if implied := [name for name, suffix in SUFFIXES.items() if suffix == out.suffix.lower()]:
        if set(formats) - set(implied):
            raise InputError(f"{out} names one {implied[0]} file. Leave out --format, or give a folder to --out.")
        _write(equation, implied[0], claim_file(out, force, sources), data)
        return [out], []
    if out.suffix[1:].isalpha() and not out.is_dir():
        raise InputError(
            f"Cannot write a {out.suffix} file. Give a folder, or a file ending in {quoted(SUFFIXES.values())}."
        )
    names = {name: f"equation{SUFFIXES[name]}" for name in formats or DEFAULT_FORMATS}
    with ResultFolder(out, "export", list(names.values()), force, sources) as folder, folder.filling() as draft:
        for name, file in names.items():
            _write(equation, name, draft / file, data)
    return [out / file for file in names.values()], folder.notes


def _write(equation: Equation, name: str, file: Path, data: pd.DataFrame | None) -> None:
    writers = {"excel": partial(to_excel, data=data), "latex": to_latex, "python": to_python, "toml": Equation.save}
    writers[name](equation, file)  # type: ignore[operator]
