"""The settings that several jobs share. Each job's own are in its `spec.py`."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from symfrp.errors import InputError
from symfrp.workflows.settings.spec import NEEDED, Spec, option

TESTS = "A CSV file or a workbook, or a name from symfrp datasets."
EQUATION = "An equation file, or a name from symfrp codes."


class Reading(Spec):
    """How a table is read and cleaned."""

    file: Any = option(NEEDED, "FILE", TESTS, "data", is_argument=True, may_be_file=True)
    sheet: str | None = option(None, "NAME", "The sheet to read, when a workbook has several.", "data")
    decimal: str | None = option(None, ".|,", "The decimal mark, when the file is ambiguous.", "data")
    header_row: int | None = option(None, "N", "The header's row, when it is not found.", "data", ge=1)
    hidden: str | None = option(
        None, "keep|drop", "What to do with a workbook's hidden or struck-through rows.", "data"
    )
    rename: dict[str, str] = option({}, "OLD=NEW", "Give a column another header.", "data")
    units: dict[str, str] = option(
        {}, "COL=UNIT", 'The true unit of a column, or of some rows: "fc=psi in rows 2-9".', "data"
    )
    kinds: dict[str, str] = option(
        {}, "COL=KIND", 'What a column is, as in "fpc=concrete strength". To list the kinds, run symfrp kinds.', "data"
    )
    define: list[str] = option([], "COL=FORMULA", 'Add a column, as in "a/d = a / d".', "data")
    where: list[str] = option([], "CONDITION", 'Keep rows, as in "a/d >= 2.5" or "study != Smith*".', "data")
    exclude: list[str] = option([], "COL", "Leave out a column.", "data")
    exclude_rows: list[str] = option([], "2,10-14", "Leave out rows, numbered as in the file.", "data")
    accept: list[str] = option(
        [], "COL", 'Accept this column despite the audit\'s doubts, or only some rows: "fc in rows 2-9".', "data"
    )
    replicates: list[str] = option([], "2,10-14", "Rows that are separate tests, though they repeat another.", "data")

    @field_validator("exclude_rows", "replicates", mode="before")
    @classmethod
    def _numbers_as_text(cls, rows: Any) -> Any:
        return [str(each) for each in rows] if isinstance(rows, Iterable) and not isinstance(rows, str) else [str(rows)]


class JobSpec(Reading):
    """A job that reads tests and gives a Result."""

    study_file: ClassVar[str] = "study.toml"
    """Where a result folder keeps these settings."""
    idle_keys: ClassVar[tuple[str, ...]] = ()
    """Keys that a study file may hold, though they mean nothing to this job."""

    out: str | None = option(None, "DIR", "The folder for the results.", None)
    force: bool = option(False, "", "Replace earlier results.", None)
    png: bool = option(False, "", "Save each figure as a 300 dpi PNG file too, beside its SVG file.", "outputs")

    @property
    def workers(self) -> int:
        """The number of tasks that may run at once, as joblib counts them: -1 is one per core."""
        return getattr(self, "jobs", None) or -1


class Grouped(Spec):
    """The study of each test."""

    group: str | None = option(None, "COL", "The column that names the study.", "data")


class Screened(Spec):
    """Which tests are trusted, and how far."""

    screen: bool = option(
        False, "", "Set aside series that are listed again, and tests beyond an upper limit of mechanics.", "data"
    )
    limit: list[str] = option([], "CONDITION", 'A limit of your own, as in "V <= 0.3 * fc * b * d".', "data")
    weight: str | None = option(
        None, "COL", "The weight of each test in a fit. Scores weight all tests equally.", "data"
    )


class Categories(Screened, Grouped):
    """Which columns of numbers are not quantities."""

    categorical: list[str] = option([], "COL", "A column of codes, to be read as a category.", "data")


class Roles(Categories):
    """Which columns a model is fitted to."""

    inputs: list[str] = option([], "COL", "An input; repeat for each. Default: all that qualify.", "data")


class Matching(Spec):
    """Which columns an equation is applied to."""

    map: dict[str, str] = option({}, "SYMBOL=COL", "The column for a formula's input.", "data")


class Seeded(Spec):
    """A job that draws random numbers."""

    seed: int = option(0, "N", "The same seed gives the same result.", "", ge=0, lt=2**31)


class Imputing(Spec):
    """What to do with empty inputs."""

    impute: str | None = option(None, "mean|COL", "Fill empty inputs with means, or means within a category.", "data")


class Parallel(Spec):
    """A job that can share its work."""

    jobs: int | None = option(None, "N", "Workers; they do not change the result. Default: one per core.", None, ge=1)

    @field_validator("jobs", mode="before")
    @classmethod
    def _as_scikit_learn_takes_it(cls, jobs: Any) -> Any:
        """Accept -1, which means every core in scikit-learn."""
        return None if jobs == -1 else jobs


class Scoring(Parallel, Imputing, Matching, Screened, Grouped):
    """A job that scores predictions on tests that were not used in the fit."""

    safe_side: Literal["lower", "higher"] | None = option(
        None, "lower|higher", "Which way a margin moves the result. Default: from the result's kind.", "data"
    )
    new_tests: bool = option(False, "", "No equation given here was fitted to these tests.", "validation")


class Trends(Spec):
    """The way that the result must move with an input."""

    increasing: list[str] = option([], "COL", "The result may never fall with this input.", "constraints")
    decreasing: list[str] = option([], "COL", "The result may never rise with this input.", "constraints")


class Search(Trends):
    """The settings of the search. The table `search` holds the estimators' parameters; the rest are constraints."""

    max_size: int | None = option(None, "N", "The most nodes. Default: 40.", "search", ge=1)
    size: int | None = option(None, "N", "Take the front's largest member of at most N nodes.", "search", ge=1)
    max_evaluations: int | None = option(
        None, "N", "Candidates to score in each fit. Default: until it stops improving.", "search", ge=1
    )
    link: str | None = option(
        None, "NAME", "mechanisms, product or sum. Default: mechanisms, if the headers state units.", "search"
    )
    loss: str | None = option(None, "NAME", "log or rmse. Default: log, when every test is positive.", "search")
    optimizer: str | None = option(None, "NAME", "For anfis: hybrid, ga, pso or svm. Default: hybrid.", "search")
    rule_base: str | None = option(
        None, "NAME", "For anfis: readable, full, or paper for the literature's set-up. Default: readable.", "search"
    )
    max_rules: int | None = option(None, "N", "The most rules of a readable anfis. Default: 4.", "search", ge=1, le=4)

    require: list[str] = option([], "COL", "An input that must appear.", "constraints")
    free: list[str] = option([], "COL", "The result may both rise and fall with this input.", "constraints")
    optional: list[str] = option([], "COL", "An input that a member may lack, and so may be zero.", "constraints")
    exponent: dict[str, float | str] = option(
        {}, "COL=POWER", 'The result is proportional to this power of an input: "fc=1/3".', "constraints"
    )
    at_least: float | None = option(None, "X", "The least that the result may be.", "constraints")
    at_most: float | None = option(None, "X", "The most that the result may be.", "constraints")
    form: str | None = option(None, "FORMULA", "Search only for a factor on this.", "constraints")
    correct: Any = option(None, "EQUATION", "Search only for a factor on this clause.", "constraints", may_be_file=True)
    refit: Any = option(None, "FORMULA", "Only refit this formula, or this EQUATION.", "constraints", may_be_file=True)
    hold: list[str] = option(
        [],
        "NAME",
        'In a refit, hold constants: those of a step, a number, one number of a step ("k_d:0.2"), or all.',
        "constraints",
    )
    dimensionless: bool = option(False, "", "Search only over dimensionless groups.", "constraints")

    @field_validator("hold", mode="before")
    @classmethod
    def _constants_as_text(cls, held: Any) -> Any:
        return [str(each) for each in held] if isinstance(held, list | tuple) else [str(held)]


class Fitting(Search, Seeded, Scoring, Roles, JobSpec):
    """A job that fits models, and scores them beside code formulas."""

    target: str = option(NEEDED, "COL", "The column of measured results.", "data")
    codes: list[Any] | None = option(
        None,
        "EQUATION",
        "A clause, a file or a typed formula to score too, or none. Default: every clause that fits.",
        "validation",
        may_be_file=True,
    )
    equation_map: dict[str, str] = option(
        {}, "SYMBOL=COL", "The column for an input of the equation that you give, and of no other formula.", "data"
    )
    folds: int | None = option(
        None, "N", "Draw N folds, even if there is a fold column. Default: 5.", "validation", ge=2
    )
    report: bool = option(True, "", "Produce the report, with its figures.", "outputs")
    cluster: str | None = option(None, "ADDRESS", "Send the fits to this Dask scheduler.", None)

    @field_validator("codes")
    @classmethod
    def _without_none(cls, codes: list[Any] | None) -> list[Any] | None:
        return codes and [each for each in codes if not (isinstance(each, str) and each == "none")]


class Model(BaseModel):
    """One entry of a study file's `models`."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    name: Any
    """A name, or in Python an estimator."""
    label: str | None = None
    settings: dict[str, Any] = {}
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}


def directions(increasing: list[str], decreasing: list[str]) -> dict[str, int]:
    """Return 1 for each input that the result must not fall with, and -1 for each that it must not rise with."""
    if both := set(increasing) & set(decreasing):
        raise InputError(f'The result cannot be both increasing and decreasing in "{both.pop()}".')
    return {**dict.fromkeys(increasing, 1), **dict.fromkeys(decreasing, -1)}
