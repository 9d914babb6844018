"""A vocabulary laid out as the arrays that the kernels read."""

import math

import numpy as np

from symfrp.algebra.expression import Call, Expr, Number, names_in
from symfrp.gep.kernels.arrays import ProductArrays, TerminalArrays
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.kernels.sizes import INPUT_BITS, POWER_SIZE
from symfrp.gep.search.inputs import Input
from symfrp.gep.search.products import MOST_FACTORS
from symfrp.gep.search.vocabulary import Vocabulary
from symfrp.units.dimensions import LENGTH, STRESS, dimension_of, is_same_dimension


def terminal_arrays(vocabulary: Vocabulary, evidence: float) -> TerminalArrays:
    """Lay out the quantities that a gene may hold."""
    terminals, bits = list(vocabulary.terminals.values()), _input_bits(vocabulary)
    # A quantity has one modifier at most. So does an optional input or a time, whichever quantity contains it.
    own_bits = [
        sum(
            {
                1 << place % INPUT_BITS,
                *(bits[each] for each in terminal.inputs if each.is_optional or each.is_exposure_time),
            }
        )
        for place, terminal in enumerate(terminals)
    ]
    lone = [terminal.inputs[0] if len(terminal.inputs) == 1 else None for terminal in terminals]
    costs = [_cost_of_input(vocabulary, each, evidence) if each else 0.0 for each in lone]
    return TerminalArrays(
        dimensions=np.array([each.dimension for each in terminals], dtype=float),
        input_bits=np.array([sum({bits[each] for each in terminal.inputs}) for terminal in terminals], dtype=np.int64),
        extra_sizes=np.array([_size(each.formula) - 1 for each in terminals], dtype=np.int64),
        costs=np.array([each.cost for each in terminals], dtype=float) + costs,
        own_bits=np.array(own_bits, dtype=np.int64) * vocabulary.for_clause,
        is_ratio=np.array([each.is_ratio for each in terminals], dtype=bool),
        is_size=np.array([bool(each and each.growth) for each in lone], dtype=bool),
        is_stress=np.array([bool(each and each.has(STRESS)) for each in lone], dtype=bool),
    )


def _input_bits(vocabulary: Vocabulary) -> dict[Input, int]:
    return {each: 1 << place % INPUT_BITS for place, each in enumerate(vocabulary.inputs)}


def _size(formula: Expr) -> int:
    """Estimate the printed nodes. A constant factor merges with another, and a product with the enclosing product."""
    match formula:
        case Call("mul", operands):
            return sum(_size(each) for each in operands if not isinstance(each, Number))
        case Call("div", (top, bottom)):
            return _size(top) * (not isinstance(top, Number)) + _size(bottom) + (POWER_SIZE - 1) * len(names_in(bottom))
        case Call(_, operands):
            return 1 + sum(map(_size, operands))
    return 1


def product_arrays(vocabulary: Vocabulary, scaled_inputs: np.ndarray) -> ProductArrays:
    """Lay out the candidate products. `scaled_inputs` has a row of values for each input."""
    inputs, products, bits = vocabulary.inputs, vocabulary.products, _input_bits(vocabulary)
    places = {each.symbol: place for place, each in enumerate(inputs)}
    rows: dict[tuple[int, float], int] = {}
    exponents = np.zeros((len(products), len(inputs)))
    factors = np.full((len(products), MOST_FACTORS), -1, dtype=np.int64)
    for row, product in enumerate(products):
        for column, (each, power) in enumerate(product.powers):
            exponents[row, places[each.symbol]] = power
            factors[row, column] = rows.setdefault((places[each.symbol], power), len(rows))
    return ProductArrays(
        exponents=exponents,
        factors=factors,
        powers=np.array([scaled_inputs[place] ** power for place, power in rows]).reshape(-1, scaled_inputs.shape[1]),
        input_bits=np.array([sum({bits[each] for each, _ in one.powers}) for one in products], dtype=np.int64),
        costs=np.array([each.cost for each in products], dtype=float),
        sources=_numbered((exponents != 0) & np.array([each.has(STRESS) or each.is_optional for each in inputs], bool)),
        sections=_numbered(exponents * np.array([each.has(LENGTH) for each in inputs]) + 0.0),
        is_smeared=np.array([each.is_smeared for each in products], dtype=bool),
        can_vanish=np.array([each.can_vanish for each in products], dtype=bool),
    )


def no_mechanism_cost(vocabulary: Vocabulary) -> float:
    """Return the cost of a clause with no mechanism. A stress does not grow with the member, so it needs none."""
    is_stress = is_same_dimension(dimension_of(vocabulary.sample.result.unit), STRESS)
    return PRIOR.no_mechanism if vocabulary.products and not is_stress else 0.0


def _cost_of_input(vocabulary: Vocabulary, each: Input, evidence: float) -> float:
    """Return the cost of a modifier on the input itself, and not on a quantity that is derived from it."""
    temperatures = [other for other in vocabulary.inputs if other.is_temperature and vocabulary.for_clause]
    if temperatures == [each] and any(other.is_exposure_time for other in vocabulary.inputs):
        return evidence * math.log(PRIOR.broken_rule) / PRIOR.search_share  # it should set the rate of ageing
    is_component = each.is_optional and each.is_named_component and bool(each.dimension)
    cost = PRIOR.size_effect * min(each.growth, 2) + PRIOR.bare_component * is_component
    return cost if vocabulary.products else 0.0


def _numbered(rows: np.ndarray) -> np.ndarray:
    """Return a whole number for each row. Equal rows get the same number."""
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows], dtype=np.int64)
