"""Limits that the user types, such as "V <= 0.3 * fc * b * d"."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from symfrp.algebra.column_formula import ColumnFormula
from symfrp.algebra.expression import Call, Expr, names_in
from symfrp.data.history import OwnLimit
from symfrp.data.shaping import is_on_levels, rows_that_meet
from symfrp.errors import InputError, setting

_RISING, _FALLING = ("lt", "le"), ("gt", "ge")


def read_limit(table: pd.DataFrame, text: str, aliases: Mapping[str, str]) -> OwnLimit:
    """Read one comparison of two formulas in the table's columns. Units are converted as in any condition."""
    whole = None if is_on_levels(text) else rows_that_meet(table, text, aliases)[1].comparison
    if whole is None or not isinstance(whole.formula, Call) or whole.formula.operator not in (*_RISING, *_FALLING):
        raise InputError(
            f'{setting("limit", text)} must be one comparison with <= or >=, as in "V <= 0.3 * fc * b * d".'
        )

    def side(formula: Expr) -> ColumnFormula:
        assert whole is not None
        used = names_in(formula)
        return replace(whole, formula=formula, columns=tuple(each for each in whole.columns if each.symbol in used))

    left, right = map(side, whole.formula.args)
    return OwnLimit(text, left, right) if whole.formula.operator in _RISING else OwnLimit(text, right, left)
