"""The conditions that selected the tests, recorded in the equation that was derived from them."""

from dataclasses import replace

from symfrp.algebra.expression import Expr, Name, names_in, substitute
from symfrp.algebra.naming import safe_symbol
from symfrp.columns import DEFINED, levels_in, split_header
from symfrp.data import TestData
from symfrp.data.history import Condition
from symfrp.data.roles import MOST_LEVELS
from symfrp.equation import Equation, Variable


def with_conditions(equation: Equation, tests: TestData) -> Equation:
    """Add each condition on the equation's variables to its scope, and any other to its notes and its record."""
    unstated = []
    # Leaving out a study only cleans the tests. It does not limit where the equation holds.
    for condition in (each for each in tests.conditions if each.category is None or each.category != tests.group):
        if (comparison := _in_symbols(condition, equation, tests)) is not None:
            equation = _with_comparison(equation, comparison)
        elif condition.category not in [each.header for each in equation.variables]:  # else its levels state it
            equation = _with_levels(equation, condition, tests)
            unstated.append(condition.text)
    if not unstated:
        return equation
    notes = [f"It rests only on tests where {text}." for text in unstated]
    known = equation.origin.fit.only_where if equation.origin.fit else []
    equation = replace(equation, notes=tuple(dict.fromkeys([*equation.notes, *notes])))
    return equation.with_provenance(only_where=list(dict.fromkeys([*known, *unstated])))


def _in_symbols(condition: Condition, equation: Equation, tests: TestData) -> Expr | None:
    if condition.comparison is None:
        return None
    symbols = {each.header: each.symbol for each in equation.variables if not each.levels}
    defined = {header: each for header, each in tests.table.attrs.get(DEFINED, {}).items() if header not in symbols}
    comparison = condition.comparison.written_out(defined)
    if not symbols.keys() >= set(comparison.headers):
        return None
    return substitute(comparison.formula, {each.symbol: Name(symbols[each.header]) for each in comparison.columns})


def _with_comparison(equation: Equation, comparison: Expr) -> Equation:
    names = names_in(comparison)
    # The range of an unused input already states this. In the scope, the input would become a required column.
    is_on_idle_input = len(names) == 1 and names[0] not in [each.symbol for each in equation.inputs]
    return (
        equation
        if is_on_idle_input or comparison in equation.scope
        else replace(equation, scope=(*equation.scope, comparison))
    )


def _with_levels(equation: Equation, condition: Condition, tests: TestData) -> Equation:
    """Add a category that selected the tests as a variable that no step uses, so that another level is flagged."""
    header = condition.category
    if header in (None, tests.target.name):
        return equation
    levels = sorted(set(levels_in(tests.table[header])))
    if len(levels) > MOST_LEVELS:
        return equation
    taken = {part.symbol for part in (*equation.variables, *equation.parameters, *equation.steps)}
    category = Variable(
        symbol=safe_symbol(split_header(str(header))[0], taken), header=str(header), levels=tuple(levels)
    )
    return replace(equation, variables=(*equation.variables, category))
