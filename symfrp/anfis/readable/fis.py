"""The sections of a .fis file for a readable rule base."""

import numpy as np

from symfrp.anfis.fis_text import Function, System, Variable
from symfrp.anfis.readable.rules import ReadableRules
from symfrp.anfis.readable.switches import EITHER, HIGH, LOW, Condition

_RANGE_SLACK = 1e-9


def as_system(rules: ReadableRules) -> System:
    """Convert the rules to a Sugeno system.

    Each rule's output includes the shared law, so the weighted mean of the outputs equals the equation's blend.
    """
    ranges = np.array([axis.scaled(np.array(axis.variable.range)) for axis in rules.axes])
    ranges += _RANGE_SLACK * np.abs(ranges).max(axis=1, keepdims=True) * [-1, 1]
    inputs = [
        Variable(axis.variable, axis.is_logged, ends, _sets(rules, number, ends))
        for number, (axis, ends) in enumerate(zip(rules.axes, ranges, strict=True))
    ]
    forms = [rules.linear_form(cell) for cell in rules.cells]
    outputs: list[Function] = [(f"rule{n}", "linear", (*slopes, c)) for n, (c, slopes) in enumerate(forms, start=1)]
    reach = max(abs(constant) + np.abs(slopes) @ np.abs(ranges).max(axis=1) for constant, slopes in forms) + 1
    premises = [
        ([_set_number(rules, number, cell) for number in range(len(inputs))], rule, 1.0)
        for rule, cell in enumerate(rules.cells, start=1)
    ]
    return System(inputs, Variable(rules.result, rules.is_logged, (-reach, reach), outputs), premises, rules.categories)


def _sets(rules: ReadableRules, number: int, ends: np.ndarray) -> list[Function]:
    """Return the fuzzy sets of one input.

    The first set holds everywhere. A switched input also has low and high sets, and a medium set if it has two
    switches.
    """
    axis, width = rules.axes[number], float(np.ptp(ends))
    sets: list[Function] = [
        ("any", "trapmf", (ends[0] - 2 * width, ends[0] - width, ends[1] + width, ends[1] + 2 * width))
    ]
    own = [(each.slope, float(axis.scaled(each.place))) for each in rules.switches if each.input == number]
    if own:
        sets += [("low", "sigmf", (-own[0][0], own[0][1])), ("high", "sigmf", own[-1])]
    if len(own) == 2:
        sets.append(("medium", "dsigmf", (*own[0], *own[1])))
    return sets


def _set_number(rules: ReadableRules, number: int, cell: Condition) -> int:
    sides = {side for each, side in zip(rules.switches, cell, strict=True) if each.input == number} - {EITHER}
    return [set(), {LOW}, {HIGH}, {LOW, HIGH}].index(sides) + 1
