"""What can be proved of an equation over its whole range."""

from typing import NamedTuple

from symfrp.equation import check
from symfrp.equation.trends import find_numeric, stated_trends, trends
from symfrp.report.document import Document
from symfrp.report.equation_sections import equation_section, proofs_in_full
from symfrp.workflows.inputs.given_equations import as_equation
from symfrp.workflows.settings.shared import directions
from symfrp.workflows.use.spec import CheckSpec


class Checked(NamedTuple):
    """Every verdict, and the worst of those that were asked for."""

    document: Document
    status: str


def check_equation(spec: CheckSpec) -> Checked:
    """Check an equation. The status covers whether it is finite, and each trend that the Spec names."""
    equation, wanted = as_equation(spec.equation), directions(spec.increasing, spec.decreasing)
    report, found = check(equation), trends(equation, {**stated_trends(equation), **wanted})
    asked = [report.defined, *(found[find_numeric(equation.variables, name).header].verdict for name in wanted)]
    statuses = {each.status for each in asked}
    worst = next(status for status in ("violated", "undecided", "proved") if status in statuses)
    return Checked(Document(str(spec.equation), [equation_section(equation), proofs_in_full(report, found)]), worst)
