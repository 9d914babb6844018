"""The document of a verification."""

import math
from functools import partial

import pandas as pd

from symfrp.assess.new_tests import CHANCE, FEWEST_TESTS
from symfrp.equation.wording import title
from symfrp.errors import counted, listed, quoted, setting
from symfrp.report import new_test_figures
from symfrp.report.document import Block, Document, Pictures, Section, Table, Text, Tone, paragraphs
from symfrp.workflows.inputs.equation_on_table import inputs_note
from symfrp.workflows.verify.result import COUNTS, NO_VALUE, OUT_OF_SCOPE, REPEATED, SCREENED_OUT, SEEN, Verification

FIGURES = ("new-tests",)
_TONES: dict[str, Tone] = {"holds": "good", "contradicted": "bad", "too few to tell": "warning"}
_NOT_COUNTED = {
    SEEN: "the equation has seen",
    SCREENED_OUT: "the screen set aside",
    REPEATED: "repeat an earlier row",
    OUT_OF_SCOPE: "lie outside its scope",
    NO_VALUE: "it gives no value for",
}
_MOST_IN_THE_SUMMARY, _MOST_IN_THE_REPORT = 25, 1000


def verification_document(result: Verification) -> Document:
    """Build the document of a verification. The verdict and its reason come first."""
    caption = "Each new test against its interval and margins; and the new laboratories among the earlier studies."
    sections = [
        Section("The verdict", [Text(verdict_in_words(result), _TONES[result.verdict]), *_cautions(result)]),
        Section("Each test", [_tests_table(result), Pictures({FIGURES[0]: caption})]),
        Section("The laboratories", _laboratories(result)),
        Section("Drift and range", paragraphs([*_drift(result), *_range(result)])),
        Section("If the new tests were added", _before_and_after(result)),
        Section("", paragraphs([f"{result.tests.tally()}.", inputs_note(result.sources)], "aside")),
    ]
    figure = partial(new_test_figures.plot_new_tests, result.checked, result.scatter, result.laboratories)
    return Document(f"{title(result.equation)}, against new tests", sections, {FIGURES[0]: figure})


def verdict_in_words(result: Verification) -> str:
    """State the verdict, with its reason."""
    own, level, side = result.counted, result.level, _side(result)
    if result.verdict == "contradicted":
        failed = own["row"][own["beyond design"]]
        reasons = [f"{_tests_lie(len(failed))} {side} the design value (row {listed(failed)})."] if len(failed) else []
        if level is not None and level.chance < CHANCE:
            reasons.append(
                f"If the equation held, new tests would lie so far on the unsafe side {_how_often(level.chance)}."
            )
        return " ".join(["Contradicted.", *(reasons or [f"Most of the tests lie {side} the characteristic value."])])
    if result.verdict == "holds":
        what = (
            "Their 5% value is on the safe side of it. That applies only to these laboratories."
            if level is None
            else "Their level is not unusually unsafe, and is clearly on the safe side of the characteristic value."
        )
        return f"It holds. None of the {len(own)} new tests lies {side} the design value. {what}"
    if len(own) < FEWEST_TESTS:
        why = f"Of the tests, {len(own)} can be counted, and at least {FEWEST_TESTS} are needed to show that it holds."
    elif own["design"].isna().all():
        why = "The equation has no design value, and there are no earlier tests to set one."
    elif len(doubtful := _doubtful_laboratories(result)):
        why = f"But {quoted(doubtful)} is unusually far on the unsafe side. Taken alone, it would contradict the equation."
    else:
        what = "5% value is safe" if level is None else "level is on the safe side of the characteristic value"
        why = f"They do not show that their {what}."
    return f"Too few to tell. The tests as a whole do not contradict the equation. {why}"


def _doubtful_laboratories(result: Verification) -> list[str]:
    table = result.laboratories
    return [] if table.empty else table["laboratory"][table["chance"] < CHANCE].tolist()


def _side(result: Verification) -> str:
    return "below" if result.safe_side == "lower" else "above"


def _tests_lie(count: int) -> str:
    return f"{counted(count, 'test')} {'lies' if count == 1 else 'lie'}"


def _how_often(chance: float) -> str:
    return "less than once in 1,000 times" if chance < 0.001 else f"about once in {1 / chance:.0f} times"


def _cautions(result: Verification) -> list[Block]:
    checked, side, blocks = result.checked, _side(result), list[Block]()
    if result.verdict == "holds" and result.level is not None and result.level.chance_of_so_safe < CHANCE:
        text = "But they lie unusually far on the safe side, so the equation is safe for them, and not accurate."
        blocks.append(Text(text, "warning"))
    if len(rows := result.counted["row"][result.counted["beyond characteristic"]]):
        text = (
            f"{_tests_lie(len(rows))} {side} the characteristic value, where 1 in 20 is expected: row {listed(rows)}."
        )
        blocks.append(Text(text, "warning"))
    for status, words in _NOT_COUNTED.items():
        if len(rows := checked["row"][checked["status"] == status]):
            blocks.append(Text(f"Tests that {words} do not count: row {listed(rows)}.", "warning"))
    if len(rows := checked["row"][checked["beyond design"] & (checked["status"] != COUNTS)]):
        blocks.append(Text(f"Of those, {_tests_lie(len(rows))} {side} the design value: row {listed(rows)}.", "bad"))
    if result.tests.dropped:
        blocks.append(Text(f"There is no result in row {listed(result.tests.dropped)}.", "warning"))
    if result.has_clause_margin:
        blocks.append(Text("The design value is the clause's own, with no factor for a loss in service.", "aside"))
    if result.scatter is None:
        text = f"For intervals, and to allow for the scatter between laboratories, give a database with {setting('earlier')}."
        blocks.append(Text(text, "aside"))
    fit = result.equation.origin.fit
    if fit and fit.only_where:
        blocks.append(
            Text(f"It rests only on tests where {listed(fit.only_where)}. That was not checked here.", "warning")
        )
    return blocks


def _tests_table(result: Verification) -> Table:
    """Return the table of the tests. If the summary cannot show them all, the least safe come first."""
    checked = result.checked
    if len(checked) > _MOST_IN_THE_SUMMARY:
        checked = checked.sort_values("ratio", ascending=result.safe_side == "lower").head(_MOST_IN_THE_REPORT)
    beyond = [
        f"{_side(result)} design" if d else f"{_side(result)} characteristic" * c
        for c, d in zip(checked["beyond characteristic"], checked["beyond design"], strict=True)
    ]
    notes = [
        "; ".join(filter(None, [own, status * (status != COUNTS)]))
        for own, status in zip(beyond, checked["status"], strict=True)
    ]
    numbers = checked[["test", "predicted", "ratio", "interval from", "interval to", "characteristic", "design"]]
    table = pd.concat([checked["row"].astype(str), numbers.dropna(axis=1, how="all")], axis=1).assign(note=notes)
    caption = f'In the unit of "{result.tests.target.name}". The interval holds 95% of the tests of a new study.'
    main_rows = [place < _MOST_IN_THE_SUMMARY for place in range(len(table))]
    return Table(table, ".4g", main_rows, caption=caption if result.scatter else "")


def _laboratories(result: Verification) -> list[Block]:
    if (scatter := result.scatter) is None or result.laboratories.empty:
        return []
    text = (
        f"In the {scatter.studies} earlier studies, test / prediction averaged {math.exp(scatter.mean):.2f}. Its logarithm had a "
        f"standard deviation of {scatter.between:.3f} between studies, and of {scatter.within:.3f} within one. "
        "The chance is the probability of a ratio at least this unsafe, if the equation holds."
    )
    one = " The new tests are taken to be from one laboratory." * (result.tests.citations is None)
    return [Table(result.laboratories), Text(text + one, "aside")]


def _drift(result: Verification) -> list[str]:
    drifting = result.drifts[result.drifts["drifts"]]
    if result.drifts.empty:
        return ["The tests are too few, or too alike, to show a drift."]
    return [
        f'Test / prediction drifts with "{each.input}": it is multiplied by {each.change:.2f} from the least value to the greatest.'
        for each in drifting.itertuples()
    ] or ["Test / prediction has no clear drift with any input."]


def _range(result: Verification) -> list[str]:
    outside = result.counted[result.counted["outside the range"] != ""]
    lines = [f"Row {row}: {why}." for row, why in zip(outside["row"], outside["outside the range"], strict=True)]
    if not lines:
        return ["No test extends the range."]
    return [
        f"The range is extended by {counted(len(lines), 'test')}, which the verdict counts.",
        *lines[:_MOST_IN_THE_SUMMARY],
    ]


def _before_and_after(result: Verification) -> list[Block]:
    notes = {
        "The new constants are first-order estimates. To change the equation, derive it from all the tests.": result.constants,
        "The factors are for the equation as it is. For those of a basis, calibrate on all the tests.": result.factors,
    }
    return [
        block for note, table in notes.items() if len(table) for block in (Table(table, ".3g"), Text(note, "aside"))
    ]
