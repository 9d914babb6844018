"""Do the default equations read like clauses? The rules are checked afresh here, on the printed equations alone.

python examples/benchmarks/clause_rules.py [--seeds 3] [--data FOLDER]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from shared_sets import DEFAULT_FOLDER, load_all

from symfrp import Equation, GEPRegressor
from symfrp.algebra.expression import Call, added_terms, walk
from symfrp.algebra.operators import evaluate
from symfrp.equation import Step, check

LARGEST_EXPONENT = 3.5
FEWEST_STUDIES = 3


def broken_rules(equation: Equation, inputs: pd.DataFrame, studies: np.ndarray, optional=()) -> list[str]:
    """`optional` names columns that a member may lack, besides those that are zero in some test."""
    formulas = [step.formula for step in equation.steps if isinstance(step, Step)]
    calls = [node for formula in formulas for node in walk(formula) if isinstance(node, Call)]
    values, broken = equation.evaluate(inputs), []

    # A mechanism is not taken at its word here: its dimension must follow from its formula.
    unstated = [step if step.unit == "-" else replace(step, unit="") for step in equation.steps]
    if check(replace(equation, steps=tuple(unstated))).dimensions.status != "proved":
        broken.append("dimensions")
    merged = [node for formula in equation.compact_steps.values() for node in walk(formula) if isinstance(node, Call)]
    if any(abs(evaluate(each.args[1], {})) > LARGEST_EXPONENT for each in calls + merged if each.operator == "pow"):
        broken.append("an exponent")
    if has_cancelling_modifiers(equation, inputs):
        broken.append("powers that cancel")

    for each in (each for each in calls if each.operator in ("min", "max", "add")):
        operands = added_terms(each) if each.operator == "add" else each.args
        columns = np.abs([np.broadcast_to(evaluate(operand, values), len(inputs)) for operand in operands])
        counts = columns > 0.1 * columns.sum(axis=0) if each.operator == "add" else columns == evaluate(each, values)
        if min(len(set(studies[rows])) for rows in counts) < FEWEST_STUDIES:
            broken.append("a cap or bend")

    numeric = inputs.select_dtypes("number")
    for header in (header for header in numeric if header in optional or numeric[header].min() == 0):
        without = equation.predict(inputs.assign(**{header: 0.0}))
        if not (np.isfinite(without) & (without > 0)).all():
            broken.append(f"no {header}")
    return broken


def has_cancelling_modifiers(equation: Equation, inputs: pd.DataFrame) -> bool:
    """Whether, in a typical test, two modifiers move opposite ways with one input, each more than in proportion."""
    modifiers = [step.symbol for step in equation.steps if step.symbol.startswith("k_")]
    before = equation.evaluate(inputs)
    for header in inputs.select_dtypes("number"):
        after = equation.evaluate(inputs.assign(**{header: inputs[header] * 1.01}))
        slopes = [np.median(np.log(after[each] / before[each])) / np.log(1.01) for each in modifiers]
        if max(slopes, default=0) > 1.001 and min(slopes, default=0) < -1.001:
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    passed = []
    for name, tests in load_all(options.data).items():
        for seed in range(options.seeds):
            model = GEPRegressor(random_state=seed, n_jobs=-1).fit(tests.inputs, tests.target, groups=tests.studies)
            broken = broken_rules(model.equation_, tests.inputs, tests.studies, ("rho_v (%)", "sigma0 (MPa)"))
            passed.append(not broken)
            if seed == 0 or broken:
                print(
                    f"{name}, seed {seed}, {model.equation_.size} nodes. Broken: {broken or 'none'}\n{model.equation_}\n"
                )
    print(f"{sum(passed)} of {len(passed)} keep every rule.")


if __name__ == "__main__":
    main()
