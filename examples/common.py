"""Code shared by the five paper examples."""

import argparse
import re
from pathlib import Path

import pandas as pd

import symfrp
from symfrp.baselines import Baseline
from symfrp.datasets import DATASETS, load_alkali_ageing
from symfrp.export import write_csv
from symfrp.report.style import save_figures

RANDOM = "random split"
"""The papers' kind of split, by its name in a comparison."""
SIMULATED = "SIMULATED data: these scores say nothing of the paper"
PAPERS = Path(__file__).with_name("papers.csv")
"""Each table and figure of each paper, with the command and the file that give its like."""


class Example:
    """Parse the options, and run each job in its own folder. Simulated outputs are named as simulated."""

    def __init__(self, description: str, script: str) -> None:
        parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
        parser.add_argument("--data", type=Path, help="your own tests, with the columns above and the target last")
        parser.add_argument("--out", type=Path, default=Path(f"{script.replace('_', '-')}-results"))
        budget = parser.add_mutually_exclusive_group()
        budget.add_argument("--quick", action="store_true", help="a small budget and one table, to see that it runs")
        budget.add_argument("--full", action="store_true", help="the paper's settings, where they cost more")
        self.options, self.script = parser.parse_args(), script
        self.jobs = 1 if self.options.quick else None

    def budget(self, quick, default, full):
        """Return `quick`, `default` or `full`, as the options select."""
        return quick if self.options.quick else full if self.options.full else default

    def run(self, main, apart_by=None, **tables) -> None:
        """Call `main` on the user's tests, or else on each named table; with `apart_by`, on each level of that column."""
        if self.options.data:
            tables = {"own": lambda: symfrp.read_table(self.options.data)}
        try:
            studies = []
            for name, load in tables.items():
                table = load()
                if apart_by is None:
                    studies.append((name, table, self.options.data or (name if name in DATASETS else None)))
                for level, rows in table.groupby(apart_by) if apart_by else ():
                    studies.append((re.sub(r"\W+", "-", f"{name}-{level}"), rows.drop(columns=apart_by), None))
            for study in studies[-1:] if self.options.quick else studies:
                self._study(main, *study)
        except symfrp.InputError as error:
            raise SystemExit(f"Error: {error}") from None

    def _study(self, main, name: str, table: pd.DataFrame, source) -> None:
        """Call `main` on one table. Jobs read it from a file or data set, so that their study files can be rerun."""
        print(f"\n===== {SIMULATED if name == 'simulated' else name} =====")
        self.name, self.folder, self.target = name, self.options.out / name, table.columns[-1]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.source = str(source or self.folder / f"{name}-tests.csv")
        if source is None:
            write_csv(table, self.source)
        symfrp.describe(self.source, self.target, **self._into("describe"))
        main(table, self.target)
        self._list_tables_and_figures()

    def _into(self, folder: str) -> dict:
        return {"out": self.folder / folder, "force": True, "png": not self.options.quick}

    def _list_tables_and_figures(self) -> None:
        """Write the paper's list, with the files that this run made for each item."""
        items = pd.read_csv(PAPERS, keep_default_na=False).query("script == @self.script").drop(columns="script")

        def found(patterns: str) -> str:
            files = [file for pattern in patterns.split() for file in sorted(self.folder.glob(pattern))]
            return " ".join(file.relative_to(self.folder).as_posix() for file in files) or "not written by this run"

        items["files"] = [found(each) if each else "out of scope" for each in items["files"]]
        write_csv(items, self.folder / "tables-and-figures.csv")
        print(f"\nThe paper's tables and figures, and the matching files in {self.folder}:")
        print("\n".join(f"  {item}: {files}" for item, files in zip(items["item"], items["files"], strict=True)))

    def table(self, name: str, table: pd.DataFrame) -> None:
        """Print a table, and save it as CSV."""
        print(f"\n{self.name}: {name}\n{table.to_string(index=False, float_format='{:.4g}'.format, max_rows=40)}")
        write_csv(table, self.folder / f"{name}.csv")

    def figure(self, name: str, draw) -> None:
        """Draw a figure, and save it as SVG and PNG."""
        save_figures({name: draw}, self.folder, with_png=[name])

    def compare(self, models, folder="compare", table=None, **options):
        """Score the models on unseen studies (or with replicates together), and on the paper's random split."""
        settings = {"codes": [], "folds": self.budget(2, 5, 5), "jobs": self.jobs, **self._into(folder), **options}
        result = symfrp.compare(self.source if table is None else table, self.target, models, **settings)
        print(f"\n{result}")
        return result

    def explain(self, name: str, model, **options):
        """Write a model's curves, Sobol indices and SHAP values."""
        return symfrp.explain(model, self.source, self.target, **self._into(f"explain-{name}"), **options)


def baseline(name: str, **settings) -> Baseline:
    """Return the named baseline with these settings fixed. It tunes the other settings itself."""
    return Baseline(name, {key: [value] for key, value in settings.items()})


def measured_retention() -> pd.DataFrame:
    """Load the bundled ageing tests, as retention."""
    table = load_alkali_ageing()
    unaged = table.groupby(["fibre", "D (mm)"])["fu (MPa)"].transform("first")
    return table.assign(**{"retention (%)": 100 * table["fu (MPa)"] / unaged}).drop(columns="fu (MPa)")
