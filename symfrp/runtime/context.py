"""The context of a running job: a listener for its progress, workers, and a folder for unfinished work."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symfrp.runtime.cluster import on_cluster

if TYPE_CHECKING:
    from symfrp.assess.fold_store import Fit, FoldStore


class Listener:
    """A receiver of a job's progress. The methods do nothing here, and an interface overrides them.

    Raising KeyboardInterrupt from any method cancels the job.
    """

    on_front: Callable[[dict[int, float]], None] | None = None
    """An optional callback for one run's least loss by size, after each generation of the search on all the tests."""

    def show(self, section: Any) -> None:
        """Show a section of the job's document before the job ends, such as the section on what was read."""

    def begin(self, stage: str, steps: int) -> None:
        """Report the start of a stage, in which `advance` will be called `steps` times."""

    def advance(self) -> None:
        """Report that one step is done."""

    def begin_writing(self) -> None:
        """Report that the result is ready, and that its figures and files are made next."""


@dataclass(frozen=True)
class RunContext:
    """The resources with which a job runs. None of them changes the job's result."""

    listener: Listener = field(default_factory=Listener)
    workers: int = 1
    cluster: str | None = None
    """The address of a Dask scheduler."""
    saved_work: Path | None = None
    """A folder for finished folds and long searches, from which an interrupted job resumes."""
    baseline_fits: dict[str, "Fit"] = field(default_factory=dict)
    """Fits of baselines that earlier jobs made. This job reuses any that it would repeat, and adds its own."""

    @property
    def store(self) -> "FoldStore | None":
        """The store of finished folds, or None if no work is saved."""
        from symfrp.assess.fold_store import FoldStore  # a job that fits nothing need not load scikit-learn

        return None if self.saved_work is None else FoldStore(self.saved_work, not self.cluster, self.baseline_fits)

    def on_workers(self) -> AbstractContextManager[None]:
        """Return a context in which fits go to the cluster, if there is one."""
        return on_cluster(self.cluster) if self.cluster else nullcontext()
