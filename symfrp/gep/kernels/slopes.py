"""How the result changes with each input: bounds on the slope of every gene, and their sum.

A slope here is the change on the scale of the link, for a relative change in the input. For a power it is the exponent.
The bounds of the genes are added as if all could be reached at once, so a trend that is monotonic here seldom fails its
proof.
"""

import math

import numpy as np

from symfrp.gep.kernels.arrays import N_TYPICAL_POINTS, ProblemArrays
from symfrp.gep.kernels.compiling import compiled, inner
from symfrp.gep.kernels.gradients import backpropagate
from symfrp.gep.kernels.interpreter import run_gene
from symfrp.gep.kernels.karva import FIRST_INPUT, MAX, MIN, first_node
from symfrp.gep.kernels.layout import OWN_EXPONENT, PRODUCT
from symfrp.gep.kernels.workspace import Workspace

LOWEST, HIGHEST, MEAN = range(3)
"""The indices of the three values of a slope in `Workspace.slopes`."""
_FOR_ROUNDING, _FOR_A_CAP = 1.03, 0.9
"""Factors on a gene's slope."""


@compiled
def measure_slopes(
    problem: ProblemArrays, work: Workspace, symbols: np.ndarray, constants: np.ndarray, length: int, out: np.ndarray
) -> None:
    """Write to `out` the slope of the gene last read, for each move of an input."""
    points, rates = problem.trends.points, problem.trends.terminal_rates
    nodes, gradients, slopes = work.point_nodes, work.point_gradients, work.point_slopes
    first, n_points = first_node(problem.link.multiplies, symbols), len(slopes)
    run_gene(symbols, constants, work.tree, length, first, points, nodes)
    for point in range(n_points):
        gradients[first, point] = 1 / nodes[0, point] if problem.link.multiplies and first == 0 else 1.0
    backpropagate(symbols, constants, work.tree, length, first, nodes, gradients)
    for move in range(len(out)):
        for point in range(n_points):
            slopes[point] = 0.0
        for i in range(length):
            terminal = symbols[i] - FIRST_INPUT
            for point in range(n_points if terminal >= 0 and rates[terminal, move] else 0):
                change = math.copysign(1.0, points[terminal, point]) * rates[terminal, move]
                slopes[point] += gradients[i, point] * nodes[i, point] * change
        least, greatest, total = math.inf, -math.inf, 0.0
        for point in range(n_points):
            least, greatest = min(least, slopes[point]), max(greatest, slopes[point])
            total += slopes[point] * (point < N_TYPICAL_POINTS)
        out[move, LOWEST], out[move, HIGHEST], out[move, MEAN] = least, greatest, total / N_TYPICAL_POINTS


@inner
def add_slopes(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> None:
    """Bound the slope of the whole chromosome with each input, in `work.total_slopes`."""
    trends, layout = problem.trends, problem.layout
    slopes, totals, keys, exponents = work.slopes, work.total_slopes, work.keys, work.exponents
    for place in range(len(totals)):
        totals[place, LOWEST], totals[place, HIGHEST] = math.inf, -math.inf
    for move in range(len(trends.moved_inputs)):
        # The slope of a sum of mechanisms, or of the least of them, lies between theirs.
        least, greatest = math.inf, -math.inf
        for row in range(layout.n_mechanisms):
            if keys[row]:
                own, rate = layout.first_own + row, trends.product_rates[genes[row, PRODUCT], move]
                exponent = values[row, OWN_EXPONENT] if keys[own] else 0.0
                ends = exponent * slopes[own, move, LOWEST], exponent * slopes[own, move, HIGHEST]
                least, greatest = min(least, rate + min(ends)), max(greatest, rate + max(ends))
        if least > greatest:
            least = greatest = 0.0
        for gene in range(layout.first_shared, len(genes)):
            if exponents[gene]:
                # A cap may cancel its input's power, and be fitted a little beyond that: it is rounded to the same power.
                is_cap = genes[gene, 0] in (MIN, MAX) and work.dimensions[gene] != 0
                exponent = exponents[gene] * (_FOR_A_CAP if is_cap else _FOR_ROUNDING)
                ends = exponent * slopes[gene, move, LOWEST], exponent * slopes[gene, move, HIGHEST]
                least, greatest = least + min(ends), greatest + max(ends)
        place = trends.moved_inputs[move]
        totals[place, LOWEST] = min(totals[place, LOWEST], least + trends.form_slopes[move, LOWEST])
        totals[place, HIGHEST] = max(totals[place, HIGHEST], greatest + trends.form_slopes[move, HIGHEST])
