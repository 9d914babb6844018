"""Fitting many small problems at once gives what SciPy gives for each. The data are simulated."""

import numpy as np
from scipy import optimize

from symfrp.durability.many_fits import fit_many


def test_each_fit_agrees_with_scipy_also_at_a_bound():
    rng, days = np.random.default_rng(0), np.linspace(1, 200, 15)
    results = 3 + 97 * np.exp(-days / 90) + rng.normal(0, 5, (40, len(days)))
    start, low, high = np.array([10.0, 60]), np.array([0.0, 1]), np.array([100.0, 1000])

    def misses(solutions, fits):
        plateau, tau = solutions.T[..., None]
        return results[fits] - plateau - (100 - plateau) * np.exp(-days / tau)

    found = fit_many(misses, np.tile(start, (40, 1)), low, high, start)
    expected = [optimize.least_squares(misses, start, bounds=(low, high), args=(fit,)).x for fit in range(40)]
    assert 0 < (found[:, 0] == 0).sum() < 40
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=0.01)
