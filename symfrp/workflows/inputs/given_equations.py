"""The ways in which a job is given an equation: a file, a catalogue entry, an Equation, or typed text."""

import os
import re
from dataclasses import replace
from typing import Any

import numpy as np

from symfrp.catalogue import find_equation
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.locating import catalogue_files
from symfrp.errors import InputError
from symfrp.fitting.pasted import pasted_equation
from symfrp.fitting.sample import make_sample

TYPED = "typed"
"""The status of a formula that was given as text."""

_NAME = re.compile(r"[\w.-]+|.*\.toml")


def is_typed(given: Any) -> bool:
    """Return whether `given` is a formula's text. A misspelt name is not, so that it gets a suggestion."""
    if not isinstance(given, str) or _NAME.fullmatch(given):
        return False
    return not os.path.isfile(given) and given not in catalogue_files()  # noqa: PTH113, a formula is too long for Path


def as_equation(given: Any, design: bool = False) -> Equation:
    """Return the given Equation, or load it from a file or the catalogue. With `design`, apply its design factors."""
    if not isinstance(given, str | Equation):
        raise InputError(f"An equation is a file, a name in the catalogue or an Equation; got {type(given).__name__}.")
    equation = given if isinstance(given, Equation) else find_equation(given)
    return equation.factored() if design else equation


def typed_equation(text: str, tests: TestData) -> Equation:
    """Read a formula that is in the symbols and units of the tests' inputs, and that gives the target in its unit."""
    sample = make_sample(tests.inputs, tests.target, tests.studies, np.ones(len(tests.target)))
    equation = pasted_equation(sample, text)
    result = replace(sample.result, symbol=equation.result.symbol)
    return replace(equation, result=result).with_provenance(status=TYPED)
