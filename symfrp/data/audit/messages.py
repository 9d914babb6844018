"""The audit's findings in words, each with the option that resolves it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import unit_of
from symfrp.data.audit.entry_errors import EntryError, EntryErrors, likely_unit, odd_rows, unit_of_low_results
from symfrp.data.audit.findings import AcceptedValues, Finding, are_accepted
from symfrp.data.audit.labels import Label
from symfrp.data.audit.leaks import Leak
from symfrp.data.audit.rough_fit import RoughFit
from symfrp.data.history import row_ranges, rows_for_option
from symfrp.errors import counted, listed, quoted, setting

_MOST_NAMED = 8
_TESTS_AN_INPUT, _FEW_STUDIES = 10, 10


def slip_findings(
    found: EntryErrors,
    cells: pd.DataFrame,
    target: str | None,
    studies: np.ndarray | None,
    rows: Sequence[Any],
    accepted: AcceptedValues,
) -> list[Finding]:
    """Refuse each entry error, since it cannot be corrected without its unit, and list each gap that may be real."""

    def in_doubt(mistakes: list[EntryError]) -> list[EntryError]:
        rest = [each._replace(rows=each.rows & ~are_accepted(accepted, each.header, rows)) for each in mistakes]
        return [each for each in rest if each.rows.any()]

    findings = []
    for mistake in in_doubt(found.likely):
        unit, is_low_result = unit_of(cells, mistake.header), mistake.header == target and mistake.factor < 1
        likely = unit_of_low_results(mistake, unit, found) if is_low_result else likely_unit(mistake.factor, unit)
        numbered = rows_for_option(_among(rows, mistake.rows))
        options = (
            [f"{setting('units', {mistake.header: f'{likely} in rows {numbered}'})} to convert them"] if likely else []
        )
        options.append(f"{setting('exclude_rows', numbered)} to leave them out")
        problem = (
            "is very low, and no input accounts for it" if is_low_result and not likely else "may be in mixed units"
        )
        text = (
            f'"{mistake.header}" {problem}: {_how_far(mistake, studies, rows)}. '
            f"Add {', '.join(options)}, or {setting('accept', mistake.header)} if they are right."
        )
        findings.append(Finding("refused", text, mistake.header, _among(rows, mistake.rows)))
    for gap in in_doubt(found.gaps):
        text = f'"{gap.header}" has a gap: {_how_far(gap, studies, rows)}. The results do not contradict that, so the values are kept.'
        findings.append(Finding("listed", text, gap.header, _among(rows, gap.rows)))
    return findings


def leak_finding(leak: Leak, target: str, is_refused: bool) -> Finding:
    """Describe a column that may leak the result, and that stays among the inputs."""
    problem = (
        f'"{leak.header}" and {quoted(leak.partners)} multiply out to "{target}" exactly, as no real tests do'
        if leak.partners
        else f'"{leak.header}" alone ranks the results almost perfectly ({leak.correlation:.3f})'
    )
    text = f"{problem}. If it was worked out from the result, add {setting('exclude', leak.header)}"
    if is_refused:
        return Finding("refused", f"{text}; if not, {setting('accept', leak.header)}.", leak.header)
    return Finding("listed", f"{text}.", leak.header)


def label_finding(label: Label, is_left_out: bool) -> Finding:
    """Describe a category that restates a numeric input."""
    if is_left_out:
        text = f'"{label.header}" restates "{label.number}", and is left out.'
        return Finding("done", f"{text} To keep it, add {setting('accept', label.header)}.", label.header)
    text = (
        f'Each level of "{label.header}" is one range of "{label.number}", so their effects are hard to tell apart. '
        f"If it is only a name for that range, add {setting('exclude', label.header)}."
    )
    return Finding("listed", text, label.header)


def copies_finding(originals: Mapping[Any, Any]) -> Finding:
    """Describe the rows that are left out as copies. `originals` gives the row that each of them repeats."""
    pairs = listed((f"{row} (as {original})" for row, original in originals.items()), _MOST_NAMED)
    text = (
        f"{counted(len(originals), 'test')} listed twice, and counted once: row {pairs}. "
        f"If they are separate tests, add {setting('replicates', rows_for_option(originals))}."
    )
    return Finding("done", text, rows=tuple(originals))


def twins_finding(rows: Sequence[Any]) -> Finding:
    """Describe the rows that agree in everything, and are kept."""
    text = (
        f"Rows with the same properties and result as another, kept as replicates: row {listed(row_ranges(rows))}. "
        "If one is a copy, leave it out."
    )
    return Finding("listed", text, rows=tuple(rows))


def remarks_on(
    inputs: pd.DataFrame, has_target: bool, law: RoughFit | None, studies: np.ndarray | None, rows: Sequence[Any]
) -> list[Finding]:
    """List what an engineer should know about the tests, though it may not be an error."""
    remarks = []
    n_inputs = inputs.shape[1] - (not has_target)  # one of the columns will be the target
    if len(inputs) < _TESTS_AN_INPUT * n_inputs:
        few = (
            f"{len(inputs)} tests are few for {n_inputs} inputs; "
            f"a reliable fit needs at least about {_TESTS_AN_INPUT} tests per input."
        )
        remarks.append(Finding("listed", few))
    if law is not None and (odd := _among(rows, odd_rows(law))):
        text = (
            "The result differs by a factor of more than 5 from a rough power-law fit to the tests: "
            f"row {listed(row_ranges(odd))}."
        )
        remarks.append(Finding("listed", text, rows=odd))
    return remarks if studies is None else remarks + _on_studies(inputs, studies)


def _on_studies(inputs: pd.DataFrame, studies: np.ndarray) -> list[Finding]:
    remarks, (codes, names) = [], pd.factorize(studies, sort=True)
    if len(names) < _FEW_STUDIES:
        remarks.append(Finding("listed", f"Only {len(names)} studies: a score on unseen studies will be imprecise."))
    most_within = inputs.groupby(codes, observed=True).nunique().max()
    between = [header for header in inputs if most_within[header] == 1 and inputs[header].nunique() > 1]
    if between and len(names) < len(studies):
        text = (
            "These inputs vary only between studies, so their effects are hard to separate from study errors: "
            f"{quoted(between)}."
        )
        remarks.append(Finding("listed", text))
    return remarks


def _among(rows: Sequence[Any], marked: np.ndarray) -> tuple[Any, ...]:
    return tuple(np.array(rows, dtype=object)[marked])


def _how_far(mistake: EntryError, studies: np.ndarray | None, rows: Sequence[Any]) -> str:
    against = "what a rough power-law fit to the other tests gives" if mistake.by_law else "the rest"
    own = [] if studies is None else list(set(studies[mistake.rows]))
    where = f"row {listed(row_ranges(_among(rows, mistake.rows)))}" + (f' ("{own[0][:40]}")' if len(own) == 1 else "")
    return f"{where} is about {mistake.factor:.3g} times {against}"
