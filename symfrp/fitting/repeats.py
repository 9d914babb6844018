"""Finding one test that a database lists twice, under different studies and perhaps with different rounding."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from symfrp.fitting.sample import same_rows

_CONVERTED = 0.005
"""Values this close always agree, as a value does after a change of units."""
_ROUNDED = 0.05
"""Values this close agree if the coarser is a rounding of the finer."""
_IDENTICAL = 1e-12
_NEIGHBOURS = 16


def find_repeats(inputs: pd.DataFrame, target: np.ndarray, studies: np.ndarray, exact: bool) -> list[tuple[int, int]]:
    """Return pairs of row positions, from different studies, that agree in every input and in the result."""
    tests = inputs.assign(result=target)
    numbers = tests.select_dtypes("number").to_numpy()
    kinds = same_rows(tests.select_dtypes(exclude="number").assign(any_kind=0))
    # Replicates within a study would crowd its repeats out of the nearest neighbours.
    rows = np.unique(same_rows(tests.assign(study=studies)), return_index=True)[1]
    floors = np.maximum(np.abs(numbers).max(axis=0) * 1e-6, 1e-300)
    # arcsinh acts as a logarithm that also takes zero and negatives, so a distance is a relative difference.
    points = np.column_stack([np.arcsinh(numbers / floors), kinds])[rows]
    reach = _IDENTICAL if exact else _ROUNDED
    _, near = KDTree(points).query(points, _NEIGHBOURS, p=np.inf, distance_upper_bound=reach)
    own, place = np.nonzero(near < len(rows))
    pairs = rows[np.column_stack([own, near[own, place]])]
    first, second = np.unique(np.sort(pairs), axis=0).T
    apart = studies[first] != studies[second]
    first, second = first[apart], second[apart]
    same = _agree(numbers[first], numbers[second]).all(axis=1)
    return list(zip(first[same].tolist(), second[same].tolist(), strict=True))


def _agree(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    rounding = np.maximum(_last_place(first), _last_place(second)) / 2
    return np.abs(first - second) <= np.maximum(rounding * (1 + 1e-9), _CONVERTED * np.abs(first))


def _last_place(values: np.ndarray) -> np.ndarray:
    """Return the unit of each value's last decimal place: 1 for 44, 0.1 for 44.6, and so on."""
    places = np.zeros(values.shape)
    for decimals in range(6, -1, -1):
        places[np.round(values, decimals) == values] = 10.0**-decimals
    return places
