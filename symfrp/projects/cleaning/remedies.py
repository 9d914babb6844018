"""The ways to resolve a finding of the audit, each as a decision that one click makes."""

from typing import Any, NamedTuple

from symfrp.data.audit.findings import Finding
from symfrp.data.column_units import unit_and_rows
from symfrp.errors import settings_in
from symfrp.glossary import all_kinds
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.decisions import Decision, add_steps, leave_out, put_back, reader_for, set_studies
from symfrp.projects.cleaning.review import Review
from symfrp.units import is_known


class Remedy(NamedTuple):
    """A button's text, and what it decides."""

    label: str
    decision: Decision


def remedies_for(found: Review, finding: Finding) -> list[Remedy]:
    """List the remedies that a finding offers. A remedy for values acts on the finding's own tests."""
    offers = [(name, value) for name, value in settings_in(finding.text) if value is not None]
    remedies = [remedy for name, value in offers if (remedy := _remedy(found, finding, name, value))]
    if finding.study:
        remedies += _for_a_study(found, finding)
    return list({each.label: each for each in remedies}.values())


def _for_a_study(found: Review, finding: Finding) -> list[Remedy]:
    """List the remedies for a finding on a study.

    Leaving out tests that are on the unsafe side would raise the design value, so no button offers that.
    """
    if finding.is_screened and finding.outcome == "done":
        rows = set(finding.rows).intersection(found.screened_rows)
        return [Remedy("They are right: put them back", put_back(found, rows))] if rows else []
    if finding.is_screened or finding.is_unsafe or found.study not in found.sheet.headers:
        return []
    return [Remedy("Leave out the study", set_studies(found, [finding.study], are_used=False))]


def _remedy(found: Review, finding: Finding, name: str, value: Any) -> Remedy | None:
    """Return the remedy for a suggested setting, or None if the user must fill it in, as for an unknown unit."""
    named, stated = next(iter(value.items())) if isinstance(value, dict) else (str(value), "")
    column, rows = found.naming.find(named), finding.rows
    is_a_column = column in found.naming.headers

    def adding(label: str, step: st.Step) -> Remedy:
        return Remedy(label, add_steps(found, step))

    match name:
        case "exclude_rows" if rows:
            return Remedy("Leave them out", leave_out(found, rows))
        case "replicates":
            return Remedy("Put them back", put_back(found, rows))
        case "accept" if is_a_column:
            label = "They are right" if rows else "Use it as an input"
            return adding(label, st.Accept(column=column, tests=found.sheet.name(rows)))
        case "units" if is_a_column and is_known(unit := unit_and_rows(stated)[0]):
            label = "It is a quantity" if unit == "-" else f"Read as {unit}"
            if unit_and_rows(stated)[1]:
                return adding(label, st.Convert(column=column, unit=unit, tests=found.sheet.name(rows)))
            return adding(label, st.SetUnit(column=column, unit=unit))
        case "kinds" if is_a_column and stated in {*all_kinds(), "unknown"}:
            label = "It is another quantity" if stated == "unknown" else f"It is a {stated}"
            return adding(label, st.SetKind(column=column, kind=stated))
        case "exclude" | "categorical" if is_a_column:
            label = "Leave out the column" if name == "exclude" else "It is a category"
            return adding(label, *reader_for(found).steps(name, value))
        case "screen":
            return adding("Screen the tests", st.Screen())
        case "where":
            return adding(f"Keep {value}", *reader_for(found).steps(name, value))
        case "hidden":
            return adding("Use them" if value == "keep" else "Leave them out", st.HiddenRows(choice=value))
        case "impute":
            return adding("Fill empty inputs with means", st.FillEmpty())
    return None
