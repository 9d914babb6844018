"""A finished comparison on the terminal."""

import pandas as pd

from symfrp.cli.terminal import heading, say, say_table
from symfrp.export.tables import cell_text
from symfrp.workflows import compare_tables as tables
from symfrp.workflows.compare import Comparison
from symfrp.workflows.compare_files import notes
from symfrp.workflows.scoring import metric_name

_NEAR_MISSES = 5


def show_comparison(result: Comparison) -> None:
    ranking, metric = tables.ranking(result), metric_name(result.tests)
    _show_clauses(result)
    heading(f"{metric[0].upper()}{metric[1:]} of {result.tests.target.name}, best first")
    _show_ranking(result, ranking, metric)
    for rows, partial in tables.partial_rankings(result).items():
        heading(f"On {rows}")
        _show_ranking(result, partial, metric)
    for note in notes(result):
        say(note)
    for name, why in result.not_run.items():
        say(f"Not run: {name}. {why}", "yellow")
    _show_scopes(result, metric, ranking)


def _show_ranking(result: Comparison, ranking: pd.DataFrame, metric: str) -> None:
    say_table(
        ["Model", *(name.capitalize() for name in result.splits), "Gap to best", "", "Mean ratio", "Status"],
        [
            (
                row["model"],
                *(cell_text(row[f"{metric}, {name}"]) for name in result.splits),
                "" if row["verdict"] == "best" else f"{cell_text(row['gap from'])} to {cell_text(row['gap to'])}",
                row["verdict"],
                cell_text(row["mean ratio"]),
                row["status"],
            )
            for row in ranking.to_dict("records")
        ],
        right=range(1, 2 + len(result.splits)),
    )
    for row in ranking[ranking["invalid"] > 0].to_dict("records"):
        say(f"{row['model']}: {row['invalid']} invalid predictions.", "yellow")


def _show_clauses(result: Comparison) -> None:
    bound, lacking = result.clauses.bound, result.clauses.lacking
    heading(f"{len(bound)} formulas fit this table")
    for name, binding in bound.items():
        say(f"  {name}: {'; '.join(binding.sources)}")
    if lacking:
        say(f"{len(lacking)} do not; comparison.xlsx lists what each lacks. The nearest:")
        for name, why in result.clauses.left_out().head(_NEAR_MISSES).itertuples(index=False):
            say(f"  {name}: {why}")


def _show_scopes(result: Comparison, metric: str, ranking: pd.DataFrame) -> None:
    """One column for each distinct scope that leaves some tests out."""
    distinct = {rows.tobytes(): name for name, rows in reversed(result.in_scope.items()) if 0 < rows.sum() < len(rows)}
    scored = tables.in_scope(result)
    if scopes := [name for name in distinct.values() if len(scored) and name in set(scored["scope"])]:
        errors = scored.pivot(index="model", columns="scope", values=metric)
        counts = scored.groupby("scope")["tests"].first()
        heading(f"Inside each formula's scope, {result.headline}")
        heads = [f"{counts[name]:.0f} tests, as for {name}" for name in scopes]
        rows = [(model, *(cell_text(errors.loc[model, name]) for name in scopes)) for model in ranking["model"]]
        say_table(["Model", *heads], rows, right=range(1, len(heads) + 1))
