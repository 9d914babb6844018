"""The tests as screening reads them: with every column that could be an input, whichever job asks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from symfrp.algebra.column_formula import ColumnFormula
from symfrp.columns import DEFINED, as_number, fill_down, levels_in, row_labels
from symfrp.data import TestData
from symfrp.data.audit.standard_form import by_name, in_standard_form
from symfrp.data.roles import assign_roles
from symfrp.data.selection import unaudited
from symfrp.errors import InputError
from symfrp.glossary import Kind, column_kind


@dataclass(frozen=True, eq=False)
class Database:
    """The table and the tests that screening reads.

    `table` has every row, so a limit also applies to a test with an empty cell. Everything else refers to the complete
    tests.
    """

    table: pd.DataFrame
    tests: TestData

    @classmethod
    def of(cls, tests: TestData, whole: pd.DataFrame | None) -> "Database":
        """Choose the tests again, as a fit with no other settings would. Then all jobs set aside the same rows."""
        assert tests.offered is not None
        own, roles = tests.offered
        table = own if whole is None else whole
        try:
            usual = assign_roles(table, roles.target, group=None if roles.study_was_found else roles.study)
            return cls(table, tests if table is own and usual == roles else unaudited(table, usual))
        except InputError:  # no column qualifies as an input unless it is named
            return cls(own, tests.keeping(tests.target.notna().to_numpy(), "with no result"))

    @property
    def target(self) -> str:
        """The header of the results."""
        return str(self.tests.target.name)

    @cached_property
    def results(self) -> np.ndarray:
        """The result of each complete test."""
        return self.tests.target.to_numpy()

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """The inputs, in a form that does not depend on the order of the columns or on a scale of temperature."""
        return in_standard_form(self.tests.inputs[by_name(self.tests.inputs.columns)], self.table)

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """The numeric inputs that vary."""
        numbers = self.inputs.select_dtypes("number")
        return numbers.loc[:, numbers.max() > numbers.min()]

    @cached_property
    def points(self) -> np.ndarray:
        """Each specimen as a point, so that the distance along an axis is the relative difference in that input."""
        return np.column_stack([np.zeros((len(self.inputs), 0)), *(_axis(column) for _, column in self.inputs.items())])

    @cached_property
    def studies(self) -> np.ndarray:
        """A whole number for the study of each complete test, in the order of `names`."""
        if self.tests.citations is None:
            return np.zeros(len(self.results), dtype=int)
        return pd.factorize(self.tests.citations, sort=True)[0]

    @cached_property
    def specimens(self) -> np.ndarray:
        """A number for each complete test, which the replicates of one study have in common."""
        return pd.util.hash_pandas_object(self.inputs.set_index(self.studies)).to_numpy()

    @cached_property
    def names(self) -> list[str]:
        """The names of the studies, sorted. Empty if no column names them."""
        return [] if self.tests.citations is None else sorted(set(self.tests.citations))

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each complete test, numbered as in the file."""
        return _as_array(self.tests.rows)

    @cached_property
    def table_rows(self) -> np.ndarray:
        """The number of each row of the table."""
        return _as_array(row_labels(self.table))

    @cached_property
    def places(self) -> np.ndarray:
        """The position of each complete test in the table."""
        return pd.Index(self.table_rows).get_indexer(pd.Index(self.rows))

    @cached_property
    def table_studies(self) -> np.ndarray:
        """The study's name in each row of the table, or None."""
        if self.tests.group is None:
            return np.full(len(self.table), None)
        return levels_in(fill_down(self.table[self.tests.group]), strict=False)

    @cached_property
    def is_lower_safe(self) -> bool:
        """Whether a low result is the one that matters for safety. It is, unless the result's kind says otherwise."""
        return self.kind(self.target).safe_side != "higher"

    def kind(self, header: str) -> Kind:
        """Return the kind of a column."""
        return self._kinds[header]

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        return {header: column_kind(self.table, header, is_result=header == self.target) for header in self.table}

    def written_out(self, formula: ColumnFormula) -> ColumnFormula:
        """Replace each defined column in a formula by its own formula. The result stays, even if it is defined."""
        definitions = self.table.attrs.get(DEFINED, {})
        return formula.written_out({header: each for header, each in definitions.items() if header != self.target})

    def is_from_the_result(self, header: str) -> bool:
        """Return whether a column is defined from the result."""
        formula = self.table.attrs.get(DEFINED, {}).get(header)
        return formula is not None and self.target in self.written_out(formula).headers

    def values(self, header: str) -> np.ndarray:
        """Return a whole column of the table as numbers, with NaN for any other cell."""
        column = self.table[header]
        values = (
            column.to_numpy(dtype=float) if column.dtype.kind in "iuf" else np.array([*map(as_number, column)], float)
        )
        return np.where(np.isfinite(values), values, np.nan)


def _axis(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(dtype=float)
    # arcsinh acts as a logarithm that also takes zero and negatives.
    return np.arcsinh(column.to_numpy() / max(column.abs().max() * 1e-6, 1e-300))


def _as_array(rows: list[Any]) -> np.ndarray:
    return np.array(rows, dtype=object)
