"""The copies in an equation's record: of itself before any edit, and of the clause that it amends."""

import base64
from dataclasses import replace

from symfrp.equation.file import as_toml, from_toml
from symfrp.equation.model import Equation
from symfrp.equation.origin import AS_DERIVED, PARENT_FILE
from symfrp.errors import InputError


def with_own_steps(equation: Equation) -> Equation:
    """Record a copy of the equation, in base 64 so that a search and replace in the formulas cannot reach it."""
    copy = _packed(replace(equation, notes=(), provenance={}))
    return with_scored_parameters(equation).with_provenance(**{AS_DERIVED: copy})


def with_scored_parameters(equation: Equation) -> Equation:
    """Record the values of the parameters, since a score holds only for those values."""
    values = {each.symbol: each.value for each in equation.parameters}
    return equation.with_provenance(scored_parameters=values) if values else equation


def parent_of(equation: Equation) -> Equation | None:
    """Return the equation as it was derived: itself if it is not edited, and None if its record is insufficient."""
    fit = equation.origin.fit
    if fit is None or fit.steps_sha256 is None:
        return None
    if not equation.is_edited:
        return equation
    if AS_DERIVED not in equation.provenance:
        return None
    parent = _unpacked(equation, AS_DERIVED)
    of_the_edit = {
        "conversion_steps",
        "scored_parameters",
        *(("is_scored_edit", "score") if fit.is_scored_edit else ()),
    }
    record = {key: value for key, value in equation.provenance.items() if key not in of_the_edit}
    return replace(parent, provenance={**record, "steps_sha256": parent.steps_sha256})


def with_amended_clause(amendment: Equation, clause: Equation) -> Equation:
    """Record a copy of the clause that an equation amends."""
    return amendment.with_provenance(**{PARENT_FILE: _packed(clause)})


def clause_amended_by(equation: Equation) -> Equation | None:
    """Return the clause that an equation amends, as it was given; None for any other equation."""
    return _unpacked(equation, PARENT_FILE) if PARENT_FILE in equation.provenance else None


def _packed(equation: Equation) -> str:
    return base64.b64encode(as_toml(equation).encode()).decode()


def _unpacked(equation: Equation, key: str) -> Equation:
    try:
        return from_toml(base64.b64decode(equation.provenance[key], validate=True), key)
    except (ValueError, TypeError):
        raise InputError(f"The equation's record of its origin is damaged, at {key}. Derive it again.") from None
