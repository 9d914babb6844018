"""An equation that a job is given, with the tests and the held-out predictions that it is judged on.

`compare` and `propose` both use this module, so they cannot score the equation differently.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from symfrp.assess import Entrant, OutOfFold
from symfrp.assess.formulas import Formula
from symfrp.catalogue import mappable_symbols
from symfrp.catalogue.overlap import Overlap, find_overlap
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.errors import InputError, counted, setting
from symfrp.fitting.folds import Folds
from symfrp.runtime.context import RunContext
from symfrp.workflows.calibrate import run as calibrating
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.calibrate.spec import CalibrateSpec
from symfrp.workflows.inputs.clauses import Clauses, recorded_procedure, require_same_units, rival_clauses
from symfrp.workflows.inputs.equation_on_table import for_table
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.scoring.edits import Edit, as_given
from symfrp.workflows.scoring.held_out import held_out_evidence, may_split_studies
from symfrp.workflows.scoring.scores import folds_for
from symfrp.workflows.settings.shared import Fitting


@dataclass(frozen=True, eq=False)
class GivenSubject:
    """An equation that is taken as it is."""

    equation: Equation
    """The equation in the tests' columns, with any safety factors at 1."""
    as_written: Equation
    """The same equation in the columns of its own file."""
    mapping: dict[str, str]
    """The columns that the user chose for the equation's symbols."""
    tests: TestData
    """The tests inside the equation's range and scope."""
    folds: Folds
    calibrated: Calibrated | str
    """What `calibrate` gives for the equation, or the reason that it gives nothing."""
    held_out: OutOfFold | None
    """The held-out predictions; None for an equation fitted to results of both signs, whose record holds none."""
    edit: Edit | None
    seen: np.ndarray
    """A mask of the tests that the equation was derived from. It is all False for an equation from other tests."""
    procedure: Entrant | None
    """The model that derived the equation from these tests, if the record can repeat it and there was no later edit."""

    @property
    def has_seen_the_tests(self) -> bool:
        """Whether its form was chosen on these tests."""
        return bool(self.seen.any())

    @property
    def is_given(self) -> bool:
        """Whether the equation's mean level was set by hand, so that it is also scored with its bias removed."""
        return self.edit is not None or not self.has_seen_the_tests

    @property
    def entrant(self) -> Entrant | None:
        """The model that represents the equation under another split of the tests, or None if there is none."""
        return self.procedure if self.has_seen_the_tests else Entrant(Formula(self.equation), self.tests.inputs)

    @property
    def why_not_repeated(self) -> str | None:
        """The reason that the derivation cannot be repeated, as the first half of a sentence."""
        if not self.has_seen_the_tests:
            return "The equation was not derived from these tests"
        if self.edit is not None:
            return "The equation was edited by hand after it had seen all the studies"
        if self.procedure is not None:
            return None
        return "The equation's derivation started from a fit to these same tests, or used a column that they now lack"

    @property
    def added_tests_notes(self) -> list[str]:
        """The notes on how the tests that were added since the derivation are scored, if there are any."""
        added, blocks = ~self.seen, self.folds.blocks
        if self.seen.all() or added.all():
            return []
        note = f"Its record lacks {counted(int(added.sum()), 'test')}, which it predicts as it is written."
        if known := int(np.isin(blocks[added], blocks[self.seen]).sum()):
            what = "a study" if self.tests.group else "a specimen"
            note += (
                f" Of these, {known} {'is' if known == 1 else 'are'} from {what} that it has seen, so its score is "
                "optimistic there. Derive it again to avoid that."
            )
        return [note]

    def overlap_with(self, tests: TestData) -> Overlap:
        """Find which of these tests the equation was fitted to.

        The record's held-out ratios are not valid for an edit.
        """
        found = find_overlap(self.as_written, tests.filled_table, str(tests.target.name), self.mapping)
        return found if self.edit is None else replace(found, held_out_ratios=np.full(len(tests.rows), np.nan))

    def rival_clauses(self, spec: Fitting, source: Source) -> tuple[Clauses, list[str]]:
        """Find the rival clauses, and name those that are excluded because they give the equation's own values."""
        symbols = mappable_symbols(self.as_written)
        return rival_clauses(self.equation, self.tests, spec.codes, source.mapping(spec.map), spec.new_tests, symbols)


def given_subject(
    given: Equation, spec: Fitting, source: Source, context: RunContext, *, needs_margin: bool
) -> GivenSubject:
    """Calibrate the equation, and find its held-out predictions over the range in which its design form holds.

    With `needs_margin`, an equation that cannot be calibrated is refused.
    """
    own_symbols = mappable_symbols(given)  # the other mappings are for the clauses
    own_map = {symbol: column for symbol, column in spec.map.items() if symbol in own_symbols} | spec.equation_map
    mapping, target = source.mapping(own_map), source.header(spec.target)
    offered = source.tests_to_fit(spec)
    _require_held_out_studies(given, offered, mapping)
    settings = spec.for_job(CalibrateSpec, equation=given, map=own_map)
    calibrated: Calibrated | str
    try:
        calibrated = calibrating.run(settings, context)
    except InputError as error:
        if needs_margin or given.origin.calibration is not None:
            raise
        calibrated = str(error)

    given = given.unfactored()
    equation = for_table(given, source.table, mapping, target).equation
    if not isinstance(calibrated, str):
        ranges = {each.symbol: each.range for each in calibrated.design.variables}
        equation = replace(_with_ranges(equation, ranges), safe_side=calibrated.design.safe_side)
    tests = _tests_for(equation, offered, spec, source)
    overlap = find_overlap(given, tests.filled_table, target, mapping)
    if isinstance(calibrated, str):
        _require_scorable(given, equation, tests, overlap, mapping, spec, context)
        equation = _with_ranges(equation, _tested_ranges(equation, tests))

    folds = folds_for(tests, spec.folds, spec.seed)
    procedure = recorded_procedure(given, tests, mapping) if overlap.is_large else None
    held_out, edit = None, None
    if procedure is None or (tests.target > 0).all():
        predicted, edit, _ = as_given(given, equation, tests, folds, mapping, spec.seed, context)
        held_out = OutOfFold.of(predicted)
    seen = overlap.seen & overlap.is_large
    return GivenSubject(equation, given, mapping, tests, folds, calibrated, held_out, edit, seen, procedure)


def equation_record(equation: Equation) -> dict[str, object]:
    """Describe a job's equation, for summary.json."""
    return {"text": str(equation), "kind": equation.kind, "size": equation.size}


def _with_ranges(equation: Equation, ranges: Mapping[str, tuple[float, float]]) -> Equation:
    variables = tuple(replace(each, range=ranges.get(each.symbol, each.range)) for each in equation.variables)
    return replace(equation, variables=variables)


def _tested_ranges(equation: Equation, tests: TestData) -> dict[str, tuple[float, float]]:
    columns = {each.symbol: tests.inputs[each.header] for each in equation.inputs if not each.levels}
    return {symbol: (float(column.min()), float(column.max())) for symbol, column in columns.items()}


def _tests_for(equation: Equation, tests: TestData, spec: Fitting, source: Source) -> TestData:
    if missing := [each.header for each in equation.inputs if each.header not in tests.inputs]:
        tests = source.tests_to_fit(spec.model_copy(update={"inputs": [*tests.inputs.columns, *missing]}))
    if equation.origin.is_clause:  # as for any clause, an imputed value cannot show that a test is in its scope
        headers = [each.header for each in equation.inputs]
        tests = tests.keeping_complete(headers, "with an empty input, so not known to be in the scope")
    flags = equation.range_flags(tests.inputs)
    if all(flags):
        first = f" In row {tests.rows[0]}, {flags[0]}." if tests.rows else ""
        raise InputError(f"No test lies inside the equation's range and scope.{first}")
    return tests.keeping(np.array([not flag for flag in flags]), "outside the equation's range or scope")


def _require_scorable(
    given: Equation,
    bound: Equation,
    tests: TestData,
    overlap: Overlap,
    mapping: Mapping[str, str],
    spec: Fitting,
    context: RunContext,
) -> None:
    """Make the checks of a calibration that also affect the score, for an equation that has no margin."""
    if (tests.target > 0).all():
        require_same_units(bound, tests.target.to_numpy(), bound.predict(tests.inputs))
    if spec.new_tests or not overlap.is_large or given.origin.fit is None:
        held_out_evidence(given, tests, overlap, mapping, spec.new_tests, context)


def _require_held_out_studies(given: Equation, tests: TestData, mapping: Mapping[str, str]) -> None:
    """Refuse a record whose folds split the studies as they are named now."""
    overlap = find_overlap(given, tests.filled_table, str(tests.target.name), mapping)
    if overlap.is_large and may_split_studies(given, tests, overlap):
        raise InputError(
            "The equation was derived with no study named, or with other studies. Its held-out predictions are not for "
            f"unseen studies, so its score would be optimistic. Derive it again with {setting('group', tests.group)}."
        )
