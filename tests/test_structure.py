"""Rules about the source itself: no import cycles, and no message that only suits the command line."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp
import pytest

import symfrp

PACKAGE = Path(symfrp.__file__).parent
FLAG = re.compile(r"(?<![\w-])--(?!nthreads|out again)[a-z]")  # those two are in whole commands, to be typed
LOWER_LAYERS = (
    *("algebra", "units", "equation", "data", "fitting", "export", "catalogue", "datasets"),
    *("gep", "anfis", "workflows", "projects", "app", "report", "runtime"),
    *("regression", "baselines", "durability", "assess", "columns.py", "files.py", "random_state.py", "extras.py"),
)


def circle_in(imports):
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_an_import_cycle_is_detected():
    assert set(circle_in({"a": {"b"}, "b": {"c"}, "c": {"a"}, "d": {"a"}})) == {"a", "b", "c"}


def test_no_modules_import_each_other_in_a_cycle():
    """Imports inside functions and under TYPE_CHECKING count."""
    graph = grimp.build_graph("symfrp", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "symfrp.equation.parts" in imports["symfrp.equation.model"]
    assert circle_in(imports) is None


@pytest.mark.parametrize("name", LOWER_LAYERS)
def test_no_text_below_the_interfaces_names_a_flag(name):
    files = [PACKAGE / name] if name.endswith(".py") else sorted((PACKAGE / name).rglob("*.py"))
    naming_a_flag = [
        f"{file.name}:{node.lineno}"
        for file in files
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and FLAG.search(node.value)
    ]
    assert files and naming_a_flag == []
