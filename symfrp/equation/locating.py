"""Where an equation's file is: at a path, or in the catalogue's folders under a name."""

import os
from pathlib import Path

from symfrp.errors import InputError, suggestion
from symfrp.files import PathLike

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the folder inside the package; a clone holds it beside the package.
_SHIPPED = _PACKAGE / "equations" if (_PACKAGE / "equations").is_dir() else _PACKAGE.parent / "equations"


def catalogue_files() -> dict[str, Path]:
    """Return each entry's file, by name. A file in the folder SYMFRP_EQUATIONS replaces a shipped file of that name."""
    return _files_in(_SHIPPED) | possible_limit_files()


def possible_limit_files() -> dict[str, Path]:
    """Return the files that may hold a limit of mechanics, so that screening need not read every clause."""
    own = os.environ.get("SYMFRP_EQUATIONS")
    if own and not Path(own).is_dir():
        raise InputError(f"SYMFRP_EQUATIONS names {own}, which is not a folder.")
    return _files_in(_SHIPPED / "limits") | (_files_in(Path(own)) if own else {})


def _files_in(folder: Path) -> dict[str, Path]:
    return {file.stem: file for file in sorted(folder.glob("*.toml"))}


def locate(name: PathLike) -> Path:
    """Return the file at this path, or else the file of the catalogue entry with this name."""
    if Path(name).is_file():
        return Path(name)
    text, files = os.fspath(name), catalogue_files()
    if text not in files:
        raise InputError(
            f'There is no equation file or catalogue entry "{text}".{suggestion(text, files)} '
            "symfrp codes lists the catalogue."
        )
    return files[text]
