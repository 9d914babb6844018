"""The compiled form of `StudyEffects.whiten`. Studies are small, so one pass over a study handles four directions."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from symfrp.fitting.effects import StudyEffects
from symfrp.gep.kernels.compiling import reordered

_BUNDLE_SIZE = 4


class Whitener(NamedTuple):
    """The study effects, laid out for `whiten`."""

    row_scales: np.ndarray
    spans: np.ndarray
    """For each bundle of directions: its first row, its number of rows, and where it starts in `basis`."""
    basis: np.ndarray
    """The directions, each multiplied by the square root of its shrinkage. Zeros pad a study's last bundle."""


def make_whitener(effects: StudyEffects, derivatives: np.ndarray) -> Whitener:
    """Lay out the study effects for `whiten`.

    The rows must be sorted by study. `derivatives` convert a column to the scale of the loss.
    """
    directions = effects.directions.sorted_indices()
    starts, lengths = directions.indptr[:-1], np.diff(directions.indptr)
    units = np.split(directions.data * np.repeat(np.sqrt(effects.pulls), lengths), starts[1:])
    places = zip(directions.indices[starts].tolist(), lengths.tolist(), units, strict=False)
    spans, used = [], 0
    basis = [np.zeros(0)]
    for (first, length), study in groupby(places, key=lambda place: place[:2]):
        own = [unit for *_, unit in study]
        basis += [*own, np.zeros(-len(own) % _BUNDLE_SIZE * length)]
        for _ in range(0, len(own), _BUNDLE_SIZE):
            spans.append((first, length, used))
            used += _BUNDLE_SIZE * length
    row_scales = derivatives * np.sqrt(effects.weights)
    return Whitener(row_scales, np.array(spans, np.uint64).reshape(-1, 3), np.concatenate(basis))


@reordered
def whiten(whitener: Whitener, column: np.ndarray, out: np.ndarray) -> None:
    """Write the column to `out` with the study effects taken out. Values after the tests are only copied."""
    scales, spans, basis = whitener
    for row in range(len(scales)):
        out[row] = scales[row] * column[row]
    for row in range(len(scales), len(out)):
        out[row] = column[row]
    for bundle in range(len(spans)):
        first, length, a = spans[bundle, 0], spans[bundle, 1], spans[bundle, 2]  # unsigned, so the loops vectorise
        b, c, d = a + length, a + length + length, a + length + length + length
        along_a = along_b = along_c = along_d = 0.0
        for i in range(length):
            along_a += basis[a + i] * out[first + i]
            along_b += basis[b + i] * out[first + i]
            along_c += basis[c + i] * out[first + i]
            along_d += basis[d + i] * out[first + i]
        for i in range(length):
            out[first + i] -= (
                along_a * basis[a + i] + along_b * basis[b + i] + along_c * basis[c + i] + along_d * basis[d + i]
            )
