"""Filling empty numeric inputs with means, taken from the training rows alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Imputer:
    """The columns whose empty cells may be filled, and how their means are taken."""

    columns: tuple[str, ...]
    within: np.ndarray | None = None
    """Each row's level, to take means within a category. A level with no known values gets the overall mean."""

    def fill(self, table: pd.DataFrame, train: np.ndarray | None = None) -> pd.DataFrame:
        """Return a copy with every row filled, from the means of the rows that `train` marks, or of all rows."""
        known = table[[header for header in self.columns if header in table]].astype(float)
        seen = known if train is None else known.where(pd.Series(train, index=known.index), axis=0)
        if self.within is not None:
            known = known.fillna(seen.groupby(self.within).transform("mean"))
        return table.assign(**known.fillna(seen.mean()))

    def keeping(self, kept: np.ndarray) -> "Imputer":
        """Return the imputer for the rows that `kept` marks."""
        return Imputer(self.columns, None if self.within is None else self.within[kept])
