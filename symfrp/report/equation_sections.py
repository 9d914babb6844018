"""An equation and its proofs, as sections of any document."""

from collections.abc import Mapping, Sequence

from symfrp.equation import CheckReport, Equation
from symfrp.equation.check import NO_UNITS, Verdict
from symfrp.equation.trends import HELD_FIXED, Trend
from symfrp.equation.wording import kind_statement, remarks, rule_statements, title
from symfrp.errors import listed
from symfrp.report.document import Block, Formula, Section, Text, Tone, paragraphs, scope_paragraph

_WHOLE_RANGE = "Over the whole valid range"
_DIMENSIONS = "Consistent in dimensions"
_TONES: dict[str, Tone] = {"proved": "good", "violated": "bad", "undecided": "warning"}


def equation_section(equation: Equation, in_words: Sequence[str] = (), said_elsewhere: Sequence[str] = ()) -> Section:
    """Return a section with the equation's steps, symbols, scope, kind and remarks.

    The summary leaves out the remarks that are in `said_elsewhere`.
    """
    rules = rule_statements(equation)
    others = [remark for remark in remarks(equation) if remark not in rules]
    blocks = [
        *rule_blocks(equation),
        Formula(equation, in_words),
        *scope_paragraph(equation),
        Text(kind_statement(equation), "kind"),
        *(Text(remark, "aside", is_detail=remark in said_elsewhere) for remark in others),
    ]
    return Section(f"{title(equation)} ({equation.size} nodes)", blocks)


def rule_blocks(equation: Equation) -> list[Block]:
    """Return the rules of a readable ANFIS, and how they are blended. Any other equation has none."""
    statements = rule_statements(equation)
    return [*paragraphs(statements[:-1]), *paragraphs(statements[-1:], "aside")]


def proofs_in_full(report: CheckReport, trends: Mapping[str, Trend]) -> Section:
    """Return a section with a line for each claim, and the inputs at which any claim fails."""
    claims = _claims(report, trends)
    blocks = [block for claim, verdict in claims.items() for block in _verdict(claim, verdict)]
    return Section(_WHOLE_RANGE, [*blocks, *_reversals(trends), *_held_fixed(report, trends)])


def proofs_in_short(report: CheckReport, trends: Mapping[str, Trend]) -> Section:
    """Return a section with a line for each verdict. The inputs at which a claim fails are marked as details."""
    claims = _claims(report, trends)
    if report.dimensions.reason == NO_UNITS:
        del claims[_DIMENSIONS]
    blocks: list[Block] = []
    for status, tone in _TONES.items():
        if own := [claim for claim, verdict in claims.items() if verdict.status == status]:
            blocks.append(Text(f"{status.capitalize()}: {'; '.join(own)}.", tone))
    blocks += [Text(_reversal(header, trend)) for header, trend in trends.items() if trend.is_free_reversal]
    for claim, verdict in claims.items():
        blocks += _verdict(claim, verdict, is_detail=True) if verdict.status != "proved" else []
    return Section(_WHOLE_RANGE, [*blocks, *_held_fixed(report, trends, is_detail=True)])


def _claims(report: CheckReport, trends: Mapping[str, Trend]) -> dict[str, Verdict]:
    claims = {"Finite": report.defined, "Positive": report.positive, _DIMENSIONS: report.dimensions}
    if report.defined.status == "proved":  # a trend means nothing across a pole
        claims |= {trend.claim(header): trend.verdict for header, trend in trends.items() if not trend.is_free_reversal}
    return claims


def _reversals(trends: Mapping[str, Trend]) -> list[Block]:
    """Describe where the result turns, for each input that has no stated trend and is not monotonic."""
    blocks: list[Block] = []
    for header, trend in trends.items():
        if trend.is_free_reversal:
            blocks += [Text(_reversal(header, trend)), *_examples(trend.verdict, is_detail=False)]
    return blocks


def _reversal(header: str, trend: Trend) -> str:
    followers = f", with {listed(trend.moving)} fixed or following it" if trend.moving else ""
    return f"The result both rises and falls with {header}{followers}. {trend.turn}"


def _held_fixed(report: CheckReport, trends: Mapping[str, Trend], is_detail: bool = False) -> list[Block]:
    return [Text(HELD_FIXED, "aside", is_detail=is_detail)] if trends and report.defined.status == "proved" else []


def _verdict(claim: str, verdict: Verdict, is_detail: bool = False) -> list[Block]:
    reason = f"; {verdict.reason}" if verdict.reason else ""
    line = Text(f"{claim}: {verdict.status}{reason}", _TONES[verdict.status], is_detail=is_detail)
    return [line, *_examples(verdict, is_detail, has_place=claim != _DIMENSIONS)]


def _examples(verdict: Verdict, is_detail: bool, has_place: bool = True) -> list[Block]:
    blocks: list[Block] = []
    for violation in verdict.violations:
        inputs = [
            f"{name} = {value if isinstance(value, str) else format(value, '.6g')}"
            for name, value in violation.inputs.items()
        ]
        place = f"\n    at {', '.join(inputs) or 'any inputs'}" if has_place else ""
        blocks.append(Text(f"  {violation.what}{place}", "aside", is_detail=is_detail))
    return blocks
