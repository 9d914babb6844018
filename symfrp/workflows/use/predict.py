"""An equation's value for each row of a table."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from symfrp.columns import row_labels
from symfrp.equation import Equation
from symfrp.equation.far_points import FAR
from symfrp.equation.geometry import table_size_limits
from symfrp.equation.wording import header_with_unit, kind_statement
from symfrp.errors import InputError, listed, setting
from symfrp.export import write_csv
from symfrp.runtime import claim_file
from symfrp.workflows.inputs.equation_on_table import (
    for_table,
    inputs_note,
    reading_notes,
    sound_equation,
    table_in_use,
    with_predictions,
)
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.use.spec import PredictSpec


class Predictions(NamedTuple):
    """The table with its columns `predicted` and `flag`, and notes for its reader."""

    table: pd.DataFrame
    notes: list[str]


def predict(spec: PredictSpec) -> Predictions:
    """Predict each row of the table, and write the table if the Spec names a file."""
    if spec.out is not None and Path(spec.out).suffix.lower() not in (".csv", ".txt"):
        raise InputError(
            f"predict writes CSV, so {setting('out')} should end in .csv. For a workbook, use symfrp export."
        )
    equation, source = sound_equation(spec.equation, spec.design), Source(spec)
    given = table_in_use(source.table)
    binding = for_table(equation, given, source.mapping(spec.map))
    equation, table = binding.equation, with_predictions(binding.equation, given)
    table["flag"] = _with_geometry_flags(table["flag"], equation, given)
    if spec.out is not None:
        write_csv(table, claim_file(Path(spec.out), spec.force, spec.files()))

    notes = reading_notes(source.table)
    if binding.sources:
        notes.append(inputs_note(binding.sources))
    if equation.origin.status:
        notes.append(f"Status: {equation.origin.status}.")
    notes.append(f'"predicted" is {header_with_unit(equation.result)}. {kind_statement(equation)}')
    return Predictions(table, [*notes, *_warnings(table)])


def _with_geometry_flags(flags: pd.Series, equation: Equation, table: pd.DataFrame) -> pd.Series:
    """Flag sizes that are impossible given a column that the equation does not read, such as a total depth."""
    inputs = {each.header for each in equation.inputs}
    for limit in table_size_limits(table, table.select_dtypes("number").columns):
        if len(inputs & {limit.part.header, limit.whole.header}) == 1:
            others = flags.mask(flags == FAR, "")
            flags = flags.mask(limit.excess_in(table) > 1, (others + "; ").str.removeprefix("; ") + limit.flag)
    return flags


def _warnings(table: pd.DataFrame) -> list[str]:
    is_far = table["flag"] == FAR
    warnings = []
    if outside := row_labels(table[(table["flag"] != "") & ~is_far]):
        how_many = f"{len(outside)} of {len(table)} rows are outside the valid range or incomplete"
        warnings.append(f'Warning: {how_many} (row {listed(outside)}). The column "flag" says why.')
    if far := row_labels(table[is_far]):
        how_many = f"{len(far)} of {len(table)} rows are {FAR}"
        warnings.append(f"Warning: {how_many} (row {listed(far)}). No test had such a combination of inputs.")
    return warnings
