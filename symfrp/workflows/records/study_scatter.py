"""The record with which an equation can be checked against new tests, when its own tests are no longer available."""

from dataclasses import replace

import numpy as np

from symfrp.assess.calibration import SIGNS, Calibration
from symfrp.assess.new_tests import scatter_of
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.origin import SCATTER, StudyScatter


def with_scatter(
    equation: Equation, tests: TestData, held_out: np.ndarray, margin: Calibration, own: float = 1.0
) -> Equation:
    """Record how the studies scatter about their `held_out` predictions. The equation gives `own` times the prediction."""
    others = {key: value for key, value in equation.provenance.items() if key != SCATTER}
    with np.errstate(all="ignore"):
        scatter = scatter_of(np.log(tests.target.to_numpy() / held_out), tests.studies)
    if scatter is None:
        return replace(equation, provenance=others)
    factors, in_service = margin.factors, equation.origin.service_factors
    design = factors.characteristic / factors.partial ** SIGNS[margin.safe_side]
    safety = (each for each in equation.parameters if each.design is not None)
    record = StudyScatter(
        **scatter,
        safe_side=margin.safe_side,
        characteristic=factors.characteristic,
        design=own if equation.kind == "design" and equation.origin.calibration else design,
        interval=factors.interval,
        own=own,
        parameters={each.symbol: 1.0 if each.symbol in in_service else each.value for each in safety},
    )
    return replace(equation, provenance={**others, SCATTER: record.model_dump(mode="json", exclude_defaults=True)})


def scatter_in(equation: Equation) -> StudyScatter | None:
    """Return the record of study scatter, unless the equation was edited after the record was made."""
    is_stale = equation.origin.calibration is None and equation.is_edited
    return None if is_stale else equation.origin.study_scatter
