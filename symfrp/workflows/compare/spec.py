"""The settings of `compare`."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import field_validator

from symfrp.workflows.earlier_result import with_earlier_tests
from symfrp.workflows.settings.shared import Fitting, Model
from symfrp.workflows.settings.spec import option

_EQUATION = (
    "Score this as your equation, and report on it: a file, a name from symfrp codes, or the folder that derive wrote."
)


class CompareSpec(Fitting):
    """Score fitted models, black boxes and code formulas on the same unseen studies."""

    command = "compare"

    equation: Any = option(None, "EQUATION", _EQUATION, "", may_be_file=True)
    models: list[Model] = option([], "NAME", "A model, or none; repeat, or use commas. Default: twelve of them.", "")
    split: str = option("study", "NAME", "study, kfold, 70/30, 80/20 or 60/20/20.", "validation")
    by: list[str] = option([], "COL[:EDGES]", "Also score by a category or by ranges.", "validation")

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """Check the settings. Where `equation` is a result folder or a Derivation of the same tests, take their cleaning."""
        if settings.get("equation") is None:
            return super().of(settings)
        return with_earlier_tests(super().of, cls, settings)

    @field_validator("models", mode="before")
    @classmethod
    def _as_entries(cls, models: Any) -> Any:
        """Make model entries from names (with or without commas), from estimators, or from a dict of either by label."""
        if isinstance(models, Mapping):
            return [Model(name=model, label=str(label)) for label, model in models.items()]
        entries: list[Any] = []
        for each in models if isinstance(models, list | tuple) else [models]:
            if isinstance(each, str):
                named = [Model(name=name.strip()) for name in each.split(",")]
                entries += [entry for place, entry in enumerate(named) if entry not in [*entries, *named[:place]]]
            else:
                entries.append(each if isinstance(each, dict | Model) else Model(name=each))
        return entries
