"""The compiled score of a chromosome: gene columns, their weights, and Levenberg-Marquardt steps on its constants."""

import math

import numpy as np

from symfrp.gep.compiling import compiled, inner
from symfrp.gep.grammar import is_printable
from symfrp.gep.interpreter import constant_slope, enclose_gene, pass_slopes_down, run_gene
from symfrp.gep.karva import CONSTANT, EXP, FIRST_INPUT, expressed_length, gene_key, has_free_constant, read_gene
from symfrp.gep.least_squares import GENE_SPREAD, dot, solve, solve_shrunk
from symfrp.gep.logarithm import take_logs
from symfrp.gep.problem import Arrays
from symfrp.gep.whitening import whiten
from symfrp.gep.workspace import FIRST_LEVEL, HIGH, LOW, SPREAD, Workspace, find_slot, multiply_columns, use_row

REPEAT_COST = 6.0
"""The evidence, as twice a log likelihood, that an input must bring to appear once more. Repeats bend trends."""
SECOND_GUESS_COST = 6.0
"""For exp(w * x) where a power of x would do. It runs away just beyond the tests."""

_SEARCH_NODE_COST = 2.5
"""Less than the choice charges for a node, so that the front shows some equations beyond the chosen one."""
_BREACH = 1e20
"""A chromosome that breaks a constraint lives only until one of its size does not."""
_SMALLEST_NORMAL = float(np.finfo(float).tiny)
_FIRST_DAMPING = 1e-3


@compiled
def score_brood(
    problem: Arrays, work: Workspace, symbols: np.ndarray, constants: np.ndarray, polish_steps: int, scores: np.ndarray
) -> None:
    """Write each chromosome's loss and size to `scores`, and its improved constants back.

    A gene not seen before gets one step on its constants; with `polish_steps`, every gene gets up to that many.
    The loss is infinite for a chromosome that is too large or may be undefined.
    """
    for child in range(len(symbols)):
        genes, values = symbols[child], constants[child]
        size = _size(problem, work, genes, values)
        loss, width = _fit(problem, work, genes, values) if size <= problem.max_size else (math.inf, 0)
        if loss < math.inf:
            loss = _tune(problem, work, genes, values, loss, width, polish_steps)
            loss *= math.exp(_shape_cost(problem, genes, work.keys) / problem.evidence)
            loss *= _BREACH ** _count_missing(problem, genes)
        scores[child, 0], scores[child, 1] = loss, size


@inner
def _size(problem: Arrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> int:
    """About the printed size. Silences constant and repeated genes in `work.keys`."""
    total = 1
    for gene in range(len(genes)):
        root = genes[gene, 0]
        length, size = read_gene(genes[gene], problem.is_product, work.tree)
        if not is_printable(genes[gene], work.tree, length, problem.is_product):
            return problem.max_size + 1
        key = np.uint64(0) if root == CONSTANT else gene_key(genes[gene], values[gene], work.tree, length)
        for earlier in range(gene):
            if work.keys[earlier] == key:
                key = np.uint64(0)
        work.keys[gene] = key
        if key:
            size = 1 + problem.level_starts[-root] - problem.level_starts[-root - 1] if root < 0 else size
            total += size + (total == 1)
    return total


@inner
def _shape_cost(problem: Arrays, genes: np.ndarray, keys: np.ndarray) -> float:
    """The handicap of a chromosome against a plain power law of its size."""
    seen, cost = 0, 0.0
    for gene in range(len(genes)):
        length = expressed_length(genes[gene]) if keys[gene] else 0
        cost += _SEARCH_NODE_COST * max(length - 1 - _first_node(problem, genes[gene]), 0)
        is_second_guess = length > 0 and _first_node(problem, genes[gene]) > 0
        for symbol in genes[gene, :length]:
            if symbol >= FIRST_INPUT:
                is_second_guess &= problem.wide_box[symbol - FIRST_INPUT, 0] > 0
                bit = 1 << (symbol - FIRST_INPUT) % 63
                cost += REPEAT_COST * (seen & bit != 0)
                seen |= bit
        cost += SECOND_GUESS_COST * is_second_guess
    return cost


@inner
def _fit(problem: Arrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    """The loss at the best weights, and the number of columns. Marks the genes not seen before in `work.is_tuned`."""
    facts, width = work.facts, int(np.int64(2))  # as a literal, it would have every callee compiled twice
    for gene in range(len(genes)):
        root = genes[gene, 0]
        work.column_of[gene], work.is_tuned[gene] = 0, False
        if work.keys[gene] and root < 0:
            for level in range(problem.level_starts[-root - 1], problem.level_starts[-root]):
                use_row(work, width, FIRST_LEVEL + level)
                width += 1
        elif work.keys[gene]:
            length, _ = read_gene(genes[gene], problem.is_product, work.tree)
            key = gene_key(genes[gene], values[gene], work.tree, length)
            slot, work.is_tuned[gene] = find_slot(work, key, width)
            if work.stored_keys[slot] != key:
                if not _express(problem, work, genes[gene], values[gene], length, slot):
                    return math.inf, 0
                work.stored_keys[slot] = key
            use_row(work, width, slot)
            work.column_of[gene] = width
            width += 1
    multiply_columns(problem, work, np.int64(0), width)
    loss = solve_shrunk(
        work.gram, facts[SPREAD], width, problem.tests, problem.floor, work.ridges, work.factor, work.weights
    )
    if _breaks_a_trend(problem, work, width):
        loss *= _BREACH
    lowest = work.weights[1]
    for i in range(2, width):
        lowest += min(work.weights[i] * facts[LOW, i], work.weights[i] * facts[HIGH, i])
    return (loss if loss >= 0 and (lowest > 0 or not problem.must_be_positive) else math.inf), width


@inner
def _breaks_a_trend(problem: Arrays, work: Workspace, width: int) -> bool:
    last = 0.0
    for probe in range(len(problem.probe_signs)):
        total = 0.0
        for i in range(1, width):
            total += work.weights[i] * work.store[work.rows[i], problem.n_rows + probe]
        total = total + problem.probe_form[probe] if problem.is_product else total * problem.probe_form[probe]
        if problem.probe_signs[probe] * (total - last) < -1e-9 * abs(total):
            return True
        last = total
    return False


@inner
def _count_missing(problem: Arrays, genes: np.ndarray) -> int:
    """How many of the required inputs are not expressed, up to the most that the loss can show."""
    missing = 0
    for wanted in problem.required:
        is_found = False
        for gene in range(len(genes)):
            for position in range(expressed_length(genes[gene]) if wanted >= 0 else 1):
                is_found |= genes[gene, position] == wanted
        missing += not is_found
    return min(missing, 10)


@inner
def _express(problem: Arrays, work: Workspace, gene: np.ndarray, values: np.ndarray, length: int, slot: int) -> bool:
    """Put the gene's whitened column in the cache. False if it may be undefined, or has no logarithm to take."""
    first = _first_node(problem, gene)
    is_logged = problem.is_product and first == 0
    low, high = enclose_gene(gene, values, work.tree, length, problem.wide_box, work.bounds)
    if not low < high or (is_logged and low < _SMALLEST_NORMAL):
        return False
    if not run_gene(gene, values, work.tree, length, first, problem.inputs, work.nodes):
        return False
    column, facts = work.nodes[first], work.stored_facts[slot]
    if is_logged:
        take_logs(column)
    tests = column[: problem.n_rows]
    facts[SPREAD] = GENE_SPREAD if is_logged else GENE_SPREAD / math.sqrt(dot(tests, tests) / len(tests))
    if problem.must_be_positive:
        facts[LOW], facts[HIGH] = enclose_gene(gene, values, work.tree, length, problem.stated_box, work.bounds)
    whiten(problem.whitener, column, work.store[slot])
    return True


@inner
def _first_node(problem: Arrays, gene: np.ndarray) -> int:
    """1 where the product link's logarithm would only undo an exp at the root."""
    return 1 if problem.is_product and gene[0] == EXP else 0


@inner
def _tune(
    problem: Arrays, work: Workspace, genes: np.ndarray, values: np.ndarray, loss: float, width: int, polish_steps: int
) -> float:
    damping = _FIRST_DAMPING
    for step in range(max(polish_steps, 1)):
        end = _add_slopes(problem, work, genes, values, width, polish_steps > 0)
        if end == width:
            break
        multiply_columns(problem, work, width, end)
        for i in range(width, end):
            work.ridges[i] = damping * work.gram[i, i]
        solve(work.gram, work.ridges, end, work.factor, work.moves)
        for i in range(width, end):
            gene, position = work.owners[i, 0], work.owners[i, 1]
            work.saved[i] = values[gene, position]
            move = work.moves[i] / work.weights[work.column_of[gene]]
            values[gene, position] *= math.exp(max(-1.0, min(move, 1.0))) if math.isfinite(move) else 1.0
        trial, _ = _fit(problem, work, genes, values)
        if trial < loss:
            is_settled, loss, damping = trial > loss * (1 - 1e-6), trial, damping / 10
            if is_settled:
                break
        else:
            for i in range(width, end):
                values[work.owners[i, 0], work.owners[i, 1]] = work.saved[i]
            damping *= 20
            if step + 1 >= polish_steps or damping > 1e3:
                break
            _fit(problem, work, genes, values)
    return loss


@inner
def _add_slopes(
    problem: Arrays, work: Workspace, genes: np.ndarray, values: np.ndarray, width: int, every: bool
) -> int:
    """Append a whitened column for each constant to be tuned, and give the new number of columns."""
    tree, nodes, slopes = work.tree, work.nodes, work.slopes
    for gene in range(len(genes)):
        if work.column_of[gene] == 0 or not (every or work.is_tuned[gene]):
            continue
        symbols, first, is_run = genes[gene], _first_node(problem, genes[gene]), False
        length, _ = read_gene(symbols, problem.is_product, tree)
        for position in range(length):
            if not has_free_constant(symbols[position], tree.is_fitted[position]):
                continue
            if not is_run:
                is_run = run_gene(symbols, values[gene], tree, length, first, problem.inputs, nodes)
                for row in range(nodes.shape[1]):
                    slopes[first, row] = 1.0 / nodes[0, row] if problem.is_product and first == 0 else 1.0
                pass_slopes_down(symbols, values[gene], tree, length, first, nodes, slopes)
            constant_slope(symbols[position], slopes[position], nodes[position], slopes[position])
            use_row(work, width, len(work.store) - width)
            whiten(problem.whitener, slopes[position], work.store[work.rows[width]])
            work.owners[width, 0], work.owners[width, 1] = gene, position
            width += 1
    return width
