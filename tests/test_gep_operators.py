"""Each genetic operator, drawn by the name that a user gives it, against its definition."""

from itertools import combinations

import numpy as np
import pytest
from support.kernels import from_python

from symfrp.gep.kernels.alphabet import Alphabet
from symfrp.gep.kernels.breeding import OPERATOR_RATES, breed, randomise, vary
from symfrp.gep.kernels.karva import ADD, CONSTANT, FIRST_INPUT, FUNCTIONS, MIN, MUL, SQRT, arity, expressed_length
from symfrp.gep.kernels.layout import ABSENT, GENES_ONLY, JOIN, MOST_MECHANISMS, PRODUCT, WITH_MECHANISMS
from symfrp.gep.search.modifier_forms import modifier_shapes

N_GENES, HEAD, LENGTH = 3, 4, 9
A, B, C = range(FIRST_INPUT, FIRST_INPUT + 3)
TRIALS = 600
vary, expressed_length = map(from_python, (vary, expressed_length))


def only(name):
    rates = [float(each == name) for each in OPERATOR_RATES]
    return Alphabet(
        np.arange(len(FUNCTIONS)),
        n_inputs=3,
        n_categories=1,
        head=HEAD,
        thresholds=np.cumsum(rates),
        dimensions=np.array([1.0, 1.0, 2.0]),
        terminal_bits=np.array([1, 2, 4]),
        product_bits=np.array([1, 3, 5]),
        product_thresholds=np.array([0.5, 0.8, 1.0]),
        sections=np.zeros(3, np.int64),
        shapes=modifier_shapes(FUNCTIONS, HEAD),
        layout=GENES_ONLY,
    )


def random_chromosomes(rng, count):
    """Draw chromosomes with unique constants, so that each symbol can be traced."""
    symbols, constants = np.zeros((count * N_GENES, LENGTH), np.int16), np.zeros((count * N_GENES, LENGTH))
    randomise(rng, only("mutation"), symbols, constants)
    labels = 100.0 + np.arange(constants.size)
    return symbols.reshape(count, N_GENES, LENGTH), labels.reshape(count, N_GENES, LENGTH)


class Trial:
    """One use of an operator on a random parent and mate."""

    def __init__(self, rng, name):
        (self.old_symbols, self.mate_symbols), (self.old_constants, self.mate_constants) = random_chromosomes(rng, 2)
        self.symbols, self.constants = self.old_symbols.copy(), self.old_constants.copy()
        vary(rng, only(name), self.symbols, self.constants, self.mate_symbols, self.mate_constants)
        self.changed = (self.symbols != self.old_symbols) | (self.constants != self.old_constants)

    @property
    def gene(self):
        [gene] = np.flatnonzero(self.changed.any(axis=1))
        return gene

    @property
    def position(self):
        [position] = np.flatnonzero(self.changed[self.gene])
        return position


def trials(name):
    """Return the trials that changed something."""
    rng = np.random.default_rng(0)
    effective = [trial for trial in (Trial(rng, name) for _ in range(TRIALS)) if trial.changed.any()]
    assert len(effective) > TRIALS / 5
    return effective


def tree(symbols, constants, position=0):
    """A gene read breadth first, as nested (symbol, constant, children)."""
    first = 1 + sum(arity(symbol) for symbol in symbols[:position])
    children = [tree(symbols, constants, first + i) for i in range(arity(symbols[position]))]
    return symbols[position], constants[position], children


def heads(name):
    """Every head that an operator makes of one gene, written as the positions that its symbols came from."""
    found, rng = set(), np.random.default_rng(0)
    original = np.array([[ADD, A, MUL, SQRT, B, C, A, B, C]], np.int16)
    for _ in range(TRIALS):
        symbols, constants = original.copy(), np.arange(9.0).reshape(1, 9).copy()
        vary(rng, only(name), symbols, constants, symbols.copy(), constants.copy())
        positions = constants[0].astype(int)
        assert (symbols[0] == original[0, positions]).all() and positions[HEAD:].tolist() == [4, 5, 6, 7, 8]
        found.add("".join(map(str, positions[:HEAD])))
    return found


def stretches_from_the_mate(name):
    """Return the start and end of each segment taken from the mate, along the whole chromosome."""
    found = set()
    for trial in trials(name):
        assert np.array_equal(trial.symbols, np.where(trial.changed, trial.mate_symbols, trial.old_symbols))
        assert np.array_equal(trial.constants, np.where(trial.changed, trial.mate_constants, trial.old_constants))
        places = np.flatnonzero(trial.changed)
        assert (np.diff(places) == 1).all()
        found.add((places[0], places[-1] + 1))
    return found


@pytest.mark.parametrize("name", [name for name in OPERATOR_RATES if name != "mechanism_mutation"])
def test_each_operator_alone_breeds_new_chromosomes_whose_tails_are_terminals(name):
    rng = np.random.default_rng(1)
    parents = random_chromosomes(rng, 20)
    symbols, constants = np.zeros((300, N_GENES, LENGTH), np.int16), np.zeros((300, N_GENES, LENGTH))
    breed(rng, only(name), *parents, symbols, constants)
    known = {s.tobytes() + c.tobytes() for s, c in zip(*parents, strict=True)}
    assert sum(s.tobytes() + c.tobytes() not in known for s, c in zip(symbols, constants, strict=True)) > 250
    assert not any(arity(symbol) for symbol in np.unique(symbols[:, :, HEAD:]))


def test_mutation_redraws_one_symbol_in_or_just_after_the_expressed_part():
    done = trials("mutation")
    assert all(t.position <= expressed_length(t.old_symbols[t.gene]) for t in done)
    assert {t.symbols[t.gene, t.position] for t in done} == set(range(-1, C + 1))


def test_constant_mutation_rescales_or_negates_one_expressed_constant():
    factors = []
    for t in trials("constant_mutation"):
        assert np.array_equal(t.symbols, t.old_symbols) and t.position < expressed_length(t.symbols[t.gene])
        factors.append(t.constants[t.gene, t.position] / t.old_constants[t.gene, t.position])
    logs = np.log([factor for factor in factors if factor != -1])
    assert -1 in factors and -0.5 <= logs.min() < -0.4 and 0.4 < logs.max() <= 0.5


def test_gene_renewal_redraws_the_whole_of_one_gene():
    done = trials("gene_renewal")
    assert all(t.changed[t.gene].all() for t in done) and {t.gene for t in done} == set(range(N_GENES))
    assert np.mean([t.symbols[t.gene] != t.old_symbols[t.gene] for t in done]) > 0.5


def test_gene_growth_puts_one_function_over_a_terminal_and_keeps_the_rest_of_the_tree():
    def count_growths(old, new, is_root=False):
        if old[:2] == new[:2]:
            return sum(count_growths(*pair) for pair in zip(old[2], new[2], strict=True))
        symbol, constant, children = old
        assert not children and (symbol, 1.0 if is_root else constant, []) in new[2]
        assert not any(grandchildren for *_, grandchildren in new[2])
        return 1

    for t in trials("gene_growth"):
        old, new = tree(t.old_symbols[t.gene], t.old_constants[t.gene]), tree(t.symbols[t.gene], t.constants[t.gene])
        assert count_growths(old, new, is_root=True) == 1


def test_gene_silencing_makes_one_root_a_constant():
    assert {(t.position, t.symbols[t.gene, 0]) for t in trials("gene_silencing")} == {(0, CONSTANT)}


def test_inversion_reverses_part_of_the_head():
    assert heads("inversion") == {"0123", "1023", "2103", "3210", "0213", "0321", "0132"}


def test_is_transposition_inserts_a_run_of_up_to_three_after_the_root():
    runs = ["012345678"[start : start + length] for start in range(LENGTH) for length in (1, 2, 3)]
    expected = {("0123"[:place] + run + "0123"[place:])[:HEAD] for place in (1, 2, 3) for run in runs}
    assert heads("is_transposition") == expected


def test_ris_transposition_inserts_a_run_that_starts_with_a_function_at_the_root():
    assert heads("ris_transposition") == {"0012", "0101", "0120", "2012", "2301", "2340", "3012", "3401", "3450"}


def test_gene_transposition_moves_one_gene_to_the_front():
    orders = set()
    for t in trials("gene_transposition"):
        order = [t.old_constants[:, 0].tolist().index(label) for label in t.constants[:, 0]]
        assert np.array_equal(t.symbols, t.old_symbols[order]) and np.array_equal(t.constants, t.old_constants[order])
        orders.add(tuple(order))
    assert orders == {(1, 0, 2), (2, 0, 1)}


def test_one_point_recombination_takes_all_of_the_mate_after_any_point():
    size = N_GENES * LENGTH
    assert stretches_from_the_mate("one_point_recombination") == {(start, size) for start in range(size)}


def test_two_point_recombination_takes_the_mate_between_any_two_points():
    found, possible = stretches_from_the_mate("two_point_recombination"), set(combinations(range(N_GENES * LENGTH), 2))
    assert found <= possible and len(found) > len(possible) / 2
    assert min(start for start, _ in found) == 0 and max(end for _, end in found) == N_GENES * LENGTH - 1


def test_gene_recombination_takes_one_whole_gene_of_the_mate():
    assert stretches_from_the_mate("gene_recombination") == {(0, 9), (9, 18), (18, 27)}


def test_breeding_favours_the_parents_that_come_first():
    rng = np.random.default_rng(0)
    parents = random_chromosomes(rng, 10)
    symbols, constants = np.zeros((2000, N_GENES, LENGTH), np.int16), np.zeros((2000, N_GENES, LENGTH))
    breed(rng, only("gene_silencing"), *parents, symbols, constants)
    in_better_half = constants[:, 0, 0] < parents[1][5, 0, 0]
    assert in_better_half.mean() == pytest.approx(3 / 4, abs=0.04)  # the better of two draws


def test_modifier_renewal_draws_the_shapes_of_clauses_and_adds_only_like_quantities():
    expressed = {tuple(t.symbols[t.gene, : expressed_length(t.symbols[t.gene])]) for t in trials("modifier_renewal")}
    assert {(A,), (MIN, C, CONSTANT), (ADD, CONSTANT, B), (ADD, A, B)} <= expressed
    assert not {(ADD, A, C), (ADD, B, C)} & expressed


def test_only_mechanism_mutation_changes_the_mechanisms():
    rng = np.random.default_rng(0)
    start = np.full((WITH_MECHANISMS.first_shared + 2, LENGTH), A, np.int16)
    start[:MOST_MECHANISMS, PRODUCT], start[:MOST_MECHANISMS, JOIN] = [0, ABSENT, ABSENT], 0
    for name in OPERATOR_RATES:
        seen = set()
        for _ in range(300):
            symbols, constants = start.copy(), np.ones(start.shape)
            vary(rng, only(name)._replace(layout=WITH_MECHANISMS), symbols, constants, start * 0 + B, constants * 2)
            seen.add((*symbols[:MOST_MECHANISMS, PRODUCT], symbols[0, JOIN]))
        if name == "mechanism_mutation":  # it replaces, adds, drops and rejoins
            assert {(2, ABSENT, ABSENT, 0), (0, 1, ABSENT, 0), (ABSENT, ABSENT, ABSENT, 0), (0, ABSENT, 0, 1)} <= seen
        else:
            assert seen == {(0, ABSENT, ABSENT, 0)}, name
