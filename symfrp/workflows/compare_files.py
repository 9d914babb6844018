"""The files that `compare` writes."""

from pathlib import Path

import pandas as pd

from symfrp import __version__
from symfrp.catalogue import STATUS_NOTE
from symfrp.errors import listed
from symfrp.export import write_csv
from symfrp.export.tables import table_to_latex, tables_to_excel
from symfrp.files import write_atomically
from symfrp.workflows import compare_tables as tables
from symfrp.workflows.compare import RANDOM, Comparison
from symfrp.workflows.derive_files import as_json, describe_tests, records
from symfrp.workflows.scoring import MAY_FLATTER

FILES = ("comparison.csv", "comparison.xlsx", "comparison.tex", "metrics.csv", "predictions.csv", "summary.json")


def notes(result: Comparison) -> list[str]:
    """What a reader of the ranking must know."""
    resampled = "studies" if result.tests.group else "tests"
    lines = [
        f"On {result.tests.tally()}.",
        f"The gap to the best model is a 95% interval from resampling {resampled}; a tie includes zero.",
    ]
    if not result.tests.group:
        lines.append(MAY_FLATTER)
    elif RANDOM in result.splits:
        lines.append("A random split puts one study on both sides, so it flatters flexible models.")
    if result.clauses.bound:
        lines.append("Formulas have every safety factor at 1. Their bias is estimated inside each training fold.")
        lines.append(STATUS_NOTE)
    if result.clauses.procedures:
        lines.append("An equation that was fitted to these tests is derived again in each fold, as the models are.")
    for part in result.clauses.distinct_parts():
        names = [name for name, own in result.clauses.parts.items() if own.reason == part.reason]
        lines.append(f"Ranked apart, on {part.reason}: {listed(names)}.")
    return lines


def write_comparison(result: Comparison, draft: Path) -> None:
    """Every file but the report."""
    partial = tables.partial_rankings(result)
    ranking, metrics, predictions = tables.ranking(result), tables.all_metrics(result), tables.predictions(result)
    not_run = [f"Not run: {name}. {why}" for name, why in result.not_run.items()]
    sheets = {
        "Ranking": ranking,
        "On fewer tests": pd.concat([pd.DataFrame(), *(each.assign(on=rows) for rows, each in partial.items())]),
        "Metrics": metrics,
        "In scope": tables.in_scope(result),
        "By part": tables.by_part(result),
        "Ratio histogram": tables.histograms(result),
        "Formulas": tables.clause_list(result),
        "Predictions": predictions,
        "Notes": pd.DataFrame({"note": [*notes(result), *not_run]}),
    }
    summary = {
        "symfrp": __version__,
        "seed": result.seed,
        "scored": result.headline,
        "ranking": records(ranking),
        "rankings_on_fewer_tests": {rows: records(each) for rows, each in partial.items()},
        "notes": notes(result),
        "not_run": result.not_run,
        "formulas": {name: each.sources for name, each in result.clauses.bound.items()},
        "formulas_lacking": result.clauses.lacking,
        "data": describe_tests(result.tests, result.folds),
    }
    printed = ranking.drop(columns=["gap", "R2", "share unsafe"])
    for name, table in (("comparison", ranking), ("metrics", metrics), ("predictions", predictions)):
        write_csv(table, draft / f"{name}.csv")
    tables_to_excel(sheets, draft / "comparison.xlsx")
    title = f"Models of {result.tests.target.name}"
    write_atomically(draft / "comparison.tex", table_to_latex(printed, title, [*notes(result), *not_run]))
    write_atomically(draft / "summary.json", as_json(summary))
