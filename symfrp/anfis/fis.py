"""A fitted ANFIS as a .fis file for MATLAB's Fuzzy Logic Toolbox or Octave's fuzzy-logic-toolkit."""

import math
from typing import Any

import numpy as np

from symfrp.anfis.fis_text import Function, System, Variable, fis_text
from symfrp.anfis.premises import FALLBACK_LEVEL, FALLBACK_SHARPNESS
from symfrp.anfis.readable import ReadableRules
from symfrp.anfis.readable.fis import as_system
from symfrp.anfis.rule_base import RuleBase
from symfrp.anfis.words import natural_consequent
from symfrp.equation.wording import kind_statement
from symfrp.errors import InputError
from symfrp.files import PathLike, write_atomically

_RANGE_SLACK = 1e-9
_SMALLEST_LOG = -700
"""A value near the logarithm of the smallest float."""
_CORNERS_TRIED = 1000


def to_fis(model: Any, path: PathLike | None = None) -> str:
    """Export a fitted ANFIS for MATLAB or Octave.

    Parameters
    ----------
    model : ANFISRegressor
        A fitted model with at least one numeric input.
    path : path, optional
        Where to write the file.

    Returns
    -------
    str
        The file's text. Its opening comments state the transforms that lie outside it.
    """
    rules: RuleBase | ReadableRules | None = model.rule_base_
    if rules is None:
        raise InputError("A .fis file needs at least one numeric input that varies.")
    system = as_system(rules) if isinstance(rules, ReadableRules) else _full_system(rules)
    text = fis_text(system, kind_statement(model.equation_))
    if path is not None:
        write_atomically(path, text)
    return text


def _full_system(rules: RuleBase) -> System:
    _require_no_underflow(rules)
    slack = np.array([-_RANGE_SLACK, _RANGE_SLACK])
    inputs = [
        Variable(scale.quantity, scale.is_logged, scale.natural(rules.ranges[place] + slack), _input_sets(rules, place))
        for place, scale in enumerate(rules.inputs)
    ]
    premises = [(sets + 1, number, 1.0) for number, sets in enumerate(rules.rule_sets, start=1)]
    if not rules.shape.has_edges:
        return System(inputs, _output(rules), premises, rules.categories)
    fallbacks = [(sets + rules.sets.shape[1], number, math.exp(FALLBACK_LEVEL)) for sets, number, _ in premises]
    remark = "The rules of tiny weight make the nearest rule govern wherever no other fires."
    return System(inputs, _output(rules), [*premises, *fallbacks], rules.categories, [remark])


def _output(rules: RuleBase) -> Variable:
    functions: list[Function] = []
    for rule in range(len(rules.rule_sets)):
        constant, slopes = natural_consequent(rules, rule)
        functions.append((f"rule{rule + 1}", "linear" if len(slopes) else "constant", (*slopes, constant)))
    largest_terms = np.append(1, np.abs(rules.ranges).max(axis=1))[: rules.consequents.shape[1]]
    reach, target = (np.abs(rules.consequents) @ largest_terms).max() + 1, rules.target
    return Variable(target.quantity, target.is_logged, target.natural(np.array([-reach, reach])), functions)


def _input_sets(rules: RuleBase, place: int) -> list[Function]:
    scale, shape = rules.inputs[place], rules.shape
    sets: list[Function] = []
    for number, (word, (centre, *sizes)) in enumerate(zip(rules.set_names(place), rules.sets[place], strict=True), 1):
        widths = [size * scale.spread for size in sizes]
        if shape.has_exponent:
            widths[-1] = sizes[-1]
        parameters = shape.matlab_parameters(scale.natural(centre), *widths)
        sets.append((f"{word.replace(' ', '_')}_{number}", shape.matlab_name, parameters))
    if shape.has_edges:
        sigma = scale.spread * np.ptp(rules.ranges[place]) * math.sqrt(len(rules.inputs) / (2 * FALLBACK_SHARPNESS))
        sets.extend(
            [(f"near_{n}", "gaussmf", (sigma, scale.natural(c))) for n, c in enumerate(rules.sets[place, :, 0], 1)]
        )
    return sets


def _require_no_underflow(rules: RuleBase) -> None:
    """Raise an InputError if all rules would underflow somewhere, because MATLAB does not work in log space.

    One rule that never underflows is enough. If there is no such rule, many corners of the range are checked.
    """
    if rules.shape.has_edges:
        return
    places = np.arange(len(rules.inputs))
    centres, *sizes = np.moveaxis(rules.sets[places, rules.rule_sets], -1, 0)[..., None]
    at_ends = rules.shape.log_grade(rules.ranges - centres, *sizes)
    if at_ends.min(axis=2).sum(axis=1).max() < _SMALLEST_LOG:
        corners = np.random.default_rng(0).integers(2, size=(_CORNERS_TRIED, len(places)))
        if at_ends[:, places, corners].sum(axis=2).max(axis=0).min() < _SMALLEST_LOG:
            raise InputError("These rules are too narrow for a .fis file: in places they would all underflow to zero.")
