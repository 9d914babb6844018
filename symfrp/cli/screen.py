"""The terminal while a job runs and after it: early sections, a progress bar, and the rest of the Document."""

from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from symfrp.report.document import Section
from symfrp.report.terminal import Terminal
from symfrp.runtime.context import Listener


class Screen(Terminal, Listener):
    """The terminal output of a job.

    It shows each section once, and only the summary unless `verbose`. Use it in a `with` block around the job.
    """

    def __init__(self, verbose: bool) -> None:
        super().__init__()
        self.verbose = verbose
        self._shown: set[str] = set()
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        # Each refresh interrupts the job for a few milliseconds.
        self._progress = Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._progress.tasks:
            self._progress.stop()

    def section(self, section: Section) -> None:
        """Print a section, unless it was shown while the job ran."""
        if section.heading not in self._shown:
            super().section(section if self.verbose else section.brief())

    def show(self, section: Section) -> None:
        """Print a section now, while the job runs."""
        self.section(section)
        if section.heading:
            self._shown.add(section.heading)

    def begin(self, stage: str, steps: int) -> None:
        """Start a progress bar."""
        self._progress.start()
        self._task = self._progress.add_task(stage, total=steps)

    def advance(self) -> None:
        """Advance the progress bar by one step."""
        self._progress.advance(self._task)
