"""Perform the app's actions on a project, without a browser."""

from support.builders import code_beams
from symfrp import Equation
from symfrp.equation.file import from_toml
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning.remedies import remedies_for
from symfrp.projects.cleaning.table import Table
from symfrp.projects.creating import project_from_table
from symfrp.projects.downloads import equation_download
from symfrp.projects.editing import Candidate, choose, keep_edit, members_of
from symfrp.projects.equation_scores import scoring_for
from symfrp.projects.fields import as_typed
from symfrp.projects.jobs import JOBS
from symfrp.projects.planning import plan_for
from symfrp.projects.replacement import replace_table, try_table
from symfrp.projects.status import status_of
from symfrp.projects.uploads import hold_table
from symfrp.projects.worker import carry_out
from symfrp.projects.workspace import Workspace

BEAMS, V, FC = code_beams(), "V (kN)", "fc (MPa)"
QUICK = {"max_evaluations": 2000, "folds": 2, "max_size": 20, "codes": ["none"]}


def as_csv(table):
    return table.to_csv(index=False).encode()


def new_project(root, table=BEAMS, **derive):
    project = project_from_table(Workspace(root), "beams.csv", as_csv(table))
    decide(project, decisions.set_role, column(project, V), "result")
    fill(project, "derive", **derive)
    return project


def review(project):
    return project.view().review


def column(project, header):
    return next(each for each in review(project).columns if each.header == header)


def decide(project, decision, *arguments):
    project.clean(*decision(review(project), *arguments))
    return review(project)


def remedies(project):
    """Return the first finding's remedies, keyed by button text."""
    found = review(project)
    return dict(remedies_for(found, found.findings[0]))


def fill(project, job, **settings):
    """Put settings into a job's fields. None clears a field."""
    typed = as_typed(JOBS[job], settings, review(project).naming)
    project.set_fields(JOBS[job], lambda _: dict.fromkeys(settings) | typed)


def plan(project, job):
    return plan_for(project.view(), JOBS[job])


def run(project, job, has_report=False, baseline_fits=None):
    order = plan(project, job).order(project.folder)
    if not has_report and job not in ("propose", "explain"):
        order["settings"] = order["settings"] | {"report": False}
    carry_out(order, baseline_fits=baseline_fits)
    return status(project, job).result


def status(project, job):
    return status_of(project.view(), JOBS[job])


def states(project, *jobs):
    return [status(project, job).state for job in jobs]


def preview(project, table, name="newer.csv", **reading):
    content = table if isinstance(table, bytes) else as_csv(table)
    return try_table(project, Table(file=str(hold_table(name, content)), **reading))


def replace(project, table):
    replace_table(project, preview(project, table))
    return review(project)


def scored(project):
    view = project.view()
    return scoring_for(view, view.chosen.file, view.front_of(view.chosen)).scored(view.content(view.chosen.file))


def chosen_equation(project) -> Equation:
    view = project.view()
    return view.equation(view.chosen.file)


def take_member(project, place=-3):
    view = project.view()
    others = [each for each in members_of(view, view.chosen.front) if each.file != view.front_of(view.chosen).automatic]
    choose(project, others[place])
    return chosen_equation(project)


def take_edit(project, factor=0.8):
    *steps, last = str(chosen_equation(project)).splitlines()
    text = "\n".join([*steps, last.replace(" = ", f" = {factor} * (", 1) + ")"])
    choose(project, keep_edit(project, Candidate.of(project.view().chosen), text))
    return chosen_equation(project)


def exported(project, kind="equation"):
    view = project.view()
    return from_toml(equation_download(view, view.chosen.id, kind, "toml", None).content, "download")
