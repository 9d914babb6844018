"""The audit's findings in words, each with the option that settles it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import unit_of
from symfrp.data.audit.findings import Finding
from symfrp.data.audit.leaks import Leak
from symfrp.data.audit.rough_law import RoughLaw, fit_rough_law
from symfrp.data.audit.slips import Slip, find_slips, likely_unit, odd_rows
from symfrp.data.history import row_ranges
from symfrp.errors import listed, quoted, setting

_OUTLYING = 3.0
"""In robust deviations of the studies' own mean misses."""
_LEAST_OUTLYING = 0.1
_MOST_NAMED = 8
_TESTS_AN_INPUT, _FEW_STUDIES = 10, 10


def slip_findings(
    numbers: pd.DataFrame,
    target: pd.Series | None,
    studies: np.ndarray | None,
    rows: Sequence[Any],
    accepted: Sequence[str],
) -> list[Finding]:
    """A slip cannot be mended without knowing its unit, so each is refused."""
    slips = [slip for slip in find_slips(numbers, target, studies) if slip.header not in accepted]
    texts = [_slip_text(slip, unit_of(numbers, slip.header), studies, rows) for slip in slips]
    return [
        Finding("refused", text, slip.header, _among(rows, slip.rows)) for slip, text in zip(slips, texts, strict=True)
    ]


def leak_finding(leak: Leak, target: str, is_refused: bool) -> Finding:
    """For a column that stays among the inputs."""
    advice = f"If it was worked out from the result, add {setting('exclude', leak.header)}"
    if not leak.partners:
        return Finding(
            "listed",
            f'"{leak.header}" alone ranks the results almost perfectly ({leak.correlation:.3f}). {advice}.',
            leak.header,
        )
    text = (
        f'"{leak.header}" and {quoted(leak.partners)} multiply out to "{target}" exactly, as no real tests do. {advice}'
    )
    return (
        Finding("refused", f"{text}; if not, {setting('accept', leak.header)}.", leak.header)
        if is_refused
        else Finding("listed", f"{text}.", leak.header)
    )


def remarks_on(
    inputs: pd.DataFrame, target: pd.Series | None, studies: np.ndarray | None, rows: Sequence[Any]
) -> list[Finding]:
    """What an engineer should know, though it need not be wrong."""
    remarks = []
    n_inputs = inputs.shape[1] - (target is None)  # one of the columns will be the target
    if len(inputs) < _TESTS_AN_INPUT * n_inputs:
        few = f"{len(inputs)} tests are few for {n_inputs} inputs; about {_TESTS_AN_INPUT} an input is the least to trust."
        remarks.append(Finding("listed", few))
    law = None if target is None else fit_rough_law(inputs.select_dtypes("number").dropna(axis=1), target)
    if law is not None and (odd := _among(rows, odd_rows(law))):
        text = f"Over five times off a power law of the rest: row {listed(row_ranges(odd))}."
        remarks.append(Finding("listed", text, rows=odd))
    return remarks if studies is None else remarks + _on_studies(inputs, law, studies, rows)


def _on_studies(inputs: pd.DataFrame, law: RoughLaw | None, studies: np.ndarray, rows: Sequence[Any]) -> list[Finding]:
    remarks, (codes, names) = [], pd.factorize(studies)
    if len(names) < _FEW_STUDIES:
        remarks.append(Finding("listed", f"Only {len(names)} studies: a score on unseen ones will be loose."))
    most_within = inputs.groupby(codes, observed=True).nunique().max()
    between = [header for header in inputs if most_within[header] == 1 and inputs[header].nunique() > 1]
    if between and len(names) < len(studies):
        text = f"Varying only between studies, and so hard to tell from their errors: {quoted(between)}."
        remarks.append(Finding("listed", text))
    if law is not None:
        means = pd.Series(law.misses).groupby(codes).mean()
        gaps = (means - means.median()).abs()
        far = gaps[gaps > max(_OUTLYING * 1.4826 * gaps.median(), _LEAST_OUTLYING)].nlargest(_MOST_NAMED)
        for code in far.index:
            factor = math.exp(means[code])
            text = f'"{names[code][:40]}" is outlying: its tests are {factor:.2f} times what a power law of the rest gives.'
            remarks.append(Finding("listed", text, rows=_among(rows, codes == code)))
    return remarks


def _among(rows: Sequence[Any], marked: np.ndarray) -> tuple[Any, ...]:
    return tuple(np.array(rows, dtype=object)[marked])


def _slip_text(slip: Slip, unit: str, studies: np.ndarray | None, rows: Sequence[Any]) -> str:
    ranges = row_ranges(np.array(rows, dtype=object)[slip.rows])
    own = [] if studies is None else list(dict.fromkeys(studies[slip.rows]))
    where = f"row {listed(ranges)}" + (f' ("{own[0][:40]}")' if len(own) == 1 else "")
    against = "what a power law of the other tests gives" if slip.by_law else "the rest"
    numbered = ",".join(ranges) if len(ranges) <= 40 else "ROWS"
    options = [f"{setting('exclude_rows', numbered)} to leave them out"]
    if likely := likely_unit(slip, unit):
        true_unit = setting("units", {slip.header: f"{likely} in rows {numbered}"})
        options.insert(0, f"{true_unit} to convert them")
    return (
        f'"{slip.header}" may change unit: {where} is about {slip.factor:.3g} times {against}. '
        f"Add {', '.join(options)}, or {setting('accept', slip.header)} if they are right."
    )
