"""The numbers in an equation's steps that a fit can change, and those that stay as written."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from symfrp.algebra.expression import Call, Expr, Name, Number, call, names_in, walk
from symfrp.algebra.printers import number_text
from symfrp.equation import Equation, Lookup, Step
from symfrp.errors import InputError, listed, suggestion
from symfrp.fitting.exact_numbers import exact_numbers
from symfrp.fitting.products import Path

Steps = Sequence[Step | Lookup]

ALL = "all"
_DISTINCT = 1e-5


class Constant(NamedTuple):
    """One number of one step."""

    step: int
    path: Path
    """The operand positions that lead to the number in the formula, or its row in a table."""
    value: float
    role: Literal["constant", "exponent", "level"]


def constants_in(steps: Steps, with_tables: bool, skipped: Collection[str] = ()) -> list[Constant]:
    """List the numbers from the result backwards, except those of the `skipped` steps.

    Zeros, ones, whole or fractional exponents and thresholds are left out.
    """
    found = [
        Constant(index, path, value, "exponent" if is_exponent else "constant")
        for index, step in reversed(list(enumerate(steps)))
        if isinstance(step, Step) and step.symbol not in skipped
        for path, value, is_exponent in _adjustable(step.formula, ())
    ]
    tables = [
        (index, step.table)
        for index, step in enumerate(steps)
        if isinstance(step, Lookup) and with_tables and step.symbol not in skipped
    ]
    return found + [
        Constant(index, (row,), value, "level") for index, table in tables for row, (_, value) in enumerate(table)
    ]


def without_exact_numbers(equation: Equation, constants: Sequence[Constant]) -> list[Constant]:
    """Leave out the numbers that convert units or come from geometry."""
    exact = exact_numbers(equation)
    return [each for each in constants if (each.step, each.path) not in exact]


def unknown_constants(steps: Steps, symbols: Collection[str]) -> list[Constant]:
    """List the constants that were typed as these names. Each is a step of one number."""
    nodes = [node for step in steps if isinstance(step, Step) for node in walk(step.formula)]
    exponents = [node.args[1] for node in nodes if isinstance(node, Call) and node.operator == "pow"]
    exponents += [each.args[0] for each in exponents if isinstance(each, Call) and each.operator == "neg"]
    return [
        Constant(index, (), step.formula.value, "exponent" if Name(step.symbol) in exponents else "constant")
        for index, step in enumerate(steps)
        if step.symbol in symbols and isinstance(step, Step) and isinstance(step.formula, Number)
    ]


def constant_name(steps: Steps, constant: Constant) -> str:
    """Name a constant as `hold` does: "k_d:0.2"."""
    return f"{steps[constant.step].symbol}:{number_text(abs(constant.value))}"


def _adjustable(formula: Expr, path: Path, is_exponent: bool = False) -> Iterator[tuple[Path, float, bool]]:
    if isinstance(formula, Number) and abs(formula.value) not in (0, 1):
        yield path, formula.value, is_exponent
    if not isinstance(formula, Call):
        return
    for place, operand in enumerate(formula.args):
        is_power = (formula.operator, place) == ("pow", 1)
        if (formula.operator, place) != ("if", 0) and not (is_power and is_exact(operand)):
            yield from _adjustable(operand, (*path, place), is_power and isinstance(operand, Number))


def is_exact(exponent: Expr) -> bool:
    """Return whether an exponent is written as a whole number or a fraction."""
    return not names_in(exponent) and not (isinstance(exponent, Number) and not exponent.value.is_integer())


def with_values(steps: Steps, values: Mapping[Constant, float]) -> tuple[Step | Lookup, ...]:
    """Return the steps with these constants changed."""
    changed = list(steps)
    for constant, value in values.items():
        step = changed[constant.step]
        if isinstance(step, Step):
            formula = rewritten(step.formula, constant.path, lambda _, value=value: Number(value))  # type: ignore[misc]
            changed[constant.step] = replace(step, formula=formula)
        else:
            table = {level: value if (row,) == constant.path else old for row, (level, old) in enumerate(step.table)}
            pooled = float(np.mean(list(table.values())))
            changed[constant.step] = replace(step, table=tuple(table.items()), pooled=pooled)
    return tuple(changed)


def rewritten(formula: Expr, path: Path, change: Callable[[Expr], Expr]) -> Expr:
    """Return the formula with the part at the end of the path changed."""
    if not path:
        return change(formula)
    assert isinstance(formula, Call)
    operands = list(formula.args)
    operands[path[0]] = rewritten(operands[path[0]], path[1:], change)
    return call(formula.operator, *operands)


def distinct(gradients: np.ndarray) -> list[int]:
    """Return the indices of the columns that are neither zero nor a linear combination of earlier columns."""
    kept: list[int] = []
    for index, column in enumerate(gradients.T):
        earlier = gradients[:, kept]
        rest = column - earlier @ np.linalg.lstsq(earlier, column, rcond=None)[0] if kept else column
        if np.linalg.norm(rest) > _DISTINCT * np.linalg.norm(column) > 0:
            kept.append(index)
    return kept


def named_constants(steps: Steps, constants: Sequence[Constant], names: Sequence[str]) -> set[Constant]:
    """Return the constants that the names select.

    Each name is a step's symbol, a number as it is written, both as in "k_d:0.2", or "all".
    """
    known: dict[str, set[Constant]] = {ALL: set(constants), **{step.symbol: set() for step in steps}}
    for each in constants:
        symbol, size = steps[each.step].symbol, number_text(abs(each.value))
        for name in (symbol, size, f"{symbol}:{size}"):
            known.setdefault(name, set()).add(each)
    chosen: set[Constant] = set()
    for name in names:
        if (spelling := _spelled(name)) not in known:
            offered = [each for each in known if ":" in each]
            raise InputError(
                f'There is no constant "{name}" to hold.{suggestion(spelling, known)} Give a step, a number or both: '
                f"{listed(offered, 30)}. Whole and fractional exponents are always held."
            )
        chosen |= known[spelling]
    return chosen


def _spelled(name: str) -> str:
    """Normalise a name, so that 0.50 matches 0.5 and a sign need not be given."""
    step, colon, number = str(name).replace(" ", "").rpartition(":")
    try:
        return f"{step}{colon}{number_text(abs(float(number)))}"
    except ValueError:
        return f"{step}{colon}{number}"
