"""What the MATLAB and VBA functions share: their arguments, their names, and the comment that heads them."""

import math
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from symfrp.algebra.expression import Call, Expr, Name, call, names_in
from symfrp.algebra.printers import as_text, number_text
from symfrp.equation import Equation, Parameter, Variable
from symfrp.equation.kinds import meaning_of
from symfrp.equation.limits import with_ascii_signs
from symfrp.equation.tolerance import checked_ends
from symfrp.equation.wording import kind_statement, parameter_meaning, range_text, remarks, title

DEFAULT_NAME = "equation"

_COMMENT_WIDTH = 110
_LONGEST_STEM = 50
"""MATLAB reads only the first 63 characters of a name, and a name may need a number after it."""


class Arguments(NamedTuple):
    """A function's arguments, in order. All but the inputs may be left out."""

    inputs: list[Variable]
    parameters: list[Variable]
    """The parameters that the caller may set, each with its usual value as its `example`."""
    unused: list[Variable]
    """The variables that only the range check reads."""

    @property
    def needed(self) -> list[Variable]:
        """The arguments that the result depends on."""
        return [*self.inputs, *self.parameters]

    @property
    def every(self) -> list[Variable]:
        """The arguments that the range check takes."""
        return [*self.needed, *self.unused]


def arguments_of(equation: Equation) -> Arguments:
    """Return the inputs, the parameters that a column could set in `predict`, and the variables that no step uses."""
    used = {name for step in equation.steps for name in step.uses}.union(*map(names_in, equation.scope))
    return Arguments(
        inputs=list(equation.inputs),
        parameters=[each.as_variable(each.symbol) for each in equation.settable if each.symbol in used],
        unused=[each for each in equation.variables if each not in equation.inputs],
    )


def fixed_parameters(equation: Equation) -> list[Parameter]:
    """Return the parameters that are constants in the function."""
    settable = {each.symbol for each in arguments_of(equation).parameters}
    return [each for each in equation.parameters if each.symbol not in settable]


def distinct_names(equation: Equation, reserved: Iterable[str] = (), key: Callable[[str], str] = str) -> dict[str, str]:
    """Return a name for each symbol. No name is reserved, and no two names have the same `key`."""
    symbols = [part.symbol for part in (*equation.variables, *equation.parameters, *equation.steps)]
    taken, own = set(map(key, reserved)), set(map(key, symbols))
    names = {}
    for symbol in symbols:
        # LibreOffice takes an underscore at the end of a line as a continuation, even within a name.
        name = stem = symbol[:_LONGEST_STEM].rstrip("_")
        copy = 1
        while key(name) in taken or (name != symbol and key(name) in own):
            copy += 1
            name = f"{stem}_{copy}"
        names[symbol] = name
        taken.add(key(name))
    return names


def shortened_name(name: str, longest: int) -> str:
    """Cut the middle out of a name that is too long. Its end often tells two files apart, as `_si` and `_us` do."""
    if len(name) <= longest:
        return name
    half = (longest - 1) // 2
    return f"{name[:half].rstrip('_')}_{name[-half:].lstrip('_')}"


def limits(variable: Variable, ends: tuple[float, float]) -> list[Expr]:
    """Return the conditions that put a variable beyond these ends by more than rounding. An infinite end has none."""
    sides = zip(("lt", "gt"), checked_ends(ends), strict=True)
    return [call(operator, Name(variable.symbol), end) for operator, end in sides if math.isfinite(end)]


def shortened(formula: Expr, set_aside: Callable[[Expr], Expr]) -> Expr:
    """Return the formula with each operand, innermost first, passed to `set_aside`, which may replace it by a name."""
    if not isinstance(formula, Call):
        return formula
    return Call(formula.operator, tuple(set_aside(shortened(arg, set_aside)) for arg in formula.args))


def description(equation: Equation, names: Mapping[str, str], usage: Iterable[str]) -> list[str]:
    """Return the paragraphs of the heading: kind, usage, each argument with its unit and range, scope and notes."""
    arguments = arguments_of(equation)
    parameters = {each.symbol: each for each in equation.parameters}

    def variable_line(variable: Variable) -> str:
        facts = [variable.header, _unit(variable.unit), meaning_of(variable), range_text(variable)]
        return _entry(names[variable.symbol], facts)

    def parameter_line(name: str, parameter: Parameter) -> str:
        return _entry(name, [number_text(parameter.value), _unit(parameter.unit), parameter_meaning(parameter)])

    result = equation.result
    sections = {
        "Result:": [_entry(result.header, [_unit(result.unit), meaning_of(result, is_result=True)])],
        "Inputs, with their valid ranges:": [variable_line(each) for each in arguments.inputs],
        "Optional parameters, with their usual values:": [
            parameter_line(names[each.symbol], parameters[each.symbol]) for each in arguments.parameters
        ],
        "Optional, for the range check alone:": [variable_line(each) for each in arguments.unused],
        "Constants:": [parameter_line(each.symbol, each) for each in fixed_parameters(equation)],
        "It applies where:": [f"  {as_text(condition)}" for condition in equation.scope],
        "Notes:": [f"  {remark}" for remark in remarks(equation)],
    }
    paragraphs = [title(equation), kind_statement(equation), "", *usage]
    for heading, lines in sections.items():
        paragraphs += ["", heading, *lines] if lines else []
    return list(map(with_ascii_signs, paragraphs))


def comment(text: str, mark: str) -> list[str]:
    """Format text as short comment lines. No character in the text can end the comment or continue it."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    indent = "    " if text.startswith(" ") else ""
    lines = textwrap.wrap(printable, _COMMENT_WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return [f"{mark} {line}{'.' if line.endswith('_') else ''}" for line in lines] or [mark]


def _unit(unit: str) -> str:
    return "" if unit in ("", "-") else f"in {unit}"


def _entry(name: str, facts: list[str]) -> str:
    return f"  {name}: {'; '.join(filter(None, facts))}".removesuffix(": ")
