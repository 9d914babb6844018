"""Choosing the rules, the regularisation and when to stop, on studies held out inside the training data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from symfrp.anfis.network import Network
from symfrp.anfis.optimiser import Optimiser, State
from symfrp.anfis.scaling import Scale
from symfrp.fitting.folds import assign_folds

REGULARIZATIONS = (1e3, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 1e-2, 1e-3, 1e-5)

_CHOICE_FOLDS, _STOPPING_FOLDS = 5, 3
_WORTHWHILE = 0.01
"""More rules, less regularisation or longer training must lower the held-out squared error by this share."""
_EXACT = 1e-12


@dataclass(frozen=True)
class Candidate:
    """An untrained network with its input scales and its first fuzzy sets."""

    scales: list[Scale]
    network: Network
    start: np.ndarray


@dataclass(frozen=True)
class Trained:
    """A network with its final sets and coefficients, and the record of its training."""

    network: Network
    sets: np.ndarray
    coefficients: np.ndarray
    costs: list[float]
    """The cost on all the training data, from the start to the last iteration that was kept."""
    held_out_costs: list[float]
    """The held-out cost for every iteration that early stopping tried."""


def _splits(network: Network, n_folds: int, seed: int) -> list[np.ndarray]:
    folds = assign_folds(np.unique(network.tests.blocks, return_inverse=True)[1], n_folds, seed)
    return [folds == fold for fold in np.unique(folds)] if folds.any() else []


def _first_near_best(errors: Sequence[float] | np.ndarray) -> int:
    return int(np.argmax(np.asarray(errors) <= np.min(errors) * (1 + _WORTHWHILE) + _EXACT))


def _held_out_error(network: Network, train: np.ndarray, held: np.ndarray, regularization: float) -> float:
    """Return the held-out squared error, from the column products of each fold's training and held-out rows."""
    coefficients = replace(network, regularization=regularization).solve(train)[0]
    signed = np.column_stack([coefficients, -np.ones(len(coefficients))])
    return float(np.einsum("fi,fij,fj->", signed, held, signed))


def choose(candidates: Sequence[Candidate], regularizations: Sequence[float], seed: int) -> Candidate:
    """Return the first untrained candidate that predicts held-out studies about as well as the best.

    The simplest candidates come first.
    """
    has_choice = len(candidates) * len(regularizations) > 1
    splits = _splits(candidates[0].network, _CHOICE_FOLDS, seed) if has_choice else []
    errors = np.zeros((len(candidates), len(regularizations)))
    for row, candidate in zip(errors, candidates, strict=True) if splits else ():
        parts = [candidate.network.on(candidate.network.tests.take(split)) for split in splits]
        held = np.concatenate([part.products(part.strengths(candidate.start[None])) for part in parts])
        row[:] = [_held_out_error(candidate.network, held.sum(axis=0) - held, held, each) for each in regularizations]
    best = _first_near_best(errors.min(axis=1))
    network = replace(candidates[best].network, regularization=regularizations[_first_near_best(errors[best])])
    return replace(candidates[best], network=network)


def train(
    candidate: Candidate,
    optimiser: Optimiser,
    iterations: int,
    early_stopping: bool,
    regularizations: Sequence[float],
    seed: int,
) -> Trained:
    """Train a candidate.

    Early stopping trains once without each of a few groups of studies, to find how long training keeps helping.
    """
    network = candidate.network
    held_out_costs: list[float] = []
    regularization = network.regularization

    def run(on: Network, count: int) -> list[State]:
        return list(islice(optimiser.states(on, candidate.start, np.random.default_rng(seed)), count + 1))

    if network.premises.n_rules == 1:
        iterations = 0
    splits = _splits(network, _STOPPING_FOLDS, seed + 1) if early_stopping and iterations else []
    if splits:
        folds = [(network.on(network.tests.take(~split)), network.on(network.tests.take(split))) for split in splits]
        runs = [run(fitted, iterations) for fitted, _ in folds]
        errors = sum(
            held.squared_errors(np.array([s.sets for s in states]), np.array([s.coefficients for s in states]))
            for (_, held), states in zip(folds, runs, strict=True)
        )
        held_out_costs = np.divide(errors, network.tests.effects.count).tolist()
        iterations = _first_near_best(held_out_costs)
        if iterations and optimiser.solves_consequents:  # trained premises may need less shrinkage than the start did
            regularization = _retuned(folds, [states[iterations].sets for states in runs], regularizations)
    states = run(network, iterations)
    network = replace(network, regularization=regularization)
    last = states[-1]
    if optimiser.solves_consequents:
        last = last._replace(coefficients=network.consequents(last.sets[None])[0][0])
    coefficients = optimiser.final_coefficients(network, last)
    return Trained(network, last.sets, coefficients, [each.cost for each in states], held_out_costs)


def _retuned(folds: list[tuple[Network, Network]], sets: list[np.ndarray], regularizations: Sequence[float]) -> float:
    fitted, held = (
        np.concatenate([part.products(part.strengths(each[None])) for part, each in zip(side, sets, strict=True)])
        for side in zip(*folds, strict=True)
    )
    errors = [_held_out_error(folds[0][0], fitted, held, each) for each in regularizations]
    return regularizations[_first_near_best(errors)]
