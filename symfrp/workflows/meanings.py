"""The user's own words for what an equation's symbols stand for."""

from collections.abc import Mapping
from dataclasses import replace

from symfrp.equation import Equation


def with_meanings(equation: Equation, meanings_by_header: Mapping[str, str]) -> Equation:
    """Set the description of the result, and of each variable, whose header has a meaning."""
    result = equation.result
    variables = tuple(
        replace(each, description=meanings_by_header.get(each.header, each.description)) for each in equation.variables
    )
    described = replace(result, description=meanings_by_header.get(result.header, result.description))
    return replace(equation, result=described, variables=variables)
