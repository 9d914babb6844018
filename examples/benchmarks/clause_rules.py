"""Check that the printed default equations follow the rules for clauses, and that all seeds agree.

python examples/benchmarks/clause_rules.py [--seeds 3] [--data FOLDER]
"""

import argparse
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from shared_sets import DEFAULT_FOLDER, load_all

from symfrp import Equation, GEPRegressor
from symfrp.algebra.expression import Call, added_terms, walk
from symfrp.algebra.operators import evaluate
from symfrp.equation import Step, check, trends
from symfrp.equation.kinds import kind_of

LARGEST_EXPONENT = 3.5
FEWEST_STUDIES = 3
LEAST_EFFECT, NEAR_ONE = 1.03, 1.3
MOST_UNDONE = 0.61
"""The search allows 0.55, which may be rounded to 0.6."""
MATERIALS = ("strength", "modulus", "steel ratio times yield stress")


def broken_rules(equation: Equation, inputs: pd.DataFrame, studies: np.ndarray, optional=()) -> list[str]:
    """List the rules that an equation breaks.

    `optional` names columns that a member may lack, besides those that are zero in some test.
    """
    formulas = [step.formula for step in equation.steps if isinstance(step, Step)]
    calls = [node for formula in formulas for node in walk(formula) if isinstance(node, Call)]
    values, broken = equation.evaluate(inputs), []

    # A mechanism's stated unit is ignored here: its dimension must follow from its formula.
    unstated = [step if step.unit == "-" else replace(step, unit="") for step in equation.steps]
    if check(replace(equation, steps=tuple(unstated))).dimensions.status != "proved":
        broken.append("dimensions")
    powers = [node for step in modifiers_of(equation) or equation.steps[-1:] for node in walk(step.formula)]
    if any(
        abs(evaluate(each.args[1], {})) > LARGEST_EXPONENT for each in powers if getattr(each, "operator", "") == "pow"
    ):
        broken.append("an exponent")
    broken += [*broken_trends(equation), *idle_lines(equation, inputs), *opposed_lines(equation, inputs)]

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


def modifiers_of(equation: Equation) -> list[Step]:
    return [step for step in equation.steps if isinstance(step, Step) and step.description.startswith("modifier")]


def broken_trends(equation: Equation) -> list[str]:
    """List the broken trends. A reversal is allowed only where the equation's notes say that it recurred."""
    result = kind_of(equation.result, is_result=True)
    is_resistance = result.is_a("resistance") or result.is_a("strength")
    materials = {
        each.header: 1 for each in equation.inputs if is_resistance and any(map(kind_of(each).is_a, MATERIALS))
    }
    unsteady = [header for header, trend in trends(equation, materials).items() if trend.verdict.status != "proved"]
    noted = " ".join(note for note in equation.notes if "not held to one direction" in note)
    return [f"the trend in {header}" for header in unsteady if header in materials or header not in noted]


def idle_lines(equation: Equation, inputs: pd.DataFrame) -> list[str]:
    """List modifiers and tables that hardly change the predictions, or that are far from 1 for the median test."""
    values, broken = equation.evaluate(inputs), []
    for symbol in (step.symbol for step in equation.steps if step.symbol.startswith("k_")):
        if values[symbol].max() < LEAST_EFFECT * values[symbol].min():
            broken.append(f"{symbol} does nothing")
        if not 1 / NEAR_ONE < np.median(values[symbol]) < NEAR_ONE:
            broken.append(f"{symbol} is far from 1")
    return broken


def opposed_lines(equation: Equation, inputs: pd.DataFrame) -> list[str]:
    """List modifiers that cancel a mechanism or one another, and powers of one input that are not merged."""
    modifiers, broken = [step.symbol for step in modifiers_of(equation)], []
    mechanisms = [step.symbol for step in equation.steps if step.unit == equation.result.unit and step.unit]
    before = equation.evaluate(inputs)
    slopes = {}  # by header and step: the exponent of the input in each test
    for header in inputs.select_dtypes("number"):
        after = equation.evaluate(inputs.assign(**{header: inputs[header] * 1.001}))
        with np.errstate(all="ignore"):
            slopes[header] = {
                each: np.log(after[each] / before[each]) / np.log(1.001) for each in modifiers + mechanisms
            }
    n_inputs = {each: sum(np.any(own[each]) for own in slopes.values()) for each in modifiers}
    for header, own in slopes.items():
        means = {each: np.nanmean(slope) for each, slope in own.items()}
        rise, fall = (sum(max(sign * means[each], 0) for each in modifiers) for sign in (1, -1))
        # A mechanism's step holds its own modifier, which is counted with the others.
        uses = {step.symbol: step.uses for step in equation.steps}
        powers = [means[each] - sum(means[own] for own in modifiers if own in uses[each]) for each in mechanisms]
        power = max(powers, key=abs, default=0.0)
        if min(rise, fall) > 0.55:
            broken.append(f"powers of {header} cancel")
        if abs(power) > 0.01 and (fall if power > 0 else rise) > MOST_UNDONE * abs(power):
            broken.append(f"the mechanism in {header} is undone")
        plain = [each for each in modifiers if abs(means[each]) > 1e-6 and np.ptp(own[each]) < 1e-6]
        is_alone = any(n_inputs[each] == 1 for each in plain)
        is_size = any(
            map(kind_of(next(each for each in equation.variables if each.header == header)).is_a, ("dimension", "area"))
        )
        if is_alone and (len(plain) > 1 or (abs(power) > 0.01 and not is_size)):
            broken.append(f"powers of {header} are not merged")
    return broken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    rows = []
    for name, tests in load_all(options.data).items():
        fits = (GEPRegressor(random_state=seed, n_jobs=-1) for seed in range(options.seeds))
        equations = [each.fit(tests.inputs, tests.target, groups=tests.studies).equation_ for each in fits]
        broken = [broken_rules(each, tests.inputs, tests.studies, ("rho_v (%)", "sigma0 (MPa)")) for each in equations]
        for text, own in dict(zip(map(str, equations), broken, strict=True)).items():
            print(f"{name}. Broken: {own or 'none'}\n{text}\n")
        logs = [np.log(each.predict(tests.inputs)) for each in equations]
        gaps = [np.sqrt(np.mean((first - second) ** 2)) for first, second in combinations(logs, 2)]
        is_same = len({tuple(step.symbol for step in each.steps) for each in equations}) == 1
        rows += [
            (name, each.size, not own, is_same, np.mean(gaps or 0)) for each, own in zip(equations, broken, strict=True)
        ]
    table = pd.DataFrame(rows, columns=["set", "size", "keeps", "same", "gap"])
    sets = table.groupby("set").first()
    print(f"{table['keeps'].sum()} of {len(table)} follow every rule. The median size is {table['size'].median():g}.")
    print(f"{sets['same'].sum()} of {len(sets)} sets have the same steps from every seed.")
    print(f"Predictions differ between seeds by {sets['gap'].mean():.2%} (root mean square, mean over the sets).")


if __name__ == "__main__":
    main()
