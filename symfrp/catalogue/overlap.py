"""Finding the tests of a table that an equation was already fitted or calibrated on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.algebra.naming import safe_symbol
from symfrp.catalogue.matching import Matcher
from symfrp.columns import DEFINED, UNITS, levels_in, numbers_in, split_header
from symfrp.equation import Equation, Quantity, Variable
from symfrp.equation.kinds import kind_of
from symfrp.equation.parent import clause_amended_by
from symfrp.equation.seen_tests import SeenTests
from symfrp.errors import InputError
from symfrp.glossary import ColumnKinds, with_kinds

_BY_CHANCE = 0.1
"""Two tests can agree to three figures by chance, but not in this share of a table."""
_SAME_END = 1e-5


@dataclass(frozen=True)
class Overlap:
    """The overlap between a table and an equation's own tests. Each array has one entry for each row of the table."""

    seen: np.ndarray
    held_out_ratios: np.ndarray
    """Test / prediction from the fold that left the test out; NaN where that is not recorded."""
    folds: np.ndarray
    """That fold's number; -1 where it is not on record."""
    is_sure: bool = True
    """False when rows that are not marked as seen may still have been seen."""

    @property
    def is_large(self) -> bool:
        """Whether the table must be taken as the equation's own tests."""
        return bool(self.seen.mean() >= _BY_CHANCE)


def find_overlap(equation: Equation, table: pd.DataFrame, target: str, mapping: Mapping[str, str]) -> Overlap:
    """Find the tests that the equation's constants or margin were fitted to, in any order, columns and units."""
    origin, mapping = equation.origin, recorded_mapping(equation, table, mapping)
    seen, ratios, is_sure = np.zeros(len(table), dtype=bool), np.full(len(table), np.nan), True
    folds = np.full(len(table), -1)
    if origin.seen is None and origin.fit is not None:
        seen, is_sure = _spans_its_ranges(equation, table, target, mapping), False
    for record in filter(None, [origin.seen, origin.calibration.seen if origin.calibration else None]):
        try:
            result, variables = recorded_columns(record, equation)
            needed = [each for each in variables if each.header in record.matched_on]
            places = record.find(restate(table, target, mapping, result, needed))
        except InputError:
            is_sure = False
            continue
        seen |= places >= 0
        if record.held_out:
            ratios[places >= 0] = record.held_out_ratios()[places[places >= 0]]
        if record.folds:
            folds[places >= 0] = record.sure_folds()[places[places >= 0]]
    if (parent := clause_amended_by(equation)) is not None and parent.origin.seen is not None:
        of_parent = find_overlap(parent, table, target, mapping)
        seen, is_sure = seen | of_parent.seen, is_sure and of_parent.is_sure
    return Overlap(seen, ratios, folds, is_sure)


def recorded_mapping(equation: Equation, table: pd.DataFrame, mapping: Mapping[str, str]) -> dict[str, str]:
    """Extend a mapping so that the equation's record, and its parent, find the columns that the equation itself uses.

    The record keeps the headers of the derivation, while the equation may since have been saved under others.
    """
    extended = dict(mapping)
    if equation.origin.seen is None:
        return extended
    by_header, by_symbol = ({getattr(each, key): each for each in equation.variables} for key in ("header", "symbol"))
    symbols = equation.origin.fit.symbols if equation.origin.fit else {}
    matcher = Matcher(table, equation.variables, mapping=mapping, is_clause=equation.origin.is_clause)
    for recorded in recorded_columns(equation.origin.seen, equation)[1]:
        own = by_header.get(recorded.header) or by_symbol.get(symbols.get(recorded.header, recorded.symbol))
        if own is not None and own.symbol in mapping:
            extended.setdefault(recorded.symbol, mapping[own.symbol])
        elif own is not None and recorded.header not in table and own.header in table:
            extended.setdefault(recorded.symbol, own.header)
        elif own is not None and recorded.header not in table and recorded.header in symbols:
            with suppress(InputError):  # two columns could be meant
                if header := matcher.header_for(own.symbol, own.header, kind_of(own)):
                    extended.setdefault(recorded.symbol, header)
    return extended


def present_headers(equation: Equation, table: pd.DataFrame, target: str, mapping: Mapping[str, str]) -> dict[str, str]:
    """Return the table's header for each input that was available to the fit, by the header that it had then."""
    variables = fitted_columns(equation)[1]
    matcher = Matcher(table, variables, target, recorded_mapping(equation, table, mapping))
    return {v.header: matcher.header_for(v.symbol, v.header, kind_of(v)) or v.header for v in variables}


def fitted_columns(equation: Equation) -> tuple[Quantity, Sequence[Variable]]:
    """Return the result and the inputs as the fit had them, before any edit or change of units."""
    record = equation.origin.seen
    return (equation.result, equation.variables) if record is None else recorded_columns(record, equation)


def recorded_columns(record: SeenTests, equation: Equation) -> tuple[Quantity, list[Variable]]:
    """Return the record's result and inputs.

    A category's levels are not recorded, so its header is used as its only level.
    """
    definitions = {split_header(each.header)[0]: each.definition for each in equation.variables}
    kinds = {split_header(each.header)[0]: each.kind for each in (equation.result, *equation.variables)}
    symbols: dict[str, str] = {}
    for header in record.units:
        symbols[header] = safe_symbol(split_header(header)[0], symbols.values())
    variables = [
        Variable(
            symbol=symbols[header],
            header=header,
            unit=unit,
            kind=kinds.get(split_header(header)[0], ""),
            levels=(header,) if header in record.categories else (),
            definition=definitions.get(split_header(header)[0]),
        )
        for header, unit in record.units.items()
        if header != record.result
    ]
    unit = record.units[record.result]
    return Quantity(
        symbol=symbols[record.result], header=record.result, unit=unit, kind=equation.result.kind
    ), variables


def restate(
    table: pd.DataFrame, target: str, mapping: Mapping[str, str], result: Quantity, variables: Sequence[Variable]
) -> pd.DataFrame:
    """Return the table's tests under the headers, and in the units, of these variables and this result."""
    matcher = Matcher(table, variables, target, mapping)
    columns = {
        each.header: pd.Categorical(levels_in(table[matcher.category(each)]))
        if each.levels
        else matcher.number(each).value.values(table)
        for each in variables
    }
    change = matcher.unit_change(target, result)[1]
    tests = pd.DataFrame({**columns, result.header: change.apply(numbers_in(table[target]))})
    tests.attrs[UNITS] = {each.header: each.unit for each in (result, *variables)}
    tests.attrs[DEFINED] = {each.header: each.definition for each in variables if each.definition}
    return with_kinds(tests, ColumnKinds({each.header: each.kind for each in (result, *variables) if each.kind}))


def _spans_its_ranges(equation: Equation, table: pd.DataFrame, target: str, mapping: Mapping[str, str]) -> np.ndarray:
    """Mark the complete rows as seen, if the table contains the ends of all the equation's ranges.

    Format 1 recorded no single tests. But its ranges are its tests' extremes, which other tests seldom all repeat.
    """
    numeric = [each for each in equation.variables if not each.levels and each.range[0] < each.range[1]]
    try:
        tests = restate(table, target, mapping, equation.result, numeric)
    except InputError:
        return np.zeros(len(table), dtype=bool)
    has_ends = all(np.isclose(tests[each.header], end, _SAME_END).any() for each in numeric for end in each.range)
    return tests.notna().all(axis=1).to_numpy() & (has_ends and bool(numeric))
