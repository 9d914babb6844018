"""Names for exported files. MATLAB and Python call a file by its name, so the name must not hide one of their own."""

import keyword
import sys

from symfrp.algebra.naming import safe_symbol
from symfrp.export.function_parts import shortened_name
from symfrp.export.matlab import LONGEST_NAME, is_function_name

_PYTHON_NAMES = frozenset({*sys.stdlib_module_names, *keyword.kwlist, "numpy", "pandas", "scipy", "symfrp"})


def export_stem(words: str) -> str:
    """Return a file name, without a suffix, that MATLAB, VBA and Python can call and that hides none of their names.

    Examples
    --------
    >>> export_stem("Shear tests: edit 1, design, US"), export_stem("edit")
    ('Shear_tests_edit_1_design_US', 'edit_equation')
    """
    stem = shortened_name(safe_symbol(words, ()).rstrip("_"), LONGEST_NAME)
    return stem if is_function_name(stem) and stem not in _PYTHON_NAMES else f"{stem}_equation"
