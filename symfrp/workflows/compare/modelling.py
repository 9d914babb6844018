"""The parts of a paper's modelling section: its methods, its tables and its figures."""

from collections.abc import Mapping

import pandas as pd

from symfrp.report.document import Block, Pictures, Section, Table, Text, paragraphs
from symfrp.workflows.compare.identical import shown_name
from symfrp.workflows.compare.methods import method_name, methods
from symfrp.workflows.compare.modelling_figures import Drawing, part_words, split_words, statistics_of
from symfrp.workflows.compare.result import Comparison
from symfrp.workflows.compare.training import PARTS, TEST, TRAINING
from symfrp.workflows.scoring.scores import metric_name

_MOST_ROWS_BY_PART = 60
_SMALL_SCATTER = 0.5
"""The standard deviation of results below which three decimals would show too few significant figures of an error."""
_ERRORS = {
    "MAPE (%)": "MAPE (%)",
    "mean relative error (%)": "Mean (%)",
    "least relative error (%)": "Least (%)",
    "greatest relative error (%)": "Greatest (%)",
    "within 10% (%)": "Within 10% (%)",
    "within 20% (%)": "Within 20% (%)",
}


def methods_sections(result: Comparison) -> list[Section]:
    """Return the methods, the statistics of the tests, and the models' settings."""
    blocks = [*paragraphs(methods(result)), _columns(result), _given(result), _chosen(result)]
    return [Section("Methods", blocks, is_detail=True)]


def results_sections(result: Comparison, drawings: Mapping[str, Drawing]) -> list[Section]:
    """Return the training and testing statistics, and the errors, with their figures."""

    def pictures(*names: str) -> Pictures:
        return Pictures({name: drawings[name].caption for name in names if name in drawings})

    statistics = [_side_by_side(result, split) for split in result.splits]
    statistics += [_side_by_side(result, result.headline, 2)] if len(result.rankings) > 1 else []
    figures = pictures("score-bars", *(f"parities-{part}" for part in PARTS), "sweeps")
    errors = [*_errors(result), pictures("specimens", "relative-errors"), *_by_part(result)]
    return [
        Section("Training and testing", [*statistics, figures], is_detail=True),
        Section("Errors on the held-out tests", errors, is_detail=True),
    ]


def _named(result: Comparison, labels: pd.Series | pd.Index) -> list[str]:
    return [shown_name(label, result.identical) for label in labels]


def _number_format(result: Comparison) -> str | None:
    return "#.3g" if result.tests.target.std() < _SMALL_SCATTER else None


def _columns(result: Comparison) -> Table:
    tests = result.tests
    columns = [*(column for _, column in tests.unfilled.select_dtypes("number").items()), tests.target]
    rows = [
        (str(each.name), each.count(), each.min(), each.mean(), each.median(), each.max(), each.std())
        for each in columns
    ]
    heads = ["Column", "Tests", "Least", "Mean", "Median", "Greatest", "Standard deviation"]
    return Table(pd.DataFrame(rows, columns=heads), ".4g", caption="The numeric inputs and the result.")


def _given(result: Comparison) -> Table:
    given = result.model_settings[result.model_settings["given"] != ""]
    texts = (given["setting"] + " = " + given["given"]).groupby(given["model"]).agg("; ".join)
    rows = [
        (label, method_name(model).removeprefix("a ").removeprefix("an "), texts.get(label, "defaults"))
        for label, model in result.models.items()
        if label not in result.not_run
    ]
    caption = (
        "The models, and the settings that were fixed before fitting. Any other setting was tuned, or has its default."
    )
    return Table(pd.DataFrame(rows, columns=["Model", "Method", "Fixed settings"]), caption=caption)


def _chosen(result: Comparison) -> Table:
    rows = result.model_settings[result.model_settings["given"] == ""]
    is_one_fit = result.splits[result.headline].is_hold_out
    table = pd.DataFrame({
        "Model": _named(result, rows["model"]),
        "Setting": rows["setting"],
        "Values tried": rows["tried"],
        "Chosen" if is_one_fit else "Chosen, fold by fold": rows[f"chosen, {result.headline}"],
    })  # fmt: skip
    table = table if (rows["tried"] != "").any() else table.drop(columns="Values tried")
    caption = f"What each fit chose from its own training tests ({split_words(result.headline)})."
    return Table(table, caption=caption)


def _side_by_side(result: Comparison, split: str, ranking: int = 1) -> Table:
    rows = statistics_of(result, split, ranking)
    labels = rows["model"].drop_duplicates()
    by_part = {part: rows[rows["part"] == part].set_index("model") for part in PARTS if (rows["part"] == part).any()}
    columns = {
        f"{head}, {part_words(part)}": own[measure].reindex(labels).to_numpy()
        for measure, head in (("R2", "R²"), ("RMSE", "RMSE"), ("MAE", "MAE"))
        for part, own in by_part.items()
    }
    counts = ", ".join(f"{part_words(part)} {own['tests'].iloc[0]}" for part, own in by_part.items())
    is_hold_out = result.splits[split].is_hold_out
    on, scope = result.rankings[ranking - 1].on, result.rankings[ranking - 1].scope
    caption = f"Training beside testing ({split_words(split)})"
    if not is_hold_out:
        caption += f", on {on}."
    else:
        caption += f". Numbers of tests: {counts}."
        caption += "" if scope.all() else f" All are in the same scope as {on}."
    if TRAINING in by_part and len(by_part[TRAINING]) < len(labels):
        caption += " A formula or equation that was not fitted in this run has no training statistics."
    return Table(pd.DataFrame({"Model": _named(result, labels), **columns}), _number_format(result), caption=caption)


def _errors(result: Comparison) -> list[Block]:
    rows = statistics_of(result, result.headline)
    rows = rows[rows["part"] == TEST]
    if not (result.tests.target > 0).all():
        return [Text("Relative errors are left out, because some results are not positive.")]
    shares = {head: rows[name] for name, head in _ERRORS.items()}
    caption = (
        f"Relative errors, 100 (prediction - test) / test, on {result.rankings[0].on} ({split_words(result.headline)}). "
        "MAPE is their mean size. The last two columns are shares of the tests."
    )
    return [Table(pd.DataFrame({"Model": _named(result, rows["model"]), **shares}), ".1f", caption=caption)]


def _by_part(result: Comparison) -> list[Block]:
    rows = result.part_metrics
    if rows.empty:
        return []
    if len(rows) > _MOST_ROWS_BY_PART:
        return [Text('The statistics for each category or range are in comparison.xlsx, in the sheet "By part".')]
    measures = {"R2": "R²", "RMSE": "RMSE", "MAE": "MAE"}
    measures |= {"mean ratio": "Mean ratio", "CoV": "CoV"} if metric_name(result.tests) != "RMSE" else {}
    table = pd.DataFrame({
        "Part": rows["column"] + ": " + rows["part"],
        "Model": _named(result, rows["model"]),
        "Tests": rows["tests"].astype(int),
        **{head: rows[name] for name, head in measures.items()},
    })  # fmt: skip
    caption = f"Held-out statistics for each category or range ({split_words(result.headline)})."
    return [Table(table, _number_format(result), caption=caption)]
