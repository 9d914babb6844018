"""The lines in which an amended equation differs from its clause, each old line before the new one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symfrp.algebra.latex import as_latex_lines
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.labels import latex_labels, lookup_latex, step_latex
from symfrp.equation.wording import step_text
from symfrp.report.document import Changes

OLD, NEW = "delete", "insert"


class _Line(NamedTuple):
    step: Step | Lookup
    equation: Equation
    remark: str


def changes_as_text(block: Changes) -> list[str]:
    """Return a line for each step that is deleted, and for each step that is inserted."""
    return [f"{remark}:  {step.symbol} = {step_text(step, equation)}" for step, equation, remark in _lines(block)]


def changes_as_latex(block: Changes, line_width: float) -> list[tuple[list[str], str]]:
    """Return each step's lines of mathematics, and whether it is deleted or inserted."""
    rows = []
    for step, equation, remark in _lines(block):
        labels = latex_labels(equation)
        first, *rest = (
            as_latex_lines(step.formula, labels, line_width) if isinstance(step, Step) else [lookup_latex(step)]
        )
        rows.append(([f"{labels[step.symbol]} = {first}", *rest], remark))
    return rows


def changes_in_narrow_lines(block: Changes, line_widths: Sequence[float]) -> list[tuple[list[list[str]], str]]:
    """Return each step's lines of mathematics at each screen width, and whether it is deleted or inserted."""
    rows = []
    for step, equation, remark in _lines(block):
        labels = latex_labels(equation)
        if isinstance(step, Step):
            rows.append(([step_latex(step, labels, width - len(remark)) for width in line_widths], remark))
        else:
            rows.append(([[f"{labels[step.symbol]} = {lookup_latex(step)}"] for _ in line_widths], remark))
    return rows


def _lines(block: Changes) -> Iterator[_Line]:
    old, new = ({step.symbol: step for step in each.steps} for each in (block.old, block.new))
    yield from (_Line(step, block.old, OLD) for symbol, step in old.items() if symbol not in new)
    for symbol, step in new.items():
        if symbol not in old or _differ(old[symbol], step):
            yield from [_Line(old[symbol], block.old, OLD)] if symbol in old else []
            yield _Line(step, block.new, NEW)


def _differ(old: Step | Lookup, new: Step | Lookup) -> bool:
    """Return whether two steps differ. A clause's table is never amended: it can only lose its untested levels."""
    return old.formula != new.formula if isinstance(old, Step) and isinstance(new, Step) else type(old) is not type(new)
