"""Document blocks for the evidence on an equation, and for the comparison of an edit with its parent."""

import pandas as pd

from symfrp.errors import listed
from symfrp.export.tables import rounded_text
from symfrp.report.document import Block, Table, Text
from symfrp.report.working import shown_value
from symfrp.workflows.defence.analysis import Defence
from symfrp.workflows.scoring.edits import Edit

_CONSTANTS = (
    "The intervals come from resampling the studies, and take the form as given. They are centred on what the tests "
    "alone give, while a printed constant may be rounded or moved toward a simpler value. "
    "Only fitted constants are listed, and not those whose effect cannot be separated from another's."
)
_NOT_FIXED = "not fixed by these studies"
_EDIT = (
    "The parent's held-out predictions are carried over: each is multiplied by the edit's effect on that test. "
    "An edit that was chosen for its score on these tests has an optimistic score."
)


def constants_blocks(defence: Defence) -> list[Block]:
    """Return the table of the constants with their intervals."""
    found = defence.constants
    if found.empty:
        return []
    intervals = [
        _NOT_FIXED if pd.isna(low) else f"{rounded_text(low, '.3g')} to {rounded_text(high, '.3g')}"
        for low, high in zip(found["from"], found["to"], strict=True)
    ]
    values = [shown_value(value) for value in found["value"]]
    table = pd.DataFrame({"Step": found["step"], "What": found["constant"], "Value": values, "95% interval": intervals})
    return [Table(table, caption="The constants, with 95% intervals."), Text(_CONSTANTS, "aside")]


def recurrence_blocks(defence: Defence) -> list[Block]:
    """Return the tables of how often each input and each mechanism was found again."""
    tables = {
        "How many of the other derivations use each input.": defence.inputs,
        "How many find each mechanism, identified by its inputs.": defence.mechanisms,
    }
    counted = {name: f"{name.capitalize()}, of {count}" for name, count in defence.repeats.items()}
    return [
        Table(table.rename(columns=lambda head: counted.get(head, head.capitalize())), caption=caption)
        for caption, table in tables.items()
        if len(table)
    ]


def weak_point_blocks(defence: Defence) -> list[Block]:
    """Return the tables of the most influential studies and of the tests with the largest errors."""
    studies = "The studies whose removal moves the predictions most, as a root mean square, with the form kept."
    tests = "The tests furthest from their held-out prediction. Rows are numbered as in the file."
    tables = {studies: (defence.studies, ".2g"), tests: (defence.worst_tests, ".4g")}
    return [
        Table(table.rename(columns=str.capitalize), number_format, caption=caption)
        for caption, (table, number_format) in tables.items()
        if len(table)
    ]


def edit_blocks(edit: Edit) -> list[Block]:
    """Return the scores of an edited equation and its parent, with the verdict on their difference."""
    gap = edit.difference
    table = pd.DataFrame(
        {"Equation": ["as it was derived", "as it is now"], "Log error": [edit.parent_error, edit.error]}
    )
    verdicts = {
        "worse": "The change costs accuracy.",
        "better": "The change gains accuracy.",
        "tie": "The tests cannot tell the two apart.",
        "unknown": "There are too few studies for an interval.",
    }
    interval = "" if gap.verdict == "unknown" else f" (95% interval {gap.low:+.4f} to {gap.high:+.4f})"
    return [
        Table(table, ".4f", caption="The equation beside its parent, on unseen studies."),
        Text(f"Paired difference: {gap.value:+.4f}{interval}. {verdicts[gap.verdict]}"),
        *([Text(f"Held, since you changed them: {listed(edit.held)}.")] if edit.held else []),
        Text(_EDIT, "aside", is_detail=True),
    ]
