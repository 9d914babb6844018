"""An Equation as a workbook of live formulas, with no macros."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import require_aligned
from symfrp.equation import Equation
from symfrp.equation.binding import as_table
from symfrp.errors import InputError
from symfrp.export.calculator_sheet import example_inputs, write_calculator
from symfrp.export.data_sheet import write_data
from symfrp.export.region_sheet import write_region
from symfrp.export.workbook import Book
from symfrp.files import PathLike

MAX_ROWS = 1_048_575


def to_excel(
    equation: Equation,
    path: PathLike,
    data: Any = None,
    target: Any = None,
    margins: Mapping[str, float] | None = None,
    most_rows: int | None = None,
) -> None:
    """Write the sheets Calculator and Data, and Region if the equation records where its tests lie.

    Parameters
    ----------
    equation : Equation
        Each step gets a cell with a live formula.
    path : str or path
        The workbook to write.
    data : DataFrame, dict or 2-D array, optional
        The tests for the Data sheet, one per row.
    target : array-like, optional
        The measured results. With these, or a column of `data` under the result's header, the sheet also has
        statistics and a chart of test against predicted.
    margins : dict, optional
        Named multiples of the prediction, such as a characteristic value, for both sheets.
    most_rows : int, optional
        If the table is longer, the Data sheet holds only this many rows, evenly spaced, with a note that says so.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from symfrp import Equation
    >>> clause = Equation.load("csa-s806-12-shear")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     to_excel(clause, pathlib.Path(folder, "shear.xlsx"))
    """
    require_aligned(data=data, target=target)
    table = example_inputs(equation, None) if data is None else as_table(data, equation.variables)
    if len(table) > MAX_ROWS:
        raise InputError(f"A worksheet holds at most {MAX_ROWS:,} tests; there are {len(table):,}.")
    if target is not None:
        if len(target) != len(table):
            raise InputError(f"target has {len(target)} values for {len(table)} rows of data.")
        table = table.assign(**{equation.result.header: pd.Series(target).to_numpy()})
    note = ""
    if most_rows is not None and len(table) > most_rows:
        note = (
            f"These are {most_rows:,} of the {len(table):,} tests, evenly spaced. Export the equation to get them all."
        )
        table = table.iloc[np.linspace(0, len(table) - 1, most_rows).round().astype(int)]
    equation = equation.with_parameter_columns(table.columns)
    with Book(path, len(table)) as book:
        anchors = write_calculator(book, equation, example_inputs(equation, table), margins or {})
        write_data(book, equation, table, anchors, margins or {}, note)
        write_region(book, equation)
