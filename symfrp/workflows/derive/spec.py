"""The settings of `derive`."""

from typing import Any

from symfrp.workflows.settings.shared import Fitting, Model
from symfrp.workflows.settings.spec import option


class DeriveSpec(Fitting):
    """Derive an equation, score it on unseen studies, and write it for Excel and LaTeX."""

    command = "derive"
    idle_keys = ("validation.by",)

    method: Any = option(None, "NAME", "gep (the default), anfis, power-law, linear or quadratic.", "")
    max_time: float | None = option(None, "SECONDS", "Time for all the searches together.", "search")
    models: list[Model] = option([], None, "In place of the method: one model, with any settings of its own.", "")
    seeds: int = option(0, "N", "Derive with N other seeds too, to see what recurs.", "validation", ge=0, le=100)
    split: str | None = option(
        None, "NAME", "Add statistics for a random 70/30, 80/20 or 60/20/20 split. They are optimistic.", "validation"
    )
