"""Formula text as an Equation in a sample's inputs. Whatever symfrp prints of an equation can be pasted back."""

import re

from symfrp.algebra.expression import names_in
from symfrp.algebra.naming import ratio_names
from symfrp.algebra.parser import parse_formula, with_symbols
from symfrp.equation import Equation, Lookup, Quantity, Step, Variable
from symfrp.errors import InputError, listed, suggestion
from symfrp.fitting.sample import Sample

_NUMBER = r"[+-]?[\d.]+(?:[eE][+-]?\d+)?"
_LINE_BREAK = re.compile(r"\n|;(?![^(){}]*[)}])")
_ASSIGNMENT = re.compile(r"(?P<symbol>[A-Za-z]\w*)\s*=\s*(?P<formula>.*)")
_PARAMETER = re.compile(rf"(?P<value>{_NUMBER})\s+\(.*\)")
_LOOKUP = re.compile(r"by (?P<category>\w+) (?P<table>\{.*\})")
_NEUTRAL = {"k": 1.0, "c": 0.0}
"""A line of the front names a category's factor `k_surface`, or its term `c_surface`, without giving the table."""


def pasted_equation(sample: Sample, text: str) -> Equation:
    """One formula, or several lines of `symbol = formula` of which the last gives the result."""
    printed = ratio_names({each.symbol: each.header for each in sample.variables})
    categories = {each.symbol: each for each in sample.variables if each.levels}
    known = [each.symbol for each in sample.variables if not each.levels]
    steps: list[Step | Lookup] = []
    for line in [line.strip() for line in _LINE_BREAK.split(text) if line.strip()] or [""]:
        assignment = _ASSIGNMENT.fullmatch(line)
        symbol = assignment["symbol"] if assignment else sample.new_symbol(sample.result.symbol, known)
        right = assignment["formula"] if assignment else line
        if (lookup := _LOOKUP.fullmatch(right)) and lookup["category"] in categories:
            steps.append(_lookup(symbol, categories[lookup["category"]], lookup["table"]))
        else:
            parameter = _PARAMETER.fullmatch(right)
            formula = parse_formula(with_symbols(parameter["value"] if parameter else right, printed))
            steps += [_unstated(name, categories, known) for name in names_in(formula) if name not in known]
            steps.append(Step(symbol=symbol, formula=formula))
        known = list(dict.fromkeys([*known, *(step.symbol for step in steps)]))
    result = Quantity(symbol=steps[-1].symbol)
    return Equation(result=result, variables=sample.variables, steps=tuple(steps), kind="mean")


def _lookup(symbol: str, category: Variable, table: str) -> Lookup:
    values = {level: re.search(rf"(?:^\{{|, ){re.escape(level)}: ({_NUMBER})", table) for level in category.levels}
    found = tuple((level, float(value[1])) for level, value in values.items() if value)
    return Lookup(symbol=symbol, by=category.symbol, table=found)


def _unstated(name: str, categories: dict[str, Variable], known: list[str]) -> Lookup:
    letter, _, category = name.partition("_")
    if letter not in _NEUTRAL or category not in categories:
        raise InputError(
            f'The formula uses "{name}", which is not a numeric input.{suggestion(name, known)} '
            f"The symbols are {listed(known, 30)}."
        )
    table = tuple((level, _NEUTRAL[letter]) for level in categories[category].levels)
    return Lookup(symbol=name, by=category, table=table)
