"""How a job tells its caller what it is doing."""

from symfrp.data import TestData
from symfrp.fitting.folds import Folds


class Listener:
    """Hears nothing; the command line overrides each method."""

    def read(self, tests: TestData, folds: Folds) -> None:
        """The table is understood, and nothing has been fitted yet."""

    def begin(self, stage: str, steps: int) -> None:
        """A stage starts, and `advance` will be called `steps` times."""

    def advance(self) -> None:
        """One step is done."""

    def note(self, sentence: str) -> None:
        """Something has changed since `read`."""
