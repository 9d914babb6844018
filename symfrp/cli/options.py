"""The arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from symfrp.errors import InputError

if TYPE_CHECKING:
    from symfrp.equation import Equation

Tests = Annotated[Path, Argument(metavar="FILE", help="A CSV file or a workbook, or a name from symfrp datasets.")]
EquationFile = Annotated[str, Argument(metavar="EQUATION", help="An equation file, or a name from symfrp codes.")]
Target = Annotated[str, Option(metavar="COL", help="The column of measured results.")]
EquationTarget = Annotated[str | None, Option(metavar="COL", help="The measured results. Default: the equation's.")]
Inputs = Annotated[
    list[str] | None, Option(metavar="COL", help="An input; repeat for each. Default: all that qualify.")
]
Group = Annotated[str | None, Option(metavar="COL", help="The column that names the study.")]
Categorical = Annotated[list[str] | None, Option(metavar="COL", help="A column of codes, to be read as a category.")]
Folds = Annotated[
    int | None, Option(min=2, metavar="N", help="Draw N folds, even if there is a fold column. Default: 5.")
]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="One seed gives one result.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Workers. Default: one a core.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Send the fits to this Dask scheduler.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]
Force = Annotated[bool, Option("--force", help="Replace earlier results.")]
Mapping = Annotated[list[str] | None, Option("--map", metavar="SYMBOL=COL", help="The column for a formula's input.")]
SafeSide = Annotated[
    str | None,
    Option(metavar="lower|higher", help="Which way a margin moves the result. Default: from its name and unit."),
]
Design = Annotated[bool, Option("--design", help="Set a clause's safety factors to their design values.")]
Increasing = Annotated[list[str] | None, Option(metavar="COL", help="The result may never fall with this input.")]
Decreasing = Annotated[list[str] | None, Option(metavar="COL", help="The result may never rise with this input.")]
Impute = Annotated[
    str | None, Option(metavar="mean|COL", help="Fill empty inputs with means, or means within a category.")
]
Report = Annotated[bool, Option(help="Write report.html and its figures.")]

ALL_CORES = -1


def pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    """Options of the form LEFT=RIGHT. A header may hold "=", so the side that is not one is split off."""
    split = [text.partition("=") if option == "--map" else text.rpartition("=") for text in texts or ()]
    if bad := ["".join(parts) for parts in split if not all(map(str.strip, parts))]:
        raise InputError(f'{option} "{bad[0]}" needs a name on each side of "=".')
    return {left.strip(): right.strip() for left, _, right in split}


def numbers(texts: list[str] | None, option: str) -> dict[str, float]:
    named = pairs(texts, option)
    try:
        return {name: float(text) for name, text in named.items()}
    except ValueError:
        raise InputError(f'{option} needs a number after "=".') from None


def load_equation(name: str, design: bool = False) -> "Equation":
    """A file or a catalogue entry, with its safety factors at their design values if that is asked for."""
    from symfrp.catalogue import find_equation

    equation = find_equation(name)
    return equation.factored() if design else equation
