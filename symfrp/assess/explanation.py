"""What drives a prediction, for any function from a table to numbers. A category always counts as one input."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd

from symfrp.assess.shapley import shapley_interactions
from symfrp.columns import is_category
from symfrp.errors import InputError
from symfrp.fitting.scores import log_error, rmse
from symfrp.random_state import seeded_global_generators

Predict = Callable[[pd.DataFrame], np.ndarray]

MOST_COMBINATIONS, MOST_EXACT_INPUTS = 12, 10
_POINTS, _SHUFFLES, _BACKGROUND, _EXPLAINED = 60, 10, 40, 150


class _Codes:
    """A table as a matrix, with each category as one column of level numbers."""

    def __init__(self, inputs: pd.DataFrame) -> None:
        self.headers = list(inputs.columns)
        factors = {h: pd.factorize(c.astype(object), sort=False) for h, c in inputs.items() if is_category(c)}
        self.levels = {header: np.asarray(levels, dtype=object) for header, (_, levels) in factors.items()}
        self.matrix = np.column_stack([factors[h][0] if h in factors else inputs[h] for h in self.headers]).astype(
            float
        )

    def table(self, matrix: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame(matrix, columns=self.headers)
        for header, levels in self.levels.items():
            table[header] = pd.Categorical.from_codes(np.minimum(table[header].astype(int), len(levels) - 1), levels)
        return table


def typical_test(inputs: pd.DataFrame) -> dict[str, Any]:
    """Return a test with each number at its mean, and each category at its commonest level."""
    return {
        header: column.mode()[0] if is_category(column) else float(column.mean()) for header, column in inputs.items()
    }


def sweep(inputs: pd.DataFrame, header: str, **held: Any) -> pd.DataFrame:
    """Return rows that vary one input across its range, with the others at their means or commonest levels."""
    return pd.DataFrame({**typical_test(inputs), **held, header: _across_range(inputs[header])})


def _across_range(column: pd.Series) -> np.ndarray:
    return np.linspace(column.min(), column.max(), _POINTS)


def parametric_curves(predict: Predict, inputs: pd.DataFrame) -> pd.DataFrame:
    """Return a curve in each numeric input for each combination of categories, up to the MOST_COMBINATIONS commonest."""
    categories = [header for header, column in inputs.items() if is_category(column) and column.nunique() > 1]
    tested = inputs[categories].astype(object).value_counts().index if categories else [()]
    numeric = [header for header, column in inputs.items() if not is_category(column) and column.nunique() > 1]
    typical, sweeps, curves = typical_test(inputs), [], []
    for header, levels in product(numeric, list(islice(tested, MOST_COMBINATIONS))):
        along = _across_range(inputs[header])
        sweeps.append(pd.DataFrame({**typical, **dict(zip(categories, levels, strict=True)), header: along}))
        curves.append(pd.DataFrame({"input": header, "curve": ", ".join(map(str, levels)), "value": along}))
    if not curves:
        return pd.DataFrame(columns=["input", "curve", "value", "predicted"])
    return pd.concat(curves, ignore_index=True).assign(predicted=predict(pd.concat(sweeps, ignore_index=True)))


def sobol_indices(
    predict: Predict, inputs: pd.DataFrame, samples: int = 2048, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the first-order and total Sobol indices, and the second-order ones.

    The inputs are taken as independent and uniform over their ranges.
    """
    from SALib.analyze import sobol as analysis
    from SALib.sample import sobol as sampling

    codes, count = _Codes(inputs), inputs.shape[1]
    low, high = (
        codes.matrix.min(axis=0),
        codes.matrix.max(axis=0) + [header in codes.levels for header in codes.headers],
    )
    problem = {"num_vars": count, "names": [f"x{i}" for i in range(count)], "bounds": [[0, 1]] * count}
    with seeded_global_generators(np.random.default_rng(seed)):
        values = predict(codes.table(low + sampling.sample(problem, samples, seed=seed + 1) * (high - low)))
        if not np.isfinite(values).all() or not np.ptp(values):
            raise InputError(
                "Sobol indices need a prediction that varies, and is defined over the whole range of the tests."
            )
        found = analysis.analyze(problem, values, num_resamples=50, seed=seed + 1)
    table = pd.DataFrame({"Sobol first": found["S1"], "Sobol total": found["ST"]}, index=codes.headers)
    return table, pd.DataFrame(found["S2"], index=codes.headers, columns=codes.headers)


@dataclass(frozen=True)
class Shap:
    """SHAP values: each input's share in moving a row's prediction away from the base value."""

    rows: pd.DataFrame
    base: float
    values: np.ndarray
    """The values, as (row, input). With `base`, a row's values add up to its prediction."""
    interactions: np.ndarray | None
    """The interactions, as (row, input, input), for up to MOST_EXACT_INPUTS inputs."""


def shap_values(predict: Predict, inputs: pd.DataFrame, first: int = 0, seed: int = 0) -> Shap:
    """Return SHAP values for the row at position `first` and a sample of the others, against a sample of the tests."""
    codes, rng = _Codes(inputs), np.random.default_rng(seed)
    others = np.delete(np.arange(len(inputs)), first)
    rows, background = (
        np.append(first, rng.permutation(others)[: _EXPLAINED - 1]),
        rng.permutation(len(inputs))[:_BACKGROUND],
    )

    def model(points: np.ndarray) -> np.ndarray:
        return np.asarray(predict(codes.table(points)), dtype=float)

    explained, reference = codes.matrix[rows], codes.matrix[background]
    base = float(model(reference).mean())
    if inputs.shape[1] > MOST_EXACT_INPUTS:
        return Shap(inputs.iloc[rows], base, _sampled_shap(model, explained, reference, rng), None)
    pairs = shapley_interactions(model, explained, reference)
    return Shap(inputs.iloc[rows], base, pairs.sum(axis=2), pairs if inputs.shape[1] > 1 else None)


def _sampled_shap(
    model: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, background: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    import shap

    # The explainer gets row numbers, not values: its shares are wrong when an input looks the same in every row.
    cells = np.vstack([rows, background])
    explained, reference = np.split(np.indices(cells.shape, dtype=float)[0], [len(rows)])
    masker = shap.maskers.Independent(reference, max_samples=_BACKGROUND)

    def by_row_numbers(numbers: np.ndarray) -> np.ndarray:
        return model(np.take_along_axis(cells, numbers.astype(int), axis=0))

    with seeded_global_generators(rng):
        return shap.PermutationExplainer(by_row_numbers, masker)(explained, max_evals=600, silent=True).values


def permutation_importance(predict: Predict, inputs: pd.DataFrame, target: Any, seed: int = 0) -> pd.Series:
    """Return how much the error on these tests rises when an input is shuffled."""
    error, rng = log_error if (np.asarray(target) > 0).all() else rmse, np.random.default_rng(seed)

    def shuffled(header: str) -> float:
        return error(target, predict(inputs.assign(**{header: inputs[header].array[rng.permutation(len(inputs))]})))

    rises = {header: np.mean([shuffled(header) for _ in range(_SHUFFLES)]) for header in inputs.columns}
    return pd.Series(rises) - error(target, predict(inputs))


def forest_importance(inputs: pd.DataFrame, target: Any, seed: int = 0) -> pd.Series:
    """Return each input's share of the fall in impurity in a random forest.

    This describes the tests, not the model being explained.
    """
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(200, max_samples=min(len(inputs), 5000), random_state=seed)
    return pd.Series(forest.fit(_Codes(inputs).matrix, target).feature_importances_, index=inputs.columns)


def cosine_amplitude(x: Any, y: Any) -> float:
    """Return the cosine amplitude of two quantities.

    It is not centred, so it is near 1 for any two positive quantities, related or not.
    """
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    return float(abs(x @ y) / (np.sqrt((x @ x) * (y @ y)) or np.nan))
