"""The kinds that a refit or a correction takes from the equation that it starts from."""

from typing import Any

from symfrp.columns import split_header
from symfrp.data.cleaning import Cleaned
from symfrp.glossary import UNKNOWN, column_kind, kind_named, kinds_of
from symfrp.workflows.inputs.given_equations import as_equation, is_typed

_KIND_WITH_SIDE = {"lower": "resistance", "higher": "demand"}


def parent_kinds(spec: Any, cleaned: Cleaned) -> dict[str, str]:
    """Return, by header, the kinds that were decided for the parent and that the table would not get by itself.

    Without these, a refit would guess again, and could take the other safe side.
    """
    given = getattr(spec, "refit", None) or getattr(spec, "correct", None)
    if given is None or is_typed(given):
        return {}
    parent, table, target = as_equation(given), cleaned.table, cleaned.header(spec.target)
    if target not in table:
        return {}
    is_fitted = parent.origin.fit is not None
    of_parent = {split_header(each.header)[0]: each.kind for each in parent.variables if is_fitted}
    kinds = {header: of_parent.get(split_header(header)[0], "") for header in table.columns}
    kinds[target] = parent.result.kind if is_fitted else ""

    side = (kind_named(kinds[target]) if kinds[target] else column_kind(table, target, is_result=True)).safe_side
    if parent.safe_side and side != parent.safe_side:
        if side is None or parent.result.kind:
            kinds[target] = _KIND_WITH_SIDE[parent.safe_side]
        elif is_fitted:  # a file from before the glossary, whose side may be a wrong guess
            kinds[target] = UNKNOWN.name
    return {
        header: kind_named(name).name
        for header, name in kinds.items()
        if name and header not in kinds_of(table).stated and name != column_kind(table, header, header == target).name
    }
