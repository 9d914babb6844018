"""What the constants and the margin of an equation would be, if the new tests were added to the earlier ones."""

from typing import Any

import numpy as np
import pandas as pd

from symfrp.assess.calibration import Calibration, calibrate
from symfrp.assess.new_tests import without_study_levels
from symfrp.catalogue.overlap import restate
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.origin import StudyScatter
from symfrp.errors import InputError
from symfrp.fitting.constants import distinct
from symfrp.fitting.fitted_constants import fitted_constants, is_reference
from symfrp.fitting.uncertainty import constant_gradients
from symfrp.workflows.calibrate.result import Calibrated

BEFORE, AFTER = "before", "with the new tests"


def before_and_after(
    earlier: Calibrated | None, new: TestData, laboratories: np.ndarray, mapping: dict[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tables of the constants and of the factors. Both are empty without earlier tests or new tests."""
    if earlier is None or not len(new.rows) or (scatter := earlier.design.origin.study_scatter) is None:
        return pd.DataFrame(), pd.DataFrame()
    formula, old = earlier.formula, earlier.tests
    added = restate(new.table, str(new.target.name), mapping, formula.result, formula.inputs)
    headers = [each.header for each in formula.inputs]
    inputs = pd.concat([old.inputs[headers], added[headers]], ignore_index=True)
    measured = np.append(old.target, added[formula.result.header])
    predicted, is_old = formula.predict(inputs, pool_unseen=True), np.arange(len(inputs)) < len(old.rows)
    # A new test counts as one of an earlier study, if it names that study.
    studies = np.append(np.asarray(old.studies), laboratories).astype(str)
    constants = _constants(formula, inputs, np.log(measured / predicted), studies, is_old, scatter)
    margin, held_out = earlier.calibration, np.append(earlier.held_out, predicted[~is_old])
    same: dict[str, Any] = {
        "safe_side": margin.safe_side,
        "beta": margin.beta,
        "input_cov": margin.input_cov,
        "bias": earlier.spec.bias,
    }
    values = formula.evaluate(inputs, pool_unseen=True)
    columns = inputs.assign(**{symbol: values[symbol] for symbol in earlier.worked_out})
    try:
        after = calibrate(measured, predicted, studies, held_out=held_out, inputs=columns, **same)
    except InputError:
        return constants, pd.DataFrame()
    factors = pd.DataFrame({BEFORE: _factors(earlier.calibration), AFTER: _factors(after)})
    if earlier.on_basis is not None:  # its design value is not that of Annex D
        factors = factors.drop(index="design value")
    return constants, factors.reset_index(names="multiple of the prediction")


def _factors(margin: Calibration) -> dict[str, float]:
    factors = margin.factors
    return {
        "mean of the tests": margin.geometric_bias,
        "characteristic value": factors.characteristic,
        "design value": factors.design,
    }


def _constants(
    formula: Equation,
    inputs: pd.DataFrame,
    misses: np.ndarray,
    studies: np.ndarray,
    is_old: np.ndarray,
    scatter: StudyScatter,
) -> pd.DataFrame:
    """Shift each constant by the amount that the new tests shift its best value, to first order."""
    own = [each for each in fitted_constants(formula)[0] if not is_reference(formula, each)]
    if not (directions := constant_gradients(formula, inputs, own)):
        return pd.DataFrame()
    directions = [
        directions[place] for place in distinct(np.column_stack([each.gradient[is_old] for each in directions]))
    ]
    columns = np.column_stack([*(each.gradient for each in directions), misses])

    def best(rows: np.ndarray) -> np.ndarray:
        white = without_study_levels(columns[rows], studies[rows], scatter)
        sizes = np.linalg.norm(white[:, :-1], axis=0)
        return np.linalg.lstsq(white[:, :-1] / sizes, white[:, -1], rcond=1e-9)[0] / sizes

    rows = [
        (
            each.step,
            formula.steps[each.step].symbol,
            each.name,
            each.value,
            each.value * np.exp(move) if each.is_relative else each.value + move,
        )
        for each, move in zip(directions, best(np.ones(len(misses), dtype=bool)) - best(is_old), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["order", "step", "constant", BEFORE, AFTER])
    return table.sort_values("order", kind="stable").drop(columns="order")
