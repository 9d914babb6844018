"""The table that a job works on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from symfrp.columns import NOTES, fill_down, find_header
from symfrp.data import read_table
from symfrp.data.shaping import defined_header, settle_units, shape_table
from symfrp.datasets import DATASETS, load_dataset
from symfrp.files import PathLike


class Source:
    """A file or a named data set, shaped as the user asks, with headers found whatever their case and spacing."""

    def __init__(
        self,
        file: PathLike,
        group: str | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
        define: Sequence[str] | None = None,
        where: Sequence[str] | None = None,
        units: Mapping[str, str] | None = None,
    ) -> None:
        self.credit = ""
        self._renamed: dict[str, str] = {}
        if str(file) in DATASETS and not Path(file).is_file():
            self.table, self.credit = load_dataset(str(file)), DATASETS[str(file)].credit
            self.table.attrs = {NOTES: [f"Data: {self.credit}."]}
        else:
            self.table = read_table(file, sheet, decimal=decimal, header_row=header_row)
        if (study := self.header(group)) in self.table.columns:  # before any row that holds a name is filtered out
            self.table[study] = fill_down(self.table[study])
        new_headers = [defined_header(definition) for definition in define or ()]
        later = {header: unit for header, unit in (units or {}).items() if header in new_headers}
        self._settle({header: unit for header, unit in (units or {}).items() if header not in later})
        self.table = shape_table(self.table, define or (), where or (), later)
        self._settle(later)

    def header(self, name: Any) -> Any:
        """The column that a user means by this name, also if --unit has since corrected its header."""
        return name and (self._renamed.get(name) or find_header(self.table, name))

    def headers(self, names: Sequence[str] | None) -> list[str]:
        """As `header`, for each."""
        return [self.header(name) for name in names or ()]

    def mapping(self, columns: Mapping[str, str]) -> dict[str, str]:
        """As `header`, for the column of each symbol."""
        return {symbol: self.header(name) for symbol, name in columns.items()}

    def _settle(self, units: Mapping[str, str]) -> None:
        self.table, renamed = settle_units(self.table, {self.header(name): unit for name, unit in units.items()})
        self._renamed |= renamed
