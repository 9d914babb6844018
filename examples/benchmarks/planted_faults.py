"""Plant faults at random in the real databases, and count how many the reader and the audit correct, refuse or list.

python examples/benchmarks/planted_faults.py [--data FOLDER] [--trials N] [--seed N]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
from shared_sets import DEFAULT_FOLDER

from symfrp import InputError
from symfrp.data import select
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.settings.shared import Reading

PSI = 145.0377


def numeric(table):
    return list(table.select_dtypes("number").columns.drop("fold"))


def some_cell(table, rng):
    header = rng.choice(numeric(table))
    return rng.choice(np.flatnonzero(table[header] > 0)), header


def study_in_psi(table, rng):
    stresses = [header for header in table if header.endswith("(MPa)")]
    rows = table["study"] == rng.choice(table["study"].unique())
    table.loc[rows, stresses] = (table.loc[rows, stresses] * PSI).round()
    return table, stresses


def block_pasted_twice(table, rng):
    start, place = rng.integers(len(table) - 3), rng.choice([len(table), rng.integers(len(table))])
    block = table[start : start + rng.integers(3, 40)]
    return pd.concat([table[:place], block, table[place:]]), []


def transformed_target(table, rng):
    result = table.iloc[:, -1]
    values = [np.log(result), np.log10(result), np.sqrt(result), 1 / result, 0.2248 * result][rng.integers(5)]
    table.insert(2, "z", [float(f"{value:.4g}") for value in values])
    return table, ["z"]


def percent_cells(table, rng):
    ratios = [header for header in table if header.endswith("(%)")]
    return (table, [rng.choice(ratios)]) if ratios else None


def stray_decimal_comma(table, rng):
    row, header = some_cell(table, rng)
    table[header] = table[header].astype(object)
    table.loc[row, header] = f"{table.loc[row, header]:.{rng.integers(1, 4)}f}".replace(".", ",")
    return table, [header]


def mark_moved(places):
    def plant(table, rng):
        row, header = some_cell(table, rng)
        table.loc[row, header] *= 10**places
        return table, [header]

    return plant


FAULTS = {
    "a study in psi": study_in_psi,
    "a block pasted twice": block_pasted_twice,
    "a transformed target": transformed_target,
    "percent cells": percent_cells,
    "a stray decimal comma": stray_decimal_comma,
    "a decimal mark three places out": mark_moved(3),
    "a decimal mark two places out": mark_moved(2),
    "a decimal mark one place out": mark_moved(1),
}


def with_percent_cells(table, header, file, rng):
    """Write a workbook with per cent cells in the whole column, or in one study's rows."""
    table.to_excel(file, index=False)
    book, study = openpyxl.load_workbook(file), rng.choice([None, rng.choice(table["study"])])
    for row in np.flatnonzero((table["study"] == study) | (study is None)):
        cell = book.active.cell(row + 2, table.columns.get_loc(header) + 1)
        cell.value, cell.number_format = cell.value / 100, "0.00%"
    book.save(file)


def outcome(file, clean, named):
    try:
        tests = select(Source(Reading(file=file)).table, clean.columns[-1])
    except InputError as error:
        return "refused by name" if any(f'"{header}"' in str(error) for header in named) else "refused otherwise"
    found, wanted = (
        tests.inputs.assign(**{clean.columns[-1]: tests.target}).select_dtypes("number"),
        clean[numeric(clean)],
    )
    is_same = found.shape == wanted.shape and np.allclose(np.sort(found, axis=0), np.sort(wanted, axis=0))
    if is_same:
        return "corrected"
    # A duplicate row has no faulty column, so it counts as listed only if a finding names every remaining duplicate.
    repeated = set(np.array(tests.rows)[tests.table.duplicated()])
    is_listed = any(
        (each.header in named and each.rows) or (repeated and repeated <= set(each.rows)) for each in tests.findings
    )
    return "listed" if is_listed else "missed"


def main(folder: Path, trials: int, seed: int) -> None:
    rng, rows, alarms = np.random.default_rng(seed), [], []
    with tempfile.TemporaryDirectory() as scratch:
        csv, xlsx = Path(scratch, "planted.csv"), Path(scratch, "planted.xlsx")
        for file in sorted(folder.glob("*.csv")):
            clean = pd.read_csv(file)
            clean = clean.astype(dict.fromkeys(numeric(clean), float))
            alarms.append(("whole", outcome(file, clean, [])))
            for _ in range(trials):
                names = clean["study"].unique()
                part = clean[clean["study"].isin(rng.choice(names, len(names) * 2 // 3, replace=False))]
                part.to_csv(csv, index=False)
                alarms.append(("two thirds of the studies", outcome(csv, part, [])))
                for name, plant in FAULTS.items():
                    if (planted := plant(clean.copy(), rng)) is None:
                        continue
                    table, named = planted
                    if plant is percent_cells:
                        with_percent_cells(table, named[0], xlsx, rng)
                    else:
                        table.to_csv(csv, index=False)
                    rows.append(
                        (name, outcome(xlsx if plant is percent_cells else csv, clean, named), file.stem, named)
                    )
    found = pd.DataFrame(rows, columns=["fault", "outcome", "database", "columns"])
    print(pd.crosstab(found["fault"], found["outcome"]).loc[list(FAULTS)].to_string())
    print("\nWith no fault planted:")
    print(pd.DataFrame(alarms).replace("corrected", "left alone").value_counts().to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--trials", type=int, default=20, help="of each fault in each database")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    main(arguments.data, arguments.trials, arguments.seed)
