"""A table as CSV that is safe to open in a spreadsheet."""

import pandas as pd

from symfrp.columns import guard_text
from symfrp.files import PathLike, write_atomically


def to_csv(table: pd.DataFrame) -> str:
    """Return a table as CSV text.

    Numbers keep every digit. Text that a spreadsheet would run gets an apostrophe, which `read_table` removes.
    """
    safe = table.astype(object).map(guard_text).rename(columns=guard_text)
    return safe.to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write a CSV file in UTF-8 with a byte-order mark, without which Excel would use the local code page."""
    write_atomically(path, to_csv(table).encode("utf-8-sig"))
