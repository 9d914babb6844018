"""One equation, typeset and worked out for the member that the user types."""

from functools import partial

from symfrp.app.controls import Menu, Part, Rows, TextField, TickList
from symfrp.app.documents import as_html, document
from symfrp.app.frame import address, box, heading, hint, notices
from symfrp.app.panels.exports import SYSTEMS, export_links
from symfrp.equation import Equation, Variable, convert_units
from symfrp.equation.wording import header_with_unit
from symfrp.errors import InputError
from symfrp.report.equation_sections import equation_section
from symfrp.workflows.inputs.equation_on_table import sound_equation
from symfrp.workflows.use.calculate import calculation, example_member, restated_member

_FACTORS = "With its safety factors"
_MILLISECONDS_TO_SAVE = 200


class Calculator:
    """A calculator for one equation.

    Typed values are kept when the units or the safety factors change, and while another entry is shown.
    """

    def __init__(self) -> None:
        self._is_design, self._system = False, ""
        self._members: dict[str, tuple[Equation, dict[str, str]]] = {}
        """By equation: the form of it that was last shown, and what was typed there."""
        self._variables: dict[str, Variable] = {}
        with box("pane", "bare") as self._whole:
            with box("line"):
                self._factors = TickList(lambda _, is_ticked: self._set(is_ticked, self._system))
                self._units = Menu("Units", lambda system: self._set(self._is_design, system)).classes("narrow")
                self._links = Part("line")
            self._failure = Part()
            with box("halves", "inner") as self._halves:
                with box("scrolls").props("tabindex=0"):
                    self._formula = document()
                with box("stack", "scrolls"):
                    heading("Calculator")
                    hint("A number may have its own unit, as in 50 GPa, 12 in or 1%.")
                    self._fields = Rows(self._build, "calculator")
                    self._result = document().props("role=status")
        self._whole.set_visibility(False)

    def open(self, given: Equation, name: str | None) -> None:
        """Show an equation. `name` is its name in the catalogue, if it is from there."""
        self._given, self._name, self._key = given, name, f"{name} {given.steps_sha256}"
        self._whole.set_visibility(True)
        self._set(self._is_design, self._system)

    def _set(self, is_design: bool, system: str) -> None:
        self._is_design, self._system = is_design, system
        has_factors = self._given.kind != "design" and any(each.design is not None for each in self._given.parameters)
        self._factors.show({_FACTORS: is_design} if has_factors else {})
        self._units.show(system, SYSTEMS)
        self._links.show(_show_links, self._name, system, is_design and has_factors)
        try:
            equation = sound_equation(self._given, is_design and has_factors)
            equation = convert_units(equation, system) if system else equation
        except InputError as error:
            self._halves.set_visibility(False)
            return self._failure.show(notices, (str(error), "error"))
        self._halves.set_visibility(True)
        self._failure.show(notices)
        self._variables = {
            each.header: each
            for each in (*equation.inputs, *(own.as_variable(own.headers[0]) for own in equation.settable))
        }
        self._members[self._key] = equation, self._start(equation)
        self._formula.set_content(as_html([equation_section(equation)]))
        self._work_out()

    def _start(self, equation: Equation) -> dict[str, str]:
        """Return the example values as text, replaced by any that were typed for another form of the same equation."""
        example = example_member(equation)
        values = {header: example.get(header, each.example) for header, each in self._variables.items()}
        texts = {
            header: f"{each:g}" if isinstance(each, float | int) else each or "" for header, each in values.items()
        }
        before = self._members.get(self._key)
        return texts if before is None else texts | restated_member(before[1], before[0], equation)

    def _build(self, key: tuple[str, str]) -> Menu | TextField:
        variable, save = self._variables[key[1]], partial(self._save, *key)
        if variable.levels:
            return Menu(header_with_unit(variable), save)
        field = TextField(header_with_unit(variable), save, delay=_MILLISECONDS_TO_SAVE)
        field.set(title=variable.description)
        return field

    def _save(self, equation_key: str, header: str, text: str) -> None:
        self._members[equation_key][1][header] = text
        self._work_out()

    def _work_out(self) -> None:
        equation, typed = self._members[self._key]
        section, problems = calculation(equation, {header: typed[header] for header in self._variables})
        for (_, header), field in self._fields.show((self._key, header) for header in self._variables).items():
            variable, problem = self._variables[header], problems.get(header, "")
            field.set(label=header_with_unit(variable))
            field.show(typed[header], variable.levels, problem) if isinstance(field, Menu) else field.show(
                typed[header], problem
            )
        self._result.set_content(as_html([section]))


def _show_links(name: str | None, system: str, is_design: bool) -> None:
    if name is not None:
        export_links(address("clause", name), {"system": system, "design": is_design})
