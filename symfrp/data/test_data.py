"""TestData: the tests after reading, cleaning and choosing roles, with all that was set aside on the way."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.data.imputing import Imputer
from symfrp.data.shaping import Condition
from symfrp.errors import counted, listed, quoted


class SetAside(NamedTuple):
    """Rows that are not among the tests."""

    rows: tuple[Any, ...]
    reason: str

    def __str__(self) -> str:
        return f"Left out {counted(len(self.rows), 'row')}, {self.reason}: row {listed(self.rows, 30)}."


@dataclass(frozen=True)
class TestData:
    """Categories have the pandas `category` type, and everything else is floats.

    `inputs` and `target` carry each column's settled unit and definition in their `attrs`.
    """

    __test__ = False  # despite its name, it is nothing for pytest to collect

    inputs: pd.DataFrame
    gapped: pd.DataFrame
    """The inputs before any imputation, which validation repeats in each fold."""
    imputer: Imputer | None
    notes: list[str]
    target: pd.Series
    studies: np.ndarray | None
    folds: np.ndarray | None
    rows: list[Any]
    """Each test's row in the file."""
    table: pd.DataFrame
    """Every column of those rows, as it was read."""
    group: str | None
    group_was_found: bool
    """Whether the study column was recognised rather than given."""
    conditions: tuple[Condition, ...]
    left_out: dict[str, str]
    """Columns that are not inputs, with the reason."""
    dropped: dict[Any, list[str]]
    """Rows that were dropped, with the columns that are empty in them."""
    set_aside: tuple[SetAside, ...] = ()
    """Rows that were left out for any other reason."""

    @property
    def filled_table(self) -> pd.DataFrame:
        """`table`, with any imputed cells filled."""
        return self.imputer.fill(self.table) if self.imputer else self.table

    def keeping(self, kept: np.ndarray, reason: str) -> "TestData":
        """The tests that `kept` marks. The others are set aside, for this reason."""
        if kept.all():
            return self
        rows = np.array(self.rows, dtype=object)
        return replace(
            self,
            inputs=self.inputs[kept].reset_index(drop=True),
            gapped=self.gapped[kept].reset_index(drop=True),
            imputer=self.imputer and self.imputer.keeping(kept),
            target=self.target[kept].reset_index(drop=True),
            studies=None if self.studies is None else self.studies[kept],
            folds=None if self.folds is None else self.folds[kept],
            rows=rows[kept].tolist(),
            table=self.table[kept],
            set_aside=(*self.set_aside, SetAside(tuple(rows[~kept]), reason)),
        )

    def account(self) -> list[str]:
        """A sentence for each lot of rows that is not among the tests."""
        gaps = listed((f"{row} ({quoted(columns)})" for row, columns in self.dropped.items()), 30)
        dropped = f"Dropped {counted(len(self.dropped), 'row')} for missing values: row {gaps}."
        return [*([dropped] if self.dropped else []), *map(str, self.set_aside)]
