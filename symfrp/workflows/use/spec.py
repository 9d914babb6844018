"""The settings of `predict`, `check` and `export`."""

from typing import Any

from symfrp.workflows.settings.shared import EQUATION, Matching, Reading, Trends
from symfrp.workflows.settings.spec import NEEDED, Spec, option


class OnEquation(Spec):
    """A command on one equation."""

    equation: Any = option(NEEDED, "EQUATION", EQUATION, None, is_argument=True, may_be_file=True)


class Applying(Matching, Reading, OnEquation):
    """A command that may apply an equation to a table."""

    design: bool = option(False, "", "Set a clause's safety factors to their design values.", None)
    force: bool = option(False, "", "Replace earlier results.", None)


class PredictSpec(Applying):
    """Print the table as CSV, with the columns "predicted" and "flag"."""

    command = "predict"

    out: str | None = option(None, "FILE", "Write the CSV to this file instead.", None)


class CheckSpec(Trends, OnEquation):
    """Prove that an equation is finite, and prove its trends. Exit status: 0 proved, 1 violated, 3 undecided."""

    command = "check"


class ExportSpec(Applying):
    """Write an equation as a workbook, a LaTeX or Word document, or a Python, MATLAB or VBA function."""

    command = "export"

    out: str = option(NEEDED, "PATH", "A file ending in .xlsx, .tex, .py, .docx, .m, .bas or .toml, or a folder.", None)
    formats: list[str] = option([], "NAME", "For a folder: excel, latex, python, word, matlab, vba or toml.", None)
    file: Any = option(None, "FILE", "Tests for the workbook's Data sheet.", None, may_be_file=True)
    target: str | None = option(None, "COL", "The measured results in those tests.", None)
    system: str | None = option(None, "NAME", "Rewrite the equation in si or us units.", None)
    meaning: dict[str, str] = option({}, "COL=TEXT", 'What a symbol stands for: "b=web width".', None)
