"""The user's own descriptions of an equation's symbols."""

from collections.abc import Mapping
from dataclasses import replace

from symfrp.equation import Equation


def with_meanings(equation: Equation, meanings_by_header: Mapping[str, str]) -> Equation:
    """Set the description of the result, and of each variable, whose header has a meaning."""
    result = equation.result
    variables = tuple(
        replace(each, description=meanings_by_header.get(each.header, each.description)) for each in equation.variables
    )
    if meaning := meanings_by_header.get(result.header):
        if (margin := equation.origin.calibration) is not None:  # it must still say that it is not the mean
            meaning += f", {'lower' if margin.safe_side == 'lower' else 'upper'} {equation.kind} value"
        result = replace(result, description=meaning)
    return replace(equation, result=result, variables=variables)
