"""The spreadsheet formulas for an equation's steps and its range check, for inputs in any cells."""

import math
from dataclasses import dataclass, field

from symfrp.algebra.expression import Number
from symfrp.algebra.printers import as_excel
from symfrp.equation import Equation, Lookup, Parameter, Step, Variable
from symfrp.equation.far_points import FAR
from symfrp.equation.tolerance import checked_ends
from symfrp.export.region_sheet import is_near
from symfrp.export.workbook import require_fit

INSIDE, OUTSIDE = "inside the valid range", "OUTSIDE THE VALID RANGE"
FAR_FROM_TESTS = "FAR FROM EVERY TEST"


@dataclass
class Anchors:
    """The cells on the calculator that every row refers to, by symbol."""

    parameters: dict[str, str] = field(default_factory=dict)
    limits: dict[str, tuple[str, str]] = field(default_factory=dict)
    levels: dict[str, str] = field(default_factory=dict)
    factors: dict[str, str] = field(default_factory=dict)
    margins: dict[str, str] = field(default_factory=dict)


def step_formula(step: Step | Lookup, equation: Equation, cells: dict[str, str], anchors: Anchors) -> str:
    """Return a step's formula without its leading `=`, with each symbol read from its place in `cells`."""
    if isinstance(step, Lookup):
        matches = _matches(anchors.levels[step.by], cells[step.by])
        formula = f"IF(SUMPRODUCT({matches})=1,SUMPRODUCT({matches},{anchors.factors[step.symbol]}),NA())"
    else:
        formula = as_excel(step.formula, cells)
    numbers = [cells[each.symbol] for each in equation.inputs if not each.levels]
    if step is equation.steps[-1] and (limits := _possible(equation, cells)):
        formula = f"IF(AND({','.join(limits)}),{formula},NA())"
    if step is equation.steps[-1] and numbers:
        # A spreadsheet reads an empty input as zero, and would show a wrong number.
        formula = f"IF(COUNT({','.join(numbers)})={len(numbers)},{formula},NA())"
    return require_fit(formula, step.symbol)


def _possible(equation: Equation, cells: dict[str, str]) -> list[str]:
    """Return spreadsheet conditions that every input and parameter has a possible value."""
    parts: list[Variable | Parameter] = [*equation.inputs, *equation.parameters]
    return [
        f"{cells[each.symbol]}{sign}{as_excel(Number(end), {})}"
        for each in parts
        for sign, end in zip((">=", "<="), checked_ends(each.possible), strict=True)
        if math.isfinite(end)
    ]


def _matches(levels: str, cell: str) -> str:
    # MATCH would ignore case, and read * and ? in a level as wildcards.
    return f"--EXACT({levels},{cell})"


def is_inside(variable: Variable, cell: str, anchors: Anchors) -> str:
    """Return a spreadsheet condition that the cell holds a known level, or a number within the valid range."""
    if variable.levels:
        return f"SUMPRODUCT({_matches(anchors.levels[variable.symbol], cell)})=1"
    tests = [
        f"{cell}{sign}{limit}"
        for sign, limit, end in zip(
            (">=", "<="), anchors.limits.get(variable.symbol, ("", "")), variable.range, strict=True
        )
        if math.isfinite(end)
    ]
    return f"AND({','.join([f'ISNUMBER({cell})', *tests])})"


def range_flag(equation: Equation, cells: dict[str, str], anchors: Anchors) -> str:
    """Return a formula that gives the same verdict as `Equation.flags`, from the variables that have a cell."""
    tests = [f"ISNUMBER({cells[equation.result.symbol]})"]
    for each in equation.variables:
        if each.symbol in cells:
            inside = is_inside(each, cells[each.symbol], anchors)
            tests.append(inside if each in equation.inputs else f"OR(ISBLANK({cells[each.symbol]}),{inside})")
    tests += [as_excel(condition, cells) for condition in equation.checked_conditions]
    if_inside = f'"{INSIDE}"'
    if near := is_near(equation, cells):
        if_inside = f'IF(IFERROR({near},FALSE),{if_inside},"{FAR_FROM_TESTS}")'
    return require_fit(f'IF(IFERROR(AND({",".join(tests)}),FALSE),{if_inside},"{OUTSIDE}")', "range check")


def verdict(flag: str) -> str:
    """Return the text that `range_flag` shows for a row to which `Equation.flags` gives this flag."""
    return {"": INSIDE, FAR: FAR_FROM_TESTS}.get(flag, OUTSIDE)
