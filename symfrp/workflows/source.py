"""The table that a job works on."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from symfrp.columns import FIRST_ROW, NOTES
from symfrp.data.cleaning import Cleaning, clean
from symfrp.data.reading import read_with_doubts
from symfrp.datasets import DATASETS, load_dataset
from symfrp.files import PathLike
from symfrp.workflows.study import Reading


class Source:
    """A file or a named data set, cleaned as the user asks, with headers found by any of their names."""

    def __init__(self, file: PathLike, reading: Reading) -> None:
        self.credit = ""
        if str(file) in DATASETS and not Path(file).is_file():
            table, self.credit = load_dataset(str(file)).reset_index(drop=True), DATASETS[str(file)].credit
            table.attrs = {NOTES: [f"Data: {self.credit}."], FIRST_ROW: 2}  # as symfrp datasets writes it
        else:
            table = read_with_doubts(file, reading.sheet, reading.decimal, reading.header_row)
        self._cleaned = clean(table, Cleaning(**{each.name: getattr(reading, each.name) for each in fields(Cleaning)}))
        self.table = self._cleaned.table

    def header(self, name: Any) -> Any:
        """The column that a user means by this name; None for None."""
        return name and self._cleaned.header(name)

    def headers(self, names: Sequence[str] | None) -> list[str]:
        """As `header`, for each."""
        return [self.header(name) for name in names or ()]

    def mapping(self, columns: Mapping[str, str]) -> dict[str, str]:
        """As `header`, for the column of each symbol."""
        return {symbol: self.header(name) for symbol, name in columns.items()}
