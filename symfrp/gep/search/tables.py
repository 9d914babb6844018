"""A vocabulary laid out as the arrays that the kernels read."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProductArrays, TerminalArrays
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.kernels.sizes import INPUT_BITS, POWER_SIZE
from symfrp.gep.search.inputs import Input
from symfrp.gep.search.products import MOST_FACTORS
from symfrp.gep.search.ratios import Ratio
from symfrp.gep.search.vocabulary import Vocabulary
from symfrp.units.dimensions import LENGTH, STRESS, dimension_of, is_same_dimension


def terminal_arrays(vocabulary: Vocabulary) -> TerminalArrays:
    """The inputs, and then their ratios."""
    inputs, ratios = vocabulary.inputs, vocabulary.ratios.values()
    bits = {each: 1 << place % INPUT_BITS for place, each in enumerate(inputs)}
    made_of = [((each, 1.0),) for each in inputs] + [ratio.powers for ratio in ratios]
    # A quantity has one modifier at most, and so has an optional input, whatever ratio it stands in.
    own_bits = [
        sum({1 << place % INPUT_BITS, *(bits[each] for each, _ in powers if each.is_optional)})
        for place, powers in enumerate(made_of)
    ]
    sizes = [sum(1 if power == 1 else POWER_SIZE for _, power in powers) for powers in made_of]
    input_costs = [_cost_over_a_reference(each) * bool(vocabulary.products) for each in inputs]
    ratio_costs = [math.log(len(ratios)) + PRIOR.unusual_ratio * _is_unusual(each) for each in ratios]
    return TerminalArrays(
        dimensions=np.array(list(vocabulary.dimensions.values()), dtype=float),
        input_bits=np.array([sum({bits[each] for each, _ in powers}) for powers in made_of], dtype=np.int64),
        extra_sizes=np.array(sizes, dtype=np.int64) - 1,
        costs=np.array([*input_costs, *ratio_costs], dtype=float),
        own_bits=np.array(own_bits, dtype=np.int64) * vocabulary.for_clause,
    )


def product_arrays(vocabulary: Vocabulary, scaled_inputs: np.ndarray) -> ProductArrays:
    """`scaled_inputs` has a row of values for each input."""
    inputs, products = vocabulary.inputs, vocabulary.products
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
        costs=np.array([each.cost for each in products], dtype=float),
        sources=_numbered((exponents != 0) & np.array([each.has(STRESS) or each.is_optional for each in inputs], bool)),
        sections=_numbered(exponents * np.array([each.has(LENGTH) for each in inputs]) + 0.0),
        is_smeared=np.array([each.is_smeared for each in products], dtype=bool),
        can_vanish=np.array([each.can_vanish for each in products], dtype=bool),
    )


def no_mechanism_cost(vocabulary: Vocabulary) -> float:
    """What a clause is charged for doing without. A stress does not grow with the member, so it needs no mechanism."""
    is_stress = is_same_dimension(dimension_of(vocabulary.sample.result.unit), STRESS)
    return PRIOR.no_mechanism if vocabulary.products and not is_stress else 0.0


def _cost_over_a_reference(each: Input) -> float:
    """For a modifier on the input itself, and not on a ratio that holds it."""
    is_component = each.is_optional and each.is_named_component and bool(each.dimension)
    return PRIOR.size_effect * min(each.growth, 2) + PRIOR.bare_component * is_component


def _is_unusual(ratio: Ratio) -> bool:
    """Clauses seldom use a bare ratio of two strengths, and take a section as b * h more often than as b^2."""
    are_strengths = all(each.has(STRESS) and not each.is_optional for each, _ in ratio.powers)
    return are_strengths or any(abs(power) > 1 for _, power in ratio.powers)


def _numbered(rows: np.ndarray) -> np.ndarray:
    """A whole number for each row, shared by equal rows."""
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows], dtype=np.int64)
