"""The document of a test plan."""

import math
from functools import partial

from symfrp.equation.wording import title
from symfrp.errors import counted, listed
from symfrp.report import new_test_figures
from symfrp.report.document import Document, Pictures, Section, Table, Text, paragraphs
from symfrp.workflows.plan.result import TestPlan

FIGURES = ("planned-tests",)
_MOST_PANELS = 9


def plan_document(result: TestPlan) -> Document:
    """Build the document of a test plan. The specimens come first, and then the expected gain."""
    specimens, target = result.specimens, str(result.tests.target.name)
    first = "specimen" if result.spec.choose_from is None else "row of your list"
    table = specimens.drop(columns="reason").set_axis(specimens.index.astype(str)).reset_index(names=first)
    table[["predicted", "from", "to"]] = table[["predicted", "from", "to"]].map(lambda value: float(f"{value:.3g}"))
    interval = f'The most useful is first. The prediction is of "{target}", with the interval that holds 95% of a new study\'s tests.'
    reasons = [f"{name}. {reason}" for name, reason in specimens["reason"].items()]
    caption = "The planned specimens among the earlier tests."
    sections = [
        Section(
            f"Test {counted(len(specimens), 'specimen')}",
            [Table(table, ".4g"), Text(interval, "aside"), *_untested(result)],
        ),
        Section("Why each specimen", [*paragraphs(reasons), Pictures({FIGURES[0]: caption})]),
        Section("The expected gain", paragraphs(gain_in_words(result))),
        Section("How they were chosen", paragraphs(_method(result), "aside")),
    ]
    numbers = [each.header for each in result.equation.inputs if not each.levels][:_MOST_PANELS]
    tested = result.tests.inputs[numbers].assign(**{target: result.tests.target})
    planned = specimens[numbers].assign(**{target: specimens["predicted"]})
    figures = {FIGURES[0]: partial(new_test_figures.plot_planned, tested, planned, numbers, target)} if numbers else {}
    return Document(f"{title(result.equation)}: the next tests", sections, figures)


def _untested(result: TestPlan) -> list[Text]:
    """Warn of each input that goes beyond the earlier tests."""
    tested, warnings = result.tests.inputs.select_dtypes("number"), []
    for header in tested.columns.intersection(result.inputs):
        least, greatest = tested[header].min(), tested[header].max()
        if len(beyond := result.specimens.index[~result.specimens[header].between(least, greatest)]):
            text = (
                f'"{header}" is outside the tested range, {least:.4g} to {greatest:.4g}, in specimen {listed(beyond)}.'
            )
            warnings.append(Text(f"{text} There the interval may be too narrow.", "warning"))
    return warnings


def gain_in_words(result: TestPlan) -> list[str]:
    """Say how much the uncertainty should fall, and whether a second laboratory helps more than extra tests."""
    gain, scatter, count = result.gain, result.scatter, len(result.specimens)
    members = (
        "your members"
        if result.spec.members is not None
        else "members across the tested range, weighted to its large end"
    )
    words = [
        f"For {members}, the uncertainty of the mean prediction should fall from {gain.today:.1%} to {gain.planned:.1%}. "
        f"The scatter of single tests, {math.hypot(scatter.within, scatter.between):.0%}, stays. These are estimates, for an "
        "equation that is derived again."
    ]
    if not scatter.between:
        return [
            *words,
            "The earlier tests do not show that laboratories differ, so a second laboratory is not considered.",
        ]
    if count > 1 and result.is_for_one_laboratory:
        better = (
            "A second laboratory is worth more than"
            if gain.two_laboratories < gain.twice_the_tests
            else "A second laboratory is worth less than"
        )
        words.append(
            f"{better} twice the tests. With the odd specimens in one laboratory and the even ones in another, the uncertainty "
            f"would be {gain.two_laboratories:.1%}. With {2 * count} specimens in one, it would be {gain.twice_the_tests:.1%}."
        )
    return words


def _method(result: TestPlan) -> list[str]:
    rivals = f"the disagreement with {listed(result.rivals, 12)}; " * bool(result.rivals)
    built = "Each has the proportions of an earlier test, at a round size, and materials that were tested together. "
    built += "The values that you fixed then replace its own. " * bool(result.spec.fix)
    limits = (
        f"With its result one standard deviation from the prediction, each satisfies these limits of "
        f"mechanics: {listed(result.limits, 10)}."
        if result.limits
        else "No limit of mechanics fits these columns, so the mode of failure was not checked."
    )
    return [
        f"The choice weighs the uncertainty of the constants; {rivals}and the gaps in {result.tests.tally()}.",
        f"{built * (result.spec.choose_from is None)}{limits} Check the detailing and every other mode of failure yourself.",
        *result.notes,
    ]
