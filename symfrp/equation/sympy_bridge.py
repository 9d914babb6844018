"""An equation as one SymPy expression, and the parts of an equation from one.

A lookup is converted to `Piecewise((1.1, Eq(surface, ribbed)), (0.9, Eq(surface, sanded)))`: the category and each of
its levels are symbols. Where a category decides a condition, the whole expression has such a case for each level.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from symfrp.algebra.expression import Call, names_in, walk
from symfrp.algebra.from_sympy import formula_from_sympy, real_value
from symfrp.algebra.naming import safe_symbol
from symfrp.algebra.parser import MAX_DEPTH, parse_formula
from symfrp.algebra.printers import as_text
from symfrp.algebra.symbolic import FLOAT_BITS, as_sympy
from symfrp.columns import split_header
from symfrp.equation.content import EquationContent
from symfrp.equation.parts import UNBOUNDED, Lookup, Quantity, Step, Variable
from symfrp.errors import InputError, quoted, setting, suggestion
from symfrp.units import is_known, is_same_unit


class Parts(NamedTuple):
    """The parts of an equation that an expression determines."""

    result: Quantity
    variables: tuple[Variable, ...]
    steps: tuple[Step | Lookup, ...]


class _Table(NamedTuple):
    category: str
    values: dict[str, float]
    """By level: the case's number, or its position if any case is a formula."""
    is_numeric: bool


def whole_expression(equation: EquationContent) -> Any:
    """Return the result in the variables' symbols, with every step and parameter substituted."""
    return _case_by_case(equation, _deciding_categories(equation), {})


def _deciding_categories(equation: EquationContent) -> list[Variable]:
    """Return the categories on which some `if` depends. SymPy cannot hold their lookups inside a condition."""
    nodes = (node for step in equation.steps if isinstance(step, Step) for node in walk(step.formula))
    conditions = (node.args[0] for node in nodes if isinstance(node, Call) and node.operator == "if")
    needed = {name for condition in conditions for name in names_in(condition)}
    for step in reversed(equation.steps):
        if step.symbol in needed:
            needed.update(step.uses)
    return [each for each in equation.variables if each.levels and each.symbol in needed]


def _case_by_case(equation: EquationContent, waiting: list[Variable], chosen: Mapping[str, str]) -> Any:
    """Return the expression at the `chosen` levels, with a case for every level of the `waiting` categories."""
    if waiting:
        category, *others = waiting
        cases = {
            level: _case_by_case(equation, others, {**chosen, category.symbol: level}) for level in category.levels
        }
        return _by_level(category.symbol, cases)
    known = {each.symbol: sympy.Float(each.value, precision=FLOAT_BITS) for each in equation.parameters}
    for step in equation.steps:
        if isinstance(step, Lookup):
            values = {level: sympy.Float(value, precision=FLOAT_BITS) for level, value in step.table}
            known[step.symbol] = values[chosen[step.by]] if step.by in chosen else _by_level(step.by, values)
        else:
            known[step.symbol] = as_sympy(step.formula, known)
    return known[equation.result.symbol]


def _by_level(category: str, values: Mapping[str, Any]) -> Any:
    tests = (sympy.Eq(sympy.Symbol(category), sympy.Symbol(level), evaluate=False) for level in values)
    return sympy.Piecewise(*zip(values.values(), tests, strict=True))


def parts_from_sympy(
    expression: Any, result: str, units: Mapping[str, str], ranges: Mapping[str, tuple[float, float]]
) -> Parts:
    """Return the parts of an equation from a SymPy expression.

    The variables are the numeric inputs in order of name, then the categories. There is a step for each lookup, then a
    step for the result.
    """
    if not isinstance(expression, sympy.Expr):
        raise InputError(
            f"A SymPy expression, such as 2 * sympy.Symbol('d'), is needed; got {type(expression).__name__}. "
            "Text is not accepted. For an Eq, give the right-hand side."
        )
    try:
        return _parts(expression, result, units, ranges)
    except RecursionError:
        raise InputError(f"The SymPy expression is nested more than {MAX_DEPTH} deep.") from None


def _parts(expression: Any, result: str, units: Mapping[str, str], ranges: Mapping[str, tuple[float, float]]) -> Parts:
    leaves = dict(_symbols_and_tables(expression))
    tables = {node: table for node, table in leaves.items() if table is not None}
    symbols = sorted((node for node in leaves if node not in tables), key=lambda node: node.name)
    levels = {table.category: tuple(table.values) for table in tables.values()}
    numeric = [node.name for node in symbols]
    _require_distinct([result, *numeric, *levels])
    _require_among("units", units, [result, *numeric])
    _require_among("ranges", ranges, numeric)

    taken: set[str] = set()

    def new_symbol(name: str) -> str:
        symbol = safe_symbol(split_header(name)[0], taken)
        taken.add(symbol)
        return symbol

    outcome = Quantity(symbol=new_symbol(result), **_header_and_unit(result, units))
    variables, names = [], {}
    for node in symbols:
        names[node] = new_symbol(node.name)
        variable = Variable(symbol=names[node], possible=_assumed(node), **_header_and_unit(node.name, units))
        variables.append(replace(variable, range=_range(node.name, ranges)))
    categories = {name: Variable(symbol=new_symbol(name), header=name, levels=levels[name]) for name in levels}

    steps: list[Step | Lookup] = []
    positions: dict[Any, str] = {}
    for node, table in tables.items():
        category = categories[table.category].symbol
        symbol = new_symbol(f"k_{category}" if table.is_numeric else f"case_{category}")
        (names if table.is_numeric else positions)[node] = symbol
        steps.append(Lookup(symbol=symbol, by=category, table=tuple(table.values.items())))
    formula = formula_from_sympy(expression, names, positions)
    parse_formula(as_text(formula))  # refuse now what could not be saved later
    steps.append(Step(symbol=outcome.symbol, formula=formula))
    return Parts(outcome, (*variables, *categories.values()), tuple(steps))


def _symbols_and_tables(node: Any) -> Iterator[tuple[Any, _Table | None]]:
    """Yield each symbol that represents a number, and each Piecewise that is a lookup, with its table."""
    if isinstance(node, sympy.Symbol):
        yield node, None
    elif table := _as_table(node):
        yield node, table
        for value, _ in node.args:
            yield from _symbols_and_tables(value)
    else:
        for arg in node.args:
            yield from _symbols_and_tables(arg)


def _as_table(node: Any) -> _Table | None:
    if node.func is not sympy.Piecewise:
        return None
    is_numeric = all(value.is_Number for value, _ in node.args)
    cases = []
    for position, (value, condition) in enumerate(node.args):
        # SymPy joins neighbouring levels of equal value with Or.
        for test in sympy.Or.make_args(condition):
            if not (test.func is sympy.Eq and all(side.is_Symbol for side in test.args)):
                return None
            cases.append(({side.name for side in test.args}, real_value(value) if is_numeric else float(position)))
    # SymPy may swap the sides of an Eq, so the category is identified only as the one name in every case.
    shared = set.intersection(*(sides for sides, _ in cases))
    if len(shared) != 1:
        return None
    values: dict[str, float] = {}
    for sides, value in cases:
        (level,) = sides - shared or shared  # a level may have its category's name
        values.setdefault(level, value)
    return _Table(shared.pop(), values, is_numeric)


def _require_distinct(names: list[str]) -> None:
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(
            f"The name {quoted(repeated)} is used for two things. Symbols of one name must have the same assumptions, "
            f"a category cannot be used as a number, and {setting('result')} must not be an input's name."
        )


def _require_among(setting_name: str, given: Mapping[str, Any], known: list[str]) -> None:
    for name in given:
        if not isinstance(name, str) or name not in known:
            raise InputError(
                f"{setting(setting_name)} takes the names {quoted(known)}, as text; got {name!r}."
                f"{suggestion(str(name), known)}"
            )


def _header_and_unit(name: str, units: Mapping[str, str]) -> dict[str, Any]:
    """Return the header and the unit for a name. A name may include its unit already, as `d (mm)` does."""
    stated = split_header(name)[1]
    unit = units.get(name, stated if is_known(stated) else "")
    if unit and not is_known(unit):
        raise InputError(f'The unit "{unit}" that {setting("units")} gives for "{name}" is not known.')
    if stated and unit and not (is_known(stated) and is_same_unit(stated, unit)):
        raise InputError(f'The name "{name}" and its unit "{unit}" disagree.')
    return {"header": f"{name} ({unit})" if unit and not stated else name, "unit": unit}


def _range(name: str, ranges: Mapping[str, tuple[float, float]]) -> tuple[float, float]:
    try:
        low, high = ranges.get(name, UNBOUNDED)
        return float(low), float(high)
    except (TypeError, ValueError):
        raise InputError(f'{setting("ranges")} needs two numbers for "{name}"; got {ranges[name]!r}.') from None


def _assumed(symbol: Any) -> tuple[float, float]:
    """Return the possible values under a symbol's assumptions.

    SymPy may have relied on a symbol's sign, as in sqrt(x**2) = x, so the other sign must give no result.
    """
    if symbol.is_nonnegative:
        return 0.0, math.inf
    return (-math.inf, 0.0) if symbol.is_nonpositive else UNBOUNDED
