"""Where an equation comes from, as a typed record. In a file it is the table `provenance`."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from symfrp.equation.seen_tests import SeenTests
from symfrp.equation.tested_region import TestedRegion
from symfrp.errors import InputError

SafeSide = Literal["lower", "higher"]
"""The direction in which a margin moves the result: lower for a resistance, higher for a development length."""

AS_DERIVED = "as_derived"
"""The key under which a derived equation keeps a copy of its steps."""

REGION = "tested_region"
"""The key under which a fitted equation records where its tests lie."""

SCATTER = "study_scatter"
"""The key under which an equation records how its studies scatter."""

AMENDMENT = "amendment"
"""The method of an equation that is a clause with a few changes."""

PARENT_FILE = "parent_file"
"""The key under which an amendment keeps a copy of its clause."""

IDLE_FACTORS, SERVICE_FACTORS = "idle_factors", "service_factors"

_OURS = "derived equation"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", populate_by_name=True)


class HeldOutScore(_Record):
    """The score of the fitting procedure on held-out folds."""

    metric: str
    on: str
    folds: int
    seed: int
    error: float | None = Field(None, validation_alias=_OURS, serialization_alias=_OURS)
    power_law: float | None = Field(None, validation_alias="power law", serialization_alias="power law")
    bias: float | None = None
    """The geometric mean of test over prediction."""
    share_below: float | None = None
    """The share of the tests below their prediction. Only an edit records it; `Origin.seen` gives it for other fits."""

    @property
    def opening(self) -> str:
        """The first words of the note that states this score."""
        return f"The {self.metric} on {self.on}"


class FuzzySet(_Record):
    """A step that gives the grade of an input's low set, or of its high set."""

    step: str
    input: str
    is_high: bool


class FuzzyRules(_Record):
    """The rules of a readable ANFIS, as they were derived."""

    words: list[str] = []
    shared: str = ""
    """The step for the equation that all the rules share."""
    blend: str = ""
    """The step that combines the shared equation with the rules' factors."""
    is_product: bool = True
    """False if the rules give terms, which are added."""
    sets: list[FuzzySet] = []
    formulas: dict[str, str] = {}
    """The formulas of the steps that the words describe, by symbol."""


class Fit(_Record):
    """How an equation was derived, and from which tests."""

    method: str
    data_sha256: str
    """The hash of all the tests together, in order."""
    settings: dict[str, Any] = {}
    steps_sha256: str | None = None
    """The hash of the formula that the score belongs to. Format 1 did not record it."""
    scored_parameters: dict[str, float] = {}
    """The values that the parameters had when the formula was scored."""
    is_scored_edit: bool = False
    """Whether the scored formula is an edit of the derived formula."""
    score: HeldOutScore | None = None
    given_steps: list[str] = []
    """The symbols of the steps that were given to the search, and so hold no fitted constant."""
    converting_steps: list[str] = []
    """The symbols of the steps that came from matching a clause to the user's columns."""
    fitted_constants: list[str] | None = None
    """For a refit, the constants that it fitted, each as its step and its size: "k_d:0.2"."""
    parent: str = ""
    """The title of the equation that this equation amends or corrects."""
    changes: list[str] = []
    """For an amendment, each change in words, except its rescaling."""
    rescaling: str = ""
    symbols: dict[str, str] = {}
    """For an amendment, its own symbol for each column of the tests that it was fitted to, by that column's header."""
    amends_a_clause: bool = False
    """Whether the equation is written in the symbols of a code's clause."""
    fuzzy_rules: FuzzyRules = FuzzyRules()
    only_where: list[str] = []
    """Conditions on the tests that the scope cannot state, since their columns are not variables."""


class Margin(_Record):
    """The record of the calibration that made a characteristic or design equation, as far as it is needed later."""

    safe_side: SafeSide = "lower"
    steps_sha256: str | None = None
    seen: SeenTests | None = None


class StudyScatter(_Record):
    """The scatter of unseen studies about the predictions, and the margins that were set. `verify` needs only this."""

    mean: float
    within: float = Field(gt=0)
    between: float = Field(ge=0)
    """`mean`, `within` and `between` are statistics of ln(test / prediction)."""
    studies: int = Field(ge=2)
    offsets: list[float]
    """Each study's mean minus the overall mean, in order."""
    safe_side: SafeSide
    characteristic: float = Field(gt=0)
    design: float = Field(gt=0)
    interval: tuple[float, float]
    own: float = Field(1.0, gt=0)
    """The value of the equation that holds the record.

    This, `characteristic`, `design` and `interval` are multiples of the prediction.
    """
    parameters: dict[str, float] = {}
    """The values of the equation's safety factors for which `own` holds."""


class Origin(_Record):
    """The origin of an equation.

    A clause has only its status. A fitted equation has a `fit`, and a calibrated equation has a `calibration`.
    """

    status: str | None = None
    """The extent to which the equation was verified."""
    family: str = ""
    limit: Literal["upper", "lower"] | None = None
    """For a limit of mechanics, the side from which it bounds the results."""
    fit: Fit | None = None
    calibration: Margin | None = None
    seen: SeenTests | None = None
    """The tests that the equation's constants were fitted to, by symfrp or by its authors."""
    tested_region: TestedRegion | None = None
    """The region of those tests and of the calibration's tests."""
    study_scatter: StudyScatter | None = None
    conversion_steps: list[int] = []
    """The positions of the steps that only convert units."""
    idle_factors: list[str] = []
    """For an amendment, its clause's safety factors. The amendment keeps them at 1, with no design value."""
    service_factors: list[str] = []
    """The safety factors that represent a real loss in service, which no test specimen has had."""

    @property
    def is_clause(self) -> bool:
        """Whether the symbols are a code's and not a table's. This is true of a clause and of its amendments."""
        return self.fit is None or self.fit.amends_a_clause


def read_origin(provenance: Mapping[str, Any]) -> Origin:
    """Read the provenance as an Origin.

    A hand-written file may hold anything in its provenance, so a record is recognised by the keys that symfrp always
    writes.
    """
    margin = provenance.get("calibration")
    try:
        return Origin.model_validate({
            **{key: str(provenance[key]) for key in ("status", "family") if key in provenance},
            **{key: provenance[key] for key in ("seen", "conversion_steps", SCATTER, IDLE_FACTORS, SERVICE_FACTORS) if key in provenance},
            REGION: provenance.get(REGION),
            "limit": provenance.get("limit") if provenance.get("limit") in ("upper", "lower") else None,
            "fit": provenance if provenance.keys() >= {"method", "data_sha256"} else None,
            "calibration": margin if isinstance(margin, Mapping) and "characteristic" in margin else None,
        })  # fmt: skip
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"The equation's record of its origin is damaged, at {place}. Derive it again.") from None
