"""The catalogue, with a calculator for any clause or equation file."""

from typing import Any

from nicegui import ui

from symfrp.app.documents import as_html, show_sections
from symfrp.app.exports import export_links
from symfrp.app.frame import address, attempt, box, heading, hint, notice, upload
from symfrp.catalogue import STATUS_NOTE, catalogue
from symfrp.equation import Equation, Variable
from symfrp.equation.file import from_toml
from symfrp.equation.wording import header_with_unit
from symfrp.errors import InputError
from symfrp.report.equation_sections import equation_section
from symfrp.workflows.tables import sound_equation
from symfrp.workflows.use.calculate import calculation, example_member


async def show_catalogue(body: ui.element) -> None:
    """A list to search on the left, and one equation on the right."""
    entries = await attempt(catalogue)
    body.clear()

    def list_entries() -> None:
        words = search.value.casefold().split()
        listing.clear()
        with listing:
            for name, entry in sorted(entries.items(), key=lambda each: each[1].origin.family.casefold()):
                if all(word in f"{name} {entry.name} {entry.origin.family}".casefold() for word in words):
                    with (
                        ui.element("button")
                        .classes("entry")
                        .on("click", lambda name=name: _show(pane, entries[name], name)),
                        box(),
                    ):
                        ui.label(entry.name)
                        hint(f"{entry.origin.family}; {entry.kind}; {entry.origin.status}")
            if not listing.default_slot.children:
                hint("Nothing matches. Try a standard or a member, such as ACI or punching.")

    async def open_file(name: str, content: bytes) -> Any:
        equation = await attempt(from_toml, content, name)
        if not isinstance(equation, InputError):
            _show(pane, equation, None)
        return equation

    with body, box("two"):
        with box("side"):
            search = ui.input("Search", on_change=list_entries).props("debounce=150")
            listing = box("list", "scrolls")
            upload("Or drop an equation file", (".toml",), open_file, box())
        with box("pane") as pane, box("empty"):
            notice(f"Take an entry to see it typeset and to work it out. {STATUS_NOTE}")
    list_entries()


def _show(pane: ui.element, given: Equation, name: str | None, is_design: bool = False) -> None:
    pane.clear()
    with pane:
        try:
            equation = sound_equation(given, is_design)
        except InputError as error:
            notice(str(error), "error")
            return
        with box("line"):
            if given.kind != "design" and any(each.design is not None for each in given.parameters):
                ui.checkbox(
                    "With its safety factors",
                    value=is_design,
                    on_change=lambda event: _show(pane, given, name, event.value),
                )
            if name is not None:
                export_links(lambda: address("clause", name), design=is_design)
        with box("halves", "inner"):
            with box("scrolls").props("tabindex=0"):
                show_sections([equation_section(equation)])
            with box("stack", "scrolls"):
                _calculator(equation)


def _calculator(equation: Equation) -> None:
    heading("Calculator")
    parts = [*equation.inputs, *(each.as_variable(each.headers[0]) for each in equation.settable)]
    start = example_member(equation)

    def work_out() -> None:
        result.set_content(as_html([calculation(equation, {header: field.value for header, field in fields.items()})]))

    with box("calculator"):
        fields = {
            each.header: _field(each, start.get(each.header, each.example)).on_value_change(work_out) for each in parts
        }
    result = show_sections([]).props("role=status")
    work_out()


def _field(variable: Variable, value: Any) -> Any:
    label = header_with_unit(variable)
    if variable.levels:
        return ui.select(list(variable.levels), label=label, value=value)
    field = ui.input(label, value="" if value is None else f"{value:g}").props("inputmode=decimal")
    field.props.update(title=variable.description)
    return field
