"""Replacement of old results by a finished draft, in a way that can be undone at any point."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from symfrp.runtime.manifest import MANIFEST, files_in
from symfrp.runtime.single_file import unused_path

DRAFT, OLD = ".symfrp-draft", ".symfrp-old"
_PLACED = ".symfrp-placed"
"""The file that lists the draft's files, for as long as some of them may be in place while others are not."""


def swap(folder: Path, retired: Iterable[str]) -> None:
    """Move the retired files out of the way, then the draft's into place. The manifest goes out first and in last."""
    new = sorted(files_in(folder / DRAFT), key=lambda name: name == MANIFEST)
    for name in (MANIFEST, *retired):
        if (folder / name).exists():
            _move(folder / name, folder / OLD / name)
    (folder / _PLACED).write_text("\n".join(new), encoding="utf-8")
    for name in new:
        _move(folder / DRAFT / name, folder / name)


def is_under_way(folder: Path) -> bool:
    """Return whether a swap has begun and not ended, so that the folder may hold files of two runs."""
    return (folder / OLD).exists() or (folder / _PLACED).exists()


def finish_swap(folder: Path, keep: Iterable[str] = ()) -> Path | None:
    """Clean up after a successful swap. Move the retired files in `keep` to a new folder, and return that folder."""
    kept = unused_path(folder / "kept") if keep else None
    for name in keep:
        assert kept is not None
        _move(folder / OLD / name, kept / name)
    retired = files_in(folder / OLD)
    for spent in (OLD, DRAFT):
        shutil.rmtree(folder / spent, ignore_errors=True)
    (folder / _PLACED).unlink(missing_ok=True)
    _remove_empty_folders(folder, retired)
    return kept


def undo(folder: Path) -> Path | None:
    """Restore the old results after a swap that failed or was killed.

    Return the folder with the new results, if any.
    """
    is_placing = (folder / _PLACED).exists()
    if is_placing and (folder / MANIFEST).exists():  # the swap succeeded, and only the clean-up is missing
        finish_swap(folder, files_in(folder / OLD))
        return None
    placed = (folder / _PLACED).read_text(encoding="utf-8").splitlines() if is_placing else []
    for name in set(placed) & set(files_in(folder) if placed else ()):
        if not (folder / DRAFT / name).exists():
            _move(folder / name, folder / DRAFT / name)
    (folder / _PLACED).unlink(missing_ok=True)
    for name in files_in(folder / OLD):
        if not (folder / name).exists():
            _move(folder / OLD / name, folder / name)
    if files_in(folder / OLD):
        (folder / OLD).rename(unused_path(folder / "kept"))
    shutil.rmtree(folder / OLD, ignore_errors=True)
    _remove_empty_folders(folder, placed)
    if (folder / DRAFT / MANIFEST).exists():  # written last, so the draft is complete
        return (folder / DRAFT).rename(unused_path(folder / "unsaved"))
    shutil.rmtree(folder / DRAFT, ignore_errors=True)
    return None


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.replace(destination)


def _remove_empty_folders(folder: Path, names: Iterable[str]) -> None:
    for parent in {(folder / name).parent for name in names} - {folder}:
        with suppress(OSError):
            parent.rmdir()
