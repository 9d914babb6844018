"""Proofs about an equation over its whole valid range, by interval arithmetic with box splitting."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from symfrp.algebra.enclosure import Enclosure
from symfrp.algebra.expression import Call, Name, names_in, walk
from symfrp.algebra.printers import as_text
from symfrp.equation.boxes import Box, Region
from symfrp.equation.counterexamples import Point, find_pole, point_at, undefined_points
from symfrp.equation.dimensions import unlike_joins
from symfrp.equation.model import Equation
from symfrp.equation.parts import Step
from symfrp.errors import quoted

Status = Literal["proved", "violated", "undecided"]

MAX_BOXES = 20_000
NO_UNITS = "the inputs state no units"
_SAMPLES = 4_000


@dataclass(frozen=True)
class Violation:
    """A counter-example to a claim."""

    what: str
    inputs: dict[str, float | str]
    """The inputs at which the claim fails, by header."""


@dataclass(frozen=True)
class Verdict:
    """The outcome for one claim: proved, violated or undecided."""

    status: Status
    violations: tuple[Violation, ...] = ()
    reason: str = ""
    """The reason why the claim is undecided."""


@dataclass(frozen=True)
class CheckReport:
    """The verdicts on whether an equation is defined and positive over its whole range, and on its dimensions."""

    defined: Verdict
    """Whether the result is finite throughout the range and scope: no pole, and no function outside its domain."""
    positive: Verdict
    dimensions: Verdict
    """Whether every sum, cap and comparison joins like quantities, or a quantity and a bare constant."""


def check(equation: Equation, max_boxes: int = MAX_BOXES) -> CheckReport:
    """Check that an equation is defined and positive over its whole range, and that its dimensions agree.

    Each claim is proved by intervals, violated at inputs that are reported, or undecided. Sampling proves nothing.

    Parameters
    ----------
    equation : Equation
        Every numeric input needs a finite range.
    max_boxes : int
        How many parts of the range may be examined before a claim is left undecided.

    Examples
    --------
    >>> import sympy
    >>> from symfrp import Equation
    >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
    >>> check(area).positive.status
    'proved'
    >>> check(area).dimensions.status
    'proved'
    """
    region = Region(equation)
    if unbounded := [symbol for symbol, bounds in region.whole.items() if not all(map(math.isfinite, bounds))]:
        verdict = Verdict("undecided", reason=f"there is no finite range for {quoted(unbounded)}; add one to the file")
        return CheckReport(verdict, verdict, _check_dimensions(equation))
    defined = _check_defined(region, max_boxes)
    return CheckReport(defined, _check_positive(region, defined, max_boxes), _check_dimensions(equation))


def _check_dimensions(equation: Equation) -> Verdict:
    if not any(each.unit for each in equation.variables):
        return Verdict("undecided", reason=NO_UNITS)
    faults = tuple(Violation(f"unlike quantities: {place}", {}) for place in unlike_joins(equation))
    return Verdict("violated" if faults else "proved", faults)


def _subdivide(region: Region, doubtful: Callable[[Enclosure], list[str] | None], max_boxes: int) -> list[Box]:
    """Return the boxes that are still undecided when the budget ends.

    `doubtful` returns the inputs that are worth splitting, or None if the box is decided.
    """
    waiting, stuck = deque([region.whole]), []
    for _ in range(max_boxes):
        if not waiting:
            break
        box = waiting.popleft()
        found = region.enclose_result(box)
        if found is None or (symbols := doubtful(found)) is None:
            continue
        if halves := region.split(box, symbols):
            waiting.extend(halves)
        else:
            stuck.append(box)
    return [*stuck, *waiting]


def _check_defined(region: Region, max_boxes: int) -> Verdict:
    equation = region.equation
    formulas = [step.formula for step in equation.steps if isinstance(step, Step)]
    choices = [
        node for formula in formulas for node in walk(formula) if isinstance(node, Call) and node.operator == "if"
    ]
    deciding = [name for test in (*equation.scope, *(each.args[0] for each in choices)) for name in names_in(test)]
    suspects: set[Call] = set()
    witnesses: dict[Call, Point] = {}
    poles: set[Call] = set()

    def doubtful(found: Enclosure) -> list[str] | None:
        open_sites = found - witnesses.keys() if isinstance(found, frozenset) else None
        if not open_sites:
            return None
        suspects.update(open_sites)
        return region.inputs_behind([*deciding, *(name for site in open_sites for name in names_in(site))])

    # A quick first pass finds the obvious faults, so that the whole budget goes to the places that are still undecided.
    for budget in (1, max_boxes):
        if not (boxes := _subdivide(region, doubtful, budget)):
            break
        points = region.sample(boxes if budget > 1 else [region.whole], _SAMPLES)
        for site, point in undefined_points(region, points):
            witnesses.setdefault(site, point)
        for site in suspects - witnesses.keys():
            if (pole := find_pole(region, site, points)) is not None:
                witnesses[site] = pole
                poles.add(site)
    if witnesses:
        sites = _in_written_order(equation, witnesses)
        faults = (Violation(_fault(step, site, site in poles), region.named(witnesses[site])) for step, site in sites)
        return Verdict("violated", tuple(faults))
    if boxes:
        step, site = _in_written_order(equation, suspects)[0]
        return Verdict("undecided", reason=f"no fault was found in {as_text(site)} (step {step}), nor ruled out")
    return Verdict("proved")


def _in_written_order(equation: Equation, sites: Iterable[Call]) -> list[tuple[str, Call]]:
    wanted, found = set(sites), dict[Call, str]()
    for step in equation.steps:
        for node in walk(step.formula) if isinstance(step, Step) else ():
            if isinstance(node, Call) and node in wanted:
                found.setdefault(node, step.symbol)
    return [(symbol, site) for site, symbol in found.items()]


def _fault(step: str, site: Call, is_pole: bool) -> str:
    if site.operator == "div":
        return f"pole in step {step}: the divisor {as_text(site.args[1])} is zero"
    if is_pole:
        return f"pole in step {step}: {as_text(site.args[0])} is zero in {as_text(site)}"
    return f"undefined in step {step}: {as_text(site)} has no finite real value"


def _check_positive(region: Region, defined: Verdict, max_boxes: int) -> Verdict:
    def doubtful(found: Enclosure) -> list[str] | None:
        return None if isinstance(found, tuple) and found[0] > 0 else list(region.whole)

    result = region.equation.result.symbol
    for budget in (1, max_boxes) if defined.status == "proved" else (0,):
        if not (boxes := _subdivide(region, doubtful, budget)):
            return Verdict("proved")
        points = region.sample(boxes, _SAMPLES)
        values, in_scope = region.values_at(points, Name(result))
        if (failing := np.flatnonzero((values <= 0) & in_scope)).size:
            where = region.named(point_at(points, failing[0]))
            return Verdict("violated", (Violation(f"{result} is {values[failing[0]]:.4g}", where),))
    reason = (
        "no zero or negative result was found, nor ruled out"
        if defined.status == "proved"
        else "it is not proved defined"
    )
    return Verdict("undecided", reason=reason)
