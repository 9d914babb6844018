"""The data and the caption of each figure in the modelling section."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from symfrp.report import modelling_figures as plots
from symfrp.report.style import COLOURS
from symfrp.workflows.compare.identical import shown_name
from symfrp.workflows.compare.result import Comparison
from symfrp.workflows.compare.training import PARTS, TEST, TRAINING, VALIDATION, Pairs, pairs_of, relative_errors
from symfrp.workflows.comparison.sections import distinct_labels
from symfrp.workflows.comparison.trials import RANDOM

FIGURES = (*(f"parities-{part}" for part in PARTS), "specimens", "relative-errors", "score-bars", "sweeps")
_MOST_PARITIES, _MOST_IN_DETAIL, _MOST_BARS, _MOST_SWEEPS = 12, 6, 18, 4
_COLOURS = {TRAINING: COLOURS[0], TEST: COLOURS[1], VALIDATION: COLOURS[2]}


class Drawing(NamedTuple):
    """A figure that is not drawn yet."""

    draw: Callable[[], Any]
    caption: str


def split_words(split: str) -> str:
    """Name a split for a caption or a legend. A random one is always called optimistic."""
    return f"{split}, optimistic" if split == RANDOM else split


def part_words(part: str) -> str:
    """Name a part of a split for a heading, where "test" would be read as a specimen."""
    return "testing" if part == TEST else part


def statistics_of(result: Comparison, split: str, ranking: int = 1) -> pd.DataFrame:
    """Select one ranking's statistics under one split."""
    table = result.training_and_testing
    return table[(table["ranking"] == ranking) & (table["split"] == split)]


def best_labels(result: Comparison, labels: list[str], most: int) -> list[str]:
    """Return the first `most` of these rivals, and also the given equation wherever it is ranked."""
    return labels[:most] + [label for label in labels[most:] if result.rivals[label].sort == "subject"]


def modelling_drawings(result: Comparison) -> dict[str, Drawing]:
    """Prepare each figure for which there are data.

    The figures show the first ranking, and a formula only as written.
    """
    return {**_parities(result), **_in_detail(result), "score-bars": _bars(result), **_sweeps(result)}


def _best(result: Comparison, most: int) -> tuple[list[str], str]:
    """Return the rivals to draw, and a sentence for the caption if some are left out."""
    labels = distinct_labels(result, result.rankings[0])
    drawn = best_labels(result, labels, most)
    also = ", and the given equation" * (len(drawn) > most)
    return drawn, f" Only the best {most} are included{also}." * (len(drawn) < len(labels))


def _pairs(result: Comparison, part: str, labels: list[str]) -> dict[str, Pairs]:
    found = {label: pairs_of(result, result.headline, part, label, result.rankings[0].scope) for label in labels}
    return {label: each for label, each in found.items() if each is not None}


def _title(result: Comparison, part: str) -> str:
    return f"{part_words(part).capitalize()} ({split_words(result.headline)})"


def _parities(result: Comparison) -> dict[str, Drawing]:
    labels, left_out = _best(result, _MOST_PARITIES)
    by_part = {part: pairs for part in PARTS if (pairs := _pairs(result, part, labels))}
    limits = plots.parity_limits(
        result.tests.target.to_numpy()[result.rankings[0].scope],
        [each.predicted for pairs in by_part.values() for each in pairs.values()],
    )
    lines = statistics_of(result, result.headline).set_index(["part", "model"])[["R2", "slope", "intercept"]]
    repeats = len(result.splits[result.headline].trainings) - 1
    about = {
        TRAINING: "Predictions for the training tests",
        VALIDATION: "Predictions for the validation part",
        TEST: "Predictions for the held-out tests",
    }
    drawings = {}
    for part, pairs in by_part.items():
        parities = {
            shown_name(label, result.identical): plots.Parity(each.measured, each.predicted, *lines.loc[(part, label)])
            for label, each in pairs.items()
        }
        name, title = str(result.tests.target.name), _title(result, part)
        caption = (
            f"{about[part]} ({split_words(result.headline)}). The solid line is fitted by least squares, and the "
            "dashed line is equality. R² measures the errors from the dashed line."
            + f" Each test is in {repeats} training sets, and has a point for each."
            * (part == TRAINING and repeats > 1)
            + left_out
        )
        draw = partial(plots.plot_fitted_parities, parities, name, title, limits, _COLOURS[part])
        drawings[f"parities-{part}"] = Drawing(draw, caption)
    return drawings


def _in_detail(result: Comparison) -> dict[str, Drawing]:
    labels, left_out = _best(result, _MOST_IN_DETAIL)
    pairs = {shown_name(label, result.identical): each for label, each in _pairs(result, TEST, labels).items()}
    measured, words = next(iter(pairs.values())).measured, split_words(result.headline)
    names = str(result.tests.target.name), _title(result, TEST)
    drawings = {
        "specimens": Drawing(
            partial(plots.plot_specimens, measured, {name: each.predicted for name, each in pairs.items()}, *names),
            f"Each held-out test and its prediction ({words}).{left_out}",
        )
    }
    if (result.tests.target > 0).all():
        errors = {name: relative_errors(each) for name, each in pairs.items()}
        drawings["relative-errors"] = Drawing(
            partial(plots.plot_relative_errors, measured, errors, *names),
            f"Relative errors of the held-out predictions ({words}): 100 (prediction - test) / test. "
            f"The dashed lines are at 20% either way.{left_out}",
        )
    return drawings


def _bars(result: Comparison) -> Drawing:
    labels, left_out = _best(result, _MOST_BARS)
    series = {}
    for split, part in dict.fromkeys([(result.headline, TRAINING), (result.headline, TEST), (RANDOM, TEST)]):
        rows = statistics_of(result, split).set_index("model")
        rows = rows[rows["part"] == part]
        if rows.index.isin(labels).any():
            series[f"{part_words(part)} ({split_words(split)})"] = rows
    r2, rmse = (
        pd.DataFrame({name: rows[measure] for name, rows in series.items()})
        .reindex(labels)
        .rename(index=lambda label: shown_name(label, result.identical))
        for measure in ("R2", "RMSE")
    )
    caption = f"R² and RMSE of each model, in the order of the ranking. Any hatched bar is cut short.{left_out}"
    return Drawing(partial(plots.plot_score_bars, r2, rmse, str(result.tests.target.name)), caption)


def _sweeps(result: Comparison) -> dict[str, Drawing]:
    shown_as = {label: first for first, others in result.identical.items() for label in others}
    wide = statistics_of(result, result.headline).pivot(index="model", columns="part", values=["R2", "RMSE", "MAE"])
    parts = [part for part in (TRAINING, TEST, VALIDATION) if ("R2", part) in wide]
    wide = wide[[(measure, part) for measure in ("R2", "RMSE", "MAE") for part in parts]].rename(
        columns=part_words, level=1
    )
    tables = {
        name: wide.reindex([shown_as.get(label, label) for label in values]).set_axis(list(values.values()))
        for name, values in result.sweeps.items()
        if any(label in result.rivals or label in shown_as for label in values)
    }
    if not tables:
        return {}
    words = split_words(result.headline)
    caption = (
        f"The statistics against each swept setting ({words}). A value that is picked from this figure is picked on the "
        "tests that score it, so its score is optimistic."
        + f" These are the first {_MOST_SWEEPS} of {len(tables)} sweeps."
        * (len(tables) > _MOST_SWEEPS)
    )
    first = dict(list(tables.items())[:_MOST_SWEEPS])
    return {
        "sweeps": Drawing(partial(plots.plot_sweeps, first, str(result.tests.target.name), f"Split: {words}"), caption)
    }
