"""An Equation as a Python module that needs only NumPy."""

import inspect
import textwrap

from symfrp.algebra import values
from symfrp.algebra.expression import Call, walk
from symfrp.algebra.naming import safe_symbol
from symfrp.algebra.printers import PYTHON_HELPERS, as_python, as_text
from symfrp.equation import Equation, Lookup, Parameter, Step, Variable
from symfrp.equation.kinds import meaning_of
from symfrp.equation.parts import UNBOUNDED, Quantity
from symfrp.equation.tolerance import checked_ends
from symfrp.equation.wording import ONE_STUDY, kind_statement, remarks, title
from symfrp.files import PathLike, write_atomically

_MODULE = '''\
"""{kind}

Written by symfrp. `predict(table)` takes a DataFrame, or a dict of columns or single values, under the headers in
INPUTS. A column named after a parameter sets it. It gives one float per row, and NaN where an input is empty or
impossible, or the equation is undefined. `in_range(table)` says which rows lie inside the valid range and scope.
It does not say whether a row is far from every test.
"""

import numpy as np

NAME = {name!r}
KIND = {equation.kind!r}
NOTES = [
{notes}]
RESULT = {result!r}
INPUTS = {{
{inputs}}}
# The valid ranges, with an allowance for rounding.
_CHECKED_ENDS = {{
{ends}}}


def predict(table):
    return _evaluate(table)[0]


def in_range(table):
    result, inside = _evaluate(table)
    for header, about in INPUTS.items():
        if header in table and "levels" in about:
            inside &= np.isin(_levels(table[header]), about["levels"])
        elif header in table:
            column, (least, greatest) = _numbers(table[header]), _CHECKED_ENDS[header]
            inside &= ~((column < least) | (column > greatest))
    return inside & ~np.isnan(result)


@np.errstate(all="ignore")
def _evaluate(table):
{body}


def _numbers(column):
    return np.atleast_1d(np.asarray(column, dtype=float))


def _parameter(table, headers, usual, least, greatest):
    given = next((_numbers(table[header]) for header in headers if header in table), np.array([usual]))
    return np.where((given < least) | (given > greatest), np.nan, given)


def _levels(column):
    cells = np.atleast_1d(np.asarray(column, dtype=object))
    return [str(int(c)) if isinstance(c, (float, np.floating)) and c % 1 == 0 else str(c).strip() for c in cells]


def _look_up(header, levels, factors):
    for level in levels:
        if level not in factors and level not in ("None", "nan", "<NA>"):
            raise ValueError(f"{{header!r}} has no level {{level!r}}; its levels are {{list(factors)}}")
    return np.array([factors.get(level, np.nan) for level in levels], dtype=float)


def _rows(table):
    sizes = [np.size(table[header]) for header in table]
    return len(table.index) if hasattr(table, "columns") else max(sizes, default=1)


{helpers}'''

_OWN_NAMES = frozenset({"np", "table", "result", "inside", *PYTHON_HELPERS.values()})


def to_python(equation: Equation, path: PathLike | None = None) -> str:
    """Return the source of a Python module, and write it to `path` if one is given.

    The user's text appears only in string literals.

    Parameters
    ----------
    equation : Equation
        What the module's `predict` computes.
    path : str or path, optional
        The file to write.

    Examples
    --------
    >>> from symfrp import Equation
    >>> clause = Equation.load("csa-s806-12-shear")
    >>> "def predict(" in to_python(clause)
    True
    """
    source = _MODULE.format(
        equation=equation,
        kind=kind_statement(equation),
        name=title(equation),
        notes="".join(f"    {note!r},\n" for note in remarks(equation)),
        result={
            "header": equation.result.header,
            "unit": equation.result.unit,
            **_meaning(equation.result, is_result=True),
        },
        inputs="".join(f"    {header!r}: {about!r},\n" for header, about in _describe_inputs(equation).items()),
        ends="".join(
            f"    {each.header!r}: ({_ends(each.range)}),\n" for each in equation.variables if not each.levels
        ),
        body=textwrap.indent("\n".join(_body(equation)), "    "),
        helpers="\n\n".join(map(_helper_source, _helpers(equation))),
    )
    if path is not None:
        write_atomically(path, source)
    return source


def _describe_inputs(equation: Equation) -> dict[str, dict[str, object]]:
    described: dict[str, dict[str, object]] = {}
    for each in equation.variables:
        ends = {
            name: end for name, end in zip(("least", "greatest"), each.range, strict=True) if abs(end) < float("inf")
        }
        about = {"levels": list(each.levels)} if each.levels else {"unit": each.unit, **ends}
        described[each.header] = {**about, "needed": each in equation.inputs, **_meaning(each)}
    return described


def _meaning(quantity: Quantity, is_result: bool = False) -> dict[str, str]:
    return {"meaning": meaning} if (meaning := meaning_of(quantity, is_result)) else {}


def _body(equation: Equation) -> list[str]:
    symbols = [part.symbol for part in (*equation.inputs, *equation.parameters, *equation.steps)]
    names = {symbol: symbol for symbol in symbols}
    for symbol in _OWN_NAMES.intersection(symbols):
        names[symbol] = safe_symbol(symbol, {*_OWN_NAMES, *names.values()})
    headers = {each.symbol: each.header for each in equation.inputs}
    lines = [
        f"{names[each.symbol]} = {'_levels' if each.levels else '_numbers'}(table[{each.header!r}])"
        for each in equation.inputs
    ]
    for parameter in equation.parameters:
        in_design = "" if parameter.design is None else f"  # a safety factor, {float(parameter.design)!r} in design"
        usual = repr(float(parameter.value))
        if parameter in equation.settable:
            taken = [each.header for each in (equation.result, *equation.variables)]
            own = [header for header in parameter.headers if header not in taken]
            usual = f"_parameter(table, {own!r}, {usual}, {_ends(parameter.as_variable(parameter.symbol).possible)})"
        lines.append(f"{names[parameter.symbol]} = {usual}{in_design}")
    for step in equation.steps:
        if isinstance(step, Lookup):
            lines.append(f"{names[step.symbol]} = _look_up({headers[step.by]!r}, {names[step.by]}, {{")
            for level, value in step.table:
                lines.append(f"    {level!r}: {float(value)!r},{f'  # {ONE_STUDY}' if level in step.one_study else ''}")
            lines.append("})")
        else:
            lines += [f"# {as_text(step.formula)}", f"{names[step.symbol]} = _finite({as_python(step.formula, names)})"]
    lines.append(f"result = {names[equation.result.symbol]} + np.zeros(_rows(table))")
    for each in equation.inputs:
        if each.possible != UNBOUNDED:
            name = names[each.symbol]
            lines.append(
                f"result = np.where(np.clip({name}, {_ends(each.possible)}) == {name}, result, np.nan)  # if possible"
            )
    given: list[Variable | Parameter] = [*(each for each in equation.inputs if not each.levels), *equation.settable]
    if numeric := [names[each.symbol] for each in given]:
        lines.append(f"result = np.where({' | '.join(f'np.isnan({name})' for name in numeric)}, np.nan, result)")
    lines.append("inside = np.ones(len(result), dtype=bool)")
    lines += [f"inside &= {as_python(condition, names)} == 1" for condition in equation.checked_conditions]
    return [*lines, "return result, inside"]


def _ends(ends: tuple[float, float]) -> str:
    """Return both ends as source code, with the allowance for rounding."""
    return ", ".join(repr(float(end)).replace("inf", "np.inf") for end in checked_ends(ends))


def _helpers(equation: Equation) -> list[str]:
    formulas = [*(step.formula for step in equation.steps if isinstance(step, Step)), *equation.checked_conditions]
    used = {node.operator for formula in formulas for node in walk(formula) if isinstance(node, Call)}
    return ["_finite", *sorted({PYTHON_HELPERS[operator] for operator in used & PYTHON_HELPERS.keys()})]


def _helper_source(name: str) -> str:
    return inspect.getsource(getattr(values, name))
