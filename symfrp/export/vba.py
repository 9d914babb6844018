"""An Equation as a VBA module, with one worksheet function for the result and one for the range check."""

import re
from collections.abc import Sequence
from pathlib import Path

from symfrp.algebra.expression import Expr, Name, Number
from symfrp.algebra.naming import greek_name, safe_symbol
from symfrp.algebra.printers import as_text, as_vba, in_pairs
from symfrp.equation import Equation, Lookup, Variable
from symfrp.equation.wording import ONE_STUDY, step_text
from symfrp.errors import InputError
from symfrp.export.function_parts import (
    DEFAULT_NAME,
    arguments_of,
    comment,
    description,
    distinct_names,
    fixed_parameters,
    limits,
    shortened,
    shortened_name,
)
from symfrp.export.vba_helpers import helpers_for
from symfrp.files import PathLike, write_atomically

# VBA's own limits.
_MOST_ARGUMENTS = 60
_LONGEST_LINE = 1023
_LONGEST_MODULE_NAME = 31

_ARGUMENTS_A_LINE = 3
"""Arguments per line. Sixty arguments then need fewer than the 24 continuations that VBA allows."""
_LONGEST_PART = 160
"""A longer part of a formula gets a line of its own, so that no line is too long or too deeply nested."""
_LINES_A_PROCEDURE = 60
"""A procedure may compile to 64 kB at most."""

_NUM_ERROR = "CVErr(2036)"
_SIGNS = {"°": "deg ", "²": "^2", "³": "^3", "·": "*", "×": "*", "–": "-", "−": "-", "≤": "<=", "≥": ">=", "µ": "micro"}


def to_vba(equation: Equation, path: PathLike | None = None) -> str:
    """Return the source of a VBA module, and write it to `path` if one is given. It is ASCII, with CRLF line ends.

    For `shear.bas`, a worksheet can call `eq_shear` for the result and `eq_shear_in_range` for the range check.

    Parameters
    ----------
    equation : Equation
        What the function computes.
    path : str or path, optional
        The file to write, which names the functions. Without a path the first is `eq_equation`.

    Examples
    --------
    >>> from symfrp import Equation
    >>> clause = Equation.load("csa-s806-12-shear")
    >>> "Public Function eq_equation_in_range(" in to_vba(clause)
    True
    """
    stem = DEFAULT_NAME if path is None else safe_symbol(Path(path).stem, ()).rstrip("_")
    lines = _Module(equation, stem).source().split("\n")
    if max(map(len, lines)) > _LONGEST_LINE:
        raise InputError(f"A level is too long for VBA, whose lines hold {_LONGEST_LINE} characters. Shorten it.")
    source = "".join(f"{line}\r\n" for line in lines)
    if path is not None:
        write_atomically(path, source)
    return source


class _Module:
    """The writer of one VBA module.

    Every name has a prefix. So no symbol can be a keyword, and no function can be taken for a cell, such as ACI440,
    or for a function of the worksheet's own, which would be called in its place.
    """

    def __init__(self, equation: Equation, stem: str) -> None:
        self.equation, self.arguments = equation, arguments_of(equation)
        if (count := len(self.arguments.every)) > _MOST_ARGUMENTS:
            raise InputError(f"A VBA function takes {_MOST_ARGUMENTS} arguments at most; this equation has {count}.")
        self.function = f"eq_{stem}"
        self.name = shortened_name(f"mod_{stem}", _LONGEST_MODULE_NAME)
        names = distinct_names(equation, key=str.lower)
        self.given = {symbol: f"in_{name}" for symbol, name in names.items()}
        self.values = {symbol: f"v_{name}" for symbol, name in names.items()}
        self.work: list[str] = []

    def source(self) -> str:
        """Return the whole module."""
        self._add_steps()
        self._add_result()
        self._add_range_check()
        batches = _batches(self.work, _LINES_A_PROCEDURE)
        procedures = {f"Work{number}": lines for number, lines in enumerate(batches, start=1)}
        result = f"If IsNull(outcome) Then {self.function} = {_NUM_ERROR} Else {self.function} = outcome"
        check = f"{self.function}_in_range"
        code = [
            self._public(self.function, self.arguments.needed, "Variant", [*procedures, result]),
            self._public(check, self.arguments.every, "Boolean", [*procedures, f"{check} = inside"]),
            *(_procedure(f"Private Sub {name}()", lines, "End Sub") for name, lines in procedures.items()),
        ]
        return "\n\n".join([self._heading(), self._declarations(), *code, *helpers_for("\n".join(code))])

    def _heading(self) -> str:
        def usage(name: str, variables: Sequence[Variable]) -> str:
            return f"={name}({', '.join(self.given[each.symbol] for each in variables)})"

        instructions = [
            "Written by symfrp. Give one value or one cell for each argument.",
            usage(self.function, self.arguments.needed),
            "  is the result, or #NUM! where an input is empty, impossible or unknown, or the equation is undefined.",
            usage(f"{self.function}_in_range", self.arguments.every),
            "  is TRUE where there is a result and the inputs lie inside the valid range and scope.",
        ]
        lines = [line for text in description(self.equation, self.given, instructions) for line in _comment(text)]
        return "\n".join([f'Attribute VB_Name = "{self.name}"', *lines, "Option Explicit"])

    def _declarations(self) -> str:
        return "\n".join(
            [
                "' Null means an undefined value. Every call sets all of these again.",
                *(f"Private {name} As Variant" for name in (*self.values.values(), "outcome")),
                *(f"Private {name} As Boolean" for name in ("inside", "listed")),
            ]
        )

    def _public(self, name: str, variables: Sequence[Variable], returns: str, ending: list[str]) -> str:
        declared = [
            f"{'' if each in self.arguments.inputs else 'Optional '}ByVal {self.given[each.symbol]} As Variant"
            for each in variables
        ]
        signature = ",".join(f" _\n        {', '.join(batch)}" for batch in _batches(declared, _ARGUMENTS_A_LINE))
        reading = [self._read(each) if each in variables else self._clear(each) for each in self.arguments.every]
        return _procedure(f"Public Function {name}({signature}) As {returns}", [*reading, *ending], "End Function")

    def _clear(self, variable: Variable) -> str:
        return f"{self.values[variable.symbol]} = Empty"

    def _read(self, variable: Variable) -> str:
        given, value = self.given[variable.symbol], self.values[variable.symbol]
        if variable in self.arguments.unused:
            return f"If IsMissing({given}) Then {self._clear(variable)} Else {value} = Content({given})"
        reading = f"{value} = {_reader(variable)}({given})"
        if variable in self.arguments.parameters:
            return f"If IsMissing({given}) Then {value} = {_number(variable.example or 0)} Else {reading}"
        return reading

    def _add_steps(self) -> None:
        self.work += [f"{self.values[each.symbol]} = {_number(each.value)}" for each in fixed_parameters(self.equation)]
        for step in self.equation.steps:
            name = self.values[step.symbol]
            if isinstance(step, Lookup):
                self.work.append(f"{name} = Null")
                for level, value in step.table:
                    remark = f"  ' {ONE_STUDY}" if level in step.one_study else ""
                    self.work.append(f"If {self._is_level(step.by, level)} Then {name} = {_number(value)}{remark}")
            else:
                self.work += _comment(f"{step.symbol} = {step_text(step, self.equation)}")
                formula = self._formula(step.formula)
                self.work.append(f"{name} = {formula}")

    def _add_result(self) -> None:
        self.work.append(f"outcome = {self.values[self.equation.result.symbol]}")
        self.work.append("' No result for an empty, impossible or unknown input.")
        lookups = [step for step in self.equation.steps if isinstance(step, Lookup)]
        faults = [f"IsNull({self.values[each.symbol]})" for each in (*self.arguments.needed, *lookups)]
        faults += [fault for each in self.arguments.needed for fault in self._beyond(each, each.possible)]
        self.work += [f"If {fault} Then outcome = Null" for fault in faults]

    def _add_range_check(self) -> None:
        self.work.append("inside = Not IsNull(outcome)")
        for variable in self.arguments.unused:
            value = self.values[variable.symbol]
            self.work += [f"listed = IsBlank({value})", f"{value} = {_reader(variable)}({value})"]
            accepted = [self._is_level(variable.symbol, level) for level in variable.levels] or [f"Not IsNull({value})"]
            self.work += [f"If {test} Then listed = True" for test in accepted]
            self.work.append("If Not listed Then inside = False")
        for variable in self.arguments.every:
            self.work += [f"If {fault} Then inside = False" for fault in self._beyond(variable, variable.range)]
        for condition in self.equation.checked_conditions:
            self.work += _comment(as_text(condition))
            formula = self._formula(condition)
            self.work.append(f"If Not Holds({formula}) Then inside = False")

    def _is_level(self, symbol: str, level: str) -> str:
        return f"IsLevel({self.values[symbol]}, {_text(level)})"

    def _beyond(self, variable: Variable, ends: tuple[float, float]) -> list[str]:
        return [f"Holds({as_vba(limit, self.values)})" for limit in limits(variable, ends)]

    def _formula(self, formula: Expr) -> str:
        """Return the formula as VBA. Its long parts are first added to `work`, each as a line of its own."""

        def set_aside(node: Expr) -> Expr:
            if len(text := as_vba(node, self.values)) <= _LONGEST_PART:
                return node
            key = str(len(self.values))  # no symbol starts with a digit
            self.values[key] = f"part_{key}"
            self.work.append(f"{self.values[key]} = {text}")
            return Name(key)

        return as_vba(shortened(in_pairs(formula), set_aside), self.values)


def _procedure(opening: str, lines: list[str], closing: str) -> str:
    return "\n".join([opening, *(f"    {line}" for line in lines), closing])


def _batches(items: list[str], size: int) -> list[list[str]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _reader(variable: Variable) -> str:
    return "AsLevel" if variable.levels else "AsNumber"


def _number(value: float) -> str:
    return as_vba(Number(value), {})


def _text(text: str) -> str:
    """Return a string literal in ASCII, which is the same in every code page. Other characters become UTF-16 codes."""
    pieces = []
    for plain, other in re.findall(r"([ -~]+)|(.)", text, re.DOTALL):
        if plain:
            pieces.append('"' + plain.replace('"', '""') + '"')
        else:
            pieces += [f"ChrW({int(code, 16)})" for code in other.encode("utf-16-be").hex(" ", 2).split()]
    return " & ".join(pieces) or '""'


def _comment(text: str) -> list[str]:
    def spelled(letter: str) -> str:
        return letter if letter.isascii() else _SIGNS.get(letter) or greek_name(letter) or f"<U+{ord(letter):04X}>"

    return comment("".join(map(spelled, text)), "'")
