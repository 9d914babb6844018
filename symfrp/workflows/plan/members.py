"""The members that a plan is for, and the user's own tables of members and of specimens."""

from typing import Any

import numpy as np
import pandas as pd

from symfrp.catalogue.matching import Matcher
from symfrp.columns import levels_in, row_labels
from symfrp.equation import Equation
from symfrp.errors import InputError, listed, setting
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.plan.spec import PlanSpec
from symfrp.workflows.plan.specimens import Limits, built, size_powers
from symfrp.workflows.settings.shared import Reading

_MOST_ROWS = 5000


def members_to_design(
    spec: PlanSpec, equation: Equation, table: pd.DataFrame, tested: pd.DataFrame, listed_ones: pd.DataFrame | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the members that will be designed, and their weights. A list to choose from widens the tested range."""
    if spec.members is not None:
        members = read_members(spec.members, "members", equation)
        return members, np.ones(len(members))
    if listed_ones is not None:
        members = pd.concat([tested, listed_ones], join="inner", ignore_index=True)
    elif (members := built(table, tested, Limits({}, {}), {}, spec.seed + 1)).empty:
        members = tested
    sizes = members[list(size_powers(table, members))].rank(pct=True).mean(axis=1)
    return members, sizes.rank(pct=True).fillna(1.0).to_numpy()


def read_members(file: Any, name: str, equation: Equation, group: str | None = None) -> pd.DataFrame:
    """Read the table that a setting names, in the columns and units of the tests.

    The table needs only the equation's inputs.
    """
    try:
        table = Source(Reading.of({"file": file})).table
        matcher = Matcher(table, equation.variables, is_clause=False)
        columns = {
            each.header: levels_in(table[matcher.category(each)])
            if each.levels
            else matcher.number(each).value.values(table)
            for each in equation.variables
            if each in equation.inputs or each.header in table
        }
    except InputError as error:
        raise InputError(f"In {setting(name)}: {error}") from None
    if len(table) > _MOST_ROWS:
        raise InputError(f"{setting(name)} takes at most {_MOST_ROWS:,} rows.")
    rows = pd.DataFrame(
        columns | ({group: levels_in(table[group])} if group and group in table else {}), row_labels(table)
    )
    if len(empty := rows.index[rows[[each.header for each in equation.inputs]].isna().any(axis=1)]):
        raise InputError(f"In {setting(name)}, row {listed(empty)} lacks an input of the equation. Fill it in.")
    return rows.dropna(axis=1)
