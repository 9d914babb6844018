"""Printing. Users' text is never read as markup, and cannot send control codes to the terminal."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from symfrp.errors import as_option, reworded


def plain(text: object) -> str:
    return "".join(
        letter if letter.isprintable() or letter == "\n" else " " for letter in reworded(str(text), as_option)
    )


def say(text: object = "", style: str = "") -> None:
    Console().print(Text(plain(text), style=style), soft_wrap=True)


def heading(text: str) -> None:
    say(f"\n{text}", "bold")


def say_written(folder: Any) -> None:
    """What a result folder now holds."""
    say(f"\nWritten to {folder.path}: {', '.join(folder.written)}")
    for note in folder.notes:
        say(note, "yellow")


def say_frame(table: Any, decimals: int = 3) -> None:
    def text(cell: object) -> str:
        if isinstance(cell, float):
            return "-" if math.isnan(cell) else f"{cell:.{decimals}f}" if decimals else f"{cell:.4g}"
        return ("no", "yes")[cell] if isinstance(cell, bool) else str(cell)

    numeric = [place for place, kind in enumerate(table.dtypes) if kind.kind in "if"]
    say_table(list(table.columns), [list(map(text, row.values())) for row in table.to_dict("records")], numeric)


def say_table(heads: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    table = Table(box=None, header_style="italic", pad_edge=True)
    for place, head in enumerate(heads):
        table.add_column(Text(plain(head)), justify="right" if place in right else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    console = Console()
    with console.capture() as captured:
        if not console.is_terminal:
            console.width = 1000  # a log file has no edge to wrap at
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
