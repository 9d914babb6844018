"""A fitted ANFIS as a .fis file for MATLAB's Fuzzy Logic Toolbox or Octave's fuzzy-logic-toolkit."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from symfrp.anfis.premises import FALLBACK_LEVEL, FALLBACK_SHARPNESS
from symfrp.anfis.rule_base import RuleBase
from symfrp.anfis.scaling import Scale
from symfrp.anfis.words import natural_consequent
from symfrp.equation.wording import kind_statement
from symfrp.errors import InputError
from symfrp.files import PathLike, write_atomically

_RANGE_SLACK = 1e-9
_SMALLEST_LOG = -700
"""Near the logarithm of the smallest float."""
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
    rules: RuleBase | None = model.rule_base_
    if rules is None:
        raise InputError("A .fis file needs at least one numeric input that varies.")
    _require_no_underflow(rules)
    comments = [f"% {line}" for line in (kind_statement(model.equation_), *_transforms(rules))]
    lines = [*comments, *_system(rules), *_inputs(rules), *_output(rules), *_rules(rules)]
    text = "\n".join(lines) + "\n"
    if path is not None:
        write_atomically(path, text)
    return text


def _system(rules: RuleBase) -> list[str]:
    copies = 2 if rules.shape.has_edges else 1  # each rule then has a fallback
    return [
        "[System]",
        "Name='symfrp'",
        "Type='sugeno'",
        "Version=2.0",
        f"NumInputs={len(rules.inputs)}",
        "NumOutputs=1",
        f"NumRules={copies * len(rules.rule_sets)}",
        "AndMethod='prod'",
        "OrMethod='max'",
        "ImpMethod='prod'",
        "AggMethod='sum'",
        "DefuzzMethod='wtaver'",
    ]


def _inputs(rules: RuleBase) -> list[str]:
    lines = []
    for place, scale in enumerate(rules.inputs):
        limits = scale.natural(rules.ranges[place] + np.array([-_RANGE_SLACK, _RANGE_SLACK]))
        lines += _section(f"Input{place + 1}", scale, limits, _input_sets(rules, place))
    return lines


def _output(rules: RuleBase) -> list[str]:
    functions = []
    for rule in range(len(rules.rule_sets)):
        constant, slopes = natural_consequent(rules, rule)
        functions.append((f"rule{rule + 1}", "linear" if len(slopes) else "constant", (*slopes, constant)))
    largest_terms = np.append(1, np.abs(rules.ranges).max(axis=1))[: rules.consequents.shape[1]]
    reach = (np.abs(rules.consequents) @ largest_terms).max() + 1
    return _section("Output1", rules.target, rules.target.natural(np.array([-reach, reach])), functions)


def _rules(rules: RuleBase) -> list[str]:
    def block(first_set: int, weight: float) -> list[str]:
        return [
            f"{' '.join(map(str, sets + first_set))}, {number} ({weight:.17g}) : 1"
            for number, sets in enumerate(rules.rule_sets, start=1)
        ]

    lines = ["", "[Rules]", *block(1, 1.0)]
    if rules.shape.has_edges:
        lines += block(1 + rules.sets.shape[1], math.exp(FALLBACK_LEVEL))
    return lines


def _name(scale: Scale) -> str:
    return f"ln_{scale.quantity.symbol}" if scale.is_logged else scale.quantity.symbol


def _transforms(rules: RuleBase) -> list[str]:
    """Users' text is quoted in ASCII, so that it cannot end a comment."""
    lines = [
        f"Input {n}: {_name(scale)} is {'ln of ' if scale.is_logged else ''}{scale.quantity.header!a}."
        for n, scale in enumerate(rules.inputs, start=1)
    ]
    target = rules.target
    lines.append(f"Result: {target.quantity.header!a} is {'exp(output)' if target.is_logged else 'the output'}.")
    for category, values in rules.categories:
        table = ", ".join(f"{level!a}: {value!r}" for level, value in zip(category.levels, values, strict=True))
        lines.append(f"Then {'multiply by' if target.is_logged else 'add'} the value for {category.header!a}: {table}.")
    if rules.shape.has_edges:
        lines.append("The rules of tiny weight make the nearest rule govern wherever no other fires.")
    return lines


Function = tuple[str, str, Iterable[Any]]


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


def _section(heading: str, scale: Scale, limits: Iterable[float], functions: Sequence[Function]) -> list[str]:
    return [
        *("", f"[{heading}]", f"Name='{_name(scale)}'", f"Range={_vector(limits)}", f"NumMFs={len(functions)}"),
        *(f"MF{n}='{name}':'{kind}',{_vector(values)}" for n, (name, kind, values) in enumerate(functions, start=1)),
    ]


def _vector(values: Iterable[float]) -> str:
    return f"[{' '.join(f'{value:.17g}' for value in values)}]"


def _require_no_underflow(rules: RuleBase) -> None:
    """MATLAB does not work in log space. One rule that never underflows is enough; failing that, try many corners."""
    if rules.shape.has_edges:
        return
    places = np.arange(len(rules.inputs))
    centres, *sizes = np.moveaxis(rules.sets[places, rules.rule_sets], -1, 0)[..., None]
    at_ends = rules.shape.log_grade(rules.ranges - centres, *sizes)
    if at_ends.min(axis=2).sum(axis=1).max() < _SMALLEST_LOG:
        corners = np.random.default_rng(0).integers(2, size=(_CORNERS_TRIED, len(places)))
        if at_ends[:, places, corners].sum(axis=2).max(axis=0).min() < _SMALLEST_LOG:
            raise InputError("These rules are too narrow for a .fis file: in places they would all underflow to zero.")
