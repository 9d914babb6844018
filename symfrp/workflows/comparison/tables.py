"""A comparison as data, for its CSV, JSON and Excel files."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from symfrp.workflows.comparison.contests import contest_table
from symfrp.workflows.comparison.largest import LARGEST, Largest
from symfrp.workflows.comparison.rankings import count_studies
from symfrp.workflows.comparison.standings import Standings
from symfrp.workflows.comparison.trials import Trials
from symfrp.workflows.records.result_files import records


def prediction_columns(trials: Trials) -> dict[str, Any]:
    """Return the columns of predictions.csv, from which every score and verdict can be recomputed.

    Tests that share a `block` are resampled together. A column of any split but the first ends with that split's name.
    """
    columns: dict[str, Any] = {"row": np.array(trials.tests.rows), "block": pd.factorize(trials.folds.blocks)[0] + 1}
    for name, split in trials.splits.items():
        ending = "" if name == trials.headline else f" ({name})"
        columns[f"fold{ending}"] = split.labels
        columns |= {label + ending: predicted for label, predicted in trials.held_out(name).items()}
    columns |= {f"in scope of {each.name}": each.rows for each in trials.rivals.values() if each.sort == "clause"}
    if trials.on_largest is not None:
        columns[f"fold ({LARGEST})"] = np.where(trials.on_largest.rows, "test", "training")
        columns |= {f"{label} ({LARGEST})": each.predicted for label, each in trials.on_largest.predictions.items()}
    return columns


def standings_record(standings: Standings) -> dict[str, Any]:
    """Return the rivals, the rankings and the verdicts, for summary.json."""
    first, *narrower = standings.rankings
    rivals = {
        label: {
            "name": each.name,
            "sort": each.sort,
            "status": each.status,
            "tests_in_scope": int(each.rows.sum()),
            "bias_removed": each.is_bias_removed,
            "derived_again": each.is_derived_again,
        }
        for label, each in standings.rivals.items()
    }
    return {
        "rivals": rivals,
        "ranked_on": first.on,
        "ranking": records(first.table),
        "largest_specimens": _largest_record(standings, first.largest),
        "rankings_on_fewer_tests": {each.on: records(each.table) for each in narrower},
        "largest_specimens_on_fewer_tests": {each.on: _largest_record(standings, each.largest) for each in narrower},
        **({"clauses": records(contest_table(standings.contests))} if standings.subject else {}),
        **({"deciding_contest": records(contest_table([standings.deciding]))[0]} if standings.deciding else {}),
    }


def _largest_record(trials: Trials, largest: Largest | None) -> dict[str, Any] | None:
    if largest is None:
        return None
    scores = {name: asdict(each) for name, each in largest.scores.items()}
    return {"tests": int(largest.rows.sum()), "studies": count_studies(trials, largest.rows), "scores": scores}
