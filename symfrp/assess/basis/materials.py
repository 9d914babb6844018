"""The bias and scatter of a resistance that is calculated from specified values and built with real ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess.basis.file import Basis
from symfrp.equation import Equation, Variable
from symfrp.equation.kinds import confirmed_kind
from symfrp.errors import InputError, setting
from symfrp.glossary import Kind, column_kind, is_specified_value

WHOLE = "the whole resistance"
_NUDGE = 0.01


@dataclass(frozen=True, eq=False)
class Materials:
    """The resistance with real materials and sizes, divided by that with specified ones. It is taken as lognormal."""

    bias: float
    """The bias as committees take it: the product of each bias to the power of its exponent."""
    cov: float
    median: float
    table: pd.DataFrame
    """Each input that is counted, with its statistics and its mean exponent in the equation."""
    exact: tuple[str, ...]
    """The headers of the numeric inputs that are not counted."""


class _Part(NamedTuple):
    """One input, or one variable on the whole resistance. Each array has a value for every test."""

    name: str
    counted_as: str
    biases: np.ndarray
    cov: float
    exponents: np.ndarray
    gains: np.ndarray
    """The logarithm of the factor by which the bias changes the resistance."""


def count_materials(
    equation: Equation, inputs: pd.DataFrame, basis: Basis, biases: Mapping[str, float], covs: Mapping[str, float]
) -> Materials:
    """Return the effect of real materials and sizes, taking each test as a member that is designed with its values.

    `biases` and `covs`, by header, override the basis.
    """
    numbers = [each for each in equation.inputs if not each.levels and each.symbol in _used_by_steps(equation)]
    own = [_of_an_input(equation, inputs, each, basis, biases, covs) for each in numbers]
    ones = np.ones(len(inputs))
    parts = [each for each in own if each is not None]
    for variable in (each for each in basis.variables if not each.kinds):
        whole = variable.bias_at(ones, "")
        parts.append(_Part(WHOLE, variable.name, whole, variable.cov, ones, np.log(whole)))

    gains = sum((each.gains for each in parts), 0 * ones)
    # Members differ in what they gain, as where a cap governs. That adds to the scatter.
    variance = sum(np.mean((each.exponents * each.cov) ** 2) for each in parts) + gains.var()
    mean_to_median = sum(each.exponents.mean() * math.log1p(each.cov**2) / 2 for each in parts)
    rows = [(each.name, each.counted_as, each.biases.mean(), each.cov, each.exponents.mean()) for each in parts]
    return Materials(
        bias=math.exp(gains.mean()),
        cov=math.sqrt(variance),
        median=math.exp(gains.mean() - mean_to_median),
        table=pd.DataFrame(rows, columns=["input", "counted as", "bias", "cov", "exponent"]),
        exact=tuple(each.header for each, part in zip(numbers, own, strict=True) if part is None),
    )


def _used_by_steps(equation: Equation) -> set[str]:
    return {name for step in equation.steps for name in step.uses}


def _of_an_input(
    equation: Equation,
    inputs: pd.DataFrame,
    variable: Variable,
    basis: Basis,
    given_biases: Mapping[str, float],
    given_covs: Mapping[str, float],
) -> _Part | None:
    """Return the statistics of one input, or None if neither the basis nor the user gives any."""
    header, values, kind = variable.header, inputs[variable.header].to_numpy(dtype=float), _kind(variable, inputs)
    # If the tests list specified values, their own bias and scatter already include those of the material.
    found = (
        []
        if is_specified_value(header, kind)
        else [each for each in basis.variables if any(map(kind.is_a, each.kinds))]
    )
    is_given = header in given_biases or header in given_covs
    if not found and not is_given:
        return None
    if header in given_biases:
        biases = np.full(len(values), given_biases[header])
    elif not variable.unit and any(each.unit for each in found):
        raise InputError(f'The basis needs the unit of "{header}". Add {setting("units")}.')
    else:
        biases = np.prod([np.ones(len(values)), *(each.bias_at(values, variable.unit) for each in found)], axis=0)
    cov = given_covs.get(header, math.hypot(*(each.cov for each in found)))

    def gain(factors: np.ndarray | float) -> np.ndarray:
        with np.errstate(all="ignore"):
            changed = equation.predict(inputs.assign(**{header: values * factors}))
            return np.nan_to_num(np.log(changed / equation.predict(inputs)), nan=0.0, posinf=0.0, neginf=0.0)

    exponents = (gain(math.exp(_NUDGE)) - gain(math.exp(-_NUDGE))) / (2 * _NUDGE)
    names = [*(each.name for each in found), *(["as given"] if is_given else [])]
    return _Part(header, ", ".join(names), biases, cov, exponents, gain(biases))


def _kind(variable: Variable, inputs: pd.DataFrame) -> Kind:
    """Return the equation's kind for the input, unless the column's own kind is a narrower one."""
    own, of_column = confirmed_kind(variable), column_kind(inputs, variable.header)
    return of_column if own.is_known and of_column.is_a(own.name) else own
