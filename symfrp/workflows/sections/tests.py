"""What was read and what was set aside, as a section of any job's document."""

from collections import Counter

import pandas as pd

from symfrp.columns import is_category, unit_of
from symfrp.data import TestData
from symfrp.data.history import row_ranges
from symfrp.errors import counted, listed, setting
from symfrp.fitting.folds import Folds
from symfrp.report.document import Block, Section, Table, Text, paragraphs
from symfrp.units import is_known
from symfrp.workflows.sections.screening import findings_blocks, screen_in_short

_MOST_PAIRS, _MOST_NAMED = 10, 40


def tests_section(tests: TestData, folds: Folds) -> Section:
    """Return the section on the tests: the roles of the columns, the exclusions, the audit's remarks and the folds."""
    blocks = [
        Table(_columns(tests), is_detail=True),
        *paragraphs(tests.notes),
        *paragraphs(f'Left out "{header}": {reason}.' for header, reason in tests.left_out.items()),
        *paragraphs(tests.account(), "warning"),
    ]
    if tests.group_was_found:
        found = f'No {setting("group")} was given; the column "{tests.group}" names the study, so it is the group.'
        blocks.append(Text(found))
    blocks += [
        *paragraphs(tests.remarks),
        *paragraphs(screen_in_short(tests), "warning"),
        *findings_blocks(tests),
        *_folds(tests, folds),
    ]
    return Section(f"Read {tests.tally()}", blocks, is_a_statement=True)


def exclusions_by_reason(tests: TestData) -> pd.DataFrame:
    """Return one row for each reason for exclusion, with the rows or columns that were left out for that reason."""
    rows = []
    exclusions = tests.exclusions().replace({"why": {r", as row \d+$": ""}}, regex=True)
    for (what, why), lot in exclusions.groupby(["what", "why"], sort=False):
        names = list(lot["which"])
        names = row_ranges(map(int, names)) if what == "row" and all(map(str.isdecimal, names)) else names
        rows.append((counted(len(lot), what), listed(names, _MOST_NAMED), why))
    return pd.DataFrame(rows, columns=["what", "which", "why"])


def _columns(tests: TestData) -> pd.DataFrame:
    kinds = tests.kinds
    columns = [("target", tests.target), *(("input", column) for _, column in tests.inputs.items())]
    rows = [(role, column.name, kinds[column.name].name, _unit(column), _values(column)) for role, column in columns]
    return pd.DataFrame(rows, columns=["Role", "Column", "Kind", "Unit", "Values"])


def _unit(column: pd.Series) -> str:
    unit = unit_of(column, column.name)
    return unit if is_known(unit) else "unknown"


def _values(column: pd.Series) -> str:
    return listed(sorted(set(column))) if is_category(column) else f"{column.min():.6g} to {column.max():.6g}"


def _folds(tests: TestData, folds: Folds) -> list[Block]:
    origin = "taken from the fold column" if tests.folds is not None else "drawn by seed"
    whole_studies = "; none splits a study" if tests.group else ""
    lines = [f"{len(set(folds.numbers))} folds, {origin}{whole_studies}."]
    if tests.studies is not None and folds.repeats:
        lines.append("These studies list identical or near-identical tests, so they share a fold:")
        pairs = [tuple(sorted(tests.studies[list(pair)])) for pair in folds.repeats]
        for pair, count in Counter(pairs).most_common(_MOST_PAIRS):
            first, second = (tests.rows[row] for row in folds.repeats[pairs.index(pair)])
            lines.append(
                f'  "{pair[0]}" and "{pair[1]}": {counted(count, "repeat")}, such as rows {first} and {second}'
            )
        lines.append("  summary.json lists every repeat.")
    blocks = paragraphs(lines, is_detail=True)
    if count := folds.moved + tests.moved_with_a_series:
        moved = f"{counted(count, 'row')} moved to another fold, to stay with the same tests elsewhere."
        blocks.append(Text(moved, "warning"))
    return blocks
