"""An equation's curve along one input, with a slider for each input."""

from functools import partial
from typing import Any

from nicegui import ui

from symfrp.app import charts
from symfrp.app.frame import box, hint
from symfrp.equation import Variable
from symfrp.projects.equation_scores import Scored
from symfrp.report.working import shown_value

_STOPS = 200


class Curves:
    """An equation's curve and its sliders. The sliders keep their positions from one equation to the next."""

    def __init__(self) -> None:
        self.held: dict[str, Any] = {}
        self.along: str | None = None
        self.whole = box("stack", "tight")

    def show(self, member: Scored) -> None:
        """Show an equation's curve and sliders, in place of those of the previous equation."""
        self.member, inputs = member, member.bound.inputs
        usable = {each.header for each in inputs if not each.levels or self.held.get(each.header) in each.levels}
        self.held = {
            **self.held,
            **member.typical_inputs(),
            **{key: self.held[key] for key in usable & self.held.keys()},
        }
        numeric = [each.header for each in inputs if not each.levels]
        self.whole.clear()
        with self.whole:
            if not numeric:
                hint("This equation has no curve, since it uses no number of the tests.")
                return
            self.along = self.along if self.along in numeric else numeric[0]
            self.chart = ui.echart({}, renderer="svg").classes("curve")
            self.reading = ui.label().classes("reading").props("role=status")
            with box("sliders"):
                for variable in inputs:
                    self._add_control(variable)
        self._draw()

    def _add_control(self, variable: Variable) -> None:
        header = variable.header
        ui.label(header).classes("clipped").props.update(title=header)
        if variable.levels:
            control: Any = ui.select(list(variable.levels), value=self.held[header]).props("dense outlined")
            control.on_value_change(partial(self._moved, header, None))
            box()
        else:
            low, high = variable.range
            control = ui.slider(min=low, max=high, step=(high - low) / _STOPS, value=self.held[header]).props("dense")
            control.on_value_change(partial(self._moved, header, ui.label(shown_value(self.held[header]))))
        control.props.update({"aria-label": header})

    def _moved(self, header: str, label: ui.label | None, event: Any) -> None:
        self.held[header] = event.value
        if label is not None:
            label.set_text(shown_value(event.value))
            self.along = header
        self._draw()

    def _draw(self) -> None:
        equation, along = self.member.bound, str(self.along)
        curve, value = self.member.curve(along, self.held), float(equation.predict(self.held)[0])
        self.chart.props["options"] = charts.curve(
            curve["value"].tolist(),
            curve["predicted"].tolist(),
            (self.held[along], value),
            along,
            equation.result.header,
        )
        flag = equation.flags(self.held)[0]
        self.reading.set_text(f"{equation.result.header} = {shown_value(value)}" + (f" ({flag})" if flag else ""))
