"""What the five paper examples share."""

import argparse
from pathlib import Path

import pandas as pd

import symfrp
from symfrp.baselines import Baseline
from symfrp.datasets import load_alkali_ageing
from symfrp.export import write_csv
from symfrp.report.style import save_figures

RANDOM = "random split"
"""The papers' kind of split, by its name in a comparison."""
SIMULATED = "SIMULATED data: these scores say nothing of the paper"


class Example:
    """Parses the options, and prints and saves results. Anything simulated says so in its name and its heading."""

    def __init__(self, description: str, name: str) -> None:
        parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
        parser.add_argument("--data", type=Path, help="your own tests, with the columns above and the target last")
        parser.add_argument("--out", type=Path, default=Path(f"{name}-results"))
        budget = parser.add_mutually_exclusive_group()
        budget.add_argument("--quick", action="store_true", help="a small budget, to see that it runs")
        budget.add_argument("--full", action="store_true", help="the paper's settings, where they cost more")
        self.options, self.prefix = parser.parse_args(), ""
        self.jobs = 1 if self.options.quick else None

    def budget(self, quick, default, full):
        """The one of the three that the options ask for."""
        return quick if self.options.quick else full if self.options.full else default

    def run(self, main, **tables) -> None:
        """Call `main` on the user's tests, or else on each named table."""
        self.options.out.mkdir(parents=True, exist_ok=True)
        if self.options.data:
            tables = {"own": lambda: symfrp.read_table(self.options.data)}
        try:
            for name, load in tables.items():
                self.prefix = name
                print(f"\n===== {SIMULATED if name == 'simulated' else name} =====")
                table = load()
                main(table, table.columns[-1])
        except symfrp.InputError as error:
            raise SystemExit(f"Error: {error}") from None

    def table(self, name: str, table: pd.DataFrame) -> None:
        """Print it, and save it as CSV."""
        print(f"\n{self.prefix}: {name}\n{table.to_string(index=False, float_format='{:.4g}'.format, max_rows=40)}")
        write_csv(table, self.options.out / f"{self.prefix}-{name}.csv")

    def figure(self, name: str, figure) -> None:
        """Save it as SVG and PNG."""
        save_figures({f"{self.prefix}-{name}": lambda: figure}, self.options.out)

    def compare(self, table, target, models, **options):
        """The paper's random split, and the same models on unseen studies (or with replicates together) beside it."""
        settings = {"codes": [], "folds": self.budget(2, 5, 5), "jobs": self.jobs, "report": False, **options}
        result = symfrp.compare(table, target, models, **settings)
        self.table("ranking", result.ranking.drop(columns=["gap", "share unsafe"]))
        for name, why in result.not_run.items():
            print(f"Not run: {name}. {why}")
        return result


def baseline(name: str, **settings) -> Baseline:
    """The named black box with these settings fixed. It tunes the rest itself."""
    return Baseline(name, {key: [value] for key, value in settings.items()})


def measured_retention() -> pd.DataFrame:
    """The bundled ageing tests, as retention."""
    table = load_alkali_ageing()
    unaged = table.groupby(["fibre", "D (mm)"])["fu (MPa)"].transform("first")
    return table.assign(**{"retention (%)": 100 * table["fu (MPa)"] / unaged}).drop(columns="fu (MPa)")
