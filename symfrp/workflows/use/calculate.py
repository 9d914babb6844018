"""An equation worked out for one member."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from symfrp.equation import Equation
from symfrp.equation.wording import header_with_unit
from symfrp.errors import InputError
from symfrp.export.calculator_sheet import example_inputs
from symfrp.report.document import Block, Section, Text, Working
from symfrp.report.working import shown_value


def example_member(equation: Equation) -> dict[str, Any]:
    """Values to start from, by header; none for an input that states neither an example nor a range."""
    return example_inputs(equation, None).iloc[0].dropna().to_dict() if equation.inputs else {}


def calculation(equation: Equation, typed: Mapping[str, Any]) -> Section:
    """The result, any flag, and the working. `typed` holds the text of each input and parameter, by header."""
    member = {header: str(text).strip() or None for header, text in typed.items()}
    whole = equation.with_parameter_columns(member)
    try:
        values, flag = whole.evaluate(member), whole.flags(member)[0]
    except InputError:
        return Section("", [Text("Give a number for every input, with a point for the decimal mark.", "bad")])
    result = values[whole.result.symbol][0]
    if np.isnan(result):
        return Section("", [Text(f"There is no result: {flag}.", "bad")])
    blocks: list[Block] = [Text(f"{header_with_unit(whole.result)} = {shown_value(result)} ({whole.kind})", "kind")]
    blocks += [Text(f"Do not rely on this: {flag}.", "bad")] if flag else []
    if all(np.isfinite(values[step.symbol][0]) for step in whole.steps):  # a branch that is not taken may have no value
        blocks.append(Working(whole, {symbol: column[0] for symbol, column in values.items()}))
    return Section("", blocks)
