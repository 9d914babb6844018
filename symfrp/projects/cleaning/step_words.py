"""Each step of cleaning as a short sentence."""

from collections.abc import Sequence

from symfrp.columns import split_header
from symfrp.data.history import row_ranges
from symfrp.errors import counted, listed
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.naming import Naming
from symfrp.projects.cleaning.steps import Step

_MOST_RANGES = 6
_ROLES = {
    "result": "is the result",
    "study": "names the study",
    "weight": "gives the weights",
    "input": "is an input",
    "category": "is a category",
    "not used": "is not used",
}


def step_in_words(step: Step, naming: Naming, rows: Sequence[int] | None = None) -> str:
    """Describe a step in words. `rows` are the rows that its tests are in now."""
    name = _name(step.column, naming) if isinstance(step, st.OnColumn) else ""
    tests = _tests(step, rows) if isinstance(step, st.OnTests) else ""
    match step:
        case st.Rename():
            return f"Rename {naming.in_file.get(step.column, step.column)} to {step.name}"
        case st.SetUnit():
            return f"{name} is a plain number" if step.unit == "-" else f"{name} is in {step.unit}"
        case st.SetKind():
            return f"{name} is of the kind “{step.kind}”"
        case st.SetRole():
            return f"{name} {_ROLES[step.role]}"
        case st.OnlyInputs():
            return f"The inputs are {listed(_name(each, naming) for each in step.columns)}"
        case st.Convert():
            return f"Read {name} as {step.unit} in {tests}"
        case st.Accept():
            return f"{name} is right in {tests}" if step.tests else f"{name} may be used as an input"
        case st.LeaveOut():
            return f"Leave out {tests}"
        case st.KeepReplicates():
            return f"Count as separate tests: {tests}"
        case st.LeaveOutStudy():
            return f"Leave out the study {step.name}" + (f" ({counted(len(rows), 'test')})" if rows else "")
        case st.Define():
            return f"{step.header} = {step.formula.text(naming)}"
        case st.KeepWhere() | st.SetLimit():
            return step.condition.text(naming)
        case st.Screen():
            return "Screen the tests"
        case st.MapSymbol():
            return f"A clause takes its {step.symbol} from {name}"
        case st.HiddenRows():
            return f"{'Use' if step.choice == 'keep' else 'Leave out'} the rows that are hidden or struck through"
        case st.FillEmpty():
            within = "" if step.within is None else f" within each {_name(step.within, naming)}"
            return f"Fill empty inputs with means{within}"


def _name(column: str, naming: Naming) -> str:
    return (
        "a new column"
        if st.is_defined(column) and column not in naming.headers
        else split_header(naming.header(column))[0]
    )


def _tests(step: st.OnTests, rows: Sequence[int] | None) -> str:
    where = f" (row {listed(row_ranges(rows), _MOST_RANGES)})" if rows else ""
    return counted(len(step.tests), "test") + where
