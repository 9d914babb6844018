"""The tabs that run a job."""

from typing import ClassVar

from nicegui import ui

from symfrp.app.exports import export_links
from symfrp.app.form import Form
from symfrp.app.frame import address, box, heading, hint
from symfrp.app.job_screen import JobScreen
from symfrp.app.physics import physics_table
from symfrp.assess.splits import FOLD_SPLITS, HOLD_OUTS
from symfrp.equation.locating import catalogue_files
from symfrp.errors import InputError
from symfrp.projects.downloads import current_kinds
from symfrp.projects.review import Review
from symfrp.projects.status import Status
from symfrp.workflows.models import METHODS, MODELS


class Derive(JobScreen):
    """The method, the physics, and the rest folded away."""

    job, action = "derive", "Derive"
    about = "Press Derive. The defaults suit most databases. Trends that you state are proved for the equation."
    downloads: ClassVar = {"Workbook": "equation.xlsx", "Predictions": "predictions.csv"}
    next_step = ("Next: choose an equation", "choose")

    def add_fields(self, form: Form, found: Review) -> None:
        """As in `JobScreen`."""
        form.choice("method", list(METHODS), "gep")
        heading("What you know")
        physics_table(self.project, found, form.on_saved)
        form.add("form")
        form.folded("More physics", "require", "optional", "at_least", "at_most", "dimensionless")
        form.folded("Start from a clause", "correct", "refit", "hold")
        form.folded(
            "The search", "max_size", "size", "max_evaluations", "max_time", "link", "loss", "optimizer", "seed"
        )
        form.folded("Scoring", "folds", "seeds", "split", "codes", "map", "safe_side", "new_tests")


class Compare(JobScreen):
    """The models and the clauses."""

    job, action = "compare", "Compare"
    about = (
        "Press Compare to rank the derivation, the code clauses that fit and other models on the same unseen studies."
    )
    downloads: ClassVar = {"Workbook": "comparison.xlsx", "LaTeX table": "comparison.tex"}
    next_step = ("Next: find the margin", "margin")

    def add_fields(self, form: Form, found: Review) -> None:
        """As in `JobScreen`."""
        form.choice("models", list(MODELS))
        form.choice("codes", list(catalogue_files()))
        form.choice("split", [*FOLD_SPLITS, *HOLD_OUTS], "study")
        form.folded("More", "by", "map", "new_tests")


class _OnTheChoice(JobScreen):
    def say_which(self) -> None:
        heading("The equation")
        hint(self.project.chosen_file() or "None is derived yet, so the proposal will derive one.")
        self.link("Choose another", "choose")


class Margin(_OnTheChoice):
    """The reliability that is wanted."""

    job, action = "calibrate", "Find the margin"
    about = "Press Find the margin for the characteristic and design equations, after EN 1990 Annex D."
    downloads: ClassVar = {"Design workbook": "design.xlsx"}
    next_step = ("Next: hand it over", "hand-over")

    def load(self) -> Review:
        """There must be an equation."""
        found = super().load()
        if self.project.chosen_file() is None:
            self.fallback = ("Go to Derive", "derive")
            raise InputError("There is no equation yet. Derive one first.")
        return found

    def add_fields(self, form: Form, found: Review) -> None:
        """As in `JobScreen`."""
        self.say_which()
        form.add("beta", "input_cov")
        form.folded("More", "safe_side", "bias", "load", "new_tests")


class HandOver(_OnTheChoice):
    """The proposal, and every export."""

    job, action = "propose", "Write the proposal"
    about = "Press Write the proposal for one document with the clause, the evidence, the margin and a worked example."
    downloads: ClassVar = {
        "Proposal for Word": "proposal.docx",
        "As a page": "proposal.html",
        "Workbook": "calculator.xlsx",
    }

    def add_fields(self, form: Form, found: Review) -> None:
        """As in `JobScreen`."""
        self.say_which()
        form.add("title", "meaning")
        form.choice("baselines", ["none", *MODELS])
        form.folded("More", "seeds", "beta", "safe_side")

    def add_downloads(self, status: Status) -> None:
        """Of whichever forms of the equation are current."""
        if kinds := current_kinds(self.project):
            with box("line"):
                kind = ui.select(kinds, label="Export", value=next(iter(kinds))).classes("narrow")
                export_links(lambda: address("export", self.project.folder.name, kind.value), kind)


class Durability(JobScreen):
    """Ageing tests and the service conditions."""

    job, action = "durability", "Find the service life"
    about = "For strengths after ageing at several temperatures and times. Set the service conditions, and press Find the service life."
    downloads: ClassVar = {"Workbook": "durability.xlsx"}

    def add_fields(self, form: Form, found: Review) -> None:
        """As in `JobScreen`."""
        form.add("service_temperature", "life", "retention")
        form.choice("moisture", ["dry", "moist", "saturated"], "moist")
        form.folded("Columns, if they are not recognised", "time", "temperature", "by", "series", "censored_below")
