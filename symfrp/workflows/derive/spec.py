"""The settings of `derive`."""

from typing import Any

from symfrp.workflows.settings import Fitting, Model
from symfrp.workflows.spec import option


class DeriveSpec(Fitting):
    """Derive an equation, score it on unseen studies, and write it for Excel and LaTeX."""

    command = "derive"
    idle_keys = ("validation.split", "validation.by")

    method: Any = option(None, "NAME", "gep (the default), anfis, power-law, linear or quadratic.", "")
    max_time: float | None = option(None, "SECONDS", "Time for all the searches together.", "search")
    models: list[Model] = option([], None, "In place of the method: one model, with any settings of its own.", "")
