"""Which table a project works on, and how it is read."""

import os
from functools import lru_cache
from pathlib import Path

import pandas as pd

from symfrp.errors import InputError
from symfrp.projects.cleaning.named_tests import Sheet
from symfrp.projects.cleaning.naming import ColumnId
from symfrp.projects.record import Record
from symfrp.workflows.inputs.source import read_tests
from symfrp.workflows.settings.shared import Reading

READING = ("file", "sheet", "decimal", "header_row")
"""The settings that say how a table is read."""
_TABLES_IN_MEMORY = 6


class Table(Record):
    """A sheet of a workbook, a CSV file, or a public set."""

    file: str | None = None
    """The file's path from the project's folder. None for a folder that does not say which tests it was made from."""
    sheet: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    headers: dict[ColumnId, str] = {}
    """The columns whose header in this file is not their identity."""

    def source(self, folder: Path) -> str:
        """Return the file as a job takes it: its full path, or the name of a public set."""
        if self.file is None:
            raise InputError("This folder does not say which tests it was made from. Give it a workbook.")
        return os.path.normpath(folder / self.file) if Path(self.file).suffix else self.file


def read_sheet(folder: Path, table: Table) -> Sheet:
    """Read a project's table. It is read again only when its file has changed."""
    file = table.source(folder)
    return _sheet(table.replace(file=file).model_dump_json(), file_stamp(Path(file)))


def file_stamp(file: Path) -> tuple[int, ...]:
    """Return a value that changes whenever a file does, and is quick to compute."""
    try:
        status = file.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino


@lru_cache(_TABLES_IN_MEMORY)
def _sheet(table_as_json: str, stamp: tuple[int, ...]) -> Sheet:
    table = Table.model_validate_json(table_as_json)
    cells = _cells(table.model_dump_json(include=set(READING)), stamp)
    identities = {header: column for column, header in table.headers.items()}
    taken = {column for column, header in table.headers.items() if header in cells}
    return Sheet(
        cells, {identities.get(header, f"{header} (new)" if header in taken else header): header for header in cells}
    )


@lru_cache(_TABLES_IN_MEMORY)
def _cells(reading_as_json: str, _: tuple[int, ...]) -> pd.DataFrame:
    return read_tests(Reading.model_validate_json(reading_as_json))[0]
