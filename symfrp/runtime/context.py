"""What a running job is lent: someone to tell of its progress, workers, and a place for unfinished work."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symfrp.runtime.cluster import on_cluster

if TYPE_CHECKING:
    from symfrp.assess.fold_store import FoldStore


class Listener:
    """Hears nothing; a door overrides each method. Raising KeyboardInterrupt from any of them cancels the job."""

    on_front: Callable[[dict[int, float]], None] | None = None
    """If set, it is given one run's least loss by size, after each generation of the search on all the tests."""

    def show(self, section: Any) -> None:
        """A section of the job's document that should not wait for the end, such as what was read."""

    def begin(self, stage: str, steps: int) -> None:
        """A stage starts, and `advance` will be called `steps` times."""

    def advance(self) -> None:
        """One step is done."""

    def begin_writing(self) -> None:
        """The result is ready, and its figures and files are made next."""


@dataclass(frozen=True)
class RunContext:
    """Nothing here changes a job's result."""

    listener: Listener = field(default_factory=Listener)
    workers: int = 1
    cluster: str | None = None
    """The address of a Dask scheduler."""
    saved_work: Path | None = None
    """A folder for finished folds and long searches, from which an interrupted job resumes."""

    @property
    def store(self) -> "FoldStore | None":
        """The finished folds."""
        from symfrp.assess.fold_store import FoldStore  # a job that fits nothing need not load scikit-learn

        return None if self.saved_work is None else FoldStore(self.saved_work, is_seen_by_workers=not self.cluster)

    def on_workers(self) -> AbstractContextManager[None]:
        """Fits inside this block go to the cluster, if there is one."""
        return on_cluster(self.cluster) if self.cluster else nullcontext()
