"""Today's clauses compared with the proposal: the reference clause, its reliability, and the design values."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess.basis import Basis
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.safety_factors import design_values, with_design_values
from symfrp.errors import InputError
from symfrp.screening.limits import count_beyond
from symfrp.workflows.calibrate.equations import worked_out_ratios
from symfrp.workflows.calibrate.on_basis import BasisEvidence, Present, present_safety
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.comparison import Standings
from symfrp.workflows.comparison.contests import Contest
from symfrp.workflows.inputs.clauses import Clauses, find_clauses

_SPREAD = (5, 95)
"""The percentiles that give the spread of the ratios of design values."""


@dataclass(frozen=True, eq=False)
class Today:
    """The clause that the proposal would amend or replace."""

    name: str
    """The clause's name among the clauses of the comparison."""
    title: str
    clause: Equation
    """The clause as in its file, with its safety factors at 1."""
    bound: Equation
    """The same clause in the tests' columns."""
    rows: np.ndarray
    """A mask of the tests that it applies to."""
    contest: Contest | None
    """The contest with the proposal; None if the clause gives the same values as the proposal."""
    present: Present | None
    """The clause's present reliability; None without a basis of its own family, or if it has no safety factors."""
    design_values: np.ndarray
    """The values with the safety factors, except any for a loss in service. NaN where the clause does not apply."""
    unsafe_tests: int
    """How many tests lie on the unsafe side of those values."""
    unsafe_studies: int
    """How many studies those tests come from."""

    @property
    def has_margin(self) -> bool:
        """Whether its values are meant to be design values."""
        return bool(self.factors) or self.clause.kind == "design"

    @property
    def factors(self) -> dict[str, float]:
        """Its safety factors, by symbol."""
        return design_values(self.clause)[0]


class Effect(NamedTuple):
    """The effect of the proposal on designs. The members are those of the tests."""

    design_values: np.ndarray
    """The proposal's design values, with no factor for a loss in service."""
    beside: pd.DataFrame
    """The 5th, 50th and 95th percentiles of the proposal's design value over each clause's. Today's clause is first."""
    beyond_limits: pd.DataFrame
    """Each limit of mechanics that a design value of the proposal lies beyond, with the counts."""


def with_the_amended_clause(clauses: Clauses, amended: Equation, tests: TestData, mapping: dict[str, str]) -> str:
    """Add the amended clause to the proposal's rivals, if it is not there, and return its name among them."""
    wanted, free = amended.unfactored(), amended.name
    for name, given in clauses.as_given.items():
        if replace(given, name="") == replace(wanted, name=""):
            free = name
            break
    else:
        free += ", as it was amended" * (free in clauses.bound)
    # A clause that gives the proposal's own values was left out, and is put back.
    found = find_clauses(tests, [amended], mapping, new_tests=True)
    (name,) = found.bound
    clauses.bound[free], clauses.as_given[free], clauses.in_scope[free] = (
        found.bound[name],
        wanted,
        found.in_scope[name],
    )
    if name in found.parts:
        clauses.parts[free] = found.parts[name]
    return free


def find_today(standings: Standings, amended: str | None, calibrated: Calibrated | str) -> Today | None:
    """Choose the clause that the proposal is compared with.

    This is the amended clause, or else the best clause of the basis's own family, or else the clause that decides the
    verdict.
    """
    clauses, on_basis = standings.clauses, None if isinstance(calibrated, str) else calibrated.on_basis
    contests = {standings.rivals[each.rival].name: each for each in standings.contests}
    of_family = [name for name in contests if on_basis and on_basis.basis.covers(clauses.as_given[name])]
    deciding = standings.deciding and standings.rivals[standings.deciding.rival].name
    if (name := amended or next(iter(of_family), None) or deciding) is None:
        return None
    if name == deciding and amended is None:
        contests[name] = standings.deciding  # type: ignore[assignment]
    present = None
    if on_basis is not None and (amended or of_family):
        present = _present(clauses, name, standings.tests, on_basis.basis, on_basis.evidence)
    values, measured = _design_values(clauses, name, standings.tests), standings.tests.target.to_numpy()
    side = "" if isinstance(calibrated, str) else calibrated.calibration.safe_side
    is_unsafe = (measured > values if side == "higher" else measured < values) & bool(side)
    return Today(
        name=name,
        title=titles_of(clauses)[name],
        clause=clauses.as_given[name],
        bound=clauses.bound[name].equation,
        rows=clauses.rows_of(name),
        contest=contests.get(name),
        present=present,
        design_values=values,
        unsafe_tests=int(is_unsafe.sum()),
        unsafe_studies=len(set(standings.folds.blocks[is_unsafe])),
    )


def titles_of(clauses: Clauses) -> dict[str, str]:
    """Return each clause's title, by its name. The standard alone is enough, unless two clauses share it."""
    whole = {name: each.equation.name or name for name, each in clauses.bound.items()}
    short = {name: title.partition(": ")[0] for name, title in whole.items()}
    return {name: title if list(short.values()).count(title) == 1 else whole[name] for name, title in short.items()}


def effect_on_designs(standings: Standings, today: Today | None, calibrated: Calibrated) -> Effect:
    """Compare the proposal's design values with those of each clause, and with the limits of mechanics."""
    tests, clauses, titles = standings.tests, standings.clauses, titles_of(standings.clauses)
    own = without_loss_in_service(calibrated).predict(tests.inputs)
    names = [*([today.name] if today else []), *(standings.rivals[each.rival].name for each in standings.contests)]
    rows = []
    for name in dict.fromkeys(names):
        with np.errstate(all="ignore"):
            ratios = own / _design_values(clauses, name, tests)
        if len(ratios := ratios[np.isfinite(ratios)]):
            spread = np.percentile(ratios, [_SPREAD[0], 50, _SPREAD[1]])
            rows.append((titles[name], design_values(clauses.as_given[name])[0], len(ratios), *spread))
    counts = count_beyond(tests, {"proposal": own, **({"today": today.design_values} if today else {})})
    beside = pd.DataFrame(rows, columns=["clause", "factors", "tests", "from", "median", "to"])
    return Effect(own, beside, counts[counts["proposal"] > 0])


def without_loss_in_service(calibrated: Calibrated) -> Equation:
    """Return the design equation as it applies to a new specimen, which has lost no strength."""
    in_service = calibrated.on_basis.in_service if calibrated.on_basis else {}
    return calibrated.design.with_parameters(**dict.fromkeys(in_service, 1.0))


def _design_values(clauses: Clauses, name: str, tests: TestData) -> np.ndarray:
    factored = with_design_values(clauses.bound[name].equation, design_values(clauses.as_given[name])[0])
    return np.where(clauses.rows_of(name), factored.predict(tests.table), np.nan)


def _present(clauses: Clauses, name: str, tests: TestData, basis: Basis, given: BasisEvidence) -> Present | None:
    """Assess the clause with its present factors. Return None if the tests in its scope are too few for an index."""
    binding, inside = clauses.bound[name], tests.keeping(clauses.rows_of(name), "")
    inputs = inside.table[[each.header for each in binding.equation.inputs]].reset_index(drop=True)
    inside = replace(
        inside, inputs=inputs.assign(**{each: inside.inputs[each] for each in inputs if each in inside.inputs})
    )
    columns = inside.inputs.assign(**worked_out_ratios(binding, inside))
    try:
        return present_safety(
            basis, binding.equation, BasisEvidence(inside, columns, biases=given.biases, covs=given.covs)
        )
    except InputError:
        return None
