"""An equation and its proofs on the terminal."""

from collections.abc import Mapping, Sequence

from symfrp.algebra.printers import as_text
from symfrp.cli.terminal import heading, say, say_table
from symfrp.equation import CheckReport, Equation
from symfrp.equation.check import Verdict
from symfrp.equation.trends import HELD_FIXED, Trend
from symfrp.equation.wording import kind_statement, range_text, readable_names, remarks, step_lines, title


def show_equation(equation: Equation, in_words: Sequence[str] = ()) -> None:
    """`in_words` stands in for steps that are too long to read."""
    heading(f"{title(equation)} ({equation.size} nodes)")
    for line in in_words or step_lines(equation):
        say(f"  {line}", "bold cyan")
    say()
    names, result = readable_names(equation), equation.result
    say_table(
        ["Symbol", "Column", "Unit", "Valid range", ""],
        [
            (result.symbol, result.header, result.unit or "-", "", result.description),
            *(
                (names.get(v.symbol, v.symbol), v.header, v.unit or "-", range_text(v), v.description)
                for v in equation.inputs
            ),
        ],
    )
    for condition in equation.scope:
        say(f"It applies where {as_text(condition, names)}.")
    for remark in (kind_statement(equation), *remarks(equation)):
        say(remark)


def show_proofs(report: CheckReport, trends: Mapping[str, Trend]) -> None:
    heading("Over the whole valid range")
    _show_verdict("Finite", report.defined)
    _show_verdict("Positive", report.positive)
    for header, trend in trends.items() if report.defined.status == "proved" else ():
        _show_verdict(trend.claim(header), trend.verdict)
    if trends and report.defined.status == "proved":
        say(f"  {HELD_FIXED}")


def _show_verdict(claim: str, verdict: Verdict) -> None:
    colour = {"proved": "green", "violated": "red", "undecided": "yellow"}[verdict.status]
    say(f"  {claim}: {verdict.status}{f'; {verdict.reason}' if verdict.reason else ''}", colour)
    for violation in verdict.violations:
        inputs = (f"{k} = {v if isinstance(v, str) else format(v, '.6g')}" for k, v in violation.inputs.items())
        say(f"    {violation.what}\n      at {', '.join(inputs) or 'any inputs'}")
