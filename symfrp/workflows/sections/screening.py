"""The record of a screening, as blocks of any job's document."""

from collections.abc import Sequence

import pandas as pd

from symfrp.data import TestData
from symfrp.errors import counted, listed, quoted, setting
from symfrp.report.document import Block, Section, Table, Text, paragraphs
from symfrp.screening.tables import FINDINGS, MEAN_RATIO, STUDY, TESTS, USED, funnel, limits_table, side_by_side

SCREEN_RULE = (
    "The screen keeps only the most credible listing of a series. It sets aside each test beyond a limit of mechanics, "
    "and each study with a third of its tests beyond one. It sets aside no test for being on the unsafe side."
)
_ROUGH_RATIO = (
    "The mean ratio is the geometric mean of test over a rough power-law fit to the tests that break no limit."
)
_MOST_SERIES, _MOST_TESTS, _MOST_STUDIES = 12, 40, 400
_MOST_NAMED = 8


def screen_in_short(tests: TestData) -> list[str]:
    """Summarise what screening found, and which tests it sets aside."""
    if (found := tests.screening) is None:
        return []
    lines = []
    if found.series:
        groups = listed((" = ".join(each.studies) for each in found.series), _MOST_NAMED)
        lines.append(f"{counted(len(found.series), 'series is', 'series are')} listed again: {groups}.")
        if tests.studies is not tests.citations:
            lines[-1] += " The studies of a series share a fold, and count as one study."
    if found.doubted_studies:
        lines.append(
            f"A third or more of the tests are beyond a limit in {quoted(found.doubted_studies, _MOST_NAMED)}."
        )
    if others := list(dict.fromkeys(each.study for each in tests.findings if each.study and not each.is_screened)):
        lines.append(f"Check the findings on {quoted(others, _MOST_NAMED)}. The screen sets no test aside for these.")
    whole = pd.Index((tests.unscreened or tests).rows)
    lots = [f"{count} {lot.reason}" for lot in found.doubtful if (count := whole.isin(lot.rows).sum())]
    if lots and not found.is_applied:
        count = counted(int(whole.isin(found.doubtful_rows).sum()), "test")
        lines.append(f"Screening flags {count}: {'; '.join(lots)}. To set them aside, add {setting('screen', True)}.")
    elif found.is_applied and not lots:
        lines.append("The screen found no test to set aside.")
    return lines


def record_sections(tests: TestData, studies: pd.DataFrame) -> list[Section]:
    """Return the full record of a screening.

    `studies` is the table of studies, with ratios to the rough power-law fit.
    """
    ranges = [header for header in studies if header not in (STUDY, TESTS, USED, MEAN_RATIO, FINDINGS)]
    blocks = studies_blocks(tests, studies, ranges, "")
    if blocks and studies[MEAN_RATIO].notna().any():
        blocks.append(Text(_ROUGH_RATIO, "aside", is_detail=not studies[FINDINGS].any()))
    return [
        Section("The tests that are left", funnel_blocks(tests)),
        Section("Limits of mechanics", limit_blocks(tests)),
        Section("Series that are listed again", series_blocks(tests)),
        Section("The studies", blocks),
    ]


def funnel_blocks(tests: TestData) -> list[Block]:
    """Return the table of the tests that remain after each criterion, if any test was left out."""
    table = funnel(tests)
    return [Table(table, caption="The tests that are left after each criterion.")] if len(table) > 1 else []


def limit_blocks(tests: TestData) -> list[Block]:
    """Return the limits that were checked, and where their inputs came from."""
    if tests.screening is None:
        return []
    if not tests.screening.limits:
        return [Text(f"No limit of mechanics fits these columns. To give your own, add {setting('limit')}.", "aside")]
    sources = [each.source for each in tests.screening.limits if each.source]
    return [Table(limits_table(tests), caption="The limits of mechanics."), *paragraphs(sources, "aside")]


def series_blocks(tests: TestData) -> list[Block]:
    """Show the listings of each repeated series side by side."""
    series, blocks = () if tests.screening is None else tests.screening.series, list[Block]()
    for each in series[:_MOST_SERIES]:
        opening = (
            f"{' | '.join(each.studies)}: {counted(len(each.tests), 'test')}, with the values in that order. "
            f"The first listing is the most credible, since {each.reason}."
        )
        shown = side_by_side(tests, each._replace(tests=each.tests[:_MOST_TESTS]))
        more = f"These are the first {_MOST_TESTS}." * (len(each.tests) > _MOST_TESTS)
        blocks += [Text(opening), Table(shown), *paragraphs(filter(None, [more]), "aside")]
    if len(series) > _MOST_SERIES:
        blocks.append(
            Text(f"{len(series) - _MOST_SERIES} more series are listed again. The table of studies names them.")
        )
    return blocks


def studies_blocks(tests: TestData, studies: pd.DataFrame, ranges: Sequence[str], caption: str) -> list[Block]:
    """Return the table of studies. A summary shows only the studies with findings, and no ranges."""
    if studies.empty:
        return []
    has_findings = studies[FINDINGS] != ""
    shown = studies if len(studies) <= _MOST_STUDIES else studies[has_findings].head(_MOST_STUDIES)
    more = f" Of the {len(studies)} studies, only {len(shown)} with findings are shown." * (len(shown) < len(studies))
    if has_findings.any() and tests.screening and tests.offered and len(tests.screening.table) > len(tests.offered[0]):
        more += " A finding counts all the tests of its study, also those outside the chosen range."
    return [Table(shown, ".2f", list(shown[FINDINGS] != ""), ranges, (caption + more).strip(), note_column=FINDINGS)]


def findings_blocks(tests: TestData) -> list[Block]:
    """Return the findings on studies as one table, for a report's details."""
    found = pd.DataFrame([(each.study, each.about) for each in tests.findings if each.study], columns=[STUDY, FINDINGS])
    table = found.groupby(STUDY, sort=False)[FINDINGS].agg(" ".join).reset_index().head(_MOST_STUDIES)
    return [Table(table, is_detail=True)] if len(table) else []
