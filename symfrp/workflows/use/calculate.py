"""The calculation of an equation for one member."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from symfrp.algebra.printers import number_text
from symfrp.equation import Equation, Variable
from symfrp.equation.geometry import size_limits
from symfrp.equation.limits import printed_ends
from symfrp.equation.wording import header_with_unit
from symfrp.errors import InputError, quoted
from symfrp.export.calculator_sheet import example_inputs
from symfrp.report.document import Block, Section, Text, Working
from symfrp.report.working import shown_value
from symfrp.workflows.use.typed_values import field_unit, read_number, split_typed

_CONVERTED_FIGURES = 6
"""The figures shown for an input that was typed in another unit. The result is calculated from all figures."""


class Calculation(NamedTuple):
    """What a calculator shows."""

    section: Section
    """The result and the working. While there are problems it holds no number, and only points to the fields."""
    problems: dict[str, str]
    """By header, what is wrong with a field and what to type."""


def example_member(equation: Equation) -> dict[str, Any]:
    """Return example values by header. An input with neither an example nor a range is left out."""
    return example_inputs(equation, None).iloc[0].dropna().to_dict() if equation.inputs else {}


def calculation(equation: Equation, typed: Mapping[str, Any]) -> Calculation:
    """Calculate the result, any flag, and the working.

    `typed` holds the text of each input and parameter, by header. A parameter that is not in `typed` keeps its value.
    """
    whole = equation.with_parameter_columns(typed)
    fields = [each for each in whole.variables if each in whole.inputs or each.header in typed]
    texts = {each.header: _text(typed.get(each.header)) for each in fields}
    member, problems = {}, {}
    for each in fields:
        try:
            if texts[each.header] or each in whole.inputs:
                member[each.header] = _read(each, texts[each.header])
        except InputError as error:
            problems[each.header] = f"{header_with_unit(each)}: {error}"
    problems |= _impossible_sizes(whole, member)
    if problems:
        names = ", ".join(header_with_unit(each) for each in fields if each.header in problems)
        return Calculation(Section("", [Text(f"There is no result until you correct {names}.", "bad")]), problems)
    converted = [each for each in fields if not each.levels and split_typed(texts[each.header]).unit]
    return Calculation(Section("", _outcome(whole, member, converted)), {})


def restated_member(typed: Mapping[str, Any], before: Equation, after: Equation) -> dict[str, str]:
    """Carry what was typed to another form of the equation: in other units, or with its safety factors.

    A number whose field changes its unit keeps the old unit in its text, so nothing is rounded. A safety factor is
    left out, and so takes the new form's value, unless both forms have it at the same value.
    """
    pairs = _same_variables(before, after)
    kept = {each.symbol: each for each in after.settable}
    for old in before.settable:
        if (new := kept.get(old.symbol)) and (new.design is None or new.value == old.value):
            pairs += [(old.as_variable(header), new.as_variable(new.headers[0])) for header in old.headers]
    return {new.header: _restated(_text(typed[old.header]), old, new) for old, new in pairs if old.header in typed}


def _text(typed: Any) -> str:
    return "" if typed is None else str(typed).strip()


def _read(variable: Variable, text: str) -> str | float:
    if variable.levels:
        if text not in variable.levels:
            raise InputError(f"Choose one of {quoted(variable.levels)}.")
        return text
    value = read_number(variable, text)
    if variable.is_impossible(np.array([value]))[0]:
        ends = zip(("at least", "at most"), printed_ends(variable.possible), strict=True)
        limits = " and ".join(f"{words} {_amount(end, variable)}" for words, end in ends if math.isfinite(end))
        raise InputError(f"{_amount(value, variable)} is not physically possible. Type {limits}.")
    return value


def _impossible_sizes(equation: Equation, member: Mapping[str, Any]) -> dict[str, str]:
    values = {each.symbol: np.array([member.get(each.header, np.nan)]) for each in equation.inputs}
    problems: dict[str, str] = {}
    for limit in size_limits(equation):
        if limit.is_broken(values)[0]:
            part, whole = (_amount(member[each.header], each) for each in (limit.part, limit.whole))
            other = header_with_unit(limit.whole)
            problems.setdefault(
                limit.part.header,
                f"{header_with_unit(limit.part)}: {part} is more than {'half of ' * (limit.share < 1)}{other}, "
                f"which is {whole}. This is not physically possible. Type a smaller value, or correct {other}.",
            )
    return problems


def _outcome(equation: Equation, member: Mapping[str, Any], converted: list[Variable]) -> list[Block]:
    values = {symbol: column[0] for symbol, column in equation.evaluate(member).items()}
    result, flag = values[equation.result.symbol], equation.flags(member)[0]
    if np.isnan(result):
        return [Text(f"There is no result: {flag}.", "bad")]
    blocks: list[Block] = [
        Text(f"{header_with_unit(equation.result)} = {shown_value(result)} ({equation.kind})", "kind")
    ]
    blocks += [Text(f"Do not rely on this: {flag}.", "bad")] if flag else []
    if converted:
        shown = {each: _rounded(member[each.header]) for each in converted}
        values |= {each.symbol: value for each, value in shown.items()}
        readings = "; ".join(f"{header_with_unit(each)} = {number_text(value)}" for each, value in shown.items())
        blocks.append(Text(f"Read as: {readings}.", "aside"))
    if all(np.isfinite(values[step.symbol]) for step in equation.steps):  # a branch that is not taken may have no value
        blocks.append(Working(equation, values))
    return blocks


def _rounded(value: float) -> float:
    return float(f"{value:.{_CONVERTED_FIGURES}g}")


def _amount(value: float, variable: Variable) -> str:
    unit = field_unit(variable)
    return f"{_rounded(value):.10g} {'' if unit == 'fraction' else unit}".strip()


def _same_variables(before: Equation, after: Equation) -> list[tuple[Variable, Variable]]:
    """Pair the variables by symbol, or by position for a variable whose symbol changes with its unit."""
    old, new = ({each.symbol: each for each in equation.variables} for equation in (before, after))
    pairs = [(each, new[symbol]) for symbol, each in old.items() if symbol in new]
    if len(old) == len(new):
        places = zip(before.variables, after.variables, strict=True)
        pairs += [(first, second) for first, second in places if first.symbol not in new and second.symbol not in old]
    return pairs


def _restated(text: str, old: Variable, new: Variable) -> str:
    number, unit = split_typed(text)
    if old.levels or not number or field_unit(old) == field_unit(new):
        return text
    if not unit:
        return f"{number} {field_unit(old) or 'fraction'}"
    return number if unit == field_unit(new) else text
