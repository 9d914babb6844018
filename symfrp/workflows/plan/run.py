"""Running a plan."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from symfrp.assess.new_tests import scatter_of
from symfrp.assess.next_tests import Posterior
from symfrp.catalogue.overlap import find_overlap
from symfrp.columns import DEFINED, levels_in, numbers_in, split_header, unit_of
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.origin import StudyScatter
from symfrp.equation.tolerance import meets
from symfrp.errors import InputError, counted, listed, setting
from symfrp.runtime.context import RunContext
from symfrp.screening.database import Database
from symfrp.screening.limits import Limit, bound_limits, is_beyond
from symfrp.workflows.calibrate.run import tests_for
from symfrp.workflows.inputs.clauses import find_clauses
from symfrp.workflows.inputs.equation_on_table import for_table, results_column
from symfrp.workflows.inputs.given_equations import as_equation
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.job import Job
from symfrp.workflows.plan.document import plan_document
from symfrp.workflows.plan.files import file_names, write_plan
from symfrp.workflows.plan.members import members_to_design, read_members
from symfrp.workflows.plan.reasons import reasons_for
from symfrp.workflows.plan.result import Gain, TestPlan
from symfrp.workflows.plan.shapes import error_shapes
from symfrp.workflows.plan.spec import PlanSpec
from symfrp.workflows.plan.specimens import built, read_limits, within
from symfrp.workflows.records.study_scatter import scatter_in

NEW_STUDY = "planned"
_FEWEST_TESTS = 5


def run(spec: PlanSpec, _: RunContext) -> TestPlan:
    """Choose the specimens one at a time, each for what it adds to the tests before it."""
    given, source = as_equation(spec.equation), Source(spec)
    if given.origin.calibration is not None:
        raise InputError("This equation is calibrated. Give the mean equation that it came from.")
    table, mapping = source.table, source.mapping(spec.map)
    target = source.header(spec.target) or results_column(given, table)
    equation = for_table(given.unfactored(), table, mapping, target).equation
    tests = source.screened(tests_for(equation, table, source.header(spec.group), source.header(spec.impute)))
    scatter = _scatter(given, equation, tests, mapping)
    mechanics = [each for each in bound_limits(Database(tests.table, tests)) if each.is_used]
    tested, studies = _inputs_to_plan(equation, tests, mechanics)
    fixed = {source.header(name): value for name, value in spec.fix.items()}
    limits = read_limits(tested, fixed, {source.header(name): text for name, text in spec.bound.items()})

    listed_ones = (
        None if spec.choose_from is None else read_members(spec.choose_from, "choose_from", equation, tests.group)
    )
    members, weights = members_to_design(spec, equation, tests.table, tested, listed_ones)
    reach = {header: (each.min(), each.max()) for header, each in members.select_dtypes("number").items()}
    offered = (
        built(tests.table, tested, limits, reach, spec.seed) if listed_ones is None else within(listed_ones, limits)
    )
    mechanics = [each for each in mechanics if set(each.headers) <= {target, *offered}]
    candidates, notes = _testable(offered, equation, scatter, mechanics, spec)

    names = candidates[tests.group] if tests.group in candidates else pd.Series(NEW_STUDY, candidates.index)
    laboratories, candidates = pd.factorize(names)[0], candidates.drop(columns=[tests.group], errors="ignore")
    shared = [header for header in tested if header in members and header in candidates]
    clauses = find_clauses(tests, spec.codes and [each for each in spec.codes if each != "none"], mapping).bound
    rivals = {
        each.equation.name.partition(": ")[0] or name: each.equation
        for name, each in clauses.items()
        if all(one.header in shared and not one.levels for one in each.equation.inputs)
    }
    doubts = error_shapes(equation, rivals, (tested[shared], members[shared], candidates[shared]), scatter)

    def posterior(count: int | None = None) -> Posterior:
        return Posterior(doubts.shapes.first(count or doubts.ends[-1]), studies, weights, laboratories, scatter)

    known, shared_out = posterior(), posterior()
    today, chosen = known.uncertainty, known.choose(spec.tests, [])
    planned = known.uncertainty
    known.choose(spec.tests, chosen)
    for place, candidate in enumerate(chosen):
        shared_out.add(candidate, is_elsewhere=place % 2 == 1)

    specimens = candidates.iloc[chosen]
    predicted = equation.predict(specimens, pool_unseen=True)
    reasons = reasons_for(chosen, candidates[shared], tested, doubts, [posterior(each) for each in doubts.ends])
    about = {
        "predicted": predicted,
        "from": predicted * scatter.interval[0],
        "to": predicted * scatter.interval[1],
        "reason": reasons,
    }
    return TestPlan(
        job=JOB,
        spec=spec,
        equation=equation,
        tests=tests,
        specimens=(specimens.set_axis(range(1, len(chosen) + 1)) if spec.choose_from is None else specimens).assign(
            **about
        ),
        inputs=list(specimens.columns),
        sheet=_sheet(specimens, tests, names.iloc[chosen].to_numpy()),
        is_for_one_laboratory=not laboratories.any(),
        gain=Gain(today, planned, shared_out.uncertainty, known.uncertainty),
        scatter=scatter,
        rivals=list(rivals),
        limits=[each.title for each in mechanics],
        notes=notes,
    )


def _scatter(given: Equation, equation: Equation, tests: TestData, mapping: dict[str, str]) -> StudyScatter:
    """Return the scatter in the equation's record, or else compute the scatter from the tests, with no margins."""
    if (recorded := scatter_in(given)) is not None:
        return recorded
    held_out = find_overlap(given, tests.filled_table, str(tests.target.name), mapping).held_out_ratios
    with np.errstate(all="ignore"):
        logs = np.log(np.where(np.isnan(held_out), tests.target / equation.predict(tests.inputs), held_out))
    if np.isfinite(logs).sum() < _FEWEST_TESTS or not (tests.target > 0).all():
        raise InputError(f"A plan needs at least {_FEWEST_TESTS} earlier tests, with every result above zero.")
    valid = logs[np.isfinite(logs)]
    alike = {
        "mean": valid.mean(),
        "within": max(valid.std(ddof=1), 1e-9),
        "between": 0.0,
        "studies": len(valid),
        "offsets": [],
    }
    found: dict[str, Any] = scatter_of(logs, tests.studies) or alike
    reach = stats.t.isf(0.025, found["studies"] - 1) * math.hypot(found["within"], found["between"])
    interval = math.exp(found["mean"] - reach), math.exp(found["mean"] + reach)
    return StudyScatter(**found, safe_side="lower", characteristic=1, design=1, interval=interval)


def _inputs_to_plan(equation: Equation, tests: TestData, mechanics: Sequence[Limit]) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the tests' values of every column that a specimen needs, and their studies."""
    table, defined = tests.filled_table, tests.table.attrs.get(DEFINED, {})
    wanted = {*(each.header for each in equation.variables), *(one for each in mechanics for one in each.headers)}
    wanted |= {source for header in wanted & defined.keys() for source in defined[header].headers}
    categories = {each.header for each in equation.variables if each.levels}
    columns = pd.DataFrame({
        header: levels_in(table[header]) if header in categories else numbers_in(table[header])
        for header in table.columns.drop([str(tests.target.name), tests.group], errors="ignore")
        if header in wanted
    })  # fmt: skip
    columns = columns.loc[:, (columns.notna().mean() > 0.5) | columns.columns.isin(tests.inputs.columns)]
    is_whole = columns.notna().all(axis=1).to_numpy()
    studies = np.arange(len(table)) if tests.studies is None else tests.studies
    return columns[is_whole].reset_index(drop=True), studies[is_whole]


def _testable(
    offered: pd.DataFrame, equation: Equation, scatter: StudyScatter, mechanics: Sequence[Limit], spec: PlanSpec
) -> tuple[pd.DataFrame, list[str]]:
    """Keep the specimens that the equation covers, that should fail in its mode, and that the rig can break."""
    if offered.empty:
        raise InputError(f"No specimen meets {setting('fix')} and {setting('bound')}. Widen them.")
    values = equation.evaluate(offered, pool_unseen=True)
    predicted, deviation = values[equation.result.symbol], math.hypot(scatter.within, scatter.between)
    in_scope = (predicted > 0) & meets(equation.scope, values)
    faults = {"outside the equation's scope": ~in_scope}
    for limit in mechanics:
        likely = predicted * math.exp(scatter.mean + (deviation if limit.side == "upper" else -deviation))
        cells = offered.assign(**{equation.result.header: likely})[list(limit.headers)]
        faults[f"too near a limit ({limit.title})"] = is_beyond(limit.excess_in(cells))
    if spec.capacity is not None:
        faults["too strong for the rig"] = predicted * scatter.interval[1] > spec.capacity
    kept = offered[~np.any(list(faults.values()), axis=0)]
    counts = [f"{int(rows.sum())} are {why}" for why, rows in faults.items() if rows.any()]
    tally = f"Of {counted(len(offered), 'possible specimen')}, {listed(counts, 10)}." if counts else ""
    if len(kept) < (spec.tests if spec.choose_from is not None else 1):
        raise InputError(
            f"Only {counted(len(kept), 'specimen')} can be chosen, and {spec.tests} are asked for. {tally}".rstrip()
        )
    return kept, [tally] if tally else []


def _sheet(specimens: pd.DataFrame, tests: TestData, studies: np.ndarray) -> pd.DataFrame:
    """Lay the specimens out in the database's columns, so that `verify` can read them with no further setting."""
    table = tests.table
    sheet = specimens.reset_index(drop=True).reindex(columns=table.columns)
    sheet = sheet.assign(**{tests.group: studies}) if tests.group else sheet
    # A defined column would keep its planned value after the measured sizes are filled in.
    defined = [
        header for header, formula in table.attrs.get(DEFINED, {}).items() if set(formula.headers) <= set(specimens)
    ]
    units = {header: unit_of(table, header) for header in sheet if not split_header(header)[1]}
    with_units = {header: f"{header} ({unit})" for header, unit in units.items() if unit}
    return sheet.drop(columns=defined, errors="ignore").rename(columns=with_units)


JOB = Job(run, plan_document, file_names, write_plan)
