"""One search's scratch memory, so that scoring allocates nothing, with its caches of columns and of their products."""

from typing import NamedTuple

import numpy as np

from symfrp.gep.compiling import inner
from symfrp.gep.karva import MIX, Tree, empty_tree
from symfrp.gep.least_squares import LEVEL_SPREAD, dot
from symfrp.gep.problem import Arrays

SPREAD, LOW, HIGH = range(3)
FIRST_LEVEL = 2

_CACHED_GENES, _REMEMBERED_GENES = 512, 2048
_PRODUCT_BITS = 14


class Workspace(NamedTuple):
    tree: Tree
    bounds: np.ndarray
    nodes: np.ndarray
    slopes: np.ndarray
    store: np.ndarray
    """Whitened columns, one a row: the target, the intercept, the levels, a cache of genes, and room for slopes."""
    stored_keys: np.ndarray
    """What each row holds; 0 for nothing that will be seen again."""
    stored_facts: np.ndarray
    first_slot: int
    n_slots: int
    seen_keys: np.ndarray
    """The genes met lately. Unlike the caches, this steers the search, so it outlives a pause."""
    product_keys: np.ndarray
    products: np.ndarray
    rows: np.ndarray
    """The candidate's columns in the store: the target, the intercept, its genes and levels, then its slopes."""
    facts: np.ndarray
    """For each of those, its prior scale and its bounds over the stated range."""
    gram: np.ndarray
    factor: np.ndarray
    ridges: np.ndarray
    weights: np.ndarray
    moves: np.ndarray
    column_of: np.ndarray
    """Each gene's column; 0 for a silent gene."""
    keys: np.ndarray
    is_tuned: np.ndarray
    owners: np.ndarray
    """The gene and position of the constant behind each slope column."""
    saved: np.ndarray


def make_workspace(problem: Arrays, n_genes: int, gene_length: int) -> Workspace:
    length = len(problem.target)
    width = 2 + min(len(problem.levels), problem.max_size) + n_genes + min(n_genes * gene_length, problem.max_size)
    first_slot, slots = FIRST_LEVEL + len(problem.levels), max(_CACHED_GENES, 2 * n_genes)
    store = np.zeros((first_slot + slots + width, length))
    store[0], store[1], store[FIRST_LEVEL:first_slot] = problem.target, problem.intercept, problem.levels
    stored_keys, stored_facts = np.zeros(len(store), np.uint64), np.zeros((len(store), 3))
    stored_keys[:first_slot] = np.random.default_rng(0).integers(1, 2**64, first_slot, np.uint64)
    stored_facts[FIRST_LEVEL:first_slot] = LEVEL_SPREAD, 0.0, 1.0
    return Workspace(
        tree=empty_tree(gene_length),
        bounds=np.zeros((gene_length, 2)),
        nodes=np.zeros((gene_length, length)),
        slopes=np.zeros((gene_length, length)),
        store=store,
        stored_keys=stored_keys,
        stored_facts=stored_facts,
        first_slot=first_slot,
        n_slots=slots,
        seen_keys=np.zeros(_REMEMBERED_GENES, np.uint64),
        product_keys=np.zeros(2**_PRODUCT_BITS, np.uint64),
        products=np.zeros(2**_PRODUCT_BITS),
        rows=np.arange(width),
        facts=np.ones((3, width)),
        gram=np.zeros((width, width)),
        factor=np.zeros((width, width)),
        ridges=np.zeros(width),
        weights=np.zeros(width),
        moves=np.zeros(width),
        column_of=np.zeros(n_genes, np.int64),
        keys=np.zeros(n_genes, np.uint64),
        is_tuned=np.zeros(n_genes, np.bool_),
        owners=np.zeros((width, 2), np.int64),
        saved=np.zeros(width),
    )


@inner
def find_slot(work: Workspace, key: np.uint64, width: int) -> tuple[int, bool]:
    """The gene's row in the store, sparing those of the candidate's first `width` columns; and whether it is new."""
    number = int(np.int64(key >> np.uint64(1)))
    is_new, work.seen_keys[number % len(work.seen_keys)] = work.seen_keys[number % len(work.seen_keys)] != key, key
    slot, column = number % work.n_slots, 0
    while column < width:
        if work.rows[column] == work.first_slot + slot:
            slot, column = (slot + 1) % work.n_slots, 0
        column += 1
    return work.first_slot + slot, is_new


@inner
def use_row(work: Workspace, column: int, row: int) -> None:
    work.rows[column] = row
    for fact in range(3):
        work.facts[fact, column] = work.stored_facts[row, fact]


@inner
def multiply_columns(problem: Arrays, work: Workspace, start: int, end: int) -> None:
    """Fill these rows of the lower triangle of `work.gram`. A child shares most of its products with its parent."""
    store, rows = work.store, work.rows
    for i in range(start, end):
        for j in range(i + 1):
            first, second = work.stored_keys[rows[i]], work.stored_keys[rows[j]]
            pair = (min(first, second) * MIX ^ max(first, second)) * MIX
            place = pair >> np.uint64(64 - _PRODUCT_BITS)
            if first and work.product_keys[place] == pair:
                work.gram[i, j] = work.products[place]
                continue
            work.gram[i, j] = dot(store[rows[i], : problem.n_rows], store[rows[j], : problem.n_rows])
            if first:
                work.product_keys[place], work.products[place] = pair, work.gram[i, j]
