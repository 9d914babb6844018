"""A results folder that is filled all at once, and never overwritten by accident."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from symfrp.errors import InputError, listed
from symfrp.files import PathLike, write_atomically


class ResultFolder:
    """Checked when it is made, so that a long job does not end in a refusal."""

    def __init__(
        self,
        path: PathLike,
        names: Sequence[str],
        force: bool,
        source: PathLike | None = None,
    ) -> None:
        self.path, self.names, self.force, self.source = Path(path), names, force, source
        self.extras: Mapping[str, str] = {}
        """Text files that join whatever the job writes."""
        self._check()

    def written(self) -> list[str]:
        return list(dict.fromkeys(name.split("/")[0] for name in self.names if (self.path / name).exists()))

    def _check(self) -> None:
        nearest = next(each for each in (self.path, *self.path.absolute().parents) if each.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, so results cannot go in {self.path}. Choose another --out.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} is not writable. Choose another --out.")
        present = [self.path / name for name in self.names if (self.path / name).exists()]
        for file in present:
            if file.is_dir() or (self.source is not None and Path(self.source).exists() and file.samefile(self.source)):
                raise InputError(f"{file} is not a result and would be overwritten. Choose another --out.")
        if present and not self.force:
            raise InputError(
                f"{self.path} already holds results ({listed((file.name for file in present), 6)}). "
                "Choose another --out, or add --force to replace them."
            )

    @contextmanager
    def filling(self) -> Iterator[Path]:
        """A draft folder. Its files move into place only if the block ends without an error."""
        self._check()
        self.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=self.path) as draft:
            yield Path(draft)
            for name, text in self.extras.items():
                write_atomically(Path(draft, name), text)
            # Workbooks first: one that is open in Excel cannot be replaced, and then nothing else should be.
            for name in sorted(self.names, key=lambda name: not name.endswith(".xlsx")):
                if Path(draft, name).exists():
                    (self.path / name).parent.mkdir(exist_ok=True)
                    Path(draft, name).replace(self.path / name)
                else:  # it belongs to an earlier result
                    (self.path / name).unlink(missing_ok=True)
