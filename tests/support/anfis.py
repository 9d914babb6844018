"""Simulated beams for ANFIS, and an untrained network on them."""

import numpy as np

from support.builders import simulated_beams
from symfrp.anfis.full import FullSettings
from symfrp.anfis.network import Network
from symfrp.anfis.scaling import fit_scale
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.sample import make_sample

BEAMS = simulated_beams(study_scatter=0.2)
X, STUDY = BEAMS.iloc[:, 1:-1], BEAMS["study"]
Y = (BEAMS["V (kN)"] * np.minimum(1, 750 / (450 + X["d (mm)"])) ** 2).rename("V (kN)")


def start_of(**settings):
    """An untrained network on the simulated beams, with its sets."""
    sample = make_sample(X, Y, STUDY, np.ones(len(Y)))
    target = fit_scale(sample.result, sample.y, True)
    effects = estimate_effects(sample, target.standard(sample.y))
    exponent = settings.pop("bell_exponent", 2.0)
    candidate = next(FullSettings(**settings).candidates(sample, effects, target, exponent, 0))
    return Network(
        candidate.network.premises, candidate.network.tests, candidate.network.is_linear, 0.5
    ), candidate.start
