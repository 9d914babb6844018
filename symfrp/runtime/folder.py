"""A result folder. It is locked while a job runs and written completely or not at all, and no user's file is lost."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock, Timeout

from symfrp.errors import InputError, listed, setting
from symfrp.files import PathLike, write_atomically
from symfrp.runtime import swapping
from symfrp.runtime.manifest import MANIFEST, Entry, Manifest, file_hash, files_in
from symfrp.runtime.single_file import is_among, require_unlocked, require_writable_place

_LOCK = ".symfrp-lock"


class _Plan(NamedTuple):
    retired: list[str]
    """The files to be removed or replaced."""
    manifest: Manifest
    """The manifest of the results that stay."""


class ResultFolder:
    """The folder for a job's results.

    Use it in a `with` block around the whole job. Entering the block raises InputError if the results could not be
    saved.

    Parameters
    ----------
    job : the job's name. Its earlier results in the folder are replaced, with anything that was made from them.
    names : the files that the job may write.
    force : whether earlier results may be replaced.
    sources : the files that the job reads. They are recorded, and never replaced.
    """

    def __init__(
        self, path: PathLike, job: str, names: Sequence[str], force: bool, sources: Sequence[PathLike | None] = ()
    ) -> None:
        self.path, self.job, self.names, self.force = Path(path), job, names, force
        self.sources = [Path(each) for each in sources if each and Path(each).is_file()]
        self.written: list[str] = []
        self.notes: list[str] = []
        """What happened to files other than the job's own."""
        self._lock = FileLock(self.path / _LOCK, timeout=0)

    def __enter__(self) -> Self:
        require_writable_place(self.path)
        self._made = [each for each in (self.path, *self.path.absolute().parents) if not each.exists()]
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(
                f"Another run is using {self.path}. Wait for it, or choose another {setting('out')}."
            ) from None
        try:
            if unsaved := swapping.undo(self.path):
                self.notes.append(f"The results of a run that was cut off are in {unsaved}.")
            self._plan(self.names)
            self._made_from = {source_label(file, self.path): file_hash(file) for file in self.sources}
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # Windows keeps a locked file, and there the library removes it
            (self.path / _LOCK).unlink()
        self._lock.release()
        for folder in self._made:
            with suppress(OSError):  # only an empty folder is removed
                folder.rmdir()

    @contextmanager
    def filling(self) -> Iterator[Path]:
        """Yield a draft folder. Its files move into place only if the block ends without an error."""
        draft = self.path / swapping.DRAFT
        draft.mkdir()  # not by tempfile, whose files stay private to their owner on Windows
        try:
            yield draft
            self._commit(draft)
        except BaseException as error:
            unsaved = swapping.undo(self.path)
            if unsaved is None or not isinstance(error, InputError | OSError):
                raise
            cause = f"{error.filename} cannot be replaced ({error.strerror})." if isinstance(error, OSError) else error
            raise InputError(f"{cause} The old results are untouched, and the new ones are in {unsaved}.") from None

    def _commit(self, draft: Path) -> None:
        names = files_in(draft)
        entry = Entry(files={name: file_hash(draft / name) for name in names}, made_from=self._made_from)
        _write(Manifest(jobs={self.job: entry}), draft)  # from here on, the draft is a result folder of its own
        before, plan = Manifest.read(self.path), self._plan(names)
        changed = [name for name in plan.retired if file_hash(self.path / name) != before.hashes[name]]
        own = before.jobs[self.job].files if self.job in before.jobs else {}
        if others := [name for name in plan.retired if name not in own and name not in names]:
            self.notes.append(f"Removed with the results that they were made from: {listed(others, 8)}.")
        still_read = plan.manifest.jobs.get(self.job, Entry(files={})).files
        plan.manifest.jobs[self.job] = entry.model_copy(update={"files": {**entry.files, **still_read}})
        _write(plan.manifest, draft)
        swapping.swap(self.path, plan.retired)
        if kept := swapping.finish_swap(self.path, changed):
            self.notes.append(f"Moved to {kept}, since they may hold changes of yours: {listed(changed, 8)}.")
        self.written = list(dict.fromkeys(name.split("/")[0] for name in names))

    def _plan(self, names: Sequence[str]) -> _Plan:
        """Find the files to remove so that these files can be written. Raise InputError if any may not be removed."""
        manifest = Manifest.read(self.path)
        ours = manifest.hashes
        for name in names:
            self._require_ours_or_absent(name, name in ours)
        own = manifest.jobs[self.job].files if self.job in manifest.jobs else {}
        going = {*own, *(ours.keys() & set(names))}
        going |= {
            name for entry in manifest.jobs.values() if self._is_made_from(entry, going, ours) for name in entry.files
        }
        going = {name for name in going if not is_among(self.path / name, self.sources)}
        retired = sorted(name for name in going if self._is_plain_file(name))
        if retired and not self.force:
            raise InputError(
                f"{self.path} already holds results ({listed(retired, 6)}). "
                f"Choose another {setting('out')}, or add {setting('force', True)} to replace them."
            )
        for name in retired:
            require_unlocked(self.path / name)
        for entry in manifest.jobs.values():
            entry.files = {name: digest for name, digest in entry.files.items() if name not in going}
        return _Plan(retired, Manifest(jobs={job: entry for job, entry in manifest.jobs.items() if entry.files}))

    def _require_ours_or_absent(self, name: str, is_ours: bool) -> None:
        file = self.path / name
        if file.parent.exists() and not file.parent.is_dir():
            raise InputError(
                f"{file.parent} is not a result and would be overwritten. Choose another {setting('out')}."
            )
        if file.exists() and (not is_ours or not self._is_plain_file(name) or is_among(file, self.sources)):
            why = "this run reads it" if is_ours else "symfrp did not write it"
            raise InputError(
                f"{file} is not a result and would be overwritten ({why}). Move it, or choose another {setting('out')}."
            )

    def _is_plain_file(self, name: str) -> bool:
        """Return whether the name is a regular file and not a link, which could lead out of the folder."""
        file = self.path / name
        return file.is_file() and file.resolve() == self.path.resolve() / name

    def _is_made_from(self, entry: Entry, going: set[str], hashes: dict[str, str]) -> bool:
        """Return whether a result was made from an equation that will be removed, or from a copy of that equation."""
        equations = {name for name in going if name.endswith(".toml") and not is_among(self.path / name, self.sources)}
        digests = {hashes[name] for name in equations} - {""}
        return bool(equations & entry.made_from.keys() or digests & set(entry.made_from.values()))


def recover(folder: Path) -> None:
    """Restore a folder if a run was killed while its files were swapped in. A folder in use is left alone."""
    if swapping.is_under_way(folder):
        with suppress(Timeout), FileLock(folder / _LOCK, timeout=0):
            swapping.undo(folder)


def source_label(file: Path, folder: Path) -> str:
    """Return the name under which a folder's manifest lists a file that a job read."""
    inside = file.resolve().is_relative_to(folder.resolve())
    return file.resolve().relative_to(folder.resolve()).as_posix() if inside else f"({file.name})"


def _write(manifest: Manifest, folder: Path) -> None:
    write_atomically(folder / MANIFEST, manifest.model_dump_json(indent=2) + "\n")
