"""The joined mechanisms of a chromosome. The shared modifiers are fitted to what the mechanisms leave unexplained."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inlined, inner
from symfrp.gep.kernels.expression import express
from symfrp.gep.kernels.karva import HASH_MULTIPLIER, first_node, gene_key, mixed, read_gene
from symfrp.gep.kernels.layout import (
    COEFFICIENT,
    JOIN,
    LEAST,
    MOST_MECHANISMS,
    OWN_EXPONENT,
    PRODUCT,
    WITH_MECHANISMS,
)
from symfrp.gep.kernels.logarithm import take_logs
from symfrp.gep.kernels.support import CAP_MARGIN, is_supported_bend, is_supported_cap
from symfrp.gep.kernels.workspace import Workspace

JOINED = WITH_MECHANISMS.first_shared
"""The row of `work.parts` that holds the sum, or the least, of the mechanisms."""


@inner
def count_mechanisms(problem: ProblemArrays, work: Workspace) -> int:
    """Return the number of mechanisms that the current chromosome expresses."""
    count = 0
    for row in range(problem.layout.n_mechanisms):
        count += work.keys[row] != 0
    return count


@inner
def mechanisms_key(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> np.uint64:
    """Return a hash of everything that the joined mechanisms depend on. It is never zero."""
    is_joined = count_mechanisms(problem, work) > 1
    key = mixed(HASH_MULTIPLIER, np.uint64(genes[0, JOIN] if is_joined else 0))
    for row in range(MOST_MECHANISMS):
        own = MOST_MECHANISMS + row
        if work.keys[row]:
            key = mixed(key, work.keys[row])
        if work.keys[row] and is_joined:
            key = mixed(key, np.float64(values[row, COEFFICIENT]).view(np.uint64))
        if work.keys[own]:
            length, _ = read_gene(genes[own], problem.link.multiplies, work.tree)
            key = mixed(key, gene_key(genes[own], values[own], work.tree, length))
            key = mixed(key, np.float64(values[row, OWN_EXPONENT]).view(np.uint64))
    return key | np.uint64(1)


@inner
def run_mechanisms(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> bool:
    """Fill `work.parts`. Return False if an own modifier is rejected, or a mechanism matters in too few studies."""
    is_joined = count_mechanisms(problem, work) > 1
    is_least = is_joined and genes[0, JOIN] == LEAST
    joined, rest = work.parts[JOINED], work.gradients[0]
    for row in range(MOST_MECHANISMS):
        coefficient = values[row, COEFFICIENT] if is_joined else 1.0
        if work.keys[row] and not _run_mechanism(problem, work, genes, values, row, coefficient):
            return False
    for row in range(MOST_MECHANISMS if is_joined else 0):
        if work.keys[row]:
            _join(work, row, is_least, rest)
            part, studies = work.parts[row], problem.studies
            if not (
                is_supported_cap(part, rest, studies, CAP_MARGIN)
                if is_least
                else is_supported_bend(part, rest, studies)
            ):
                return False
    _join(work, -1, is_least, joined)
    return True


@inlined
def _run_mechanism(
    problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray, row: int, coefficient: float
) -> bool:
    part, own = work.parts[row], MOST_MECHANISMS + row
    for i in range(len(part)):
        part[i] = coefficient
    for factor in problem.products.factors[genes[row, PRODUCT]]:
        if factor >= 0:
            power = problem.products.powers[factor]
            for i in range(len(part)):
                part[i] *= power[i]
    if work.keys[own]:
        length, _ = read_gene(genes[own], problem.link.multiplies, work.tree)
        if not express(problem, work, genes[own], values[own], length):
            return False
        column, kept = work.nodes[first_node(problem.link.multiplies, genes[own])], work.parts[own]
        exponent = values[row, OWN_EXPONENT]
        for i in range(len(part)):
            kept[i] = column[i]
            part[i] *= math.exp(exponent * column[i])
    return True


@inner
def _join(work: Workspace, left_out: int, is_least: bool, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = math.inf if is_least else 0.0
    for row in range(MOST_MECHANISMS):
        if work.keys[row] and row != left_out:
            part = work.parts[row]
            if is_least:
                for i in range(len(out)):
                    out[i] = min(out[i], part[i])
            else:
                for i in range(len(out)):
                    out[i] += part[i]


@inner
def joined_logarithm(work: Workspace, out: np.ndarray) -> None:
    """Write to `out` the logarithm of the joined mechanisms that were just run."""
    joined = work.parts[JOINED]
    for i in range(len(out)):
        out[i] = joined[i]
    take_logs(out)


@inner
def mechanism_share(work: Workspace, genes: np.ndarray, row: int, out: np.ndarray) -> None:
    """Write to `out` one mechanism's share of each test. This is also the gradient of ln(result) in ln(mechanism)."""
    part, joined = work.parts[row], work.parts[JOINED]
    if genes[0, JOIN] == LEAST:
        for i in range(len(out)):
            out[i] = 1.0 if part[i] == joined[i] else 0.0
    else:
        for i in range(len(out)):
            out[i] = part[i] / joined[i]
