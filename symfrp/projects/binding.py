"""Which columns the chosen equation and the clauses take."""

from functools import lru_cache
from typing import NamedTuple

from symfrp.algebra.naming import safe_symbol
from symfrp.catalogue import mappable_symbols
from symfrp.columns import split_header
from symfrp.equation import Equation
from symfrp.equation.parent import clause_amended_by
from symfrp.projects.cleaning.applying import Settings, clause_symbols
from symfrp.projects.cleaning.naming import ColumnId
from symfrp.projects.cleaning.review import Review
from symfrp.projects.state import Front
from symfrp.projects.view import View
from symfrp.workflows.inputs.clauses import find_clauses
from symfrp.workflows.settings.spec import Spec


class Binding(NamedTuple):
    """How one job finds its formulas' inputs."""

    settings: Settings
    stated: dict[str, ColumnId]
    """The columns that the user chose for symbols, limited to those that the job reads."""


def binding_for(view: View, spec: type[Spec], file: str | None, front: Front | None) -> Binding:
    """Return the columns that a job uses for the equation in `file`, if it takes one, and for any clauses.

    An equation that was derived here takes the columns that it was derived from, whatever they are called now. Any
    other takes its columns as the clauses do.
    """
    if "map" not in spec.model_fields:
        return Binding({}, {})
    found, has_rivals = view.review, "equation_map" in spec.model_fields
    equation = None if file is None else view.equation(file)
    # An amendment is in its clause's symbols.
    front = None if equation is None or clause_amended_by(equation) else front
    takes_clauses = has_rivals or "clause" in spec.model_fields
    symbols = mappable_symbols(equation) if equation is not None and front is None else set()
    stated = {
        symbol: column
        for symbol, column in found.mapping.items()
        if symbol in symbols or (takes_clauses and symbol in clause_symbols())
    }
    headers = {symbol: found.naming.headers[column] for symbol, column in stated.items()}
    own = {} if equation is None or front is None else _own_columns(found, equation, front, bool(stated))
    return Binding({"map": headers, "equation_map": own} if has_rivals else {"map": headers | own}, stated)


def _own_columns(found: Review, equation: Equation, front: Front, is_needed: bool) -> dict[str, str]:
    """Return the header for each of the equation's symbols.

    The result is empty if every column would be found by its own name, unless `is_needed`.
    """
    excluded = [found.naming.find(each) for each in found.settings.get("exclude", [])]
    columns = {each: front.columns.get(each.symbol, "") for each in equation.variables}
    headers = {
        each: found.naming.headers[column]
        for each, column in columns.items()
        if column in found.naming.headers and (each in equation.inputs or column not in excluded)
    }
    is_renamed = any(
        header != each.header or safe_symbol(split_header(header)[0], ()) != each.symbol
        for each, header in headers.items()
    )
    return {each.symbol: header for each, header in headers.items()} if is_renamed or is_needed else {}


def clause_columns(found: Review) -> dict[str, str]:
    """Return the header that the user chose for each symbol of the clauses."""
    return {symbol: found.naming.headers[column] for symbol, column in found.mapping.items()}


@lru_cache(8)
def fitting_clauses(found: Review) -> dict[str, str]:
    """List the catalogue's clauses that fit the tests, with their titles by name."""
    if found.tests is None or not found.allows_fit or not found.with_role("result"):
        return {}
    clauses = find_clauses(found.tests, None, clause_columns(found))
    return {name: each.equation.name or name for name, each in clauses.bound.items()}
