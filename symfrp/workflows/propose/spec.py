"""The settings of `propose`."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import field_validator

from symfrp.workflows.calibrate.spec import Reliability
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.earlier_result import with_earlier_tests
from symfrp.workflows.settings.shared import Search
from symfrp.workflows.settings.spec import option

ONLY_FOR_DERIVING = (*Search.model_fields, "method", "models", "max_time", "split")
_EQUATION = "Propose this equation without deriving one: a file, a name from symfrp codes, or the folder that derive or amend wrote."


class ProposeSpec(Reliability, DeriveSpec):
    """Derive, compare, calibrate and explain, and write one proposal for Word, HTML and LaTeX."""

    command = "propose"
    study_file = "study-propose.toml"

    equation: Any = option(None, "EQUATION", _EQUATION, "", may_be_file=True)
    amend: Any = option(
        None,
        "CLAUSE",
        "Propose the smallest change to this clause, without deriving an equation.",
        "",
        may_be_file=True,
    )
    title: str | None = option(None, "TEXT", "The proposal's title.", "outputs")
    meaning: dict[str, str] = option({}, "COL=TEXT", 'The meaning of a symbol: "b=web width".', "outputs")
    baselines: list[str] | None = option(
        None, "NAME", "A model to compare with, or none; repeat, or use commas. Default: as in compare.", "validation"
    )
    seeds: int = option(4, "N", "Derive with N other seeds too, to see what recurs.", "validation", ge=0, le=100)
    report: Literal[True] = option(True, None, "A proposal is always a report.", None)
    png: Literal[True] = option(True, None, "A proposal always has its figures as PNG.", None)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """Validate the settings.

        If `equation` is a result folder or a Derivation of the same tests, use its cleaning.
        """
        return with_earlier_tests(super().of, cls, settings)

    @field_validator("baselines")
    @classmethod
    def _one_name_each(cls, names: list[str] | None) -> list[str] | None:
        separate = [name.strip() for each in names or () for name in each.split(",")]
        return names and [name for name in dict.fromkeys(separate) if name != "none"]
