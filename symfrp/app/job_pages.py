"""The page of each job, as data. `screens.job` builds any of them. Nothing heavy is imported here."""

from typing import NamedTuple

TRENDS = "trends"
"""A marker used in place of a setting's name, for the table of each input's trend and pinned power."""


class Group(NamedTuple):
    """Some fields under a title. With no title they are always open."""

    title: str
    names: tuple[str, ...]


class JobPage(NamedTuple):
    """What a job's page says and offers. A setting that no group names still gets a field, once it has a value."""

    job: str
    """The job's name in `projects.jobs`."""
    title: str
    action: str
    """The text of its button."""
    about: str
    """The text that is shown until there is a result."""
    groups: tuple[Group, ...]
    downloads: tuple[tuple[str, str], ...] = ()
    """The files that most users need, as pairs of a label and a file name."""
    next_step: tuple[str, str] | None = None
    """A link's text, and its tab."""
    has_exports: bool = False


_FILES = Group("Files", ("png",))

JOB_PAGES = {
    "derive": JobPage(
        "derive",
        "Derive",
        "Derive",
        "Press Derive. The defaults suit most databases. Each trend goes one way, unless the tests show that it turns.",
        (
            Group("", ("method", "optimizer", "rule_base", "max_rules", TRENDS, "form")),
            Group("More physics", ("require", "optional", "at_least", "at_most", "dimensionless")),
            Group("Start from a clause", ("correct", "refit", "hold")),
            Group("The search", ("max_size", "size", "max_evaluations", "max_time", "link", "loss", "seed")),
            Group("Scoring", ("folds", "seeds", "split", "codes", "safe_side", "new_tests")),
            _FILES,
        ),
        next_step=("Next: choose an equation", "choose"),
    ),
    "amend": JobPage(
        "amend",
        "Amend",
        "Amend",
        "Choose a clause and press Amend, for the smallest changes that make it fit the tests inside its scope. "
        "The best amendment is added to the project's equations.",
        (Group("", ("clause",)), Group("Scoring", ("folds", "seed", "new_tests")), _FILES),
        (("The ranking", "amendments.csv"),),
        ("Next: find the margin", "margin"),
    ),
    "refit": JobPage(
        "refit",
        "Refit",
        "Refit",
        "Press Refit to fit the chosen equation's constants to the tests. Numbers that you typed over are kept. "
        "The result is added to the project's equations.",
        (Group("", ("hold",)), Group("Scoring", ("folds", "seed", "codes", "safe_side", "new_tests")), _FILES),
        next_step=("Next: choose an equation", "choose"),
    ),
    "compare": JobPage(
        "compare",
        "Compare",
        "Compare",
        "Press Compare to rank the chosen equation, the code clauses that fit and other models on the same unseen studies.",
        (Group("", ("models", "codes", "split")), Group("More", ("by", "folds", "seed", "new_tests", "png"))),
        (("Word document", "comparison.docx"), ("Workbook", "comparison.xlsx"), ("LaTeX table", "comparison.tex")),
        ("Next: find the margin", "margin"),
    ),
    "explain": JobPage(
        "explain",
        "Explain",
        "Explain",
        "Press Explain to see what drives the chosen equation: curves, Sobol indices, SHAP values and importance.",
        (Group("", ("row",)), Group("More", ("seed", "png"))),
    ),
    "margin": JobPage(
        "calibrate",
        "Margin",
        "Find the margin",
        "Press Find the margin for the characteristic and design equations, after EN 1990 Annex D. "
        "With a basis, the design equation is in that family's own format.",
        (
            Group("", ("basis", "beta", "safe_side")),
            Group("Scatter of the inputs", ("input_cov",)),
            Group("Bias of the inputs", ("input_bias",)),
            Group("Loads", ("load",)),
            Group("More", ("bias", "new_tests", "png")),
        ),
        (("Design workbook", "design.xlsx"),),
        ("Next: hand it over", "hand-over"),
    ),
    "hand-over": JobPage(
        "propose",
        "Hand over",
        "Write the proposal",
        "Press Write the proposal for a ballot with a recommendation, the clause and a commentary, and for its annex.",
        (
            Group("", ("title",)),
            Group("Meanings of symbols", ("meaning",)),
            Group("The evidence", ("baselines", "codes", "seeds")),
        ),
        (
            ("Proposal for Word", "proposal.docx"),
            ("Its annex", "annex.docx"),
            ("As a page", "proposal.html"),
            ("Workbook", "calculator.xlsx"),
        ),
        has_exports=True,
    ),
    "verify": JobPage(
        "verify",
        "Verify",
        "Verify",
        "Drop in some new tests and press Verify, to see whether the chosen equation and its margin still hold.",
        (Group("", ("file",)), _FILES),
        (("Each test", "verification.csv"),),
    ),
    "plan": JobPage(
        "plan",
        "Plan",
        "Plan the tests",
        "Press Plan the tests for the specimens that would give the most information about the chosen equation.",
        (
            Group("", ("tests", "capacity")),
            Group("Fixed values", ("fix",)),
            Group("Limits", ("bound",)),
            Group("Your own tables", ("members", "choose_from")),
            Group("More", ("codes", "seed", "png")),
        ),
        (("The sheet to fill in", "plan.csv"),),
        ("Next: verify the results", "verify"),
    ),
    "durability": JobPage(
        "durability",
        "Durability",
        "Find the service life",
        "For strengths after ageing at several temperatures and times. Set the service conditions, and press Find the "
        "service life.",
        (
            Group("", ("time", "temperature", "by", "series", "service_temperature", "life", "retention", "moisture")),
            Group("More", ("censored_below", "seed", "png")),
        ),
        (("Workbook", "durability.xlsx"),),
    ),
}
"""The pages by tab, in the order of the bar."""

TITLES = {page.job: page.title for page in JOB_PAGES.values()}
TABS = {"tests": "Tests", "derive": "Derive", "choose": "Choose"} | {tab: page.title for tab, page in JOB_PAGES.items()}
