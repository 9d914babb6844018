"""An Equation as a MATLAB function, which Octave also runs."""

import re
import textwrap
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

from symfrp.algebra.expression import Expr, Name
from symfrp.algebra.naming import safe_symbol
from symfrp.algebra.printers import as_matlab, as_text, number_text
from symfrp.equation import Equation, Lookup, Variable
from symfrp.equation.wording import ONE_STUDY, step_text
from symfrp.errors import InputError
from symfrp.export.function_parts import (
    DEFAULT_NAME,
    Arguments,
    arguments_of,
    comment,
    description,
    distinct_names,
    fixed_parameters,
    limits,
    shortened,
)
from symfrp.export.matlab_helpers import HELPERS, calls_in, helpers_for
from symfrp.files import PathLike, write_atomically

LONGEST_NAME = 63
_DEEPEST_PART = 24
"""MATLAB allows 32 nested brackets, so a deeper part of a formula gets a line of its own."""
# MATLAB's keywords, and those that Octave adds.
_KEYWORDS = """
    arguments break case catch classdef continue do else elseif end end_try_catch end_unwind_protect endarguments
    endclassdef endenumeration endevents endfor endfunction endif endmethods endparfor endproperties endspmd endswitch
    endwhile enumeration events for function global if methods otherwise parfor persistent properties return spmd
    switch try until unwind_protect unwind_protect_cleanup while
"""
# The names that the main function uses, besides the symbols and the local functions.
_OWN_NAMES = """
    NaN abs ans cos exp false in_range isempty isnan nargin narginchk nargout native2unicode nthroot parts pi result sin size
    strcmp true uint8 varargin varargout zeros
"""
# Functions of MATLAB and Octave whose names an engineer might give to a file. A toolbox has many more.
_BUILT_IN = """
    all alpha angle any area axes axis bar beta box cd ceil cell char class clc clear close compare copy cross date deal
    delete demo det diag diff dir disp display doc dot edit eig eps erf error eval example exist exit export eye factor
    figure filter find fit fix floor format full gamma get gradient grid help hold i image import Inf inf info input
    inv j legend length line linspace load log log10 log2 lookup max mean median mesh min mod mode more nan norm normal
    numel ones open path pause plot poly polyfit polyval power predict print prod psi quad quit rand range rank real
    rem reset residue round run save set sign solve sort spline sqrt std step struct sum surf surface table tan test text
    time title trace type var ver version view warning what which who
"""
_RESERVED = frozenset({*_KEYWORDS.split(), *_OWN_NAMES.split(), *HELPERS})

_USAGE = (
    "Written by symfrp. Give single values, or arrays of one size; give a category as text or as a cell array of text.",
    "Leave out an optional argument, or give [] for it.",
    "result is NaN where an input is NaN or impossible, or the equation is undefined.",
    "in_range is true where there is a result and the inputs lie inside the valid range and scope.",
)


def to_matlab(equation: Equation, path: PathLike | None = None) -> str:
    """Return the source of a vectorised MATLAB function, and write it to `path` if one is given.

    The function gives the result and, as a second output, whether the inputs lie inside the valid range and scope.

    Parameters
    ----------
    equation : Equation
        What the function computes.
    path : str or path, optional
        The file to write. The function takes its name, so that must be one that MATLAB can call. Without a path the
        function is named `equation`.

    Examples
    --------
    >>> from symfrp import Equation
    >>> clause = Equation.load("aci-440-1r-15-bond")
    >>> to_matlab(clause).splitlines()[0]
    'function [result, in_range] = equation(fc, C_db, le_db, alpha, cover_cap)'
    """
    name = DEFAULT_NAME if path is None else _function_name(Path(path))
    arguments, names = arguments_of(equation), distinct_names(equation, {*_RESERVED, name})
    signature = f"[result, in_range] = {name}({', '.join(names[each.symbol] for each in arguments.every)})"
    heading = [line for text in description(equation, names, [signature, *_USAGE]) for line in comment(text, "%")]
    sections = [
        _read_arguments(arguments, names),
        _steps(equation, names),
        _result(equation, arguments, names),
        _range_check(equation, arguments, names),
    ]
    body = textwrap.indent("\n\n".join("\n".join(lines) for lines in sections), "    ")
    main = "\n".join([f"function {signature}", *heading, "", body, "end"])
    source = "\n\n".join([main, *helpers_for(body)]) + "\n"
    if path is not None:
        write_atomically(path, source)
    return source


def is_function_name(name: str) -> bool:
    """Return whether MATLAB can call a file of this name without hiding a common function or one that it calls."""
    is_valid = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) is not None and len(name) <= LONGEST_NAME
    return is_valid and name not in _taken_names()


def _taken_names() -> set[str]:
    return {*_RESERVED, *_BUILT_IN.split(), *calls_in("\n".join(HELPERS.values()))}


def _function_name(path: Path) -> str:
    """Return the file's name, by which MATLAB calls the function."""
    name, taken = path.stem, _taken_names()
    if is_function_name(name):
        return name
    raise InputError(
        f'MATLAB calls a function by its file\'s name, which cannot be "{name}". Use a letter followed by letters, '
        f"digits or underscores, and no name of MATLAB's own: {safe_symbol(name[: LONGEST_NAME // 2], taken)}.m would do."
    )


def _read_arguments(arguments: Arguments, names: Mapping[str, str]) -> list[str]:
    lines = [f"narginchk({len(arguments.inputs)}, {len(arguments.every)});"]
    for place, variable in enumerate(arguments.every, start=1):
        name = names[variable.symbol]
        if variable not in arguments.inputs:
            usual = number_text(variable.example or 0) if variable in arguments.parameters else "NaN"
            lines.append(f"if nargin < {place} || isempty({name}), {name} = {usual}; end")
        lines.append(f"{name} = as_levels({name});" if variable.levels else f"{name} = as_numbers({name}, '{name}');")
    return [*lines, f"result = zeros(common_size({', '.join(names[each.symbol] for each in arguments.every)}));"]


def _steps(equation: Equation, names: Mapping[str, str]) -> list[str]:
    lines = [f"{names[each.symbol]} = {number_text(each.value)};" for each in fixed_parameters(equation)]
    for step in equation.steps:
        if isinstance(step, Lookup):
            lines.append(f"{names[step.symbol]} = look_up({names[step.by]}, '{names[step.by]}', {{")
            for level, value in step.table:
                remark = f"  % {ONE_STUDY}" if level in step.one_study else ""
                lines.append(f"    {_text(level)}, {number_text(value)}{remark}")
            lines.append("});")
        else:
            lines += comment(f"{step.symbol} = {step_text(step, equation)}", "%")
            parts, formula = _formula(step.formula, names)
            lines += [*parts, f"{names[step.symbol]} = defined({formula});"]
    return lines


def _result(equation: Equation, arguments: Arguments, names: Mapping[str, str]) -> list[str]:
    lines = [f"result = result + {names[equation.result.symbol]};", "% No result for an empty or impossible input."]
    for variable in arguments.needed:
        name = names[variable.symbol]
        empty = f"strcmp({name}, '')" if variable.levels else f"isnan({name})"
        faults = " | ".join([empty, *_beyond(variable, variable.possible, names)])
        lines.append(f"result(({faults}) & true(size(result))) = NaN;")
    return lines


def _range_check(equation: Equation, arguments: Arguments, names: Mapping[str, str]) -> list[str]:
    checks = []
    for variable in arguments.every:
        if variable.levels and variable in arguments.unused:
            checks.append(f"is_among({names[variable.symbol]}, {{{', '.join(map(_text, variable.levels))}}})")
        elif beyond := _beyond(variable, variable.range, names):
            checks.append(f"~({' | '.join(beyond)})")
    lines = ["in_range = ~isnan(result);", *(f"in_range = in_range & {check};" for check in checks)]
    for condition in equation.checked_conditions:
        parts, formula = _formula(condition, names)
        lines += [*comment(as_text(condition), "%"), *parts, f"in_range = in_range & {formula} == 1;"]
    return lines


def _formula(formula: Expr, names: Mapping[str, str]) -> tuple[list[str], str]:
    """Return the lines that compute a formula's deepest parts, and the formula that uses them."""
    lines: list[str] = []

    def set_aside(node: Expr) -> Expr:
        text = as_matlab(node, names)
        if max(accumulate((letter == "(") - (letter == ")") for letter in text)) <= _DEEPEST_PART:
            return node
        part = f"parts{{{len(lines) + 1}}}"
        lines.append(f"{part} = {text};")
        return Name(part)

    return lines, as_matlab(shortened(formula, set_aside), names)


def _beyond(variable: Variable, ends: tuple[float, float], names: Mapping[str, str]) -> list[str]:
    return [f"{as_matlab(limit, names)} == 1" for limit in limits(variable, ends)]


def _text(text: str) -> str:
    """Return a string literal. Text other than plain ASCII is given as bytes, so that it matches in any encoding."""
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return f"native2unicode(uint8({list(text.encode())}), 'UTF-8')"
