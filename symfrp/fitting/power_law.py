"""The columns in which a power law is linear, and its plain least-squares solve."""

import numpy as np

from symfrp.equation import Variable
from symfrp.fitting.sample import Sample


def is_logged(variable: Variable) -> bool:
    """Return whether an input enters by its logarithm. An input that reaches zero enters as exp(w * x) instead of x^w."""
    return variable.range[0] > 0


def numeric_column(sample: Sample, variable: Variable) -> np.ndarray:
    """Return an input's values on the scale on which a power law is linear in them."""
    values = sample.values[variable.symbol]
    return np.log(values) if is_logged(variable) else values


def power_law_columns(sample: Sample) -> np.ndarray:
    """Return one column for each numeric input, then one for each level of each category."""
    numeric = [numeric_column(sample, each) for each in sample.numeric]
    return np.column_stack([np.empty((len(sample), 0)), *numeric, *map(sample.indicators, sample.categories)])


def solve_power_law(sample: Sample) -> tuple[float, np.ndarray]:
    """Fit a power law, and return the logarithm of its constant and a weight for each column.

    Each category's weights add up to zero.
    """
    columns, target = power_law_columns(sample), np.log(sample.y)
    means, mean_target = sample.weights @ columns / len(sample), np.average(target, weights=sample.weights)
    scales = np.ones(columns.shape[1])
    scales[: len(sample.numeric)] = columns[:, : len(sample.numeric)].std(axis=0)
    scales[scales == 0] = 1.0
    root = np.sqrt(sample.weights)
    standardised = (columns - means) / scales
    solved = np.linalg.lstsq(standardised * root[:, None], (target - mean_target) * root, rcond=1e-10)[0]
    coefficients = solved / scales
    return float(mean_target - means @ coefficients), coefficients
