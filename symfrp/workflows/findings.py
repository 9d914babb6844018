"""A derivation or a comparison, gathered for its report."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from symfrp.assess import OutOfFold, cross_predict
from symfrp.baselines import Baseline
from symfrp.catalogue import STATUS_NOTE
from symfrp.columns import unit_of
from symfrp.data import TestData
from symfrp.equation import Quantity
from symfrp.equation.origin import SafeSide
from symfrp.equation.safe_side import plain_safe_side
from symfrp.fitting.estimator import EquationRegressor
from symfrp.workflows import compare_tables
from symfrp.workflows.clauses import Clauses
from symfrp.workflows.compare import Comparison
from symfrp.workflows.conditions import with_conditions
from symfrp.workflows.derive import OURS, Derivation
from symfrp.workflows.reporting import Findings
from symfrp.workflows.scoring import MAY_FLATTER, margin_of, metric_name, score

_MOST_FOR_BASELINES = 2_000
_NOT_IN_REPORT = ["gap", "R2", "share unsafe"]


def from_derivation(result: Derivation, clauses: Clauses, command: str, n_jobs: int = 1) -> Findings:
    """Adds the clauses that fit the table and two quick baselines, on the same folds."""
    tests, rivals = result.tests, {}
    if len(tests.target) <= _MOST_FOR_BASELINES:
        extra_trees = Baseline("extra-trees", {"max_features": [1.0], "min_samples_leaf": [3]})
        rivals = {
            "support-vector regression": (Baseline("svr"), tests.unfilled),
            "extra trees": (extra_trees, tests.unfilled),
        }
    held_out = dict(result.held_out)
    for name, (model, inputs) in {**rivals, **clauses.entrants(tests)}.items():
        held_out[name] = cross_predict(
            model, inputs, tests.target, result.folds.numbers, tests.studies, imputer=tests.imputer, n_jobs=n_jobs
        )
    notes = [
        "Lower is better. The whole procedure is repeated in each fold; symfrp compare tells a tie from a real gap."
    ]
    if (tests.target > 0).all():
        notes.append("The bias is the geometric mean of test / prediction; under 1, the model is too high.")
    if not tests.group:
        notes.append(MAY_FLATTER)
    if clauses.bound:
        notes.append(STATUS_NOTE)
    return Findings(
        tests=tests,
        scores=_scores(tests, held_out, clauses, np.ones(len(tests.target), dtype=bool)),
        partial_scores={part.reason: _scores(tests, held_out, clauses, part.rows) for part in clauses.distinct_parts()},
        notes=notes,
        model=OURS,
        held_out=result.held_out[OURS].predicted,
        equation=result.equation,
        front=result.front,
        calibration=result.calibration,
        clauses=clauses,
        command=command,
    )


def _scores(tests: TestData, held_out: dict[str, OutOfFold], clauses: Clauses, rows: np.ndarray) -> pd.DataFrame:
    scores = {name: score(tests, each, rows) for name, each in held_out.items() if clauses.scored_on(name, rows)}
    metric = metric_name(tests)
    table = pd.DataFrame({
        "model": list(scores),
        metric: np.array([each.headline for each in scores.values()], dtype=float),
        "bias": np.array([each.bias for each in scores.values()], dtype=float),
        "status": [clauses.status_of(name) or None for name in scores],
    })  # fmt: skip
    return table.dropna(axis=1, how="all").fillna({"status": ""}).sort_values(metric, kind="stable")


def from_comparison(result: Comparison, notes: list[str], command: str, safe_side: SafeSide | None = None) -> Findings:
    """The page is about the best model that is an equation, fitted to all the tests; or failing one, the best model."""
    tests, ranking = result.tests, compare_tables.ranking(result)
    header = str(tests.target.name)
    safe_side = safe_side or plain_safe_side(Quantity(symbol="y", header=header, unit=unit_of(tests.target, header)))
    equations = [name for name in ranking["model"] if isinstance(result.models.get(name), EquationRegressor)]
    name, equation, front = (equations or list(ranking["model"]))[0], None, None
    if equations:
        fitted = clone(result.models[name]).fit(tests.inputs, tests.target, groups=tests.studies)
        equation, front = (
            with_conditions(replace(fitted.equation_, safe_side=safe_side), tests),
            getattr(fitted, "front_", None),
        )
        notes = [f"The equation above is {name}, the best of the equations here, fitted to all the tests.", *notes]
    held_out = result.held_out(result.headline)[name]
    partial = compare_tables.partial_rankings(result)
    return Findings(
        tests=tests,
        scores=ranking.drop(columns=_NOT_IN_REPORT),
        partial_scores={rows: each.drop(columns=_NOT_IN_REPORT) for rows, each in partial.items()},
        notes=notes,
        model=name,
        held_out=held_out,
        equation=equation,
        front=front,
        calibration=margin_of(tests, equation, held_out, safe_side),
        clauses=result.clauses,
        command=command,
    )
