"""A Sugeno system as the text of a .fis file."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from symfrp.equation import Quantity
from symfrp.fitting.layout import Levels

Function = tuple[str, str, Iterable[Any]]
"""A fuzzy set or a rule's output: its name, its type in MATLAB, and its parameters."""


class Variable(NamedTuple):
    """An input or the output."""

    quantity: Quantity
    is_logged: bool
    limits: Iterable[float]
    functions: Sequence[Function]

    @property
    def name(self) -> str:
        """The variable's name in the file."""
        return f"ln_{self.quantity.symbol}" if self.is_logged else self.quantity.symbol


class System(NamedTuple):
    """The contents of a .fis file."""

    inputs: Sequence[Variable]
    output: Variable
    rules: Sequence[tuple[Iterable[int], int, float]]
    """For each rule: its set for each input, its output and its weight. Sets and outputs are numbered from 1."""
    categories: Levels
    remarks: Sequence[str] = ()


def fis_text(system: System, opening: str) -> str:
    """Return the text of the file. Its opening comments state the transforms that lie outside the rules."""
    lines = [f"% {line}" for line in (opening, *_transforms(system), *system.remarks)]
    lines += [
        *("[System]", "Name='symfrp'", "Type='sugeno'", "Version=2.0"),
        *(f"NumInputs={len(system.inputs)}", "NumOutputs=1", f"NumRules={len(system.rules)}"),
        *("AndMethod='prod'", "OrMethod='max'", "ImpMethod='prod'", "AggMethod='sum'", "DefuzzMethod='wtaver'"),
    ]
    for number, each in enumerate(system.inputs, start=1):
        lines += _section(f"Input{number}", each)
    lines += [*_section("Output1", system.output), "", "[Rules]"]
    lines += [f"{' '.join(map(str, sets))}, {output} ({weight:.17g}) : 1" for sets, output, weight in system.rules]
    return "\n".join(lines) + "\n"


def _transforms(system: System) -> list[str]:
    """Describe the transforms. The user's text is quoted in ASCII, so that it cannot end a comment."""
    lines = [
        f"Input {n}: {each.name} is {'ln of ' if each.is_logged else ''}{each.quantity.header!a}."
        for n, each in enumerate(system.inputs, start=1)
    ]
    output = system.output
    lines.append(f"Result: {output.quantity.header!a} is {'exp(output)' if output.is_logged else 'the output'}.")
    for category, values in system.categories:
        table = ", ".join(f"{level!a}: {value!r}" for level, value in zip(category.levels, values, strict=True))
        lines.append(f"Then {'multiply by' if output.is_logged else 'add'} the value for {category.header!a}: {table}.")
    return lines


def _section(heading: str, variable: Variable) -> list[str]:
    functions = enumerate(variable.functions, start=1)
    return [
        *("", f"[{heading}]", f"Name='{variable.name}'", f"Range={_vector(variable.limits)}"),
        f"NumMFs={len(variable.functions)}",
        *(f"MF{n}='{name}':'{kind}',{_vector(values)}" for n, (name, kind, values) in functions),
    ]


def _vector(values: Iterable[float]) -> str:
    return f"[{' '.join(f'{value:.17g}' for value in values)}]"
