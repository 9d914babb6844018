"""The tests after reading, cleaning and choosing roles, with a record of everything that was left out."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import levels_in
from symfrp.data.audit.findings import Finding
from symfrp.data.history import Condition, SetAside, history_of, row_ranges
from symfrp.data.imputing import Imputer
from symfrp.data.roles import Roles
from symfrp.data.screened import Screening
from symfrp.errors import counted, listed, quoted
from symfrp.glossary import Kind, column_kind


class Copy(NamedTuple):
    """A test that was listed twice: its two rows, and the study that each names."""

    kept_row: Any
    row: Any
    kept_study: str | None
    study: str | None


@dataclass(frozen=True)
class TestData:
    """The selected tests. Categories have the pandas `category` type, and everything else is floats.

    `inputs` and `target` carry each column's final unit, kind and definition in their `attrs`.
    """

    __test__ = False  # despite its name, pytest must not collect it

    inputs: pd.DataFrame
    unfilled: pd.DataFrame
    """The inputs before any imputation, which validation repeats in each fold."""
    imputer: Imputer | None
    target: pd.Series
    studies: np.ndarray | None
    """Each test's study. Studies that list the same series count as one, and share a name such as "Bentz + Massam"."""
    citations: np.ndarray | None
    """Each test's study, as the table names it."""
    weights: np.ndarray | None
    """Each test's weight, which only the fits use."""
    folds: np.ndarray | None
    rows: list[Any]
    """Each test's row in the file."""
    table: pd.DataFrame
    """Every column of those rows, as it was read."""
    group: str | None
    group_was_found: bool
    """Whether the study column was recognised rather than given."""
    notes: list[str]
    """Notes on how the table was read."""
    left_out: dict[str, str]
    """Columns that are not inputs, with the reason."""
    dropped: dict[Any, list[str]]
    """Rows that were dropped, with the columns that are empty in them."""
    set_aside: tuple[SetAside, ...] = ()
    """Rows that were left out for any other reason."""
    copies: tuple[Copy, ...] = ()
    replicates: tuple[Copy, ...] = ()
    """Copies that the user counts as tests of their own."""
    findings: tuple[Finding, ...] = ()
    """The findings of the audit and of screening."""
    offered: tuple[pd.DataFrame, Roles] | None = None
    """The whole table and the roles of its columns, for choosing again."""
    screening: Screening | None = None
    unscreened: "TestData | None" = None
    """The tests before the screen set any aside, if it was asked for."""

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The conditions that every row was required to meet."""
        return history_of(self.table).conditions

    @property
    def kinds(self) -> dict[str, Kind]:
        """The kind of every column of `table`, by header."""
        return {header: column_kind(self.table, header) for header in self.table.columns}

    @property
    def filled_table(self) -> pd.DataFrame:
        """`table`, with any imputed cells filled."""
        return self.imputer.fill(self.table) if self.imputer else self.table

    @property
    def inputs_with_gaps(self) -> list[str]:
        """The inputs whose empty cells caused rows to be dropped."""
        empty = {header for headers in self.dropped.values() for header in headers}
        return [header for header in self.inputs.columns if header in empty]

    @property
    def remarks(self) -> list[str]:
        """What the audit listed for the engineer to judge, apart from the findings on single studies."""
        return [each.text for each in self.findings if each.outcome == "listed" and not each.study]

    @property
    def moved_with_a_series(self) -> int:
        """The number of tests that are not in the fold that the table gives them, since their study shares a series."""
        if self.folds is None or self.offered is None or self.studies is None or self.citations is None:
            return 0
        given = levels_in(self.table[self.offered[1].fold], strict=False)
        return int(((self.studies != self.citations) & (given != self.folds)).sum())

    @property
    def for_fit(self) -> dict[str, np.ndarray]:
        """The studies and the weights, where there are any, as the keywords of an estimator's `fit`."""
        keywords = {"groups": self.studies, "sample_weight": self.weights}
        return {name: values for name, values in keywords.items() if values is not None}

    def with_gaps(self, columns: pd.DataFrame) -> pd.DataFrame:
        """Return these columns with each imputed cell empty again, so that every fold does its own imputation."""
        imputed = [header for header in (self.imputer.columns if self.imputer else ()) if header in columns]
        return columns.assign(**{header: self.unfilled[header] for header in imputed})

    def keeping(self, kept: np.ndarray, reason: str) -> "TestData":
        """Return the tests that `kept` marks. The others are set aside, for this reason."""
        if kept.all():
            return self
        rows = np.array(self.rows, dtype=object)
        return replace(
            self,
            inputs=self.inputs[kept].reset_index(drop=True),
            unfilled=self.unfilled[kept].reset_index(drop=True),
            imputer=self.imputer and self.imputer.keeping(kept),
            target=self.target[kept].reset_index(drop=True),
            studies=None if self.studies is None else self.studies[kept],
            citations=None if self.citations is None else self.citations[kept],
            weights=None if self.weights is None else self.weights[kept],
            folds=None if self.folds is None else self.folds[kept],
            rows=rows[kept].tolist(),
            table=self.table[kept],
            set_aside=(*self.set_aside, SetAside(tuple(rows[~kept]), reason)),
        )

    def keeping_complete(self, headers: list[str], reason: str) -> "TestData":
        """Return the tests that have a value of their own, not an imputed one, under each of these headers."""
        return self.keeping(self.unfilled[headers].notna().all(axis=1).to_numpy(), reason)

    def account(self) -> list[str]:
        """Return a sentence for each group of rows that was left out."""
        gaps = listed((f"{row} ({quoted(columns)})" for row, columns in self.dropped.items()), 30)
        dropped = f"Dropped {counted(len(self.dropped), 'row')} for missing values: row {gaps}."
        return [*map(str, self.set_aside), *([dropped] if self.dropped else [])]

    def tally(self) -> str:
        """Return the count of tests, and of the other rows by their reasons, as a phrase."""
        studies = "" if self.studies is None else f" from {counted(len(set(self.studies)), 'study', 'studies')}"
        others = [f"{len(each.rows)} {each.reason}" for each in self.set_aside]
        others += [f"{len(self.dropped)} with missing values"] if self.dropped else []
        return f"{counted(len(self.rows), 'test')}{studies}" + (f" (left out: {'; '.join(others)})" if others else "")

    def rows_left_out(self) -> dict[Any, str]:
        """Return the reason for each row that was left out, in the order of the file."""
        originals = {copy.row: copy.kept_row for copy in self.copies}
        lots = (*history_of(self.table).not_tests, *self.set_aside)
        rows = [
            (row, f"{lot.reason}, as row {originals[row]}" if row in originals else lot.reason)
            for lot in lots
            for row in lot.rows
        ]
        rows += [(row, f"with nothing in {quoted(columns)}") for row, columns in self.dropped.items()]
        return dict(sorted(rows, key=lambda each: each[0]))

    def exclusions(self) -> pd.DataFrame:
        """Return every row and column that is not used, with the reason."""
        listing = [("row", row_ranges([row])[0], reason) for row, reason in self.rows_left_out().items()]
        listing += [("column", header, reason) for header, reason in self.left_out.items()]
        return pd.DataFrame(listing, columns=["what", "which", "why"])
