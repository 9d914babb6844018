"""A table as CSV that is safe to open in a spreadsheet."""

import pandas as pd

from symfrp.columns import guard_text
from symfrp.files import PathLike, write_atomically


def to_csv(table: pd.DataFrame) -> str:
    """Numbers keep every digit. Text that a spreadsheet would run gets an apostrophe, which `read_table` undoes."""
    safe = table.astype(object).map(guard_text).rename(columns=guard_text)
    return safe.to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """As UTF-8 with a byte-order mark, without which Excel reads the file in the computer's own code page."""
    write_atomically(path, to_csv(table).encode("utf-8-sig"))
