"""The table that a job works on."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from symfrp.columns import FIRST_ROW, NOTES
from symfrp.data import TestData, select
from symfrp.data.cleaning import Cleaning, clean, require_one_value_each, without_ranges
from symfrp.data.frames import plain_table
from symfrp.data.reading import read_with_doubts
from symfrp.datasets import DATASETS, load_every_row
from symfrp.errors import InputError, setting
from symfrp.screening import screened
from symfrp.workflows.inputs.parent_kinds import parent_kinds
from symfrp.workflows.settings.shared import Reading


class Source:
    """A file, a named data set or a DataFrame, cleaned as the user asks, with headers found by any of their names."""

    def __init__(self, spec: Reading, as_read: pd.DataFrame | None = None) -> None:
        """Read and clean the Spec's table. Give `as_read` if it has been read already."""
        self.as_read, self.credit = read_tests(spec) if as_read is None else (as_read, "")
        self._clean(spec)

    def _clean(self, spec: Reading) -> None:
        cleaning = Cleaning(**spec.model_dump(include={each.name for each in fields(Cleaning)}))
        self._cleaned = clean(self.as_read, cleaning)
        if inherited := parent_kinds(spec, self._cleaned):
            cleaning = replace(cleaning, kinds=inherited | spec.kinds)
            self._cleaned = clean(self.as_read, cleaning)
        self.table, self._cleaning = self._cleaned.table, cleaning
        self._imputes_means = getattr(spec, "impute", None) == "mean"
        for name, about in spec.options().items():
            if spec.takes(name, dict) and (about.placeholder or "").startswith("COL="):
                require_one_value_each(name, getattr(spec, name), self.header)

    def header(self, name: Any) -> Any:
        """Return the header of the column that the user means by this name, or None for None."""
        if name == "mean" and self._imputes_means:  # not a column such as "mean (MPa)"
            return name
        return name and self._cleaned.header(name)

    def headers(self, names: Sequence[str] | None) -> list[str]:
        """Return the header for each name, as `header` does."""
        return [self.header(name) for name in names or ()]

    def mapping(self, columns: Mapping[str, str]) -> dict[str, str]:
        """Return the header for the column of each symbol, as `header` does."""
        return {symbol: self.header(name) for symbol, name in columns.items()}

    def tests_to_fit(self, spec: Any) -> TestData:
        """Return the audited and screened tests, with each column in the role that the Spec gives it."""
        tests = select(
            self.table,
            self.header(spec.target),
            inputs=self.headers(spec.inputs),
            group=self.header(spec.group),
            categorical=self.headers(spec.categorical),
            impute=self.header(spec.impute),
            use_fold_column=not getattr(spec, "folds", None),
        )
        return self.screened(tests)

    def screened(self, tests: TestData, may_refuse: bool = True) -> TestData:
        """Screen tests that were chosen from this table."""
        return screened(tests, without_ranges(self.as_read, self._cleaning), may_refuse)


def read_tests(spec: Reading) -> tuple[pd.DataFrame, str]:
    """Read the Spec's table, with no cleaning. Also return the credit for a public data set."""
    file = spec.file
    if isinstance(file, pd.DataFrame):
        return _given_table(spec), ""
    if not isinstance(file, str):
        raise InputError(f"The tests must be a DataFrame or a file's path; got {type(file).__name__}.")
    if file in DATASETS and not Path(file).is_file():
        table, credit = load_every_row(file).reset_index(drop=True), DATASETS[file].credit
        table.attrs = {NOTES: [f"Data: {credit}."], FIRST_ROW: 2}  # as symfrp datasets writes it
        return table, credit
    return read_with_doubts(file, spec.sheet, spec.decimal, spec.header_row), ""


def _given_table(spec: Reading) -> pd.DataFrame:
    for name in ("sheet", "decimal", "header_row"):
        if getattr(spec, name) is not None:
            raise InputError(f"{setting(name)} is for reading a file, and these tests are already a DataFrame.")
    if spec.file.empty:
        raise InputError("The DataFrame holds no tests.")
    return plain_table(spec.file)
