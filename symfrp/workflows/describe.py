"""A first look at a table: its statistics, its pictures, and what would spoil a study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.assess import cross_predict
from symfrp.columns import is_category, levels_in, numbers_in, require_columns
from symfrp.data import select
from symfrp.data.description import giveaways, statistics, unit_slips
from symfrp.data.roles import find_study_column, reason_to_leave_out
from symfrp.errors import InputError, counted
from symfrp.export import write_csv
from symfrp.files import write_atomically
from symfrp.fitting.repeats import find_repeats
from symfrp.fitting.scores import log_ratios
from symfrp.regression import PowerLawRegressor
from symfrp.report import table_figures
from symfrp.report.page import Section, render_page
from symfrp.report.style import figure_files, save_figures
from symfrp.runtime import ResultFolder
from symfrp.workflows.scoring import folds_for

_CAPTIONS = {
    "histograms": "Histograms.",
    "violins": "Violins, with medians.",
    "scatter": "Each pair.",
    "correlation": "Pearson correlations.",
}
FILES = ("description.html", "statistics.csv", *figure_files(_CAPTIONS))
_TESTS_AN_INPUT, _FEW_STUDIES, _OUTLYING = 10, 10, 3.0


@dataclass(frozen=True)
class Description:
    numbers: pd.DataFrame
    statistics: pd.DataFrame
    notes: list[str]
    warnings: list[str]


def describe(
    table: pd.DataFrame, target: str | None = None, *, group: str | None = None, categorical: Sequence[str] = ()
) -> Description:
    """Faults in the table are reported as warnings, since finding them is the point."""
    require_columns(table, [*filter(None, [target, group]), *categorical])
    group = group or find_study_column(table, list(table.columns))
    numbers, levels, notes, warnings = pd.DataFrame(index=table.index), {}, [], []
    for header in [*(each for each in table.columns if each not in (group, target)), *filter(None, [target])]:
        if header != target and (reason := reason_to_leave_out(table[header])):
            notes.append(f'"{header}" is no input: {reason}.')
        elif header in categorical or is_category(table[header]):
            levels[header] = levels_in(table[header])
            notes.append(
                f'"{header}": {", ".join(f"{k} ({n})" for k, n in pd.Series(levels[header]).value_counts().items())}.'
            )
        else:
            try:
                numbers[header] = numbers_in(table[header])
            except InputError as error:
                warnings.append(str(error))
    numbers = numbers.dropna(how="all", axis=1)
    if numbers.empty:
        raise InputError(" ".join(["The table has no column of numbers to describe.", *warnings]))
    numbers.attrs = table.attrs
    warnings += unit_slips(numbers)
    if len(table) < _TESTS_AN_INPUT * (n_inputs := numbers.shape[1] + len(levels) - 1):
        warnings.append(
            f"{len(table)} tests are few for {n_inputs} inputs; about {_TESTS_AN_INPUT} an input is the least to trust."
        )
    if group:
        warnings += _study_warnings(numbers.assign(**levels), levels_in(table[group]))
    if target in numbers:
        warnings += giveaways(numbers.drop(columns=target), numbers[target]) + _outlying_studies(
            table, str(target), group, categorical
        )
    else:
        notes.append("Add --target to look for outlying studies, and for a column that gives the result away.")
    return Description(numbers, statistics(numbers), notes, warnings)


def _study_warnings(cells: pd.DataFrame, studies: np.ndarray) -> list[str]:
    complete = cells.notna().all(axis=1).to_numpy() & ~pd.isna(studies)
    cells, studies = cells[complete].set_axis(range(cells.shape[1]), axis=1), studies[complete]
    pairs = find_repeats(cells, np.ones(len(cells)), pd.factorize(studies)[0], exact=False) if len(cells) else []
    shared = pd.Series([tuple(sorted(studies[list(pair)])) for pair in pairs], dtype=object).value_counts()
    warnings = [
        f'"{a[:40]}" and "{b[:40]}" list the same test {counted(n, "time")}.' for (a, b), n in shared.head(15).items()
    ]
    warnings += [f"{len(shared) - 15} more pairs of studies share a test."] * (len(shared) > 15)
    return warnings + [f"Only {len(set(studies))} studies: a score on unseen ones will be loose."] * (
        len(set(studies)) < _FEW_STUDIES
    )


def _outlying_studies(table: pd.DataFrame, target: str, group: str | None, categorical: Sequence[str]) -> list[str]:
    """Studies that a power law fitted to the others misses by over three robust deviations."""
    try:
        tests = select(table, target, group=group, categorical=categorical)
        held_out = cross_predict(PowerLawRegressor(), tests.inputs, tests.target, folds_for(tests, None, 0).numbers)
    except InputError as error:
        return [str(error)]
    if tests.studies is None:
        return []
    means = pd.Series(log_ratios(tests.target, held_out.predicted)).groupby(tests.studies).mean()
    gaps = (means - means.median()).abs()
    far = means[gaps > max(_OUTLYING * 1.4826 * gaps.median(), 0.1)]
    return [
        f'"{name[:40]}" is outlying: its tests are {np.exp(mean):.2f} times what a power law of the others gives.'
        for name, mean in far.items()
    ]


def write_description(found: Description, title: str, folder: ResultFolder) -> None:
    varying = found.numbers.loc[:, found.numbers.nunique() > 1].iloc[:, -30:]
    figures = {} if varying.empty else {
        "histograms": table_figures.plot_histograms(varying),
        "violins": table_figures.plot_violins(varying),
        "scatter": table_figures.plot_scatter_matrix(varying),
        "correlation": table_figures.plot_matrix(varying.corr(), "Correlation", is_signed=True),
    }  # fmt: skip
    sections = [
        Section("What could spoil a study", found.warnings or ["Nothing was found."]),
        Section("Statistics", found.notes, found.statistics),
        Section("Figures", figures=_CAPTIONS),
    ]
    with folder.filling() as draft:
        write_csv(found.statistics, draft / "statistics.csv")
        write_atomically(draft / "description.html", render_page(title, sections, [], save_figures(figures, draft)))
