"""The scratch memory of one search, with caches of columns and their products. With it, scoring allocates nothing."""

from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import HASH_MULTIPLIER, Tree, empty_tree
from symfrp.gep.kernels.least_squares import dot

PRIOR_SCALE, LOW, HIGH = range(3)
"""The properties of a column."""
FIRST_LEVEL = 2
"""The row of the store after the target and the intercept."""

_GENES_ON_TRIAL, _CACHED_GENES = 16, 512
_REMEMBERED_GENES = 2048
_PRODUCT_BITS = 14


class Workspace(NamedTuple):
    """Arrays that the kernels write to. A workspace serves one run, in one thread."""

    tree: Tree
    bounds: np.ndarray
    nodes: np.ndarray
    gradients: np.ndarray
    store: np.ndarray
    """Whitened columns, one per row: the target, the intercept, the levels, a cache of genes, and space for gradients."""
    stored_keys: np.ndarray
    """The hash of what each row holds, or 0 if the row will not be reused."""
    stored_properties: np.ndarray
    first_slot: int
    n_trial_slots: int
    """The number of slots at the start of the cache, for genes that have been seen only once."""
    n_slots: int
    seen_keys: np.ndarray
    """The genes seen recently. Unlike the caches, these affect the search, so they are kept when it pauses."""
    product_keys: np.ndarray
    products: np.ndarray
    rows: np.ndarray
    """The candidate's columns in the store: the target, the intercept, its genes and levels, then its gradients."""
    properties: np.ndarray
    """For each of the candidate's columns, its prior scale and its bounds over the stated range."""
    gram: np.ndarray
    factor: np.ndarray
    ridges: np.ndarray
    weights: np.ndarray
    steps: np.ndarray
    column_of: np.ndarray
    """Each gene's column; 0 for a silent gene."""
    keys: np.ndarray
    """Each gene's hash; 0 for a silent gene."""
    is_tuned: np.ndarray
    """Whether each gene is new, and so needs a tuning step on its constants."""
    owners: np.ndarray
    """The gene and position of the constant for each gradient column."""
    saved_constants: np.ndarray
    node_dimensions: np.ndarray
    dimensions: np.ndarray
    """The dimension of each gene."""
    input_bits: np.ndarray
    """For each gene, a bit for each input that it holds."""
    parts: np.ndarray
    """A row for each mechanism's value, then one for the logarithm of each own modifier, then one for their join."""
    parts_key: np.ndarray
    """The hash of the mechanisms that `parts` holds."""
    exponents: np.ndarray
    """Each gene's fitted weight; 0 for a silent gene or a category."""
    slopes: np.ndarray
    """Each gene's least, greatest and mean slope, with the shape (gene, move, 3)."""
    slope_keys: np.ndarray
    """The hash of the gene whose slopes each row holds."""
    total_slopes: np.ndarray
    """For each input, the least and the greatest slope of the whole equation."""
    point_nodes: np.ndarray
    """Like `nodes`, but at the points where slopes are measured. `point_gradients` is also at those points."""
    point_gradients: np.ndarray
    point_slopes: np.ndarray


def make_workspace(problem: ProblemArrays, n_genes: int, gene_length: int) -> Workspace:
    """Make a workspace with empty caches, large enough for any chromosome of this shape."""
    length, n_points = len(problem.target), problem.trends.points.shape[1]
    most_levels = min(len(problem.levels), problem.max_size)
    most_constants = min(n_genes * gene_length, problem.max_size + problem.layout.first_shared)
    width = FIRST_LEVEL + most_levels + n_genes + most_constants
    first_slot = FIRST_LEVEL + len(problem.levels)
    trial_slots, slots = max(_GENES_ON_TRIAL, 2 * n_genes), max(_CACHED_GENES, 2 * n_genes)
    store = np.zeros((first_slot + trial_slots + slots + width, length))
    store[0], store[1], store[FIRST_LEVEL:first_slot] = problem.target, problem.intercept, problem.levels
    stored_keys, stored_properties = np.zeros(len(store), np.uint64), np.zeros((len(store), 3))
    stored_keys[:first_slot] = np.random.default_rng(0).integers(1, 2**64, first_slot, np.uint64)
    stored_properties[FIRST_LEVEL:first_slot] = problem.prior.level_scale, 0.0, 1.0
    return Workspace(
        tree=empty_tree(gene_length),
        bounds=np.zeros((gene_length, 2)),
        nodes=np.zeros((gene_length, length)),
        gradients=np.zeros((gene_length, length)),
        store=store,
        stored_keys=stored_keys,
        stored_properties=stored_properties,
        first_slot=first_slot,
        n_trial_slots=trial_slots,
        n_slots=slots,
        seen_keys=np.zeros(_REMEMBERED_GENES, np.uint64),
        product_keys=np.zeros(2**_PRODUCT_BITS, np.uint64),
        products=np.zeros(2**_PRODUCT_BITS),
        rows=np.arange(width),
        properties=np.ones((3, width)),
        gram=np.zeros((width, width)),
        factor=np.zeros((width, width)),
        ridges=np.zeros(width),
        weights=np.zeros(width),
        steps=np.zeros(width),
        column_of=np.zeros(n_genes, np.int64),
        keys=np.zeros(n_genes, np.uint64),
        is_tuned=np.zeros(n_genes, np.bool_),
        owners=np.zeros((width, 2), np.int64),
        saved_constants=np.zeros(width),
        node_dimensions=np.zeros(gene_length),
        dimensions=np.zeros(n_genes),
        input_bits=np.zeros(n_genes, np.int64),
        parts=np.zeros((problem.layout.first_shared + 1, length)),
        parts_key=np.zeros(1, np.uint64),
        exponents=np.zeros(n_genes),
        slopes=np.zeros((n_genes, len(problem.trends.moved_inputs), 3)),
        slope_keys=np.zeros(n_genes, np.uint64),
        total_slopes=np.zeros((len(problem.trends.directions), 2)),
        point_nodes=np.zeros((gene_length, n_points)),
        point_gradients=np.zeros((gene_length, n_points)),
        point_slopes=np.zeros(n_points),
    )


@inner
def find_slot(work: Workspace, key: np.uint64, width: int) -> tuple[int, bool]:
    """Return the gene's row in the store, and whether the gene is new.

    The rows of the candidate's first `width` columns are not reused.
    """
    number = int(np.int64(key >> np.uint64(1)))
    place = number % len(work.seen_keys)
    is_new = work.seen_keys[place] != key
    work.seen_keys[place] = key
    trial = _free_slot(work, work.first_slot, work.n_trial_slots, number, width)
    kept = _free_slot(work, work.first_slot + work.n_trial_slots, work.n_slots, number, width)
    # Most new genes are never seen again, and must not evict the parents' genes from the cache.
    is_on_trial = work.stored_keys[kept] != key and (is_new or work.stored_keys[trial] == key)
    return (trial if is_on_trial else kept), is_new


@inner
def _free_slot(work: Workspace, first: int, count: int, number: int, width: int) -> int:
    slot, column = number % count, 0
    while column < width:
        if work.rows[column] == first + slot:
            slot, column = (slot + 1) % count, -1
        column += 1
    return first + slot


@inner
def use_row(work: Workspace, column: int, row: int) -> None:
    """Make a row of the store one of the candidate's columns."""
    work.rows[column] = row
    for kind in range(3):
        work.properties[kind, column] = work.stored_properties[row, kind]


@inner
def multiply_columns(problem: ProblemArrays, work: Workspace, start: int, end: int) -> None:
    """Fill these rows of the lower triangle of `work.gram`. A child shares most of its products with its parent."""
    store, rows = work.store, work.rows
    for i in range(start, end):
        for j in range(i + 1):
            first, second = work.stored_keys[rows[i]], work.stored_keys[rows[j]]
            pair = (min(first, second) * HASH_MULTIPLIER ^ max(first, second)) * HASH_MULTIPLIER
            place = pair >> np.uint64(64 - _PRODUCT_BITS)
            if first and work.product_keys[place] == pair:
                work.gram[i, j] = work.products[place]
                continue
            work.gram[i, j] = dot(store[rows[i], : problem.n_rows], store[rows[j], : problem.n_rows])
            if first:
                work.product_keys[place], work.products[place] = pair, work.gram[i, j]
