"""Figures of a fitted ANFIS."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Step
from symfrp.equation.wording import current_rules
from symfrp.errors import InputError
from symfrp.report.style import COLOURS, GREY, dots, legend_above, literal, panels, use_log_scale

SETS_CAPTION = (
    "The fuzzy sets, over the tests. Each test and each prediction is compared with the law that the rules share."
)
_SET_LOOKS: dict[str, dict[str, Any]] = {
    "low": {"color": COLOURS[0], "linestyle": "--"},
    "medium": {"color": COLOURS[2], "linestyle": "-."},
    "high": {"color": COLOURS[1]},
}


def plot_sets(equation: Equation, inputs: pd.DataFrame | None = None, measured: Any = None) -> Figure:
    """Draw the fuzzy sets of a readable ANFIS. With tests, also draw how far each test lies from the shared law."""
    rules = current_rules(equation)
    if not rules.sets:
        figure, (axes,) = panels(1, width=5, height=1)
        axes.text(0.5, 0.5, "One rule holds for all the tests, so there are no fuzzy sets.", ha="center", va="center")
        axes.set_axis_off()
        return figure
    symbols = list(dict.fromkeys(each.input for each in rules.sets))
    figure, grid = panels(len(symbols), width=4.2 if len(symbols) > 1 else 6, height=3.2, sharey=True)
    values = None if inputs is None else equation.evaluate(inputs)
    steps = {each.symbol: each for each in equation.steps}
    variables = {each.symbol: each for each in equation.variables}
    twins = []
    for axes, symbol in zip(grid, symbols, strict=True):
        low, high = (
            variables[symbol].range if values is None else (np.nanmin(values[symbol]), np.nanmax(values[symbol]))
        )
        x = np.geomspace(low, high, 400) if low > 0 else np.linspace(low, high, 400)
        highs = []
        for each in (one for one in rules.sets if one.input == symbol):
            step = steps[each.step]
            assert isinstance(step, Step)
            grade = evaluate(step.formula, {symbol: x})
            highs.append(grade if each.is_high else 1 - grade)
        sets = {"low": 1 - highs[0], **({"medium": highs[0] - highs[1]} if highs[1:] else {}), "high": highs[-1]}
        twins.append(axes if values is None else axes.twinx())
        for name, grades in sets.items():
            twins[-1].plot(x, grades, label=name, **_SET_LOOKS[name])
        twins[-1].set(ylim=(-0.03, 1.03), ylabel="Membership" * (axes is grid[-1]))
        axes.set(xlabel=literal(variables[symbol].header if symbol in variables else symbol))
        use_log_scale(axes, "x", low, high)
        if values is not None:
            twins[-1].spines["top"].set_visible(False)
            _draw_tests(axes, equation, values, symbol, np.asarray(measured, dtype=float), is_first=axes is grid[0])
    legend_above(figure, [*twins, *grid])
    return figure


def _draw_tests(
    axes: Any, equation: Equation, values: Mapping[str, np.ndarray], symbol: str, measured: np.ndarray, is_first: bool
) -> None:
    rules, predicted = current_rules(equation), values[equation.result.symbol]
    shared = values[rules.shared]
    blend = values[rules.blend]  # the result before any later change of its unit
    if rules.is_product:
        own, tests, label = blend / shared, measured / predicted * blend / shared, "Ratio to the shared law"
    else:
        in_own_unit = np.polyval(np.polyfit(predicted, blend, 1), measured)
        own, tests, label = blend - shared, in_own_unit - shared, "Minus the shared law"
    dots(axes, values[symbol], tests, color=GREY, label="tests")
    dots(axes, values[symbol], own, color=COLOURS[-2], label="the rules")
    axes.set(ylabel=label * is_first)
    if rules.is_product:
        use_log_scale(axes, "y", np.nanmin(tests), np.nanmax(tests))


def plot_memberships(model: Any) -> Figure:
    """Plot each input's fuzzy sets over its tested range."""
    rules = model.rule_base_
    if current_rules(model.equation_).words:
        return plot_sets(model.equation_)
    if rules is None:
        raise InputError("This model has no fuzzy sets, because no numeric input varies.")
    figure, grid = panels(len(rules.inputs), sharey=True)
    is_one_a_rule = rules.sets.shape[1] == len(rules.rule_sets)
    for place, (axes, scale) in enumerate(zip(grid, rules.inputs, strict=True)):
        z = np.linspace(rules.ranges[place, 0], rules.ranges[place, 1], 400)
        x = scale.original(z)
        names = [f"rule {n + 1}" if is_one_a_rule else name for n, name in enumerate(rules.set_names(place))]
        for grades, name, colour in zip(rules.grades(place, z), names, cycle(COLOURS)):
            axes.plot(x, grades, color=colour, label=name)
        axes.set(xlabel=literal(scale.quantity.header), ylabel="" if place % 3 else "Membership", ylim=(0, 1.05))
        if scale.is_logged:
            use_log_scale(axes, "x", x[0], x[-1])
        if not is_one_a_rule:
            axes.legend(fontsize="small", frameon=False)
    if is_one_a_rule:
        figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=8, frameon=False)
    return figure


def plot_convergence(model: Any) -> Figure:
    """Plot the error at each iteration of training."""
    figure, (axes,) = panels(1, width=5, height=3.2)
    for (name, costs), colour in zip(model.history_.items(), COLOURS, strict=False):
        if costs.notna().any():
            axes.plot(costs.dropna(), color=colour, label=name.replace("_", " "))
    axes.axvline(model.best_iteration_, color=COLOURS[-1], linestyle=":", label="stopped")
    axes.set(xlabel="Iteration", ylabel="Error after study effects")
    axes.legend(frameon=False)
    return figure
