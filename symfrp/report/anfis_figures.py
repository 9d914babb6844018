"""Figures of a fitted ANFIS."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from symfrp.errors import InputError
from symfrp.report.style import COLOURS, literal, panels, use_log_scale


def plot_memberships(model: Any) -> Figure:
    """Each input's fuzzy sets over its tested range."""
    rules = model.rule_base_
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
    """The error at each iteration of training."""
    figure, (axes,) = panels(1, width=5, height=3.2)
    for (name, costs), colour in zip(model.history_.items(), COLOURS, strict=False):
        if costs.notna().any():
            axes.plot(costs.dropna(), color=colour, label=name.replace("_", " "))
    axes.axvline(model.best_iteration_, color=COLOURS[-1], linestyle=":", label="stopped")
    axes.set(xlabel="Iteration", ylabel="Error after study effects")
    axes.legend(frameon=False)
    return figure
