"""The tests that a model is fitted to, under the symbols that its Equation will use."""

import hashlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from symfrp.algebra.naming import safe_symbol
from symfrp.columns import (
    DEFINED,
    is_category,
    levels_in,
    numbers_in,
    require_columns,
    row_labels,
    split_header,
    unit_of,
)
from symfrp.equation import Equation, Lookup, Parameter, Quantity, Step, Variable
from symfrp.equation.origin import REGION
from symfrp.equation.seen_tests import SeenTests
from symfrp.equation.tested_region import TestedRegion
from symfrp.errors import InputError, listed
from symfrp.fitting.zeros import least_to_allow_for
from symfrp.glossary import column_kind
from symfrp.version import __version__


@dataclass(frozen=True)
class Sample:
    """Complete tests as arrays, with the variables and ranges that a fitted Equation will state."""

    variables: tuple[Variable, ...]
    result: Quantity
    values: Mapping[str, np.ndarray]
    """Each variable's column, by symbol: floats, or level names."""
    y: np.ndarray
    weights: np.ndarray
    """The weight of each row: positive, with a mean of one."""
    studies: np.ndarray | None
    """A whole number for each row's study."""
    reserved: frozenset[str] = frozenset()
    """The symbols already used by a larger equation, of which this sample's equation will be a part."""

    def __len__(self) -> int:
        return len(self.y)

    @property
    def numeric(self) -> list[Variable]:
        """The numeric inputs that vary."""
        return [each for each in self.variables if not each.levels and each.range[0] < each.range[1]]

    @property
    def categories(self) -> list[Variable]:
        """The categorical inputs that have more than one level."""
        return [each for each in self.variables if len(each.levels) > 1]

    @property
    def is_positive(self) -> bool:
        """Whether every result is above zero, so that its logarithm can be fitted."""
        return bool((self.y > 0).all())

    @cached_property
    def replicates(self) -> np.ndarray:
        """A whole number for each row, shared by the rows of one study that have identical inputs."""
        keys = [*self.values.values(), *([] if self.studies is None else [self.studies])]
        return same_rows(pd.DataFrame(dict(enumerate(keys))))

    @property
    def blocks(self) -> np.ndarray:
        """A whole number for each row, shared by rows that must not be split: a study, or else replicates."""
        return self.replicates if self.studies is None or self.studies.max() == 0 else self.studies

    def indicators(self, category: Variable) -> np.ndarray:
        """Return one column of zeros and ones for each level."""
        return (self.values[category.symbol][:, None] == np.array(category.levels, dtype=object)).astype(float)

    def take(self, rows: np.ndarray) -> "Sample":
        """Return some of the rows, with the same variables and ranges."""
        return replace(
            self,
            values={symbol: column[rows] for symbol, column in self.values.items()},
            y=self.y[rows],
            weights=self.weights[rows] / self.weights[rows].mean(),
            studies=None if self.studies is None else np.unique(self.studies[rows], return_inverse=True)[1],
        )

    def new_symbol(self, name: str, also_taken: Iterable[str] = ()) -> str:
        """Return a symbol like `name` that clashes with no other in the equation."""
        return safe_symbol(name, {self.result.symbol, *self.values, *self.reserved, *also_taken})

    def lookup(self, category: Variable, symbol: str, values: Iterable[float], pooled: float) -> Lookup:
        """Return a table of the category's fitted values, marking the levels that only one study tested."""
        column = self.values[category.symbol]
        lone = [] if self.studies is None else [
            level for level in category.levels if len(np.unique(self.studies[column == level])) == 1
        ]  # fmt: skip
        return Lookup(
            symbol=symbol,
            description=f"{'factor' if pooled else 'term'} for {category.header}",
            by=category.symbol,
            table=tuple(zip(category.levels, map(float, values), strict=True)),
            pooled=pooled,
            one_study=tuple(lone),
        )

    def equation(
        self, steps: Iterable[Step | Lookup], parameters: tuple[Parameter, ...] = (), **provenance: Any
    ) -> Equation:
        """Return the mean equation with these steps, valid over the range of the tests."""
        origin = {"software": f"symfrp {__version__}", "tests": len(self), "data_sha256": self.fingerprint}
        return Equation(
            result=self.result,
            variables=self.variables,
            parameters=parameters,
            steps=tuple(steps),
            kind="mean",
            provenance={**origin, **provenance},
        )

    def stamped(self, equation: Equation, derived: Equation) -> Equation:
        """Return the equation with a record of these tests, and of the steps that the procedure `derived`."""
        columns = {each.header: self.values[each.symbol] for each in equation.inputs if not each.levels}
        tests = pd.DataFrame({**columns, self.result.header: self.y})
        seen = SeenTests.record(self.result, self.variables, equation.inputs, tests)
        records = {"seen": seen, REGION: self._region(equation.inputs)}
        entries = {key: record.model_dump(exclude_defaults=True) for key, record in records.items() if record}
        return equation.with_provenance(steps_sha256=derived.steps_sha256, **entries)

    def _region(self, inputs: Iterable[Variable]) -> TestedRegion | None:
        numeric = tuple(each for each in inputs if not each.levels)
        if numeric not in self._regions:
            self._regions[numeric] = TestedRegion.record(numeric, self.values, self.studies)
        return self._regions[numeric]

    @cached_property
    def _regions(self) -> dict[tuple[Variable, ...], TestedRegion | None]:
        """The regions computed so far. Many members of a front use the same inputs."""
        return {}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the headers, values, weights and studies. The order of the rows matters."""
        digest = hashlib.sha256(repr([(each.header, each.levels) for each in self.variables]).encode())
        columns = [self.indicators(each) if each.levels else self.values[each.symbol] for each in self.variables]
        for column in (*columns, self.y, self.weights, *([] if self.studies is None else [self.studies])):
            digest.update(np.ascontiguousarray(column, dtype="<f8").tobytes())
        return digest.hexdigest()


def same_rows(table: pd.DataFrame) -> np.ndarray:
    """Return a whole number for each row, shared by identical rows."""
    return table.groupby(list(table.columns), sort=False, observed=True, dropna=False).ngroup().to_numpy()


def make_sample(table: pd.DataFrame, target: pd.Series, groups: Any, weights: np.ndarray) -> Sample:
    """Build the sample from a table. Rows of zero weight are left out, so they do not widen the valid range."""
    require_columns(table, table.columns)
    kept = weights > 0
    result = Quantity(**_described(target, str(target.name), (), is_result=True))
    taken = {result.symbol}
    variables, values = [], {}
    for header in table.columns:
        column = table[header]
        cells = require_complete(column, levels_in(column) if is_category(column) else numbers_in(column))[kept]
        variable = Variable(**_described(table, header, taken))
        taken.add(variable.symbol)
        values[variable.symbol] = cells
        if cells.dtype == object:
            variables.append(replace(variable, levels=tuple(sorted(set(cells)))))
        else:
            ends, definition = (float(cells.min()), float(cells.max())), table.attrs.get(DEFINED, {}).get(header)
            ends = least_to_allow_for(table, header, *ends), ends[1]
            variables.append(replace(variable, range=ends, definition=definition))
    return Sample(
        variables=tuple(variables),
        result=result,
        values=values,
        y=require_complete(target, numbers_in(target))[kept],
        weights=weights[kept] / weights[kept].mean(),
        studies=None if groups is None else pd.factorize(study_names(groups, len(table))[kept])[0],
    )


def _described(
    table: pd.DataFrame | pd.Series, header: str, taken: Container[str], is_result: bool = False
) -> dict[str, Any]:
    """Return a column's symbol, header, unit and kind."""
    kind = column_kind(table, header, is_result)
    symbol = safe_symbol(split_header(header)[0], taken)
    return {"symbol": symbol, "header": header, "unit": kind.unit_for(unit_of(table, header)), "kind": kind.name}


def study_names(groups: Any, count: int) -> np.ndarray:
    """Return each row's study as text. Every row must have one."""
    labels = np.asarray(groups, dtype=object)
    if labels.shape != (count,):
        raise InputError(f"groups must name one study for each of the {count} rows; got shape {labels.shape}.")
    column = groups.rename("groups") if isinstance(groups, pd.Series) else pd.Series(labels, name="groups")
    return require_complete(column, levels_in(column))


def require_complete(column: pd.Series, cells: np.ndarray) -> np.ndarray:
    """Return the `cells` that were read from `column`; raise an error if one is empty."""
    if (empty := pd.isna(cells)).any():
        rows = np.array(row_labels(column), dtype=object)[empty]
        raise InputError(f'Column "{column.name}" is empty (NaN) in row {listed(rows)}. Drop or fill those rows.')
    return cells
