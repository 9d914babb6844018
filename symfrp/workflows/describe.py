"""A first look at a table: its statistics, its pictures, and what the audit makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.columns import as_number, is_category, row_labels, split_header, unit_of
from symfrp.data import TestData
from symfrp.data.description import statistics
from symfrp.data.roles import assign_roles
from symfrp.data.selection import audited
from symfrp.errors import InputError, counted
from symfrp.export import write_csv
from symfrp.files import write_atomically
from symfrp.fitting.repeats import find_repeats
from symfrp.report import table_figures
from symfrp.report.page import Section, render_page
from symfrp.report.style import figure_files, save_figures
from symfrp.runtime import ResultFolder

_CAPTIONS = {
    "histograms": "Histograms.",
    "violins": "Violins, with medians.",
    "scatter": "Each pair.",
    "correlation": "Pearson correlations.",
}
FILES = ("description.html", "statistics.csv", "cleaned.csv", "exclusions.csv", *figure_files(_CAPTIONS))
_MOST_PAIRS, _MOST_PLOTTED = 15, 30


@dataclass(frozen=True)
class Description:
    """Everything that `describe` found."""

    tests: TestData
    numbers: pd.DataFrame
    """Of every row that the cleaning kept, incomplete ones too."""
    statistics: pd.DataFrame
    notes: list[str]
    problems: list[str]
    """What a fit would refuse."""
    warnings: list[str]


def describe(
    table: pd.DataFrame, target: str | None = None, *, group: str | None = None, categorical: Sequence[str] = ()
) -> Description:
    """Nothing that the audit finds is refused here, since finding it is the point."""
    tests = audited(table, assign_roles(table, target, group=group, categorical=categorical))
    rows = table[~np.isin(row_labels(table), [copy.row for copy in tests.copies])]
    numeric = [header for header, column in tests.inputs.items() if not is_category(column)]
    numbers = pd.DataFrame({header: _finite_numbers(rows[header]) for header in (*numeric, *filter(None, [target]))})
    if (numbers := numbers.dropna(how="all", axis=1)).empty:
        raise InputError("The table has no column of numbers to describe.")
    notes = [
        *tests.notes,
        *(f'"{header}" is no input: {reason}.' for header, reason in tests.left_out.items()),
        *(_levels(column) for header, column in tests.inputs.items() if header not in numeric),
        *tests.account(),
        *(
            []
            if target
            else ["Add --target to look for outlying studies, and for a column that gives the result away."]
        ),
    ]
    problems = [each.text for each in tests.findings if each.outcome == "refused"]
    done = [each.text for each in tests.findings if each.outcome == "done"]
    return Description(
        tests, numbers, statistics(numbers), notes, problems, [*done, *tests.remarks, *_shared_tests(tests)]
    )


def _finite_numbers(column: pd.Series) -> pd.Series:
    numbers = column.astype(float) if column.dtype.kind in "iuf" else column.map(as_number).astype(float)
    return numbers.where(np.isfinite(numbers))


def _levels(column: pd.Series) -> str:
    return f'"{column.name}": {", ".join(f"{level} ({count})" for level, count in column.value_counts().items())}.'


def _shared_tests(tests: TestData) -> list[str]:
    if tests.studies is None or not tests.rows:
        return []
    cells = tests.inputs.set_axis(range(tests.inputs.shape[1]), axis=1)
    near = find_repeats(cells, tests.target.fillna(1).to_numpy(), pd.factorize(tests.studies)[0], exact=False)
    names = [tuple(tests.studies[list(pair)]) for pair in near]
    names += [(copy.kept_study, copy.study) for copy in tests.copies if copy.kept_study != copy.study]
    shared = pd.Series([tuple(sorted(pair)) for pair in names], dtype=object).value_counts()
    warnings = [
        f'"{first[:40]}" and "{second[:40]}" list the same test {counted(count, "time")}.'
        for (first, second), count in shared.head(_MOST_PAIRS).items()
    ]
    return warnings + [f"{len(shared) - _MOST_PAIRS} more pairs of studies share a test."] * (len(shared) > _MOST_PAIRS)


def cleaned_table(tests: TestData) -> pd.DataFrame:
    """The tests as a fit gets them, with each settled unit in its header, so that the file needs no options."""
    columns = {tests.group: tests.studies} if tests.group else {}
    columns |= {} if tests.folds is None else {"fold": tests.folds}
    for column in (*(column for _, column in tests.inputs.items()), *([tests.target] if tests.target.name else [])):
        header = str(column.name)
        unit = unit_of(column, header)
        columns[header if unit == split_header(header)[1] else f"{split_header(header)[0]} ({unit})"] = column
    return pd.DataFrame({"row": tests.rows, **columns})


def write_description(found: Description, title: str, folder: ResultFolder) -> None:
    """The page, the statistics, the cleaned table and the list of exclusions."""
    varying = found.numbers.loc[:, found.numbers.nunique() > 1].iloc[:, -_MOST_PLOTTED:]
    figures = {} if varying.empty else {
        "histograms": table_figures.plot_histograms(varying),
        "violins": table_figures.plot_violins(varying),
        "scatter": table_figures.plot_scatter_matrix(varying),
        "correlation": table_figures.plot_matrix(varying.corr(), "Correlation", is_signed=True),
    }  # fmt: skip
    sections = [
        *([Section("To settle before a fit", found.problems)] if found.problems else []),
        Section("What could spoil a study", found.warnings or ["Nothing was found."]),
        Section("Statistics", [f"{found.tests.tally()}.", *found.notes], found.statistics),
        Section("Figures", figures=_CAPTIONS),
    ]
    with folder.filling() as draft:
        write_csv(found.statistics, draft / "statistics.csv")
        write_csv(cleaned_table(found.tests), draft / "cleaned.csv")
        write_csv(found.tests.exclusions(), draft / "exclusions.csv")
        write_atomically(draft / "description.html", render_page(title, sections, [], save_figures(figures, draft)))
